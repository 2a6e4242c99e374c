package vm

import (
	"fmt"
	"runtime/debug"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	// Baseline frames are larger than those of .NET's precompiled code, so
	// stacks are twice the size that a program asks for or would get there.
	mainStackBytes    = 16 << 20
	minStackBytes     = 512 << 10
	guardBytes        = 64 << 10
	stackReserve      = 2 * abi.StackSlack // the slack, and room for saved contexts below it
	threadBlockBytes  = 1 << 20
	sufficientStack   = 128 << 10
	maxThreads        = 8000 // Go ends a process that has 10,000
	defaultStackBytes = mainStackBytes
)

// Thread is a guest thread: a goroutine, and a stack outside Go's heap.
type Thread struct {
	*Runtime
	// Block is the state that generated code reaches.
	Block *native.Thread
	// Managed is the thread's System.Threading.Thread, if it has one. It is a root.
	Managed abi.Object
	// Local is for the class library's bindings.
	Local any
	// ContinueTrace makes the next throw add to its exception's stack trace, as
	// ExceptionDispatchInfo needs.
	ContinueTrace bool

	mapping     native.Addr
	stackBytes  int
	stackLimit  native.Addr
	activations []*activation // innermost last
	sites       siteCache
	kept        []root
	// ValueRoots is memory that the guest has registered with the collector:
	// each entry is the address of a run of byrefs, and their number.
	ValueRoots []ValueRoots

	badFile          abi.Object // the last exception for a missing or damaged assembly
	makingExceptions int
	trace            []native.Addr // the return addresses that throws have passed and not yet recorded
	awaited          *initializer  // guarded by Runtime.inits.mu
}

// ValueRoots is a run of words that hold references or byrefs.
type ValueRoots struct {
	Start native.Addr
	Count int
}

// NewThread makes a thread that does not run yet. A stackBytes of 0 asks for the default.
func (rt *Runtime) NewThread(stackBytes int) (*Thread, error) {
	if stackBytes == 0 {
		stackBytes = defaultStackBytes
	}
	t := &Thread{Runtime: rt, stackBytes: guardBytes + native.AlignUp(max(stackBytes, minStackBytes), native.PageBytes)}
	var err error
	if t.mapping, err = native.Map(t.stackBytes + threadBlockBytes); err != nil {
		return nil, err
	}
	t.Block = native.At[native.Thread](t.stackTop())
	t.stackLimit = t.mapping + guardBytes + stackReserve
	t.Block.StackLimit, t.Block.StackFloor, t.Block.Stubs = t.stackLimit, t.stackLimit, rt.stubs
	if err = native.Guard(t.mapping, guardBytes); err == nil {
		err = rt.world.add(t)
	}
	if err != nil {
		t.unmap()
		return nil, err
	}
	return t, nil
}

func (t *Thread) stackTop() native.Addr { return t.mapping.Add(t.stackBytes) }

func (t *Thread) unmap() { native.Unmap(t.mapping, t.stackBytes+threadBlockBytes) }

// Start runs body as the thread, on a new goroutine. Every thread must be
// started once. An exception that leaves body is unhandled.
func (t *Thread) Start(body func()) {
	go func() {
		defer t.exit()
		debug.SetPanicOnFault(true)
		t.unpark()
		if err := t.Try(body); err != nil {
			t.unhandled(err.Object)
		}
	}()
}

// exit takes any panic that reaches the top of the goroutine, so that none ends the host.
func (t *Thread) exit() {
	switch r := recover().(type) {
	case nil, terminated:
	case interface{ Addr() uintptr }:
		t.Terminate(accessViolation(native.Addr(r.Addr())))
	case error:
		t.Terminate(&InternalError{r, debug.Stack()})
	default:
		t.Terminate(&InternalError{fmt.Errorf("%v", r), debug.Stack()})
	}
	t.world.remove(t)
	t.unmap()
	t.drop()
}

// HasSufficientStack reports whether there is room for a typical chain of calls.
func (t *Thread) HasSufficientStack() bool { return t.freeStack() > t.stackLimit+sufficientStack }

// freeStack returns the lowest address in use on the guest's stack.
func (t *Thread) freeStack() native.Addr {
	if len(t.activations) == 0 {
		return t.stackTop()
	}
	return native.AddrOf(t.top().registers)
}
