package compare

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// match pairs an index on the base side with one on the new side.
type match struct{ a, b int32 }

// gap is the ranges between two matches.
type gap struct{ from, to match }

// gaps calls between for the range before each match and after the last, and on for each match.
func gaps(whole gap, matches []match, between func(gap), on func(match)) {
	at := whole.from
	for _, m := range matches {
		if at != m {
			between(gap{at, m})
		}
		on(m)
		at = match{m.a + 1, m.b + 1}
	}
	if at != whole.to {
		between(gap{at, whole.to})
	}
}

func whole[T any](a, b []T) gap { return gap{to: match{int32(len(a)), int32(len(b))}} }

// aligner finds a long common subsequence of two lists of hashes.
type aligner struct {
	a, b    []uint64
	matches []match
}

// searchDepth is how many edits package lcs looks for before it settles for
// matching the two ends.
const searchDepth = 100

func (x *aligner) add(m match) { x.matches = append(x.matches, m) }

func (x *aligner) align(g gap) {
	for g.from.a < g.to.a && g.from.b < g.to.b && x.a[g.from.a] == x.b[g.from.b] {
		x.add(g.from)
		g.from = match{g.from.a + 1, g.from.b + 1}
	}
	end := g.to
	for g.from.a < g.to.a && g.from.b < g.to.b && x.a[g.to.a-1] == x.b[g.to.b-1] {
		g.to = match{g.to.a - 1, g.to.b - 1}
	}
	if g.from.a < g.to.a && g.from.b < g.to.b {
		x.middle(g)
	}
	for ; g.to != end; g.to = (match{g.to.a + 1, g.to.b + 1}) {
		x.add(g.to)
	}
}

func (x *aligner) middle(g gap) {
	if !x.share(g) {
		return
	}
	if g.size() <= searchDepth {
		x.matches = x.search(x.matches, g)
		return
	}
	found := anchors(x.a, x.b, g)
	if len(found) == 0 {
		// Each search leaves a middle that it did not reach. Windows keep that linear.
		const window = 20 * searchDepth
		for g.to.a-g.from.a > window && g.to.b-g.from.b > window {
			end := match{g.from.a + window, g.from.b + window}
			x.align(gap{g.from, end})
			g.from = end
		}
		found = x.search(nil, g)
	}
	if len(found) > 0 {
		gaps(g, found, x.align, x.add)
	}
}

// share reports whether the sides may have an item in common. Most gaps have none.
func (x *aligner) share(g gap) bool {
	var seen [16]uint64
	for _, h := range x.a[g.from.a:g.to.a] {
		seen[h>>6%16] |= 1 << (h % 64)
	}
	return slices.ContainsFunc(x.b[g.from.b:g.to.b], func(h uint64) bool { return seen[h>>6%16]>>(h%64)&1 != 0 })
}

func (g gap) size() int { return int(g.to.a - g.from.a + g.to.b - g.from.b) }

func (x *aligner) search(found []match, g gap) []match {
	short := make([]rune, 0, g.size())
	for _, list := range [][]uint64{x.a[g.from.a:g.to.a], x.b[g.from.b:g.to.b]} {
		for _, h := range list {
			short = append(short, rune(h>>32^h))
		}
	}
	n, at := int(g.to.a-g.from.a), g.from
	for _, d := range append(lcs.DiffRunes(short[:n], short[n:]), lcs.Diff{Start: n}) {
		for ; at.a < g.from.a+int32(d.Start); at = (match{at.a + 1, at.b + 1}) {
			if x.a[at.a] == x.b[at.b] {
				found = append(found, at)
			}
		}
		at = match{g.from.a + int32(d.End), g.from.b + int32(d.ReplEnd)}
	}
	return found
}

// anchors returns the longest rising series of the items that each side has once.
func anchors(a, b []uint64, g gap) []match {
	const none, many = -1, -2
	places := make(map[uint64]match, g.to.a-g.from.a)
	for i := g.from.a; i < g.to.a; i++ {
		if _, seen := places[a[i]]; seen {
			places[a[i]] = match{many, many}
		} else {
			places[a[i]] = match{i, none}
		}
	}
	for j := g.from.b; j < g.to.b; j++ {
		if p, ok := places[b[j]]; ok && p.b == none {
			places[b[j]] = match{p.a, j}
		} else if ok {
			places[b[j]] = match{many, many}
		}
	}
	var unique []match
	var before, ends []int32 // ends[n] ends the best series of n+1
	for _, h := range a[g.from.a:g.to.a] {
		p := places[h]
		if p.b < 0 {
			continue
		}
		n := sort.Search(len(ends), func(k int) bool { return unique[ends[k]].b > p.b })
		if before = append(before, none); n > 0 {
			before[len(unique)] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, 0)
		}
		ends[n], unique = int32(len(unique)), append(unique, p)
	}
	if len(ends) == 0 {
		return nil
	}
	series := make([]match, 0, len(ends))
	for k := ends[len(ends)-1]; k != none; k = before[k] {
		series = append(series, unique[k])
	}
	slices.Reverse(series)
	return series
}
