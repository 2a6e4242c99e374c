package vm

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/importer"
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
	// Lister, if set, gets the listings that it wants.
	Lister jit.Lister
	// Stats, if set, counts compilations and deoptimizations.
	Stats *jit.Stats
}

const (
	// hotCalls and hotTurns are how many calls, or turns of its loops, send a
	// method to the optimizer, which works in the background.
	hotCalls = 400
	hotTurns = 5000
	// A frame is replaced only if its method goes on looping for this many more
	// rounds of hotTurns, since the thread must wait for that compilation.
	patientRounds = 8
)

type tiering struct {
	counters memo[native.Addr, *counter]
}

type counter struct {
	method *method
	loops  bool
	rounds atomic.Int32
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
	return jit.Options{Tier: tier, Entry: entry, Verify: rt.config.JIT.Verify, Lister: rt.config.JIT.Lister, Stats: rt.config.JIT.Stats}
}

// compile compiles m and places its code.
func (rt *Runtime) compile(m *method, tier jit.Tier, entry *importer.Entry) (*compiled, error) {
	code, err := jit.Compile(rt, m.Method, rt.jitOptions(tier, entry))
	if err != nil {
		return nil, err
	}
	c := &compiled{Code: code, start: rt.code.Copy(code.Bytes, codeinfo.Align), method: m}
	c.end, code.Bytes, code.Relocations = c.start.Add(len(code.Bytes)), nil, nil
	rt.codeMap.add(c)
	return c, nil
}

// Counter returns a new countdown for m's baseline code, or nil if there is no other tier.
func (rt *Runtime) Counter(m *types.Method, loops bool) *codeinfo.Symbol {
	if rt.config.JIT.Mode != Tiered {
		return nil
	}
	at := rt.data.Alloc(4, 4)
	if *native.At[int32](at) = hotCalls; loops {
		*native.At[int32](at) = hotTurns
	}
	rt.tiers.counters.get(at, func() *counter { return &counter{method: rt.method(m), loops: loops} })
	return &codeinfo.Symbol{Kind: codeinfo.SymbolCounter, Addr: at, Of: m}
}

func (t *Thread) counterRanOut(ctx *native.Context, at native.Addr) {
	c, _ := t.tiers.counters.find(at)
	t.optimizeLater(c.method)
	if !c.loops {
		*native.At[int32](at) = math.MaxInt32
		return
	}
	*native.At[int32](at) = hotTurns
	if c.rounds.Add(1) > patientRounds && !t.continueFromState(ctx) {
		*native.At[int32](at) = math.MaxInt32
	}
}

func (rt *Runtime) optimizeLater(m *method) {
	m.mu.Lock()
	queued := m.queued
	m.queued = true
	m.mu.Unlock()
	if queued {
		return
	}
	go func() {
		compilers() <- struct{}{}
		defer func() { <-compilers() }()
		if !rt.hold() {
			return
		}
		defer rt.drop()
		if code := rt.optimize(m, nil); code != nil {
			m.install(code.start)
		}
	}()
}

// optimize returns nil if the optimizer fails, for the baseline code still serves.
func (rt *Runtime) optimize(m *method, entry *importer.Entry) *compiled {
	code, err := rt.compile(m, jit.Optimized, entry)
	if err != nil && rt.config.JIT.Verify {
		rt.Terminate(err)
	}
	return code
}

// continueFromState hands the innermost frame, stopped at a safepoint that has a
// frame state, to optimized code that enters the method at that state's IL offset.
func (t *Thread) continueFromState(ctx *native.Context) bool {
	from := t.codeMap.find(ctx.PC)
	safepoint := from.SafepointAt(int32(ctx.PC - from.start))
	if safepoint == nil || safepoint.State == 0 {
		return false
	}
	state := &from.States[safepoint.State-1]
	var to *compiled
	t.Blocking(func() {
		to = from.continuations.get(state.ILOffset, func() *compiled {
			return t.optimize(from.method, &importer.Entry{ILOffset: state.ILOffset, State: state, FrameBytes: from.FrameBytes})
		})
	})
	if to != nil {
		ctx.PC, ctx.Int[abi.StackReg] = to.start, ctx.Int[abi.FrameReg].Add(-int(from.FrameBytes))
	}
	return to != nil
}
