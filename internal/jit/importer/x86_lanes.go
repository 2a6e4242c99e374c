package importer

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
)

// These are the portable operations on vectors, made of what the machine has.
// One that gives nil has no good code for its lane, and is left to the library's IL.

var (
	byteLane  = lane{kind: abi.U8}
	shortLane = lane{kind: abi.U16}
	intLane   = lane{kind: abi.I32}
)

// The predicates of vcmpps, and the roundings of vroundps.
const (
	cmpEqual          = 0
	cmpGreaterOrEqual = 13
	cmpGreater        = 14

	roundToEven, roundDown, roundUp, roundToZero = 8, 9, 10, 11
)

func (x vector) add(a, b *ir.Value) *ir.Value      { return x.lanewise("add", a, b) }
func (x vector) subtract(a, b *ir.Value) *ir.Value { return x.lanewise("sub", a, b) }
func (x vector) and(a, b *ir.Value) *ir.Value      { return x.bitwise("and", a, b) }
func (x vector) andNot(a, b *ir.Value) *ir.Value   { return x.bitwise("andn", b, a) }
func (x vector) or(a, b *ir.Value) *ir.Value       { return x.bitwise("or", a, b) }
func (x vector) xor(a, b *ir.Value) *ir.Value      { return x.bitwise("xor", a, b) }
func (x vector) not(a *ir.Value) *ir.Value         { return x.xor(a, x.repeated(-1)) }

func (x vector) blend(mask, yes, no *ir.Value) *ir.Value {
	return x.or(x.and(yes, mask), x.andNot(no, mask))
}

func (x vector) negate(a *ir.Value) *ir.Value {
	if x.lane.isFloat() {
		return x.xor(a, x.repeated(x.lane.signBit()))
	}
	return x.subtract(x.zero(), a)
}

func (x vector) abs(a *ir.Value) *ir.Value {
	switch {
	case x.lane.isFloat():
		return x.and(a, x.repeated(^x.lane.signBit()))
	case !x.lane.signed:
		return a
	case x.lane.kind != abi.I64:
		return x.lanewise("abs", a)
	}
	negative := x.greater(x.zero(), a)
	return x.subtract(x.xor(a, negative), negative)
}

func (x vector) multiply(a, b *ir.Value) *ir.Value {
	switch {
	case x.lane.isFloat():
		return x.lanewise("mul", a, b)
	case x.lane.size() == 1:
		shorts, eight := x.as(shortLane), x.imm(8)
		odd := shorts.multiply(shorts.shiftRight(a, eight), shorts.shiftRight(b, eight))
		return x.or(x.and(shorts.multiply(a, b), shorts.repeated(math.MaxUint8)), shorts.shiftLeft(odd, eight))
	case x.lane.size() == 8:
		halfway := x.imm(32)
		cross := x.add(x.op("vpmuludq", x.shiftRight(a, halfway), b), x.op("vpmuludq", a, x.shiftRight(b, halfway)))
		return x.add(x.op("vpmuludq", a, b), x.shiftLeft(cross, halfway))
	}
	return x.lanewise("mull", a, b)
}

func (x vector) divide(a, b *ir.Value) *ir.Value { return x.lanewise("div", a, b) }

func (x vector) saturating(operation string, a, b *ir.Value) *ir.Value {
	if !x.lane.kind.IsSmall() {
		return nil
	}
	return x.lanewise(operation+x.lane.bySign("s", "us"), a, b)
}

// extreme is the "min" or "max" of the machine, which for floats gives b unless a is beyond it.
func (x vector) extreme(which string, a, b *ir.Value) *ir.Value {
	switch {
	case x.lane.isFloat():
		return x.lanewise(which, a, b)
	case x.lane.kind != abi.I64:
		return x.lanewise(which+x.lane.bySign("s", "u"), a, b)
	case which == "min":
		return x.op("vpblendvb", a, b, x.greater(a, b))
	}
	return x.op("vpblendvb", b, a, x.greater(a, b))
}

func (x vector) equal(a, b *ir.Value) *ir.Value {
	if x.lane.isFloat() {
		return x.lanewise("cmp", a, b, x.imm(cmpEqual))
	}
	return x.lanewise("cmpeq", a, b)
}

func (x vector) greater(a, b *ir.Value) *ir.Value {
	if x.lane.isFloat() {
		return x.lanewise("cmp", a, b, x.imm(cmpGreater))
	}
	if !x.lane.signed {
		sign := x.repeated(x.lane.signBit())
		a, b = x.xor(a, sign), x.xor(b, sign)
	}
	return x.lanewise("cmpgt", a, b)
}

func (x vector) greaterOrEqual(a, b *ir.Value) *ir.Value {
	switch {
	case x.lane.isFloat():
		return x.lanewise("cmp", a, b, x.imm(cmpGreaterOrEqual))
	case x.lane.kind == abi.I64:
		return x.not(x.greater(b, a))
	}
	return x.equal(x.extreme("max", a, b), a)
}

func (x vector) less(a, b *ir.Value) *ir.Value        { return x.greater(b, a) }
func (x vector) lessOrEqual(a, b *ir.Value) *ir.Value { return x.greaterOrEqual(b, a) }

func (x vector) all(mask *ir.Value) *ir.Value {
	return x.compare(ir.Equal, x.as(byteLane).signs(mask), x.int32(1<<x.kind.Size()-1))
}

func (x vector) any(mask *ir.Value) *ir.Value {
	return x.compare(ir.NotEqual, x.as(byteLane).signs(mask), x.imm(0))
}

// same compares whole vectors, for asm.Equal or asm.NotEqual.
func (x vector) same(cond asm.Cond, a, b *ir.Value) *ir.Value {
	if x.lane.isFloat() {
		all := x.all(x.equal(a, b))
		if cond == asm.Equal {
			return all
		}
		return x.compare(ir.Equal, all, x.imm(0))
	}
	if a.Op == ir.Const {
		a, b = b, a
	}
	switch and, _ := asm.Find("vpand"); {
	case b.Op != ir.Const:
		a = x.xor(a, b)
		b = a
	case a.Op == ir.Machine && a.Int == and.Encode(0):
		a, b = a.Args[0], a.Args[1]
	default:
		b = a
	}
	return x.named(abi.I32, "vptest", a, b, x.imm(int(cond)))
}

// signs gathers the top bit of each lane.
func (x vector) signs(v *ir.Value) *ir.Value {
	switch size := x.lane.size(); {
	case size == 4:
		return x.named(abi.I32, "vmovmskps", v)
	case size == 8:
		return x.named(abi.I32, "vmovmskpd", v)
	case size == 2 && x.kind == abi.V128:
		v = x.op("vpacksswb", v, x.zero())
	case size == 2:
		v = x.half().op("vpacksswb", x.halfOf(v, false), x.halfOf(v, true))
	}
	return x.named(abi.I32, "vpmovmskb", v)
}

// shift shifts lanes of two bytes or more. A count beyond their width shifts out everything.
func (x vector) shift(direction string, v, count *ir.Value) *ir.Value {
	name := "vps" + direction + x.lane.bits().suffix()
	if count.Op == ir.Const {
		return x.op(name+".imm", v, count)
	}
	return x.op(name, v, x.inLowLane(count))
}

func (x vector) shiftLeft(v, count *ir.Value) *ir.Value {
	return x.shiftLogical("ll", ir.Shl, v, count)
}
func (x vector) shiftRight(v, count *ir.Value) *ir.Value {
	return x.shiftLogical("rl", ir.ShrU, v, count)
}

func (x vector) shiftLogical(direction string, scalar ir.Op, v, count *ir.Value) *ir.Value {
	count = x.binary(ir.And, count, x.int32(x.lane.width()-1))
	if x.lane.size() > 1 {
		return x.shift(direction, v, count)
	}
	return x.and(x.as(shortLane).shift(direction, v, count), x.broadcast(x.binary(scalar, x.imm(math.MaxUint8), count)))
}

// shiftRightSigned copies the sign of a float too, and shifts an unsigned lane as such.
func (x vector) shiftRightSigned(v, count *ir.Value) *ir.Value {
	switch size := x.lane.size(); {
	case !x.lane.signed && !x.lane.isFloat():
		return x.shiftRight(v, count)
	case size == 2 || size == 4:
		return x.shift("ra", v, x.binary(ir.And, count, x.int32(x.lane.width()-1)))
	}
	x = x.as(x.lane.bits())
	sign := x.shiftRight(x.repeated(x.lane.signBit()), count)
	return x.subtract(x.xor(x.shiftRight(v, count), sign), sign)
}

// sum adds neighbours first and the two halves last, which decides how floats are rounded.
func (x vector) sum(v *ir.Value) *ir.Value {
	if half := x.half(); x.kind == abi.V256 {
		lower, upper := x.halfOf(v, false), x.halfOf(v, true)
		if x.lane.isFloat() {
			return x.binary(ir.Add, half.sum(lower), half.sum(upper))
		}
		return half.sum(half.add(lower, upper))
	}
	for distance := x.lane.size(); distance < x.kind.Size(); distance *= 2 {
		v = x.add(v, x.op("vpsrldq", v, x.imm(int(distance))))
	}
	return x.element(v, 0)
}

// truncateLanes joins the lower half of every lane of a, and then of b.
func (x vector) truncateLanes(a, b *ir.Value) *ir.Value {
	const evenLanes, middleQuartersExchanged = 0b10_00_10_00, 0b11_01_10_00
	var v *ir.Value
	switch x.lane.kind {
	case abi.F64:
		a, b = x.half().op("vcvtpd2ps", a), x.half().op("vcvtpd2ps", b)
		if x.kind == abi.V256 {
			return x.joinHalves(a, b)
		}
		return x.op("vmovlhps", a, b)
	case abi.I64:
		v = x.op("vshufps", a, b, x.imm(evenLanes))
	case abi.I32:
		mask := x.repeated(math.MaxUint16)
		v = x.op("vpackusdw", x.and(a, mask), x.and(b, mask))
	default:
		mask := x.repeated(math.MaxUint8)
		v = x.op("vpackuswb", x.and(a, mask), x.and(b, mask))
	}
	if x.kind == abi.V256 {
		return x.op("vpermq", v, x.imm(middleQuartersExchanged))
	}
	return v
}

// extendLanes doubles the size of the lanes in one half of v.
func (x vector) extendLanes(v *ir.Value, upper bool) *ir.Value {
	if x.kind == abi.V256 {
		v = x.halfOf(v, upper)
	} else if upper {
		v = x.op("vpsrldq", v, x.imm(8))
	}
	if x.lane.isFloat() {
		return x.op("vcvtps2pd", v)
	}
	return x.op("vpmov"+x.lane.bySign("sx", "zx")+[...]string{1: "bw", 2: "wd", 4: "dq"}[x.lane.size()], v)
}

// toInt32 saturates, and gives zero for NaN.
func (x vector) toInt32(v *ir.Value) *ir.Value {
	tooLarge := x.greaterOrEqual(v, x.repeated(int64(math.Float32bits(1<<31))))
	return x.as(intLane).xor(x.op("vcvttps2dq", x.and(v, x.equal(v, v))), tooLarge)
}

// shuffle picks lanes of v by index, and gives zero for an index out of range.
func (x vector) shuffle(v, indices *ir.Value) *ir.Value {
	// vpshufb stays within each half, and gives zero for an index whose top bit is set.
	const half, cleared = 16, 0x80
	bytes := x.as(byteLane)
	if indices.Op != ir.Vector && indices.Op != ir.Const {
		if x.lane.size() != 1 {
			return nil
		}
		pick := func(v, indices *ir.Value) *ir.Value {
			return x.op("vpshufb", v, x.op("vpaddusb", indices, bytes.repeated(cleared-half)))
		}
		if x.kind == abi.V128 {
			return pick(v, indices)
		}
		lower, upper := x.op("vperm2i128", v, v, x.imm(0x00)), x.op("vperm2i128", v, v, x.imm(0x11))
		return x.or(pick(lower, indices), pick(upper, bytes.subtract(indices, bytes.repeated(half))))
	}
	size, crosses := int(x.lane.size()), false
	control := func(across bool) *ir.Value {
		return bytes.constant(func(i int) int64 {
			index := x.constantLane(indices, i/size)
			if index >= uint64(x.count()) {
				return cleared
			}
			from := int(index)*size + i%size
			if (from/half != i/half) != across {
				crosses = true
				return cleared
			}
			return int64(from % half)
		})
	}
	within := x.op("vpshufb", v, control(false))
	if !crosses {
		return within
	}
	return bytes.or(within, x.op("vpshufb", x.op("vperm2i128", v, v, x.imm(0x01)), control(true)))
}
