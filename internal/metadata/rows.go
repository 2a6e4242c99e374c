package metadata

import "fmt"

// A Module is the row that describes the image itself.
type Module struct {
	Name string
	Mvid [16]byte
}

// Module returns the image's module.
func (img *Image) Module() Module {
	r := img.row(TableModule, 1)
	return Module{r.string(1), img.GUIDAt(r.uint(2))}
}

// A TypeRef refers to a type by name.
type TypeRef struct {
	Scope           Token // a Module, ModuleRef, AssemblyRef, the enclosing TypeRef, or 0 for an exported type
	Name, Namespace string
}

// TypeRef returns a row of the TypeRef table.
func (img *Image) TypeRef(rid uint32) TypeRef {
	r := img.row(TableTypeRef, rid)
	return TypeRef{r.token(0, ResolutionScope), r.string(1), r.string(2)}
}

// A TypeDef defines a type. Row 1 is <Module>, which holds global members.
type TypeDef struct {
	Flags           TypeFlags
	Name, Namespace string
	Extends         Token // a TypeDef, TypeRef, TypeSpec or 0
}

// TypeDef returns a row of the TypeDef table.
func (img *Image) TypeDef(rid uint32) TypeDef {
	r := img.row(TableTypeDef, rid)
	return TypeDef{TypeFlags(r.uint(0)), r.string(1), r.string(2), r.token(3, TypeDefOrRef)}
}

// A Field defines a field.
type Field struct {
	Flags     FieldFlags
	Name      string
	Signature []byte
}

// Field returns a row of the Field table.
func (img *Image) Field(rid uint32) Field {
	r := img.row(TableField, rid)
	return Field{FieldFlags(r.uint(0)), r.string(1), r.blob(2)}
}

// FieldFlags returns Field(rid).Flags without decoding the rest of the row.
func (img *Image) FieldFlags(rid uint32) FieldFlags { return FieldFlags(img.Cell(TableField, rid, 0)) }

// FieldSignature returns Field(rid).Signature without decoding the rest of the row.
func (img *Image) FieldSignature(rid uint32) []byte { return img.row(TableField, rid).blob(2) }

// A MethodDef defines a method.
type MethodDef struct {
	RVA       uint32 // of the body, or 0
	ImplFlags ImplFlags
	Flags     MethodFlags
	Name      string
	Signature []byte
}

// MethodDef returns a row of the MethodDef table.
func (img *Image) MethodDef(rid uint32) MethodDef {
	r := img.row(TableMethodDef, rid)
	return MethodDef{r.uint(0), ImplFlags(r.uint(1)), MethodFlags(r.uint(2)), r.string(3), r.blob(4)}
}

// MethodFlags returns MethodDef(rid).Flags without decoding the rest of the row.
func (img *Image) MethodFlags(rid uint32) MethodFlags {
	return MethodFlags(img.Cell(TableMethodDef, rid, 2))
}

// MethodName returns MethodDef(rid).Name without decoding the rest of the row.
func (img *Image) MethodName(rid uint32) string { return img.row(TableMethodDef, rid).string(3) }

// MethodHasName reports whether MethodName(rid) is name, and is quicker about it.
func (img *Image) MethodHasName(rid uint32, name string) bool {
	start := uint64(img.Cell(TableMethodDef, rid, 3))
	end := start + uint64(len(name))
	if end >= uint64(len(img.strings)) {
		return img.dynamic != nil && img.MethodName(rid) == name
	}
	return img.strings[end] == 0 && string(img.strings[start:end]) == name
}

// A Param describes a parameter or a return value. Not every parameter has one.
type Param struct {
	Flags    ParamFlags
	Sequence uint16 // 0 for the return value, then from 1
	Name     string
}

// Param returns a row of the Param table.
func (img *Image) Param(rid uint32) Param {
	r := img.row(TableParam, rid)
	return Param{ParamFlags(r.uint(0)), uint16(r.uint(1)), r.string(2)}
}

// An InterfaceImpl says that a type implements an interface.
type InterfaceImpl struct {
	Class     uint32 // a TypeDef row
	Interface Token
}

// InterfaceImpl returns a row of the InterfaceImpl table.
func (img *Image) InterfaceImpl(rid uint32) InterfaceImpl {
	r := img.row(TableInterfaceImpl, rid)
	return InterfaceImpl{r.index(0, TableTypeDef), r.token(1, TypeDefOrRef)}
}

// A MemberRef refers to a field or method by name and signature.
type MemberRef struct {
	Parent    Token // a type, a ModuleRef, or the MethodDef of a vararg call
	Name      string
	Signature []byte
}

// IsField reports whether m refers to a field rather than a method.
func (m MemberRef) IsField() bool {
	return len(m.Signature) > 0 && CallConv(m.Signature[0]).Kind() == CallField
}

// MemberRef returns a row of the MemberRef table.
func (img *Image) MemberRef(rid uint32) MemberRef {
	r := img.row(TableMemberRef, rid)
	return MemberRef{r.token(0, MemberRefParent), r.string(1), r.blob(2)}
}

// A Constant is the value of a literal field, or the default of a parameter or property.
type Constant struct {
	Type   ElementType // ElemClass for null
	Parent Token
	Value  []byte // little-endian; UTF-16 for a string
}

// Constant returns a row of the Constant table. Value is long enough for Type.
func (img *Image) Constant(rid uint32) Constant {
	r := img.row(TableConstant, rid)
	c := Constant{ElementType(r.uint(0)), r.token(1, HasConstant), r.blob(2)}
	if len(c.Value) < c.Type.FixedSize() {
		img.Failf("constant %d is truncated", rid)
	}
	return c
}

// A CustomAttribute attaches an attribute to a row.
type CustomAttribute struct {
	Parent      Token
	Constructor Token // a MethodDef or MemberRef
	Value       []byte
}

// CustomAttribute returns a row of the CustomAttribute table.
func (img *Image) CustomAttribute(rid uint32) CustomAttribute {
	r := img.row(TableCustomAttribute, rid)
	return CustomAttribute{r.token(0, HasCustomAttribute), r.token(1, CustomAttributeType), r.blob(2)}
}

// A DeclSecurity attaches a permission set to a type, method or assembly.
type DeclSecurity struct {
	Action        uint16
	Parent        Token
	PermissionSet []byte
}

// DeclSecurity returns a row of the DeclSecurity table.
func (img *Image) DeclSecurity(rid uint32) DeclSecurity {
	r := img.row(TableDeclSecurity, rid)
	return DeclSecurity{uint16(r.uint(0)), r.token(1, HasDeclSecurity), r.blob(2)}
}

// StandAloneSig returns the signature of a method's locals or of a calli.
func (img *Image) StandAloneSig(rid uint32) []byte { return img.row(TableStandAloneSig, rid).blob(0) }

// An Event defines an event.
type Event struct {
	Flags MemberFlags
	Name  string
	Type  Token
}

// Event returns a row of the Event table.
func (img *Image) Event(rid uint32) Event {
	r := img.row(TableEvent, rid)
	return Event{MemberFlags(r.uint(0)), r.string(1), r.token(2, TypeDefOrRef)}
}

// A Property defines a property.
type Property struct {
	Flags     MemberFlags
	Name      string
	Signature []byte
}

// Property returns a row of the Property table.
func (img *Image) Property(rid uint32) Property {
	r := img.row(TableProperty, rid)
	return Property{MemberFlags(r.uint(0)), r.string(1), r.blob(2)}
}

// A MethodSemantics makes a method an accessor of a property or event.
type MethodSemantics struct {
	Semantics   Semantics
	Method      uint32 // a MethodDef row
	Association Token
}

// MethodSemantics returns a row of the MethodSemantics table.
func (img *Image) MethodSemantics(rid uint32) MethodSemantics {
	r := img.row(TableMethodSemantics, rid)
	return MethodSemantics{Semantics(r.uint(0)), r.index(1, TableMethodDef), r.token(2, HasSemantics)}
}

// A MethodImpl says that, in Class, Body overrides Declaration.
type MethodImpl struct {
	Class             uint32 // a TypeDef row
	Body, Declaration Token  // each a MethodDef or MemberRef
}

// MethodImpl returns a row of the MethodImpl table.
func (img *Image) MethodImpl(rid uint32) MethodImpl {
	r := img.row(TableMethodImpl, rid)
	return MethodImpl{r.index(0, TableTypeDef), r.token(1, MethodDefOrRef), r.token(2, MethodDefOrRef)}
}

// ModuleRef returns the name of a referenced module or native library.
func (img *Image) ModuleRef(rid uint32) string { return img.row(TableModuleRef, rid).string(0) }

// TypeSpec returns the signature of a constructed type.
func (img *Image) TypeSpec(rid uint32) []byte { return img.row(TableTypeSpec, rid).blob(0) }

// An ImplMap binds a method to a function of a native library.
type ImplMap struct {
	Flags   PInvokeFlags
	Member  Token
	Name    string // the function
	Library string
}

// ImplMap returns a row of the ImplMap table.
func (img *Image) ImplMap(rid uint32) ImplMap {
	r := img.row(TableImplMap, rid)
	return ImplMap{PInvokeFlags(r.uint(0)), r.token(1, MemberForwarded), r.string(2), img.ModuleRef(r.uint(3))}
}

// A Version is an assembly's version.
type Version struct{ Major, Minor, Build, Revision uint16 }

// String returns the version in dotted form.
func (v Version) String() string {
	return fmt.Sprintf("%d.%d.%d.%d", v.Major, v.Minor, v.Build, v.Revision)
}

// An Assembly is an assembly's identity.
type Assembly struct {
	HashAlgorithm uint32
	Version       Version
	Flags         AssemblyFlags
	PublicKey     []byte
	Name, Culture string
}

// Assembly returns the image's identity. It reports false for a module with no manifest.
func (img *Image) Assembly() (Assembly, bool) {
	if img.Rows(TableAssembly) == 0 {
		return Assembly{}, false
	}
	r := img.row(TableAssembly, 1)
	return Assembly{r.uint(0), r.version(1), AssemblyFlags(r.uint(5)), r.blob(6), r.string(7), r.string(8)}, true
}

// An AssemblyRef refers to another assembly.
type AssemblyRef struct {
	Version          Version
	Flags            AssemblyFlags
	PublicKeyOrToken []byte // a whole key if Flags has AssemblyPublicKey
	Name, Culture    string
	Hash             []byte
}

// AssemblyRef returns a row of the AssemblyRef table.
func (img *Image) AssemblyRef(rid uint32) AssemblyRef {
	r := img.row(TableAssemblyRef, rid)
	return AssemblyRef{r.version(0), AssemblyFlags(r.uint(4)), r.blob(5), r.string(6), r.string(7), r.blob(8)}
}

// A File is another file of the same assembly.
type File struct {
	Flags uint32 // FileNoMetadata or 0
	Name  string
	Hash  []byte
}

// File returns a row of the File table.
func (img *Image) File(rid uint32) File {
	r := img.row(TableFile, rid)
	return File{r.uint(0), r.string(1), r.blob(2)}
}

// An ExportedType is a type that this assembly forwards, or defines in another file.
type ExportedType struct {
	Flags           TypeFlags
	TypeDefID       uint32
	Name, Namespace string
	Implementation  Token // a File, an AssemblyRef or the enclosing ExportedType
}

// ExportedType returns a row of the ExportedType table.
func (img *Image) ExportedType(rid uint32) ExportedType {
	r := img.row(TableExportedType, rid)
	return ExportedType{TypeFlags(r.uint(0)), r.uint(1), r.string(2), r.string(3), r.token(4, Implementation)}
}

// A ManifestResource is a named resource.
type ManifestResource struct {
	Offset         uint32 // for ResourceData, if Implementation is 0
	Flags          uint32 // ResourcePublic or ResourcePrivate
	Name           string
	Implementation Token // a File, an AssemblyRef, or 0 if embedded
}

// ManifestResource returns a row of the ManifestResource table.
func (img *Image) ManifestResource(rid uint32) ManifestResource {
	r := img.row(TableManifestResource, rid)
	return ManifestResource{r.uint(0), r.uint(1), r.string(2), r.token(3, Implementation)}
}

// A GenericParam is a type parameter of a type or method.
type GenericParam struct {
	Number uint16
	Flags  GenericParamFlags
	Owner  Token
	Name   string
}

// GenericParam returns a row of the GenericParam table.
func (img *Image) GenericParam(rid uint32) GenericParam {
	r := img.row(TableGenericParam, rid)
	return GenericParam{uint16(r.uint(0)), GenericParamFlags(r.uint(1)), r.token(2, TypeOrMethodDef), r.string(3)}
}

// A MethodSpec instantiates a generic method.
type MethodSpec struct {
	Method        Token  // a MethodDef or MemberRef
	Instantiation []byte // CallGenericInst, a count, then the type arguments
}

// MethodSpec returns a row of the MethodSpec table.
func (img *Image) MethodSpec(rid uint32) MethodSpec {
	r := img.row(TableMethodSpec, rid)
	return MethodSpec{r.token(0, MethodDefOrRef), r.blob(1)}
}

// A GenericParamConstraint requires a type argument to derive from or implement a type.
type GenericParamConstraint struct {
	Owner      uint32 // a GenericParam row
	Constraint Token
}

// GenericParamConstraint returns a row of the GenericParamConstraint table.
func (img *Image) GenericParamConstraint(rid uint32) GenericParamConstraint {
	r := img.row(TableGenericParamConstraint, rid)
	return GenericParamConstraint{r.index(0, TableGenericParam), r.token(1, TypeDefOrRef)}
}
