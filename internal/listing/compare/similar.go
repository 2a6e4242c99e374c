package compare

import (
	"slices"

	"github.com/ilk/ilk/internal/listing/read"
)

// similarWindow is how many changed lines of each side are weighed against one another at a time.
const similarWindow = 64

// alignSimilar pairs the lines of a gap so that the pairs have as many words in common as can be.
func (d *Diff) alignSimilar(g gap) (found []match) {
	if g.from.a == g.to.a || g.from.b == g.to.b || g.size() == 2 {
		return nil
	}
	a, b := d.base.wordSets(g.from.a, g.to.a), d.new.wordSets(g.from.b, g.to.b)
	if len(a) <= similarWindow && len(b) <= similarWindow {
		return pairSimilar(nil, a, b, g.from)
	}
	// In a long gap, lines that share a word which each side has once are the same line, edited.
	for _, m := range append(rareWordAnchors(a, b), match{int32(len(a)), int32(len(b))}) {
		var from match
		if n := len(found); n > 0 {
			from = match{found[n-1].a - g.from.a + 1, found[n-1].b - g.from.b + 1}
		}
		for ; from.a < m.a && from.b < m.b; from = (match{from.a + similarWindow, from.b + similarWindow}) {
			these, those := a[from.a:min(from.a+similarWindow, m.a)], b[from.b:min(from.b+similarWindow, m.b)]
			found = pairSimilar(found, these, those, match{g.from.a + from.a, g.from.b + from.b})
		}
		found = append(found, match{g.from.a + m.a, g.from.b + m.b})
	}
	return found[:len(found)-1]
}

// wordSets returns the sorted hashes of the words in each of some lines that count.
func (s *side) wordSets(from, to int32) [][]uint64 {
	sets := make([][]uint64, to-from)
	for i, line := range s.lines[from:to] {
		text := s.Lines[line].Text
		for _, t := range read.Words(text, 0) {
			if t.Kind == read.Word {
				sets[i] = append(sets[i], hash(text[t.Start:t.End]))
			}
		}
		slices.Sort(sets[i])
	}
	return sets
}

// shared counts what two sorted lists have in common.
func shared(a, b []uint64) (n int32) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, n = a[1:], b[1:], n+1
		}
	}
	return n
}

// pairSimilar appends the best rising series of pairs, each counted from an origin.
func pairSimilar(found []match, a, b [][]uint64, origin match) []match {
	// best[i*width+j] is the most words that a[i:] and b[j:] can have in common.
	width := len(b) + 1
	best := make([]int32, (len(a)+1)*width)
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			at := i*width + j
			best[at] = max(best[at+1], best[at+width], best[at+width+1]+shared(a[i], b[j]))
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch at, n := i*width+j, shared(a[i], b[j]); {
		case n > 0 && best[at] == best[at+width+1]+n:
			found = append(found, match{origin.a + int32(i), origin.b + int32(j)})
			i, j = i+1, j+1
		case best[at] == best[at+width]:
			i++
		default:
			j++
		}
	}
	return found
}

// rareWordAnchors returns a rising series of the lines that have half of their words in common, one of them unique.
func rareWordAnchors(a, b [][]uint64) (lines []match) {
	flatten := func(sets [][]uint64) (words []uint64, lineOf []int32) {
		for i, set := range sets {
			words, lineOf = append(words, set...), append(lineOf, slices.Repeat([]int32{int32(i)}, len(set))...)
		}
		return words, lineOf
	}
	aWords, aLines := flatten(a)
	bWords, bLines := flatten(b)
	last, refused := match{-1, -1}, match{-1, -1}
	for _, word := range anchors(aWords, bWords, whole(aWords, bWords)) {
		switch m := (match{aLines[word.a], bLines[word.b]}); {
		case m.a <= last.a || m.b <= last.b || m == refused:
		case 4*int(shared(a[m.a], b[m.b])) >= len(a[m.a])+len(b[m.b]):
			lines, last = append(lines, m), m
		default:
			refused = m
		}
	}
	return lines
}
