package importer

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ilk/ilk/internal/cil"
)

const (
	maxClauses = 0xFFFF
	// maxZoneDepth bounds the walks from a block out through the zones around it.
	maxZoneDepth = 1024
)

// span is a range of IL offsets.
type span struct{ start, end int }

func (s span) has(offset int) bool { return s.start <= offset && offset < s.end }
func (s span) covers(t span) bool  { return s.start <= t.start && t.end <= s.end }

type zoneKind uint8

const (
	tryZone zoneKind = iota
	handlerZone
	filterZone
)

// A zone is a try, handler or filter. Zones form a tree, in which the clauses
// that protect the same range share one try.
type zone struct {
	span
	kind   zoneKind
	depth  int32
	clause *clause // of a try, the first to be tried
	parent *zone
	// try and handler are the innermost of each kind, counting this zone. A filter counts as a handler.
	try, handler *clause
}

// nestClauses makes the tree of zones and links each clause to the next. It requires that a
// clause lies, as a whole, within one zone or outside all, and that no filter holds one.
func (im *grapher) nestClauses() {
	for i := range im.clauses {
		c := &im.clauses[i]
		im.zones = append(im.zones, zone{span: c.try, kind: tryZone, clause: c}, zone{span: c.handler, kind: handlerZone, clause: c})
		if c.Kind == cil.ClauseFilter {
			im.zones = append(im.zones, zone{span: c.filter, kind: filterZone, clause: c})
		}
	}
	slices.SortFunc(im.zones, func(a, b zone) int {
		return cmp.Or(a.start-b.start, b.end-a.end, a.clause.index-b.clause.index)
	})
	sorted := im.zones
	im.zones = im.zones[:0]
	var open *zone
	var last *clause // of the zone before
	for _, z := range sorted {
		for open != nil && open.end <= z.start {
			open = open.parent
		}
		c := z.clause
		if open != nil && open.span == z.span && open.kind == tryZone && z.kind == tryZone {
			im.placeClause(c, open.parent, z.start)
			last.outer = c
		} else {
			im.zones = append(im.zones, im.placeZone(z, open))
			open = &im.zones[len(im.zones)-1]
		}
		if last = c; z.kind == tryZone && c.within != nil {
			c.outer = c.within.try
		}
	}
}

// placeZone returns z as a child of parent, which may be nil.
func (im *grapher) placeZone(z zone, parent *zone) zone {
	if z.parent = parent; parent != nil {
		if parent.span == z.span || !parent.covers(z.span) || parent.kind == filterZone {
			im.failNesting(z.clause, parent.clause, z.start)
		}
		if z.depth = parent.depth + 1; z.depth == maxZoneDepth {
			im.pos.ILOffset = int32(z.start)
			im.fail("exception clauses are nested more than %d deep", maxZoneDepth)
		}
		z.try, z.handler = parent.try, parent.handler
		parent.clause.holdsClause = parent.clause.holdsClause || parent.kind == handlerZone
	}
	im.placeClause(z.clause, parent, z.start)
	if z.kind == tryZone {
		z.try = z.clause
	} else {
		z.handler = z.clause
	}
	return z
}

// placeClause notes the zone around one of c's own, which must be the same for them all.
func (im *grapher) placeClause(c *clause, within *zone, offset int) {
	if c.placed && c.within != within {
		im.failNesting(c, cmp.Or(within, c.within).clause, offset)
	}
	c.within, c.placed = within, true
}

func (im *grapher) failNesting(c, d *clause, offset int) {
	im.pos.ILOffset = int32(offset)
	im.fail("exception clauses %d and %d are not properly nested", min(c.index, d.index), max(c.index, d.index))
}

// zoneAt returns the innermost zone that has an offset, or nil.
func (im *grapher) zoneAt(offset int) *zone {
	after := sort.Search(len(im.zones), func(i int) bool { return im.zones[i].start > offset })
	if after == 0 {
		return nil
	}
	z := &im.zones[after-1]
	for z != nil && !z.has(offset) {
		z = z.parent
	}
	return z
}

func (im *grapher) placeInClauses(b *ilBlock) {
	if z := im.zoneAt(b.start); z != nil {
		b.try, b.handler, b.inFilter = z.try, z.handler, z.kind == filterZone
	}
}

// checkTransfer rejects an edge that enters or leaves a zone as it must not.
func (im *grapher) checkTransfer(from, to int, leaving bool) {
	for z := im.zoneAt(to); z != nil && !z.has(from); z = z.parent {
		switch {
		case z.kind != tryZone:
			im.fail("control enters a handler or filter, at IL_%04x, without an exception", to)
		case to != z.start && (!leaving || !im.inHandlerOf(z.span, from)):
			im.fail("control enters the middle of a try block, at IL_%04x", to)
		case len(im.stack) != 0:
			im.fail("the stack is not empty on entry to the try block at IL_%04x", to)
		}
	}
	for z := im.zoneAt(from); z != nil && !z.has(to); z = z.parent {
		switch {
		case z.kind == tryZone && !leaving:
			im.fail("control leaves a try block without leave")
		case z.kind == filterZone, z.kind == handlerZone && (z.clause.unwinds() || !leaving):
			im.fail("control leaves a handler or filter by the wrong instruction")
		}
	}
}

func (im *grapher) inHandlerOf(try span, offset int) bool {
	return im.handlerAround(offset, func(c *clause) bool { return c.try == try }) != nil
}

// handlerAround returns the innermost wanted clause whose handler has an offset, or nil.
func (im *grapher) handlerAround(offset int, wanted func(*clause) bool) *clause {
	for z := im.zoneAt(offset); z != nil; z = z.parent {
		if z.kind == handlerZone && wanted(z.clause) {
			return z.clause
		}
	}
	return nil
}
