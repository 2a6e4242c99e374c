package heap

import (
	"math/bits"
	"slices"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	// denseBytes is how much of a region must be live for it to be left as it is.
	denseBytes = regionBytes * 7 / 8
	// leastShare is how many regions are worth a worker of their own.
	leastShare = 16
)

// A compactor is a blocking collection, once it has marked. There is a mark for every
// live word, so an object's destination is its card's target plus a count of bits.
// Objects can therefore be moved and updated in one pass, over their own regions.
type compactor struct {
	*Heap
	staying []native.Addr
	demoted []native.Addr // some of those
	groups  []*slideGroup
}

// A slideGroup is regions whose objects slide together, apart from all others.
type slideGroup struct {
	sources []native.Addr // by rising address
	targets []cursor      // the regions that they move to, and how far each is filled
}

// collectAll returns the bytes that survive.
func (h *Heap) collectAll(roots Roots) int {
	began, before := time.Now(), h.oldBytes()
	h.markAll(roots)
	h.young, h.oldGaps, h.fixed = h.young[:0], gapList{}, [2]fixedSpace{}
	h.bytesIn[EdenSpace], h.bytesIn[SurvivorSpace], h.bytesIn[OldSpace] = 0, 0, 0
	c := &compactor{Heap: h}
	c.sortRegions()
	c.demote()
	inParallel(c.groups, c.plan)
	h.updateRoots(c)
	inParallel(shares(c.staying), c.update)
	inParallel(c.groups, c.slide)
	c.finish()

	h.youngRun = 0
	h.isLate.Store(false)
	h.resizeOld(h.oldBytes(), before, 0)
	h.trim(h.spareRegions(), h.committedRegions)
	h.noteCycle(time.Since(began), before-h.oldBytes())
	return h.oldBytes()
}

func (h *Heap) markAll(roots Roots) {
	for i := range h.regions {
		if h.regions[i].space != freeSpace {
			*traitsOf(h.regionStart(i)) = condemned
		}
	}
	f := &h.finalizers
	f.young, f.old, f.aged = append(f.old, f.young...), nil, 0
	h.gatherRoots(roots, allRoots)
	t := h.newTrace(condemned)
	if h.visitor.units != nil {
		t.traits |= native.InUnit
	}
	t.addObjects(h.visitor.pins)
	h.traceRoots(t)
	if h.visitor.units != nil {
		h.visitor.units.Conclude()
	}
}

// shares divides regions among the workers.
func shares(regions []native.Addr) [][]native.Addr {
	return slices.Collect(slices.Chunk(regions, max(len(regions)/usableWorkers()+1, leastShare)))
}

// sortRegions frees the dead regions and picks the sources, which alone remain condemned.
func (c *compactor) sortRegions() {
	var sources []native.Addr
	for i := range c.regions {
		base, r := c.regionStart(i), &c.regions[i]
		if r.space == freeSpace {
			continue
		}
		c.youngCards.clean(base)
		if r.space.isFixed() {
			dead, plain := c.forgetFixed(base)
			c.bytesIn[r.space] -= dead
			c.plainBytes -= plain
			c.staying, *traitsOf(base) = append(c.staying, base), oldTraits
			continue
		}
		r.live = c.marks.count(base, r.top) * wordBytes
		c.bytesIn[OldSpace] += r.live
		switch {
		case r.live == 0:
			c.releaseRegion(base)
		case r.pinned || r.live >= denseBytes && !c.config.Stress:
			c.staying, *traitsOf(base) = append(c.staying, base), oldTraits
		default:
			sources = append(sources, base)
		}
	}
	for _, share := range shares(sources) {
		c.groups = append(c.groups, &slideGroup{sources: share})
	}
}

// plan gives each card of the sources its target. The objects that start in one card stay together.
func (c *compactor) plan(g *slideGroup) {
	// Sliding leaves the lowest objects where they are, which would hide stale pointers.
	elsewhere := c.config.Stress && len(c.groups) == 1 && c.freeRegions() > 2*len(g.sources)
	to := &cursor{}
	for _, base := range g.sources {
		top := c.regionOf(base).top
		for first := c.marks.next(base, top); first < top; {
			size, next := 0, first
			for next < top && next/cardBytes == first/cardBytes {
				n := abi.SizeOf(next)
				size += n
				next = c.marks.next(next.Add(n), top)
			}
			if !to.fits(size) {
				var target native.Addr
				if elsewhere {
					target = c.takeRegions(1, OldSpace)
				} else {
					target = g.sources[len(g.targets)]
				}
				g.targets = append(g.targets, wholeRegion(target))
				to = &g.targets[len(g.targets)-1]
			}
			*c.targetOf(first) = to.next - c.liveBefore(first)
			to.next = to.next.Add(size)
			first = next
		}
	}
}

// liveBefore returns the marked bytes before o in its card.
func (l *layout) liveBefore(o abi.Object) native.Addr {
	return native.Addr(bits.OnesCount64(*l.marks.card(o)&(1<<wordInCard(o)-1)) * wordBytes)
}

func (c *compactor) destination(o abi.Object) abi.Object { return *c.targetOf(o) + c.liveBefore(o) }

// redirect updates the slots on a stack, or marks their cards if they refer to demoted objects. It empties the stack.
func (c *compactor) redirect(stack []native.Addr) []native.Addr {
	for _, slot := range stack {
		if o := slot.Load(); isCondemned(o) {
			slot.Store(c.destination(o))
		} else if !hasTrait(slot, native.Young) {
			c.youngCards.mark(slot)
		}
	}
	return stack[:0]
}

// settle records an object where it will stay, and updates it.
func (c *compactor) settle(stack []native.Addr, o abi.Object) []native.Addr {
	c.starts.set(o)
	switch table := abi.TableOf(o); {
	case table.Flags&abi.FlagHasRefs == 0 || len(c.groups)+len(c.demoted) == 0:
		return stack
	case hasSimpleRefs(table):
		return c.redirect(pushWords(stack, condemned|native.Young, o, table.RefBits, table.RefWords))
	default:
		return c.redirect(pushSlots(stack, condemned|native.Young, o, table, everywhere))
	}
}

// update forgets the dead objects of regions that stay, and updates the others.
func (c *compactor) update(regions []native.Addr) {
	var stack []native.Addr
	for _, base := range regions {
		r := c.regionOf(base)
		if r.space.isFixed() {
			stack = c.redirect(c.pushRange(stack, condemned|native.Young, cursor{base, base + regionBytes}))
			continue
		}
		c.forgetObjects(base)
		for o := c.marks.next(base, r.top); o < r.top; o = c.marks.next(o.Add(abi.SizeOf(o)), r.top) {
			stack = c.settle(stack, o)
		}
	}
}

// slide moves and updates the objects of the sources.
func (c *compactor) slide(g *slideGroup) {
	var stack []native.Addr
	for _, base := range g.sources {
		c.forgetObjects(base)
		top := c.regionOf(base).top
		for o := c.marks.next(base, top); o < top; {
			size, moved := abi.SizeOf(o), c.destination(o)
			moveObject(moved, o, size)
			stack = c.settle(stack, moved)
			o = c.marks.next(o.Add(size), top)
		}
	}
}

// finish erases the marks, and frees the gaps and the sources that were emptied.
func (c *compactor) finish() {
	var place sweepPlace
	for _, base := range c.staying {
		r := c.regionOf(base)
		switch {
		case r.space.isFixed():
			c.sweepFixed(base, &place)
		case hasTrait(base, native.Young):
			c.finishDemoted(base, &place)
		case r.live < denseBytes:
			c.setSpace(base, OldSpace)
			c.sweepOld(base, c.findGaps(base, &place), place.gaps)
			r.heldUntil = c.epoch + pinnedEpochs
		default:
			c.setSpace(base, OldSpace)
			clear(c.marks.cards(base, r.top))
		}
		r.pinned = false
	}
	c.closeGap(&place)
	for _, g := range c.groups {
		c.finishGroup(g)
	}
}

func (c *compactor) finishGroup(g *slideGroup) {
	for _, base := range g.sources {
		clear(c.marks.cards(base, c.regionOf(base).top))
	}
	for _, to := range g.targets {
		base := to.limit - regionBytes
		c.setSpace(base, OldSpace)
		r := c.regionOf(base)
		r.top, r.live = to.next, int(to.next-base)-abi.HeaderBytes
		c.oldGaps.add(to, minOldGapBytes)
	}
	for _, base := range g.sources {
		if isCondemned(base) {
			c.releaseRegion(base)
		}
	}
}
