package heap

import (
	"iter"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// HandleKind says how a handle holds its object. The values are GCHandleType's.
type HandleKind uint8

const (
	// Weak is cleared when its object becomes unreachable, before any finalizer runs.
	Weak HandleKind = iota
	// WeakTrackResurrection is cleared only when its object is freed.
	WeakTrackResurrection
	// Strong keeps its object alive.
	Strong
	// PinnedHandle keeps its object alive and in place.
	PinnedHandle

	// Dependent is the kind of NewDependentHandle.
	Dependent

	handleKindCount
)

const (
	// DependentOffset is the distance from a dependent handle, which is the slot of
	// its target, to the slot of its dependent.
	DependentOffset = wordBytes
	// HandleShift gives the size of a handle.
	HandleShift = 4

	handleBytes = 1 << HandleShift
)

// handleTable hands out slots that the write barrier takes for old, so a young
// collection looks only at those in dirty cards. A free handle holds nulls.
type handleTable struct {
	mu   sync.Mutex
	end  native.Addr // of the handles that were ever used
	free []native.Addr
	// involved lists, by kind, the handles whose objects may die or move.
	involved [handleKindCount][]native.Addr
	waiting  []native.Addr // dependent handles whose targets are not known to survive
}

func (l *layout) kindOf(handle native.Addr) *HandleKind {
	return native.At[HandleKind](l.handleKinds + handle>>HandleShift)
}

// NewHandle returns the address of a slot that holds o, or 0 if there are too
// many. The slot may be loaded directly, and stored with the write barrier.
func (h *Heap) NewHandle(kind HandleKind, o abi.Object) native.Addr { return h.newHandle(kind, o, 0) }

// NewDependentHandle is NewHandle for a pair: the handle does not keep target
// alive, and keeps value alive only as long as target is.
func (h *Heap) NewDependentHandle(target, value abi.Object) native.Addr {
	return h.newHandle(Dependent, target, value)
}

func (h *Heap) newHandle(kind HandleKind, o, second abi.Object) native.Addr {
	h.handles.mu.Lock()
	defer h.handles.mu.Unlock()
	handle := h.takeHandle()
	if handle != 0 {
		*h.kindOf(handle) = kind + 1
		h.WriteRef(handle, o)
		h.WriteRef(handle+DependentOffset, second)
	}
	return handle
}

func (h *Heap) takeHandle() (handle native.Addr) {
	switch t := &h.handles; {
	case len(t.free) > 0:
		handle, t.free = t.free[len(t.free)-1], t.free[:len(t.free)-1]
	case t.end < h.handleSpace+h.handleSpaceBytes:
		handle, t.end = t.end, t.end+handleBytes
		*traitsOf(handle) = handleTraits
	}
	return handle
}

// RestockHandles leaves t, which is the calling thread, with that many
// FreeHandles. It reports whether there were enough to give it any.
func (h *Heap) RestockHandles(t *native.Thread, count int) bool {
	h.handles.mu.Lock()
	defer h.handles.mu.Unlock()
	b := &t.FreeHandles
	if b.Count > count {
		h.handles.free, b.Count = append(h.handles.free, b.Items[count:b.Count]...), count
	}
	for ; b.Count < count; b.Count++ {
		if b.Items[b.Count] = h.takeHandle(); b.Items[b.Count] == 0 {
			break
		}
	}
	return b.Count > 0
}

// FreeHandle releases a handle of any kind. It ignores what is not a live handle.
func (h *Heap) FreeHandle(handle native.Addr) {
	h.handles.mu.Lock()
	defer h.handles.mu.Unlock()
	h.releaseHandle(handle)
}

func (h *Heap) releaseHandle(handle native.Addr) {
	if h.isHandle(handle) && handle%handleBytes == 0 && *h.kindOf(handle) != 0 {
		clearHandle(handle)
		*h.kindOf(handle) = 0
		h.handles.free = append(h.handles.free, handle)
	}
}

func clearHandle(handle native.Addr) {
	handle.Store(0)
	(handle + DependentOffset).Store(0)
}

// gatherHandles lists the handles that refer to condemned objects, and reports the strong ones as roots.
func (h *Heap) gatherHandles() {
	t, v := &h.handles, &h.visitor
	v.seenBeforeHandles = v.seen
	runs := h.youngCards.take(nil, h.handleSpace, t.end)
	if v.scope == allRoots {
		runs = []cursor{{h.handleSpace, t.end}}
	}
	h.involve(func(yield func(native.Addr) bool) {
		for _, run := range runs {
			for handle := run.next; handle < run.limit; handle += handleBytes {
				if (v.concerns(handle.Load()) || v.concerns((handle + DependentOffset).Load())) && !yield(handle) {
					return
				}
			}
		}
	})
	v.Refs(t.involved[Strong])
	for _, handle := range t.involved[PinnedHandle] {
		v.pins = append(v.pins, handle.Load())
	}
}

// involve sorts by their kinds the handles whose fate is about to be settled.
func (h *Heap) involve(handles iter.Seq[native.Addr]) {
	t := &h.handles
	for kind := range t.involved {
		t.involved[kind] = t.involved[kind][:0]
	}
	for handle := range handles {
		if kind := *h.kindOf(handle) - 1; kind < handleKindCount {
			t.involved[kind] = append(t.involved[kind], handle)
		}
	}
	t.waiting = append(t.waiting[:0], t.involved[Dependent]...)
}

// keepDependents keeps the dependents of surviving targets, until that makes no more survive.
func (t *handleTable) keepDependents(tr tracer) {
	for progress := true; progress; {
		progress = false
		waiting := t.waiting[:0]
		for _, handle := range t.waiting {
			target, value := handle.Load(), (handle + DependentOffset).Load()
			if target == 0 || tr.isDead(target) {
				waiting = append(waiting, handle)
			} else if tr.isDead(value) {
				tr.keep(value)
				progress = true
			}
		}
		t.waiting = waiting
	}
}

func (t *handleTable) clearDead(tr tracer, kinds ...HandleKind) {
	for _, kind := range kinds {
		for _, handle := range t.involved[kind] {
			if o := handle.Load(); o == 0 || tr.isDead(o) {
				clearHandle(handle)
			}
		}
	}
}

// updateHandles follows the updating of the roots, which include the strong handles.
func (h *Heap) updateHandles(m mover) {
	for kind, handles := range h.handles.involved {
		weak := HandleKind(kind) != Strong && HandleKind(kind) != PinnedHandle
		for _, handle := range handles {
			for _, slot := range [...]native.Addr{handle, handle + DependentOffset} {
				if o := slot.Load(); weak && isCondemned(o) {
					slot.Store(m.destination(o))
				}
				if h.isLeftYoung(slot.Load()) {
					h.youngCards.mark(slot)
				}
			}
		}
	}
}
