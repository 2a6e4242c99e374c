package heap

import (
	"sync/atomic"
	"time"
)

// Stats describes a heap's past and present.
type Stats struct {
	Collections     int // pauses, of any kind
	FullCollections int // blocking collections and finished cycles
	Cycles          int // finished
	AllocatedBytes  int // ever, counting the buffers that threads have yet to fill
	LiveBytes       int // after the last collection; a young one takes every old object for live
	UsedBytes       int // LiveBytes and what was allocated since
	CommittedBytes  int // in regions that are in use or kept for reuse
	MaxBytes        int

	// Pauses count from when the first thread was asked to stop.
	TotalPause, MaxPause, LastPause time.Duration
	// LastInterval is the time between the ends of the last two pauses.
	LastInterval time.Duration
	// EdenBudget and OldBudget are how much each may grow between its collections.
	EdenBudget, OldBudget int
}

// A Report describes one collection. Its zero value stands for none.
type Report struct {
	Kind Kind
	// Index is the number of the pause that it began in, from 1.
	Index int
	// Pauses has a second entry for a cycle: the pause that ended its marking.
	Pauses [2]time.Duration
	// PausedShare is the part of the heap's life, up to the end of this collection, that pauses took.
	PausedShare   float64
	Before, After [SpaceCount]Usage

	CommittedBytes, PromotedBytes    int
	PinnedObjects, PendingFinalizers int
}

// Usage is how much of a space holds objects, and how much lies free among them.
type Usage struct{ Bytes, FreeBytes int }

// ledger keeps a heap's accounts.
type ledger struct {
	totals           Stats
	allocated        int
	bytesIn          [SpaceCount]int // of objects, apart from what was allocated in eden since the last pause
	began, lastEnded time.Time
	reports          [kindCount]Report
	filed            atomic.Int64 // how many there have been
	latest           Kind
}

func (l *ledger) oldBytes() int {
	return l.bytesIn[OldSpace] + l.bytesIn[LargeSpace] + l.bytesIn[PinnedSpace]
}

func (l *ledger) objectBytes() int {
	return l.oldBytes() + l.bytesIn[EdenSpace] + l.bytesIn[SurvivorSpace]
}

// Stats returns the current figures.
func (h *Heap) Stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.currentStats()
}

// ExactStats is Stats without the parts of buffers that threads have yet to fill.
func (h *Heap) ExactStats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, unfilled := h.currentStats(), h.unfilledBytes()
	s.AllocatedBytes -= unfilled
	s.UsedBytes -= unfilled
	return s
}

func (h *Heap) currentStats() Stats {
	s := h.totals
	s.AllocatedBytes, s.UsedBytes, s.CommittedBytes = h.allocated, h.objectBytes()+h.edenBytes, h.committedRegions*regionBytes
	s.MaxBytes, s.EdenBudget, s.OldBudget = h.limit(), h.edenBudget, h.allowance
	return s
}

// Last describes the last collection of a kind to have finished.
func (h *Heap) Last(kind Kind) Report {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.reports[kind]
}

// Latest is Last for any kind.
func (h *Heap) Latest() Report {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.reports[h.latest]
}

func (h *Heap) usage() (all [SpaceCount]Usage) {
	for space := EdenSpace; space < SpaceCount; space++ {
		if all[space].Bytes = h.bytesIn[space]; space >= OldSpace {
			all[space].FreeBytes = h.regionsIn[space]*regionBytes - h.bytesIn[space]
		}
	}
	all[EdenSpace].Bytes += h.edenBytes
	return all
}

// file completes the report of a collection that has just finished.
func (h *Heap) file(r Report) {
	r.After, r.CommittedBytes = h.usage(), h.committedRegions*regionBytes
	r.PausedShare = float64(h.totals.TotalPause) / float64(time.Since(h.began))
	h.reports[r.Kind], h.latest, h.totals.LiveBytes = r, r.Kind, h.objectBytes()
	h.filed.Add(1)
	if r.Kind != Young {
		h.totals.FullCollections++
	}
	if r.Kind == Concurrent {
		h.totals.Cycles++
	}
}

// countPause returns the length of a pause that is ending.
func (l *ledger) countPause(since time.Time) time.Duration {
	s, now := &l.totals, time.Now()
	s.Collections++
	s.LastPause, s.LastInterval, l.lastEnded = now.Sub(since), now.Sub(l.lastEnded), now
	s.TotalPause += s.LastPause
	s.MaxPause = max(s.MaxPause, s.LastPause)
	return s.LastPause
}
