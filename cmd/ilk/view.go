package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/listing/view"
)

func viewCommand() *cobra.Command {
	var port uint16
	command := &cobra.Command{
		Use:   "view [flags] [FILE | BASE NEW]",
		Short: "Show a listing, or the changes between two, in a browser",
		Long: "Serve a page on loopback that shows listings and compares them as you type.\n" +
			"It prints the page's address, and runs until it is interrupted. Each argument may be\n" +
			"a folder, and one may be - for standard input.",
		Example: "  ilk view\n  ilk view base.dasm new.dasm\n  ilk jit app.dll | ilk view -",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 2 {
				return fmt.Errorf("view takes at most two files or folders, not %d", len(args))
			}
			return checkOneStdin(args)
		},
		RunE: action(func(args []string) error {
			sides, err := readViewed(args)
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
			if err != nil {
				return err
			}
			handler, path := view.Handler(sides[0], sides[1])
			fmt.Printf("http://%s%s\n", listener.Addr(), path)
			fmt.Fprintln(os.Stderr, "Open that address in a browser. Ctrl-C stops the server.")
			server := http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
			return server.Serve(listener)
		}),
	}
	command.Flags().Uint16Var(&port, "port", 0, "listen on port `N` (default: any free one)")
	return command
}
