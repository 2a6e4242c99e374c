package ilfuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/vm"
)

// A Mode is a way to run a program.
type Mode struct {
	Name string
	// Verify turns on the IR verifier, the allocation checker and the heap verifier.
	Verify bool
}

// The modes that need telling apart.
const (
	baselineMode = "baseline"
	dotnetMode   = "dotnet"
)

const (
	// haste lets a method be optimized after 41 calls or 200 turns, and have its frame replaced after 1,800.
	haste = 25
	// edenBytes brings frequent collections to code that allocates inline, which code under --gc-stress never does.
	edenBytes = 8 << 10
)

var tiers = map[string]vm.JITConfig{
	baselineMode: {Mode: vm.BaselineOnly},
	"opt":        {Mode: vm.OptimizedOnly},
	"tiered":     {Haste: haste, Foreground: true},
	"deopt":      {DeoptStress: true},
}

// config returns the settings of a mode of ilk's: a tier's name, with "gc-" before it for --gc-stress, or "cycle-" for --gc-cycle.
func (m Mode) config() (jit vm.JITConfig, gc heap.Config, ok bool) {
	tier, stress := strings.CutPrefix(m.Name, "gc-")
	tier, gc.Restless = strings.CutPrefix(tier, "cycle-")
	jit, ok = tiers[tier]
	jit.Verify, gc.Verify, gc.Stress = m.Verify, m.Verify, stress
	// The reference seldom collects, and so does not share the collector's faults.
	if m.Name != baselineMode {
		gc.EdenBytes = edenBytes
	}
	return jit, gc, ok
}

// brief reports whether the mode is a stress mode, in which a program runs only its first round.
func (m Mode) brief() bool {
	jit, gc, _ := m.config()
	return jit.DeoptStress || gc.Stress && jit.Haste == 0
}

// DefaultModes runs every program in each tier, under --deopt-stress and under --gc-stress, and half of them under --gc-cycle. It needs only ilk.
const DefaultModes = "cycle-opt,tiered,gc-deopt | opt,tiered,deopt,gc-opt | opt,cycle-tiered,gc-deopt | opt,tiered,deopt,gc-baseline"

// A Plan says in which modes each program runs.
type Plan struct {
	lists [][]string
	// VerifyEvery is the distance between the seeds that run with the checkers on. Zero means that none does.
	VerifyEvery uint64
}

// ParsePlan reads text like DefaultModes: lists of modes, with which the seeds take turns.
func ParsePlan(text string) (p Plan, err error) {
	for list := range strings.SplitSeq(text, "|") {
		var names []string
		for name := range strings.SplitSeq(list, ",") {
			name = strings.TrimSpace(name)
			if _, _, ok := (Mode{Name: name}).config(); !ok && name != dotnetMode {
				return p, fmt.Errorf("no mode is named %q; there are dotnet, and baseline, opt, tiered and deopt with or without gc- or cycle- in front", name)
			}
			names = append(names, name)
		}
		p.lists = append(p.lists, names)
	}
	return p, nil
}

// Modes returns the modes for a seed.
func (p Plan) Modes(seed uint64) []Mode {
	turn, verify := seed, false
	if p.VerifyEvery != 0 {
		// The checkers must not always meet the same list.
		turn, verify = seed/p.VerifyEvery, seed%p.VerifyEvery == 0
	}
	return modesOf(p.lists[turn%uint64(len(p.lists))], verify)
}

// All returns every mode that the plan names, with the checkers on unless they never are.
func (p Plan) All() []Mode {
	return modesOf(slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.lists...)))), p.VerifyEvery != 0)
}

func modesOf(names []string, verify bool) (modes []Mode) {
	for _, name := range names {
		modes = append(modes, Mode{name, verify})
	}
	return modes
}
