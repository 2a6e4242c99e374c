// Package backend states what the JIT asks of a processor's code generator.
package backend

import (
	"errors"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/intrinsic"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/types"
)

// A Compiler turns IR into machine code. It reuses its storage between methods, and serves one goroutine at a time.
type Compiler interface {
	// Compile makes code for f, every block of which must be reachable from an entry. It redirects any uses of aliases in f.
	Compile(f *ir.Func, opts Options) (*codeinfo.Code, error)
	// Lower turns the operations that need it into the target's own, and reports whether there were any. Compile does so too.
	Lower(f *ir.Func) bool
	// Expansion returns the code for a static method of an instruction set, or nil if the processor lacks the set.
	Expansion(m *types.Method) intrinsic.Expansion
}

// Options qualify one compilation.
type Options struct {
	// Verify runs the register allocator's checker.
	Verify bool
	// ExactThrows gives each failed check its own IL offset, at the cost of larger code.
	ExactThrows bool
	// ExactSpans says where every instruction came from, and not only those that a stack walk can meet.
	ExactSpans bool
	// Listing, if set, is filled in.
	Listing *listing.Method
}

// MaxFrameBytes keeps every frame offset far from overflow. No stack is as large.
const MaxFrameBytes = 1 << 30

// ErrFrameSize refuses a function whose frame would pass that size.
var ErrFrameSize = errors.New("its frame is larger than 1 GiB")
