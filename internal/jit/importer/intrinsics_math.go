package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

func mathIntrinsics() intrinsicSet {
	round := func(direction ir.Rounding) intrinsic {
		return onFloats(1, func(im *Importer, x []*ir.Value) *ir.Value {
			v := im.newValue(ir.Round, x[0].Type, x[0])
			v.Int = int64(direction)
			return im.emit(v)
		})
	}
	plain := func(op ir.Op) intrinsic {
		return onFloats(int(ir.Ops[op].Args), func(im *Importer, x []*ir.Value) *ir.Value {
			return im.emit(im.newValue(op, x[0].Type, x...))
		})
	}
	return intrinsicSet{
		"Sqrt":             plain(ir.Sqrt),
		"Abs":              plain(ir.Abs),
		"FusedMultiplyAdd": plain(ir.MulAdd),
		"Round":            round(ir.ToEven),
		"Floor":            round(ir.Down),
		"Ceiling":          round(ir.Up),
		"Truncate":         round(ir.TowardZero),
		"BigMul":           (*Importer).bigMul,
		"ReciprocalEstimate": onFloats(1, func(im *Importer, x []*ir.Value) *ir.Value {
			return im.binary(ir.Div, im.f.FloatConst(x[0].Type, 1), x[0])
		}),
		"ReciprocalSqrtEstimate": onFloats(1, func(im *Importer, x []*ir.Value) *ir.Value {
			return im.binary(ir.Div, im.f.FloatConst(x[0].Type, 1), im.unary(ir.Sqrt, x[0].Type, x[0]))
		}),
	}
}

func floatIntrinsics() intrinsicSet {
	return intrinsicSet{
		"ConvertToIntegerNative": (*Importer).convertToInteger,
		"MultiplyAddEstimate": onFloats(3, func(im *Importer, x []*ir.Value) *ir.Value {
			return im.emit(im.newValue(ir.MulAdd, x[0].Type, x...))
		}),
	}
}

// onFloats expands the overloads that take n floats and give one.
func onFloats(n int, compute func(*Importer, []*ir.Value) *ir.Value) intrinsic {
	return func(im *Importer, m *types.Method) bool {
		kind := m.Sig().Result.Scalar()
		if !kind.IsFloat() || len(m.Sig().Params) != n {
			return false
		}
		x := im.valueLists.take(n)
		for i := n - 1; i >= 0; i-- {
			x[i] = im.popAs(kind)
		}
		im.pushValue(compute(im, x))
		return true
	}
}

// convertToInteger may give anything for a value out of range, so it saturates as its sibling does.
func (im *Importer) convertToInteger(m *types.Method) bool {
	im.callMethod(m.Owner.Method("ConvertToInteger", 1).Instantiate(m.Args...), false)
	return true
}

// bigMul expands the overloads that give the high half and store the low one.
func (im *Importer) bigMul(m *types.Method) bool {
	if len(m.Sig().Params) != 3 || m.Sig().Result.Scalar() != abi.I64 {
		return false
	}
	op := ir.MulHighU
	if m.Sig().Result == im.loader.Known.Int64 {
		op = ir.MulHigh
	}
	// Decimal has overloads of its own, in which one factor is a uint.
	factor := func() *ir.Value { return im.widen(im.popIndex(), op == ir.MulHighU) }
	low, b, a := im.popPointer(), factor(), factor()
	im.storeScalar(address{base: low}, abi.I64, im.binary(ir.Mul, a, b))
	im.pushValue(im.binary(op, a, b))
	return true
}

func bitConverterIntrinsics() intrinsicSet {
	cast := func(im *Importer, m *types.Method) bool {
		from := m.Sig().Params[0]
		im.push(im.sameBits(im.coerce(im.pop(), from), from, m.Sig().Result))
		return true
	}
	return intrinsicSet{
		"DoubleToInt64Bits": cast, "DoubleToUInt64Bits": cast, "Int64BitsToDouble": cast, "UInt64BitsToDouble": cast,
		"SingleToInt32Bits": cast, "SingleToUInt32Bits": cast, "Int32BitsToSingle": cast, "UInt32BitsToSingle": cast,
	}
}

func bitIntrinsics() intrinsicSet {
	count := func(op ir.Op) intrinsic {
		return func(im *Importer, m *types.Method) bool {
			im.pushValue(im.countBits(op, im.popAs(m.Sig().Params[0].Scalar())))
			return true
		}
	}
	rotate := func(right bool) intrinsic {
		return func(im *Importer, m *types.Method) bool {
			by, v := im.popAs(abi.I32), im.popAs(m.Sig().Result.Scalar())
			if right {
				by = im.unary(ir.Neg, abi.I32, by)
			}
			im.pushValue(im.binary(ir.RotateLeft, v, by))
			return true
		}
	}
	return intrinsicSet{
		"PopCount":          count(ir.PopCount),
		"LeadingZeroCount":  count(ir.LeadingZeros),
		"TrailingZeroCount": count(ir.TrailingZeros),
		"Log2":              (*Importer).log2,
		"RotateLeft":        rotate(false),
		"RotateRight":       rotate(true),
	}
}

func (im *Importer) countBits(op ir.Op, v *ir.Value) *ir.Value {
	return im.convertNumber(im.unary(op, v.Type, v), abi.I32, false)
}

// log2 gives 0 for 0, as for 1.
func (im *Importer) log2(m *types.Method) bool {
	v := im.popAs(m.Sig().Params[0].Scalar())
	zeros := im.countBits(ir.LeadingZeros, im.binary(ir.Or, v, im.f.Const(v.Type, 1)))
	im.pushValue(im.binary(ir.Xor, zeros, im.int32(int64(8*v.Type.Size()-1))))
	return true
}

func (im *Importer) reverseEndianness(m *types.Method) bool {
	kind := m.Sig().Result.Scalar()
	if kind != abi.I32 && kind != abi.I64 {
		return false
	}
	im.pushValue(im.unary(ir.ByteSwap, kind, im.popAs(kind)))
	return true
}
