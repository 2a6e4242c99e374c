package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/ilasm"
)

func assembleFile(path string) ([]byte, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return ilasm.Assemble(path, []byte(text))
}

func asmCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "asm -o OUT.dll FILE.il",
		Short:   "Assemble IL text",
		Example: "  ilk asm -o hello.dll examples/hello.il",
		Args:    cobra.ExactArgs(1),
	}
	out := command.Flags().StringP("output", "o", "", "the assembly to write, as `FILE`")
	_ = command.MarkFlagRequired("output")
	command.RunE = action(func(args []string) error {
		if host.IsIL(*out) {
			return errors.New(*out + " is the name of a source file: give -o a .dll or .exe")
		}
		image, err := assembleFile(args[0])
		if err != nil {
			return err
		}
		return replaceFile(*out, image)
	})
	return command
}
