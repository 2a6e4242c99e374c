package compare

import (
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/listing/read"
)

// group is the listings of one name and tier.
type group struct {
	name, tier string
	base, new  []*read.Listing
}

func groupListings(base, new []*read.Listing) (groups []*group) {
	index := make(map[[2]string]*group, len(base))
	of := func(l *read.Listing) *group {
		key := [2]string{l.Name, l.Tier}
		if index[key] == nil {
			index[key] = &group{name: l.Name, tier: l.Tier}
			groups = append(groups, index[key])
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
	return groups
}

// joinCompilers pairs the listings that two compilers made of one method, which
// have different tiers and may spell its signature differently.
func joinCompilers(groups []*group) []*group {
	formats := map[read.Format]bool{}
	for _, g := range groups {
		formats[g.any().Format] = true
	}
	if delete(formats, read.Text); len(formats) < 2 {
		return groups
	}
	stem := func(g *group) string { name, _, _ := strings.Cut(g.name, "("); return name }
	for _, key := range []func(*group) string{
		func(g *group) string { return g.name + g.level() },
		func(g *group) string { return stem(g) + g.level() },
		stem,
	} {
		waiting := map[string][]*group{}
		for _, g := range slices.Backward(groups) { // the last compilation is the best
			if len(g.base) == 0 {
				waiting[key(g)] = append(waiting[key(g)], g)
			}
		}
		for _, g := range slices.Backward(groups) {
			if others := waiting[key(g)]; len(g.new) == 0 && len(g.base) > 0 && len(others) > 0 && g.join(others[0]) {
				waiting[key(g)] = others[1:]
			}
		}
		groups = slices.DeleteFunc(groups, func(g *group) bool { return len(g.base)+len(g.new) == 0 })
	}
	if len(groups) == 2 && len(groups[0].new) == 0 && len(groups[1].base) == 0 && groups[0].join(groups[1]) {
		return groups[:1]
	}
	return groups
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

func (g *group) join(other *group) bool {
	a, b := g.any().Format, other.any().Format
	if a == b || a == read.Text || b == read.Text {
		return false
	}
	g.tier += " → " + other.tier
	g.new, other.new = other.new, nil
	return true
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
