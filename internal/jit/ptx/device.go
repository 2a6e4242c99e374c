package ptx

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/types"
)

// Runtime is where methods come from. None of its code is run.
type Runtime interface {
	importer.Runtime
	// IsBound reports whether the runtime has code of its own for m, in place of any IL.
	IsBound(m *types.Method) bool
	// TableOf returns the constants whose address is all that m gives, or nil if m is no such method.
	TableOf(m *types.Method) []byte
}

// device is a Runtime as the importer sees it when it imports for a GPU. What
// has run on the host makes no difference to it.
type device struct {
	Runtime
	bodies       map[*types.Method]*types.Body
	initializers map[*types.Field]*types.Method

	// variables and invokers are those of the module being compiled.
	variables *variables
	invokers  map[*types.Type]*types.Method
	delegates []delegate
	// outdated is set if an invoker does not know of all the delegates.
	outdated bool
}

func newDevice(rt Runtime) *device {
	return &device{Runtime: rt, bodies: map[*types.Method]*types.Body{}, initializers: map[*types.Field]*types.Method{}}
}

func (*device) Initialized(t *types.Type) bool               { return t.Initializer() == nil }
func (*device) Profile(*types.Method, bool) *profile.Profile { return nil }

// Body hides the IL of what is lowered, and supplies IL for what the host has as machine code.
func (d *device) Body(m *types.Method) *types.Body {
	body, ok := d.bodies[m]
	if !ok {
		body = d.findBody(m)
		d.bodies[m] = body
	}
	return body
}

func (d *device) findBody(m *types.Method) *types.Body {
	var b ilgen.Builder
	known := &m.Owner.Loader().Known
	spanHelper := m.Owner.IsCore("System", "SpanHelpers")
	switch {
	case primitiveOf(m) != "" || d.TableOf(m) != nil:
		return nil
	case m == d.Helper(importer.MoveBytes), spanHelper && m.Name == "Memmove":
		b.Locals(known.IntPtr)
		b.Emit(moveBytes)
	case m == d.Helper(importer.FillBytes):
		b.Locals(known.IntPtr)
		b.Emit(fillBytes)
	case spanHelper && m.Name == "ClearWithoutReferences":
		b.Emit("ldarg.0; ldc.i4.0; ldarg.1; call $; ret", d.Helper(importer.FillBytes))
	case m == d.Helper(importer.RemFloat64):
		b.Locals(known.Double, known.Double, known.Double)
		b.Emit(remainder)
	case d.IsBound(m) && !m.Owner.IsCore("System", "Math") && !m.Owner.IsCore("System", "MathF"):
		// Even if that code is IL, it may hold addresses in the host's memory.
		return nil
	default:
		return d.Runtime.Body(m)
	}
	return b.Body()
}

// moveBytes takes (to, from, bytes). It goes by words if it can, and backward if it must.
const moveBytes = `
	ldarg.0; ldarg.1; sub; ldarg.2; blt.un backward
	ldarg.0; conv.u; ldarg.1; conv.u; or; ldarg.2; or; ldc.i4.3; conv.u; and; brtrue bytes
words:
	ldloc.0; ldarg.2; beq done
	ldarg.0; ldloc.0; add; ldarg.1; ldloc.0; add; ldind.i4; stind.i4
	ldloc.0; ldc.i4.4; add; stloc.0; br words
bytes:
	ldloc.0; ldarg.2; beq done
	ldarg.0; ldloc.0; add; ldarg.1; ldloc.0; add; ldind.u1; stind.i1
	ldloc.0; ldc.i4.1; add; stloc.0; br bytes
backward:
	ldarg.2; ldc.i4.1; sub; starg 2
	ldarg.0; ldarg.2; add; ldarg.1; ldarg.2; add; ldind.u1; stind.i1
	ldarg.2; brtrue backward
done:
	ret`

// fillBytes takes (to, value, bytes).
const fillBytes = `
	ldarg.0; conv.u; ldarg.2; or; ldc.i4.3; conv.u; and; brtrue bytes
words:
	ldloc.0; ldarg.2; beq done
	ldarg.0; ldloc.0; add; ldarg.1; conv.u1; ldc.i4 0x01010101; mul; stind.i4
	ldloc.0; ldc.i4.4; add; stloc.0; br words
bytes:
	ldloc.0; ldarg.2; beq done
	ldarg.0; ldloc.0; add; ldarg.1; stind.i1
	ldloc.0; ldc.i4.1; add; stloc.0; br bytes
done:
	ret`

// remainder is long division in base two, in which every subtraction is exact.
// Its locals are what is left, the divisor, and the divisor times a power of two.
const remainder = `
	ldarg.0; dup; ldc.r8 0; bge left; neg
left:
	stloc.0
	ldarg.1; dup; ldc.r8 0; bge divisor; neg
divisor:
	dup; stloc.1; stloc.2
	ldloc.0; ldc.r8 0x7FF0000000000000; bge.un invalid
	ldloc.1; ldc.r8 0; ble.un invalid
	ldloc.0; ldloc.1; bge double
	ldarg.0; ret
double:
	ldloc.2; dup; add; ldloc.0; bgt subtract
	ldloc.2; dup; add; stloc.2; br double
subtract:
	ldloc.0; ldloc.2; blt halve
	ldloc.0; ldloc.2; sub; stloc.0
halve:
	ldloc.2; ldc.r8 0x3FE0000000000000; mul; dup; stloc.2; ldloc.1; bge subtract
	ldloc.0; ldarg.0; ldc.r8 0; bgt signed; neg
signed:
	ret
invalid:
	ldarg.0; ldarg.1; mul; dup; div; ret`

// holdsObjects reports whether a value of type t is, has or points to a reference to an object.
func holdsObjects(t *types.Type) bool {
	if t.Kind == types.ByRef {
		t = t.Elem
	}
	if t.Shape() == nil {
		return false
	}
	for _, word := range t.Shape().Traced {
		if word.Kind == abi.Ref {
			return true
		}
	}
	return t.IsSpan() && holdsObjects(t.Args[0])
}
