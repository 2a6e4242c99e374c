package vm

import (
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// NewData returns a zero T in native memory, which generated code may reach.
func NewData[T any](g *Guest) *T {
	var zero T
	return native.At[T](g.Data(len(native.BytesOf(&zero)), 8))
}

// Address returns a read-only static that holds an address, since generated IL may not. Baseline
// code then suits any runtime, and the optimizer makes the address a constant.
func (g *Guest) Address(name string, at native.Addr) *types.Field {
	return g.statics.named.get(namedAddress{name, at}, func() *types.Field { return g.newAddress(g.Loader.Known.Object, name, at) })
}

// newAddress is Address for a static that is freed with owner.
func (g *Guest) newAddress(owner *types.Type, name string, at native.Addr) *types.Field {
	f := g.Loader.NewReadOnly(owner, "<"+name+">", g.Loader.Known.IntPtr)
	g.Static(f).Addr.Store(at)
	return f
}

type namedAddress struct {
	name string
	at   native.Addr
}

// constantTables has the methods that Table has made.
type constantTables struct {
	byName   memo[string, *types.Method]
	contents memo[*types.Method, []byte]
}

// Table returns a method that gives the address of the constants with that name,
// which fill makes when they are first wanted. IL that calls it, unlike IL that
// names an Address, can be compiled for another machine.
func (g *Guest) Table(name string, fill func() []byte) *types.Method {
	tables := State[constantTables](g)
	return tables.byName.get(name, func() *types.Method {
		data, known := fill(), &g.Loader.Known
		at := g.Permanent().Copy(data, 16)
		var b ilgen.Builder
		b.Emit("ldsfld $; ret", g.Address(name, at))
		m := g.NewStub(known.Object, "<"+name+">", g.Loader.NewSignature(nil, known.IntPtr), b.Body())
		tables.contents.get(m, func() []byte { return native.Slice[byte](at, len(data)) })
		return m
	})
}

// TableOf returns the constants of a method that Table has made, or nil for any other.
func (rt *Runtime) TableOf(m *types.Method) []byte {
	data, _ := State[constantTables](rt.Guest).contents.find(m)
	return data
}
