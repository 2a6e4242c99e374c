package vm

import (
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// leastUnitGrowth is how much collectible units may always add between full collections.
const leastUnitGrowth = 2 << 20

// Permanent returns the unit that lasts as long as the runtime.
func (g *Guest) Permanent() *link.Unit { return g.units.Permanent }

// NewUnit makes a collectible unit, and calls KeepUnit. Since only a collection
// of old objects frees units, it first starts one if they have grown enough.
func (t *Thread) NewUnit() *link.Unit {
	if growth := t.units.Growth(); growth > leastUnitGrowth && growth > (t.heap.Stats().LiveBytes+t.units.Bytes())/4 {
		t.Collect(heap.Concurrent)
	}
	t.CheckMemory()
	u := t.units.NewUnit(nil)
	t.KeepUnit(u)
	return u
}

// KeepUnit is Keep for a unit, which must not be dead. A pointer in Go keeps no type, method or module.
func (t *Thread) KeepUnit(u *link.Unit) {
	if u.Collectible() {
		t.kept = append(t.kept, root{unit: u})
	}
}

// lastingPointers has the function pointers of collectible methods that a program has asked for.
type lastingPointers struct {
	byMethod memo[*types.Method, native.Addr]
}

// FunctionPointer is Entry for an address that the program may hold for any time, unseen by
// the collector. It does not keep m. Once m is unloaded, a call through it ends the runtime.
func (g *Guest) FunctionPointer(m *types.Method) native.Addr {
	entry := g.Entry(m).Addr
	if !m.Unit.Collectible() || IsUnmanagedCallersOnly(m) {
		return entry
	}
	return State[lastingPointers](g).byMethod.getIn(m.Unit, m, func() native.Addr {
		cell, unloaded := g.Data(8, 8), g.Entry(g.unloadedMethod()).Addr
		cell.Store(entry)
		m.Unit.OnDeath(func() { cell.Store(unloaded) })
		pointer := g.Permanent().CopyCode(target.AppendJumpThrough(nil, cell), target.ThunkAlign)
		g.delegates.byEntry.getIn(m.Unit, pointer, func() *types.Method { return m })
		return pointer
	})
}

func (g *Guest) unloadedMethod() *types.Method {
	const name = "<Unloaded>"
	return g.delegates.stubs.get(stubKey{name: name}, func() *types.Method {
		return g.NewFunc(g.Loader.Known.Object, name, g.Loader.NewSignature(nil, nil), func(c *Call) {
			c.Fatal(ErrCrashed, "Fatal error.\nA function pointer was called after its method had been unloaded.")
		})
	})
}

// forgetAddresses empties the caches that could take new code or types for those that are being freed.
func (g *Guest) forgetAddresses() {
	g.codeMap.Forget(func(p placed) *link.Unit { return p.method.Unit })
	for _, t := range g.world.threads {
		t.sites = siteCache{}
	}
	for _, cache := range g.answerCaches.values() {
		cache.empty()
	}
}

// unitView is the runtime as it is seen by the compiler of a collectible unit's code.
type unitView struct {
	*Runtime
	unit *link.Unit
}

func (rt *Runtime) viewFrom(u *link.Unit) importer.Runtime {
	if u.Collectible() {
		return unitView{rt, u}
	}
	return rt
}

func (v unitView) StringLiteral(text []uint16) *codeinfo.Symbol { return v.literalFor(v.unit, text) }

func (v unitView) GuessedClass(handle native.Addr) *types.Type { return v.classFor(v.unit, handle) }

func (v unitView) GuessedTarget(entry native.Addr) *types.Method { return v.targetFor(v.unit, entry) }

// GuessedClass returns the class whose handle a profile holds, if that is permanent.
func (rt *Runtime) GuessedClass(handle native.Addr) *types.Type {
	return rt.classFor(rt.Permanent(), handle)
}

// GuessedTarget returns the method or stub whose function pointer a profile holds, if that is permanent.
func (rt *Runtime) GuessedTarget(entry native.Addr) *types.Method {
	return rt.targetFor(rt.Permanent(), entry)
}

// A profile keeps nothing alive, and so an address in it may be vacant, or
// another's by now. That makes a poor guess at worst.
func (rt *Runtime) classFor(user *link.Unit, handle native.Addr) *types.Type {
	class := rt.Loader.TypeStillAt(handle)
	if class == nil || !user.Keeps(class.Unit) || class.IsOpen() {
		return nil
	}
	return class
}

func (rt *Runtime) targetFor(user *link.Unit, entry native.Addr) *types.Method {
	m, found := rt.delegates.byEntry.find(entry)
	if !found || !user.Keeps(m.Unit) {
		return nil
	}
	return m
}

// keepNamedBy makes u keep whatever its new code has the address of.
func keepNamedBy(u *link.Unit, code *codeinfo.Code) {
	u.KeepOwners(func(yield func(native.Addr) bool) {
		for _, r := range code.Relocations {
			if !yield(r.Target.Addr) {
				return
			}
		}
	})
}
