package amd64

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/regalloc"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

// An emitter turns allocated instructions into code: the prolog, the blocks,
// then everything that is out of line, then data.
type emitter struct {
	*unit
	allocation  *regalloc.Result
	asm         asm.Assembler
	records     records
	annotations annotations
	exactThrows bool
	exactSpans  bool
	measured    bool // the weights of blocks are more than guesses
	pushed      bool // a call's arguments are on the stack

	block, next mir.BlockID // next is the block that control falls into
	clause      int32
	clauses     map[*ir.Region]int32 // one more than the index
	destination []mir.BlockID        // by block: where jumps to it go, past empty blocks
	loopHead    []bool               // by block

	slowPaths []slowPath
	detours   []detour
	throws    []throwStub
	tables    []jumpTable
	targets   []asm.Label // of the tables' entries
}

// An instruction is a mir.Inst and its operands.
type instruction struct {
	*mir.Inst
	index    int32
	operands []mir.Operand
}

// reg returns the register of operand i.
func (in instruction) reg(i int) asm.Reg { return in.operands[i].Loc.Reg().Number() }

func (e *emitter) run(u *unit, allocation *regalloc.Result, listing bool) *codeinfo.Code {
	e.unit, e.allocation = u, allocation
	e.measured = hasMeasuredWeights(u.fn)
	e.pushed = false
	e.asm.Reset(listing)
	e.records.reset()
	e.annotations = newAnnotations(listing)
	e.slowPaths, e.detours, e.throws = e.slowPaths[:0], e.detours[:0], e.throws[:0]
	e.tables, e.targets, e.clause = e.tables[:0], e.targets[:0], codeinfo.NoClause
	if e.clauses = nil; len(u.fn.Regions) > 0 {
		e.clauses = make(map[*ir.Region]int32, len(u.fn.Regions))
		for i, r := range u.fn.Regions {
			e.clauses[r] = int32(i + 1)
		}
	}
	e.planBlocks()
	annotate(e, e.annotations.weights, 1)
	e.prolog()
	e.annotations.body = e.asm.Mark()
	var region *ir.Region
	for e.next = 0; int(e.next) < len(u.mir.Blocks); {
		e.block = e.next
		for e.next++; int(e.next) < len(u.mir.Blocks) && e.destination[e.next] != e.next; {
			e.next++
		}
		if r := u.fn.Blocks[e.block].Region; r != region {
			region, e.clause = r, e.clauseOf(r)
		}
		e.emitBlock()
		e.nearbySlowPaths()
	}
	e.outOfLine()
	e.data()
	return e.finish()
}

func (e *emitter) clauseOf(r *ir.Region) int32 { return e.clauses[r] - 1 }

func (e *emitter) emitBlock() {
	const loopAlign, mostPadding = codeinfo.Align, 15
	if e.loopHead[e.block] {
		e.asm.Align(loopAlign, mostPadding)
	}
	e.startBlock(blockLabel(e.block), e.blockWeight(e.block))
	insts := e.mir.Blocks[e.block].Insts
	for i := insts.Start; i < insts.End; i++ {
		in := e.instruction(i)
		desc, moves := e.mir.Desc(in.Inst), e.allocation.MovesBefore(i)
		if e.exactSpans {
			e.span(in)
		}
		if len(moves) != 0 {
			if e.copyAndAdd(moves, in) {
				continue
			}
			e.moves(moves, desc.Is(isa.ReadsFlags))
		}
		if desc.Is(isa.MayLoad|isa.MayStore) && anchor(in.Flags&anchorMask) < atFrame {
			e.span(in)
		}
		annotate(e, e.annotations.origins, origin{ir.Pos{Scope: in.Scope, ILOffset: in.ILOffset}, in.Flags&checksNull != 0})
		if in.Op < pseudoCount {
			pseudos[in.Op].expand(e, in)
		} else {
			e.machine(in, desc)
		}
	}
}

func (e *emitter) startBlock(label asm.Label, weight float32) {
	e.asm.Bind(label)
	annotate(e, e.annotations.weights, weight)
}

func (e *emitter) instruction(index int32) instruction {
	in := &e.mir.Insts[index]
	return instruction{in, index, e.mir.OperandsOf(in)}
}

// machine emits an instruction that has a row in package asm.
func (e *emitter) machine(in instruction, desc *isa.Desc) {
	form := &forms[in.Op]
	out := asm.Inst{Op: form.op, Kind: in.Kind, Cond: asm.Cond(in.Cond), Imm: in.Imm}
	if in.Aux2 != 0 {
		out.Symbol = e.values[in.Aux2].Symbol()
	}
	operands := in.operands
	for i, field := range form.fields {
		switch {
		case field == asm.FieldImm:
			continue
		case desc.Operands[i].Form == isa.Memory:
			out.RM = e.memory(addressIn(in.Inst, operands), operands)
			operands = operands[1:]
		case field == asm.FieldRM:
			out.RM = e.place(operands[0].Loc)
		case field == asm.FieldReg:
			out.Reg = operands[0].Loc.Reg().Number()
		case field == asm.FieldInImm:
			out.Imm = int64(operands[0].Loc.Reg().Number()) << 4
		case field == asm.FieldV:
			out.V = operands[0].Loc.Reg().Number()
		}
		operands = operands[1:]
	}
	// A 32-bit copy is never idle: it clears the upper half.
	if desc.Is(isa.Copy) && (out.Op != asm.Mov || out.Kind != abi.I32) && out.RM == asm.R(out.Reg) {
		return
	}
	e.asm.Emit(&out)
}

// copyAndAdd emits moves and in, if the last move only makes way for an
// addition, so that lea can do for both.
func (e *emitter) copyAndAdd(moves []regalloc.Move, in instruction) bool {
	op, last := forms[in.Op].op, moves[len(moves)-1]
	if in.Op != registerOpcodes[op] || op != asm.Add && op != asm.AddImm || !last.From.IsReg() || last.To != in.operands[0].Loc {
		return false
	}
	if in.Aux2 != 0 || e.mir.Desc(&e.mir.Insts[in.index+1]).Is(isa.ReadsFlags) {
		return false
	}
	sum := asm.At(last.From.Reg().Number(), int32(in.Imm))
	if op == asm.Add {
		switch other := in.operands[2].Loc; {
		case !other.IsReg():
			return false
		case other == last.To:
			sum.Index = sum.Base
		default:
			sum.Index = in.reg(2)
		}
	}
	e.moves(moves[:len(moves)-1], false)
	e.op(asm.Lea, in.Kind, in.reg(0), sum)
	return true
}

// place returns a register or a spill slot as an operand.
func (e *emitter) place(l mir.Loc) asm.Operand {
	if !l.IsSlot() {
		return asm.R(l.Reg().Number())
	}
	return e.local(e.frame.spillArea + l.Offset())
}

// local is inFrame, but counts from the stack pointer where that is shorter: at the far end of a large frame.
func (e *emitter) local(offset int32) asm.Operand {
	above := offset - e.frame.spillArea
	if offset < math.MinInt8 && above >= 0 && above <= math.MaxInt8 && e.frame.rests && !e.pushed {
		return asm.At(x64.StackReg, above)
	}
	return inFrame(offset)
}

// memory returns the address a, whose base and index have the given operands.
func (e *emitter) memory(a operand, registers []mir.Operand) asm.Operand {
	m := asm.At(asm.NoReg, a.disp)
	if a.anchor == atFrame {
		m = e.local(a.disp)
	}
	if a.base != mir.None {
		m.Base = registers[0].Loc.Reg().Number()
	}
	if a.index != mir.None {
		m = m.Indexed(registers[1].Loc.Reg().Number(), a.shift)
	}
	switch a.anchor {
	case atSymbol:
		m.Symbol = e.values[a.ref].Symbol()
	case atStack:
		m.Base = x64.StackReg
	case atThread:
		m.Base = x64.ThreadReg
	case atLiteral:
		m.Label = e.literalLabel(a.ref)
	}
	return m
}

// op emits a form that has a register and an r/m operand, in either order.
func (e *emitter) op(op asm.Op, kind abi.Kind, reg asm.Reg, rm asm.Operand) {
	e.asm.Emit(&asm.Inst{Op: op, Kind: kind, Reg: reg, RM: rm})
}

// opV emits a VEX form that has three operands.
func (e *emitter) opV(op asm.Op, kind abi.Kind, reg, v asm.Reg, rm asm.Operand) {
	e.asm.Emit(&asm.Inst{Op: op, Kind: kind, Reg: reg, V: v, RM: rm})
}

// opImm emits a form that has an r/m operand and an immediate.
func (e *emitter) opImm(op asm.Op, kind abi.Kind, rm asm.Operand, imm int64) {
	e.asm.Emit(&asm.Inst{Op: op, Kind: kind, RM: rm, Imm: imm})
}

// opRM emits a form that has only an r/m operand.
func (e *emitter) opRM(op asm.Op, kind abi.Kind, rm asm.Operand) { e.opImm(op, kind, rm, 0) }

// opCond emits a conditional move or a set.
func (e *emitter) opCond(op asm.Op, cond asm.Cond, kind abi.Kind, reg asm.Reg, rm asm.Operand) {
	e.asm.Emit(&asm.Inst{Op: op, Kind: kind, Cond: cond, Reg: reg, RM: rm})
}

func (e *emitter) bare(op asm.Op) { e.asm.Emit(&asm.Inst{Op: op}) }

func (e *emitter) nothing(instruction) {}
