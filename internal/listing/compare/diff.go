package compare

import (
	"slices"
	"sync"

	"github.com/ilk/ilk/internal/listing/read"
)

// Op says how the two lines of a row differ.
type Op uint8

// The ops.
const (
	Equal Op = iota
	// Cosmetic is renaming or noise, which is no change. A side may be missing.
	Cosmetic
	Replace
	Delete
	Insert
)

// IsChange reports whether op is a real change.
func (op Op) IsChange() bool { return op >= Replace }

// Row is a line of each side, as indices into their Lines, or -1.
type Row struct {
	Base, New int
	Op        Op
}

// Diff is two listings, aligned. A side that is missing has no lines.
type Diff struct {
	Base, New *read.Body
	// Rows has every line of both sides, in order, but for the gaps in the text between listings.
	Rows []Row

	base, new side
	verbatim  bool
	// swapped is set while the sides are not in the order in which they were aligned.
	swapped bool
}

// Diff aligns the lines of a pair. It may be called from several goroutines.
func (r *Result) Diff(p Pair) *Diff { return diff(p, r.opts.Raw || p.verbatim) }

func diff(p Pair, raw bool) *Diff {
	// Ties are broken by side. Aligning in one fixed order makes the diff of a swapped pair a mirror image.
	if p.Base != nil && p.New != nil && p.Base.Text > p.New.Text {
		d := diff(Pair{Base: p.New, New: p.Base}, raw)
		d.Swap()
		return d
	}
	d, ok := spare.Get().(*Diff)
	if !ok {
		d = &Diff{Base: new(read.Body), New: new(read.Body)}
		d.base.Body, d.new.Body = d.Base, d.New
	}
	load := func(b *read.Body, l, other *read.Listing) {
		if l == nil {
			l = &read.Listing{File: new(read.File), Format: other.Format}
		}
		b.Read(l)
	}
	load(d.Base, p.Base, p.New)
	load(d.New, p.New, p.Base)
	d.verbatim, d.swapped = raw || d.Base.Format == read.Text || p.Base == nil || p.New == nil, false
	if d.verbatim {
		d.base.readVerbatim()
		d.new.readVerbatim()
		x := aligner{a: d.base.shapes, b: d.new.shapes, matches: make([]match, 0, len(d.base.shapes))}
		x.align(whole(x.a, x.b))
		d.layOut(x.matches)
	} else {
		d.base.readCode()
		d.new.readCode()
		d.layOut(d.matchCode())
	}
	return d
}

// Swap exchanges the sides.
func (d *Diff) Swap() {
	d.Base, d.New, d.base, d.new, d.swapped = d.New, d.Base, d.new, d.base, !d.swapped
	for i, row := range d.Rows {
		d.Rows[i] = Row{row.New, row.Base, [...]Op{Equal, Cosmetic, Replace, Insert, Delete}[row.Op]}
	}
}

var spare sync.Pool

// Release lets a later Diff use d's memory, which speeds up a long series. d and
// its bodies must not be used again.
func (d *Diff) Release() { spare.Put(d) }

// layOut makes the rows from the matches, and fits in the lines that do not count.
func (d *Diff) layOut(matches []match) {
	a, b := &d.base, &d.new
	d.Rows = d.Rows[:0]
	var next Row
	// catchUp adds the lines that do not count, up to the given ones. -1 holds a side back.
	catchUp := func(to Row) {
		for next.Base < to.Base || next.New < to.New {
			row := Row{-1, -1, Cosmetic}
			if next.Base < to.Base {
				row.Base, next.Base = next.Base, next.Base+1
			}
			if next.New < to.New {
				row.New, next.New = next.New, next.New+1
			}
			if a.Format != read.Text {
				d.addRow(row)
			}
		}
	}
	add := func(i, j int32, op Op) {
		row := Row{-1, -1, op}
		if op != Insert {
			row.Base = int(a.lines[i])
		}
		if op != Delete {
			row.New = int(b.lines[j])
		}
		catchUp(row)
		next.Base, next.New = max(next.Base, row.Base+1), max(next.New, row.New+1)
		d.addRow(row)
	}
	inOrder := func(g gap) {
		i, j := g.from.a, g.from.b
		for ; i < g.to.a && j < g.to.b; i, j = i+1, j+1 {
			add(i, j, Replace)
		}
		for ; i < g.to.a; i++ {
			add(i, j, Delete)
		}
		for ; j < g.to.b; j++ {
			add(i, j, Insert)
		}
	}
	var alike aligner
	gaps(whole(a.lines, b.lines), matches, func(g gap) {
		gaps(g, d.alignChanged(&alike, g), inOrder, func(m match) { add(m.a, m.b, Replace) })
	}, func(m match) { add(m.a, m.b, Cosmetic) })
	catchUp(Row{Base: len(a.Lines), New: len(b.Lines)})
}

func (d *Diff) addRow(row Row) {
	if row.Op == Cosmetic && row.Base >= 0 && row.New >= 0 && d.Base.Lines[row.Base].Text == d.New.Lines[row.New].Text {
		row.Op = Equal
	}
	d.Rows = append(d.Rows, row)
}

// alignChanged chooses which changed lines stand side by side: those with words in common or, in code, with one mnemonic.
func (d *Diff) alignChanged(x *aligner, g gap) []match {
	if d.verbatim {
		return d.alignSimilar(g)
	}
	if g.to.a-g.from.a == g.to.b-g.from.b {
		return nil
	}
	if x.a == nil {
		x.a, x.b = make([]uint64, len(d.base.lines)), make([]uint64, len(d.new.lines))
	}
	for k := g.from.a; k < g.to.a; k++ {
		x.a[k] = hash(d.Base.Lines[d.base.lines[k]].Mnemonic())
	}
	for k := g.from.b; k < g.to.b; k++ {
		x.b[k] = hash(d.New.Lines[d.new.lines[k]].Mnemonic())
	}
	x.matches = x.matches[:0]
	x.align(g)
	return x.matches
}

// ChangedLines counts the lines of both sides that really changed.
func (d *Diff) ChangedLines() (n int) {
	for _, row := range d.Rows {
		if row.Op == Replace {
			n += 2
		} else if row.Op.IsChange() {
			n++
		}
	}
	return n
}

// Span is a range of rows, or of bytes in a line.
type Span struct{ Start, End int }

// Hunks returns the ranges of rows that hold the changes, each with some rows around it.
func (d *Diff) Hunks(context int) (hunks []Span) {
	context = min(context, len(d.Rows))
	for i, row := range d.Rows {
		if !row.Op.IsChange() {
			continue
		}
		s := Span{max(i-context, 0), min(i+1+context, len(d.Rows))}
		if n := len(hunks); n > 0 && s.Start <= hunks[n-1].End {
			hunks[n-1].End = s.End
		} else {
			hunks = append(hunks, s)
		}
	}
	return hunks
}

// Words returns the parts of a Replace row's lines that changed.
func (d *Diff) Words(row Row) (base, new []Span) {
	if row.Op != Replace {
		return nil, nil
	}
	if d.swapped {
		new, base = d.changedWords(&d.new, &d.base, row.New, row.Base)
		return base, new
	}
	return d.changedWords(&d.base, &d.new, row.Base, row.New)
}

func (d *Diff) changedWords(a, b *side, aLine, bLine int) (base, new []Span) {
	aSpans, aKeys := d.keyedWords(a, aLine)
	bSpans, bKeys := d.keyedWords(b, bLine)
	x := aligner{a: aKeys, b: bKeys}
	x.align(whole(aKeys, bKeys))
	gaps(whole(aKeys, bKeys), x.matches, func(g gap) {
		if g.from.a < g.to.a {
			base = append(base, Span{aSpans[g.from.a].Start, aSpans[g.to.a-1].End})
		}
		if g.from.b < g.to.b {
			new = append(new, Span{bSpans[g.from.b].Start, bSpans[g.to.b-1].End})
		}
	}, func(match) {})
	return base, new
}

func (d *Diff) keyedWords(s *side, line int) (spans []Span, keys []uint64) {
	l := &s.Lines[line]
	split := func(start, end int32) {
		for _, t := range read.Words(l.Text[:end], int(start)) {
			spans, keys = append(spans, Span{int(t.Start), int(t.End)}), append(keys, hash(l.Text[t.Start:t.End]))
		}
	}
	if d.verbatim {
		split(0, int32(len(l.Text)))
		return spans, keys
	}
	for _, w := range s.wordsOf(int32(line)) {
		if w.name == literal {
			split(w.Start, w.End)
			continue
		}
		key := w.shape(l)
		if w.name >= 0 {
			key = mix(key, s.identity(w.name, s == &d.base))
		}
		spans, keys = append(spans, Span{int(w.Start), int(w.End)}), append(keys, key)
	}
	return spans, keys
}

// blockPairs returns, for each block of the new side, its block in the base, or -1.
func (d *Diff) blockPairs() []int {
	if d.verbatim { // labels that were renamed are not aligned
		d = diff(Pair{Base: d.Base.Listing, New: d.New.Listing}, false)
		defer d.Release()
	}
	pairs := make([]int, len(d.New.Blocks))
	for i := range pairs {
		pairs[i] = -1
	}
	for _, row := range d.Rows {
		if row.Base >= 0 && row.New >= 0 {
			if a, b := &d.Base.Lines[row.Base], &d.New.Lines[row.New]; a.Kind == read.LabelLine && b.Kind == read.LabelLine {
				pairs[b.Block] = int(a.Block)
			}
		}
	}
	return pairs
}

// Sources returns the places in the source that the changed instructions among some rows came from.
func (d *Diff) Sources(rows []Row) (places []string) {
	for _, row := range rows {
		b, line := d.New, row.New
		if line < 0 {
			b, line = d.Base, row.Base
		}
		if !row.Op.IsChange() || len(places) > mostPlaces {
			continue
		}
		if place := b.SourceOf(line); place != "" && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	if len(places) > mostPlaces {
		places[mostPlaces] = "elsewhere"
	}
	return places
}

const mostPlaces = 4
