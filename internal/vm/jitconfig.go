package vm

import (
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/types"
)

// Mode says which tiers a runtime uses.
type Mode uint8

// The modes.
const (
	Tiered Mode = iota
	BaselineOnly
	OptimizedOnly
)

// JITConfig controls compilation.
type JITConfig struct {
	Mode Mode
	// Verify checks the compiler's work after each step.
	Verify bool
	// DeoptStress optimizes methods early and makes guesses that are bound to fail.
	DeoptStress bool
	// Foreground makes a thread wait for the optimizer, so that every run changes tiers at the same points.
	Foreground bool
	// Haste, if set, makes each call and turn of a loop count as so many, so that a short test goes through the tiers.
	Haste int
	// Lister, if set, gets the listings that it wants.
	Lister jit.Lister
	// Stats, if set, counts compilations and deoptimizations.
	Stats *jit.Stats
	// ExactThrows gives each failed check its own IL offset, at the cost of larger code.
	ExactThrows bool
	// Redirect, if set, gives the method to call in place of the one that an instruction names.
	Redirect func(importer.CallSite) *types.Method
}

// thresholds say when a method moves up.
type thresholds struct {
	// warmCalls give a method that has no loop a profile. One with a loop has it from the start.
	warmCalls int32
	// hotCalls more, or hotTurns of its loops, send it to the optimizer, which works in the background.
	hotCalls, hotTurns int32
	// A frame is replaced only if its method goes on looping for this many more
	// rounds of hotTurns, since the thread must wait for that compilation.
	patientRounds int32
}

func (rt *Runtime) thresholds() thresholds {
	if rt.config.JIT.DeoptStress {
		return thresholds{warmCalls: 1, hotCalls: 3, hotTurns: 10, patientRounds: 1}
	}
	haste := int32(rt.haste())
	return thresholds{warmCalls: max(30/haste, 1), hotCalls: max(1000/haste, 1), hotTurns: max(5000/haste, 1), patientRounds: 8}
}

func (rt *Runtime) haste() int { return max(rt.config.JIT.Haste, 1) }
