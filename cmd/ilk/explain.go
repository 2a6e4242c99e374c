package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/explain"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/listing/explanation"
	"github.com/ilk/ilk/internal/listing/view"
	"github.com/ilk/ilk/internal/source"
)

type explainFlags struct {
	output, page string
	json         bool
	count        int
}

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain [flags] FILE [ARGS]",
		Short: "Run a program, and say which lines are slow and why",
		Long: "Run a program, and report its hottest source lines: their shares of time and allocation,\n" +
			"and what the optimizer could not do there. The exit code is the program's.",
		Example: "  ilk explain app.cs\n  ilk explain --html report.html bin/Release/net10.0/app.dll --flag-for-app",
		Args:    cobra.MinimumNArgs(1),
	}
	var f explainFlags
	watch := watchFlags{explain: &f}
	opts, flags := hostOptions(command), command.Flags()
	flags.SetInterspersed(false)
	flags.IntVarP(&f.count, "count", "c", 20, "report at most `N` lines")
	flags.BoolVar(&f.json, "json", false, "report in JSON; without --output, the program's own output then goes to standard error")
	flags.StringVarP(&f.output, "output", "o", "", "write the report to `FILE`, not to standard output")
	flags.StringVar(&f.page, "html", "", "also write `FILE`, a page that links the source, the remarks and the machine code")
	flags.DurationVar(&watch.timeout, "timeout", 0, "end the program after `DURATION`, such as 30s, and report")
	flags.BoolVar(&opts.JIT.Foreground, "jit-wait", false, "wait for the optimizer, so that every run changes tiers at the same points")
	command.PreRunE = func(*cobra.Command, []string) error {
		if f.count < 1 {
			return errors.New("--count must be at least 1")
		}
		return nil
	}
	command.RunE = action(func(args []string) error {
		if err := errors.Join(checkNotOverwritten(args[0], f.output, f.page), checkFolderOf(f.output), checkFolderOf(f.page)); err != nil {
			return err
		}
		f.output, f.page = anchored(f.output), anchored(f.page)
		return buildAndRun(args[0], args[1:], opts, watch)
	})
	return command
}

// checkFolderOf spares the user a run whose report would have nowhere to go.
func checkFolderOf(report string) error {
	_, err := os.Stat(filepath.Dir(report))
	return err
}

func (f *explainFlags) start(program *host.Program) (func() error, error) {
	stdout, err := keepStdout(f.json && f.output == "")
	if err != nil {
		return nil, err
	}
	w, err := explain.Watch(program, source.NewFinder(source.OnDisk), f.page != "")
	return func() error {
		report, write := w.Report(f.count), explanation.Text
		if f.json {
			write = explanation.JSON
		}
		var errs [2]error
		if f.output == "" {
			errs[0] = write(stdout, report)
		} else {
			errs[0] = writeReport(f.output, func(w io.Writer) error { return write(w, report) })
		}
		if f.page != "" {
			errs[1] = writeReport(f.page, func(w io.Writer) error { return view.Explanation(w, report) })
		}
		return errors.Join(errs[:]...)
	}, err
}
