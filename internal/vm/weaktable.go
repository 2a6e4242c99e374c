package vm

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
)

// A WeakTable keeps Go values for as long as guest objects live. Each object has
// a spare word, in which it holds a weak handle to itself. Only running threads may use the table.
type WeakTable[T any] struct {
	mu      sync.Mutex
	values  map[native.Addr]T
	sweepAt int
}

// Add keeps value for o, whose spare word is at an offset. It returns o, which may have moved.
func (w *WeakTable[T]) Add(t *Thread, o abi.Object, offset int, value T) abi.Object {
	handle := t.NewHandle(heap.WeakTrackResurrection, o)
	o = handle.Load()
	o.Add(offset).Store(handle)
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
	return o
}

// Get returns zero for an object that was not added.
func (w *WeakTable[T]) Get(o abi.Object, offset int) (none T) {
	w.mu.Lock()
	defer w.mu.Unlock()
	handle := o.Add(offset).Load()
	if value, ok := w.values[handle]; ok && handle.Load() == o {
		return value
	}
	return none
}
