package interop

import (
	"slices"
	"unicode/utf8"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// plain is a form whose conversions allocate nothing.
func plain(size, align int, write, read func(managed, raw native.Addr)) form {
	return form{size: size, align: align, convert: func(_ converter, op operation, managed, raw native.Addr) {
		switch op {
		case toNative:
			write(managed, raw)
		case toManaged:
			read(managed, raw)
		}
	}}
}

// scalar makes f a single integer or float.
func (f form) scalar(float bool) form {
	f.leaves = []leaf{{0, f.size, float}}
	return f
}

func copied(size, align int) form {
	f := plain(size, align,
		func(managed, raw native.Addr) { copy(raw.Bytes(size), managed.Bytes(size)) },
		func(managed, raw native.Addr) { copy(managed.Bytes(size), raw.Bytes(size)) })
	f.blittable = true
	return f
}

func number(kind abi.Kind) form {
	return copied(int(kind.Size()), int(kind.Size())).scalar(kind.IsFloat())
}

func boolean(size int) form {
	return plain(size, size,
		func(managed, raw native.Addr) {
			clear(raw.Bytes(size))
			raw.Bytes(size)[0] = min(managed.Bytes(1)[0], 1)
		},
		func(managed, raw native.Addr) { managed.Bytes(1)[0] = min(slices.Max(raw.Bytes(size)), 1) }).scalar(false)
}

// narrowChar keeps the first byte of a character's UTF-8.
func narrowChar() form {
	return plain(1, 1,
		func(managed, raw native.Addr) { raw.Bytes(1)[0] = string(rune(*native.At[uint16](managed)))[0] },
		func(managed, raw native.Addr) {
			r, _ := utf8.DecodeRune(raw.Bytes(1))
			*native.At[uint16](managed) = uint16(r)
		}).scalar(false)
}

// converted is a struct that two of its own methods turn into a number and back.
func converted(kind abi.Kind, to, from *types.Method) form {
	size := int(from.Owner.Shape().Size)
	return form{size: wordBytes, align: wordBytes, convert: func(c converter, op operation, managed, raw native.Addr) {
		switch {
		case op == toNative && to.IsStatic():
			raw.Store((c.Apply(c.Entry(to).Addr, to.Sig(), 0, []native.Addr{managed}) + abi.FieldsOffset).Load())
		case op == toNative:
			raw.Store(c.Invoke(to, managed))
		case op == toManaged:
			c.KeepByRef(&managed)
			box := c.Apply(c.Entry(from).Addr, from.Sig(), 0, []native.Addr{raw})
			copy(managed.Bytes(size), (box + abi.FieldsOffset).Bytes(size))
		}
	}}.scalar(kind.IsFloat())
}

// A referent converts what a reference refers to. Null is written as zeros.
type referent struct {
	write func(c converter, o abi.Object, raw native.Addr)
	read  func(c converter, raw native.Addr) abi.Object
	free  func(c converter, raw native.Addr) // may be nil
}

// pointer is the form of a referent that C holds as an address.
func (r referent) pointer() form { return r.inline(number(abi.I64)) }

// inline is the form of a referent that C holds in the same way as another.
func (r referent) inline(f form) form {
	f.blittable = false
	f.convert = func(c converter, op operation, managed, raw native.Addr) {
		switch {
		case op == toNative:
			clear(raw.Bytes(f.size))
			if o := managed.Load(); o != 0 {
				r.write(c, o, raw)
			}
		case op == toManaged:
			c.KeepByRef(&managed)
			o := r.read(c, raw)
			c.Heap.WriteRef(managed, o)
		case r.free != nil:
			r.free(c, raw)
		}
	}
	return f
}

// repeated is the form of count values that are stride bytes apart.
func repeated(element form, stride, count int) form {
	f := copied(count*element.size, element.align)
	for i := 0; i < count && !f.inMemory; i++ {
		f.include(element, i*element.size)
	}
	if element.blittable && stride == element.size {
		return f
	}
	f.blittable = false
	f.convert = func(c converter, op operation, managed, raw native.Addr) {
		c.KeepByRef(&managed)
		for i := range count {
			c.Scoped(func() { element.convert(c, op, managed.Add(i*stride), raw.Add(i*element.size)) })
		}
	}
	return f
}

// newArray makes an array of count elements, which lie along its first dimension.
func (c converter) newArray(class *types.Type, count int) abi.Object {
	if class.Kind == types.Vector {
		return c.NewArray(class, count, 0)
	}
	lengths := slices.Repeat([]int32{1}, class.Rank)
	lengths[0] = int32(count)
	return c.NewMultiArray(class, lengths, make([]int32, class.Rank))
}

func inlineArray(class *types.Type, element form, count int) form {
	if count == 0 {
		panic(refusal("Fields of type ByValArray must have a SizeConst greater than zero."))
	}
	elements := repeated(element, int(class.Elem.Shape().Size), count)
	return referent{
		write: func(c converter, array abi.Object, raw native.Addr) {
			if abi.Length(array) < count {
				c.Throw("System.ArgumentException",
					"Type could not be marshaled because the length of an embedded array instance does not match the declared length in the layout.")
			}
			elements.convert(c, toNative, abi.Elements(array), raw)
		},
		read: func(c converter, raw native.Addr) abi.Object {
			array := c.newArray(class, count)
			c.Keep(&array)
			elements.convert(c, toManaged, abi.Elements(array), raw)
			return array
		},
		free: func(c converter, raw native.Addr) { elements.convert(c, release, 0, raw) },
	}.inline(elements)
}

func inlineObject(class *types.Type, fields form) form {
	return referent{
		write: func(c converter, o abi.Object, raw native.Addr) { fields.convert(c, toNative, o+abi.FieldsOffset, raw) },
		read: func(c converter, raw native.Addr) abi.Object {
			o := c.New(class)
			c.Keep(&o)
			fields.convert(c, toManaged, o+abi.FieldsOffset, raw)
			return o
		},
		free: func(c converter, raw native.Addr) { fields.convert(c, release, 0, raw) },
	}.inline(fields)
}

func functionPointer(class *types.Type) form {
	return referent{
		write: func(c converter, o abi.Object, raw native.Addr) { raw.Store(pointerFor(c.Thread, o)) },
		read:  func(c converter, raw native.Addr) abi.Object { return delegateFor(c.Thread, raw.Load(), class) },
	}.pointer()
}
