package marshal

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A variable says how the cells of a type are stored.
type variable struct {
	typ    *types.Type
	shape  *abi.Shape
	scalar abi.Kind // Void for a struct
	traced bool     // whether a cell is an object
	span   bool
	// nullable is the T of a Nullable<T>.
	nullable *variable
}

func variableOf(t *types.Type) *variable {
	v := &variable{typ: t, shape: t.Shape(), scalar: t.Scalar(), span: t.IsSpan()}
	v.traced = v.scalar == abi.Void || v.scalar.IsTraced()
	if inner := t.NullableOf(); inner != nil {
		v.nullable = variableOf(inner)
	}
	return v
}

func (c *conversion) store(v *variable, at native.Addr, value cell) {
	switch {
	case !v.traced:
		vm.StoreScalar(at.Bytes(int(v.shape.Size)), v.scalar, value)
	case v.scalar == abi.Ref:
		c.t.Heap.WriteRef(at, value)
	default:
		c.t.CopyValue(at, value+abi.FieldsOffset, v.shape)
	}
}

// load reads the variable at an offset from a root.
func (c *conversion) load(v *variable, root *native.Addr, offset int) cell {
	switch inner := v.nullable; {
	case inner == nil:
		return c.loadArgument(v, root, offset)
	case !*native.At[bool](root.Add(offset)):
		return 0
	default:
		return c.box(inner, c.loadArgument(inner, root, offset+int(v.typ.Table().NullableOffset)))
	}
}

// loadArgument is load for a value that goes back to the guest.
func (c *conversion) loadArgument(v *variable, root *native.Addr, offset int) cell {
	switch at := root.Add(offset); {
	case !v.traced:
		return vm.LoadScalar(at.Bytes(int(v.shape.Size)), v.scalar)
	case v.scalar == abi.Ref:
		return at.Load()
	}
	box := c.t.New(v.typ)
	c.t.CopyValue(box+abi.FieldsOffset, root.Add(offset), v.shape)
	return box
}

// box returns a cell as an object.
func (c *conversion) box(v *variable, value cell) abi.Object {
	if v.traced {
		return value
	}
	class := v.typ
	if !class.IsValueType() {
		class = c.known.UIntPtr // a pointer has no box of its own
	}
	box := c.t.New(class)
	c.store(v, box+abi.FieldsOffset, value)
	return box
}

// unbox is the inverse of box.
func (c *conversion) unbox(v *variable, o abi.Object) cell {
	if v.traced {
		return o
	}
	return c.load(v, &o, abi.FieldsOffset)
}

// zero returns default(T).
func (c *conversion) zero(v *variable) cell {
	if v.scalar == abi.Void && !v.span {
		return c.t.New(v.typ)
	}
	return 0
}

// fieldOffset counts from a class's object, or from a struct's box.
func fieldOffset(f *types.Field) int {
	if f.Owner.IsValueType() {
		return abi.FieldsOffset + int(f.Offset())
	}
	return int(f.Offset())
}

// fieldAt views the field with a name, in an object or box of the core library.
func fieldAt[T any](class *types.Type, name string) func(abi.Object) *T {
	offset := fieldOffset(class.Field(name))
	return func(o abi.Object) *T { return native.At[T](o.Add(offset)) }
}
