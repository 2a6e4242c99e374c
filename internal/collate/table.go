package collate

import (
	"slices"
	"unicode/utf8"

	"github.com/ilk/ilk/internal/collate/layout"
	"github.com/ilk/ilk/internal/normalize"
)

type block [layout.BlockSize]layout.Entry

// A table maps characters to elements. A tailoring's table shares all of the root's that it does not change.
type table struct {
	index                 []uint16 // numbers the root's blocks first, and then ownBlocks
	rootBlocks, ownBlocks []block
	ownElements           []layout.Element
	contexts              [][]layout.Context
	// continuing has the units that may contract or change places with what is before them.
	continuing *layout.UnitSet
}

// A placed element knows the text that it came from. If there are several for the same text, the later ones have
// only its end.
type placed struct {
	layout.Element
	start, end int32
}

func (t *table) entry(r rune) layout.Entry {
	n := int(t.index[uint32(r)/layout.BlockSize])
	if n < len(t.rootBlocks) {
		return t.rootBlocks[n][uint32(r)%layout.BlockSize]
	}
	return t.ownBlocks[n-len(t.rootBlocks)][uint32(r)%layout.BlockSize]
}

// appendAll appends the elements of text from start on.
func (t *table) appendAll(out []placed, text []uint16, start int) []placed {
	for start < len(text) {
		out, start = t.appendNext(out, text, start)
	}
	return out
}

// markReach is how far a contraction that starts with a combining mark may go, which keeps the time linear in a run of such marks.
const markReach = 32

// appendNext appends the elements of the character or contraction at start, and returns where that ends.
func (t *table) appendNext(out []placed, text []uint16, start int) ([]placed, int) {
	r, end := normalize.Decode(text, start)
	entry, first := t.entry(r), len(out)
	var skipped []uint16
	if entry.Kind() == layout.Contextual {
		if len(text) > end+markReach && classOf(r) != 0 {
			text = text[:end+markReach]
		}
		entry, skipped, end = chooseContext(t.contexts[entry.Value()], text, start, end)
	}
	out = t.appendEntry(out, entry, r)
	if skipped != nil {
		// The marks that were left out come next, and may contract with what follows.
		rest, i := append(skipped, text[end:min(end+markReach, len(text))]...), 0
		for i < len(skipped) {
			out, i = t.appendNext(out, rest, i)
		}
		end += i - len(skipped)
	}
	place(out[first:], start, end)
	return out, end
}

func place(elements []placed, start, end int) {
	for i := range elements {
		elements[i].start, elements[i].end = int32(start), int32(end)
		start = end
	}
}

func (t *table) appendEntry(out []placed, entry layout.Entry, r rune) []placed {
	var list []layout.Element
	switch entry.Kind() {
	default:
		return append(out, placed{Element: entry.Short()})
	case layout.LongPrimary:
		return append(out, placed{Element: entry.Long()})
	case layout.Unassigned:
		return append(out, placed{Element: layout.Plain(unassignedPrimary(r))})
	case layout.Syllable:
		letters, count := normalize.Jamo(r)
		for _, letter := range letters[:count] {
			out = t.appendEntry(out, t.entry(letter), letter)
		}
	case layout.RootElements:
		list = entry.In(listOf[layout.Element](elementsFile))
	case layout.OwnElements:
		list = entry.In(t.ownElements)
	}
	for _, e := range list {
		out = append(out, placed{Element: e})
	}
	return out
}

// unassignedPrimary puts code points that have no character in order after all that do, with gaps between them.
func unassignedPrimary(r rune) uint32 {
	const first, perByte, gap = 0xFE040200, 18, 14
	return layout.PrimarySpace(true).Add(first, 3, int(r+1)/perByte) | uint32(2+(r+1)%perByte*gap)
}

// chooseContext finds the mapping of the character between start and next. The contraction may leave out combining
// marks, which are returned.
func chooseContext(contexts []layout.Context, text []uint16, start, next int) (entry layout.Entry, skipped []uint16, end int) {
	for i := range contexts {
		c := &contexts[i]
		end, matches := matchAt(text, next, c.Suffix)
		if matches && endsWith(text[:start], c.Prefix) {
			return extendOverMarks(contexts, c, text, end)
		}
	}
	panic("collate: a character has no mapping without context")
}

func matchAt(text []uint16, i int, wanted string) (end int, matches bool) {
	for _, w := range wanted {
		if i == len(text) {
			return 0, false
		}
		r, next := normalize.Decode(text, i)
		if r != w {
			return 0, false
		}
		i = next
	}
	return i, true
}

func endsWith(text []uint16, wanted string) bool {
	start := len(text)
	for _, w := range wanted {
		start -= 1 + int(min(w>>16, 1))
	}
	if start < 0 {
		return false
	}
	_, matches := matchAt(text, start, wanted)
	return matches
}

// extendOverMarks adds to a match the later marks that make a longer one, if no mark of their class is in the way.
func extendOverMarks(contexts []layout.Context, match *layout.Context, text []uint16, end int) (layout.Entry, []uint16, int) {
	var skipped []uint16
	var blocking uint8
	for i := end; i < len(text); {
		r, next := normalize.Decode(text, i)
		lead, trail := normalize.Classes(r)
		if lead == 0 {
			break
		}
		longer := -1
		if blocking != 0 && blocking < lead {
			longer = slices.IndexFunc(contexts, func(c layout.Context) bool {
				last, size := utf8.DecodeLastRuneInString(c.Suffix)
				return last == r && c.Suffix[:len(c.Suffix)-size] == match.Suffix && c.Prefix == match.Prefix
			})
		}
		if longer < 0 {
			blocking = trail
		} else {
			match, skipped, end = &contexts[longer], append(skipped, text[end:i]...), next
		}
		i = next
	}
	return match.Entry, skipped, end
}
