package posix

import (
	"sync"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// cAllocator takes the place of ilk's own malloc for a guest that has native
// libraries, since either side may free what the other allocated. For the same
// reason, nothing is freed when the runtime closes.
type cAllocator struct {
	linker native.Linker
	charge func(bytes int) bool

	mu      sync.Mutex
	charged map[native.Addr]int // nil if there is no memory limit
}

// UseCMalloc makes g, which has a linker, allocate from C's heap.
func UseCMalloc(g *vm.Guest) {
	c := &cAllocator{linker: g.Linker(), charge: g.Charge}
	if g.HasMemoryLimit() {
		c.charged = map[native.Addr]int{}
	}
	vm.State[process](g).memory.c = c
}

func (c *cAllocator) call(name string, args ...native.Addr) native.Addr {
	return c.linker.Call(c.linker.Function(name), args...)
}

// count makes size the bytes that the block at p is charged for, and returns p.
func (c *cAllocator) count(p, size native.Addr) native.Addr {
	if c.charged == nil || p == 0 {
		return p
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.charge(int(size) - c.charged[p]) // C may have freed an earlier block there
	c.charged[p] = int(size)
	if size == 0 {
		delete(c.charged, p)
	}
	return p
}

func (c *cAllocator) allocate(size, align native.Addr) native.Addr {
	if align <= minAlign {
		return c.count(c.call("malloc", size), size)
	}
	return c.count(c.call("aligned_alloc", align, native.AlignUp(size, align)), size)
}

func (c *cAllocator) allocateZeroed(size native.Addr) native.Addr {
	return c.count(c.call("calloc", size, 1), size)
}

func (c *cAllocator) deallocate(p native.Addr) { c.call("free", c.count(p, 0)) }

func (c *cAllocator) reallocate(p, size, align native.Addr) native.Addr {
	if align <= minAlign {
		return c.count(c.call("realloc", c.count(p, 0), size), size)
	}
	moved := c.allocate(size, align)
	if moved != 0 {
		copy(moved.Bytes(int(size)), p.Bytes(int(c.call("malloc_usable_size", p))))
		c.deallocate(p)
	}
	return moved
}

// emitMemoryCall writes the body of m, which stands for the C function of that name. It calls
// that directly if there is no limit to count against, and otherwise run.
func emitMemoryCall(g *vm.Guest, m *types.Method, code *ilgen.Builder, name string, run vm.Func) {
	params := m.Sig().Params
	if c := vm.State[process](g).memory.c; c == nil || c.charged != nil {
		code.LoadArgs(0, len(params))
		code.Emit("call $; ret", g.NewFunc(m.Owner, "<"+name+">", m.Sig(), run))
		return
	}
	word := g.Loader.Known.IntPtr
	function := g.Loader.NewStatic("<"+name+">", word)
	g.Static(function).Addr.Store(g.Linker().Function(name))
	sig := g.Loader.NewSignature(nil, m.Sig().Result, append([]*types.Type{word}, params...)...)
	code.Emit("ldsfld $", function)
	code.LoadArgs(0, len(params))
	code.Emit("call $; ret", g.NewRoutine(m.Owner, "<CallBriefly>", sig, func(s *native.Stubs) native.Addr { return s.CallBriefly }))
}
