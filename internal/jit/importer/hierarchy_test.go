package importer_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/types"
)

const (
	area       = "callvirt instance int32 Shape::Area(); ret"
	subclasses = classes + `
.class Plain extends Square {}
.class Cube extends Square { .method public virtual instance int32 Area() { ldc.i4.6 ret } }
.class abstract Solid extends Square { .method public virtual instance int32 Area() { ldc.i4.7 ret } }
.class Ball extends Solid {}
.class Box` + "`" + `1<T> extends Square { .method public virtual instance int32 Area() { ldc.i4.8 ret } }
.class interface abstract IFlat { .method public abstract virtual instance int32 Area() {} }
.class Sheet extends Square implements IFlat {}
.method static int32 Pass(object o) { ldarg.0; ` + area + ` }
.method static int32 Swap(object o) { ldarg.0; ldind.ref; starg 0; ldarg.0; ` + area + ` }`

	unguarded, stillVirtual = "nullcheck", "call Area (virtual)"
)

func load(m *types.Method, names ...string) {
	for _, name := range names {
		m.Owner.Module.FindType("", name).Handle()
	}
}

func assuming(t *testing.T, rt *fakeRuntime, m *types.Method, want string) *types.Assumptions {
	t.Helper()
	var k compiler
	opts := importer.Options{Optimize: true, Assumptions: new(types.Assumptions)}
	if err := k.run(rt, m, opts); err != nil {
		t.Fatal(err)
	}
	if got := outline(&k.f); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	return opts.Assumptions
}

func TestOnlyPreexistingReceiversLoseTheGuard(t *testing.T) {
	for _, c := range []struct{ name, body, want string }{
		{"argument", "ldarg.1;" + area, unguarded},
		{"passed on", "ldarg.1; call int32 Pass(object); ret", unguarded},
		{"reassigned", "ldarg.1; ldind.ref; starg 1; ldarg.1;" + area, stillVirtual},
		{"reassigned by the callee", "ldarg.1; call int32 Swap(object); ret", stillVirtual},
		{"address taken", "ldarga 1; pop; ldarg.1;" + area, stillVirtual},
		{"loaded", "ldarg.1; ldind.ref;" + area, stillVirtual},
		{"caught", ".try { ldarg.0; call int32 Id(int32); leave.s L } catch object { callvirt instance int32 Shape::Area(); leave.s L } L: ldc.i4.0; ret", stillVirtual},
		{"interface", "ldarg.1; callvirt instance int32 IFlat::Area(); ret", stillVirtual},
	} {
		t.Run(c.name, func(t *testing.T) {
			rt, m := assemble(t, subclasses+method(c.body))
			load(m, "Sheet")
			assuming(t, rt, m, c.want)
		})
	}
}

func TestTakenOverFrameAssumesNothing(t *testing.T) {
	rt, m := assemble(t, subclasses+method("L: ldarg.0; brtrue.s L; ldarg.1;"+area))
	load(m, "Square")
	var k compiler
	if err := k.run(rt, m, importer.Options{}); err != nil {
		t.Fatal(err)
	}
	if err := k.run(rt, m, importer.Options{Optimize: true, Entry: k.entries()[0], Assumptions: new(types.Assumptions)}); err != nil {
		t.Fatal(err)
	}
	if got, want := outline(&k.f), "branch, "+stillVirtual; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOverridingClassRevokesOnce(t *testing.T) {
	for _, breaker := range []string{"Cube", "Ball"} {
		rt, m := assemble(t, subclasses+method("ldarg.1;"+area))
		assuming(t, rt, m, stillVirtual)
		load(m, "Square")
		installed, revoked := 0, 0
		install, revoke := func() { installed++ }, func() { revoked++ }
		late := assuming(t, rt, m, unguarded)
		if !assuming(t, rt, m, unguarded).Commit(install, revoke) || installed != 1 {
			t.Error("code whose assumption holds was not installed")
		}
		if load(m, "Plain", "Solid", "Box`1"); revoked != 0 {
			t.Error("a class that inherits the method, or has no instances, revoked the code")
		}
		if load(m, breaker, "Cube"); revoked != 1 {
			t.Errorf("%s revoked the code %d times", breaker, revoked)
		}
		if late.Commit(install, revoke) || installed != 1 {
			t.Error("code was installed after its assumption broke")
		}
		assuming(t, rt, m, stillVirtual)
	}
}

func TestClassLoadedDuringCompilation(t *testing.T) {
	for range 20 {
		_, m := assemble(t, subclasses+method("ldc.i4.0; ret"))
		load(m, "Square", "Plain", "Tile")
		var live atomic.Bool
		var group sync.WaitGroup
		group.Go(func() {
			var a types.Assumptions
			if a.SoleImplementation(m.Owner.Module.FindType("", "Shape").Method("Area", 0)) != nil {
				a.Commit(func() { live.Store(true) }, func() { live.Store(false) })
			}
		})
		group.Go(func() { load(m, "Cube") })
		if group.Wait(); live.Load() {
			t.Fatal("code that assumes one implementation outlived a second")
		}
	}
}
