package posix

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const (
	maxCachedBytes = 1024
	batchBytes     = 8 * (native.BatchLength + 1)
	restockBytes   = 8 << 10
)

// A blockCache has a thread's own free blocks, by their size over minAlign, so that
// malloc and free seldom leave native code. The blocks keep their headers.
type blockCache [maxCachedBytes/minAlign + 1]native.Batch

func bindCachedMemory(l library) {
	l.IL("::"+prefix+"Malloc", func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
		if heap := vm.State[process](g).memory.c; heap != nil {
			emitMemoryCall(g, m, code, "malloc", func(c *vm.Call) { c.Return(heap.allocate(c.Addr(0), minAlign)) })
			return
		}
		code.Emit("ldarg.0; conv.u; ldc.i4 $; conv.u; bgt.un slow; ldarg.0; conv.u; ldc.i4 $; add", maxCachedBytes, minAlign-1)
		findBatch(g, code)
		code.Emit(`ldloc.1; brfalse slow
			ldloc.0; ldloc.1; ldc.i4.1; sub; stind.i
			ldloc.0; ldloc.1; ldc.i4.8; mul; add; ldind.i; ret
			slow: ldarg.0; call $; ret`, g.NewFunc(m.Owner, "<Malloc>", m.Sig(), mallocAndRestock))
	})
	l.IL("::"+prefix+"Free", func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
		if heap := vm.State[process](g).memory.c; heap != nil {
			emitMemoryCall(g, m, code, "free", func(c *vm.Call) { heap.deallocate(c.Addr(0)) })
			return
		}
		const sizeAt = -8
		code.Emit(`ldarg.0; brfalse done
			ldarg.0; ldc.i4 $header; sub; dup; ldind.i; bne.un slow
			ldarg.0; ldc.i4 $sizeAt; add; ldind.i; ldc.i4 $header; sub; dup; stloc.1; ldc.i4 $most; conv.u; bgt.un slow; ldloc.1`, ilgen.Named{
			"header": blockHeaderBytes, "sizeAt": sizeAt, "most": maxCachedBytes,
		})
		findBatch(g, code)
		code.Emit(`ldloc.1; ldc.i4 $; bge.un slow
			ldloc.0; ldloc.1; ldc.i4.1; add; dup; stloc.1; stind.i
			ldloc.0; ldloc.1; ldc.i4.8; mul; add; ldarg.0; stind.i
			done: ret
			slow: ldarg.0; call $; ret`, native.BatchLength, g.NewFunc(m.Owner, "<Free>", m.Sig(), freeAndTrim))
	})
}

// findBatch takes a size from the stack, and puts its batch in local 0 and that batch's count in local 1.
func findBatch(g *vm.Guest, code *ilgen.Builder) {
	code.Locals(g.Loader.Known.IntPtr, g.Loader.Known.IntPtr)
	code.Emit(`ldc.i4 $align; div.un; ldc.i4 $batchBytes; mul; stloc.1
		call $thread; ldc.i4 $blocks; add; ldind.i; dup; stloc.0; brfalse slow
		ldloc.0; ldloc.1; add; dup; stloc.0; ldind.i; stloc.1`, ilgen.Named{
		"align": minAlign, "batchBytes": batchBytes, "thread": g.ThreadBlockMethod(), "blocks": abi.ThreadFreeBlocks,
	})
}

func mallocAndRestock(c *vm.Call) {
	memory, size := &processOf(c).memory, native.AlignUp(c.Addr(0), minAlign)
	c.Return(memory.allocate(c.Addr(0), minAlign))
	if size == 0 || size > maxCachedBytes {
		return
	}
	if cache := cacheOf(c.Thread, memory); cache != nil {
		b := &cache[size/minAlign]
		for ; b.Count < min(native.BatchLength/2, restockBytes/int(size)); b.Count++ {
			if b.Items[b.Count] = memory.allocate(size, minAlign); b.Items[b.Count] == 0 {
				break
			}
		}
	}
}

func freeAndTrim(c *vm.Call) {
	memory, size := &processOf(c).memory, headerOf(c.Addr(0)).size-blockHeaderBytes
	memory.deallocate(c.Addr(0))
	if size > maxCachedBytes {
		return
	}
	if cache := cacheOf(c.Thread, memory); cache != nil {
		memory.trim(&cache[size/minAlign], native.BatchLength/2)
	}
}

// cacheOf returns t's cache, or nil if there is no memory for one.
func cacheOf(t *vm.Thread, memory *allocator) *blockCache {
	if *t.FreeBlocks() == 0 {
		at := memory.allocate(native.Addr(len(blockCache{})*batchBytes), minAlign)
		if at == 0 {
			return nil
		}
		cache := native.At[blockCache](at)
		*cache, *t.FreeBlocks() = blockCache{}, at
		t.OnEnd(func() {
			for i := range cache {
				memory.trim(&cache[i], 0)
			}
			memory.deallocate(at)
		})
	}
	return native.At[blockCache](*t.FreeBlocks())
}

func (a *allocator) trim(b *native.Batch, count int) {
	for ; b.Count > count; b.Count-- {
		a.deallocate(b.Items[b.Count-1])
	}
}
