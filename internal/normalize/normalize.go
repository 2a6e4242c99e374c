// Package normalize puts UTF-16 text into Unicode's normalization forms.
//
// It takes only the properties of characters from x/text, whose own algorithm writes "stream-safe" text: that has a
// joiner added after every 30 combining marks, which .NET's results do not.
package normalize

import (
	"cmp"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	firstSyllable, syllables = 0xAC00, 11172
	firstLeading             = 0x1100
	firstVowel, vowels       = 0x1161, 21
	noTrailing, trailings    = 0x11A7, 28
)

// Append appends text in the given form. Lone surrogates stay as they are.
func Append(out []uint16, form norm.Form, text []uint16) []uint16 {
	var buffer [32]character
	firstUnstable := FirstUnstable[form]
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && (text[end] < firstUnstable || isStable(form, text[end])) {
			end++
		}
		if end > start && end < len(text) && composes(form) {
			end-- // what follows may join it
		}
		out = append(out, text[start:end]...)
		pending := buffer[:0]
		for end < len(text) && (len(pending) == 0 || !isStable(form, text[end])) {
			r, next := Decode(text, end)
			pending, end = decompose(pending, form, r), next
		}
		out, start = flush(out, form, pending), end
	}
	return out
}

// FirstUnstable is, for each form, the least unit that text in that form may lack, or that may join the one before it.
var FirstUnstable = [...]uint16{norm.NFC: 0x300, norm.NFD: 0xC0, norm.NFKC: 0xA0, norm.NFKD: 0xA0}

func composes(form norm.Form) bool { return form == norm.NFC || form == norm.NFKC }

// Decode returns the code point at i, which may be a lone surrogate, and where the next one starts.
func Decode(text []uint16, i int) (r rune, next int) {
	if text[i]&0xFC00 == 0xD800 && i+1 < len(text) && text[i+1]&0xFC00 == 0xDC00 {
		return rune(text[i]&0x3FF)<<10 + rune(text[i+1]&0x3FF) + 0x10000, i + 2
	}
	return rune(text[i]), i + 1
}

// Encode appends a code point, which may be a lone surrogate.
func Encode(out []uint16, r rune) []uint16 {
	if r <= 0xFFFF {
		return append(out, uint16(r))
	}
	return utf16.AppendRune(out, r)
}

// Classes returns the combining classes of the first and the last character of r's canonical decomposition.
func Classes(r rune) (lead, trail uint8) {
	p := properties(norm.NFD, r)
	return p.LeadCCC(), p.TrailCCC()
}

// Jamo returns the two or three letters of a Hangul syllable, and none for any other character.
func Jamo(r rune) (letters [3]rune, count int) {
	n := r - firstSyllable
	if n < 0 || n >= syllables {
		return letters, 0
	}
	return [...]rune{firstLeading + n/trailings/vowels, firstVowel + n/trailings%vowels, noTrailing + n%trailings}, 2 + int(min(n%trailings, 1))
}

func properties(form norm.Form, r rune) norm.Properties {
	var encoded [utf8.UTFMax]byte
	return form.Properties(utf8.AppendRune(encoded[:0], r))
}

type character struct {
	code  rune
	class uint8
	joins bool // whether it may compose with an earlier character
}

func decompose(out []character, form norm.Form, r rune) []character {
	letters, count := Jamo(r)
	for i, letter := range letters[:count] {
		out = append(out, character{code: letter, joins: i > 0})
	}
	if count > 0 {
		return out
	}
	return append(out, partsOf(form, r)...)
}

// lookUpParts returns what a character other than a Hangul syllable decomposes to, which may be itself.
func lookUpParts(form norm.Form, r rune) (out []character) {
	p := properties(form, r)
	parts := p.Decomposition()
	if len(parts) == 0 {
		return []character{{r, p.CCC(), !p.BoundaryBefore()}}
	}
	for len(parts) > 0 {
		part, size := utf8.DecodeRune(parts)
		p = form.Properties(parts)
		out, parts = append(out, character{part, p.CCC(), !p.BoundaryBefore()}), parts[size:]
	}
	return out
}

// flush appends decomposed characters that do not interact with what follows them.
func flush(out []uint16, form norm.Form, pending []character) []uint16 {
	if len(pending) > 1 {
		orderMarks(pending)
		if composes(form) {
			pending = compose(pending)
		}
	}
	for _, c := range pending {
		out = Encode(out, c.code)
	}
	return out
}

func orderMarks(text []character) {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && text[end].class != 0 {
			end++
		}
		if end-start > 1 {
			slices.SortStableFunc(text[start:end], func(a, b character) int { return cmp.Compare(a.class, b.class) })
		}
		start = end
	}
}

func compose(text []character) []character {
	out, starter := text[:0], -1
	for _, c := range text {
		last := len(out) - 1
		if c.joins && starter >= 0 && (last == starter || out[last].class < c.class) {
			if composite := composeTwo(out[starter].code, c.code); composite != 0 {
				out[starter].code = composite
				continue
			}
		}
		if c.class == 0 {
			starter = len(out)
		}
		out = append(out, c)
	}
	return out
}
