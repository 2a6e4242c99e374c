package types

import (
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
)

// Kind is the broad class of a Type.
type Kind uint8

// The kinds of Type.
const (
	Class Kind = iota
	Interface
	Struct // primitives, enums and void too
	Vector // one dimension, counted from zero
	Array
	Pointer
	ByRef
	FuncPtr
	TypeVar
	MethodVar
)

// A Type is a loaded type. Its exported fields never change.
type Type struct {
	Kind                                 Kind
	element                              metadata.ElementType
	open, enum, nullable, variant, vague bool // a vague one is or mentions a stand-in
	paramFlags                           metadata.GenericParamFlags
	nesting                              int16 // how deeply Args and Elem go

	Flags              metadata.TypeFlags
	Token              metadata.Token // a TypeDef or GenericParam; 0 for arrays and pointers
	depth              atomic.Int32   // Depth()+1, once base is set
	checked, validated atomic.Bool

	Module *Module // the element's, for arrays and pointers
	Unit   *link.Unit
	ID     int

	// Def is the definition of a Class, Interface or Struct: the type itself,
	// unless it is a generic instance. It is nil for the other kinds.
	Def *Type
	// Args are the type arguments. A generic definition's are its own parameters.
	Args  []*Type
	Elem  *Type      // of a Vector, Array, Pointer or ByRef
	Rank  int        // of a Vector or Array
	Index int        // of a TypeVar, a MethodVar or a stand-in
	Sig   *Signature // of a FuncPtr

	base          atomic.Pointer[Type]
	handle        atomic.Uintptr
	family        *family // made at its first use
	vector, byRef atomic.Pointer[Type]
	layout        atomic.Pointer[layout]
	interfaces    atomic.Pointer[[]*Type]
	arrayMethods  atomic.Pointer[[]*Method]
	methods       slots[Method]
	fields        slots[Field]
	*shared
}

// shared is what the instances of a definition have in common.
type shared struct {
	Namespace, Name string // of the definition or type parameter

	methodRows, fieldRows metadata.Range
	extends               metadata.Token

	traits        atomic.Pointer[traits]
	vtable        atomic.Pointer[vtable]
	overrides     atomic.Pointer[[]override]
	interfaceDefs atomic.Pointer[[]*Type]
	// usualLayout is that of the instances whose arguments are all references.
	usualLayout atomic.Pointer[layout]
}

// noMembers serves the types that have no name.
var noMembers = new(shared)

// elements describes the types that have an element type of their own.
var elements = [...]struct {
	name, short string
	scalar      abi.Kind
}{
	metadata.ElemVoid:       {"Void", "void", abi.Void},
	metadata.ElemBoolean:    {"Boolean", "bool", abi.U8},
	metadata.ElemChar:       {"Char", "char", abi.U16},
	metadata.ElemI1:         {"SByte", "sbyte", abi.I8},
	metadata.ElemU1:         {"Byte", "byte", abi.U8},
	metadata.ElemI2:         {"Int16", "short", abi.I16},
	metadata.ElemU2:         {"UInt16", "ushort", abi.U16},
	metadata.ElemI4:         {"Int32", "int", abi.I32},
	metadata.ElemU4:         {"UInt32", "uint", abi.I32},
	metadata.ElemI8:         {"Int64", "long", abi.I64},
	metadata.ElemU8:         {"UInt64", "ulong", abi.I64},
	metadata.ElemR4:         {"Single", "float", abi.F32},
	metadata.ElemR8:         {"Double", "double", abi.F64},
	metadata.ElemI:          {"IntPtr", "nint", abi.I64},
	metadata.ElemU:          {"UIntPtr", "nuint", abi.I64},
	metadata.ElemString:     {"String", "", abi.Ref},
	metadata.ElemObject:     {"Object", "", abi.Ref},
	metadata.ElemTypedByRef: {"TypedReference", "", abi.Void},
	metadata.ElemClass:      {scalar: abi.Ref},
	metadata.ElemSZArray:    {scalar: abi.Ref},
	metadata.ElemArray:      {scalar: abi.Ref},
	metadata.ElemPtr:        {scalar: abi.I64},
	metadata.ElemFnPtr:      {scalar: abi.I64},
	metadata.ElemByRef:      {scalar: abi.ByRef},
	// Open types are laid out as if their arguments were classes.
	metadata.ElemVar:  {scalar: abi.Ref},
	metadata.ElemMVar: {scalar: abi.Ref},
}

func (m *Module) newDefinition(tok metadata.Token) *Type {
	img := m.Image
	row := img.TypeDef(tok.RID())
	t := &Type{
		Flags: row.Flags, Token: tok, Module: m, Unit: m.Unit, element: metadata.ElemClass,
		shared: &shared{Namespace: row.Namespace, Name: row.Name, methodRows: img.Methods(tok.RID()), fieldRows: img.Fields(tok.RID()), extends: row.Extends},
	}
	t.Def, t.Args = t, m.newParams(tok, TypeVar, metadata.ElemVar)
	t.open = t.Args != nil
	for _, param := range t.Args {
		t.variant = t.variant || param.paramFlags&metadata.GenericVarianceMask != 0
	}
	system := m == m.Loader.Core && t.Namespace == "System"
	if row.Flags&metadata.TypeInterface != 0 {
		t.Kind = Interface
	} else if t.enum = m.namesCore(row.Extends, "Enum"); t.enum || m.namesCore(row.Extends, "ValueType") && (!system || t.Name != "Enum") {
		t.Kind, t.element = Struct, metadata.ElemValueType
	}
	if system {
		t.nullable = t.Name == "Nullable`1"
		for e := range elements {
			if elements[e].name == t.Name {
				t.element = metadata.ElementType(e)
			}
		}
	}
	return t
}

// namesCore reports whether tok names the core library's System.name.
func (m *Module) namesCore(tok metadata.Token, name string) bool {
	if tok.IsNil() || tok.Table() == metadata.TableTypeSpec {
		return false
	}
	if ns, n := m.Image.TypeName(tok); n != name || ns != "System" {
		return false
	}
	// The definition is not loaded, for it may be the very one that is being loaded.
	for range maxIndirections {
		switch tok.Table() {
		case metadata.TableTypeRef:
			m = m.scope(m.Image.TypeRef(tok.RID()).Scope)
		case metadata.TableExportedType:
			m = m.scope(m.Image.ExportedType(tok.RID()).Implementation)
		default:
			return m == m.Loader.Core
		}
		tok = m.Image.FindType("System", name)
	}
	return false
}

func (m *Module) newParams(owner metadata.Token, kind Kind, element metadata.ElementType) []*Type {
	var params []*Type
	for rid := range m.Image.GenericParams(owner).All() {
		row := m.Image.GenericParam(rid)
		params = append(params, &Type{
			Kind: kind, Flags: metadata.TypePublic, Token: metadata.MakeToken(metadata.TableGenericParam, rid), Module: m, Unit: m.Unit,
			Index: len(params), element: element, paramFlags: row.Flags, open: true, shared: &shared{Name: row.Name},
		})
	}
	return params
}

// Loader returns the loader that t belongs to.
func (t *Type) Loader() *Loader { return t.Module.Loader }

// Context returns the context in which t's members are read.
func (t *Type) Context() Context { return Context{TypeArgs: t.Args} }

// Element returns the element type that stands for t. It is ElemClass or
// ElemValueType for a generic instance, and ElemValueType for an enum.
func (t *Type) Element() metadata.ElementType { return t.element }

// Underlying returns an enum's primitive type, or else t.
func (t *Type) Underlying() *Type {
	if !t.enum {
		return t
	}
	return t.Def.traitsOf().underlying
}

// Scalar returns the machine type of a variable of type t, or abi.Void for a
// struct that is neither a primitive nor an enum.
func (t *Type) Scalar() abi.Kind { return elements[t.Underlying().element].scalar }

// IsValueType reports whether t is a struct, primitive or enum.
func (t *Type) IsValueType() bool { return t.Kind == Struct }

// IsReference reports whether a variable of type t holds an object reference.
func (t *Type) IsReference() bool { return t.Kind == Class || t.Kind == Interface || t.IsArray() }

// IsArray reports whether t is a Vector or an Array.
func (t *Type) IsArray() bool { return t.Kind == Vector || t.Kind == Array }

// IsVariable reports whether t is a type parameter.
func (t *Type) IsVariable() bool { return t.Kind == TypeVar || t.Kind == MethodVar }

// IsEnum reports whether t derives from System.Enum.
func (t *Type) IsEnum() bool { return t.enum }

// IsPrimitive reports whether t is bool, char or a built-in number.
func (t *Type) IsPrimitive() bool {
	return t.Kind == Struct && elements[t.element].scalar != abi.Void
}

// IsInterface reports whether t is an interface.
func (t *Type) IsInterface() bool { return t.Kind == Interface }

// IsSealed reports whether nothing may derive from t.
func (t *Type) IsSealed() bool { return t.Flags&metadata.TypeSealed != 0 || t.Kind == Struct }

// IsAbstract reports whether t can have no instances of its own.
func (t *Type) IsAbstract() bool { return t.Flags&(metadata.TypeAbstract|metadata.TypeInterface) != 0 }

// IsDelegate reports whether t derives from System.MulticastDelegate.
func (t *Type) IsDelegate() bool {
	return t.Kind == Class && t.Depth() == 3 && t.Base().IsCore("System", "MulticastDelegate")
}

// IsCore reports whether t is, or instantiates, a named type of the core library.
func (t *Type) IsCore(namespace, name string) bool {
	return t.Name == name && t.Namespace == namespace && t.Def != nil && t.Module == t.Loader().Core
}

// IsSpan reports whether t is a Span or a ReadOnlySpan.
func (t *Type) IsSpan() bool {
	return t.IsCore("System", "Span`1") || t.IsCore("System", "ReadOnlySpan`1")
}

// IsByRefLike reports whether t is a struct that may live only on the stack.
func (t *Type) IsByRefLike() bool { return t.Kind == Struct && t.Def.traitsOf().byRefLike }

// IsOpen reports whether t is or mentions a type parameter.
func (t *Type) IsOpen() bool { return t.open }

// IsGenericDefinition reports whether t is a generic type without arguments.
func (t *Type) IsGenericDefinition() bool { return t.Def == t && t.Args != nil }

// HasVariance reports whether t has a covariant or contravariant parameter.
func (t *Type) HasVariance() bool { return t.variant }

// NullableOf returns the T of Nullable<T>, or nil for any other type.
func (t *Type) NullableOf() *Type {
	if !t.nullable {
		return nil
	}
	return t.Args[0]
}

// BeforeFieldInit reports whether only static fields need t to be initialized.
func (t *Type) BeforeFieldInit() bool { return t.Flags&metadata.TypeBeforeFieldInit != 0 }

// HasAttribute reports whether t's definition carries a custom attribute.
func (t *Type) HasAttribute(namespace, name string) bool {
	return t.Module.hasAttribute(t.Token, namespace, name)
}

func (m *Module) hasAttribute(tok metadata.Token, namespace, name string) bool {
	if tok.IsNil() {
		return false
	}
	_, ok := m.Image.FindAttribute(tok, namespace, name)
	return ok
}

// Enclosing returns the definition that t is nested in, or nil.
func (t *Type) Enclosing() *Type {
	if t.Def == nil || t.Flags&metadata.TypeVisibilityMask < metadata.TypeNestedPublic {
		return nil
	}
	if outer := t.Module.Image.Enclosing(t.Token); outer != 0 {
		return t.Module.typeDef(outer)
	}
	return nil
}
