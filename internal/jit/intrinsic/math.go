package intrinsic

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// Math serves Math and MathF.
func Math() Set {
	round := func(direction ir.Rounding) Expansion {
		return onFloats(1, func(c *Call, x *ir.Value) *ir.Value { return c.OpWith(ir.Round, x.Type, int64(direction), x) })
	}
	reciprocal := func(c *Call, x *ir.Value) *ir.Value { return c.Binary(ir.Div, c.Func.FloatConst(x.Type, 1), x) }
	return Set{
		"Sqrt":               FloatOperation(ir.Sqrt),
		"Abs":                FloatOperation(ir.Abs),
		"FusedMultiplyAdd":   FloatOperation(ir.MulAdd),
		"Min":                FloatOperation(ir.Minimum),
		"Max":                FloatOperation(ir.Maximum),
		"Round":              round(ir.ToEven),
		"Floor":              round(ir.Down),
		"Ceiling":            round(ir.Up),
		"Truncate":           round(ir.TowardZero),
		"BigMul":             bigMul,
		"ReciprocalEstimate": onFloats(1, reciprocal),
		"ReciprocalSqrtEstimate": onFloats(1, func(c *Call, x *ir.Value) *ir.Value {
			return reciprocal(c, c.Op(ir.Sqrt, x.Type, x))
		}),
	}
}

// FloatOperation expands the overloads that take floats to the one operation.
func FloatOperation(op ir.Op) Expansion {
	return onFloats(int(ir.Ops[op].Args), func(c *Call, x *ir.Value) *ir.Value { return c.Op(op, x.Type, c.Args...) })
}

// onFloats expands the overloads that take n floats and give one.
func onFloats(n int, compute func(c *Call, first *ir.Value) *ir.Value) Expansion {
	return func(c *Call) bool {
		return c.Method.Sig().Result.Scalar().IsFloat() && len(c.Args) == n && c.Return(compute(c, c.Args[0]))
	}
}

// bigMul expands the overloads that give the high half and store the low one.
func bigMul(c *Call) bool {
	sig := c.Method.Sig()
	if len(sig.Params) != 3 || sig.Result.Scalar() != abi.I64 {
		return false
	}
	op := ir.MulHighU
	if LaneOf(sig.Result).Signed {
		op = ir.MulHigh
	}
	// Decimal has overloads of its own, in which one factor is a uint.
	factors := c.Args[:2]
	if i := slices.IndexFunc(factors, func(v *ir.Value) bool { return v.Type == abi.I32 }); i >= 0 {
		factors[i] = c.Op(ir.ExtendU, abi.I64, factors[i])
	}
	c.Store(abi.I64, c.Args[2], 0, ir.Faults, c.Binary(ir.Mul, factors[0], factors[1]))
	return c.Return(c.Binary(op, factors[0], factors[1]))
}

// Bits serves BitOperations.
func Bits() Set {
	count := func(op ir.Op) Expansion {
		return func(c *Call) bool { return c.Return(countBits(c, op, c.Args[0])) }
	}
	return Set{
		"PopCount":          count(ir.PopCount),
		"LeadingZeroCount":  count(ir.LeadingZeros),
		"TrailingZeroCount": count(ir.TrailingZeros),
		"Log2":              log2,
		"RotateLeft":        func(c *Call) bool { return c.Return(c.Binary(ir.RotateLeft, c.Args[0], c.Args[1])) },
		"RotateRight": func(c *Call) bool {
			return c.Return(c.Binary(ir.RotateLeft, c.Args[0], c.Op(ir.Neg, abi.I32, c.Args[1])))
		},
	}
}

func countBits(c *Call, op ir.Op, v *ir.Value) *ir.Value {
	count := c.Op(op, v.Type, v)
	if count.Type == abi.I32 {
		return count
	}
	return c.Op(ir.Truncate, abi.I32, count)
}

// log2 gives 0 for 0, as for 1.
func log2(c *Call) bool {
	v := c.Args[0]
	zeros := countBits(c, ir.LeadingZeros, c.Binary(ir.Or, v, c.Func.Const(v.Type, 1)))
	return c.Return(c.Binary(ir.Xor, zeros, c.Int32(int64(8*v.Type.Size()-1))))
}

// ReverseEndianness serves the overloads for 32 and 64 bits.
func ReverseEndianness(c *Call) bool {
	t := c.Method.Sig().Result.Scalar()
	return (t == abi.I32 || t == abi.I64) && c.Return(c.Op(ir.ByteSwap, t, c.Args[0]))
}
