package types

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

// Validate fails if t's definition breaks a rule that CoreCLR checks on loading,
// as by a wrong override or a method left without a body. Handle calls it.
func (t *Type) Validate() {
	def := t.Def
	if def == nil || def.Module.trusted || def.validated.Load() {
		return
	}
	if base := def.Base(); base != nil {
		base.Validate()
		base.CheckConstraints()
	}
	interfaces := def.Interfaces()
	for _, i := range interfaces {
		i.Validate()
		i.CheckConstraints()
	}
	def.checkFields()
	def.checkMethodFlags()
	def.checkVariance()
	def.checkOverrides()
	slots := def.vtableOf().slots
	if !def.IsAbstract() {
		for _, s := range slots {
			if def.Ancestor(int(s.impl.depth)).Module.Image.MethodFlags(s.impl.rid)&metadata.MethodAbstract != 0 {
				panic(def.unimplemented(s.name))
			}
		}
		for _, i := range interfaces {
			def.checkImplements(i)
		}
	}
	def.validated.Store(true)
}

func (t *Type) unimplemented(method string) *Error {
	return errorf(TypeLoad, "Method '%s' in type '%s' from assembly '%s' does not have an implementation.",
		method, t.FullName(), t.Module.FullName())
}

func (t *Type) checkMethodFlags() {
	img := t.Module.Image
	for rid := range t.methodRows.All() {
		flags := img.MethodFlags(rid)
		switch virtual := flags&metadata.MethodVirtual != 0; {
		case flags&metadata.MethodAbstract != 0 && !virtual:
			panic(t.loadError("its abstract method '%s' is not virtual", img.MethodName(rid)))
		case flags&metadata.MethodStatic != 0 && virtual && t.Kind != Interface:
			panic(t.loadError("its static method '%s' is virtual", img.MethodName(rid)))
		}
	}
}

func (t *Type) checkImplements(i *Type) {
	const required = metadata.MethodVirtual | metadata.MethodAbstract
	for rid := range i.methodRows.All() {
		// A final abstract method withdraws another's body, and needs none itself.
		if i.Module.Image.MethodFlags(rid)&(required|metadata.MethodFinal) != required {
			continue
		}
		decl := i.method(rid)
		if !t.maps(decl) && len(t.defaultCandidates(decl, false)) == 0 && t.resolveInterface(decl) == nil {
			panic(t.unimplemented(decl.Name))
		}
	}
}

// checkOverrides does what building the vtable leaves undone.
func (t *Type) checkOverrides() {
	m, bodies := t.Module, map[*Method]*Method{}
	for rid := range m.Image.MethodImpls(t.Token.RID()).All() {
		row := m.Image.MethodImpl(rid)
		decl, body := m.loadMethod(row.Declaration, t.Context()), m.loadMethod(row.Body, t.Context())
		if other := bodies[decl]; other != nil && other != body {
			panic(t.loadError("it overrides '%s.%s' more than once", decl.Owner.FullName(), decl.Name))
		}
		bodies[decl] = body
		if decl.Owner.Kind == Interface {
			t.checkOverride(decl, body)
		}
	}
}

func (t *Type) checkFields() {
	for rid := range t.fieldRows.All() {
		row := t.Module.Image.Field(rid)
		sig := t.Module.Image.Sig(row.Signature)
		sig.FieldHeader()
		sig.SkipCustomMods()
		sig.Accept(metadata.ElemGenericInst)
		e := sig.Elem()
		onStack := e == metadata.ElemByRef || e == metadata.ElemTypedByRef
		if e == metadata.ElemValueType && row.Flags&metadata.FieldLiteral == 0 {
			def := t.Module.definition(sig.Token())
			if def == nil || def.Kind != Struct {
				panic(t.loadError("its field '%s' declares a class as a value type", row.Name))
			}
			onStack = def.IsByRefLike()
		}
		if static := row.Flags&metadata.FieldStatic != 0; static && onStack {
			panic(t.loadError("its static field '%s' is a byref or byref-like", row.Name))
		} else if !static && t.Kind == Interface {
			panic(t.loadError("it is an interface with an instance field"))
		}
	}
}

// checkVariance requires covariant parameters only to leave t's virtual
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
		if sig, err := m.trySig(); err == nil && m.IsVirtual() {
			sound = sound && sig.Result.variesOnly(metadata.GenericCovariant) &&
				!slices.ContainsFunc(sig.Params, func(p *Type) bool { return !p.variesOnly(metadata.GenericContravariant) })
		}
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

// checkOverride checks one explicit override in the definition t.
func (t *Type) checkOverride(decl, body *Method) {
	if t.Module.trusted {
		return
	}
	fail := func(problem string) {
		panic(t.loadError("its method '%s' cannot override '%s.%s': %s", body.Name, decl.Owner.FullName(), decl.Name, problem))
	}
	switch {
	case !decl.IsVirtual(), !body.IsVirtual() && !body.IsStatic():
		fail("both must be virtual")
	case decl.IsFinal() && decl.Owner.Def != t:
		fail("that method is final")
	case t.AncestorOf(body.Owner.Def) == nil:
		fail("the body belongs to another type")
	case t.AncestorOf(decl.Owner.Def) == nil && !t.castsTo(decl.Owner, nil):
		fail("the type does not inherit that method")
	case !t.mayOverride(decl):
		fail("that method is not accessible")
	}
	a, b := body.Owner.rawMethod(body.Token.RID()), decl.Owner.rawMethod(decl.Token.RID())
	if sameMethod(a, b) {
		return
	}
	if decl.Owner.Kind == Interface || !sameParameters(a, b) ||
		!body.Sig().Result.elementCastsTo(decl.Instantiate(body.Args...).Sig().Result, nil) {
		fail("their signatures do not match")
	}
}
