package heap

import (
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Roots is whatever refers to objects from outside the heap, other than handles.
type Roots interface {
	// VisitRoots must not call the Heap's methods, except Contains.
	VisitRoots(v *Visitor)
}

// A Visitor is told of roots. A slot may be a Go variable or native memory, may
// be visited twice, and may hold null or an address outside the heap.
//
// Slots are updated after VisitRoots returns, so a temporary copy will not do.
type Visitor struct {
	heap  *Heap
	roots []root
	pins  []abi.Object
	seen  int
	full  bool
	units Units // nil unless they are being traced
}

// A root is a slot that points into a condemned object.
type root struct {
	slot   *native.Addr
	object abi.Object
	offset native.Addr
}

// Ref visits a slot that holds an object.
func (v *Visitor) Ref(slot *abi.Object) {
	o := *slot
	if v.heap.config.Verify {
		v.heap.verifyRoot(o)
	}
	if v.concerns(o) {
		v.roots = append(v.roots, root{slot, o, 0})
	}
}

// Refs visits slots that lie side by side, far faster than Ref would.
func (v *Visitor) Refs(slots []abi.Object) {
	start, size, all := v.heap.start, v.heap.size, v.heap.config.Verify || v.units != nil
	for i, o := range slots {
		if o-start < size && isCondemned(o) || all {
			v.Ref(&slots[i])
		}
	}
}

// Interior visits a slot that holds any address. It keeps alive the object that
// the address is in or just past, if there is one.
func (v *Visitor) Interior(slot *native.Addr) {
	if addr := *slot; v.inUnit(addr) {
		v.units.Reach(addr)
	} else if v.concerns(addr) {
		if o := v.heap.objectAt(addr); o != 0 {
			v.roots = append(v.roots, root{slot, o, addr - o})
		}
	}
}

// Pin keeps alive, and in place, the object that addr is in or just past.
func (v *Visitor) Pin(addr native.Addr) {
	if v.inUnit(addr) {
		v.units.Reach(addr)
	} else if v.concerns(addr) {
		if o := v.heap.objectAt(addr); o != 0 {
			v.pins = append(v.pins, o)
		}
	}
}

func (v *Visitor) concerns(addr native.Addr) bool {
	v.seen++
	return v.heap.Contains(addr) && isCondemned(addr) || v.inUnit(addr)
}

// A tracer is what differs between young and full collections. Its methods take
// condemned objects, by their addresses from before the collection.
type tracer interface {
	// keep makes o, and all that it reaches, survive.
	keep(o abi.Object)
	survives(o abi.Object) bool
	// destination returns where a survivor is after the collection.
	destination(o abi.Object) abi.Object
}

func isDead(t tracer, o abi.Object) bool { return isCondemned(o) && !t.survives(o) }

// Collect frees unreachable objects: young ones only, unless full is set or a
// full collection is due. Every attached thread must be stopped.
func (h *Heap) Collect(roots Roots, full bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.handles.mu.Lock()
	defer h.handles.mu.Unlock()
	h.finalizers.mu.Lock()
	defer h.finalizers.mu.Unlock()

	began := time.Now()
	h.retireAll()
	for t := range h.mutators {
		h.finalizers.takeBatch(t)
	}
	h.verify("before")
	oldBefore := h.oldObjectBytes
	full = full || h.needsFull()
	if full {
		h.finalizers.aged = 0
		h.collectFull(roots)
		h.stats.FullCollections++
	} else {
		h.collectYoung(roots)
	}
	h.edenBytes, h.postponedUntil = 0, 0
	h.verify("after")

	s := &h.stats
	s.Collections++
	s.LastWasFull, s.UsedBytes, s.PinnedObjects = full, s.LiveBytes, len(h.visitor.pins)
	s.PromotedBytes = max(h.oldObjectBytes-oldBefore, 0)
	s.OldBytes = min(h.oldObjectBytes, s.LiveBytes)
	ended := time.Now()
	s.LastPause, s.LastCycle, h.cycleBegan = ended.Sub(began), ended.Sub(h.cycleBegan), ended
	s.TotalPause += s.LastPause
	s.MaxPause = max(s.MaxPause, s.LastPause)
	h.allocatedAtCollection = s.AllocatedBytes
}

// gatherRoots lists what refers to condemned objects. Nothing moves until the
// list is complete, since any root may be a pin.
func (h *Heap) gatherRoots(roots Roots, full bool) {
	v := &h.visitor
	v.roots, v.pins, v.seen, v.full = v.roots[:0], v.pins[:0], 0, full
	roots.VisitRoots(v)
	h.gatherHandles(full)
	for _, o := range v.pins {
		h.regionOf(o).pinned = true
	}
}

// traceRoots settles which objects survive, in the order that gives each kind
// of handle its meaning.
func (h *Heap) traceRoots(t tracer, full bool) {
	for _, r := range h.visitor.roots {
		t.keep(r.object)
	}
	keepAll(t, h.finalizers.ready[h.finalizers.aged:])
	h.keepImplied(t)
	h.handles.clearDead(t, Weak)
	if h.queueDead(t, full) {
		h.keepImplied(t)
	}
	h.handles.clearDead(t, WeakTrackResurrection)
	h.handles.clearDead(t, Dependent)
	h.visitor.endUnits()
}

// updateRoots points everything outside the heap at the survivors' new places.
func (h *Heap) updateRoots(t tracer, full bool) {
	for _, r := range h.visitor.roots {
		*r.slot = t.destination(r.object) + r.offset
	}
	clear(h.visitor.roots)
	h.updateHandles(t, full)
	h.updateFinalizers(t, full)
}
