package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/host"
)

// packFlag is the only copy of these bytes in the executable. In a packed one its last byte is 1,
// so that it knows what it is even where it cannot read itself.
var packFlag = []byte("ilk: does a program follow? \x00")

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
	program, err := open(path, opts)
	if err != nil {
		return err
	}
	defer program.Close()
	data, err := flaggedCopy()
	if err == nil {
		data, err = program.Pack(data, include)
	}
	if err == nil {
		err = replaceFile(out, data)
	}
	if err != nil {
		return err
	}
	for _, library := range program.NativeLibraries() {
		fmt.Fprintf(os.Stderr, "ilk: native libraries are not packed: ship %s beside %s\n", library, out)
	}
	if info, err := os.Stat(out); err != nil || !info.Mode().IsRegular() {
		return err // a pipe or a device keeps its mode
	}
	return os.Chmod(out, 0o755)
}

// flaggedCopy returns this executable with its packFlag set.
func flaggedCopy() ([]byte, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(self)
	if err != nil {
		return nil, err
	}
	if bytes.Count(data, packFlag) != 1 {
		return nil, fmt.Errorf("cannot pack with %s: it has been compressed or changed", self)
	}
	data[bytes.Index(data, packFlag)+len(packFlag)-1] = 1
	return data, nil
}

// executable returns this program's file. Where there is no /proc, it looks as the shell did.
func executable() (string, error) {
	if self, err := os.Executable(); err == nil {
		return self, nil
	}
	return exec.LookPath(os.Args[0])
}

func isPacked() bool { return packFlag[len(packFlag)-1] != 0 }

// runIfPacked does not return if this executable holds a program.
func runIfPacked() {
	if isPacked() {
		os.Exit(report(nil, failure{runPacked()}))
	}
}

func runPacked() error {
	self, err := executable()
	if err != nil {
		return fmt.Errorf("cannot find the executable that holds the program: %w", err)
	}
	main, opts, err := host.Unpack(self)
	if err != nil {
		return err
	}
	return run(main, os.Args[1:], &opts, watchFlags{})
}
