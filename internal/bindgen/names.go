package bindgen

import (
	"go/token"
	gotypes "go/types"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A scope holds the Go names that are taken.
type scope map[string]bool

func newScope(taken ...string) scope {
	s := scope{}
	for _, name := range taken {
		s[name] = true
	}
	return s
}

// take returns the first of some names that is free, or else the last with a number.
func (s scope) take(wishes ...string) string {
	last := wishes[len(wishes)-1]
	for n := 2; ; n++ {
		if i := slices.IndexFunc(wishes, func(name string) bool { return !s[name] }); i >= 0 {
			s[wishes[i]] = true
			return wishes[i]
		}
		wishes = []string{last + strconv.Itoa(n)}
	}
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// exported joins the words of a name, each with a capital.
func exported(name string) string {
	var joined string
	for word := range strings.FieldsFuncSeq(name, isSeparator) {
		first, size := utf8.DecodeRuneInString(word)
		joined += string(unicode.ToUpper(first)) + word[size:]
	}
	if !token.IsExported(joined) {
		joined = "X" + joined
	}
	return joined
}

// local returns a parameter's name, which hides nothing that the code uses.
func local(name string) string {
	name = exported(name)
	first, size := utf8.DecodeRuneInString(name)
	name = string(unicode.ToLower(first)) + name[size:]
	if token.IsKeyword(name) || gotypes.Universe.Lookup(name) != nil || slices.Contains([]string{"context", "ilk", "iter", "time"}, name) {
		return name + "Arg"
	}
	return name
}

// packageFor makes a package's name of the first word of an assembly's.
func packageFor(assembly string) string {
	first, _, _ := strings.Cut(assembly, ".")
	return local(strings.ToLower(exported(first)))
}
