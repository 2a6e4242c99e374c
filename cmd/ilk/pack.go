package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/host"
)

// packFlag is the only copy of these bytes in the executable. In a packed one its last byte is 1,
// so that it knows what it is even where it cannot read itself.
var packFlag = []byte("ilk: does a program follow? \x00")

func packCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "pack -o OUT FILE [-- ARGS]",
		Short:   "Write a program as one executable that needs no .NET",
		Example: "  ilk pack -o app app.dll\n  ilk pack -o app --include Plugin app.dll\n  ilk pack -o app --warm app.dll -- --help",
	}
	opts := hostOptions(command)
	out := command.Flags().StringP("output", "o", "", "the executable to write, as `FILE`")
	include := command.Flags().StringSlice("include", nil, "also pack the assembly `NAME`, which is only loaded by name")
	warm := command.Flags().Bool("warm", false, "run the program once with ARGS, and pack the code that it compiles")
	_ = command.MarkFlagRequired("output")
	command.Args = func(command *cobra.Command, args []string) error {
		if *warm {
			return cobra.MinimumNArgs(1)(command, args)
		}
		return cobra.ExactArgs(1)(command, args)
	}
	command.RunE = action(func(args []string) error { return pack(args, *out, *include, *warm, *opts) })
	return command
}

// pack writes a copy of this executable, followed by the program.
func pack(args []string, out string, include []string, warm bool, opts host.Options) error {
	path := args[0]
	if sameFile(out, path) {
		return errors.New(out + " is the program itself: give -o another name")
	}
	program, err := open(path, opts)
	if err != nil {
		return err
	}
	defer program.Close()
	self, err := flaggedCopy()
	if err != nil {
		return err
	}
	data, err := program.Pack(self, include, nil)
	if err == nil && warm {
		var code map[string][]byte
		if code, err = warmUp(data, filepath.Dir(out), args[1:]); err == nil {
			data, err = program.Pack(self, include, code)
		}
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

// warmUp runs a packed program from the folder where it will be, and returns the code cache that it leaves.
func warmUp(packed []byte, dir string, args []string) (map[string][]byte, error) {
	draft := anchored(filepath.Join(dir, ".ilk-"+rand.Text()))
	cache := draft + "-cache"
	defer os.RemoveAll(cache)
	defer os.Remove(draft)
	if err := os.WriteFile(draft, packed, 0o700); err != nil {
		return nil, err
	}
	cmd := exec.Command(draft, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, append(os.Environ(), cacheVariable+"="+cache)
	interrupts := make(chan os.Signal, 1) // Ctrl-C is how a server's run ends
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	if err := cmd.Run(); cmd.ProcessState == nil {
		return nil, err
	}
	return codecache.DiskIn(cache).Contents()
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
