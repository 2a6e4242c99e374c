package vm

import (
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// UseCache lets the runtime link baseline code from templates and from some stores, and add to them. It must come before any code is compiled.
func (rt *Runtime) UseCache(config codecache.Config) {
	if rt.config.JIT.Mode == OptimizedOnly || rt.config.JIT.Redirect != nil {
		return
	}
	config.Settings = fmt.Sprint(config.Settings, " ", rt.config.JIT.Mode, " ", target.Extensions())
	rt.cache = codecache.New(rt, rt.Loader, config)
	rt.OnClose(rt.cache.Close)
}

// FlushCache writes what has been compiled so far to the cache, if there is one.
func (rt *Runtime) FlushCache() {
	if rt.cache != nil {
		rt.cache.Flush()
	}
}

// caches reports whether m's code may come from the cache. A listing shows a compilation, so it needs one.
func (rt *Runtime) caches(m *method) bool {
	lister := rt.config.JIT.Lister
	return rt.cache != nil && !m.Unit.Collectible() && (lister == nil || !lister.Wants(m.String()))
}

// linkFirst installs cached code for a method whose IL is in its assembly, and reports whether it has.
func (rt *Runtime) linkFirst(m *method) bool {
	if m.Token == 0 || !rt.caches(m) || rt.config.JIT.Verify || !m.compiling.TryLock() {
		return false
	}
	defer m.compiling.Unlock()
	if m.code() != 0 {
		return true
	}
	code := rt.link(m, codecache.Request{Method: m.Method})
	if code != 0 {
		m.installFirst(code)
	}
	return code != 0
}

// link returns code for m from its template or from a store, or 0.
func (rt *Runtime) link(m *method, request codecache.Request) (linked native.Addr) {
	began := rt.config.JIT.Stats.Now()
	rt.cache.Link(request, func(code codecache.Linked) {
		linked = rt.placePacked(placed{method: m, instance: code.Instance}, code.Bytes, code.CodeBytes, code.Distances)
		rt.config.JIT.Stats.CountLinked(code.Fresh, code.CodeBytes, began)
	})
	return linked
}

// compileThroughCache makes baseline code. To verify, it compiles what the cache has too, and compares the two.
func (rt *Runtime) compileThroughCache(m *method) (native.Addr, error) {
	opts := rt.jitOptions(jit.Baseline, nil)
	request := codecache.Request{Method: m.Method, Probes: m.code() != 0}
	if body := rt.implementation(m).body; ilgen.Wrote(body) {
		request.Generated = body
	}
	if !opts.Verify {
		if linked := rt.link(m, request); linked != 0 {
			return linked, nil
		}
	}
	began := rt.Loader.Mark()
	if request.Generated == nil {
		if linked, err := rt.compileInstance(m, request, began); linked != 0 || err != nil {
			return linked, err
		}
	}
	code, err := compiler.Compile(rt, m.Method, opts)
	if err != nil {
		return 0, err
	}
	if opts.Verify {
		if rt.cache.Differs(request, code) {
			return 0, errCacheDiffers(m)
		}
		if linked := rt.link(m, request); linked != 0 {
			return linked, nil
		}
	}
	tables := code.Pack()
	rt.cache.Add(request, code, tables, began)
	keepNamedBy(m.Unit, code)
	var room [1 << 10]byte
	return rt.placePacked(placed{method: m}, append(append(room[:0], code.Bytes...), tables...), len(code.Bytes), code.Distances()), nil
}

func errCacheDiffers(m *method) error {
	return &jit.InternalError{Method: m.String(), Cause: "the code in the cache is not what the compiler makes"}
}

// placePacked is place for baseline code that its packed tables follow.
func (rt *Runtime) placePacked(p placed, bytes []byte, codeBytes int, distances []int32) native.Addr {
	const entryBytes = 40 // in the map
	m := p.method
	p.tableBytes = int32(len(bytes) - codeBytes)
	start := m.Unit.CopyCode(bytes, codeinfo.Align, distances...)
	rt.codeMap.Add(start, codeBytes, p)
	m.Unit.Charge(entryBytes)
	return start
}

// statesOf returns the frame states of some code, or nil. Few are ever used, so
// packed tables leave them out, and the same code is compiled again to have them.
func (rt *Runtime) statesOf(code *compiled) []codeinfo.FrameState {
	if code.States != nil {
		return code.States
	}
	return code.recompiled.get(func() []codeinfo.FrameState { return rt.compileStates(code) })
}

func (rt *Runtime) compileStates(code *compiled) []codeinfo.FrameState {
	source := code.method.Method
	if code.instance {
		source = templateOf(source)
	}
	again, err := compiler.Compile(sameCounters{rt, code.method}, source, jit.Options{})
	if err != nil || again.FrameBytes != code.FrameBytes || !slices.Equal(again.Safepoints, code.Safepoints) || !slices.Equal(again.Roots, code.Roots) {
		return nil
	}
	for i := range again.States {
		importer.PointOf(&again.States[i]).Instantiate(source, code.method.Method)
	}
	return again.States
}

// sameCounters is the runtime as it is seen by a compilation whose code will not run.
type sameCounters struct {
	*Runtime
	method *method
}

func (s sameCounters) Counter(m *types.Method, _ bool) *codeinfo.Symbol {
	return &codeinfo.Symbol{Kind: codeinfo.SymbolCounter, Addr: native.AddrOf(s.method.heat.Calls()), Of: m}
}

// HasSeveralThreads reports whether more than one of the guest's own threads is alive.
func (rt *Runtime) HasSeveralThreads() bool { return rt.started.Load() > 1 }

// Unbound returns the first code for a cell whose callee is found only when it is called.
func (rt *Runtime) Unbound(number int) native.Addr {
	return requestThunk(rt.Permanent(), abi.ServiceLink.With(number))
}

func (t *Thread) bindCell(a *activation, number int) {
	callee, cell, unchecked := t.runtime.cache.Callee(number)
	if unchecked && catch(callee.CheckConstraints) != nil {
		a.args = callee.Sig().Call() // the program may only have to find an assembly
		callee.CheckConstraints()
	}
	m := t.method(callee)
	code := t.codeFor(a, m)
	m.follow(cell)
	a.registers.EnterCallee(code)
}

// delegateRecipes follow the helpers, whose recipes are their numbers.
var delegateRecipes = [...]string{constructOpen, constructClosed, constructAny}

// RecipeOf says how to Make again a helper, or a constructor of delegates.
func (rt *Runtime) RecipeOf(m *types.Method) (recipe int, subject *types.Type, ok bool) {
	if i := slices.Index(delegateRecipes[:], m.Name); i >= 0 && m.Hidden {
		return int(importer.HelperCount) + i, m.Owner, true
	}
	for h := range rt.helpers {
		if helper := rt.helpers[h].value.Load(); helper != nil && *helper == m {
			return h, m.Owner, true
		}
	}
	return 0, nil, false
}

// Make is the inverse of RecipeOf.
func (rt *Runtime) Make(recipe int, subject *types.Type) *types.Method {
	if recipe < int(importer.HelperCount) {
		return rt.Helper(importer.Helper(recipe))
	}
	return rt.delegateConstructor(delegateRecipes[recipe-int(importer.HelperCount)], subject)
}
