package reflection

import (
	"crypto/md5"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

const interopServices = "System.Runtime.InteropServices"

// typeNamespace is the UUID under which .NET derives others from the descriptions of types.
const typeNamespace = "\x69\xf9\xcb\xc9\xda\x05\x11\xd1\x94\x08\x00\x00\xf8\x08\x34\x60"

// getGUID gives the GuidAttribute's value, or else the one that .NET derives from the type's definition.
func getGUID(c call) {
	t, guid := c.handleType(0), c.Addr(1).Bytes(16)
	clear(guid)
	if t.Def == nil {
		return
	}
	img := t.Module.Image
	if attribute, ok := img.FindAttribute(t.Token, interopServices, "GuidAttribute"); ok {
		text, _ := img.Arguments(attribute).SerString()
		value, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
		if err != nil || copy(guid, value) != len(guid) {
			img.Failf("the GUID of %s is malformed", t.FullName())
		}
	}
	if [16]byte(guid) == [16]byte{} {
		sum := md5.Sum(describeForGUID(t.Def))
		sum[6], sum[8] = sum[6]&0x0F|0x30, sum[8]&0x3F|0x80 // version 3 of RFC 4122
		copy(guid, sum[:])
	}
	slices.Reverse(guid[:4])
	slices.Reverse(guid[4:6])
	slices.Reverse(guid[6:8])
}

// describeForGUID returns what is hashed: a name, and then an interface's members or any other type's assembly.
func describeForGUID(def *types.Type) []byte {
	b := appendUnits([]byte(typeNamespace), utf16.Encode([]rune(def.FullName()))...)
	if def.IsInterface() {
		b = appendInterface(b, def)
	} else {
		b = appendLibrary(b, def.Module)
	}
	return append(b, make([]byte, len(b)%2)...)
}

func appendUnits(b []byte, units ...uint16) []byte {
	for _, unit := range units {
		b = binary.LittleEndian.AppendUint16(b, unit)
	}
	return b
}

func appendLibrary(b []byte, m *types.Module) []byte {
	assembly, _ := m.Image.Assembly()
	name, v := strings.NewReplacer(".", "_", " ", "_").Replace(strings.ToLower(m.Name)), assembly.Version
	b = append(appendUnits(b, utf16.Encode([]rune(name))...), "TypeLib"...)
	b = appendUnits(b, v.Major, v.Major, v.Build, v.Revision) // as .NET has it
	if v.Minor != 0 {
		b = appendUnits(b, v.Minor)
	}
	return append(b, assembly.PublicKey...)
}

func appendInterface(b []byte, def *types.Type) []byte {
	img := def.Module.Image
	visible := func(member metadata.Token, flags metadata.MethodFlags) bool {
		attribute, ok := img.FindAttribute(member, interopServices, "ComVisibleAttribute")
		return flags&metadata.MethodAccessMask == metadata.MethodPublic && (!ok || img.Arguments(attribute).Byte() != 0)
	}
	for _, m := range def.Methods() {
		if m.Args != nil || !visible(m.Token, m.Flags) {
			continue
		}
		sig := img.Sig(m.SignatureBlob())
		b = append(b, spellMethod(&sig, 0)...)
		for rid := range img.Params(m.Token.RID()).All() {
			if param := img.Param(rid); param.Sequence != 0 {
				b = append(b, byte(param.Flags))
			}
		}
	}
	for _, f := range def.Fields() {
		if visible(f.Token, metadata.MethodFlags(f.Flags)) {
			sig := img.Sig(f.SignatureBlob())
			sig.FieldHeader()
			b = append(b, spellType(&sig, 0)...)
			b = b[:len(b)-1] // .NET drops the last letter
		}
	}
	return b
}

// The hash takes signatures in an early form of ILAsm.
var (
	spelledConventions = [16]string{1: "unmanaged cdecl ", "unmanaged stdcall ", "unmanaged thiscall ", "unmanaged fastcall ", "vararg "}
	spelledElements    = map[metadata.ElementType]string{
		metadata.ElemVoid: "void", metadata.ElemBoolean: "bool", metadata.ElemChar: "wchar",
		metadata.ElemI1: "int8", metadata.ElemU1: "unsigned int8", metadata.ElemI2: "int16", metadata.ElemU2: "unsigned int16",
		metadata.ElemI4: "int32", metadata.ElemU4: "unsigned int32", metadata.ElemI8: "int64", metadata.ElemU8: "unsigned int64",
		metadata.ElemR4: "float32", metadata.ElemR8: "float64", metadata.ElemI: "int", metadata.ElemU: "unsigned int",
		metadata.ElemObject: "class System.Object", metadata.ElemString: "class System.String", metadata.ElemTypedByRef: "refany",
		metadata.ElemClass: "class ", metadata.ElemValueType: "value class ", metadata.ElemVar: "!", metadata.ElemMVar: "!!",
		metadata.ElemCModReqd: "required_modifier ", metadata.ElemCModOpt: "optional_modifier ",
		metadata.ElemSZArray: "[]", metadata.ElemPtr: "*", metadata.ElemByRef: "&",
	}
)

func spellMethod(sig *metadata.SigReader, depth int) string {
	header := sig.MethodHeader()
	text := spelledConventions[header.Conv.Kind()] + spellType(sig, depth) + "(" + spellTypes(sig, header.Params, depth) + ")"
	if header.Conv.HasThis() {
		return "instance " + text
	}
	return text
}

func spellTypes(sig *metadata.SigReader, count, depth int) string {
	var list []string
	for range count {
		list = append(list, spellType(sig, depth))
	}
	return strings.Join(list, ",")
}

func spellType(sig *metadata.SigReader, outer int) string {
	depth := outer + 1
	if depth > metadata.MaxSigDepth {
		sig.Image().Failf("a signature is nested more than %d deep", metadata.MaxSigDepth)
	}
	name := func() string {
		namespace, simple := sig.Image().TypeName(sig.Token())
		return strings.TrimPrefix(namespace+"."+simple, ".")
	}
	e := sig.Elem()
	word := spelledElements[e]
	switch e {
	case metadata.ElemClass, metadata.ElemValueType:
		return word + name()
	case metadata.ElemCModReqd, metadata.ElemCModOpt:
		return word + name() + " " + spellType(sig, depth)
	case metadata.ElemSZArray, metadata.ElemPtr, metadata.ElemByRef:
		return spellType(sig, depth) + word
	case metadata.ElemArray:
		return spellType(sig, depth) + "[" + strings.Repeat(",", min(max(sig.ArrayRank()-1, 0), types.MaxRank)) + "]"
	case metadata.ElemVar, metadata.ElemMVar:
		return fmt.Sprint(word, sig.Uint())
	case metadata.ElemGenericInst:
		return spellType(sig, depth) + "<" + spellTypes(sig, sig.Count(), depth) + ">"
	case metadata.ElemFnPtr:
		return "fnptr " + spellMethod(sig, depth)
	}
	return word
}
