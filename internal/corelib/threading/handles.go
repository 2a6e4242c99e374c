package threading

import (
	"slices"
	"time"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// The library asks for events, semaphores and mutexes in the terms of Win32.
const (
	waitAbandoned = 0x80
	waitTimeout   = 0x102

	errorFileNotFound  = 2
	errorInvalidHandle = 6
	errorAlreadyExists = 183
	errorNotOwner      = 288
	errorTooManyPosts  = 298
)

type waitableKind uint8

const (
	manualEvent waitableKind = iota
	autoEvent
	semaphore
	mutex
)

// A waitable is what a wait handle refers to.
type waitable struct {
	kind         waitableKind
	count, limit int // a mutex counts its owner's entries
	waits        []*wait

	owner     *thread
	abandoned bool
	name      posix.MutexName
	shared    *posix.SharedMutex // nil if the name is known only to this runtime
	handles   int

	signals *waitable // if this is the lock of a low-level monitor
}

// A wait is satisfied by whoever signals, so that no signal is lost to a reset
// that comes before the waiter runs.
type wait struct {
	*thread
	objects []*waitable
	all     bool
	result  int // waitTimeout until it is satisfied
}

func bindWaitHandles(b *vm.Bindings) {
	b.Import("CreateEventExW", func(c *vm.Call) {
		const manualReset, initiallySet = 1, 2
		event := &waitable{kind: autoEvent, count: int(vm.Bool(c.Int(2)&initiallySet != 0))}
		if c.Int(2)&manualReset != 0 {
			event.kind = manualEvent
		}
		refuseName(c, 1)
		create(c, event)
	})
	b.Import("CreateSemaphoreExW", func(c *vm.Call) {
		refuseName(c, 3)
		create(c, &waitable{kind: semaphore, count: c.Int(1), limit: c.Int(2)})
	})
	onHandle(b, "CloseHandle", closeHandle)
	onHandle(b, "SetEvent", func(c *vm.Call, w *waitable) int { return w.release(current(c), 1) })
	onHandle(b, "ReleaseMutex", func(c *vm.Call, w *waitable) int { return w.release(current(c), 1) })
	onHandle(b, "ResetEvent", func(_ *vm.Call, w *waitable) int {
		w.count = 0
		return 0
	})
	onHandle(b, "ReleaseSemaphore", func(c *vm.Call, w *waitable) int {
		if previous := c.Addr(2); previous != 0 {
			*native.At[int32](previous) = int32(w.count)
		}
		return w.release(current(c), c.Int(1))
	})

	b.Import("WaitHandle_WaitOneCore", func(c *vm.Call) {
		waitFor(c, &wait{objects: lookUp(c, c.Addr(0))}, c.Int(1), !c.Bool(2), false)
	})
	// The thread pool wakes the worker that has waited least, so that spare ones time out.
	b.Import("WaitHandle_WaitOnePrioritized", func(c *vm.Call) {
		waitFor(c, &wait{objects: lookUp(c, c.Addr(0))}, c.Int(1), false, true)
	})
	b.Import("WaitHandle_WaitMultipleIgnoringSyncContext", waitForMany)
	b.Import("WaitHandle_SignalAndWait", signalAndWait)
	bindMutexes(b)
	bindLowLevelMonitor(b)
}

// onHandle binds a function of a handle. f runs with the lock held and returns an error code or 0.
func onHandle(b *vm.Bindings, entryPoint string, f func(*vm.Call, *waitable) int) {
	b.Import(entryPoint, func(c *vm.Call) {
		s, failure := current(c).scheduler, errorInvalidHandle
		s.locked(func() {
			if w := s.handles[c.Addr(0)]; w != nil {
				failure = f(c, w)
			}
		})
		c.SetErrno(int32(failure))
		c.ReturnBool(failure == 0)
	})
}

func refuseName(c *vm.Call, arg int) {
	if c.Addr(arg) != 0 {
		c.Throw("System.PlatformNotSupportedException", "The named version of this synchronization primitive is not supported on this platform.")
	}
}

func create(c *vm.Call, w *waitable) {
	s := current(c).scheduler
	s.locked(func() { c.Return(s.newHandle(w)) })
}

func (s *scheduler) newHandle(w *waitable) native.Addr {
	s.lastHandle += 4
	s.handles[s.lastHandle] = w
	w.handles++
	return s.lastHandle
}

func closeHandle(c *vm.Call, w *waitable) int {
	t := current(c)
	delete(t.handles, c.Addr(0))
	w.handles--
	if w.handles == 0 && w.isNamed() && w.owner == t {
		w.abandon()
	} else {
		t.forgetIfUnused(w)
	}
	return 0
}

func (w *waitable) availableTo(t *thread) bool {
	if w.kind == mutex {
		return w.owner == nil || w.owner == t
	}
	return w.count > 0
}

// acquire takes what is available to t, and reports whether it was abandoned.
func (w *waitable) acquire(t *thread) (abandoned bool) {
	switch w.kind {
	case autoEvent, semaphore:
		w.count--
	case mutex:
		if w.count++; w.owner == nil {
			w.owner, t.mutexes = t, append(t.mutexes, w)
		}
		abandoned, w.abandoned = w.abandoned, false
	}
	return abandoned
}

// release signals w on behalf of t, and returns an error code or 0.
func (w *waitable) release(t *thread, count int) int {
	switch w.kind {
	case mutex:
		if w.owner != t {
			return errorNotOwner
		}
		w.count--
		if w.count == 0 {
			if w.shared != nil {
				w.shared.Unlock(false)
			}
			w.disown()
		}
		return 0
	case semaphore:
		if count > w.limit-w.count {
			return errorTooManyPosts
		}
		w.count += count
	default:
		w.count = 1
	}
	w.satisfyWaits()
	return 0
}

// abandon releases a mutex so that its next owner is told.
func (w *waitable) abandon() {
	if w.shared != nil {
		w.shared.Unlock(true)
	} else {
		w.abandoned = true
	}
	w.disown()
}

func (w *waitable) disown() {
	owner := w.owner
	owner.mutexes = without(owner.mutexes, w)
	w.owner, w.count = nil, 0
	w.satisfyWaits()
	owner.forgetIfUnused(w)
}

func (w *waitable) satisfyWaits() {
	for _, wait := range w.waits {
		if wait.result == waitTimeout && wait.try() {
			wait.signal()
		}
	}
}

// try satisfies the wait if it can be now.
func (w *wait) try() bool {
	if !w.all {
		i := slices.IndexFunc(w.objects, func(o *waitable) bool { return o.availableTo(w.thread) })
		if i >= 0 {
			w.result = i + waitAbandoned*int(vm.Bool(w.objects[i].acquire(w.thread)))
		}
		return i >= 0
	}
	if slices.ContainsFunc(w.objects, func(o *waitable) bool { return !o.availableTo(w.thread) }) {
		return false
	}
	w.result = 0
	for _, o := range w.objects {
		if o.acquire(w.thread) {
			w.result = waitAbandoned
		}
	}
	return true
}

// run needs the lock held.
func (w *wait) run(c *vm.Call, milliseconds int, interruptible, first bool) outcome {
	m := w.objects[0]
	if m.shared == nil || m.owner == current(c) {
		return w.runLocally(c, milliseconds, interruptible, first)
	}
	start, timeout := time.Now(), time.Duration(milliseconds)*time.Millisecond
	result := w.runLocally(c, milliseconds, interruptible, first)
	if result != satisfied {
		return result
	}
	if milliseconds != forever {
		timeout = max(timeout-time.Since(start), 0)
	}
	return w.lockShared(c.Thread, timeout)
}

func (w *wait) runLocally(c *vm.Call, milliseconds int, interruptible, first bool) outcome {
	w.thread, w.result = current(c), waitTimeout
	if w.try() {
		return satisfied
	}
	for _, o := range w.objects {
		if first {
			o.waits = slices.Insert(o.waits, 0, w)
		} else {
			o.waits = append(o.waits, w)
		}
	}
	result := await(c.Thread, milliseconds, interruptible, func() bool { return w.result != waitTimeout })
	for _, o := range w.objects {
		o.waits = without(o.waits, w)
	}
	return result
}

func lookUp(c *vm.Call, handles ...native.Addr) []*waitable {
	s, objects := current(c).scheduler, make([]*waitable, len(handles))
	s.locked(func() {
		for i, handle := range handles {
			objects[i] = s.handles[handle]
		}
	})
	if slices.Contains(objects, nil) {
		c.Throw("System.InvalidOperationException", "The handle is invalid.")
	}
	return objects
}

func waitFor(c *vm.Call, w *wait, milliseconds int, interruptible, first bool) {
	var result outcome
	current(c).locked(func() { result = w.run(c, milliseconds, interruptible, first) })
	if interruptible {
		c.ThrowIfAborted()
	}
	result.succeeded(c)
	c.ReturnInt(w.result)
}

func waitForMany(c *vm.Call) {
	w := &wait{objects: lookUp(c, native.Slice[native.Addr](c.Addr(0), c.Int(1))...), all: c.Bool(2)}
	for i, o := range w.objects {
		if o.isNamed() && len(w.objects) > 1 {
			c.Throw("System.PlatformNotSupportedException",
				"Wait operations on multiple wait handles including a named synchronization primitive are not supported on this platform.")
		}
		if w.all && slices.Contains(w.objects[:i], o) {
			c.Throw("System.DuplicateWaitObjectException", "")
		}
	}
	waitFor(c, w, c.Int(3), true, false)
}

func signalAndWait(c *vm.Call) {
	t, objects := current(c), lookUp(c, c.Addr(0), c.Addr(1))
	w := &wait{objects: objects[1:]}
	var result outcome
	t.locked(func() {
		if w.result = objects[0].release(t, 1); w.result == 0 {
			result = w.run(c, c.Int(2), true, false)
		}
	})
	if result.succeeded(c); w.result == errorNotOwner {
		c.Throw("System.ApplicationException", "Attempt to release mutex not owned by caller.")
	}
	c.ReturnInt(w.result)
}

// bindLowLevelMonitor adds the lock and condition variable on which the library builds its own.
func bindLowLevelMonitor(b *vm.Bindings) {
	const prefix = "SystemNative_LowLevelMonitor_"
	take := func(c *vm.Call, w *waitable) int {
		(&wait{objects: []*waitable{w}}).run(c, forever, false, false)
		return 0
	}
	b.Import(prefix+"Create", func(c *vm.Call) {
		create(c, &waitable{kind: autoEvent, count: 1, signals: &waitable{kind: autoEvent}})
	})
	onHandle(b, prefix+"Destroy", closeHandle)
	onHandle(b, prefix+"Acquire", take)
	onHandle(b, prefix+"Release", func(c *vm.Call, w *waitable) int { return w.release(current(c), 1) })
	onHandle(b, prefix+"Wait", func(c *vm.Call, w *waitable) int {
		w.release(current(c), 1)
		take(c, w.signals)
		return take(c, w)
	})
	onHandle(b, prefix+"Signal_Release", func(c *vm.Call, w *waitable) int {
		w.signals.release(current(c), 1)
		w.signals.count = 0
		return w.release(current(c), 1)
	})
}
