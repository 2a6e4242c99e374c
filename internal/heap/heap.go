// Package heap is a precise, generational, moving garbage collector that marks concurrently.
//
// A heap is one reservation of address space, cut into regions. Threads bump
// through buffers in eden. A young collection copies what is alive there to
// survivor regions, and what is alive in those to the gaps among old objects; it
// finds references from old objects through the cards that the write barrier marks.
//
// A cycle collects old objects while the program runs. It marks them, sweeps, and
// has young collections empty the sparsest regions, a few at a time. A blocking
// collection marks everything, then slides the sparse regions together in place.
//
// The heap stops no threads. Alloc, or Config.Pause, says when a collection is
// due, and the owner stops the world and calls Collect.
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
	// Limit, if set, may lower that limit at any time. It must be quick, and must not call the heap.
	Limit func(committedBytes int) int
	// AddressBytes, if set, bounds the address space that the heap reserves, and lowers MaxBytes to fit.
	AddressBytes int
	// KeepsReserve holds a little of the limit back until OpenReserve.
	KeepsReserve bool
	// NotConcurrent collects old objects with the world stopped, which takes less processor time.
	NotConcurrent bool
	// Conserve, from 1 to 9, is how many tenths of the old objects should be live at the least.
	Conserve int

	// Stress makes a collection due at every allocation, moves whatever can
	// move, and poisons what is freed.
	Stress bool
	// Restless keeps a cycle always running. It shares out all work, empties regions
	// that are not sparse, poisons what is freed, and has each cycle's marks judged.
	Restless bool
	// EdenBytes, if set, makes a collection due as soon as so much is allocated. It is for tests.
	EdenBytes int
	// Verify checks the whole heap around every collection and judges every cycle. It panics if either is wrong.
	Verify bool

	// FinalizerOf, if set, says how to treat the registered objects of a type.
	FinalizerOf func(*abi.MethodTable) Finalizer
	// Pause, if set, is called on a goroutine of the heap's. It should stop the world and make a Young collection.
	Pause func()
	// Failed, if set, is given the panic of such a goroutine, after which the heap is of no use.
	Failed func(reason any)
}

// Heap holds the objects of one runtime. Its methods are safe for concurrent
// use, but nothing may touch an object or a handle during Collect.
type Heap struct {
	config Config
	layout
	watch native.Watch // changes only in a pause

	// background.mu comes before mu. It guards what only the collector uses.
	background background
	visitor    Visitor
	scavenge   scavenge
	evacuation evacuation

	mu sync.Mutex
	regionTable
	policy
	ledger
	cycle    cycle
	idle     idleWatch
	mutators map[*native.Thread]*mutator
	eden     eden
	young    []native.Addr // the eden and survivor regions
	oldGaps  gapList       // where objects are promoted to
	fixed    [2]fixedSpace

	handles    handleTable
	finalizers finalizerTable
}

// New reserves the address space of a heap. It touches none of it.
func New(config Config) (*Heap, error) {
	if config.MaxBytes == 0 {
		config.MaxBytes = DefaultMaxBytes
	}
	// The excess is room to copy into, and lets large objects find a run of regions.
	size := config.MaxBytes + min(config.MaxBytes, 4<<30) + 64<<20
	if config.AddressBytes != 0 {
		size = min(size, objectSpaceWithin(config.AddressBytes))
		config.MaxBytes = min(config.MaxBytes, size-max(size/16, hugePageBytes))
	}
	if config.MaxBytes < LeastMaxBytes || config.MaxBytes > MostMaxBytes {
		return nil, fmt.Errorf("a heap limit of %d bytes is not between %d MiB and %d GiB",
			config.MaxBytes, LeastMaxBytes>>20, MostMaxBytes>>30)
	}
	h := &Heap{config: config, policy: newPolicy(config), mutators: map[*native.Thread]*mutator{}}
	if err := h.reserve(size); err != nil {
		return nil, fmt.Errorf("cannot reserve the heap: %w", err)
	}
	h.watch = native.Watch{Wanted: native.Young, ChangedCards: native.CardTable(h.changedCards), Marks: native.Addr(h.marks)}
	h.visitor.heap, h.handles.end = h, h.handleSpace
	h.began = time.Now()
	h.lastEnded = h.began
	return h, nil
}

// Close releases all of the heap's memory, handles included.
func (h *Heap) Close() {
	h.background.enter()
	defer h.background.mu.Unlock()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.mapping == 0 {
		return
	}
	if h.idle.timer != nil {
		h.idle.timer.Stop()
	}
	for i := range h.regions {
		*traitsOf(h.regionStart(i)) = 0
	}
	for base := h.handleSpace; base < h.handles.end; base += regionBytes {
		*traitsOf(base) = 0
	}
	native.Unmap(h.mapping, h.mappingBytes)
	h.cycle.end()
	h.layout, h.regionTable, h.oldGaps = layout{}, regionTable{}, gapList{}
	h.reportCommitted()
}

// MaxGeneration is the generation of old objects, and of those outside the heap.
const MaxGeneration = 2

// Generation returns 0 for a new object, 1 for a young one that has survived a
// collection, and otherwise MaxGeneration.
func (h *Heap) Generation(o abi.Object) int {
	switch {
	case !h.Contains(o) || !hasTrait(o, native.Young):
		return MaxGeneration
	case h.starts.has(o):
		return 1
	}
	return 0
}

// Tables locates what generated code needs to make handles and to register objects for finalization.
type Tables struct {
	// Handles is the start of the HandleBytes, a power of two, that hold all handles.
	Handles, HandleBytes native.Addr
	// The byte at HandleKinds+handle>>HandleShift is one more than a handle's kind, or zero if it is free.
	HandleKinds native.Addr
	// The byte at Registrations+object>>RegistrationShift is Unlisted, Suppressed, RegisteredOnce or more.
	Registrations native.Addr
	// Objects is the start of the ObjectBytes of which Contains is true.
	Objects, ObjectBytes native.Addr
	// Reports is the address of a 64-bit count that grows whenever Latest changes.
	Reports native.Addr
}

// Tables returns addresses that last as long as the heap.
func (h *Heap) Tables() Tables {
	return Tables{h.handleSpace, h.handleSpaceBytes, h.handleKinds, h.registrations, h.start, h.size, native.AddrOf(&h.filed)}
}
