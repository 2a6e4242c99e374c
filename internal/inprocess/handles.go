package inprocess

import (
	"errors"
	"slices"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// handles has the objects that are kept for the host. No number is used twice.
type handles struct {
	mu     sync.Mutex
	strong map[plain.Handle]native.Addr
	last   plain.Handle
	// exceptions has those that came with errors, the oldest first. Some have been released.
	exceptions []plain.Handle
}

var errReleased = errors.New("the object was released")

func (hs *handles) add(t *vm.Thread, o abi.Object) plain.Handle {
	strong := t.NewHandle(heap.Strong, o)
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if hs.strong == nil {
		hs.strong = map[plain.Handle]native.Addr{}
	}
	hs.last++
	hs.strong[hs.last] = strong
	return hs.last
}

// noteException lists the handles of x and its inner exceptions. It returns, to be released, those of earlier ones beyond the latest few.
func (hs *handles) noteException(x *engine.Exception, latest int) (surplus []plain.Handle) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if len(hs.exceptions) > 2*len(hs.strong) {
		hs.exceptions = slices.DeleteFunc(slices.Clone(hs.exceptions), func(h plain.Handle) bool { return hs.strong[h] == 0 })
	}
	cut := max(len(hs.exceptions)-latest, 0)
	surplus, hs.exceptions = hs.exceptions[:cut], hs.exceptions[cut:]
	for ; x != nil; x = x.Inner {
		hs.exceptions = append(hs.exceptions, x.Object)
	}
	return surplus
}

// target is for a thread that is running.
func (hs *handles) target(h plain.Handle) (abi.Object, error) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	strong, ok := hs.strong[h]
	if !ok {
		return 0, errReleased
	}
	return strong.Load(), nil
}

// Release implements engine.Engine.
func (e *Engine) Release(h plain.Handle) {
	hs := &e.handles
	hs.mu.Lock()
	strong, ok := hs.strong[h]
	delete(hs.strong, h)
	hs.mu.Unlock()
	if ok {
		_ = e.vm.WhileAlive(func() { e.vm.Heap.FreeHandle(strong) }) // an ended runtime frees them all
	}
}

func (e *Engine) releaseAll(list []plain.Handle) {
	for _, h := range list {
		e.Release(h)
	}
}
