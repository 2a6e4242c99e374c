package posix

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// standByPeriod is how often the library's thread looks whether workers still poll. It matters only
// when all that are awake have long work, and the pool could then take no more.
var standByPeriod = unix.NsecToTimespec(int64(time.Millisecond))

// Poll queues the events that have come, and reports whether there were any. The buffer is on the guest's stack.
func (p *Poller) Poll(t *vm.Thread, buffer native.Addr, bytes int) bool {
	engine := p.engine.Load()
	if engine == nil {
		return false
	}
	if p.state.Load() != polled {
		p.state.Store(polled)
	}
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_WAIT, uintptr(engine.port), uintptr(buffer), uintptr(bytes/socketEventBytes), 0, 0, 0)
	if errno != 0 || n == 0 {
		return false
	}
	widenEvents(buffer, int(n))
	t.Invoke(engine.deliver, buffer, native.Addr(n))
	return true
}

// HandBack has the library's thread watch the sockets again. A thread calls it before it sleeps, since it may be the last to have polled.
func (p *Poller) HandBack() {
	if p.state.Load() != unpolled && p.state.Swap(unpolled) != unpolled {
		futex(&p.state, futexWake, 1, 0, 0)
	}
}

// standBy sleeps for a period, if workers have polled the port since it last did, and reports whether it has.
func (p *Poller) standBy(port int) bool {
	engine := p.engine.Load()
	if engine == nil || engine.port != port || !p.state.CompareAndSwap(polled, polledEarlier) {
		return false
	}
	futex(&p.state, futexWait, polledEarlier, native.AddrOf(&standByPeriod), 0)
	return true
}

// invite lets workers poll a port. An event must have come on it, which shows that the library has made its engines.
func (p *Poller) invite(c *vm.Call, port int) {
	p.invitation.Do(func() {
		if deliver := newDelivery(c); deliver != nil {
			p.engine.Store(&socketEngine{port, deliver})
		}
	})
}

// newDelivery makes a method that does with some events what the library's thread would. It returns nil if that is
// to run continuations, which the program can ask for, or if this release of the library does it in another way.
func newDelivery(c *vm.Call) *types.Method {
	class := c.Method.Owner.Module.FindType("System.Net.Sockets", "SocketAsyncEngine")
	if class == nil {
		return nil
	}
	handler, schedule := class.Nested("", "SocketEventHandler"), class.Method("EnsureWorkerScheduled", 0)
	if schedule == nil || *native.At[bool](c.StaticAddress(class.Field("InlineSocketCompletionsEnabled"))) {
		return nil
	}
	known := &c.Loader.Known
	return c.NewLazyStub(class, "<Deliver>", c.Loader.NewSignature(nil, known.Void, known.IntPtr, known.Int32), func(code *ilgen.Builder) {
		// The events say which socket they are for, so any engine's queue will do.
		code.Locals(class, handler)
		code.Emit(`ldsfld $engines; ldc.i4.0; ldelem.ref; stloc.0
			ldloca 1; ldloc.0; call $construct; ldloca 1; ldarg.0; stfld $buffer
			ldloca 1; ldarg.1; call $handle; brfalse done
			ldloc.0; call $schedule
			done: ret`, ilgen.Named{
			"engines": class.Field("s_engines"), "construct": handler.Method(".ctor", 1), "buffer": handler.Field("<Buffer>k__BackingField"),
			"handle": handler.Method("HandleSocketEvents", 1), "schedule": schedule,
		})
	})
}
