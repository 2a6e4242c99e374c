package collate

import "slices"

// latinUnits is how many units, from the first, have their part of a sort key worked out beforehand.
const latinUnits = 0x180

// A latinUnit has the weights of a unit that no other such unit affects: at most one primary, and two at each level.
type latinUnit struct {
	usable  bool
	counts  [3]uint8
	weights [3][2]uint16
	first   placed // has the primary weight, if there is one
}

func (c *Collator) weighLatin() *[latinUnits]latinUnit {
	all := new([latinUnits]latinUnit)
	for unit := range uint16(latinUnits) {
		if c.contextFlags(unit)&(Opaque|Continues) != 0 {
			continue
		}
		r, u := reader{text: []uint16{unit}}, &all[unit]
		c.read(&r, 1)
		// An accent that stands alone would count or not by what is before it.
		u.first = r.elements[0]
		u.usable = len(r.elements) == 1 && u.first.Element == 0 ||
			u.first.Primary() != 0 && (len(r.elements) == 1 || len(r.elements) == 2 && r.elements[1].Primary() == 0)
		for _, level := range c.levels {
			u.counts[level] = uint8(copy(u.weights[level][:], c.appendWeights(nil, level, r.elements)))
		}
	}
	return all
}

// readLatin is Key's quick way through a text that has only usable units. It leaves in s each level's weights, and the elements with the primary ones.
func (c *Collator) readLatin(s *scratch, text []uint16) bool {
	all, elements := c.latin(), slices.Grow(s.elements[0][:0], len(text))[:len(text)]
	s.elements[0] = elements
	for i, unit := range text {
		if unit >= latinUnits || !all[unit].usable {
			return false
		}
		elements[i] = all[unit].first
	}
	for _, level := range c.levels {
		weights, n := slices.Grow(s.weights[level][:0], 2*len(text))[:2*len(text)], 0
		for _, unit := range text {
			u := &all[unit]
			*(*[2]uint16)(weights[n:]) = u.weights[level]
			n += int(u.counts[level])
		}
		s.weights[level] = weights[:n]
	}
	return true
}
