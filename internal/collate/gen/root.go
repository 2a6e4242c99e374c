package main

import (
	"fmt"
	"log"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/collate/layout"
	"github.com/ilk/ilk/internal/normalize"
)

// ICU maps a character to a value whose low byte, if it is one of these, says what the rest is.
const (
	longPrimaryTag    = 0xC1
	longSecondaryTag  = 0xC2
	latinExpansionTag = 0xC4
	valuesTag         = 0xC5
	elementsTag       = 0xC6
	prefixTag         = 0xC8
	contractionTag    = 0xC9
	digitTag          = 0xCA
	nulTag            = 0xCB
	hangulTag         = 0xCC
	offsetTag         = 0xCE
	implicitTag       = 0xFF
)

// root turns ICU's root collation into the tables of package collate.
type root struct {
	image    image
	trie     codeTrie
	values   []uint32
	elements []uint64
	strings  []uint16

	expansions []layout.Element
	expanded   map[string]layout.Entry
	contexts   [][]layout.Context

	primaries []uint32
	variants  []layout.Element
}

func readRoot(m image) *root {
	r := &root{
		image: m, trie: readCodeTrie(m.section(trieSection)), values: numbersOf[uint32](m.section(valuesSection)),
		elements: numbersOf[uint64](m.section(elementsSection)), strings: numbersOf[uint16](m.section(contextsSection)),
		expanded: map[string]layout.Entry{},
	}
	r.readWeights()
	return r
}

// readWeights reads the sorted list of the weights that the root uses.
func (r *root) readWeights() {
	const variantFlag, stepBits = 0x80, 0x7F
	list, primary := numbersOf[uint32](r.image.section(weightsSection)), uint32(0)
	for _, w := range list[list[0]:] {
		if w&variantFlag == 0 {
			r.primaries, primary = append(r.primaries, w), w&^stepBits
			continue
		}
		r.variants = append(r.variants, layout.Element(primary)<<32|layout.Element(w-variantFlag))
		if primary != 0 {
			r.variants = append(r.variants, layout.Plain(primary))
		}
	}
	slices.Sort(r.variants)
	r.variants = slices.Compact(r.variants)
}

// lastBefore returns the greatest element that is less than limit, among those that have no primary weight.
func (r *root) lastBefore(limit layout.Element) layout.Element {
	i, _ := slices.BinarySearch(r.variants, limit)
	return r.variants[i-1]
}

func (r *root) write(o *output) {
	var index []uint16
	var blocks [][layout.BlockSize]layout.Entry
	for start := rune(0); start <= unicode.MaxRune; start += layout.BlockSize {
		var block [layout.BlockSize]layout.Entry
		for i := range block {
			block[i] = r.entry(start + rune(i))
		}
		if !slices.Contains(blocks, block) {
			blocks = append(blocks, block)
		}
		index = append(index, uint16(slices.Index(blocks, block)))
	}
	o.numbers("index", index)
	o.numbers("blocks", blocks)
	o.numbers("elements", r.expansions)
	o.numbers("primaries", r.primaries)
	o.numbers("variants", r.variants)
	o.numbers("continuing", r.continuing())
	o.numbers("compressible", r.image.section(compressibleSection))
	r.writeConstants(o)

	o.printf("\nvar rootContexts = [][]layout.Context{\n")
	for _, list := range r.contexts {
		o.printf("{")
		for _, c := range list {
			o.printf("{Prefix: %+q, Suffix: %+q, Entry: %#x},", c.Prefix, c.Suffix, c.Entry)
		}
		o.printf("},\n")
	}
	o.printf("}\n")
}

func (r *root) writeConstants(o *output) {
	const punctuationGroup, currencyGroup, groups, boundariesWord = 1, 3, 16, 4
	scripts := numbersOf[uint16](r.image.section(scriptsSection))
	groupIndex := scripts[1+scripts[0]:]
	end := func(group int) uint32 { return uint32(groupIndex[groups+groupIndex[group]+1]) << 16 }
	boundaries := numbersOf[uint32](r.image.section(weightsSection))[boundariesWord]
	o.printf(`
const (
	punctuationEnd = %#x // primary weights below this are spaces and punctuation
	symbolsEnd = %#x // or else symbols and currency signs
	numberPrimary = %#x // the first byte of the primary weight of a number
	lastCommonSecondary = %#x // sort keys use those from Common up to here for runs of it
	firstAccentSecondary = %#x // elements with a primary weight have secondary weights below this
	firstLoneTertiary = %#x // elements with a secondary weight have tertiary weights below this
)
`, end(punctuationGroup), end(currencyGroup), r.image.word(optionsWord)&0xFF000000,
		boundaries>>16&0xFF00, boundaries>>8&0xFF00, boundaries<<8&0xFF00)
}

// continuing returns the UTF-16 units that may belong with the one before them.
func (r *root) continuing() *layout.UnitSet {
	var set layout.UnitSet
	for c := range unicode.MaxRune {
		if lead, _ := normalize.Classes(c); lead != 0 || c&^0x3FF == 0xDC00 {
			set.Add(c)
		}
	}
	for _, context := range slices.Concat(r.contexts...) {
		for _, c := range context.Suffix {
			set.Add(c)
		}
	}
	return &set
}

func (r *root) entry(c rune) layout.Entry {
	contexts := r.contextsOf(c, r.trie.get(c), "", "")
	if len(contexts) == 1 {
		return contexts[0].Entry
	}
	slices.SortStableFunc(contexts, layout.CompareContexts)
	r.contexts = append(r.contexts, contexts)
	return layout.NewEntry(layout.Contextual, len(r.contexts)-1)
}

// contextsOf lists what c maps to, given that it has that value between prefix and suffix.
func (r *root) contextsOf(c rune, value uint32, prefix, suffix string) []layout.Context {
	tag, at := byte(value), value>>13
	switch tag {
	case digitTag, nulTag:
		return r.contextsOf(c, r.values[at], prefix, suffix)
	case hangulTag:
		return []layout.Context{{Entry: layout.NewEntry(layout.Syllable, 0)}}
	case implicitTag:
		return []layout.Context{{Entry: layout.NewEntry(layout.Unassigned, 0)}}
	case prefixTag, contractionTag:
		list := r.contextsOf(c, uint32(r.strings[at])<<16|uint32(r.strings[at+1]), prefix, suffix)
		stringTrie(r.strings[at+2:]).walk(nil, func(key []uint16, value uint32) {
			text := utf16.Decode(key)
			if tag == prefixTag {
				slices.Reverse(text)
				prefix = string(text)
			} else {
				suffix = string(text)
			}
			list = append(list, r.contextsOf(c, value, prefix, suffix)...)
		})
		return list
	}
	return []layout.Context{{Prefix: prefix, Suffix: suffix, Entry: r.pack(r.elementsOf(c, value))}}
}

func (r *root) elementsOf(c rune, value uint32) (list []layout.Element) {
	at, count, wide := value>>13, value>>8&31, layout.Element(value)
	switch tag := byte(value); {
	case tag < 0xC0:
		return append(list, layout.Entry(value).Short())
	case tag == longPrimaryTag:
		return append(list, layout.Plain(value&^0xFF))
	case tag == longSecondaryTag:
		return append(list, wide&^0xFF)
	case tag == latinExpansionTag:
		return append(list, wide>>24<<56|layout.Common<<16|wide>>8&0xFF00, wide&0xFF00<<16|layout.Common)
	case tag == valuesTag:
		for _, v := range r.values[at:][:count] {
			list = append(list, r.elementsOf(c, v)...)
		}
	case tag == elementsTag:
		for _, e := range r.elements[at:][:count] {
			list = append(list, layout.Element(e))
		}
	case tag == offsetTag:
		// The element has the first character of a range, its primary weight, and the step to the next.
		e := r.elements[at]
		steps := int(c-rune(uint32(e)>>8)) * int(e&0x7F)
		return append(list, layout.Plain(layout.PrimarySpace(e&0x80 != 0).Add(uint32(e>>32), 3, steps)))
	default:
		log.Fatalf("U+%04X has the unknown value %#x", c, value)
	}
	return list
}

func (r *root) pack(list []layout.Element) layout.Entry {
	e := list[0]
	short := layout.Entry(e>>48)<<16 | layout.Entry(e>>16)&0xFF00 | layout.Entry(e>>8)&0xFF
	switch {
	case len(list) == 1 && short.Short() == e:
		return short
	case len(list) == 1 && e == layout.Plain(e.Primary()&^0xFF):
		return layout.NewEntry(layout.LongPrimary, int(e>>40))
	}
	key := fmt.Sprint(list)
	if r.expanded[key] == 0 {
		r.expanded[key] = layout.RangeEntry(layout.RootElements, len(r.expansions), len(list))
		r.expansions = append(r.expansions, list...)
	}
	return r.expanded[key]
}
