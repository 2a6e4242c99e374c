package vm

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/tier"
	"github.com/ilk/ilk/internal/types"
)

const methodBytes = 256 // about what a method takes of Go's heap

// method is what the runtime knows of a method that code has named. Callers
// reach it through words of data, so new code needs no patching of old.
type method struct {
	*types.Method
	compiling sync.Mutex // held for the first compilation

	mu      sync.Mutex
	current native.Addr   // zero until the first call
	copies  []native.Addr // unbound cells, and vtable and dispatch slots, that hold it too

	heat     tier.Heat
	baseline atomic.Uintptr // the start of the latest
	more     atomic.Pointer[methodDetails]
}

// methodDetails are what most methods never need if their code comes from the cache.
type methodDetails struct {
	cell    codeinfo.Symbol
	entry   lazy[*codeinfo.Symbol]
	source  lazy[implementation]
	write   func() *types.Body // the body of a lazy stub
	profile atomic.Pointer[profile.Profile]
}

// implementation is a method's IL, or else its Go or assembly code.
type implementation struct {
	body *types.Body
	run  Func
	stub func(*native.Stubs) native.Addr
}

func (g *Guest) method(m *types.Method) *method {
	return g.methods.get(m.ID, func(state *method) {
		state.Method = m
		m.Unit.Charge(methodBytes)
		if m.Unit.Collectible() {
			m.Unit.OnFree(func() { g.methods.remove(m.ID) })
		}
	})
}

func (m *method) details() *methodDetails {
	if d := m.more.Load(); d != nil {
		return d
	}
	d := &methodDetails{cell: codeinfo.Symbol{Kind: codeinfo.SymbolCell, Addr: m.Unit.Alloc(8, 8), Of: m.Method}}
	if m.code() == 0 {
		d.cell.Addr.Store(requestThunk(m.Unit, abi.ServiceCompile.With(m.ID)))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current != 0 {
		d.cell.Addr.Store(m.current)
	}
	m.more.CompareAndSwap(nil, d)
	return m.more.Load()
}

// cell returns the address of the word through which m is called.
func (m *method) cell() native.Addr { return m.details().cell.Addr }

// profile returns m's counts, or nil.
func (m *method) profile() *profile.Profile {
	if d := m.more.Load(); d != nil {
		return d.profile.Load()
	}
	return nil
}

func requestThunk(u *link.Unit, r abi.Request) native.Addr {
	var buffer [target.ThunkAlign]byte
	return u.CopyCode(target.AppendRequest(buffer[:0], r), target.ThunkAlign)
}

// Cell returns the word through which m is called.
func (rt *Runtime) Cell(m *types.Method) *codeinfo.Symbol { return &rt.method(m).details().cell }

// Entry returns m's function pointer, which stays the same when m is recompiled.
// For a method that is UnmanagedCallersOnly, it has C's convention.
func (g *Guest) Entry(m *types.Method) *codeinfo.Symbol {
	state := g.method(m).details()
	return state.entry.get(func() *codeinfo.Symbol {
		entry := g.unmanagedEntry(m)
		if entry == 0 {
			entry = m.Unit.CopyCode(target.AppendJumpThrough(nil, state.cell.Addr), target.ThunkAlign)
		}
		g.delegates.byEntry.getIn(m.Unit, entry, func() *types.Method { return m })
		return &codeinfo.Symbol{Kind: codeinfo.SymbolEntry, Addr: entry, Of: m}
	})
}

// IsBound reports whether a binding gives m its code.
func (rt *Runtime) IsBound(m *types.Method) bool { return rt.config.Bindings.Find(rt.Loader, m) != nil }

// Body returns m's IL, or nil if m is written in Go or assembly.
func (g *Guest) Body(m *types.Method) *types.Body { return g.implementation(g.method(m)).body }

func (g *Guest) implementation(m *method) implementation {
	d := m.details()
	return d.source.get(func() implementation {
		if d.write == nil {
			return g.findImplementation(m.Method)
		}
		return implementation{body: d.write()}
	})
}

func (g *Guest) findImplementation(m *types.Method) implementation {
	if m.IsPInvoke() && g.config.Import != nil {
		library, entryPoint := importOf(m)
		if run := g.config.Import(library, entryPoint, m); run != nil {
			return implementation{run: run}
		}
	}
	bindings := g.config.Bindings
	binding := bindings.Find(g.Loader, m)
	if m.IsPInvoke() && bindings.Interop != nil && m.Owner.Module != g.Loader.Core {
		if body := g.marshallingBody(m, binding); body != nil {
			return implementation{body: body}
		}
	}
	if binding != nil {
		return g.implementationBy(binding, m)
	}
	body := m.Body()
	if body == nil {
		body = g.runtimeBody(m)
	}
	if body == nil && bindings.Fallback != nil {
		body = bindings.Fallback(g, m)
	}
	return implementation{body: body, run: unbound}
}

func (g *Guest) implementationBy(binding *Binding, m *types.Method) implementation {
	if binding.Pure {
		return implementation{body: g.pureBody(m.Unit, m.Owner, m.Name, m.Sig(), binding.Func)}
	}
	if binding.IL == nil {
		return implementation{run: binding.Func, stub: binding.Stub}
	}
	var b ilgen.Builder
	binding.IL(g, m, &b)
	return implementation{body: b.Body()}
}

// NewFunc makes a method that is written in Go.
func (g *Guest) NewFunc(owner *types.Type, name string, sig *types.Signature, run Func) *types.Method {
	return g.newNative(owner.Unit, owner, name, sig, implementation{run: run})
}

// NewRoutine makes a method of one of the assembly routines.
func (g *Guest) NewRoutine(owner *types.Type, name string, sig *types.Signature, pick func(*native.Stubs) native.Addr) *types.Method {
	return g.newNative(owner.Unit, owner, name, sig, implementation{stub: pick})
}

func (g *Guest) newNative(u *link.Unit, owner *types.Type, name string, sig *types.Signature, code implementation) *types.Method {
	m := g.newStubIn(u, owner, name, sig, nil)
	g.method(m).details().source.get(func() implementation { return code })
	return m
}

// NewStub makes a method from IL. Stack traces leave it out.
func (g *Guest) NewStub(owner *types.Type, name string, sig *types.Signature, body *types.Body) *types.Method {
	return g.newStubIn(owner.Unit, owner, name, sig, body)
}

func (g *Guest) newStubIn(u *link.Unit, owner *types.Type, name string, sig *types.Signature, body *types.Body) *types.Method {
	m := g.Loader.NewMethodIn(u, owner, name, sig, body)
	m.Hidden = true
	return m
}

// NewLazyStub is NewStub for IL that is written only if it is wanted.
func (g *Guest) NewLazyStub(owner *types.Type, name string, sig *types.Signature, write func(*ilgen.Builder)) *types.Method {
	return g.NewDeferredStub(owner, name, sig, func() *types.Body {
		var b ilgen.Builder
		write(&b)
		return b.Body()
	})
}

// NewDeferredStub is NewLazyStub for a writer that has a builder of its own.
func (g *Guest) NewDeferredStub(owner *types.Type, name string, sig *types.Signature, write func() *types.Body) *types.Method {
	m := g.NewStub(owner, name, sig, nil)
	g.method(m).details().write = write
	return m
}

// codeFor returns the code for the callee that a service is standing in for.
func (t *Thread) codeFor(a *activation, m *method) native.Addr {
	if code := m.code(); code != 0 {
		return code
	}
	count := t.runtime.queue.CountFirstCall()
	if report := t.config.JIT.FirstCall; report != nil {
		report(count)
	}
	t.KeepUnit(m.Unit) // a caller need not keep the delegate that it is calling
	// Cached code is linked so quickly that the collector can wait, and then it need not learn of the arguments.
	if !t.runtime.linkFirst(m) {
		a.args = m.Sig().Call()
		var err error
		t.Blocking(func() { err = t.runtime.prepareMethod(m) })
		if t.ResolveAssembly(err) {
			return t.codeFor(a, m)
		} else if err != nil {
			t.ThrowError(err)
		}
	}
	if added, pending := t.newModules(); added || pending && m.initializesModules() {
		a.args = m.Sig().Call()
		t.readyModulesFor(m)
	}
	if t.isPastMemoryLimit() {
		a.args = m.Sig().Call()
		t.CheckMemory()
	}
	return m.code()
}

func (rt *Runtime) prepareMethod(m *method) (err error) {
	defer types.Catch(&err)
	m.compiling.Lock()
	defer m.compiling.Unlock()
	if m.code() != 0 {
		return nil
	}
	switch source := rt.implementation(m); {
	case source.stub != nil:
		m.install(source.stub(&rt.stubs))
	case source.body == nil:
		number := rt.bound.add(m.Unit, &boundMethod{method: m.Method, layout: m.Sig().Call(), run: source.run})
		m.install(requestThunk(m.Unit, abi.ServiceBinding.With(number)))
	default:
		defer rt.firstCompiles.add(source.body, time.Now())
		code, err := rt.compileWhole(m, rt.firstTier(m, source.body))
		if err != nil {
			return err
		}
		m.installFirst(code)
	}
	return nil
}

func (m *method) code() native.Addr {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.current
}

// install sends all later calls to code.
func (m *method) install(code native.Addr) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.redirect(code)
}

// replace installs code only in place of old, and reports whether it did.
func (m *method) replace(old, code native.Addr) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current != old {
		return false
	}
	m.redirect(code)
	return true
}

func (m *method) redirect(code native.Addr) {
	m.current = code
	if d := m.more.Load(); d != nil {
		d.cell.Addr.Publish(code)
	}
	for _, slot := range m.copies {
		slot.Publish(code)
	}
}

// follow keeps slot pointing at m's current code.
func (m *method) follow(slot native.Addr) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.copies = append(m.copies, slot)
	slot.Publish(m.current)
}

// unfollow undoes follow.
func (m *method) unfollow(slot native.Addr) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.copies = slices.DeleteFunc(m.copies, func(other native.Addr) bool { return other == slot })
}
