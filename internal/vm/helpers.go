package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// A helper does the part of an instruction's work that is too long to inline.
type helper struct {
	name string
	// kinds has a letter for the result and then for each parameter: see typeFor.
	kinds string
	run   Func
	pure  bool
	stub  func(*native.Stubs) native.Addr
	// fast, if set, writes IL for the common cases. It ends in the label "slow",
	// from which run is called with the same arguments.
	fast func(g *Guest, b *ilgen.Builder)
	// uninlined keeps safepoints from coming between the steps of fast.
	uninlined bool
}

func helperFor(h importer.Helper) helper {
	return [importer.HelperCount]helper{
		importer.Throw:        {name: "Throw", kinds: "vo", run: throw},
		importer.Rethrow:      {name: "Rethrow", kinds: "vo", run: func(c *Call) { c.raise(c.top(), c.Object(0), rethrownTrace) }},
		importer.ResumeUnwind: {name: "ResumeUnwind", kinds: "von", run: resumeUnwind},
		importer.EndFilter:    {name: "EndFilter", kinds: "vi", run: endFilter},

		importer.IsInstance:        {name: "IsInstance", kinds: "oon", run: isInstance, fast: fastIsInstance},
		importer.CastClass:         {name: "CastClass", kinds: "oon", run: castClass, fast: fastCastClass},
		importer.ThrowCast:         {name: "ThrowCast", kinds: "von", run: throwCast},
		importer.Unbox:             {name: "Unbox", kinds: "&on", run: throwCast, fast: fastUnbox},
		importer.CheckStore:        {name: "CheckStore", kinds: "voo", run: throwArrayType, fast: fastCheckStore},
		importer.RegisterFinalizer: {name: "RegisterFinalizer", kinds: "vo", run: registerFinalizer, fast: fastRegisterFinalizer, uninlined: true},
		importer.NewMultiArray:     {name: "NewMultiArray", kinds: "onin", run: newMultiArray, fast: fastNewMultiArray},
		importer.VirtualEntry:      {name: "VirtualEntry", kinds: "noi", run: virtualEntry, pure: true},

		importer.MoveBytes:    {name: "MoveBytes", kinds: "v&&n", stub: func(s *native.Stubs) native.Addr { return s.Move }},
		importer.FillBytes:    {name: "FillBytes", kinds: "v&in", stub: func(s *native.Stubs) native.Addr { return s.Fill }},
		importer.BarrierRange: {name: "BarrierRange", kinds: "v&n", stub: func(s *native.Stubs) native.Addr { return s.BarrierRange }},
		importer.RemFloat32:   {name: "RemFloat32", kinds: "fff", fast: remFloat32},
		importer.RemFloat64:   {name: "RemFloat64", kinds: "ddd", stub: func(s *native.Stubs) native.Addr { return s.Remainder }},

		importer.EnterMonitor: {name: "EnterMonitor", kinds: "vo", fast: callMonitor("Enter")},
		importer.ExitMonitor:  {name: "ExitMonitor", kinds: "vo", fast: callMonitor("Exit")},

		importer.CountValue: {name: "CountValue", kinds: "vnn", fast: countValue},
	}[h]
}

// Helper returns the method behind h.
func (g *Guest) Helper(h importer.Helper) *types.Method {
	return g.helpers[h].get(func() *types.Method {
		spec, owner := helperFor(h), g.Loader.Known.Object
		var params []*types.Type
		for _, kind := range spec.kinds[1:] {
			params = append(params, g.typeFor(kind))
		}
		sig := g.Loader.NewSignature(nil, g.typeFor(rune(spec.kinds[0])), params...)
		name := "<" + spec.name + ">"
		if spec.pure {
			return g.NewPure(owner, name, sig, spec.run)
		}
		if spec.fast == nil {
			return g.newNative(owner.Unit, owner, name, sig, implementation{run: spec.run, stub: spec.stub})
		}
		var b ilgen.Builder
		if spec.fast(g, &b); spec.run != nil {
			b.LoadArgs(0, len(params))
			b.Emit("call $; ret", g.NewFunc(owner, name+"Slow", sig, spec.run))
		}
		stub := g.NewStub(owner, name, sig, b.Body())
		if spec.uninlined {
			stub.ImplFlags |= metadata.ImplNoInlining
		}
		return stub
	})
}

func (g *Guest) typeFor(kind rune) *types.Type {
	known := &g.Loader.Known
	switch kind {
	case 'o':
		return known.Object
	case 'n':
		return known.IntPtr
	case 'i':
		return known.Int32
	case 'f':
		return known.Single
	case 'd':
		return known.Double
	case '&':
		return known.Byte.ByRef()
	}
	return known.Void
}

func (c *Call) typeArg(arg int) *types.Type { return c.Loader.TypeOf(c.Addr(arg)) }

func (c *Call) nonNull(arg int) abi.Object {
	if c.Object(arg) == 0 {
		c.Throw(abi.FailNull.Exception(), "")
	}
	return c.Object(arg)
}

func throw(c *Call) { c.raise(c.top(), c.nonNull(0), newTrace) }

func resumeUnwind(c *Call) { c.unwind(c.top(), c.Object(0), destination(c.Addr(1))) }

func virtualEntry(c *Call) {
	m := c.dispatch.selected.all()[abi.Request(c.Int(1)).Payload()]
	c.Return(c.Entry(c.ImplementationOn(c.Object(0), m)).Addr)
}

func remFloat32(g *Guest, b *ilgen.Builder) {
	b.Emit("ldarg.0; conv.r8; ldarg.1; conv.r8; call $; conv.r4; ret", g.Helper(importer.RemFloat64))
}

func callMonitor(name string) func(*Guest, *ilgen.Builder) {
	return func(g *Guest, b *ilgen.Builder) {
		b.Emit("ldarg.0; call $; ret", g.CoreMethod("System.Threading.Monitor", name, 1))
	}
}

// ThreadBlockMethod returns the intrinsic through which IL gets the address of its native.Thread.
func (g *Guest) ThreadBlockMethod() *types.Method {
	known := &g.Loader.Known
	return g.delegates.stubs.get(stubKey{name: "<ThreadBlock>"}, func() *types.Method {
		return g.NewFunc(known.Object, "<ThreadBlock>", g.Loader.NewSignature(nil, known.IntPtr), func(c *Call) { c.Return(c.stackTop()) })
	})
}
