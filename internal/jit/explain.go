package jit

import (
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/listing"
)

// Explainer collects what the optimizing tier made of methods. Compilations may call it concurrently.
type Explainer interface {
	// Wants is given the method and all that was inlined into it.
	Wants([]codeinfo.Scope) bool
	// WantsListings says whether to make those too, which costs more than the remarks do.
	WantsListings() bool
	Add(*codeinfo.Code, Explanation)
}

// An Explanation goes with one compilation.
type Explanation struct {
	Remarks []codeinfo.Remark
	Listing *listing.Method
}
