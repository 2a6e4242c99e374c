package heap

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// A Space is the kind of objects that a region holds.
type Space uint8

// The spaces. Objects in the last two are born old, and never move.
const (
	freeSpace Space = iota
	EdenSpace
	SurvivorSpace
	OldSpace
	LargeSpace
	PinnedSpace
	SpaceCount
)

func (s Space) traits() uint8 {
	switch s {
	case freeSpace:
		return 0
	case EdenSpace, SurvivorSpace:
		return native.Young
	}
	return oldTraits
}

func (s Space) isFixed() bool { return s >= LargeSpace }

type region struct {
	space    Space
	stale    bool  // may hold something other than zeros before it is allocated from
	pinned   bool  // holds a pinned object, in this collection
	recorded bool  // is in eden, and has objects in the table of starts
	age      uint8 // young collections that pins have kept it through
	// epoch is the heap's when the region was taken or last swept. No cycle empties it before heldUntil.
	epoch, heldUntil int32
	top              native.Addr // bounds the objects, once no thread or cursor is filling the region
	live             int         // bytes of old objects that can move
	unrecorded       []cursor    // in eden, the runs of objects that the table of starts lacks
}

// regionTable tracks the regions up to the highest that was ever used.
type regionTable struct {
	regions          []region
	searchFrom       int // no region before this one is free, unless freed memory is poisoned
	usedRegions      int
	committedRegions int
	regionsIn        [SpaceCount]int
	epoch            int32 // counts the cycles that have finished marking
}

const (
	// poison is no valid address, and so faults when used as one.
	poison = 0xDEADDEADDEADDEA8
	// quarantineRegions is how many free regions the testing modes cycle through, so
	// that a stale pointer finds poison and not a new object.
	quarantineRegions = 32
)

func (h *Heap) regionStart(i int) native.Addr { return h.start.Add(i * regionBytes) }

func (h *Heap) regionIndex(addr native.Addr) int { return int((addr - h.start) / regionBytes) }

// regionOf returns a pointer that is valid until a region is next taken.
func (h *Heap) regionOf(addr native.Addr) *region { return &h.regions[h.regionIndex(addr)] }

func (h *Heap) usedEnd() native.Addr { return h.regionStart(len(h.regions)) }

func (h *Heap) freeRegions() int { return int(h.size/regionBytes) - h.usedRegions }

// takeRegions returns the lowest run of n free regions, or 0.
func (h *Heap) takeRegions(n int, space Space) native.Addr {
	if h.poisons() && (n > 1 || h.searchFrom >= min(h.usedRegions+quarantineRegions, len(h.regions)+1)) {
		h.searchFrom = 0
	}
	for h.searchFrom < len(h.regions) && h.regions[h.searchFrom].space != freeSpace {
		h.searchFrom++
	}
	first := h.searchFrom
	for i := first; i < min(first+n, len(h.regions)); i++ {
		if h.regions[i].space != freeSpace {
			first = i + 1
		}
	}
	if !h.takeRegionsAt(first, n, space) {
		return 0
	}
	return h.regionStart(first)
}

// takeRegionsAt takes a run of regions if all are free.
func (h *Heap) takeRegionsAt(first, n int, space Space) bool {
	if first+n > int(h.size/regionBytes) {
		return false
	}
	for i := first; i < min(first+n, len(h.regions)); i++ {
		if h.regions[i].space != freeSpace {
			return false
		}
	}
	if missing := first + n - len(h.regions); missing > 0 {
		h.regions = append(h.regions, make([]region, missing)...)
	}
	for i := first; i < first+n; i++ {
		base, r := h.regionStart(i), &h.regions[i]
		if !r.stale {
			h.committedRegions++
		}
		*r = region{stale: r.stale, top: base, unrecorded: r.unrecorded[:0]}
		h.setSpace(base, space)
	}
	h.usedRegions += n
	return true
}

// setSpace also keeps any sweep that is under way from the region.
func (h *Heap) setSpace(base native.Addr, space Space) {
	r := h.regionOf(base)
	h.regionsIn[r.space]--
	h.regionsIn[space]++
	r.space, r.epoch, *traitsOf(base) = space, h.epoch, space.traits()
}

// forgetObjects empties a region's part of the table of starts.
func (h *Heap) forgetObjects(base native.Addr) {
	r := h.regionOf(base)
	if r.space != EdenSpace || r.recorded {
		clear(h.starts.cards(base, r.top))
	}
	r.recorded, r.unrecorded = false, r.unrecorded[:0]
}

func (h *Heap) releaseRegion(base native.Addr) {
	h.forgetObjects(base)
	r := h.regionOf(base)
	if r.space >= OldSpace {
		h.youngCards.clean(base)
		h.changedCards.clean(base)
	}
	if h.poisons() {
		poisonGap(cursor{base + abi.HeaderBytes, r.top})
	} else {
		h.searchFrom = min(h.searchFrom, h.regionIndex(base))
	}
	r.stale = true
	h.setSpace(base, freeSpace)
	h.usedRegions--
}

func (h *Heap) poisons() bool { return h.config.Stress || h.config.Restless }

func poisonGap(gap cursor) {
	words := native.Slice[uint64](gap.next-abi.HeaderBytes, max(gap.bytes(), 0)/wordBytes)
	for i := range words {
		words[i] = poison
	}
}

// objectAt returns the object that addr points into, or 0. The world must be
// stopped, with every buffer retired and nothing moved yet.
func (h *Heap) objectAt(addr native.Addr) abi.Object {
	if !h.Contains(addr) || *traitsOf(addr) == 0 {
		return 0
	}
	h.recordEden(h.regionOf(addr), addr, addr+1)
	o := h.lastObject(addr)
	if o == 0 || addr >= o.Add(abi.SizeOf(o)) {
		return 0
	}
	return o
}

// recordEden extends the table of starts, which allocation does not keep, to the objects that overlap a range.
func (h *Heap) recordEden(r *region, lo, hi native.Addr) {
	for i := range r.unrecorded {
		run := &r.unrecorded[i]
		for ; lo < run.limit && run.next < min(hi, run.limit); run.next = run.next.Add(abi.SizeOf(run.next)) {
			h.starts.set(run.next)
			r.recorded = true
		}
	}
}
