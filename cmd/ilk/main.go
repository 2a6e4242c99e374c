// Command ilk runs, assembles, disassembles and lists .NET programs.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/vm"
)

// The exit codes that are not the program's own.
const (
	exitFailure = 1
	exitUsage   = 2
	exitTimeout = 124 // as for the timeout command
	exitAborted = 134 // what a shell reports when .NET aborts
)

var errTimeout = errors.New("timed out")

// verify turns on the checks of the compiler's and the collector's own work.
var verify = os.Getenv("ILK_VERIFY") != ""

// failure marks an error that arose after the command line was accepted.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// exitStatus lets a command choose its exit code. Its error, which may be nil, is printed.
type exitStatus struct {
	code int
	err  error
}

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", e.code) }

func action(do func(args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		if err := do(args); err != nil {
			return failure{err}
		}
		return nil
	}
}

func main() {
	runIfPacked()
	build, _ := debug.ReadBuildInfo()
	root := &cobra.Command{
		Version:       build.Main.Version,
		Example:       "  ilk run app.dll\n  ilk jit --method 'Program:Sum' app.dll\n  ilk diff base.dasm new.dasm",
		Use:           "ilk",
		Short:         "ilk is a .NET runtime in pure Go",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(asDotnetWould(os.Args[1:]))
	root.AddCommand(runCommand(), explainCommand(), execCommand(), asmCommand(), disCommand(), jitCommand(), packCommand(), bindCommand(), frameworkCommand(), cacheCommand(), diffCommand(), viewCommand(), isaCommand(), ptxCommand())
	command, err := root.ExecuteC()
	os.RemoveAll(scratchCache)
	if err != nil {
		os.Exit(report(command, err))
	}
}

// report prints err and returns the exit code for it.
func report(command *cobra.Command, err error) int {
	if status, ok := errors.AsType[exitStatus](err); ok {
		if status.err != nil {
			fmt.Fprintln(os.Stderr, "ilk:", status.err)
		}
		return status.code
	}
	if exit, ok := errors.AsType[*vm.ExitError](err); ok {
		return exit.Code
	}
	if fatal, ok := errors.AsType[*vm.FatalError](err); ok {
		fmt.Fprintln(os.Stderr, fatal.Report)
		return exitAborted
	}
	if _, ok := errors.AsType[failure](err); !ok {
		fmt.Fprintf(os.Stderr, "ilk: %v (see '%s --help')\n", err, command.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(os.Stderr, "ilk:", err)
	printGoStack(err)
	if errors.Is(err, errTimeout) {
		return exitTimeout
	}
	return exitFailure
}

// printGoStack shows where in ilk an internal error arose, to whoever is verifying it.
func printGoStack(err error) {
	if internal, ok := errors.AsType[*jit.InternalError](err); ok && verify {
		os.Stderr.Write(internal.GoStack)
	} else if internal, ok := errors.AsType[*vm.InternalError](err); ok && verify {
		os.Stderr.Write(internal.GoStack)
	}
}
