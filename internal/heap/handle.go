package heap

import (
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

	dependent
	freeHandle
)

// DependentOffset is the distance from a dependent handle, which is the slot of
// its target, to the slot of its dependent.
const DependentOffset = wordBytes

const (
	handleBytes      = 2 * wordBytes
	handleSpaceBytes = 1 << 30
)

// handleTable hands out slots that are read and written without a barrier, so
// every collection looks at all of them.
type handleTable struct {
	mu    sync.Mutex
	start native.Addr
	kinds []HandleKind
	free  []int32
	// weak lists, by kind, the handles that involve a condemned object without keeping it.
	weak    [freeHandle][]native.Addr
	waiting []native.Addr // dependent handles whose targets are not known to survive
}

// NewHandle returns the address of a slot that holds o, or 0 if there are too
// many. The slot may be loaded and stored directly.
func (h *Heap) NewHandle(kind HandleKind, o abi.Object) native.Addr {
	return h.handles.add(kind, o, 0)
}

// NewDependentHandle is NewHandle for a pair: the handle does not keep target
// alive, and keeps value alive only as long as target is.
func (h *Heap) NewDependentHandle(target, value abi.Object) native.Addr {
	return h.handles.add(dependent, target, value)
}

func (t *handleTable) add(kind HandleKind, o, second abi.Object) native.Addr {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := len(t.kinds)
	switch n := len(t.free); {
	case n > 0:
		i, t.free = int(t.free[n-1]), t.free[:n-1]
		t.kinds[i] = kind
	case i == handleSpaceBytes/handleBytes:
		return 0
	default:
		t.kinds = append(t.kinds, kind)
	}
	handle := t.start.Add(i * handleBytes)
	handle.Store(o)
	(handle + DependentOffset).Store(second)
	return handle
}

// FreeHandle releases a handle of any kind. It ignores what is not a live handle.
func (h *Heap) FreeHandle(handle native.Addr) {
	h.handles.mu.Lock()
	defer h.handles.mu.Unlock()
	h.handles.release(handle)
}

func (t *handleTable) release(handle native.Addr) {
	if i := (handle - t.start) / handleBytes; i < native.Addr(len(t.kinds)) && t.kinds[i] != freeHandle {
		handle.Store(0)
		t.kinds[i] = freeHandle
		t.free = append(t.free, int32(i))
	}
}

// gather reports the strong handles to v and lists the others.
func (t *handleTable) gather(v *Visitor) {
	for kind := range t.weak {
		t.weak[kind] = t.weak[kind][:0]
	}
	for i, kind := range t.kinds {
		handle := t.start.Add(i * handleBytes)
		switch o := handle.Load(); {
		case kind == freeHandle:
		case kind == Strong:
			v.Ref(native.At[abi.Object](handle))
		case kind == PinnedHandle:
			v.Pin(o)
		case v.concerns(o) || kind == dependent && v.concerns((handle+DependentOffset).Load()):
			t.weak[kind] = append(t.weak[kind], handle)
		}
	}
	t.waiting = append(t.waiting[:0], t.weak[dependent]...)
}

// keepDependents keeps the dependents of surviving targets, until that makes no more survive.
func (t *handleTable) keepDependents(tr tracer) {
	for progress := true; progress; {
		progress = false
		waiting := t.waiting[:0]
		for _, handle := range t.waiting {
			target, value := handle.Load(), (handle + DependentOffset).Load()
			if target == 0 || isDead(tr, target) {
				waiting = append(waiting, handle)
			} else if isDead(tr, value) {
				tr.keep(value)
				progress = true
			}
		}
		t.waiting = waiting
	}
}

func (t *handleTable) clearDead(tr tracer, kind HandleKind) {
	for _, handle := range t.weak[kind] {
		if o := handle.Load(); o == 0 || isDead(tr, o) {
			handle.Store(0)
			(handle + DependentOffset).Store(0)
		}
	}
}

func (t *handleTable) update(tr tracer) {
	for _, handles := range t.weak {
		for _, handle := range handles {
			for _, slot := range [...]native.Addr{handle, handle + DependentOffset} {
				if o := slot.Load(); isCondemned(o) {
					slot.Store(tr.destination(o))
				}
			}
		}
	}
}
