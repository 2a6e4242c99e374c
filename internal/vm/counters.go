package vm

import (
	"time"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/tier"
	"github.com/ilk/ilk/internal/types"
)

// countValue writes the helper that enters a value in a histogram.
func countValue(_ *Guest, b *ilgen.Builder) {
	for range profile.Tracked {
		b.Emit(`ldarg.1; ldind.i; ldarg.0; beq count
			ldarg.1; ldind.i; brfalse claim
			ldarg.1; ldc.i4 $; add; starg 1`, profile.SeenBytes)
	}
	b.Emit(`ldarg.1; ldc.i4 $; add; starg 1; br count
		claim: ldarg.1; ldarg.0; stind.i
		count: ldarg.1; ldc.i4 $; add; dup; ldind.i4; ldc.i4.1; add; stind.i4; ret`,
		profile.OthersOffset-profile.Tracked*profile.SeenBytes-profile.CountOffset, profile.CountOffset)
}

// Counter returns a new countdown for m's baseline code, or nil if there is no other tier.
func (rt *Runtime) Counter(m *types.Method, loops bool) *codeinfo.Symbol {
	if rt.config.JIT.Mode != Tiered {
		return nil
	}
	return &codeinfo.Symbol{Kind: codeinfo.SymbolCounter, Addr: rt.Countdown(m, loops), Of: codeinfo.Countdown{Method: m, Loops: loops}}
}

// Countdown is Counter for a caller that wants only the address.
func (rt *Runtime) Countdown(m *types.Method, loops bool) native.Addr {
	state, at := rt.method(m), m.Unit.Alloc(len(native.BytesOf(&tier.Counter{})), 4)
	c := native.At[tier.Counter](at)
	c.Method = int32(m.ID)
	state.heat.Start(c, loops, state.profile() != nil, rt.thresholds())
	return at
}

// A loop that takes longer than slowRound to run its counter out spends its time in the methods
// that it calls. It loses less by going on in baseline code than by waiting for the optimizer.
const slowRound = 500 * time.Microsecond

// Optimizing a method whose baseline code is larger than this would keep hot ones waiting for milliseconds.
const largeKiB = 2

func (t *Thread) counterRanOut(a *activation, at native.Addr) {
	c := native.At[tier.Counter](at)
	rt, m := t.runtime, t.method(t.Loader.MethodByID(int(c.Method)))
	next := m.heat.RanOut(c, rt.thresholds())
	if next.Optimize && t.codeAt(a.registers.PC()).kibibytes > largeKiB && m.heat.PutOffIfCalledOnce(rt.thresholds()) {
		next.Optimize = false
	}
	// Under stress even a short program should get to run the code.
	wait := rt.config.JIT.Foreground || rt.config.JIT.DeoptStress
	switch {
	case next.AddProbes && wait:
		t.Blocking(func() { rt.addProbes(m) })
	case next.AddProbes:
		rt.queue.AddProbes(m.Unit, func() { rt.addProbes(m) })
	case next.Optimize && wait:
		t.Blocking(func() { rt.optimize(m) })
	case next.Optimize:
		rt.queue.Optimize(m.Unit, &m.heat, rt.thresholds(), func() { rt.optimize(m) })
	}
	if next.FinishProbes {
		rt.giveUpIfTrapped(m)
		t.Blocking(rt.queue.FinishProbes)
	}
	mayGoOn := !wait && time.Since(t.lastCount) > slowRound
	if next.ReplaceFrame && (!mayGoOn || !t.prepareFrame(a)) && !t.replaceFrame(a, jit.Optimized) {
		c.Stop()
	}
	t.lastCount = time.Now()
}
