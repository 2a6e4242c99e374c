package ilk

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Object is a handle to a guest object. It keeps the object alive until it is
// released, or until Go collects the handle.
type Object struct {
	rt      *Runtime
	mu      sync.Mutex
	handle  native.Addr // zero once released
	cleanup runtime.Cleanup
}

func (rt *Runtime) newObject(t *vm.Thread, target abi.Object) *Object {
	o := &Object{rt: rt, handle: t.NewHandle(heap.Strong, target)}
	o.cleanup = runtime.AddCleanup(o, rt.freeHandle, o.handle)
	return o
}

func (rt *Runtime) freeHandle(handle native.Addr) {
	_ = rt.vm.WhileAlive(func() { rt.vm.Heap.FreeHandle(handle) }) // an ended runtime frees them all
}

// target returns the object, for a thread that is running in rt.
func (o *Object) target(rt *Runtime) (abi.Object, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.rt != rt:
		return 0, errors.New("the object belongs to another runtime")
	case o.handle == 0:
		return 0, errors.New("the object was released")
	}
	return o.handle.Load(), nil
}

// Call is like [Assembly.Call] for a public instance method. A property's
// accessors are named like "get_Count". The methods of interfaces count too.
func (o *Object) Call(ctx context.Context, method string, result any, args ...any) error {
	if o == nil || o.rt == nil {
		return errors.New("cannot call " + method + " on null")
	}
	if method == ".ctor" {
		return errors.New("cannot call a constructor on an object: use Assembly.New")
	}
	return o.rt.call(ctx, func(t *vm.Thread) error {
		this, err := o.target(o.rt)
		if err != nil {
			return err
		}
		return o.rt.callBest(t, t.TypeOf(this), method, this, result, args)
	})
}

// Release lets the guest collect the object. It does not call Dispose.
func (o *Object) Release() {
	if o == nil {
		return
	}
	o.mu.Lock()
	handle := o.handle
	o.handle = 0
	o.mu.Unlock()
	if handle != 0 {
		o.cleanup.Stop()
		o.rt.freeHandle(handle)
	}
}
