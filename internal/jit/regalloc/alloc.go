// Package regalloc gives registers and spill slots to the values of a mir.Func.
//
// It is a linear scan of the second-chance kind. One walk visits each block
// after its dominators and tracks what every register holds. A value is split
// wherever its register is needed, and gets another at its next use. Each block
// starts from the state of its hottest predecessor, and moves on the edges
// reconcile the others, so a call on a cold path costs the hot path nothing. In
// optimized code a loop's header chooses by weight what stays in registers,
// which keeps splits out of the loop.
//
// Spill stores are placed afterwards: where the value left its register, or
// once at its definition if that runs less often. A phi shares its slot with
// its arguments where it can.
package regalloc

import (
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// Allocator holds storage that is reused between methods. The zero value is ready.
type Allocator struct {
	f           *mir.Func
	allocatable [isa.ClassCount]isa.RegSet
	values      []value

	graph
	liveness
	scanner
	spiller
	webs
	sequencer sequencer
	result    Result
}

// A position numbers the instructions in the order of the scan. Each block also
// has one for its start and one for its end.
type position = int32

const (
	// dead is the next use of a value that has none.
	dead position = 0
	// noReg is in no isa.RegSet that a target uses.
	noReg = isa.Reg(isa.RegCount - 1)
)

type value struct {
	class            isa.Class
	traced, constant bool

	reg    isa.Reg // where it is now, or noReg if it is only in its slot
	origin isa.Reg // where it was before the instruction at touchedAt
	// The value would like want, which it has elsewhere, then the register of
	// the phi that it feeds, then hint, where an instruction will need it.
	want, hint isa.Reg
	feeds      mir.VReg

	block      mir.BlockID // that defines it
	firstInst  int32       // the first instruction after its definition
	start, end position    // it is live nowhere outside them
	// next is its next use in the current block, the block's end if it lives on, or dead.
	next     position
	farUses  int32     // one more than an index in liveness.farUses
	uses     mir.Range // of liveness.uses
	liveAt   position  // the start of the latest block that it was found live into
	tracedAt int32     // its index in scanner.traced

	// The latest instructions that moved it, read it where it is, needed it to
	// the end, and needed it to the end in a register.
	touchedAt, readAt, lateAt, lateRegAt position

	spilled     bool
	storedAtDef bool // so its slot is good wherever it is live
	storeWeight float32
	slot        int32 // one more than an index in spiller.slots

	linked    bool
	web       mir.VReg // an earlier value of its web, or None
	stretches int32    // one more than the index of the first
}

// Run sets the Loc of every operand in f. It panics if f is malformed.
func (a *Allocator) Run(f *mir.Func) *Result {
	a.reset(f)
	a.orderBlocks()
	a.findLiveIns()
	a.findNextUses()
	if f.Optimized {
		a.listUses()
	}
	for _, b := range a.order {
		a.scanBlock(b)
	}
	a.resolveEdges()
	a.placeStores()
	a.joinWebs()
	a.assignSlots()
	a.writeMoves()
	a.writeStackMaps()
	return &a.result
}

func (a *Allocator) reset(f *mir.Func) {
	a.f = f
	for c := range isa.ClassCount {
		a.allocatable[c] = f.Target.Allocatable & c.Regs() &^ noReg.Set()
	}
	a.values = reuse.Zeroed(a.values, len(f.Values))
	for i := range f.Values {
		v, from := &a.values[i], &f.Values[i]
		v.class, v.traced, v.constant = isa.ClassOf(from.Kind), from.Kind.IsTraced() && !from.Constant, from.Constant
		v.reg, v.want, v.hint = noReg, noReg, noReg
	}
	a.scanner.reset()
	a.spiller.reset()
	r := &a.result
	*r = Result{
		moves: r.moves[:0], maps: r.maps[:0], roots: r.roots[:0],
		sites: reuse.Zeroed(r.sites, len(f.Insts)+len(f.Edges)), firstEdge: int32(len(f.Insts)),
		mapOf: reuse.Resized(r.mapOf, len(f.Insts)), homes: reuse.Zeroed(r.homes, len(f.Values)),
	}
}

func part[T any](s []T, r mir.Range) []T { return s[r.Start:r.End] }

// reserve turns a range whose End holds a count into an empty one at start,
// and returns where the next begins. It is the middle step of a counting sort.
func reserve(r *mir.Range, start int32) int32 {
	count := r.End
	*r = mir.Range{Start: start, End: start}
	return start + count
}

// extend adds an index to a range that reserve made.
func extend(r *mir.Range) int32 {
	r.End++
	return r.End - 1
}

func rangeFrom[T any](start int, s []T) mir.Range {
	return mir.Range{Start: int32(start), End: int32(len(s))}
}
