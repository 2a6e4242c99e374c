package collate

import (
	"compress/flate"
	"io"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/ilk/ilk/internal/collate/layout"
)

// Options are .NET's CompareOptions. Other bits, such as that of StringSort, change nothing.
type Options int

// The options.
const (
	IgnoreCase Options = 1 << iota
	IgnoreNonSpace
	IgnoreSymbols
	IgnoreKanaType
	IgnoreWidth
	NumericOrdering

	AllOptions = NumericOrdering<<1 - 1
)

func (c *Culture) newCollator(options Options) *Collator {
	s := c.settings
	strength := s.strength
	switch {
	case options&IgnoreNonSpace != 0:
		strength = layout.Primary
	case options&IgnoreCase != 0:
		strength = layout.Secondary
	}
	r := recipe{tailoring: c.tailoring}
	if options != 0 {
		r.adjust(options, strength)
	}
	if r.kana != 0 || r.width != 0 {
		s = c.tailoring.settings() // .NET starts again from the rules, and so loses the keywords of the name
	}
	s.strength = strength
	if options != 0 && options&IgnoreCase == 0 && strength < layout.Tertiary {
		s.flags |= caseLevel
	}
	if options&IgnoreSymbols != 0 {
		s.flags |= shifted
	}
	if options&NumericOrdering != 0 {
		s.flags |= numeric
	}
	return newCollator(r.table(), s, options)
}

// A recipe is a tailoring with the rules that .NET adds to it. Kana type and width are tertiary differences, so it
// removes them where they would count and should not, and makes them primary where they should and would not.
type recipe struct {
	tailoring   *tailoring
	kana, width layout.Level // the difference to make, or 0 to leave it
	// If widths are made different, that must not undo these options.
	ignoreCase, ignoreSymbols bool
}

func (r *recipe) adjust(options Options, strength layout.Level) {
	difference := func(option Options) layout.Level {
		switch ignored := options&option != 0; {
		case ignored && strength == layout.Tertiary:
			return layout.Identical
		case !ignored && strength < layout.Tertiary:
			return layout.Primary
		}
		return 0
	}
	r.kana, r.width = difference(IgnoreKanaType), difference(IgnoreWidth)
	if r.width == layout.Primary {
		r.ignoreCase, r.ignoreSymbols = options&IgnoreCase != 0, options&IgnoreSymbols != 0
	}
}

// tables has a func() *table for each recipe that has been used. All runtimes share them.
var tables sync.Map

func (r recipe) table() *table {
	if r.tailoring.start == r.tailoring.end {
		r.tailoring = nil
	}
	if r == (recipe{}) {
		return &rootTable
	}
	build, _ := tables.LoadOrStore(r, sync.OnceValue(r.build))
	return build.(func() *table)()
}

func (r recipe) build() *table {
	b := newBuilder()
	if t := r.tailoring; t != nil {
		text, err := io.ReadAll(flate.NewReader(strings.NewReader(rulesFile[t.start:t.end])))
		if err != nil {
			panic(err)
		}
		for line := range strings.Lines(string(text)) {
			b.apply(layout.ParseRule(line))
		}
	}
	relate := func(first rune, level layout.Level, second rune) {
		b.apply(layout.Rule{Op: layout.Reset, Level: layout.Identical, Text: string(first)})
		b.apply(layout.Rule{Op: layout.Relate, Level: level, Text: string(second)})
	}
	if r.kana != 0 {
		r.relateKana(relate)
	}
	if r.width != 0 {
		r.relateWidths(relate)
	}
	return b.finish()
}

func (r recipe) relateKana(relate func(rune, layout.Level, rune)) {
	for hiragana := 'ぁ'; hiragana <= 'ゞ'; hiragana++ {
		// A voiced kana differs as its plain one does.
		if (hiragana <= 'ゖ' || hiragana >= 'ゝ') && (r.kana == layout.Identical || norm.NFD.IsNormalString(string(hiragana))) {
			relate(hiragana, r.kana, hiragana+'ァ'-'ぁ')
		}
	}
}

func (r recipe) relateWidths(relate func(rune, layout.Level, rune)) {
	// These are the wide and narrow forms, without the backslash and the marks of length and voice.
	for _, run := range [...][2]rune{{'！', '［'}, {'］', '～'}, {'￠', '￦'}, {'｡', 'ｯ'}, {'ｱ', 'ﾝ'}, {0xFFA0, 'ￜ'}} {
		for form := run[0]; form <= run[1]; form++ {
			usual := width.LookupRune(form).Folded()
			if usual != 0 && (!r.ignoreSymbols || !unicode.In(usual, unicode.Punct, unicode.Symbol)) {
				relate(usual, r.width, form)
			}
		}
	}
	for upper := 'Ａ'; r.ignoreCase && upper <= 'Ｚ'; upper++ {
		relate(upper+'ａ'-'Ａ', layout.Identical, upper)
	}
}
