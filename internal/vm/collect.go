package vm

import (
	"runtime/debug"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
)

func (t *Thread) allocate(table *abi.MethodTable, length int, flags heap.Flags) abi.Object {
	o := t.tryAllocateObserved(table, length, flags)
	if o == 0 && t.config.Limits.Memory != 0 {
		t.Abort(t.memoryLimitError())
	} else if o == 0 {
		t.heap.OpenReserve()
		t.ThrowObject(t.outOfMemory())
	}
	return o
}

// NewHandle is the heap's, but throws if there are too many handles. Like RestockHandles it may collect, and so move o.
func (t *Thread) NewHandle(kind heap.HandleKind, o abi.Object) native.Addr {
	if handle := t.heap.NewHandle(kind, o); handle != 0 {
		return handle
	}
	return t.collectForHandle(kind, o)
}

func (t *Thread) collectForHandle(kind heap.HandleKind, o abi.Object) (handle native.Addr) {
	t.Scoped(func() {
		t.Keep(&o)
		t.stopTheWorld(func() {
			t.collect(heap.Blocking)
			handle = t.heap.NewHandle(kind, o)
		})
	})
	if handle == 0 {
		t.ThrowObject(t.outOfMemory())
	}
	return handle
}

// RestockHandles brings the thread's batch of free handles to count, and reports whether it could.
// It may collect, since a weak reference has its handle until it is found dead.
func (t *Thread) RestockHandles(count int) bool {
	if t.heap.RestockHandles(t.block, count) {
		return true
	}
	t.Collect(heap.Blocking)
	return t.heap.RestockHandles(t.block, count)
}

// AllocatedBytes returns how much the thread has allocated in the heap.
func (t *Thread) AllocatedBytes() int {
	return t.block.Allocated - int(t.block.AllocLimit-t.block.AllocNext)
}

// tryAllocate returns null if memory is short even after a collection. None comes
// after the object is made, since compiled code takes it for young and omits barriers.
func (t *Thread) tryAllocate(table *abi.MethodTable, length int, flags heap.Flags) abi.Object {
	if o := t.heap.Alloc(t.block, table, length, flags); o != 0 {
		return o
	}
	return t.collectAndAllocate(table, length, flags)
}

func (t *Thread) collectAndAllocate(table *abi.MethodTable, length int, flags heap.Flags) (o abi.Object) {
	if wait := t.heap.Backoff(t.block); wait != nil {
		t.Blocking(func() { wait(t.Done()) })
	}
	t.whenResumed(func() {
		// Another thread may have collected while this one waited.
		if o = t.heap.Alloc(t.block, table, length, flags); o != 0 {
			return
		}
		t.world.stop(func() {
			for _, kind := range [...]heap.Kind{heap.Young, heap.Blocking} {
				t.collect(kind)
				if !t.isPastMemoryLimit() {
					o = t.heap.Alloc(t.block, table, length, flags|heap.Force)
				}
				if o != 0 {
					return
				}
			}
		})
	})
	return o
}

// Collect runs a collection now. A Concurrent one goes on after it returns.
func (t *Thread) Collect(kind heap.Kind) {
	if kind != heap.Concurrent || !t.heap.IsCollecting() {
		t.stopTheWorld(func() { t.collect(kind) })
	}
}

// pauseForHeap makes a collection that the heap has asked for, from a goroutine that is no thread.
func (g *Guest) pauseForHeap() {
	if !g.hold() {
		return
	}
	defer g.drop()
	defer func() { g.endOn(recover()) }()
	debug.SetPanicOnFault(true)
	w := &g.world
	w.mu.Lock()
	defer w.mu.Unlock()
	w.await(func() bool { return !w.stopped.Load() })
	w.stop(func() {
		if !g.heap.IsPostponed() {
			g.collect(heap.Young)
		}
	})
}

func (g *Guest) collect(kind heap.Kind) {
	g.units.Collect(func() { g.heap.Collect((*roots)(g), kind, g.world.stoppedAt) })
	if !g.heap.KnowsDeadObjects() {
		g.units.Free(g.forgetAddresses)
	}
	g.announceFinalizable()
}

// HeapTables returns the heap's addresses that generated code uses. They are
// zero in a runtime that has not started, whose code is only listed.
func (g *Guest) HeapTables() heap.Tables {
	if g.heap == nil {
		return heap.Tables{}
	}
	return g.heap.Tables()
}

// fastRegisterFinalizer adds a new object to the thread's batch, if that has room.
func fastRegisterFinalizer(g *Guest, b *ilgen.Builder) {
	b.Locals(g.Loader.Known.IntPtr, g.Loader.Known.IntPtr)
	b.Emit(`call $thread; ldc.i4 $batch; add; stloc.0
		ldloc.0; ldind.i; ldc.i4.1; add; dup; stloc.1; ldc.i4 $length; bgt slow
		ldloc.0; ldloc.1; stind.i
		ldloc.0; ldloc.1; ldc.i4.8; mul; add; ldarg.0; conv.u; stind.i
		ldarg.0; conv.u; ldc.i4 $shift; shr.un; ldsfld $registrations; add; ldc.i4 $once; stind.i1; ret
		slow:`, ilgen.Named{
		"thread": g.ThreadBlockMethod(), "batch": abi.ThreadFinalizable, "length": native.BatchLength,
		"shift": heap.RegistrationShift, "registrations": g.Address("Registrations", g.HeapTables().Registrations),
		"once": heap.RegisteredOnce,
	})
}

func registerFinalizer(c *Call) {
	c.heap.ListFinalizable(c.block)
	c.heap.RegisterFinalizer(c.Object(0))
	c.yieldToFinalizers()
}

func (g *Guest) finalizerOf(table *abi.MethodTable) heap.Finalizer {
	switch class := g.Loader.TypeOf(native.AddrOf(table)); {
	case class.IsCore("System", "WeakReference") || class.IsCore("System", "WeakReference`1"):
		return heap.HandleFinalizer
	case class.Depth() > 1 && class.Ancestor(1).IsCore("System.Runtime.ConstrainedExecution", "CriticalFinalizerObject"):
		return heap.CriticalFinalizer
	}
	return heap.OrdinaryFinalizer
}

// outOfMemory returns the one exception that needs no room in the heap.
func (t *Thread) outOfMemory() abi.Object {
	return t.frozen.outOfMemory.get(func() abi.Object {
		const hresult = -0x7FF8FFF2 // E_OUTOFMEMORY
		o := t.NewFrozen(t.Permanent(), t.CoreType("System.OutOfMemoryException"))
		t.FieldOf(o, "_message").Store(t.FrozenString("Insufficient memory to continue the execution of the program."))
		*native.At[int32](t.FieldOf(o, "_HResult")) = hresult
		return o
	})
}
