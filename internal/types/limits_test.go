package types_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/types"
)

// each joins n copies of format, in which %[1]d counts from 1 and %[2]d from 0.
func each(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i+1, i)
	}
	return text.String()
}

// loadT loads the type that source calls T.
func loadT(t *testing.T, source string) error {
	m := load(t, source)
	return try(func() { m.FindType("", "T").Handle() })
}

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestLimits(t *testing.T) {
	for _, test := range []struct {
		most   int
		source func(n int) string
		want   string
	}{
		{1024, func(n int) string { // System.Object, C0 and T are in the chain too
			return ".class C0 {}" + each(n-3, ".class C%d extends C%d {}") + fmt.Sprintf(".class T extends C%d {}", n-3)
		}, "base classes form a cycle or are more than 1024 deep"},
		{1024, func(n int) string {
			return "INTERFACE I0 {}" + each(n-1, "INTERFACE I%d implements I%d {}") + fmt.Sprintf(".class T implements I%d {}", n-1)
		}, "base interfaces form a cycle or are more than 1024 deep"},
		{4096, func(n int) string {
			return each(n, "INTERFACE I%[2]d {}") + ".class T implements " + each(n-1, "I%[1]d,") + "I0 {}"
		}, "more than 4096 interfaces"},
		{512, func(n int) string {
			return ".class value S0 {}" + each(n-2, ".class value S%d { .field valuetype S%d f }") + fmt.Sprintf(".class value T { .field valuetype S%d f }", n-2)
		}, "structs nested more than 512 deep"},
		{1<<27 - 8, func(n int) string { return fmt.Sprintf(".class value sequential T { .size %d }", n) }, "size exceeds 134217720 bytes"},
		{1<<27 - 9, func(n int) string { return fmt.Sprintf(".class value explicit T { .field [%d] int8 f }", n) }, "size exceeds 134217720 bytes"},
	} {
		if err := loadT(t, test.source(test.most)); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		expectRefusal(t, loadT(t, test.source(test.most+1)), test.want)
	}
}

func TestNestingIsLimited(t *testing.T) {
	pair := load(t, ".class Pair`2<X, Y> {}").FindType("", "Pair`2")
	typ := pair.Loader().Known.Int32
	for range types.MaxNesting {
		typ = pair.Instantiate(typ, typ)
	}
	typ.CheckConstraints()
	expectRefusal(t, try(func() { typ.Vector() }), "nested more than 1024 deep")
	if name := typ.String(); !strings.HasPrefix(name, "Pair`2[Pair`2[") {
		t.Errorf("its name starts %.40s", name)
	}
}

func TestDeepTypesAreCounted(t *testing.T) {
	known := load(t, "").Loader.Known
	deep := []*types.Type{known.Int32}
	for range types.DeepNesting {
		deep[0] = deep[0].Vector()
	}
	for i := 0; len(deep) <= types.MaxDeepTypes; i++ {
		deep = append(deep, deep[i].Vector(), deep[i].Pointer())
	}
	expectRefusal(t, try(func() { deep[0].ByRef() }), "more than 65536 types are nested more than 8 deep")
	if deep[0].Pointer() != deep[2] || known.String.Vector().Elem != known.String {
		t.Error("the limit affects types that are loaded, or shallow")
	}
}

// Each of these would take years if the work doubled with every level.
func TestTypesThatDouble(t *testing.T) {
	const pair = "INTERFACE P<+A, +B> {}"
	expectRefusal(t, loadT(t, pair+"INTERFACE I0<X> {} .class T implements class I60<int32> {}"+
		each(60, "INTERFACE I%d<X> implements class I%d<!X[]>, class I%[2]d<class P<!X, !X>> {}")), "more than 4096 interfaces")
	expectRefusal(t, loadT(t, pair+".class value S0<X> {} .class T { .field valuetype S60<int32> f }"+
		each(60, ".class value S%d<X> { .field valuetype S%d<!X[]> a .field valuetype S%[2]d<class P<!X, !X>> b }")), "its size exceeds")
	expectRefusal(t, loadT(t, ".class value L<X> {} .class value R<X> {} .class value S0<X> {} .class T { .field valuetype S60<int32> f }"+
		each(60, ".class value S%d<X> { .field valuetype S%d<valuetype L<!X>> a .field valuetype S%[2]d<valuetype R<!X>> b }")), "more than 65536 types")
	if err := loadT(t, pair+"INTERFACE I0<+X> {} .class T implements class I60<string> {}"+
		each(60, "INTERFACE I%d<+X> implements class I%d<class P<!X, !X>> {}")); err != nil {
		t.Error(err)
	}
}

func TestDeeplyNestedClassHasAName(t *testing.T) {
	const depth = 500 // the most that assembles
	typ := load(t, strings.Repeat(".class C {", depth)+strings.Repeat("}", depth)).FindType("", "C")
	for range depth - 1 {
		typ = typ.Nested("", "C")
	}
	expect(t, "name", typ, "C"+strings.Repeat("+C", depth-1))
}
