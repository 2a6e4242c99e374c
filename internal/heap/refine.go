package heap

import (
	"bytes"

	"github.com/ilk/ilk/internal/native"
)

// A block copy marks every card that it writes to, so a growing table would make a pause as long
// as the table is large. Such cards are refined while the program runs: those with no young object are cleaned.

// leastToRefine is how many regions must be dirty throughout for that to be worth it.
const leastToRefine = 8

type refinement uint8

const (
	unrefined refinement = iota // since the last pause
	refining
	refined
)

// refinesFirst reports whether a collection that is due had better wait for the background.
func (h *Heap) refinesFirst() bool {
	if h.refinement == unrefined && !h.isSmall() && len(h.saturatedRegions()) >= leastToRefine {
		h.refinement = refining
		go h.workInBackground()
	}
	return h.refinement == refining && h.edenBytes < 3*h.edenBudget
}

func (h *Heap) isAskedToRefine() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.refinement == refining
}

func (h *Heap) saturatedRegions() (bases []native.Addr) {
	dirty := native.AddrOf(h.youngCards.regionOf(h.start)).Bytes(len(h.regions))
	for i := nextMark(dirty, 0); i < len(dirty); i = nextMark(dirty, i+1) {
		if base := h.regionStart(i); bytes.IndexByte(h.youngCards.cardsOf(base), 0) < 0 {
			bases = append(bases, base)
		}
	}
	return bases
}

// refine needs only the first of the heap's locks held.
func (h *Heap) refine() {
	h.mu.Lock()
	bases := h.saturatedRegions()
	h.mu.Unlock()
	if len(bases) >= leastToRefine || h.config.Restless && len(bases) > 0 {
		h.refineRegions(bases)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.refinement == refining && !h.background.isWanted() { // or else the next wake goes on with it
		h.refinement = refined
	}
}

func (h *Heap) refineRegions(bases []native.Addr) {
	for _, base := range bases {
		clear(h.youngCards.cardsOf(base))
	}
	// A thread that found its card still marked has stored its reference by now.
	native.FenceAllThreads()
	var stack []native.Addr
	for _, base := range bases {
		if h.background.isWanted() {
			h.youngCards.markRange(base, base+regionBytes)
			continue
		}
		stack = h.pushRange(stack[:0], native.Young, cursor{base, base + regionBytes})
		for _, slot := range stack {
			h.youngCards.mark(slot)
		}
	}
}
