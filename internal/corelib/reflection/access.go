package reflection

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// nesting returns t's definition, if it has one, and the types that enclose it.
func nesting(t *types.Type) (path []*types.Type) {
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
