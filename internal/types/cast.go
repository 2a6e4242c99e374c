package types

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

// CanCastTo reports whether an object whose type is t is also an other. A
// boxed T is a Nullable<T>.
func (t *Type) CanCastTo(other *Type) bool { return other.NullableOf() == t || t.castsTo(other, nil) }

// AnswersCastsTo reports whether objects of type t, if it cannot be cast to other,
// decide for themselves whether they can: by IDynamicInterfaceCastable.
func (t *Type) AnswersCastsTo(other *Type) bool {
	if t.Kind != Class || other.Kind != Interface {
		return false
	}
	for c := t; c != nil; c = c.Base() {
		for _, def := range c.definitionsOfInterfaces(0) {
			if def.IsCore("System.Runtime.InteropServices", "IDynamicInterfaceCastable") {
				return !t.CanCastTo(other)
			}
		}
	}
	return false
}

// IsExact reports whether every object that is a t has exactly that type.
func (t *Type) IsExact() bool {
	switch t.Kind {
	case Class:
		return t.IsSealed() && !t.variant
	case Struct:
		return !t.nullable
	case Vector, Array:
		if t.Kind == Array && t.Rank == 1 {
			return false
		}
		if elem := t.Elem; elem.Kind == Struct {
			return !elem.IsPrimitive() && !elem.enum
		}
		return t.Elem.IsExact()
	}
	return false
}

// A question is a cast that is being decided. Variance can lead back to it, or
// to ever larger ones; the answer is then no.
type question struct {
	from, to *Type
	outer    *question
	depth    int
}

const maxQuestions = 64

func (q *question) ask(from, to *Type) *question {
	next := &question{from: from, to: to, outer: q}
	for ; q != nil; q = q.outer {
		if next.depth++; q.from == from && q.to == to || next.depth > maxQuestions {
			return nil
		}
	}
	return next
}

func (t *Type) castsTo(to *Type, q *question) bool {
	switch {
	case t == to:
		return true
	case t.IsVariable():
		return t.variableCastsTo(to, q)
	case t.Kind == Pointer, t.Kind == ByRef:
		return to.Kind == t.Kind && t.Elem.elementCastsTo(to.Elem, q)
	case t.Kind == FuncPtr:
		return false
	case to.element == metadata.ElemObject:
		return true
	case to.IsArray():
		return t.IsArray() && t.Rank == to.Rank && (t.Kind == Vector || to.Kind == Array) && t.Elem.elementCastsTo(to.Elem, q)
	case to.Kind == Interface:
		return t.implements(to, q)
	case to.Kind != Class:
		return false
	}
	ancestor := t.AncestorOf(to.Def)
	return ancestor == to || ancestor != nil && ancestor.variesTo(to, q)
}

func (t *Type) implements(to *Type, q *question) bool {
	if t.Kind == Vector && to.isVectorInterface() {
		return t.Elem.elementCastsTo(to.Args[0], q)
	}
	if t.Def == to.Def && t.variesTo(to, q) {
		return true
	}
	for c := t; c != nil; c = c.Base() {
		if c.anyInterface(to.Def, func(i *Type, _ bool) bool { return i == to || i.variesTo(to, q) }) {
			return true
		}
	}
	return false
}

// variesTo reports whether variance converts t to another instance of its definition.
func (t *Type) variesTo(to *Type, q *question) bool {
	if !t.variant {
		return false
	}
	if q = q.ask(t, to); q == nil {
		return false
	}
	for i, param := range t.Def.Args {
		from, into := t.Args[i], to.Args[i]
		variance := param.paramFlags & metadata.GenericVarianceMask
		if variance == metadata.GenericContravariant {
			from, into = into, from
		}
		if from != into && (variance == 0 || !from.isKnownReference(0) || !from.castsTo(into, q)) {
			return false
		}
	}
	return true
}

// elementCastsTo reports whether an array of t is also an array of to.
func (t *Type) elementCastsTo(to *Type, q *question) bool {
	switch {
	case t == to:
		return true
	case t.isKnownReference(0):
		return t.castsTo(to, q)
	}
	a, b := t.Underlying(), to.Underlying()
	return a.IsPrimitive() && b.IsPrimitive() && signed(a.element) == signed(b.element)
}

// signed maps an unsigned integer type to its signed twin.
func signed(e metadata.ElementType) metadata.ElementType {
	switch e {
	case metadata.ElemU1, metadata.ElemU2, metadata.ElemU4, metadata.ElemU8, metadata.ElemU:
		return e - 1
	}
	return e
}

// isKnownReference is IsReference, but also accepts a type parameter that must be one.
func (t *Type) isKnownReference(level int) bool {
	if !t.IsVariable() {
		return t.IsReference()
	}
	if level == 0 && t.paramFlags&metadata.GenericReferenceType != 0 {
		return true
	}
	known := &t.Loader().Known
	return level < maxQuestions && slices.ContainsFunc(t.Constraints(), func(c *Type) bool {
		return c.Kind != Interface && c != known.Object && c != known.ValueType && c != known.Enum && c.isKnownReference(level+1)
	})
}

func (t *Type) variableCastsTo(to *Type, q *question) bool {
	known := &t.Loader().Known
	if to == known.Object || to == known.ValueType && t.paramFlags&metadata.GenericValueType != 0 {
		return true
	}
	q = q.ask(t, to)
	return q != nil && slices.ContainsFunc(t.Constraints(), func(c *Type) bool { return c.castsTo(to, q) })
}
