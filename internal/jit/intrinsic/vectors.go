package intrinsic

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// Vectors serves Vector128, Vector256, Vector and their generic namesakes. The library's IL does the rest,
// mostly in terms of these, and all that has no good code for a lane.
func Vectors() Set {
	set := Set{"get_IsHardwareAccelerated": Constant(true), "AsVector2 AsVector3": spreadFloats}
	for _, group := range []vectorSet{vectorArithmetic(), vectorComparisons(), vectorConstruction(), vectorConversions()} {
		for names, compute := range group {
			set[names] = func(c *Call) bool {
				x, ok := vectorFor(c)
				if !ok {
					return false
				}
				result := compute(x, c.Args)
				return result != nil && c.Return(result)
			}
		}
	}
	return NewSet(set)
}

// A vector emits operations on the type of vector that a method is about.
type vector struct {
	ir.Lanes
	signed bool
	sig    *types.Signature
}

// A vectorExpansion gives nil to decline. The result of a method that has none is ignored.
type vectorExpansion func(x vector, args []*ir.Value) *ir.Value

type vectorSet map[string]vectorExpansion

// vectorFor returns the first vector type that a method mentions. It refuses one
// that mentions a vector with unsupported elements, or takes any other large struct.
func vectorFor(c *Call) (x vector, ok bool) {
	sig := c.Method.Sig()
	for _, t := range slices.Concat(sig.Params, []*types.Type{sig.Result, c.Method.Owner}) {
		kind := VectorType(t)
		if t.Kind == types.Vector || t.Kind == types.Struct && t.Scalar() == abi.Void && len(t.Args) != 0 && kind == abi.Void {
			return x, false
		}
		if kind == abi.Void || len(t.Args) != 1 {
			continue
		}
		lane := LaneOf(t.Args[0])
		if lane.Kind == abi.Void {
			return x, false
		}
		if !ok {
			x, ok = vector{c.Lanes(kind, lane.Kind), lane.Signed, sig}, true
		}
	}
	return x, ok
}

func (x vector) isUnsigned() bool { return !x.signed && !x.Lane.IsFloat() }

func onVectors(n int, compute vectorExpansion) vectorExpansion {
	return func(x vector, args []*ir.Value) *ir.Value {
		if len(args) != n || slices.ContainsFunc(args, func(v *ir.Value) bool { return v.Type != x.Type }) {
			return nil
		}
		return compute(x, args)
	}
}

func onNone(compute func(x vector) *ir.Value) vectorExpansion {
	return onVectors(0, func(x vector, _ []*ir.Value) *ir.Value { return compute(x) })
}

func onOne(compute func(x vector, a *ir.Value) *ir.Value) vectorExpansion {
	return onVectors(1, func(x vector, args []*ir.Value) *ir.Value { return compute(x, args[0]) })
}

func onTwo(compute func(x vector, a, b *ir.Value) *ir.Value) vectorExpansion {
	return onVectors(2, func(x vector, args []*ir.Value) *ir.Value { return compute(x, args[0], args[1]) })
}

// operation expands to the one operation on vectors.
func operation(op ir.Op) vectorExpansion {
	return onVectors(int(ir.Ops[op].Args), func(x vector, args []*ir.Value) *ir.Value { return x.Apply(op, args...) })
}

// bySign uses the second expansion for unsigned lanes.
func bySign(signed, unsigned vectorExpansion) vectorExpansion {
	return func(x vector, args []*ir.Value) *ir.Value {
		if x.isUnsigned() {
			return unsigned(x, args)
		}
		return signed(x, args)
	}
}

func forLanes(wanted func(abi.Kind) bool, compute vectorExpansion) vectorExpansion {
	return func(x vector, args []*ir.Value) *ir.Value {
		if !wanted(x.Lane) {
			return nil
		}
		return compute(x, args)
	}
}

func forFloats(compute vectorExpansion) vectorExpansion { return forLanes(abi.Kind.IsFloat, compute) }

// orScalar is operation where either operand may be a scalar, which stands for every lane.
func orScalar(op ir.Op) vectorExpansion {
	return func(x vector, args []*ir.Value) *ir.Value {
		for i, v := range args {
			if v.Type != x.Type {
				args[i] = x.Broadcast(v)
			}
		}
		return x.Apply(op, args...)
	}
}

func shift(op ir.Op) vectorExpansion {
	return func(x vector, args []*ir.Value) *ir.Value {
		if args[1].Type != abi.I32 {
			return nil
		}
		return x.Apply(op, args...)
	}
}

func vectorArithmetic() vectorSet {
	signed := func(op, unsigned ir.Op) vectorExpansion { return bySign(operation(op), operation(unsigned)) }
	isInteger := func(lane abi.Kind) bool { return !lane.IsFloat() }
	round := func(direction ir.Rounding) vectorExpansion {
		return forFloats(onOne(func(x vector, a *ir.Value) *ir.Value { return x.Giving(x.Type, ir.VecRound, int64(direction), a) }))
	}
	return vectorSet{
		"Add op_Addition":          operation(ir.VecAdd),
		"Subtract op_Subtraction":  operation(ir.VecSub),
		"Multiply op_Multiply":     orScalar(ir.VecMul),
		"Divide op_Division":       forFloats(orScalar(ir.VecDiv)),
		"Negate op_UnaryNegation":  operation(ir.VecNeg),
		"BitwiseAnd op_BitwiseAnd": operation(ir.VecAnd),
		"BitwiseOr op_BitwiseOr":   operation(ir.VecOr),
		"Xor op_ExclusiveOr":       operation(ir.VecXor),
		"AndNot":                   operation(ir.VecAndNot),
		"Abs":                      bySign(operation(ir.VecAbs), onOne(func(_ vector, a *ir.Value) *ir.Value { return a })),
		"Sum":                      onOne(func(x vector, a *ir.Value) *ir.Value { return x.Giving(x.Lane.Widened(), ir.VecSum, 0, a) }),
		"AddSaturate":              forLanes(abi.Kind.IsSmall, signed(ir.VecAddSat, ir.VecAddSatU)),
		"SubtractSaturate":         forLanes(abi.Kind.IsSmall, signed(ir.VecSubSat, ir.VecSubSatU)),
		"Min":                      forLanes(isInteger, signed(ir.VecMin, ir.VecMinU)),
		"Max":                      forLanes(isInteger, signed(ir.VecMax, ir.VecMaxU)),
		"MinNative":                signed(ir.VecMin, ir.VecMinU),
		"MaxNative":                signed(ir.VecMax, ir.VecMaxU),
		"Round":                    round(ir.ToEven),
		"Floor":                    round(ir.Down),
		"Ceiling":                  round(ir.Up),
		"Truncate":                 round(ir.TowardZero),
		"Sqrt SquareRoot":          forFloats(operation(ir.VecSqrt)),

		"ShiftLeft op_LeftShift":                  shift(ir.VecShl),
		"ShiftRightLogical op_UnsignedRightShift": shift(ir.VecShrU),
		"ShiftRightArithmetic op_RightShift":      bySign(shift(ir.VecShr), shift(ir.VecShrU)),
		"FusedMultiplyAdd MultiplyAddEstimate":    forFloats(operation(ir.VecMulAdd)),

		"OnesComplement op_OnesComplement": onOne(func(x vector, a *ir.Value) *ir.Value { return x.Apply(ir.VecXor, a, x.Repeated(-1)) }),
		"ConditionalSelect": onVectors(3, func(x vector, args []*ir.Value) *ir.Value {
			return x.Apply(ir.VecOr, x.Apply(ir.VecAnd, args[1], args[0]), x.Apply(ir.VecAndNot, args[2], args[0]))
		}),
	}
}

func vectorComparisons() vectorSet {
	set := vectorSet{"ExtractMostSignificantBits": onOne(vector.Signs)}
	for name, cond := range map[string]ir.Cond{
		"Equals": ir.Equal, "GreaterThan": ir.Greater, "GreaterThanOrEqual": ir.GreaterEqual, "LessThan": ir.Less, "LessThanOrEqual": ir.LessEqual,
	} {
		set[name] = onTwo(func(x vector, a, b *ir.Value) *ir.Value { return x.compare(cond, a, b) })
		set[name+"All"] = onTwo(func(x vector, a, b *ir.Value) *ir.Value { return x.all(cond, a, b) })
		set[name+"Any"] = onTwo(func(x vector, a, b *ir.Value) *ir.Value {
			return x.Compare(ir.NotEqual, x.As(abi.U8).Signs(x.compare(cond, a, b)), x.Int32(0))
		})
	}
	set["op_Equality"] = set["EqualsAll"]
	set["op_Inequality"] = onTwo(func(x vector, a, b *ir.Value) *ir.Value {
		return x.Compare(ir.Equal, x.all(ir.Equal, a, b), x.Int32(0))
	})
	return set
}

func (x vector) compare(cond ir.Cond, a, b *ir.Value) *ir.Value {
	if x.isUnsigned() {
		cond |= ir.Unsigned
	}
	return x.Mask(cond, a, b)
}

func (x vector) all(cond ir.Cond, a, b *ir.Value) *ir.Value {
	if cond == ir.Equal && !x.Lane.IsFloat() {
		return x.Giving(abi.I32, ir.VecSame, 0, a, b)
	}
	return x.Compare(ir.Equal, x.As(abi.U8).Signs(x.compare(cond, a, b)), x.Int32(1<<x.Type.Size()-1))
}
