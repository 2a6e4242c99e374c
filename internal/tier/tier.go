// Package tier decides when a method gets a profile, when it is optimized, and
// how far the optimizer may then trust its guesses. The runtime does the compiling.
package tier

import (
	"math"
	"sync/atomic"

	"github.com/ilk/ilk/internal/jit/importer"
)

// Thresholds say when a method moves up.
type Thresholds struct {
	// WarmCalls give a method that has no loop a profile. One with a loop has it from the start.
	WarmCalls int32
	// HotCalls more, or HotTurns of its loops, send it to the optimizer.
	HotCalls, HotTurns int32
	// A frame is replaced only if its method goes on looping for this many more
	// rounds of HotTurns, since the thread must wait for that compilation.
	PatientRounds int32
	// Optimized code is given up once its traps have been reached so often for each KiB of it.
	// By then they have cost about as much as compiling it again will.
	TrapsPerKiB int32
}

// Stress optimizes a method almost at once.
var Stress = Thresholds{WarmCalls: 1, HotCalls: 3, HotTurns: 10, PatientRounds: 1}

// Usual returns the thresholds for a runtime in which each call and turn counts as so many.
func Usual(haste int32) Thresholds {
	return Thresholds{
		WarmCalls: max(30/haste, 1), HotCalls: max(1000/haste, 1), HotTurns: max(5000/haste, 1), PatientRounds: 8, TrapsPerKiB: 512 / haste,
	}
}

// draftPatience is how many times as often as baseline code a draft must run to be as much worth replacing.
const draftPatience = 64

// A method is compiled without traps once its code has been given up for 4 wrong
// guesses, or for 64 loops that had not run.
const (
	wrongGuessCost = 16
	maxSetbacks    = 4 * wrongGuessCost
)

const (
	// never is a count that does not run out in time to matter.
	never = math.MaxInt32
	// idleCalls is what a counter of calls gets while its method waits. Running code may
	// overwrite what CountAgain stores, so the counter must run out again without that.
	idleCalls = 1 << 16
)

// Heat is a method's progress through the tiers. The zero value is that of one that has not run.
type Heat struct {
	calls    atomic.Pointer[Counter] // of its latest baseline code
	turns    atomic.Int64            // as far as its loops have reported, and what winding up has added to that counter
	queued   atomic.Bool             // for the optimizer
	setbacks atomic.Int32
	// hurried is set as the queue takes the method, and drafted while it runs the code that was made in that hurry.
	hurried, drafted atomic.Bool
}

// A Counter is what baseline code counts down, in its first word. Below zero, the runtime calls
// Heat.RanOut. It lies outside Go's heap, and names its method so that no table has to.
type Counter struct {
	left   int32
	Method int32

	counts atomic.Int32
	// rounds counts how often a loop counter has run out while the method's calls counter stood at callsLeft.
	rounds, callsLeft atomic.Int32
}

// What a counter counts.
const (
	firstCalls = iota
	lateCalls  // while the code with probes is on its way
	warmCalls  // of code that already keeps all the counts it will
	turns
)

// Start winds up a zeroed counter, for new baseline code that has probes or not.
func (h *Heat) Start(c *Counter, loops, probes bool, limits Thresholds) {
	switch {
	case loops:
		c.counts.Store(turns)
		c.left = limits.HotTurns
		return
	case probes:
		c.counts.Store(warmCalls)
		c.left = limits.HotCalls
	default:
		c.left = limits.WarmCalls
	}
	h.calls.Store(c)
}

// Calls returns the counter of calls in the latest baseline code, or nil.
func (h *Heat) Calls() *Counter { return h.calls.Load() }

// Steps are what the runtime should do for a method whose counter has run out.
type Steps struct {
	AddProbes, Optimize, ReplaceFrame bool
	// FinishProbes is for a long call. Its frame will soon be replaced, and its callees should have counted by then.
	FinishProbes bool
}

// RanOut winds one of the method's counters up again.
func (h *Heat) RanOut(c *Counter, limits Thresholds) (next Steps) {
	if c.counts.Load() == turns {
		c.left = limits.HotTurns
		h.turns.Add(int64(limits.HotTurns))
		rounds := h.roundsInOneCall(c)
		return Steps{Optimize: !h.queued.Swap(true), FinishProbes: rounds > 1, ReplaceFrame: rounds > limits.PatientRounds}
	}
	h.turns.Add(idleCalls - int64(c.left)) // so that work does not fall, if the method is already queued
	c.left = idleCalls
	if c.counts.CompareAndSwap(firstCalls, lateCalls) {
		return Steps{AddProbes: true}
	}
	return Steps{Optimize: c.counts.Load() == warmCalls && !h.queued.Swap(true)}
}

// PutOffIfCalledOnce takes back the step Optimize, and reports whether it has, for a method that only
// its first call has made hot. That frame gets code of its own, and there may never be another.
func (h *Heat) PutOffIfCalledOnce(limits Thresholds) bool {
	once := h.Calls().left == limits.HotCalls-1 && h.setbacks.Load() == 0
	if once {
		h.queued.Store(false)
	}
	return once
}

// Stop keeps the counter from running out again.
func (c *Counter) Stop() { c.left = never }

// roundsInOneCall counts another round. Short loops that are called often need no frame replaced.
func (h *Heat) roundsInOneCall(c *Counter) int32 {
	if left := h.Calls().left; c.callsLeft.Swap(left) != left {
		c.rounds.Store(0)
	}
	return c.rounds.Add(1)
}

// CountAgain lets a method that stays in baseline code, or is back in it, become hot once more.
func (h *Heat) CountAgain(limits Thresholds) {
	h.Calls().counts.Store(warmCalls)
	h.Calls().left = limits.HotCalls
	h.queued.Store(false)
}

// Hurried reports whether so many methods wait that this one should get only a draft: code that
// has little inlined and, if that leaves anything out, goes on counting its calls.
func (h *Heat) Hurried(stress bool) bool {
	return (h.hurried.Swap(false) || stress) && !h.drafted.Load()
}

// Drafted notes that such code is installed. The method is optimized in full if it stays hot.
func (h *Heat) Drafted(limits Thresholds) {
	h.drafted.Store(true)
	limits.HotCalls *= draftPatience
	h.CountAgain(limits)
}

// Demoted notes that calls go to baseline code again, whether they went to a draft or not.
func (h *Heat) Demoted(limits Thresholds) {
	h.drafted.Store(false)
	h.CountAgain(limits)
}

// Setback notes that optimized code has been given up: for a loop that had not run, or for a wrong guess.
func (h *Heat) Setback(expected bool) {
	if expected {
		h.setbacks.Add(1)
	} else {
		h.setbacks.Add(wrongGuessCost)
	}
}

// Speculation returns how bold the method's next optimized code may be.
func (h *Heat) Speculation(stress bool) importer.Speculation {
	switch {
	case h.setbacks.Load() >= maxSetbacks:
		return importer.Cautious
	case stress:
		return importer.Reckless
	}
	return importer.Bold
}

// work returns a number that grows with each call of the method's baseline code, and each turn of its loops.
func (h *Heat) work() int64 { return h.turns.Load() - int64(h.Calls().left) }
