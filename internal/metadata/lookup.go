package metadata

import "slices"

// Fields returns the Field rows of a type.
func (img *Image) Fields(typeDef uint32) Range {
	return img.row(TableTypeDef, typeDef).list(4, TableField)
}

// Methods returns the MethodDef rows of a type.
func (img *Image) Methods(typeDef uint32) Range {
	return img.row(TableTypeDef, typeDef).list(5, TableMethodDef)
}

// Params returns the Param rows of a method.
func (img *Image) Params(method uint32) Range {
	return img.row(TableMethodDef, method).list(5, TableParam)
}

// Properties returns the Property rows of a type.
func (img *Image) Properties(typeDef uint32) Range {
	return img.mapped(TablePropertyMap, typeDef, TableProperty)
}

// Events returns the Event rows of a type.
func (img *Image) Events(typeDef uint32) Range { return img.mapped(TableEventMap, typeDef, TableEvent) }

// mapped scans PropertyMap or EventMap, which need not be sorted.
func (img *Image) mapped(maps Table, typeDef uint32, members Table) Range {
	if img.dynamic != nil {
		return img.dynamic.list(members, typeDef)
	}
	tab := &img.tables[maps]
	for rid := uint32(1); rid <= tab.rows; rid++ {
		if tab.cell(rid, 0) == typeDef {
			return img.row(maps, rid).list(1, members)
		}
	}
	return Range{}
}

// FieldOwner returns the TypeDef row that declares a field.
func (img *Image) FieldOwner(field uint32) uint32 {
	return img.owner(TableTypeDef, 4, TableField, field)
}

// MethodOwner returns the TypeDef row that declares a method.
func (img *Image) MethodOwner(method uint32) uint32 {
	return img.owner(TableTypeDef, 5, TableMethodDef, method)
}

// ParamOwner returns the MethodDef row that a Param row belongs to.
func (img *Image) ParamOwner(param uint32) uint32 {
	return img.owner(TableMethodDef, 5, TableParam, param)
}

// PropertyOwner returns the TypeDef row that declares a property.
func (img *Image) PropertyOwner(property uint32) uint32 {
	return img.mappedOwner(TablePropertyMap, TableProperty, property)
}

// EventOwner returns the TypeDef row that declares an event.
func (img *Image) EventOwner(event uint32) uint32 {
	return img.mappedOwner(TableEventMap, TableEvent, event)
}

func (img *Image) mappedOwner(maps, members Table, member uint32) uint32 {
	if img.dynamic != nil {
		return img.dynamic.row(members, member).owner
	}
	return img.row(maps, img.owner(maps, 1, members, member)).index(0, TableTypeDef)
}

// owner returns the row of owners whose list holds the member.
func (img *Image) owner(owners Table, column int, members Table, member uint32) uint32 {
	if img.dynamic != nil {
		return img.dynamic.row(members, member).owner
	}
	tab := &img.tables[owners]
	low, high := uint32(0), tab.rows
	for low < high {
		// Subtracting 1 orders a start of 0 last, as row.list does.
		if mid := (low + high + 1) / 2; tab.cell(mid, column)-1 < member {
			low = mid
		} else {
			high = mid - 1
		}
	}
	if low == 0 || !img.row(owners, low).list(column, members).Contains(member) {
		img.Failf("row %d of table %v does not exist or has no owner", member, members)
	}
	return low
}

// keyed returns the rows of a sorted table whose key column holds key.
func (img *Image) keyed(t Table, key uint32) Range {
	if img.dynamic != nil {
		return img.dynamic.list(t, key)
	}
	tab, column := &img.tables[t], Schema[t].Key
	first := tab.firstAtLeast(column, key)
	end := first
	for end <= tab.rows && tab.cell(end, column) == key {
		end++
	}
	return Range{First: first, End: end}
}

// attached is keyed for a table whose key is a coded index.
func (img *Image) attached(t Table, parent Token) Range {
	schema := &Schema[t]
	key, ok := schema.Columns[schema.Key].Coded.Encode(parent)
	if !ok || key == 0 {
		return Range{}
	}
	return img.keyed(t, key)
}

// InterfaceImpls returns the InterfaceImpl rows of a type.
func (img *Image) InterfaceImpls(typeDef uint32) Range { return img.keyed(TableInterfaceImpl, typeDef) }

// MethodImpls returns the MethodImpl rows of a type.
func (img *Image) MethodImpls(typeDef uint32) Range { return img.keyed(TableMethodImpl, typeDef) }

// GenericParams returns the GenericParam rows of a TypeDef or MethodDef, in order.
func (img *Image) GenericParams(owner Token) Range { return img.attached(TableGenericParam, owner) }

// Constraints returns the GenericParamConstraint rows of a GenericParam row.
func (img *Image) Constraints(genericParam uint32) Range {
	return img.keyed(TableGenericParamConstraint, genericParam)
}

// Accessors returns the MethodSemantics rows of a Property or Event.
func (img *Image) Accessors(member Token) Range { return img.attached(TableMethodSemantics, member) }

// PermissionSets returns the DeclSecurity rows of a TypeDef, MethodDef or Assembly.
func (img *Image) PermissionSets(parent Token) Range { return img.attached(TableDeclSecurity, parent) }

// CustomAttributes returns the CustomAttribute rows of any token.
func (img *Image) CustomAttributes(parent Token) Range {
	return img.attached(TableCustomAttribute, parent)
}

// AttributeType returns the TypeDef, TypeRef or TypeSpec of a CustomAttribute row.
func (img *Image) AttributeType(attribute uint32) Token {
	return img.ConstructedType(img.row(TableCustomAttribute, attribute).token(1, CustomAttributeType))
}

// ConstructedType returns the type of a constructor's MethodDef or MemberRef.
func (img *Image) ConstructedType(ctor Token) Token {
	if ctor.Table() == TableMethodDef {
		return MakeToken(TableTypeDef, img.MethodOwner(ctor.RID()))
	}
	return img.row(TableMemberRef, ctor.RID()).token(0, MemberRefParent)
}

// AttributeName returns the name of the type of a CustomAttribute row.
func (img *Image) AttributeName(attribute uint32) (namespace, name string) {
	return img.TypeName(img.AttributeType(attribute))
}

// FindAttribute returns the first attribute of parent whose type has the given name.
func (img *Image) FindAttribute(parent Token, namespace, name string) (CustomAttribute, bool) {
	for rid := range img.CustomAttributes(parent).All() {
		if ns, n := img.AttributeName(rid); n == name && ns == namespace {
			return img.CustomAttribute(rid), true
		}
	}
	return CustomAttribute{}, false
}

// Arguments returns a cursor at the first argument of one of the image's attributes.
func (img *Image) Arguments(attribute CustomAttribute) *SigReader {
	r := img.Sig(attribute.Value)
	r.Uint16() // the prolog
	return &r
}

// TypeName returns the name of a TypeDef, TypeRef or ExportedType, or of the generic type that a
// TypeSpec instantiates. For any other token it returns empty strings.
func (img *Image) TypeName(tok Token) (namespace, name string) {
	if tok.Table() == TableTypeSpec {
		sig := img.Sig(img.TypeSpec(tok.RID()))
		if sig.Elem() != ElemGenericInst {
			return "", ""
		}
		sig.Elem()
		tok = sig.Token()
	}
	switch t := tok.Table(); t {
	case TableTypeDef, TableTypeRef:
		r := img.row(t, tok.RID())
		return r.string(2), r.string(1)
	case TableExportedType:
		r := img.row(t, tok.RID())
		return r.string(3), r.string(2)
	}
	return "", ""
}

// A ClassLayout is the explicit packing and size of a type; 0 means the default.
type ClassLayout struct {
	PackingSize uint16
	ClassSize   uint32
}

// ClassLayout returns the explicit layout of a type, if it has one.
func (img *Image) ClassLayout(typeDef uint32) (ClassLayout, bool) {
	rows := img.keyed(TableClassLayout, typeDef)
	if rows.Len() == 0 {
		return ClassLayout{}, false
	}
	r := img.row(TableClassLayout, rows.At(0))
	return ClassLayout{uint16(r.uint(0)), r.uint(1)}, true
}

// FieldOffset returns the explicit offset of a field, if it has one.
func (img *Image) FieldOffset(field uint32) (uint32, bool) {
	return img.fieldValue(TableFieldLayout, field)
}

// FieldRVA returns the address of a field's initial data, if it has any.
func (img *Image) FieldRVA(field uint32) (uint32, bool) { return img.fieldValue(TableFieldRVA, field) }

func (img *Image) fieldValue(t Table, field uint32) (uint32, bool) {
	rows := img.keyed(t, field)
	if rows.Len() == 0 {
		return 0, false
	}
	return img.Cell(t, rows.At(0), 0), true
}

// ConstantOf returns the constant of a Field, Param or Property, if it has one.
func (img *Image) ConstantOf(parent Token) (Constant, bool) {
	rows := img.attached(TableConstant, parent)
	if rows.Len() == 0 {
		return Constant{}, false
	}
	return img.Constant(rows.At(0)), true
}

// ImplMapOf returns the native binding of a MethodDef, if it has one.
func (img *Image) ImplMapOf(member Token) (ImplMap, bool) {
	rows := img.attached(TableImplMap, member)
	if rows.Len() == 0 {
		return ImplMap{}, false
	}
	return img.ImplMap(rows.At(0)), true
}

// FieldMarshal returns the marshalling descriptor of a Field or Param, if it has one.
func (img *Image) FieldMarshal(parent Token) ([]byte, bool) {
	rows := img.attached(TableFieldMarshal, parent)
	if rows.Len() == 0 {
		return nil, false
	}
	return img.row(TableFieldMarshal, rows.At(0)).blob(1), true
}

// EnclosingClass returns the TypeDef row that a type is nested in, or 0.
// In a damaged image the chain of enclosing classes may be a cycle.
func (img *Image) EnclosingClass(typeDef uint32) uint32 {
	rows := img.keyed(TableNestedClass, typeDef)
	if rows.Len() == 0 {
		return 0
	}
	return img.row(TableNestedClass, rows.At(0)).index(1, TableTypeDef)
}

// NestedClasses returns the TypeDef rows nested directly in a type. It scans a table and allocates.
func (img *Image) NestedClasses(typeDef uint32) []uint32 {
	if img.dynamic != nil {
		return slices.Collect(img.dynamic.list(TableTypeDef, typeDef).All())
	}
	var nested []uint32
	for rid := range img.AllRows(TableNestedClass).All() {
		if r := img.row(TableNestedClass, rid); r.uint(1) == typeDef {
			nested = append(nested, r.index(0, TableTypeDef))
		}
	}
	return nested
}
