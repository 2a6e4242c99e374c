package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/listing/read"
)

// matchCode returns the pairs of lines that are the same but for renaming.
func (d *Diff) matchCode() []match {
	a, b := &d.base, &d.new
	d.pinUnmovedAddresses()
	candidates := d.alignShapes()
	d.elect(candidates)
	candidates = slices.DeleteFunc(candidates, func(m match) bool { return !d.agree(m) })

	// Lines that look alike when masked may have been paired wrongly. Now that
	// names can be told apart, what is left gets a second try.
	x := aligner{a: make([]uint64, len(a.lines)), b: make([]uint64, len(b.lines)), matches: make([]match, 0, len(a.lines))}
	gaps(whole(x.a, x.b), candidates, func(g gap) {
		for k := g.from.a; k < g.to.a; k++ {
			x.a[k] = a.namedShape(k, true)
		}
		for k := g.from.b; k < g.to.b; k++ {
			x.b[k] = b.namedShape(k, false)
		}
		x.align(g)
	}, x.add)
	return x.matches
}

// pinUnmovedAddresses looks for a page that both sides have an address in. Outside Windows all of
// RyuJIT's pages move from run to run, so if one has not, a change of address is no accident.
func (d *Diff) pinUnmovedAddresses() {
	a, b := &d.base, &d.new
	if a.Format != read.RyuJIT || strings.Contains(a.Machine, "Windows") {
		return
	}
	slices.Sort(a.pages)
	slices.Sort(b.pages)
	if shared(a.pages, b.pages) == 0 {
		return
	}
	for i := range a.names {
		a.names[i].pinned = a.names[i].pinned || a.names[i].address
	}
}

// alignShapes pairs the blocks whose shapes are unique, then the lines between them.
func (d *Diff) alignShapes() []match {
	x := aligner{a: d.base.shapes, b: d.new.shapes, matches: make([]match, 0, len(d.base.shapes))}
	if slices.Equal(x.a, x.b) {
		x.align(whole(x.a, x.b))
		return x.matches
	}
	aBlocks, aStarts := d.base.blockShapes()
	bBlocks, bStarts := d.new.blockShapes()
	var labels []match
	for _, m := range anchors(aBlocks, bBlocks, whole(aBlocks, bBlocks)) {
		labels = append(labels, match{aStarts[m.a], bStarts[m.b]})
	}
	gaps(whole(x.a, x.b), labels, x.align, x.add)
	return x.matches
}

// elect gives names their partners, the best attested pairs first.
func (d *Diff) elect(aligned []match) {
	a, b := &d.base, &d.new
	type ballot struct {
		match
		votes, next int32 // next is one more than the index of another for the same base name
	}
	ballots, latest := make([]ballot, 0, len(a.names)/2), make([]int32, len(a.names))
	gaps(whole(a.lines, b.lines), aligned, func(g gap) {
		a.markEdited(a.lines[g.from.a:g.to.a])
		b.markEdited(b.lines[g.from.b:g.to.b])
	}, func(m match) {
		others, kind := b.wordsOf(b.lines[m.b]), a.Lines[a.lines[m.a]].Kind
		for i, w := range a.wordsOf(a.lines[m.a]) {
			if w.name < 0 || i >= len(others) || others[i].name < 0 {
				continue
			}
			pair, votes := match{w.name, others[i].name}, int32(2)
			x, y := &a.names[pair.a], &b.names[pair.b]
			switch {
			case (x.pinned || y.pinned) && x.spelling != y.spelling:
				continue
			case w.Kind == read.Label && i == 0 && kind != read.InstructionLine:
				votes++ // its definition outweighs a use, so that it is the jump that shows as changed
			case w.Kind != read.Label && x.spelling == y.spelling:
				votes++
			}
			k := latest[pair.a]
			for k > 0 && ballots[k-1].match != pair {
				k = ballots[k-1].next
			}
			if k == 0 {
				ballots = append(ballots, ballot{match: pair, next: latest[pair.a]})
				k = int32(len(ballots))
				latest[pair.a] = k
			}
			ballots[k-1].votes += votes
		}
	})
	for i := range ballots {
		ballots[i].next = int32(i) // ties go to the first
	}
	slices.SortFunc(ballots, func(x, y ballot) int { return cmp.Or(int(y.votes-x.votes), int(x.next-y.next)) })
	for _, p := range ballots {
		if x, y := &a.names[p.a], &b.names[p.b]; x.partner < 0 && y.partner < 0 {
			x.partner, y.partner = p.b, p.a
		}
	}
}

func (s *side) markEdited(lines []int32) {
	for _, line := range lines {
		for _, w := range s.wordsOf(line) {
			if w.name >= 0 && w.Kind != read.Label {
				s.names[w.name].edited = true
			}
		}
	}
}

// agree reports whether two lines of one shape have corresponding names.
func (d *Diff) agree(m match) bool {
	a, b := d.base.wordsOf(d.base.lines[m.a]), d.new.wordsOf(d.new.lines[m.b])
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if v, w := a[i].name, b[i].name; v >= 0 && (w < 0 || !d.correspond(v, w)) {
			return false
		}
	}
	return true
}

func (d *Diff) correspond(v, w int32) bool {
	// An edit, which is shown, may split or join webs. Their other lines have not changed.
	x, y := &d.base.names[v], &d.new.names[w]
	return x.partner == w || x.spelling == y.spelling && (x.edited || y.edited)
}

// identity returns a number that a name shares only with its partner or, if it
// has none, with others of its spelling that have none.
func (s *side) identity(id int32, isBase bool) uint64 {
	switch n := &s.names[id]; {
	case n.partner < 0:
		return mix(n.spelling, 1<<63)
	case isBase:
		return uint64(id)
	default:
		return uint64(n.partner)
	}
}

func (s *side) namedShape(k int32, isBase bool) uint64 {
	h := s.shapes[k]
	for _, w := range s.wordsOf(s.lines[k]) {
		if w.name >= 0 {
			h = mix(h, s.identity(w.name, isBase))
		}
	}
	return h
}
