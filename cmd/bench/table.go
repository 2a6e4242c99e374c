package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A table has a cell for each engine in each row. The first engine is compared with the others.
type table struct {
	engines []string
	rows    []row
}

type row struct {
	workload string
	cells    []cell
}

type metric struct {
	title, format string
	samples       func(cell) []float64
}

var metrics = []metric{
	{"Time (s)", "%.3f", func(c cell) []float64 { return c.seconds }},
	{"Peak memory (MiB)", "%.0f", func(c cell) []float64 { return c.megabytes }},
}

// markdown gives a table for each metric, and then the reason for each failure.
func (t table) markdown() string {
	var parts []string
	for _, m := range metrics {
		parts = append(parts, t.of(m))
	}
	var notes string
	for _, r := range t.rows {
		for i, c := range r.cells {
			if c.failure != nil {
				notes += fmt.Sprintf("- %s on %s: %s (%.200s)\n", r.workload, t.engines[i], c.failure.kind, strings.Join(strings.Fields(c.failure.detail), " "))
			}
		}
	}
	if notes != "" {
		parts = append(parts, notes)
	}
	return strings.Join(parts, "\n")
}

func (t table) of(m metric) string {
	peers := t.engines[1:]
	header := append([]string{m.title}, t.engines...)
	for _, peer := range peers {
		header = append(header, t.engines[0]+" / "+peer)
	}
	text := tableLine(header) + "|---" + strings.Repeat("|--:", len(header)-1) + "|\n"

	ratios := make([][]float64, len(peers))
	for _, r := range t.rows {
		line := []string{r.workload}
		for _, c := range r.cells {
			if c.failure != nil {
				line = append(line, c.failure.kind)
			} else {
				line = append(line, fmt.Sprintf(m.format, median(m.samples(c))))
			}
		}
		for i, c := range r.cells[1:] {
			if r.cells[0].failure != nil || c.failure != nil {
				line = append(line, "-")
				continue
			}
			ratio := median(m.samples(r.cells[0])) / median(m.samples(c))
			ratios[i] = append(ratios[i], ratio)
			line = append(line, fmt.Sprintf("%.2f", ratio))
		}
		text += tableLine(line)
	}
	if len(peers) == 0 {
		return text
	}

	footer := append([]string{"Geometric mean"}, make([]string, len(t.engines))...)
	for _, column := range ratios {
		footer = append(footer, summarize(column, len(t.rows)))
	}
	return text + tableLine(footer)
}

// summarize gives the geometric mean, and says so if it leaves rows out.
func summarize(ratios []float64, rows int) string {
	if len(ratios) == 0 {
		return "-"
	}
	var logs float64
	for _, ratio := range ratios {
		logs += math.Log(ratio)
	}
	text := fmt.Sprintf("%.2f", math.Exp(logs/float64(len(ratios))))
	if len(ratios) < rows {
		text += fmt.Sprintf(" (%d of %d)", len(ratios), rows)
	}
	return text
}

func tableLine(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
