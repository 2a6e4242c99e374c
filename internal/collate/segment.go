package collate

import (
	"golang.org/x/text/unicode/norm"

	"github.com/ilk/ilk/internal/collate/layout"
	"github.com/ilk/ilk/internal/normalize"
)

// A segment is a unit of text with all the continuing ones after it. Its elements do not depend on where reading
// began, so text can be read from any segment on, in either direction.

func (c *Collator) continues(text []uint16, i int) bool {
	return i < len(text) && c.continuing.Has(text[i])
}

// segmentBefore returns the start of the segment that ends at end.
func (c *Collator) segmentBefore(text []uint16, end int) int {
	start := end - 1
	for start > 0 && c.continues(text, start) {
		start--
	}
	return start
}

// appendSegments appends the elements of the segments from start on that begin before limit, and returns their end.
func (c *Collator) appendSegments(out []placed, text []uint16, start, limit int) ([]placed, int) {
	for start < limit {
		entry, end := c.entry(rune(text[start])), start+1
		for c.continues(text, end) {
			end++
		}
		// Most segments are one unit with one element.
		alone := end == start+1 && !c.continuing.Has(text[start])
		switch {
		case alone && entry.Kind() < layout.LongPrimary:
			out = append(out, placed{entry.Short(), int32(start), int32(end)})
		case alone && entry.Kind() == layout.LongPrimary:
			out = append(out, placed{entry.Long(), int32(start), int32(end)})
		case c.has(normalizing) && !marksInOrder(text[start:end]):
			out = c.appendReordered(out, text[:end], start)
		default:
			out = c.appendRange(out, text[:end], start)
		}
		start = end
	}
	return out, start
}

func (c *Collator) appendRange(out []placed, text []uint16, start int) []placed {
	if !c.has(numeric) {
		return c.appendAll(out, text, start)
	}
	for start < len(text) {
		if r, _ := normalize.Decode(text, start); digitValue(r) >= 0 {
			out, start = appendNumber(out, text, start)
		} else {
			out, start = c.appendNext(out, text, start)
		}
	}
	return out
}

// marksInOrder reports whether decomposing each character would be enough to normalize text. Tables have all such
// spellings. A Tibetan vowel that is two marks of different classes counts as out of order.
func marksInOrder(text []uint16) bool {
	var previous uint8
	for i := 0; i < len(text); {
		r, next := normalize.Decode(text, i)
		lead, trail := normalize.Classes(r)
		if lead != 0 && (lead < previous || lead != trail) {
			return false
		}
		previous, i = trail, next
	}
	return true
}

// appendReordered is appendRange for text in which some characters need their marks put in order.
func (c *Collator) appendReordered(out []placed, text []uint16, start int) []placed {
	const longestPrefix = 4
	ordered := append([]uint16(nil), text[max(start-longestPrefix, 0):start]...)
	from, first := len(ordered), len(out)
	origins := make([]int32, from) // for each position in ordered, the one in text
	for start < len(text) {
		end := endOfMarks(text, start)
		if marksInOrder(text[start:end]) {
			ordered = append(ordered, text[start:end]...)
			for i := start; i < end; i++ {
				origins = append(origins, int32(i))
			}
		} else {
			ordered, origins = normalize.Append(ordered, norm.NFD, text[start:end]), append(origins, int32(start))
			for len(origins) < len(ordered) {
				origins = append(origins, int32(end))
			}
		}
		start = end
	}
	out, origins = c.appendRange(out, ordered, from), append(origins, int32(start))
	for i, e := range out[first:] {
		out[first+i].start, out[first+i].end = origins[e.start], origins[e.end]
	}
	return out
}

// endOfMarks returns the end of the run of marks that the character at i starts or ends with.
func endOfMarks(text []uint16, i int) int {
	r, end := normalize.Decode(text, i)
	for _, trail := normalize.Classes(r); trail != 0 && end < len(text); {
		r, next := normalize.Decode(text, end)
		if lead, _ := normalize.Classes(r); lead == 0 {
			break
		}
		end = next
	}
	return end
}
