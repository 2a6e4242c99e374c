package render

import (
	"encoding/csv"
	"encoding/json"
	"io"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
)

type jsonTotals struct {
	Listings  int                `json:"listings"`
	CodeBytes int                `json:"code_bytes"`
	Damaged   int                `json:"damaged,omitempty"`
	Metrics   map[string]float64 `json:"metrics,omitempty"`
}

type jsonMethod struct {
	Name        string             `json:"name"`
	NewName     string             `json:"new_name,omitempty"`
	Tier        string             `json:"tier"`
	Damaged     bool               `json:"damaged,omitempty"`
	Status      compare.Status     `json:"status"`
	BaseBytes   int                `json:"base_bytes"`
	NewBytes    int                `json:"new_bytes"`
	BaseMetrics map[string]float64 `json:"base_metrics,omitempty"`
	NewMetrics  map[string]float64 `json:"new_metrics,omitempty"`
}

type jsonWarning struct {
	Path    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// JSON writes the totals and a row for each method. Metrics other than the size
// of the code are there if they are asked for and the listings give them.
func JSON(w io.Writer, r *compare.Result, opts Options) error {
	metrics := func(t *compare.Totals) (named map[string]float64) {
		for _, m := range opts.Metrics {
			if m != read.CodeSize && t.Has(m) {
				if named == nil {
					named = map[string]float64{}
				}
				named[m.String()] = round(t.Value[m])
			}
		}
		return named
	}
	out := struct {
		Base     jsonTotals    `json:"base"`
		New      jsonTotals    `json:"new"`
		Methods  []jsonMethod  `json:"methods"`
		Warnings []jsonWarning `json:"warnings"`
		Apart    []string      `json:"not_counted,omitempty"`
	}{
		jsonTotals{r.Base.Listings, r.Base.Bytes(), r.Base.Broken, metrics(&r.Base)},
		jsonTotals{r.New.Listings, r.New.Bytes(), r.New.Broken, metrics(&r.New)},
		[]jsonMethod{}, []jsonWarning{}, r.Apart,
	}
	for _, m := range r.Methods {
		row := jsonMethod{m.Name, "", m.Tiers(), !m.IsSound(), m.Status, m.Base.Bytes(), m.New.Bytes(), metrics(&m.Base), metrics(&m.New)}
		if m.NewName != m.Name {
			row.NewName = m.NewName
		}
		out.Methods = append(out.Methods, row)
	}
	for _, warning := range r.Warnings {
		out.Warnings = append(out.Warnings, jsonWarning(warning))
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(out)
}

// TSV writes every metric of each method, in jit-analyze's columns.
func TSV(w io.Writer, r *compare.Result, _ Options) error {
	out := csv.NewWriter(w)
	out.Comma = '\t'
	row := []string{"File", "Method"}
	for metric := range read.MetricCount {
		for _, column := range []string{"Base ", "Diff ", "Delta ", "Percentage "} {
			row = append(row, column+metric.String())
		}
	}
	_ = out.Write(row) // the first error is kept for Error
	for _, m := range r.Methods {
		l := m.Pairs[0].Base
		if l == nil {
			l = m.Pairs[0].New
		}
		file := l.File.Name
		if file == "" {
			file = l.File.Path
		}
		row = append(row[:0], file, m.Title())
		for metric := range read.MetricCount {
			e, percent := entry{from: m.Base.Value[metric], to: m.New.Value[metric]}, ""
			if !m.IsSound() {
				row = append(row, "", "", "", "")
				continue
			}
			if e.from != 0 {
				percent = number(100 * e.ratio())
			}
			row = append(row, number(e.from), number(e.to), number(e.delta()), percent)
		}
		_ = out.Write(row)
	}
	out.Flush()
	return out.Error()
}
