package heap

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Finalizer says what becomes of a registered object when it dies.
type Finalizer uint8

const (
	// OrdinaryFinalizer queues the object.
	OrdinaryFinalizer Finalizer = iota
	// CriticalFinalizer queues it after the ordinary ones that died in the same collection.
	CriticalFinalizer
	// HandleFinalizer frees the handle in its first field, whose low two bits are
	// tags, and lets it die. The class library counts on this for weak references.
	HandleFinalizer
)

// finalizerTable has each registered object in one of its lists.
type finalizerTable struct {
	mu         sync.Mutex
	young, old []abi.Object // young may have old objects too, until the next collection
	ready      []abi.Object
}

// A registration is kept in a table beside the heap. Above suppressed, it counts
// the times that an object's finalizer is yet to run.
type registration uint8

const (
	unlisted registration = iota
	suppressed

	// registrationShift gives each object its own entry, since none is as small as that.
	registrationShift = 4
)

func (l *layout) registrationOf(o abi.Object) *registration {
	return native.At[registration](l.registrations + o>>registrationShift)
}

// RegisterFinalizer has o returned by NextFinalizable once it is unreachable.
func (h *Heap) RegisterFinalizer(o abi.Object) {
	if !h.Contains(o) {
		return
	}
	t, r := &h.finalizers, h.registrationOf(o)
	t.mu.Lock()
	defer t.mu.Unlock()
	if *r == unlisted {
		*r, t.young = suppressed, append(t.young, o)
	}
	*r = max(*r+1, *r)
}

// SuppressFinalizer undoes RegisterFinalizer, even if o is already queued.
func (h *Heap) SuppressFinalizer(o abi.Object) {
	h.finalizers.mu.Lock()
	defer h.finalizers.mu.Unlock()
	if h.Contains(o) && *h.registrationOf(o) > suppressed {
		*h.registrationOf(o) = suppressed
	}
}

// NextFinalizable takes an object from the queue of those whose finalizers
// should run. It returns 0 if there is none.
func (h *Heap) NextFinalizable() abi.Object {
	t := &h.finalizers
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.ready) > 0 {
		o := t.ready[0]
		r := h.registrationOf(o)
		runs := *r - suppressed
		if *r--; runs <= 1 {
			*r, t.ready = unlisted, t.ready[1:]
		}
		if runs > 0 {
			return o
		}
	}
	return 0
}

// PendingFinalizers returns the length of the queue.
func (h *Heap) PendingFinalizers() int {
	t := &h.finalizers
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.ready)
}

func keepAll(tr tracer, objects []abi.Object) {
	for _, o := range objects {
		if isDead(tr, o) {
			tr.keep(o)
		}
	}
}

// queueDead queues and revives the registered objects that are unreachable. It
// reports whether there were any.
func (h *Heap) queueDead(tr tracer, full bool) bool {
	t := &h.finalizers
	if full {
		t.young, t.old = append(t.old, t.young...), nil
	}
	queued := len(t.ready)
	var critical []abi.Object
	var table *abi.MethodTable
	var kind Finalizer
	alive := t.young[:0]
	for _, o := range t.young {
		r := h.registrationOf(o)
		if *r == suppressed {
			*r = unlisted
			continue
		} else if !isDead(tr, o) {
			alive = append(alive, o)
			continue
		}
		if abi.TableOf(o) != table && h.config.FinalizerOf != nil {
			table = abi.TableOf(o)
			kind = h.config.FinalizerOf(table)
		}
		switch kind {
		case HandleFinalizer:
			*r = unlisted
			h.freeHandleOf(o)
		case CriticalFinalizer:
			critical = append(critical, o)
		default:
			t.ready = append(t.ready, o)
		}
	}
	t.young, t.ready = alive, append(t.ready, critical...)
	keepAll(tr, t.ready[queued:])
	return len(t.ready) > queued
}

// freeHandleOf also takes the handle from o, which another's finalizer may yet see.
func (h *Heap) freeHandleOf(o abi.Object) {
	const tags = 3
	field := o + abi.FieldsOffset
	h.handles.release(field.Load() &^ tags)
	field.Store(field.Load() & tags)
}

func (h *Heap) updateFinalizers(tr tracer, full bool) {
	t := &h.finalizers
	// One object may move to where another was, so all leave the table before any returns.
	lists := [...][]abi.Object{t.young, t.ready}
	saved := make([]registration, 0, len(t.young)+len(t.ready))
	for _, list := range lists {
		for _, o := range list {
			saved = append(saved, *h.registrationOf(o))
			*h.registrationOf(o) = unlisted
		}
	}
	for _, list := range lists {
		for i, o := range list {
			if isCondemned(o) {
				list[i] = tr.destination(o)
			}
			*h.registrationOf(list[i]), saved = saved[0], saved[1:]
		}
	}
	young := t.young[:0]
	for _, o := range t.young {
		if full || *generationOf(o) == native.Old {
			t.old = append(t.old, o)
		} else {
			young = append(young, o)
		}
	}
	t.young = young
}
