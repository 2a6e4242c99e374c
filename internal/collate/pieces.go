package collate

import (
	"slices"

	"github.com/ilk/ilk/internal/collate/layout"
)

// A piece is half of each of an element's weights: 16 bits of the primary, and 8 of each other. ICU's searches see
// elements in this form, which shows in what they match. An element with longer weights has a second piece.
type piece struct {
	weights    uint32
	start, end int32
}

const secondPiece = 0xC0

func (p piece) hasPrimary() bool { return p.weights>>16 != 0 }

func appendPieces(out []piece, elements []placed) []piece {
	for _, e := range elements {
		primary, secondary, tertiary := e.Primary(), uint32(e.Secondary()), uint32(e.Tertiary())
		out = append(out, piece{primary&0xFFFF0000 | secondary&0xFF00 | tertiary>>8, e.start, e.end})
		if rest := primary<<16 | secondary&0xFF<<8 | tertiary&0xFF; rest != 0 {
			out = append(out, piece{rest | secondPiece, e.end, e.end})
		}
	}
	return out
}

// pieceMask returns the bits of a piece that count.
func (c *Collator) pieceMask() uint32 { return 0xFFFFFFFF << (8 * (layout.Tertiary - c.strength)) }

// A cursor reads a text's pieces, from either end.
type cursor struct {
	collator *Collator
	text     []uint16
	backward bool
	position int
	elements *[]placed
	// pieces has those of the current segment, in the order of reading.
	pieces []piece
	used   int
	// group has those that nextSignificant has read ahead, the next one last.
	group      []piece
	inVariable bool
}

func (c *Collator) newCursor(s *scratch, which int, text []uint16, backward bool) *cursor {
	r := &s.search.cursors[which]
	*r = cursor{collator: c, text: text, backward: backward, elements: &s.elements[which], pieces: r.pieces[:0], group: r.group[:0]}
	if backward {
		r.position = len(text)
	}
	return r
}

// next returns the next piece. At the end it returns an empty one there, and false.
func (r *cursor) next() (piece, bool) {
	if r.used == len(r.pieces) && !r.readSegment() {
		return piece{0, int32(r.position), int32(r.position)}, false
	}
	r.used++
	return r.pieces[r.used-1], true
}

func (r *cursor) readSegment() bool {
	switch {
	case r.backward && r.position > 0:
		r.position = r.collator.segmentBefore(r.text, r.position)
		*r.elements, _ = r.collator.appendSegments((*r.elements)[:0], r.text, r.position, r.position+1)
	case !r.backward && r.position < len(r.text):
		*r.elements, r.position = r.collator.appendSegments((*r.elements)[:0], r.text, r.position, r.position+1)
	default:
		return false
	}
	r.pieces, r.used = appendPieces(r.pieces[:0], *r.elements), 0
	if r.backward {
		slices.Reverse(r.pieces)
	}
	return true
}

// nextSignificant is next for the pieces that are not ignored, with only the weights that count.
func (r *cursor) nextSignificant() (piece, bool) {
	for !r.backward {
		p, ok := r.next()
		if !ok || r.isSignificant(&p) {
			return p, ok
		}
	}
	// Whether an accent is ignored depends on what it is on, so go back to that first.
	for len(r.group) == 0 {
		for p, ok := r.next(); ok; p, ok = r.next() {
			r.group = append(r.group, p)
			if p.hasPrimary() && p.weights&secondPiece != secondPiece {
				break
			}
		}
		if len(r.group) == 0 {
			return piece{}, false
		}
		slices.Reverse(r.group)
		kept := r.group[:0]
		for _, p := range r.group {
			if r.isSignificant(&p) {
				kept = append(kept, p)
			}
		}
		r.group = kept
	}
	p := r.group[len(r.group)-1]
	r.group = r.group[:len(r.group)-1]
	return p, true
}

// isSignificant masks p, and reports whether anything is left. It must see pieces in the order of the text.
func (r *cursor) isSignificant(p *piece) bool {
	if p.hasPrimary() {
		r.inVariable = r.collator.has(shifted) && p.weights < r.collator.variableEnd-1
	}
	p.weights &= r.collator.pieceMask()
	return !r.inVariable && p.weights != 0
}
