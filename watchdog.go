package ilk

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// One goroutine polls the contexts of the calls in progress, since registering
// with each would allocate. It lingers a while, so that it is seldom started.
const (
	watchInterval = 2 * time.Millisecond
	lingerTicks   = 50
)

func (rt *Runtime) watch(c *caller, ctx context.Context) {
	c.mu.Lock()
	c.watched = append(c.watched, watchedCall{ctx: ctx})
	c.mu.Unlock()
	if w := &rt.callers.watching; !w.Load() && w.CompareAndSwap(false, true) {
		go rt.watchdog()
	}
}

func (rt *Runtime) watchdog() {
	for quiet, tick := 0, time.Tick(watchInterval); ; quiet++ {
		select {
		case <-tick:
		case <-rt.vm.Done():
			return
		}
		if rt.checkCalls() {
			quiet = 0
		} else if quiet >= lingerTicks {
			// A call that began just now may have counted on this goroutine.
			if rt.callers.watching.Store(false); !rt.checkCalls() || !rt.callers.watching.CompareAndSwap(false, true) {
				return
			}
		}
	}
}

// checkCalls ends the runtime if some call's time is up, and reports whether there are any calls to watch.
func (rt *Runtime) checkCalls() (found bool) {
	now := time.Now()
	for _, c := range rt.callers.all() {
		// The lock keeps the call from returning, so a context that its caller cancels afterwards ends nothing.
		c.mu.Lock()
		for i := range c.watched {
			call := &c.watched[i]
			if found = true; call.seen.IsZero() {
				call.seen = now
			}
			switch err := call.ctx.Err(); {
			case errors.Is(err, context.DeadlineExceeded), rt.timeout != 0 && now.Sub(call.seen) >= rt.timeout:
				rt.vm.TimeOut(fmt.Errorf("a call ran out of time: %w", context.DeadlineExceeded))
			case err != nil:
				rt.vm.Terminate(fmt.Errorf("a call was stopped: %w", err))
			}
		}
		c.mu.Unlock()
	}
	return found
}
