// Package compare finds what changed between two sets of listings.
//
// [Files] pairs methods and says which differ. [Result.Diff] aligns the lines of
// one pair when they are wanted. Lines are first aligned with every name masked.
// The aligned lines then vote on which name became which, and a line that goes
// against the outcome is a change: so renaming is hidden only if it is one to one.
package compare

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/listing/read"
)

// Options adjusts a comparison. The zero value hides renaming in all methods.
type Options struct {
	// Raw compares lines as they are written, and the text between listings too.
	Raw bool
	// Wants, if set, selects methods by name.
	Wants func(method string) bool
	// Common leaves out the methods that only one side has.
	Common bool
}

// Status says what became of a method.
type Status string

// The statuses.
const (
	Same    Status = "same"
	Changed Status = "changed"
	Added   Status = "added"
	Removed Status = "removed"
)

// Result is a comparison.
type Result struct {
	Base, New Totals
	// Methods has a row for each name and tier, in the base's order and then the
	// new side's. A file of plain text is a row with the tier [TextTier].
	Methods  []*Method
	Warnings []read.Warning

	raw bool
}

// TextTier is the tier of what was compared as plain text.
const TextTier = "text"

// Totals sums some listings.
type Totals struct {
	Listings int
	// Broken counts those that are cut off or interleaved.
	Broken int
	read.Metrics
}

func (t *Totals) add(l *read.Listing) {
	if l == nil || l.Format == read.Text {
		return
	}
	t.Listings++
	if t.Add(&l.Metrics); l.Broken {
		t.Broken++
	}
}

// Method is the listings of one name and tier.
type Method struct {
	Name, Tier string
	Status     Status
	Base, New  Totals
	Pairs      []Pair
}

// Title returns the name with the tier.
func (m *Method) Title() string {
	if m.Tier == "" {
		return m.Name
	}
	return m.Name + " (" + m.Tier + ")"
}

// Delta returns how much a metric grew.
func (m *Method) Delta(metric read.Metric) float64 { return m.New.Value[metric] - m.Base.Value[metric] }

// Pair is a listing and its counterpart. One of them may be nil.
type Pair struct {
	Base, New *read.Listing
	Same      bool
}

// Files compares two sets of files. Either may be empty.
func Files(base, new []*read.File, opts Options) *Result {
	r := &Result{raw: opts.Raw}
	for _, files := range [][]*read.File{base, new} {
		for _, f := range files {
			r.Warnings = append(r.Warnings, f.Warnings...)
		}
	}
	groups := joinCompilers(groupListings(r.listings(base, new, opts), r.listings(new, base, opts)))
	for _, g := range groups {
		if !opts.Common || len(g.base) > 0 && len(g.new) > 0 {
			r.Methods = append(r.Methods, &Method{Name: g.name, Tier: g.tier, Pairs: g.pairs()})
		}
	}
	var pairs []*Pair
	for _, m := range r.Methods {
		for i := range m.Pairs {
			pairs = append(pairs, &m.Pairs[i])
		}
	}
	Parallel(len(pairs), func(i int) { pairs[i].Same = r.isSame(*pairs[i]) })
	for _, m := range r.Methods {
		r.tally(m)
	}
	return r
}

// listings returns what is to be compared in one side's files.
func (r *Result) listings(files, others []*read.File, opts Options) (list []*read.Listing) {
	isPlain := func(f *read.File) bool { return len(f.Listings) == 0 && strings.TrimSpace(f.Text) != "" }
	counterpart := make(map[string]*read.File, len(others))
	for _, f := range others {
		counterpart[f.Name] = f
	}
	text := func(l *read.Listing, name string) {
		if l.Name == "" {
			l.Name = name
		}
		if l.Tier = TextTier; opts.Wants == nil {
			list = append(list, l)
		}
	}
	for _, f := range files {
		other := counterpart[f.Name]
		switch {
		case len(f.Listings) > 0 && other != nil && isPlain(other):
			r.Warnings = append(r.Warnings, read.Warning{Path: other.Path, Message: "no listing was found, so both sides are compared as plain text"})
			text(f.Plain(), "(file)")
		case len(f.Listings) > 0:
			for _, l := range f.Listings {
				if opts.Wants == nil || opts.Wants(l.Name) {
					list = append(list, l)
				}
			}
			if opts.Raw {
				if rest := f.Outside(); strings.TrimSpace(rest.Text) != "" {
					text(rest, "(between listings)")
				}
			}
		case isPlain(f) || other == nil || len(other.Listings) == 0:
			text(f.Plain(), "(file)")
		}
	}
	return list
}

func (r *Result) isSame(p Pair) bool {
	if p.Base == nil || p.New == nil || p.Base.Metrics != p.New.Metrics {
		return false
	} else if p.Base.Text == p.New.Text {
		return true
	}
	d := r.Diff(p)
	defer d.Release()
	return d.ChangedLines() == 0
}

func (r *Result) tally(m *Method) {
	m.Status = Same
	hasBase, hasNew := false, false
	for _, p := range m.Pairs {
		r.Base.add(p.Base)
		r.New.add(p.New)
		m.Base.add(p.Base)
		m.New.add(p.New)
		hasBase, hasNew = hasBase || p.Base != nil, hasNew || p.New != nil
		if !p.Same {
			m.Status = Changed
		}
	}
	if !hasBase {
		m.Status = Added
	} else if !hasNew {
		m.Status = Removed
	}
}

// Count returns how many methods have a status.
func (r *Result) Count(status Status) (n int) {
	for _, m := range r.Methods {
		if m.Status == status {
			n++
		}
	}
	return n
}

// Differs reports whether anything changed.
func (r *Result) Differs() bool { return r.Count(Same) < len(r.Methods) }

// Parallel calls do with each number below n, on all processors.
func Parallel(n int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
				do(i)
			}
		})
	}
	workers.Wait()
}
