package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// execCommand takes the command line of dotnet exec, with which tools start one another.
func execCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "exec [flags] FILE [ARGS]",
		Short:   "Run a .dll with the options of 'dotnet exec'",
		Example: "  ilk exec --runtimeconfig app.runtimeconfig.json --depsfile app.deps.json tool.dll",
		Args:    cobra.MinimumNArgs(1),
	}
	opts, flags := hostOptions(command), command.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&opts.Launch.RuntimeConfig, "runtimeconfig", "", "read `FILE` in place of the program's runtimeconfig.json")
	flags.StringVar(&opts.Launch.DepsFile, "depsfile", "", "read `FILE` in place of the program's deps.json")
	flags.StringArrayVar(&opts.Launch.ProbingPaths, "additionalprobingpath", nil, "also look for packages in `DIR`")
	flags.StringVar(&opts.Launch.RollForward, "roll-forward", opts.Launch.RollForward, "with the `POLICY` Disable, take only the very version of the framework")
	command.RunE = action(func(args []string) error { return buildAndRun(args[0], args[1:], opts, watchFlags{}) })
	return command
}

// asDotnetWould reads "ilk app.dll" as "ilk exec app.dll", since programs restart themselves that way.
func asDotnetWould(args []string) []string {
	if len(args) == 0 {
		return args
	}
	isFile := strings.ContainsRune(args[0], '/') || slices.Contains([]string{".dll", ".exe", ".cs"}, strings.ToLower(filepath.Ext(args[0])))
	if args[0] == "--roll-forward" || isFile && args[0][0] != '-' {
		return append([]string{"exec"}, args...)
	}
	return args
}
