package vm

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	// Baseline frames are larger than those of .NET's precompiled code, so
	// stacks are twice the size that a program asks for or would get there.
	defaultStackBytes = 16 << 20
	minStackBytes     = 256 << 10
	guardBytes        = 64 << 10
	stackReserve      = 2 * abi.StackSlack // the slack, and room for saved contexts below it
	threadBlockBytes  = 1 << 20
)

// Thread is a guest thread: a goroutine, and a stack outside Go's heap. Its methods are
// what code that runs on it may do. Only a Runtime can enter or discard one.
type Thread struct {
	*Guest
	// Managed is the thread's System.Threading.Thread, if it has one. It is a root.
	Managed abi.Object
	// Local is for the class library's bindings, and Host for whatever embeds the runtime.
	Local, Host any
	// ContinueTrace makes the next throw add to its exception's stack trace, as
	// ExceptionDispatchInfo needs.
	ContinueTrace bool
	// WaitsForever is set while the thread waits, with no timeout, for another.
	WaitsForever atomic.Bool
	// ActivityID is the GUID that EventSource keeps for the thread.
	ActivityID [16]byte

	block       *native.Thread // the state that generated code reaches
	mapping     native.Addr
	stackBytes  int
	stackLimit  native.Addr // where the stack overflows
	stackMark   native.Addr // how far it has grown; guarded by world.mu
	state       atomic.Int32
	aborting    atomic.Bool
	activations []*activation // innermost last
	sites       siteCache
	kept        []root
	sleep       sleep
	lastCount   time.Time // when one of the counters last ran out on it
	atEnd       []func()
	caught      nativeCaller // where a stop of the world found it; guarded by world.mu

	sampled
	sampledBytes int // how much of its allocation an Observation has seen

	escort Escort // of a SharedThread, unless its activation must stay where it is
	mover  *mover

	ownsGoroutine bool
	// ValueRoots is memory that the guest has registered with the collector:
	// each entry is the address of a run of byrefs, and their number.
	ValueRoots []ValueRoots

	badFile          abi.Object // the last exception for a missing or damaged assembly
	makingExceptions int
	announcing       int           // how many first-chance handlers are running
	trace            []native.Addr // the return addresses that throws have passed and not yet recorded
	awaited          *initializer  // guarded by Guest.inits.mu
}

// ValueRoots is a run of words that hold references or byrefs.
type ValueRoots struct {
	Start native.Addr
	Count int
}

// NewThread makes a thread for the guest, which must then be started. A
// stackBytes of 0 asks for the default.
func (g *Guest) NewThread(stackBytes int) (*Thread, error) {
	started := int(g.started.Add(1))
	if limit := g.config.Limits.Threads; limit != 0 && started > limit {
		g.Terminate(fmt.Errorf("%w of %d", ErrThreadLimit, limit))
	}
	t, err := g.newThread(stackBytes)
	if err != nil {
		g.started.Add(-1)
	}
	return t, err
}

// NewHostThread makes a thread that the host's goroutines take turns to Enter.
// It must be discarded.
func (rt *Runtime) NewHostThread(stackBytes int) (*Thread, error) { return rt.newThread(stackBytes) }

func (g *Guest) newThread(stackBytes int) (*Thread, error) {
	stackBytes, err := g.fitStack(stackBytes)
	if err != nil {
		return nil, err
	}
	if !g.hold() {
		return nil, g.Err()
	}
	t := &Thread{Guest: g, stackBytes: guardBytes + native.AlignUp(stackBytes, native.PageBytes)}
	if err := t.attach(); err != nil {
		g.drop()
		return nil, err
	}
	g.Charge(stackStep)
	return t, nil
}

func (t *Thread) attach() error {
	w := &t.world
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := t.mapStack(); err != nil {
		return err
	}
	t.block = native.At[native.Thread](t.stackTop())
	t.stackLimit, t.stackMark = t.mapping+guardBytes+stackReserve, t.stackTop()-stackStep
	t.block.StackLimit, t.block.StackFloor, t.block.Stubs = t.stackMark, t.stackLimit, t.stubs
	t.block.Owner, t.block.ErrnoAt = t.owner, native.AddrOf(&t.block.Errno)
	native.AddStack(t.block, t.stackBytes)
	t.heap.Attach(t.block)
	w.threads = append(w.threads, t)
	return nil
}

func (t *Thread) stackTop() native.Addr { return t.mapping.Add(t.stackBytes) }

// Errno returns what guest code finds in errno.
func (t *Thread) Errno() int32 { return t.block.Errno }

// SetErrno changes that.
func (t *Thread) SetErrno(errno int32) { t.block.Errno = errno }

// SetID gives the thread the nonzero number under which it owns thin locks.
func (t *Thread) SetID(id native.Addr) { t.block.ID = id }

// FreeBlocks returns the word in which malloc keeps the address of the thread's batches.
func (t *Thread) FreeBlocks() *native.Addr { return &t.block.FreeBlocks }

// OnEnd has f run as the thread before it is discarded, unless the runtime has ended by then.
func (t *Thread) OnEnd(f func()) { t.atEnd = append(t.atEnd, f) }

// Discard releases a thread that nothing has entered.
func (*Runtime) Discard(t *Thread) { t.discard() }

func (t *Thread) discard() {
	for _, f := range t.atEnd {
		t.enter(f)
	}
	w := &t.world
	w.mu.Lock()
	t.heap.Detach(t.block)
	w.threads = slices.DeleteFunc(w.threads, func(other *Thread) bool { return other == t })
	w.mu.Unlock()
	t.Charge(-int(t.stackTop() - t.stackMark))
	native.RemoveStack(t.block, t.stackBytes)
	t.unmap()
	t.drop()
}

// Start runs body as the thread, on a new goroutine, and then discards the thread.
func (t *Thread) Start(body func()) {
	t.ownsGoroutine = true
	go func() {
		defer t.discard()
		defer t.started.Add(-1)
		t.enter(body)
	}()
}

// Enter runs body as t, on this goroutine. The thread must be idle, or
// be Blocking on this same goroutine. An exception that leaves body is
// unhandled. If the runtime ends, Enter returns early.
func (*Runtime) Enter(t *Thread, body func()) { t.enter(body) }

func (t *Thread) enter(body func()) {
	defer t.leave(t.state.Load(), len(t.kept), debug.SetPanicOnFault(true))
	t.unpark()
	if err := t.Try(body); err != nil {
		t.unhandled(err.Object)
	}
}

// leave takes any panic, so that none ends the host.
func (t *Thread) leave(state int32, kept int, panicOnFault bool) {
	if r := recover(); r != nil {
		t.endOn(r)
	} else {
		t.kept = t.kept[:kept]
	}
	if state == idle {
		t.untie()
	}
	t.park(state)
	debug.SetPanicOnFault(panicOnFault)
}

// endOn ends the runtime for what was recovered, unless that is nil.
func (g *Guest) endOn(recovered any) {
	switch r := recovered.(type) {
	case nil, terminated:
	case interface{ Addr() uintptr }:
		g.Terminate(accessViolation(native.Addr(r.Addr())))
	case error:
		g.Terminate(&InternalError{r, debug.Stack()})
	default:
		g.Terminate(&InternalError{fmt.Errorf("%v", r), debug.Stack()})
	}
}

// freeStack returns the lowest address in use on the guest's stack.
func (t *Thread) freeStack() native.Addr {
	if len(t.activations) == 0 {
		return t.stackTop()
	}
	return native.AddrOf(t.top().registers)
}
