package heap

import (
	"cmp"
	"slices"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	// sparseBytes is how little of a region must be live for a cycle to empty it.
	sparseBytes = regionBytes / 2
	// A cycle moves up to leastMovedBytes, or a quarter of the old objects; a pause moves stepBytes.
	leastMovedBytes, stepBytes = 64 << 20, 1 << 20
	// maxIncoming is the most slots that may refer to a candidate. One more spoils it.
	maxIncoming = 32 << 10
	// pinnedEpochs is how many cycles leave alone a region that was pinned or spoiled.
	pinnedEpochs = 4
	// mostPausesBehind is how many young collections in a row may find the background still at work.
	mostPausesBehind = 64

	// fromCandidate tags a remembered slot that is itself in one, and so may be gone by the time it is needed.
	fromCandidate = 1
)

// A candidate is an old region that a cycle means to empty. It is chosen before
// marking, which then remembers the slots that refer to it.
type candidate struct {
	base             native.Addr
	incoming         []native.Addr
	registered       []abi.Object // for finalization
	spoiled, emptied bool
}

type evacuation struct {
	mu           sync.Mutex // for markers
	byBase       map[native.Addr]*candidate
	waiting      []*candidate
	pausesBehind int
}

// traits returns what the barrier has to watch for.
func (e *evacuation) traits() uint8 {
	if len(e.waiting) == 0 {
		return 0
	}
	return native.Leaving
}

// chooseCandidates takes the regions that the last sweep found sparse, and that promotion has not filled since.
func (h *Heap) chooseCandidates() {
	var sparse []native.Addr
	for i := range h.regions {
		if r := &h.regions[i]; r.space == OldSpace && r.heldUntil <= h.epoch &&
			(r.live < sparseBytes || h.config.Restless && (i+int(h.epoch))%4 == 0) {
			sparse = append(sparse, h.regionStart(i))
		}
	}
	if len(sparse) <= usableWorkers() && !h.config.Restless { // the ones that promotion is filling
		return
	}
	slices.SortFunc(sparse, h.bySparseness)
	e, room := &h.evacuation, max(leastMovedBytes, h.bytesIn[OldSpace]/4)
	e.byBase = map[native.Addr]*candidate{}
	for _, base := range sparse {
		if room -= h.regionOf(base).live; room < 0 {
			break
		}
		c := &candidate{base: base}
		e.byBase[base], e.waiting = c, append(e.waiting, c)
		*traitsOf(base) |= native.Leaving
	}
}

func (h *Heap) bySparseness(a, b native.Addr) int {
	return cmp.Compare(h.regionOf(a).live, h.regionOf(b).live)
}

// remember notes slots that referred to candidates a moment ago.
func (e *evacuation) remember(slots []native.Addr) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, slot := range slots {
		c := e.byBase[regionBase(slot.Load())]
		switch {
		case c == nil || c.spoiled || c.emptied || regionBase(slot) == c.base:
		case !hasTrait(slot, native.Carded):
			unwatch(slot)
		case len(c.incoming) == maxIncoming:
			c.spoiled, c.incoming = true, nil
		case hasTrait(slot, native.Leaving):
			c.incoming = append(c.incoming, slot|fromCandidate)
		default:
			c.incoming = append(c.incoming, slot)
		}
	}
}

func (e *evacuation) noteEmptied(base native.Addr) {
	if c := e.byBase[base]; c != nil {
		c.emptied, c.incoming = true, nil
	}
}

// stepEvacuation gives up if the program keeps changing slots faster than they can be remembered.
func (h *Heap) stepEvacuation() (leaving []*candidate) {
	e := &h.evacuation
	if h.cycle.caughtUp {
		e.pausesBehind = 0
		return h.nextCandidates()
	}
	if e.pausesBehind++; e.pausesBehind > mostPausesBehind {
		h.dropCandidates()
	}
	return nil
}

// nextCandidates readies as many as one young collection should empty.
func (h *Heap) nextCandidates() (leaving []*candidate) {
	e := &h.evacuation
	h.surveyAll()
	if !h.canCopy(len(h.young) + stepBytes/regionBytes + 2) {
		h.dropCandidates()
	}
	for room := stepBytes; room > 0 && len(e.waiting) > 0; e.waiting = e.waiting[1:] {
		switch c := e.waiting[0]; {
		case c.emptied:
		case c.spoiled:
			h.regionOf(c.base).heldUntil = h.epoch + pinnedEpochs
			h.dropCandidate(c)
		default:
			room -= h.regionOf(c.base).live + len(c.incoming)*abi.MinObjectBytes + regionBytes/64
			leaving = append(leaving, c)
		}
	}
	for _, c := range leaving {
		c.emptied = true
		h.finalizers.young, h.finalizers.aged = append(h.finalizers.young, c.registered...), 0
	}
	// Handles are not all strong, so the young collection has to find them in its usual way.
	for _, c := range leaving {
		c.incoming = slices.DeleteFunc(c.incoming, func(slot native.Addr) bool {
			if h.isHandle(slot) {
				h.youngCards.mark(slot)
			}
			return h.isHandle(slot) || slot&fromCandidate != 0 && e.byBase[regionBase(slot)].emptied
		})
	}
	return leaving
}

// takeIncoming returns the slots outside the condemned regions that may refer to c.
func (c *candidate) takeIncoming() []native.Addr {
	slots := c.incoming
	for i := range slots {
		slots[i] &^= fromCandidate
	}
	c.incoming, c.registered = nil, nil
	return slots
}

func (h *Heap) dropCandidate(c *candidate) {
	*traitsOf(c.base) &^= native.Leaving
	h.finalizers.old = append(h.finalizers.old, c.registered...)
	c.spoiled, c.incoming, c.registered = true, nil, nil
}

func (h *Heap) dropCandidates() {
	e := &h.evacuation
	for _, c := range e.waiting {
		if !c.emptied {
			h.dropCandidate(c)
		}
	}
	e.byBase, e.waiting, e.pausesBehind = nil, nil, 0
}
