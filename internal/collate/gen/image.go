package main

import (
	"encoding/binary"
	"slices"
)

// An image is ICU's binary form of a collation, in format 5: a list of words, most of which are offsets of sections.
type image []byte

// The words at the start of an image.
const (
	wordCount           = 0
	optionsWord         = 1
	reorderCodesSection = 5
	reorderTableSection = 6
	trieSection         = 7
	elementsSection     = 9
	valuesSection       = 11
	weightsSection      = 12
	contextsSection     = 13
	scriptsSection      = 16
	compressibleSection = 17
)

func (m image) word(i int) uint32 { return binary.LittleEndian.Uint32(m[4*i:]) }

func (m image) section(i int) []byte {
	if i+1 >= int(m.word(wordCount)) {
		return nil
	}
	return m[m.word(i):m.word(i+1)]
}

func numbersOf[T uint16 | uint32 | uint64](data []byte) []T {
	list := make([]T, len(data)/binary.Size(T(0)))
	must(binary.Decode(data, binary.LittleEndian, list))
	return list
}

// A codeTrie is ICU's UTrie2 with values of 32 bits.
type codeTrie struct {
	index     []uint16
	values    []uint32
	highStart rune
}

func readCodeTrie(data []byte) codeTrie {
	header := numbersOf[uint16](data[:16])
	indexEnd := 16 + 2*int(header[3])
	return codeTrie{numbersOf[uint16](data[16:indexEnd]), numbersOf[uint32](data[indexEnd:])[:4*int(header[4])], rune(header[7]) << 11}
}

func (t codeTrie) get(r rune) uint32 {
	const leadSurrogateIndex, supplementaryIndex = 2048, 2080
	block := r >> 5
	switch {
	case r >= 0xD800 && r < 0xDC00:
		block += leadSurrogateIndex - 0xD800>>5
	case r > 0xFFFF && r >= t.highStart:
		return t.values[len(t.values)-4]
	case r > 0xFFFF:
		block = rune(t.index[supplementaryIndex+r>>11]) + block&63
	}
	return t.values[4*rune(t.index[block])+r&31]
}

// A stringTrie is a position in one of ICU's UCharsTries.
type stringTrie []uint16

// walk visits each string from this node on, with its value.
func (t stringTrie) walk(key []uint16, visit func(key []uint16, value uint32)) {
	const firstMatch, firstValue, final = 0x30, 0x40, 0x8000
	node := t[0]
	switch {
	case node >= final:
		value, _ := t.number(node-final, 0x4000, 0x7FFF)
		visit(key, value)
		return
	case node >= firstValue:
		var value uint32
		value, t = t.number(node>>6-1, 0x100, 0x1FE)
		visit(key, value)
		node %= firstValue
	default:
		t = t[1:]
	}
	switch {
	case node >= firstMatch:
		n := node - firstMatch + 1
		t[n:].walk(slices.Concat(key, t[:n]), visit)
	case node == 0:
		t[1:].branch(int(t[0])+1, key, visit)
	default:
		t.branch(int(node)+1, key, visit)
	}
}

// number reads a number of one, two or three units, as the lead, which is taken from the first, says.
func (t stringTrie) number(lead, twoUnits, threeUnits uint16) (uint32, stringTrie) {
	switch {
	case lead < twoUnits:
		return uint32(lead), t[1:]
	case lead < threeUnits:
		return uint32(lead-twoUnits)<<16 | uint32(t[1]), t[2:]
	}
	return uint32(t[1])<<16 | uint32(t[2]), t[3:]
}

// branch walks a choice of n units, which is a binary search that ends in short lists.
func (t stringTrie) branch(n int, key []uint16, visit func([]uint16, uint32)) {
	for ; n > 5; n -= n / 2 {
		var jump uint32
		jump, t = t[1:].number(t[1], 0xFC00, 0xFFFF)
		t[jump:].branch(n/2, key, visit)
	}
	for ; n > 1; n-- {
		longer, final := slices.Concat(key, t[:1]), t[1]&0x8000 != 0
		var value uint32
		value, t = t[1:].number(t[1]&0x7FFF, 0x4000, 0x7FFF)
		if final {
			visit(longer, value)
		} else {
			t[value:].walk(longer, visit)
		}
	}
	t[1:].walk(slices.Concat(key, t[:1]), visit)
}
