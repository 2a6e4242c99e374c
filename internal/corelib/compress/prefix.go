package compress

import (
	"bytes"
	"math/bits"
	"slices"
	"sync"
)

// A symbol is what a code means. From the low end it has six bits for the code's length with that of the
// extra bits, four for the code's alone, six of flags, and the value that the extra bits add to.
type symbol uint32

const (
	isLiteral symbol = 1 << (10 + iota)
	isEndOfBlock
	isInvalid
	repeatsLast // among code lengths
	repeatsZero
)

func ranged(base, extraBits int) symbol { return symbol(base<<16 | extraBits) }

// coded returns s with a code of n bits.
func (s symbol) coded(n byte) symbol { return s + symbol(n)<<6 + symbol(n) }

func (s symbol) allBits() uint   { return uint(s & 63) }
func (s symbol) codeBits() uint  { return uint(s >> 6 & 15) }
func (s symbol) extraBits() uint { return s.allBits() - s.codeBits() }
func (s symbol) base() int       { return int(s >> 16) }

const (
	endOfBlock   = 256
	maxLiterals  = 286 // with the end of a block, and the lengths
	maxDistances = 30
	minMatch     = 3
	maxMatch     = 258
	maxCodeBits  = 15
	tableBits    = 10
)

// alphabets holds the fixed facts of RFC 1951.
type alphabets struct {
	literals, distances, codeLengths []symbol
	fixedLiterals, fixedDistances    prefixCode
}

var rfc1951 = sync.OnceValue(func() *alphabets {
	a := new(alphabets)
	for b := range 256 {
		a.literals = append(a.literals, ranged(b, 0)|isLiteral)
	}
	a.codeLengths = slices.Concat(a.literals[:maxCodeBits+1], []symbol{ranged(3, 2) | repeatsLast, ranged(3, 3) | repeatsZero, ranged(11, 7) | repeatsZero})
	a.literals = slices.Concat(a.literals, []symbol{isEndOfBlock}, ranges(minMatch, 28, 4), []symbol{ranged(maxMatch, 0), isInvalid, isInvalid})
	a.distances = append(ranges(1, maxDistances, 2), isInvalid, isInvalid)

	run := func(n int, length byte) []byte { return bytes.Repeat([]byte{length}, n) }
	a.fixedLiterals.build(slices.Concat(run(144, 8), run(112, 9), run(24, 7), run(8, 8)), a.literals)
	a.fixedDistances.build(run(32, 5), a.distances)
	return a
})

// ranges returns n adjacent ranges. After the first two groups, each group has one more extra bit.
func ranges(base, n, group int) (symbols []symbol) {
	for i := range n {
		extraBits := max(i/group-1, 0)
		symbols = append(symbols, ranged(base, extraBits))
		base += 1 << extraBits
	}
	return symbols
}

// A prefixCode decodes a canonical Huffman code.
type prefixCode struct {
	short  [1 << tableBits]symbol // by the next bits; 0 where the code is longer
	sorted [maxLiterals + 2]symbol
	// For each length, the first code after those of that length, and its place in sorted.
	limit, place [maxCodeBits + 1]uint16
}

// build assigns the codes. It returns how many of the longest possible codes are left
// unused, which is negative if the lengths ask for too many.
func (c *prefixCode) build(lengths []byte, alphabet []symbol) (unused int) {
	var counts, next [maxCodeBits + 1]uint16
	for _, n := range lengths {
		counts[n]++
	}
	code, place := 0, uint16(0)
	for n := 1; n <= maxCodeBits; n++ {
		next[n] = place
		code, place = code<<1+int(counts[n]), place+counts[n]
		c.limit[n], c.place[n] = uint16(code), place
	}
	unused = 1<<maxCodeBits - code
	if unused < 0 {
		return unused
	}
	for i, n := range lengths {
		if n != 0 {
			c.sorted[next[n]] = alphabet[i].coded(n)
			next[n]++
		}
	}
	c.fillShort(unused > 0)
	return unused
}

// fillShort doubles the table for each length in turn, and adds that length's codes.
func (c *prefixCode) fillShort(incomplete bool) {
	c.short[0] = 0
	if incomplete {
		c.short[0] = isInvalid.coded(1)
	}
	for n := 1; n <= tableBits; n++ {
		half := 1 << (n - 1)
		copy(c.short[half:], c.short[:half])
		for i := c.place[n-1]; i < c.place[n]; i++ {
			code := c.limit[n] - (c.place[n] - i)
			c.short[bits.Reverse16(code)>>(16-n)] = c.sorted[i]
		}
	}
}

// lookup returns the symbol whose code starts next. It is just small enough to be inlined.
func (c *prefixCode) lookup(next uint64) (s symbol) {
	s = c.short[next%(1<<tableBits)]
	if s == 0 {
		code, n := bits.Reverse16(uint16(next)), tableBits+1
		for code>>(16-n) >= c.limit[n] {
			n++
		}
		s = c.sorted[c.place[n]-c.limit[n]+code>>(16-n)]
	}
	return s
}
