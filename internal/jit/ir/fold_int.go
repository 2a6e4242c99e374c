package ir

import (
	"math"
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
)

func width(t Type) int64 { return int64(t.Size()) * 8 }

// unsigned returns the bits of n, a constant of type t, without their sign extension.
func unsigned(t Type, n int64) uint64 {
	if t == abi.I32 {
		return uint64(uint32(n))
	}
	return uint64(n)
}

// number returns an integer constant. It is an I64 if t is traced, since only null can be.
func (f *Func) number(t Type, n int64) *Value {
	if t.IsTraced() {
		t = abi.I64
	}
	return f.Const(t, n)
}

// either returns w if it can stand for v, which it equals, and otherwise v.
func either(w, v *Value) *Value {
	if w.StandsFor(v.Type) {
		return w
	}
	return v
}

func (f *Func) foldBinary(v *Value) *Value {
	a, b := v.Args[0], v.Args[1]
	switch {
	case v.Type.IsFloat():
		return f.foldFloatBinary(v)
	case !IsInteger(v.Type):
		return v
	case b.Op != Const:
		return f.foldVariables(v, a, b)
	case a.Op == Const:
		if n, ok := evalBinary(v.Op, v.Type, a.Int, b.Int); ok {
			return f.number(v.Type, n)
		}
		return v
	}
	switch v.Op {
	case Add:
		return f.foldAddConst(v, a, b.Int)
	case Sub:
		return f.become(v, Add, a, f.number(v.Type, -b.Int))
	case Mul, Div, DivU, Rem, RemU:
		return f.foldScaleConst(v, a, b.Int)
	case And, Or, Xor:
		return f.foldBitsConst(v, a, b.Int)
	case Shl, Shr, ShrU, RotateLeft:
		return f.foldShiftConst(v, a, b.Int&(width(v.Type)-1))
	}
	return v
}

// foldVariables folds a binary operation whose second operand is not a constant.
func (f *Func) foldVariables(v, a, b *Value) *Value {
	switch v.Op {
	case Sub:
		switch {
		case Same(a, b):
			return f.number(v.Type, 0)
		case a.Op == SlotAddr && b.Op == SlotAddr && a.Aux == b.Aux:
			return f.number(v.Type, a.Int-b.Int)
		case a.IsConst(0) && b.Type == v.Type:
			return f.become(v, Neg, b)
		case a.Op == Add && Same(a.arg(0), b) && a.Type.IsTraced() == b.Type.IsTraced():
			return either(a.arg(1), v)
		case a.Op == Add && Same(a.arg(1), b) && !a.Type.IsTraced():
			return either(a.arg(0), v)
		}
	case Add:
		if b.Op == Neg {
			return f.become(v, Sub, a, b.arg(0))
		}
	case And, Or:
		if a == b {
			return either(a, v)
		}
	case Xor:
		if a == b {
			return f.number(v.Type, 0)
		}
	case Shl, Shr, ShrU, RotateLeft:
		if mask := width(v.Type) - 1; b.Op == And && b.arg(1).Op == Const && b.arg(1).Int&mask == mask {
			v.Args[1] = b.arg(0)
		}
	}
	return v
}

// constOperand matches v against op(x, constant).
func constOperand(v *Value, op Op) (x *Value, c int64, ok bool) {
	if v.Op != op || v.arg(1).Op != Const {
		return nil, 0, false
	}
	return v.arg(0), v.arg(1).Int, true
}

func (f *Func) foldAddConst(v, a *Value, c int64) *Value {
	if c == 0 {
		return either(a, v)
	}
	if (a.Op == SlotAddr || a.Op == Symbol) && fitsInt32(c) && fitsInt32(a.Int+c) {
		w := f.NewValue(a.Op, abi.I64)
		w.Aux, w.Int = a.Aux, a.Int+c
		return w
	}
	if x, inner, ok := constOperand(a, Add); ok && x.StandsFor(a.Type) {
		return f.become(v, Add, x, f.number(v.Type, inner+c))
	}
	return v
}

func (f *Func) foldScaleConst(v, a *Value, c int64) *Value {
	u := unsigned(v.Type, c)
	isRem := v.Op == Rem || v.Op == RemU
	switch {
	case c == 0 && v.Op == Mul, c == 1 && isRem, c == -1 && v.Op == Rem:
		return f.number(v.Type, 0)
	case c == 1:
		return either(a, v)
	case c == -1 && (v.Op == Mul || v.Op == Div):
		return f.become(v, Neg, a)
	case c > 0 && v.Op == Div && RangeOf(a).Lo >= 0:
		return f.become(v, DivU, a, v.Args[1])
	case c > 0 && v.Op == Rem && RangeOf(a).Lo >= 0:
		return f.become(v, RemU, a, v.Args[1])
	case bits.OnesCount64(u) != 1:
	case v.Op == Mul:
		return f.become(v, Shl, a, f.Const(abi.I32, int64(bits.TrailingZeros64(u))))
	case v.Op == DivU:
		return f.become(v, ShrU, a, f.Const(abi.I32, int64(bits.TrailingZeros64(u))))
	case v.Op == RemU:
		return f.become(v, And, a, f.number(v.Type, c-1))
	}
	if x, inner, ok := constOperand(a, Mul); ok && v.Op == Mul {
		return f.become(v, Mul, x, f.number(v.Type, inner*c))
	}
	return v
}

func (f *Func) foldBitsConst(v, a *Value, c int64) *Value {
	switch {
	case v.Op == And && c == 0, v.Op == Or && c == -1:
		return v.Args[1]
	case v.Op == And && c == -1, c == 0:
		return either(a, v)
	case v.Op == Xor && c == -1:
		return f.become(v, Not, a)
	case v.Op == Xor && c == 1 && a.Op == Compare:
		v.Cond = a.Cond.Negated(a.Args[0].Type)
		return f.become(v, Compare, a.arg(0), a.arg(1))
	case v.Op == And && c&(c+1) == 0 && RangeOf(a).Within(Range{0, c}):
		return either(a, v)
	}
	if x, inner, ok := constOperand(a, v.Op); ok && x.Type == a.Type {
		n, _ := evalBinary(v.Op, v.Type, inner, c)
		return f.become(v, v.Op, x, f.number(v.Type, n))
	}
	return v
}

func (f *Func) foldShiftConst(v, a *Value, count int64) *Value {
	if count == 0 {
		return either(a, v)
	}
	last := width(v.Type) - 1
	x, inner, ok := constOperand(a, v.Op)
	switch total := inner&last + count; {
	case !ok:
		return v
	case total <= last || v.Op == RotateLeft:
		return f.become(v, v.Op, x, f.Const(abi.I32, total&last))
	case v.Op == Shr:
		return f.become(v, Shr, x, f.Const(abi.I32, last))
	}
	return f.number(v.Type, 0)
}

// evalBinary computes an operation on integers, unless the machine would refuse to.
func evalBinary(op Op, t Type, a, b int64) (n int64, ok bool) {
	ua, ub, count := unsigned(t, a), unsigned(t, b), b&(width(t)-1)
	switch op {
	case Add:
		return a + b, true
	case Sub:
		return a - b, true
	case Mul:
		return a * b, true
	case And:
		return a & b, true
	case Or:
		return a | b, true
	case Xor:
		return a ^ b, true
	case Shl:
		return a << count, true
	case Shr:
		return a >> count, true
	case ShrU:
		return int64(ua >> count), true
	case RotateLeft:
		return int64(ua<<count | ua>>(width(t)-count)), true
	case MulHigh:
		if t == abi.I32 {
			return a * b >> 32, true
		}
		return mulHigh(a, b), true
	case MulHighU:
		if t == abi.I32 {
			return int64(ua * ub >> 32), true
		}
		high, _ := bits.Mul64(ua, ub)
		return int64(high), true
	}
	switch {
	case b == 0:
		return 0, false
	case op == DivU:
		return int64(ua / ub), true
	case op == RemU:
		return int64(ua % ub), true
	case b == -1 && a == FullRange(t).Lo:
		return 0, false
	case op == Div:
		return a / b, true
	}
	return a % b, true
}

func mulHigh(a, b int64) int64 {
	high, _ := bits.Mul64(uint64(a), uint64(b))
	return int64(high) - a>>63&b - b>>63&a
}

func (f *Func) foldUnary(v *Value) *Value {
	a := v.Args[0]
	switch {
	case a.Op == v.Op && (v.Op == Neg || v.Op == Not || v.Op == ByteSwap):
		return either(a.arg(0), v)
	case a.Op != Const:
		return v
	case a.Type.IsFloat():
		return f.foldFloatUnary(v, a)
	case !IsInteger(a.Type):
		return v
	}
	u, spare := unsigned(a.Type, a.Int), 64-width(a.Type)
	var n int64
	switch v.Op {
	case Neg:
		n = -a.Int
	case Not:
		n = ^a.Int
	case ByteSwap:
		n = int64(bits.ReverseBytes64(u) >> spare)
	case PopCount:
		n = int64(bits.OnesCount64(u))
	case LeadingZeros:
		n = int64(bits.LeadingZeros64(u)) - spare
	case TrailingZeros:
		n = min(int64(bits.TrailingZeros64(u)), width(a.Type))
	default:
		return v
	}
	return f.number(v.Type, n)
}

// Unchecked returns the operation that a checked one performs, and whether its operands are signed.
func (op Op) Unchecked() (plain Op, signed bool) {
	switch op {
	case AddChecked, AddCheckedU:
		return Add, op == AddChecked
	case SubChecked, SubCheckedU:
		return Sub, op == SubChecked
	case MulChecked, MulCheckedU:
		return Mul, op == MulChecked
	}
	return op, true
}

// CannotOverflow reports whether the checked operation op is safe on all operands in the ranges.
func CannotOverflow(op Op, t Type, a, b Range) bool {
	plain, signed := op.Unchecked()
	if b == (Range{0, 0}) || plain == Mul && b == (Range{1, 1}) {
		return true
	}
	r, ok := exactRange(plain, a, b)
	return ok && r.Within(FullRange(t)) && (signed || min(a.Lo, b.Lo, r.Lo) >= 0)
}

func (f *Func) foldChecked(v *Value) *Value {
	if !CannotOverflow(v.Op, v.Type, RangeOf(v.Args[0]), RangeOf(v.Args[1])) {
		return v
	}
	v.Op, _ = v.Op.Unchecked()
	return f.Fold(v)
}

// Narrowed returns the low bits of n, extended as the small kind k.
func Narrowed(k abi.Kind, n int64) int64 {
	switch k {
	case abi.I8:
		return int64(int8(n))
	case abi.U8:
		return int64(uint8(n))
	case abi.I16:
		return int64(int16(n))
	}
	return int64(uint16(n))
}

func (f *Func) foldNarrow(v *Value) *Value {
	switch a := v.Args[0]; {
	case a.Op == Const:
		return f.Const(abi.I32, Narrowed(v.Mem, a.Int))
	case RangeOf(a).Within(FullRange(v.Mem)):
		return a
	case a.Op == Narrow && a.Mem.Size() >= v.Mem.Size():
		return f.become(v, Narrow, a.arg(0))
	}
	return v
}

func (f *Func) foldExtend(v *Value) *Value {
	a := v.Args[0]
	if a.Op == Const {
		if v.Op == ExtendU {
			return f.Const(abi.I64, int64(uint32(a.Int)))
		}
		return f.Const(abi.I64, a.Int)
	}
	if v.Op == Extend && RangeOf(a).Lo >= 0 {
		v.Op = ExtendU
	}
	if a.Op == Truncate {
		kept := FullRange(abi.I32)
		if v.Op == ExtendU {
			kept = Range{0, math.MaxUint32}
		}
		if RangeOf(a.arg(0)).Within(kept) {
			return either(a.arg(0), v)
		}
	}
	return v
}

func (f *Func) foldTruncate(v *Value) *Value {
	switch a := v.Args[0]; a.Op {
	case Const:
		return f.Const(abi.I32, a.Int)
	case Extend, ExtendU:
		return a.arg(0)
	}
	return v
}
