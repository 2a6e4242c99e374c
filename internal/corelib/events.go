package corelib

import (
	"crypto/rand"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const (
	eventSourceClass = "System.Diagnostics.Tracing.EventSource"
	eventPipe        = "::EventPipeInternal_"
)

// bindEvents serves EventSource. Events reach the program's own listeners through the library
// alone. No tracer can attach, so a provider's handle only has to differ from null.
func bindEvents(b *vm.Bindings) {
	b.Constant(eventPipe+"CreateProvider", 1)
	b.Constant(eventPipe+"DefineEvent", 1)
	b.Constant(eventPipe+"GetProvider", 0)
	b.Ignore(eventPipe+"DeleteProvider", eventPipe+"WriteEventData")
	b.Func(eventPipe+"EventActivityIdControl", controlActivity)
	b.Constant("::IsEventSourceLoggingEnabled", 0)
	b.Constant("::EventSource_GetClrConfig", 0)

	b.IL("System.Diagnostics.Tracing.EventListener::.ctor", afterDefaultSources)
	b.IL(eventSourceClass+"::GetSources", afterDefaultSources)
	bindRuntimeSession(b)
}

// afterDefaultSources makes the library's own sources when a program first looks for them.
// .NET makes them before Main, which would slow the start of every program.
func afterDefaultSources(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
	code.Emit("call $", g.NewFunc(m.Owner, "<DefaultSources>", g.Loader.NewSignature(nil, g.Loader.Known.Void), makeDefaultSources))
	if m.Sig().HasThis {
		code.Emit("ldarg.0")
	}
	code.Emit("call $; ret", g.NewStub(m.Owner, "<"+m.Name+">", m.Sig(), m.Body()))
}

type defaultSources struct {
	mu   sync.Mutex
	made bool
}

func makeDefaultSources(c *vm.Call) {
	sources := vm.State[defaultSources](c.Guest)
	c.Blocking(sources.mu.Lock)
	defer sources.mu.Unlock()
	if !sources.made {
		sources.made = true
		c.Invoke(c.CoreMethod(eventSourceClass, "InitializeDefaultEventSources", 0))
	}
}

// A session is how a listener hears the events of CoreCLR's own collector, compiler and
// thread pool. ilk raises none of those, so a session stays empty until it is told to stop.
type session struct {
	stop    func()
	stopped chan struct{}
}

func bindRuntimeSession(b *vm.Bindings) {
	b.Func(eventPipe+"Enable", func(c *vm.Call) {
		stopped := make(chan struct{})
		c.Return(opaque.New(c.Thread, session{sync.OnceFunc(func() { close(stopped) }), stopped}))
	})
	b.Func(eventPipe+"Disable", func(c *vm.Call) { opaque.Free[session](c.Thread, c.Addr(0)) })
	b.Func(eventPipe+"GetSessionInfo", sessionInfo)
	b.Constant(eventPipe+"GetNextEvent", 0)
	b.Func(eventPipe+"SignalSession", func(c *vm.Call) {
		opaque.Get[session](c.Thread, c.Addr(0)).stop()
		c.ReturnBool(true)
	})
	b.Func(eventPipe+"WaitForSessionSignal", func(c *vm.Call) {
		s := opaque.Get[session](c.Thread, c.Addr(0))
		c.Blocking(func() {
			select {
			case <-s.stopped:
			case <-c.Done():
			}
		})
		c.ReturnBool(true)
	})
	for _, event := range [...]string{
		"ContentionLockCreated", "ContentionStart", "ContentionStop", "WaitHandleWaitStart", "WaitHandleWaitStop",
		"ThreadPoolIODequeue", "ThreadPoolIOEnqueue", "ThreadPoolIOPack", "ThreadPoolMinMaxThreads", "ThreadPoolWorkingThreadCount",
		"ThreadPoolWorkerThreadAdjustmentAdjustment", "ThreadPoolWorkerThreadAdjustmentSample", "ThreadPoolWorkerThreadAdjustmentStats",
		"ThreadPoolWorkerThreadStart", "ThreadPoolWorkerThreadStop", "ThreadPoolWorkerThreadWait",
	} {
		b.Ignore("::NativeRuntimeEventSource_Log" + event)
	}
}

// sessionInfo gives the clock by which events would be dated.
func sessionInfo(c *vm.Call) {
	const unixEpochAsFileTime = 116444736000000000
	type info struct{ startAsFileTime, startTimestamp, frequency int64 }
	timestamp := c.Invoke(c.CoreMethod("System.Diagnostics.Stopwatch", "GetTimestamp", 0))
	*native.At[info](c.Addr(1)) = info{unixEpochAsFileTime + time.Now().UnixNano()/100, int64(timestamp), int64(time.Second)}
	c.ReturnBool(true)
}

// controlActivity reads and writes the GUID that ties a thread's events together.
func controlActivity(c *vm.Call) {
	const get, set, create, swap, createAndSwap = 1, 2, 3, 4, 5
	id, current := native.At[[16]byte](c.Addr(1)), &c.ActivityID
	switch c.Int(0) {
	case get:
		*id = *current
	case set:
		*current = *id
	case create:
		rand.Read(id[:])
	case swap:
		*id, *current = *current, *id
	case createAndSwap:
		*id = *current
		rand.Read(current[:])
	}
}
