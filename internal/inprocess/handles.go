package inprocess

import (
	"errors"
	"sync"

	"github.com/ilk/ilk/internal/abi"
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
