package vm

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// compiled is a method's code at its place in memory.
type compiled struct {
	// Code is nil while its tables are packed. codeAt unpacks them.
	*codeinfo.Code
	packed    codeinfo.Packed
	unpacking sync.Once

	start  native.Addr
	method *method
	tier   jit.Tier
	// assumptions must hold for as long as calls can enter the code.
	assumptions *types.Assumptions
	// continuations holds, by safepoint, the code that takes over this code's frames.
	continuations memo[int32, *continuation]
	recompiled    lazy[[]codeinfo.FrameState] // the States, which packed tables lack
	refuted       atomic.Bool                 // one of its traps has been reached
}

// codeAt returns the code that holds the byte before pc, or nil.
func (g *Guest) codeAt(pc native.Addr) *compiled {
	c := g.codeMap.Find(pc)
	if c != nil && c.packed != nil {
		c.unpacking.Do(func() { c.Code = c.packed.Unpack(c.method.Method) })
	}
	return c
}

// recordBytes returns about what Go's heap holds for some code, with the counter and profile that lead to it.
func recordBytes(c *codeinfo.Code) int {
	const fixed = 512
	stackMaps := sliceBytes(c.Roots) + sliceBytes(c.Safepoints) + sliceBytes(c.Live)
	return fixed + stackMaps + sliceBytes(c.Spans) + sliceBytes(c.Clauses) + sliceBytes(c.Scopes) + stateBytes(c.States)
}

func stateBytes(states []codeinfo.FrameState) int {
	total := sliceBytes(states)
	for _, state := range states {
		total += 2 * sliceBytes(state.Pieces) // the importer keeps as much again
	}
	return total
}

func sliceBytes[T any](list []T) int { return len(native.BytesOfSlice(list)) }
