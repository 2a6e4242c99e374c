package vm

import (
	"runtime/debug"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
)

// A SharedThread is a thread that the host's goroutines take turns to claim.
type SharedThread struct{ *Thread }

// NewSharedThread returns a thread that is claimed.
func (rt *Runtime) NewSharedThread() (SharedThread, error) {
	t, err := rt.newThread(0)
	if err == nil {
		t.shared.Store(true)
		t.state.Store(running)
	}
	return SharedThread{t}, err
}

// Discard releases a thread that is claimed.
func (t SharedThread) Discard() {
	t.mover.dismiss()
	t.discard()
}

// Claim takes the thread if it is idle. It then counts as running, so collections wait for it.
func (t SharedThread) Claim() bool {
	return t.state.Load() == idle && t.state.CompareAndSwap(idle, running)
}

// Vacate gives up the claim.
func (t SharedThread) Vacate() { t.park(idle) }

// SetEscort holds until it is next called. With nil, guest code never moves.
func (t SharedThread) SetEscort(e Escort) { t.escort = e }

// Run is Enter for the claimant. If its escort gives up, body is unwound, the claim is lost, and the result is false.
// Body must start with AwaitCollection, or with Finish.
func (t SharedThread) Run(body func()) (claimed bool) {
	defer func(panicOnFault bool) {
		debug.SetPanicOnFault(panicOnFault)
		r := recover()
		claimed = r != abandoned{}
		if claimed {
			t.endOn(r)
			t.kept = t.kept[:0]
			t.untie()
		}
	}(debug.SetPanicOnFault(true))
	if e := t.Try(body); e != nil {
		t.unhandled(e.Object)
	}
	return true
}

// AwaitCollection waits out one that was under way when the thread was claimed.
func (t SharedThread) AwaitCollection() {
	if t.world.stopped.Load() {
		t.unpark()
	}
}

// Undisturbed reports whether the claimant may call Begin.
func (t SharedThread) Undisturbed() bool { return !t.world.stopped.Load() && t.due.Load() == nil }

// Begin starts a call that takes and gives only numbers, with none of the cost of Run.
// If the code asks for a service before it returns, the claimant must go on with Finish.
func (t SharedThread) Begin(code native.Addr, layout *abi.Call, args []uint64) (result uint64, returned bool) {
	ctx := target.ContextBelow(target.AlignStack(t.stackTop() - native.Addr(layout.StackBytes)))
	for i := range layout.Args {
		l := &layout.Args[i]
		*ctx.Locate(l) = target.Narrow(l.Kind, native.Addr(args[i]))
	}
	ctx.CallFromGo(code)
	t.block.Context = native.AddrOf(ctx)
	native.Resume(t.block)
	ctx = native.At[target.Context](t.block.Context)
	if len(layout.Results) > 0 {
		result = uint64(*ctx.Locate(&layout.Results[0]))
	}
	return result, ctx.Request().Service() == abi.ServiceReturn
}

// Finish completes what Begin started, and returns its result or throws.
func (t SharedThread) Finish(layout *abi.Call) uint64 {
	a := t.push(native.At[target.Context](t.block.Context))
	t.serveRequests(a)
	t.pop(a)
	return uint64(a.results(layout)[0])
}

// Captured reports whether the thread has captured an ExecutionContext since it was last asked.
func (t SharedThread) Captured() bool {
	captured := t.block.CapturedContext != 0
	t.block.CapturedContext = 0
	return captured
}
