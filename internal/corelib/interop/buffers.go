package interop

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// A buffer is an object's contents in memory from malloc, whose address is what C gets.
type buffer struct {
	stride int
	count  func(c converter, o abi.Object) int
	create func(c converter, count int) abi.Object
	// convert is given toNative, toManaged or release. For the last, o is null.
	convert func(c converter, op operation, o abi.Object, at native.Addr, count int)
}

// A bufferHome is a stub's variable for a buffer. C sees the first word.
type bufferHome struct {
	at    native.Addr
	count int         // the stub sets it for an array that comes from C
	class native.Addr // of the object
}

const (
	bufferHomeWords   = 3
	bufferCountOffset = wordBytes
)

// bufferPointer is the form of a bufferHome for a declared type. bufferOf is given an object's own class.
func bufferPointer(declared *types.Type, bufferOf func(c converter, class *types.Type) *buffer) form {
	f := number(abi.I64)
	f.blittable = false
	f.convert = func(c converter, op operation, managed, raw native.Addr) {
		// The managed value is a stub's local, which needs no write barrier.
		home, o := native.At[bufferHome](raw), managed.Load()
		c.Keep(&o)
		switch op {
		case toNative, reserveNative:
			*home = bufferHome{}
			if o != 0 {
				b := bufferOf(c, c.TypeOf(o))
				home.count, home.class = b.count(c, o), o.Load()
				home.at = c.allocate(home.count * b.stride)
			}
		case toManaged, reserveManaged:
			o, home.class = 0, declared.Handle()
			if home.at != 0 {
				o = bufferOf(c, declared).create(c, home.count)
			}
			managed.Store(o)
		}
		if home.at == 0 || op == reserveNative || op == reserveManaged {
			return
		}
		class := declared
		if home.class != 0 {
			class = c.Loader.TypeOf(home.class)
		}
		switch b := bufferOf(c, class); op {
		case toNative, updateNative:
			b.convert(c, toNative, o, home.at, home.count)
		case toManaged, updateManaged:
			b.convert(c, toManaged, o, home.at, home.count)
		case release:
			b.convert(c, release, 0, home.at, home.count)
			c.Invoke(c.CoreMethod(marshalClass, "FreeCoTaskMem", 1), home.at)
		}
	}
	return f
}

// always is a bufferOf for a type whose subclasses make no difference.
func always(b *buffer) func(converter, *types.Type) *buffer {
	return func(converter, *types.Type) *buffer { return b }
}

// allocate returns zeroed memory that C can free.
func (c converter) allocate(bytes int) native.Addr {
	if bytes > math.MaxInt32 {
		c.Throw("System.ArgumentException", "Array size exceeds addressing limitations.")
	}
	at := c.Invoke(c.CoreMethod(marshalClass, "AllocCoTaskMem", 1), native.Addr(bytes))
	clear(at.Bytes(bytes))
	return at
}

func arrayBuffer(class *types.Type, element form) *buffer {
	return &buffer{
		stride: element.size,
		count:  func(_ converter, o abi.Object) int { return abi.Length(o) },
		create: func(c converter, count int) abi.Object { return c.newArray(class, count) },
		convert: func(c converter, op operation, o abi.Object, at native.Addr, count int) {
			if o != 0 {
				o = abi.Elements(o)
			}
			repeated(element, int(class.Elem.Shape().Size), count).convert(c, op, o, at)
		},
	}
}

// fieldsBuffer is the buffer of a box, or of an object whose class has a layout.
func fieldsBuffer(c converter, class *types.Type) *buffer {
	if !hasLayout(class) {
		c.Throw("System.ArgumentException", "No PInvoke conversion exists for value passed to Object-typed parameter.")
	}
	fields := structureOf(c.Runtime, class)
	return &buffer{
		stride: fields.size,
		count:  func(converter, abi.Object) int { return 1 },
		create: func(c converter, _ int) abi.Object { return c.New(class) },
		convert: func(c converter, op operation, o abi.Object, at native.Addr, _ int) {
			fields.convert(c, op, o+abi.FieldsOffset, at)
		},
	}
}

// anyBuffer is the bufferOf of UnmanagedType.AsAny.
func anyBuffer(wide bool) func(converter, *types.Type) *buffer {
	return func(c converter, class *types.Type) (b *buffer) {
		switch {
		case class == c.Loader.Known.String:
			return textBuffer(class, "get_Length", wide)
		case isStringBuilder(class):
			return textBuffer(class, "get_Capacity", wide)
		case class.IsArray() && class.Elem.IsPrimitive():
			return arrayBuffer(class, scalarForm(class.Elem, marshalAs{}, wide))
		}
		return fieldsBuffer(c, class)
	}
}

func isStringBuilder(t *types.Type) bool { return t.IsCore("System.Text", "StringBuilder") }

// valuePointer is the address of a copy of a blittable struct, as UnmanagedType.LPStruct asks.
func valuePointer(value form) form {
	f := number(abi.I64)
	f.blittable = false
	f.convert = func(c converter, op operation, managed, raw native.Addr) {
		if op == toNative {
			raw.Store(c.allocate(value.size))
		}
		if op == release {
			c.Invoke(c.CoreMethod(marshalClass, "FreeCoTaskMem", 1), raw.Load())
		} else if raw.Load() != 0 {
			value.convert(c, op, managed, raw.Load())
		}
	}
	return f
}
