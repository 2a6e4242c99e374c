package codecache

import (
	"encoding/binary"
	"maps"
	"slices"
)

// Facts are what a block's records assume: the content of some assemblies, and which others each refers to.
// Code can depend only on the core library, and on what references lead to from the assemblies in its key.
type facts map[uint32]*fact

type fact struct {
	assembly   *assembly // nil if its ID is another's here
	sum        uint64
	references []uint32
	holds      bool // and so do the facts of all that it leads to
}

// reach visits the facts that id leads to, until one is missing or refused.
func (f facts) reach(id uint32, seen map[uint32]bool, accept func(uint32, *fact) bool) bool {
	if seen[id] {
		return true
	}
	seen[id] = true
	return f[id] != nil && accept(id, f[id]) && !slices.ContainsFunc(f[id].references, func(next uint32) bool { return !f.reach(next, seen, accept) })
}

// hold reports whether a record's assumptions are true in this runtime.
func (f facts) hold(roots reader, here *assemblies) bool {
	for len(roots) > 0 {
		id := roots.uint32()
		if f[id] != nil && f[id].holds {
			continue
		}
		seen := map[uint32]bool{}
		if !f.reach(id, seen, func(_ uint32, x *fact) bool { return x.assembly != nil && here.digest(x.assembly) == x.sum }) {
			return false
		}
		for id := range seen {
			f[id].holds = true
		}
	}
	return true
}

// observe returns the facts of the loaded assemblies whose references all went by name.
func observe(here *assemblies) facts {
	f := facts{}
	for _, m := range here.loader.Modules() {
		a := here.of(m)
		if a == nil {
			continue
		}
		if targets, byName := here.references(m); byName {
			f[a.id] = &fact{assembly: a}
			for _, target := range targets {
				f[a.id].references = append(f[a.id].references, target.id)
			}
		}
	}
	return f
}

// A gathering collects the facts behind the records of one source.
type gathering struct {
	from, into facts
	complete   map[uint32]bool // by root: whether from knows all that it leads to
}

// add copies the facts behind a record, and reports whether there are any to be had.
func (g *gathering) add(roots reader) bool {
	for len(roots) > 0 {
		id := roots.uint32()
		complete, known := g.complete[id]
		if !known {
			seen := map[uint32]bool{}
			complete = g.from.reach(id, seen, func(uint32, *fact) bool { return true })
			g.complete[id] = complete
			if complete {
				g.copy(seen)
			}
		}
		if !complete {
			return false
		}
	}
	return true
}

func (g *gathering) copy(ids map[uint32]bool) {
	for id := range ids {
		if g.into[id] == nil {
			g.into[id] = &fact{assembly: g.from[id].assembly}
		}
		merged := slices.Concat(g.into[id].references, g.from[id].references)
		slices.Sort(merged)
		g.into[id].references = slices.Compact(merged)
	}
}

func (f facts) encode(here *assemblies) (b []byte) {
	for _, id := range slices.Sorted(maps.Keys(f)) {
		b = binary.LittleEndian.AppendUint32(b, id)
		b = binary.LittleEndian.AppendUint64(appendCounted(b, f[id].assembly.name), here.digest(f[id].assembly))
		b = appendNumber(b, len(f[id].references))
		for _, target := range f[id].references {
			b = binary.LittleEndian.AppendUint32(b, target)
		}
	}
	return b
}

func readFacts(r reader, here *assemblies) facts {
	f := facts{}
	for len(r) > 0 {
		id := r.uint32()
		f[id] = &fact{assembly: here.named(string(r.counted())), sum: r.uint64()}
		for range r.number() {
			f[id].references = append(f[id].references, r.uint32())
		}
	}
	return f
}
