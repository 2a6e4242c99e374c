package corelib

import (
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func bindHandles(b *vm.Bindings) {
	const handle, dependent = "System.Runtime.InteropServices.GCHandle::", "System.Runtime.DependentHandle::"
	b.Func(handle+"_InternalAlloc", func(c *vm.Call) {
		returnHandle(c, c.Heap.NewHandle(heap.HandleKind(c.Int(1)), c.Object(0)))
	})
	b.Func(handle+"_InternalFree", freeHandle)
	b.Text(handle+"InternalSet", "ldarg.0; ldarg.1; stind.ref; ret")
	b.IL(handle+"InternalCompareExchange", func(rt *vm.Runtime, _ *types.Method, code *ilgen.Builder) {
		code.LoadArgs(0, 3)
		code.Emit("call $; ret", rt.CoreMethod("System.Threading.Interlocked", "CompareExchangeObject", 3))
	})

	b.Func(dependent+"InternalAlloc", func(c *vm.Call) {
		returnHandle(c, c.Heap.NewDependentHandle(c.Object(0), c.Object(1)))
	})
	b.Func(dependent+"InternalFree", freeHandle)
	b.Text(dependent+"InternalSetTargetToNull", "ldarg.0; ldnull; stind.ref; ret")
	b.Text(dependent+"InternalSetDependent", "ldarg.0; ldc.i4 $; add; ldarg.1; stind.ref; ret", heap.DependentOffset)
	b.Text(dependent+"InternalGetDependent", `
		ldarg.0; ldind.ref; brtrue alive; ldnull; ret
		alive: ldarg.0; ldc.i4 $; add; ldind.ref; ret`, heap.DependentOffset)
	b.Text(dependent+"InternalGetTargetAndDependent", `
		ldarg.0; ldind.ref; dup; brtrue alive; ldarg.1; ldnull; stind.ref; ret
		alive: ldarg.1; ldarg.0; ldc.i4 $; add; ldind.ref; stind.ref; ret`, heap.DependentOffset)
}

func returnHandle(c *vm.Call, handle native.Addr) {
	if handle == 0 {
		c.Throw("System.OutOfMemoryException", "")
	}
	c.Return(handle)
}

func freeHandle(c *vm.Call) {
	c.Heap.FreeHandle(c.Addr(0))
	c.ReturnBool(true)
}
