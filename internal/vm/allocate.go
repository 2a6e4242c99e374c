package vm

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// TryAllocateMethod returns the method (type, uint32 length) by which IL makes an
// object whose type is known only when it runs. The length is 0 except for an
// array or string. The result is null where it would take the runtime's help.
func (g *Guest) TryAllocateMethod() *types.Method {
	known := &g.Loader.Known
	return g.stub("<TryAllocate>", nil, known.Object, func(b *ilgen.Builder) *types.Signature {
		bump := g.NewRoutine(known.Object, "<Bump>", g.Loader.NewSignature(nil, known.Object, known.IntPtr, known.IntPtr, known.Int32),
			func(s *native.Stubs) native.Addr { return s.Allocate })
		b.Locals(known.IntPtr) // the size
		b.Emit(`ldarg.0; ldind.i4; ldc.i4 $hasFinalizer; and; brtrue no
			ldarg.0; ldind.u2; conv.u; ldarg.1; conv.u; mul; ldarg.0; ldc.i4 $baseSize; add; ldind.u4; conv.u; add
			ldc.i4 $slack; add; ldc.i4 $alignMask; and; stloc.0
			ldloc.0; ldc.i4 $large; bge.un no
			ldarg.0; ldloc.0; ldarg.1; call $bump; ret
			no: ldnull; ret`, ilgen.Named{
			"hasFinalizer": abi.FlagHasFinalizer, "baseSize": abi.TableBaseSize, "slack": abi.ObjectAlign - 1,
			"alignMask": -abi.ObjectAlign, "large": abi.LargeObjectBytes, "bump": bump,
		})
		return g.Loader.NewSignature(nil, known.Object, known.IntPtr, known.Int32)
	})
}

// fastNewMultiArray serves small arrays of several dimensions that start at 0.
func fastNewMultiArray(g *Guest, b *ilgen.Builder) {
	const boundsBytes = 8 // for each dimension
	known := &g.Loader.Known
	b.Locals(known.Int32, known.Int32, known.Int32, known.Object) // a dimension, its length, the product, the array
	b.Emit(`ldarg.1; ldc.i4.1; ble slow
		ldarg.0; ldc.i4 $baseSize; add; ldind.i4; ldarg.1; ldc.i4 $bounds; mul; ldc.i4 $overhead; add; bne.un slow
		ldc.i4.1; stloc.2`, ilgen.Named{"baseSize": abi.TableBaseSize, "bounds": boundsBytes, "overhead": abi.HeaderBytes + abi.ElementsOffset})
	b.Emit(`measure: ldarg.2; ldloc.0; ldc.i4.4; mul; add; ldind.i4; stloc.1
		ldloc.1; ldloc.2; or; ldc.i4 $; bge.un slow
		ldloc.2; ldloc.1; mul; stloc.2
		ldloc.0; ldc.i4.1; add; dup; stloc.0; ldarg.1; blt measure
		ldarg.0; ldloc.2; call $; dup; stloc.3; brfalse slow`, abi.LargeObjectBytes, g.TryAllocateMethod())
	b.Emit(`ldloc.3; ldflda $; ldc.i4 $; add; ldarg.2; ldarg.1; ldc.i4.4; mul; cpblk
		ldloc.3; ret
		slow:`, g.BoxedData(), abi.ElementsOffset-abi.FieldsOffset)
}

func newMultiArray(c *Call) {
	c.Return(c.ConstructArray(c.typeArg(0), slices.Clone(native.Slice[int32](c.Addr(2), c.Int(1)))))
}

// ConstructArray is newobj for an array. It takes a length per dimension, or a
// lower bound and a length. For a vector of vectors it takes a length per level.
func (t *Thread) ConstructArray(array *types.Type, args []int32) abi.Object {
	switch {
	case array.Kind == types.Vector:
		return t.newJagged(array, args)
	case len(args) == array.Rank:
		return t.NewMultiArray(array, args, nil)
	}
	var lowerBounds, lengths []int32
	for pair := range slices.Chunk(args, 2) {
		lowerBounds, lengths = append(lowerBounds, pair[0]), append(lengths, pair[1])
	}
	return t.NewMultiArray(array, lengths, lowerBounds)
}

func (t *Thread) newJagged(array *types.Type, lengths []int32) abi.Object {
	outer := t.NewArray(array, int(lengths[0]), 0)
	if len(lengths) > 1 {
		t.Scoped(func() {
			t.Keep(&outer)
			for i := range int(lengths[0]) {
				inner := t.newJagged(array.Elem, lengths[1:])
				t.heap.WriteRef(abi.Elements(outer).Add(8*i), inner)
			}
		})
	}
	return outer
}
