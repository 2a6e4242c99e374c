package interop

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// plain is a form whose conversions allocate nothing.
func plain(size, align int, write, read func(managed, raw native.Addr)) form {
	return form{size: size, align: align, convert: func(_ *vm.Thread, op operation, managed, raw native.Addr) {
		switch op {
		case toNative:
			write(managed, raw)
		case toManaged:
			read(managed, raw)
		}
	}}
}

func copied(size, align int) form {
	f := plain(size, align,
		func(managed, raw native.Addr) { copy(raw.Bytes(size), managed.Bytes(size)) },
		func(managed, raw native.Addr) { copy(managed.Bytes(size), raw.Bytes(size)) })
	f.blittable = true
	return f
}

func boolean(size int) form {
	return plain(size, size,
		func(managed, raw native.Addr) {
			clear(raw.Bytes(size))
			raw.Bytes(size)[0] = min(managed.Bytes(1)[0], 1)
		},
		func(managed, raw native.Addr) { managed.Bytes(1)[0] = min(slices.Max(raw.Bytes(size)), 1) })
}

// narrowChar keeps the first byte of a character's UTF-8.
func narrowChar() form {
	return plain(1, 1,
		func(managed, raw native.Addr) { raw.Bytes(1)[0] = string(rune(*native.At[uint16](managed)))[0] },
		func(managed, raw native.Addr) {
			r, _ := utf8.DecodeRune(raw.Bytes(1))
			*native.At[uint16](managed) = uint16(r)
		})
}

// A referent converts what a reference refers to. Null is written as zeros.
type referent struct {
	write func(t *vm.Thread, o abi.Object, raw native.Addr)
	read  func(t *vm.Thread, raw native.Addr) abi.Object
	free  func(t *vm.Thread, raw native.Addr) // may be nil
}

func (r referent) form(size, align int) form {
	return form{size: size, align: align, convert: func(t *vm.Thread, op operation, managed, raw native.Addr) {
		switch {
		case op == toNative:
			clear(raw.Bytes(size))
			if o := managed.Load(); o != 0 {
				r.write(t, o, raw)
			}
		case op == toManaged:
			t.KeepByRef(&managed)
			o := r.read(t, raw)
			t.Heap.WriteRef(managed, o)
		case r.free != nil:
			r.free(t, raw)
		}
	}}
}

func text(as marshalAs, wide bool) form {
	switch {
	case as.kind == asByValTStr && as.count > 0 && wide:
		return inlineWideText(as.count)
	case as.kind == asByValTStr && as.count > 0:
		return inlineText(as.count)
	case as.kind == asBSTR:
		return textPointer("StringToBSTR", "PtrToStringBSTR", "FreeBSTR")
	case as.kind == asLPWStr || as.kind == asLPTStr || as.kind == asDefault && wide:
		return textPointer("StringToCoTaskMemUni", "PtrToStringUni", "FreeCoTaskMem")
	case as.kind == asLPStr || as.kind == asLPUTF8Str || as.kind == asDefault:
		return textPointer("StringToCoTaskMemUTF8", "PtrToStringUTF8", "FreeCoTaskMem")
	}
	return form{}
}

// textPointer leaves the work to three methods of Marshal.
func textPointer(write, read, free string) form {
	call := func(t *vm.Thread, name string, arg native.Addr) native.Addr {
		return t.Invoke(t.CoreMethod(marshalClass, name, 1), arg)
	}
	return referent{
		write: func(t *vm.Thread, o abi.Object, raw native.Addr) { *wordAt(raw) = call(t, write, o) },
		read: func(t *vm.Thread, raw native.Addr) abi.Object {
			if *wordAt(raw) == 0 {
				return 0
			}
			return call(t, read, *wordAt(raw))
		},
		free: func(t *vm.Thread, raw native.Addr) {
			call(t, free, *wordAt(raw))
			*wordAt(raw) = 0
		},
	}.form(8, 8)
}

// wordAt allows for a packed structure, in which a word need not be aligned.
func wordAt(raw native.Addr) *native.Addr { return native.At[native.Addr](raw) }

func inlineText(count int) form {
	return referent{
		write: func(_ *vm.Thread, o abi.Object, raw native.Addr) { copy(raw.Bytes(count-1), vm.GoString(o)) },
		read: func(t *vm.Thread, raw native.Addr) abi.Object {
			used, _, _ := bytes.Cut(raw.Bytes(count), []byte{0})
			return t.NewString(string(used))
		},
	}.form(count, 1)
}

func inlineWideText(count int) form {
	return referent{
		write: func(_ *vm.Thread, o abi.Object, raw native.Addr) {
			copy(native.Slice[uint16](raw, count-1), abi.Chars(o))
		},
		read: func(t *vm.Thread, raw native.Addr) abi.Object {
			chars := native.Slice[uint16](raw, count)
			if end := slices.Index(chars, 0); end >= 0 {
				chars = chars[:end]
			}
			o := t.AllocString(len(chars))
			copy(abi.Chars(o), chars)
			return o
		},
	}.form(2*count, 2)
}

// repeated is the form of count values that are stride bytes apart.
func repeated(element form, stride, count int) form {
	return form{count * element.size, element.align, element.blittable, func(t *vm.Thread, op operation, managed, raw native.Addr) {
		t.KeepByRef(&managed)
		for i := range count {
			element.convert(t, op, managed.Add(i*stride), raw.Add(i*element.size))
		}
	}}
}

func inlineArray(class *types.Type, element form, count int) form {
	elements := repeated(element, int(class.Elem.Shape().Size), count)
	return referent{
		write: func(t *vm.Thread, array abi.Object, raw native.Addr) {
			if abi.Length(array) < count {
				t.Throw("System.ArgumentException",
					"Type could not be marshaled because the length of an embedded array instance does not match the declared length in the layout.")
			}
			elements.convert(t, toNative, abi.Elements(array), raw)
		},
		read: func(t *vm.Thread, raw native.Addr) abi.Object {
			array := t.NewArray(class, count, 0)
			t.Keep(&array)
			elements.convert(t, toManaged, abi.Elements(array), raw)
			return array
		},
		free: func(t *vm.Thread, raw native.Addr) { elements.convert(t, release, 0, raw) },
	}.form(elements.size, elements.align)
}

// date is an OLE Automation date, which is a double.
func date(class *types.Type) form {
	return form{size: 8, align: 8, convert: func(t *vm.Thread, op operation, managed, raw native.Addr) {
		switch op {
		case toNative:
			*wordAt(raw) = t.Invoke(class.Method("ToOADate", 0), managed)
		case toManaged:
			t.KeepByRef(&managed)
			value := t.Invoke(class.Method("FromOADate", 1), *wordAt(raw))
			*wordAt(managed) = value
		}
	}}
}

func inlineObject(class *types.Type, fields form) form {
	return referent{
		write: func(t *vm.Thread, o abi.Object, raw native.Addr) {
			fields.convert(t, toNative, o+abi.FieldsOffset, raw)
		},
		read: func(t *vm.Thread, raw native.Addr) abi.Object {
			o := t.New(class)
			t.Keep(&o)
			fields.convert(t, toManaged, o+abi.FieldsOffset, raw)
			return o
		},
		free: func(t *vm.Thread, raw native.Addr) { fields.convert(t, release, 0, raw) },
	}.form(fields.size, fields.align)
}

func functionPointer(class *types.Type) form {
	return referent{
		write: func(t *vm.Thread, o abi.Object, raw native.Addr) { *wordAt(raw) = pointerFor(t, o) },
		read:  func(t *vm.Thread, raw native.Addr) abi.Object { return delegateFor(t, *wordAt(raw), class) },
	}.form(8, 8)
}
