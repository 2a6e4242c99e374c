// Package render writes a comparison as text, Markdown, JSON or TSV.
package render

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
)

// Options adjusts a report.
type Options struct {
	// Metrics are the ones to total and rank by. There is at least one.
	Metrics []read.Metric
	// Top is the length of each list.
	Top int
	// AllOneSided lists every added and removed method, however many.
	AllOneSided bool
	Note        string
	// NoFiles leaves out the list of files, and NoLines the changed lines.
	NoFiles, NoLines bool
	// Whole also shows the lines of added and removed methods.
	Whole bool
	// Context is the number of unchanged lines around each change.
	Context int
	// Width, if not 0, is the number of columns for a side-by-side view.
	Width int
	Color bool
}

// Text writes a report for a terminal.
func Text(w io.Writer, r *compare.Result, opts Options) error {
	return report{r, opts, false}.write(w)
}

// Markdown writes a report for a pull request. It has the lines of only the
// first Top changed methods, and they are always unified.
func Markdown(w io.Writer, r *compare.Result, opts Options) error {
	opts.Width, opts.Color = 0, false
	return report{r, opts, true}.write(w)
}

type report struct {
	*compare.Result
	Options
	markdown bool
}

func (r report) write(w io.Writer) error {
	p := &page{report: r}
	if r.Note != "" {
		p.paragraph(r.Note)
	}
	changed := r.ranked(compare.Changed)
	p.opening(changed)
	if r.Base.Listings+r.New.Listings > 0 {
		p.totals()
		for _, metric := range r.Metrics {
			p.files(metric)
			p.methods(metric, changed)
		}
	}
	p.oneSided("Added", r.ranked(compare.Added))
	p.oneSided("Removed", r.ranked(compare.Removed))
	if _, err := w.Write(p.Bytes()); err != nil || r.NoLines {
		return err
	}
	if r.Whole {
		changed = slices.Concat(changed, r.ranked(compare.Added), r.ranked(compare.Removed))
	}
	if r.markdown {
		changed = r.top(changed)
	}
	return r.writeLines(w, changed)
}

// ranked returns the methods that have a status, those that changed most first.
func (r report) ranked(status compare.Status) (list []*compare.Method) {
	for _, m := range r.Methods {
		if m.Status == status {
			list = append(list, m)
		}
	}
	slices.SortStableFunc(list, func(a, b *compare.Method) int {
		return cmp.Compare(math.Abs(b.Delta(r.Metrics[0])), math.Abs(a.Delta(r.Metrics[0])))
	})
	return list
}

func (r report) top(list []*compare.Method) []*compare.Method { return list[:min(len(list), r.Top)] }

// section is a pair of listings whose lines are shown.
type section struct {
	title string
	compare.Pair
	summarize bool // if the opening did not
}

// pairsInOpening is how many listings of one method the opening speaks of.
const pairsInOpening = 4

func differing(m *compare.Method) []compare.Pair {
	return slices.DeleteFunc(slices.Clone(m.Pairs), func(p compare.Pair) bool { return p.Same })
}

// writeLines works in batches, so that memory does not grow with the input.
func (r report) writeLines(w io.Writer, methods []*compare.Method) error {
	var sections []section
	for i, m := range methods {
		for k, pair := range differing(m) {
			sections = append(sections, section{m.Title(), pair, i >= r.Top || k >= pairsInOpening})
		}
	}
	pages, out := make([]page, 128), bufio.NewWriterSize(w, 64<<10)
	for batch := range slices.Chunk(sections, len(pages)) {
		compare.Parallel(len(batch), func(i int) {
			pages[i].report = r
			pages[i].Reset()
			pages[i].section(batch[i])
		})
		for i := range batch {
			if _, err := out.Write(pages[i].Bytes()); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}
