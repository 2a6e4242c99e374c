// Package opt is the optimizing tier: passes over the IR, a file each, and the
// driver that runs them.
//
// A pass may leave a value it has replaced as an Alias, and one it has deleted
// as Invalid. The driver sweeps both away before the next pass.
package opt

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/ilk/ilk/internal/jit/ir"
)

// Options controls one run.
type Options struct {
	// Inline devirtualizes and inlines calls, and reports whether it changed anything.
	Inline func(*ir.Func) bool
	// Lower, if set, turns portable operations on vectors into the target's, and reports whether there were any.
	// Without it, no loop is vectorized.
	Lower func(*ir.Func) bool
	// Verify checks the IR after each pass.
	Verify bool
	// Disabled names passes to leave out.
	Disabled []string
	// After is called when a pass has changed the function.
	After func(pass string, f *ir.Func)
	// Times, if not nil, gains the time that each pass takes.
	Times map[string]time.Duration
}

// A pass reports whether it changed the function.
type pass struct {
	name string
	run  func(*Optimizer) bool
	// settles says that running it twice in a row gains nothing.
	settles bool
}

var (
	inline     = &pass{"inline", (*Optimizer).inline, true}
	lower      = &pass{"lower", (*Optimizer).lower, true}
	merges     = &pass{"merge", (*Optimizer).mergeBlocks, true}
	promote    = &pass{"promote", (*Optimizer).promote, false}
	fold       = &pass{"fold", (*Optimizer).fold, true}
	deadCode   = &pass{"deadcode", (*Optimizer).removeDeadCode, true}
	dissolve   = &pass{"dissolve", (*Optimizer).dissolveObjects, false}
	scalars    = &pass{"scalars", (*Optimizer).useScalars, true}
	delay      = &pass{"delay", (*Optimizer).delayAllocations, true}
	thread     = &pass{"thread", (*Optimizer).threadJumps, false}
	number     = &pass{"number", (*Optimizer).numberValues, true}
	memory     = &pass{"memory", (*Optimizer).forwardMemory, true}
	barriers   = &pass{"barriers", (*Optimizer).removeYoungBarriers, true}
	prove      = &pass{"prove", (*Optimizer).prove, true}
	invert     = &pass{"invert", (*Optimizer).invertLoops, true}
	hoist      = &pass{"hoist", (*Optimizer).hoist, true}
	peel       = &pass{"peel", (*Optimizer).peelLoops, true}
	unroll     = &pass{"unroll", (*Optimizer).unrollLoops, false}
	nest       = &pass{"nest", (*Optimizer).nestLoops, true}
	induct     = &pass{"induct", (*Optimizer).reduceProducts, true}
	versions   = &pass{"version", (*Optimizer).versionLoops, true}
	strips     = &pass{"strip", (*Optimizer).stripLoops, true}
	vectorize  = &pass{"vectorize", (*Optimizer).vectorizeLoops, true}
	ahead      = &pass{"ahead", (*Optimizer).runAhead, true}
	packs      = &pass{"pack", (*Optimizer).packFloats, true}
	widen      = &pass{"widen", (*Optimizer).widenIndexes, true}
	stores     = &pass{"stores", (*Optimizer).removeDeadStores, true}
	zeros      = &pass{"zeros", (*Optimizer).joinZeros, true}
	polls      = &pass{"polls", (*Optimizer).removePolls, true}
	strength   = &pass{"strength", (*Optimizer).reduceStrength, true}
	selects    = &pass{"select", (*Optimizer).convertBranches, false}
	nullChecks = &pass{"nullchecks", (*Optimizer).fuseNullChecks, true}
	layout     = &pass{"layout", (*Optimizer).layOut, true}
)

// A stage is repeated until it changes nothing, or has run that many rounds.
type stage struct {
	rounds int
	passes []*pass
	// forLoops stages are left out for a function that had no loop at the first of them.
	forLoops bool
}

var pipeline = []stage{
	{1, []*pass{merges}, false},
	{8, []*pass{promote, fold, deadCode, dissolve, inline}, false},
	{3, []*pass{promote, fold, deadCode, dissolve, thread, fold, number, memory, fold, inline}, false},
	// Induction variables are plainest while a loop's test is still at its top.
	{1, []*pass{promote, scalars, fold, number, prove, fold, deadCode, thread, fold, polls}, false},
	{1, []*pass{invert, fold, nest}, true},
	{unrollRounds, []*pass{unroll, fold}, true},
	{3, []*pass{deadCode, dissolve, fold, promote, fold}, false},
	{1, []*pass{number, memory, fold, deadCode, vectorize, fold}, true},
	// What lowering makes, such as constants, can then be shared and hoisted.
	{1, []*pass{lower}, false},
	{1, []*pass{number, memory, fold, hoist, ahead, fold, peel, fold}, true},
	{2, []*pass{number, memory, fold}, true},
	{1, []*pass{prove, fold, induct, fold, versions, fold, polls, strips, widen}, true},
	{1, []*pass{delay, memory, barriers, strength, fold, number, stores, zeros, deadCode, fold}, false},
	{1, []*pass{packs}, true},
	{2, []*pass{selects, fold}, false},
	{1, []*pass{deadCode, nullChecks, layout}, false},
}

// Optimizer holds the storage that runs reuse. The zero Optimizer is ready.
type Optimizer struct {
	f    *ir.Func
	opts Options

	current *pass
	// settled holds the passes that have nothing to do until another changes the function.
	settled []*pass

	graph                                ir.Graph
	loops                                ir.Loops
	graphValid, loopsValid, weightsValid bool
	weights                              []float32

	builder
	promoter  promoter
	numbering numbering
	forwarder forwarder
	prover    prover
	marks     []bool // scratch, by value or block ID
	work      []*ir.Value
	copies    []*ir.Value // of duplicate, by ID
	twins     []*ir.Block // the same for blocks
	placings  []placing   // of order, by ID
}

// Run optimizes f. An error is a fault in the compiler, and names the pass.
func (o *Optimizer) Run(f *ir.Func, opts Options) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("pass %s: %v\n%s", o.current.name, cause, debug.Stack())
		}
	}()
	o.start(f, opts)
	asked, hasLoops := false, false
	for _, s := range pipeline {
		if s.forLoops && !asked {
			asked, hasLoops = true, len(o.loopNest().All) > 0
		}
		if s.forLoops && !hasLoops {
			continue
		}
		for round, changed := 0, true; changed && round < s.rounds; round++ {
			if changed, err = o.runPasses(s.passes); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *Optimizer) start(f *ir.Func, opts Options) {
	o.f, o.builder.f, o.opts, o.settled, o.current = f, f, opts, o.settled[:0], pipeline[0].passes[0]
	o.graphChanged()
	f.RemoveUnreachable()
	o.sweep()
}

func (o *Optimizer) runPasses(passes []*pass) (changed bool, err error) {
	for _, p := range passes {
		if slices.Contains(o.settled, p) || slices.Contains(o.opts.Disabled, p.name) {
			continue
		}
		if !o.runPass(p) {
			o.settled = append(o.settled, p)
			continue
		}
		if changed, o.settled = true, o.settled[:0]; p.settles {
			o.settled = append(o.settled, p)
		}
		if o.opts.After != nil {
			o.opts.After(p.name, o.f)
		}
		if o.opts.Verify {
			if err := o.f.Verify(); err != nil {
				return changed, fmt.Errorf("after pass %s: %w", p.name, err)
			}
		}
	}
	return changed, nil
}

func (o *Optimizer) runPass(p *pass) bool {
	if o.current = p; o.opts.Times != nil {
		defer func(start time.Time) { o.opts.Times[p.name] += time.Since(start) }(time.Now())
	}
	changed := p.run(o)
	if changed {
		o.sweep()
	}
	return changed
}

func (o *Optimizer) inline() bool {
	if o.opts.Inline == nil || !o.opts.Inline(o.f) {
		return false
	}
	o.graphChanged()
	o.f.RemoveUnreachable()
	return true
}

func (o *Optimizer) lower() bool { return o.opts.Lower != nil && o.opts.Lower(o.f) }

// graphChanged must follow any change to blocks or edges.
func (o *Optimizer) graphChanged() { o.graphValid, o.loopsValid, o.weightsValid = false, false, false }

// dominators returns the current graph, in which every block is reachable.
func (o *Optimizer) dominators() *ir.Graph {
	if !o.graphValid {
		o.graph.Compute(o.f)
		o.graphValid = true
	}
	return &o.graph
}

func (o *Optimizer) loopNest() *ir.Loops {
	if !o.loopsValid {
		o.loops.Compute(o.dominators())
		o.loopsValid = true
	}
	return &o.loops
}
