package collate

import (
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/ilk/ilk/internal/collate/layout"
)

// A builder applies rules to a copy of the root's table. New weights depend on how many share a gap, so until the end
// an element that has one is a placeholder for its node in the order.
type builder struct {
	table
	order    order
	position []layout.Element // what the next relation is to follow

	units    []uint16
	elements []placed
}

func newBuilder() *builder {
	b := &builder{table: rootTable, order: order{primaries: map[uint32]*node{}}}
	b.index, b.contexts, b.continuing = slices.Clone(b.index), slices.Clone(b.contexts), new(*b.continuing)
	return b
}

func (b *builder) apply(rule layout.Rule) {
	switch rule.Op {
	case layout.Reset:
		b.position = b.appendElements(b.position[:0], &b.table, "", norm.NFD.String(rule.Text))
		if rule.Level != layout.Identical {
			b.moveTo(b.order.before(b.nodeAtPosition(rule.Level)), rule.Level)
		}
	case layout.ResetElement:
		e, _ := strconv.ParseUint(rule.Text, 16, 64)
		b.position = append(b.position[:0], layout.Element(e))
	case layout.Relate:
		b.relate(rule)
	case layout.RelateEach:
		for text := rule.Text; text != ""; text = text[len(rule.Text):] {
			_, size := utf8.DecodeRuneInString(text)
			rule.Text = text[:size]
			b.relate(rule)
		}
	case layout.Suppress:
		for _, r := range rule.Text {
			if entry := b.entry(r); entry.Kind() == layout.Contextual {
				contexts := b.contexts[entry.Value()]
				b.setEntry(r, contexts[len(contexts)-1].Entry)
			}
		}
	}
}

// nodeAtPosition returns the node, at a level, of the last element of the position that has a weight there.
func (b *builder) nodeAtPosition(level layout.Level) *node {
	for len(b.position) > 0 && strengthOf(b.position[len(b.position)-1]) > level {
		b.position = b.position[:len(b.position)-1]
	}
	if len(b.position) == 0 {
		b.position = append(b.position, 0)
	}
	return b.order.find(b.position[len(b.position)-1], level)
}

func (b *builder) moveTo(n *node, level layout.Level) {
	last := &b.position[len(b.position)-1]
	*last = b.order.placeholder(n, min(level, strengthOf(*last)))
}

func (b *builder) relate(rule layout.Rule) {
	prefix, text := norm.NFD.String(rule.Prefix), norm.NFD.String(rule.Text)
	if rule.Level != layout.Identical {
		b.moveTo(b.nodeAtPosition(rule.Level).insertAfter(&node{tailored: true}), rule.Level)
	}
	b.setCase(text)
	b.mapWithEquivalents(prefix, text, b.appendElements(b.position, &b.table, "", norm.NFD.String(rule.Extension)))
}

// setCase gives the position the case that text has in the root, letter by letter. If it has fewer letters than text,
// its last stands for the rest, and may be of mixed case.
func (b *builder) setCase(text string) {
	const mixed, upper = 0x4000, 0x8000
	var buffer [8]layout.Element
	letters := slices.DeleteFunc(b.appendElements(buffer[:0], &rootTable, "", text), func(e layout.Element) bool { return e.Primary() == 0 })
	for i := range b.position {
		e := &b.position[i]
		*e &^= layout.CaseBits
		switch strength := strengthOf(*e); {
		case strength == layout.Tertiary:
			*e |= upper
		case strength == layout.Primary && len(letters) > 0:
			bits := letters[0] & layout.CaseBits
			letters = letters[1:]
			isLast := !slices.ContainsFunc(b.position[i+1:], func(e layout.Element) bool { return strengthOf(e) == layout.Primary })
			if isLast && slices.ContainsFunc(letters, func(e layout.Element) bool { return e&layout.CaseBits != bits }) {
				bits = mixed
			}
			*e |= bits
		}
	}
}

// appendElements appends the elements that text has after prefix, without those that are ignored at all levels.
func (b *builder) appendElements(out []layout.Element, t *table, prefix, text string) []layout.Element {
	b.units = appendUnits(b.units[:0], prefix)
	start := len(b.units)
	b.units = appendUnits(b.units, text)
	b.elements = t.appendAll(b.elements[:0], b.units, start)
	for _, e := range b.elements {
		if e.Element != 0 {
			out = append(out, e.Element)
		}
	}
	return out
}

func appendUnits(out []uint16, text string) []uint16 {
	for _, r := range text {
		out = utf16.AppendRune(out, r)
	}
	return out
}

// mapText gives text those elements after prefix. It reports false if it has them already.
func (b *builder) mapText(prefix, text string, elements []layout.Element) bool {
	var buffer [8]layout.Element
	if slices.Equal(b.appendElements(buffer[:0], &b.table, prefix, text), elements) {
		return false
	}
	start := len(b.ownElements)
	b.ownElements = append(b.ownElements, elements...)
	if len(elements) == 0 {
		b.ownElements = append(b.ownElements, 0)
	}
	first, size := utf8.DecodeRuneInString(text)
	b.addContext(first, layout.Context{Prefix: prefix, Suffix: text[size:], Entry: layout.RangeEntry(layout.OwnElements, start, len(b.ownElements)-start)})
	return true
}

func (b *builder) addContext(r rune, added layout.Context) {
	entry := b.entry(r)
	if entry.Kind() != layout.Contextual {
		if added.Prefix == "" && added.Suffix == "" {
			b.setEntry(r, added.Entry)
			return
		}
		b.contexts = append(b.contexts, []layout.Context{{Entry: entry}})
		entry = layout.NewEntry(layout.Contextual, len(b.contexts)-1)
		b.setEntry(r, entry)
	}
	// The list may still be the root's.
	list := slices.DeleteFunc(slices.Clone(b.contexts[entry.Value()]), func(c layout.Context) bool { return c.Prefix == added.Prefix && c.Suffix == added.Suffix })
	at, _ := slices.BinarySearchFunc(list, added, layout.CompareContexts)
	b.contexts[entry.Value()] = slices.Insert(list, at, added)
	for _, later := range added.Suffix {
		b.continuing.Add(later)
	}
}

func (b *builder) setEntry(r rune, entry layout.Entry) {
	n := &b.index[r/layout.BlockSize]
	if int(*n) < len(b.rootBlocks) {
		b.ownBlocks = append(b.ownBlocks, b.rootBlocks[*n])
		*n = uint16(len(b.rootBlocks) + len(b.ownBlocks) - 1)
	}
	b.ownBlocks[int(*n)-len(b.rootBlocks)][r%layout.BlockSize] = entry
}

func (b *builder) finish() *table {
	b.mapComposites()
	b.order.assignWeights()
	for i, e := range b.ownElements {
		b.ownElements[i] = b.order.resolve(e)
	}
	return new(b.table)
}
