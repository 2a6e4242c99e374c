package corelib

import (
	"slices"

	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func bindGC(b *vm.Bindings) {
	const gc = "System.GC::"
	b.Import("GCInterface_Collect", collect)
	const pinnedObjectHeap = 64
	b.Shortcut("::GCInterface_AllocateNewArray", func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		code.Emit(`ldarg.2; ldc.i4 $; and; brtrue slow
			ldarga 3; ldind.i; ldarg.0; ldarg.1; call $; stind.ref
			ldarga 3; ldind.i; ldind.ref; brfalse slow; ret`, pinnedObjectHeap, g.TryAllocateMethod())
	}, func(c *vm.Call) {
		var flags heap.Flags
		if c.Int(2)&pinnedObjectHeap != 0 {
			flags = heap.Pinned
		}
		c.Addr(3).Store(c.NewArray(c.Loader.TypeOf(c.Addr(0)), c.Int(1), flags))
	})
	b.UninlinedIL(gc+"SuppressFinalizeInternal", suppressFinalize)
	b.Import("GCInterface_ReRegisterForFinalize", func(c *vm.Call) { c.Heap.RegisterFinalizer(c.Addr(0).Load()) })

	b.Constant(gc+"GetMaxGeneration", heap.MaxGeneration)
	b.Func(gc+"GetGenerationInternal", generationOf)

	// These are the library's own ways of saying that a collector cannot oblige.
	const notApplicable = 4
	b.Constant(gc+"_RegisterForFullGCNotification", 0)
	b.Constant(gc+"_CancelFullGCNotification", 0)
	b.Constant("::GCInterface_WaitForFullGCApproach", notApplicable)
	b.Constant("::GCInterface_WaitForFullGCComplete", notApplicable)

	b.Func(gc+"GetSegmentSize", func(c *vm.Call) { c.ReturnInt(c.Heap.Stats().MaxBytes) })
	bindGCModes(b)
	bindGCSettings(b)
	bindPressure(b)
	bindGCInfo(b)
	b.Func("System.Runtime.GCFrameRegistration::RegisterForGCReporting", func(c *vm.Call) {
		c.ValueRoots = append(c.ValueRoots, native.At[frameRegistration](c.Addr(0)).roots())
	})
	b.Func("System.Runtime.GCFrameRegistration::UnregisterForGCReporting", func(c *vm.Call) {
		if i := slices.Index(c.ValueRoots, native.At[frameRegistration](c.Addr(0)).roots()); i >= 0 {
			c.ValueRoots = slices.Delete(c.ValueRoots, i, i+1)
		}
	})
}

// suppressFinalize leaves to Go an object that is queued, or registered twice.
func suppressFinalize(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
	tables := g.HeapTables()
	slow := g.NewFunc(m.Owner, "<SuppressFinalizeSlow>", m.Sig(), func(c *vm.Call) { c.Heap.SuppressFinalizer(c.Object(0)) })
	code.Locals(g.Loader.Known.IntPtr, g.Loader.Known.Int32)
	code.Emit(`ldarg.0; conv.u; ldsfld $objects; sub; conv.u8; ldc.i8 $objectBytes; bge.un done
		ldarg.0; conv.u; ldc.i4 $shift; shr.un; ldsfld $registrations; add; dup; stloc.0; ldind.u1; stloc.1
		ldloc.1; ldc.i4 $suppressed; ble done
		ldloc.1; ldc.i4 $once; bne.un slow
		ldloc.0; ldc.i4 $suppressed; stind.i1; ret
		slow: ldarg.0; call $slow
		done: ret`, ilgen.Named{
		"objects": g.Address("Objects", tables.Objects), "objectBytes": int64(tables.ObjectBytes),
		"shift": heap.RegistrationShift, "registrations": g.Address("Registrations", tables.Registrations),
		"suppressed": heap.Suppressed, "once": heap.RegisteredOnce, "slow": slow,
	})
}

// frameRegistration mirrors GCFrameRegistration.
type frameRegistration struct {
	_     [2]native.Addr
	start native.Addr
	count uint32
}

func (r *frameRegistration) roots() vm.ValueRoots {
	return vm.ValueRoots{Start: r.start, Count: int(r.count)}
}

func collect(c *vm.Call) {
	const nonBlocking, optimized, compacting = 1, 4, 8
	switch generation, mode := c.Int(0), c.Int(1); {
	case mode&optimized != 0: // only if it is time to, as allocation sees to anyway
	case generation >= 0 && generation < heap.MaxGeneration:
		c.Collect(heap.Young)
	case mode&(nonBlocking|compacting) == nonBlocking:
		c.Collect(heap.Concurrent)
	default:
		c.Collect(heap.Blocking)
	}
}

func generationOf(c *vm.Call) {
	const outsideHeap = 1<<31 - 1
	if o := c.Object(0); c.Heap.Contains(o) {
		c.ReturnInt(c.Heap.Generation(o))
	} else {
		c.ReturnInt(outsideHeap)
	}
}
