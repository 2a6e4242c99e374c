// Package ir is the compiler's intermediate form: a graph of blocks, each an
// ordered list of values in SSA form.
//
// The importer keeps variables in frame slots, and the baseline tier leaves
// them there. The optimizer promotes slots, and parts of slots, to values.
//
// A block's Region is its edge to the exception handlers. Handlers and filters
// are entries of the graph, like the first block: no value reaches them, so
// what they need of the method's state they read from slots.
package ir

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
)

// Func is one method being compiled.
type Func struct {
	Call *abi.Call
	// Blocks is in layout order. The first is the entry, which has no predecessors.
	Blocks  []*Block
	Slots   []*Slot
	Regions []*Region
	// Scopes has the method itself first, then what was inlined.
	Scopes []codeinfo.Scope
	// Optimized tells the back end that better code is worth more time.
	Optimized bool
	// NeedsLowering is set if there may be an operation that does.
	NeedsLowering bool
	// Inherited is nonzero if the code takes over a running frame of that many
	// bytes. It is then jumped to with the frame pointer set, has no Params,
	// and finds its variables in the slots that have a Home.
	Inherited int32
	// Remarks has what passes declined to do, if that cannot be told from the code that is left.
	Remarks []codeinfo.Remark
	// VectorLoops has the loops that were vectorized.
	VectorLoops []VectorLoop

	values    pool[Value]
	blocks    pool[Block]
	slots     pool[Slot]
	numValues int32
	numBlocks int32
	// The storage of RemoveUnreachable.
	reached []bool
	work    []*Block
}

// A VectorLoop does so many turns at once of the loop whose test is at Pos.
type VectorLoop struct {
	Pos
	Turns int
}

// Block is a straight run of values that ends in a terminator.
type Block struct {
	ID     int32 // dense within the Func
	Values []*Value
	// Preds and Succs have an element per edge. Where two blocks share several
	// edges, every Phi has the same argument for all of them.
	Preds, Succs []*Block
	Region       *Region // the innermost that protects the block, or nil
	// Weight estimates how often the block runs per call. It starts at 1.
	Weight float32
	// Cold marks a block that is known to run rarely.
	Cold bool

	lastFound int32 // by PredIndex
}

// Region is an exception clause. Its entry blocks have no predecessors.
type Region struct {
	Kind    codeinfo.ClauseKind
	Outer   *Region          // the next to try
	Class   *codeinfo.Symbol // what a Catch tests for
	Handler *Block
	Filter  *Block
}

// Slot is a piece of the frame. The back end gives room to those that are used
// or have a Home, clears their traced words on entry (unless they are
// inherited), and reports those words at every safepoint.
type Slot struct {
	ID    int32 // its index in Func.Slots
	Shape *abi.Shape
	// Home, if nonzero, is the frame offset that the slot must have.
	Home int32
	// Exposed keeps the slot in memory: something unseen may use it.
	Exposed bool
	// Pinned slots pin what they refer to. They are Exposed too.
	Pinned bool

	// The rest is for listings.
	Role     Role
	Index    int32           // of the argument or local
	Declared codeinfo.Method // the type's name, or nil
	Note     string          // why a temporary exists
	// Promoted lists the values that took the slot's place.
	Promoted []Promoted
}

// Role says where a slot came from.
type Role uint8

// The roles. An inlined method's variables are temporaries.
const (
	Temporary Role = iota
	This
	Argument
	Local
)

// Promoted is a part of a slot and the values that were assigned to it.
type Promoted struct {
	Part   abi.Part
	Values []*Value
}

// Reset empties f and keeps its storage for the next method.
func (f *Func) Reset() {
	f.values.reset()
	f.blocks.reset()
	f.slots.reset()
	*f = Func{
		Blocks: f.Blocks[:0], Slots: f.Slots[:0], Regions: f.Regions[:0], Scopes: f.Scopes[:0], Remarks: f.Remarks[:0],
		values: f.values, blocks: f.blocks, slots: f.slots, reached: f.reached, work: f.work,
	}
}

// Remark notes for the user why the code from pos was not improved. The reason
// is a clause that can follow "because", in the words of one who writes C#.
func (f *Func) Remark(kind codeinfo.RemarkKind, pos Pos, reason string) {
	f.Remarks = append(f.Remarks, codeinfo.Remark{Kind: kind, Scope: pos.Scope, ILOffset: pos.ILOffset, Reason: reason})
}

// Entry returns the first block.
func (f *Func) Entry() *Block { return f.Blocks[0] }

// NumValues bounds the IDs of values.
func (f *Func) NumValues() int { return int(f.numValues) }

// NumBlocks bounds the IDs of blocks.
func (f *Func) NumBlocks() int { return int(f.numBlocks) }

// NewValue makes a value that is not yet in any block.
func (f *Func) NewValue(op Op, t Type, args ...*Value) *Value {
	v := f.values.next()
	*v = Value{ID: f.numValues, Op: op, Type: t}
	v.SetArgs(args...)
	f.numValues++
	if op.NeedsLowering() {
		f.NeedsLowering = true
	}
	return v
}

// NewBlock appends an empty block.
func (f *Func) NewBlock(region *Region) *Block {
	b := f.blocks.next()
	*b = Block{ID: f.numBlocks, Region: region, Weight: 1, Values: b.Values[:0], Preds: b.Preds[:0], Succs: b.Succs[:0]}
	f.numBlocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewSlot adds a temporary to the frame.
func (f *Func) NewSlot(shape *abi.Shape) *Slot {
	s := f.slots.next()
	*s = Slot{ID: int32(len(f.Slots)), Shape: shape}
	f.Slots = append(f.Slots, s)
	return s
}

// Const returns the constant of type t with the given bits.
func (f *Func) Const(t Type, bits int64) *Value {
	v := f.NewValue(Const, t)
	if v.Int = bits; t == abi.I32 {
		v.Int = int64(int32(bits))
	}
	return v
}

// SymbolAddr returns the address of s.
func (f *Func) SymbolAddr(s *codeinfo.Symbol) *Value {
	v := f.NewValue(Symbol, abi.I64)
	if v.Aux = s; s.Kind == codeinfo.SymbolObject {
		v.Type = abi.Ref
	}
	return v
}

// SlotAddr returns the address of s plus offset.
func (f *Func) SlotAddr(s *Slot, offset int64) *Value {
	v := f.NewValue(SlotAddr, abi.I64)
	v.Aux, v.Int = s, offset
	return v
}

// Append adds v at the end of b.
func (b *Block) Append(v *Value) *Value {
	v.Block = b
	b.Values = append(b.Values, v)
	return v
}

// Last returns b's terminator.
func (b *Block) Last() *Value { return b.Values[len(b.Values)-1] }

// Link adds an edge from b to succ.
func (b *Block) Link(succ *Block) {
	b.Succs = append(b.Succs, succ)
	succ.Preds = append(succ.Preds, b)
}

// A pool hands out values of T from slabs that outlive one compilation.
type pool[T any] struct {
	slabs [][]T
	used  int
}

const slabLength = 64

func (p *pool[T]) next() *T {
	slab, i := p.used/slabLength, p.used%slabLength
	if slab == len(p.slabs) {
		p.slabs = append(p.slabs, make([]T, slabLength))
	}
	p.used++
	return &p.slabs[slab][i]
}

func (p *pool[T]) reset() { p.used = 0 }
