package collate

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/ilk/ilk/internal/collate/layout"
)

// The sweep in e2e holds this package against .NET. These tests need nothing installed.

// TestMain seeds the property. Pass -rapid.seed=0 to try other cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func units(text string) []uint16 { return utf16.Encode([]rune(text)) }

func collator(t testing.TB, name string, options Options) *Collator {
	t.Helper()
	culture, err := Open(name)
	if err != nil {
		t.Fatal(err)
	}
	return culture.Collator(options)
}

func keyOf(c *Collator, text []uint16) []byte {
	key := make([]byte, c.Key(nil, text))
	c.Key(key, text)
	return key
}

func TestOrder(t *testing.T) {
	for _, test := range []struct {
		culture string
		options Options
		order   string
	}{
		{"", 0, "_x < 10 < 9 < a < A < apple < b < é = e\u0301 < Zebra < α < я < 가 < 一"},
		{"", IgnoreCase, "a = A < á < b < ｂ = Ｂ < あ < ア"},
		{"", IgnoreNonSpace, "a = á < A < b"},
		{"", IgnoreSymbols, "ab = a-b = a$b < ac"},
		{"", IgnoreKanaType | IgnoreWidth, "a = ａ < A < あ = ア = ｱ"},
		{"", NumericOrdering, "f9 < f10 = f010 < f99999999999 < f100000000000"},
		{"xx-YY", 0, "ä < b"},
		{"sv-FI", 0, "z < å < ä < ö"},
		{"nb-NO", 0, "z < æ < å < aa"},
		{"da", 0, "A < a < B"},
		{"cs", 0, "cz < h < ch < i"},
		{"fr-CA", 0, "cote < côte < coté < côté"},
		{"de@collation=phonebook", 0, "ad < ae < ä < af"},
		{"de@collation=phoneb", 0, "ä < ad"},
		{"ru", 0, "я < a"},
		{"th", 0, "กา < เก < ขา = ข-า < a"},
		{"ja", 0, "カー < カア < カイ < 亜 < 一"},
		{"zh-CN", 0, "阿 < 中 < a"},
		{"zh-TW", 0, "中 < 阿"},
		{"vi", 0, "ậ = a\u0302\u0323 = a\u0323\u0302"},
		{"en@colcasefirst=upper;colnumeric=yes", 0, "9 < 10 < A < a"},
	} {
		c, words := collator(t, test.culture, test.options), strings.Fields(test.order)
		for i := 1; i < len(words); i += 2 {
			a, b, want := units(words[i-1]), units(words[i+1]), strings.Index("<=", words[i])-1
			if got, byKey := c.Compare(a, b), bytes.Compare(keyOf(c, a), keyOf(c, b)); got != want || byKey != want {
				t.Errorf("%q, options %d: %s gives %d, and %d by keys", test.culture, test.options, words[i-1:i+2], got, byKey)
			}
		}
	}
}

func TestUnsupportedSetting(t *testing.T) {
	if _, err := Open("en@colstrength=identical"); err == nil || !strings.Contains(err.Error(), "colstrength=identical") {
		t.Errorf("got %v, want an error that names the setting", err)
	}
}

func TestSearch(t *testing.T) {
	for _, test := range []struct {
		culture       string
		options       Options
		text, pattern string
		want          string // the first and the last match
	}{
		{"", 0, "banana", "an", "1+2 3+2"},
		{"", 0, "e\u0301e\u0301", "é", "0+2 2+2"},
		{"", 0, "e\u0301", "e", "-1+0 -1+0"},
		{"", 0, "a\r\nb", "\n", "2+1 2+1"},
		{"", 0, "abc", "\x00", "0+0 3+0"},
		{"", 0, "🇩🇪🇪🇸", "🇪🇪", "-1+0 -1+0"},
		{"", IgnoreCase | IgnoreNonSpace, "Cafe\u0301!", "CAFE", "0+5 0+5"},
		{"", IgnoreCase | IgnoreNonSpace, "Maß", "mas", "-1+0 -1+0"},
		{"", IgnoreSymbols, "x a-b", "ab", "2+3 2+3"},
		{"cs", 0, "chc", "c", "2+1 2+1"},
	} {
		c, text, pattern := collator(t, test.culture, test.options), units(test.text), units(test.pattern)
		first, firstLength := c.Index(text, pattern)
		last, lastLength := c.LastIndex(text, pattern)
		if got := fmt.Sprintf("%d+%d %d+%d", first, firstLength, last, lastLength); got != test.want {
			t.Errorf("%q in %q, options %d: got %s, want %s", test.pattern, test.text, test.options, got, test.want)
		}
	}
}

func TestEveryTailoringBuilds(t *testing.T) {
	for _, l := range locales {
		for i := range l.tailorings {
			built := recipe{tailoring: &l.tailorings[i], kana: layout.Primary, width: layout.Primary}.table()
			if slices.ContainsFunc(built.ownElements, isPlaceholder) {
				t.Errorf("%s, %s: an element has no weight", l.name, l.tailorings[i].name)
			}
		}
	}
}

func TestKeysCompareAsTexts(t *testing.T) {
	text := rapid.SliceOfN(rapid.SampledFrom(append(units("aAáchåß09 -$иか゛カｶー가เก\u0301\u0323\u0306\u0000\uFFFE"), 0xD83D, 0xDE00)), 0, 8)
	rapid.Check(t, func(r *rapid.T) {
		name := rapid.SampledFrom([]string{"", "cs", "da", "ja", "th", "vi", "ru"}).Draw(r, "culture")
		c := collator(t, name, Options(rapid.IntRange(0, int(AllOptions)).Draw(r, "options")))
		a, b := text.Draw(r, "a"), text.Draw(r, "b")
		if got, want := c.Compare(a, b), bytes.Compare(keyOf(c, a), keyOf(c, b)); got != want {
			r.Fatalf("the texts give %d, and their keys %d", got, want)
		}
	})
}

func TestNoAllocation(t *testing.T) {
	c, a, b := collator(t, "sv", IgnoreCase|NumericOrdering), units("Ångström 12 😀 한국"), units("ångström 12 😀 한글")
	searching, key := collator(t, "sv", IgnoreNonSpace), make([]byte, 100)
	// The race detector makes a sync.Pool drop some of what it is given.
	least := 1.0
	for range 20 {
		least = min(least, testing.AllocsPerRun(1, func() {
			c.Compare(a, b)
			c.Key(key, a)
			searching.LastIndex(a, b)
			searching.HasPrefix(a, b)
		}))
	}
	if least > 0 {
		t.Error("comparing, making a key or searching allocates")
	}
}

func TestLatinTextHasTheSameWeightsBothWays(t *testing.T) {
	if !collator(t, "de", 0).readLatin(new(scratch), units("Für Zoë, déjà vu")) {
		t.Error("plain Latin text is read the long way")
	}
	rapid.Check(t, func(t *rapid.T) {
		culture, _ := Open(rapid.SampledFrom([]string{"", "da", "cs", "fr-CA", "th", "vi", "lt", "ru"}).Draw(t, "culture"))
		c := culture.Collator(Options(rapid.IntRange(0, int(AllOptions)).Draw(t, "options")))
		text := rapid.SliceOfN(rapid.Uint16Max(latinUnits), 0, 6).Draw(t, "text")
		var quick, long scratch
		if !c.readLatin(&quick, text) {
			return
		}
		primaries, _ := c.appendPrimaries(nil, 0, quick.elements[0])
		if !bytes.Equal(primaries, c.readAny(&long, text)) || !slices.EqualFunc(quick.weights[:], long.weights[:], slices.Equal) {
			t.Errorf("weights %x, want %x", quick.weights, long.weights)
		}
	})
}

func BenchmarkKey(b *testing.B) {
	c, text, key := collator(b, "de", IgnoreCase), units("Berlinor Müßö-Вагоде 12"), make([]byte, 100)
	for b.Loop() {
		c.Key(key, text)
	}
}
