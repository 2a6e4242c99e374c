package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/listing/read"
)

// group is the listings of one name and tier, or those of two that have been joined.
type group struct {
	name, tier, newName, newTier string
	base, new                    []*read.Listing
}

// groups may have members that joining has left empty.
type groups []*group

func groupListings(base, new []*read.Listing) (all groups) {
	index := make(map[[2]string]*group, len(base))
	of := func(l *read.Listing) *group {
		key := [2]string{l.Name, l.Tier}
		if index[key] == nil {
			index[key] = &group{name: l.Name, tier: l.Tier, newName: l.Name, newTier: l.Tier}
			all = append(all, index[key])
		}
		return index[key]
	}
	for _, l := range base {
		g := of(l)
		g.base = append(g.base, l)
	}
	for _, l := range new {
		g := of(l)
		g.new = append(g.new, l)
	}
	return all
}

// code returns the groups that have listings, and not plain text.
func (all groups) code() groups {
	return slices.DeleteFunc(slices.Clone(all), func(g *group) bool { return len(g.base)+len(g.new) == 0 || g.any().Format == read.Text })
}

// joinNamed makes a pair that the user chose. What either was paired with before is left alone on its side.
func (all *groups) joinNamed(pair [2]string) error {
	base, err := all.named(pair[0], "the base", func(g *group) []*read.Listing { return g.base })
	if err != nil {
		return err
	}
	new, err := all.named(pair[1], "the new side", func(g *group) []*read.Listing { return g.new })
	if err != nil || base == new {
		return err
	}
	if len(base.new) > 0 {
		*all = append(*all, &group{base.newName, base.newTier, base.newName, base.newTier, nil, base.new})
	}
	base.join(new)
	return nil
}

func (all groups) named(text, side string, listings func(*group) []*read.Listing) (*group, error) {
	name, tier := read.SplitTitle(text)
	pattern := listing.ParsePattern(name)
	var found groups
	for _, g := range all.code() {
		if len(listings(g)) == 0 {
			continue
		}
		l := listings(g)[0]
		if l.Title() == text {
			return g, nil
		}
		if pattern.Matches(l.Name) && (tier == "" || strings.EqualFold(tier, l.Tier)) {
			found = append(found, g)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("%s has no method %s to pair", side, text)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%s has %d methods that match %s, such as %s and %s", side, len(found), text, listings(found[0])[0].Title(), listings(found[1])[0].Title())
}

// joinCompilers pairs the listings that two compilers made of one method, which
// have different tiers and may spell its signature differently.
func (all groups) joinCompilers() {
	stem := func(g *group) string { name, _, _ := strings.Cut(g.name, "("); return name }
	for _, key := range []func(*group) string{
		func(g *group) string { return g.name + g.level() },
		func(g *group) string { return stem(g) + g.level() },
		stem,
	} {
		waiting, code := map[string][]*group{}, all.code()
		slices.Reverse(code) // the last compilation is the best
		for _, g := range code {
			if len(g.base) == 0 {
				waiting[key(g)] = append(waiting[key(g)], g)
			}
		}
		for _, g := range code {
			if len(g.new) > 0 || len(g.base) == 0 {
				continue
			}
			if others := waiting[key(g)]; len(others) > 0 && g.any().Format != others[0].any().Format {
				g.join(others[0])
				waiting[key(g)] = others[1:]
			}
		}
	}
}

// joinOnlyTwo pairs the methods of two sides that have one each, whatever they are called.
func (all groups) joinOnlyTwo() {
	if code := all.code(); len(code) == 2 && len(code[0].new) == 0 && len(code[1].base) == 0 {
		code[0].join(code[1])
	}
}

func (g *group) any() *read.Listing {
	if len(g.base) > 0 {
		return g.base[0]
	}
	return g.new[0]
}

// level says what sort of tier g has, in no compiler's own words.
func (g *group) level() string {
	switch tier := strings.ToLower(g.tier); {
	case strings.Contains(tier, "osr"):
		return " replacing"
	case strings.Contains(tier, "tier0"), strings.Contains(tier, "minopts"), strings.Contains(tier, "baseline"):
		return " quick"
	}
	return " optimized"
}

// join gives g the new side of other.
func (g *group) join(other *group) {
	g.newName, g.newTier, g.new = other.newName, other.newTier, other.new
	other.newName, other.newTier, other.new = other.name, other.tier, nil
}

// pairs matches the listings of a method that was compiled more than once: by
// the strongest likeness that they have, and then in order.
func (g *group) pairs() []Pair {
	if len(g.base) == 1 && len(g.new) == 1 {
		return []Pair{{Base: g.base[0], New: g.new[0]}}
	}
	type likeness struct {
		text  string
		bytes int
	}
	pairs, rest := make([]Pair, len(g.base)), slices.Clone(g.new)
	for i, l := range g.base {
		pairs[i].Base = l
	}
	for _, key := range []func(*read.Listing) likeness{
		func(l *read.Listing) likeness { return likeness{text: l.Text} },
		func(l *read.Listing) likeness { return likeness{l.File.Name, l.Metrics.Bytes()} },
		func(l *read.Listing) likeness { return likeness{text: l.File.Name} },
		func(*read.Listing) likeness { return likeness{} },
	} {
		waiting := map[likeness][]int{}
		for i, l := range rest {
			waiting[key(l)] = append(waiting[key(l)], i)
		}
		for i := range pairs {
			if p := &pairs[i]; p.New == nil {
				if queue := waiting[key(p.Base)]; len(queue) > 0 {
					p.New, rest[queue[0]], waiting[key(p.Base)] = rest[queue[0]], nil, queue[1:]
				}
			}
		}
		rest = slices.DeleteFunc(rest, func(l *read.Listing) bool { return l == nil })
	}
	for _, l := range rest {
		pairs = append(pairs, Pair{New: l})
	}
	return pairs
}
