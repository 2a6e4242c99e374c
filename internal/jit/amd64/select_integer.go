package amd64

import (
	"math"
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

// A family is the forms of one operation: register with r/m, r/m with
// immediate, and memory with register.
type family struct{ plain, immediate, toMemory asm.Op }

var (
	addFamily = family{asm.Add, asm.AddImm, asm.AddTo}
	subFamily = family{asm.Sub, asm.SubImm, asm.SubTo}

	families = [ir.OpCount]family{
		ir.Add: addFamily, ir.AddChecked: addFamily, ir.AddCheckedU: addFamily,
		ir.Sub: subFamily, ir.SubChecked: subFamily, ir.SubCheckedU: subFamily,
		ir.And: {asm.And, asm.AndImm, asm.AndTo},
		ir.Or:  {asm.Or, asm.OrImm, asm.OrTo},
		ir.Xor: {asm.Xor, asm.XorImm, asm.XorTo},

		ir.Shl:  {plain: asm.Shlx, immediate: asm.ShlImm},
		ir.Shr:  {plain: asm.Sarx, immediate: asm.SarImm},
		ir.ShrU: {plain: asm.Shrx, immediate: asm.ShrImm},

		ir.PopCount:      {plain: asm.Popcnt},
		ir.LeadingZeros:  {plain: asm.Lzcnt},
		ir.TrailingZeros: {plain: asm.Tzcnt},
	}
)

// untraced is the kind of a plain number of k's size.
func untraced(k abi.Kind) abi.Kind {
	if k.IsTraced() {
		return abi.I64
	}
	return k
}

func (s *selector) arithmetic(v *ir.Value) {
	switch {
	case v.Type.InVectorRegister():
		s.floatArithmetic(v)
	case !s.updateInPlace(v):
		s.twoAddress(v)
	}
}

func (s *selector) twoAddress(v *ir.Value) {
	forms, kind := families[v.Op], untraced(v.Type)
	switch a, b := s.ordered(v); {
	case isImmediate(b):
		s.setImmediate(s.emit(forms.immediate, kind, register(s.reg(a)), s.reg(v)), b)
	case v.Type.IsTraced():
		// An address is likely to take this sum in, and will want both registers.
		s.emit(forms.plain, kind, register(s.reg(b)), s.reg(v), s.reg(a))
	default:
		s.emit(forms.plain, kind, s.source(b), s.reg(v), s.reg(a))
	}
}

// updateInPlace selects v and the store that follows as one instruction, if
// that puts v back where an argument came from.
func (s *selector) updateInPlace(v *ir.Value) bool {
	store := s.rest[0]
	if store.Op != ir.Store || store.Args[1] != v || !s.isPrivate(v) || store.Flags&ir.Volatile != 0 {
		return false
	}
	old, change := v.Args[0], v.Args[1]
	if v.Op.Is(ir.Commutative) && !s.isStoredOver(old, store) {
		old, change = change, old
	}
	if !s.isStoredOver(old, store) || old.Mem.IsSmall() && change.Op == ir.Symbol {
		return false
	}
	if store.Flags&ir.Faults != 0 {
		s.pos, s.faults = store.Pos, true
	}
	s.flags = 0
	if forms := families[v.Op]; isImmediate(change) {
		s.setImmediate(s.emit(forms.immediate, store.Mem, s.takeLoad(old)), change)
	} else {
		s.emit(forms.toMemory, store.Mem, s.takeLoad(old), s.reg(change))
	}
	s.rest = s.rest[1:]
	s.passed(store)
	return true
}

func (s *selector) isStoredOver(load, store *ir.Value) bool {
	if !s.canTakeLoad(load) || load.Mem.Size() != store.Mem.Size() || load.Int != store.Int || needsNullTest(store) {
		return false
	}
	a, b := load.Args[0], store.Args[0]
	return a == b || a.Op == b.Op && (a.Op == ir.SlotAddr || a.Op == ir.Symbol) && a.Aux == b.Aux && a.Int == b.Int
}

func (s *selector) add(v *ir.Value) {
	a, b := v.Args[0], v.Args[1]
	if !v.Type.InVectorRegister() && (s.suitsAddress(a, b) || s.suitsAddress(b, a)) {
		if sum := (operand{anchor: unanchored}); s.absorbSum(&sum, v, 1) && s.isEncodable(sum) {
			s.emit(asm.Lea, v.Type, sum, s.reg(v))
			return
		}
	}
	s.arithmetic(v)
}

// suitsAddress reports whether lea saves an instruction on a+b.
func (s *selector) suitsAddress(a, b *ir.Value) bool {
	if _, scaled := scaleOf(a); scaled || a.Op == ir.Add && isImmediate(b) {
		return s.isPrivate(a)
	}
	return a.Op == ir.SlotAddr
}

func (s *selector) and(v *ir.Value) {
	a, b := s.ordered(v)
	if b.Op == ir.Not {
		a, b = b, a
	}
	switch {
	case v.Type.InVectorRegister():
		s.floatArithmetic(v)
	case b.IsConst(math.MaxUint8) && !s.canFold(a):
		s.emit(asm.Movzx8, abi.I32, register(s.reg(a)), s.reg(v))
	case b.IsConst(math.MaxUint16) && !s.canFold(a):
		s.emit(asm.Movzx16, abi.I32, register(s.reg(a)), s.reg(v))
	case b.IsConst(math.MaxUint32):
		s.emit(asm.Mov, abi.I32, register(s.reg(a)), s.reg(v))
	case a.Op == ir.Not && s.isPrivate(a):
		s.absorbed = true
		s.emit(asm.Andn, untraced(v.Type), s.source(b), s.reg(v), s.reg(a.Args[0]))
	default:
		s.arithmetic(v)
	}
}

func (s *selector) multiply(v *ir.Value) {
	switch a, b := s.ordered(v); {
	case v.Type.InVectorRegister():
		s.floatArithmetic(v)
	case b.IsConst(3) || b.IsConst(5) || b.IsConst(9):
		r, shift := s.addressReg(a), uint8(bits.TrailingZeros64(uint64(b.Int-1)))
		s.emit(asm.Lea, v.Type, operand{anchor: unanchored, base: r, index: r, shift: shift}, s.reg(v))
	default:
		s.signedMultiply(v)
	}
}

func (s *selector) signedMultiply(v *ir.Value) {
	if a, b := s.ordered(v); isImmediate(b) {
		s.setImmediate(s.emit(asm.ImulImm, v.Type, s.source(a), s.reg(v)), b)
	} else {
		s.emit(asm.Imul, v.Type, s.source(b), s.reg(v), s.reg(a))
	}
}

func (s *selector) multiplyHigh(v *ir.Value) {
	op := asm.ImulWide
	if v.Op == ir.MulHighU {
		op = asm.MulWide
	}
	// The first factor is lost, so it had better be the constant.
	a, b := v.Args[0], v.Args[1]
	if b.Op == ir.Const {
		a, b = b, a
	}
	s.emit(op, v.Type, s.source(b), mir.None, s.reg(v), s.reg(a))
}

func (s *selector) divide(v *ir.Value) {
	if v.Type.InVectorRegister() {
		s.floatArithmetic(v)
		return
	}
	dividend := s.reg(v.Args[0])
	var upper mir.VReg
	op := asm.Idiv
	if v.Op == ir.DivU || v.Op == ir.RemU {
		op, upper = asm.Div, s.number(v.Type, 0)
	} else {
		upper = s.mir.NewVReg(v.Type)
		if v.Type == abi.I32 {
			s.emit(asm.Cdq, v.Type, operand{}, upper, dividend)
		} else {
			s.emit(asm.Cqo, v.Type, operand{}, upper, dividend)
		}
	}
	quotient, remainder := s.reg(v), mir.None
	if v.Op == ir.Rem || v.Op == ir.RemU {
		quotient, remainder = remainder, quotient
	}
	s.emit(op, v.Type, register(s.reg(v.Args[1])), quotient, remainder, dividend, upper)
}

func (s *selector) checked(v *ir.Value) {
	s.twoAddress(v)
	s.pos = v.Pos
	if v.Op == ir.AddCheckedU || v.Op == ir.SubCheckedU {
		s.throwIf(condition(asm.Below), abi.FailOverflow)
	} else {
		s.throwIf(condition(asm.Overflow), abi.FailOverflow)
	}
}

func (s *selector) checkedMultiply(v *ir.Value) {
	if v.Op == ir.MulCheckedU {
		s.emit(asm.MulWide, v.Type, register(s.reg(v.Args[1])), s.reg(v), mir.None, s.reg(v.Args[0]))
	} else {
		s.signedMultiply(v)
	}
	s.pos = v.Pos
	s.throwIf(condition(asm.Overflow), abi.FailOverflow)
}

func (s *selector) negate(v *ir.Value) {
	if v.Type.InVectorRegister() {
		s.maskSign(v, asm.Vxorps, signBit(v.Type))
	} else {
		s.emit(asm.Neg, v.Type, register(s.reg(v.Args[0])), s.reg(v))
	}
}

func (s *selector) not(v *ir.Value) { s.emit(asm.Not, v.Type, register(s.reg(v.Args[0])), s.reg(v)) }

func (s *selector) byteSwap(v *ir.Value) {
	s.emit(asm.Bswap, v.Type, operand{}, s.reg(v), s.reg(v.Args[0]))
}

func (s *selector) countBits(v *ir.Value) {
	s.emit(families[v.Op].plain, v.Args[0].Type, s.source(v.Args[0]), s.reg(v))
}

func countMask(k abi.Kind) int64 { return int64(k.Size())*8 - 1 }

// shiftCount returns the count of v, without a mask that the machine applies anyway.
func (s *selector) shiftCount(v *ir.Value) mir.VReg {
	count, mask := v.Args[1], countMask(v.Type)
	if count.Op == ir.And && count.Args[1].Op == ir.Const && count.Args[1].Int&mask == mask {
		count, s.absorbed = count.Args[0], true
	}
	return s.reg(count)
}

func (s *selector) shift(v *ir.Value) {
	a, count, kind := v.Args[0], v.Args[1], untraced(v.Type)
	switch {
	case count.Op != ir.Const:
		s.emit(families[v.Op].plain, kind, s.source(a), s.reg(v), s.shiftCount(v))
	case v.Op == ir.Shl && count.Int == 1:
		s.emit(asm.Add, kind, register(s.reg(a)), s.reg(v), s.reg(a))
	default:
		s.emit(families[v.Op].immediate, kind, register(s.reg(a)), s.reg(v)).Imm = count.Int & countMask(kind)
	}
}

func (s *selector) rotate(v *ir.Value) {
	if a, count := v.Args[0], v.Args[1]; count.Op == ir.Const {
		s.emit(asm.Rorx, v.Type, s.source(a), s.reg(v)).Imm = -count.Int & countMask(v.Type)
	} else {
		s.emit(asm.Rol, v.Type, register(s.reg(a)), s.reg(v), s.shiftCount(v))
	}
}

func (s *selector) narrow(v *ir.Value) {
	s.emit(loadOps[v.Mem], abi.I32, s.source(v.Args[0]), s.reg(v))
}

func (s *selector) extend(v *ir.Value) {
	switch a := v.Args[0]; {
	case !isZeroExtension(v):
		s.emit(asm.Movsxd, abi.I64, s.source(a), s.reg(v))
	case hasCleanUpperHalf(a):
		s.pseudo(opWiden, abi.I32, mir.Def(s.reg(v)), mir.With(s.reg(a), isa.UseRegOrMem))
	default:
		s.emit(asm.Mov, abi.I32, register(s.reg(a)), s.reg(v))
	}
}

func (s *selector) copyBits(v *ir.Value) {
	if a := v.Args[0]; v.Op == ir.Cast {
		s.emit(asm.Mov, v.Type, register(s.reg(a)), s.reg(v))
	} else {
		s.emit(asm.Mov, v.Type, s.source(a), s.reg(v))
	}
}
