// Package floats implements Math and MathF.
//
// The common functions are formulas that the JIT compiles, so that calling one
// does not leave native code. Their error is about 0.51 ulp, as is that of the C
// library under .NET, so the two differ only rarely, in the last bit. Rare
// functions and rare arguments go to Go.
package floats

import (
	"math"
	"strings"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A function takes x and perhaps y.
type function struct {
	name, params string
	general      func(x, y float64) float64 // for whatever the formula, if any, declines
	formula      string
}

func unary(name string, f func(float64) float64, formula string) function {
	return function{name, "(double)", func(x, _ float64) float64 { return f(x) }, formula}
}

// Bind adds the functions that are not single instructions.
func Bind(b *vm.Bindings) {
	for _, f := range [...]function{
		unary("Exp", exp, expFormula), unary("Log", log, logFormula),
		unary("Log2", math.Log2, log2Formula), unary("Log10", log10, log10Formula),
		unary("Sin", sin, sinFormula), unary("Cos", cos, cosFormula), unary("Tan", tan, tanFormula),
		unary("Asin", math.Asin, asinFormula), unary("Acos", math.Acos, acosFormula), unary("Atan", atan, atanFormula),
		unary("Sinh", sinh, ""), unary("Cosh", cosh, ""), unary("Tanh", tanh, ""),
		unary("Asinh", math.Asinh, ""), unary("Acosh", math.Acosh, ""), unary("Atanh", math.Atanh, ""),
		unary("Cbrt", math.Cbrt, ""),
		{"Pow", "(double,double)", pow, powFormula}, {"Atan2", "(double,double)", atan2, atan2Formula},
	} {
		if f.formula == "" {
			b.Func("System.Math::"+f.name+f.params, f.call)
		} else {
			b.IL("System.Math::"+f.name+f.params, f.compile)
		}
		b.IL("System.MathF::"+f.name+strings.ReplaceAll(f.params, "double", "float"), viaDouble)
	}
	b.Func("System.Math::ModF", func(c *vm.Call) { c.ReturnFloat64(modf(c.Float64(0), native.At[float64](c.Addr(1)))) })
	b.Func("System.MathF::ModF", func(c *vm.Call) { c.ReturnFloat32(modf(c.Float32(0), native.At[float32](c.Addr(1)))) })
	for name, store := range map[string]string{"System.Math::SinCos(double,double*,double*)": "stind.r8", "System.MathF::SinCos(float,float*,float*)": "stind.r4"} {
		b.IL(name, func(_ *vm.Runtime, m *types.Method, code *ilgen.Builder) {
			code.Emit("ldarg.1; ldarg.0; call $;"+store, m.Owner.Method("Sin", 1))
			code.Emit("ldarg.2; ldarg.0; call $;"+store+"; ret", m.Owner.Method("Cos", 1))
		})
	}
}

// invalid is the NaN that the processor makes, and double.NaN.
const invalid = 0xFFF8 << 48

func (f function) call(c *vm.Call) {
	x, y := c.Float64(0), c.Float64(len(c.Method.Sig().Params)-1)
	switch result := f.general(x, y); {
	case !math.IsNaN(result):
		c.ReturnFloat64(result)
	case math.IsNaN(x) || math.IsNaN(y):
		c.ReturnFloat64(x + y)
	default:
		c.Return(invalid)
	}
}

func (f function) compile(rt *vm.Runtime, m *types.Method, code *ilgen.Builder) {
	translate(rt, code, len(m.Sig().Params), f.formula)
	code.LoadArgs(0, len(m.Sig().Params))
	code.Emit("call $; ret", rt.NewFunc(m.Owner, "<"+f.name+">", m.Sig(), f.call))
}

func viaDouble(rt *vm.Runtime, m *types.Method, code *ilgen.Builder) {
	for i := range m.Sig().Params {
		code.Emit("ldarg $; conv.r8", i)
	}
	code.Emit("call $; conv.r4; ret", rt.CoreMethod("System.Math", m.Name, len(m.Sig().Params)))
}

func modf[T float32 | float64](x T, whole *T) T {
	*whole = T(math.Trunc(float64(x)))
	if *whole == x {
		return T(math.Copysign(0, float64(x)))
	}
	return x - *whole
}
