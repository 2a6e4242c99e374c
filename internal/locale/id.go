package locale

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// An ID names a locale. Any part may be empty.
type ID struct {
	Language, Script, Region, Variant string
	// Keywords have ICU's keys and values, such as "collation" and "phonebook".
	Keywords map[string]string
}

const maxLanguage = 11

// Parse reads a BCP 47 tag, or a name in ICU's form such as de_DE@collation=phonebook. It need not name a known locale.
func Parse(name string) (id ID, ok bool) {
	if strings.ContainsFunc(name, func(c rune) bool { return c >= utf8.RuneSelf || c == '/' }) {
		return ID{}, false
	}
	base, keywords, hasKeywords := strings.Cut(name, "@")
	subtags := strings.Split(strings.ToLower(strings.ReplaceAll(base, "_", "-")), "-")
	if !hasKeywords && slices.ContainsFunc(subtags[:len(subtags)-1], func(s string) bool { return len(s) == 1 }) {
		if id, ok := parseTag(subtags); ok {
			return id, true
		}
	}
	id = parseBase(subtags)
	for keyword := range strings.SplitSeq(keywords, ";") {
		if key, value, ok := strings.Cut(keyword, "="); ok {
			id.addKeyword(strings.ToLower(key), value)
		}
	}
	return id, len(id.Language) <= maxLanguage
}

// parseBase takes whatever is no language, script or region for the variant.
func parseBase(subtags []string) (id ID) {
	id.Language, subtags = subtags[0], subtags[1:]
	if len(subtags) > 0 && (id.Language == "i" || id.Language == "x") {
		id.Language, subtags = id.Language+"-"+subtags[0], subtags[1:]
	}
	if id.Language == "und" {
		id.Language = ""
	}
	id.Language = shortCode(strings.TrimPrefix(id.Language, "root"))
	if len(subtags) > 0 && len(subtags[0]) == 4 && isLetters(subtags[0]) {
		id.Script, subtags = strings.ToUpper(subtags[0][:1])+subtags[0][1:], subtags[1:]
	}
	if len(subtags) > 0 && len(subtags[0]) <= 3 && len(subtags[0]) != 1 {
		id.Region, subtags = shortCode(strings.ToUpper(subtags[0])), subtags[1:]
	}
	id.Variant = strings.ToUpper(strings.Join(subtags, "_"))
	return id
}

const letters, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"

func isLetters(s string) bool { return strings.Trim(s, letters) == "" }
func isDigits(s string) bool  { return strings.Trim(s, digits) == "" }

func shortCode(code string) string {
	if len(code) != 3 {
		return code
	}
	return cmp.Or(codes.get("short/"+code), code)
}

// LongCode returns the three letters that ISO has for a language or a region, or "".
func LongCode(code string) string { return codes.get("long/" + code) }

// addKeyword keeps the first value of a key.
func (id *ID) addKeyword(key, value string) {
	if id.Keywords == nil {
		id.Keywords = map[string]string{}
	}
	id.Keywords[key] = cmp.Or(id.Keywords[key], value)
}

// Base returns the name without its keywords, such as ca_ES_VALENCIA.
func (id ID) Base() string {
	name := id.Language
	if id.Script != "" {
		name += "_" + id.Script
	}
	return strings.TrimRight(name+"_"+id.Region+"_"+id.Variant, "_")
}

func (id ID) String() string {
	name, separator := id.Base(), "@"
	for _, key := range slices.Sorted(maps.Keys(id.Keywords)) {
		name, separator = name+separator+key+"="+id.Keywords[key], ";"
	}
	return name
}

// Parent returns the name without its last part.
func (id ID) Parent() string { return truncate(id.String()) }

func truncate(name string) string { return name[:max(strings.LastIndexByte(name, '_'), 0)] }

// Canonical replaces the name of a language that was once written as a variant of another.
func (id ID) Canonical() ID {
	switch id.Base() {
	case "art__LOJBAN", "hy__AREVELA", "zh__GUOYU", "zh__HAKKA", "zh__XIANG", "hy__AREVMDA", "zh_GAN", "zh_MIN_NAN", "zh_WUU", "zh_YUE":
		last := strings.ToLower(cmp.Or(id.Variant, id.Region))
		renamed := map[string]string{"lojban": "jbo", "arevela": "hy", "arevmda": "hyw", "guoyu": "zh", "hakka": "hak", "xiang": "hsn"}
		return ID{Language: cmp.Or(renamed[last], last), Keywords: id.Keywords}
	}
	return id
}
