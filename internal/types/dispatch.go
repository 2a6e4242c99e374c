package types

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

// Resolve returns the method that runs when decl is called on exactly t. Decl
// may be a class, interface, generic or static virtual method; any other is
// its own answer. The result is nil if t has no implementation.
func (t *Type) Resolve(decl *Method) *Method {
	if impl := t.Mapped(decl); impl != nil && !impl.IsAbstract() {
		return impl
	}
	return nil
}

// Mapped is like Resolve, but gives an abstract method of a class too.
func (t *Type) Mapped(decl *Method) *Method {
	if !decl.IsVirtual() {
		return decl
	}
	var impl *Method
	switch {
	case decl.Owner.Kind == Interface:
		impl = t.resolveInterface(decl.Def)
	case t.AncestorOf(decl.Owner.Def) != nil && !decl.IsStatic():
		impl = t.Virtual(decl.Slot())
	case decl.Owner == t.Loader().Known.Object:
		impl = decl
	}
	if impl == nil || impl.IsAbstract() && impl.Owner.Kind == Interface {
		return nil
	}
	if decl.Def != decl {
		return impl.Instantiate(decl.Args...)
	}
	return impl
}

func (t *Type) resolveInterface(decl *Method) *Method {
	if t.Kind == Vector && decl.Owner.isVectorInterface() {
		if !t.castsTo(decl.Owner, nil) {
			return nil
		}
		if helper := t.Loader().CoreType("System", "SZArrayHelper").Method(decl.Name, -1); helper != nil {
			return helper.Instantiate(decl.Owner.Args...)
		}
		return nil
	}
	// A variant match in a derived class beats an exact one in its base.
	for c := t; c != nil && c.Kind != Interface; c = c.Base() {
		impl := c.implementation(decl, false)
		if impl == nil && decl.Owner.variant {
			impl = c.implementation(decl, true)
		}
		if impl != nil && impl.Slot() >= 0 {
			return t.Virtual(impl.Slot())
		} else if impl != nil {
			return impl
		}
	}
	impl := t.defaultImplementation(decl, false)
	if impl == nil && decl.Owner.variant {
		impl = t.defaultImplementation(decl, true)
	}
	return impl
}

// standsFor reports whether the interface t answers calls through want.
func (t *Type) standsFor(want *Type, variant bool) bool {
	return t == want || variant && t.Def == want.Def && t.variesTo(want, nil)
}

// implementation returns the method that t itself, not a base class, maps decl to.
func (t *Type) implementation(decl *Method, variant bool) *Method {
	if t.Def == nil {
		return nil
	}
	if variant {
		var impl *Method
		for _, i := range t.Interfaces() {
			if impl == nil && i != decl.Owner && i.standsFor(decl.Owner, true) {
				impl = t.implementation(decl.On(i), false)
			}
		}
		return impl
	}
	if merged := t.mergedInterfaces(decl.Owner); len(merged) > 1 {
		for _, i := range merged {
			if impl := t.Def.implementation(decl.On(i), false); impl != nil {
				return impl.On(t.AncestorOf(impl.Owner.Def))
			}
		}
		return nil
	}
	if impl := t.explicitImplementation(decl, false); impl != nil || decl.IsStatic() {
		return impl
	}
	// Names are matched on the definition, where I<T> and I<int> still differ.
	var impl *Method
	t.Def.anyInterface(decl.Owner.Def, func(i *Type, direct bool) bool {
		if i.Substitute(t.Context()) == decl.Owner {
			impl = t.implicitImplementation(decl.On(i), direct)
		}
		return impl != nil
	})
	// A class may supply what its abstract base left out, without listing the interface.
	if base := t.Base(); impl == nil && !t.Module.trusted && base != nil && base.IsAbstract() && base.hasInterface(decl.Owner) && !base.maps(decl) {
		for _, i := range t.Def.Base().Interfaces() {
			if impl == nil && i.Def == decl.Owner.Def && i.Substitute(t.Context()) == decl.Owner {
				impl = t.implicitImplementation(decl.On(i), true)
			}
		}
	}
	return impl
}

// mergedInterfaces returns the interfaces of t's definition that t's type arguments turn into i,
// as I<T> and I<U> both become I<int>. The first of them that t implements a method for wins.
func (t *Type) mergedInterfaces(i *Type) (merged []*Type) {
	if t.Def == t || i.Args == nil || t.Module.trusted {
		return nil
	}
	for _, open := range t.Def.Interfaces() {
		if open.Def == i.Def && open.Substitute(t.Context()) == i {
			merged = append(merged, open)
		}
	}
	return merged
}

// maps reports whether t or a base class has a method for decl.
func (t *Type) maps(decl *Method) bool {
	for ; t != nil; t = t.Base() {
		if t.implementation(decl, false) != nil {
			return true
		}
	}
	return false
}

// An override is a MethodImpl row with the name of the method that it overrides.
type override struct {
	metadata.MethodImpl
	name string
}

func (t *Type) explicitOverrides() []override {
	if list := t.overrides.Load(); list != nil {
		return *list
	}
	rows := t.Module.Image.MethodImpls(t.Token.RID())
	list := make([]override, 0, rows.Len())
	for rid := range rows.All() {
		row := t.Module.Image.MethodImpl(rid)
		list = append(list, override{row, t.Module.methodName(row.Declaration)})
	}
	return *publish(&t.overrides, &list)
}

func (t *Type) explicitImplementation(decl *Method, variant bool) *Method {
	m := t.Module
	for _, row := range t.explicitOverrides() {
		if row.name != decl.Name || m.declaringDefinition(row.Declaration) != decl.Owner.Def {
			continue
		}
		if other := m.loadMethod(row.Declaration, t.Context()); other.Token == decl.Token && other.Owner.standsFor(decl.Owner, variant) {
			body := m.loadMethod(row.Body, t.Context())
			if body.Owner.Def != t.Def {
				panic(t.loadError("the body of an explicit override belongs to another type"))
			}
			return body.On(t)
		}
	}
	return nil
}

// implicitImplementation matches decl, a method of an interface of t's
// definition, with a public virtual method by name and signature.
func (t *Type) implicitImplementation(decl *Method, listed bool) *Method {
	def, img := t.Def, t.Module.Image
	inherited := def.Base() != nil && def.Base().hasInterface(decl.Owner)
	if inherited && !listed {
		return nil
	}
	const mask, want = metadata.MethodVirtual | metadata.MethodStatic | metadata.MethodAccessMask, metadata.MethodVirtual | metadata.MethodPublic
	sig := decl.Owner.rawMethod(decl.Token.RID())
	for rid := range def.methodRows.All() {
		if img.MethodFlags(rid)&mask == want && img.MethodHasName(rid, decl.Name) && sameMethod(sig, def.rawMethod(rid)) {
			return t.method(rid)
		}
	}
	if inherited || def.Base() == nil {
		return nil
	}
	slots := def.Base().vtableOf().slots
	if index := def.findSlot(slots, decl.Name, sig, metadata.MethodPublic); index >= 0 {
		return t.methodAt(slots[index].decl)
	}
	return nil
}

// defaultImplementation returns the most specific of the bodies that t's
// interfaces have for decl. It is abstract if an interface has withdrawn them.
func (t *Type) defaultImplementation(decl *Method, variant bool) *Method {
	candidates := t.defaultCandidates(decl, variant)
	if len(candidates) == 0 {
		return nil
	}
	if len(candidates) > 1 && !variant {
		panic(errorf(AmbiguousImplementation,
			"Could not call method '%s' on interface '%s' with type '%s' from assembly '%s' because there are multiple incompatible interface methods overriding this method.",
			decl.Name, decl.Owner.FullName(), t.FullName(), t.Module.FullName()))
	}
	return candidates[0]
}

func (t *Type) defaultCandidates(decl *Method, variant bool) []*Method {
	interfaces := t.Interfaces()
	if t.Kind == Interface {
		interfaces = append([]*Type{t}, interfaces...)
	}
	var candidates []*Method
	for _, i := range interfaces {
		var m *Method
		if i.standsFor(decl.Owner, variant) && !decl.IsAbstract() {
			m = decl.On(i)
		} else if i.listsInterface(decl.Owner.Def) {
			m = i.explicitImplementation(decl, variant)
		}
		if m == nil || slices.ContainsFunc(candidates, func(other *Method) bool { return other.Owner.hasInterface(i) }) {
			continue
		}
		candidates = append(slices.DeleteFunc(candidates, func(other *Method) bool { return i.hasInterface(other.Owner) }), m)
	}
	return candidates
}
