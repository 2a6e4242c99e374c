// Package opaque lets guest code hold Go values, by handles that stand where a
// native library would give it pointers.
package opaque

import (
	"sync"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// table holds one runtime's values of one type. A handle is never used twice.
type table[T any] struct {
	mu     sync.RWMutex
	values map[native.Addr]T
	last   native.Addr
}

// A Releaser is a value that needs more than Go's collector to be rid of. It is
// released when its handle is freed or its runtime closes.
type Releaser interface{ Release() }

// New returns a handle for value. It is never 0.
func New[T any](t *vm.Thread, value T) native.Addr {
	all := vm.State[table[T]](t.Guest)
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.values == nil {
		all.values = map[native.Addr]T{}
		t.OnClose(func() {
			for _, value := range all.values {
				release(value)
			}
		})
	}
	all.last++
	all.values[all.last] = value
	return all.last
}

// Get returns the value behind a handle that New[T] made, and throws if there is none.
func Get[T any](t *vm.Thread, handle native.Addr) T {
	all := vm.State[table[T]](t.Guest)
	all.mu.RLock()
	value, ok := all.values[handle]
	all.mu.RUnlock()
	if !ok {
		t.Throw("System.InvalidOperationException", "The native handle 0x%X is not open.", handle)
	}
	return value
}

// Free forgets a handle that New[T] made. It ignores any other.
func Free[T any](t *vm.Thread, handle native.Addr) {
	all := vm.State[table[T]](t.Guest)
	all.mu.Lock()
	value, ok := all.values[handle]
	delete(all.values, handle)
	all.mu.Unlock()
	if ok {
		release(value)
	}
}

func release(value any) {
	if r, ok := value.(Releaser); ok {
		r.Release()
	}
}
