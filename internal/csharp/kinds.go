package csharp

import (
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// Collections is the namespace of List<T>.
const Collections = "System.Collections.Generic"

// Implemented returns the instance of a generic interface of the core library that t is or implements, or nil.
func Implemented(t *types.Type, namespace, name string) *types.Type {
	if t.IsCore(namespace, name) {
		return t
	}
	if t.Def == nil && !t.IsArray() {
		return nil
	}
	for _, face := range slices.Backward(t.Interfaces()) {
		if face.IsCore(namespace, name) {
			return face
		}
	}
	return nil
}

// IsMemory reports whether t is a Memory or a ReadOnlyMemory.
func IsMemory(t *types.Type) bool {
	return t.IsCore("System", "Memory`1") || t.IsCore("System", "ReadOnlyMemory`1")
}

// Element returns the type of what a foreach over t gives, or nil. A string counts as no sequence.
func Element(t *types.Type) *types.Type {
	known := &t.Loader().Known
	switch {
	case t.Kind == types.Vector:
		return t.Elem
	case t.IsSpan() || IsMemory(t):
		return t.Args[0]
	case t == known.String:
		return nil
	}
	if face := Implemented(t, Collections, "IEnumerable`1"); face != nil {
		return face.Args[0]
	}
	if Implemented(t, "System.Collections", "IEnumerable") != nil {
		return known.Object
	}
	return nil
}

// AsyncElement is Element for an await foreach.
func AsyncElement(t *types.Type) *types.Type {
	if face := Implemented(t, Collections, "IAsyncEnumerable`1"); face != nil {
		return face.Args[0]
	}
	return nil
}

// IsPair reports whether t is a KeyValuePair.
func IsPair(t *types.Type) bool { return t.IsCore(Collections, "KeyValuePair`2") }

// IsFrameworkCollection reports whether t is a mere container, with no meaning of its own:
// an array, a collection of System.Collections, or what C# makes for a collection expression.
func IsFrameworkCollection(t *types.Type) bool {
	ours := t.Kind == types.Vector || t.IsSpan() || IsMemory(t) || strings.HasPrefix(t.Name, "<>z__ReadOnly")
	for outer := t.Def; outer != nil; outer = outer.Enclosing() {
		ours = ours || strings.HasPrefix(outer.Namespace, "System.Collections")
	}
	return ours && Element(t) != nil
}

// IsTask reports whether t is a Task or a ValueTask, with a result or not.
func IsTask(t *types.Type) bool {
	is := func(name string) bool { return t.IsCore("System.Threading.Tasks", name) }
	return slices.ContainsFunc([]string{"Task", "Task`1", "ValueTask", "ValueTask`1"}, is)
}

// Awaited returns what is left of a result of the type t once any task has been awaited. It may be void.
func Awaited(t *types.Type) *types.Type {
	switch {
	case !IsTask(t):
		return t
	case len(t.Args) == 0:
		return t.Loader().Known.Void
	}
	return t.Args[0]
}

// IsToken reports whether t is CancellationToken.
func IsToken(t *types.Type) bool { return t.IsCore("System.Threading", "CancellationToken") }

// IsTuple reports whether t is a ValueTuple or a Tuple that has items.
func IsTuple(t *types.Type) bool {
	name, _, generic := strings.Cut(t.Name, "`")
	return generic && (name == "ValueTuple" || name == "Tuple") && t.IsCore("System", t.Name)
}

// MaxTupleArgs is how many type arguments a tuple can have. The last is then a tuple of the rest.
const MaxTupleArgs = 8

// TupleItems lists the types of a tuple's items, those of its rest too.
func TupleItems(t *types.Type) []*types.Type {
	if last := len(t.Args) - 1; len(t.Args) == MaxTupleArgs && IsTuple(t.Args[last]) {
		return slices.Concat(t.Args[:last], TupleItems(t.Args[last]))
	}
	return t.Args
}

// IsConstructible reports whether an object of the type t can come from a constructor and be held in a variable.
func IsConstructible(t *types.Type) bool {
	known := &t.Loader().Known
	return (t.Kind == types.Class || t.Kind == types.Struct) && !t.IsAbstract() && !t.IsDelegate() &&
		!t.IsByRefLike() && t != known.String && t != known.Void
}

// MayBeDerived reports whether a variable of the type t is meant to hold objects of other
// classes. Few classes are sealed, so it goes by whether a loaded assembly derives from it.
func MayBeDerived(t *types.Type) bool {
	if t.Def == nil || t.IsSealed() {
		return false
	}
	if t.IsAbstract() || len(t.Args) > 0 && Element(t) == nil {
		return true
	}
	return slices.ContainsFunc(t.Loader().Modules(), func(m *types.Module) bool { return derivesFrom(m, t) })
}

// derivesFrom goes by the names in other assemblies, and so loads nothing.
func derivesFrom(m *types.Module, t *types.Type) bool {
	img := m.Image
	if m != t.Module && img.IsDynamic() {
		return false
	}
	for rid := range img.AllRows(metadata.TableTypeDef).All() {
		base := img.TypeDef(rid).Extends
		if m == t.Module && base == t.Token {
			return true
		}
		if base.Table() != metadata.TableTypeRef || !img.Valid(base) {
			continue
		}
		if ref := img.TypeRef(base.RID()); ref.Name == t.Name && ref.Namespace == t.Namespace {
			return true
		}
	}
	return false
}
