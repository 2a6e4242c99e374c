package listing

import (
	"regexp"
	"strings"
)

// Pattern selects methods by the names that listings give them.
type Pattern struct {
	all  bool
	expr *regexp.Regexp
}

// ParsePattern reads alternatives that are separated by white space. Each is
// Name or Type:Name, where * stands for any text. The type's namespace and
// enclosing types may be left out. So may its arity, and any type arguments or
// signature, and then all are matched.
func ParsePattern(text string) Pattern {
	var alternatives []string
	for _, word := range strings.Fields(strings.ToValidUTF8(text, "\uFFFD")) {
		if word == "*" {
			return Pattern{all: true}
		}
		alternatives = append(alternatives, translate(strings.Replace(word, "::", ":", 1)))
	}
	if alternatives == nil {
		return Pattern{}
	}
	return Pattern{expr: regexp.MustCompile("^(?:" + strings.Join(alternatives, "|") + ")$")}
}

// translate returns the regular expression for one alternative.
func translate(word string) string {
	const (
		typeArguments = `(?:\[[^:(]*\])?`
		plain         = `[^:(\[]*` // stays clear of type arguments and the signature
	)
	owner := `[^:]*`
	if before, _, _ := strings.Cut(word, "("); strings.Contains(before, ":") {
		owner, word, _ = strings.Cut(word, ":")
		owner = `(?:` + plain + `[.+])?` + glob(owner, `[^:]*`) + "(?:`[0-9]+)?" + typeArguments
	}
	name, signature, hasSignature := strings.Cut(word, "(")
	method := owner + ":" + glob(name, `[^(]*`) + typeArguments
	if !hasSignature {
		return method + `(?:\(.*)?`
	}
	return method + `\(` + glob(signature, `.*`) + `(?::.*)?`
}

func glob(text, star string) string { return strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, star) }

// Matches reports whether p selects the method with the given full name.
func (p Pattern) Matches(method string) bool {
	return p.all || p.expr != nil && p.expr.MatchString(method)
}
