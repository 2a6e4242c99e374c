package main

import (
	"bufio"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/ilasm/dis"
)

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
