package vm

import (
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target/codegen"
	"github.com/ilk/ilk/internal/types"
)

// compiler serves every runtime in the process.
var compiler = jit.New(codegen.New)

// firstTier optimizes at once a loop that baseline code could never leave. Not in a precompiled
// library, where those are many and short: they are optimized for later calls, like any other.
func (rt *Runtime) firstTier(m *method, body *types.Body) jit.Tier {
	mode := rt.config.JIT.Mode
	if mode == OptimizedOnly || mode == Tiered && !m.Owner.Module.Image.ReadyToRun && importer.NeedsOptimizer(body) {
		return jit.Optimized
	}
	return jit.Baseline
}

// Compile compiles m without installing or running it.
func (rt *Runtime) Compile(m *types.Method, tier jit.Tier) (*codeinfo.Code, error) {
	return compiler.Compile(rt, m, rt.jitOptions(tier, nil))
}

func (rt *Runtime) jitOptions(tier jit.Tier, entry *importer.Entry) jit.Options {
	config := &rt.config.JIT
	opts := jit.Options{
		Tier: tier, Entry: entry, Verify: config.Verify, Lister: config.Lister, Stats: config.Stats,
		ExactThrows: config.ExactThrows, Redirect: config.Redirect,
	}
	if o := rt.observation; o != nil && tier == jit.Optimized {
		opts.ExactSpans, opts.Explainer = true, o.explainer
	}
	return opts
}

// compileWhole is compile for code that calls enter. It uses the cache if it can.
func (rt *Runtime) compileWhole(m *method, tier jit.Tier) (native.Addr, error) {
	if tier == jit.Baseline && rt.caches(m) {
		return rt.compileThroughCache(m)
	}
	code, err := rt.compile(m, tier, nil)
	if err != nil {
		return 0, err
	}
	return code.start, nil
}

// compile compiles m and places its code.
func (rt *Runtime) compile(m *method, tier jit.Tier, entry *importer.Entry) (*compiled, error) {
	opts := rt.jitOptions(tier, entry)
	opts.Speculation = rt.speculation(m)
	// Code that is not cautious has baseline code to go back to. An assumption would outlast collectible code.
	if tier == jit.Optimized && entry == nil && opts.Speculation != importer.Cautious && !m.Unit.Collectible() {
		opts.Assumptions = new(types.Assumptions)
	}
	// What is explained should be the code that a method ends up with.
	if opts.Assumptions != nil && opts.Explainer == nil && m.heat.Hurried(rt.config.JIT.DeoptStress && m.ID%2 == 0) {
		opts.Draft = sameCounters{rt, m}.Counter(m.Method, false)
	}
	code, err := compiler.Compile(rt.viewFrom(m.Unit), m.Method, opts)
	if err != nil {
		return nil, err
	}
	return rt.place(m, code, opts), nil
}

// place puts code in executable memory.
func (rt *Runtime) place(m *method, code *codeinfo.Code, opts jit.Options) *compiled {
	c := &compiled{Code: code, start: m.Unit.CopyCode(code.Bytes, codeinfo.Align, code.Distances()...), method: m, tier: opts.Tier, assumptions: opts.Assumptions}
	c.draft = opts.Draft != nil
	c.kibibytes = kibibytesOf(len(code.Bytes))
	rt.codeMap.Add(c.start, len(code.Bytes), placed{method: m, code: c})
	keepNamedBy(m.Unit, code)
	m.Unit.Charge(recordBytes(code))
	code.Bytes, code.Relocations = nil, nil
	return c
}

func (rt *Runtime) speculation(m *method) importer.Speculation {
	if m.baseline.Load() == 0 {
		return importer.Cautious
	}
	return m.heat.Speculation(rt.config.JIT.DeoptStress)
}

// installFirst installs the code that m starts with.
func (m *method) installFirst(code native.Addr) {
	if m.heat.Calls() != nil {
		m.baseline.Store(uintptr(code))
	}
	m.install(code)
}

// Profile returns m's counts, or nil if it has none. With start, it makes them.
func (rt *Runtime) Profile(m *types.Method, start bool) *profile.Profile {
	// The runtime's own methods serve all callers, so their counts would mislead.
	if rt.config.JIT.Mode != Tiered || m.Hidden {
		return nil
	}
	state := rt.method(m)
	if start && state.profile() == nil {
		state.details().profile.CompareAndSwap(nil, profile.New(m, m.Unit, rt.haste()))
	}
	return state.profile()
}

// addProbes replaces m's baseline code by code that fills in a profile.
func (rt *Runtime) addProbes(m *method) {
	m.compiling.Lock()
	defer m.compiling.Unlock()
	if importer.WorthProbing(rt.Body(m.Method)) && rt.Profile(m.Method, true) != nil {
		code, err := rt.compileWhole(m, jit.Baseline)
		if err == nil {
			m.installFirst(code)
			return
		}
		rt.excuse(err)
	}
	m.heat.CountAgain(rt.thresholds())
}

// optimize installs optimized code for m. It starts again if a class that was
// loaded meanwhile has broken an assumption, which cannot then be made again.
func (rt *Runtime) optimize(m *method) {
	for {
		code := rt.recompile(m, jit.Optimized, nil)
		if code == nil || code.assumptions.Commit(func() { rt.installOptimized(code) }, func() { rt.invalidate(code) }) {
			return
		}
	}
}

func (rt *Runtime) installOptimized(code *compiled) {
	if code.draft {
		code.method.heat.Drafted(rt.thresholds())
	}
	code.method.install(code.start)
}

// ReasonOverride is what the statistics call an invalidation.
const ReasonOverride = "overriding class loaded"

// invalidate keeps calls out of code whose assumptions a new class breaks. The
// frames that are in it go on, for they assumed only of objects older than they are.
func (rt *Runtime) invalidate(code *compiled) {
	if m := code.method; m.replace(code.start, native.Addr(m.baseline.Load())) {
		rt.config.JIT.Stats.CountDeoptimization(ReasonOverride)
		rt.observation.guessFailed(code.start+1, ReasonOverride)
		m.heat.Demoted(rt.thresholds())
	}
}

// recompile returns nil if the compiler fails, for the code that there is still serves.
func (rt *Runtime) recompile(m *method, tier jit.Tier, entry *importer.Entry) *compiled {
	code, err := rt.compile(m, tier, entry)
	rt.excuse(err)
	return code
}

// excuse lets a failure to recompile pass, except when verifying.
func (rt *Runtime) excuse(err error) {
	if err != nil && rt.config.JIT.Verify && unboundReference(err) == nil {
		rt.Terminate(err)
	}
}
