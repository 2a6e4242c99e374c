package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// A delegate is called as Code(Target, arguments...). In a closed one, Code is
// the method and Target its first argument. An open one is its own Target, and
// its Code is a stub that drops that and tail-calls Aux.
type delegates struct {
	byEntry memo[native.Addr, *types.Method]
	stubs   memo[stubKey, *types.Method]
	origins memo[*types.Method, *types.Method] // what an unboxing or dispatching stub stands for
}

type stubKey struct {
	name    string
	subject any
}

func (g *Guest) stub(name string, subject any, owner *types.Type, write func(b *ilgen.Builder) *types.Signature) *types.Method {
	return g.stubIn(owner.Unit, name, subject, owner, write)
}

func (g *Guest) stubIn(u *link.Unit, name string, subject any, owner *types.Type, write func(b *ilgen.Builder) *types.Signature) *types.Method {
	return g.delegates.stubs.getIn(u, stubKey{name, subject}, func() *types.Method {
		var b ilgen.Builder
		sig := write(&b)
		return g.newStubIn(u, owner, name, sig, b.Body())
	})
}

// forwarder returns a stub that takes an object and m's parameters, and stands for m.
func (g *Guest) forwarder(name string, m *types.Method, write func(b *ilgen.Builder, args int)) *types.Method {
	stub := g.stubIn(m.Unit, name, m, m.Owner, func(b *ilgen.Builder) *types.Signature {
		sig := m.Sig()
		write(b, 1+len(sig.Params))
		return g.Loader.NewSignature(g.Loader.Known.Object, sig.Result, sig.Params...)
	})
	g.delegates.origins.getIn(stub.Unit, stub, func() *types.Method { return m })
	return stub
}

// Unboxing returns m, or for an instance method of a value type a stub that calls m on a box.
func (g *Guest) Unboxing(m *types.Method) *types.Method {
	if m.IsStatic() || m.Sig().This.Kind != types.ByRef {
		return m
	}
	return g.forwarder("<Unbox>"+m.Name, m, func(b *ilgen.Builder, args int) {
		b.Emit("ldarg.0; ldflda $", g.BoxedData())
		b.LoadArgs(1, args)
		b.Emit("tail.; call $; ret", m)
	})
}

// BoxedData is the field through which IL takes the address of any box's value.
func (g *Guest) BoxedData() *types.Field {
	return g.CoreType("System.Runtime.CompilerServices.RawData").Field("Data")
}

// Dispatching returns a stub that calls the virtual method m with dispatch.
func (g *Guest) Dispatching(m *types.Method) *types.Method {
	return g.forwarder("<Dispatch>"+m.Name, m, func(b *ilgen.Builder, args int) {
		b.LoadArgs(0, args)
		b.Emit("tail.; callvirt $; ret", m)
	})
}

// MethodAt returns the method that a function pointer stands for, or nil.
func (g *Guest) MethodAt(entry native.Addr) *types.Method {
	m, _ := g.delegates.byEntry.find(entry)
	if origin, ok := g.delegates.origins.find(m); ok {
		return origin
	}
	return m
}

// InvokeMethod returns a delegate type's Invoke.
func InvokeMethod(delegate *types.Type) *types.Method {
	if m := delegate.Method("Invoke", -1); m != nil {
		return m
	}
	panic(&types.Error{Kind: types.TypeLoad, Message: "The delegate type '" + delegate.FullName() + "' has no Invoke method."})
}

func isOpen(delegate *types.Type, target *types.Method) bool {
	args := len(target.Sig().Params)
	if !target.IsStatic() {
		args++
	}
	return args == len(InvokeMethod(delegate).Sig().Params)
}

// openInvoker returns the Code of a type's open delegates.
func (g *Guest) openInvoker(delegate *types.Type) *types.Method {
	return g.stub("<InvokeOpen>", delegate, delegate, func(b *ilgen.Builder) *types.Signature {
		sig := InvokeMethod(delegate).Sig()
		b.LoadArgs(1, 1+len(sig.Params))
		b.Emit("ldarg.0; ldfld $; tail.; calli $; ret",
			g.CoreType("System.Delegate").Field("_methodPtrAux"), g.Loader.NewSignature(nil, sig.Result, sig.Params...))
		return sig
	})
}

// MulticastInvoker returns the Code of a type's delegates that hold an invocation list.
func (g *Guest) MulticastInvoker(delegate *types.Type) *types.Method {
	return g.stub("<InvokeMulticast>", delegate, delegate, func(b *ilgen.Builder) *types.Signature {
		invoke, multicast := InvokeMethod(delegate), g.CoreType("System.MulticastDelegate")
		sig := invoke.Sig()
		b.Locals(g.Loader.Known.Int32)
		b.Emit("next: ldarg.0; ldfld $; ldloc.0; ldelem.ref", multicast.Field("_invocationList"))
		b.LoadArgs(1, 1+len(sig.Params))
		b.Emit(`callvirt $
			ldloc.0; ldc.i4.1; add; dup; stloc.0; conv.i; ldarg.0; ldfld $; blt again
			ret
			again:`, invoke, multicast.Field("_invocationCount"))
		if sig.Result != g.Loader.Known.Void {
			b.Emit("pop")
		}
		b.Emit("br next")
		return sig
	})
}

// BindDelegate makes d call target: open if the two take as many arguments, and
// otherwise with first as the first. It does no virtual dispatch.
func (g *Guest) BindDelegate(d, first abi.Object, target *types.Method) {
	if class := g.TypeOf(d); isOpen(class, target) {
		g.heap.WriteRef(d+abi.DelegateTarget, d)
		(d + abi.DelegateCode).Store(g.Entry(g.openInvoker(class)).Addr)
		(d + abi.DelegateAux).Store(g.Entry(target).Addr)
		return
	}
	g.heap.WriteRef(d+abi.DelegateTarget, first)
	(d + abi.DelegateCode).Store(g.Entry(g.Unboxing(target)).Addr)
}

// constructDelegate serves a constructor whose function pointer is known only when it runs.
func constructDelegate(c *Call) {
	if c.Addr(2) == 0 {
		c.Throw("System.ArgumentNullException", "Value cannot be null. (Parameter 'method')")
	}
	target := c.MethodAt(c.Addr(2))
	if target == nil {
		c.Throw("System.ArgumentException", "A delegate was made from an address that is no method's.")
	}
	if c.Object(1) == 0 && !target.IsStatic() && !isOpen(c.TypeOf(c.Object(0)), target) {
		c.Throw("System.ArgumentException", "Delegate to an instance method cannot have null 'this'.")
	}
	c.BindDelegate(c.Object(0), c.Object(1), target)
}

// closedCode gives the Code of a delegate that closes over a function pointer's
// first argument, or 0 if it would not.
func closedCode(c *Call) {
	if target := c.MethodAt(c.Addr(1)); target != nil && !isOpen(c.TypeOf(c.Object(0)), target) {
		c.Return(c.Entry(c.Unboxing(target)).Addr)
	}
}

// DelegateConstructor returns the method (object, native int) that fills in a
// new delegate. target is the method whose address is passed, or nil if unknown.
func (g *Guest) DelegateConstructor(delegate *types.Type, target *types.Method) *types.Method {
	switch {
	case target != nil && isOpen(delegate, target):
		return g.delegateConstructor(constructOpen, delegate)
	case target == nil || g.Unboxing(target) != target:
		return g.delegateConstructor(constructAny, delegate)
	}
	return g.delegateConstructor(constructClosed, delegate)
}

// The names of the stubs that construct delegates.
const (
	constructOpen   = "<ConstructOpen>"
	constructClosed = "<ConstructClosed>"
	constructAny    = "<Construct>"
)

func (g *Guest) delegateConstructor(name string, delegate *types.Type) *types.Method {
	known, base := &g.Loader.Known, g.CoreType("System.Delegate")
	sig := func() *types.Signature { return g.Loader.NewSignature(base, known.Void, known.Object, known.IntPtr) }
	slow := g.delegates.stubs.get(stubKey{name: "<ConstructSlow>"}, func() *types.Method {
		return g.NewFunc(base, "<ConstructSlow>", sig(), constructDelegate)
	})
	switch name {
	case constructOpen:
		return g.stub(name, delegate, delegate, func(b *ilgen.Builder) *types.Signature {
			b.Emit("ldarg.0; ldarg.0; stfld $target; ldarg.0; ldftn $invoker; stfld $code; ldarg.0; ldarg.2; stfld $aux; ret", ilgen.Named{
				"target": base.Field("_target"), "invoker": g.openInvoker(delegate), "code": base.Field("_methodPtr"),
				"aux": base.Field("_methodPtrAux"),
			})
			return sig()
		})
	case constructAny:
		return g.stub(name, nil, base, func(b *ilgen.Builder) *types.Signature {
			code := g.NewPure(base, "<ClosedCode>", g.Loader.NewSignature(base, known.IntPtr, known.IntPtr), closedCode)
			b.Locals(known.IntPtr)
			b.Emit(`ldarg.1; brfalse slow
				ldarg.0; ldarg.2; call $closedCode; dup; stloc.0; brfalse slow
				ldarg.0; ldarg.1; stfld $target; ldarg.0; ldloc.0; stfld $code; ret
				slow: ldarg.0; ldarg.1; ldarg.2; call $slow; ret`, ilgen.Named{
				"closedCode": code, "target": base.Field("_target"), "code": base.Field("_methodPtr"), "slow": slow,
			})
			return sig()
		})
	}
	return g.stub(name, nil, base, func(b *ilgen.Builder) *types.Signature {
		b.Emit(`ldarg.1; brfalse null
			ldarg.0; ldarg.1; stfld $target; ldarg.0; ldarg.2; stfld $code; ret
			null: ldarg.0; ldnull; ldarg.2; call $slow; ret`, ilgen.Named{
			"target": base.Field("_target"), "code": base.Field("_methodPtr"), "slow": slow,
		})
		return sig()
	})
}

// runtimeBody returns IL for a method of a delegate or array type, for callers
// that cannot have it expanded in place. It returns nil for any other method.
func (g *Guest) runtimeBody(m *types.Method) *types.Body {
	var b ilgen.Builder
	var call any = m
	text := "call $; ret"
	switch delegate := m.IsRuntime() && m.Owner.IsDelegate(); {
	case delegate && m.Name == "Invoke":
		text = "tail.; callvirt $; ret"
	case delegate && m.Name == ".ctor":
		call = g.DelegateConstructor(m.Owner, nil)
	case m.IsInternalCall() && importer.IsIntrinsic(m):
	case m.Owner.Elem == nil || m.IsConstructor() || m.Hidden:
		return nil
	}
	b.LoadArgs(0, len(m.Sig().Call().First))
	b.Emit(text, call)
	return b.Body()
}
