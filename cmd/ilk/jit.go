package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/jit"
)

type summary struct {
	Methods   int     `json:"methods"`
	Failed    int     `json:"failed"`
	CodeBytes int     `json:"code_bytes"`
	Seconds   float64 `json:"seconds"`
}

type jitFlags struct {
	pattern                        string
	summary, json, baseline, stats bool
	listingFlags
}

func jitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "jit [flags] FILE",
		Short: "Optimize methods without running them, and list them",
		Long: "Optimize the methods of an assembly, except generic ones, and list them.\n" +
			"FILE may be the name of an assembly of the framework.",
		Example: "  ilk jit --method 'Program:Sum' app.dll\n  ilk jit --summary System.Linq",
		Args:    cobra.ExactArgs(1),
	}
	var f jitFlags
	opts, flags := hostOptions(command), command.Flags()
	flags.StringVar(&f.pattern, "method", "*", "compile only the methods that match `PATTERN`")
	flags.BoolVar(&f.summary, "summary", false, "print totals in place of listings")
	flags.BoolVar(&f.json, "json", false, "print the totals as JSON (implies --summary)")
	flags.BoolVar(&f.baseline, "baseline", false, "use the baseline tier")
	f.addTo(command)
	flags.BoolVar(&f.stats, "jit-stats", false, "report the time of each pass")
	command.RunE = action(func(args []string) error { return compileAll(args[0], opts, f) })
	return command
}

func compileAll(path string, opts *host.Options, f jitFlags) error {
	tuneCollector()
	l := newLister(f.pattern, f.listingFlags, os.Stdout)
	if !f.summary && !f.json {
		opts.JIT.Lister = l
	}
	if f.stats {
		opts.JIT.Stats = jit.NewStats()
		defer func() { _ = printStats(os.Stderr, opts.JIT.Stats.Totals(), nil) }()
	}
	tier := jit.Optimized
	if f.baseline {
		tier = jit.Baseline
	}
	program, err := open(path, *opts)
	if err != nil {
		return err
	}
	defer program.Close()

	var total summary
	start := time.Now()
	bar := progressbar.NewOptions(program.NumMethods(), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetVisibility(opts.JIT.Lister == nil && term.IsTerminal(int(os.Stderr.Fd()))))
	for size, err := range program.CompileAll(tier, l.Wants) {
		if size > 0 || err != nil {
			total.Methods++
			total.CodeBytes += size
		}
		if err != nil {
			total.Failed++
			_ = bar.Clear()
			fmt.Fprintln(os.Stderr, "ilk:", err)
			printGoStack(err)
		}
		_ = bar.Add(1)
	}
	total.Seconds = time.Since(start).Seconds()
	if _, err := l.finish(); err != nil {
		return err
	}
	if total.Methods == 0 && f.pattern != "*" {
		return fmt.Errorf("%s has no method that matches %q and is not generic%s", path, f.pattern, l.suggestion(f.pattern))
	}
	return total.report(f)
}

func (s summary) report(f jitFlags) (err error) {
	switch {
	case f.json:
		err = json.NewEncoder(os.Stdout).Encode(s)
	case f.summary:
		_, err = fmt.Printf("%d methods, %d failed, %d bytes of code, %.2f s\n", s.Methods, s.Failed, s.CodeBytes, s.Seconds)
	}
	if err == nil && s.Failed > 0 {
		return fmt.Errorf("%d of %d methods failed to compile", s.Failed, s.Methods)
	}
	return err
}
