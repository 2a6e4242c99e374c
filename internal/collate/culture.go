package collate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ilk/ilk/internal/collate/layout"
)

// A locale has what CLDR says of collation for one name. It inherits from the name without its last part.
type locale struct {
	name, alias, parent string
	preferred           string // the tailoring to use if none is asked for
	tailorings          []tailoring
}

// A tailoring is an order, given by how it differs from the root's.
type tailoring struct {
	name       string
	start, end int // of its rules in the file
	version    uint32
	flags      flags
	moves      []move
}

// A Culture has the collators of one locale.
type Culture struct {
	tailoring *tailoring
	settings  settings
	collators [AllOptions + 1]atomic.Pointer[Collator]
}

// Open returns the culture for a name such as "sv-SE" or "de@collation=phonebook;colnumeric=yes". One that CLDR does
// not know has the root's order.
func Open(name string) (*Culture, error) {
	name, list, _ := strings.Cut(name, "@")
	keywords := map[string]string{}
	for keyword := range strings.SplitSeq(strings.ToLower(list), ";") {
		key, value, _ := strings.Cut(keyword, "=")
		keywords[key] = value
	}
	chain := lineage(strings.ReplaceAll(name, "-", "_"))
	preferred := chain[slices.IndexFunc(chain, func(l *locale) bool { return l.preferred != "" })].preferred
	t := cmp.Or(findTailoring(chain, keywords["collation"]), findTailoring(chain, preferred))
	c := &Culture{tailoring: t, settings: t.settings()}
	for key, value := range keywords {
		if !c.settings.set(key, value) {
			return nil, fmt.Errorf("ilk does not support the collation setting '%s=%s' of the culture '%s'", key, value, name)
		}
	}
	return c, nil
}

// lineage lists the locales that a name inherits from, the root last.
func lineage(name string) (chain []*locale) {
	for {
		i := slices.IndexFunc(locales[:], func(l locale) bool { return strings.EqualFold(l.name, name) })
		next := cmp.Or(name[:max(strings.LastIndexByte(name, '_'), 0)], "root")
		if i >= 0 {
			chain, next = append(chain, &locales[i]), cmp.Or(locales[i].alias, locales[i].parent, next)
		}
		if name == "root" {
			return chain
		}
		name = next
	}
}

func findTailoring(chain []*locale, name string) *tailoring {
	for _, l := range chain {
		if i := slices.IndexFunc(l.tailorings, func(t tailoring) bool { return t.name == name }); i >= 0 {
			return &l.tailorings[i]
		}
	}
	return nil
}

func (t *tailoring) settings() settings { return settings{t.flags, layout.Tertiary, t.moves} }

// set applies a keyword of a locale's name. It reports false for one that concerns collation and is not supported.
func (s *settings) set(key, value string) bool {
	choose := func(among flags, choices map[string]flags) bool {
		chosen, known := choices[value]
		s.flags = s.flags&^among | chosen
		return known
	}
	toggle := func(f flags) bool { return choose(f, map[string]flags{"yes": f, "no": 0}) }
	switch key {
	case "colnumeric":
		return toggle(numeric)
	case "colbackwards":
		return toggle(backwardAccents)
	case "colcaselevel":
		return toggle(caseLevel)
	case "colnormalization":
		return toggle(normalizing)
	case "colalternate":
		return choose(shifted, map[string]flags{"shifted": shifted, "non-ignorable": 0})
	case "colcasefirst":
		return choose(upperFirst|lowerFirst, map[string]flags{"upper": upperFirst, "lower": lowerFirst, "no": 0})
	case "colstrength":
		s.strength = layout.Level(1 + slices.Index([]string{"primary", "secondary", "tertiary"}, value))
		return s.strength != 0
	case "collation":
		return !strings.HasPrefix(value, "search")
	}
	return key != "colreorder" && key != "kv"
}

// Version returns ICU's version of the culture's order, which changes with the data.
func (c *Culture) Version() uint32 {
	if t := c.tailoring; t.start == t.end && t.flags == 0 && t.moves == nil {
		return t.version & 0xFFFF // only the root's part
	}
	return c.tailoring.version
}

// Collator returns the culture's collator for the options. The first use of a tailoring builds its table.
func (c *Culture) Collator(options Options) *Collator {
	slot := &c.collators[options&AllOptions]
	if slot.Load() == nil {
		slot.Store(c.newCollator(options & AllOptions))
	}
	return slot.Load()
}
