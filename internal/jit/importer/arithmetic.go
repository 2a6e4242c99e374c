package importer

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/jit/ir"
)

// integer returns o as an I32 or I64. An address becomes a number.
func (im *emitter) integer(o operand) *ir.Value {
	if wordRank[o.kind] == 0 {
		im.fail("found %v where an integer is needed", o)
	}
	if o.v.Type.IsTraced() {
		return im.convertWord(o.v, abi.I64)
	}
	return o.v
}

func (im *emitter) popNumber() *ir.Value {
	o := im.pop()
	if o.kind.IsFloat() {
		return o.v
	}
	return im.integer(o)
}

// popPair pops two operands and brings them to one width.
func (im *emitter) popPair(unsigned bool) (a, b operand) {
	pair := im.popMany(2)
	switch a, b = pair[0], pair[1]; {
	case a.isStruct() || b.isStruct() || a.kind.IsFloat() != b.kind.IsFloat():
		im.fail("%v and %v cannot be operands of one instruction", a, b)
	case a.kind == b.kind:
	case a.kind.IsFloat():
		a, b = scalar(im.convert(a, abi.F64)), scalar(im.convert(b, abi.F64))
	case a.kind == abi.I32:
		a = scalar(im.widen(a.v, unsigned))
	case b.kind == abi.I32:
		b = scalar(im.widen(b.v, unsigned))
	}
	return a, b
}

func (im *emitter) popComparison(r *rule) (ir.Cond, *ir.Value, *ir.Value) {
	a, b := im.popPair(r.unsigned)
	cond := r.cond
	if !a.kind.IsFloat() && (cond == ir.NotEqual|ir.Unordered || cond == ir.Above && b.v.IsConst(0)) {
		cond = ir.NotEqual
	}
	return cond, a.v, b.v
}

func (im *emitter) arithmetic(op ir.Op, unsigned bool) {
	a, b := im.popPair(unsigned)
	switch {
	case a.kind.IsFloat():
		im.pushValue(im.floatArithmetic(op, a.v, b.v))
	case a.kind.IsTraced() || b.kind.IsTraced():
		im.addressArithmetic(op, a, b)
	default:
		im.pushValue(im.integerArithmetic(op, a.v, b.v))
	}
}

func (im *emitter) floatArithmetic(op ir.Op, a, b *ir.Value) *ir.Value {
	switch {
	case op == ir.Rem && a.Type == abi.F32:
		return im.helpers.callHelper(RemFloat32, a, b)
	case op == ir.Rem:
		return im.helpers.callHelper(RemFloat64, a, b)
	case op != ir.Add && op != ir.Sub && op != ir.Mul && op != ir.Div:
		im.fail("found %s where an integer is needed", kindNames[a.Type])
	}
	return im.binary(op, a, b)
}

func (im *emitter) integerArithmetic(op ir.Op, a, b *ir.Value) *ir.Value {
	if !op.Is(ir.Guarded) {
		return im.binary(op, a, b)
	}
	t := a.Type
	im.check(ir.NotEqual, b, im.f.Const(t, 0), abi.FailDivideByZero)
	if op == ir.Div || op == ir.Rem {
		least := int64(-1) << (8*t.Size() - 1)
		switch {
		case b.IsConst(-1):
			im.check(ir.NotEqual, a, im.f.Const(t, least), abi.FailOverflow)
		case b.Op == ir.Const || a.Op == ir.Const && a.Int != least || (a.Flags|b.Flags)&ir.NonNegative != 0:
		default:
			// This is zero only for the least value divided by -1.
			either := im.binary(ir.Or, im.binary(ir.Xor, a, im.f.Const(t, least)), im.binary(ir.Add, b, im.f.Const(t, 1)))
			im.check(ir.NotEqual, either, im.f.Const(t, 0), abi.FailOverflow)
		}
	}
	return im.binary(op, a, b)
}

// addressArithmetic has at least one operand that is an address.
func (im *emitter) addressArithmetic(op ir.Op, a, b operand) {
	adds := op == ir.Add || op == ir.AddChecked || op == ir.AddCheckedU
	subtracts := op == ir.Sub || op == ir.SubChecked || op == ir.SubCheckedU
	if adds && !a.kind.IsTraced() {
		a, b = b, a
	}
	switch {
	case subtracts && b.kind.IsTraced():
		// One operation, so that no collection comes between the two addresses.
		im.pushValue(im.emit(im.newValue(op, abi.I64, a.v, b.v)))
	case adds || subtracts:
		im.pushAddress(im.displace(op, a.v, im.integer(b), 0))
	default:
		im.pushValue(im.integerArithmetic(op, im.integer(a), im.integer(b)))
	}
}

// convertNumber is conv: it truncates integers and saturates floats.
func (im *emitter) convertNumber(v *ir.Value, kind abi.Kind, unsigned bool) *ir.Value {
	t := kind.Widened()
	switch {
	case v.Type == t:
	case t.IsFloat() && v.Type.IsFloat():
		v = im.unary(ir.FloatToFloat, t, v)
	case t.IsFloat():
		v = im.unary(ir.IntToFloat, t, v)
	case v.Type.IsFloat() && unsigned && !kind.IsSmall():
		v = im.unary(ir.FloatToUint, t, v)
	case v.Type.IsFloat():
		v = im.unary(ir.FloatToInt, t, v)
	case t == abi.I64:
		v = im.widen(v, unsigned)
	default:
		v = im.unary(ir.Truncate, t, v)
	}
	return im.narrow(v, kind)
}

func (im *grapher) convertUnsignedToFloat() {
	v, t := im.popNumber(), abi.F64
	if v.Type.IsFloat() {
		im.pushValue(im.convertNumber(v, t, false))
		return
	}
	// Going by way of a double would round twice.
	if im.peek(im.next).Op == cil.ConvR4 {
		t = abi.F32
	}
	im.pushValue(im.unary(ir.UintToFloat, t, v))
}

// limits returns the range of an integer type.
func limits(kind abi.Kind, unsigned bool) (least int64, most uint64) {
	bits := 8 * kind.Size()
	if unsigned {
		return 0, math.MaxUint64 >> (64 - bits)
	}
	return -1 << (bits - 1), math.MaxUint64 >> (65 - bits)
}

func (im *emitter) convertChecked(r *rule) {
	v := im.popNumber()
	least, most := limits(r.kind, r.unsigned)
	if v.Type.IsFloat() {
		v = im.convertNumber(v, abi.F64, false)
		// Any fraction is dropped, so the bounds are exclusive and lie one further out.
		below := min(float64(least)-1, math.Nextafter(float64(least), math.Inf(-1)))
		im.check(ir.Greater, v, im.f.FloatConst(abi.F64, below), abi.FailOverflow)
		im.check(ir.Less, v, im.f.FloatConst(abi.F64, float64(most)+1), abi.FailOverflow)
		im.pushValue(im.convertNumber(v, r.kind, r.unsigned))
		return
	}
	fromLeast, fromMost := limits(v.Type, r.fromUnsigned)
	switch most = min(most, fromMost); {
	case least <= fromLeast && most == fromMost:
	case least == 0 || fromLeast == 0:
		im.check(ir.BelowEqual, v, im.f.Const(v.Type, int64(most)), abi.FailOverflow)
	default:
		im.check(ir.GreaterEqual, v, im.f.Const(v.Type, least), abi.FailOverflow)
		im.check(ir.LessEqual, v, im.f.Const(v.Type, int64(most)), abi.FailOverflow)
	}
	im.pushValue(im.convertNumber(v, r.kind.Widened(), r.fromUnsigned))
}

func (im *emitter) checkFinite() {
	o := im.top(1)[0]
	if !o.kind.IsFloat() {
		im.fail("found %v where a floating-point number is needed", o)
	}
	im.check(ir.Less, im.unary(ir.Abs, o.kind, o.v), im.f.FloatConst(o.kind, math.Inf(1)), abi.FailNotFinite)
}
