package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/host"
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

// hostOptions adds the flags of every command that loads a program.
func hostOptions(command *cobra.Command) *host.Options {
	opts := &host.Options{Assemble: assembleFile}
	opts.JIT.Verify, opts.Heap.Verify = verify, verify
	command.Flags().StringVar(&opts.Framework, "framework", host.Auto, "the class library: auto, builtin, or the `DIR` of a .NET 10")
	return opts
}

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [flags] FILE [ARGS]",
		Short: "Run a .dll, .exe or .il, and exit with its code",
		Example: `  ilk run examples/hello.il
  ilk run bin/Release/net10.0/app.dll --flag-for-app
  ilk run --jit opt --listing 'Program:Sum' app.dll`,
		Args: cobra.MinimumNArgs(1),
	}
	opts, flags := hostOptions(command), command.Flags()
	flags.SetInterspersed(false)
	flags.Var((*modeFlag)(&opts.JIT.Mode), "jit", "the tiers to use: tiered, baseline or opt")
	flags.BoolVar(&opts.Heap.Stress, "gc-stress", false, "collect at every allocation")
	pattern := flags.String("listing", "", "list the methods that match `PATTERN` as they are compiled")
	listingFile := flags.String("listing-file", "", "write listings to `FILE`, not to standard error")
	command.RunE = action(func(args []string) error {
		if *pattern == "" {
			if *listingFile != "" {
				return errors.New("--listing-file needs --listing")
			}
			return run(args, opts)
		}
		return runListed(args, opts, *pattern, *listingFile)
	})
	return command
}

func run(args []string, opts *host.Options) error {
	tuneCollector()
	program, err := host.Open(args[0], *opts)
	if err != nil {
		return err
	}
	// The process ends next, which frees everything sooner than Close would.
	return program.Run(args[1:], os.Stdin, os.Stdout, os.Stderr)
}

func runListed(args []string, opts *host.Options, pattern, path string) error {
	l := newLister(pattern, os.Stderr)
	if path != "" {
		l.out = &lateFile{path: path}
	}
	opts.JIT.Lister = l
	outcome := run(args, opts)
	count, err := l.finish()
	if err != nil {
		return err
	}
	if _, exited := errors.AsType[*vm.ExitError](outcome); exited && count == 0 {
		fmt.Fprintf(os.Stderr, "ilk: no method that was compiled matches %q\n", pattern)
	}
	return outcome
}

// tuneCollector spares start-up most of Go's own collections: what loading and
// compiling allocate mostly stays alive.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
