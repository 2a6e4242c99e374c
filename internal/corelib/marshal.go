package corelib

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func bindMarshal(b *vm.Bindings) {
	b.Import("MarshalNative_SizeOfHelper", func(c *vm.Call) { c.ReturnInt(marshalled(c, typeArg(c, 0)).size) })
	b.Import("MarshalNative_OffsetOf", func(c *vm.Call) {
		field := c.Loader.FieldByID(c.Int(0))
		c.ReturnInt(marshalled(c, field.Owner).offsets[field])
	})
	b.Import("MarshalNative_TryGetStructMarshalStub", func(c *vm.Call) {
		class := c.Loader.TypeOf(c.Addr(0))
		if !hasLayout(class) {
			return
		}
		layout := marshalled(c, class)
		if !layout.blittable {
			c.Throw("System.NotSupportedException", "ilk does not marshal '%s', whose fields need converting.", class.FullName())
		}
		c.Addr(1).Store(0) // no stub: the library copies the bytes
		c.Addr(2).Store(native.Addr(layout.size))
		c.ReturnBool(true)
	})
	b.Import("MarshalNative_GetExceptionForHR", exceptionForHResult)
}

// nativeLayout is how C would lay out a type.
type nativeLayout struct {
	size, align int
	blittable   bool // it is the managed layout too
	offsets     map[*types.Field]int
}

func hasLayout(t *types.Type) bool {
	return t.Def != nil && t.Flags&metadata.TypeLayoutMask != metadata.TypeAutoLayout
}

func marshalled(c *vm.Call, t *types.Type) nativeLayout {
	if !hasLayout(t) {
		c.Throw("System.ArgumentException",
			"Type '%s' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.", t.FullName())
	}
	img, start := t.Module.Image, int32(0)
	layout := nativeLayout{align: 1, blittable: true, offsets: map[*types.Field]int{}}
	if t.IsReference() {
		if start = abi.FieldsOffset; t.Base() != c.Loader.Known.Object {
			layout = marshalled(c, t.Base())
		}
	}
	declared, _ := img.ClassLayout(t.Token.RID())
	inherited := layout.size
	for _, f := range t.Fields() {
		if f.IsStatic() {
			continue
		}
		field := marshalledField(c, f)
		if declared.PackingSize != 0 {
			field.align = min(field.align, int(declared.PackingSize))
		}
		offset := native.AlignUp(layout.size, field.align)
		if explicit, ok := img.FieldOffset(f.Token.RID()); ok {
			offset = inherited + int(explicit)
		}
		layout.offsets[f] = offset
		layout.size, layout.align = max(layout.size, offset+field.size), max(layout.align, field.align)
		layout.blittable = layout.blittable && field.blittable && offset == int(f.Offset()-start)
	}
	layout.size = max(native.AlignUp(layout.size, layout.align), inherited+int(declared.ClassSize), 1)
	if layout.blittable && t.IsValueType() {
		layout.size = int(t.Shape().Size) // which allows for inline arrays
	}
	return layout
}

func marshalledField(c *vm.Call, f *types.Field) nativeLayout {
	scalar := func(size int32, blittable bool) nativeLayout {
		return nativeLayout{size: int(size), align: int(size), blittable: blittable}
	}
	if _, custom := f.Owner.Module.Image.FieldMarshal(f.Token); custom {
		c.Throw("System.NotSupportedException", "ilk does not marshal '%s', which has a MarshalAs attribute.", f)
	}
	switch t, known := f.Type(), &c.Loader.Known; {
	case t == known.Boolean:
		return scalar(4, false)
	case t == known.Char && f.Owner.Flags&metadata.TypeStringFormatMask != metadata.TypeUnicodeClass:
		return scalar(1, false)
	case t == known.String || t.IsDelegate():
		return scalar(8, false)
	case t.Scalar() != abi.Void && !t.IsReference():
		return scalar(t.Scalar().Size(), true)
	default:
		layout := marshalled(c, t)
		layout.blittable = layout.blittable && t.IsValueType()
		return layout
	}
}

// exceptionForHResult picks among the exceptions that native code commonly reports.
func exceptionForHResult(c *vm.Call) {
	class := "System.Runtime.InteropServices.COMException"
	if known, ok := map[uint32]string{
		0x80004001: "NotImplemented", 0x80004002: "InvalidCast", 0x80004003: "NullReference",
		0x80070002: "IO.FileNotFound", 0x80070003: "IO.DirectoryNotFound", 0x80070005: "UnauthorizedAccess",
		0x8007000B: "BadImageFormat", 0x8007000E: "OutOfMemory", 0x80070057: "Argument", 0x80070216: "Arithmetic",
		0x80131500: "", 0x80131502: "ArgumentOutOfRange", 0x80131508: "IndexOutOfRange", 0x80131509: "InvalidOperation",
		0x80131515: "NotSupported", 0x80131516: "Overflow", 0x80131537: "Format", 0x80131620: "IO.IO",
	}[uint32(c.Int(0))]; ok {
		class = "System." + known + "Exception"
	}
	exception := c.NewException(class, "")
	setField(c.Runtime, exception, "_HResult", int32(c.Int(0)))
	c.Addr(2).Store(exception)
}
