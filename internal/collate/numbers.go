package collate

import (
	"bytes"
	"unicode"

	"github.com/ilk/ilk/internal/collate/layout"
	"github.com/ilk/ilk/internal/normalize"
)

// digitValue returns the value of a decimal digit of any script, and -1 for another character.
func digitValue(r rune) int {
	if !unicode.IsDigit(r) {
		return -1
	}
	first := r
	for unicode.IsDigit(first - 1) {
		first--
	}
	return int(r-first) % 10
}

// keepNumbersWhole makes digits continue a segment. ICU, and so .NET, still starts a comparison in the middle of a
// number if the digit there is not in the BMP, or is one outside ASCII that a tailoring leaves to the root.
func (c *Collator) keepNumbersWhole() {
	c.continuing, c.noStart = new(*c.continuing), new(*c.noStart)
	for _, run := range unicode.Digit.R16 {
		for r := rune(run.Lo); r <= rune(run.Hi); r++ {
			c.continuing.Add(r)
			if r <= '9' || c.ownBlocks == nil || c.entry(r) != rootTable.entry(r) {
				c.noStart.Add(r)
			}
		}
	}
	for _, run := range unicode.Digit.R32 {
		c.continuing.Add(rune(run.Lo))
	}
}

// maxDigits is the length of the longest number. More digits start another.
const maxDigits = 254

// appendNumber appends elements that order the digits at start by their value, and returns where those end.
func appendNumber(out []placed, text []uint16, start int) ([]placed, int) {
	digits, first, end := make([]byte, 0, 32), len(out), start
	for end < len(text) {
		r, next := normalize.Decode(text, end)
		value := digitValue(r)
		if value < 0 {
			break
		}
		digits, end = append(digits, byte(value)), next
	}
	for len(digits) > 0 {
		for len(digits) > 1 && digits[0] == 0 {
			digits = digits[1:]
		}
		n := min(len(digits), maxDigits)
		var buffer [maxDigits/2 + 3]byte
		for code := encodeNumber(buffer[:0], digits[:n]); len(code) > 0; code = code[min(3, len(code)):] {
			padded := code[:3]
			out = append(out, placed{Element: layout.Plain(numberPrimary | uint32(padded[0])<<16 | uint32(padded[1])<<8 | uint32(padded[2]))})
		}
		digits = digits[n:]
	}
	place(out[first:], start, end)
	return out, end
}

// encodeNumber appends bytes that compare as numbers do. The first says how many follow.
func encodeNumber(out, digits []byte) []byte {
	const least, radix, longestSmall = 2, 254, 7
	const oneByte, twoBytes, threeBytes = 74, 40, 16 // how many first bytes each length has
	value := 0
	for _, d := range digits[:min(len(digits), longestSmall+1)] {
		value = 10*value + int(d)
	}
	if value < oneByte {
		return append(out, byte(least+value))
	}
	value -= oneByte
	if value < twoBytes*radix {
		return append(out, byte(least+oneByte+value/radix), byte(least+value%radix))
	}
	value -= twoBytes * radix
	if value < threeBytes*radix*radix {
		return append(out, byte(least+oneByte+twoBytes+value/radix/radix), byte(least+value/radix%radix), byte(least+value%radix))
	}

	// A larger number is its count of pairs of digits, and an odd byte for each up to the last that is not 0, which is even.
	pairs := (len(digits) + 1) / 2
	out = append(out, byte(0x80+pairs))
	for last, significant := 1-len(digits)%2, len(bytes.TrimRight(digits, "\x00")); last <= significant && last < len(digits); last += 2 {
		pair := digits[last]
		if last > 0 {
			pair += 10 * digits[last-1]
		}
		out = append(out, 11+2*pair)
	}
	out[len(out)-1]--
	return out
}
