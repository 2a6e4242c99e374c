package amd64

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// A condition is an asm.Cond, or one of the tests that no single code makes.
// As with the codes, the low bit negates it.
type condition uint8

const (
	orderedEqual condition = iota + condition(asm.Greater) + 1
	unorderedOrNotEqual
	always
	never
)

func (c condition) negated() condition { return c ^ 1 }

var intConditions = [...]condition{
	0: never, ir.Unsigned: never, ir.LessEqual | ir.Greater: always, ir.BelowEqual | ir.Above: always,

	ir.Equal: condition(asm.Equal), ir.Equal | ir.Unsigned: condition(asm.Equal),
	ir.NotEqual: condition(asm.NotEqual), ir.NotEqual | ir.Unsigned: condition(asm.NotEqual),
	ir.Less: condition(asm.Less), ir.LessEqual: condition(asm.LessEqual),
	ir.Greater: condition(asm.Greater), ir.GreaterEqual: condition(asm.GreaterEqual),
	ir.Below: condition(asm.Below), ir.BelowEqual: condition(asm.BelowEqual),
	ir.Above: condition(asm.Above), ir.AboveEqual: condition(asm.AboveEqual),
}

// An unordered result sets the carry, zero and parity flags, so it passes for
// less and for equal. The conditions that must not take it so are swapped.
var floatConditions = [...]struct {
	condition
	swap bool
}{
	0:                              {never, false},
	ir.Less:                        {condition(asm.Above), true},
	ir.Equal:                       {orderedEqual, false},
	ir.LessEqual:                   {condition(asm.AboveEqual), true},
	ir.Greater:                     {condition(asm.Above), false},
	ir.NotEqual:                    {condition(asm.NotEqual), false},
	ir.GreaterEqual:                {condition(asm.AboveEqual), false},
	ir.NotEqual | ir.Equal:         {condition(asm.NoParity), false},
	ir.Unordered:                   {condition(asm.Parity), false},
	ir.Unordered | ir.Less:         {condition(asm.Below), false},
	ir.Unordered | ir.Equal:        {condition(asm.Equal), false},
	ir.Unordered | ir.LessEqual:    {condition(asm.BelowEqual), false},
	ir.Unordered | ir.Greater:      {condition(asm.Below), true},
	ir.Unordered | ir.NotEqual:     {unorderedOrNotEqual, false},
	ir.Unordered | ir.GreaterEqual: {condition(asm.BelowEqual), true},
	ir.BelowEqual | ir.Above:       {always, false},
}

// compare sets the flags for v's comparison, and returns how to read them.
func (s *selector) compare(v *ir.Value) condition {
	defer func() { s.pos = v.Pos }()
	a, b := v.Args[0], v.Args[1]
	if c, ok := s.flagsOf(a); ok && b.IsConst(0) {
		switch v.Cond &^ ir.Unsigned {
		case ir.NotEqual:
			return c
		case ir.Equal:
			return c.negated()
		}
	}
	if !a.Type.IsFloat() {
		return intConditions[s.compareIntegers(v.Cond, a, b)]
	}
	c := floatConditions[v.Cond]
	if c.swap {
		a, b = b, a
	}
	s.emit(byPrecision(a.Type, asm.Vucomiss, asm.Vucomisd), a.Type, s.source(b), s.reg(a))
	return c.condition
}

func (s *selector) compareIntegers(cond ir.Cond, a, b *ir.Value) ir.Cond {
	if isImmediate(a) && !isImmediate(b) {
		a, b, cond = b, a, cond.Swapped()
	}
	switch {
	case b.Op == ir.Const && a.Mem.IsSmall() && s.canTakeLoad(a) && ir.Narrowed(a.Mem, b.Int) == b.Int:
		s.setImmediate(s.emit(asm.CmpImm, a.Mem, s.takeLoad(a)), b)
		if a.Mem == abi.U8 || a.Mem == abi.U16 {
			cond |= ir.Unsigned
		}
	case b.IsConst(0) && a.Op == ir.And && s.isPrivate(a):
		s.testBits(a)
	case b.IsConst(0) && a.Op == ir.Narrow && a.Mem == abi.U8 && s.isPrivate(a) && (cond&^ir.Unsigned == ir.Equal || cond&^ir.Unsigned == ir.NotEqual):
		s.absorbed = true
		s.testZero(a.Args[0], abi.U8)
	case b.IsConst(0) && !s.canFold(a):
		s.testZero(a, a.Type)
	case isImmediate(b):
		s.setImmediate(s.emit(asm.CmpImm, a.Type, s.source(a)), b)
	case s.canFold(a) && !s.canFold(b):
		s.emit(asm.CmpTo, a.Type, s.takeLoad(a), s.reg(b))
	default:
		s.emit(asm.Cmp, a.Type, s.source(b), s.reg(a))
	}
	return cond
}

func (s *selector) testZero(v *ir.Value, kind abi.Kind) {
	s.emit(asm.Test, kind, register(s.reg(v)), s.reg(v))
	s.keepInRegisters()
}

// testBits sets the flags by the value of and, without computing it.
func (s *selector) testBits(and *ir.Value) {
	s.absorbed = true
	switch a, b := s.ordered(and); {
	case b.Op == ir.Const && b.Int >= 0 && b.Int <= math.MaxInt8:
		s.setImmediate(s.emit(asm.TestImm, abi.U8, s.source(a)), b)
	case isImmediate(b):
		s.setImmediate(s.emit(asm.TestImm, untraced(and.Type), s.source(a)), b)
	default:
		s.emit(asm.Test, untraced(and.Type), s.source(b), s.reg(a))
	}
}

func (s *selector) compareValue(v *ir.Value) {
	c := s.compare(v)
	s.pseudo(opSetIf, abi.I32, mir.Def(s.reg(v))).Cond = uint8(c)
}

func (s *selector) choose(v *ir.Value) {
	yes, no := s.reg(v.Args[2]), s.reg(v.Args[3])
	if v.Type.InVectorRegister() {
		s.chooseFloat(v, yes, no)
		return
	}
	s.emitChoice(v, v.Type, s.reg(v), yes, no)
}

func (s *selector) emitChoice(v *ir.Value, kind abi.Kind, result, yes, no mir.VReg) {
	c := s.compare(v)
	switch c {
	case always:
		no = yes
	case never:
		yes = no
	}
	// The input that is overwritten had better be a constant or be used up here.
	if !s.mir.Values[no].Constant && (s.mir.Values[yes].Constant || s.notes[v.Args[2].ID].uses < s.notes[v.Args[3].ID].uses) {
		yes, no, c = no, yes, c.negated()
	}
	if c >= orderedEqual {
		c = condition(asm.Equal)
	}
	s.emit(asm.Cmov, kind, register(yes), result, no).Cond = uint8(c)
}

// chooseFloat goes by way of integer registers, which alone have cmov.
func (s *selector) chooseFloat(v *ir.Value, yes, no mir.VReg) {
	if !v.Type.IsFloat() {
		refuse("no x86-64 instruction for the operation %v on %v", v.Op, v.Type)
	}
	yesBits, noBits, chosen := s.mir.NewVReg(abi.I64), s.mir.NewVReg(abi.I64), s.mir.NewVReg(abi.I64)
	s.emit(asm.VmovqTo, abi.I64, operand{}, yesBits, yes)
	s.emit(asm.VmovqTo, abi.I64, operand{}, noBits, no)
	s.emitChoice(v, abi.I64, chosen, yesBits, noBits)
	s.emit(asm.Vmovq, abi.F64, register(chosen), s.reg(v))
}

func (s *selector) check(v *ir.Value) { s.throwIf(s.compare(v).negated(), abi.Failure(v.Int)) }

func (s *selector) throwIf(c condition, failure abi.Failure) {
	in := s.pseudo(opThrowIf, abi.Void)
	in.Cond, in.Imm = uint8(c), int64(failure)
}

func (s *selector) jump(*ir.Value) {
	s.pseudo(opJump, abi.Void)
	s.link(s.block.Succs[0])
}

func (s *selector) branch(v *ir.Value) {
	c := s.compare(v)
	s.pseudo(opBranch, abi.Void).Cond = uint8(c)
	s.link(s.block.Succs[0])
	s.link(s.block.Succs[1])
}

// switchOn makes one edge for each distinct successor.
func (s *selector) switchOn(v *ir.Value) {
	in := s.pseudo(opSwitch, abi.Void, mir.With(s.mir.NewVReg(abi.I64), isa.EarlyDefReg), mir.Use(s.reg(v.Args[0])))
	in.Aux, in.Imm = int32(len(s.cases)), int64(len(s.block.Succs))
	s.counts = reuse.Zeroed(s.counts, len(s.blockOf))
	edgeTo, edges := s.counts, int32(0) // one more than the index of the edge, by block
	for _, succ := range s.block.Succs {
		if edgeTo[succ.ID] == 0 {
			edges++
			edgeTo[succ.ID] = edges
			s.link(succ)
		}
		s.cases = append(s.cases, edgeTo[succ.ID]-1)
	}
}

func (s *selector) unreachable(*ir.Value) { s.emit(asm.Int3, abi.Void, operand{}) }
