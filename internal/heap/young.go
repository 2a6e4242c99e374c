package heap

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	// forwarded tags an object's new address, stored over its method table.
	forwarded = 1
	// maxPinnedAge is how many collections a pinned region stays young for. Most
	// pins are brief, and then the next collection frees the region.
	maxPinnedAge = 2
	// Copying or scanning this many bytes takes about as long as tracing one object.
	bytesPerWork = 256
)

// A copier is a young collection. It copies depth first, which keeps an object
// near the ones it refers to.
type copier struct {
	*Heap
	to      [2]cursor // by the low bit of the source's entry in the table of generations
	pinned  []pinnedObject
	objects int // copied
	bytes   int // copied, or scanned in dirty cards
	// survivorRoom is how many more regions may stay young. Beyond that so much
	// is surviving that it had better be promoted than copied twice.
	survivorRoom int
}

// A pinnedObject is forwarded to itself for the length of the collection.
type pinnedObject struct {
	object abi.Object
	table  *abi.MethodTable
}

func (h *Heap) collectYoung(roots Roots) {
	from := h.young
	h.young = make([]native.Addr, 0, len(from))
	for _, base := range from {
		*generationOf(base) = condemned
		if h.regionOf(base).kind == edenRegion {
			*generationOf(base) = condemnedFresh
		}
	}
	h.gatherRoots(roots, false)

	c := &copier{Heap: h, survivorRoom: max(h.edenBudget/4/regionBytes, 1)}
	c.to[condemned&1] = h.promotion
	dirty := c.takeDirtyCards(h.start, len(h.regions))
	c.pin(h.visitor.pins)
	c.scanCards(dirty)
	h.traceRoots(c, false)
	h.updateRoots(c, false)
	h.promotion = c.to[condemned&1]
	for _, to := range c.to {
		c.account(to)
	}
	c.sweep(from)

	h.stats.LiveBytes = h.oldObjectBytes + c.youngBytes()
	h.youngRun++
	h.resizeEden(c.objects + c.bytes/bytesPerWork + h.visitor.seen)
}

func (c *copier) pin(objects []abi.Object) {
	for _, o := range objects {
		if !c.survives(o) {
			c.pinned = append(c.pinned, pinnedObject{o, abi.TableOf(o)})
			o.Store(o | forwarded)
		}
	}
	for _, p := range c.pinned {
		c.drain(pushSlots(c.workSpace, p.object, p.table, 0, everywhere))
	}
}

func (c *copier) survives(o abi.Object) bool { return o.Load()&forwarded != 0 }

func (c *copier) destination(o abi.Object) abi.Object { return o.Load() - forwarded }

func (c *copier) keep(o abi.Object) {
	if !c.survives(o) {
		c.drain(c.pushRoot(o))
	}
}

// drain copies all that the stacked slots reach, and updates the slots.
func (c *copier) drain(top native.Addr) {
	for top != c.workSpace {
		top -= wordBytes
		slot := top.Load()
		o := slot.Load()
		word := o.Load()
		moved := word - forwarded
		if word&forwarded == 0 {
			table := native.At[abi.MethodTable](word)
			size, to := native.Addr(table.BaseSize), &c.to[*generationOf(o)&1]
			moved = to.next
			if size <= shortObjectBytes && hasSimpleRefs(table) &&
				moved+shortObjectBytes <= to.limit && o%regionBytes <= regionBytes-shortObjectBytes {
				to.next += size
				dst, src := native.At[shortObject](moved-abi.HeaderBytes), native.At[shortObject](o-abi.HeaderBytes)
				dst[0] = src[0]
				dst[1] = src[1]
				dst[2] = src[2]
				dst[3] = src[3]
				// This is pushWords, which the compiler will not inline.
				field := moved + native.Addr(table.RefWords)*wordBytes
				for refs := table.RefBits << (-table.RefWords % 64); refs != 0; refs <<= 1 {
					if field -= wordBytes; int64(refs) < 0 && isCondemned(field.Load()) {
						top.Store(field)
						top += wordBytes
					}
				}
			} else {
				moved = c.copyAny(o, to)
				top = pushSlots(top, moved, table, 0, everywhere)
			}
			o.Store(moved | forwarded)
			c.setStart(moved)
			c.objects++
		}
		slot.Store(moved)
		if *generationOf(moved) != native.Old && *generationOf(slot) == native.Old {
			c.markCard(slot)
		}
	}
}

func (c *copier) copyAny(o abi.Object, to *cursor) abi.Object {
	size := abi.SizeOf(o)
	if !to.fits(size) {
		c.refill(to)
	}
	moved := to.next
	to.next = moved.Add(size)
	moveObject(moved, o, size)
	return moved
}

// Short objects are all copied as if they had the same size, which saves a
// branch on it. The excess lands in free space.
const shortObjectBytes = 64

type shortObject [shortObjectBytes / 16][16]byte

// refill points to at a new region. needsFull has made sure that there is one.
func (c *copier) refill(to *cursor) {
	c.account(*to)
	if to == &c.to[condemned&1] || c.survivorRoom == 0 {
		*to = wholeRegion(c.takeRegions(1, oldRegion))
		return
	}
	c.survivorRoom--
	base := c.takeRegions(1, survivorRegion)
	c.young = append(c.young, base)
	*to = wholeRegion(base)
}

// account brings the top of a cursor's region up to date.
func (c *copier) account(to cursor) {
	if to.next == 0 {
		return
	}
	r := c.regionOf(to.limit - 1)
	added := int(to.next - max(r.top, to.limit-regionBytes+abi.HeaderBytes))
	r.top = to.next
	c.bytes += added
	if r.kind == oldRegion {
		c.oldObjectBytes += added
	}
}

// scanCards traces from the old slots that may refer to young objects.
func (c *copier) scanCards(runs []cursor) {
	for _, run := range runs {
		c.scanRange(c.regionOf(run.next).owner, run.next, run.limit)
	}
}

// scanRange traces from a run of cards, which are part of o if that is huge.
func (c *copier) scanRange(o abi.Object, lo, hi native.Addr) {
	c.bytes += int(hi - lo)
	top := c.workSpace
	if o == 0 && lo%regionBytes != 0 {
		o = c.lastStart(lo - 1)
	}
	if o != 0 {
		top = pushSlots(top, o, abi.TableOf(o), lo, hi)
	}
	for o := range c.recorded(lo, hi) {
		top = pushSlots(top, o, abi.TableOf(o), lo, hi)
	}
	c.drain(top)
}

// sweep frees the condemned regions. One with pins is left with only those objects.
func (c *copier) sweep(from []native.Addr) {
	for _, base := range from {
		r := c.regionOf(base)
		if !r.pinned {
			c.releaseRegion(base)
			continue
		}
		c.forgetObjects(base)
		r.pinned = false
		if r.age++; r.age > maxPinnedAge {
			c.setKind(base, oldRegion)
		} else {
			c.setKind(base, survivorRegion)
			c.young = append(c.young, base)
		}
	}
	for _, p := range c.pinned {
		p.object.Store(native.AddrOf(p.table))
		c.setStart(p.object)
		if c.isOld(p.object) {
			size := abi.SizeOf(p.object)
			c.oldObjectBytes += size
			c.WroteRange(p.object, size)
		}
	}
}

func (c *copier) youngBytes() (total int) {
	for _, base := range c.young {
		if r := c.regionOf(base); r.age == 0 {
			total += int(r.top - base - abi.HeaderBytes)
		}
	}
	for _, p := range c.pinned {
		if !c.isOld(p.object) {
			total += abi.SizeOf(p.object)
		}
	}
	return total
}
