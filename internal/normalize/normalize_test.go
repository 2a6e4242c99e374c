package normalize

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

func TestAppend(t *testing.T) {
	many := strings.Repeat("\u0300", 40)
	for _, test := range []struct {
		form       norm.Form
		text, want string
	}{
		{norm.NFD, "é각ﬁ", "e\u0301\u1100\u1161\u11A8ﬁ"},
		{norm.NFKD, "ﬁ①ｶﾞ", "fi1カ\u3099"},
		{norm.NFC, "e\u0301\u1100\u1161\u11A8\u212B", "é각Å"},
		{norm.NFC, "ê\u0323x", "ệx"},
		{norm.NFC, "a\u0305\u0301", "a\u0305\u0301"},
		{norm.NFC, "\u0958", "\u0915\u093C"},
		{norm.NFKC, "ｶﾞ𝐀\u0301", "ガÁ"},
		{norm.NFC, "a" + many + "\u0323", "ạ" + many},
	} {
		got := Append(nil, test.form, utf16.Encode([]rune(test.text)))
		if !slices.Equal(got, utf16.Encode([]rune(test.want))) {
			t.Errorf("form %d of %+q: got %+q, want %+q", test.form, test.text, string(utf16.Decode(got)), test.want)
		}
	}
}

func TestFirstUnstable(t *testing.T) {
	for form, first := range FirstUnstable {
		for unit := range first + 1 {
			if isStable(norm.Form(form), unit) != (unit < first) {
				t.Errorf("form %d: %U is on the wrong side of %U", form, unit, first)
			}
		}
	}
}
