package inprocess

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const contextClass = "System.Threading.ExecutionContext"

// ambient ties scopes to ExecutionContexts, by an AsyncLocal. So a scope follows
// its call wherever the class library lets a context flow. The built-in core has no contexts.
type ambient struct {
	local native.Addr // a handle to the AsyncLocal, or 0 for the built-in core
	// scopes has a box for each, which is the AsyncLocal's value.
	scopes vm.WeakTable[*scope]

	contextAt, synchronizationAt int // in a Thread
	restore, get, set            *types.Method
}

func (a *ambient) init(t *vm.Thread) {
	if t.Loader.Core.FindType("System.Threading", "ExecutionContext") == nil {
		return
	}
	thread := t.CoreType("System.Threading.Thread")
	a.contextAt, a.synchronizationAt = int(thread.Field("_executionContext").Offset()), int(thread.Field("_synchronizationContext").Offset())
	a.restore = t.CoreMethod(contextClass, "RestoreInternal", 1)
	a.get, a.set = t.CoreMethod(contextClass, "GetLocalValue", 1), t.CoreMethod(contextClass, "SetLocalValue", 3)
	a.local = t.NewHandle(heap.Strong, t.New(t.CoreType("System.Threading.AsyncLocal`1").Instantiate(t.Loader.Known.Object)))
}

func (a *ambient) current(t *vm.Thread) abi.Object {
	if t.Managed == 0 || a.local == 0 {
		return 0
	}
	return t.Managed.Add(a.contextAt).Load()
}

// clear leaves t with no context. The library then resets what follows one, such as the culture.
func (a *ambient) clear(t *vm.Thread) {
	if a.local != 0 && t.Managed != 0 {
		t.Managed.Add(a.synchronizationAt).Store(0)
		t.Invoke(a.restore, 0)
	}
}

// enter makes s the scope of c's context.
func (a *ambient) enter(c *caller, s *scope) {
	t := c.thread.Thread
	if a.local != 0 {
		box := a.scopes.Add(t, t.New(t.Loader.Known.IntPtr), abi.FieldsOffset, s)
		t.Invoke(a.set, a.local.Load(), box, 0)
	}
	a.remember(c, s)
}

// within runs f in the scope s, with the rest of c's context as it is.
func (a *ambient) within(c *caller, s *scope, f func()) {
	t, outer := c.thread.Thread, a.scopeOf(c)
	var box abi.Object
	if a.local != 0 {
		box = t.Invoke(a.get, a.local.Load())
		t.Keep(&box)
	}
	a.enter(c, s)
	f()
	if a.local != 0 {
		t.Invoke(a.set, a.local.Load(), box, 0)
	}
	a.remember(c, outer)
}

func (a *ambient) remember(c *caller, s *scope) {
	c.forgetContext()
	c.known, c.entered = s, false
	if context := a.current(c.thread.Thread); context != 0 {
		c.context = c.thread.NewHandle(heap.WeakTrackResurrection, context)
	}
}

func (c *caller) forgetContext() {
	if c.context != 0 {
		c.thread.Heap.FreeHandle(c.context)
		c.context = 0
	}
}

// isAsEntered reports whether the thread of a host's call still has the context that enter gave it, and nothing else.
func (a *ambient) isAsEntered(c *caller) bool {
	if a.local == 0 {
		return true
	}
	thread := c.thread.Managed
	return c.entered && thread.Add(a.contextAt).Load() == c.context.Load() && thread.Add(a.synchronizationAt).Load() == 0
}

// scopeOf returns the scope for which c's thread is working, or nil. Only that thread may ask, and it may run guest code.
func (a *ambient) scopeOf(c *caller) *scope {
	t := c.thread.Thread
	context := a.current(t)
	switch {
	case a.local == 0 || context != 0 && c.context != 0 && context == c.context.Load():
		return c.known
	case context == 0:
		return c.scope
	}
	s := c.scope
	if box := t.Invoke(a.get, a.local.Load()); box != 0 {
		s = a.scopes.Get(box, abi.FieldsOffset)
	}
	a.remember(c, s)
	return s
}
