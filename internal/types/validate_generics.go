package types

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

// checkParameters checks the type parameters of the definition t.
func (t *Type) checkParameters() {
	if t.enum && t.Args != nil && t.Flags&metadata.TypeVisibilityMask < metadata.TypeNestedPublic {
		panic(t.loadError("it is an enum with type parameters of its own"))
	}
	t.checkDeclaredConstraints(t.Args, t.Context())
	for _, param := range t.Args {
		if param.expands() {
			panic(t.loadError("it has recursive generic definition"))
		}
	}
}

func (t *Type) checkGenericMethod(m *Method) {
	if slices.ContainsFunc(m.Args, func(param *Type) bool { return param.paramFlags&metadata.GenericVarianceMask != 0 }) {
		panic(t.loadError("its method '%s' has a variant type parameter", m.Name))
	}
	t.checkDeclaredConstraints(m.Args, m.Context())
	if base := t.Base(); base != nil && m.Slot() >= 0 && m.Slot() < base.NumVirtuals() {
		t.checkNoStricter(m, base.methodAt(base.vtableOf().slots[m.Slot()].decl))
	}
}

// checkDeclaredConstraints requires the constraints of params to be accessible, and not to lead in a circle.
func (t *Type) checkDeclaredConstraints(params []*Type, context Context) {
	const unseen, open, closed = 0, 1, 2
	states := make([]uint8, len(params))
	var visit func(param *Type)
	visit = func(param *Type) {
		if states[param.Index] == open {
			panic(t.loadError("the constraints of its type parameter '%s' form a cycle", param.Name))
		}
		if states[param.Index] != unseen {
			return
		}
		states[param.Index] = open
		for _, constraint := range param.constraintsIn(context) {
			t.requireAccess(constraint)
			if constraint.Kind == param.Kind {
				visit(constraint)
			}
		}
		states[param.Index] = closed
	}
	for _, param := range params {
		visit(param)
	}
}

// checkNoStricter requires impl to accept all the type arguments that decl, which it overrides, does.
func (t *Type) checkNoStricter(impl, decl *Method) {
	const demands = metadata.GenericReferenceType | metadata.GenericValueType | metadata.GenericDefaultConstructor
	known := &t.Loader().Known
	for i, param := range impl.Args[:min(len(impl.Args), len(decl.Args))] {
		flags, before := param.paramFlags, decl.Args[i].paramFlags
		granted := append(decl.Args[i].constraintsIn(Context{decl.Owner.Args, impl.Args}), known.Object)
		if before&metadata.GenericValueType != 0 {
			before |= metadata.GenericDefaultConstructor
			granted = append(granted, known.ValueType)
		}
		if flags&^before&demands != 0 || before&^flags&metadata.GenericAllowByRefLike != 0 ||
			slices.ContainsFunc(param.constraintsIn(impl.Context()), func(c *Type) bool { return !slices.Contains(granted, c) }) {
			panic(t.loadError("its method '%s' constrains '%s' more than '%s.%s' does", impl.Name, param.Name, decl.Owner.FullName(), decl.Name))
		}
	}
}

// checkDistinctInterfaces refuses an instance whose type arguments make two interfaces that its definition lists the same.
func (t *Type) checkDistinctInterfaces() {
	if t.open || t.Module.trusted {
		return
	}
	for _, def := range t.definitionsOfInterfaces(0) {
		var listed []*Type
		t.Def.anyInterface(def, func(i *Type, _ bool) bool {
			if !slices.Contains(listed, i) {
				listed = append(listed, i)
			}
			return false
		})
		if len(listed) < 2 {
			continue
		}
		closed := map[*Type]bool{}
		for _, i := range listed {
			closed[i.Substitute(t.Context())] = true
		}
		if len(closed) < len(listed) {
			panic(t.Module.typeError(t.Def.FullName(), "The type '%s' in assembly '%s' has a contracting interface set for some instantiations"))
		}
	}
}

// A flow is the arrival of one type parameter's argument at another, through base types and interfaces.
type flow struct {
	param   *Type
	wrapped bool // inside some larger type
}

// expands reports whether the argument of a definition's type parameter comes
// back to it inside a larger one, so that loading would never end (ECMA-335 II.9.2).
func (t *Type) expands() bool {
	reached := map[flow]bool{}
	for work := []flow{{param: t}}; len(work) > 0; work = work[1:] {
		from := work[0]
		if reached[from] || from.param.Module.trusted {
			continue
		}
		reached[from] = true
		owner, _ := from.param.Declarer()
		if base := owner.Base(); base != nil {
			base.passes(from, &work)
		}
		for rid := range owner.interfaceRows().All() {
			owner.Module.load(owner.Module.Image.InterfaceImpl(rid).Interface, owner.Context()).passes(from, &work)
		}
	}
	return reached[flow{t, true}]
}

// passes reports whether t mentions from's parameter, and adds to flows the parameters that t passes it to.
func (t *Type) passes(from flow, flows *[]flow) (mentions bool) {
	if t.Elem != nil {
		return t.Elem.passes(from, flows)
	}
	for i, arg := range t.Args {
		if arg.passes(from, flows) {
			mentions = true
			*flows = append(*flows, flow{t.Def.Args[i], from.wrapped || arg != from.param})
		}
	}
	return mentions || t == from.param
}

// checkVariance requires covariant parameters only to leave t's
// methods, and contravariant ones only to enter them.
func (t *Type) checkVariance() {
	if !t.variant {
		return
	}
	if t.Kind != Interface && !t.IsDelegate() {
		panic(t.loadError("only interfaces and delegates can have variant type parameters"))
	}
	sound := true
	for rid := range t.interfaceRows().All() { // each of these answers for its own bases
		sound = sound && t.Module.load(t.Module.Image.InterfaceImpl(rid).Interface, t.Context()).variesOnly(metadata.GenericCovariant)
	}
	for _, m := range t.Methods() {
		sig, err := m.trySig()
		if err != nil || m.IsStatic() && !m.IsVirtual() {
			continue
		}
		inputs := slices.Clip(sig.Params)
		for _, param := range m.Args {
			inputs = append(inputs, param.constraintsIn(m.Context())...)
		}
		sound = sound && sig.Result.variesOnly(metadata.GenericCovariant) &&
			!slices.ContainsFunc(inputs, func(p *Type) bool { return !p.variesOnly(metadata.GenericContravariant) })
	}
	if !sound {
		panic(t.loadError("it uses a variant type parameter in a position that is not safe"))
	}
}

// variesOnly reports whether t is safe in a position of some variance, which is 0 for none.
func (t *Type) variesOnly(position metadata.GenericParamFlags) bool {
	switch {
	case t.Kind == TypeVar:
		own := t.paramFlags & metadata.GenericVarianceMask
		return own == 0 || own == position
	case t.IsArray():
		return t.Elem.variesOnly(position)
	case t.Elem != nil:
		return t.Elem.variesOnly(0)
	}
	for i, arg := range t.Args {
		inner := t.Def.Args[i].paramFlags & metadata.GenericVarianceMask
		if position == 0 {
			inner = 0
		} else if position == metadata.GenericContravariant && inner != 0 {
			inner ^= metadata.GenericVarianceMask
		}
		if !arg.variesOnly(inner) {
			return false
		}
	}
	return true
}
