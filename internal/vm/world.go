package vm

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/native"
)

// world tracks which threads may be touching the heap. A thread is running, in
// guest code or in a service, or else parked; a collection waits until all are parked.
type world struct {
	mu      sync.Mutex
	changed sync.Cond
	threads []*Thread
	running map[*Thread]bool
	lastID  native.Addr
	stopped bool

	ended    atomic.Bool
	reason   error
	done     chan struct{}
	users    int // the owner until Close, each thread, and each background compilation
	cleanups []func()
}

// terminated is the panic that unwinds the threads of a runtime that has ended.
type terminated struct{}

func (w *world) init() {
	w.changed.L, w.done, w.users, w.running = &w.mu, make(chan struct{}), 1, map[*Thread]bool{}
}

func (w *world) add(t *Thread) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended.Load() {
		return errClosed
	}
	if len(w.threads) >= maxThreads {
		return fmt.Errorf("a runtime cannot have more than %d threads", maxThreads)
	}
	w.lastID++
	t.Block.ID = w.lastID
	t.Heap.Attach(t.Block)
	w.threads = append(w.threads, t)
	w.users++
	return nil
}

func (w *world) remove(t *Thread) {
	w.mu.Lock()
	defer w.mu.Unlock()
	t.Heap.Detach(t.Block)
	w.threads = slices.DeleteFunc(w.threads, func(other *Thread) bool { return other == t })
	delete(w.running, t)
	w.changed.Broadcast()
}

// wait returns the reason for which the runtime ended.
func (w *world) wait() error {
	// Go ends a process in which every goroutine sleeps, unless a timer is
	// pending. A guest's deadlock must not do that to its host.
	for tick := time.Tick(time.Hour); ; {
		select {
		case <-w.done:
			return w.reason
		case <-tick:
		}
	}
}

// interrupt makes every thread's next poll leave guest code, or undoes that.
func (w *world) interrupt(on bool) {
	for _, t := range w.threads {
		limit := t.stackLimit
		if on {
			limit = ^native.Addr(0)
		}
		t.Block.StackLimit = limit
	}
}

// hold keeps the runtime's memory until drop, unless it has ended.
func (rt *Runtime) hold() bool {
	rt.world.mu.Lock()
	defer rt.world.mu.Unlock()
	if rt.world.ended.Load() {
		return false
	}
	rt.world.users++
	return true
}

func (rt *Runtime) drop() {
	rt.world.mu.Lock()
	rt.world.users--
	last := rt.world.users == 0
	rt.world.mu.Unlock()
	if last {
		rt.release()
	}
}

// Terminate ends the runtime, unless it has ended already. Its threads stop at
// their next poll and run no handlers. Any goroutine may call it.
func (rt *Runtime) Terminate(reason error) {
	w := &rt.world
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.ended.Swap(true) {
		w.reason = reason
		w.interrupt(true)
		close(w.done)
		w.changed.Broadcast()
	}
}

// Done is closed when the runtime ends. Whatever blocks should also wait on it.
func (rt *Runtime) Done() <-chan struct{} { return rt.world.done }

// Abort ends the runtime and does not return.
func (t *Thread) Abort(reason error) {
	t.Terminate(reason)
	panic(terminated{})
}

// Blocking runs f, which must not touch objects that can move, and lets
// collections go on meanwhile.
func (t *Thread) Blocking(f func()) {
	t.park()
	defer t.unpark()
	f()
}

func (t *Thread) park() {
	w := &t.world
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.running, t); w.stopped && len(w.running) == 0 {
		w.changed.Broadcast()
	}
}

func (t *Thread) unpark() {
	w := &t.world
	w.mu.Lock()
	defer w.mu.Unlock()
	w.await(func() bool { return !w.stopped })
	w.running[t] = true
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
func (t *Thread) stopTheWorld(f func()) {
	t.park()
	w := &t.world
	w.mu.Lock()
	defer w.mu.Unlock()
	w.await(func() bool { return !w.stopped })
	w.stopped = true
	w.interrupt(true)
	w.await(func() bool { return len(w.running) == 0 })
	f()
	w.stopped, w.running[t] = false, true
	w.interrupt(false)
	w.changed.Broadcast()
}
