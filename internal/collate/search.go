package collate

import (
	"math/bits"
	"slices"
)

// searchScratch is the memory that searches add to a scratch.
type searchScratch struct {
	cursors [2]cursor
	pattern []uint32
	// fallback[i] is the length of the longest proper prefix of pattern[:i+1] that also ends it.
	fallback []int32
	recent   []piece // a ring of the text's last pieces
}

// Index returns where pattern first occurs in text, or -1, and how long it is there.
func (c *Collator) Index(text, pattern []uint16) (start, length int) {
	if len(text) == 0 && c.Compare(pattern, nil) == 0 {
		return 0, 0
	}
	return c.find(text, pattern, false)
}

// LastIndex is Index for the last occurrence.
func (c *Collator) LastIndex(text, pattern []uint16) (start, length int) {
	if len(text) == 0 {
		return c.Index(text, pattern)
	}
	start, length = c.find(text, pattern, true)
	if start >= 0 && length == 0 {
		return len(text), 0
	}
	return start, length
}

// find is ICU's search. That finds nothing in an empty text or by a numeric order, and finds a pattern that is
// ignored at the first character that it comes to.
func (c *Collator) find(text, pattern []uint16, backward bool) (start, length int) {
	if len(text) == 0 || c.has(numeric) {
		return -1, 0
	}
	s := newScratch()
	defer s.release()
	if c.preparePattern(s, pattern, backward) {
		start, end := s.search.scan(c.newCursor(s, 0, text, backward))
		return start, end - start
	}
	if backward {
		_, start = clusterBefore(text, len(text))
	}
	return start, 0
}

// preparePattern readies a search by the method of Knuth, Morris and Pratt. It reports false if all of pattern is ignored.
func (c *Collator) preparePattern(s *scratch, pattern []uint16, backward bool) bool {
	wanted, counts := s.search.pattern[:0], false
	r := c.newCursor(s, 1, pattern, false)
	for p, ok := r.next(); ok; p, ok = r.next() {
		if r.isSignificant(&p) {
			wanted = append(wanted, p.weights)
			// Where symbols are ignored, so is a pattern of only accents.
			counts = counts || !c.has(shifted) || p.hasPrimary()
		}
	}
	if backward {
		slices.Reverse(wanted)
	}
	s.search.pattern, s.search.fallback = wanted, append(s.search.fallback[:0], 0)
	for i, matched := 1, 0; i < len(wanted); i++ {
		matched = s.search.advance(matched, wanted[i])
		s.search.fallback = append(s.search.fallback, int32(matched))
	}
	return counts
}

// advance returns how much of the pattern is matched after one more piece.
func (s *searchScratch) advance(matched int, weights uint32) int {
	for matched == len(s.pattern) || s.pattern[matched] != weights {
		if matched == 0 {
			return 0
		}
		matched = int(s.fallback[matched-1])
	}
	return matched + 1
}

// scan returns the bounds of the first match that r comes to, or -1 twice.
func (s *searchScratch) scan(r *cursor) (start, end int) {
	n, text := len(s.pattern), clusters{text: r.text}
	ring := 1 << bits.Len(uint(n+1))
	s.recent = slices.Grow(s.recent[:0], ring)[:ring]
	recent := func(i int) piece { return s.recent[i&(ring-1)] }
	for count, matched, more := 0, 0, true; more; count++ {
		var p piece
		p, more = r.nextSignificant()
		s.recent[count&(ring-1)] = p
		// A match is judged one piece late, since its end depends on what follows it.
		if matched == n {
			m := match{first: recent(count - n), last: recent(count - 1), next: p, hasNext: more}
			if r.backward {
				m = match{first: m.last, last: m.first, next: recent(count - n - 1), hasNext: count > n}
			}
			if end, whole := m.end(&text, r.backward); whole {
				return int(m.first.start), end
			}
		}
		matched = s.advance(matched, p.weights)
	}
	return -1, -1
}

// A match is a run of pieces that equal a pattern's, and the piece after it.
type match struct {
	first, last, next piece
	hasNext           bool
}

// end returns where the match ends in the text, and whether it consists of whole characters and clusters. It takes in
// the ignored rest of its last cluster.
func (m *match) end(text *clusters, backward bool) (end int, whole bool) {
	if m.first.start == m.first.end || m.hasNext && m.next.start == m.next.end || !text.isBoundary(int(m.first.start)) {
		return 0, false
	}
	least, limit := int(m.last.start), len(text.text)
	if m.hasNext {
		limit = int(m.next.start)
	}
	switch {
	case backward && !m.hasNext:
		return text.boundaryAfter(least, limit), true
	case least >= limit:
		end = limit
	case !backward && least == int(m.last.end) && text.isBoundary(least):
		end = least
	default:
		end = text.boundaryAfter(least, limit)
		if end < int(m.last.end) {
			end = limit
		}
	}
	return end, text.isBoundary(end)
}
