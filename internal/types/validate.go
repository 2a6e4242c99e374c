package types

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

// Validate fails if t, or a type that CoreCLR would load with it, breaks a rule that
// CoreCLR checks on loading. Handle calls it, and so does code that names t.
func (t *Type) Validate() {
	if t.isValid() {
		return
	}
	if t.Def != nil && t.Module.trusted && !slices.ContainsFunc(t.Args, func(arg *Type) bool { return !arg.isValid() }) {
		t.validated.Store(true)
		return
	}
	// Types may depend on one another, so none is valid until all are.
	reached := validation{}
	reached.visit(t)
	for valid := range reached {
		valid.validated.Store(true)
	}
}

func (t *Type) isValid() bool { return t.validated.Load() || t.Def == t && t.Module.trusted }

// A validation holds the types that have been checked, or are being.
type validation map[*Type]bool

func (v validation) visit(t *Type) {
	if t.isValid() || v[t] {
		return
	}
	v[t] = true
	switch {
	case t.Elem != nil:
		v.visit(t.Elem)
	case t.Def == t:
		v.visitDefinition(t)
	case t.Def != nil:
		v.visit(t.Def)
		for _, arg := range t.Args {
			v.visit(arg)
		}
		t.checkDistinctInterfaces()
	}
}

func (v validation) visitDefinition(t *Type) {
	if base := t.Base(); base != nil {
		v.visitSupertype(t, t.extends)
		t.requireAccess(base)
	} else if !t.extends.IsNil() && !t.Module.namesCore(t.extends, "Object") {
		panic(t.loadError("it is an interface that extends a class"))
	}
	t.Interfaces()
	for rid := range t.interfaceRows().All() {
		i := v.visitSupertype(t, t.Module.Image.InterfaceImpl(rid).Interface)
		if !t.viewer().SeesType(i) {
			panic(t.Module.typeError(t.FullName(), "Type '%s' from assembly '%s' is attempting to implement an inaccessible interface."))
		}
	}
	v.visitFields(t)
	t.checkParameters()
	t.checkOverrides()
	t.checkMethods()
	t.checkVariance()
	t.checkImplementations()
}

func (v validation) visitFields(t *Type) {
	var structs []*Type
	for rid := range t.fieldRows.All() {
		if inner := t.checkField(t.Module.Image.Field(rid)); inner != nil {
			structs = append(structs, inner)
		}
	}
	if t.Args == nil {
		t.layoutOf(0)
	}
	for _, inner := range structs {
		v.visit(inner)
		t.requireAccess(inner)
	}
}

func (v validation) visitSupertype(t *Type, tok metadata.Token) *Type {
	super := t.Module.load(tok, t.Context())
	if tok.Table() != metadata.TableTypeSpec && super.Args != nil {
		panic(super.Uninstantiated())
	}
	v.visit(super)
	super.CheckConstraints()
	return super
}

func (t *Type) viewer() Viewer { return Viewer{Module: t.Module, Within: t} }

func (t *Type) requireAccess(other *Type) {
	if !t.viewer().SeesType(other) {
		panic(errorf(TypeLoad, "Access is denied: '%s'.", other.FullName()))
	}
}

// checkField returns the field's type if that is a struct, which is loaded with t.
func (t *Type) checkField(row metadata.Field) *Type {
	const constantFlags = metadata.FieldLiteral | metadata.FieldInitOnly
	static := row.Flags&metadata.FieldStatic != 0
	p := t.Module.parser(row.Signature, t.Context())
	p.FieldHeader()
	sig, traced := p.SigReader, peekScalar(p.SigReader).IsTraced()
	sig.SkipCustomMods()
	generic := sig.Accept(metadata.ElemGenericInst)
	e := sig.Elem()

	var inner *Type
	if e == metadata.ElemValueType && row.Flags&metadata.FieldLiteral == 0 {
		inner = p.parse()
	}
	switch {
	case inner != nil && inner.Kind != Struct:
		panic(t.loadError("its field '%s' declares a class as a value type", row.Name))
	case inner != nil && inner.Args != nil && !generic:
		panic(inner.Uninstantiated())
	case static && (e == metadata.ElemByRef || e == metadata.ElemTypedByRef || inner != nil && inner.IsByRefLike()):
		panic(t.loadError("its static field '%s' is a byref or byref-like", row.Name))
	case !static && t.Kind == Interface:
		panic(t.loadError("it is an interface with an instance field"))
	case row.Flags&metadata.FieldAccessMask > metadata.FieldPublic:
		panic(t.loadError("its field '%s' has invalid access flags", row.Name))
	case row.Flags&constantFlags == constantFlags:
		panic(t.loadError("its field '%s' is both literal and initonly", row.Name))
	case row.Flags&metadata.FieldHasRVA != 0 && (traced || inner != nil && inner.HasReferences()):
		panic(t.loadError("its field '%s' holds references and has its data in the image", row.Name))
	case inner == nil || inner.enum:
		return nil
	}
	return inner
}
