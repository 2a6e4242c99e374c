package types

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

// ArrayOp tells apart the methods that the runtime gives every array type.
type ArrayOp uint8

// The operations.
const (
	NoArrayOp ArrayOp = iota
	ArrayGet
	ArraySet
	ArrayAddress
	ArrayCtor
)

func (t *Type) methodsOfArray() []*Method {
	if list := t.arrayMethods.Load(); list != nil {
		return *list
	}
	l := t.Loader()
	var list []*Method
	add := func(op ArrayOp, name string, result *Type, indexes int, more ...*Type) {
		params := append(slices.Repeat([]*Type{l.Known.Int32}, indexes), more...)
		m := l.NewMethod(t, name, l.NewSignature(t, result, params...), nil)
		m.ArrayOp, m.ImplFlags = op, metadata.ImplRuntime
		if op == ArrayCtor {
			m.Flags |= metadata.MethodRTSpecialName
		}
		list = append(list, m)
	}
	add(ArrayGet, "Get", t.Elem, t.Rank)
	add(ArraySet, "Set", nil, t.Rank, t.Elem)
	add(ArrayAddress, "Address", t.Elem.ByRef(), t.Rank)
	add(ArrayCtor, ".ctor", nil, t.Rank)
	if t.Kind == Array {
		add(ArrayCtor, ".ctor", nil, 2*t.Rank) // lower bounds and lengths, in turn
	} else {
		// A vector of vectors can be made with its inner ones.
		for inner, lengths := t.Elem, 2; inner.Kind == Vector; inner, lengths = inner.Elem, lengths+1 {
			add(ArrayCtor, ".ctor", nil, lengths)
		}
	}
	return *publish(&t.arrayMethods, &list)
}
