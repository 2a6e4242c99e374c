package intrinsic

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

func vectorConstruction() vectorSet {
	return vectorSet{
		"get_IsSupported":    onNone(func(x vector) *ir.Value { return x.Int32(1) }),
		"get_Count":          onNone(func(x vector) *ir.Value { return x.Int32(int64(x.Count())) }),
		"get_Zero":           onNone(vector.Zero),
		"get_AllBitsSet":     onNone(func(x vector) *ir.Value { return x.Repeated(-1) }),
		"get_One":            onNone(func(x vector) *ir.Value { return x.Repeated(x.numberBits(1)) }),
		"get_Indices":        onNone(func(x vector) *ir.Value { return x.Constant(x.numberBits) }),
		"Create":             vector.create,
		"CreateScalar":       vector.Build,
		"CreateScalarUnsafe": func(x vector, args []*ir.Value) *ir.Value { return x.View(args[0]) },
		"ToScalar":           onOne(func(x vector, a *ir.Value) *ir.Value { return x.Element(a, 0) }),
		"GetElement":         withIndex(func(x vector, i int, args []*ir.Value) *ir.Value { return x.Element(args[0], i) }),
		"WithElement":        withIndex(func(x vector, i int, args []*ir.Value) *ir.Value { return x.WithElement(args[0], i, args[2]) }),
		"Load LoadUnsafe": func(x vector, args []*ir.Value) *ir.Value {
			return x.Load(x.Type, x.elementAddress(args), 0, ir.Faults)
		},
		"Store StoreUnsafe": func(x vector, args []*ir.Value) *ir.Value {
			x.Store(x.Type, x.elementAddress(args[1:]), 0, ir.Faults, args[0])
			return args[0]
		},
	}
}

// numberBits returns the bits of the lane that has the value n.
func (x vector) numberBits(n int) int64 {
	if x.Lane.IsFloat() {
		return x.Func.FloatConst(x.Lane, float64(n)).Int
	}
	return int64(n)
}

func (x vector) create(args []*ir.Value) *ir.Value {
	switch {
	case len(args) <= 2 && args[0].Type == abi.V128:
		return x.Join(args[0], args[len(args)-1])
	case LaneOf(x.sig.Params[0]) != Lane{x.Lane, x.signed}:
		return nil
	case len(args) == 1:
		return x.Broadcast(args[0])
	}
	return x.Build(args)
}

// withIndex leaves to the IL an index that is unknown or out of range.
func withIndex(compute func(x vector, i int, args []*ir.Value) *ir.Value) vectorExpansion {
	return func(x vector, args []*ir.Value) *ir.Value {
		if i := args[1]; i.Op == ir.Const && i.Int >= 0 && i.Int < int64(x.Count()) {
			return compute(x, int(i.Int), args)
		}
		return nil
	}
}

// elementAddress takes an address, and perhaps a number of lanes to add to it.
func (x vector) elementAddress(args []*ir.Value) *ir.Value {
	if len(args) == 1 {
		return args[0]
	}
	return x.Displace(args[0], x.Binary(ir.Mul, args[1], x.Int64(int64(x.Lane.Size()))))
}

func vectorConversions() vectorSet {
	convert := func(from abi.Kind, op ir.Op) vectorExpansion {
		return onOne(func(x vector, a *ir.Value) *ir.Value {
			if x.Lane != from || x.isUnsigned() {
				return nil
			}
			return x.As(abi.F32).Apply(op, a)
		})
	}
	return vectorSet{
		`As AsByte AsSByte AsInt16 AsUInt16 AsInt32 AsUInt32 AsInt64 AsUInt64 AsNInt AsNUInt AsSingle AsDouble
		AsVectorByte AsVectorSByte AsVectorInt16 AsVectorUInt16 AsVectorInt32 AsVectorUInt32 AsVectorInt64 AsVectorUInt64
		AsVectorNInt AsVectorNUInt AsVectorSingle AsVectorDouble op_Explicit
		AsVector AsVector128 AsVector128Unsafe AsVector256 ToVector256 GetLower`: vector.resized,

		"ToVector256Unsafe":    onOne(func(x vector, a *ir.Value) *ir.Value { return x.Builder.Lanes(abi.V256, x.Lane).View(a) }),
		"GetUpper":             onOne(func(x vector, a *ir.Value) *ir.Value { return x.HalfOf(a, 1) }),
		"WithLower":            func(x vector, args []*ir.Value) *ir.Value { return x.Join(args[1], x.HalfOf(args[0], 1)) },
		"WithUpper":            func(x vector, args []*ir.Value) *ir.Value { return x.Join(x.HalfOf(args[0], 0), args[1]) },
		"Narrow":               onTwo(vector.narrow),
		"WidenLower":           onOne(vector.widen),
		"WidenUpper":           onOne(func(x vector, a *ir.Value) *ir.Value { return x.widen(x.upperLanes(a)) }),
		"Shuffle":              onTwo(vector.shuffle),
		"ConvertToSingle":      convert(abi.I32, ir.VecToFloat),
		"ConvertToInt32":       convert(abi.F32, ir.VecToInt),
		"ConvertToInt32Native": convert(abi.F32, ir.VecToIntUnchecked),
	}
}

// resized keeps the bits of a vector, or the floats of a Vector2 or Vector3, and adds zeros if need be.
func (x vector) resized(args []*ir.Value) *ir.Value {
	switch from, to := args[0].Type, VectorType(x.sig.Result); {
	case from == abi.F32:
		return x.Build(args)
	case from == abi.V128 && to == abi.V256:
		return x.Join(args[0], x.Half().Zero())
	default:
		return x.Builder.Lanes(to, x.Lane).View(args[0])
	}
}

func (x vector) narrow(a, b *ir.Value) *ir.Value {
	if x.Lane != abi.F64 {
		return x.Apply(ir.VecNarrow, a, b)
	}
	a, b = x.Half().Apply(ir.VecFloatToFloat, a), x.Half().Apply(ir.VecFloatToFloat, b)
	if x.Type == abi.V256 {
		return x.Join(a, b)
	}
	return x.WithElement(a, 1, x.Element(b, 0))
}

// upperLanes returns a vector that starts with the second half of v's lanes.
func (x vector) upperLanes(v *ir.Value) *ir.Value {
	if x.Type == abi.V256 {
		return x.HalfOf(v, 1)
	}
	return x.View(x.As(abi.F64).Element(v, 1))
}

func (x vector) widen(v *ir.Value) *ir.Value {
	op := ir.VecExtend
	if x.Lane.IsFloat() {
		return x.Apply(ir.VecFloatToFloat, v)
	} else if x.isUnsigned() {
		op = ir.VecExtendU
	}
	return x.Giving(x.Type, op, 2*int64(x.Lane.Size()), v)
}

func (x vector) shuffle(v, indices *ir.Value) *ir.Value {
	if x.Lane.Size() != 1 && !indices.IsConstVector() {
		return nil
	}
	return x.Apply(ir.VecShuffle, v, indices)
}

// spreadFloats makes a Vector2 or Vector3 of the first lanes of a vector.
func spreadFloats(c *Call) bool {
	if c.Args[0].Type != abi.V128 {
		return false
	}
	for i := range c.Method.Sig().Result.Shape().Parts {
		c.Results = append(c.Results, c.Lanes(abi.V128, abi.F32).Element(c.Args[0], i))
	}
	return true
}
