package heap

import (
	"slices"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// A Kind is a way to collect.
type Kind uint8

const (
	// Young frees young objects, and advances any cycle that is under way.
	Young Kind = iota
	// Concurrent also starts a cycle, which frees old ones while the program runs.
	Concurrent
	// Blocking frees all that is unreachable, and compacts.
	Blocking

	kindCount
)

// A tracer is what differs between the ways to collect. Its methods take objects
// by their addresses from before the collection.
type tracer interface {
	// keep makes the objects, and all that they reach, survive. It may hold on to the slice.
	keep(objects ...abi.Object)
	isDead(o abi.Object) bool
}

// A mover knows where the survivors in condemned regions are after the collection.
type mover interface {
	destination(o abi.Object) abi.Object
}

// Collect makes a collection of at least the given kind: one may be due that does more, and a small heap
// is not worth a cycle. Every attached thread must be stopped, as they were first asked to at the given time.
func (h *Heap) Collect(roots Roots, kind Kind, since time.Time) {
	h.background.enter()
	defer h.background.mu.Unlock()
	if kind = h.choose(kind); kind == Blocking {
		h.finishForgetting()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.handles.mu.Lock()
	defer h.handles.mu.Unlock()
	h.finalizers.mu.Lock()
	defer h.finalizers.mu.Unlock()

	h.closeEden()
	for t := range h.mutators {
		h.finalizers.takeBatch(t)
	}
	h.verify("before")
	report := Report{Kind: Young, Index: h.totals.Collections + 1, Before: h.usage()}
	was := h.cycle.phase
	if kind == Blocking {
		report.Kind = Blocking
		h.abandonCycle()
		report.PromotedBytes = h.collectAll(roots)
		report.PinnedObjects = len(h.visitor.pins)
	} else {
		h.stepCycle(roots, kind == Concurrent, &report)
	}
	h.edenBytes, h.edenOpened, h.postponedUntil, h.refinement = 0, time.Now(), 0, unrefined
	h.verify("after")

	report.Pauses[0], report.PendingFinalizers = h.countPause(since), len(h.finalizers.ready)
	h.file(report)
	h.cycle.notePause(was, report)
	h.watchForIdleness()
	if h.cycle.phase != resting {
		go h.workInBackground()
	}
}

// gatherRoots lists what refers to condemned objects.
func (h *Heap) gatherRoots(roots Roots, scope rootScope) {
	v := h.visit(roots, scope)
	h.gatherHandles()
	v.pins = slices.DeleteFunc(v.pins, func(o abi.Object) bool {
		if v.inUnit(o) {
			v.units.Reach(o)
		}
		return !h.Contains(o)
	})
	for _, o := range v.pins {
		h.regionOf(o).pinned = true
	}
}

// traceRoots settles which objects survive, in the order that gives each kind
// of handle its meaning.
func (h *Heap) traceRoots(t tracer) {
	f := &h.finalizers
	t.keep(append(h.visitor.objectsFrom(0), f.ready[f.aged:]...)...)
	h.keepImplied(t)
	h.handles.clearDead(t, Weak)
	var revived bool
	if f.young, revived = h.queueDead(t, f.young); revived {
		h.keepImplied(t)
	}
	h.handles.clearDead(t, WeakTrackResurrection, Dependent)
}

// isLeftYoung reports whether a survivor, at its new address, may be young after the collection.
// In a young one, those that are still condemned are pinned.
func (h *Heap) isLeftYoung(o abi.Object) bool {
	return hasTrait(o, native.Young) || h.visitor.scope == youngRoots && isCondemned(o)
}

// updateRoots points everything outside the heap at the survivors' new places.
func (h *Heap) updateRoots(m mover) {
	for _, r := range h.visitor.roots {
		if isCondemned(r.object) {
			*r.slot = m.destination(r.object) + r.offset
		} else if slot := native.AddrOf(r.slot); hasTrait(r.object, native.Young) && !hasTrait(slot, native.Carded) {
			unwatch(slot) // a static whose object is demoted
		}
	}
	clear(h.visitor.roots)
	h.updateHandles(m)
	h.updateFinalizers(m)
}
