package amd64

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

func (s *selector) floatArithmetic(v *ir.Value) {
	var op asm.Op
	switch {
	case !v.Type.IsFloat() || v.Op > ir.Div:
		refuse("no x86-64 instruction for the operation %v on %v", v.Op, v.Type)
	case v.Op == ir.Add:
		op = byPrecision(v.Type, asm.Vaddss, asm.Vaddsd)
	case v.Op == ir.Sub:
		op = byPrecision(v.Type, asm.Vsubss, asm.Vsubsd)
	case v.Op == ir.Mul:
		op = byPrecision(v.Type, asm.Vmulss, asm.Vmulsd)
	default:
		op = byPrecision(v.Type, asm.Vdivss, asm.Vdivsd)
	}
	a, b := s.ordered(v)
	s.emit(op, v.Type, s.source(b), s.reg(v), s.reg(a))
}

func signBit(k abi.Kind) uint64 { return 1 << (k.Size()*8 - 1) }

func (s *selector) maskSign(v *ir.Value, op asm.Op, mask uint64) {
	literal := operand{anchor: atLiteral, ref: s.literalIndex(mask, abi.V128.Size())}
	s.emit(op, abi.V128, literal, s.reg(v), s.reg(v.Args[0]))
}

func (s *selector) abs(v *ir.Value) { s.maskSign(v, asm.Vandps, signBit(v.Type)-1) }

// floatUnary takes the unused upper lanes from the input too, so that the
// result waits for no other register.
func (s *selector) floatUnary(v *ir.Value, single, double asm.Op) *mir.Inst {
	a := v.Args[0]
	return s.emit(byPrecision(a.Type, single, double), a.Type, register(s.reg(a)), s.reg(v), s.reg(a))
}

func (s *selector) sqrt(v *ir.Value) { s.floatUnary(v, asm.Vsqrtss, asm.Vsqrtsd) }

func (s *selector) round(v *ir.Value) {
	const quiet = 8 // raises no inexact flag
	modes := [...]int64{ir.ToEven: 0, ir.Down: 1, ir.Up: 2, ir.TowardZero: 3}
	s.floatUnary(v, asm.Vroundss, asm.Vroundsd).Imm = modes[v.Int] | quiet
}

func (s *selector) floatToFloat(v *ir.Value) {
	if a := v.Args[0]; a.Type == v.Type {
		s.emit(asm.Vmovaps, abi.V128, register(s.reg(a)), s.reg(v))
		s.keepInRegisters()
	} else {
		s.floatUnary(v, asm.Vcvtss2sd, asm.Vcvtsd2ss)
	}
}

// keepInRegisters forbids the latest instruction to read a spill slot.
func (s *selector) keepInRegisters() {
	operands := s.mir.OperandsOf(&s.mir.Insts[len(s.mir.Insts)-1])
	for i := range operands {
		if operands[i].Policy == isa.RegOrMem {
			operands[i].Policy = isa.InReg
		}
	}
}

// mulAdd overwrites the addend if that is the last use of it, as in a running sum.
func (s *selector) mulAdd(v *ir.Value) {
	a, b := s.ordered(v)
	if c := v.Args[2]; c.Op == ir.Phi || s.isPrivate(c) && !s.canFold(c) {
		s.emit(byPrecision(v.Type, asm.Vfmadd231ss, asm.Vfmadd231sd), v.Type, s.source(b), s.reg(v), s.reg(c), s.reg(a))
	} else {
		s.emit(byPrecision(v.Type, asm.Vfmadd213ss, asm.Vfmadd213sd), v.Type, s.source(c), s.reg(v), s.reg(a), s.reg(b))
	}
}

func (s *selector) bitcast(v *ir.Value) {
	switch a := v.Args[0]; {
	case s.canFold(a):
		s.emit(loadOps[v.Type], v.Type, s.takeLoad(a), s.reg(v))
	case v.Type.IsFloat():
		s.emit(byPrecision(v.Type, asm.Vmovd, asm.Vmovq), v.Type, register(s.reg(a)), s.reg(v))
	default:
		s.emit(byPrecision(a.Type, asm.VmovdTo, asm.VmovqTo), v.Type, operand{}, s.reg(v), s.reg(a))
	}
}

func (s *selector) intToFloat(v *ir.Value) {
	a := v.Args[0]
	op, zero := byPrecision(v.Type, asm.Vcvtsi2ss, asm.Vcvtsi2sd), s.number(v.Type, 0)
	switch {
	case v.Op == ir.IntToFloat || a.Flags&ir.NonNegative != 0:
		s.emit(op, untraced(a.Type), s.source(a), s.reg(v), zero)
	case a.Type == abi.I32:
		wide := s.mir.NewVReg(abi.I64)
		s.emit(asm.Mov, abi.I32, s.source(a), wide)
		s.emit(op, abi.I64, register(wide), s.reg(v), zero)
	default:
		s.pseudo(opUintToFloat, v.Type, mir.Def(s.reg(v)), mir.Use(s.reg(a)))
	}
}

func (s *selector) floatToInt(v *ir.Value) {
	op := opFloatToInt
	if v.Op == ir.FloatToUint {
		op = opFloatToUint
	}
	s.pseudo(op, v.Type, mir.Def(s.reg(v)), mir.Use(s.reg(v.Args[0])))
}
