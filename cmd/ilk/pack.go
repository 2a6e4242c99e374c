package main

import (
	"bytes"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/host"
)

func packCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "pack -o OUT FILE",
		Short:   "Write a program as one executable that needs no .NET",
		Example: "  ilk pack -o app app.dll\n  ilk pack -o app --include Plugin app.dll",
		Args:    cobra.ExactArgs(1),
	}
	opts := hostOptions(command)
	out := command.Flags().StringP("output", "o", "", "the executable to write, as `FILE`")
	include := command.Flags().StringSlice("include", nil, "also pack the assembly `NAME`, which is only loaded by name")
	_ = command.MarkFlagRequired("output")
	command.RunE = action(func(args []string) error { return pack(args[0], *out, *include, *opts) })
	return command
}

// pack writes a copy of this executable, followed by the program.
func pack(path, out string, include []string, opts host.Options) error {
	if sameFile(out, path) {
		return errors.New(out + " is the program itself: give -o another name")
	}
	program, err := host.Open(host.File{Path: path}, opts)
	if err != nil {
		return err
	}
	defer program.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	data, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	packed := bytes.NewBuffer(data)
	if err := program.Pack(packed, int64(len(data)), include); err != nil {
		return err
	}
	if err := replaceFile(out, packed.Bytes()); err != nil {
		return err
	}
	if info, err := os.Stat(out); err != nil || !info.Mode().IsRegular() {
		return err // a pipe or a device keeps its mode
	}
	return os.Chmod(out, 0o755)
}

// runIfPacked does not return if this executable holds a program.
func runIfPacked() {
	self, _ := os.Executable()
	if main, opts, ok := host.Unpack(self); ok {
		os.Exit(report(nil, failure{run(main, os.Args[1:], &opts, watchFlags{})}))
	}
}
