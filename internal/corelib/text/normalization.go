package text

import (
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/normalize"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// forms has the values of NormalizationForm. The class library refuses any other, and text with lone surrogates.
var forms = [...]norm.Form{1: norm.NFC, 2: norm.NFD, 5: norm.NFKC, 6: norm.NFKD}

func bindNormalization(b *vm.Bindings) {
	b.Shortcut("::"+prefix+"IsNormalized", func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		writeStableTest(g, code)
		code.Emit("ldc.i4.1; ret")
	}, func(c *vm.Call) {
		form, text := forms[c.Int(0)], units(c, 1)
		inProportion(c, len(text), func() {
			var buffer [256]uint16
			c.ReturnBool(slices.Equal(normalize.Append(buffer[:0], form, text), text))
		})
	})
	// A result that does not fit moves out of the destination, and the caller asks again with enough room.
	b.Shortcut("::"+prefix+"NormalizeString", func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		writeStableTest(g, code)
		code.Emit("ldarg.2; ldarg 4; bgt slow; ldarg.3; ldarg.1; ldarg.2; ldc.i4.2; mul; cpblk; ldarg.2; ret")
	}, func(c *vm.Call) {
		form, text, destination := forms[c.Int(0)], units(c, 1), units(c, 3)
		inProportion(c, len(text), func() { c.ReturnInt(len(normalize.Append(destination[:0], form, text))) })
	})
}

// writeStableTest goes to slow unless every unit of the text is too low for the form to change it. Most Latin text passes for NFC.
func writeStableTest(g *vm.Guest, code *ilgen.Builder) {
	code.Locals(g.Loader.Known.Int32, g.Loader.Known.Int32) // the first unit that fails, and an index
	for _, value := range [...]int{1, 2, 5, 6} {
		other := code.Label()
		code.Emit("ldarg.0; ldc.i4 $; bne.un "+other+"; ldc.i4 $; stloc.0; "+other+":", value, int(normalize.FirstUnstable[forms[value]]))
	}
	code.Emit(`br test
		unit: ldarg.1; ldloc.1; conv.i; ldc.i4.2; mul; add; ldind.u2; ldloc.0; bge slow
		ldloc.1; ldc.i4.1; add; stloc.1
		test: ldloc.1; ldarg.2; blt unit`)
}
