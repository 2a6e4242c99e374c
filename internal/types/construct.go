package types

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

const (
	// MaxNesting is how deeply type arguments and element types may nest. It
	// stops runaway polymorphic recursion.
	MaxNesting = 1024
	// MaxDeepTypes is how many types may nest more than DeepNesting deep. It stops
	// generic types that branch at each level, and so double in number.
	MaxDeepTypes, DeepNesting = 1 << 16, 8
	// MaxRank is the most dimensions that an array can have.
	MaxRank = 32

	arrayFlags = metadata.TypePublic | metadata.TypeSealed | metadata.TypeSerializable
)

// intern returns the constructed type that same accepts, which build makes if there is none.
func (l *Loader) intern(hash uint32, same func(*Type) bool, build func() *Type) *Type {
	l.mu.Lock()
	if id := l.constructed.Find(hash, func(id int) bool { return same(l.types.find(id)) }); id != 0 {
		defer l.mu.Unlock()
		return l.types.find(id)
	}
	t := build()
	if t.nesting > DeepNesting {
		if l.deepTypes == MaxDeepTypes {
			l.mu.Unlock()
			panic(t.innermost().loadError("more than %d types are nested more than %d deep", MaxDeepTypes, DeepNesting))
		}
		l.deepTypes++
	}
	l.numberType(t)
	l.constructed.Add(hash, t.ID)
	if t.Unit.Collectible() {
		l.onFree(t.Unit, func() { l.forgetConstructed(hash, t) })
	}
	l.mu.Unlock()
	return t
}

// innermost returns t without its array, pointer and byref suffixes.
func (t *Type) innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// measure returns the nesting and openness of something built from parts.
func measure(parts ...*Type) (nesting int16, open bool) {
	for _, part := range parts {
		if part.nesting >= MaxNesting {
			panic(part.innermost().loadError("type arguments and element types are nested more than %d deep", MaxNesting))
		}
		nesting, open = max(nesting, part.nesting+1), open || part.open
	}
	return nesting, open
}

// Instantiate returns t's definition with the given type arguments. It leaves
// their constraints to CheckConstraints.
func (t *Type) Instantiate(args ...*Type) *Type {
	def := t.Def
	if def == nil || len(args) != len(def.Args) {
		panic(errorf(TypeLoad, "The generic type '%s' was used with the wrong number of generic arguments in assembly '%s'.",
			t.FullName(), t.Module.FullName()))
	}
	if slices.Equal(args, def.Args) {
		return def
	}
	nesting, open := measure(args...)
	return t.Loader().intern(hashTypes(def.ID, args),
		func(other *Type) bool { return other.Def == def && slices.Equal(other.Args, args) },
		func() *Type {
			return &Type{
				Kind: def.Kind, Flags: def.Flags, Token: def.Token, Module: def.Module,
				Def: def, Args: slices.Clone(args), Unit: unitFor(def.Unit, args...), element: def.element, shared: def.shared,
				open: open, vague: anyVague(args), nesting: nesting, enum: def.enum, nullable: def.nullable, variant: def.variant,
			}
		})
}

func (t *Type) derive(kind Kind, element metadata.ElementType, rank int, flags metadata.TypeFlags) *Type {
	switch {
	case t.Kind != ByRef:
	case kind == ByRef:
		panic(t.Module.typeError(t.FullName(), "Could not create a ByRef of a ByRef. Type: '%s'. Assembly: '%s'."))
	case kind == Pointer:
		panic(t.Module.typeError(t.FullName(), "Could not create a pointer to a ByRef. Type: '%s'. Assembly: '%s'."))
	default:
		panic(t.elementError("ByRef"))
	}
	nesting, open := measure(t)
	return t.Loader().intern(hashTypes(-int(kind)-rank<<4, []*Type{t}),
		func(other *Type) bool { return other.Elem == t && other.Kind == kind && other.Rank == rank },
		func() *Type {
			return &Type{
				Kind: kind, Flags: flags, Module: t.Module, Unit: t.Unit, Elem: t, Rank: rank,
				element: element, open: open, vague: t.vague, nesting: nesting, shared: noMembers,
			}
		})
}

// Vector returns t[].
func (t *Type) Vector() *Type {
	if v := t.vector.Load(); v != nil {
		return v
	}
	return publish(&t.vector, t.derive(Vector, metadata.ElemSZArray, 1, arrayFlags))
}

// Array returns the array of t with rank dimensions, each with its own lower bound.
func (t *Type) Array(rank int) *Type {
	if rank < 1 || rank > MaxRank {
		panic(t.loadError("an array of it cannot have %d dimensions", rank))
	}
	return t.derive(Array, metadata.ElemArray, rank, arrayFlags)
}

// Pointer returns t*.
func (t *Type) Pointer() *Type { return t.derive(Pointer, metadata.ElemPtr, 0, metadata.TypePublic) }

// ByRef returns t&.
func (t *Type) ByRef() *Type {
	if r := t.byRef.Load(); r != nil {
		return r
	}
	return publish(&t.byRef, t.derive(ByRef, metadata.ElemByRef, 0, metadata.TypePublic))
}

// FunctionPointer returns the type of pointers to methods with a signature.
// Of the calling convention, only whether it is unmanaged counts.
func (l *Loader) FunctionPointer(sig *Signature) *Type {
	parts := append(slices.Clip(sig.Params), sig.Result)
	nesting, open := measure(parts...)
	return l.intern(hashTypes(-int(FuncPtr), parts),
		func(other *Type) bool {
			return other.Kind == FuncPtr && other.Sig.Unmanaged == sig.Unmanaged &&
				other.Sig.Result == sig.Result && slices.Equal(other.Sig.Params, sig.Params)
		},
		func() *Type {
			return &Type{
				Kind: FuncPtr, Flags: metadata.TypePublic, Module: l.Core, Unit: unitFor(l.Core.Unit, parts...), Sig: sig,
				element: metadata.ElemFnPtr, open: open, vague: anyVague(parts), nesting: nesting, shared: noMembers,
			}
		})
}

// Substitute returns t with its type parameters replaced as context says.
// Those that context does not cover stay.
func (t *Type) Substitute(context Context) *Type {
	if !t.open {
		return t
	}
	each := func(list []*Type) []*Type {
		out := make([]*Type, len(list))
		for i, item := range list {
			out[i] = item.Substitute(context)
		}
		return out
	}
	switch {
	case t.Kind == TypeVar && t.Index < len(context.TypeArgs):
		return context.TypeArgs[t.Index]
	case t.Kind == MethodVar && t.Index < len(context.MethodArgs):
		return context.MethodArgs[t.Index]
	case t.Elem != nil:
		return t.Elem.Substitute(context).derive(t.Kind, t.element, t.Rank, t.Flags)
	case t.Kind == FuncPtr:
		return t.Loader().FunctionPointer(&Signature{
			Params: each(t.Sig.Params), Result: t.Sig.Result.Substitute(context), Unmanaged: t.Sig.Unmanaged,
		})
	case t.Def != nil:
		return t.Instantiate(each(t.Args)...)
	}
	return t
}
