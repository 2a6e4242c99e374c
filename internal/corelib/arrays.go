package corelib

import (
	"slices"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func bindArrays(b *vm.Bindings) {
	b.Shortcut("::Array_CreateInstance", createVector, createArray)
	b.Pure("System.Array::GetCorElementTypeOfElementType", func(c *vm.Call) {
		c.ReturnInt(int(c.TypeOf(c.Object(0)).Elem.Underlying().Element()))
	})
	b.Import("Array_GetElementConstructorEntrypoint", func(c *vm.Call) {
		if constructor := c.QCallType(0).Elem.DefaultConstructor(); constructor != nil {
			c.Return(c.Entry(constructor).Addr)
		}
	})
}

// createVector is createArray for a small one of one dimension that starts at 0.
func createVector(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
	known := &g.Loader.Known
	table := g.NewPure(m.Owner, "<VectorTable>", g.Loader.NewSignature(nil, known.IntPtr, known.IntPtr, known.Int32), func(c *vm.Call) {
		array := c.Loader.TypeOf(c.Addr(0))
		if !c.Bool(1) {
			checkElement(c, array)
			array = array.Vector()
		}
		checkElement(c, array.Elem)
		if array.Kind == types.Vector {
			c.Return(array.Handle())
		}
	})
	code.Locals(known.IntPtr)
	code.Emit(`ldarg.1; ldc.i4.1; bne.un slow; ldarg.3; brtrue slow
		ldarga 0; ldc.i4.8; add; ldind.i; ldarg 4; call $; dup; stloc.0; brfalse slow
		ldarga 5; ldind.i; ldloc.0; ldarg.2; ldind.i4; call $; stind.ref
		ldarga 5; ldind.i; ldind.ref; brfalse slow; ret`, table, g.TryAllocateMethod())
}

func createArray(c *vm.Call) {
	array, rank, isArrayType := c.QCallType(0), c.Int(1), c.Bool(4)
	lengths := slices.Clone(native.Slice[int32](c.Addr(2), rank))
	var lowerBounds []int32
	if c.Addr(3) != 0 {
		lowerBounds = slices.Clone(native.Slice[int32](c.Addr(3), rank))
	}
	if isArrayType {
		checkElement(c, array.Elem)
	} else {
		checkElement(c, array)
		array = array.Array(rank)
	}
	c.Addr(5).Store(c.NewMultiArray(array, lengths, lowerBounds))
}

func checkElement(c *vm.Call, element *types.Type) {
	const unsupported = "System.NotSupportedException"
	switch {
	case element.Kind == types.ByRef || element.IsVariable():
		c.Throw(unsupported, "Type is not supported.")
	case element.IsOpen():
		c.Throw(unsupported, "Cannot create arrays of open type.")
	case element.IsByRefLike():
		c.Throw(unsupported, "Cannot create arrays of ByRef-like values.")
	case element == c.Loader.Known.Void:
		c.Throw(unsupported, "Arrays of System.Void are not supported.")
	}
}
