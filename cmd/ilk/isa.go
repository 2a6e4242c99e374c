package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/jit/amd64"
	"github.com/ilk/ilk/internal/jit/descriptor"
	"github.com/ilk/ilk/internal/jit/ptx"
)

func isaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "isa [flags] amd64|ptx|FILE",
		Short:   "Show instruction descriptors: ilk's, or rows that LLVM generated",
		Example: "  ilk isa --name 'vadd*' amd64\n  ilk isa --flag MayLoad --flag MayStore NVPTXGenInstrInfo.inc",
		Args:    cobra.ExactArgs(1),
	}
	name := command.Flags().String("name", "", "show the rows whose name contains `TEXT`, or matches it if it has a *")
	flags := command.Flags().StringSlice("flag", nil, "show the rows that have `FLAG` (may be repeated)")
	command.RunE = action(func(args []string) error {
		rows, err := descriptorsOf(args[0])
		if err != nil {
			return err
		}
		if rows, err = descriptor.Filter(rows, *name, *flags); err != nil {
			return err
		}
		if len(rows) == 0 {
			return fmt.Errorf("no row of %s matches", args[0])
		}
		return descriptor.Write(os.Stdout, rows)
	})
	return command
}

func descriptorsOf(what string) ([]descriptor.Row, error) {
	switch what {
	case "amd64":
		return descriptor.Of(amd64.Target(), amd64.Encoding), nil
	case "ptx":
		return descriptor.Of(ptx.Target(), ptx.Encoding), nil
	}
	text, err := readText(what)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a file nor a target; the targets are amd64 and ptx", what)
	} else if err != nil {
		return nil, err
	}
	rows, warnings := descriptor.ParseLLVM(what, text)
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "ilk: warning:", warning)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf(`%s has no descriptor rows of the form "{ ... }, // Inst #N = NAME"`, what)
	}
	return rows, nil
}
