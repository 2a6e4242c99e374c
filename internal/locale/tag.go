package locale

import (
	"cmp"
	"slices"
	"strings"
)

// parseTag reads the lowercase subtags of a BCP 47 tag, as far as they are well formed.
func parseTag(subtags []string) (id ID, ok bool) {
	// take removes up to limit subtags from the front, while they fit.
	take := func(limit int, fits func(string) bool) []string {
		n := 0
		for n < min(limit, len(subtags)) && fits(subtags[n]) {
			n++
		}
		taken := subtags[:n:n]
		subtags = subtags[n:]
		return taken
	}
	word := func(least, most int) func(string) bool {
		return func(s string) bool { return len(s) >= least && len(s) <= most && isLetters(s) }
	}
	all := len(subtags)
	if subtags[0] == "i" { // from before there was a code for every language
		id.Language = codes.get("current/i_" + subtags[1])
		return id, id.Language != ""
	}
	if language := take(1, word(2, 8)); len(language) > 0 {
		extended := take(3, word(3, 3))
		script := take(1, word(4, 4))
		region := take(1, func(s string) bool { return word(2, 2)(s) || len(s) == 3 && isDigits(s) })
		variants := take(all, func(s string) bool { return len(s) >= 5 && len(s) <= 8 || len(s) == 4 && isDigits(s[:1]) })
		id = parseBase(slices.Concat(append(extended, language...)[:1], script, region))
		id.Variant = strings.ToUpper(strings.Join(slices.Sorted(slices.Values(variants)), "_"))
	} else if subtags[0] != "x" {
		return ID{}, false
	}
	for len(subtags) > 1 && len(subtags[0]) == 1 {
		singleton, shortest := subtags[0], 2
		if singleton == "x" {
			shortest = 1
		}
		subtags = subtags[1:]
		values := take(all, func(s string) bool { return len(s) >= shortest && len(s) <= 8 })
		if len(values) == 0 {
			break
		}
		if singleton == "u" {
			id.addUnicodeExtension(values)
		} else {
			id.addKeyword(singleton, strings.Join(values, "-"))
		}
	}
	return id, id.String() != ""
}

// addUnicodeExtension reads attributes, and then keys of two characters with the subtags of their values.
func (id *ID) addUnicodeExtension(subtags []string) {
	for len(subtags) > 0 {
		key := "attribute"
		if len(subtags[0]) == 2 {
			key, subtags = cmp.Or(codes.get("key/"+subtags[0]), subtags[0]), subtags[1:]
		}
		n := 0
		for n < len(subtags) && len(subtags[n]) != 2 {
			n++
		}
		value := cmp.Or(strings.Join(subtags[:n], "-"), "yes")
		subtags = subtags[n:]
		if key == "va" && value == "posix" && id.Variant == "" {
			id.Variant = POSIX.Variant
			continue
		}
		id.addKeyword(key, cmp.Or(codes.get("type/"+key+"/"+value), value))
	}
}
