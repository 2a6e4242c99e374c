package main

import (
	"bufio"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/ilasm/dis"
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

func disCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "dis FILE",
		Short:   "Disassemble to IL text that assembles again",
		Example: "  ilk dis app.dll > app.il\n  ilk dis System.Linq",
		Args:    cobra.ExactArgs(1),
	}
	opts := hostOptions(command)
	command.RunE = action(func(args []string) error {
		image, err := host.OpenImage(host.File{Path: args[0]}, *opts)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(os.Stdout)
		return errors.Join(dis.Write(out, image), out.Flush())
	})
	return command
}
