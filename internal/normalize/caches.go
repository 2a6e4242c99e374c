package normalize

import (
	"sync/atomic"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// What x/text says of characters takes it long to find, so the answers are kept as they are first needed.

const stable, unstable = 1, 2

// stability has two bits for each form and UTF-16 unit, which are 0 until it is known.
var stability [4][1 << 16 / 16]atomic.Uint32

// isStable reports whether a unit is a character that is in the form, and has no effect on what is before it.
func isStable(form norm.Form, unit uint16) bool {
	return stability[form&3][unit/16].Load()>>(unit%16*2)&stable != 0 || learnStability(form, unit)
}

func learnStability(form norm.Form, unit uint16) bool {
	bits, shift, r := &stability[form][unit/16], unit%16*2, rune(unit)
	if bits.Load()>>shift&unstable != 0 {
		return false
	}
	if utf16.IsSurrogate(r) || !properties(form, r).BoundaryBefore() || !form.IsNormalString(string(r)) {
		bits.Or(unstable << shift)
		return false
	}
	bits.Or(stable << shift)
	return true
}

type decomposition struct {
	of    rune
	parts []character
}

// decompositions has recent ones for each form, by the low bits of the character.
var decompositions [4][1 << 10]atomic.Pointer[decomposition]

// partsOf is lookUpParts, remembered.
func partsOf(form norm.Form, r rune) []character {
	slot := &decompositions[form][uint32(r)%uint32(len(decompositions[0]))]
	known := slot.Load()
	if known == nil || known.of != r {
		known = &decomposition{r, lookUpParts(form, r)}
		slot.Store(known)
	}
	return known.parts
}

const runeBits = 21

// pairs has two characters and their composite in each word, by a hash of the two.
var pairs [1 << 12]atomic.Uint64

// composeTwo returns the character that a and b compose to, or 0.
func composeTwo(a, b rune) rune {
	key := uint64(a)<<runeBits | uint64(b)
	slot := &pairs[(31*a+b)%rune(len(pairs))]
	if known := slot.Load(); known>>runeBits == key {
		return rune(known % (1 << runeBits))
	}
	composed := norm.NFC.String(string([]rune{a, b}))
	r, size := utf8.DecodeRuneInString(composed)
	if size < len(composed) {
		r = 0
	}
	slot.Store(key<<runeBits | uint64(r))
	return r
}
