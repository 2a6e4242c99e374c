package locale

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Namer names things in a locale's language. For one that has no name there, it gives the code.
type Namer struct {
	Locale
	// Incomplete is set once a name was missing, or came from the default locale.
	Incomplete bool
}

func (n *Namer) name(t *tree, table, code string) string {
	if code == "" {
		return ""
	}
	b, own := n.open(t)
	name := b.get(table + "/" + code)
	if name == "" {
		name = b.get(table + "/" + codes.get("current/"+code))
	}
	n.Incomplete = n.Incomplete || !own || name == ""
	return cmp.Or(name, code)
}

// LanguageName names id's language.
func (n *Namer) LanguageName(id ID) string {
	return n.name(&languages, "Languages", cmp.Or(id.Language, "und"))
}

// RegionName names id's region.
func (n *Namer) RegionName(id ID) string { return n.name(&regions, "Countries", id.Region) }

// CalendarName takes a name such as "gregorian".
func (n *Namer) CalendarName(calendar string) string {
	return n.name(&languages, "Types/calendar", calendar)
}

// FullName is like "Serbian (Latin, Serbia)".
func (n *Namer) FullName(id ID) string {
	parts := []string{n.name(&languages, "Scripts", id.Script), n.RegionName(id), n.name(&languages, "Variants", id.Variant)}
	for _, key := range slices.Sorted(maps.Keys(id.Keywords)) {
		parts = append(parts, n.name(&languages, "Keys", key)+"="+n.name(&languages, "Types/"+key, id.Keywords[key]))
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	if len(parts) == 0 {
		return n.LanguageName(id)
	}
	pattern, details := n.get(&languages, "localeDisplayPattern/pattern"), parts[0]
	for _, part := range parts[1:] {
		details = fill(n.get(&languages, "localeDisplayPattern/separator"), details, part)
	}
	brackets := strings.NewReplacer("(", "[", ")", "]")
	if strings.Contains(pattern, "（") {
		brackets = strings.NewReplacer("（", "［", "）", "］")
	}
	return fill(pattern, n.LanguageName(id), brackets.Replace(details))
}
