package shim

import (
	"sync"

	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// counted gives handles the ways of OpenSSL's pointers, on which the class library
// relies: a value has one at a time, it counts references, and it can point into another.
type counted struct {
	mu      sync.Mutex
	byValue map[any]*entry
}

type entry struct {
	handle     native.Addr
	value      any
	references int
	bytes      int             // charged to the runtime
	lent       map[*entry]bool // each has a reference from this entry
}

func (e *entry) Release() {
	if r, ok := e.value.(opaque.Releaser); ok {
		r.Release()
	}
}

// footprint estimates the memory behind a handle, which counts against a runtime's limit.
func footprint(value any) int {
	const small = 256
	if large, ok := value.(interface{ Footprint() int }); ok {
		return small + large.Footprint()
	}
	return small
}

func lockHandles(c *vm.Call) *counted {
	all := vm.State[counted](c.Guest)
	all.mu.Lock()
	return all
}

// find returns value's entry, which has no references if it is new.
func (all *counted) find(c *vm.Call, value any) *entry {
	e := all.byValue[value]
	if e == nil {
		if all.byValue == nil {
			all.byValue = map[any]*entry{}
		}
		e = &entry{value: value, bytes: footprint(value)}
		c.Charge(e.bytes)
		e.handle = opaque.New(c.Thread, e)
		all.byValue[value] = e
	}
	return e
}

func (all *counted) drop(c *vm.Call, e *entry) {
	e.references--
	if e.references > 0 {
		return
	}
	delete(all.byValue, e.value)
	c.Charge(-e.bytes)
	opaque.Free[*entry](c.Thread, e.handle)
	for part := range e.lent {
		all.drop(c, part)
	}
}

// Open returns the handle of a comparable value, with a reference that the guest must give back.
func Open(c *vm.Call, value any) native.Addr {
	all := lockHandles(c)
	defer all.mu.Unlock()
	e := all.find(c, value)
	e.references++
	return e.handle
}

// Lend is like Open, but the reference belongs to the handle that is the first argument.
func Lend(c *vm.Call, value any) native.Addr {
	owner := opaque.Get[*entry](c.Thread, c.Addr(0))
	all := lockHandles(c)
	defer all.mu.Unlock()
	e := all.find(c, value)
	if !owner.lent[e] {
		if owner.lent == nil {
			owner.lent = map[*entry]bool{}
		}
		owner.lent[e] = true
		e.references++
	}
	return e.handle
}

// Close gives back a reference to a handle, which may be null.
func Close(c *vm.Call, handle native.Addr) {
	if handle == 0 {
		return
	}
	e := opaque.Get[*entry](c.Thread, handle)
	all := lockHandles(c)
	defer all.mu.Unlock()
	all.drop(c, e)
}

// Destroy closes its first argument.
func Destroy(c *vm.Call) {
	Close(c, c.Addr(0))
	c.ReturnInt(1)
}

// Retain adds a reference to its first argument.
func Retain(c *vm.Call) {
	Open(c, Get[any](c, 0))
	c.ReturnInt(1)
}

// Get returns the value whose handle is an argument.
func Get[T any](c *vm.Call, arg int) T { return ValueOf[T](c, c.Addr(arg)) }

// ValueOf returns the value behind a handle, and throws unless that is a T.
func ValueOf[T any](c *vm.Call, handle native.Addr) T {
	value, ok := opaque.Get[*entry](c.Thread, handle).value.(T)
	if !ok {
		Fail(c, "The native handle 0x%X is of another kind.", handle)
	}
	return value
}

// Take is like Get, for an argument whose reference passes to the callee.
func Take[T any](c *vm.Call, arg int) T {
	value := Get[T](c, arg)
	Close(c, c.Addr(arg))
	return value
}

// ReturnOpened returns a handle for value, or reports err and returns null.
func ReturnOpened(c *vm.Call, value any, err error) {
	if err != nil {
		Report(c, err)
		return
	}
	c.Return(Open(c, value))
}
