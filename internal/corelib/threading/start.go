package threading

import (
	"cmp"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// start stands in for Thread.StartCore, which has the object that its QCall lacks.
func start(c *vm.Call) {
	s, id := current(c).scheduler, idOf(c.Guest, c.Object(0))
	helper := c.FieldOf(c.Object(0), "_startHelper").Load()
	var t *thread
	s.locked(func() {
		if id != 0 && helper != 0 && s.threads[id-1].state&stateUnstarted != 0 {
			t = s.threads[id-1]
			t.setState(t.state &^ stateUnstarted)
		}
	})
	if t == nil {
		c.Throw("System.Threading.ThreadStateException", "Thread is running or terminated; it cannot restart.")
	}
	host, err := c.NewThread(cmp.Or(StackScale*int(*native.At[int32](c.FieldOf(helper, "_maxStackSize"))), s.usualStack))
	if err != nil {
		s.locked(func() { t.setState(t.state | stateUnstarted) })
		c.Throw("System.OutOfMemoryException", "%v", err)
	}
	t.adopt(host)
	host.Managed = c.Object(0)
	host.Start(func() {
		host.InvokeOutermost(host.CoreMethod(threadClass, "StartCallback", 0), host.Managed)
		*native.At[bool](host.FieldOf(host.Managed, "_isDead")) = true
		t.locked(t.finish)
	})
}

// StackScale is the stack that a thread gets for each byte that it would have on .NET.
// Unoptimized frames are larger than the ones that the program measured its stack by.
const StackScale = 2

// SetUsualStack sets the bytes of stack for the threads that ask for no size. It must come before any starts.
func SetUsualStack(t *vm.Thread, bytes int) { t.Local.(*thread).usualStack = bytes }

// StartBackground runs body as a new background thread of parent's runtime.
func StartBackground(parent *vm.Thread, body func(*vm.Thread)) {
	parent.Local.(*thread).startBackground(parent.Guest, body)
}

func (s *scheduler) startBackground(g *vm.Guest, body func(*vm.Thread)) {
	host, err := g.NewThread(0)
	if err != nil {
		g.Terminate(err)
		return
	}
	t := s.newThread(stateBackground)
	t.adopt(host)
	host.Start(func() {
		body(host)
		t.locked(t.finish)
	})
}

func (t *thread) finish() {
	for len(t.mutexes) > 0 {
		t.mutexes[0].abandon()
	}
	t.host = nil
	t.setState(stateStopped)
	t.stopped.broadcast()
}

// abort is asked only of a thread that is within ControlledExecution.Run. It ends no wait, as on .NET for Linux.
func abort(c *vm.Call) {
	var target *vm.Thread
	s := current(c).scheduler
	s.locked(func() { target = s.threads[c.Int(0)-1].host })
	target.RequestAbort()
	c.ThrowIfAborted()
}

func join(c *vm.Call) {
	s, id := current(c).scheduler, idOf(c.Guest, c.Addr(0).Load())
	var unstarted bool
	var result outcome
	s.locked(func() {
		t := s.threads[id-1]
		if unstarted = t.state&stateUnstarted != 0; !unstarted {
			result = t.stopped.await(c.Thread, c.Int(1), true, func() bool { return t.state&stateStopped != 0 })
		}
	})
	if unstarted {
		c.Throw("System.Threading.ThreadStateException", "Thread has not been started.")
	}
	c.ThrowIfAborted()
	c.ReturnBool(result.succeeded(c))
}

func sleep(c *vm.Call) {
	var result outcome
	current(c).locked(func() { result = await(c.Thread, c.Int(0), true, func() bool { return false }) })
	c.ThrowIfAborted()
	if result.succeeded(c); c.Int(0) == 0 {
		yield(c)
	}
}
