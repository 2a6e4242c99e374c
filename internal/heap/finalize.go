package heap

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

type finalizable struct {
	object abi.Object
	runs   int // how many times its finalizer is yet to run
}

// finalizerTable has each entry in the index and in one of the lists.
type finalizerTable struct {
	mu         sync.Mutex
	index      map[abi.Object]*finalizable
	young, old []*finalizable // young may have old objects too, until the next collection
	ready      []*finalizable
}

// RegisterFinalizer has o returned by NextFinalizable once it is unreachable.
func (h *Heap) RegisterFinalizer(o abi.Object) {
	t := &h.finalizers
	t.mu.Lock()
	defer t.mu.Unlock()
	f := t.index[o]
	if f == nil {
		if t.index == nil {
			t.index = map[abi.Object]*finalizable{}
		}
		f = &finalizable{object: o}
		t.index[o] = f
		t.young = append(t.young, f)
	}
	f.runs++
}

// SuppressFinalizer undoes RegisterFinalizer, even if o is already queued.
func (h *Heap) SuppressFinalizer(o abi.Object) {
	t := &h.finalizers
	t.mu.Lock()
	defer t.mu.Unlock()
	if f := t.index[o]; f != nil {
		f.runs = 0
	}
}

// NextFinalizable takes an object from the queue of those whose finalizers
// should run. It returns 0 if there is none.
func (h *Heap) NextFinalizable() abi.Object {
	t := &h.finalizers
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.ready) > 0 {
		f := t.ready[0]
		if f.runs--; f.runs <= 0 {
			t.ready = t.ready[1:]
			delete(t.index, f.object)
		}
		if f.runs >= 0 {
			return f.object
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

func (t *finalizerTable) keepReady(tr tracer) {
	for _, f := range t.ready {
		if isDead(tr, f.object) {
			tr.keep(f.object)
		}
	}
}

// queueDead queues and revives the registered objects that are unreachable. It
// reports whether there were any.
func (t *finalizerTable) queueDead(tr tracer, full bool, goesLast func(*abi.MethodTable) bool) bool {
	if full {
		t.young, t.old = append(t.old, t.young...), nil
	}
	queued := len(t.ready)
	var last []*finalizable
	alive := t.young[:0]
	for _, f := range t.young {
		switch {
		case f.runs == 0:
			delete(t.index, f.object)
		case !isDead(tr, f.object):
			alive = append(alive, f)
		case goesLast != nil && goesLast(abi.TableOf(f.object)):
			last = append(last, f)
		default:
			t.ready = append(t.ready, f)
		}
	}
	t.young, t.ready = alive, append(t.ready, last...)
	t.keepReady(tr)
	return len(t.ready) > queued
}

func (t *finalizerTable) update(tr tracer, full bool) {
	// One object may move to where another was, so all leave the index before any returns.
	var moved []*finalizable
	for _, list := range [...][]*finalizable{t.young, t.ready} {
		for _, f := range list {
			if isCondemned(f.object) {
				delete(t.index, f.object)
				f.object = tr.destination(f.object)
				moved = append(moved, f)
			}
		}
	}
	for _, f := range moved {
		t.index[f.object] = f
	}
	young := t.young[:0]
	for _, f := range t.young {
		if full || *generationOf(f.object) == native.Old {
			t.old = append(t.old, f)
		} else {
			young = append(young, f)
		}
	}
	t.young = young
}
