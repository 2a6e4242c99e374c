package ilasm_test

import (
	"strings"
	"testing"

	md "github.com/ilk/ilk/internal/metadata"
)

func typeName(img *md.Image, tok md.Token) string {
	if tok == 0 {
		return "none"
	}
	namespace, name := img.TypeName(tok)
	name = strings.TrimPrefix(namespace+"."+name, ".")
	if tok.Table() == md.TableTypeRef {
		return "[" + img.AssemblyRef(img.TypeRef(tok.RID()).Scope.RID()).Name + "]" + name
	}
	return name
}

func TestTypeSignatures(t *testing.T) {
	for src, want := range map[string]string{
		"unsigned int16*[]&":                  "10 1D 0F 07",
		"native unsigned int":                 "19",
		"class System.String":                 "0E",
		"class [mscorlib]System.Object":       "1C",
		"value class [mscorlib]System.Int32":  "08",
		"class [other]System.String":          "12 05",
		"class C<!T, !0[]>":                   "15 12 08 02 13 00 1D 13 00",
		"int32 modreq(C) modopt([other]M)":    "20 05 1F 08 08",
		"int32[...]":                          "14 08 01 00 00",
		"int32[,,]":                           "14 08 03 00 00",
		"int32[0...,0...]":                    "14 08 02 00 02 00 00",
		"int32[5, -3...2]":                    "14 08 02 02 05 06 02 00 7B",
		"method void* *(int32)":               "1B 00 01 0F 01 08",
		"method unmanaged stdcall void *()[]": "1D 1B 02 00 01",
		"method unmanaged void *()":           "1B 09 00 01",
	} {
		check(t, src, load(t, ".class C<T> { .field "+src+" f }").Field(1).Signature, "06 "+want)
	}
}

func TestConstants(t *testing.T) {
	for src, want := range map[string]string{
		"bool(true)": "02 01", "char(0x41)": "03 41 00", "int8(0x1FF)": "04 FF", "unsigned int16(-1)": "07 FF FF",
		"float32(1.5)": "0C 00 00 C0 3F", "float32(1)": "0C 01 00 00 00", `"é"`: "0E E9 00", "nullref": "12 00 00 00 00",
	} {
		img := load(t, ".field literal object f = "+src)
		c := img.Constant(1)
		check(t, src, append([]byte{byte(c.Type)}, c.Value...), want)
		check(t, src, img.Field(1).Flags, md.FieldStatic|md.FieldLiteral|md.FieldHasDefault)
	}
}

func TestMarshal(t *testing.T) {
	for src, want := range map[string]string{
		"lpwstr": "15", "unsigned int": "20", "variant bool": "25", "{ 2A 50 }": "2A 50", "[]": "2A 50",
		"int32[+1]": "2A 07 01", "int32[4]": "2A 07 00 04 00", "int32[4+1]": "2A 07 01 04 01",
		"fixed sysstring [200]": "17 80 C8", "fixed array [3] int8": "1E 03 03", "interface(iidparam = 2)": "1C 02",
		`safearray bstr, "T"`: "1D 08 01 54", `custom("M", "")`: "2C 00 00 01 4D 00",
	} {
		descriptor, _ := load(t, ".field marshal("+src+") object f").FieldMarshal(md.MakeToken(md.TableField, 1))
		check(t, src, descriptor, want)
	}
}

func TestAttributeValues(t *testing.T) {
	for src, want := range map[string]string{
		"(01 00 2 a)": "01 00 02 0A",
		"{}":          "01 00 00 00",
		"{ string(nullref) int16[2](1) type([b]A/'B+') }": "01 00 FF 02 00 00 00 01 00 00 00 08 41 2B 42 5C 2B 2C 20 62 00 00",
		"{ object(bool[1](true)) }":                       "01 00 1D 02 01 00 00 00 01 00 00",
		"{ property object P = int8(1) }":                 "01 00 01 00 54 51 01 50 04 01",
		"{ field enum class 'E'[] F = int8[1](2) }":       "01 00 01 00 53 1D 55 01 45 01 46 01 00 00 00 02",
	} {
		check(t, src, load(t, ".custom void [a]A::.ctor() = "+src).CustomAttribute(1).Value, want)
	}
}

func TestData(t *testing.T) {
	img := load(t, `.data A = { int8(1), int16(2)[2] } .data char*("x") .data tls B = float32(1.5)
		.data cil C = bytearray (FF) .field int8 a at A .field int8 c at C`)
	a, _ := img.FieldRVA(1)
	c, _ := img.FieldRVA(2)
	check(t, "data", img.DataAt(a)[:14], "01 02 00 02 00 78 00 00 00 00 00 C0 3F FF")
	check(t, "offset of the bytearray", c-a, 13)

	img = load(t, ".data P = &(V) .data V = int32(7) .field int32 p at P")
	p, _ := img.FieldRVA(1)
	check(t, "address", uint32(tokenAt(img.DataAt(p), 0)), 0x400000+p+4)
}

func TestImplicitBases(t *testing.T) {
	const user = ".class C {} .class value V {} .class enum E {} .class interface I {}"
	const core = ".namespace System { .class Object {} .class abstract ValueType {} .class abstract Enum extends System.ValueType {} }"
	for prelude, scope := range map[string]string{"": "[mscorlib]", ".assembly extern System.Runtime {}": "[System.Runtime]", core: ""} {
		img := load(t, prelude+user)
		for name, want := range map[string]string{
			"C": scope + "System.Object", "V": scope + "System.ValueType", "E": scope + "System.Enum", "I": "none",
		} {
			def := img.TypeDef(img.FindType("", name).RID())
			check(t, name, typeName(img, def.Extends), want)
			check(t, name+" is sealed", def.Flags&md.TypeSealed != 0, name == "V" || name == "E")
		}
	}
	img := load(t, core+".class value System.Int32 { .field valuetype System.Int32 m .method void M() { box int32 } }")
	check(t, "base of Object", img.TypeDef(2).Extends, md.Token(0))
	check(t, "flags of Enum", img.TypeDef(4).Flags, md.TypeAbstract)
	check(t, "field of Int32", img.Field(1).Signature, "06 08")
	check(t, "boxed type", tokenAt(bodyOf(t, img, 1).Code, 1), img.FindType("System", "Int32"))
	check(t, "references", img.Rows(md.TableAssemblyRef), 0)
}

const everyMember = `
.typedef .custom void [a]A::.ctor() as Marked
Marked
.class public sequential N.'the class'<-T> { .class public Inner {} }
.class explicit beforefieldinit N.'the class'<T> implements [a]I, [a]J {
  Marked
  .pack 4
  .interfaceimpl type [a]J  Marked
  .param constraint T, [a]I  Marked
  .field int32 f  Marked
  .method void .ctor([opt] int32 x, bool) { Marked  .param [1] = int32(3)  Marked }
  .method privatescope void 'M$PST06000002'<byreflike U>() { .param type U  Marked }
  .method privatescope void 'M$PST06000003'<U>() { .permission demand [a]P ("x" = 1) }
  .method static pinvokeimpl("libc" lasterr bestfit:off) void abort() {}
  .event [a]Handler Changed { Marked  .fire void .this::abort() }
}
.custom (field int32 N.'the class'::f) void [a]A::.ctor()`

func TestMembers(t *testing.T) {
	img := load(t, everyMember)
	var owners []md.Table
	for rid := range img.AllRows(md.TableCustomAttribute).All() {
		owners = append(owners, img.CustomAttribute(rid).Parent.Table())
	}
	check(t, "owners of attributes", owners,
		"[MethodDef Field Field Param Module Event GenericParamConstraint TypeDef InterfaceImpl GenericParam]")
	check(t, "reopened class", img.TypeDef(img.FindType("N", "the class").RID()).Flags, md.TypePublic|md.TypeSequentialLayout)
	check(t, "nested class", img.TypeDef(3).Flags, md.TypeNestedPublic)
	check(t, "its enclosing class", img.EnclosingClass(3), 2)
	check(t, "interfaces", img.InterfaceImpls(2).Len(), 2)
	check(t, "constructor", img.MethodFlags(1), md.MethodSpecialName|md.MethodRTSpecialName)
	check(t, "parameter", img.Param(1), md.Param{Flags: md.ParamOptional | md.ParamHasDefault, Sequence: 1, Name: "x"})
	check(t, "privatescope names", img.MethodName(2)+img.MethodName(3), "MM")
	check(t, "first type parameter", img.GenericParam(1).Flags, md.GenericContravariant)
	check(t, "second type parameter", img.GenericParam(2).Flags, md.GenericAllowByRefLike)
	check(t, "import", img.ImplMap(1), md.ImplMap{
		Flags:  md.PInvokeWinapi | md.PInvokeLastError | md.PInvokeBestFitOff,
		Member: md.MakeToken(md.TableMethodDef, 4), Name: "abort", Library: "libc",
	})
	check(t, "accessor", img.MethodSemantics(1), md.MethodSemantics{
		Semantics: md.SemanticsFire, Method: 4, Association: md.MakeToken(md.TableEvent, 1),
	})
}

const manifest = `
.assembly extern retargetable Real.Name as other { .ver 1:2:3:4 .publickeytoken = (B7 7A) .culture "de" }
.assembly library { .publickey = (01 02) .hash algorithm 0x800C .permissionset reqmin = (2E 01) }
.module 'my module.dll'
.imagebase 0x400000 .file alignment 512 .corflags 1
.file nometadata notes.txt .hash = (AB)
.class extern forwarder N.Outer { .assembly extern other }
.class extern Inner { .class extern N.Outer }
.mresource private notes { .file notes.txt at 8 }
.mresource public bytes { .data = bytearray (01 02 03) }
.mresource public onDisk {}`

func TestManifest(t *testing.T) {
	img := load(t, manifest)
	own, _ := img.Assembly()
	check(t, "assembly", own, md.Assembly{HashAlgorithm: 0x800C, Flags: md.AssemblyPublicKey, PublicKey: []byte{1, 2}, Name: "library"})
	check(t, "reference", img.AssemblyRef(1), md.AssemblyRef{
		Version: md.Version{Major: 1, Minor: 2, Build: 3, Revision: 4}, Flags: md.AssemblyRetargetable,
		PublicKeyOrToken: []byte{0xB7, 0x7A}, Name: "Real.Name", Culture: "de",
	})
	check(t, "module", img.Module().Name, "my module.dll")
	check(t, "forwarder", img.ExportedType(1), md.ExportedType{
		Flags: md.TypeForwarder, Name: "Outer", Namespace: "N", Implementation: md.MakeToken(md.TableAssemblyRef, 1),
	})
	check(t, "nested forwarder", img.ExportedType(2).Implementation, md.MakeToken(md.TableExportedType, 1))
	check(t, "resources", img.Rows(md.TableManifestResource), 2)
	check(t, "linked resource", img.ManifestResource(1), md.ManifestResource{
		Offset: 8, Flags: md.ResourcePrivate, Name: "notes", Implementation: md.MakeToken(md.TableFile, 1),
	})
	check(t, "embedded resource", img.ResourceData(img.ManifestResource(2).Offset), "01 02 03")
}
