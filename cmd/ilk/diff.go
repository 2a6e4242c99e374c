package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
	"github.com/ilk/ilk/internal/listing/render"
	"github.com/ilk/ilk/internal/listing/view"
)

// The exit codes of diff, besides 0.
const (
	exitDifferent = 1
	exitTrouble   = 2
)

// output is a form of the report that a flag sends to a file.
type output struct {
	flag, what string
	write      func(io.Writer, *compare.Result, render.Options) error
}

var outputs = [...]output{
	{"md", "the report as Markdown", render.Markdown},
	{"tsv", "every metric of each method", render.TSV},
	{"html", "the report as a self-contained page", view.HTML},
}

type diffFlags struct {
	paths                     [2]string
	folders                   folderFilter
	compare                   compare.Options
	render                    render.Options
	files                     [len(outputs)]string
	metrics, pairs            []string
	pattern, color, threshold string
	json, sideBySide          bool

	allowed float64 // the threshold, in percent
}

func diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff [flags] BASE NEW",
		Short: "Say what changed between two listings, or two folders of them",
		Long: "Compare listings of ilk, RyuJIT or HotSpot C2, hiding what was only renamed.\n" +
			"Anything else is compared as plain text. BASE or NEW may be - for standard input.\n" +
			"The exit code is 0 if they are the same, 1 if they differ, and 2 for trouble.",
		Example: "  ilk diff base.dasm new.dasm\n  ilk diff --threshold 0.5 --md report.md base/ new/",
	}
	var f diffFlags
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.paths[0], "base", "b", "", "another way to give `BASE`")
	flags.StringVarP(&f.paths[1], "diff", "d", "", "another way to give `NEW`")
	flags.BoolVarP(&f.folders.recursive, "recursive", "r", true, "read folders within folders")
	flags.StringVar(&f.folders.extension, "file-extension", "", "read only the files of a folder that end in `EXT`")
	flags.StringVar(&f.folders.contains, "filter", "", "read only the files of a folder whose path contains `TEXT`")
	flags.StringVar(&f.pattern, "method", "", "compare only the methods that match `PATTERN`")
	flags.StringArrayVar(&f.pairs, "pair", nil, "compare two methods with one another: `BASE=NEW`, each a pattern and perhaps a (tier)")
	flags.BoolVar(&f.compare.Common, "no-reconcile", false, "leave out the methods that only one side has")
	flags.BoolVar(&f.compare.Raw, "raw", false, "hide nothing")
	flags.StringSliceVarP(&f.metrics, "metrics", "m", []string{read.CodeSize.String()}, "total and rank by these `METRICS`")
	flags.StringVar(&f.threshold, "threshold", "", "exit with 1 only if a metric's total grows by more than `PERCENT`")
	flags.IntVarP(&f.render.Top, "count", "c", 20, "list `N` methods in each part of the report")
	flags.BoolVarP(&f.render.AllOneSided, "warn", "w", false, "list all added and removed methods")
	flags.BoolVar(&f.render.NoFiles, "concat-files", false, "do not rank files")
	flags.BoolVar(&f.render.NoLines, "skip-text-diff", false, "do not show the changed lines")
	flags.StringVar(&f.render.Note, "note", "", "open the report with `TEXT`")
	flags.IntVarP(&f.render.Context, "unified", "U", 3, "show `N` lines around each change")
	flags.BoolVarP(&f.sideBySide, "side-by-side", "y", false, "show the lines in two columns")
	flags.IntVarP(&f.render.Width, "width", "W", 0, "fit those in `N` characters (default: the terminal's width, or 160)")
	flags.StringVar(&f.color, "color", "auto", "use colour `WHEN`: auto, always or never")
	flags.BoolVar(&f.json, "json", false, "print JSON in place of the report")
	for i, o := range outputs {
		flags.StringVar(&f.files[i], o.flag, "", "write "+o.what+" to `FILE`, or - for standard output")
	}
	command.Args = func(_ *cobra.Command, args []string) error {
		return errors.Join(f.takePaths(args), f.takePairs(), f.takeMetrics(), f.takeLayout())
	}
	command.RunE = action(func([]string) error {
		err := f.run()
		if _, chosen := errors.AsType[exitStatus](err); err != nil && !chosen {
			return exitStatus{exitTrouble, err}
		}
		return err
	})
	return command
}

func (f *diffFlags) takePaths(args []string) error {
	for i := range f.paths {
		if f.paths[i] == "" && len(args) > 0 {
			f.paths[i], args = args[0], args[1:]
		}
	}
	if len(args) > 0 || f.paths[0] == "" || f.paths[1] == "" {
		return errors.New("diff needs two files or folders, BASE and NEW")
	}
	return checkOneStdin(f.paths[:])
}

func (f *diffFlags) takePairs() error {
	for _, pair := range f.pairs {
		base, new, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("--pair needs two methods, as in 'Sum (Tier0)=Sum (Tier1)', not %q", pair)
		}
		f.compare.Pairs = append(f.compare.Pairs, [2]string{strings.TrimSpace(base), strings.TrimSpace(new)})
	}
	return nil
}

func (f *diffFlags) takeMetrics() (err error) {
	for _, name := range f.metrics {
		metric, ok := read.MetricNamed(strings.TrimSpace(name))
		if !ok {
			var names []string
			for m := range read.MetricCount {
				names = append(names, m.String())
			}
			return fmt.Errorf("no metric is called %q; there are %s", name, strings.Join(names, ", "))
		}
		if !slices.Contains(f.render.Metrics, metric) {
			f.render.Metrics = append(f.render.Metrics, metric)
		}
	}
	if len(f.metrics) == 0 {
		return errors.New("--metrics needs a name")
	}
	if f.threshold != "" {
		if f.allowed, err = strconv.ParseFloat(strings.TrimSuffix(f.threshold, "%"), 64); err != nil || f.allowed < 0 || math.IsNaN(f.allowed) {
			return fmt.Errorf("--threshold needs a percentage of 0 or more, not %q", f.threshold)
		}
	}
	return nil
}

func (f *diffFlags) takeLayout() error {
	stdout, claims := int(os.Stdout.Fd()), 0
	if f.json {
		claims++
	}
	for _, path := range f.files {
		if path == "-" {
			claims++
		}
	}
	switch w := f.render.Width; {
	case f.render.Top < 0 || f.render.Context < 0:
		return errors.New("--count and --unified cannot be negative")
	case w != 0 && (w < 20 || w > 10000):
		return errors.New("--width must be from 20 to 10000")
	case claims > 1:
		return errors.New("only one form of the report can go to standard output")
	case !f.sideBySide:
		f.render.Width = 0
	case w == 0:
		f.render.Width = 160
		if columns, _, err := term.GetSize(stdout); err == nil && columns >= 20 {
			f.render.Width = columns
		}
	}
	switch f.color {
	case "auto":
		f.render.Color = term.IsTerminal(stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	case "always", "never":
		f.render.Color = f.color == "always"
	default:
		return fmt.Errorf("--color must be auto, always or never, not %q", f.color)
	}
	f.render.Whole = f.compare.Raw
	return nil
}

func (f *diffFlags) run() error {
	sides, err := readSides(f.paths, f.folders)
	if err != nil {
		return err
	}
	if f.pattern != "" {
		f.compare.Wants = listing.ParsePattern(f.pattern).Matches
	}
	result := compare.Files(sides[0], sides[1], f.compare)
	for _, warning := range result.Warnings {
		fmt.Fprintln(os.Stderr, "ilk: warning:", warning)
	}
	if result.Unpaired != nil {
		return errors.Join(result.Unpaired...)
	}
	if f.pattern != "" && len(result.Methods) == 0 {
		return fmt.Errorf("no method matches %q", f.pattern)
	}
	if err := f.write(result, slices.Concat(sides[0], sides[1])); err != nil {
		return err
	}
	if f.threshold != "" {
		return f.checkThreshold(result)
	}
	if result.Differs() {
		return exitStatus{code: exitDifferent}
	}
	return nil
}

func (f *diffFlags) write(result *compare.Result, inputs []*read.File) error {
	toStdout := render.Text
	if f.json {
		toStdout = render.JSON
	}
	for i, path := range f.files {
		switch {
		case path == "-":
			toStdout = outputs[i].write
		case slices.ContainsFunc(inputs, func(input *read.File) bool { return sameFile(path, input.Path) }):
			return fmt.Errorf("--%s would overwrite %s, which is being compared", outputs[i].flag, path)
		case path != "":
			if err := writeReport(path, func(w io.Writer) error { return outputs[i].write(w, result, f.render) }); err != nil {
				return err
			}
		}
	}
	return toStdout(os.Stdout, result, f.render)
}

// checkThreshold refuses to pass totals that mean nothing.
func (f *diffFlags) checkThreshold(r *compare.Result) error {
	if len(r.Warnings) > 0 {
		return errors.New("--threshold cannot judge damaged input")
	}
	for _, m := range f.render.Metrics {
		if !r.Base.Has(m) || !r.New.Has(m) {
			return fmt.Errorf("--threshold needs listings that give %s on both sides", m)
		}
	}
	for _, m := range f.render.Metrics {
		const rounding = 0.001 // less than any figure's last digit
		if from, to := r.Base.Value[m], r.New.Value[m]; to-from > from*f.allowed/100+rounding {
			return exitStatus{exitDifferent, fmt.Errorf("%s grew past the threshold of %g%%: %s", m, f.allowed, compare.Percent(from, to))}
		}
	}
	return nil
}
