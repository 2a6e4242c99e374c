package heap

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

type regionKind uint8

const (
	freeRegion regionKind = iota
	edenRegion
	survivorRegion
	oldRegion
	fixedRegion // old objects that never move
	hugeRegion  // part of a run that holds one object
)

func (k regionKind) generation() uint8 {
	switch k {
	case freeRegion:
		return native.NotHeap
	case edenRegion, survivorRegion:
		return native.Young
	}
	return native.Old
}

type region struct {
	kind   regionKind
	stale  bool  // may hold something other than zeros before it is allocated from
	pinned bool  // holds a pinned object, in this collection
	age    uint8 // young collections that a pin has kept it through
	// top bounds the objects. It lags while a thread or a cursor is filling the region.
	top native.Addr
	// unrecorded is, in eden, the first object that the table of starts lacks.
	unrecorded abi.Object
	owner      abi.Object // of a huge region
}

// regionTable tracks the regions up to the highest that was ever used.
type regionTable struct {
	regions          []region
	searchFrom       int // no region before this one is free, except under stress
	usedRegions      int
	committedRegions int
}

// A cursor is free space for objects: next is the address of the first.
type cursor struct{ next, limit native.Addr }

func (c cursor) fits(size int) bool { return c.next.Add(size) <= c.limit }

func wholeRegion(base native.Addr) cursor { return cursor{base + abi.HeaderBytes, base + regionBytes} }

const (
	// poison is no valid address, and so faults when used as one.
	poison = 0xDEADDEADDEADDEA8
	// quarantineRegions is how many free regions stress mode cycles through, so
	// that a stale pointer finds poison and not a new object.
	quarantineRegions = 32
)

func (h *Heap) regionStart(i int) native.Addr { return h.start.Add(i * regionBytes) }

func (h *Heap) regionIndex(addr native.Addr) int { return int((addr - h.start) / regionBytes) }

// regionOf returns a pointer that is valid until a region is next taken.
func (h *Heap) regionOf(addr native.Addr) *region { return &h.regions[h.regionIndex(addr)] }

func (h *Heap) freeRegions() int { return int(h.size/regionBytes) - h.usedRegions }

// takeRegions returns the lowest run of n free regions, or 0.
func (h *Heap) takeRegions(n int, kind regionKind) native.Addr {
	if h.config.Stress && (n > 1 || h.searchFrom >= min(h.usedRegions+quarantineRegions, len(h.regions)+1)) {
		h.searchFrom = 0
	}
	for h.searchFrom < len(h.regions) && h.regions[h.searchFrom].kind != freeRegion {
		h.searchFrom++
	}
	first := h.searchFrom
	for i := first; i < min(first+n, len(h.regions)); i++ {
		if h.regions[i].kind != freeRegion {
			first = i + 1
		}
	}
	if first+n > int(h.size/regionBytes) {
		return 0
	}
	if missing := first + n - len(h.regions); missing > 0 {
		h.regions = append(h.regions, make([]region, missing)...)
	}
	for i := first; i < first+n; i++ {
		base, r := h.regionStart(i), &h.regions[i]
		if !r.stale {
			h.committedRegions++
		}
		*r = region{stale: r.stale, top: base, unrecorded: base + abi.HeaderBytes}
		h.setKind(base, kind)
	}
	h.usedRegions += n
	return h.regionStart(first)
}

func (h *Heap) setKind(base native.Addr, kind regionKind) {
	h.regionOf(base).kind = kind
	*generationOf(base) = kind.generation()
}

// forgetObjects empties a region's part of the table of starts.
func (h *Heap) forgetObjects(base native.Addr) {
	switch r := h.regionOf(base); {
	case r.kind == hugeRegion:
	case r.kind != edenRegion:
		h.clearStarts(base, r.top)
	case r.unrecorded > base+abi.HeaderBytes:
		h.clearStarts(base, r.unrecorded)
	}
}

func (h *Heap) releaseRegion(base native.Addr) {
	h.forgetObjects(base)
	r := h.regionOf(base)
	if h.config.Stress {
		words := native.Slice[uint64](base, int(r.top-base)/wordBytes)
		for i := range words {
			words[i] = poison
		}
	} else {
		h.searchFrom = min(h.searchFrom, h.regionIndex(base))
	}
	r.stale = true
	h.setKind(base, freeRegion)
	h.usedRegions--
}

// trim gives free regions back to the system, but for the lowest keep of them.
func (h *Heap) trim(keep int) {
	for i := 0; i < len(h.regions); i++ {
		if h.regions[i].kind != freeRegion {
			continue
		}
		if keep--; keep >= 0 {
			continue
		}
		first := i
		for ; i < len(h.regions) && h.regions[i].kind == freeRegion && h.regions[i].stale; i++ {
			h.regions[i].stale = false
		}
		if i > first {
			native.Discard(h.regionStart(first), (i-first)*regionBytes)
			h.committedRegions -= i - first
		}
	}
}

// objectAt returns the object that addr points into, or 0. The world must be
// stopped, with every buffer retired and nothing moved yet.
func (h *Heap) objectAt(addr native.Addr) abi.Object {
	if !h.Contains(addr) || *generationOf(addr) == native.NotHeap {
		return 0
	}
	r := h.regionOf(addr)
	o := r.owner
	if r.kind != hugeRegion {
		if r.kind == edenRegion {
			h.recordEden(r, addr)
		}
		o = h.lastStart(addr)
	}
	if o == 0 || addr < o || addr >= o.Add(abi.SizeOf(o)) {
		return 0
	}
	return o
}

// recordEden extends the table of starts, which allocation does not keep, as far as addr.
func (h *Heap) recordEden(r *region, addr native.Addr) {
	o := r.unrecorded
	for end := min(addr+1, r.top); o < end; o = o.Add(abi.SizeOf(o)) {
		h.setStart(o)
	}
	r.unrecorded = o
}
