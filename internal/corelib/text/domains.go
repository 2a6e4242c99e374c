package text

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/ilk/ilk/internal/vm"
)

const (
	useStd3AsciiRules = 2

	maxLabel, maxName = 63, 253
)

// The functions take flags, a name and a destination, and return the result's length, or 0 for a name that is not valid.
func bindDomainNames(b *vm.Bindings) {
	for name, convert := range map[string]func(labels []string) (string, bool){"ToAscii": asciiName, "ToUnicode": unicodeName} {
		b.Import(prefix+name, func(c *vm.Call) {
			labels, valid := mapName(string(utf16.Decode(units(c, 1))), c.Int(0)&useStd3AsciiRules != 0)
			if !valid {
				return
			}
			if converted, valid := convert(labels); valid {
				result := utf16.Encode([]rune(converted))
				copy(units(c, 3), result)
				c.ReturnInt(len(result))
			}
		})
	}
}

// mapName maps, decodes and checks a name by Unicode's Technical Standard 46, without its rule for right-to-left
// text. The last label is empty if the name ends with a dot.
func mapName(name string, strict bool) (labels []string, valid bool) {
	profile := idna.New(idna.MapForLookup(), idna.StrictDomainName(strict), idna.CheckHyphens(false))
	mapped, err := profile.ToUnicode(name)
	if err != nil || hasWideEncodedLabel(profile, name) {
		return nil, false
	}
	for label := range strings.SplitSeq(strings.TrimSuffix(mapped, "."), ".") {
		if label == "" || label[0] == '-' || label[len(label)-1] == '-' {
			return nil, false
		}
	}
	return strings.Split(mapped, "."), true
}

// hasWideEncodedLabel reports whether a label that claims to be Punycode is not ASCII, which package idna lets pass.
func hasWideEncodedLabel(profile *idna.Profile, name string) bool {
	var mapped strings.Builder
	for _, r := range name {
		text, _ := profile.ToUnicode(string(r))
		mapped.WriteString(text)
	}
	return slices.ContainsFunc(strings.Split(mapped.String(), "."), func(label string) bool {
		return strings.HasPrefix(label, "xn--") && utf8.RuneCountInString(label) != len(label)
	})
}

func asciiName(labels []string) (string, bool) {
	for i, label := range labels {
		// Encoding takes quadratic time, and never makes a label shorter.
		if utf8.RuneCountInString(label) > maxLabel {
			return "", false
		}
		encoded, err := idna.Punycode.ToASCII(label)
		if err != nil || len(encoded) > maxLabel {
			return "", false
		}
		labels[i] = encoded
	}
	name := strings.Join(labels, ".")
	return name, len(strings.TrimSuffix(name, ".")) <= maxName
}

// unicodeName refuses a label with hyphens in its third and fourth places, which .NET allows only on the way to ASCII.
func unicodeName(labels []string) (string, bool) {
	return strings.Join(labels, "."), !slices.ContainsFunc(labels, func(label string) bool {
		units := utf16.Encode([]rune(label))
		return len(units) >= 4 && units[2] == '-' && units[3] == '-'
	})
}
