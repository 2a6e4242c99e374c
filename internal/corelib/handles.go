package corelib

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func bindHandles(b *vm.Bindings) {
	const handle, dependent = "System.Runtime.InteropServices.GCHandle::", "System.Runtime.DependentHandle::"
	b.IL(handle+"_InternalAlloc", func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		takeHandle(g, code, "ldarg.1")
		code.Emit("ldloc.2; ret")
	})
	b.IL(handle+"_InternalFree", freeHandle)
	b.IL(handle+"InternalSet", func(_ *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		code.Emit("ldarg.0; ldarg.1; stind.ref; ret")
	})
	b.IL(handle+"InternalCompareExchange", func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		code.LoadArgs(0, 3)
		code.Emit("call $; ret", g.CoreMethod("System.Threading.Interlocked", "CompareExchangeObject", 3))
	})

	b.IL(dependent+"InternalAlloc", func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		takeHandle(g, code, "ldc.i4 $", int(heap.Dependent))
		code.Emit("ldloc.2; ldc.i4 $; add; ldarg.1; stind.ref; ldloc.2; ret", heap.DependentOffset)
	})
	b.IL(dependent+"InternalFree", freeHandle)
	b.Text(dependent+"InternalSetTargetToNull", "ldarg.0; ldnull; stind.ref; ret")
	b.IL(dependent+"InternalSetDependent", func(_ *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		code.Emit("ldarg.0; ldc.i4 $; add; ldarg.1; stind.ref; ret", heap.DependentOffset)
	})
	b.Text(dependent+"InternalGetDependent", `
		ldarg.0; ldind.ref; brtrue alive; ldnull; ret
		alive: ldarg.0; ldc.i4 $; add; ldind.ref; ret`, heap.DependentOffset)
	b.Text(dependent+"InternalGetTargetAndDependent", `
		ldarg.0; ldind.ref; dup; brtrue alive; ldarg.1; ldnull; stind.ref; ret
		alive: ldarg.1; ldarg.0; ldc.i4 $; add; ldind.ref; stind.ref; ret`, heap.DependentOffset)
}

// loadBatch puts the address of the thread's free handles in local 0, and their
// number in local 1. It first has them restocked if that number is the limit.
func loadBatch(g *vm.Guest, code *ilgen.Builder, limit int) {
	known := &g.Loader.Known
	restock := g.NewFunc(known.Object, "<RestockHandles>", g.Loader.NewSignature(nil, known.Void), func(c *vm.Call) {
		if !c.RestockHandles(native.BatchLength / 2) {
			c.Throw("System.OutOfMemoryException", "")
		}
	})
	code.Locals(known.IntPtr, known.IntPtr, known.IntPtr)
	code.Emit(`call $thread; ldc.i4 $batch; add; stloc.0
		ldloc.0; ldind.i; ldc.i4 $limit; bne.un stocked; call $restock
		stocked: ldloc.0; ldind.i; stloc.1`, ilgen.Named{
		"thread": g.ThreadBlockMethod(), "batch": abi.ThreadFreeHandles, "limit": limit, "restock": restock,
	})
}

// kindAddress turns the handle on the stack into the address of its kind.
func kindAddress(g *vm.Guest, code *ilgen.Builder) {
	code.Emit("ldc.i4 $; shr.un; ldsfld $; add", heap.HandleShift, g.Address("HandleKinds", g.HeapTables().HandleKinds))
}

// takeHandle puts a handle to the first argument in local 2. The given IL pushes its kind.
func takeHandle(g *vm.Guest, code *ilgen.Builder, kind string, operands ...any) {
	loadBatch(g, code, 0)
	code.Emit(`ldloc.0; ldloc.1; ldc.i4.1; sub; stind.i
		ldloc.0; ldloc.1; ldc.i4.8; mul; add; ldind.i; dup; stloc.2`)
	kindAddress(g, code)
	code.Emit(kind+"; ldc.i4.1; add; stind.i1; ldloc.2; ldarg.0; stind.ref", operands...)
}

// freeHandle ignores what is not a live handle.
func freeHandle(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
	const misaligned = 1<<heap.HandleShift - 1
	loadBatch(g, code, native.BatchLength)
	code.Emit("ldarg.0; ldsfld $; sub; conv.u8; ldc.i8 $; and; brtrue done; ldarg.0",
		g.Address("Handles", g.HeapTables().Handles), -int64(g.HeapTables().HandleBytes)|misaligned)
	kindAddress(g, code)
	code.Emit(`dup; stloc.2; ldind.u1; brfalse done
		ldarg.0; ldnull; stind.ref; ldarg.0; ldc.i4 $; add; ldnull; stind.ref
		ldloc.2; ldc.i4.0; stind.i1
		ldloc.0; ldloc.1; ldc.i4.1; add; dup; stloc.1; stind.i
		ldloc.0; ldloc.1; ldc.i4.8; mul; add; ldarg.0; stind.i
		done: ldc.i4.1; ret`, heap.DependentOffset)
}
