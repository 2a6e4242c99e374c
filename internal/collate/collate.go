// Package collate compares and searches UTF-16 text as .NET does on ICU 72: by the Unicode Collation Algorithm, with
// CLDR's order for each culture. Its sort keys are ICU's, byte for byte. See docs/collation.md.
package collate

import (
	"cmp"
	"slices"
	"sync"

	"github.com/ilk/ilk/internal/collate/layout"
)

// A Collator is a culture's order, with a set of Options. It is safe for concurrent use.
type Collator struct {
	table
	settings
	options     Options
	levels      []level
	variableEnd uint32          // if shifted, lower primary weights are ignored
	noStart     *layout.UnitSet // where a comparison must not start, though the texts are the same up to there
	latin       func() *[latinUnits]latinUnit
}

type settings struct {
	flags    flags
	strength layout.Level // the weakest difference that counts
	moves    []move
}

type flags uint8

const (
	normalizing     flags = 1 << iota // put combining marks in order first
	shifted                           // ignore punctuation, or all symbols
	backwardAccents                   // the last accent decides, as in Canadian French
	upperFirst
	lowerFirst
	caseLevel // case counts whatever the strength, and before other variants
	numeric
)

func (s *settings) has(f flags) bool { return s.flags&f != 0 }

// A move changes the first byte of the primary weights from its upper half on, up to the next move.
type move struct {
	from   uint16
	change byte
}

func newCollator(t *table, s settings, options Options) *Collator {
	c := &Collator{table: *t, settings: s, options: options, variableEnd: punctuationEnd, noStart: t.continuing}
	c.latin = sync.OnceValue(c.weighLatin)
	if options&IgnoreSymbols != 0 {
		c.variableEnd = symbolsEnd
	}
	if c.has(numeric) {
		c.keepNumbersWhole()
	}
	for l, counts := range [...]bool{accents: s.strength >= layout.Secondary, cases: s.has(caseLevel), variants: s.strength >= layout.Tertiary} {
		if counts {
			c.levels = append(c.levels, level(l))
		}
	}
	return c
}

// scratch is the memory of one operation, which has up to two texts.
type scratch struct {
	elements [2][]placed
	weights  [3][]uint16 // of each text, or of each level
	key      []byte
	search   searchScratch
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newScratch() *scratch { return scratches.Get().(*scratch) }

// release keeps s for another operation, unless a long text has made it large.
func (s *scratch) release() {
	const maxKept = 1 << 14
	if cap(s.elements[0])+cap(s.elements[1])+cap(s.key)+cap(s.search.pattern) <= maxKept {
		scratches.Put(s)
	}
}

// Compare returns -1, 0 or 1 as a sorts before, with or after b.
func (c *Collator) Compare(a, b []uint16) int {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	if same == len(a) && same == len(b) {
		return 0
	}
	for same > 0 && (same < len(a) && c.noStart.Has(a[same]) || same < len(b) && c.noStart.Has(b[same])) {
		same--
	}
	s := newScratch()
	x, y := reader{text: a, position: same, elements: s.elements[0][:0]}, reader{text: b, position: same, elements: s.elements[1][:0]}
	order := c.compareRest(&x, &y, s)
	s.elements[0], s.elements[1] = x.elements, y.elements
	s.release()
	return order
}

func (c *Collator) compareRest(x, y *reader, s *scratch) int {
	for {
		p, q := c.nextPrimary(x), c.nextPrimary(y)
		if p != q {
			return cmp.Compare(c.reorder(p), c.reorder(q))
		}
		if p == 0 {
			break
		}
	}
	for _, level := range c.levels {
		s.weights[0], s.weights[1] = c.appendWeights(s.weights[0][:0], level, x.elements), c.appendWeights(s.weights[1][:0], level, y.elements)
		if order := slices.Compare(c.inOrder(level, s.weights[0]), c.inOrder(level, s.weights[1])); order != 0 {
			return order
		}
	}
	return 0
}
