// Package amd64 is the back end for x86-64-v3. It lays out the frame, selects
// machine instructions for the IR, has their registers allocated, and emits
// them with the records that the runtime needs.
package amd64

import (
	"fmt"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/amd64/lower"
	"github.com/ilk/ilk/internal/jit/amd64/x86"
	"github.com/ilk/ilk/internal/jit/backend"
	"github.com/ilk/ilk/internal/jit/intrinsic"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/regalloc"
	"github.com/ilk/ilk/internal/types"
)

// Compiler holds storage that is reused between methods. The zero value is
// ready. It must not be copied, or used by two goroutines at once.
type Compiler struct {
	unit      unit
	selector  selector
	allocator regalloc.Allocator
	emitter   emitter
}

// A unit is the method being compiled, as selection hands it to emission.
// Machine instructions hold no pointers, so they index these tables.
type unit struct {
	// loopFrame is what the states of a baseline method's loops share, if that is only slots. It is recorded once.
	loopFrame *ir.Frame

	fn      *ir.Func
	mir     mir.Func      // its blocks are in the order of fn.Blocks
	blockOf []mir.BlockID // by IR block ID
	frame   frame

	values    []*ir.Value // calls, states, and whatever names a symbol
	constants []constant
	literals  []literal
	transfers []transfer
	cases     []int32 // for each case of each switch, which of the block's edges it takes
}

// A refusal is the panic value for a method that the back end cannot compile.
type refusal struct{ error }

func refuse(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }

// Compile makes machine code for f, every block of which must be reachable
// from an entry. It redirects any uses of aliases in f.
func (c *Compiler) Compile(f *ir.Func, opts backend.Options) (code *codeinfo.Code, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			err = r.error
		default:
			panic(r)
		}
	}()
	c.Lower(f)
	c.selector.run(&c.unit, f)
	allocation := c.allocator.Run(&c.unit.mir)
	if opts.Verify {
		if err := regalloc.Check(&c.unit.mir, allocation); err != nil {
			return nil, fmt.Errorf("register allocation: %w", err)
		}
	}
	c.unit.frame.addSpillArea(f, allocation.SpillBytes)
	c.emitter.exactThrows, c.emitter.exactSpans = opts.ExactThrows, opts.ExactSpans
	code = c.emitter.run(&c.unit, allocation, opts.Listing != nil)
	if opts.Listing != nil {
		c.list(opts.Listing, code)
	}
	return code, nil
}

// Lower implements backend.Compiler.
func (*Compiler) Lower(f *ir.Func) bool { return lower.Func(f) }

// Expansion implements backend.Compiler.
func (*Compiler) Expansion(m *types.Method) intrinsic.Expansion { return x86.Expansion(m) }

func (u *unit) reset(f *ir.Func) {
	u.fn = f
	u.mir.Reset(Target(), f.Optimized)
	u.values, u.constants, u.literals = append(u.values[:0], nil), u.constants[:0], u.literals[:0]
	u.transfers, u.cases = u.transfers[:0], u.cases[:0]
}

// remember returns an index in u.values for v. It is never zero.
func (u *unit) remember(v *ir.Value) int32 {
	u.values = append(u.values, v)
	return int32(len(u.values) - 1)
}
