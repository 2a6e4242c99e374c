// Package view shows a comparison in a browser, as one self-contained page or
// through a server on which the texts can be edited.
//
// Everything is worked out here and sent as JSON, whose shapes are repeated in
// assets/types.d.ts. The scripts only draw it.
package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
	"github.com/ilk/ilk/internal/listing/render"
)

// report is the top of the page. Its arrays of two hold the base and then the new side.
type report struct {
	Headline string `json:"headline"`
	Note     string `json:"note,omitempty"`
	Raw      bool   `json:"raw"`
	// Single says that one side is empty, so that the other is only shown.
	Single   bool        `json:"single"`
	Sides    [2]side     `json:"sides"`
	Warnings []string    `json:"warnings,omitempty"`
	Methods  []methodRow `json:"methods,omitempty"`
}

type side struct {
	Title   string `json:"title"`
	Total   counts `json:"total"`
	Changed counts `json:"changed"`
}

// counts measures text. Words are what white space separates.
type counts struct {
	Lines int `json:"lines"`
	Words int `json:"words"`
}

func (c *counts) add(other counts) { c.Lines, c.Words = c.Lines+other.Lines, c.Words+other.Words }

type methodRow struct {
	Name   string         `json:"name"`
	Tier   string         `json:"tier"`
	Status compare.Status `json:"status"`
	// Titles has what to call each side's listings when pairing them, or "" if there are none.
	Titles [2]string `json:"titles"`
	// Damaged says that a listing is cut off or interleaved.
	Damaged bool `json:"damaged,omitempty"`
	// Bytes and PerfScore are null where a side does not give them.
	Bytes        [2]*float64 `json:"bytes"`
	PerfScore    [2]*float64 `json:"perfScore"`
	ChangedLines int         `json:"changedLines"`
}

// comparison is a result with what the page needs to know about all of it.
type comparison struct {
	*compare.Result
	report report
	opts   render.Options
	// named has the indices of the methods with each name, one for each tier.
	named map[string][]int
}

func newComparison(r *compare.Result, opts render.Options) *comparison {
	c := &comparison{Result: r, opts: opts, named: make(map[string][]int, len(r.Methods))}
	c.report = report{Note: opts.Note, Raw: r.IsRaw(), Methods: make([]methodRow, len(r.Methods))}
	files := filesOf(r)
	for s := range files {
		c.report.Sides[s] = describeSide(files[s])
	}
	c.report.Single = len(files[0]) == 0 || len(files[1]) == 0
	for _, w := range r.Warnings {
		c.report.Warnings = append(c.report.Warnings, w.String())
	}
	for _, err := range r.Unpaired {
		c.report.Warnings = append(c.report.Warnings, err.Error())
	}
	changes := make([][2]counts, len(r.Methods))
	if !c.report.Single {
		compare.Parallel(len(r.Methods), func(i int) { changes[i] = c.countChanges(r.Methods[i]) })
	}
	for i, m := range r.Methods {
		c.named[m.Name] = append(c.named[m.Name], i)
		if m.NewName != m.Name {
			c.named[m.NewName] = append(c.named[m.NewName], i)
		}
		c.report.Sides[0].Changed.add(changes[i][0])
		c.report.Sides[1].Changed.add(changes[i][1])
		c.report.Methods[i].ChangedLines = changes[i][0].Lines + changes[i][1].Lines
	}
	c.report.describe(r)
	return c
}

// describe fills in the parts of the report that depend on which side is which.
func (to *report) describe(r *compare.Result) {
	to.Headline = render.Headline(r)
	if to.Single {
		to.Headline = singleHeadline(r)
	}
	for i, m := range r.Methods {
		row := &to.Methods[i]
		*row = methodRow{
			Name: m.Names(), Tier: m.Tiers(), Status: m.Status, Damaged: !m.IsSound(),
			Bytes: figures(m, read.CodeSize), PerfScore: figures(m, read.PerfScore), ChangedLines: row.ChangedLines,
		}
		if m.Base.Listings > 0 {
			row.Titles[0] = read.Title(m.Name, m.Tier)
		}
		if m.New.Listings > 0 {
			row.Titles[1] = read.Title(m.NewName, m.NewTier)
		}
	}
}

// swappedReport returns the report as it would be with the sides exchanged.
func (c *comparison) swappedReport() report {
	swapped := c.report
	swapped.Sides, swapped.Methods = [2]side{swapped.Sides[1], swapped.Sides[0]}, slices.Clone(swapped.Methods)
	swapped.describe(c.Swapped())
	return swapped
}

func singleHeadline(r *compare.Result) string {
	listings := compare.Plural(r.Base.Listings+r.New.Listings, "listing")
	switch broken := r.Base.Broken + r.New.Broken; {
	case r.Base.Listings+r.New.Listings == 0:
		return ""
	case broken > 0:
		return fmt.Sprintf("%s. The size is unknown, with %d cut off or interleaved.", listings, broken)
	}
	return fmt.Sprintf("%s, with %s of code.", listings, compare.Plural(r.Base.Bytes()+r.New.Bytes(), "byte"))
}

func figures(m *compare.Method, metric read.Metric) (values [2]*float64) {
	for s, totals := range [2]*compare.Totals{&m.Base, &m.New} {
		if totals.Broken == 0 && totals.Has(metric) && isFinite(totals.Value[metric]) {
			values[s] = &totals.Value[metric]
		}
	}
	return values
}

func listingsOf(p compare.Pair) [2]*read.Listing { return [2]*read.Listing{p.Base, p.New} }

func filesOf(r *compare.Result) (files [2]map[*read.File]bool) {
	files = [2]map[*read.File]bool{{}, {}}
	for _, m := range r.Methods {
		for _, p := range m.Pairs {
			for s, l := range listingsOf(p) {
				if l != nil {
					files[s][l.File] = true
				}
			}
		}
	}
	return files
}

func describeSide(files map[*read.File]bool) (s side) {
	for f := range files {
		s.Title = f.Path
		s.Total.add(countText(f.Text))
	}
	if len(files) > 1 {
		s.Title = compare.Plural(len(files), "file")
	}
	return s
}

func countText(text string) (c counts) {
	for range strings.Lines(text) {
		c.Lines++
	}
	for range strings.FieldsSeq(text) {
		c.Words++
	}
	return c
}

func (c *comparison) countChanges(m *compare.Method) (sum [2]counts) {
	for _, p := range m.Pairs {
		if p.Same {
			continue
		}
		d := c.Diff(p)
		for _, row := range d.Rows {
			if !row.Op.IsChange() {
				continue
			}
			var spans [2][]compare.Span
			spans[0], spans[1] = d.Words(row)
			for s, line := range [2]int{row.Base, row.New} {
				if line < 0 {
					continue
				}
				text := [2]*read.Body{d.Base, d.New}[s].Lines[line].Text
				if row.Op != compare.Replace {
					spans[s] = []compare.Span{{End: len(text)}}
				}
				sum[s].add(counts{1, wordsTouched(text, spans[s])})
			}
		}
		d.Release()
	}
	return sum
}

// wordsTouched counts the words of text that overlap any of the spans, which are in order.
func wordsTouched(text string, spans []compare.Span) (n int) {
	end := 0
	for word := range strings.FieldsSeq(text) {
		start := end + strings.Index(text[end:], word)
		end = start + len(word)
		for len(spans) > 0 && spans[0].End <= start {
			spans = spans[1:]
		}
		if len(spans) > 0 && spans[0].Start < end {
			n++
		}
	}
	return n
}
