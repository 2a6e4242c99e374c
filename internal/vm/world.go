package vm

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/native"
)

// world tracks which threads may be touching the heap. A thread is running, in
// guest code or in a service, or else parked; a collection waits until all are parked.
//
// A thread writes its own state and then reads stopped, and a collector does the
// reverse, so neither misses the other and the common case takes no lock.
// A thread parks itself in C in the same way, with NativeFrame and StackLimit,
// but pays for no fence: the collector forces one on it.
type world struct {
	mu      sync.Mutex
	changed sync.Cond
	threads []*Thread
	stopped atomic.Bool // for a collection, or for good
	ended   atomic.Bool

	stoppedAt time.Time // when the threads were last asked to stop
}

// The states of a thread.
const (
	idle   = iota // nothing has entered it
	parked        // it is waiting, or in Go code that leaves the heap alone
	running
)

// terminated is the panic that unwinds the threads of a runtime that has ended.
type terminated struct{}

// everyPoll is a limit that no stack is above.
const everyPoll = ^native.Addr(0)

// interrupt makes every thread's next poll leave guest code, or undoes that.
func (w *world) interrupt(on bool) {
	w.stopped.Store(on)
	for _, t := range w.threads {
		if t.block.StackLimit = t.stackMark; on {
			t.block.StackLimit = everyPoll
		}
	}
	w.changed.Broadcast()
}

// Blocking runs f, which must not touch objects that can move, and lets
// collections go on meanwhile.
func (t *Thread) Blocking(f func()) {
	t.sleep.state = dozing
	t.park(parked)
	defer t.unpark()
	f()
}

func (t *Thread) park(state int32) {
	if t.state.Store(state); t.world.stopped.Load() {
		t.world.mu.Lock()
		t.world.changed.Broadcast()
		t.world.mu.Unlock()
	}
}

func (t *Thread) unpark() {
	if t.state.Store(running); t.world.stopped.Load() {
		t.whenResumed(func() {})
	}
	t.sleep.state = awake
}

// whenResumed waits out any collection, and then runs f with the lock held. The thread ends up running.
func (t *Thread) whenResumed(f func()) {
	t.park(parked)
	w := &t.world
	w.mu.Lock()
	defer w.mu.Unlock()
	w.await(func() bool { return !w.stopped.Load() })
	f()
	t.state.Store(running)
}

// await waits, with the lock held, for ready or for the runtime's end.
func (w *world) await(ready func() bool) {
	for !w.ended.Load() && !ready() {
		w.changed.Wait()
	}
	if w.ended.Load() {
		panic(terminated{})
	}
}

// stopTheWorld runs f while every other thread is parked.
func (t *Thread) stopTheWorld(f func()) { t.whenResumed(func() { t.world.stop(f) }) }

// stop runs f while every thread is parked. It needs the lock held, and no other stop under way.
func (w *world) stop(f func()) {
	w.stoppedAt = time.Now()
	w.interrupt(true)
	if slices.ContainsFunc(w.threads, func(t *Thread) bool { return t.block.Tied != 0 && t.state.Load() == running }) {
		native.FenceAllThreads()
	}
	w.await(func() bool { return !slices.ContainsFunc(w.threads, (*Thread).holdsUpWorld) })
	f()
	for _, t := range w.threads {
		t.caught = nativeCaller{}
	}
	w.interrupt(false)
}

// holdsUpWorld reports whether a stop must wait for t. A thread that is once
// seen in C can get no further than its next poll, so its caller is remembered.
func (t *Thread) holdsUpWorld() bool {
	if t.state.Load() != running {
		return false
	}
	if t.caught.frame == 0 {
		t.caught = t.nativeCaller()
	}
	return t.caught.frame == 0
}
