package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// lookUpCast finds the target's CastSelector in the object's dispatch table. It goes to
// "yes" or "slow", or falls through if the cast is known to fail.
func lookUpCast(g *Guest, b *ilgen.Builder) {
	known := &g.Loader.Known
	b.Locals(known.IntPtr, known.Int32) // the entry, the selector
	b.Emit(`ldarg.0; brfalse yes
		ldarg.0; ldind.i; ldarg.1; beq yes
		ldarg.1; ldc.i4 $selector; add; ldind.i4; stloc.1
		ldarg.0; ldind.i; ldc.i4 $dispatch; add; ldind.i
		ldloc.1; ldc.i4 $shift; shr.un; ldc.i4 $bucketMask; and; ldc.i4 $entryBytes; mul; conv.u; add; stloc.0`, ilgen.Named{
		"selector": abi.TableCastSelector, "dispatch": abi.TableDispatch, "shift": native.SelectorShift,
		"bucketMask": native.DispatchBuckets - 1, "entryBytes": abi.DispatchEntryBytes,
	})
	b.Emit(`probe: ldloc.0; ldc.i4 $selector; add; volatile.; ldind.i4; ldloc.1; beq found
		ldloc.0; ldc.i4 $next; add; ldind.i4; brfalse slow
		ldloc.0; ldloc.0; ldc.i4 $next; add; ldind.i4; add; stloc.0; br probe`, ilgen.Named{
		"selector": abi.DispatchSelector, "next": abi.DispatchNext,
	})
	// A type that has no selector yet matches any empty entry.
	b.Emit(`found: ldloc.1; brfalse slow
		ldloc.0; ldc.i4 $; add; ldind.i4; ldc.i4 $; beq yes`, abi.DispatchTarget, castSucceeds)
}

func fastIsInstance(g *Guest, b *ilgen.Builder) {
	lookUpCast(g, b)
	b.Emit("ldnull; ret; yes: ldarg.0; ret; slow:")
}

func isInstance(c *Call) {
	if c.IsInstance(c.Object(0), c.typeArg(1), false) {
		c.Return(c.Object(0))
	}
}

func fastCastClass(g *Guest, b *ilgen.Builder) {
	lookUpCast(g, b)
	b.Emit("br slow; yes: ldarg.0; ret; slow:")
}

func castClass(c *Call) {
	c.IsInstance(c.Object(0), c.typeArg(1), true)
	c.Return(c.Object(0))
}

// IsInstance reports whether the object o can be cast to target. If it must be and cannot, it throws.
// An IDynamicInterfaceCastable is asked every time, so guest code may run.
func (t *Thread) IsInstance(o abi.Object, target *types.Type, must bool) bool {
	class := t.TypeOf(o)
	ok := class.CanCastTo(target)
	if !ok && class.AnswersCastsTo(target) {
		return t.askObject("IsInterfaceImplemented", o, t.TypeObject(target).Addr, Bool(must)) != 0
	}
	t.rememberCast(class, target, ok)
	if must && !ok {
		t.ThrowCast(class, target)
	}
	return ok
}

// askObject calls a method of an IDynamicInterfaceCastable, by way of the library, which checks the answer.
func (t *Thread) askObject(method string, args ...native.Addr) native.Addr {
	return t.Invoke(t.CoreMethod("System.Runtime.InteropServices.DynamicInterfaceCastableHelpers", method, len(args)), args...)
}

// ThrowCast throws an InvalidCastException.
func (t *Thread) ThrowCast(from, to *types.Type) {
	t.Throw("System.InvalidCastException", "Unable to cast object of type '%s' to type '%s'.", from.FullName(), to.FullName())
}

func throwCast(c *Call) { c.ThrowCast(c.TypeOf(c.nonNull(0)), c.typeArg(1)) }

func fastUnbox(g *Guest, b *ilgen.Builder) {
	known := &g.Loader.Known
	// An enum may stand for its underlying type, or for another enum of that type.
	alike := g.NewPure(known.Object, "<Alike>", g.Loader.NewSignature(nil, known.Int32, known.Object, known.IntPtr), func(c *Call) {
		c.ReturnBool(c.TypeOf(c.Object(0)).Underlying() == c.typeArg(1).Underlying())
	})
	b.Emit(`ldarg.0; ldind.i; ldarg.1; beq yes
		ldarg.0; ldarg.1; call $; brfalse slow
		yes: ldarg.0; ldflda $; ret
		slow:`, alike, g.BoxedData())
}

func fastCheckStore(g *Guest, b *ilgen.Builder) {
	b.Locals(g.Loader.Known.IntPtr) // the element type
	b.Emit(`ldarg.1; brfalse yes
		ldarg.0; ldind.i; ldc.i4 $element; add; ldind.i; stloc.0
		ldloc.0; ldsfld $object; beq yes
		ldarg.1; ldloc.0; call $isInstance; brfalse slow
		yes: ret
		slow:`, ilgen.Named{
		"element": abi.TableElement, "object": g.Address("Object", g.Loader.Known.Object.Handle()),
		"isInstance": g.Helper(importer.IsInstance),
	})
}

func throwArrayType(c *Call) { c.Throw(abi.FailArrayType.Exception(), "") }
