package inprocess

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/vm"
)

// An account is the time that a call has had. A call reads no clock until it is first
// sampled or has to wait, so one that is quick pays nothing for its Timeout.
type account struct {
	began          time.Time     // or was let go
	compiledBefore time.Duration // by the watchdog's count
	ran            time.Duration
	debt           debt // since the call returned
}

// A debt is recent time on a processor. Rest pays it off.
type debt struct {
	owed time.Duration
	last time.Time
}

// add returns what is owed after a sample, if each unit of rest pays off rate units.
func (d *debt) add(sample vm.Sample, rate float64) time.Duration {
	now := time.Now()
	rest := max(now.Sub(d.last)-sample.Wall, 0)
	d.owed, d.last = time.Duration(max(float64(d.owed)-rate*float64(rest), 0))+sample.CPU, now
	return d.owed
}

const (
	// Work that a call has left behind may use a quarter of a processor for good.
	leftoverRate = 1.0 / 3
	// A thread with no scope may use four fifths, since it may be the library's, serving every call.
	unscopedRate = 4
	// verdictDelay is how long a call that has mostly run is given, at its Timeout, to show that it still does.
	verdictDelay = 25 * time.Millisecond
)

// demand remembers when a call last waited for another thread. Work that an earlier call
// left behind may then be a worker that serves the later ones, and only a tenth of its time counts.
type demand struct{ last atomic.Pointer[time.Time] }

func (d *demand) note() { d.last.Store(new(time.Now())) }

func (d *demand) discount(sample vm.Sample) vm.Sample {
	if last := d.last.Load(); last != nil && time.Since(*last) < time.Second {
		sample.CPU /= 10
	}
	return sample
}

// timeLeft returns what remains of the Timeout, and whether the guest's code has been what used it up. The lock must be held.
func (s *scope) timeLeft() (left time.Duration, busy bool) {
	if s.began.IsZero() {
		s.restart()
	}
	timeout, compiled := s.engine.patience.Timeout, s.compiled()
	return timeout + compiled - time.Since(s.began), s.ran >= max(timeout/2, compiled)
}

func (s *scope) restart() {
	s.account = account{began: time.Now(), compiledBefore: s.engine.watchdog.compiling()}
}

// compiled returns the time that the runtime has spent compiling since the account began. Code that has
// run for less than that is still cold: loading types and initializing them looks like running too.
func (s *scope) compiled() time.Duration {
	return min(s.engine.watchdog.compiling()-s.compiledBefore, engine.MaxCompiling)
}

// MayLeave implements vm.Escort.
func (s *scope) MayLeave() bool { return s.engine.patience.Timeout != 0 || s.ctx.Done() != nil }

// Await implements vm.Escort. A runtime that ends stops its thread, so that needs no watching.
func (s *scope) Await(finished <-chan struct{}) bool { return s.await(finished, nil) }

// Inherit implements vm.Escort.
func (s *scope) Inherit() { s.engine.release(s.caller) }

func (s *scope) awaitTask(finished <-chan struct{}) bool {
	return s.await(finished, s.engine.vm.Done())
}

// await waits for finished, or else lets the call go.
func (s *scope) await(finished, ended <-chan struct{}) bool {
	for lastChance := true; ; {
		var expired <-chan time.Time
		if s.engine.patience.Timeout != 0 {
			s.mu.Lock()
			left, busy := s.timeLeft()
			gone := s.stopped != nil
			s.mu.Unlock()
			if left <= 0 && busy && lastChance {
				left, lastChance = verdictDelay, false
			} else if left <= 0 || gone {
				return s.letGo(errTimedOut)
			}
			expired = s.after(left)
		}
		select {
		case <-finished:
			return true
		case <-s.ctx.Done():
			return s.letGo(stopped(s.ctx))
		case <-ended:
			return false
		case <-expired:
		}
	}
}

func (s *scope) after(d time.Duration) <-chan time.Time {
	if s.timer == nil {
		s.timer = time.NewTimer(d)
	} else {
		s.timer.Reset(d)
	}
	return s.timer.C
}

func (s *scope) letGo(reason error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop(reason)
	return false
}

// takeSample charges a thread's time to the work that it is doing, and ends the runtime if that has had too much.
func (e *Engine) takeSample(t *vm.Thread, sample vm.Sample) {
	if sample.Wall == 0 {
		e.demand.note()
		return
	}
	e.profiles.record(e, t, sample)
	c := e.callers.of(t)
	var fault string
	if s := e.ambient.scopeOf(c); s != nil {
		c.debt = debt{}
		fault = s.charge(sample)
	} else {
		fault = e.judgeBackground(c.debt.add(e.demand.discount(sample), unscopedRate))
	}
	if fault != "" {
		t.Abort(fmt.Errorf("%w: %s%s", engine.ErrRunaway, fault, formatFrames(e.frames(t.CallStack()))))
	}
}

// charge says what is wrong, if the sample was one too many.
func (s *scope) charge(sample vm.Sample) (fault string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noticeCancellation()
	patience := s.engine.patience
	switch {
	case s.stopped != nil:
		if time.Since(s.began)/10 > patience.Grace { // what is left by now is no longer the call itself
			sample = s.engine.demand.discount(sample)
		}
		if s.debt.add(sample, leftoverRate) > max(patience.Grace, s.compiled()) {
			return fmt.Sprintf("a call ran on for %v after it was stopped", patience.Grace)
		}
	case s.outer != nil:
		return s.outer.charge(sample)
	case s.ctx == nil:
		return s.engine.judgeBackground(s.debt.add(s.engine.demand.discount(sample), leftoverRate))
	case patience.Timeout != 0:
		s.ran += sample.Wall
		if left, busy := s.timeLeft(); left <= 0 && busy {
			s.stop(errTimedOut)
			return fmt.Sprintf("a call ran past the timeout of %v", patience.Timeout)
		}
	}
	return ""
}

func (e *Engine) judgeBackground(owed time.Duration) (fault string) {
	if limit := max(e.patience.Timeout, e.patience.Grace); e.patience.Timeout != 0 && owed > limit {
		return fmt.Sprintf("work in the background ran for %v", limit)
	}
	return ""
}
