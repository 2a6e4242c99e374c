// Package interop implements System.Runtime.InteropServices: finding native
// libraries, C's layouts of values, and the stubs through which guest code and C call each other.
package interop

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/corelib/threading"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const (
	marshalClass     = interopServices + ".Marshal"
	stubHelpers      = "System.StubHelpers."
	stubHelpersClass = stubHelpers + "StubHelpers"
)

type state struct {
	structures    sync.Map // structureKey to *structure
	converters    sync.Map // a *structure or a bufferKey to the address of its stub
	callers       sync.Map // a delegate's class, or a calliKey, to the stub that calls C
	callbackStubs sync.Map // a delegate's class to the stub that C calls
	marshalers    sync.Map // marshalerKey to the root that holds the instance
	libraries     sync.Map // name to handle
	mainProgram   atomic.Uintptr
	callbacks     callbacks
}

// cached calls build with no lock held. If several race, all get the first one's result. It is forgotten when u is freed.
func cached[T any](cache *sync.Map, u *link.Unit, key any, build func() T) T {
	value, ok := cache.Load(key)
	if !ok {
		value, _ = cache.LoadOrStore(key, build())
		u.OnFree(func() { cache.Delete(key) })
	}
	return value.(T)
}

// Bind adds the bindings of Marshal and NativeLibrary, and the stubs for calls to and from C.
func Bind(b *vm.Bindings) {
	b.Interop = stubs{}
	bindLibraries(b)
	b.Pure("::MarshalNative_SizeOfHelper", func(c *vm.Call) {
		if t := c.QCallType(0); t.Kind == types.Pointer || t.Kind == types.FuncPtr {
			c.ReturnInt(int(t.Shape().Size))
		} else {
			c.ReturnInt(measured(c, t).size)
		}
	})
	b.Pure("::MarshalNative_OffsetOf", func(c *vm.Call) {
		field := c.Loader.FieldByID(c.Int(0))
		for _, m := range measured(c, field.Owner).members {
			if m.field == field {
				c.ReturnInt(m.offset)
			}
		}
	})
	b.Pure("::MarshalNative_TryGetStructMarshalStub", structureStub)
	b.Import("MarshalNative_GetFunctionPointerForDelegateInternal", func(c *vm.Call) { c.Return(pointerFor(c.Thread, c.Addr(0).Load())) })
	b.Import("MarshalNative_GetDelegateForFunctionPointerInternal", func(c *vm.Call) {
		c.Addr(2).Store(delegateFor(c.Thread, c.Addr(0), c.QCallType(1)))
	})
	b.Import("MarshalNative_Prelink", prelink)
	b.Constant(marshalClass+"::GetExceptionPointers", 0) // only Windows has any
	b.Func(marshalClass+"::GetExceptionCode", exceptionCode)
}

// measured is structureOf with the exception that SizeOf and OffsetOf throw.
func measured(c *vm.Call, t *types.Type) (s *structure) {
	if !hasLayout(t) || c.Try(func() { s = structureOf(c.Guest, t) }) != nil {
		c.Throw("System.ArgumentException",
			"Type '%s' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.", t.FullName())
	}
	return s
}

// structureStub gives the library a type's size, and the function that converts it unless copying the bytes will do.
func structureStub(c *vm.Call) {
	class := c.Loader.TypeOf(c.Addr(0))
	if !hasLayout(class) {
		return
	}
	s := structureOf(c.Guest, class)
	c.Addr(1).Store(0)
	if !s.blittable {
		c.Addr(1).Store(cached(&vm.State[state](c.Guest).converters, class.Unit, s, func() native.Addr { return converter(c.Guest, class, s.form) }))
	}
	c.Addr(2).Store(native.Addr(s.size))
	c.ReturnBool(true)
}

// prelink fails as the first call of an import would.
func prelink(c *vm.Call) {
	m := c.Loader.MethodByID(c.Int(0))
	if !m.IsPInvoke() || !c.CallsC(m) {
		return
	}
	newStub(c.Guest, m.Owner, importedBy(m), false).check(c.Thread)
	findImport(c.Thread, m)
}

// exceptionCode gives the number that Windows has for any managed exception, while one is being handled.
func exceptionCode(c *vm.Call) {
	const managedException = 0xE0434352
	for _, f := range c.CallStack() {
		handles := func(clause cil.Clause) bool {
			catches := clause.Kind == cil.ClauseCatch || clause.Kind == cil.ClauseFilter
			return catches && f.ILOffset >= cmp.Or(clause.FilterStart, clause.HandlerStart) && f.ILOffset < clause.HandlerEnd
		}
		if body := f.Method.Body(); body != nil && slices.ContainsFunc(body.Clauses, handles) {
			c.ReturnInt(managedException)
		}
	}
}

// stubs is the vm.Interop.
type stubs struct{}

func (stubs) Import(g *vm.Guest, m *types.Method) *types.Body { return importBody(g, m) }

func (stubs) ConvertFor(g *vm.Guest, m *types.Method) *types.Body {
	converts := func(t *types.Type) bool {
		return t.IsReference() || t.Kind == types.ByRef || t == g.Loader.Known.Boolean
	}
	row, _ := m.Owner.Module.Image.ImplMapOf(m.Token)
	if sig := m.Sig(); row.Flags&metadata.PInvokeLastError == 0 && !converts(sig.Result) && !slices.ContainsFunc(sig.Params, converts) {
		return nil
	}
	return boundImportBody(g, m)
}

type calliKey struct {
	module  *types.Module
	pointer *types.Type
}

func (stubs) Caller(g *vm.Guest, module *types.Module, sig *types.Signature) *types.Method {
	params, loader := sig.Arguments(), g.Loader
	key := calliKey{module, loader.FunctionPointer(loader.NewSignature(nil, sig.Result, params...))}
	return cached(&vm.State[state](g).callers, link.Younger(module.Unit, key.pointer.Unit), key, func() *types.Method {
		owner := module.GlobalType()
		own := loader.NewSignature(nil, sig.Result, append(slices.Clone(params), loader.Known.IntPtr)...)
		return g.NewDeferredStub(owner, "<CallC>", own, func() *types.Body {
			return indirectBody(g, owner, newFunction(module, params, sig.Result), 0, func(s *stub) { s.Emit("ldarg $", len(params)) })
		})
	})
}

func (stubs) Callback(g *vm.Guest, m *types.Method) *types.Method {
	describe := func() function {
		f := newFunction(m.Owner.Module, m.Sig().Params, m.Sig().Result)
		f.unconverted = true
		return f
	}
	return callbackStub(g, m, describe, func(*stub) {})
}

func (stubs) Adopt(t *vm.Thread) { threading.AdoptVisitor(t) }
