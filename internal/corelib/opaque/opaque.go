// Package opaque lets guest code hold Go values, by handles that stand where a
// native library would give it pointers.
package opaque

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// table holds one runtime's values of one type. A handle is never used twice.
type table[T any] struct {
	values sync.Map // read with no lock, since every record of TLS takes several handles
	last   atomic.Uintptr
}

// A Releaser is a value that needs more than Go's collector to be rid of. It is
// released when its handle is freed or its runtime closes.
type Releaser interface{ Release() }

// New returns a handle for value. It is never 0.
func New[T any](t *vm.Thread, value T) native.Addr {
	all := vm.State[table[T]](t.Guest)
	handle := native.Addr(all.last.Add(1))
	if handle == 1 {
		t.OnClose(func() {
			for _, value := range all.values.Range {
				release(value)
			}
		})
	}
	all.values.Store(handle, value)
	return handle
}

// Get returns the value behind a handle that New[T] made, and throws if there is none.
func Get[T any](t *vm.Thread, handle native.Addr) T {
	value, ok := vm.State[table[T]](t.Guest).values.Load(handle)
	if !ok {
		t.Throw("System.InvalidOperationException", "The native handle 0x%X is not open.", handle)
	}
	return value.(T)
}

// Free forgets a handle that New[T] made. It ignores any other.
func Free[T any](t *vm.Thread, handle native.Addr) {
	value, ok := vm.State[table[T]](t.Guest).values.LoadAndDelete(handle)
	if ok {
		release(value)
	}
}

func release(value any) {
	if r, ok := value.(Releaser); ok {
		r.Release()
	}
}
