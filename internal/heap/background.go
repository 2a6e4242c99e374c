package heap

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// How long the background waits for allocation to bring a pause, before it asks for one.
const (
	finishPatience   = time.Millisecond
	evacuatePatience = 10 * time.Millisecond
)

// background is the right to do the collector's work, in a pause or between them.
type background struct {
	mu      sync.Mutex
	waiting atomic.Int32
}

// enter takes the lock. Work between pauses soon gives it up, and is started again after the pause.
func (b *background) enter() {
	b.waiting.Add(1)
	b.mu.Lock()
	b.waiting.Add(-1)
}

func (b *background) isWanted() bool { return b.waiting.Load() > 0 }

func (h *Heap) workInBackground() {
	if h.config.Failed != nil {
		debug.SetPanicOnFault(true)
		defer func() {
			if reason := recover(); reason != nil {
				h.config.Failed(reason)
			}
		}()
	}
	patience, pauses := h.catchUp()
	if patience == 0 || h.config.Pause == nil {
		return
	}
	time.Sleep(patience)
	h.mu.Lock()
	stillWanted := h.mapping != 0 && h.totals.Collections == pauses
	h.mu.Unlock()
	if stillWanted {
		h.config.Pause()
	}
}

// catchUp does all that needs no pause. If it then wants one, it returns how soon, and the number so far.
func (h *Heap) catchUp() (patience time.Duration, pauses int) {
	h.background.enter()
	defer h.background.mu.Unlock()
	if h.mapping == 0 {
		return 0, 0
	}
	if h.isAskedToRefine() {
		h.refine()
	}
	c, began := &h.cycle, time.Now()
	defer func() { c.work += time.Since(began) }()
	for c.phase != resting && !h.background.isWanted() {
		switch c.phase {
		case marking:
			c.caughtUp, patience = h.traceInBackground(), finishPatience
		case forgetting, sweeping:
			h.sweepSome()
		case evacuating:
			if len(h.evacuation.waiting) == 0 {
				h.enterPhase(trimming)
			} else {
				c.caughtUp, patience = h.traceInBackground(), evacuatePatience
			}
		case trimming:
			// Dead units are freed in a pause.
			wantsPause := c.tracedUnits || h.config.Restless
			if h.trimAndRest() && wantsPause {
				return evacuatePatience, h.totals.Collections
			}
		}
		if c.caughtUp {
			h.refine() // no allocation will ask for that before this pause
			return patience, h.totals.Collections
		}
	}
	return 0, 0
}

func (h *Heap) enterPhase(p phase) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cycle.phase = p
}

// traceInBackground reports whether it has done all that there is.
func (h *Heap) traceInBackground() bool {
	t := h.cycle.marking
	t.inBackground = true
	defer t.resume()
	for h.surveyAll(); !t.crew.halted.Load(); h.surveyAll() {
		if !h.cycle.survey.repeat() {
			return true
		}
	}
	return false
}

// markers returns how many may work at once. Between pauses that is a quarter of the cores, unless the cycle is late.
func (h *Heap) markers() int {
	if !h.cycle.marking.inBackground || h.config.Restless || h.isLate.Load() {
		return usableWorkers()
	}
	return max(usableWorkers()/4, 1)
}

// trimAndRest reports whether the cycle is over.
func (h *Heap) trimAndRest() bool {
	if !h.trimSome() {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.noteCycle(h.cycle.work, h.cycle.oldAtEnd-h.cycle.report.PromotedBytes)
	h.dropCandidates()
	h.cycle.end()
	return true
}
