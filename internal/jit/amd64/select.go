package amd64

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// A selector turns IR into machine instructions, in one forward pass. Every
// live value gets instructions of its own. A user may look through a value to
// its arguments, as addresses do, and sweep then drops what no one reads.
//
// An instruction that sets flags is directly followed by the one that reads them.
type selector struct {
	*unit
	notes []note // by value ID

	block *ir.Block
	rest  []*ir.Value // what follows the current value in its block
	pos   ir.Pos
	flags uint8 // for the instructions of the current value
	// These count what a load must not move past: writes for any load, and
	// effects for one that may fault.
	writes, effects int32
	faults          bool // the next access to memory is a null check
	absorbed        bool // sweep may find something

	folds []fold
	apart []*ir.Value // loads that must keep an instruction of their own

	pending []*ir.Value
	vregs   []mir.VReg
	counts  []int32
}

// A note is what selection knows of a value.
type note struct {
	vreg            mir.VReg
	uses            int32 // by live values
	inst            int32 // one more than the index of a load's instruction
	writes, effects int32 // the selector's counts just after a load
	feedsPhi        bool
	folded          bool // into an instruction that stays
	inProlog        bool // it only clears part of the frame, and the prolog does that
}

// A fold is a load that the instruction at an index performs in passing.
type fold struct {
	load *ir.Value
	inst int
}

// The bits of mir.Inst.Flags.
const (
	anchorMask = 0x0F
	removable  = 0x10 // it may go if its results are unused
	checksNull = 0x20 // for listings
)

type rule func(*selector, *ir.Value)

// rules has the function that selects each operation.
var rules = [ir.OpCount]rule{
	ir.Param: (*selector).skip, ir.Result: (*selector).skip, ir.Phi: (*selector).skip,
	ir.Thread: (*selector).skip, ir.State: (*selector).skip,

	ir.Add: (*selector).add, ir.Sub: (*selector).arithmetic, ir.Mul: (*selector).multiply,
	ir.And: (*selector).and, ir.Or: (*selector).arithmetic, ir.Xor: (*selector).arithmetic,
	ir.Div: (*selector).divide, ir.Rem: (*selector).divide, ir.DivU: (*selector).divide, ir.RemU: (*selector).divide,
	ir.MulHigh: (*selector).multiplyHigh, ir.MulHighU: (*selector).multiplyHigh,
	ir.Neg: (*selector).negate, ir.Not: (*selector).not, ir.ByteSwap: (*selector).byteSwap,
	ir.Shl: (*selector).shift, ir.Shr: (*selector).shift, ir.ShrU: (*selector).shift, ir.RotateLeft: (*selector).rotate,
	ir.PopCount: (*selector).countBits, ir.LeadingZeros: (*selector).countBits, ir.TrailingZeros: (*selector).countBits,
	ir.AddChecked: (*selector).checked, ir.AddCheckedU: (*selector).checked,
	ir.SubChecked: (*selector).checked, ir.SubCheckedU: (*selector).checked,
	ir.MulChecked: (*selector).checkedMultiply, ir.MulCheckedU: (*selector).checkedMultiply,
	ir.Sqrt: (*selector).sqrt, ir.Abs: (*selector).abs, ir.Round: (*selector).round, ir.MulAdd: (*selector).mulAdd,

	ir.Narrow: (*selector).narrow, ir.Extend: (*selector).extend, ir.ExtendU: (*selector).extend,
	ir.Truncate: (*selector).copyBits, ir.Cast: (*selector).copyBits, ir.Bitcast: (*selector).bitcast,
	ir.IntToFloat: (*selector).intToFloat, ir.UintToFloat: (*selector).intToFloat,
	ir.FloatToInt: (*selector).floatToInt, ir.FloatToUint: (*selector).floatToInt,
	ir.FloatToFloat: (*selector).floatToFloat,

	ir.Vector: (*selector).vector, ir.Machine: (*selector).machine, ir.Access: (*selector).access, ir.Hint: (*selector).access,

	ir.Compare: (*selector).compareValue, ir.Select: (*selector).choose, ir.Check: (*selector).check,

	ir.Load: (*selector).load, ir.Store: (*selector).store, ir.Move: (*selector).move, ir.Zero: (*selector).zero,
	ir.Barrier: (*selector).barrier, ir.NullCheck: (*selector).nullCheck, ir.Fence: (*selector).plain,
	ir.AtomicAdd: (*selector).atomic, ir.AtomicSwap: (*selector).atomic, ir.AtomicCompareSwap: (*selector).atomic,
	ir.StackAlloc: (*selector).stackAlloc, ir.KeepAlive: (*selector).keepAlive,

	ir.New: (*selector).newObject, ir.NewArray: (*selector).newArray, ir.InitType: (*selector).plain,
	ir.Poll: (*selector).plain, ir.Countdown: (*selector).withState, ir.Trap: (*selector).withState,
	ir.Call: (*selector).call, ir.TailCall: (*selector).tailCall, ir.Return: (*selector).returnToCaller,

	ir.Jump: (*selector).jump, ir.Branch: (*selector).branch, ir.Switch: (*selector).switchOn,
	ir.Unreachable: (*selector).unreachable,
}

func (s *selector) run(u *unit, f *ir.Func) {
	s.apart = s.apart[:0]
	for {
		u.reset(f)
		if s.selectAll(u); !s.absorbed {
			return
		}
		if s.sweep(); !s.findRepeatedLoads() {
			s.compact()
			return
		}
	}
}

func (s *selector) selectAll(u *unit) {
	f := u.fn
	s.unit, s.absorbed, s.writes, s.effects, s.folds = u, false, 0, 0, s.folds[:0]
	s.notes, s.blockOf = reuse.Zeroed(s.notes, f.NumValues()), reuse.Zeroed(s.blockOf, f.NumBlocks())
	u.frame.reset(f)
	u.loopFrame = nil
	for _, b := range f.Blocks {
		s.blockOf[b.ID] = u.mir.NewBlock(b.Weight, b.Cold)
		for _, v := range b.Values {
			if v.HasEffect() && !s.repeatsLoopFrame(v) {
				s.countUses(v)
			}
		}
	}
	for _, load := range s.apart {
		s.notes[load.ID].uses++
	}
	for _, region := range f.Regions {
		if region.Filter != nil {
			u.mir.Blocks[s.blockOf[region.Filter.ID]].Filter = true
		}
	}
	u.frame.layOut(f)
	s.planClearing()
	for _, b := range f.Blocks {
		s.selectBlock(b)
	}
}

// repeatsLoopFrame reports whether v is a Countdown with the same slots in its state as the first.
func (s *selector) repeatsLoopFrame(v *ir.Value) bool {
	if v.Op != ir.Countdown || stateOf(v) == nil {
		return false
	}
	frame := stateOf(v).Frame()
	if s.loopFrame == nil && !slices.ContainsFunc(frame.Pieces, func(p ir.Piece) bool { return p.Part.Kind != abi.Void }) {
		s.loopFrame = frame
		return false
	}
	return frame == s.loopFrame
}

// countUses counts the uses by v, and by whatever only v keeps alive.
func (s *selector) countUses(v *ir.Value) {
	if v.Op == ir.StackAlloc {
		s.frame.allocates = true
	}
	pending := s.pending[:0]
	for {
		for i, arg := range v.Args {
			if arg.Op == ir.Alias {
				arg = arg.Resolved()
				v.Args[i] = arg
			}
			n := &s.notes[arg.ID]
			n.uses++
			n.feedsPhi = n.feedsPhi || v.Op == ir.Phi
			if arg.Op == ir.SlotAddr {
				s.frame.uses[arg.Slot().ID]++
			} else if n.uses == 1 && len(arg.Args) != 0 && !arg.HasEffect() {
				pending = append(pending, arg)
			}
		}
		if len(pending) == 0 {
			s.pending = pending
			return
		}
		v, pending = pending[len(pending)-1], pending[:len(pending)-1]
	}
}

func (s *selector) isUsed(v *ir.Value) bool { return s.notes[v.ID].uses != 0 }

func (s *selector) selectBlock(b *ir.Block) {
	s.block, s.flags, s.vregs = b, 0, s.vregs[:0]
	for _, phi := range phisOf(b) {
		if phi.Op == ir.Phi && s.isUsed(phi) {
			s.vregs = append(s.vregs, s.reg(phi))
		}
	}
	s.mir.Start(s.blockOf[b.ID], s.vregs...)
	if len(b.Preds) == 0 {
		s.enter(b)
	}
	for s.rest = b.Values; len(s.rest) != 0; {
		v := s.rest[0]
		s.rest = s.rest[1:]
		switch effect := v.HasEffect(); {
		case s.notes[v.ID].inProlog:
		case effect || v.Op == ir.New && s.isUsed(v):
			s.selectValue(v, 0)
			s.passed(v)
		case s.isUsed(v):
			s.selectValue(v, removable)
		}
	}
}

func (s *selector) selectValue(v *ir.Value, flags uint8) {
	rule := rules[v.Op]
	if rule == nil {
		refuse("no x86-64 instruction for the operation %v", v.Op)
	}
	s.pos, s.flags, s.faults = v.Pos, flags, v.Flags&ir.Faults != 0 || v.Op == ir.NullCheck
	rule(s, v)
}

// passed accounts for the effect of v.
func (s *selector) passed(v *ir.Value) {
	s.effects++
	if v.Op.Is(ir.Writes|ir.Safepoint) || v.Flags&ir.Volatile != 0 {
		s.writes++
	}
}

// phisOf returns the phis of b, and any aliases among them.
func phisOf(b *ir.Block) []*ir.Value {
	n := 0
	for b.Values[n].Op == ir.Phi || b.Values[n].Op == ir.Alias {
		n++
	}
	return b.Values[:n]
}

// link adds the edge from the current block to succ.
func (s *selector) link(succ *ir.Block) {
	s.vregs = s.vregs[:0]
	if phis := phisOf(succ); len(phis) != 0 {
		pred := succ.PredIndex(s.block)
		for _, phi := range phis {
			if phi.Op == ir.Phi && s.isUsed(phi) {
				s.vregs = append(s.vregs, s.reg(phi.Args[pred]))
			}
		}
	}
	s.mir.Link(s.blockOf[succ.ID], s.vregs...)
}

func (s *selector) skip(*ir.Value) {}

// reg returns the virtual register that holds v.
func (s *selector) reg(v *ir.Value) mir.VReg {
	n := &s.notes[v.ID]
	if n.vreg == mir.None {
		if c, ok := s.constantOf(v); ok {
			n.vreg = s.newConstant(v.Type, c)
		} else {
			n.vreg = s.mir.NewVReg(v.Type)
		}
	}
	return n.vreg
}

// pseudo emits an instruction whose operands are not taken from a row.
func (s *selector) pseudo(op isa.Opcode, kind abi.Kind, operands ...mir.Operand) *mir.Inst {
	return s.mir.Emit(mir.Inst{Op: op, Kind: kind, Flags: s.flags, Scope: s.pos.Scope, ILOffset: s.pos.ILOffset}, operands...)
}

// emit emits a machine instruction. Its r/m input or address is rm, and regs
// has its other registers in the order of its row, results first.
func (s *selector) emit(op asm.Op, kind abi.Kind, rm operand, regs ...mir.VReg) *mir.Inst {
	opcode := registerOpcodes[op]
	if rm.anchor != inRegister {
		opcode = memoryOpcodes[op]
	}
	in := s.pseudo(opcode, kind)
	fields := forms[opcode].fields
	for i := range fields {
		switch o := &s.mir.Target.Descs[opcode].Operands[i]; {
		case o.Form == isa.Memory:
			s.addAddress(in, rm)
		case o.Form != isa.Register:
		case fields[i] == asm.FieldRM && !o.Mode.IsDef():
			s.mir.AddOperand(mir.With(rm.base, o.Constraint))
		case o.Policy == isa.Tied:
			// Its input comes next, but not at the row's index: an address is two operands.
			s.mir.AddOperand(mir.With(regs[0], isa.DefTied(in.Operands.Len()+1)))
			regs = regs[1:]
		default:
			s.mir.AddOperand(mir.With(regs[0], o.Constraint))
			regs = regs[1:]
		}
	}
	return in
}
