package vm

import (
	"math"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

const maxStringLength = 0x3FFFFFDF

// TypeOf returns an object's exact type.
func (g *Guest) TypeOf(o abi.Object) *types.Type { return g.Loader.TypeOf(o.Load()) }

// FieldOf returns the address of an object's instance field, declared by its
// class or a base.
func (g *Guest) FieldOf(o abi.Object, name string) native.Addr {
	class := g.TypeOf(o)
	return o.Add(g.fieldOffsets.get(namedField{class, name}, func() int {
		f := class.Field(name)
		if f == nil {
			panic(&types.Error{Kind: types.MissingField, Message: "Field not found: '" + class.FullName() + "." + name + "'."})
		}
		return int(f.Offset())
	}))
}

type namedField struct {
	class *types.Type
	name  string
}

// New allocates a zeroed object, or box, and registers it if it has a finalizer.
// It runs neither a constructor nor the type initializer.
func (t *Thread) New(class *types.Type) abi.Object {
	o := t.allocate(class.Table(), 0, 0)
	if class.HasFinalizer() {
		t.heap.RegisterFinalizer(o)
	}
	return o
}

// Construct is newobj for a class whose constructor takes only references and integers.
func (t *Thread) Construct(constructor *types.Method, args ...abi.Object) abi.Object {
	all := append([]abi.Object{0}, args...)
	for i, class := range constructor.Sig().Arguments() {
		if class.IsReference() {
			t.Keep(&all[i])
		}
	}
	all[0] = t.New(constructor.Owner)
	t.Invoke(constructor, all...)
	return all[0]
}

// NewArray allocates a vector of the given array type.
func (t *Thread) NewArray(array *types.Type, length int, flags heap.Flags) abi.Object {
	if length < 0 || length > math.MaxInt32 {
		t.Throw("System.OverflowException", "")
	}
	if length > abi.MaxArrayLength {
		t.Throw("System.OutOfMemoryException", "Array dimensions exceeded supported range.")
	}
	return t.allocate(array.Table(), length, flags)
}

// NewMultiArray allocates an array that has bounds. lowerBounds may be nil.
func (t *Thread) NewMultiArray(array *types.Type, lengths, lowerBounds []int32) abi.Object {
	total, empty := 1, false
	for i, n := range lengths {
		if n < 0 {
			t.Throw("System.OverflowException", "")
		}
		if lowerBounds != nil && n > 0 && int(lowerBounds[i])+int(n)-1 > math.MaxInt32 {
			t.Throw("System.ArgumentOutOfRangeException", "Higher indices will exceed Int32.MaxValue because of large lower bound and/or length.")
		}
		total, empty = min(total*max(int(n), 1), math.MaxUint32), empty || n == 0
	}
	if empty {
		total = 0
	}
	if len(lengths) == 1 && (lowerBounds == nil || lowerBounds[0] == 0) {
		return t.NewArray(array.Elem.Vector(), total, 0)
	}
	o := t.NewArray(array, min(total, math.MaxInt32), 0)
	bounds := native.Slice[int32](o+abi.ElementsOffset, 2*len(lengths))
	copy(bounds, lengths)
	copy(bounds[len(lengths):], lowerBounds)
	return o
}

// AllocString allocates a string of NULs.
func (t *Thread) AllocString(length int) abi.Object {
	if uint(length) > maxStringLength {
		t.Throw("System.OutOfMemoryException", "")
	}
	return t.allocate(t.Loader.Known.String.Table(), length, 0)
}

// NewString allocates a string.
func (t *Thread) NewString(text string) abi.Object {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	o := t.AllocString(length)
	chars := abi.Chars(o)[:0]
	for _, r := range text {
		chars = utf16.AppendRune(chars, r)
	}
	return o
}

// NewBytes allocates a byte[] with a copy of data.
func (t *Thread) NewBytes(data []byte) abi.Object {
	array := t.NewArray(t.Loader.Known.Byte.Vector(), len(data), 0)
	copy(BytesIn(array), data)
	return array
}

// BytesIn views a byte[], which may be null, until the next collection.
func BytesIn(array abi.Object) []byte {
	if array == 0 {
		return nil
	}
	return abi.Elements(array).Bytes(abi.Length(array))
}

// NewStrings allocates a string[].
func (t *Thread) NewStrings(texts []string) abi.Object {
	array := t.NewArray(t.Loader.Known.String.Vector(), len(texts), 0)
	t.Keep(&array)
	for i, text := range texts {
		s := t.NewString(text)
		t.heap.WriteRef(abi.Elements(array).Add(8*i), s)
	}
	return array
}

// GoString returns a string's text; null gives "".
func GoString(o abi.Object) string {
	if o == 0 {
		return ""
	}
	return string(utf16.Decode(abi.Chars(o)))
}

// Box is the box instruction for the value at an address, which may be in the
// heap or in memory that the collector does not know of.
func (t *Thread) Box(valueType *types.Type, at native.Addr) abi.Object {
	if inner := valueType.NullableOf(); inner != nil {
		if *native.At[byte](at) == 0 {
			return 0
		}
		return t.Box(inner, at.Add(int(valueType.Table().NullableOffset)))
	}
	shape := valueType.Shape()
	t.KeepByRef(&at)
	if !t.heap.Contains(at) {
		for _, part := range shape.Traced {
			t.kept = append(t.kept, partRoot(at, part))
		}
	}
	box := t.New(valueType)
	t.CopyValue(box+abi.FieldsOffset, at, shape)
	return box
}

// CopyValue copies a value, with the write barrier.
func (g *Guest) CopyValue(to, from native.Addr, shape *abi.Shape) {
	copy(to.Bytes(int(shape.Size)), from.Bytes(int(shape.Size)))
	if len(shape.Traced) > 0 {
		g.heap.WroteRange(to, int(shape.Size))
	}
}
