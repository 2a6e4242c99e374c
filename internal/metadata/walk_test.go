package metadata_test

import (
	"cmp"
	"slices"

	md "github.com/ilk/ilk/internal/metadata"
)

// walk reads every row and signature of img, and checks that each lookup finds the rows that lead to it.
// It goes on past a damaged row, so as to reach the tables after it, and returns the first error.
func walk(img *md.Image) (first error) {
	try := func(read func()) {
		var err error
		defer func() { first = cmp.Or(first, err) }()
		defer md.Catch(&err)
		read()
	}
	try(func() { img.Assembly() })
	try(func() { img.HasEmbeddedPDB() })
	for table := range md.Table(md.NumTables) {
		for rid := range img.AllRows(table).All() {
			try(func() {
				if tok := md.MakeToken(table, rid); !checkDefinition(img, tok) || !checkSignature(img, tok) || !checkAttached(img, tok) {
					img.Failf("row %d of table %v is inconsistent", rid, table)
				}
			})
		}
	}
	return first
}

func checkDefinition(img *md.Image, tok md.Token) bool {
	switch rid := tok.RID(); tok.Table() {
	case md.TableModule:
		return img.Module().Name != ""
	case md.TableTypeRef:
		return img.TypeRef(rid).Name != ""
	case md.TableTypeDef:
		def := img.TypeDef(rid)
		return img.FindNested(img.Enclosing(tok), def.Namespace, def.Name) == tok
	case md.TableExportedType:
		def := img.ExportedType(rid)
		return img.FindNested(img.Enclosing(tok), def.Namespace, def.Name) == tok
	case md.TableField:
		flags := img.Field(rid).Flags
		_, constant := img.ConstantOf(tok)
		_, marshal := img.FieldMarshal(tok)
		rva, data := img.FieldRVA(rid)
		return img.Fields(img.FieldOwner(rid)).Contains(rid) && constant == (flags&md.FieldHasDefault != 0) &&
			marshal == (flags&md.FieldHasMarshal != 0) && data == (flags&md.FieldHasRVA != 0) && (!data || img.DataAt(rva) != nil)
	case md.TableMethodDef:
		_, bound := img.ImplMapOf(tok)
		return img.Methods(img.MethodOwner(rid)).Contains(rid) && bound == (img.MethodFlags(rid)&md.MethodPInvokeImpl != 0)
	case md.TableParam:
		_, constant := img.ConstantOf(tok)
		return img.Params(img.ParamOwner(rid)).Contains(rid) && constant == (img.Param(rid).Flags&md.ParamHasDefault != 0)
	case md.TableProperty:
		return img.Properties(img.PropertyOwner(rid)).Contains(rid)
	case md.TableEvent:
		return img.Events(img.EventOwner(rid)).Contains(rid) && img.Event(rid).Type != 0
	case md.TableAssemblyRef:
		return img.AssemblyRef(rid).Name != ""
	case md.TableFile:
		return img.File(rid).Name != ""
	case md.TableManifestResource:
		r := img.ManifestResource(rid)
		return r.Implementation != 0 || img.ResourceData(r.Offset) != nil
	}
	return true
}

func checkAttached(img *md.Image, tok md.Token) bool {
	switch rid := tok.RID(); tok.Table() {
	case md.TableInterfaceImpl:
		return img.InterfaceImpls(img.InterfaceImpl(rid).Class).Contains(rid)
	case md.TableMethodImpl:
		return img.MethodImpls(img.MethodImpl(rid).Class).Contains(rid)
	case md.TableCustomAttribute:
		_, name := img.AttributeName(rid)
		return name != "" && img.CustomAttributes(img.CustomAttribute(rid).Parent).Contains(rid)
	case md.TableDeclSecurity:
		return img.PermissionSets(img.DeclSecurity(rid).Parent).Contains(rid)
	case md.TableMethodSemantics:
		return img.Accessors(img.MethodSemantics(rid).Association).Contains(rid)
	case md.TableGenericParam:
		param := img.GenericParam(rid)
		return img.GenericParams(param.Owner).First+uint32(param.Number) == rid
	case md.TableGenericParamConstraint:
		return img.Constraints(img.GenericParamConstraint(rid).Owner).Contains(rid)
	case md.TableClassLayout:
		layout, ok := img.ClassLayout(img.Cell(md.TableClassLayout, rid, 2))
		return ok && layout.ClassSize == img.Cell(md.TableClassLayout, rid, 1)
	case md.TableFieldLayout:
		offset, ok := img.FieldOffset(img.Cell(md.TableFieldLayout, rid, 1))
		return ok && offset == img.Cell(md.TableFieldLayout, rid, 0)
	case md.TableNestedClass:
		nested := img.Cell(md.TableNestedClass, rid, 0)
		return slices.Contains(img.NestedClasses(img.EnclosingClass(nested)), nested)
	}
	return true
}

// checkSignature reports whether a row's signature, if it has one, is read to its last byte.
func checkSignature(img *md.Image, tok md.Token) bool {
	var blob []byte
	switch rid := tok.RID(); tok.Table() {
	case md.TableField:
		blob = img.Field(rid).Signature
	case md.TableMethodDef:
		blob = img.MethodDef(rid).Signature
	case md.TableMemberRef:
		blob = img.MemberRef(rid).Signature
	case md.TableProperty:
		blob = img.Property(rid).Signature
	case md.TableStandAloneSig:
		blob = img.StandAloneSig(rid)
	case md.TableMethodSpec:
		blob = img.MethodSpec(rid).Instantiation
	case md.TableTypeSpec:
		blob = img.TypeSpec(rid)
	default:
		return true
	}
	sig, types := img.Sig(blob), 1
	switch kind := md.CallConv(sig.Peek()).Kind(); {
	case tok.Table() == md.TableTypeSpec:
	case kind == md.CallField:
		sig.FieldHeader()
	case kind == md.CallLocals:
		types = sig.LocalsHeader()
	case kind == md.CallGenericInst:
		types = sig.InstantiationHeader()
	default:
		types += sig.MethodHeader().Params
	}
	for range types {
		sig.SkipType()
	}
	return sig.Len() == 0
}
