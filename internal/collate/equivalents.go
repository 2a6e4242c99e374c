package collate

import (
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/ilk/ilk/internal/collate/layout"
	"github.com/ilk/ilk/internal/normalize"
)

// Rules are applied to decomposed text. So that text need not be decomposed to be compared, a table also maps the
// canonically equivalent spellings that have their marks in order.

type composite struct{ text, decomposed string }

type compositeIndex struct {
	all     []composite
	byFirst map[rune][]composite // by the first character of the decomposition
}

var composites = sync.OnceValue(func() compositeIndex {
	list := listOf[rune](compositesFile)
	index := compositeIndex{make([]composite, len(list)), make(map[rune][]composite, len(list))}
	for i, r := range list {
		text := string(r)
		c := composite{text, string(norm.NFD.PropertiesString(text).Decomposition())}
		first, _ := utf8.DecodeRuneInString(c.decomposed)
		index.all[i], index.byFirst[first] = c, append(index.byFirst[first], c)
	}
	return index
})

// mapComposites gives each composite character the elements of its decomposition.
func (b *builder) mapComposites() {
	var elements []layout.Element
	for _, c := range composites().all {
		elements = b.appendElements(elements[:0], &b.table, "", c.decomposed)
		b.mapText("", c.text, elements)
	}
}

func (b *builder) mapWithEquivalents(prefix, text string, elements []layout.Element) {
	b.mapText(prefix, text, elements)
	b.mapSpellings(prefix, text, elements)
	b.mapLongerComposites(prefix, text)
}

// mapSpellings maps the spellings of decomposed text that have a composite in them.
func (b *builder) mapSpellings(prefix, text string, elements []layout.Element) {
	eachSpelling("", prefix, func(p string) {
		eachSpelling("", text, func(t string) {
			if p != prefix || t != text {
				b.mapText(p, t, elements)
			}
		})
	})
}

// eachSpelling visits done followed by each way to write the decomposed rest with some runs as composites.
func eachSpelling(done, rest string, visit func(string)) {
	if rest == "" {
		visit(done)
		return
	}
	first, size := utf8.DecodeRuneInString(rest)
	eachSpelling(done+rest[:size], rest[size:], visit)
	for _, c := range composites().byFirst[first] {
		if after, found := strings.CutPrefix(rest, c.decomposed); found {
			eachSpelling(done+c.text, after, visit)
		}
	}
}

// mapLongerComposites maps the strings in which the last letter of text is a composite with further marks. Where
// "ch" is a letter, "cĥ" is that letter with a circumflex.
func (b *builder) mapLongerComposites(prefix, text string) {
	at := strings.LastIndexFunc(text, func(r rune) bool { return classOf(r) == 0 })
	if at < 0 {
		return
	}
	letter, size := utf8.DecodeRuneInString(text[at:])
	for _, c := range composites().byFirst[letter] {
		after, fits := mergeMarks(c.decomposed[size:], text[at+size:])
		if !fits {
			continue
		}
		decomposed := text[:at] + c.decomposed + after
		elements := b.appendElements(nil, &b.table, prefix, decomposed)
		if b.mapText(prefix, text[:at]+c.text+after, elements) {
			b.mapSpellings(prefix, decomposed, elements)
		}
	}
}

// mergeMarks reports whether a composite with its own marks can stand for a letter with the wanted ones, without
// hiding any of them. It returns the wanted marks that must then follow it.
func mergeMarks(own, wanted string) (after string, fits bool) {
	if own == "" || own == wanted {
		return "", false
	}
	for _, mark := range own {
		if wanted == "" {
			break
		}
		next, size := utf8.DecodeRuneInString(wanted)
		switch class := classOf(mark); {
		case mark == next:
			wanted = wanted[size:]
		case class == 0 || class >= classOf(next):
			return "", false
		}
	}
	return wanted, true
}

func classOf(r rune) uint8 {
	class, _ := normalize.Classes(r)
	return class
}
