package corelib

import (
	"slices"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func bindArrays(b *vm.Bindings) {
	b.Import("Array_CreateInstance", createArray)
	b.Pure("System.Array::GetCorElementTypeOfElementType", func(c *vm.Call) {
		c.ReturnInt(int(c.TypeOf(c.Object(0)).Elem.Underlying().Element()))
	})
	b.Import("Array_GetElementConstructorEntrypoint", func(c *vm.Call) {
		if constructor := c.QCallType(0).Elem.DefaultConstructor(); constructor != nil {
			c.Return(c.Entry(constructor).Addr)
		}
	})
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
