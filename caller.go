package ilk

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// A caller ties a goroutine to a guest thread. A goroutine that the guest has
// called finds its caller again, so that a nested call holds the same locks and
// counts against the same stack.
type caller struct {
	owner  atomic.Uintptr // a goroutine, or one of the states below
	thread *vm.Thread
	ctx    context.Context // of the innermost call

	mu      sync.Mutex
	watched []watchedCall
}

const (
	idle   = iota // has a thread that any goroutine may take
	vacant        // has no thread; one of the guest's own may borrow it while it calls Go
)

type watchedCall struct {
	ctx  context.Context
	seen time.Time // when the watchdog first saw it
}

type callers struct {
	mu       sync.Mutex // for adding
	list     atomic.Pointer[[]*caller]
	watching atomic.Bool
}

func (cs *callers) all() []*caller {
	if list := cs.list.Load(); list != nil {
		return *list
	}
	return nil
}

// claim returns a caller in the given state, now owned by this goroutine, or nil.
func (cs *callers) claim(state uintptr) *caller {
	for _, c := range cs.all() {
		if c.owner.Load() == state && c.owner.CompareAndSwap(state, native.Goroutine()) {
			return c
		}
	}
	return nil
}

// attach returns a caller for t, owned by this goroutine.
func (cs *callers) attach(t *vm.Thread) *caller {
	c := cs.claim(vacant)
	if c == nil {
		c = new(caller)
		c.owner.Store(native.Goroutine())
		cs.mu.Lock()
		list := append(cs.all(), c)
		cs.list.Store(&list)
		cs.mu.Unlock()
	}
	c.thread, t.Host = t, c
	return c
}

func (c *caller) vacate() {
	c.thread.Host, c.thread = nil, nil
	c.owner.Store(vacant)
}

func (cs *callers) discardIdle(rt *vm.Runtime) {
	if len(cs.all()) == 0 {
		return
	}
	for c := cs.claim(idle); c != nil; c = cs.claim(idle) {
		t := c.thread
		c.vacate()
		rt.Discard(t)
	}
}

func (rt *Runtime) newCaller(prepare func(*vm.Thread)) (*caller, error) {
	t, err := rt.vm.NewHostThread(0)
	if err != nil {
		return nil, publicError(err)
	}
	c := rt.callers.attach(t)
	c.ctx = context.Background()
	rt.vm.Enter(t, func() { prepare(t) })
	return c, nil
}

func (rt *Runtime) startLibrary(system posix.System) error {
	c, err := rt.newCaller(func(t *vm.Thread) {
		rt.host.StartLibrary(t, system, map[string]string{})
		rt.host.Adopt(t)
	})
	if err != nil {
		return err
	}
	rt.release(c)
	return rt.Err()
}

func (rt *Runtime) acquire() (c *caller, nested bool, err error) {
	goroutine := native.Goroutine()
	for _, c := range rt.callers.all() {
		if c.owner.Load() == goroutine {
			return c, true, nil
		}
	}
	if c = rt.callers.claim(idle); c == nil {
		c, err = rt.newCaller(rt.host.Adopt)
	}
	return c, false, err
}

func (rt *Runtime) release(c *caller) {
	if c.owner.Store(idle); rt.vm.Err() != nil {
		rt.callers.discardIdle(rt.vm)
	}
}

// call runs body on a guest thread. An exception that leaves it becomes the error.
func (rt *Runtime) call(ctx context.Context, body func(t *vm.Thread) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c, nested, err := rt.acquire()
	if err != nil {
		return err
	}
	watched, finished := ctx.Done() != nil || rt.timeout != 0, false
	defer rt.finishCall(c, c.ctx, watched, nested)
	if c.ctx = ctx; watched {
		rt.watch(c, ctx)
	}
	rt.vm.Enter(c.thread, func() {
		if e := c.thread.Try(func() { err = body(c.thread) }); e != nil {
			err = rt.exception(c.thread, e.Object, 0)
		}
		finished = true
	})
	if !finished {
		return rt.Err()
	}
	return err
}

// finishCall is deferred, since a Go function that the guest calls may end the goroutine.
func (rt *Runtime) finishCall(c *caller, outer context.Context, watched, nested bool) {
	if c.ctx = outer; watched {
		c.mu.Lock()
		c.watched = slices.Delete(c.watched, len(c.watched)-1, len(c.watched))
		c.mu.Unlock()
	}
	if !nested {
		rt.release(c)
	}
}
