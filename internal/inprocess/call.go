package inprocess

import (
	"cmp"
	"context"
	"reflect"

	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// Call implements engine.Engine.
func (e *Engine) Call(ctx context.Context, in, out *plain.Message) error {
	given := len(out.Handles)
	err := e.call(ctx, func(t *vm.Thread) (*task, error) {
		pending, err := e.marshal.Start(t, in, out)
		if err != nil || pending.Task == 0 {
			return nil, err
		}
		return e.await(t, pending, out), nil
	})
	if err != nil {
		e.releaseAll(out.Handles[given:])
		out.Handles = out.Handles[:given]
	}
	return err
}

// A body is what a call does on its thread. It may leave a task to wait for, with no thread.
type body func(*vm.Thread) (*task, error)

// An outcome is how a body ended. It is zero if that was cut short.
type outcome struct {
	finished bool
	task     *task
	err      error
}

func (e *Engine) try(t *vm.Thread, do body) (o outcome) {
	if thrown := t.Try(func() { o.task, o.err = do(t) }); thrown != nil {
		o.err = e.describe(t, thrown.Object)
	}
	o.finished = true
	return o
}

func (e *Engine) call(ctx context.Context, do body) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if c := e.callers.inGoHere(); c != nil {
		return e.callNested(ctx, c, do)
	}
	c, err := e.begin(ctx)
	if err != nil {
		return err
	}
	return e.conduct(c, func(t *vm.Thread) (*task, error) {
		c.thread.AwaitCollection()
		return do(t)
	})
}

// begin claims a thread, and gives it a scope for a call.
func (e *Engine) begin(ctx context.Context) (*caller, error) {
	e.watchdog.rouse()
	if c := e.callers.claimIdle(); c != nil {
		return e.ready(ctx, c)
	}
	queued := &scope{engine: e, ctx: ctx}
	c, err := e.callers.queue(queued.Await, e.host.Adopt)
	if c == nil {
		return nil, cmp.Or(err, queued.stopped)
	}
	c, err = e.ready(ctx, c)
	if err == nil {
		c.scope.account = queued.account
	}
	return c, err
}

func (e *Engine) ready(ctx context.Context, c *caller) (*caller, error) {
	if c.scope == nil && !e.renewScope(c) {
		e.callers.release(c)
		return nil, e.vm.Err()
	}
	c.scope.ctx = ctx
	return c, nil
}

// renewScope clears what the last call left on a thread. It fails if the runtime has ended.
func (e *Engine) renewScope(c *caller) bool {
	c.thread.Run(func() {
		c.thread.AwaitCollection()
		s := &scope{engine: e, caller: c}
		e.ambient.clear(c.thread.Thread)
		e.ambient.enter(c, s)
		c.scope, c.entered = s, true
		c.thread.SetEscort(s)
	})
	return c.scope != nil
}

// release ends a call's use of its thread, and reports whether the scope stays with that for the next call.
func (e *Engine) release(c *caller) (kept bool) {
	s := c.scope
	kept = !c.thread.Captured() && !s.spent.Load() && e.ambient.isAsEntered(c)
	if kept {
		s.reset()
	} else {
		c.scope = nil
		c.thread.SetEscort(nil)
	}
	e.callers.release(c)
	return kept
}

// conduct sees a call through, from begin to its error.
func (e *Engine) conduct(c *caller, do body) error {
	var o outcome
	s, claimed, kept := c.scope, true, false
	func() {
		// Deferred, since a function of the host's may end the goroutine.
		defer func() { kept = claimed && e.release(c) }()
		claimed = c.thread.Run(func() { o = e.try(c.thread.Thread, do) })
	}()
	if kept {
		return e.errorOf(o)
	}
	defer s.retire()
	if o.task != nil {
		o = o.task.wait(s.awaitTask)
		e.demand.note()
	}
	return s.errorOf(o)
}

func (e *Engine) errorOf(o outcome) error {
	if !o.finished {
		return e.vm.Err()
	}
	return o.err
}

// callNested runs a call that a function of the host's makes, on the thread that is waiting for
// that function. The thread cannot be left behind, so only a task is given up at once.
func (e *Engine) callNested(ctx context.Context, c *caller, do body) error {
	var o outcome
	var inner *scope
	t := c.thread.Thread
	e.vm.Enter(t, func() {
		outer := e.ambient.scopeOf(c)
		if outer != nil && ctx != e.life && reflect.ValueOf(ctx).Comparable() && ctx == c.given {
			o = e.try(t, do)
			return
		}
		inner = &scope{engine: e, ctx: ctx, outer: outer}
		e.ambient.within(c, inner, func() { o = e.try(t, do) })
	})
	if inner != nil {
		defer inner.retire()
	}
	if o.task != nil {
		o = o.task.wait(func(finished <-chan struct{}) bool {
			select {
			case <-finished:
				return true
			case <-ctx.Done():
			case <-e.vm.Done():
			}
			return false
		})
	}
	if ctx.Err() != nil && (!o.finished || isCancellation(o.err)) {
		e.discard(o.err)
		if inner != nil {
			inner.letGo(stopped(ctx))
		}
		return stopped(ctx)
	}
	return e.errorOf(o)
}
