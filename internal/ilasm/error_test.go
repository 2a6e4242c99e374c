package ilasm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/ilasm"
)

func inMethod(body string) string { return ".method static void M(int32 a) {\n" + body + "\n}" }

// In each source, ‸ marks where the error must point.
var errorCases = []struct{ src, message string }{
	{"// nothing\n‸", "the file has no declarations"},
	{"‸using System;", `expected a declaration such as .assembly, .class or .method, found "using"`},
	{"‸\xFF\xFE.\x00", "byte 0xFF is not UTF-8 text"},
	{".class A ‸{ .field int32 x", `this "{" is never closed`},
	{"‸/* open", "comment is not closed"},
	{".class ‸'a\\000' {}", "a name cannot hold a zero character"},
	{".class A extends ‸B {}", "undefined type B"},
	{".class A {} .class B extends A/‸C {}", "undefined type A/C"},
	{".class A<T> { .field !‸U f }", "undefined type parameter U"},
	{".class A<T> { .param type ‸[2] }", "there is no type parameter [2]; they count from 1"},
	{".class A<T> {} .class ‸A<T, U> {}", "class A was declared with 1 type parameters"},
	{".class A { .field ‸A f }", `expected a type, found "A" (a class's name needs "class" or "valuetype" before it)`},
	{".class A { .field int32 f .field int32 ‸f }", "duplicate field A::f"},
	{".class A { .pack ‸3 }", ".pack must be 0 or a power of two"},
	{".class A { .method void M() { ‸.entrypoint } }", "the entry point must be static"},
	{".class A { .method abstract virtual void ‸M() { ret } }", "method M is abstract or implemented elsewhere, so it cannot have instructions"},
	{".class A { .property int32 P() { .get int32 ‸get_P() } }", "undefined method A::get_P"},
	{".class System.Object {} .class value ‸V {}", "undefined type System.ValueType"},
	{".class System.Object { .field class ‸System.Type t }", "undefined type System.Type"},
	{".method void M() {} .method void ‸M() {}", "duplicate method M"},
	{".method void M() { .entrypoint } .method void N() { ‸.entrypoint }", "duplicate .entrypoint: method M already has one"},
	{".assembly a {} ‸.assembly b {}", "duplicate .assembly: the file already declares a"},
	{".assembly a { .ver 1:‸65536:0:0 }", "65536 is out of range: expected 0 to 65535"},
	{".field int32 f at ‸D", "undefined data label D"},
	{".field int32[‸5...3] f", "a dimension cannot have -1 elements"},
	{".data D = int8 .data ‸D = int8", "duplicate data label D"},
	{".data ‸int64[2000000000]", "the data is larger than 32 MiB"},
	{".data int8[0x100] .data ‸int8[0x1FFFF01]", "the data is larger than 32 MiB"},
	{".custom void [a]A::.ctor() = { int8[1]() int64[4194304](‸) }", "the attributes leave out more than 32 MiB of array elements"},
	{".data bytearray (01 ‸G2)", `expected a hexadecimal byte or ")", found "G2"`},
	{".class extern A { .file ‸b }", "undefined .file b"},
	{"‸.vtfixup [1] int32 at V", ".vtfixup is not supported: the image holds no native code"},
	{`‸#include "other.il"`, "#include is not supported"},
	{`#define A "B" #define B "A" .class ‸A {}`, "macro A expands to itself"},
	{"‸#ifdef A\n.class A {}", "#ifdef has no #endif"},
	{inMethod("\t‸lodc.i4 1"), `unknown instruction "lodc.i4"`},
	{inMethod(`ldstr "é" ‸%`), "unexpected character U+0025 '%'"},
	{inMethod("ldstr ‸“a”"), "unexpected character U+201C '“'"},
	{inMethod(`ldstr ‸"open`), "quoted text is not closed on its line"},
	{inMethod("ldstr \"caf‸\xE9\""), "byte 0xE9 is not UTF-8 text"},
	{inMethod("br ‸away"), "undefined label away"},
	{inMethod("L: nop ‸L: ret"), "duplicate label L"},
	{inMethod("{ .locals (int32 x) } ldloc ‸x"), "undefined local x"},
	{inMethod("ldarg ‸b"), "undefined argument b"},
	{inMethod("ldloc.s ‸256"), "256 is out of range: expected 0 to 255"},
	{inMethod(".locals ([256] int32 x) ldloc.s ‸x"), "x is number 256, which is out of range for ldloc.s"},
	{inMethod(".locals ([0] int32 x, ‸[0] bool y)"), "local [0] was declared with another type"},
	{".method void ‸M() { .locals ([1] int32 x) }", "method M does not declare local [0]"},
	{inMethod("ldc.i4.s ‸256"), "256 is out of range: expected -128 to 255"},
	{inMethod("ldc.i4 ‸0x100000000"), "0x100000000 is out of range: expected -2147483648 to 4294967295"},
	{inMethod("ldc.i8 ‸18446744073709551616"), `"18446744073709551616" does not fit in 64 bits`},
	{inMethod("ldc.i4 ‸09"), `"09" starts with 0, but is not an octal number`},
	{inMethod("ldc.r8 ‸(00 00)"), "expected 8 bytes, found 2"},
	{inMethod("call void ‸N()"), "undefined method N"},
	{inMethod("call void ‸M(int64)"), "method M is not declared with this signature"},
	{".class A {}" + inMethod("call void A::‸N()"), "undefined method A::N"},
	{".class A<T> {}" + inMethod("ldsfld !0 class A<int32>::‸f"), "undefined field A::f"},
	{".class A extends B {} .class B extends A {}" + inMethod("call void A::‸N()"), "undefined method A::N"},
	{inMethod(".try { nop } ‸ret"), `expected catch, filter, finally or fault, found "ret"`},
	{inMethod("nop .try 0 to 1 fault handler 1 to ‸9"), "offset 9 is outside the method"},
	{inMethod("A: nop B: .try B to ‸A fault handler A to B"), "the range ends before it starts"},
	{inMethod(".param [‸2]"), "2 is out of range: expected 0 to 1"},
}

func TestErrors(t *testing.T) {
	for _, c := range errorCases {
		before, after, _ := strings.Cut(c.src, "‸")
		lines := strings.Split(before, "\n")
		want := fmt.Sprintf("bad.il:%d:%d: %s", len(lines), len([]rune(lines[len(lines)-1]))+1, c.message)
		for _, src := range []string{before + after, "\uFEFF" + strings.ReplaceAll(before+after, "\n", "\r\n")} {
			_, err := ilasm.Assemble("bad.il", []byte(src))
			check(t, c.src, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	const deep = "nesting is deeper than 500 levels"
	many := func(s string) string { return strings.Repeat(s, 100000) }
	doubling := ".class P<A, B> {} .typedef int32 as T0"
	for i := range 64 {
		doubling += fmt.Sprintf(" .typedef class P<T%d, T%[1]d> as T%d", i, i+1)
	}
	for src, want := range map[string]string{
		many(".namespace N {"):                                deep,
		many(".class C {"):                                    deep,
		inMethod(many(".try {")):                              deep,
		inMethod("ldc.r4 " + many("float32(")):                deep,
		".field " + many("class A<"):                          deep,
		".field " + many("method "):                           deep,
		".field " + many("method void *("):                    deep,
		".field " + many("int32 modopt("):                     deep,
		".field int32" + many("[]"):                           deep,
		".field class A" + many("/B"):                         deep,
		".field marshal(" + many("fixed array[1] "):           deep,
		".custom void A::.ctor(object) = {" + many("object("): deep,
		inMethod(".locals (" + many("int32, ") + "int32)"):    "a method has more than 65535 locals",
		".method void M(" + many("int32, ") + "int32) {}":     "a method has more than 65534 parameters",
		doubling: "a type has more than 65536 parts",
	} {
		if _, err := ilasm.Assemble("deep.il", []byte(src)); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %s", src, err, want)
		}
	}
}

func TestWhatIsAtALimitAssembles(t *testing.T) {
	assemble(t, ".data int8[0x100] .data int8[0x1FFFF00]")
	nest := func(open, inner, end string) func(int) string {
		return func(n int) string { return strings.Repeat(open, n) + inner + strings.Repeat(end, n) }
	}
	list := func(n int) string { return strings.Repeat("int32, ", n-1) + "int32" }
	for _, test := range []struct {
		most   int
		source func(n int) string
	}{
		{500, nest(".namespace N {", "", "}")},
		{500, nest(".class C {", "", "}")},
		{500, func(n int) string { return inMethod(nest("{", "ret", "}")(n - 1)) }},
		{500, func(n int) string { return inMethod(nest(".try {", "nop", "} fault { endfinally }")(n - 1)) }},
		{500, func(n int) string { return ".field int32" + strings.Repeat("[]", n) + " f" }},
		{65535, func(n int) string { return inMethod(".locals (" + list(n) + ")") }},
		{65534, func(n int) string { return ".method void M(" + list(n) + ") {}" }},
		{65536, func(n int) string { return ".field class [a]A<" + list(n-1) + "> f" }},
	} {
		if _, err := ilasm.Assemble("at.il", []byte(test.source(test.most))); err != nil {
			t.Errorf("%.40s: %v", test.source(2), err)
		}
		if _, err := ilasm.Assemble("past.il", []byte(test.source(test.most+1))); err == nil || !strings.Contains(err.Error(), fmt.Sprint("than ", test.most)) {
			t.Errorf("%.40s: got %v past the limit", test.source(2), err)
		}
	}
}

func TestEveryTruncationIsAnImageOrAnError(t *testing.T) {
	for _, src := range []string{read(t, "testdata/tour.il"), everyMember, manifest} {
		for end := range len(src) {
			if image, err := ilasm.Assemble("cut.il", []byte(src[:end])); (image == nil) == (err == nil) {
				t.Fatalf("cut at %d: %d bytes and error %v", end, len(image), err)
			}
		}
	}
}
