package heap

import (
	"runtime"
	"time"
)

const (
	// trimStepRegions is how much goes back to the system under one hold of the lock.
	trimStepRegions = 32

	// A heap with more than this is looked at now and then, in case its peak is past.
	leastIdleBytes = 32 << 20
	// The first look comes after so long, and after idleShare times the work of the last cycle.
	// Each look that finds little doubles the wait, up to mostIdleDoublings times.
	leastIdlePeriod   = 2 * time.Second
	idleShare         = 10
	mostIdleDoublings = 6
)

// trim gives free regions back to the system, the highest first, until keep are left or most have gone.
// It reports whether it stopped for the first reason.
func (h *Heap) trim(keep, most int) bool {
	excess := h.committedRegions - h.usedRegions - keep
	left := min(excess, most)
	for i := len(h.regions) - 1; i >= 0 && left > 0; i-- {
		last := i
		for ; i >= 0 && left > 0 && h.regions[i].space == freeSpace && h.regions[i].stale; i-- {
			h.regions[i].stale = false
			left--
		}
		if n := last - i; n > 0 {
			h.discard(h.regionStart(i+1), n*regionBytes)
			h.committedRegions -= n
			h.reportCommitted()
		}
	}
	return excess <= most
}

// trimSome is a step of trim, for the background. It reports whether all is done.
func (h *Heap) trimSome() bool {
	defer runtime.Gosched()
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.trim(h.spareRegions(), trimStepRegions)
}

// spareRegions returns how many free regions are worth keeping for what the program is about to allocate.
func (h *Heap) spareRegions() int {
	if h.idle.looking {
		return minEdenBytes / regionBytes
	}
	return (h.allowance + h.edenBudget) / regionBytes
}

// idleWatch starts a cycle when allocation has not for a while, since the program may have dropped what it had.
type idleWatch struct {
	timer     *time.Timer // nil unless it is pending
	due       time.Time
	doublings int
	looking   bool // the cycle that is due, or under way, is for this reason
}

// noteCycle follows the end of a cycle, or a blocking collection, that found so much garbage.
func (h *Heap) noteCycle(work time.Duration, freed int) {
	w := &h.idle
	if w.looking && freed < h.oldBytes()/8 {
		w.doublings = min(w.doublings+1, mostIdleDoublings)
	} else {
		w.doublings = 0
	}
	w.looking, w.due = false, time.Now().Add(max(leastIdlePeriod, idleShare*work)<<w.doublings)
	if w.timer != nil {
		w.timer.Reset(time.Until(w.due))
	}
}

func (h *Heap) watchForIdleness() {
	if w := &h.idle; w.timer == nil && h.config.Pause != nil && h.committedRegions*regionBytes > leastIdleBytes {
		w.timer = time.AfterFunc(max(time.Until(w.due), leastIdlePeriod), h.look)
	}
}

// look tries again later if collections are postponed, since the pause would be refused and nothing else would set the timer.
func (h *Heap) look() {
	h.mu.Lock()
	h.idle.timer = nil
	due := h.mapping != 0 && h.cycle.phase == resting && h.postponedUntil == 0 && !time.Now().Before(h.idle.due) &&
		h.committedRegions*regionBytes > leastIdleBytes
	h.idle.looking = h.idle.looking || due
	if !due {
		h.watchForIdleness()
	}
	h.mu.Unlock()
	if due {
		h.config.Pause()
	}
}
