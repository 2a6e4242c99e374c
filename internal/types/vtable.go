package types

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/metadata"
)

// A vtable assigns slots for a definition; its instances share it.
type vtable struct {
	slots []slot
	own   []int32 // the slot of each of the type's methods, or -1
}

type slot struct {
	name uint32    // a hash of decl's
	decl methodRef // the last method to take the slot by name and signature
	impl methodRef
	home int32 // impl's own slot, which differs after an explicit override
}

func hashName(name string) uint32 { return uint32(xxhash.Sum64String(name)) }

// A methodRef is a MethodDef row of the base class at some depth.
type methodRef struct {
	depth int32
	rid   uint32
}

func (t *Type) methodAt(ref methodRef) *Method { return t.Ancestor(int(ref.depth)).method(ref.rid) }

// NumVirtuals returns the number of slots in t's vtable.
func (t *Type) NumVirtuals() int { return len(t.vtableOf().slots) }

// Virtual returns the method in a slot of t's vtable. It may be abstract, or a generic definition.
func (t *Type) Virtual(slot int) *Method { return t.methodAt(t.vtableOf().slots[slot].impl) }

// Slot returns the vtable slot of a virtual instance method, or else -1. The
// methods of an interface are numbered within it.
func (m *Method) Slot() int {
	if !m.IsVirtual() || m.Token == 0 {
		return -1
	}
	return int(m.Owner.vtableOf().own[m.Index()])
}

// Replacement returns what a call of m without dispatch runs: m, unless an explicit override in its own class replaces it.
func (m *Method) Replacement() *Method {
	if m.Owner.Module.trusted || m.Owner.Kind == Interface || m.Slot() < 0 {
		return m
	}
	return m.Owner.Virtual(m.Slot()).Instantiate(m.Args...)
}

func (t *Type) vtableOf() *vtable {
	switch {
	case t.IsArray():
		return t.Base().vtableOf()
	case t.Def == nil:
		return &vtable{}
	}
	if v := t.vtable.Load(); v != nil {
		return v
	}
	return publish(&t.vtable, t.Def.newVtable())
}

func (t *Type) newVtable() *vtable {
	v := &vtable{own: make([]int32, t.methodRows.Len())}
	img, depth := t.Module.Image, int32(t.Depth())
	added := 0
	for rid := range t.methodRows.All() {
		if img.MethodFlags(rid)&(metadata.MethodVirtual|metadata.MethodStatic|metadata.MethodNewSlot) == metadata.MethodVirtual|metadata.MethodNewSlot {
			added++
		}
	}
	var inherited []slot
	if base := t.Base(); base != nil {
		inherited = base.vtableOf().slots
	}
	v.slots = append(make([]slot, 0, len(inherited)+added), inherited...)
	for rid := range t.methodRows.All() {
		index, flags := -1, img.MethodFlags(rid)
		if flags&(metadata.MethodVirtual|metadata.MethodStatic) == metadata.MethodVirtual {
			name := img.MethodName(rid)
			if flags&metadata.MethodNewSlot == 0 {
				index = t.overriddenSlot(inherited, name, rid)
			}
			if index < 0 {
				index, v.slots = len(v.slots), append(v.slots, slot{})
			}
			ref := methodRef{depth, rid}
			v.slots[index] = slot{hashName(name), ref, ref, int32(index)}
		}
		v.own[t.methodRows.Index(rid)] = int32(index)
	}
	if t.Kind != Interface {
		t.applyOverrides(v, inherited)
		v.followOverrides()
	}
	return v
}

// findSlot returns the slot whose method has a name, a signature and at least some
// access, preferring the most derived one, or -1. The slots are those of a base class.
func (t *Type) findSlot(slots []slot, name string, sig rawSignature, access metadata.MethodFlags) int {
	best, hash := -1, hashName(name)
	for i := range slots {
		s := &slots[i]
		if s.name != hash || best >= 0 && s.decl.depth < slots[best].decl.depth {
			continue
		}
		owner := t.Ancestor(int(s.decl.depth))
		img := owner.Module.Image
		if img.MethodFlags(s.decl.rid)&metadata.MethodAccessMask >= access && img.MethodHasName(s.decl.rid, name) && sameMethod(sig, owner.rawMethod(s.decl.rid)) {
			best = i
		}
	}
	return best
}

func (t *Type) overriddenSlot(inherited []slot, name string, rid uint32) int {
	index := t.findSlot(inherited, name, t.rawMethod(rid), metadata.MethodPrivateScope)
	if index < 0 || t.Module.trusted {
		return index
	}
	decl := t.methodAt(inherited[index].decl)
	if !t.mayOverride(decl) {
		panic(t.loadError("its method '%s' overrides one that it cannot access", name))
	}
	if decl.IsFinal() {
		panic(t.loadError("its method '%s' overrides a final method", name))
	}
	if reducesAccess(t.method(rid), decl) {
		panic(errorf(TypeLoad, "Derived method '%s' in type '%s' from assembly '%s' cannot reduce access.", name, t.FullName(), t.Module.FullName()))
	}
	return index
}

// mayOverride applies the flag that lets only those who can call a method override it.
func (t *Type) mayOverride(decl *Method) bool {
	return decl.Flags&metadata.MethodStrict == 0 || t.viewer().sees(decl.Owner.Module, decl.Owner.Token, decl.Flags&metadata.MethodAccessMask)
}

func reducesAccess(m, decl *Method) bool {
	access, before := m.Flags&metadata.MethodAccessMask, decl.Flags&metadata.MethodAccessMask
	if before == metadata.MethodFamOrAssem && m.Owner.Module != decl.Owner.Module {
		before = metadata.MethodFamily
	}
	return access < before || before == metadata.MethodAssembly && access == metadata.MethodFamily
}

// applyOverrides handles the explicit overrides of class methods. Those of
// interface methods are read when a call needs them.
func (t *Type) applyOverrides(v *vtable, inherited []slot) {
	m := t.Module
	var given map[int32]methodRef // by slot
	if !m.trusted {
		given = map[int32]methodRef{}
	}
	for rid := range m.Image.MethodImpls(t.Token.RID()).All() {
		row := m.Image.MethodImpl(rid)
		if m.trusted && row.Body.Table() == metadata.TableMethodDef && m.Image.MethodFlags(row.Body.RID())&metadata.MethodStatic != 0 {
			continue
		}
		if owner := m.declaringDefinition(row.Declaration); owner == nil || owner.Kind == Interface {
			continue
		}
		decl, body := m.loadMethod(row.Declaration, t.Context()), m.loadMethod(row.Body, t.Context())
		t.checkOverride(decl, body)
		slotOf := func(method *Method) int32 {
			if method.Owner.Def == t {
				return v.own[method.Index()]
			}
			return int32(method.Slot())
		}
		index, impl, home := slotOf(decl), methodRef{int32(body.Owner.Depth()), body.Token.RID()}, slotOf(body)
		if min(index, home) < 0 || int(max(index, home)) >= len(v.slots) {
			panic(t.loadError("its method '%s' is not one that can override '%s'", body.Name, decl.Name))
		}
		if other, ok := given[index]; ok && other != impl {
			panic(t.loadError("it overrides '%s.%s' more than once", decl.Owner.FullName(), decl.Name))
		} else if given != nil {
			given[index] = impl
		}
		v.slots[index].impl, v.slots[index].home = impl, home
		if int(index) >= len(inherited) {
			continue
		}
		// A covariant override also replaces the earlier ones, in their own slots.
		if replaced := inherited[index].impl; t.preservesOverrides(int(index), body) {
			for i := range inherited {
				if v.slots[i].impl == replaced {
					v.slots[i].impl, v.slots[i].home = impl, home
				}
			}
		}
	}
}

func (t *Type) preservesOverrides(index int, body *Method) bool {
	for c := t.Base(); !body.HasAttribute(compilerServices, "PreserveBaseOverridesAttribute"); c = c.Base() {
		if c == nil || index >= c.NumVirtuals() {
			return false
		}
		body = c.Virtual(index)
	}
	return true
}

// followOverrides makes a slot that was given to a method follow that method's own overrides.
func (v *vtable) followOverrides() {
	for range v.slots {
		stale := func(s slot) bool { return v.slots[s.home].impl != s.impl }
		if !slices.ContainsFunc(v.slots, stale) {
			return
		}
		for i, s := range v.slots {
			v.slots[i].impl, v.slots[i].home = v.slots[s.home].impl, v.slots[s.home].home
		}
	}
}

// declaringDefinition returns the definition that a method token is looked up in, or nil.
func (m *Module) declaringDefinition(tok metadata.Token) *Type {
	if tok.Table() == metadata.TableMethodDef {
		return m.typeDef(metadata.MakeToken(metadata.TableTypeDef, m.Image.MethodOwner(tok.RID())))
	}
	return m.definition(m.Image.MemberRef(tok.RID()).Parent)
}
