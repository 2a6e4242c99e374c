package collate

import (
	"slices"

	"github.com/ilk/ilk/internal/collate/layout"
)

// A level is one of the kinds of difference that decide between strings with the same letters.
type level uint8

const (
	accents level = iota
	cases         // only if asked for: variants cover case too
	variants
)

// A reader gives the elements of a text as a comparison sees them, and keeps them.
type reader struct {
	text     []uint16
	position int
	elements []placed
	used     int
	// inVariable is set from an ignored symbol up to the next primary weight, since its accents are ignored too.
	inVariable bool
}

// read adds the elements of at least n more units, if there are so many.
func (c *Collator) read(r *reader, n int) {
	first := len(r.elements)
	r.elements, r.position = c.appendSegments(r.elements, r.text, r.position, min(r.position+n, len(r.text)))
	for i := first; c.has(shifted) && i < len(r.elements); i++ {
		if primary := r.elements[i].Primary(); primary != 0 {
			r.inVariable = primary < c.variableEnd && primary > separatorPrimary
		}
		if r.inVariable {
			r.elements[i].Element = 0
		}
	}
}

// nextPrimary reads on to the next primary weight. It returns 0 at the end.
func (c *Collator) nextPrimary(r *reader) uint32 {
	for r.used < len(r.elements) || r.position < len(r.text) {
		if r.used == len(r.elements) {
			c.read(r, 1)
		}
		r.used++
		if primary := r.elements[r.used-1].Primary(); primary != 0 {
			return primary
		}
	}
	return 0
}

// separatorPrimary is the weight of U+FFFE, which is less than any other and separates the fields of a record.
const separatorPrimary = 0x02000000

// appendWeights appends the weights that elements have at a level after the first, such that they compare as numbers.
func (c *Collator) appendWeights(out []uint16, level level, elements []placed) []uint16 {
	for _, e := range elements {
		var weight uint16
		switch level {
		case accents:
			weight = e.Secondary()
			if c.has(backwardAccents) && e.Primary() == separatorPrimary {
				weight = separatorPrimary >> 16
			}
		case cases:
			weight = c.caseWeight(e.Element)
		case variants:
			weight = c.variantWeight(e.Element)
		}
		if weight != 0 {
			out = append(out, weight)
		}
	}
	return out
}

// inOrder puts all of a text's weights at a level into the order in which they are compared.
func (c *Collator) inOrder(level level, weights []uint16) []uint16 {
	for rest := weights; level == accents && c.has(backwardAccents); {
		end := slices.Index(rest, separatorPrimary>>16)
		if end < 0 {
			slices.Reverse(rest)
			break
		}
		slices.Reverse(rest[:end])
		rest = rest[end+1:]
	}
	return weights
}

// The weights of lower case in sort keys, which have four bits.
const lowerCaseFirst, lowerCaseLast = 0x0D00, 0x0300

func (c *Collator) caseWeight(e layout.Element) uint16 {
	upperness := e.Tertiary() & layout.CaseBits >> 6
	switch {
	case e.Primary() == 0 && (c.strength == layout.Primary || e.Secondary() == 0):
		return 0
	case c.has(upperFirst):
		return lowerCaseLast - upperness
	}
	return lowerCaseFirst + upperness
}

// variantWeight spreads tertiary weights as sort keys do, to leave room above the common one for runs of it.
func (c *Collator) variantWeight(e layout.Element) uint16 {
	const step = 0x4000
	weight := e.Tertiary()
	switch {
	case weight == 0:
	case !c.caseLeadsVariants():
		weight &^= layout.CaseBits
		if weight > layout.Common {
			weight += 3 * step
		}
	case !c.has(upperFirst) || e.Primary() == 0 && e.Secondary() == 0:
		if weight > layout.Common {
			weight += step
		}
	default:
		weight ^= layout.CaseBits
		if weight <= layout.CaseBits|layout.Common {
			weight -= step
		}
	}
	return weight
}

func (c *Collator) caseLeadsVariants() bool { return c.has(upperFirst|lowerFirst) && !c.has(caseLevel) }

// reorder moves a primary weight to where the culture wants its script.
func (c *Collator) reorder(primary uint32) uint32 {
	for i := len(c.moves) - 1; i >= 0; i-- {
		if uint16(primary>>16) >= c.moves[i].from {
			return primary + uint32(c.moves[i].change)<<24
		}
	}
	return primary
}
