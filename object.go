package ilk

import (
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/ilk/ilk/internal/plain"
)

// Object is a handle to a guest object. It keeps the object alive until it is
// released, or until Go collects the handle.
type Object struct {
	rt       *Runtime
	handle   plain.Handle
	released atomic.Bool
	cleanup  runtime.Cleanup
}

func (rt *Runtime) newObject(handle plain.Handle) *Object {
	o := &Object{rt: rt, handle: handle}
	o.cleanup = runtime.AddCleanup(o, rt.engine.Release, handle)
	return o
}

// handleIn returns a handle that is good for as long as o is kept alive.
func (o *Object) handleIn(rt *Runtime) (plain.Handle, error) {
	switch {
	case o.rt != rt:
		return 0, errors.New("the object belongs to another runtime")
	case o.released.Load():
		return 0, errors.New("the object was released")
	}
	return o.handle, nil
}

// Release lets the guest collect the object. It does not call Dispose.
func (o *Object) Release() {
	if o != nil && o.rt != nil && !o.released.Swap(true) {
		o.cleanup.Stop()
		o.rt.engine.Release(o.handle)
	}
}
