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

func isBoundary(text []uint16, i int) bool {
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
		base := passBack(text, i, func(c layout.Cluster) bool {
			hasVirama = hasVirama || c == layout.Virama
			return c == layout.Virama || c == layout.Mark || c == layout.Joiner
		})
		return base != layout.Consonant || !hasVirama
	case layout.Regional:
		paired := true
		passBack(text, i, func(c layout.Cluster) bool {
			paired = paired != (c == layout.Regional)
			return c == layout.Regional
		})
		return paired
	}
	return true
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

// boundaryAfter returns the first boundary after i, or the end.
func boundaryAfter(text []uint16, i int) int {
	for i < len(text) {
		i++
		if isBoundary(text, i) {
			break
		}
	}
	return i
}
