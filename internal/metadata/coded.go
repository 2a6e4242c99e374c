package metadata

// A CodedIndex is a way to pack a row of one of several tables into a column (ECMA-335 II.24.2.6).
type CodedIndex uint8

// The kinds of coded index.
const (
	TypeDefOrRef CodedIndex = iota
	HasConstant
	HasCustomAttribute
	HasFieldMarshal
	HasDeclSecurity
	MemberRefParent
	HasSemantics
	MethodDefOrRef
	MemberForwarded
	Implementation
	CustomAttributeType
	ResolutionScope
	TypeOrMethodDef
)

var codings = [...]struct {
	tagBits uint8
	tables  []Table
}{
	TypeDefOrRef: {2, []Table{TableTypeDef, TableTypeRef, TableTypeSpec}},
	HasConstant:  {2, []Table{TableField, TableParam, TableProperty}},
	HasCustomAttribute: {5, []Table{
		TableMethodDef, TableField, TableTypeRef, TableTypeDef, TableParam, TableInterfaceImpl,
		TableMemberRef, TableModule, TableDeclSecurity, TableProperty, TableEvent, TableStandAloneSig,
		TableModuleRef, TableTypeSpec, TableAssembly, TableAssemblyRef, TableFile, TableExportedType,
		TableManifestResource, TableGenericParam, TableGenericParamConstraint, TableMethodSpec,
	}},
	HasFieldMarshal:     {1, []Table{TableField, TableParam}},
	HasDeclSecurity:     {2, []Table{TableTypeDef, TableMethodDef, TableAssembly}},
	MemberRefParent:     {3, []Table{TableTypeDef, TableTypeRef, TableModuleRef, TableMethodDef, TableTypeSpec}},
	HasSemantics:        {1, []Table{TableEvent, TableProperty}},
	MethodDefOrRef:      {1, []Table{TableMethodDef, TableMemberRef}},
	MemberForwarded:     {1, []Table{TableField, TableMethodDef}},
	Implementation:      {2, []Table{TableFile, TableAssemblyRef, TableExportedType}},
	CustomAttributeType: {3, []Table{noTable, noTable, TableMethodDef, TableMemberRef, noTable}},
	ResolutionScope:     {2, []Table{TableModule, TableModuleRef, TableAssemblyRef, TableTypeRef}},
	TypeOrMethodDef:     {1, []Table{TableTypeDef, TableMethodDef}},
}

// Encode packs tok. It reports false if c cannot refer to tok's table. A nil token packs to 0.
func (c CodedIndex) Encode(tok Token) (uint32, bool) {
	if tok.IsNil() {
		return 0, true
	}
	coding := &codings[c]
	for tag, t := range coding.tables {
		if t == tok.Table() && t != noTable {
			return tok.RID()<<coding.tagBits | uint32(tag), true
		}
	}
	return 0, false
}

// Decode unpacks v. It reports false if v is malformed. Row 0 of any table unpacks to Token(0).
func (c CodedIndex) Decode(v uint32) (Token, bool) {
	coding := &codings[c]
	tag, rid := v&(1<<coding.tagBits-1), v>>coding.tagBits
	if rid == 0 {
		return 0, true
	}
	if int(tag) >= len(coding.tables) || coding.tables[tag] == noTable || rid > MaxRID {
		return 0, false
	}
	return MakeToken(coding.tables[tag], rid), true
}
