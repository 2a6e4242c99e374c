package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/host"
)

// frameworkList names the files that an earlier run wrote, which are the only ones that a later one replaces or removes.
const frameworkList = "ilk-framework.txt"

func frameworkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "framework -o DIR FILE...",
		Short:   "Write the part of the class library that some assemblies need, for go:embed",
		Example: "  ilk framework -o dotnet Rules.dll",
		Args:    cobra.MinimumNArgs(1),
	}
	opts := hostOptions(command)
	out := command.Flags().StringP("output", "o", "", "the `DIR` to write")
	include := command.Flags().StringSlice("include", nil, "also write the assembly `NAME`, which is only loaded by name")
	_ = command.MarkFlagRequired("output")
	command.RunE = action(func(args []string) error {
		files := map[string][]byte{}
		for _, path := range args {
			if err := addFrameworkFiles(files, path, *include, *opts); err != nil {
				return err
			}
		}
		return writeFramework(*out, files)
	})
	return command
}

func addFrameworkFiles(files map[string][]byte, path string, include []string, opts host.Options) error {
	program, err := open(path, opts)
	if err != nil {
		return err
	}
	defer program.Close()
	needed, err := program.FrameworkFiles(include)
	maps.Copy(files, needed)
	return err
}

func writeFramework(dir string, files map[string][]byte) error {
	list := filepath.Join(dir, frameworkList)
	text, _ := os.ReadFile(list) // a new folder has none
	earlier, names := strings.Fields(string(text)), slices.Sorted(maps.Keys(files))
	for _, name := range names {
		_, err := os.Lstat(filepath.Join(dir, name))
		if err == nil && !slices.Contains(earlier, name) {
			return fmt.Errorf("%s has a %s that this command did not write: give -o another folder", dir, name)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, name := range earlier {
		if files[name] == nil && filepath.Base(name) == name {
			_ = os.Remove(filepath.Join(dir, name)) // one that is left only takes room
		}
	}
	files[frameworkList] = []byte(strings.Join(names, "\n") + "\n")
	for _, name := range slices.Insert(names, 0, frameworkList) {
		if err := replaceFile(filepath.Join(dir, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}
