package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/native"
)

// fastIsInstance looks the target's CastSelector up in the object's dispatch table.
func fastIsInstance(rt *Runtime, b *ilgen.Builder) {
	known := &rt.Loader.Known
	b.Locals(known.IntPtr, known.Int32) // the entry, the selector
	b.Emit(`ldarg.0; brfalse yes
		ldarg.0; ldind.i; ldarg.1; beq yes
		ldarg.1; ldc.i4 $; add; ldind.i4; stloc.1
		ldarg.0; ldind.i; ldc.i4 $; add; ldind.i
		ldloc.1; ldc.i4 $; shr.un; ldc.i4 $; and; ldc.i4 $; mul; conv.u; add; stloc.0`,
		abi.TableCastSelector, abi.TableDispatch, native.SelectorShift, native.DispatchBuckets-1, abi.DispatchEntryBytes)
	b.Emit(`probe: ldloc.0; ldc.i4 $; add; volatile.; ldind.i4; ldloc.1; beq found
		ldloc.0; ldc.i4 $; add; ldind.i4; brfalse slow
		ldloc.0; ldloc.0; ldc.i4 $; add; ldind.i4; add; stloc.0; br probe`,
		abi.DispatchSelector, abi.DispatchNext, abi.DispatchNext)
	// A type that has no selector yet matches any empty entry.
	b.Emit(`found: ldloc.1; brfalse slow
		ldloc.0; ldc.i4 $; add; ldind.i4; ldc.i4 $; beq yes
		ldnull; ret
		yes: ldarg.0; ret
		slow:`, abi.DispatchTarget, castSucceeds)
}

func isInstance(c *Call) {
	if c.IsInstance(c.Object(0), c.typeArg(1)) {
		c.Return(c.Object(0))
	}
}

func fastCastClass(rt *Runtime, b *ilgen.Builder) {
	b.Emit(`ldarg.0; brfalse yes
		ldarg.0; ldarg.1; call $; brfalse slow
		yes: ldarg.0; ret
		slow:`, rt.Helper(importer.IsInstance))
}

func throwCast(c *Call) {
	c.Throw("System.InvalidCastException", "Unable to cast object of type '%s' to type '%s'.",
		c.TypeOf(c.nonNull(0)).FullName(), c.typeArg(1).FullName())
}

func fastUnbox(rt *Runtime, b *ilgen.Builder) {
	known := &rt.Loader.Known
	// An enum may stand for its underlying type, or for another enum of that type.
	alike := rt.NewPure(known.Object, "<Alike>", rt.Loader.NewSignature(nil, known.Int32, known.Object, known.IntPtr), func(c *Call) {
		c.ReturnBool(c.TypeOf(c.Object(0)).Underlying() == c.typeArg(1).Underlying())
	})
	b.Emit(`ldarg.0; ldind.i; ldarg.1; beq yes
		ldarg.0; ldarg.1; call $; brfalse slow
		yes: ldarg.0; ldflda $; ret
		slow:`, alike, rt.BoxedData())
}

func fastCheckStore(rt *Runtime, b *ilgen.Builder) {
	b.Locals(rt.Loader.Known.IntPtr) // the element type
	b.Emit(`ldarg.1; brfalse yes
		ldarg.0; ldind.i; ldc.i4 $; add; ldind.i; stloc.0
		ldloc.0; ldc.i8 $; conv.i; beq yes
		ldarg.1; ldloc.0; call $; brfalse slow
		yes: ret
		slow:`, abi.TableElement, rt.Loader.Known.Object.Handle(), rt.Helper(importer.IsInstance))
}

func throwArrayType(c *Call) { c.Throw(abi.FailArrayType.Exception(), "") }
