package threading

import (
	"slices"
	"time"

	"github.com/ilk/ilk/internal/vm"
)

// forever is the timeout that never passes.
const forever = -1

type outcome uint8

const (
	satisfied outcome = iota
	timedOut
	interrupted
	damaged // the file of a named mutex was cut short
)

// succeeded throws if the wait was interrupted, so the lock must not be held.
func (o outcome) succeeded(c *vm.Call) bool {
	switch o {
	case interrupted:
		c.Throw("System.Threading.ThreadInterruptedException", "")
	case damaged:
		c.Throw("System.IO.IOException", "The file that holds the named mutex is damaged.")
	}
	return o == satisfied
}

// signal has t look again at what it is waiting for.
func (t *thread) signal() {
	if t.state&stateWaiting != 0 && !t.signalled {
		t.signalled = true
		t.queued.Add(1)
	}
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

// await waits for ready, which it tests with the scheduler's lock held. The
// caller holds that lock too. Objects may move meanwhile.
func await(host *vm.Thread, milliseconds int, interruptible bool, ready func() bool) outcome {
	t := host.Local.(*thread)
	var timeout <-chan time.Time
	for expired := milliseconds == 0; !ready(); {
		switch {
		case interruptible && t.interrupted:
			t.interrupted = false
			return interrupted
		case expired:
			return timedOut
		case timeout == nil && milliseconds != forever:
			timeout = time.After(time.Duration(milliseconds) * time.Millisecond)
		}
		expired = t.block(host, timeout)
	}
	return satisfied
}

func (t *thread) block(host *vm.Thread, timeout <-chan time.Time) (expired bool) {
	host.WaitsForever.Store(timeout == nil)
	defer host.WaitsForever.Store(false)
	t.unlocked(host, func() {
		select {
		case <-t.wake:
		case <-timeout:
			expired = true
		case <-host.Done():
		}
	})
	return expired
}

// unlocked lets go of the scheduler's lock for as long as wait blocks.
func (t *thread) unlocked(host *vm.Thread, wait func()) {
	t.state |= stateWaiting
	t.mu.Unlock()
	t.sockets.HandBack()
	// Blocking panics when the runtime ends, and callers count on holding the lock.
	defer func() {
		t.mu.Lock()
		t.state &^= stateWaiting
		if t.signalled {
			t.signalled = false
			t.queued.Add(-1)
		}
	}()
	host.Blocking(wait)
}

// A condition lists the threads that wait for some state to change.
type condition []*thread

func (c *condition) await(host *vm.Thread, milliseconds int, interruptible bool, ready func() bool) outcome {
	t := host.Local.(*thread)
	*c = append(*c, t)
	result := await(host, milliseconds, interruptible, ready)
	*c = without(*c, t)
	return result
}

func (c *condition) broadcast() {
	for _, t := range *c {
		t.signal()
	}
}

func without[S ~[]T, T comparable](list S, item T) S {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
