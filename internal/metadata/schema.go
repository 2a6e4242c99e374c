package metadata

import "fmt"

// A Table is the number of a metadata table (ECMA-335 II.22), and the top byte of a token.
type Table uint8

// The tables, in the order they are stored.
const (
	TableModule Table = iota
	TableTypeRef
	TableTypeDef
	TableFieldPtr
	TableField
	TableMethodPtr
	TableMethodDef
	TableParamPtr
	TableParam
	TableInterfaceImpl
	TableMemberRef
	TableConstant
	TableCustomAttribute
	TableFieldMarshal
	TableDeclSecurity
	TableClassLayout
	TableFieldLayout
	TableStandAloneSig
	TableEventMap
	TableEventPtr
	TableEvent
	TablePropertyMap
	TablePropertyPtr
	TableProperty
	TableMethodSemantics
	TableMethodImpl
	TableModuleRef
	TableTypeSpec
	TableImplMap
	TableFieldRVA
	TableEncLog
	TableEncMap
	TableAssembly
	TableAssemblyProcessor
	TableAssemblyOS
	TableAssemblyRef
	TableAssemblyRefProcessor
	TableAssemblyRefOS
	TableFile
	TableExportedType
	TableManifestResource
	TableNestedClass
	TableGenericParam
	TableMethodSpec
	TableGenericParamConstraint

	// NumTables is one more than the last table's number.
	NumTables = iota

	// TableUserString is no table: it marks a token whose RID is an offset into the #US heap.
	TableUserString Table = 0x70

	noTable Table = 0xFF
)

// String returns the table's name.
func (t Table) String() string {
	if t < NumTables {
		return Schema[t].Name
	}
	return fmt.Sprintf("0x%02X", uint8(t))
}

// A ColumnKind says what a column holds.
type ColumnKind uint8

// The kinds of column.
const (
	ColumnUint16 ColumnKind = iota
	ColumnUint32
	ColumnString // an offset into #Strings
	ColumnGUID   // an index into #GUID, counted from 1
	ColumnBlob   // an offset into #Blob
	ColumnRID    // a row of Column.Table
	ColumnCoded  // a coded index of kind Column.Coded
)

// A Column describes one column of a table.
type Column struct {
	Name  string
	Kind  ColumnKind
	Table Table
	Coded CodedIndex
}

// A TableSchema describes the rows of a table.
type TableSchema struct {
	Name    string
	Sorted  bool // whether rows must ascend by the stored value of column Key
	Key     int
	Columns []Column
}

const maxColumns = 9

// Schema describes every table. It must not be modified.
var Schema = [NumTables]TableSchema{
	TableModule: {Name: "Module", Columns: []Column{
		{Name: "Generation", Kind: ColumnUint16},
		{Name: "Name", Kind: ColumnString},
		{Name: "Mvid", Kind: ColumnGUID},
		{Name: "EncID", Kind: ColumnGUID},
		{Name: "EncBaseID", Kind: ColumnGUID},
	}},
	TableTypeRef: {Name: "TypeRef", Columns: []Column{
		{Name: "Scope", Kind: ColumnCoded, Coded: ResolutionScope},
		{Name: "Name", Kind: ColumnString},
		{Name: "Namespace", Kind: ColumnString},
	}},
	TableTypeDef: {Name: "TypeDef", Columns: []Column{
		{Name: "Flags", Kind: ColumnUint32},
		{Name: "Name", Kind: ColumnString},
		{Name: "Namespace", Kind: ColumnString},
		{Name: "Extends", Kind: ColumnCoded, Coded: TypeDefOrRef},
		{Name: "FieldList", Kind: ColumnRID, Table: TableField},
		{Name: "MethodList", Kind: ColumnRID, Table: TableMethodDef},
	}},
	TableFieldPtr: {Name: "FieldPtr", Columns: []Column{
		{Name: "Field", Kind: ColumnRID, Table: TableField},
	}},
	TableField: {Name: "Field", Columns: []Column{
		{Name: "Flags", Kind: ColumnUint16},
		{Name: "Name", Kind: ColumnString},
		{Name: "Signature", Kind: ColumnBlob},
	}},
	TableMethodPtr: {Name: "MethodPtr", Columns: []Column{
		{Name: "Method", Kind: ColumnRID, Table: TableMethodDef},
	}},
	TableMethodDef: {Name: "MethodDef", Columns: []Column{
		{Name: "RVA", Kind: ColumnUint32},
		{Name: "ImplFlags", Kind: ColumnUint16},
		{Name: "Flags", Kind: ColumnUint16},
		{Name: "Name", Kind: ColumnString},
		{Name: "Signature", Kind: ColumnBlob},
		{Name: "ParamList", Kind: ColumnRID, Table: TableParam},
	}},
	TableParamPtr: {Name: "ParamPtr", Columns: []Column{
		{Name: "Param", Kind: ColumnRID, Table: TableParam},
	}},
	TableParam: {Name: "Param", Columns: []Column{
		{Name: "Flags", Kind: ColumnUint16},
		{Name: "Sequence", Kind: ColumnUint16},
		{Name: "Name", Kind: ColumnString},
	}},
	TableInterfaceImpl: {Name: "InterfaceImpl", Sorted: true, Key: 0, Columns: []Column{
		{Name: "Class", Kind: ColumnRID, Table: TableTypeDef},
		{Name: "Interface", Kind: ColumnCoded, Coded: TypeDefOrRef},
	}},
	TableMemberRef: {Name: "MemberRef", Columns: []Column{
		{Name: "Parent", Kind: ColumnCoded, Coded: MemberRefParent},
		{Name: "Name", Kind: ColumnString},
		{Name: "Signature", Kind: ColumnBlob},
	}},
	TableConstant: {Name: "Constant", Sorted: true, Key: 1, Columns: []Column{
		{Name: "Type", Kind: ColumnUint16},
		{Name: "Parent", Kind: ColumnCoded, Coded: HasConstant},
		{Name: "Value", Kind: ColumnBlob},
	}},
	TableCustomAttribute: {Name: "CustomAttribute", Sorted: true, Key: 0, Columns: []Column{
		{Name: "Parent", Kind: ColumnCoded, Coded: HasCustomAttribute},
		{Name: "Constructor", Kind: ColumnCoded, Coded: CustomAttributeType},
		{Name: "Value", Kind: ColumnBlob},
	}},
	TableFieldMarshal: {Name: "FieldMarshal", Sorted: true, Key: 0, Columns: []Column{
		{Name: "Parent", Kind: ColumnCoded, Coded: HasFieldMarshal},
		{Name: "NativeType", Kind: ColumnBlob},
	}},
	TableDeclSecurity: {Name: "DeclSecurity", Sorted: true, Key: 1, Columns: []Column{
		{Name: "Action", Kind: ColumnUint16},
		{Name: "Parent", Kind: ColumnCoded, Coded: HasDeclSecurity},
		{Name: "PermissionSet", Kind: ColumnBlob},
	}},
	TableClassLayout: {Name: "ClassLayout", Sorted: true, Key: 2, Columns: []Column{
		{Name: "PackingSize", Kind: ColumnUint16},
		{Name: "ClassSize", Kind: ColumnUint32},
		{Name: "Parent", Kind: ColumnRID, Table: TableTypeDef},
	}},
	TableFieldLayout: {Name: "FieldLayout", Sorted: true, Key: 1, Columns: []Column{
		{Name: "Offset", Kind: ColumnUint32},
		{Name: "Field", Kind: ColumnRID, Table: TableField},
	}},
	TableStandAloneSig: {Name: "StandAloneSig", Columns: []Column{
		{Name: "Signature", Kind: ColumnBlob},
	}},
	TableEventMap: {Name: "EventMap", Columns: []Column{
		{Name: "Parent", Kind: ColumnRID, Table: TableTypeDef},
		{Name: "EventList", Kind: ColumnRID, Table: TableEvent},
	}},
	TableEventPtr: {Name: "EventPtr", Columns: []Column{
		{Name: "Event", Kind: ColumnRID, Table: TableEvent},
	}},
	TableEvent: {Name: "Event", Columns: []Column{
		{Name: "Flags", Kind: ColumnUint16},
		{Name: "Name", Kind: ColumnString},
		{Name: "Type", Kind: ColumnCoded, Coded: TypeDefOrRef},
	}},
	TablePropertyMap: {Name: "PropertyMap", Columns: []Column{
		{Name: "Parent", Kind: ColumnRID, Table: TableTypeDef},
		{Name: "PropertyList", Kind: ColumnRID, Table: TableProperty},
	}},
	TablePropertyPtr: {Name: "PropertyPtr", Columns: []Column{
		{Name: "Property", Kind: ColumnRID, Table: TableProperty},
	}},
	TableProperty: {Name: "Property", Columns: []Column{
		{Name: "Flags", Kind: ColumnUint16},
		{Name: "Name", Kind: ColumnString},
		{Name: "Signature", Kind: ColumnBlob},
	}},
	TableMethodSemantics: {Name: "MethodSemantics", Sorted: true, Key: 2, Columns: []Column{
		{Name: "Semantics", Kind: ColumnUint16},
		{Name: "Method", Kind: ColumnRID, Table: TableMethodDef},
		{Name: "Association", Kind: ColumnCoded, Coded: HasSemantics},
	}},
	TableMethodImpl: {Name: "MethodImpl", Sorted: true, Key: 0, Columns: []Column{
		{Name: "Class", Kind: ColumnRID, Table: TableTypeDef},
		{Name: "Body", Kind: ColumnCoded, Coded: MethodDefOrRef},
		{Name: "Declaration", Kind: ColumnCoded, Coded: MethodDefOrRef},
	}},
	TableModuleRef: {Name: "ModuleRef", Columns: []Column{
		{Name: "Name", Kind: ColumnString},
	}},
	TableTypeSpec: {Name: "TypeSpec", Columns: []Column{
		{Name: "Signature", Kind: ColumnBlob},
	}},
	TableImplMap: {Name: "ImplMap", Sorted: true, Key: 1, Columns: []Column{
		{Name: "Flags", Kind: ColumnUint16},
		{Name: "Member", Kind: ColumnCoded, Coded: MemberForwarded},
		{Name: "Name", Kind: ColumnString},
		{Name: "Scope", Kind: ColumnRID, Table: TableModuleRef},
	}},
	TableFieldRVA: {Name: "FieldRVA", Sorted: true, Key: 1, Columns: []Column{
		{Name: "RVA", Kind: ColumnUint32},
		{Name: "Field", Kind: ColumnRID, Table: TableField},
	}},
	TableEncLog: {Name: "EncLog", Columns: []Column{
		{Name: "Token", Kind: ColumnUint32},
		{Name: "FuncCode", Kind: ColumnUint32},
	}},
	TableEncMap: {Name: "EncMap", Columns: []Column{
		{Name: "Token", Kind: ColumnUint32},
	}},
	TableAssembly: {Name: "Assembly", Columns: []Column{
		{Name: "HashAlgorithm", Kind: ColumnUint32},
		{Name: "Major", Kind: ColumnUint16},
		{Name: "Minor", Kind: ColumnUint16},
		{Name: "Build", Kind: ColumnUint16},
		{Name: "Revision", Kind: ColumnUint16},
		{Name: "Flags", Kind: ColumnUint32},
		{Name: "PublicKey", Kind: ColumnBlob},
		{Name: "Name", Kind: ColumnString},
		{Name: "Culture", Kind: ColumnString},
	}},
	TableAssemblyProcessor: {Name: "AssemblyProcessor", Columns: []Column{
		{Name: "Processor", Kind: ColumnUint32},
	}},
	TableAssemblyOS: {Name: "AssemblyOS", Columns: []Column{
		{Name: "Platform", Kind: ColumnUint32},
		{Name: "Major", Kind: ColumnUint32},
		{Name: "Minor", Kind: ColumnUint32},
	}},
	TableAssemblyRef: {Name: "AssemblyRef", Columns: []Column{
		{Name: "Major", Kind: ColumnUint16},
		{Name: "Minor", Kind: ColumnUint16},
		{Name: "Build", Kind: ColumnUint16},
		{Name: "Revision", Kind: ColumnUint16},
		{Name: "Flags", Kind: ColumnUint32},
		{Name: "PublicKeyOrToken", Kind: ColumnBlob},
		{Name: "Name", Kind: ColumnString},
		{Name: "Culture", Kind: ColumnString},
		{Name: "Hash", Kind: ColumnBlob},
	}},
	TableAssemblyRefProcessor: {Name: "AssemblyRefProcessor", Columns: []Column{
		{Name: "Processor", Kind: ColumnUint32},
		{Name: "AssemblyRef", Kind: ColumnRID, Table: TableAssemblyRef},
	}},
	TableAssemblyRefOS: {Name: "AssemblyRefOS", Columns: []Column{
		{Name: "Platform", Kind: ColumnUint32},
		{Name: "Major", Kind: ColumnUint32},
		{Name: "Minor", Kind: ColumnUint32},
		{Name: "AssemblyRef", Kind: ColumnRID, Table: TableAssemblyRef},
	}},
	TableFile: {Name: "File", Columns: []Column{
		{Name: "Flags", Kind: ColumnUint32},
		{Name: "Name", Kind: ColumnString},
		{Name: "Hash", Kind: ColumnBlob},
	}},
	TableExportedType: {Name: "ExportedType", Columns: []Column{
		{Name: "Flags", Kind: ColumnUint32},
		{Name: "TypeDefID", Kind: ColumnUint32},
		{Name: "Name", Kind: ColumnString},
		{Name: "Namespace", Kind: ColumnString},
		{Name: "Implementation", Kind: ColumnCoded, Coded: Implementation},
	}},
	TableManifestResource: {Name: "ManifestResource", Columns: []Column{
		{Name: "Offset", Kind: ColumnUint32},
		{Name: "Flags", Kind: ColumnUint32},
		{Name: "Name", Kind: ColumnString},
		{Name: "Implementation", Kind: ColumnCoded, Coded: Implementation},
	}},
	TableNestedClass: {Name: "NestedClass", Sorted: true, Key: 0, Columns: []Column{
		{Name: "Nested", Kind: ColumnRID, Table: TableTypeDef},
		{Name: "Enclosing", Kind: ColumnRID, Table: TableTypeDef},
	}},
	TableGenericParam: {Name: "GenericParam", Sorted: true, Key: 2, Columns: []Column{
		{Name: "Number", Kind: ColumnUint16},
		{Name: "Flags", Kind: ColumnUint16},
		{Name: "Owner", Kind: ColumnCoded, Coded: TypeOrMethodDef},
		{Name: "Name", Kind: ColumnString},
	}},
	TableMethodSpec: {Name: "MethodSpec", Columns: []Column{
		{Name: "Method", Kind: ColumnCoded, Coded: MethodDefOrRef},
		{Name: "Instantiation", Kind: ColumnBlob},
	}},
	TableGenericParamConstraint: {Name: "GenericParamConstraint", Sorted: true, Key: 0, Columns: []Column{
		{Name: "Owner", Kind: ColumnRID, Table: TableGenericParam},
		{Name: "Constraint", Kind: ColumnCoded, Coded: TypeDefOrRef},
	}},
}

// Sizes holds what decides the width of columns: row counts and heap sizes.
type Sizes struct {
	Rows                           [NumTables]uint32
	WideString, WideGUID, WideBlob bool // whether indexes into the heap take 4 bytes
}

// Width returns the bytes that column c takes: 2 or 4.
func (s *Sizes) Width(c Column) int {
	wide := false
	switch c.Kind {
	case ColumnUint32:
		wide = true
	case ColumnString:
		wide = s.WideString
	case ColumnGUID:
		wide = s.WideGUID
	case ColumnBlob:
		wide = s.WideBlob
	case ColumnRID:
		wide = s.Rows[c.Table] >= 1<<16
	case ColumnCoded:
		coding := &codings[c.Coded]
		for _, t := range coding.tables {
			wide = wide || t != noTable && s.Rows[t] >= 1<<(16-coding.tagBits)
		}
	}
	if wide {
		return 4
	}
	return 2
}
