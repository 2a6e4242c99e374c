// Package floats implements Math and MathF.
//
// Each function is a formula that is translated to IL, so that calling one does
// not leave native code, and a GPU computes the same. The error is about 0.51
// ulp, as is that of the commoner functions of the C library under .NET, so the
// two differ only rarely, in the last bit.
package floats

import (
	"strings"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A function takes x and perhaps y.
type function struct {
	name, params string
	common       string
	// rare gives the formula for what the common one declines. It is nil if that is nothing.
	rare func() string
}

func text(formula string) func() string { return func() string { return formula } }

// Bind adds the functions that are not single instructions.
func Bind(b *vm.Bindings) {
	const one, two = "(double)", "(double,double)"
	for _, f := range [...]function{
		{"Exp", one, expFormula, text(rareExp)},
		{"Log", one, "v = x" + logKernel + logEnding, text(rareLogKernel + logEnding)},
		{"Log2", one, "v = x" + logKernel + log2Ending, text(rareLogKernel + log2Ending)},
		{"Log10", one, "v = x" + logKernel + log10Ending, text(rareLogKernel + log10Ending)},
		{"Pow", two, powFormula, text(rarePow)},
		{"Cbrt", one, cbrtFormula, nil},
		{"Sin", one, angleKernel + sinEnding, rareAngle("x", sinEnding)},
		{"Cos", one, angleKernel + cosEnding, rareAngle("1", cosEnding)},
		{"Tan", one, angleKernel + tanEnding, rareAngle("x", tanEnding)},
		{"Asin", one, asinFormula, text(rareAsin)},
		{"Acos", one, acosFormula, text(rareAcos)},
		{"Atan", one, "y = 1" + atan2Formula, text("y = 1" + rareAtan2)},
		{"Atan2", two, atan2Formula, text(rareAtan2)},
		{"Sinh", one, sinhFormula, text(rareSinh)},
		{"Cosh", one, coshFormula, text(rareCosh)},
		{"Tanh", one, tanhFormula, text("return x + x")},
		{"Asinh", one, asinhFormula, nil},
		{"Acosh", one, acoshFormula, nil},
		{"Atanh", one, atanhFormula, nil},
	} {
		b.IL("System.Math::"+f.name+f.params, f.compile)
		b.IL("System.MathF::"+f.name+strings.ReplaceAll(f.params, "double", "float"), viaDouble)
	}
	b.IL("System.Math::ModF", modf("stind.r8"))
	b.IL("System.MathF::ModF", modf("stind.r4"))
	for name, store := range map[string]string{"System.Math::SinCos(double,double*,double*)": "stind.r8", "System.MathF::SinCos(float,float*,float*)": "stind.r4"} {
		b.IL(name, func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
			results := translate(g, code, 1, angleKernel+bothEnding).variables
			code.Emit("ldarg.1; ldloc $;"+store+"; ldarg.2; ldloc $;"+store+"; ret", results["u"], results["d"])
			code.Emit(declined + ":")
			code.Emit("ldarg.1; ldarg.0; call $;"+store, m.Owner.Method("Sin", 1))
			code.Emit("ldarg.2; ldarg.0; call $;"+store+"; ret", m.Owner.Method("Cos", 1))
		})
	}
}

func (f function) compile(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
	params := len(m.Sig().Params)
	if translate(g, code, params, f.common); f.rare == nil {
		return
	}
	rare := g.NewLazyStub(m.Owner, "<"+f.name+">", m.Sig(), func(code *ilgen.Builder) { translate(g, code, params, f.rare()) })
	rare.ImplFlags |= metadata.ImplNoInlining
	code.Emit(declined + ":")
	code.LoadArgs(0, params)
	code.Emit("call $; ret", rare)
}

func viaDouble(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
	for i := range m.Sig().Params {
		code.Emit("ldarg $; conv.r8", i)
	}
	code.Emit("call $; conv.r4; ret", g.CoreMethod("System.Math", m.Name, len(m.Sig().Params)))
}

// modf stores the whole part and returns the fraction, which has the argument's sign even if it is zero.
func modf(store string) func(*vm.Guest, *types.Method, *ilgen.Builder) {
	return func(_ *vm.Guest, m *types.Method, code *ilgen.Builder) {
		number := m.Sig().Result
		code.Locals(number, number)
		code.Emit("ldarg.1; ldarg.0; call $; dup; stloc.0;"+store, m.Owner.FindMethod("Truncate", number))
		code.Emit("ldarg.0; ldloc.0; beq whole; ldarg.0; ldloc.0; sub; ret")
		code.Emit("whole: ldloc.1; ldarg.0; call $; ret", m.Owner.Method("CopySign", 2))
	}
}
