package reflection

import (
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// The bits of AuxiliaryData.Flags that cache whether a struct compares by its bytes.
const (
	auxiliaryBitsChecked = 0x2
	auxiliaryBitwise     = 0x4
)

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

// A hashedField is the one field by which the library hashes a struct.
type hashedField struct {
	strategy hashStrategy
	offset   int
	of       *types.Type
}

// firstHashed picks the first field that is not null, of the struct at an offset in a box.
func firstHashed(t *types.Type, offset int, isNull func(offset int) bool) hashedField {
	for _, f := range t.Fields() {
		if f.IsStatic() {
			continue
		}
		field := hashedField{hashBytes, offset + int(f.Offset()), f.Type()}
		switch kind := field.of.Scalar(); {
		case kind == abi.Ref && isNull(field.offset):
			continue
		case kind == abi.Ref:
			field.strategy = hashReference
		case kind == abi.F64:
			field.strategy = hashDouble
		case kind == abi.F32:
			field.strategy = hashSingle
		case kind != abi.Void, isBitwise(field.of):
		case overrides(field.of, "GetHashCode", 0):
			field.strategy = hashOverride
		default:
			return firstHashed(field.of, field.offset, isNull)
		}
		return field
	}
	return hashedField{strategy: hashNothing, of: t}
}

// writeHashStrategy keeps the answer for each type, and asks again only where the field that it names is null.
func writeHashStrategy(g *vm.Guest, m *types.Method, il *ilgen.Builder) {
	const sizeShift, offsetShift = 3, 32
	word := g.Loader.Known.IntPtr
	usual := g.NewPure(m.Owner, "<UsualHashStrategy>", g.Loader.NewSignature(nil, word, word), serve(func(c call) {
		f := firstHashed(c.handleType(0), 0, func(int) bool { return false })
		if f.strategy != hashOverride {
			c.ReturnInt(f.offset<<offsetShift | int(f.of.Shape().Size)<<sizeShift | int(f.strategy))
		}
	}))
	exact := g.NewFunc(m.Owner, "<HashStrategy>", m.Sig(), serve(func(c call) {
		f := firstHashed(c.handleType(0), 0, func(offset int) bool { return c.get(1).Add(abi.FieldsOffset+offset).Load() == 0 })
		c.setInt(2, f.offset)
		c.setInt(3, int(f.of.Shape().Size))
		c.Addr(4).Store(f.of.Handle())
		c.ReturnInt(int(f.strategy))
	}))
	il.Locals(word, g.Loader.Known.Int32)
	il.Emit(`ldarg.0; call $usual; dup; stloc.0; brfalse ask
		ldarg.2; ldloc.0; ldc.i4 $offsetShift; shr.un; conv.i4; stind.i4
		ldarg.3; ldloc.0; conv.i4; ldc.i4 $sizeShift; shr.un; stind.i4
		ldloc.0; conv.i4; ldc.i4 $strategyMask; and; dup; stloc.1; ldc.i4 $reference; bne.un known
		ldarga 1; ldind.i; ldind.ref; ldflda $data; ldarg.2; ldind.i4; add; ldind.ref; brfalse ask
		known: ldloc.1; ret
		ask:`, ilgen.Named{
		"usual": usual, "offsetShift": offsetShift, "sizeShift": sizeShift, "strategyMask": 1<<sizeShift - 1,
		"reference": int(hashReference), "data": g.BoxedData(),
	})
	il.LoadArgs(0, len(m.Sig().Params))
	il.Emit("call $; ret", exact)
}
