package sdk

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A directive is a line such as "#:sdk Microsoft.NET.Sdk.Web".
type directive struct{ kind, value string }

// directivesIn returns the directives before a file's first token. The compiler refuses any others.
func directivesIn(source []byte) (list []directive) {
	for text := decode(source); ; {
		text = strings.TrimSpace(text)
		line, rest, _ := strings.Cut(text, "\n")
		switch {
		case strings.HasPrefix(line, "/*"):
			_, rest, _ = strings.Cut(text[len("/*"):], "*/")
		case strings.HasPrefix(line, "#:"):
			words := append(strings.Fields(line[len("#:"):]), "")
			list = append(list, directive{words[0], strings.TrimSpace(strings.Join(words[1:], " "))})
		case !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//"):
			return list
		}
		text = rest
	}
}

func decode(source []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), source) // it replaces what is invalid
	return string(text)
}
