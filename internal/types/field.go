package types

import (
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
)

// A Field is a field of an exact type. Its exported fields never change.
type Field struct {
	Owner *Type
	Name  string
	ID    int
	Token metadata.Token
	Flags metadata.FieldFlags

	threadStatic bool
	typ          atomic.Pointer[Type]
}

// field returns the field of t for one of its Field rows.
func (t *Type) field(rid uint32) *Field {
	slot := t.fields.at(uint32(t.fieldRows.Index(rid)), t.fieldRows.Len())
	if f := slot.Load(); f != nil {
		return f
	}
	row := t.Module.Image.Field(rid)
	f := &Field{Owner: t, Name: row.Name, Token: metadata.MakeToken(metadata.TableField, rid), Flags: row.Flags}
	f.threadStatic = f.IsStatic() && !f.IsLiteral() && f.HasAttribute("System", "ThreadStaticAttribute")
	l := t.Loader()
	l.mu.Lock()
	defer l.mu.Unlock()
	if slot.Load() == nil {
		l.numberField(f)
		slot.Store(f)
	}
	return slot.Load()
}

// Fields returns the fields that t declares, static ones too, in metadata order.
func (t *Type) Fields() []*Field {
	list := make([]*Field, 0, t.fieldRows.Len())
	for rid := range t.fieldRows.All() {
		list = append(list, t.field(rid))
	}
	return list
}

// Field returns the field with a name that t declares or inherits, or nil.
func (t *Type) Field(name string) *Field {
	for ; t != nil; t = t.Base() {
		for rid := range t.fieldRows.All() {
			if t.Module.Image.Field(rid).Name == name {
				return t.field(rid)
			}
		}
	}
	return nil
}

// On returns f as a member of owner, another instance of f's declaring type.
func (f *Field) On(owner *Type) *Field {
	if owner.Def != f.Owner.Def {
		return f
	}
	return owner.field(f.Token.RID())
}

// SignatureBlob returns f's signature in metadata.
func (f *Field) SignatureBlob() []byte { return f.Owner.Module.Image.Field(f.Token.RID()).Signature }

// Type returns the type of f's values.
func (f *Field) Type() *Type {
	if t := f.typ.Load(); t != nil {
		return t
	}
	p := f.Owner.Module.parser(f.SignatureBlob(), f.Owner.Context())
	p.FieldHeader()
	kind := peekScalar(p.SigReader)
	t := p.parse()
	// Layout has taken the signature's word for it.
	if kind == abi.Ref && !t.IsReference() && !f.IsStatic() {
		panic(t.loadError("the field '%s' declares it as a class", f.Name))
	}
	if t.element == metadata.ElemVoid {
		panic(f.Owner.loadError("its field '%s' has the type System.Void", f.Name))
	}
	return publish(&f.typ, t)
}

// Offset returns where an instance field lies: from the start of a struct's
// data, or from the address of an object.
func (f *Field) Offset() int32 {
	offset := f.Owner.layoutOf(0).offsets[f.Owner.fieldRows.Index(f.Token.RID())]
	if f.Owner.Kind != Struct {
		offset += abi.FieldsOffset
	}
	return offset
}

// Data returns the initial bytes of a field that HasRVA, or else nil. They last
// as long as the field's owner, so compiled code may hold their address.
func (f *Field) Data() []byte {
	img := f.Owner.Module.Image
	rva, ok := img.FieldRVA(f.Token.RID())
	if !ok {
		return nil
	}
	data, size := img.DataAt(rva), int(f.Type().Shape().Size)
	if len(data) >= size {
		return data[:size:size]
	}
	padded := f.Owner.Unit.Alloc(size, 2*wordBytes).Bytes(size) // the section goes on with zeros
	copy(padded, data)
	return padded
}

// IsStatic reports whether f belongs to its type, not to instances.
func (f *Field) IsStatic() bool { return f.Flags&metadata.FieldStatic != 0 }

// IsInitOnly reports whether only a constructor or initializer may set f.
func (f *Field) IsInitOnly() bool { return f.Flags&metadata.FieldInitOnly != 0 }

// IsLiteral reports whether f is a constant, which has no storage.
func (f *Field) IsLiteral() bool { return f.Flags&metadata.FieldLiteral != 0 }

// IsThreadStatic reports whether each thread has its own f.
func (f *Field) IsThreadStatic() bool { return f.threadStatic }

// HasRVA reports whether f's data is in the image.
func (f *Field) HasRVA() bool { return f.Flags&metadata.FieldHasRVA != 0 }

// HasAttribute reports whether f carries a custom attribute.
func (f *Field) HasAttribute(namespace, name string) bool {
	return f.Owner.Module.hasAttribute(f.Token, namespace, name)
}
