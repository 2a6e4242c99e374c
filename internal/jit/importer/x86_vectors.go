package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// vectorIntrinsics serves Vector128, Vector256, Vector and their generic
// namesakes. The library's IL does the rest, mostly in terms of these.
func vectorIntrinsics() intrinsicSet {
	expansions := map[string]expansion{}
	for _, group := range []map[string]expansion{vectorArithmetic(), vectorComparisons(), vectorConstruction(), vectorConversions()} {
		maps.Copy(expansions, group)
	}
	set := intrinsicSet{
		"get_IsHardwareAccelerated": constant(true),
		"AsVector2":                 (*Importer).spreadFloats,
		"AsVector3":                 (*Importer).spreadFloats,
	}
	for names, compute := range expansions {
		expand := func(im *Importer, m *types.Method) bool {
			x, ok := im.vectorFor(m)
			return ok && x.expand(m, compute)
		}
		for name := range strings.FieldsSeq(names) {
			set[name] = expand
		}
	}
	return set
}

// vectorFor returns the first vector type that m mentions. It refuses a method
// that mentions one with unsupported elements, or takes any other large struct.
func (im *Importer) vectorFor(m *types.Method) (x vector, ok bool) {
	if !m.IsStatic() {
		return x, false
	}
	sig := m.Sig()
	for _, t := range slices.Concat(sig.Params, []*types.Type{sig.Result, m.Owner}) {
		if t.Kind == types.Vector || t.Kind == types.Struct && t.Scalar() == abi.Void && len(t.Args) != 0 && vectorKindOf(t) == abi.Void {
			return x, false
		}
		if kind := vectorKindOf(t); kind != abi.Void && len(t.Args) == 1 {
			if laneOf(t.Args[0]).kind == abi.Void {
				return x, false
			}
			if !ok {
				x, ok = vector{im, kind, laneOf(t.Args[0])}, true
			}
		}
	}
	return x, ok
}

// takes reports whether args are n vectors of x's kind.
func (x vector) takes(args []*ir.Value, n int) bool {
	return len(args) == n && !slices.ContainsFunc(args, func(v *ir.Value) bool { return v.Type != x.kind })
}

func onVectors(n int, compute func(x vector, args []*ir.Value) *ir.Value) expansion {
	return func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
		if !x.takes(args, n) {
			return nil
		}
		return compute(x, args)
	}
}

func onNone(compute func(x vector) *ir.Value) expansion {
	return onVectors(0, func(x vector, _ []*ir.Value) *ir.Value { return compute(x) })
}

func onOne(compute func(x vector, a *ir.Value) *ir.Value) expansion {
	return onVectors(1, func(x vector, args []*ir.Value) *ir.Value { return compute(x, args[0]) })
}

type vectorPair = func(x vector, a, b *ir.Value) *ir.Value

func onTwo(compute vectorPair) expansion {
	return onVectors(2, func(x vector, args []*ir.Value) *ir.Value { return compute(x, args[0], args[1]) })
}

// orScalar is onTwo where either may be a scalar, which stands for every lane.
func orScalar(compute vectorPair) expansion {
	return func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
		for i, v := range args {
			if v.Type != x.kind {
				args[i] = x.broadcast(v)
			}
		}
		return compute(x, args[0], args[1])
	}
}

func withCount(compute vectorPair) expansion {
	return func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
		if args[1].Type != abi.I32 {
			return nil
		}
		return compute(x, args[0], args[1])
	}
}

func forLanes(wanted func(lane) bool, compute expansion) expansion {
	return func(x vector, m *types.Method, args []*ir.Value) *ir.Value {
		if !wanted(x.lane) {
			return nil
		}
		return compute(x, m, args)
	}
}

func forFloats(compute expansion) expansion { return forLanes(lane.isFloat, compute) }

func forIntegers(compute expansion) expansion {
	return forLanes(func(l lane) bool { return !l.isFloat() }, compute)
}

func vectorArithmetic() map[string]expansion {
	named := func(compute func(vector, string, *ir.Value, *ir.Value) *ir.Value, name string) expansion {
		return onTwo(func(x vector, a, b *ir.Value) *ir.Value { return compute(x, name, a, b) })
	}
	round := func(mode int) expansion {
		return forFloats(onOne(func(x vector, a *ir.Value) *ir.Value { return x.lanewise("round", a, x.imm(mode)) }))
	}
	return map[string]expansion{
		"Add op_Addition":                  onTwo(vector.add),
		"Subtract op_Subtraction":          onTwo(vector.subtract),
		"Multiply op_Multiply":             orScalar(vector.multiply),
		"Divide op_Division":               forFloats(orScalar(vector.divide)),
		"Negate op_UnaryNegation":          onOne(vector.negate),
		"BitwiseAnd op_BitwiseAnd":         onTwo(vector.and),
		"BitwiseOr op_BitwiseOr":           onTwo(vector.or),
		"Xor op_ExclusiveOr":               onTwo(vector.xor),
		"AndNot":                           onTwo(vector.andNot),
		"OnesComplement op_OnesComplement": onOne(vector.not),
		"Abs":                              onOne(vector.abs),
		"Sum":                              onOne(vector.sum),
		"AddSaturate":                      named(vector.saturating, "add"),
		"SubtractSaturate":                 named(vector.saturating, "sub"),
		"Min":                              forIntegers(named(vector.extreme, "min")),
		"Max":                              forIntegers(named(vector.extreme, "max")),
		"MinNative":                        named(vector.extreme, "min"),
		"MaxNative":                        named(vector.extreme, "max"),
		"Round":                            round(roundToEven),
		"Floor":                            round(roundDown),
		"Ceiling":                          round(roundUp),
		"Truncate":                         round(roundToZero),

		"ShiftLeft op_LeftShift":                  withCount(vector.shiftLeft),
		"ShiftRightLogical op_UnsignedRightShift": withCount(vector.shiftRight),
		"ShiftRightArithmetic op_RightShift":      withCount(vector.shiftRightSigned),

		"Sqrt SquareRoot": forFloats(onOne(func(x vector, a *ir.Value) *ir.Value { return x.lanewise("sqrt", a) })),
		"FusedMultiplyAdd MultiplyAddEstimate": forFloats(onVectors(3, func(x vector, args []*ir.Value) *ir.Value {
			return x.lanewise("fmadd213", args...)
		})),
		"ConditionalSelect": onVectors(3, func(x vector, args []*ir.Value) *ir.Value { return x.blend(args[0], args[1], args[2]) }),
	}
}

func vectorComparisons() map[string]expansion {
	expansions := map[string]expansion{"ExtractMostSignificantBits": onOne(vector.signs)}
	for name, compare := range map[string]vectorPair{
		"Equals": vector.equal, "GreaterThan": vector.greater, "GreaterThanOrEqual": vector.greaterOrEqual,
		"LessThan": vector.less, "LessThanOrEqual": vector.lessOrEqual,
	} {
		expansions[name] = onTwo(compare)
		expansions[name+"All"] = onTwo(func(x vector, a, b *ir.Value) *ir.Value { return x.all(compare(x, a, b)) })
		expansions[name+"Any"] = onTwo(func(x vector, a, b *ir.Value) *ir.Value { return x.any(compare(x, a, b)) })
	}
	for name, cond := range map[string]asm.Cond{"EqualsAll": asm.Equal, "op_Equality": asm.Equal, "op_Inequality": asm.NotEqual} {
		expansions[name] = onTwo(func(x vector, a, b *ir.Value) *ir.Value { return x.same(cond, a, b) })
	}
	return expansions
}

func vectorConstruction() map[string]expansion {
	return map[string]expansion{
		"get_IsSupported": onNone(func(x vector) *ir.Value { return x.imm(1) }),
		"get_Count":       onNone(func(x vector) *ir.Value { return x.imm(x.count()) }),
		"get_Zero":        onNone(vector.zero),
		"get_AllBitsSet":  onNone(func(x vector) *ir.Value { return x.repeated(-1) }),
		"get_One":         onNone(func(x vector) *ir.Value { return x.repeated(x.numberBits(1)) }),
		"get_Indices":     onNone(func(x vector) *ir.Value { return x.constant(x.numberBits) }),
		"Create":          vector.create,
		"CreateScalar":    func(x vector, _ *types.Method, args []*ir.Value) *ir.Value { return x.build(args) },
		"CreateScalarUnsafe": func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			return x.view(x.kind, x.inLowLane(args[0]))
		},
		"ToScalar":    onOne(func(x vector, a *ir.Value) *ir.Value { return x.element(a, 0) }),
		"GetElement":  withIndex(func(x vector, i int, args []*ir.Value) *ir.Value { return x.element(args[0], i) }),
		"WithElement": withIndex(func(x vector, i int, args []*ir.Value) *ir.Value { return x.withElement(args[0], i, args[2]) }),
		"Load LoadUnsafe": func(x vector, m *types.Method, args []*ir.Value) *ir.Value {
			return x.loadScalar(x.elementAddress(args), x.kind)
		},
		"Store StoreUnsafe": func(x vector, m *types.Method, args []*ir.Value) *ir.Value {
			x.storeScalar(x.elementAddress(args[1:]), x.kind, args[0])
			return x.done()
		},
	}
}

// numberBits returns the bits of the lane that has the value n.
func (x vector) numberBits(n int) int64 {
	if x.lane.isFloat() {
		return x.f.FloatConst(x.lane.kind, float64(n)).Int
	}
	return int64(n)
}

func (x vector) create(m *types.Method, args []*ir.Value) *ir.Value {
	switch {
	case len(args) == 1 && args[0].Type == abi.V128:
		return x.joinHalves(args[0], args[0])
	case len(args) == 2 && args[0].Type == abi.V128:
		return x.joinHalves(args[0], args[1])
	case laneOf(m.Sig().Params[0]) != x.lane:
		return nil
	case len(args) == 1:
		return x.broadcast(args[0])
	}
	return x.build(args)
}

// withIndex leaves to the IL an index that is unknown or out of range.
func withIndex(compute func(x vector, i int, args []*ir.Value) *ir.Value) expansion {
	return func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
		if i := args[1]; i.Op == ir.Const && i.Int >= 0 && i.Int < int64(x.count()) {
			return compute(x, int(i.Int), args)
		}
		return nil
	}
}

// elementAddress takes an address, and perhaps a number of lanes to add to it.
func (x vector) elementAddress(args []*ir.Value) address {
	if len(args) == 1 {
		return address{base: args[0]}
	}
	return address{base: x.displace(ir.Add, args[0], x.scale(args[1], x.lane.size()), 0)}
}

func vectorConversions() map[string]expansion {
	withHalf := func(index int) expansion {
		return func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			return x.withHalf(args[0], index, args[1])
		}
	}
	only := func(kind abi.Kind, compute func(vector, *ir.Value) *ir.Value) expansion {
		return forLanes(func(l lane) bool { return l.kind == kind && (l.signed || l.isFloat()) }, onOne(compute))
	}
	return map[string]expansion{
		`As AsByte AsSByte AsInt16 AsUInt16 AsInt32 AsUInt32 AsInt64 AsUInt64 AsNInt AsNUInt AsSingle AsDouble
		AsVectorByte AsVectorSByte AsVectorInt16 AsVectorUInt16 AsVectorInt32 AsVectorUInt32 AsVectorInt64 AsVectorUInt64
		AsVectorNInt AsVectorNUInt AsVectorSingle AsVectorDouble op_Explicit
		AsVector AsVector128 AsVector128Unsafe AsVector256 ToVector256 GetLower`: vector.resized,

		"ToVector256Unsafe":    onOne(func(x vector, a *ir.Value) *ir.Value { return x.view(abi.V256, a) }),
		"GetUpper":             onOne(func(x vector, a *ir.Value) *ir.Value { return x.halfOf(a, true) }),
		"WithLower":            withHalf(0),
		"WithUpper":            withHalf(1),
		"Narrow":               onTwo(vector.truncateLanes),
		"WidenLower":           onOne(func(x vector, a *ir.Value) *ir.Value { return x.extendLanes(a, false) }),
		"WidenUpper":           onOne(func(x vector, a *ir.Value) *ir.Value { return x.extendLanes(a, true) }),
		"Shuffle":              onTwo(vector.shuffle),
		"ConvertToSingle":      only(abi.I32, func(x vector, a *ir.Value) *ir.Value { return x.op("vcvtdq2ps", a) }),
		"ConvertToInt32":       only(abi.F32, vector.toInt32),
		"ConvertToInt32Native": only(abi.F32, func(x vector, a *ir.Value) *ir.Value { return x.op("vcvttps2dq", a) }),
	}
}

// resized keeps the bits of a vector, or the floats of a Vector2 or Vector3, and adds zeros if need be.
func (x vector) resized(m *types.Method, args []*ir.Value) *ir.Value {
	switch from, to := args[0].Type, vectorKindOf(m.Sig().Result); {
	case from == abi.F32:
		return x.build(args)
	case from == abi.V128 && to == abi.V256:
		return x.named(to, "vmovaps.widen", args[0])
	default:
		return x.view(to, args[0])
	}
}

// spreadFloats makes a Vector2 or Vector3 of the first lanes of a vector.
func (im *Importer) spreadFloats(m *types.Method) bool {
	from, to := m.Sig().Params[0], m.Sig().Result
	if vectorKindOf(from) != abi.V128 {
		return false
	}
	x, v := vector{im, abi.V128, lane{kind: abi.F32}}, im.coerce(im.pop(), from).parts[0]
	parts := im.valueLists.take(len(to.Shape().Parts))
	for i := range parts {
		parts[i] = x.element(v, i)
	}
	im.push(im.assemble(parts, to))
	return true
}
