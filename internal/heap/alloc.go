package heap

import (
	"cmp"
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Flags modify an allocation.
type Flags uint8

const (
	// Pinned asks for an object that never moves. It is born old.
	Pinned Flags = 1 << iota
	// Force allocates even though a collection is due.
	Force
)

// A buffer grows by steps that are small enough to still be in the cache when
// they are filled. They start smaller, lest many idle threads use up eden.
const (
	minStepBytes = 2 << 10
	maxStepBytes = 64 << 10
)

// fixedObjectBytes is the size from which an object is born old and never moves.
// It is .NET's, under which programs keep their short-lived buffers.
const fixedObjectBytes = max(85_000, abi.LargeObjectBytes)

// A mutator fills one eden region at a time. Its buffer is the zeroed part, and
// grows in place, so that the objects of a region have no gaps between them.
type mutator struct {
	buffer    cursor // a thread's own fields take the place of this while it runs
	step      int
	allocated int
}

// Attach lets t allocate and use the write barrier.
func (h *Heap) Attach(t *native.Thread) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t.Generations, t.Cards, t.DirtyRegions = generations, h.cards, h.dirtyRegions
	t.AllocNext, t.AllocLimit = 0, 0
	h.mutators[t] = new(mutator)
}

// Detach forgets t. What is left of its region goes to another thread.
func (h *Heap) Detach(t *native.Thread) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := h.mutators[t]; m != nil && t.AllocNext != 0 && h.mapping != 0 {
		h.spare = append(h.spare, t.AllocNext)
		h.retireThread(t, m)
	}
	if h.mapping != 0 {
		h.ListFinalizable(t)
		h.RestockHandles(t, 0)
	}
	delete(h.mutators, t)
}

// AllocatedBy returns the bytes that t has allocated. Only t may ask.
func (h *Heap) AllocatedBy(t *native.Thread) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.mutators[t].allocated - int(t.AllocLimit-t.AllocNext)
}

// Alloc returns a zeroed object with its table, and its length if it has one.
// It may refill the buffer of t, which is the calling thread or nil.
//
// It returns 0 if a collection is due or memory is short. The caller should
// then collect, and try again with Force; if that fails even after a full
// collection, the heap is out of memory.
func (h *Heap) Alloc(t *native.Thread, table *abi.MethodTable, length int, flags Flags) abi.Object {
	hasLength := table.Flags&abi.FlagHasComponentSize != 0
	size := int(table.BaseSize)
	if hasLength {
		size = table.SizeFor(length)
	}
	var o abi.Object
	if t != nil && flags&Pinned == 0 && size < fixedObjectBytes && t.AllocNext.Add(size) <= t.AllocLimit {
		o = t.AllocNext
		t.AllocNext = o.Add(size)
	} else if o = h.allocSlowly(t, size, flags); o == 0 {
		return 0
	}
	o.Store(native.AddrOf(table))
	if hasLength {
		*native.At[uint32](o + abi.LengthOffset) = uint32(length)
	}
	return o
}

func (h *Heap) allocSlowly(t *native.Thread, size int, flags Flags) abi.Object {
	h.mu.Lock()
	defer h.mu.Unlock()
	force := flags&Force != 0 || h.stats.AllocatedBytes+size <= h.postponedUntil
	if h.config.Stress && !force {
		return 0
	}
	m := h.mutators[t]
	switch {
	case flags&Pinned != 0 || size >= fixedObjectBytes:
		return h.allocFixed(m, size, force)
	case !force && h.edenBytes >= cmp.Or(h.config.EdenBytes, h.edenBudget):
		return 0
	case m == nil || h.config.Stress:
		o := h.allocYoung(&h.shared, size)
		if m != nil && o != 0 {
			m.allocated += size
		}
		return o
	}
	m.buffer = cursor{t.AllocNext, t.AllocLimit}
	o := h.allocYoung(m, size)
	t.AllocNext, t.AllocLimit = m.buffer.next, m.buffer.limit
	return o
}

func (h *Heap) allocYoung(m *mutator, size int) abi.Object {
	b := &m.buffer
	for b.next == 0 || b.next.Add(size) > regionBase(b.next-1)+regionBytes {
		h.retire(m)
		next := h.nextEden()
		if next == 0 {
			return 0
		}
		*b = cursor{next, next}
	}
	if !b.fits(size) {
		if !h.config.Stress {
			m.step = min(max(2*m.step, minStepBytes), maxStepBytes)
		}
		limit := min(max(b.next.Add(size), b.limit.Add(m.step)), regionBase(b.next)+regionBytes)
		grown := int(limit - b.limit)
		if h.regionOf(b.next).stale {
			clear((b.limit - abi.HeaderBytes).Bytes(grown))
		}
		b.limit = limit
		h.edenBytes += grown
		h.countAllocation(m, grown)
	}
	o := b.next
	b.next = o.Add(size)
	return o
}

// nextEden returns the first free address of an eden region that nobody is filling, or 0.
func (h *Heap) nextEden() native.Addr {
	if n := len(h.spare); n > 0 {
		next := h.spare[n-1]
		h.spare = h.spare[:n-1]
		return next
	}
	if !h.hasRoomFor(1) {
		return 0
	}
	base := h.takeRegions(1, edenRegion)
	if base == 0 {
		return 0
	}
	h.young = append(h.young, base)
	return base + abi.HeaderBytes
}

func (h *Heap) hasRoomFor(regions int) bool {
	return h.usedRegions+regions <= h.config.MaxBytes/regionBytes
}

func (h *Heap) countAllocation(m *mutator, bytes int) {
	h.stats.AllocatedBytes += bytes
	if m != nil {
		m.allocated += bytes
	}
}

// retire ends m's use of its region.
func (h *Heap) retire(m *mutator) {
	if b := m.buffer; b.next != 0 {
		h.regionOf(b.next - 1).top = b.next
		h.edenBytes -= int(b.limit - b.next)
		h.countAllocation(m, -int(b.limit-b.next))
		m.buffer = cursor{}
	}
}

func (h *Heap) retireThread(t *native.Thread, m *mutator) {
	m.buffer = cursor{t.AllocNext, t.AllocLimit}
	h.retire(m)
	t.AllocNext, t.AllocLimit = 0, 0
}

func (h *Heap) retireAll() {
	for t, m := range h.mutators {
		h.retireThread(t, m)
		m.step /= 4
	}
	h.retire(&h.shared)
	h.spare = h.spare[:0]
}

// allocFixed places an object where it will stay.
func (h *Heap) allocFixed(m *mutator, size int, force bool) (o abi.Object) {
	if !force && h.oldBytes()+size > h.oldBudget {
		h.fullIsDue = true
		return 0
	}
	if size+abi.HeaderBytes > regionBytes {
		o = h.allocHuge(size)
	} else {
		o = h.allocInGap(size)
	}
	if o == 0 {
		h.fullIsDue = true
		return 0
	}
	h.oldObjectBytes += size
	h.countAllocation(m, size)
	return o
}

func (h *Heap) allocHuge(size int) abi.Object {
	n := native.AlignUp(size+abi.HeaderBytes, regionBytes) / regionBytes
	if !h.hasRoomFor(n) {
		return 0
	}
	first := h.takeRegions(n, hugeRegion)
	if first == 0 {
		return 0
	}
	o := first + abi.HeaderBytes
	for base, end := first, o.Add(size); base < end; base += regionBytes {
		r := h.regionOf(base)
		r.owner, r.top = o, min(end, base+regionBytes)
		if r.stale {
			clear(base.Bytes(int(r.top - base)))
		}
	}
	return o
}

func (h *Heap) allocInGap(size int) abi.Object {
	gap, ok := h.gaps.take(size)
	if !ok {
		if !h.hasRoomFor(1) {
			return 0
		}
		base := h.takeRegions(1, fixedRegion)
		if base == 0 {
			return 0
		}
		gap = wholeRegion(base)
	}
	o, end := gap.next, gap.next.Add(size)
	h.gaps.add(cursor{end, gap.limit})
	r := h.regionOf(o)
	if r.stale || o < r.top {
		clear((o - abi.HeaderBytes).Bytes(size))
	}
	r.top = max(r.top, end)
	h.setStart(o)
	return o
}

// gapList files free space by the bit length of its size.
type gapList [native.RegionShift + 1][]cursor

func (g *gapList) add(gap cursor) {
	if size := uint(gap.limit - gap.next); size >= abi.MinObjectBytes {
		g[bits.Len(size)] = append(g[bits.Len(size)], gap)
	}
}

func (g *gapList) take(size int) (cursor, bool) {
	for class := bits.Len(uint(size)); class < len(g); class++ {
		if last := len(g[class]) - 1; last >= 0 && g[class][last].fits(size) {
			gap := g[class][last]
			g[class] = g[class][:last]
			return gap, true
		}
	}
	return cursor{}, false
}
