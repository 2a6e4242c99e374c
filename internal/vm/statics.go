package vm

import (
	"fmt"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// statics gives a static field its place, outside the heap, when it is first named.
type statics struct {
	addresses memo[*types.Field, *codeinfo.Symbol]
	offsets   memo[*types.Field, int32]

	mu sync.Mutex
	// Every collection reads all statics that hold references, so those that are no part of a struct lie side by side.
	references  [][]abi.Object
	roots       []native.Addr
	threadRoots []int32
	threadBytes int32
}

func (s *statics) addRoots(at native.Addr, shape *abi.Shape) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, part := range shape.Traced {
		s.roots = append(s.roots, at.Add(int(part.Offset)))
	}
}

// NewRoot returns a slot, outside the heap, that holds a reference for as long as the runtime lasts.
func (rt *Runtime) NewRoot() native.Addr {
	const slab = 256
	s := &rt.statics
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := len(s.references); n == 0 || len(s.references[n-1]) == slab {
		s.references = append(s.references, native.Slice[abi.Object](rt.data.Alloc(8*slab, 8), slab)[:0])
	}
	last := &s.references[len(s.references)-1]
	*last = append(*last, 0)
	return native.AddrOf(&(*last)[len(*last)-1])
}

func (rt *Runtime) newStatic(shape *abi.Shape) native.Addr {
	if shape.Size == 8 && len(shape.Traced) == 1 {
		return rt.NewRoot()
	}
	at := rt.data.Alloc(int(shape.Size), max(int(shape.Align), 8))
	rt.statics.addRoots(at, shape)
	return at
}

// Static returns the address of a static field that is not thread-static.
func (rt *Runtime) Static(f *types.Field) *codeinfo.Symbol {
	return rt.statics.addresses.get(f, func() *codeinfo.Symbol {
		s := &codeinfo.Symbol{Kind: codeinfo.SymbolStatic, Of: f}
		if f.HasRVA() {
			s.Addr = native.AddrOfBytes(f.Data())
		} else {
			s.Addr = rt.newStatic(f.Type().Shape())
		}
		return s
	})
}

// ThreadStatic returns a thread-static field's offset from the thread block.
func (rt *Runtime) ThreadStatic(f *types.Field) int32 {
	s := &rt.statics
	return s.offsets.get(f, func() int32 {
		shape := f.Type().Shape()
		s.mu.Lock()
		defer s.mu.Unlock()
		offset := native.AlignUp(max(s.threadBytes, abi.ThreadBytes), shape.Align)
		if shape.Size > threadBlockBytes-offset {
			message := fmt.Sprintf("No room for '%s': thread-static fields may take %d bytes in all.", f, threadBlockBytes)
			panic(&types.Error{Kind: types.TypeLoad, Message: message})
		}
		s.threadBytes = offset + shape.Size
		for _, part := range shape.Traced {
			s.threadRoots = append(s.threadRoots, offset+part.Offset)
		}
		return offset
	})
}

// StaticAddress returns where this thread finds any static field.
func (t *Thread) StaticAddress(f *types.Field) native.Addr {
	if f.IsThreadStatic() {
		return t.stackTop().Add(int(t.ThreadStatic(f)))
	}
	return t.Static(f).Addr
}
