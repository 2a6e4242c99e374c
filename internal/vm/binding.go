package vm

import (
	"strings"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// Func implements a method in Go. It throws by calling Thread.Throw or the
// like, and a type system error that escapes it becomes the matching exception.
type Func func(c *Call)

// Binding gives a method of the core library, or an imported function, its code.
// Exactly one of Func, IL and Stub is set.
type Binding struct {
	// Assembly is set for a method of the framework that is outside the core library.
	Assembly string
	// Type is the declaring type's namespace and name, with + before a nested
	// type's. It is empty for an imported function, whose Name is its entry point.
	Type, Name string
	// Params, in parentheses as listings print them, picks one overload. If it
	// is empty the binding serves all.
	Params string
	// InternalOnly leaves alone the overloads that have IL.
	InternalOnly bool
	// Pure says that Func's result may be cached: see pure.go for when.
	Pure bool

	Func Func
	IL   func(g *Guest, m *types.Method, b *ilgen.Builder)
	Stub func(*native.Stubs) native.Addr
}

// Bindings is what the class library asks of a runtime. Many runtimes can share one.
type Bindings struct {
	byName map[string][]*Binding
	// Fallback, if set, may write IL for a method that has no body and no binding.
	Fallback func(g *Guest, m *types.Method) *types.Body
	// ResolveAssembly, if set, may bind an AssemblyRef that a compiler could not
	// follow, and reports whether it did.
	ResolveAssembly func(t *Thread, referrer *types.Module, reference metadata.Token) bool
	// MustAsk, if set, sends to ResolveAssembly references that the loader could follow alone.
	MustAsk func(g *Guest, referrer *types.Module) bool
	// Compiled, if set, is called between a method's first compilation and its first call.
	Compiled func(t *Thread)
	// Interop, if set, lets guest code and C call each other. Without it, a binding serves its entry point in any library.
	Interop Interop
}

// Func binds an internal call, or replaces a method's IL. The name is like
// "System.GC::GetGeneration" or "System.Math::Abs(double)", after
// "[Assembly]" if that is not the core library.
func (b *Bindings) Func(name string, f Func) { b.add(name, &Binding{Func: f}) }

// Internal is like Func, but binds only internal calls, not their managed wrappers of the same name.
func (b *Bindings) Internal(name string, f Func) { b.add(name, &Binding{Func: f, InternalOnly: true}) }

// Pure is like Internal, for a function that is often asked the same.
func (b *Bindings) Pure(name string, f Func) {
	b.add(name, &Binding{Func: f, InternalOnly: !strings.HasPrefix(name, "::"), Pure: true})
}

// Import binds a QCall or a function of a native library, by entry point.
func (b *Bindings) Import(entryPoint string, f Func) { b.Func("::"+entryPoint, f) }

// IL is like Func, for a method that is too hot to leave native code. Leave out
// the type to name an entry point.
func (b *Bindings) IL(name string, write func(g *Guest, m *types.Method, b *ilgen.Builder)) {
	b.add(name, &Binding{IL: write})
}

// Shortcut is like Func, but IL has the first try. It returns, or else goes to the label "slow" or runs off its end.
func (b *Bindings) Shortcut(name string, write func(g *Guest, m *types.Method, b *ilgen.Builder), f Func) {
	b.IL(name, func(g *Guest, m *types.Method, code *ilgen.Builder) {
		write(g, m, code)
		code.Emit("slow:")
		code.LoadArgs(0, len(m.Sig().Arguments()))
		code.Emit("call $; ret", g.NewFunc(m.Owner, "<"+m.Name+">", m.Sig(), f))
	})
}

// Stub is like IL, for a method that is one of the assembly routines.
func (b *Bindings) Stub(name string, pick func(*native.Stubs) native.Addr) {
	b.add(name, &Binding{Stub: pick})
}

// Text is IL for a body whose operands are only numbers.
func (b *Bindings) Text(name, il string, operands ...any) {
	b.IL(name, func(_ *Guest, _ *types.Method, code *ilgen.Builder) { code.Emit(il, operands...) })
}

// Constant binds a method whose result is always the same 32-bit number.
func (b *Bindings) Constant(name string, result int) {
	b.IL(name, func(_ *Guest, m *types.Method, code *ilgen.Builder) {
		code.Emit("ldc.i4 $", result)
		if m.Sig().Result.Shape().Size == 8 {
			code.Emit("conv.i")
		}
		code.Emit("ret")
	})
}

// Ignore binds methods that have nothing to do in ilk, and no result.
func (b *Bindings) Ignore(names ...string) {
	for _, name := range names {
		b.Func(name, func(*Call) {})
	}
}

// All lists the bindings, in no order.
func (b *Bindings) All() (all []*Binding) {
	for _, list := range b.byName {
		all = append(all, list...)
	}
	return all
}

func (b *Bindings) add(name string, binding *Binding) {
	if i := strings.IndexByte(name, '('); i >= 0 {
		name, binding.Params = name[:i], name[i:]
	}
	if rest, ok := strings.CutPrefix(name, "["); ok {
		binding.Assembly, name, _ = strings.Cut(rest, "]")
	}
	binding.Type, binding.Name, _ = strings.Cut(name, "::")
	if b.byName == nil {
		b.byName = make(map[string][]*Binding, 1024)
	}
	b.byName[binding.Name] = append(b.byName[binding.Name], binding)
}

// Find returns m's binding, or nil.
func (b *Bindings) Find(l *types.Loader, m *types.Method) *Binding {
	name, imported := m.Name, m.IsPInvoke()
	if imported {
		var library string
		library, name = importOf(m)
		if b.Interop != nil && !IsFrameworkLibrary(library) {
			return nil
		}
	} else if m.Token == 0 {
		return nil
	}
	for _, binding := range b.byName[name] {
		if binding.InternalOnly && !m.IsInternalCall() {
			continue
		}
		if (binding.Type == "") != imported || !imported && !binding.declaredBy(l, m.Owner) {
			continue
		}
		if binding.Params == "" || binding.Params == paramList(m) {
			return binding
		}
	}
	return nil
}

func (b *Binding) declaredBy(l *types.Loader, t *types.Type) bool {
	inAssembly := t.Module == l.Core
	if b.Assembly != "" {
		inAssembly = t.Module.Name == b.Assembly
	}
	return inAssembly && b.Type == definitionOf(t).FullName()
}

func definitionOf(t *types.Type) *types.Type {
	if t.Def != nil {
		return t.Def
	}
	return t
}

func paramList(m *types.Method) string {
	var names []string
	for _, p := range m.Sig().Params {
		names = append(names, p.String())
	}
	return "(" + strings.Join(names, ",") + ")"
}

// importOf returns where a P/Invoke says that its code is.
func importOf(m *types.Method) (library, entryPoint string) {
	img := m.Owner.Module.Image
	row, ok := img.ImplMapOf(m.Token)
	if !ok {
		return "", m.Name
	}
	return row.Library, row.Name
}

// unbound stands in for a method that nothing implements.
func unbound(c *Call) {
	m := c.Method
	switch {
	case m.IsPInvoke():
		library, entryPoint := importOf(m)
		// Programs often have a fallback for a library that is missing.
		if !IsFrameworkLibrary(library) {
			c.Throw("System.DllNotFoundException", "Unable to load shared library '%s' for '%s': the built-in core loads no native libraries.", library, entryPoint)
		}
		c.Throw("System.EntryPointNotFoundException", "ilk does not implement '%s' of native library '%s'.", entryPoint, library)
	case m.IsAbstract():
		c.Throw("System.BadImageFormatException", "Bad IL format: the abstract method '%s' was called.", m)
	case m.IsRuntime() && m.Owner.IsDelegate():
		c.Throw("System.PlatformNotSupportedException", "Operation is not supported on this platform.")
	default:
		c.Throw("System.MissingMethodException", "ilk does not implement '%s', which has no IL.", m)
	}
}
