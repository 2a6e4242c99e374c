package vm

import (
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// UninlinedIL is IL for a static method that is compiled by itself. So no safepoint comes between
// its instructions but where it calls or loops, and nothing is known of its arguments.
func (b *Bindings) UninlinedIL(name string, write func(g *Guest, m *types.Method, code *ilgen.Builder)) {
	b.IL(name, func(g *Guest, m *types.Method, code *ilgen.Builder) {
		var inner ilgen.Builder
		write(g, m, &inner)
		stub := g.NewStub(m.Owner, "<"+m.Name+">", m.Sig(), inner.Body())
		stub.ImplFlags |= metadata.ImplNoInlining
		code.LoadArgs(0, len(m.Sig().Params))
		code.Emit("call $; ret", stub)
	})
}

// HeaderIL is UninlinedIL for a method that reaches into the header of its first
// argument. Such an address seems to the collector to be in the object before,
// so none may be kept in a local or across a safepoint. The address function pushes one.
func (b *Bindings) HeaderIL(name string, offset int, write func(g *Guest, code *ilgen.Builder, address func())) {
	b.UninlinedIL(name, func(g *Guest, _ *types.Method, code *ilgen.Builder) {
		data := g.BoxedData()
		write(g, code, func() { code.Emit("ldarg.0; ldflda $; ldc.i4 $; add", data, offset-int(data.Offset())) })
	})
}
