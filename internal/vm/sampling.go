package vm

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/native"
)

// A Sample is time for which a thread was seen to run. The thread takes it at its
// next poll, where it can tell its own stack, and on whose behalf it runs.
type Sample struct {
	// Wall is all the time since it last took one. CPU leaves out the intervals in which
	// it reached no poll, as when the system gave it no processor. Both are zero for a
	// SharedThread that was seen to wait.
	Wall, CPU time.Duration

	take func(*Thread, Sample)
}

// sampled is a thread's part in sampling.
type sampled struct {
	due       atomic.Pointer[Sample]
	compiling atomic.Bool
	shared    atomic.Bool
	sampling  bool // it is taking one
}

// A Census counts what a runtime's threads were doing at one moment.
type Census struct {
	Running, Compiling int
	// Served counts those of Running that have taken their last sample, and so have had a processor.
	Served int
}

// Sample has take called on each thread that is running guest code, for the time that has elapsed since the last call.
func (rt *Runtime) Sample(elapsed time.Duration, take func(*Thread, Sample)) (census Census) {
	w := &rt.world
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range w.threads {
		switch {
		case t.Compiling():
			census.Compiling++
		case t.Running() && t.nativeCaller().frame == 0:
			sample := &Sample{elapsed, elapsed, take}
			if untaken := t.due.Load(); untaken != nil && untaken.Wall > 0 {
				sample.Wall += untaken.Wall
			} else {
				census.Served++
			}
			census.Running++
			t.callTo(sample)
		case t.shared.Load() && t.state.Load() == parked && t.due.Load() == nil:
			t.callTo(&Sample{take: take}) // a loop of brief functions must move too
		}
	}
	return census
}

func (t *Thread) callTo(sample *Sample) {
	t.due.Store(sample)
	t.block.StackLimit = everyPoll
}

// Running reports whether t is neither idle nor waiting. Any goroutine may ask.
func (t *Thread) Running() bool { return t.state.Load() == running }

// Compiling reports whether t is waiting for code. Any goroutine may ask.
func (t *Thread) Compiling() bool { return t.compiling.Load() }

// Idle reports whether nothing has entered or claimed t. Any goroutine may ask.
func (t *Thread) Idle() bool { return t.state.Load() == idle }

// Threads returns how many threads the guest has running.
func (rt *Runtime) Threads() int { return int(rt.started.Load()) }

// Deadlocked reports whether every thread that is not idle waits for another, with no timeout.
func (rt *Runtime) Deadlocked() bool {
	rt.world.mu.Lock()
	defer rt.world.mu.Unlock()
	waits := func(t *Thread) bool { return t.WaitsForever.Load() }
	busy := func(t *Thread) bool { return !waits(t) && !t.Idle() }
	return slices.ContainsFunc(rt.world.threads, waits) && !slices.ContainsFunc(rt.world.threads, busy)
}

// dismissSample stops calling the thread to a poll, and lets no collection in.
func (t *Thread) dismissSample() *Sample {
	t.world.mu.Lock()
	defer t.world.mu.Unlock()
	if !t.world.stopped.Load() && !t.aborting.Load() {
		t.block.StackLimit = t.stackMark
	}
	return t.due.Swap(nil)
}

// takeSample ends a poll of a thread that has one due.
func (t *Thread) takeSample(pc native.Addr) {
	sample := t.dismissSample()
	if !t.sampling && native.IsGuestCode(pc) { // and not a callback's way in or out
		t.sampling = true
		defer func() { t.sampling = false }()
		sample.take(t, *sample)
	}
}
