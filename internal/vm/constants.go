package vm

import (
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// Address returns a read-only static that holds an address, since generated IL may not. Baseline
// code then suits any runtime, and the optimizer makes the address a constant.
func (rt *Runtime) Address(name string, at native.Addr) *types.Field {
	return rt.statics.named.get(namedAddress{name, at}, func() *types.Field { return rt.newAddress(rt.Loader.Known.Object, name, at) })
}

// newAddress is Address for a static that is freed with owner.
func (rt *Runtime) newAddress(owner *types.Type, name string, at native.Addr) *types.Field {
	f := rt.Loader.NewReadOnly(owner, "<"+name+">", rt.Loader.Known.IntPtr)
	rt.Static(f).Addr.Store(at)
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
func (rt *Runtime) Table(name string, fill func() []byte) *types.Method {
	tables := State[constantTables](rt)
	return tables.byName.get(name, func() *types.Method {
		data, known := fill(), &rt.Loader.Known
		at := rt.Permanent().Copy(data, 16)
		var b ilgen.Builder
		b.Emit("ldsfld $; ret", rt.Address(name, at))
		m := rt.NewStub(known.Object, "<"+name+">", rt.Loader.NewSignature(nil, known.IntPtr), b.Body())
		tables.contents.get(m, func() []byte { return native.Slice[byte](at, len(data)) })
		return m
	})
}

// TableOf returns the constants of a method that Table has made, or nil for any other.
func (rt *Runtime) TableOf(m *types.Method) []byte {
	data, _ := State[constantTables](rt).contents.find(m)
	return data
}
