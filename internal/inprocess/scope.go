package inprocess

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// A scope is a call, and all the work that the guest does for it on any thread.
// Most calls hand no work to another thread, and leave their scope to the next.
type scope struct {
	engine *Engine
	caller *caller // on which it began, unless it is nested
	outer  *scope  // of a nested call
	// spent is set once the scope has something that no other call may inherit.
	spent atomic.Bool
	timer *time.Timer // the waiting goroutine's

	mu       sync.Mutex
	ctx      context.Context // nil once the call has returned, unless it was stopped
	stopped  error           // why the call was let go
	timed    context.Context // ctx, but also done at the Timeout; made when first needed
	cancel   context.CancelCauseFunc
	token    plain.Handle // the CancellationTokenSource, if a method has asked for one
	unlisten func() bool  // keeps the token from being signalled
	account
}

// reset readies a scope that no other thread has seen for the next call.
func (s *scope) reset() {
	s.ctx = nil
	if !s.began.IsZero() {
		s.account = account{}
	}
}

// retire follows the return of a call whose scope may live on in the guest.
func (s *scope) retire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped != nil {
		return
	}
	if s.unlisten != nil && s.unlisten() {
		s.engine.Release(s.token)
	}
	if s.cancel != nil {
		s.cancel(nil)
	}
	s.ctx, s.timed, s.cancel, s.unlisten, s.token = nil, nil, nil, nil, 0
}

// context returns what the host's functions get. The scope may be nil.
func (e *Engine) context(s *scope) context.Context {
	if s == nil {
		return e.life
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.contextLocked()
}

func (s *scope) contextLocked() context.Context {
	switch {
	case s.ctx == nil:
		return s.engine.life
	case s.engine.patience.Timeout == 0:
		return s.ctx
	case s.timed == nil:
		s.spent.Store(true)
		s.timed, s.cancel = engine.WithCancel(s.ctx)
		if s.stopped != nil {
			s.cancel(s.stopped)
		}
	}
	return s.timed
}

// stop lets the call go, unless it has been already. The lock must be held.
func (s *scope) stop(reason error) {
	if s.stopped != nil {
		return
	}
	s.stopped = reason
	s.restart()
	s.spent.Store(true)
	if s.cancel != nil {
		s.cancel(reason)
	}
}

var errTimedOut = fmt.Errorf("the call ran out of time: %w", context.DeadlineExceeded)

func stopped(ctx context.Context) error { return fmt.Errorf("the call was stopped: %w", ctx.Err()) }

// errorOf returns the error of the call, which has ended so.
func (s *scope) errorOf(o outcome) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A method that has seen its token may return only a part of its result.
	if o.finished && !isCancellation(o.err) && s.token == 0 {
		return o.err
	}
	s.noticeCancellation()
	e := s.engine
	switch {
	case s.stopped == nil:
		return e.errorOf(o)
	case o.finished:
		e.discard(o.err)
	case e.vm.Err() != nil:
		return fmt.Errorf("%w: %w", s.stopped, e.vm.Err())
	case errors.Is(s.stopped, context.DeadlineExceeded) && e.vm.Deadlocked():
		return fmt.Errorf("%w: %w", s.stopped, vm.ErrDeadlock)
	}
	return s.stopped
}

func (s *scope) noticeCancellation() {
	if s.ctx != nil && s.stopped == nil && s.ctx.Err() != nil {
		s.stop(stopped(s.ctx))
	}
}

const tokenClass = "System.Threading.CancellationTokenSource"

// tokenSource returns the source that is cancelled with the call.
func (s *scope) tokenSource(t *vm.Thread) abi.Object {
	e := s.engine
	token := e.handles.add(t, t.Construct(t.CoreMethod(tokenClass, ".ctor", 0))) // which may collect, so not under the lock
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, err := e.handles.target(s.token); err == nil {
		e.Release(token)
		return known
	}
	source, _ := e.handles.target(token) // nobody else has it yet
	s.spent.Store(true)
	s.token, s.unlisten = token, context.AfterFunc(s.contextLocked(), func() { e.signal(token) })
	return source
}

// signal cancels a token in a call of its own, since the guest's callbacks may take long, or throw.
func (e *Engine) signal(token plain.Handle) {
	defer e.Release(token)
	e.discard(e.call(context.Background(), func(t *vm.Thread) (*task, error) {
		source, err := e.handles.target(token)
		if err == nil {
			t.Invoke(t.CoreMethod(tokenClass, "Cancel", 0), source)
		}
		return nil, err
	}))
}
