package types

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

const (
	// MaxDepth is the longest chain of base classes or of base interfaces.
	MaxDepth = 1024
	// MaxInterfaces is how many interfaces a type can have, inherited ones included.
	MaxInterfaces = 4096
)

// Base returns the class that t derives from. It is nil for System.Object,
// interfaces, pointers and type parameters.
func (t *Type) Base() *Type {
	if t.depth.Load() == 0 {
		t.loadBase(0)
	}
	return t.base.Load()
}

// Depth returns the number of t's base classes.
func (t *Type) Depth() int {
	if t.depth.Load() == 0 {
		t.loadBase(0)
	}
	return int(t.depth.Load()) - 1
}

func (t *Type) loadBase(level int) {
	var base *Type
	switch known := &t.Loader().Known; {
	case t.IsArray():
		base = known.Array
	case t.Def == nil, t.Kind == Interface:
	case !t.extends.IsNil():
		if t.Def != t && t.Def.depth.Load() == 0 {
			t.Def.loadBase(level)
		}
		if def := t.Module.definition(t.extends); def != nil && def.IsValueType() {
			t.checkBase(def) // like CoreCLR, before its type arguments
		}
		base = t.Module.load(t.extends, t.Context())
		t.checkBase(base)
	case t != known.Object && t.Token.RID() != 1:
		panic(t.loadError("the parent does not exist"))
	}
	depth := int32(1)
	if base != nil {
		if level < MaxDepth && base.depth.Load() == 0 {
			base.loadBase(level + 1)
		}
		if depth = base.depth.Load() + 1; depth == 1 || depth > MaxDepth {
			panic(t.loadError("its base classes form a cycle or are more than %d deep", MaxDepth))
		}
	}
	t.base.Store(base)
	t.depth.Store(depth)
}

func (t *Type) checkBase(base *Type) {
	switch {
	case base.Kind == Interface:
		panic(t.loadError("it attempts to extend an interface"))
	case base.IsSealed():
		panic(t.loadError("the parent type is sealed"))
	case base.Kind != Class, base == t.Loader().Known.Array, base.IsCore("System", "Delegate") && t.Module != base.Module:
		panic(t.loadError("it cannot derive from '%s'", base.FullName()))
	}
}

// Ancestor returns t or the base class of t that has the given depth.
func (t *Type) Ancestor(depth int) *Type {
	for range t.Depth() - depth {
		t = t.Base()
	}
	return t
}

// AncestorOf returns t or the base class of t whose definition is def, or nil.
func (t *Type) AncestorOf(def *Type) *Type {
	for t != nil && t.Def != def {
		t = t.Base()
	}
	return t
}

func (t *Type) interfaceRows() metadata.Range {
	if t.Def == nil {
		return metadata.Range{}
	}
	return t.Module.Image.InterfaceImpls(t.Token.RID())
}

// Interfaces returns every interface that t implements, the inherited ones first.
func (t *Type) Interfaces() []*Type {
	if list := t.interfaces.Load(); list != nil {
		return *list
	}
	var list []*Type
	if base := t.Base(); base != nil {
		list = slices.Clip(base.Interfaces())
	}
	add := func(more ...*Type) {
		for _, i := range more {
			if !slices.Contains(list, i) {
				list = append(list, i)
			}
		}
	}
	if t.Kind == Vector {
		add(t.vectorInterfaces()...)
	}
	t.definitionsOfInterfaces(0) // rejects cycles
	for rid := range t.interfaceRows().All() {
		i := t.Module.load(t.Module.Image.InterfaceImpl(rid).Interface, t.Context())
		add(i)
		if add(i.Interfaces()...); len(list) > MaxInterfaces {
			panic(t.loadError("it has more than %d interfaces", MaxInterfaces))
		}
	}
	return *publish(&t.interfaces, &list)
}

// vectorInterfaceNames are the generic interfaces that T[] has without metadata.
var vectorInterfaceNames = [...]string{"IList`1", "ICollection`1", "IEnumerable`1", "IReadOnlyList`1", "IReadOnlyCollection`1"}

const genericCollections = "System.Collections.Generic"

func (t *Type) isVectorInterface() bool {
	return t.Namespace == genericCollections && t.Module == t.Loader().Core && slices.Contains(vectorInterfaceNames[:], t.Name)
}

func (t *Type) vectorInterfaces() []*Type {
	if t.Elem.Kind == Pointer || t.Elem.Kind == FuncPtr {
		return nil
	}
	var list []*Type
	for _, name := range vectorInterfaceNames {
		if def := t.Loader().Core.FindType(genericCollections, name); def != nil {
			list = append(list, def.Instantiate(t.Elem))
		}
	}
	return list
}

// definitionsOfInterfaces returns the definitions of the interfaces that t
// lists and of their bases, but not those of its base class. It lets a search
// instantiate only the interfaces that matter: a number type has dozens.
func (t *Type) definitionsOfInterfaces(level int) []*Type {
	if list := t.interfaceDefs.Load(); list != nil {
		return *list
	}
	if level > MaxDepth {
		panic(t.loadError("its base interfaces form a cycle or are more than %d deep", MaxDepth))
	}
	rows := t.interfaceRows()
	list := make([]*Type, 0, rows.Len())
	for rid := range rows.All() {
		def := t.Module.definition(t.Module.Image.InterfaceImpl(rid).Interface)
		if def == nil || def.Kind != Interface {
			if def != nil && !def.IsValueType() { // CoreCLR reports a class's bad type arguments first
				t.Module.load(t.Module.Image.InterfaceImpl(rid).Interface, t.Context())
			}
			panic(t.loadError("it attempts to implement a class as an interface"))
		}
		if slices.Contains(list, def) {
			continue
		}
		list = append(list, def)
		for _, base := range def.definitionsOfInterfaces(level + 1) {
			if !slices.Contains(list, base) {
				list = append(list, base)
			}
		}
	}
	return *publish(&t.interfaceDefs, &list)
}

func (t *Type) listsInterface(def *Type) bool {
	return slices.Contains(t.definitionsOfInterfaces(0), def)
}

// anyInterface reports whether match accepts an instance of def that t lists,
// directly or through another interface. It ignores t's base class.
func (t *Type) anyInterface(def *Type, match func(i *Type, direct bool) bool) bool {
	if !t.listsInterface(def) {
		return false
	}
	rows, img := t.interfaceRows(), t.Module.Image
	for rid := range rows.All() {
		if tok := img.InterfaceImpl(rid).Interface; t.Module.definition(tok) == def && match(t.Module.load(tok, t.Context()), true) {
			return true
		}
	}
	for rid := range rows.All() {
		if tok := img.InterfaceImpl(rid).Interface; t.Module.definition(tok).listsInterface(def) {
			for _, i := range t.Module.load(tok, t.Context()).Interfaces() {
				if i.Def == def && match(i, false) {
					return true
				}
			}
		}
	}
	return false
}

// hasInterface reports whether t or a base class lists exactly the interface i.
func (t *Type) hasInterface(i *Type) bool {
	for ; t != nil; t = t.Base() {
		if t.anyInterface(i.Def, func(other *Type, _ bool) bool { return other == i }) {
			return true
		}
	}
	return false
}
