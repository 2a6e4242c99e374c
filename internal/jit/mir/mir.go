// Package mir is the machine-level form of a method: a target's instructions
// over typed virtual registers, in SSA form. It holds no pointers but its own
// slices, which are reused from one method to the next.
package mir

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/isa"
)

// VReg is a virtual register. One operand or phi defines it, and dominates its
// uses, unless it is a constant.
type VReg int32

// None is no virtual register. An operand that has it is ignored, which suits
// the missing index of an address; but a Fixed result still destroys its register.
const None VReg = 0

// Value describes a virtual register.
type Value struct {
	Kind abi.Kind
	// Constant marks a value that has no definition. The allocator asks for it
	// with a move from a constant location, wherever it is needed.
	Constant bool
	Aux      int32 // the target's: which constant
}

// Operand is one mention of a virtual register.
type Operand struct {
	VReg VReg
	isa.Constraint
	Loc Loc // set by the allocator
}

// Use returns an operand that reads v in a register.
func Use(v VReg) Operand { return Operand{VReg: v} }

// Def returns an operand that defines v in a register.
func Def(v VReg) Operand { return Operand{VReg: v, Constraint: isa.DefReg} }

// With returns an operand for v under any constraint.
func With(v VReg, c isa.Constraint) Operand { return Operand{VReg: v, Constraint: c} }

// Range is a run of indexes.
type Range struct{ Start, End int32 }

// Len counts the indexes in r.
func (r Range) Len() int { return int(r.End - r.Start) }

// Inst is an instruction. The allocator reads the effects and clobbers of its
// row, and the constraints on its own operands, which need not match the row's
// one for one.
type Inst struct {
	Op       isa.Opcode
	Operands Range // of Func.Operands; set by Emit

	// The rest is the target's.
	Cond, Scale uint8
	Kind        abi.Kind
	Flags       uint8
	Disp        int32
	Aux, Aux2   int32
	Imm         int64
	// Scope and ILOffset say where it came from.
	Scope, ILOffset int32
}

// BlockID is an index in Func.Blocks.
type BlockID int32

// Block is a run of instructions, of which there is at least one. The last one
// leaves the block, and defines only temporaries.
//
// A block that no edge leads to is an entry, where nothing is live. Its first
// instruction can define the parameters, as Fixed results.
type Block struct {
	Insts  Range // of Func.Insts
	Phis   Range // of Func.Lists
	Edges  Range // of Func.Edges
	Weight float32
	Cold   bool
	// Filter marks an entry whose code runs while the rest of the method is
	// suspended in the same frame, and so needs spill slots of its own.
	Filter bool
}

// Edge leads to a successor.
type Edge struct {
	To   BlockID
	Args Range // of Func.Lists: a value for each of To's phis
}

// Func is one method. Its blocks may be filled in any order, one at a time.
type Func struct {
	Target    *isa.Target
	Optimized bool // better allocation is worth more time
	Blocks    []Block
	Insts     []Inst
	Operands  []Operand
	Edges     []Edge
	Lists     []VReg
	Values    []Value // by VReg

	current BlockID
}

// Reset empties f and keeps its storage.
func (f *Func) Reset(target *isa.Target, optimized bool) {
	*f = Func{
		Target: target, Optimized: optimized,
		Blocks: f.Blocks[:0], Insts: f.Insts[:0], Operands: f.Operands[:0], Edges: f.Edges[:0],
		Lists: f.Lists[:0], Values: append(f.Values[:0], Value{}),
	}
}

// NewVReg makes a virtual register.
func (f *Func) NewVReg(k abi.Kind) VReg {
	f.Values = append(f.Values, Value{Kind: k})
	return VReg(len(f.Values) - 1)
}

// NewConstant makes a virtual register that needs no definition and may be
// used anywhere. It is never spilled, nor reported to the collector.
func (f *Func) NewConstant(k abi.Kind, aux int32) VReg {
	f.Values = append(f.Values, Value{Kind: k, Constant: true, Aux: aux})
	return VReg(len(f.Values) - 1)
}

// NewBlock adds an empty block.
func (f *Func) NewBlock(weight float32, cold bool) BlockID {
	f.Blocks = append(f.Blocks, Block{Weight: weight, Cold: cold})
	return BlockID(len(f.Blocks) - 1)
}

// Start makes b the block that is being filled, and gives it its phis.
func (f *Func) Start(b BlockID, phis ...VReg) {
	f.current = b
	block := &f.Blocks[b]
	insts, edges := int32(len(f.Insts)), int32(len(f.Edges))
	block.Insts, block.Edges, block.Phis = Range{insts, insts}, Range{edges, edges}, f.list(phis)
}

// Emit appends an instruction to the current block. The result is good until
// the next Emit.
func (f *Func) Emit(in Inst, operands ...Operand) *Inst {
	in.Operands.Start = int32(len(f.Operands))
	f.Operands = append(f.Operands, operands...)
	in.Operands.End = int32(len(f.Operands))
	f.Insts = append(f.Insts, in)
	f.Blocks[f.current].Insts.End++
	return &f.Insts[len(f.Insts)-1]
}

// AddOperand gives the latest instruction one more operand.
func (f *Func) AddOperand(o Operand) {
	f.Operands = append(f.Operands, o)
	f.Insts[len(f.Insts)-1].Operands.End++
}

// Link adds an edge from the current block, with a value for each phi of to.
func (f *Func) Link(to BlockID, args ...VReg) {
	f.Edges = append(f.Edges, Edge{To: to, Args: f.list(args)})
	f.Blocks[f.current].Edges.End++
}

func (f *Func) list(vregs []VReg) Range {
	start := int32(len(f.Lists))
	f.Lists = append(f.Lists, vregs...)
	return Range{start, int32(len(f.Lists))}
}

// List returns a block's phis or an edge's arguments.
func (f *Func) List(r Range) []VReg { return f.Lists[r.Start:r.End] }

// OperandsOf returns the operands of in.
func (f *Func) OperandsOf(in *Inst) []Operand { return f.Operands[in.Operands.Start:in.Operands.End] }

// EdgesOf returns the edges that leave b.
func (f *Func) EdgesOf(b *Block) []Edge { return f.Edges[b.Edges.Start:b.Edges.End] }

// Desc returns the row of in.
func (f *Func) Desc(in *Inst) *isa.Desc { return &f.Target.Descs[in.Op] }
