package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/gpulib"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/jit/ptx"
	"github.com/ilk/ilk/internal/types"
)

func ptxCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "ptx {--method PATTERN FILE | --library OUT.dll}",
		Short: "Compile methods to PTX for NVIDIA GPUs",
		Long: "Print one PTX module with the methods that match, and all that they call.\n" +
			"A static method that returns void becomes a kernel, and any other a visible device function.",
		Example: "  ilk ptx --library Ilk.Gpu.dll\n  ilk ptx --method 'Kernels:Saxpy' Kernels.dll > saxpy.ptx",
	}
	opts, flags := hostOptions(command), command.Flags()
	pattern := flags.String("method", "", "compile the methods that match `PATTERN`")
	library := flags.String("library", "", "write the assembly that kernels refer to, "+gpulib.Name+", as `OUT.dll`")
	command.MarkFlagsOneRequired("method", "library")
	command.MarkFlagsMutuallyExclusive("method", "library")
	command.Args = func(command *cobra.Command, args []string) error {
		if flags.Changed("library") {
			return cobra.ExactArgs(0)(command, args)
		}
		return cobra.ExactArgs(1)(command, args)
	}
	command.RunE = action(func(args []string) error {
		if flags.Changed("library") {
			return writeGPULibrary(*library)
		}
		return printPTX(args[0], *pattern, opts)
	})
	return command
}

func writeGPULibrary(path string) error {
	image, err := gpulib.Assembly()
	if err != nil {
		return err
	}
	return replaceFile(path, image)
}

func printPTX(path, pattern string, opts *host.Options) error {
	tuneCollector()
	program, err := host.Open(host.File{Path: path}, *opts)
	if err != nil {
		return err
	}
	defer program.Close()
	l := newLister(pattern, listingFlags{}, nil)
	methods, err := program.Methods(l.Wants)
	if err != nil {
		return err
	}
	if len(methods) == 0 {
		return fmt.Errorf("%s has no method that matches %q%s", path, pattern, l.suggestion(pattern))
	}
	// A pattern for a whole class also matches what could never be an entry.
	first := methods[0]
	methods = slices.DeleteFunc(methods, func(m *types.Method) bool {
		return m.IsOpen() || m.Name == ".cctor" || m.IsConstructor() && !m.Owner.IsValueType()
	})
	if len(methods) == 0 {
		return errors.New(first.String() + " is generic or a constructor: call it from a method that is neither")
	}
	module, err := ptx.Compile(program.Runtime, methods, ptx.Options{Verify: verify})
	if err != nil {
		return err
	}
	_, err = os.Stdout.WriteString(module.Text)
	return err
}
