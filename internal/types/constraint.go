package types

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

// ParamFlags returns a type parameter's variance and special constraints.
func (t *Type) ParamFlags() metadata.GenericParamFlags { return t.paramFlags }

// Declarer returns the definition that a type parameter belongs to and, for a
// MethodVar, its method.
func (t *Type) Declarer() (*Type, *Method) {
	owner := t.Module.Image.GenericParam(t.Token.RID()).Owner
	if t.Kind == TypeVar {
		return t.Module.typeDef(owner), nil
	}
	m := t.Module.loadMethod(owner, Context{})
	return m.Owner, m
}

// Constraints returns the types that a type parameter's arguments must cast to.
func (t *Type) Constraints() []*Type {
	if !t.IsVariable() {
		return nil
	}
	owner, method := t.Declarer()
	if method != nil {
		return t.constraintsIn(method.Context())
	}
	return t.constraintsIn(owner.Context())
}

func (t *Type) constraintsIn(context Context) []*Type {
	var list []*Type
	img := t.Module.Image
	for rid := range img.Constraints(t.Token.RID()).All() {
		list = append(list, t.Module.load(img.GenericParamConstraint(rid).Constraint, context))
	}
	return list
}

// CheckConstraints fails unless the type arguments within t suit their parameters.
func (t *Type) CheckConstraints() {
	if t.nesting == 0 || t.checked.Load() {
		return
	}
	if t.Elem != nil {
		t.Elem.CheckConstraints()
	}
	for i, arg := range t.Args {
		arg.CheckConstraints()
		if param := t.Def.Args[i]; !param.Accepts(arg, t.Context()) {
			panic(errorf(TypeLoad, "GenericArguments[%d], '%s', on '%s' violates the constraint of type parameter '%s'.",
				i, arg.FullName(), t.Def.Display(), param.Name))
		}
	}
	t.checked.Store(true)
}

// CheckConstraints fails unless the type arguments of m and its owner suit their parameters.
func (m *Method) CheckConstraints() {
	m.Owner.CheckConstraints()
	for i, arg := range m.Args {
		arg.CheckConstraints()
		if param := m.Def.Args[i]; !param.Accepts(arg, m.Context()) {
			panic(errorf(Verification, "Method %s.%s: type argument '%s' violates the constraint of type parameter '%s'.",
				m.Owner.FullName(), m.Name, arg.FullName(), param.Name))
		}
	}
}

// Accepts reports whether arg may stand for the type parameter t, whose constraints are read in context.
// A stand-in gets the benefit of the doubt, so what it is replaced by must be checked again.
func (t *Type) Accepts(arg *Type, context Context) bool {
	if arg == t {
		return true
	}
	if arg.Kind == Pointer || arg.Kind == ByRef || arg.Kind == FuncPtr || arg.element == metadata.ElemVoid || arg.element == metadata.ElemTypedByRef {
		return false
	}
	has := func(param *Type, flag metadata.GenericParamFlags) bool { return param.paramFlags&flag != 0 }
	value := arg.Kind == Struct && !arg.nullable || has(arg, metadata.GenericValueType)
	switch {
	case has(t, metadata.GenericReferenceType) && !arg.isKnownReference(0),
		has(t, metadata.GenericValueType) && !value,
		has(t, metadata.GenericDefaultConstructor) && !value && !has(arg, metadata.GenericDefaultConstructor) && !arg.IsStandIn() && !arg.hasPublicDefault(),
		!has(t, metadata.GenericAllowByRefLike) && (arg.IsByRefLike() || has(arg, metadata.GenericAllowByRefLike)):
		return false
	}
	// What a method's parameter satisfies can depend on the arguments of its
	// type, which are not known here. The closed instance is checked in any case.
	if arg.open && arg.Kind != TypeVar && !arg.IsGenericDefinition() {
		return true
	}
	return !slices.ContainsFunc(t.constraintsIn(context), func(c *Type) bool {
		return !arg.castsTo(c, nil) && (!arg.vague && !c.vague || !arg.MayCastTo(c))
	})
}

func (t *Type) hasPublicDefault() bool {
	ctor := t.DefaultConstructor()
	if ctor == nil {
		return t.Kind == Struct
	}
	return !t.IsAbstract() && ctor.Flags&metadata.MethodAccessMask == metadata.MethodPublic
}

// ChecksConstraints reports whether the types and methods that m's code names are held to their constraints.
func (m *Module) ChecksConstraints() bool { return !m.trusted }
