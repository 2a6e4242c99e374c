package ir

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
)

// Float returns the number that a floating-point constant stands for.
func (v *Value) Float() float64 {
	if v.Type == abi.F32 {
		return float64(math.Float32frombits(uint32(v.Int)))
	}
	return math.Float64frombits(uint64(v.Int))
}

// FloatConst returns the constant of type t that is nearest to x.
func (f *Func) FloatConst(t Type, x float64) *Value {
	if t == abi.F32 {
		return f.Const(t, int64(math.Float32bits(float32(x))))
	}
	return f.Const(t, int64(math.Float64bits(x)))
}

// computed returns x, the result of v, as a constant. Which NaN an operation
// gives is the target's business, so v stays if x is one.
//
// A float32 result of + - * / or a square root can be computed as a float64,
// whose precision is enough to make the second rounding harmless.
func (f *Func) computed(v *Value, x float64) *Value {
	if math.IsNaN(x) {
		return v
	}
	return f.FloatConst(v.Type, x)
}

func (f *Func) foldFloatBinary(v *Value) *Value {
	a, b := v.Args[0], v.Args[1]
	if b.Op != Const {
		return v
	}
	y := b.Float()
	if a.Op == Const {
		switch x := a.Float(); v.Op {
		case Add:
			return f.computed(v, x+y)
		case Sub:
			return f.computed(v, x-y)
		case Mul:
			return f.computed(v, x*y)
		case Div:
			return f.computed(v, x/y)
		}
		return v
	}
	const exactExponent = 126 // both types hold such a power of two and its reciprocal
	switch fraction, exponent := math.Frexp(y); {
	case y == 1 && (v.Op == Mul || v.Op == Div):
		return a
	case y == 2 && v.Op == Mul:
		return f.become(v, Add, a, a)
	case v.Op == Div && math.Abs(fraction) == 0.5 && max(exponent, -exponent) < exactExponent:
		return f.become(v, Mul, a, f.FloatConst(v.Type, 1/y))
	}
	return v
}

func (f *Func) foldExtreme(v *Value) *Value {
	switch a, b := v.Args[0], v.Args[1]; {
	case a.Op != Const || b.Op != Const:
		return v
	case v.Op == Minimum:
		return f.computed(v, min(a.Float(), b.Float()))
	default:
		return f.computed(v, max(a.Float(), b.Float()))
	}
}

func (f *Func) foldFloatUnary(v, a *Value) *Value {
	sign := uint64(1) << (width(v.Type) - 1)
	switch v.Op {
	case Neg:
		return f.Const(v.Type, int64(unsignedBits(a)^sign))
	case Abs:
		return f.Const(v.Type, int64(unsignedBits(a)&^sign))
	case Sqrt:
		return f.computed(v, math.Sqrt(a.Float()))
	case Round:
		switch x := a.Float(); Rounding(v.Int) {
		case ToEven:
			return f.computed(v, math.RoundToEven(x))
		case Down:
			return f.computed(v, math.Floor(x))
		case Up:
			return f.computed(v, math.Ceil(x))
		case TowardZero:
			return f.computed(v, math.Trunc(x))
		}
	}
	return v
}

// unsignedBits returns the bits of a 32- or 64-bit constant.
func unsignedBits(v *Value) uint64 { return uint64(v.Int) & (math.MaxUint64 >> (64 - width(v.Type))) }

func (f *Func) foldMulAdd(v *Value) *Value {
	a, b, c := v.Args[0], v.Args[1], v.Args[2]
	if v.Type != abi.F64 || a.Op != Const || b.Op != Const || c.Op != Const {
		return v
	}
	return f.computed(v, math.FMA(a.Float(), b.Float(), c.Float()))
}

func (f *Func) foldConversion(v *Value) *Value {
	a := v.Args[0]
	if a.Op == v.Op && a.Args[0].Type == v.Type && (v.Op == Bitcast || v.Op == FloatToFloat && v.Type == abi.F32) {
		return a.arg(0)
	}
	if a.Op != Const {
		return v
	}
	switch v.Op {
	case Bitcast:
		return f.Const(v.Type, int64(unsignedBits(a)))
	case FloatToFloat:
		return f.computed(v, a.Float())
	case FloatToInt:
		return f.Const(v.Type, saturate(a.Float(), v.Type))
	case FloatToUint:
		return f.Const(v.Type, int64(saturateUnsigned(a.Float(), v.Type)))
	case IntToFloat:
		return integerToFloat(f, v.Type, a.Int)
	}
	return integerToFloat(f, v.Type, unsignedBits(a))
}

// integerToFloat rounds once, which going through a float64 would not.
func integerToFloat[T int64 | uint64](f *Func, t Type, n T) *Value {
	if t == abi.F32 {
		return f.Const(t, int64(math.Float32bits(float32(n))))
	}
	return f.FloatConst(t, float64(n))
}

func saturate(x float64, t Type) int64 {
	switch r := FullRange(t); {
	case math.IsNaN(x):
		return 0
	case x <= float64(r.Lo):
		return r.Lo
	case x >= float64(r.Hi):
		return r.Hi
	}
	return int64(x)
}

func saturateUnsigned(x float64, t Type) uint64 {
	switch largest := unsigned(t, -1); {
	case math.IsNaN(x) || x <= 0:
		return 0
	case x >= float64(largest):
		return largest
	}
	return uint64(x)
}
