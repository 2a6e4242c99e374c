package ilk

import (
	"fmt"
	"iter"
	"slices"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// noFit is the cost of a conversion that there is not.
const noFit = 1 << 20

// overloads yields the public methods with a name, in groups of which the first
// that has a fit wins. As in C#, that is class by class towards the base, and an
// override counts where it was first declared. Generic interfaces and then the others follow.
func overloads(class *types.Type, name string, static bool) iter.Seq[[]*types.Method] {
	declaredBy := func(owner *types.Type) (list []*types.Method) {
		for _, m := range owner.Methods() {
			if m.Name == name && m.IsStatic() == static && m.Flags&metadata.MethodAccessMask == metadata.MethodPublic {
				list = append(list, m)
			}
		}
		return list
	}
	return func(yield func([]*types.Method) bool) {
		var overrides, generic, plain []*types.Method
		for owner := class; owner != nil; owner = owner.Base() {
			var introduced []*types.Method
			for _, m := range declaredBy(owner) {
				if !static && m.IsVirtual() && m.Flags&metadata.MethodNewSlot == 0 {
					overrides = append(overrides, m)
				} else {
					introduced = append(introduced, m)
				}
			}
			if !yield(introduced) || name == ".ctor" {
				return
			}
		}
		// IL may leave out newslot from a method that overrides nothing.
		if static || !yield(overrides) {
			return
		}
		for _, face := range class.Interfaces() {
			for _, m := range declaredBy(face) {
				// IList<T> and IReadOnlyList<T>, for one, declare the same methods.
				same := func(other *types.Method) bool {
					return other.Sig().Result == m.Sig().Result && slices.Equal(other.Sig().Params, m.Sig().Params)
				}
				if len(face.Args) == 0 {
					plain = append(plain, m)
				} else if !slices.ContainsFunc(generic, same) {
					generic = append(generic, m)
				}
			}
		}
		_ = yield(generic) && yield(plain)
	}
}

// bestOverload returns the method of least cost.
func bestOverload(class *types.Type, name string, static bool, cost func(*types.Method) int) (*types.Method, error) {
	var named, best []*types.Method
	least := noFit - 1
	for group := range overloads(class, name, static) {
		named = append(named, group...)
		for _, m := range group {
			if m.IsOpen() || static && m.IsAbstract() || m.Sig().Result.Kind == types.ByRef || m.Sig().Result.IsByRefLike() {
				continue
			}
			if c := cost(m); c < least {
				least, best = c, []*types.Method{m}
			} else if c == least {
				best = append(best, m)
			}
		}
		if best != nil {
			break
		}
	}
	switch {
	case named == nil && static:
		return nil, fmt.Errorf("%s has no public static method %s", class, name)
	case named == nil:
		return nil, fmt.Errorf("%s has no public instance method %s", class, name)
	case best == nil:
		return nil, fmt.Errorf("none of %v will do", named)
	case len(best) > 1:
		return nil, fmt.Errorf("each of %v will do equally well", best)
	}
	return best[0], nil
}
