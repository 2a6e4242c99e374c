package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// frozen holds the objects that live outside the heap. They never move, and die only with
// their units, so code can embed their addresses and a compiler can make them without
// stopping for the collector.
type frozen struct {
	reflected   memo[any, *codeinfo.Symbol]   // by type, method or field
	classes     memo[abi.Object, *types.Type] // of those that can be unloaded
	outOfMemory lazy[abi.Object]
}

func (g *Guest) freeze(u *link.Unit, class *types.Type, size int) abi.Object {
	o := u.Alloc(size, abi.ObjectAlign) + abi.HeaderBytes
	o.Store(class.Handle())
	if u.Collectible() {
		g.frozen.classes.getIn(u, o, func() *types.Type { return class })
	}
	return o
}

// NewFrozen makes an object that never moves, and is part of u. Its fields are roots.
func (g *Guest) NewFrozen(u *link.Unit, class *types.Type) abi.Object {
	o := g.freeze(u, class, int(class.Table().BaseSize))
	for ; class != nil; class = class.Base() {
		for _, f := range class.Fields() {
			if !f.IsStatic() {
				addRoots(u, o.Add(int(f.Offset())), f.Type().Shape())
			}
		}
	}
	return o
}

// FrozenClass returns the type of the object at o if o is frozen, else nil.
func (rt *Runtime) FrozenClass(o native.Addr) *types.Type {
	if rt.units.IsPermanentData(o) {
		return rt.TypeOf(o)
	}
	class, _ := rt.frozen.classes.find(o)
	return class
}

// reflect returns the frozen object of the named class that holds member's handle in a field.
// Its references would serve only to keep its own unit, so they stay null and are no roots.
func (g *Guest) reflect(u *link.Unit, member codeinfo.Method, class, field string, handle native.Addr) *codeinfo.Symbol {
	return g.frozen.reflected.getIn(u, member, func() *codeinfo.Symbol {
		of := g.CoreType(class)
		o := g.freeze(u, of, int(of.Table().BaseSize))
		g.FieldOf(o, field).Store(handle)
		return &codeinfo.Symbol{Kind: codeinfo.SymbolObject, Addr: o, Of: member}
	})
}

// TypeObject returns t's RuntimeType.
func (g *Guest) TypeObject(t *types.Type) *codeinfo.Symbol {
	handle := t.Handle()
	s := g.reflect(t.Unit, t, "System.RuntimeType", "m_handle", handle)
	if handle&abi.TypeDescTag != 0 {
		native.At[abi.TypeDesc](handle - abi.TypeDescTag).TypeObject = s.Addr
	} else {
		native.At[abi.AuxiliaryData](t.Table().Auxiliary).TypeObject = s.Addr
	}
	return s
}

// MethodObject returns what m's RuntimeMethodHandle holds. The native handle is m's ID.
func (g *Guest) MethodObject(m *types.Method) *codeinfo.Symbol {
	return g.reflect(m.Unit, m, "System.RuntimeMethodInfoStub", "m_value", native.Addr(m.ID))
}

// FieldObject returns what f's RuntimeFieldHandle holds. The native handle is f's ID.
func (g *Guest) FieldObject(f *types.Field) *codeinfo.Symbol {
	return g.reflect(f.Owner.Unit, f, "System.RuntimeFieldInfoStub", "m_fieldHandle", native.Addr(f.ID))
}
