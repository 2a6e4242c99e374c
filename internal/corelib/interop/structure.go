package interop

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// An operation has the values of the library's MarshalOperation.
type operation int

const (
	toNative operation = iota
	toManaged
	release // what toNative allocated; there is no managed value
)

// A form is how C holds a managed value.
type form struct {
	size, align int
	blittable   bool // the bytes are the same on both sides
	// convert may allocate. The value is at managed, which may be in the heap, and its form at raw.
	convert func(t *vm.Thread, op operation, managed, raw native.Addr)
}

// A structure is the form of a type's fields.
type structure struct {
	form
	members []member
}

type member struct {
	form
	field         *types.Field
	managedOffset int // from the first field's place
	offset        int
}

func hasLayout(t *types.Type) bool {
	return t.Def != nil && t.Flags&metadata.TypeLayoutMask != metadata.TypeAutoLayout
}

func structureOf(t *vm.Thread, class *types.Type) *structure {
	return layouter{Thread: t}.structure(class)
}

// A layouter finds forms. It throws TypeLoadException for a field that has none.
type layouter struct {
	*vm.Thread
	depth int
}

func (l layouter) structure(class *types.Type) *structure {
	cache := &vm.State[state](l.Runtime).structures
	s, ok := cache.Load(class)
	if !ok {
		if l.depth++; l.depth > types.MaxDepth {
			l.Throw("System.TypeLoadException", "Cannot marshal type '%s', which contains itself.", class.FullName())
		}
		s, _ = cache.LoadOrStore(class, l.layOut(class))
	}
	return s.(*structure)
}

func (l layouter) layOut(class *types.Type) *structure {
	s, start := &structure{form: form{align: 1, blittable: true}}, int32(0)
	if class.IsReference() {
		if start = abi.FieldsOffset; class.Base() != l.Loader.Known.Object {
			base := l.structure(class.Base())
			s.form, s.members = base.form, append(s.members, base.members...)
		}
	}
	img, inherited := class.Module.Image, s.size
	declared, _ := img.ClassLayout(class.Token.RID())
	for _, f := range class.Fields() {
		if f.IsStatic() {
			continue
		}
		m := member{form: l.field(f), field: f, managedOffset: int(f.Offset() - start)}
		if class.IsInlineArray() {
			stride := int(f.Type().Shape().Size)
			m.form = repeated(m.form, stride, int(class.Shape().Size)/stride)
		}
		if declared.PackingSize != 0 {
			m.align = min(m.align, int(declared.PackingSize))
		}
		m.offset = native.AlignUp(s.size, m.align)
		if explicit, ok := img.FieldOffset(f.Token.RID()); ok {
			m.offset = inherited + int(explicit)
		}
		s.members = append(s.members, m)
		s.size, s.align = max(s.size, m.offset+m.size), max(s.align, m.align)
		s.blittable = s.blittable && m.blittable && m.offset == m.managedOffset
	}
	s.size, s.convert = max(native.AlignUp(s.size, s.align), inherited+int(declared.ClassSize), 1), s.convertMembers
	if s.blittable && class.IsValueType() && class != l.Loader.Known.Void {
		s.form = copied(int(class.Shape().Size), s.align)
	}
	return s
}

func (s *structure) convertMembers(t *vm.Thread, op operation, managed, raw native.Addr) {
	t.KeepByRef(&managed)
	for _, m := range s.members {
		m.convert(t, op, managed.Add(m.managedOffset), raw.Add(m.offset))
	}
}

// The values of UnmanagedType that change a form.
const (
	asDefault    = 0
	asBool       = 0x02
	asI1         = 0x03
	asU1         = 0x04
	asBSTR       = 0x13
	asLPStr      = 0x14
	asLPWStr     = 0x15
	asLPTStr     = 0x16
	asByValTStr  = 0x17
	asByValArray = 0x1E
	asLPUTF8Str  = 0x30
)

// A marshalAs is a field's MarshalAsAttribute.
type marshalAs struct{ kind, count, element int }

func marshalAsOf(f *types.Field) (as marshalAs) {
	img := f.Owner.Module.Image
	blob, _ := img.FieldMarshal(f.Token)
	r := img.Sig(blob)
	for _, part := range []*int{&as.kind, &as.count, &as.element} {
		if r.Len() > 0 {
			*part = int(r.Uint())
		}
		if as.kind != asByValTStr && as.kind != asByValArray {
			break
		}
	}
	return as
}

func (l layouter) field(f *types.Field) form {
	wide := f.Owner.Flags&metadata.TypeStringFormatMask == metadata.TypeUnicodeClass
	result := l.formOf(f.Type(), marshalAsOf(f), wide)
	if result.convert == nil {
		l.Throw("System.TypeLoadException", "Cannot marshal field '%s' of type '%s': There is no marshaling support for this type.", f.Name, f.Owner.Name)
	}
	return result
}

// formOf returns the zero form if there is none.
func (l layouter) formOf(class *types.Type, as marshalAs, wide bool) form {
	narrow := as.kind == asI1 || as.kind == asU1
	switch known := &l.Loader.Known; {
	case class == known.Boolean && narrow:
		return boolean(1)
	case class == known.Boolean && (as.kind == asDefault || as.kind == asBool):
		return boolean(4)
	case class == known.Char && (narrow || as.kind == asDefault && !wide):
		return narrowChar()
	case class.IsCore("System", "DateTime"):
		return date(class)
	case class == known.String:
		return text(as, wide)
	case class.Kind == types.Vector && as.kind == asByValArray:
		if element := l.formOf(class.Elem, marshalAs{kind: as.element}, wide); element.convert != nil {
			return inlineArray(class, element, as.count)
		}
	case class.IsDelegate():
		return functionPointer(class)
	case class.IsReference() && hasLayout(class):
		return inlineObject(class, l.structure(class).form)
	case class.IsReference() || class == known.Boolean:
	case class.Scalar() != abi.Void:
		return copied(int(class.Scalar().Size()), int(class.Scalar().Size()))
	case hasLayout(class):
		return l.structure(class).form
	}
	return form{}
}
