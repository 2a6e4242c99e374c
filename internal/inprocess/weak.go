package inprocess

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// A weakTable keeps Go values for as long as guest objects live. Each object has
// a spare word, in which it holds a weak handle to itself. Only running threads may use the table.
type weakTable[T any] struct {
	mu      sync.Mutex
	values  map[native.Addr]T
	sweepAt int
}

func (w *weakTable[T]) add(t *vm.Thread, o abi.Object, word native.Addr, value T) {
	handle := t.NewHandle(heap.WeakTrackResurrection, o)
	word.Store(handle)
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.values) >= w.sweepAt {
		live := map[native.Addr]T{}
		for key, value := range w.values {
			if key.Load() != 0 {
				live[key] = value
			} else {
				t.Heap.FreeHandle(key)
			}
		}
		w.values, w.sweepAt = live, 2*len(live)+64
	}
	w.values[handle] = value
}

// get returns zero for an object that was not added.
func (w *weakTable[T]) get(o abi.Object, word native.Addr) (none T) {
	w.mu.Lock()
	defer w.mu.Unlock()
	handle := word.Load()
	if value, ok := w.values[handle]; ok && handle.Load() == o {
		return value
	}
	return none
}
