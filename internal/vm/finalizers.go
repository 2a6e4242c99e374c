package vm

import (
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// finalizers connects the thread that runs finalizers with the collector, and with the threads that make it work.
type finalizers struct {
	batch    lazy[*finalizerBatch]
	thread   atomic.Pointer[Thread]
	due      chan struct{}
	refilled chan struct{}

	// These count objects since the runtime began, as finalizerBatch.done does.
	queued  atomic.Int64 // by the last collection
	overdue atomic.Int64 // by the one before
	stuckAt atomic.Int64 // one more than done was when a wait last saw it stand still
}

// A finalizerBatch lets finalizers run one after another with no call to Go. It lies in native memory.
type finalizerBatch struct {
	done     atomic.Int64
	next, of int // of the objects
	objects  [max(128, heap.MostFinalizations)]abi.Object
}

func (f *finalizers) init() { f.due, f.refilled = make(chan struct{}, 1), make(chan struct{}, 1) }

func (g *Guest) finalizerBatch() *finalizerBatch {
	return g.finalizers.batch.get(func() *finalizerBatch { return NewData[finalizerBatch](g) })
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Finalizable gets a value after a collection that has left objects to finalize.
func (g *Guest) Finalizable() <-chan struct{} { return g.finalizers.due }

// announceFinalizable follows a collection, while the world is stopped.
func (g *Guest) announceFinalizable() {
	if pending := g.heap.PendingFinalizers(); pending > 0 {
		f, b := &g.finalizers, g.finalizerBatch()
		queued := b.done.Load() + int64(b.of-b.next+pending)
		f.overdue.Store(min(f.queued.Swap(queued), queued))
		notify(f.due)
	}
}

// EmitNextFinalizable writes the body of an uninlined method that gives the next object to
// finalize, through its one argument, and returns the address of the finalizer, or 0 if there is none.
func EmitNextFinalizable(g *Guest, m *types.Method, code *ilgen.Builder) {
	known, b := &g.Loader.Known, g.finalizerBatch()
	code.Locals(known.IntPtr, known.Object)
	code.Emit(`again: ldsfld $next; ldind.i; ldsfld $of; ldind.i; blt take
		call $refill; brtrue take; ldc.i4.0; conv.i; ret
		take: ldsfld $next; ldind.i; ldc.i4.8; mul; ldsfld $objects; add; dup; stloc.0; ldind.ref; stloc.1
		ldloc.0; ldc.i4.0; conv.i; stind.i
		ldsfld $next; dup; ldind.i; ldc.i4.1; add; stind.i
		ldsfld $done; dup; ldind.i; ldc.i4.1; add; stind.i
		ldloc.1; conv.u; ldc.i4 $shift; shr.un; ldsfld $registrations; add; dup; stloc.0; ldind.u1; ldc.i4 $suppressed; ble again
		ldloc.0; dup; ldind.u1; ldc.i4.1; sub; stind.i1
		ldarga 0; ldind.i; ldloc.1; stind.ref
		ldloc.1; ldvirtftn $finalize; ret`, ilgen.Named{
		"next": g.Address("NextFinalizable", native.AddrOf(&b.next)), "of": g.Address("FinalizableCount", native.AddrOf(&b.of)),
		"objects": g.Address("Finalizable", native.AddrOf(&b.objects)), "done": g.Address("Finalized", native.AddrOf(&b.done)),
		"refill": g.NewFunc(m.Owner, "<RefillFinalizable>", g.Loader.NewSignature(nil, known.Int32), refillFinalizable),
		"shift":  heap.RegistrationShift, "registrations": g.Address("Registrations", g.HeapTables().Registrations),
		"suppressed": heap.Suppressed, "finalize": known.Object.Method("Finalize", 0),
	})
}

func refillFinalizable(c *Call) {
	f, b := &c.finalizers, c.finalizerBatch()
	if f.thread.Swap(c.Thread) == nil {
		c.ValueRoots = append(c.ValueRoots, ValueRoots{native.AddrOf(&b.objects), len(b.objects)})
	}
	b.next, b.of = 0, c.heap.TakeFinalizable(b.objects[:])
	if b.of == 0 { // those that were suppressed in the queue were never counted
		f.queued.Store(0)
		f.overdue.Store(0)
	}
	notify(f.refilled)
	c.ReturnInt(b.of)
}

// yieldToFinalizers follows the making of a batch of objects that have finalizers. While some have waited through a
// whole collection, it lets a larger batch be finalized. A finalizer may be slow, or be waiting for this very
// thread, so the wait is short until the heap is large, and is not repeated until there is progress.
func (t *Thread) yieldToFinalizers() {
	const step, bytesPerStep, mostSteps = 2 * time.Millisecond, 32 << 20, 25
	f, b := &t.finalizers, t.finalizerBatch()
	done := b.done.Load()
	if done >= f.overdue.Load() || done+1 == f.stuckAt.Load() || t == f.thread.Load() {
		return
	}
	patience := time.NewTimer(step * time.Duration(min(1+t.heap.Stats().LiveBytes/bytesPerStep, mostSteps)))
	defer patience.Stop()
	t.Blocking(func() {
		select {
		case <-f.refilled:
		case <-patience.C:
			f.stuckAt.Store(done + 1)
		}
	})
}
