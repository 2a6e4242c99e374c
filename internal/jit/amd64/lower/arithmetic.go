package lower

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

func (x vector) add(a, b *ir.Value) *ir.Value      { return x.lanewise("add", a, b) }
func (x vector) subtract(a, b *ir.Value) *ir.Value { return x.lanewise("sub", a, b) }
func (x vector) and(a, b *ir.Value) *ir.Value      { return x.bitwise("and", a, b) }
func (x vector) andNot(a, b *ir.Value) *ir.Value   { return x.bitwise("andn", b, a) }
func (x vector) or(a, b *ir.Value) *ir.Value       { return x.bitwise("or", a, b) }
func (x vector) xor(a, b *ir.Value) *ir.Value      { return x.bitwise("xor", a, b) }
func (x vector) not(a *ir.Value) *ir.Value         { return x.xor(a, x.Repeated(-1)) }

// bitwise keeps floats among the instructions for floats, which pass values on sooner.
func (x vector) bitwise(operation string, a, b *ir.Value) *ir.Value {
	if x.Lane.IsFloat() {
		return x.op("v"+operation+"ps", a, b)
	}
	return x.op("vp"+operation, a, b)
}

func (x vector) negate(a *ir.Value) *ir.Value {
	if x.Lane.IsFloat() {
		return x.xor(a, x.Repeated(x.SignBit()))
	}
	return x.subtract(x.Zero(), a)
}

func (x vector) abs(a *ir.Value) *ir.Value {
	switch {
	case x.Lane.IsFloat():
		return x.and(a, x.Repeated(^x.SignBit()))
	case x.Lane != abi.I64:
		return x.lanewise("abs", a)
	}
	negative := x.lanewise("cmpgt", x.Zero(), a)
	return x.subtract(x.xor(a, negative), negative)
}

// Roundings has the immediate of vroundps for each ir.Rounding.
var Roundings = [...]int{ir.ToEven: 8, ir.Down: 9, ir.Up: 10, ir.TowardZero: 11}

func (x vector) round(v *ir.Value) *ir.Value {
	return x.lanewise("round", v.Args[0], x.imm(Roundings[v.Int]))
}

func (x vector) multiply(a, b *ir.Value) *ir.Value {
	switch {
	case x.Lane.IsFloat():
		return x.lanewise("mul", a, b)
	case x.Lane.Size() == 1:
		shorts := x.as(abi.U16)
		odd := shorts.multiply(shorts.shiftBy("rl", a, 8), shorts.shiftBy("rl", b, 8))
		return x.or(x.and(shorts.multiply(a, b), shorts.Repeated(math.MaxUint8)), shorts.shiftBy("ll", odd, 8))
	case x.Lane.Size() < 8:
		return x.lanewise("mull", a, b)
	case x.isExtended(a, "vpmovsxdq", math.MinInt32, math.MaxInt32) && x.isExtended(b, "vpmovsxdq", math.MinInt32, math.MaxInt32):
		return x.op("vpmuldq", a, b)
	case x.isExtended(a, "vpmovzxdq", 0, math.MaxUint32) && x.isExtended(b, "vpmovzxdq", 0, math.MaxUint32):
		return x.op("vpmuludq", a, b)
	}
	cross := x.add(x.op("vpmuludq", x.shiftBy("rl", a, 32), b), x.op("vpmuludq", a, x.shiftBy("rl", b, 32)))
	return x.add(x.op("vpmuludq", a, b), x.shiftBy("ll", cross, 32))
}

// isExtended reports whether v comes from an extension, or is known to lie within the bounds of one.
func (x vector) isExtended(v *ir.Value, extension string, least, most int64) bool {
	if !v.IsConstVector() {
		return isNamed(v, extension)
	}
	for i := range x.Count() {
		if n := int64(x.ConstantLane(v, i)); n < least || n > most {
			return false
		}
	}
	return true
}

func (x vector) multiplyHigh(v *ir.Value) *ir.Value {
	a, b, sign := v.Args[0], v.Args[1], ""
	if v.Op == ir.VecMulHighU {
		sign = "u"
	}
	if x.Lane.Size() == 2 {
		return x.op("vpmulh"+sign+"w", a, b)
	}
	const oddLanes = 0b1010_1010
	pairs, product := x.as(abi.I64), "vpmul"+sign+"dq"
	odd := x.op(product, pairs.shiftBy("rl", a, 32), pairs.shiftBy("rl", b, 32))
	return x.op("vpblendd", pairs.shiftBy("rl", x.op(product, a, b), 32), odd, x.imm(oddLanes))
}

func (x vector) extreme(v *ir.Value) *ir.Value {
	which, beyond := "min", ir.Less
	if v.Op == ir.VecMax || v.Op == ir.VecMaxU {
		which, beyond = "max", ir.Greater
	}
	a, b, sign := v.Args[0], v.Args[1], "s"
	if v.Op == ir.VecMinU || v.Op == ir.VecMaxU {
		sign, beyond = "u", beyond|ir.Unsigned
	}
	switch {
	case x.Lane.IsFloat():
		return x.lanewise(which, a, b)
	case x.Lane == abi.I64:
		return x.blend(x.compare(beyond, a, b), a, b)
	}
	return x.lanewise(which+sign, a, b)
}

// ieeeExtreme mends the machine's minimum or maximum, which gives its second operand for a NaN or for two zeros.
func (x vector) ieeeExtreme(which string, a, b *ir.Value) *ir.Value {
	mergeZeros := x.or
	if which == "max" {
		mergeZeros = x.and
	}
	switch {
	case x.isPlainFloat(a):
		return x.lanewise(which, a, b)
	case x.isPlainFloat(b):
		return x.lanewise(which, b, a)
	default:
		ordered := x.blend(x.compare(ir.Unordered, b, b), b, mergeZeros(x.lanewise(which, a, b), x.lanewise(which, b, a)))
		return x.blend(x.compare(ir.Unordered, a, a), a, ordered)
	}
}

func scalarExtreme(which string) rule {
	return func(x vector, v *ir.Value) *ir.Value {
		x = x.as(v.Type).half()
		inLane := func(a *ir.Value) *ir.Value {
			if a.Op == ir.Const {
				return x.Repeated(a.Int)
			}
			return x.viewOf(a)
		}
		return x.element(x.ieeeExtreme(which, inLane(v.Args[0]), inLane(v.Args[1])), 0)
	}
}

// isPlainFloat reports whether every lane of v is known to be neither zero nor NaN.
func (x vector) isPlainFloat(v *ir.Value) bool {
	for i := 0; v.Op == ir.Vector && i < x.Count(); i++ {
		lane := ir.Value{Type: x.Lane, Int: int64(x.ConstantLane(v, i))}
		if lane.Float() == 0 || math.IsNaN(lane.Float()) {
			return false
		}
	}
	return v.Op == ir.Vector
}

func (x vector) shift(v *ir.Value) *ir.Value {
	x = vector{x.Bits()}
	a, count := v.Args[0], v.Args[1]
	if count.Type.IsVector() {
		count = x.and(count, x.Repeated(x.Width()-1))
	} else {
		count = x.Binary(ir.And, count, x.Int32(x.Width()-1))
	}
	switch size := x.Lane.Size(); {
	case v.Op == ir.VecShl:
		return x.shiftLogical("ll", ir.Shl, a, count)
	case v.Op == ir.VecShrU:
		return x.shiftLogical("rl", ir.ShrU, a, count)
	case size == 2 || size == 4:
		return Shift(x.Lanes, "ra", a, count)
	}
	sign := x.shiftLogical("rl", ir.ShrU, x.Repeated(x.SignBit()), count)
	return x.subtract(x.xor(x.shiftLogical("rl", ir.ShrU, a, count), sign), sign)
}

func (x vector) shiftLogical(direction string, scalar ir.Op, v, count *ir.Value) *ir.Value {
	if x.Lane.Size() > 1 {
		return Shift(x.Lanes, direction, v, count)
	}
	return x.and(Shift(x.As(abi.U16), direction, v, count), x.broadcast(x.Binary(scalar, x.imm(math.MaxUint8), count)))
}

func (x vector) shiftBy(direction string, v *ir.Value, count int) *ir.Value {
	return Shift(x.Lanes, direction, v, x.imm(count))
}

// Shift shifts lanes of two bytes or more, by a number or by a vector of them. A count beyond their width shifts out everything.
func Shift(lanes ir.Lanes, direction string, v, count *ir.Value) *ir.Value {
	x, suffix := vector{lanes}, Suffix(lanes.Bits().Lane)
	switch {
	case count.Type.IsVector():
		return x.op("vps"+direction+"v"+suffix, v, count)
	case count.Op == ir.Const:
		return x.op("vps"+direction+suffix+".imm", v, count)
	}
	return x.op("vps"+direction+suffix, v, x.half().viewOf(count))
}

// sum adds neighbours first and the two halves last, which decides how floats are rounded.
func (x vector) sum(v *ir.Value) *ir.Value {
	if half := x.half(); x.Type == abi.V256 {
		lower, upper := half.viewOf(v), x.upperHalf(v)
		if x.Lane.IsFloat() {
			return x.Binary(ir.Add, half.sum(lower), half.sum(upper))
		}
		return half.sum(half.add(lower, upper))
	}
	for distance := x.Lane.Size(); distance < x.Type.Size(); distance *= 2 {
		v = x.add(v, x.op("vpsrldq", v, x.imm(int(distance))))
	}
	return x.element(v, 0)
}
