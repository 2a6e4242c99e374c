// Package layout defines the collation tables, for their generator and their reader.
package layout

import (
	"fmt"
	"strings"
)

// An Element is a collation element: a primary weight of 32 bits, a secondary of 16, and a tertiary of 16 whose top
// two bits give the case. A weight is a string of bytes, aligned to the left.
type Element uint64

// Common is the secondary and the tertiary weight of a plain small letter.
const Common = 0x0500

// CaseBits are the bits of an element that say whether it is lower (0), mixed or upper case.
const CaseBits = 0xC000

// Plain returns the element with that primary weight and no accent or case.
func Plain(primary uint32) Element { return Element(primary)<<32 | Common<<16 | Common }

// Primary returns the weight that tells letters apart.
func (e Element) Primary() uint32 { return uint32(e >> 32) }

// Secondary returns the weight that tells accents apart.
func (e Element) Secondary() uint16 { return uint16(e >> 16) }

// Tertiary returns the weight that tells case and variants apart, with the CaseBits.
func (e Element) Tertiary() uint16 { return uint16(e) }

// An Entry says what a character maps to. Its low byte is a Kind or, if it is less than any, the tertiary weight of
// one element that follows two bytes of primary and one of secondary weight.
type Entry uint32

// A Kind says what the upper three bytes of an Entry are.
type Kind uint8

// The kinds of entry.
const (
	LongPrimary  Kind = 0xC0 + iota // the primary weight of a Plain element
	RootElements                    // a range of the root's elements
	OwnElements                     // a range of a tailoring's elements
	Contextual                      // the index of a list of contexts
	Syllable                        // nothing: the letters of the Hangul syllable have the elements
	Unassigned                      // nothing: the element is computed from the code point
)

// BlockSize is the number of code points whose entries are stored together.
const BlockSize = 128

const countBits = 5

// NewEntry makes an entry from its parts.
func NewEntry(kind Kind, value int) Entry { return Entry(value)<<8 | Entry(kind) }

// RangeEntry makes an entry for up to 31 elements.
func RangeEntry(kind Kind, start, count int) Entry { return NewEntry(kind, start<<countBits|count) }

// Kind returns the entry's low byte.
func (e Entry) Kind() Kind { return Kind(e) }

// Value returns the entry's upper bytes.
func (e Entry) Value() int { return int(e >> 8) }

// In returns the elements of an entry that is a range.
func (e Entry) In(all []Element) []Element {
	return all[e.Value()>>countBits:][:e.Value()&(1<<countBits-1)]
}

// Short returns the element of an entry that has no kind.
func (e Entry) Short() Element {
	return Element(e>>16)<<48 | Element(e&0xFF00)<<16 | Element(e&0xFF)<<8
}

// Long returns the element of a LongPrimary entry.
func (e Entry) Long() Element { return Plain(uint32(e &^ 0xFF)) }

// A Context maps a character that stands between two strings. The elements stand for the suffix too.
type Context struct {
	Prefix, Suffix string
	Entry          Entry
}

// CompareContexts gives the order in which contexts are tried: the longest prefix first, and then the longest suffix.
func CompareContexts(a, b Context) int {
	if len(a.Prefix) != len(b.Prefix) {
		return len(b.Prefix) - len(a.Prefix)
	}
	return len(b.Suffix) - len(a.Suffix)
}

// A Level is the kind of difference between two strings.
type Level uint8

// The levels, strongest first.
const (
	Primary Level = 1 + iota
	Secondary
	Tertiary
	Identical
)

// An Op is what a Rule does.
type Op byte

// The ops. Relations move the position to their text.
const (
	Reset        Op = '&' // move the position to Text or, if Level is not Identical, just before it at that level
	ResetElement Op = '@' // move the position to the element that Text gives in hexadecimal
	Relate       Op = '<' // put Text after the position, with a difference at Level
	RelateEach   Op = '*' // do so with each character of Text
	Suppress     Op = '!' // drop the root's contractions that start with the characters of Text
)

// A Rule is one step of a tailoring, as Unicode's Technical Standard 35 defines them.
type Rule struct {
	Op                      Op
	Level                   Level
	Prefix, Text, Extension string
}

// String returns the rule as a line of the rules file.
func (r Rule) String() string {
	return fmt.Sprintf("%c%d%s\t%s\t%s\n", r.Op, r.Level, r.Text, r.Prefix, r.Extension)
}

// ParseRule undoes String.
func ParseRule(line string) Rule {
	text, rest, _ := strings.Cut(line[2:len(line)-1], "\t")
	prefix, extension, _ := strings.Cut(rest, "\t")
	return Rule{Op(line[0]), Level(line[1] - '0'), prefix, text, extension}
}

// A Cluster is the part that a character plays in a grapheme cluster.
type Cluster uint8

// The parts. They are the values of Grapheme_Cluster_Break, with some told apart further for emoji and conjuncts.
const (
	Other Cluster = iota
	Control
	Extend
	Mark // an Extend with a combining class
	Virama
	Joiner
	SpacingMark
	Prepend
	Regional
	Leading
	Vowel
	Trailing
	OpenSyllable
	ClosedSyllable
	Pictograph
	Consonant
)
