package posix

import (
	"math/bits"
	"sync"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const (
	minAlign      = 16
	slabBytes     = 1 << 20
	maxSmallBlock = slabBytes / 4 // a larger one is a mapping of its own
	maxRequest    = 1 << 46
)

// blockHeader lies just before the memory that is handed out.
type blockHeader struct {
	start native.Addr
	size  int
}

const blockHeaderBytes = 16

// allocator is malloc. Small blocks come in every multiple of minAlign up to maxCachedBytes,
// then in four sizes to each power of two. A free one holds the address of the next.
type allocator struct {
	mu        sync.Mutex
	free      map[int]native.Addr // by size
	next, end native.Addr
	mappings  map[native.Addr]mapping
	guest     *vm.Guest   // is charged for them
	c         *cAllocator // if set, it has all but the mappings of files
}

type mapping struct{ size, charged int }

func bindMemory(l library) {
	memory := func(c *vm.Call) *allocator { return &processOf(c).memory }
	likeC := func(name, function string, run vm.Func) {
		l.IL("::"+prefix+name, func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
			emitMemoryCall(g, m, code, function, run)
		})
	}
	bindCachedMemory(l)
	likeC("AlignedFree", "free", func(c *vm.Call) { memory(c).deallocate(c.Addr(0)) })
	likeC("AlignedAlloc", "aligned_alloc", func(c *vm.Call) { c.Return(memory(c).allocate(c.Addr(1), c.Addr(0))) })
	likeC("Realloc", "realloc", func(c *vm.Call) { c.Return(memory(c).reallocate(c.Addr(0), c.Addr(1), minAlign)) })
	l.plain("AlignedRealloc", func(c *vm.Call) { c.Return(memory(c).reallocate(c.Addr(0), c.Addr(2), c.Addr(1))) })
	likeC("Calloc", "calloc", func(c *vm.Call) {
		if overflow, size := bits.Mul64(uint64(c.Addr(0)), uint64(c.Addr(1))); overflow == 0 {
			c.Return(memory(c).allocateZeroed(native.Addr(size)))
		}
	})
}

func (a *allocator) allocateZeroed(size native.Addr) native.Addr {
	if a.c != nil {
		return a.c.allocateZeroed(size)
	}
	p := a.allocate(size, minAlign)
	if p != 0 && size <= maxSmallBlock {
		clear(p.Bytes(int(size)))
	}
	return p
}

func headerOf(p native.Addr) *blockHeader { return native.At[blockHeader](p - blockHeaderBytes) }

func (a *allocator) allocate(size, align native.Addr) native.Addr {
	if size > maxRequest || align > maxRequest {
		return 0
	}
	if a.c != nil {
		return a.c.allocate(size, align)
	}
	align = max(align, minAlign)
	total := native.AlignUp(int(max(size, 1)+align), minAlign)
	if total > blockHeaderBytes+maxCachedBytes {
		total = native.AlignUp(total, 1<<bits.Len(uint(total))/8)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	start := a.free[total]
	switch {
	case start != 0:
		a.free[total] = start.Load()
	case total > maxSmallBlock:
		start = a.mapMemory(total)
	case a.next.Add(total) <= a.end:
		start, a.next = a.next, a.next.Add(total)
	default:
		if start = a.mapMemory(slabBytes); start != 0 {
			a.next, a.end = start.Add(total), start+slabBytes
		}
	}
	if start == 0 {
		return 0
	}
	p := native.AlignUp(start+blockHeaderBytes, align)
	*headerOf(p) = blockHeader{start, total}
	return p
}

func (a *allocator) mapMemory(size int) native.Addr {
	if !a.guest.Budget().Affords(size) {
		return 0
	}
	start, err := native.Map(size)
	if err != nil || !a.own(start, mapping{size, size}) {
		return 0
	}
	return start
}

// own has a mapping released with the runtime, and reports whether the runtime
// can afford it. It needs the lock held.
func (a *allocator) own(start native.Addr, m mapping) bool {
	if a.mappings == nil {
		a.mappings, a.free = map[native.Addr]mapping{}, map[int]native.Addr{}
	}
	a.mappings[start] = m
	return a.guest.Charge(m.charged)
}

func (a *allocator) deallocate(p native.Addr) {
	if p == 0 {
		return
	}
	if a.c != nil {
		a.c.deallocate(p)
		return
	}
	block := *headerOf(p)
	if block.size > maxSmallBlock {
		a.unmap(block.start)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	block.start.Store(a.free[block.size])
	a.free[block.size] = block.start
}

// unmap reports whether a mapping began at start.
func (a *allocator) unmap(start native.Addr) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	m, ok := a.mappings[start]
	if ok {
		delete(a.mappings, start)
		a.guest.Charge(-m.charged)
		native.Unmap(start, m.size)
	}
	return ok
}

func (a *allocator) reallocate(p, size, align native.Addr) native.Addr {
	if p == 0 {
		return a.allocate(size, align)
	}
	if a.c != nil {
		return a.c.reallocate(p, size, align)
	}
	room := headerOf(p).start.Add(headerOf(p).size) - p
	if size <= room && size >= room/2 && p%align == 0 {
		return p
	}
	moved := a.allocate(size, align)
	if moved != 0 {
		copy(moved.Bytes(int(size)), p.Bytes(int(room)))
		a.deallocate(p)
	}
	return moved
}

// copyOut returns memory that the guest is to free, or 0.
func (a *allocator) copyOut(data []byte) native.Addr {
	p := a.allocate(native.Addr(len(data)), minAlign)
	if p != 0 {
		copy(p.Bytes(len(data)), data)
	}
	return p
}

// copyString is copyOut for text, to which it adds a NUL.
func (a *allocator) copyString(text string) native.Addr { return a.copyOut(append([]byte(text), 0)) }

func (a *allocator) release() {
	for start, m := range a.mappings {
		native.Unmap(start, m.size)
	}
}
