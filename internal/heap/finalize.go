package heap

import (
	"slices"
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

// finalizerTable has each registered object in one of its lists, or else it is in the
// Finalizable batch of the thread that made it, in a cycle's survey, or with its candidate.
type finalizerTable struct {
	mu         sync.Mutex
	young, old []abi.Object // young may have old objects too, until the next collection
	ready      []abi.Object
	aged       int // how many at the head of ready are known to be old
}

// A registration is kept in a table beside the heap. Above Suppressed, it counts
// the times that an object's finalizer is yet to run.
type registration uint8

// Generated code may change a registration from Unlisted, as it adds a new object
// to its thread's batch, and from RegisteredOnce to Suppressed. It takes no lock.
const (
	Unlisted = iota
	Suppressed
	RegisteredOnce

	// queued is added while the object is ready, which leaves it to code that has the lock.
	queued = 0x80

	// RegistrationShift gives each object its own entry, since none is as small as that.
	RegistrationShift = 4
)

func (l *layout) registrationOf(o abi.Object) *registration {
	return native.At[registration](l.registrations + o>>RegistrationShift)
}

// RegisterFinalizer has o returned by TakeFinalizable once it is unreachable.
func (h *Heap) RegisterFinalizer(o abi.Object) {
	if !h.Contains(o) {
		return
	}
	t, r := &h.finalizers, h.registrationOf(o)
	t.mu.Lock()
	defer t.mu.Unlock()
	if was := *r; was == Unlisted {
		*r, t.young = RegisteredOnce, append(t.young, o)
	} else if (was+1)&^queued != 0 {
		*r = was + 1
	}
}

// ListFinalizable empties the Finalizable batch of t, which is the calling thread.
func (h *Heap) ListFinalizable(t *native.Thread) {
	h.finalizers.mu.Lock()
	defer h.finalizers.mu.Unlock()
	h.finalizers.takeBatch(t)
}

func (t *finalizerTable) takeBatch(thread *native.Thread) {
	b := &thread.Finalizable
	t.young, b.Count = append(t.young, b.Items[:b.Count]...), 0
}

// SuppressFinalizer undoes RegisterFinalizer, even if o is already queued.
func (h *Heap) SuppressFinalizer(o abi.Object) {
	h.finalizers.mu.Lock()
	defer h.finalizers.mu.Unlock()
	if !h.Contains(o) {
		return
	}
	if r := h.registrationOf(o); *r != Unlisted {
		*r = *r&queued | Suppressed
	}
}

// PendingFinalizers returns the length of the queue.
func (h *Heap) PendingFinalizers() int {
	t := &h.finalizers
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.ready)
}

// queueDead queues and revives those of some registered objects that are unreachable.
// It returns the others, in the same slice, and whether it queued any.
func (h *Heap) queueDead(tr tracer, registered []abi.Object) (alive []abi.Object, found bool) {
	t := &h.finalizers
	waiting := len(t.ready)
	var critical []abi.Object
	var table *abi.MethodTable
	var kind Finalizer
	alive = registered[:0]
	for _, o := range registered {
		r := h.registrationOf(o)
		if *r == Suppressed {
			*r = Unlisted
			continue
		} else if !tr.isDead(o) {
			alive = append(alive, o)
			continue
		}
		if abi.TableOf(o) != table && h.config.FinalizerOf != nil {
			table = abi.TableOf(o)
			kind = h.config.FinalizerOf(table)
		}
		switch kind {
		case HandleFinalizer:
			*r = Unlisted
			h.freeHandleOf(o)
		case CriticalFinalizer:
			critical = append(critical, o)
		default:
			t.ready = append(t.ready, o)
		}
	}
	t.ready = append(t.ready, critical...)
	for _, o := range t.ready[waiting:] {
		*h.registrationOf(o) |= queued
	}
	tr.keep(slices.Clone(t.ready[waiting:])...)
	return alive, len(t.ready) > waiting
}

// freeHandleOf also takes the handle from o, which another's finalizer may yet see.
func (h *Heap) freeHandleOf(o abi.Object) {
	const tags = 3
	field := o + abi.FieldsOffset
	h.releaseHandle(field.Load() &^ tags)
	field.Store(field.Load() & tags)
}

func (h *Heap) updateFinalizers(m mover) {
	t := &h.finalizers
	// One object may move to where another was, so all leave the table before any returns.
	lists := [...][]abi.Object{t.young, t.ready[t.aged:]}
	saved := make([]registration, 0, len(lists[0])+len(lists[1]))
	for _, list := range lists {
		for _, o := range list {
			saved = append(saved, *h.registrationOf(o))
			*h.registrationOf(o) = Unlisted
		}
	}
	for _, list := range lists {
		for i, o := range list {
			if isCondemned(o) {
				list[i] = m.destination(o)
			}
			*h.registrationOf(list[i]), saved = saved[0], saved[1:]
		}
	}
	young := t.young[:0]
	for _, o := range t.young {
		switch {
		case h.isLeftYoung(o):
			young = append(young, o)
		case h.cycle.phase == marking:
			h.cycle.survey.unsorted = append(h.cycle.survey.unsorted, o)
		default:
			h.fileOld(o)
		}
	}
	t.young = young
	for t.aged < len(t.ready) && !h.isLeftYoung(t.ready[t.aged]) {
		t.aged++
	}
}

// fileOld lists a registered object that is old, and that any cycle under way has found alive.
func (h *Heap) fileOld(o abi.Object) {
	if hasTrait(o, native.Leaving) {
		c := h.evacuation.byBase[regionBase(o)]
		c.registered = append(c.registered, o)
	} else {
		h.finalizers.old = append(h.finalizers.old, o)
	}
}
