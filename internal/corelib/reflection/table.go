package reflection

import (
	"slices"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const compilerServices = "System.Runtime.CompilerServices"

// The bits of AuxiliaryData.Flags that cache whether a struct compares by its bytes.
const (
	auxiliaryBitsChecked = 0x2
	auxiliaryBitwise     = 0x4
)

func bindTables(b binder) {
	emit := func(name, text string, args ...any) {
		b.IL(name, func(_ *vm.Runtime, _ *types.Method, il *ilgen.Builder) { il.Emit(text, args...) })
	}
	const table = compilerServices + ".MethodTable"
	emit(table+"::GetNumInstanceFieldBytes", "ldarg.0; ldc.i4 $; add; ldind.i4; ret", abi.TableFieldBytes)
	emit(table+"::GetPrimitiveCorElementType", "ldarg.0; ldc.i4 $; add; ldind.u1; ret", abi.TableUnderlyingType)
	emit("::TypeHandle_GetCorElementType", `ldarg.0; conv.i4; ldc.i4 $; and; brtrue desc
		ldarg.0; ldc.i4 $; add; ldind.u1; ret
		desc: ldarg.0; ldc.i4 $; sub; ldind.i4; ret`, abi.TypeDescTag, abi.TableElementType, abi.TypeDescTag)
	// The library's own cast cache stays empty: 2 means "not known".
	emit(compilerServices+".CastCache::TryGet", "ldc.i4.2; ret")
	b.IL(compilerServices+".CastHelpers::IsInstanceOfAny", func(rt *vm.Runtime, _ *types.Method, il *ilgen.Builder) {
		il.Emit("ldarg.0; conv.i4; ldc.i4 $; and; brtrue desc; ldarg.1; ldarg.0; call $; ret; desc: ldnull; ret",
			abi.TypeDescTag, rt.Helper(importer.IsInstance))
	})

	b.methods(table, funcs{
		"InstantiationArg0":                 func(c call) { c.returnType(c.handleType(0).Args[0]) },
		"GetMethodTableMatchingParentClass": func(c call) { c.returnType(c.handleType(0).AncestorOf(c.handleType(1).Def)) },
		"GetLoaderAllocatorHandle":          returnsZero,
	})
	b.facts("", funcs{
		"TypeHandle_CanCastTo_NoCacheLookup": func(c call) { c.ReturnBool(c.handleType(0).CanCastTo(c.handleType(1))) },
	})
	b.imports("", funcs{
		"ThrowInvalidCastException":                      func(c call) { c.throwCast(c.handleType(0), c.handleType(1)) },
		"IsInstanceOf_NoCacheLookup":                     isInstance,
		"MethodTable_CanCompareBitsOrUseFastGetHashCode": canCompareBits,
		"ValueType_GetHashCodeStrategy":                  func(c call) { c.ReturnInt(int(c.hashStrategy(c.handleType(0), 0))) },
		"Stream_HasOverriddenSlow":                       streamHasOverridden,
	})
}

func (c call) throwCast(from, to *types.Type) {
	c.Throw("System.InvalidCastException", "Unable to cast object of type '%s' to type '%s'.", from.FullName(), to.FullName())
}

func isInstance(c call) {
	ok := c.IsInstance(c.get(2), c.handleType(0))
	if !ok && c.Bool(1) {
		c.throwCast(c.TypeOf(c.get(2)), c.handleType(0))
	}
	c.ReturnBool(ok)
}

func canCompareBits(c call) {
	t := c.handleType(0)
	if t.IsInlineArray() {
		c.throwResource("System.NotSupportedException", "NotSupported_InlineArrayEqualsGetHashCode")
	}
	flags := uint32(auxiliaryBitsChecked)
	if isBitwise(t) {
		flags |= auxiliaryBitwise
		c.ReturnBool(true)
	}
	atomic.OrUint32(&native.At[abi.AuxiliaryData](t.Table().Auxiliary).Flags, flags)
}

// isBitwise reports whether equal values of a struct are just those with equal bytes.
func isBitwise(t *types.Type) bool {
	if overrides(t, "Equals", 1) || overrides(t, "GetHashCode", 0) {
		return false
	}
	covered := 0
	for _, f := range t.Fields() {
		if f.IsStatic() {
			continue
		}
		kind := f.Type().Scalar()
		if kind.IsTraced() || kind.IsFloat() || kind == abi.Void && !isBitwise(f.Type()) {
			return false
		}
		covered += int(f.Type().Shape().Size)
	}
	return covered == t.FieldBytes()
}

// overrides reports whether the struct t has its own version of one of Object's methods.
func overrides(t *types.Type, name string, params int) bool {
	return t.Resolve(t.Loader().Known.Object.Method(name, params)).Owner == t
}

// A hashStrategy is the library's ValueTypeHashCodeStrategy.
type hashStrategy int

const (
	hashNothing hashStrategy = iota
	hashReference
	hashDouble
	hashSingle
	hashBytes
	hashOverride
)

// hashStrategy picks the first field that is not null, of the struct at an
// offset in the box, and says how to hash it.
func (c call) hashStrategy(t *types.Type, offset int) hashStrategy {
	for _, f := range t.Fields() {
		if f.IsStatic() {
			continue
		}
		at, field := offset+int(f.Offset()), f.Type()
		c.setInt(2, at)
		c.setInt(3, int(field.Shape().Size))
		switch kind := field.Scalar(); {
		case kind == abi.Ref:
			if c.get(1).Add(abi.FieldsOffset+at).Load() != 0 {
				return hashReference
			}
		case kind == abi.F64:
			return hashDouble
		case kind == abi.F32:
			return hashSingle
		case kind != abi.Void, isBitwise(field):
			return hashBytes
		case overrides(field, "GetHashCode", 0):
			c.Addr(4).Store(field.Handle())
			return hashOverride
		default:
			return c.hashStrategy(field, at)
		}
	}
	return hashNothing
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
