package heap

const (
	minEdenBytes = 4 << 20
	maxEdenBytes = 32 << 20
	// minOldGrowth is how much the old generation may always grow between full collections.
	minOldGrowth = 24 << 20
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
}

func newPolicy(maxBytes int) policy {
	ceiling := min(maxEdenBytes, maxBytes/8)
	return policy{edenBudget: min(minEdenBytes, ceiling), edenCeiling: ceiling, oldBudget: minOldGrowth}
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

// resizeEden follows a young collection whose work came to the given bytes. A
// small eden stays in the cache; a large one gives objects time to die.
func (p *policy) resizeEden(work int) {
	switch {
	case p.edenBytes < p.edenBudget/2: // collected on request, which says little
	case work > p.edenBudget/32:
		p.edenBudget = min(p.edenBudget*2, p.edenCeiling)
	case work < p.edenBudget/512:
		p.edenBudget = max(p.edenBudget-p.edenBudget/8, min(minEdenBytes, p.edenCeiling))
	}
}

// resizeOld follows a full collection.
func (h *Heap) resizeOld() {
	growth := max(h.oldObjectBytes*3/4, minOldGrowth)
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
