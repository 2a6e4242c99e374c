package vm

import (
	"math"
	"sync/atomic"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

type tiering struct {
	counters memo[native.Addr, *counter]
}

type counter struct {
	method *method
	at     native.Addr
	loops  bool
	// warm is set for calls of code that already keeps all the counts it will.
	warm atomic.Bool
	// rounds counts how often a loop counter has run out while the method's calls counter stood at callsLeft.
	rounds, callsLeft atomic.Int32
}

// countValue writes the helper that enters a value in a histogram.
func countValue(_ *Runtime, b *ilgen.Builder) {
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
	c := &counter{method: rt.method(m), at: rt.data.Alloc(4, 4), loops: loops}
	switch limits := rt.thresholds(); {
	case loops:
		c.set(limits.hotTurns)
	case c.method.profile.Load() != nil:
		c.warm.Store(true)
		c.set(limits.hotCalls)
	default:
		c.set(limits.warmCalls)
	}
	if !loops {
		c.method.calls.Store(c)
	}
	rt.tiers.counters.get(c.at, func() *counter { return c })
	return &codeinfo.Symbol{Kind: codeinfo.SymbolCounter, Addr: c.at, Of: m}
}

func (c *counter) set(count int32) { *native.At[int32](c.at) = count }

// roundsInOneCall counts another round. Short loops that are called often need no frame replaced.
func (c *counter) roundsInOneCall() int32 {
	if left := *native.At[int32](c.method.calls.Load().at); c.callsLeft.Swap(left) != left {
		c.rounds.Store(0)
	}
	return c.rounds.Add(1)
}

func (t *Thread) counterRanOut(a *activation, at native.Addr) {
	c, _ := t.tiers.counters.find(at)
	switch limits := t.thresholds(); {
	case c.loops:
		t.optimizeLater(c.method)
		if c.set(limits.hotTurns); c.roundsInOneCall() > limits.patientRounds && !t.replaceFrame(a, jit.Optimized) {
			c.set(math.MaxInt32)
		}
	case !c.warm.Swap(true):
		c.set(limits.hotCalls)
		t.Blocking(func() { t.addProbes(c.method) })
	default:
		c.set(math.MaxInt32)
		t.optimizeLater(c.method)
	}
}
