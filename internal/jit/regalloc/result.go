package regalloc

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/mir"
)

// Move copies a value of some kind: from a register, a slot or a constant to a
// register of the kind's class, or from a register to a slot. It must keep any
// condition flags that are live where it stands.
type Move struct {
	From, To mir.Loc
	Kind     abi.Kind
}

// Root is a spill slot that the collector must see.
type Root struct {
	Offset int32
	Kind   abi.Kind
}

// StackMap says where the references are at a safepoint.
type StackMap struct {
	RefRegs, ByRefRegs uint32 // by hardware number
	Slots              []Root
}

// Result is what an allocation adds to the locations that it writes into the
// operands. It is good until its Allocator runs again.
type Result struct {
	// SpillBytes is the size of the spill area, a multiple of 8. Within it,
	// every slot is aligned to its own size.
	SpillBytes int32

	moves     []Move
	sites     []mir.Range // of moves: by instruction, then by edge
	firstEdge int32       // an index in sites
	mapOf     []int32     // an index in maps, by instruction
	maps      []stackMap
	roots     []Root
	homes     []mir.Loc
}

type stackMap struct {
	refRegs, byRefRegs uint32
	roots              mir.Range
}

// MovesBefore returns the moves to make, in order, before Func.Insts[inst].
func (r *Result) MovesBefore(inst int32) []Move { return part(r.moves, r.sites[inst]) }

// MovesOnEdge returns the moves to make, in order, when control takes
// Func.Edges[edge]. They follow everything that the block's last instruction
// reads, so they can go before a plain jump; a branch needs a detour for them.
func (r *Result) MovesOnEdge(edge int32) []Move { return part(r.moves, r.sites[r.firstEdge+edge]) }

// StackMap returns the map for Func.Insts[inst], which must be a safepoint. It
// covers what is live after the instruction and its late uses, not its results.
func (r *Result) StackMap(inst int32) StackMap {
	m := &r.maps[r.mapOf[inst]]
	return StackMap{m.refRegs, m.byRefRegs, part(r.roots, m.roots)}
}

// Home returns where v is defined, or the zero Loc if it never is.
func (r *Result) Home(v mir.VReg) mir.Loc { return r.homes[v] }
