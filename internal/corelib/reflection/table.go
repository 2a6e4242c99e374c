package reflection

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const compilerServices = "System.Runtime.CompilerServices"

func bindTables(b binder) {
	const table = compilerServices + ".MethodTable"
	b.Text(table+"::GetNumInstanceFieldBytes", "ldarg.0; ldc.i4 $; add; ldind.i4; ret", abi.TableFieldBytes)
	b.Text(table+"::GetPrimitiveCorElementType", "ldarg.0; ldc.i4 $; add; ldind.u1; ret", abi.TableUnderlyingType)
	b.Text("::TypeHandle_GetCorElementType", `ldarg.0; conv.i4; ldc.i4 $tag; and; brtrue desc
		ldarg.0; ldc.i4 $elementType; add; ldind.u1; ret
		desc: ldarg.0; ldc.i4 $tag; sub; ldind.i4; ret`, ilgen.Named{"tag": abi.TypeDescTag, "elementType": abi.TableElementType})
	// The library's own cast cache stays empty: 2 means "not known".
	b.Text(compilerServices+".CastCache::TryGet", "ldc.i4.2; ret")
	b.IL(compilerServices+".CastHelpers::IsInstanceOfAny", func(g *vm.Guest, _ *types.Method, il *ilgen.Builder) {
		il.Emit("ldarg.0; conv.i4; ldc.i4 $; and; brtrue desc; ldarg.1; ldarg.0; call $; ret; desc: ldnull; ret",
			abi.TypeDescTag, g.Helper(importer.IsInstance))
	})

	b.methods(table, funcs{
		"InstantiationArg0":                 func(c call) { c.returnType(c.handleType(0).Args[0]) },
		"GetMethodTableMatchingParentClass": func(c call) { c.returnType(c.handleType(0).AncestorOf(c.handleType(1).Def)) },
		"GetLoaderAllocatorHandle":          returnsZero,
	})
	b.importedFacts("", funcs{
		"TypeHandle_CanCastTo_NoCacheLookup": func(c call) { c.ReturnBool(c.handleType(0).CanCastTo(c.handleType(1))) },
	})
	b.IL("::ValueType_GetHashCodeStrategy", writeHashStrategy)
	b.imports("", funcs{
		"ThrowInvalidCastException":                      func(c call) { c.ThrowCast(c.handleType(0), c.handleType(1)) },
		"IsInstanceOf_NoCacheLookup":                     func(c call) { c.ReturnBool(c.IsInstance(c.get(2), c.handleType(0), c.Bool(1))) },
		"MethodTable_CanCompareBitsOrUseFastGetHashCode": canCompareBits,
		"Stream_HasOverriddenSlow":                       streamHasOverridden,
	})
}

// streamHasOverridden reports whether a Stream has its own BeginRead or EndRead, or the same for writing.
func streamHasOverridden(c call) {
	verb := "Write"
	if c.Bool(1) {
		verb = "Read"
	}
	c.ReturnBool(slices.ContainsFunc([]string{"Begin", "End"}, func(step string) bool {
		m := c.CoreMethod("System.IO.Stream", step+verb, -1)
		return c.handleType(0).Resolve(m) != m
	}))
}
