package vm

import (
	"math"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/native"
)

// lifetime tracks a runtime's end, and then the release of its memory.
type lifetime struct {
	mu       sync.Mutex
	reason   error
	done     chan struct{}
	users    int // the owner until Close, each thread, and each background compilation
	cleanups []func()
	closing  sync.Once
	// Go ends a process in which every goroutine sleeps, unless a timer is
	// pending. A guest's deadlock must not do that to its host.
	pending *time.Timer
}

// Start readies the runtime to have threads.
func (rt *Runtime) Start() error {
	stubs, err := native.Prepare()
	if err != nil {
		return err
	}
	rt.stubs = *stubs
	rt.life.pending = time.AfterFunc(math.MaxInt64, func() {})
	return rt.newHeap()
}

// Run starts the runtime, calls main on a new thread and waits until the runtime
// ends, which is when main returns or something calls Terminate. It gives the reason.
// The stack is as for NewThread.
func (rt *Runtime) Run(stackBytes int, main func(t *Thread) error) error {
	if err := rt.Start(); err != nil {
		return err
	}
	t, err := rt.NewThread(stackBytes)
	if err != nil {
		return err
	}
	t.Start(func() { rt.Terminate(main(t)) })
	<-rt.Done()
	return rt.Err()
}

// Terminate ends the runtime, unless it has ended already. Its threads stop at
// their next poll and run no handlers. Any goroutine may call it.
func (g *Guest) Terminate(reason error) {
	w := &g.world
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.ended.Load() {
		g.life.reason = reason
		w.ended.Store(true)
		w.interrupt(true)
		close(g.life.done)
	}
}

// Abort ends the runtime and does not return.
func (t *Thread) Abort(reason error) {
	t.Terminate(reason)
	panic(terminated{})
}

// Done is closed when the runtime ends. Whatever blocks should also wait on it.
func (g *Guest) Done() <-chan struct{} { return g.life.done }

// Err returns the reason for which the runtime ended, or nil if it has not.
func (g *Guest) Err() error {
	if !g.world.ended.Load() {
		return nil
	}
	return g.life.reason
}

// Close ends the runtime. Its memory is released once the last of its threads
// has noticed, which for one that is blocked in the system may be later.
func (rt *Runtime) Close() {
	rt.Terminate(ErrClosed)
	rt.life.closing.Do(rt.drop)
}

// OnClose has f called when the runtime's memory is released.
func (g *Guest) OnClose(f func()) {
	g.life.mu.Lock()
	defer g.life.mu.Unlock()
	g.life.cleanups = append(g.life.cleanups, f)
}

// WhileAlive runs f, during which the runtime's memory stays mapped, unless
// the runtime has ended. Then it returns the reason.
func (rt *Runtime) WhileAlive(f func()) error {
	if !rt.hold() {
		return rt.Err()
	}
	defer rt.drop()
	f()
	return nil
}

// hold keeps the runtime's memory until drop, unless it has ended.
func (g *Guest) hold() bool {
	g.life.mu.Lock()
	defer g.life.mu.Unlock()
	if g.world.ended.Load() {
		return false
	}
	g.life.users++
	return true
}

func (g *Guest) drop() {
	g.life.mu.Lock()
	g.life.users--
	last := g.life.users == 0
	g.life.mu.Unlock()
	if last {
		g.release()
	}
}

func (g *Guest) release() {
	for _, f := range g.life.cleanups {
		f()
	}
	if g.life.pending != nil {
		g.life.pending.Stop()
	}
	if g.heap != nil {
		g.closeHeap()
	}
	g.units.Close()
}
