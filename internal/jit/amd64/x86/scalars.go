package x86

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/amd64/lower"
	"github.com/ilk/ilk/internal/jit/intrinsic"
	"github.com/ilk/ilk/internal/jit/ir"
)

// scalars has the methods on integers that are not just one row.
func scalars() map[string]expansion {
	count := func(op ir.Op) expansion {
		return func(x call, args []*ir.Value) *ir.Value { return x.Op(op, args[0].Type, args[0]) }
	}
	return map[string]expansion{
		"PopCount":                         count(ir.PopCount),
		"LeadingZeroCount":                 count(ir.LeadingZeros),
		"TrailingZeroCount BitScanForward": count(ir.TrailingZeros),
		"BitScanReverse": func(x call, args []*ir.Value) *ir.Value {
			return x.Binary(ir.Xor, x.Op(ir.LeadingZeros, args[0].Type, args[0]), x.Func.Const(args[0].Type, x.Width()-1))
		},
		"BitFieldExtract": func(x call, args []*ir.Value) *ir.Value {
			control := args[1]
			if len(args) == 3 {
				control = x.Binary(ir.Or, control, x.Binary(ir.Shl, args[2], x.Int32(8)))
			}
			return x.named(args[0].Type, "bextr", args[0], control)
		},
		"MultiplyNoFlags": func(x call, args []*ir.Value) *ir.Value {
			if len(args) == 3 {
				x.Store(args[0].Type, args[2], 0, ir.Faults, x.Binary(ir.Mul, args[0], args[1]))
			}
			return x.Binary(ir.MulHighU, args[0], args[1])
		},
		"Crc32": func(x call, args []*ir.Value) *ir.Value {
			name := "crc32"
			if data := x.call.Method.Sig().Params[1].Scalar(); data.IsSmall() {
				name += "." + lower.Suffix(data)
			}
			return x.named(args[0].Type, name, args...)
		},
	}
}

func cpuID(c *intrinsic.Call) bool {
	op, _ := asm.Find("cpuid")
	for register := range 4 {
		c.Results = append(c.Results, c.OpWith(ir.Machine, abi.I32, op.Encode(register), c.Args...))
	}
	return true
}

// divideWide divides a number of two words by one. It checks first for what
// would make the instruction trap, and divides signed numbers by their magnitudes.
func divideWide(c *intrinsic.Call) bool {
	low, high, divisor := c.Args[0], c.Args[1], c.Args[2]
	t, signed := divisor.Type, intrinsic.LaneOf(c.Method.Sig().Params[2]).Signed
	width := 8 * int64(t.Size())
	number := func(n int64) *ir.Value { return c.Func.Const(t, n) }
	signOf := func(v *ir.Value) *ir.Value { return c.Binary(ir.Shr, v, c.Int32(width-1)) }
	negatedIf := func(sign, v *ir.Value) *ir.Value { return c.Binary(ir.Sub, c.Binary(ir.Xor, v, sign), sign) }
	c.Check(ir.NotEqual, divisor, number(0), abi.FailDivideByZero)
	by, sign := divisor, number(0)
	if signed {
		negative := signOf(high)
		carry := c.Choose(ir.Equal, low, number(0), negative, number(0))
		low, high = negatedIf(negative, low), c.Binary(ir.Sub, c.Binary(ir.Xor, high, negative), carry)
		by, sign = negatedIf(signOf(divisor), divisor), c.Binary(ir.Xor, negative, signOf(divisor))
	}
	c.Check(ir.Below, high, by, abi.FailOverflow)
	quotient := c.OpWith(ir.Machine, t, asm.Div.Encode(0), low, high, by)
	if signed {
		c.Check(ir.BelowEqual, quotient, c.Binary(ir.Sub, number(math.MaxInt64>>(64-width)), sign), abi.FailOverflow)
		quotient = negatedIf(sign, quotient)
	}
	return c.Return(quotient, c.Binary(ir.Sub, c.Args[0], c.Binary(ir.Mul, quotient, divisor)))
}
