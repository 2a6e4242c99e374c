// Package heap is a precise, generational, moving garbage collector.
//
// A heap is one reservation of address space, cut into regions. Threads bump
// through eden regions. A young collection copies what is alive in eden to
// survivor regions, and what is alive in those to old ones; it finds references
// from old objects through the cards that the write barrier marks. A full
// collection marks everything, then slides the sparse regions together in place.
//
// The heap stops no threads and starts no collections: Alloc says when one is
// due, and the caller stops the world and calls Collect.
package heap

import (
	"fmt"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// The limit of a heap whose Config names none, and the range of limits.
const (
	DefaultMaxBytes = 32 << 30
	LeastMaxBytes   = 1 << 20
	MostMaxBytes    = 4 << 40
)

// Config sets up a Heap.
type Config struct {
	// MaxBytes limits the memory that objects take. Zero means DefaultMaxBytes.
	MaxBytes int
	// Stress makes a collection due at every allocation, moves whatever can
	// move, and poisons what is freed.
	Stress bool
	// EdenBytes, if set, makes a collection due as soon as so much is allocated. It is for tests.
	EdenBytes int
	// Verify checks the whole heap around every collection, and panics if it is corrupt.
	Verify bool
	// FinalizerOf, if set, says how to treat the registered objects of a type.
	FinalizerOf func(*abi.MethodTable) Finalizer
}

// Heap holds the objects of one runtime. Its methods are safe for concurrent
// use, but nothing may touch an object or a handle during Collect.
type Heap struct {
	config Config
	layout

	mu sync.Mutex
	regionTable
	policy
	mutators   map[*native.Thread]*mutator
	shared     mutator       // allocates for callers that get no buffer
	spare      []native.Addr // where detached threads left off in their eden regions
	young      []native.Addr // the eden and survivor regions
	promotion  cursor        // where the next promoted object goes
	gaps       gapList       // free space among objects that never move
	visitor    Visitor
	stats      Stats
	cycleBegan time.Time

	handles    handleTable
	finalizers finalizerTable
}

// Stats describes a heap's past and present.
type Stats struct {
	Collections     int // young and full
	FullCollections int
	AllocatedBytes  int // ever, counting the buffers that threads have yet to fill
	LiveBytes       int // after the last collection; a young one takes every old object for live
	OldBytes        int // the part of LiveBytes that is in old objects, large and pinned ones too
	UsedBytes       int // LiveBytes and what was allocated since
	CommittedBytes  int // in regions that are in use or kept for reuse
	MaxBytes        int
	PromotedBytes   int // by the last collection
	PinnedObjects   int // in the last collection
	LastWasFull     bool

	TotalPause, MaxPause, LastPause time.Duration
	// LastCycle is the time between the ends of the last two collections.
	LastCycle time.Duration
	// EdenBudget and OldBudget are the sizes at which the next young and full collections are due.
	EdenBudget, OldBudget int
}

// New reserves the address space of a heap. It touches none of it.
func New(config Config) (*Heap, error) {
	if config.MaxBytes == 0 {
		config.MaxBytes = DefaultMaxBytes
	}
	if config.MaxBytes < LeastMaxBytes || config.MaxBytes > MostMaxBytes {
		return nil, fmt.Errorf("a heap limit of %d bytes is not between %d MiB and %d GiB",
			config.MaxBytes, LeastMaxBytes>>20, MostMaxBytes>>30)
	}
	h := &Heap{config: config, policy: newPolicy(config.MaxBytes), mutators: map[*native.Thread]*mutator{}, cycleBegan: time.Now()}
	// The excess is room to copy into, and lets large objects find a run of regions.
	if err := h.reserve(config.MaxBytes + min(config.MaxBytes, 4<<30) + 64<<20); err != nil {
		return nil, fmt.Errorf("cannot reserve the heap: %w", err)
	}
	h.visitor.heap = h
	h.handles.end = h.handleSpace
	return h, nil
}

// Close releases all of the heap's memory, handles included.
func (h *Heap) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.mapping == 0 {
		return
	}
	for i := range h.regions {
		*generationOf(h.regionStart(i)) = native.NotHeap
	}
	for base := h.handleSpace; base < h.handles.end; base += regionBytes {
		*generationOf(base) = native.NotHeap
	}
	native.Unmap(h.mapping, h.mappingBytes)
	h.layout, h.regionTable = layout{}, regionTable{}
}

// Contains reports whether addr lies in the heap's address space.
func (h *Heap) Contains(addr native.Addr) bool { return addr-h.start < h.size }

// MaxGeneration is the generation of old objects, and of those outside the heap.
const MaxGeneration = 2

// Generation returns 0 for a new object, 1 for a young one that has survived a
// collection, and otherwise MaxGeneration.
func (h *Heap) Generation(o abi.Object) int {
	if !h.Contains(o) || *generationOf(o) != native.Young {
		return MaxGeneration
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.regionOf(o).kind == edenRegion {
		return 0
	}
	return 1
}

// Tables locates what generated code needs to make handles and to register objects for finalization.
type Tables struct {
	// Handles is the start of HandleSpaceBytes that hold all handles.
	Handles native.Addr
	// The byte at HandleKinds+handle>>HandleShift is one more than a handle's kind, or zero if it is free.
	HandleKinds native.Addr
	// The byte at Registrations+object>>RegistrationShift is Unlisted, Suppressed, RegisteredOnce or more.
	Registrations native.Addr
	// Objects is the start of the ObjectBytes of which Contains is true.
	Objects, ObjectBytes native.Addr
}

// Tables returns addresses that last as long as the heap.
func (h *Heap) Tables() Tables {
	return Tables{h.handleSpace, h.handleKinds, h.registrations, h.start, h.size}
}

// WriteRef stores v in slot, which may be anywhere, with the write barrier.
func (h *Heap) WriteRef(slot native.Addr, v abi.Object) {
	slot.Store(v)
	if h.isOld(slot) && h.Contains(v) && *generationOf(v) == native.Young {
		h.markCard(slot)
	}
}

// WroteRange is the write barrier for references that were copied to a range
// within one object, or outside the heap.
func (h *Heap) WroteRange(start native.Addr, bytes int) {
	if bytes == 0 || !h.isOld(start) {
		return
	}
	for card := start &^ (cardBytes - 1); card < start.Add(bytes); card += cardBytes {
		h.markCard(card)
	}
}

// isOld reports whether addr is in an old object or a handle.
func (h *Heap) isOld(addr native.Addr) bool {
	return addr-h.start < h.size+HandleSpaceBytes && *generationOf(addr) == native.Old
}

// Stats returns the current figures.
func (h *Heap) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.currentStats()
}

// ExactStats is Stats without the parts of buffers that threads have yet to fill. It looks at every thread.
func (h *Heap) ExactStats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, unfilled := h.currentStats(), int(h.shared.buffer.limit-h.shared.buffer.next)
	for t := range h.mutators {
		unfilled += int(t.AllocLimit - t.AllocNext)
	}
	s.AllocatedBytes -= unfilled
	s.UsedBytes -= unfilled
	return s
}

func (h *Heap) currentStats() Stats {
	s := h.stats
	s.UsedBytes += s.AllocatedBytes - h.allocatedAtCollection
	s.CommittedBytes = h.committedRegions * regionBytes
	s.MaxBytes, s.EdenBudget, s.OldBudget = h.config.MaxBytes, h.edenBudget, h.oldBudget
	return s
}
