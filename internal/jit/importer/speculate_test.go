package importer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// probe gives m a profile of so many calls, and returns its first other site.
func probe(t *testing.T, rt *fakeRuntime, m *types.Method, calls uint32) *profile.Site {
	t.Helper()
	p := rt.Profile(m, true)
	if err := new(compiler).run(rt, m, importer.Options{}); err != nil {
		t.Fatal(err)
	}
	setCounts(p.Site(profile.Entry), calls)
	for in := must(cil.Decode(m.Body().Code, 0)); ; in = must(cil.Decode(m.Body().Code, in.Next)) {
		if s := p.Site(in.Next); s != nil {
			return s
		}
	}
}

func setCounts(s *profile.Site, counts ...uint32) {
	copy(native.Slice[uint32](s.Symbol.Addr, len(counts)), counts)
}

func setValues(s *profile.Site, seen ...profile.Seen) {
	copy(native.At[profile.Histogram](s.Symbol.Addr).Seen[:], seen)
}

func expectOutline(t *testing.T, rt *fakeRuntime, m *types.Method, speculation importer.Speculation, want string) *compiler {
	t.Helper()
	var k compiler
	if err := k.run(rt, m, importer.Options{Optimize: true, Speculation: speculation}); err != nil {
		t.Fatal(err)
	}
	if got := outline(&k.f); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	return &k
}

const (
	opaque     = ".method static int32 Opaque() noinlining { ldc.i4.0; ret }"
	callOpaque = "call Opaque (marked NoInlining)"
	rarePath   = "ldarg.0; brtrue.s L; ldarg.0; ret; L: call int32 Opaque(); ret"
)

func TestATrapKeepsNoLocalThatIsAboutToBeCleared(t *testing.T) {
	for clearing, want := range map[string]int{"initobj Pair": 0, "initobj uint8": 1} {
		rt, m := assemble(t, method("ldarg.0; brtrue.s L; ldarg.0; ret; L: ldloca.s p;"+clearing+"; ldloca.s p; ldfld int32 Pair::a; ret"))
		setCounts(probe(t, rt, m, 1000), 1000, 0)
		k := expectOutline(t, rt, m, importer.Bold, "branch, trap ("+importer.ReasonBranch+")")
		if got := len(k.entries()[0].State.Pieces); got != want {
			t.Errorf("with %s, the trap keeps %d variables, want %d", clearing, got, want)
		}
	}
}

func TestADraftCountsItsCallsOnlyIfItLeavesSomethingOut(t *testing.T) {
	callee := ".method static int32 F(int32 x) { ldarg.0;" + strings.Repeat("ldc.i4 1000; xor;", 3) + "ret }"
	for calls, isDraft := range map[int]bool{2: false, 100: true} {
		rt, m := assemble(t, callee+method("ldarg.0;"+strings.Repeat("call int32 F(int32);", calls)+"ret"))
		var k compiler
		counter := &codeinfo.Symbol{Kind: codeinfo.SymbolCounter, Of: m}
		if err := k.run(rt, m, importer.Options{Optimize: true, Speculation: importer.Bold, Draft: counter}); err != nil {
			t.Fatal(err)
		}
		counts := slices.ContainsFunc(k.f.Entry().Values, func(v *ir.Value) bool { return v.Op == ir.Countdown })
		if left := outline(&k.f); counts != isDraft || strings.Contains(left, "call F") != isDraft {
			t.Errorf("of %d calls it leaves %q, and counts: %v", calls, left, counts)
		}
	}
}

func TestUnseenBranchBecomesTrap(t *testing.T) {
	rt, m := assemble(t, opaque+method(rarePath))
	site := probe(t, rt, m, 1000)
	setCounts(site, 10, 0)
	expectOutline(t, rt, m, importer.Bold, "branch, "+callOpaque)

	setCounts(site, 750, 250)
	k := expectOutline(t, rt, m, importer.Bold, "branch, "+callOpaque)
	branch := k.f.Entry().Succs[0]
	if odds, weight := branch.Last().Int, branch.Succs[0].Weight; odds != ir.Certain/4 || weight != 0.25 {
		t.Errorf("a quarter of the runs gave odds %d and weight %v", odds, weight)
	}

	setCounts(site, 1000, 0)
	if k = expectOutline(t, rt, m, importer.Cautious, "branch, "+callOpaque); !k.f.Entry().Succs[0].Succs[0].Cold {
		t.Error("the unseen path is not cold")
	}
	k = expectOutline(t, rt, m, importer.Bold, "branch, trap (branch never taken)")
	trap := k.entries()[0]
	if len(trap.State.Pieces) != 0 {
		t.Errorf("the trap keeps dead variables: %v", trap.State.Pieces)
	}
	importer.PointOf(trap.State).Refute()
	expectOutline(t, rt, m, importer.Bold, "branch, "+callOpaque)
}

func TestFirstLoopKeepsItsExit(t *testing.T) {
	rt, m := assemble(t, opaque+method("L: ldarg.0; brtrue.s L; call int32 Opaque(); ret"))
	setCounts(probe(t, rt, m, 1), 0, 5000)
	expectOutline(t, rt, m, importer.Bold, "branch, "+callOpaque)
}

func TestUnseenCasesShareATrap(t *testing.T) {
	rt, m := assemble(t, opaque+method("ldarg.0; switch (A, B); call int32 Opaque(); ret; A: ldc.i4.1; ret; B: call int32 Opaque(); ret"))
	setCounts(probe(t, rt, m, 1000), 1000, 0, 0)
	expectOutline(t, rt, m, importer.Bold, "trap (case never taken)")
}

func TestTrapInInlinedMethodGoesOnInBoth(t *testing.T) {
	rt, m := assemble(t, opaque+".method static int32 F(int32 n) {"+rarePath+"}"+method("ldarg.0; ldarg.0; call int32 F(int32); div; ret"))
	setCounts(probe(t, rt, m.Owner.Method("F", 1), 1000), 1000, 0)
	k := expectOutline(t, rt, m, importer.Bold, "branch, trap (branch never taken), check, check")
	if err := k.run(rt, m, importer.Options{Entry: k.entries()[0]}); err != nil {
		t.Fatal(err)
	}
	if got := outline(&k.f); got != "check, check, call Opaque" || len(k.f.Scopes) != 2 {
		t.Errorf("the continuation has %q in %d scopes", got, len(k.f.Scopes))
	}
}

func TestGuardedCalls(t *testing.T) {
	rt, m := assemble(t, classes+method("ldarg.1; callvirt instance int32 Shape::Area(); ret"))
	seen := func(name string, count uint32) profile.Seen {
		return profile.Seen{Value: m.Owner.Module.FindType("", name).Handle(), Count: count}
	}
	site := probe(t, rt, m, 1000)
	expectOutline(t, rt, m, importer.Bold, "call Area (virtual)")
	setValues(site, seen("Square", 1000))
	expectOutline(t, rt, m, importer.Bold, "branch, trap (class never seen)")
	expectOutline(t, rt, m, importer.Cautious, "branch, call Area (virtual)")
	setValues(site, seen("Square", 400), seen("Tile", 600))
	expectOutline(t, rt, m, importer.Bold, "branch, branch, trap (class never seen)")
	setValues(site, seen("Square", 50), seen("Tile", 900), seen("Pair", 50))
	expectOutline(t, rt, m, importer.Bold, "branch, call Area (virtual)")
}

func TestGuardedDelegate(t *testing.T) {
	rt, m := assemble(t, classes+method("ldarg.1; callvirt instance !0 class [mscorlib]System.Func`1<int32>::Invoke(); ret"))
	area := m.Owner.Module.FindType("", "Square").Method("Area", 0)
	setValues(probe(t, rt, m, 1000), profile.Seen{Value: rt.Entry(area).Addr, Count: 1000})
	expectOutline(t, rt, m, importer.Bold, "branch, trap (delegate target never seen)")
}

func TestGuardedCast(t *testing.T) {
	rt, m := assemble(t, classes+method("ldarg.1; isinst [mscorlib]System.IDisposable; ldnull; ceq; ret"))
	square := m.Owner.Module.FindType("", "Square")
	setValues(probe(t, rt, m, 1000), profile.Seen{Value: square.Handle(), Count: 1000})
	k := expectOutline(t, rt, m, importer.Bold, "branch, branch, call IsInstance (has no IL)")
	if !slices.ContainsFunc(k.f.Blocks, func(b *ir.Block) bool {
		last := b.Last()
		return last.Op == ir.Branch && last.Args[1].Op == ir.Symbol && last.Args[1].Symbol().Of == square
	}) {
		t.Error("nothing tests for the class that was seen")
	}
}

func TestInliningUncoversTargetsAndClasses(t *testing.T) {
	for _, c := range []struct{ result, callee, use, want string }{
		{"native int", "ldftn int32 Opaque()", "calli int32()", callOpaque},
		{"object", "newobj instance void Square::.ctor()", "isinst [mscorlib]System.IDisposable; ldnull; ceq", "new"},
		{"object", "newobj instance void Square::.ctor()", "castclass [mscorlib]System.IDisposable; ldnull; ceq", "new, call CastClass (has no IL)"},
	} {
		rt, m := assemble(t, classes+opaque+".method static "+c.result+" F() {"+c.callee+"; ret }"+method("call "+c.result+" F();"+c.use+"; ret"))
		expectOutline(t, rt, m, importer.Cautious, c.want)
	}
}
