// Package threading implements managed threads, monitors, wait handles and the
// finalizer thread.
package threading

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// The bits of ThreadState.
const (
	stateBackground = 4
	stateUnstarted  = 8
	stateStopped    = 16
	stateWaiting    = 32
)

const (
	threadClass    = "System.Threading.Thread"
	normalPriority = 2
)

// scheduler is a runtime's threads and all that they wait on. A thread that
// holds mu must not allocate, throw or park, for the others wait for it while
// the collector takes them to be running.
type scheduler struct {
	mu         sync.Mutex
	threads    []*thread // by managed ID, less one
	freeIDs    []int
	foreground int
	idle       condition // changes with foreground
	usualStack int       // as for NewThread

	locks       map[uint32][]*lockWaiter // by the object's hash code
	contentions atomic.Int64
	queued      *atomic.Int32 // see queuedThreads

	handles    map[native.Addr]*waitable
	named      map[posix.MutexName]*waitable
	lastHandle native.Addr

	finalizer finalizer
	sockets   *posix.Poller
}

// A thread is the runtime's side of a System.Threading.Thread.
type thread struct {
	*scheduler
	id          int        // also the handle that the managed object holds
	host        *vm.Thread // nil unless it is running
	state       int
	interrupted bool
	signalled   bool // and so counted in queued
	wake        chan struct{}
	stopped     condition
	mutexes     []*waitable         // that it owns
	deepLocks   map[native.Addr]int // recursion beyond what lock words hold, by strong handle
}

// Bind adds the bindings for System.Threading.
func Bind(b *vm.Bindings) {
	b.IL("System.Environment::get_CurrentManagedThreadId", func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		emitThreadID(g, code)
		code.Emit("ret")
	})
	b.Import("ThreadNative_Initialize", func(c *vm.Call) {
		current(c).newThread(stateUnstarted).describe(c.Guest, c.Addr(0).Load())
	})
	b.Import("ThreadNative_GetCurrentThread", currentThread)
	b.Func(threadClass+"::StartCore", start)
	b.Import("ThreadNative_Join", join)
	b.Func(threadClass+"::InternalFinalize", releaseThread)
	b.Import("ThreadNative_SetPriority", func(c *vm.Call) {
		if c.Int(1) < 0 || c.Int(1) > 2*normalPriority {
			c.Throw("System.ArgumentOutOfRangeException", "")
		}
		*native.At[int32](c.FieldOf(c.Addr(0).Load(), "_priority")) = int32(c.Int(1))
	})
	onThread(b, "ThreadNative_GetThreadState", func(c *vm.Call, t *thread) { c.ReturnInt(t.state) })
	onThread(b, "ThreadNative_GetIsBackground", func(c *vm.Call, t *thread) { c.ReturnBool(t.state&stateBackground != 0) })
	onThread(b, "ThreadNative_SetIsBackground", func(c *vm.Call, t *thread) {
		t.setState(t.state&^stateBackground | stateBackground*int(vm.Bool(c.Bool(1))))
	})
	onThread(b, "ThreadNative_Interrupt", func(_ *vm.Call, t *thread) {
		t.interrupted = true
		t.signal()
	})
	b.Import("ThreadNative_Abort", abort)
	b.Import("ThreadNative_ResetAbort", func(c *vm.Call) { c.WithdrawAbort() })
	// A managed thread is not tied to one of the system's, so its own ID is the only lasting one.
	for _, name := range [...]string{"ThreadNative_GetCurrentOSThreadId", "SystemNative_TryGetUInt32OSThreadId"} {
		b.Import(name, func(c *vm.Call) { c.ReturnInt(current(c).id) })
	}
	b.Ignore("::ThreadNative_InformThreadNameChange")

	b.Import("ThreadNative_Sleep", sleep)
	b.Import("ThreadNative_YieldThread", func(c *vm.Call) {
		yield(c)
		c.ReturnBool(true)
	})
	b.IL("::ThreadNative_SpinWait", emitSpinWait)
	b.Text(threadClass+"::get_OptimalMaxSpinWaitsPerSpinIteration", "ldc.i4.8; ret")
	b.Text(threadClass+"::CatchAtSafePoint", "ldc.i4.0; ret") // compiled code polls by itself
	b.Import("Interlocked_MemoryBarrierProcessWide", func(*vm.Call) { native.FenceAllThreads() })

	bindPool(b)
	bindContext(b)
	bindMonitor(b)
	bindWaitHandles(b)
	bindFinalizer(b)
}

func emitThreadID(g *vm.Guest, code *ilgen.Builder) {
	code.Emit("call $; ldc.i4 $; add; ldind.i4", g.ThreadBlockMethod(), abi.ThreadID)
}

// onThread binds a QCall whose first argument is a ThreadHandle. f runs with the lock held.
func onThread(b *vm.Bindings, entryPoint string, f func(*vm.Call, *thread)) {
	b.Import(entryPoint, func(c *vm.Call) {
		s := current(c).scheduler
		s.locked(func() { f(c, s.threads[c.Int(0)-1]) })
	})
}

func (s *scheduler) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func current(c *vm.Call) *thread { return c.Local.(*thread) }

// AdoptMain makes t its runtime's first managed thread.
func AdoptMain(t *vm.Thread) {
	s := &scheduler{
		locks:   map[uint32][]*lockWaiter{},
		handles: map[native.Addr]*waitable{},
		named:   map[posix.MutexName]*waitable{},
		queued:  queuedThreads(t.Guest),
		sockets: posix.PollerOf(t.Guest),
	}
	*vm.State[*scheduler](t.Guest) = s
	s.newThread(0).adopt(t)
	go s.watchFinalizable(t.Guest)
}

// AdoptHost makes t, through which the host calls in, a background thread.
func AdoptHost(t *vm.Thread) {
	s := *vm.State[*scheduler](t.Guest)
	if t.Local == nil {
		s.newThread(stateBackground).adopt(t)
	}
	s.locked(func() { t.Local.(*thread).setState(stateBackground) })
}

// AwaitForeground waits until t is the only thread that keeps the program running.
func AwaitForeground(t *vm.Thread) {
	self := t.Local.(*thread)
	self.locked(func() {
		self.setState(self.state | stateBackground | stateStopped)
		self.stopped.broadcast()
		self.idle.await(t, forever, false, func() bool { return self.foreground == 0 })
	})
}

func (s *scheduler) newThread(state int) *thread {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &thread{scheduler: s, state: stateUnstarted, wake: make(chan struct{}, 1)}
	if n := len(s.freeIDs); n > 0 {
		t.id, s.freeIDs = s.freeIDs[n-1], s.freeIDs[:n-1]
		s.threads[t.id-1] = t
	} else {
		s.threads = append(s.threads, t)
		t.id = len(s.threads)
	}
	t.setState(state)
	return t
}

func (t *thread) adopt(host *vm.Thread) {
	t.host, host.Local = host, t
	host.SetID(native.Addr(t.id))
}

func (t *thread) setState(state int) {
	holdsProgram := func(state int) int { return int(vm.Bool(state&^stateWaiting == 0)) }
	t.foreground += holdsProgram(state) - holdsProgram(t.state)
	t.state = state
	t.idle.broadcast()
}

// describe ties a new System.Threading.Thread to t.
func (t *thread) describe(g *vm.Guest, o abi.Object) {
	g.FieldOf(o, "_DONT_USE_InternalThread").Store(native.Addr(t.id))
	*native.At[int32](g.FieldOf(o, "_managedThreadId")) = int32(t.id)
	*native.At[int32](g.FieldOf(o, "_priority")) = normalPriority
}

func idOf(g *vm.Guest, o abi.Object) int {
	return int(g.FieldOf(o, "_DONT_USE_InternalThread").Load())
}

func currentThread(c *vm.Call) {
	if c.Managed == 0 {
		c.Managed = c.New(c.CoreType(threadClass))
		current(c).describe(c.Guest, c.Managed)
	}
	c.Addr(0).Store(c.Managed)
}

// releaseThread frees the ID of a thread that nothing refers to any more.
func releaseThread(c *vm.Call) {
	s := current(c).scheduler
	if id := idOf(c.Guest, c.Object(0)); id != 0 {
		c.FieldOf(c.Object(0), "_DONT_USE_InternalThread").Store(0)
		s.locked(func() { s.freeIDs = append(s.freeIDs, id) })
	}
}
