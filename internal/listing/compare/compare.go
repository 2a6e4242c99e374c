// Package compare finds what changed between two sets of listings.
//
// [Files] pairs methods and says which differ. [Result.Diff] aligns the lines of
// one pair when they are wanted. Lines are first aligned with every name masked.
// The aligned lines then vote on which name became which, and a line that goes
// against the outcome is a change: so renaming is hidden only if it is one to one.
package compare

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/listing/read"
)

// Options adjusts a comparison. The zero value hides renaming in all methods.
type Options struct {
	// Raw compares lines as they are written.
	Raw bool
	// Wants, if set, selects methods by name, and leaves out all plain text.
	Wants func(method string) bool
	// Common leaves out the methods that only one side has.
	Common bool
	// Pairs names methods of the base and of the new side to compare with one another:
	// each by its title, or by a pattern that a tier in brackets may follow.
	Pairs [][2]string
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
	// Unpaired says why any of Options.Pairs could not be made.
	Unpaired []error
	// Apart lists the ways in which files with no change differ all the same, such as "line endings".
	Apart []string

	base, new []*read.File
	opts      Options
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
	// NewName and NewTier are those of the new side's listings, which may have been paired with others.
	NewName, NewTier string
	Status           Status
	Base, New        Totals
	Pairs            []Pair
}

// Names returns the name, or both with an arrow between them.
func (m *Method) Names() string { return both(m.Name, m.NewName) }

// Tiers is like Names.
func (m *Method) Tiers() string { return both(m.Tier, m.NewTier) }

func both(base, new string) string {
	if base == new {
		return base
	}
	return base + " → " + new
}

// Title returns the names with the tiers.
func (m *Method) Title() string { return read.Title(m.Names(), m.Tiers()) }

// IsSound reports whether none of m's listings is cut off or interleaved.
func (m *Method) IsSound() bool { return m.Base.Broken+m.New.Broken == 0 }

// Delta returns how much a metric grew.
func (m *Method) Delta(metric read.Metric) float64 { return m.New.Value[metric] - m.Base.Value[metric] }

// Pair is a listing and its counterpart. One of them may be nil.
type Pair struct {
	Base, New *read.Listing
	Same      bool
	// verbatim is set for broken listings whose only differences are ones that would be hidden.
	verbatim bool
}

// Files compares two sets of files. Either may be empty.
func Files(base, new []*read.File, opts Options) *Result {
	r := &Result{base: base, new: new, opts: opts}
	for _, f := range slices.Concat(base, new) {
		r.Warnings = append(r.Warnings, f.Warnings...)
	}
	groups := groupListings(r.listings(base, new), r.listings(new, base))
	for _, pair := range opts.Pairs {
		if err := groups.joinNamed(pair); err != nil {
			r.Unpaired = append(r.Unpaired, err)
		}
	}
	groups.joinCompilers()
	groups.joinOnlyTwo()
	var pairs []*Pair
	for _, g := range groups {
		if len(g.base)+len(g.new) > 0 && (!opts.Common || len(g.base) > 0 && len(g.new) > 0) {
			m := &Method{Name: g.name, Tier: g.tier, NewName: g.newName, NewTier: g.newTier, Pairs: g.pairs()}
			r.Methods = append(r.Methods, m)
			for i := range m.Pairs {
				pairs = append(pairs, &m.Pairs[i])
			}
		}
	}
	Parallel(len(pairs), func(i int) { r.judge(pairs[i]) })
	for _, m := range r.Methods {
		r.tally(m)
	}
	r.Methods = slices.DeleteFunc(r.Methods, func(m *Method) bool { return m.Status == Same && m.Pairs[0].Base.IsOutside() })
	r.compareForms()
	return r
}

// WithRaw compares the same files again, with Options.Raw turned on or off.
func (r *Result) WithRaw(raw bool) *Result {
	opts := r.opts
	opts.Raw = raw
	return Files(r.base, r.new, opts)
}

// IsRaw reports whether lines were compared as they are written.
func (r *Result) IsRaw() bool { return r.opts.Raw }

// Swapped returns r with its sides exchanged, and its methods in the same order.
func (r *Result) Swapped() *Result {
	swapped := &Result{Warnings: r.Warnings, Unpaired: r.Unpaired, Apart: r.Apart, opts: r.opts}
	for _, m := range r.Methods {
		mirror := &Method{Name: m.NewName, Tier: m.NewTier, NewName: m.Name, NewTier: m.Tier, Pairs: slices.Clone(m.Pairs)}
		for i, p := range m.Pairs {
			mirror.Pairs[i].Base, mirror.Pairs[i].New = p.New, p.Base
		}
		swapped.tally(mirror)
		swapped.Methods = append(swapped.Methods, mirror)
	}
	return swapped
}

func (r *Result) judge(p *Pair) {
	switch {
	case p.Base == nil || p.New == nil || p.Base.Metrics != p.New.Metrics || p.Base.Broken != p.New.Broken:
	case p.Base.Text == p.New.Text:
		p.Same = true
	default:
		d := r.Diff(*p)
		defer d.Release()
		// Where a broken listing ends is a guess, so what it hides may be anything.
		unchanged := d.ChangedLines() == 0
		p.Same, p.verbatim = unchanged && !p.Base.Broken, unchanged && p.Base.Broken
	}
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
