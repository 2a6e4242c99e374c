package ilasm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/cil"
	md "github.com/ilk/ilk/internal/metadata"
)

func bodyOf(t *testing.T, img *md.Image, method uint32) cil.Body {
	t.Helper()
	body, err := cil.ParseBody(img.DataAt(img.MethodDef(method).RVA))
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func TestInstructions(t *testing.T) {
	for src, want := range map[string]string{
		"":                                         "2A",
		"ldc.i4 0xFFFFFFFF ldc.i4 -2 ldc.i4 010":   "20 FF FF FF FF 20 FE FF FF FF 20 08 00 00 00",
		"ldc.i4.s 0xFF ldc.i4.s -128":              "1F FF 1F 80",
		"ldc.i8 -9223372036854775808":              "21 00 00 00 00 00 00 00 80",
		"ldc.i8 0xFFFFFFFF":                        "21 FF FF FF FF 00 00 00 00",
		"ldc.r4 1 ldc.r4 -0.0 ldc.r4 .5e1":         "22 00 00 80 3F 22 00 00 00 80 22 00 00 A0 40",
		"ldc.r4 float32(0x7F800001) ldc.r4 1e99":   "22 01 00 80 7F 22 00 00 80 7F",
		"ldc.r4 (01 02 03 04)":                     "22 01 02 03 04",
		"ldc.r8 float32(0x3F800000)":               "23 00 00 00 00 00 00 F0 3F",
		"ldc.r8 float64(1)":                        "23 01 00 00 00 00 00 00 00",
		"brnull.s L brinst.s L L: ldind.u8":        "2C 02 2D 00 4C",
		"br.s -2 br 0":                             "2B FE 38 00 00 00 00",
		"L: switch (L, 1, M) nop M: switch ()":     "45 03 00 00 00 EF FF FF FF 01 00 00 00 01 00 00 00 00 45 00 00 00 00",
		"ret: 'a b': br.s ret br.s 'a b'":          "2B FE 2B FC",
		"unaligned. 1 volatile. .emitbyte 0xFF":    "FE 12 01 FE 13 FF",
		"ldarg a starg.s 'a' ldloc 300":            "FE 09 00 00 10 00 FE 0C 2C 01",
		".locals (int32 größe) ldloc.s größe":      "11 00",
		"ldtoken method void M(int32)":             "D0 01 00 00 06",
		"ldtoken method void *(int32)":             "D0 01 00 00 1B",
		".line 3,3 : 1,9 'a.cs' nop #line 4 \"b\"": "00",

		".locals (int32 x) { .locals (bool x) ldloc.s x } ldloc.s x":             "11 01 11 00",
		"{ .locals ([0] int32 x) } { .locals ([0] int32 y) ldloc.s y }":          "11 00",
		"#define A #ifdef A nop #ifndef A pop #else dup #endif #else ret #endif": "00 25",
	} {
		check(t, src, bodyOf(t, load(t, inMethod(src)), 1).Code, want)
	}
}

func TestArgumentsCountThis(t *testing.T) {
	img := load(t, `.class C {
		.method void A(int32 x) { ldarg.s x }
		.method instance explicit void B(class C self, int32 x) { ldarg.s x }
		.method static instance void C(int32 x) { ldarg.s x } }`)
	for i, want := range []string{"0E 01", "0E 01", "0E 00"} {
		check(t, img.MethodName(uint32(i+1)), bodyOf(t, img, uint32(i+1)).Code, want)
	}
}

func TestStrings(t *testing.T) {
	for src, want := range map[string]string{
		`""`:                   "",
		`"a" + "\n\\\"\101\0"`: "61 00 0A 00 5C 00 22 00 41 00 00 00",
		"\"a\\\r\n   b\"":      "61 00 62 00",
		"\"\u00A0😀\"":          "A0 00 3D D8 00 DE",
		"bytearray (00 D8 1)":  "00 D8 01 00",
	} {
		img := load(t, inMethod("ldstr "+src))
		check(t, src, []byte(img.UserString(tokenAt(bodyOf(t, img, 1).Code, 1))), want)
	}
}

func tokenAt(code []byte, at int) md.Token {
	return md.Token(code[at]) | md.Token(code[at+1])<<8 | md.Token(code[at+2])<<16 | md.Token(code[at+3])<<24
}

func TestShortBranchesWiden(t *testing.T) {
	nops := func(n int) string { return strings.Repeat("nop ", n) }
	check(t, "just in reach", bodyOf(t, load(t, inMethod("br.s L "+nops(127)+"L: ret")), 1).Code[:2], "2B 7F")

	// Widening the leave puts the first branch out of reach too.
	body := bodyOf(t, load(t, inMethod("bne.un.s A .try { leave.s B } fault { endfault }"+
		nops(124)+"A: ldtoken method void M(int32) B: br -135")), 1)
	check(t, "start", body.Code[:11], "40 82 00 00 00 DD 82 00 00 00 DC")
	check(t, "end", body.Code[135:], "D0 01 00 00 06 38 79 FF FF FF")
	check(t, "clause", body.Clauses, []cil.Clause{{Kind: cil.ClauseFault, TryStart: 5, TryEnd: 10, HandlerStart: 10, HandlerEnd: 11}})
}

func TestInnerClausesComeFirst(t *testing.T) {
	for src, want := range map[string]string{
		".try { .try { nop } fault { nop } } finally { nop }":                                                                    "0-1:1 0-2:2",
		".try { nop } catch object { nop } catch string { .try { nop } fault { nop } }":                                          "2-3:3 0-1:1 0-1:2",
		".try { nop } filter { .try { nop } fault { nop } } { nop }":                                                             "1-2:2 0-1:3",
		".try 0 to 2 fault handler 2 to 3 .try 0 to 1 fault handler 1 to 2 nop nop nop":                                          "0-1:1 0-2:2",
		".try 0 to 1 catch object handler 2 to 3 .try 0 to 1 catch string handler 1 to 2 nop nop nop":                            "0-1:2 0-1:1",
		".try 0 to 1 fault handler 1 to 3 .try 1 to 2 fault handler 2 to 3 .try 3 to 4 fault handler 4 to 5 nop nop nop nop nop": "1-2:2 0-1:1 3-4:4",
		".try 0 to 1 fault handler 1 to 2 .try 1 to 2 fault handler 0 to 1 nop nop":                                              "1-2:0 0-1:1",
	} {
		var got []string
		for _, c := range bodyOf(t, load(t, inMethod(src)), 1).Clauses {
			got = append(got, fmt.Sprintf("%d-%d:%d", c.TryStart, c.TryEnd, c.HandlerStart))
		}
		check(t, src, strings.Join(got, " "), want)
	}
}

func TestMemberReferences(t *testing.T) {
	const classes = `.class Base { .method void Inherited() {} }
		.class C extends Base { .method static vararg void V(int32) {} .method void G<T>() {} }
		.class Of<T> { .field !T f }`
	for src, want := range map[string]string{
		"call vararg void C::V(int32)":            "MethodDef V",
		"call vararg void [test]C::V(int32, ...)": "MethodDef V",
		"call vararg void C::V(int32, ..., bool)": "MethodDef::V 05 02 01 08 41 02",
		"callvirt void C::Inherited()":            "TypeDef::Inherited 20 00 01",
		"callvirt string C::ToString()":           "TypeDef::ToString 20 00 0E",
		"callvirt void C::G<int8>()":              "MethodSpec 0A 01 04",
		"ldfld !0 class Of<bool>::f":              "TypeSpec::f 06 13 00",
		"newobj void object::.ctor()":             "TypeRef::.ctor 20 00 01",
		"call int32[] [other]A/B::F()":            "TypeRef::F 00 00 1D 08",
		"call void [.module other]::F()":          "ModuleRef::F 00 00 01",
	} {
		img := load(t, inMethod(src)+classes)
		tok := tokenAt(bodyOf(t, img, 1).Code, 1)
		got := tok.Table().String()
		switch tok.Table() {
		case md.TableMethodDef:
			got += " " + img.MethodName(tok.RID())
		case md.TableMethodSpec:
			got += fmt.Sprintf(" % X", img.MethodSpec(tok.RID()).Instantiation)
		default:
			ref := img.MemberRef(tok.RID())
			got = fmt.Sprintf("%v::%s % X", ref.Parent.Table(), ref.Name, ref.Signature)
		}
		check(t, src, got, want)
	}
}
