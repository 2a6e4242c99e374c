package inprocess

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// A caller is the engine's side of a guest thread: one that the host's calls take
// turns on, or one of the guest's own that has called Go or been sampled.
type caller struct {
	thread vm.SharedThread // only the host's may be claimed
	// scope is that of the host's call in progress or, between calls, one that is ready for the next.
	scope *scope
	// context is a weak handle to the ExecutionContext that the thread was last seen to have, and known is its scope.
	context native.Addr
	known   *scope
	entered bool // that context is the one with which scope began

	goroutine uintptr         // while the thread is in a function of the host's, the one that runs it
	given     context.Context // to that function
	debt      debt            // for work that has no scope
}

// A goroutine only ever looks for its own number, which it wrote itself, so no order is needed.

//go:norace
func (c *caller) swapGoroutine(goroutine uintptr) (old uintptr) {
	old, c.goroutine = c.goroutine, goroutine
	return old
}

//go:norace
func (c *caller) isInGoHere() bool { return c.goroutine != 0 && c.goroutine == native.Goroutine() }

// callers hands out the host's threads. Each has a stack, so a crowd of
// calls waits for the threads that there are, as long as those are getting on.
type callers struct {
	rt         *vm.Runtime
	shared     callerList
	guests     callerList
	free, most int // threads that are made at once, and that fit in the memory limit with ease

	queued   atomic.Int32
	turn     chan struct{} // has a value unless the head of the queue holds it
	released chan struct{}
}

// A callerList is read with no lock.
type callerList struct {
	mu   sync.Mutex
	list atomic.Pointer[[]*caller]
}

func (l *callerList) all() []*caller { return *l.list.Load() }

func (l *callerList) change(f func([]*caller) []*caller) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.list.Store(new(f(slices.Clone(l.all()))))
}

func (l *callerList) add(c *caller) {
	l.change(func(list []*caller) []*caller { return append(list, c) })
}

func (l *callerList) remove(c *caller) {
	l.change(func(list []*caller) []*caller {
		return slices.DeleteFunc(list, func(other *caller) bool { return other == c })
	})
}

func (cs *callers) init(rt *vm.Runtime, limits vm.Limits) {
	const memoryPerThread = 256 << 10 // twice what a stack counts at least
	cs.rt, cs.turn, cs.released = rt, make(chan struct{}, 1), make(chan struct{}, 1)
	notify(cs.turn)
	cs.shared.list.Store(new([]*caller))
	cs.guests.list.Store(new([]*caller))
	cs.most = math.MaxInt
	if limits.Memory != 0 {
		cs.most = limits.Memory / memoryPerThread
	}
	cs.free = min(max(16, 2*runtime.GOMAXPROCS(0)), cs.most)
}

// of returns the caller of the thread that asks.
func (cs *callers) of(t *vm.Thread) *caller {
	c, ok := t.Host.(*caller)
	if !ok {
		c = &caller{thread: vm.SharedThread{Thread: t}}
		t.Host = c
		cs.guests.add(c)
		t.OnEnd(func() {
			cs.guests.remove(c)
			c.forgetContext()
		})
	}
	return c
}

// inGoHere returns the caller whose thread is waiting for this goroutine, or nil.
func (cs *callers) inGoHere() *caller {
	for _, list := range [...][]*caller{cs.shared.all(), cs.guests.all()} {
		for _, c := range list {
			if c.isInGoHere() {
				return c
			}
		}
	}
	return nil
}

// claimIdle returns nil if every thread is in use.
func (cs *callers) claimIdle() *caller {
	for _, c := range cs.shared.all() {
		if c.thread.Claim() {
			return c
		}
	}
	return nil
}

// add returns a new caller that is claimed.
func (cs *callers) add(prepare func(*vm.Thread)) (*caller, error) {
	t, err := cs.rt.NewSharedThread()
	if err != nil {
		return nil, err
	}
	c := &caller{thread: t}
	t.Host = c
	t.Run(func() {
		t.AwaitCollection()
		prepare(t.Thread)
	})
	cs.shared.add(c)
	return c, nil
}

// queue waits for a thread to be released, or for it to be time for another. It returns nil if await gives up.
func (cs *callers) queue(await func(<-chan struct{}) bool, prepare func(*vm.Thread)) (*caller, error) {
	const recheck = time.Millisecond
	cs.queued.Add(1)
	defer cs.queued.Add(-1)
	if !await(cs.turn) {
		return nil, nil
	}
	defer notify(cs.turn)
	for began := time.Now(); ; {
		if c := cs.claimIdle(); c != nil {
			return c, nil
		}
		if cs.rt.Err() != nil || time.Since(began) >= cs.delay() {
			return cs.add(prepare)
		}
		time.AfterFunc(recheck, func() { notify(cs.released) })
		if !await(cs.released) {
			return nil, nil
		}
	}
}

// delay returns how long to wait for a thread before making one. Those that run will
// soon be free, and so will those that wait, if what holds them up is the compiler.
func (cs *callers) delay() time.Duration {
	const perThread = 250 * time.Microsecond
	all, running := cs.shared.all(), 0
	if len(all) < cs.free {
		return 0
	}
	for _, c := range all {
		if c.thread.Compiling() || len(all) >= cs.most {
			return time.Duration(len(all)) * perThread
		} else if c.thread.Running() {
			running++
		}
	}
	return time.Duration(running) * perThread
}

func (cs *callers) release(c *caller) {
	c.thread.Vacate()
	if cs.queued.Load() != 0 {
		notify(cs.released)
	}
	if cs.rt.Err() != nil {
		cs.discardIdle()
	}
}

func (cs *callers) discardIdle() {
	for c := cs.claimIdle(); c != nil; c = cs.claimIdle() {
		c.thread.Discard()
	}
}

func (cs *callers) anyInUse() bool {
	return slices.ContainsFunc(cs.shared.all(), func(c *caller) bool { return !c.thread.Idle() })
}

// notify needs a channel with room for one.
func notify(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
