package vm

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/native"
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

// A method is compiled without traps once its code has been given up for 4 wrong
// guesses, or for 64 loops that had not run.
const (
	wrongGuessCost = 16
	maxSetbacks    = 4 * wrongGuessCost
)

// heat is a method's progress through the tiers.
type heat struct {
	profile  atomic.Pointer[profile.Profile]
	baseline atomic.Pointer[compiled] // the latest
	calls    atomic.Pointer[counter]  // of that code
	queued   atomic.Bool              // for the optimizer
	setbacks atomic.Int32
}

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

// compilers bounds the background compilations of all runtimes together. Guest
// threads need a free processor to leave native code quickly.
var compilers = sync.OnceValue(func() chan struct{} { return make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1)) })

func (rt *Runtime) firstTier(body *types.Body) jit.Tier {
	mode := rt.config.JIT.Mode
	if mode == OptimizedOnly || mode == Tiered && body != nil && importer.NeedsOptimizer(body) {
		return jit.Optimized
	}
	return jit.Baseline
}

// Compile compiles m without installing or running it.
func (rt *Runtime) Compile(m *types.Method, tier jit.Tier) (*codeinfo.Code, error) {
	return jit.Compile(rt, m, rt.jitOptions(tier, nil))
}

func (rt *Runtime) jitOptions(tier jit.Tier, entry *importer.Entry) jit.Options {
	config := &rt.config.JIT
	return jit.Options{
		Tier: tier, Entry: entry, Verify: config.Verify, Lister: config.Lister, Stats: config.Stats,
		ExactThrows: config.ExactThrows, Redirect: config.Redirect,
	}
}

// compile compiles m and places its code.
func (rt *Runtime) compile(m *method, tier jit.Tier, entry *importer.Entry) (*compiled, error) {
	opts := rt.jitOptions(tier, entry)
	opts.Speculation = rt.speculation(m)
	// Code that is not cautious has baseline code to go back to.
	if tier == jit.Optimized && entry == nil && opts.Speculation != importer.Cautious {
		opts.Assumptions = new(types.Assumptions)
	}
	code, err := jit.Compile(rt, m.Method, opts)
	if err != nil {
		return nil, err
	}
	c := &compiled{Code: code, start: rt.code.Copy(code.Bytes, codeinfo.Align), method: m, tier: tier, assumptions: opts.Assumptions}
	c.end, code.Bytes, code.Relocations = c.start.Add(len(code.Bytes)), nil, nil
	rt.codeMap.add(c)
	return c, nil
}

func (rt *Runtime) speculation(m *method) importer.Speculation {
	switch {
	case m.baseline.Load() == nil || m.setbacks.Load() >= maxSetbacks:
		return importer.Cautious
	case rt.config.JIT.DeoptStress:
		return importer.Reckless
	}
	return importer.Bold
}

// installFirst installs the code that m starts with.
func (m *method) installFirst(code *compiled) {
	if m.calls.Load() != nil {
		m.baseline.Store(code)
	}
	m.install(code.start)
}

// Profile returns m's counts, or nil if it has none. With start, it makes them.
func (rt *Runtime) Profile(m *types.Method, start bool) *profile.Profile {
	// The runtime's own methods serve all callers, so their counts would mislead.
	if rt.config.JIT.Mode != Tiered || m.Hidden {
		return nil
	}
	state := rt.method(m)
	if start && state.profile.Load() == nil {
		state.profile.CompareAndSwap(nil, profile.New(m, rt.data, rt.haste()))
	}
	return state.profile.Load()
}

// MethodOfEntry returns the method or stub whose function pointer is entry, or nil.
func (rt *Runtime) MethodOfEntry(entry native.Addr) *types.Method {
	m, _ := rt.delegates.byEntry.find(entry)
	return m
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

// addProbes replaces m's baseline code by code that fills in a profile.
func (rt *Runtime) addProbes(m *method) {
	m.compiling.Lock()
	defer m.compiling.Unlock()
	if m.queued.Load() || !importer.WorthProbing(rt.Body(m.Method)) || rt.Profile(m.Method, true) == nil {
		return
	}
	if code := rt.recompile(m, jit.Baseline, nil); code != nil {
		m.installFirst(code)
	}
}

func (t *Thread) optimizeLater(m *method) {
	if m.queued.Swap(true) {
		return
	}
	rt := t.Runtime
	if rt.config.JIT.Foreground || rt.config.JIT.DeoptStress {
		// Even a short program should get to run the code.
		t.Blocking(func() { rt.optimize(m) })
		return
	}
	go func() {
		compilers() <- struct{}{}
		defer func() { <-compilers() }()
		if rt.hold() {
			defer rt.drop()
			rt.optimize(m)
		}
	}()
}

// optimize installs optimized code for m. It starts again if a class that was
// loaded meanwhile has broken an assumption, which cannot then be made again.
func (rt *Runtime) optimize(m *method) {
	for {
		code := rt.recompile(m, jit.Optimized, nil)
		if code == nil || code.assumptions.Commit(func() { m.install(code.start) }, func() { rt.invalidate(code) }) {
			return
		}
	}
}

// reasonOverride is what the statistics call an invalidation.
const reasonOverride = "overriding class loaded"

// invalidate keeps calls out of code whose assumptions a new class breaks. The
// frames that are in it go on, for they assumed only of objects older than they are.
func (rt *Runtime) invalidate(code *compiled) {
	if m := code.method; m.replace(code.start, m.baseline.Load().start) {
		rt.config.JIT.Stats.CountDeoptimization(reasonOverride)
		rt.countAgain(m)
	}
}

// countAgain lets m, which is back in baseline code, become hot once more.
func (rt *Runtime) countAgain(m *method) {
	m.calls.Load().set(rt.thresholds().hotCalls)
	m.queued.Store(false)
}

// recompile returns nil if the compiler fails, for the code that there is still serves.
func (rt *Runtime) recompile(m *method, tier jit.Tier, entry *importer.Entry) *compiled {
	code, err := rt.compile(m, tier, entry)
	if err != nil && rt.config.JIT.Verify {
		rt.Terminate(err)
	}
	return code
}
