// Package locale knows how the world's locales write numbers, dates and names. Its data is Unicode's CLDR 42
// (see UNICODE-LICENSE), and it chooses among that data as ICU 72 does. Nothing is read until it is asked for.
package locale

import (
	"cmp"
	"strings"
)

// A Locale gives the data that suits an ID best.
type Locale struct {
	ID
	// Default lends its data if the ID's language has none.
	Default ID
}

// All lists the locales that have data, without their other names.
func All() []string { return fields(codes.get("locales")) }

// IsKnown reports whether there is data for exactly this name.
func (id ID) IsKnown() bool { return numbers.has(cmp.Or(id.Base(), "root")) }

// open returns the nearest bundle, and whether it is of l's own language.
func (l Locale) open(t *tree) (b *bundle, own bool) {
	if l.Base() == "" {
		return t.bundle("root"), true
	}
	if b := l.nearest(t); b != nil {
		return b, true
	}
	return cmp.Or(l.Default.nearest(t), t.bundle("root")), false
}

func (l Locale) get(t *tree, path string) string {
	b, _ := l.open(t)
	return b.get(path)
}

// nearest returns nil rather than a bundle in another script, or the root that nothing leads to.
func (id ID) nearest(t *tree) *bundle {
	for script := id.Script; ; {
		name := id.Base()
		if b := t.bundle(name); b != nil {
			return b
		}
		switch parent := customs.get("parent/" + name); {
		case id.Variant != "":
			id.Variant = truncate(id.Variant)
		case parent == "root":
			return t.bundle(parent)
		case parent != "":
			id, _ = Parse(parent)
		case id.Script == "" && id.Region == "":
			return nil
		case id.Script == "":
			id.Script, id.Region = cmp.Or(script, id.usualScript()), ""
		case id.Script == id.usualScript():
			id.Script = ""
		case id.Region != "":
			id.Region = ""
		default:
			return nil
		}
	}
}

func (id ID) usualScript() string {
	key := "script/" + id.Language
	return cmp.Or(customs.get(key+"_"+id.Region), customs.get(key), "Latn")
}

func (id ID) likelyRegion() string {
	if id.Region != "" {
		return id.Region
	}
	key := "region/" + cmp.Or(id.Language, "und")
	return cmp.Or(codes.get(key+"_"+id.Script), codes.get(key))
}

// chosenRegion is the region whose customs a keyword asks for, or "".
func (id ID) chosenRegion() string {
	region, ok := strings.CutSuffix(strings.ToUpper(id.Keywords["rg"]), "ZZZZ")
	if !ok || len(region) != 2 {
		return ""
	}
	return region
}

const world = "001"

// custom returns what id's region prefers.
func (id ID) custom(kind string) string {
	region := cmp.Or(id.chosenRegion(), id.likelyRegion())
	return cmp.Or(customs.get(kind+"/"+region), customs.get(kind+"/"+world))
}

// UsesUSUnits reports whether people measure in America's customary units.
func (id ID) UsesUSUnits() bool { return id.custom("units") == "US" }

// IsRightToLeft tells the direction of writing.
func (l Locale) IsRightToLeft() bool { return l.get(&numbers, "layout/characters") == "right-to-left" }
