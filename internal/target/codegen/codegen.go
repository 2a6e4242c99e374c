// Package codegen names the target's back end. It is apart from package target,
// which the type loader and the compiler's own packages import.
package codegen

import (
	"github.com/ilk/ilk/internal/jit/amd64"
	"github.com/ilk/ilk/internal/jit/backend"
)

// New returns a back end for the target.
func New() backend.Compiler { return new(amd64.Compiler) }
