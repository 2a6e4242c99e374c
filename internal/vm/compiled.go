package vm

import (
	"sync/atomic"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// compiled is a method's code at its place in memory.
type compiled struct {
	*codeinfo.Code

	start    native.Addr
	method   *method
	tier     jit.Tier
	instance bool // it is a copy of a template's
	draft    bool // it was optimized in a hurry
	// assumptions must hold for as long as calls can enter the code.
	assumptions *types.Assumptions
	// continuations holds, by safepoint, the code that takes over this code's frames.
	continuations memo[int32, *continuation]
	recompiled    lazy[[]codeinfo.FrameState] // the States, which packed tables lack
	kibibytes     int32                       // rounded up
	trapped       atomic.Int32                // how often its traps have been reached
	refuted       atomic.Bool                 // it has been given up for that
}

// placed is what the code map has of a method's code. Most baseline code is never on a stack that
// is walked. Until it is, it has no other record than this, and its packed tables lie after it.
type placed struct {
	method     *method
	code       *compiled
	tableBytes int32
	instance   bool
}

// codeAt returns the code that holds the byte before pc, or nil.
func (g *Guest) codeAt(pc native.Addr) *compiled {
	if found := g.codeMap.Find(pc); found.code != nil || found.method == nil {
		return found.code
	}
	return g.codeMap.Update(pc, func(p *placed, start, end native.Addr) {
		if p.code == nil {
			tables := codeinfo.Packed(end.Bytes(int(p.tableBytes))).Unpack(p.method.Method)
			p.code = &compiled{Code: tables, start: start, method: p.method, instance: p.instance, kibibytes: kibibytesOf(int(end - start))}
		}
	}).code
}

func kibibytesOf(bytes int) int32 { return int32(bytes>>10) + 1 }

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
