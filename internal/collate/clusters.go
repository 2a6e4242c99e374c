package collate

import (
	"slices"

	"github.com/ilk/ilk/internal/collate/layout"
	"github.com/ilk/ilk/internal/normalize"
)

// A match must not split a grapheme cluster. The rules are those of Unicode's Standard Annex 29, except that CR and LF
// are two clusters, and that a virama joins consonants.

func clusterAt(text []uint16, i int) layout.Cluster {
	r, _ := normalize.Decode(text, i)
	if r >= ' ' && r <= '~' {
		return layout.Other
	}
	runs := listOf[uint32](clustersFile)
	after, _ := slices.BinarySearch(runs, uint32(r)<<8|0xFF)
	return layout.Cluster(runs[after-1])
}

func splitsPair(text []uint16, i int) bool {
	_, next := normalize.Decode(text, i-1)
	return next > i
}

// clusterBefore returns the part that the character before i plays, and its start. There is a Control before the text.
func clusterBefore(text []uint16, i int) (layout.Cluster, int) {
	if i == 0 {
		return layout.Control, 0
	}
	if i > 1 && splitsPair(text, i-1) {
		i--
	}
	return clusterAt(text, i-1), i - 1
}

func extends(c layout.Cluster) bool {
	return c == layout.Extend || c == layout.Mark || c == layout.Virama
}

// clusters finds the boundaries in a text.
type clusters struct {
	text []uint16
	// The last run of regional indicators that was looked at. They pair up from its start, which may be far away.
	flagsStart, flagsEnd int
}

func (c *clusters) isBoundary(i int) bool {
	text := c.text
	if i == 0 || i == len(text) {
		return true
	}
	if splitsPair(text, i) {
		return false
	}
	before, start := clusterBefore(text, i)
	after := clusterAt(text, i)
	switch {
	case before == layout.Control || after == layout.Control:
		return true
	case before == layout.Prepend || extends(after) || after == layout.Joiner || after == layout.SpacingMark:
		return false
	}
	switch after {
	case layout.Leading, layout.OpenSyllable, layout.ClosedSyllable:
		return before != layout.Leading
	case layout.Vowel:
		return before != layout.Leading && before != layout.Vowel && before != layout.OpenSyllable
	case layout.Trailing:
		return before != layout.Vowel && before != layout.Trailing && before != layout.OpenSyllable && before != layout.ClosedSyllable
	case layout.Pictograph:
		return before != layout.Joiner || passBack(text, start, extends) != layout.Pictograph
	case layout.Consonant:
		hasVirama := false
		base := passBack(text, i, func(part layout.Cluster) bool {
			hasVirama = hasVirama || part == layout.Virama
			return part == layout.Virama || part == layout.Mark || part == layout.Joiner
		})
		return base != layout.Consonant || !hasVirama
	case layout.Regional:
		return c.startsFlag(i)
	}
	return true
}

// startsFlag reports whether the regional indicator at i is the first of a pair.
func (c *clusters) startsFlag(i int) bool {
	const size = 2 // of each, in units
	if i < c.flagsStart || i >= c.flagsEnd {
		c.flagsStart, c.flagsEnd = i, i
		for c.flagsStart >= size && clusterAt(c.text, c.flagsStart-size) == layout.Regional {
			c.flagsStart -= size
		}
		for c.flagsEnd < len(c.text) && clusterAt(c.text, c.flagsEnd) == layout.Regional {
			c.flagsEnd += size
		}
	}
	return (i-c.flagsStart)%(2*size) == 0
}

// passBack returns the part of the last character before i that pass refuses.
func passBack(text []uint16, i int, pass func(layout.Cluster) bool) layout.Cluster {
	for {
		c, start := clusterBefore(text, i)
		if !pass(c) {
			return c
		}
		i = start
	}
}

// boundaryAfter returns the first boundary after i, or limit if none is before that.
func (c *clusters) boundaryAfter(i, limit int) int {
	for i < limit {
		i++
		if c.isBoundary(i) {
			break
		}
	}
	return i
}
