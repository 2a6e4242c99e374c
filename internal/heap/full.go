package heap

import (
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	// denseBytes is how much of a region must be live for it to be left as it is.
	denseBytes = regionBytes * 7 / 8
	// keptWorkBytes of the work space stay in memory between collections.
	keptWorkBytes = 256 << 10
)

// A compactor is a full collection. Marking sets a bit for every live word, so
// an object's destination is its card's target plus a count of bits. Objects
// can therefore be moved and updated in one pass, over their own regions.
type compactor struct {
	*Heap
	unscanned []abi.Object  // huge objects that are marked
	sources   []native.Addr // the regions whose objects move, by rising address
	targets   []cursor      // the regions that they move to, and how far each is filled
}

func (h *Heap) collectFull(roots Roots) {
	for i := range h.regions {
		if h.regions[i].kind != freeRegion {
			*generationOf(h.regionStart(i)) = condemned
		}
	}
	h.gatherRoots(roots, true)
	c := &compactor{Heap: h}
	for _, o := range h.visitor.pins {
		c.keep(o)
	}
	h.traceRoots(c, true)

	oldBefore := h.oldObjectBytes
	h.young, h.promotion, h.gaps, h.oldObjectBytes = h.young[:0], cursor{}, gapList{}, 0
	staying := c.sortRegions()
	c.plan()
	h.updateRoots(c, true)
	for _, base := range staying {
		c.sweep(base)
	}
	c.slide()
	c.finish(staying)

	h.stats.LiveBytes = h.oldObjectBytes
	h.resizeOld(oldBefore)
}

func (c *compactor) survives(o abi.Object) bool {
	if !c.Contains(o) {
		return c.visitor.units.Reached(o)
	}
	return c.livenessOf(o).words>>wordInCard(o)&1 != 0
}

func (c *compactor) keep(o abi.Object) {
	c.mark(c.pushRoot(o))
	// Scanning these piecemeal keeps the stack small.
	for n := len(c.unscanned); n > 0; n = len(c.unscanned) {
		o := c.unscanned[n-1]
		c.unscanned = c.unscanned[:n-1]
		for lo, end := o, o.Add(abi.SizeOf(o)); lo < end; lo += regionBytes {
			c.mark(pushSlots(c.workSpace, o, abi.TableOf(o), lo, lo+regionBytes))
		}
	}
}

// mark marks all that the stacked slots reach.
func (c *compactor) mark(top native.Addr) {
	for top != c.workSpace {
		top -= wordBytes
		o := top.Load().Load()
		if !c.Contains(o) {
			c.visitor.reachUnit(o)
			continue
		}
		card, bit := c.livenessOf(o), wordInCard(o)
		if card.words>>bit&1 != 0 {
			continue
		}
		table := abi.TableOf(o)
		if table.Flags&(abi.FlagCollectible|abi.FlagHoldsCode) != 0 {
			c.visitor.reachUnitsOf(o, table)
		}
		size := int(table.BaseSize)
		if table.Flags&abi.FlagHasComponentSize != 0 {
			size = table.SizeFor(abi.Length(o))
		}
		if words := uint(size) / wordBytes; bit+words < 64 {
			card.words |= (1<<(words%64) - 1) << bit
		} else if size+abi.HeaderBytes <= regionBytes {
			c.markWords(o, size)
		} else {
			card.words |= 1 << bit
			c.unscanned = append(c.unscanned, o)
			continue
		}
		switch {
		case table.Flags&abi.FlagHasRefs == 0:
		case hasSimpleRefs(table):
			top = pushWords(top, o, table.RefBits, table.RefWords)
		default:
			top = pushSlots(top, o, table, 0, everywhere)
		}
	}
}

func (c *compactor) markWords(o abi.Object, size int) {
	end := o.Add(size)
	for card := o &^ (cardBytes - 1); card < end; card += cardBytes {
		c.livenessOf(card).words |= clip(^uint64(0), card, o, end)
	}
}

func (c *compactor) cardsOf(base native.Addr) []cardLiveness {
	return native.Slice[cardLiveness](native.AddrOf(c.livenessOf(base)), cardsIn(base, c.regionOf(base).top))
}

// nextMarked returns the first marked object from addr, which is not inside one, up to end, or 0.
func (c *compactor) nextMarked(addr, end native.Addr) abi.Object {
	for ; addr < end; addr = addr&^(cardBytes-1) + cardBytes {
		if words := c.livenessOf(addr).words >> wordInCard(addr); words != 0 {
			return addr.Add(bits.TrailingZeros64(words) * wordBytes)
		}
	}
	return 0
}

// sortRegions frees the dead regions and picks the sources, which alone remain
// condemned. It returns the other regions.
func (c *compactor) sortRegions() (staying []native.Addr) {
	for i := range c.regions {
		base, r := c.regionStart(i), &c.regions[i]
		if r.kind == freeRegion {
			continue
		}
		c.cleanCards(base)
		live := c.liveBytes(base)
		c.oldObjectBytes += live
		switch {
		case live == 0:
			c.releaseRegion(base)
		case r.kind == hugeRegion || r.kind == fixedRegion || r.pinned || live >= denseBytes && !c.config.Stress:
			*generationOf(base) = native.Old
			staying = append(staying, base)
		default:
			c.sources = append(c.sources, base)
		}
		r.pinned = false
	}
	return staying
}

func (c *compactor) cleanCards(base native.Addr) {
	if dirty := native.At[uint8](c.dirtyRegions + base>>native.RegionShift); *dirty != 0 {
		*dirty = 0
		clear(native.AddrOf(c.cardOf(base)).Bytes(regionBytes / cardBytes))
	}
}

func (c *compactor) liveBytes(base native.Addr) (total int) {
	if r := c.regionOf(base); r.kind == hugeRegion {
		if !c.survives(r.owner) {
			return 0
		}
		return int(r.top - max(base, r.owner))
	}
	for _, card := range c.cardsOf(base) {
		total += bits.OnesCount64(card.words) * wordBytes
	}
	return total
}

// plan gives each card of the sources its target. The objects that start in one
// card stay together.
func (c *compactor) plan() {
	// Sliding leaves the lowest objects where they are, which would hide stale pointers.
	elsewhere := c.config.Stress && c.freeRegions() > 2*len(c.sources)
	to := &cursor{}
	for _, base := range c.sources {
		top := c.regionOf(base).top
		for first := c.nextMarked(base, top); first != 0; {
			size, next := 0, first
			for next != 0 && next/cardBytes == first/cardBytes {
				n := abi.SizeOf(next)
				size += n
				next = c.nextMarked(next.Add(n), top)
			}
			if !to.fits(size) {
				var target native.Addr
				if elsewhere {
					target = c.takeRegions(1, oldRegion)
				} else {
					target = c.sources[len(c.targets)]
				}
				c.targets = append(c.targets, wholeRegion(target))
				to = &c.targets[len(c.targets)-1]
			}
			card := c.livenessOf(first)
			card.target = to.next - card.bytesBefore(first)
			to.next = to.next.Add(size)
			first = next
		}
	}
}

func (l *cardLiveness) bytesBefore(o abi.Object) native.Addr {
	return native.Addr(bits.OnesCount64(l.words&(1<<wordInCard(o)-1)) * wordBytes)
}

func (c *compactor) destination(o abi.Object) abi.Object {
	if !isCondemned(o) {
		return o
	}
	card := c.livenessOf(o)
	return card.target + card.bytesBefore(o)
}

// updateSlots redirects the slots of o from lo up to hi.
func (c *compactor) updateSlots(o abi.Object, lo, hi native.Addr) {
	top := c.workSpace
	switch table := abi.TableOf(o); {
	case table.Flags&abi.FlagHasRefs == 0:
	case hasSimpleRefs(table):
		top = pushWords(top, o, table.RefBits, table.RefWords)
	default:
		top = pushSlots(top, o, table, lo, hi)
	}
	for p := c.workSpace; p < top; p += wordBytes {
		slot := p.Load()
		slot.Store(c.destination(slot.Load()))
	}
}

// sweep updates the live objects of a region that stays, and forgets the dead.
func (c *compactor) sweep(base native.Addr) {
	r := c.regionOf(base)
	if r.kind == hugeRegion {
		c.updateSlots(r.owner, base, r.top)
		return
	}
	c.forgetObjects(base)
	free := base + abi.HeaderBytes
	for o := c.nextMarked(free, r.top); o != 0; o = c.nextMarked(free, r.top) {
		if r.kind == fixedRegion {
			c.gaps.add(cursor{free, o})
		}
		c.setStart(o)
		if len(c.sources) > 0 {
			c.updateSlots(o, 0, everywhere)
		}
		free = o.Add(abi.SizeOf(o))
	}
	if r.kind == fixedRegion {
		c.gaps.add(cursor{free, base + regionBytes})
	} else {
		r.kind = oldRegion
	}
}

// slide moves and updates the objects of the sources.
func (c *compactor) slide() {
	for _, base := range c.sources {
		c.forgetObjects(base)
		top := c.regionOf(base).top
		for o := c.nextMarked(base, top); o != 0; {
			size, moved := abi.SizeOf(o), c.destination(o)
			moveObject(moved, o, size)
			c.setStart(moved)
			c.updateSlots(moved, 0, everywhere)
			o = c.nextMarked(o.Add(size), top)
		}
	}
}

// finish erases the marks and frees the sources that were emptied.
func (c *compactor) finish(staying []native.Addr) {
	for _, base := range staying {
		if r := c.regionOf(base); r.kind == hugeRegion {
			c.livenessOf(r.owner).words = 0
		} else {
			clear(c.cardsOf(base))
		}
	}
	for _, base := range c.sources {
		clear(c.cardsOf(base))
	}
	for _, to := range c.targets {
		base := to.limit - regionBytes
		c.setKind(base, oldRegion)
		c.regionOf(base).top = to.next
		c.promotion = to
	}
	for _, base := range c.sources {
		if isCondemned(base) {
			c.releaseRegion(base)
		}
	}
	native.Discard(c.workSpace+keptWorkBytes, int(c.size)-keptWorkBytes)
}
