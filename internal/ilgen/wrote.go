package ilgen

import "github.com/ilk/ilk/internal/types"

// Wrote reports whether a body came from a Builder.
func Wrote(body *types.Body) bool {
	_, ok := body.Tokens.(operands)
	return ok
}
