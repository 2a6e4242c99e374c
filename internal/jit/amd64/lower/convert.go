package lower

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

const evenLanes, middleQuartersExchanged = 0b10_00_10_00, 0b11_01_10_00

// lowBytes returns an operand that starts with so many bytes of v. If they are a float that was loaded, an instruction can load it.
func (x vector) lowBytes(v *ir.Value, bytes int32) *ir.Value {
	if isNamed(v, "vmovaps.view") && v.Args[0].Type.IsFloat() && v.Args[0].Type.Size() == bytes {
		return v.Args[0]
	}
	return x.half().viewOf(v)
}

func (x vector) extend(v *ir.Value) *ir.Value {
	name, to := "vpmovsx", x.as(ir.IntegerOfSize(v.Int))
	if v.Op == ir.VecExtendU {
		name = "vpmovzx"
	}
	return x.op(name+Suffix(x.Lane)+Suffix(to.Lane), x.lowBytes(v.Args[0], int32(to.Count())*x.Lane.Size()))
}

// truncate merges the halves itself, since some processors are slow to permute across them.
func (x vector) truncate(v *ir.Value) *ir.Value {
	a, to := v.Args[0], int(v.Int)
	from := vector{x.Builder.Lanes(a.Type, x.Lane)}
	size, kept := int(x.Lane.Size()), x.half().Count()*to // bytes of each half
	if size == 8 && to == 4 && a.Type == abi.V256 {
		return x.op("vshufps", x.viewOf(a), x.upperHalf(a), x.imm(evenLanes))
	}
	a = from.op("vpshufb", a, from.As(abi.U8).Constant(func(i int) int64 {
		// The second half's bytes go where they will be once the halves are merged.
		if at := i%halfBytes - i/halfBytes*kept; at >= 0 && at < kept {
			return int64(at/to*size + at%to)
		}
		return cleared
	}))
	if a.Type == abi.V128 {
		return a
	}
	return x.or(x.viewOf(a), x.upperHalf(a))
}

// saturate packs the two halves together, and then the result with itself if that is still too wide.
func (x vector) saturate(v *ir.Value) *ir.Value {
	a := v.Args[0]
	b := a
	if a.Type == abi.V256 {
		a, b = x.viewOf(a), x.upperHalf(a)
	}
	for size := x.Lane.Size(); int64(size) > v.Int; size /= 2 {
		sign := "ss"
		if v.Op == ir.VecSaturateU && int64(size) == 2*v.Int {
			sign = "us"
		}
		a = x.op("vpack"+sign+Suffix(ir.IntegerOfSize(size))+Suffix(ir.IntegerOfSize(size/2)), a, b)
		b = a
	}
	return a
}

func (x vector) narrow(a, b *ir.Value) *ir.Value {
	var v *ir.Value
	switch x.Lane.Size() {
	case 8:
		v = x.op("vshufps", a, b, x.imm(evenLanes))
	case 4:
		mask := x.Repeated(math.MaxUint16)
		v = x.op("vpackusdw", x.and(a, mask), x.and(b, mask))
	default:
		mask := x.Repeated(math.MaxUint8)
		v = x.op("vpackuswb", x.and(a, mask), x.and(b, mask))
	}
	if x.Type == abi.V256 {
		return x.op("vpermq", v, x.imm(middleQuartersExchanged))
	}
	return v
}

func (x vector) toFloat(a *ir.Value) *ir.Value {
	if x.Lane == abi.F64 {
		a = x.lowBytes(a, x.Type.Size()/2)
	}
	return x.op("vcvtdq2"+Suffix(x.Lane), a)
}

func (x vector) toIntUnchecked(a *ir.Value) *ir.Value { return x.op("vcvtt"+Suffix(x.Lane)+"2dq", a) }

// toInt mends the machine's conversion, which gives the least integer for whatever is out of range.
func (x vector) toInt(a *ir.Value) *ir.Value {
	from := vector{x.Builder.Lanes(a.Type, x.Lane)}
	number := from.and(a, from.compare(ir.Equal, a, a))
	if x.Lane == abi.F64 {
		return x.toIntUnchecked(from.lanewise("min", number, from.Repeated(int64(math.Float64bits(math.MaxInt32)))))
	}
	tooLarge := x.compare(ir.GreaterEqual, a, x.Repeated(int64(math.Float32bits(1<<31))))
	return x.as(abi.I32).xor(x.toIntUnchecked(number), tooLarge)
}

func (x vector) floatToFloat(a *ir.Value) *ir.Value {
	if x.Lane == abi.F64 {
		return x.op("vcvtpd2ps", a)
	}
	return x.op("vcvtps2pd", x.lowBytes(a, x.Type.Size()/2))
}
