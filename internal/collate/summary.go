package collate

import (
	"slices"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/collate/layout"
	"github.com/ilk/ilk/internal/normalize"
)

// A Summary says enough about a UTF-16 unit to compare most strings unit by unit. From the top it has the primary
// weight in 32 bits, the accent in 16, the case or variant in 8, and flags.
type Summary uint64

// The flags of a Summary.
const (
	// Opaque means that only Compare can deal with the unit.
	Opaque Summary = 1 << iota
	// Ignored means that the unit has no weight.
	Ignored
	// Continues means that the unit may belong with the one before it, so that a comparison cannot start at it.
	Continues
	// Starts means that the unit is Opaque if the next one Continues.
	Starts
	// Partial means that only the primary weight is given, and that more of them may follow.
	Partial
)

// The positions of a Summary's weights.
const (
	PrimaryShift = 32
	AccentShift  = 16
	VariantShift = 8
)

// Summarize fills out with the summaries of the units from first on.
func (c *Collator) Summarize(out []Summary, first uint16) {
	s := newScratch()
	defer s.release()
	for i := range out {
		unit := first + uint16(i)
		out[i] = c.contextFlags(unit)
		if out[i]&Opaque == 0 {
			r := reader{text: []uint16{unit}, elements: s.elements[0][:0]}
			out[i] |= c.summarizeWeights(&r, s)
			s.elements[0] = r.elements
		}
	}
}

func (c *Collator) contextFlags(unit uint16) (flags Summary) {
	r := rune(unit)
	lead, trail := normalize.Classes(r)
	if c.noStart.Has(unit) {
		flags |= Continues
	}
	if utf16.IsSurrogate(r) || c.has(normalizing) && lead != 0 || c.has(numeric) && digitValue(r) >= 0 {
		flags |= Opaque
	}
	if c.has(normalizing) && trail != 0 {
		flags |= Starts
	}
	if entry := c.entry(r); entry.Kind() == layout.Contextual {
		flags |= Starts
		if c.contexts[entry.Value()][0].Prefix != "" {
			flags |= Opaque
		}
	}
	return flags
}

func (c *Collator) summarizeWeights(r *reader, s *scratch) Summary {
	primary := c.nextPrimary(r)
	several := c.nextPrimary(r) != 0
	first := slices.IndexFunc(r.elements, func(e placed) bool { return e.Element != 0 })
	switch {
	case first < 0:
		return Ignored
	case r.elements[first].Primary() == 0:
		return Opaque
	}
	summary := Summary(c.reorder(primary)) << PrimaryShift
	if several || len(r.elements) > 2 {
		return summary | Partial
	}
	// A second element is an accent, whose secondary weight is above that of any letter that could follow instead.
	for _, level := range c.levels {
		weights := c.appendWeights(s.weights[0][:0], level, r.elements)
		s.weights[0] = weights
		first, second := weights[0], slices.Max(append(weights[1:], 0))
		switch {
		case (first|second)&0xFF != 0:
			return summary | Partial
		case level == accents && (!c.has(backwardAccents) || first == layout.Common && second == 0):
			summary |= Summary(first|second>>8) << AccentShift
		case level != accents && level == c.levels[len(c.levels)-1] && (second == 0 || second == c.plainWeight(level)):
			summary |= Summary(first>>8) << VariantShift
		default:
			return summary | Partial
		}
	}
	return summary
}

// plainWeight returns the case or variant weight of a plain small letter.
func (c *Collator) plainWeight(level level) uint16 {
	if level == cases {
		return c.caseWeight(layout.Plain(separatorPrimary))
	}
	return c.variantWeight(layout.Plain(separatorPrimary))
}
