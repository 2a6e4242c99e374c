package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/native/inherited"
	"github.com/ilk/ilk/internal/vm"
)

// modeFlag is the value of --jit.
type modeFlag vm.Mode

var modeNames = [...]string{vm.Tiered: "tiered", vm.BaselineOnly: "baseline", vm.OptimizedOnly: "opt"}

func (m *modeFlag) String() string { return modeNames[*m] }
func (m *modeFlag) Type() string   { return "MODE" }

func (m *modeFlag) Set(name string) error {
	for mode, known := range modeNames {
		if name == known {
			*m = modeFlag(mode)
			return nil
		}
	}
	return errors.New("want tiered, baseline or opt")
}

// frameworkVariable is the default of --framework. It carries that flag to the copies of itself that a program starts.
const frameworkVariable = "ILK_FRAMEWORK"

// hostOptions adds the flags of every command that loads a program.
func hostOptions(command *cobra.Command) *host.Options {
	opts := &host.Options{Assemble: assembleFile}
	opts.JIT.Verify, opts.Heap.Verify = verify, verify
	opts.Launch.RollForward = os.Getenv("DOTNET_ROLL_FORWARD")
	command.Flags().StringVar(&opts.Framework, "framework", cmp.Or(os.Getenv(frameworkVariable), host.Auto), "the class library: auto, builtin, or the `DIR` of a .NET 10")
	return opts
}

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [flags] FILE [ARGS]",
		Short: "Run a .dll, .exe, .il, .cs or project, and exit with its code",
		Example: `  ilk run examples/hello.il
  ilk run app.cs
  ilk run bin/Release/net10.0/app.dll --flag-for-app
  ilk run --isolate --allow-read data untrusted.cs
  ilk run --jit opt --listing 'Program:Sum' app.dll`,
		Args: cobra.MinimumNArgs(1),
	}
	opts, flags := hostOptions(command), command.Flags()
	flags.SetInterspersed(false)
	flags.Var((*modeFlag)(&opts.JIT.Mode), "jit", "the tiers to use: tiered, baseline or opt")
	flags.BoolVar(&opts.JIT.Foreground, "jit-wait", false, "wait for the optimizer, so that every run changes tiers at the same points")
	flags.BoolVar(&opts.Heap.Stress, "gc-stress", false, "collect at every allocation")
	flags.BoolVar(&opts.Heap.Restless, "gc-cycle", false, "keep a concurrent collection always running, and check its marks")
	flags.BoolVar(&opts.JIT.DeoptStress, "deopt-stress", false, "optimize early, and make guesses that fail")
	var watch watchFlags
	flags.DurationVar(&watch.timeout, "timeout", 0, "end the program after `DURATION`, such as 30s, with exit code 124")
	flags.Var((*sizeFlag)(&opts.Limits.Memory), "max-memory", "end the program if it needs more than this, such as 512M")
	flags.StringVar(&watch.pattern, "listing", "", "list the methods that match `PATTERN` as they are compiled")
	flags.StringVar(&watch.listingFile, "listing-file", "", "write listings to `FILE`, not to standard error")
	watch.addTo(command)
	flags.BoolVar(&watch.stats, "jit-stats", false, "report compilations, deoptimizations and collections at the end")
	flags.StringVar(&watch.profileFile, "cpu-profile", "", "write a profile for 'go tool pprof' to `FILE`")
	apart := isolationFlags(command)
	command.PreRunE = func(*cobra.Command, []string) error { return apart.check(watch) }
	command.RunE = action(func(args []string) error {
		if apart.on {
			return apart.run(args[0], args[1:], *opts, watch.timeout)
		}
		return buildAndRun(args[0], args[1:], opts, watch)
	})
	return command
}

// watchFlags say what to report of a run, and how long to let it go on.
type watchFlags struct {
	listingFlags
	pattern, listingFile, profileFile string
	stats                             bool
	timeout                           time.Duration
	explain                           *explainFlags // or nil
}

// sample starts any sampling of a program that is about to run. What it returns reports on the run.
func (w watchFlags) sample(program *host.Program) (finish func() error, err error) {
	if w.explain != nil {
		return w.explain.start(program)
	}
	return startProfile(anchored(w.profileFile), program.Runtime)
}

func run(file host.File, args []string, opts *host.Options, watch watchFlags) error {
	tuneCollector()
	opts.JIT.FirstCall = paceStart
	l := newLister(watch.pattern, watch.listingFlags, os.Stderr)
	if watch.listingFile != "" {
		l.out = &lateFile{path: anchored(watch.listingFile)}
	}
	if watch.pattern != "" {
		opts.JIT.Lister = l
	} else if watch.listingFile != "" || watch.ir || watch.source {
		return errors.New("--listing-file, --source and --ir need --listing")
	}
	if watch.stats {
		opts.JIT.Stats = jit.NewStats()
	}
	if opts.Framework != host.Auto && opts.Framework != host.Builtin {
		os.Setenv(frameworkVariable, anchored(opts.Framework))
	}
	system := posix.OwnProcess(inherited.IgnoredSignals(), verify)
	useCache(opts)
	// The program is never closed: the process ends next, which frees everything sooner.
	program, err := host.Open(file, *opts)
	if err != nil {
		return err
	}
	corelib.GrantLibraries(program.Runtime, linker)
	finishSampling, err := watch.sample(program)
	if err != nil {
		return err
	}
	if watch.timeout != 0 {
		time.AfterFunc(watch.timeout, func() { program.Runtime.TimeOut(fmt.Errorf("%w after %v", errTimeout, watch.timeout)) })
	}
	outcome := program.Run(args, system)
	posix.Leave(program.Runtime.Guest)
	program.Runtime.FlushCache()
	if _, exited := errors.AsType[*vm.ExitError](outcome); exited {
		finishLibraries()
	}
	if watch.timeout != 0 || opts.Limits.Memory != 0 {
		outcome = inOneLine(outcome)
	}

	listed, err := l.finish()
	if _, exited := errors.AsType[*vm.ExitError](outcome); exited && watch.pattern != "" && listed == 0 {
		fmt.Fprintf(os.Stderr, "ilk: no method that was compiled matches %q%s\n", watch.pattern, l.suggestion(watch.pattern))
	}
	if err = errors.Join(err, finishSampling()); err == nil && watch.stats {
		err = printStats(os.Stderr, opts.JIT.Stats.Totals(), program.Runtime)
	}
	return cmp.Or(err, outcome)
}

// anchored makes a path, if there is one, independent of the working directory, which the program may change.
func anchored(path string) string {
	if absolute, err := filepath.Abs(path); err == nil && path != "" {
		return absolute
	}
	return path
}

// inOneLine drops the stack trace of a fault that no handler could have caught,
// so that whatever ends a program under limits reads alike in a log.
func inOneLine(outcome error) error {
	fatal, ok := errors.AsType[*vm.FatalError](outcome)
	if !ok || errors.Is(fatal, vm.ErrCrashed) {
		return outcome
	}
	message, _, _ := strings.Cut(fatal.Report, "\n   at ")
	return &vm.FatalError{Kind: fatal.Kind, Report: strings.ReplaceAll(message, "\n", " ")}
}
