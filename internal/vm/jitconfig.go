package vm

import (
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/tier"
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
	// FirstCall, if set, is told how many methods have been called so far, at each new one. It must not block.
	FirstCall func(count int)
	// ExactThrows gives each failed check its own IL offset, at the cost of larger code.
	ExactThrows bool
	// Redirect, if set, gives the method to call in place of the one that an instruction names.
	Redirect func(importer.CallSite) *types.Method
}

func (rt *Runtime) thresholds() tier.Thresholds {
	if rt.config.JIT.DeoptStress {
		return tier.Stress
	}
	return tier.Usual(int32(rt.haste()))
}

func (rt *Runtime) haste() int { return max(rt.config.JIT.Haste, 1) }
