package types_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// macros keep the tests' IL short.
var macros = strings.NewReplacer(
	"STRUCT", "extends [mscorlib]System.ValueType",
	"ENUM", "extends [mscorlib]System.Enum",
	"INTERFACE", ".class public interface abstract",
	"ABSTRACT", ".method public newslot abstract virtual instance",
	"NEWSLOT", ".method public newslot virtual instance",
	"OVERRIDE", ".method public virtual instance",
	"ATTRIBUTE ", ".custom instance void [mscorlib]System.Runtime.CompilerServices.",
)

func assemble(t *testing.T, name, source string) *metadata.Image {
	t.Helper()
	data, err := ilasm.Assemble(name+".il", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return must(metadata.Parse(name+".dll", data))
}

// load assembles the assemblies a, b, c... and returns the first.
func load(t *testing.T, sources ...string) *types.Module {
	t.Helper()
	core := assemble(t, "core", string(must(os.ReadFile("testdata/core.il"))))
	images := map[string]*metadata.Image{"mscorlib": core}
	for i, source := range sources {
		name := string(rune('a' + i))
		images[name] = assemble(t, name, ".assembly extern mscorlib {} "+macros.Replace(source))
	}
	return newLoader(t, core, func(name string) (*metadata.Image, error) { return images[name], nil }).Load("a")
}

// operands returns what the instructions of the global method Use name.
func operands(m *types.Module) (list []any) {
	use := m.GlobalType().Method("Use", -1)
	for _, tok := range memberTokens(use) {
		list = append(list, use.Body().Tokens.Member(tok))
	}
	return list
}

func use(code string) string { return " .method static void Use() { " + code + " ret }" }

func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}

func TestForwarding(t *testing.T) {
	m := load(t,
		".assembly extern b {}"+use("ldtoken [b]N.T ldtoken [b]N.T/Inner"),
		".assembly extern c {} .class extern forwarder N.T { .assembly extern c }",
		".assembly extern d {} .class extern forwarder N.T { .assembly extern d }",
		".class public N.T { .class nested public Inner {} }")
	found := operands(m)
	expect(t, "types", found, "[N.T N.T+Inner]")
	expect(t, "module", found[1].(*types.Type).Module, "d")
	if m.Loader.Load("B").FindType("N", "T") != found[0] {
		t.Error("names of assemblies must ignore case")
	}
}

func TestMemberReferences(t *testing.T) {
	m := load(t, ".assembly extern b {}"+use(`
		ldtoken method instance void class [b]G<int32>::M(!0)
		ldtoken method instance void class [b]G<int32>::M(int32)
		ldtoken method instance void class [b]G<int32>::M(int32 modopt([b]D))
		ldtoken method instance void [b]D::M(string[])
		ldtoken method instance void [b]D::P(method int32 *(int64))
		ldtoken method instance !!0 [b]D::N<int64>(!!0[])
		ldtoken field !0 class [b]G<string[]>::f
		call vararg void [b]D::V(int32, ..., string)
		call instance int32 int32[,]::Get(int32, int32)
		newobj instance void int32[,]::.ctor(int32, int32, int32, int32)`), `
		.class public G<T> {
			.field public !T f
			.method public instance void M(int32 modopt(D)) { ret }
			.method public instance void M(int32) { ret }
			.method public instance void M(!T) { ret }
		}
		.class public D extends class G<string[]> {
			.method public instance void P(method int32 *(int32)) { ret }
			.method public instance void P(method int32 *(int64)) { ret }
			.method public instance !!U N<U>(!!U[]) { ldnull throw }
			.method public static vararg void V(int32) { ret }
		}`)
	found := operands(m)
	expect(t, "members", join(found, func(member any) any {
		if method, ok := member.(*types.Method); ok {
			return fmt.Sprint(method, "#", method.Index())
		}
		return member
	}), "G[int]:M(int):this#2 G[int]:M(int):this#1 G[int]:M(int):this#0 G[System.String[]]:M(System.String[]):this#2 "+
		"D:P(ptr):this#1 D:N[long](long[]):long:this#2 G[System.String[]]:f D:V(int)#3 "+
		"int[,]:Get(int,int):int:this#0 int[,]:.ctor(int,int,int,int):this#4")
}

func TestReferenceThroughTypeParameter(t *testing.T) {
	m := load(t, `.class A { .method void M() { ret } } .class B { .method void M() { ret } }
		.method static void Use<X>() { ldtoken method instance void !!X::M() ret }`)
	for _, name := range []string{"A", "B"} {
		user := m.GlobalType().Method("Use", 0).Instantiate(m.FindType("", name))
		expect(t, name, user.Body().Tokens.Method(memberTokens(user)[0]), name+":M():this")
	}
}

func TestShapes(t *testing.T) {
	for _, test := range []struct{ name, source, want string }{
		{"much padding", ".class sequential sealed T STRUCT { .field bool a .field valuetype P b } .class sequential sealed P STRUCT { .field float32 x .field float64 y }",
			"{24 8 [{0 i64} {8 i64} {16 f64}] []}"},
		{"padding", ".class sequential sealed T STRUCT { .field int32 a .field float64 b }", "{16 8 [{0 i32} {4 i32} {8 f64}] []}"},
		{"automatic layout", ".class sealed T STRUCT { .field float32 a .field float64 b }", "{16 8 [{0 f64} {8 f32}] []}"},
		{"references first", ".class sequential sealed T STRUCT { .field int16 a .field object b }", "{16 8 [{0 ref} {8 i16}] [{0 ref}]}"},
		{"empty", ".class sequential sealed T STRUCT {}", "{1 1 [{0 u8}] []}"},
		{"stated size", ".class sequential sealed T STRUCT { .size 15 .field int8 a }", "{15 1 [{0 i64} {8 i32} {12 u16} {14 u8}] []}"},
		{"union", ".class explicit sealed T STRUCT { .field [0] float64 a .field [0] int32 b .field [8] object c }", "{16 8 [{0 i64} {8 ref}] [{8 ref}]}"},
		{"many leaves", ".class sequential sealed T STRUCT { .field int8 a .field int8 b .field int8 c .field int8 d .field float32 e }", "{8 4 [{0 i64}] []}"},
		{"byref", ".class sequential sealed T STRUCT { ATTRIBUTE IsByRefLikeAttribute::.ctor() .field int32& a .field int32 b }", "{16 8 [{0 byref} {8 i32}] [{0 byref}]}"},
		{"inline array", ".class sequential sealed T STRUCT { ATTRIBUTE InlineArrayAttribute::.ctor(int32) = (01 00 05 00 00 00 00 00) .field object a }",
			"{40 8 [] [{0 ref} {8 ref} {16 ref} {24 ref} {32 ref}]}"},
		{"enum", ".class sealed T ENUM { .field int16 value__ }", "{2 2 [{0 i16}] []}"},
		{"class of a field is not loaded", ".assembly extern gone {} .class sealed T STRUCT { .field class [gone]X a }", "{8 8 [{0 ref}] [{0 ref}]}"},
	} {
		expect(t, test.name, *load(t, test.source).FindType("", "T").Shape(), test.want)
	}
}

func TestMethodTables(t *testing.T) {
	m := load(t, `
		.class Base { .field object a .field int32 b .method family virtual instance void Finalize() { ret } }
		.class T extends Base { .field valuetype Many c .method static specialname rtspecialname void .cctor() { ret } }
		.class sealed Many STRUCT { ATTRIBUTE InlineArrayAttribute::.ctor(int32) = (01 00 46 00 00 00 00 00) .field object a }
		.class Hides { .method family newslot virtual instance void Finalize() { ret } }`)
	l, base, derived := m.Loader, m.FindType("", "Base"), m.FindType("", "T")
	summary := func(typ *types.Type) string {
		table := typ.Table()
		if l.TypeOf(typ.Handle()) != typ {
			t.Errorf("the handle of %v leads elsewhere", typ)
		}
		return fmt.Sprintf("%x %d %x %d %d", table.Flags, table.BaseSize, table.RefBits, table.RefWords, table.Initialized)
	}
	nullable := l.CoreType("System", "Nullable`1").Instantiate(l.Known.Int64)
	for typ, want := range map[*types.Type]string{
		base: "1100000 32 2 2 1", derived: "1100000 592 fffffffffffffffa 73 0", m.FindType("", "Hides"): "0 24 0 0 1",
		l.Known.String: "80000002 22 0 0 1", l.Known.Int32.Vector(): "800a0004 24 0 0 1", l.Known.Object.Vector(): "810a0008 24 1 1 1",
		l.Known.Int32.Array(2): "80080004 40 0 0 1", nullable: "50010 32 0 0 1",
	} {
		expect(t, typ.String(), summary(typ), want)
	}
	expect(t, "bitmap", fmt.Sprintf("%x", native.Slice[uint64](derived.Table().RefMap, 2)), "[fffffffffffffffa 1ff]")
	expect(t, "ancestors", derived.Table().Ancestors[:4], fmt.Sprint([]native.Addr{l.Known.Object.Handle(), base.Handle(), derived.Handle(), 0}))
	table := nullable.Table()
	expect(t, "nullable", []any{l.TypeOf(table.Element.Load().Load()), table.NullableOffset, table.NullableSize}, "[long 8 8]")
	expect(t, "pointer", l.TypeOf(l.Known.Byte.Pointer().Handle()), "byte*")
}

// Each case names a type and a virtual method, and wants the method that a call reaches.
func TestDispatch(t *testing.T) {
	const i = "INTERFACE I { ABSTRACT void M() {} } "
	const defaults = "INTERFACE I { NEWSLOT void M() { ret } } " +
		"INTERFACE J implements I { .method private final virtual instance void JM() { .override I::M ret } } "
	const callI, callA = "ldtoken T ldtoken method instance void I::M()", "ldtoken T ldtoken method instance void A::M()"
	for _, test := range []struct{ name, source, code, want string }{
		{"new slot", ".class A { NEWSLOT void M() { ret } } .class B extends A { NEWSLOT void M() { ret } } .class T extends B { OVERRIDE void M() { ret } }", callA, "A:M"},
		{"explicit override is followed", ".class A { NEWSLOT void M() { ret } } .class B extends A { NEWSLOT void N() { .override A::M ret } } .class T extends B { OVERRIDE void N() { ret } }", callA, "T:N"},
		{"only public methods implement", i + ".class A { NEWSLOT void M() { ret } } .class B extends A { .method family newslot virtual instance void M() { ret } } .class T extends B implements I {}", callI, "A:M"},
		{"covariant result", `.class A { NEWSLOT object M() { ldnull ret } }
			.class B extends A { NEWSLOT class A M() { ATTRIBUTE PreserveBaseOverridesAttribute::.ctor() .override method instance object A::M() ldnull ret } }
			.class T extends B { NEWSLOT class B M() { .override method instance object A::M() ldnull ret } }`,
			"ldtoken T ldtoken method instance class A B::M()", "T:M"},
		{"generic base", ".class A`1<X> { NEWSLOT void M(!X) { ret } } .class T extends class A`1<int32> { OVERRIDE void M(int32) { ret } }",
			"ldtoken T ldtoken method instance void class A`1<int32>::M(!0)", "T:M"},
		{"generic method", ".class A { NEWSLOT void M<X>() { ret } } .class T extends A { OVERRIDE void M<Y>() { ret } }",
			"ldtoken T ldtoken method instance void A::M<int32>()", "T:M[int]"},
		{"inherited method", i + ".class A { NEWSLOT void M() { ret } } .class T extends A implements I {}", callI, "A:M"},
		{"hidden", i + ".class A implements I { NEWSLOT void M() { ret } } .class T extends A { NEWSLOT void M() { ret } }", callI, "A:M"},
		{"reimplemented", i + ".class A implements I { NEWSLOT void M() { ret } } .class T extends A implements I { NEWSLOT void M() { ret } }", callI, "T:M"},
		{"left to a subclass", i + ".class abstract A implements I {} .class T extends A { NEWSLOT void M() { ret } }", callI, "T:M"},
		{"explicit beats implicit", i + ".class T implements I { NEWSLOT void M() { ret } NEWSLOT void N() { .override I::M ret } }", callI, "T:N"},
		{"most specific default", defaults + ".class T implements I, J {}", callI, "J:JM"},
		{"withdrawn default", defaults + "INTERFACE K implements J { .method private final abstract virtual instance void KM() { .override I::M } } .class T implements K {}", callI, "<nil>"},
		{"ambiguous default", defaults + "INTERFACE K implements I { .method private final virtual instance void KM() { .override I::M ret } } .class T implements J, K {}",
			callI, "Could not call method 'M' on interface 'I' with type 'T'"},
		{"variance", "INTERFACE V`1<+X> { ABSTRACT !X M() {} } .class T implements class V`1<string> { NEWSLOT string M() { ldnull ret } }",
			"ldtoken T ldtoken method instance !0 class V`1<object>::M()", "T:M"},
		{"static", "INTERFACE S { .method public static abstract virtual void M() {} } .class A implements S { .method static void N() { .override method void S::M() ret } } .class T extends A {}",
			"ldtoken T ldtoken method void S::M()", "A:N"},
		{"vector", "", "ldtoken string[] ldtoken method instance !0 class [mscorlib]System.Collections.Generic.IList`1<object>::get_Item(int32)",
			"System.SZArrayHelper:get_Item[System.Object]"},
	} {
		found := operands(load(t, test.source+use(test.code)))
		typ, got := found[0].(*types.Type), "<nil>"
		typ.Handle()
		if err := try(func() {
			if m := typ.Resolve(found[1].(*types.Method)); m != nil {
				got, _, _ = strings.Cut(m.String(), "(")
			}
		}); err != nil {
			got, _, _ = strings.Cut(err.Error(), " from assembly")
		}
		expect(t, test.name, got, test.want)
	}
}

func TestCasts(t *testing.T) {
	const list = "class [mscorlib]System.Collections.Generic.IList`1"
	const source = "INTERFACE Out`1<+X> {} INTERFACE In`1<-X> {} .class sealed E ENUM { .field int32 value__ } " +
		".class A implements class Out`1<string> {} .class B extends A {} " +
		".class Loop implements class In`1<class In`1<class Loop>> {}"
	for _, test := range []struct {
		from, to string
		want     bool
	}{
		{"B", "A", true}, {"A", "B", false}, {"B", "class Out`1<object>", true}, {"class Out`1<int32>", "class Out`1<object>", false},
		{"class In`1<class A>", "class In`1<class B>", true}, {"class In`1<class B>", "class In`1<class A>", false},
		{"class In`1<class A>", "object", true}, {"Loop", "class In`1<class Loop>", false},
		{"class B[]", "class A[]", true}, {"int32[]", "object[]", false}, {"int32[]", "uint32[]", true}, {"valuetype E[]", "uint32[]", true},
		{"bool[]", "uint8[]", false}, {"char[]", "int16[]", false}, {"int64[]", "native int[]", false}, {"int32[][]", "uint32[][]", true},
		{"int32[]", "int32[0...]", true}, {"int32[0...]", "int32[]", false}, {"int32[,]", "[mscorlib]System.Array", true},
		{"class B[]", list + "<class A>", true}, {"int32[]", list + "<uint32>", true}, {"int32[,]", list + "<int32>", false},
		{"int32", "valuetype [mscorlib]System.Nullable`1<int32>", true}, {"int32[]", "valuetype [mscorlib]System.Nullable`1<int32>[]", false},
		{"E", "int32", false}, {"E", "[mscorlib]System.Enum", true}, {"int32*", "object", false},
	} {
		found := operands(load(t, source+use("ldtoken "+test.from+" ldtoken "+test.to)))
		from, to := found[0].(*types.Type), found[1].(*types.Type)
		if from.CanCastTo(to) != test.want || test.want && to.IsExact() {
			t.Errorf("casting %v to %v: want %v; the latter is exact: %v", from, to, test.want, to.IsExact())
		}
	}
}

func TestRefusals(t *testing.T) {
	const b = ".assembly extern b {} "
	for _, test := range []struct {
		source, code string
		kind         types.ErrorKind
		want         string
	}{
		{".assembly extern gone {}", "ldtoken [gone]T", types.FileNotFound, "'gone, Version=0.0.0.0, Culture=neutral, PublicKeyToken=null'"},
		{b, "ldtoken [b]Gone", types.TypeLoad, "Could not load type 'Gone' from assembly 'b,"},
		{b + ".class extern forwarder Ring { .assembly extern b }", "ldtoken [b]Ring", types.TypeLoad, "cycle"},
		{b, "call int32 [b]B::Gone(string, int32&)", types.MissingMethod, "Method not found: 'Int32 B.Gone(System.String, Int32 ByRef)'."},
		{b, "ldsfld int32 [b]B::gone", types.MissingField, "Field not found: 'B.gone'."},
		{b + ".class T extends [b]Hidden {}", "ldtoken T", types.TypeLoad, "Access is denied: 'Hidden'."},
		{b, "ldsfld int32 [b]D::f", types.MissingField, "Field not found: 'D.f'."},
		{".class T extends U {} .class U extends T {}", "ldtoken T", types.TypeLoad, "cycle"},
		{".class G`1<X> extends class G`1<class G`1<!X>> {}", "ldtoken class G`1<int32>", types.TypeLoad, "cycle"},
		{"INTERFACE T implements U {} INTERFACE U implements T {}", "ldtoken T", types.TypeLoad, "cycle"},
		{".class sealed T STRUCT { .field valuetype T a }", "ldtoken T", types.TypeLoad, "contains itself"},
		{".class sealed G`1<X> STRUCT { .field valuetype G`1<!X[]> a }", "ldtoken valuetype G`1<int32>", types.TypeLoad, "contains itself"},
		{".class T extends [mscorlib]System.String {}", "ldtoken T", types.TypeLoad, "sealed"},
		{".class U {} .class T implements U {}", "ldtoken T", types.TypeLoad, "class as an interface"},
		{".class explicit T { .field [0] object a .field [4] int32 b }", "ldtoken T", types.TypeLoad, "offset 0 that is incorrectly aligned or overlapped"},
		{".class explicit T { .field [2] object a }", "ldtoken T", types.TypeLoad, "offset 2"},
		{".class T { .field int32& a }", "ldtoken T", types.TypeLoad, "byref"},
		{".class sequential sealed T STRUCT { .size 65536 }", "ldtoken valuetype T[]", types.TypeLoad, "too large"},
		{"INTERFACE I { ABSTRACT void M() {} } .class T implements I {}", "ldtoken T", types.TypeLoad, "Method 'M' in type 'T'"},
		{".class abstract A { ABSTRACT void M() {} } .class T extends A {}", "ldtoken T", types.TypeLoad, "does not have an implementation"},
		{".class A { .method public final virtual instance void M() { ret } } .class T extends A { OVERRIDE void M() { ret } }", "ldtoken T", types.TypeLoad, "final"},
		{".class A { NEWSLOT void M() { ret } } .class T extends A { .method private virtual instance void M() { ret } }", "ldtoken T", types.TypeLoad, "reduce access"},
		{".class A { NEWSLOT void M() { ret } } .class T extends A { NEWSLOT void N(int32) { .override method instance void A::M() ret } }", "ldtoken T", types.TypeLoad, "signatures"},
		{".class A { .method private strict newslot virtual instance void M() { ret } } .class T extends A { OVERRIDE void M() { ret } }", "ldtoken T", types.TypeLoad, "cannot access"},
		{"INTERFACE I { ABSTRACT void M() {} } .class T implements I { NEWSLOT void X() { .override I::M ret } NEWSLOT void Y() { .override I::M ret } }", "ldtoken T", types.TypeLoad, "more than once"},
		{".class A { NEWSLOT void M() { ret } } .class B extends A { OVERRIDE void M() { ret } } .class T extends B { NEWSLOT void X() { .override A::M ret } NEWSLOT void Y() { .override B::M ret } }", "ldtoken T", types.TypeLoad, "more than once"},
		{"INTERFACE I { .field int32 a } .class T implements I {}", "ldtoken T", types.TypeLoad, "instance field"},
		{".class T { .field static int32& a }", "ldtoken T", types.TypeLoad, "static field 'a'"},
		{".class A {} .class T { .field valuetype A a }", "ldtoken T", types.TypeLoad, "class as a value type"},
		{".class G`1<+X> {}", "ldtoken G`1", types.TypeLoad, "only interfaces and delegates"},
		{"INTERFACE G`1<+X> { ABSTRACT void M(!X[]) {} }", "ldtoken G`1", types.TypeLoad, "not safe"},
		{".class G`1<class X> {} .class T extends class G`1<int32> {}", "ldtoken T", types.TypeLoad, "violates"},
		{".class G`1<class X> {}", "ldtoken class G`1<int32>", types.TypeLoad, "GenericArguments[0], 'System.Int32', on 'G`1[X]' violates"},
		{".class A {} .method static void M<(A) X>() { ret }", "call void M<string>()", types.Verification, "type argument 'System.String'"},
	} {
		m := load(t, test.source+use(test.code), ".assembly extern a {} .class public B { .field public static int32 f } .class public D extends B {} .class Hidden {} .class extern forwarder Ring { .assembly extern a }")
		for range 2 { // a failure must repeat
			err := try(func() { operands(m)[0].(*types.Type).Handle() })
			if failure, ok := errors.AsType[*types.Error](err); !ok || failure.Kind != test.kind || !strings.Contains(failure.Message, test.want) {
				t.Errorf("%s %s: got %v, want %s", test.source, test.code, err, test.want)
			}
		}
	}
}
