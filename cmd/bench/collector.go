package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A habit is a case of workloads/collector.cs, at one size.
type habit struct{ name, size, title string }

var habits = []habit{
	{"churn", "100", "Churn, 100 MiB live"},
	{"churn", "1024", "Churn, 1 GiB live"},
	{"pins", "100000", "100,000 pinned buffers"},
	{"idle-threads", "2000", "2,000 idle threads"},
	{"large-buffers", "4000", "Buffers of 128 and 256 KiB"},
	{"finalizers", "20000000", "20 million finalizers"},
	{"pressure", "2000", "Memory pressure, added and removed"},
	{"figures", "1000000", "Reading the collector's figures"},
}

// benchCollector runs the named habits, or all, on ilk and dotnet.
func benchCollector(root, scratch string, names []string) error {
	chosen, err := selectHabits(names)
	if err != nil {
		return err
	}
	engines, err := newEngines(root, scratch, []string{"dotnet"})
	if err != nil {
		return err
	}
	assembly, err := engines[0].build(workload{name: "collector", source: filepath.Join(root, "workloads", "collector.cs")})
	if err != nil {
		return err
	}
	var rows []row
	for _, h := range chosen {
		fmt.Fprintln(os.Stderr, "running", h.name, h.size)
		r, err := h.measure(assembly, engines, *runs)
		if err != nil {
			return err
		}
		rows = append(rows, r)
	}
	fmt.Printf("%s\nMedian of %d interleaved runs, start-up included.\n%s\n", collectorTables(rows), *runs, describeMachine(engines))
	return nil
}

func selectHabits(names []string) ([]habit, error) {
	var known []string
	for _, h := range habits {
		known = append(known, h.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no habit %q; there are %s", name, strings.Join(slices.Compact(known), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(habits), func(h habit) bool { return len(names) > 0 && !slices.Contains(names, h.name) }), nil
}

// measure takes the engines in turn. They must all come to one sum.
func (h habit) measure(assembly string, engines []engine, runs int) (row, error) {
	cells := make([]cell, len(engines))
	var want string
	for range runs {
		for i, e := range engines {
			output, failed := cells[i].run(slices.Concat(e.run, []string{assembly, h.name, h.size}))
			if failed != nil {
				return row{}, fmt.Errorf("%s on %s: %s: %s", h.name, e.name, failed.kind, failed.detail)
			}
			var sum string
			var stall float64
			if _, err := fmt.Sscan(output, &sum, &stall); err != nil || want != "" && sum != want {
				return row{}, fmt.Errorf("%s on %s: wrong output %q", h.name, e.name, output)
			}
			want = sum
			cells[i].stalls = append(cells[i].stalls, stall)
		}
	}
	return row{h.title, cells}, nil
}

// collectorTables takes rows of ilk's cell and dotnet's. Only churn times its stalls.
func collectorTables(rows []row) string {
	engines := []string{"ilk", "dotnet"}
	text := table{engines, rows}.markdown()
	churn := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.cells[0].stalls[0] == 0 })
	if len(churn) < 2 {
		return text
	}
	growth := func(engine int) float64 {
		return median(churn[1].cells[engine].stalls) / median(churn[0].cells[engine].stalls)
	}
	stalls := table{engines, churn}.of(metric{"Longest stall (ms)", "%.1f", func(c cell) []float64 { return c.stalls }})
	return fmt.Sprintf("%s\nThe stall grows %.1fx on ilk and %.1fx on dotnet.\n\n%s", stalls, growth(0), growth(1), text)
}
