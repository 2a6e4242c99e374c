package reflection

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// A viewer is the place from which access is checked. Its type may be nil.
type viewer struct {
	module *types.Module
	within *types.Type
}

func (v viewer) seesType(t *types.Type) bool {
	access := [...]metadata.MethodFlags{
		metadata.TypeNotPublic: metadata.MethodAssembly, metadata.TypePublic: metadata.MethodPublic,
		metadata.TypeNestedPublic: metadata.MethodPublic, metadata.TypeNestedPrivate: metadata.MethodPrivate,
		metadata.TypeNestedFamily: metadata.MethodFamily, metadata.TypeNestedAssembly: metadata.MethodAssembly,
		metadata.TypeNestedFamAndAssem: metadata.MethodFamAndAssem, metadata.TypeNestedFamOrAssem: metadata.MethodFamOrAssem,
	}
	path := nesting(t)
	for i, inner := range path {
		if !v.sees(path[min(i+1, len(path)-1)], access[inner.Flags&metadata.TypeVisibilityMask]) {
			return false
		}
	}
	return true
}

// sees reports whether a member of owner with some access can be used.
func (v viewer) sees(owner *types.Type, access metadata.MethodFlags) bool {
	if access == metadata.MethodPublic {
		return true
	}
	path := nesting(v.within)
	family := slices.ContainsFunc(path, func(t *types.Type) bool { return t.AncestorOf(owner.Def) != nil })
	assembly := owner.Module.SharesInternals(v.module)
	switch access {
	case metadata.MethodFamily:
		return family
	case metadata.MethodAssembly:
		return assembly
	case metadata.MethodFamAndAssem:
		return family && assembly
	case metadata.MethodFamOrAssem:
		return family || assembly
	}
	return slices.Contains(path, owner.Def)
}

// nesting returns t's definition, if it has one, and the types that enclose it.
func nesting(t *types.Type) (path []*types.Type) {
	if t == nil {
		return nil
	}
	for t = t.Def; t != nil && !slices.Contains(path, t); t = t.Enclosing() {
		path = append(path, t)
	}
	return path
}

func isVisible(t *types.Type) bool {
	parts := t.Args
	switch {
	case t.IsVariable():
		return true
	case t.Elem != nil:
		return isVisible(t.Elem)
	case t.Sig != nil:
		parts = append([]*types.Type{t.Sig.Result}, t.Sig.Params...)
	}
	for _, inner := range nesting(t) {
		if visibility := inner.Flags & metadata.TypeVisibilityMask; visibility != metadata.TypePublic && visibility != metadata.TypeNestedPublic {
			return false
		}
	}
	return !slices.ContainsFunc(parts, func(part *types.Type) bool { return !isVisible(part) })
}
