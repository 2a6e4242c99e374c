package heap

const (
	minEdenBytes = 4 << 20
	// Eden may grow to the size of the live data, within these bounds.
	smallEdenBytes = 12 << 20
	maxEdenBytes   = 32 << 20
	// The old generation may always grow by this much between full collections: the
	// first figure while next to nothing is live, which makes them cheap.
	leastOldGrowth, usualOldGrowth = 5 << 20, 10 << 20
	// Under stress, a full collection follows this many young ones, and one more
	// for each stressBytesPerYoung of old objects, which bounds its share of the time.
	stressYoungRun      = 16
	stressBytesPerYoung = 1 << 10
)

// policy decides when to collect, and how much.
type policy struct {
	edenBytes, edenBudget, edenCeiling int
	oldBudget                          int
	oldObjectBytes                     int // live at the last full collection, or old since
	fullIsDue                          bool
	youngRun                           int // collections since the last full one
	allocatedAtCollection              int
	postponedUntil                     int // no collection is due before so many bytes have ever been allocated
}

func newPolicy(maxBytes int) policy {
	ceiling := min(maxEdenBytes, maxBytes/8)
	return policy{edenBudget: min(minEdenBytes, ceiling), edenCeiling: ceiling, oldBudget: leastOldGrowth}
}

// oldBytes counts whole regions, so that fragmentation too brings a full collection nearer.
func (h *Heap) oldBytes() int { return (h.usedRegions - len(h.young)) * regionBytes }

func (h *Heap) needsFull() bool {
	if h.config.Stress && h.youngRun >= stressYoungRun+h.oldObjectBytes/stressBytesPerYoung {
		return true
	}
	// Copying needs free regions; compaction does not.
	return h.fullIsDue || h.oldBytes() > h.oldBudget ||
		!h.hasRoomFor(len(h.young)+1) || h.freeRegions() < 2*len(h.young)+2
}

// resizeEden follows a young collection whose work came to copying so many small
// objects. A small eden stays in the cache; a large one gives objects time to die.
func (h *Heap) resizeEden(work int) {
	ceiling := min(max(h.stats.LiveBytes, smallEdenBytes), h.edenCeiling)
	switch {
	case h.edenBytes < h.edenBudget/2: // collected on request, which says little
	case work > h.edenBudget>>10:
		h.edenBudget = min(h.edenBudget*2, ceiling)
	case work < h.edenBudget>>14:
		h.edenBudget = max(h.edenBudget-h.edenBudget/8, min(minEdenBytes, ceiling))
	}
}

// resizeOld follows a full collection, before which the old objects took the given bytes.
func (h *Heap) resizeOld(before int) {
	growth := h.oldObjectBytes * 3 / 4
	if h.oldObjectBytes > before*7/8 {
		growth *= 2 // the program is building something, and collecting is no use yet
	}
	growth = max(growth, min(leastOldGrowth+h.oldObjectBytes/2, usualOldGrowth))
	h.oldBudget = h.oldBytes() + growth
	h.fullIsDue, h.youngRun = false, 0
	h.trim((growth + h.edenBudget) / regionBytes)
}

// AddPressure brings the next full collection nearer, on account of memory that
// objects hold outside the heap. It reports whether one is now due.
func (h *Heap) AddPressure(bytes int) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.oldBudget -= min(bytes, h.oldBudget)
	return h.oldBytes() >= h.oldBudget
}

// Postpone lets so many bytes be allocated before the next collection is due, if
// there is room for them. It also returns the number of collections so far.
func (h *Heap) Postpone(bytes int) (collections int, fits bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// An object just over half a region long takes a whole one.
	fits = bytes <= h.config.MaxBytes && h.hasRoomFor(2*bytes/regionBytes+len(h.mutators))
	if h.postponedUntil = 0; fits && bytes > 0 {
		h.postponedUntil = h.stats.AllocatedBytes + bytes + len(h.mutators)*maxStepBytes
	}
	return h.stats.Collections, fits
}
