package heap

import (
	"cmp"
	"math/rand/v2"
	"time"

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
	// Varied gives a new buffer a random size, so that the objects which need one are a fair sample of all.
	Varied
)

// A buffer grows by steps that are small enough to still be in the cache when
// they are filled. They start smaller, lest many idle threads use up eden.
const (
	minStepBytes = 2 << 10
	maxStepBytes = 64 << 10
	// minEdenGapBytes is the least space that is worth a thread's trip to Go.
	minEdenGapBytes = 512
)

// A mutator is a thread as it allocates. Its buffer is a zeroed part of eden.
type mutator struct {
	buffer cursor      // the thread's own fields take the place of this while it runs
	first  native.Addr // of the buffer's objects
	thread *native.Thread
	step   int
	varied bool
	listed bool          // among the holders
	owed   time.Duration // to the cycle under way
}

// eden is the space for new objects.
type eden struct {
	next    cursor  // from which buffers are cut
	gaps    gapList // around pins, and at the ends of buffers
	holders []*mutator
	shared  mutator // allocates for callers that get no buffer
}

// Attach lets t allocate and use the write barrier.
func (h *Heap) Attach(t *native.Thread) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t.Generations, t.YoungCards, t.Watch = generations, native.CardTable(h.youngCards), h.watch
	t.AllocNext, t.AllocLimit = 0, 0
	h.mutators[t] = &mutator{thread: t}
}

// Detach forgets t. What is left of its buffer goes to another thread.
func (h *Heap) Detach(t *native.Thread) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := h.mutators[t]; m != nil && h.mapping != 0 {
		h.retireThread(m)
		m.thread = nil
		h.ListFinalizable(t)
		h.RestockHandles(t, 0)
	}
	delete(h.mutators, t)
}

// Alloc returns a zeroed object with its table, and its length if it has one.
// It may refill the buffer of t, which is the calling thread or nil.
//
// It returns 0 if the thread must Backoff, a collection is due or memory is short.
// After collecting, the caller should try again with Force; if that fails even
// after a Blocking collection, the heap is out of memory.
func (h *Heap) Alloc(t *native.Thread, table *abi.MethodTable, length int, flags Flags) abi.Object {
	hasLength := table.Flags&abi.FlagHasComponentSize != 0
	size := int(table.BaseSize)
	if hasLength {
		size = table.SizeFor(length)
	}
	var o abi.Object
	space := spaceFor(size, flags)
	if t != nil && space == EdenSpace && t.AllocNext.Add(size) <= t.AllocLimit {
		o = t.AllocNext
		t.AllocNext = o.Add(size)
	} else {
		var stale cursor
		if o, stale = h.allocSlowly(t, space, size, flags); o == 0 {
			return 0
		}
		zero(stale)
	}
	o.Store(native.AddrOf(table))
	if hasLength {
		*native.At[uint32](o + abi.LengthOffset) = uint32(length)
	}
	if space != EdenSpace {
		h.recordFixed(o, size)
	}
	return o
}

// allocSlowly also returns what is left to zero, which needs no lock.
func (h *Heap) allocSlowly(t *native.Thread, space Space, size int, flags Flags) (o abi.Object, stale cursor) {
	h.mu.Lock()
	defer h.mu.Unlock()
	force := flags&Force != 0 || h.allocated+size <= h.postponedUntil
	m := h.mutators[t]
	switch {
	case !force && (h.config.Stress || m != nil && m.owed >= leastBackoff):
		return 0, cursor{}
	case space != EdenSpace:
		return h.allocFixed(m, space, size, force)
	case !force && h.edenBytes >= cmp.Or(h.config.EdenBytes, h.edenBudget) && !h.refinesFirst():
		return 0, cursor{}
	case m == nil || h.config.Stress:
		// Another thread may take the next object as soon as the lock is free.
		o, stale = h.allocYoung(&h.eden.shared, size)
		zero(stale)
		if m != nil && o != 0 {
			t.Allocated += size
		}
		return o, cursor{}
	}
	if !m.listed {
		m.listed, h.eden.holders = true, append(h.eden.holders, m)
	}
	m.buffer, m.varied = cursor{t.AllocNext, t.AllocLimit}, flags&Varied != 0
	o, stale = h.allocYoung(m, size)
	t.AllocNext, t.AllocLimit = m.buffer.next, m.buffer.limit
	return o, stale
}

func (h *Heap) allocYoung(m *mutator, size int) (o abi.Object, stale cursor) {
	b, from := &m.buffer, &h.eden.next
	if !b.fits(size) {
		// The buffer grows in place unless another has been cut since.
		if b.limit != from.next || b.next.Add(size) > from.limit {
			h.retire(m)
			if !from.fits(size) && !h.advanceEden(size) {
				return 0, cursor{}
			}
			*b, m.first = cursor{from.next, from.next}, from.next
		}
		if !h.config.Stress {
			m.step = min(max(2*m.step, minStepBytes), maxStepBytes)
		}
		added := cursor{b.limit, min(max(b.next.Add(size), b.limit.Add(m.nextStep())), from.limit)}
		b.limit, from.next = added.limit, added.limit
		if h.regionOf(b.next).stale {
			stale = added
		}
		h.edenBytes += added.bytes()
		h.countAllocation(m, added.bytes())
		h.charge(m, added.bytes()*h.promotedShare/wholeShare)
	}
	o = b.next
	b.next = o.Add(size)
	return o, stale
}

func (m *mutator) nextStep() int {
	if !m.varied || m.step == 0 {
		return m.step
	}
	return (m.step/2 + rand.IntN(m.step)) &^ (abi.ObjectAlign - 1)
}

// advanceEden finds room for an object, and reports whether there is any.
func (h *Heap) advanceEden(size int) bool {
	next, ok := h.eden.gaps.take(size)
	if !ok && h.makeRoom(1) {
		if base := h.takeRegions(1, EdenSpace); base != 0 {
			next, ok, h.young = wholeRegion(base), true, append(h.young, base)
		}
	}
	if ok {
		h.eden.gaps.add(h.eden.next, minEdenGapBytes)
		h.eden.next = next
	}
	return ok
}

func (h *Heap) countAllocation(m *mutator, bytes int) {
	h.allocated += bytes
	if m != nil && m.thread != nil {
		m.thread.Allocated += bytes
	}
}

// retire ends m's use of its buffer.
func (h *Heap) retire(m *mutator) {
	b := m.buffer
	if b.next == 0 {
		return
	}
	r := h.regionOf(m.first)
	r.top, r.unrecorded = max(r.top, b.next), append(r.unrecorded, cursor{m.first, b.next})
	if b.limit == h.eden.next.next {
		h.eden.next.next = b.next
	} else {
		h.eden.gaps.add(b, minEdenGapBytes)
	}
	h.edenBytes -= b.bytes()
	h.countAllocation(m, -b.bytes())
	m.buffer = cursor{}
}

func (h *Heap) retireThread(m *mutator) {
	if t := m.thread; t != nil {
		m.buffer = cursor{t.AllocNext, t.AllocLimit}
		h.retire(m)
		t.AllocNext, t.AllocLimit = 0, 0
	}
}

// closeEden begins a collection.
func (h *Heap) closeEden() {
	e := &h.eden
	for _, m := range e.holders {
		h.retireThread(m)
		m.step, m.listed = m.step/4, false
	}
	h.retire(&e.shared)
	clear(e.holders)
	*e = eden{holders: e.holders[:0]}
}

// unfilledBytes returns how much of their buffers threads have yet to use.
func (h *Heap) unfilledBytes() int {
	total := h.eden.shared.buffer.bytes()
	for _, m := range h.eden.holders {
		if t := m.thread; t != nil {
			total += int(t.AllocLimit - t.AllocNext)
		}
	}
	return total
}

// zero clears the memory of the objects that will fill a stretch.
func zero(stretch cursor) {
	// No collection can start meanwhile, and the system is quicker with much.
	const leastToDiscard = 16 << 20
	start, end := stretch.next-abi.HeaderBytes, stretch.limit-abi.HeaderBytes
	if stretch.bytes() >= leastToDiscard {
		first, last := native.AlignUp(start, hugePageBytes), end&^(hugePageBytes-1)
		native.Discard(first, int(last-first))
		clear(last.Bytes(int(end - last)))
		end = first
	}
	clear(start.Bytes(int(end - start)))
}
