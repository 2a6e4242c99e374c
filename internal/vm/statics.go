package vm

import (
	"fmt"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// statics gives a static field its place, outside the heap, when it is first named.
type statics struct {
	addresses memo[*types.Field, *codeinfo.Symbol]
	offsets   memo[*types.Field, int32]
	named     memo[namedAddress, *types.Field]

	mu          sync.Mutex
	threadRoots map[*link.Unit][]int32
	threadBytes int32
	vacant      map[extent][]int32 // the offsets of thread-static fields that were unloaded
}

type extent struct{ size, align int32 }

func addRoots(u *link.Unit, at native.Addr, shape *abi.Shape) {
	for _, part := range shape.Traced {
		u.AddRoot(at.Add(int(part.Offset)))
	}
}

func newStatic(u *link.Unit, shape *abi.Shape) native.Addr {
	if shape.Size == 8 && len(shape.Traced) == 1 {
		return u.NewRoot()
	}
	at := u.Alloc(int(shape.Size), max(int(shape.Align), 8))
	addRoots(u, at, shape)
	return at
}

// Static returns the address of a static field that is not thread-static.
func (g *Guest) Static(f *types.Field) *codeinfo.Symbol {
	return g.statics.addresses.getIn(f.Owner.Unit, f, func() *codeinfo.Symbol {
		s := &codeinfo.Symbol{Kind: codeinfo.SymbolStatic, Of: f}
		if f.HasRVA() {
			s.Addr = native.AddrOfBytes(f.Data())
		} else {
			s.Addr = newStatic(f.Owner.Unit, f.Type().Shape())
		}
		return s
	})
}

// ThreadStatic returns a thread-static field's offset from the thread block.
func (rt *Runtime) ThreadStatic(f *types.Field) int32 { return rt.threadOffset(f) }

func (g *Guest) threadOffset(f *types.Field) int32 {
	s, u := &g.statics, f.Owner.Unit
	return s.offsets.getIn(u, f, func() int32 {
		shape := f.Type().Shape()
		offset := s.reserve(f, shape)
		u.OnFree(func() { g.vacate(u, offset, shape) })
		return offset
	})
}

// reserve finds room in every thread for a field of a shape.
func (s *statics) reserve(f *types.Field, shape *abi.Shape) int32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.threadRoots == nil {
		s.threadRoots, s.vacant = map[*link.Unit][]int32{}, map[extent][]int32{}
	}
	offset, key := native.AlignUp(max(s.threadBytes, abi.ThreadBytes), shape.Align), extent{shape.Size, shape.Align}
	switch vacant := s.vacant[key]; {
	case len(vacant) > 0:
		offset, s.vacant[key] = vacant[0], vacant[1:]
	case shape.Size > threadBlockBytes-offset:
		message := fmt.Sprintf("No room for '%s': thread-static fields may take %d bytes in all.", f, threadBlockBytes)
		panic(&types.Error{Kind: types.TypeLoad, Message: message})
	default:
		s.threadBytes = offset + shape.Size
	}
	for _, part := range shape.Traced {
		s.threadRoots[f.Owner.Unit] = append(s.threadRoots[f.Owner.Unit], offset+part.Offset)
	}
	return offset
}

// vacate undoes reserve for a field of a unit that is being freed.
func (g *Guest) vacate(u *link.Unit, offset int32, shape *abi.Shape) {
	for _, t := range g.world.threads {
		clear(t.stackTop().Add(int(offset)).Bytes(int(shape.Size)))
	}
	s, key := &g.statics, extent{shape.Size, shape.Align}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.threadRoots, u)
	s.vacant[key] = append(s.vacant[key], offset)
}

// StaticAddress returns where this thread finds any static field.
func (t *Thread) StaticAddress(f *types.Field) native.Addr {
	if f.IsThreadStatic() {
		return t.stackTop().Add(int(t.threadOffset(f)))
	}
	return t.Static(f).Addr
}
