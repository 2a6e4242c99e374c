package main

import (
	"cmp"
	"errors"
	"fmt"
	gobuild "go/build"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/bindgen"
)

func bindCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "bind [-o OUT.go] FILE",
		Short:   "Write a Go package for an assembly's public API",
		Example: "  ilk bind -o rules/rules.go Rules.dll\n  //go:generate go tool ilk bind -o rules.go Rules.dll",
		Args:    cobra.ExactArgs(1),
	}
	opts := hostOptions(command)
	out := command.Flags().StringP("output", "o", "", "write to `FILE`, not to standard output")
	name := command.Flags().String("package", "", "the package's `NAME` (default: that of its folder's other files, or else the assembly's)")
	docs := command.Flags().String("docs", "", "the XML documentation `FILE` (default: the one beside the assembly)")
	command.RunE = action(func(args []string) error {
		if sameFile(*out, args[0]) {
			return errors.New(*out + " is the assembly itself: give -o another name")
		}
		program, err := open(args[0], *opts)
		if err != nil {
			return err
		}
		defer program.Close()
		comments, err := readDocs(*docs, program.Module.Image.Name)
		if err != nil {
			return err
		}
		source, missing, err := bindgen.Generate(program.Module, cmp.Or(*name, packageBeside(*out)), comments)
		if err != nil {
			return err
		}
		if missing != nil {
			fmt.Fprintln(os.Stderr, "ilk: some members are left out:", missing)
		}
		if *out == "" {
			_, err = os.Stdout.Write(source)
			return err
		}
		return cmp.Or(os.MkdirAll(filepath.Dir(*out), 0o777), replaceFile(*out, source))
	})
	return command
}

func readDocs(path, assembly string) (bindgen.Docs, error) {
	name := cmp.Or(path, strings.TrimSuffix(assembly, filepath.Ext(assembly))+".xml")
	text, err := os.ReadFile(name)
	if path == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	docs, err := bindgen.ReadDocs(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return docs, nil
}

// packageBeside returns the name of the package that a new file would be part of, or "".
func packageBeside(file string) string {
	if file == "" {
		return ""
	}
	existing, _ := gobuild.ImportDir(filepath.Dir(file), 0) // the name is empty if there is none
	return existing.Name
}
