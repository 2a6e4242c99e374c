package importer

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// x86Scalars has the hardware intrinsics on integers that are not just one row.
func x86Scalars() map[string]expansion {
	count := func(op ir.Op) expansion {
		return func(x vector, _ *types.Method, args []*ir.Value) *ir.Value { return x.unary(op, args[0].Type, args[0]) }
	}
	return map[string]expansion{
		"PopCount":                         count(ir.PopCount),
		"LeadingZeroCount":                 count(ir.LeadingZeros),
		"TrailingZeroCount BitScanForward": count(ir.TrailingZeros),
		"BitScanReverse": func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			return x.binary(ir.Xor, x.unary(ir.LeadingZeros, args[0].Type, args[0]), x.f.Const(args[0].Type, x.lane.width()-1))
		},
		"BitFieldExtract": func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			control := args[1]
			if len(args) == 3 {
				control = x.binary(ir.Or, control, x.binary(ir.Shl, args[2], x.imm(8)))
			}
			return x.named(args[0].Type, "bextr", args[0], control)
		},
		"MultiplyNoFlags": func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			if len(args) == 3 {
				x.storeScalar(address{base: args[2]}, args[0].Type, x.binary(ir.Mul, args[0], args[1]))
			}
			return x.binary(ir.MulHighU, args[0], args[1])
		},
		"Crc32": func(x vector, m *types.Method, args []*ir.Value) *ir.Value {
			name := "crc32"
			if data := laneOf(m.Sig().Params[1]); data.kind.IsSmall() {
				name += "." + data.suffix()
			}
			return x.named(args[0].Type, name, args...)
		},
	}
}

// pushTuple pushes a ValueTuple that has the given items.
func (im *Importer) pushTuple(t *types.Type, items ...*ir.Value) {
	im.push(im.assemble(im.valueLists.clone(items), t))
}

func (im *Importer) cpuID(m *types.Method) bool {
	subleaf, leaf := im.popAs(abi.I32), im.popAs(abi.I32)
	op, _ := asm.Find("cpuid")
	var registers [4]*ir.Value
	for i := range registers {
		registers[i] = im.machine(abi.I32, op, i, leaf, subleaf)
	}
	im.pushTuple(m.Sig().Result, registers[:]...)
	return true
}

// divideWide divides a number of two words by one. It checks first for what
// would make the instruction trap, and divides signed numbers by their magnitudes.
func (im *Importer) divideWide(m *types.Method) bool {
	l := laneOf(m.Sig().Params[2])
	divisor, upper, lower := im.popAs(l.kind), im.popAs(l.kind), im.popAs(l.kind)
	number := func(n int64) *ir.Value { return im.f.Const(l.kind, n) }
	signOf := func(v *ir.Value) *ir.Value { return im.binary(ir.Shr, v, im.int32(l.width()-1)) }
	negatedIf := func(sign, v *ir.Value) *ir.Value { return im.binary(ir.Sub, im.binary(ir.Xor, v, sign), sign) }
	im.check(ir.NotEqual, divisor, number(0), abi.FailDivideByZero)
	low, high, by, sign := lower, upper, divisor, number(0)
	if l.signed {
		negative := signOf(upper)
		carry := im.choose(ir.Equal, lower, number(0), negative, number(0))
		low, high = negatedIf(negative, lower), im.binary(ir.Sub, im.binary(ir.Xor, upper, negative), carry)
		by, sign = negatedIf(signOf(divisor), divisor), im.binary(ir.Xor, negative, signOf(divisor))
	}
	im.check(ir.Below, high, by, abi.FailOverflow)
	quotient := im.machine(l.kind, asm.Div, 0, low, high, by)
	if l.signed {
		im.check(ir.BelowEqual, quotient, im.binary(ir.Sub, number(math.MaxInt64>>(64-l.width())), sign), abi.FailOverflow)
		quotient = negatedIf(sign, quotient)
	}
	im.pushTuple(m.Sig().Result, quotient, im.binary(ir.Sub, lower, im.binary(ir.Mul, quotient, divisor)))
	return true
}
