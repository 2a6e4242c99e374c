package threading

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A monitor is only the lock word in its object's header. Threads that wait for
// one are filed under the object's hash code, which a collection does not change.
const (
	contended  = 1 // whoever unlocks must wake a waiter
	depthUnit  = 2 // counts entries after the first
	depthMask  = 0xFE
	ownerShift = 8

	// A thread looks this often at a lock before it blocks, and pauses twice as long each time, up to the most.
	lockSpins, longestPause = 16, 16
)

// A lockWaiter waits to enter a monitor or, in Monitor.Wait, for a pulse.
type lockWaiter struct {
	*thread
	variable native.Addr // holds the object, wherever it moves
	forPulse bool
	woken    bool
}

func bindMonitor(b *vm.Bindings) {
	const monitor = "System.Threading.Monitor::"
	b.HeaderIL(monitor+"TryEnter_FastPath", abi.LockOffset, func(g *vm.Guest, code *ilgen.Builder, word func()) {
		emitFastPath(g, code, word, true)
	})
	b.HeaderIL(monitor+"Exit_FastPath", abi.LockOffset, func(g *vm.Guest, code *ilgen.Builder, word func()) {
		emitFastPath(g, code, word, false)
	})
	b.IL(monitor+"TryEnter_FastPath_WithTimeout", func(_ *vm.Guest, m *types.Method, code *ilgen.Builder) {
		const entered, useSlowPath = 1, 2
		code.Emit("ldarg.0; call $tryEnter; brfalse slow; ldc.i4 $entered; ret; slow: ldc.i4 $useSlowPath; ret", ilgen.Named{
			"tryEnter": m.Owner.Method("TryEnter_FastPath", 1), "entered": entered, "useSlowPath": useSlowPath,
		})
	})
	b.Func(monitor+"IsEnteredNative", func(c *vm.Call) { c.ReturnBool(current(c).owns(lockWord(c.Object(0)).Load())) })
	b.Import("Monitor_Enter_Slowpath", func(c *vm.Call) { enter(c, forever, true).succeeded(c) })
	b.Import("Monitor_TryEnter_Slowpath", func(c *vm.Call) { c.ReturnBool(enter(c, c.Int(1), true).succeeded(c)) })
	b.Import("Monitor_Exit_Slowpath", exit)
	b.Import("Monitor_Wait", waitForPulse)
	b.Import("Monitor_Pulse", func(c *vm.Call) { pulse(c, false) })
	b.Import("Monitor_PulseAll", func(c *vm.Call) { pulse(c, true) })
	b.Import("Monitor_GetLockContentionCount", func(c *vm.Call) { c.ReturnInt(int(current(c).contentions.Load())) })
}

// emitFastPath writes an uncontended entry or exit. To the library, true means
// success for the one and failure for the other.
func emitFastPath(g *vm.Guest, code *ilgen.Builder, word func(), entering bool) {
	i32 := g.Loader.Known.Int32
	code.Locals(i32, i32, i32) // the word as it is, as this thread's first entry sets it, and as it should become
	word()
	code.Emit("volatile.; ldind.i4; stloc.0")
	emitThreadID(g, code)
	code.Emit("ldc.i4 $; shl; stloc.1", ownerShift)
	if entering {
		code.Emit(`ldloc.1; stloc.2; ldloc.0; brfalse swap
			ldloc.0; ldloc.1; xor; ldc.i4 $; bge.un slow
			ldloc.0; ldc.i4 $; add; stloc.2`, depthMask, depthUnit)
	} else {
		code.Emit(`ldloc.0; ldloc.1; beq swap
			ldloc.0; ldloc.1; xor; ldc.i4 $unit; sub; ldc.i4 $depths; bge.un slow
			ldloc.0; ldc.i4 $unit; sub; stloc.2`, ilgen.Named{"unit": depthUnit, "depths": depthMask - depthUnit})
	}
	code.Emit("swap:")
	word()
	code.Emit("ldloc.2; ldloc.0; call $compareExchange; ldloc.0; bne.un slow; ldc.i4 $swapped; ret; slow: ldc.i4 $failed; ret", ilgen.Named{
		"compareExchange": compareExchange(g), "swapped": int(vm.Bool(entering)), "failed": int(vm.Bool(!entering)),
	})
}

// identityHash returns the hash code that o keeps for life.
func identityHash(o abi.Object) uint32 {
	const bits = 26 // as many as .NET gives
	hash := native.At[atomic.Uint32](o.Add(abi.HashOffset))
	for hash.Load() == 0 {
		hash.CompareAndSwap(0, rand.Uint32N(1<<bits))
	}
	return hash.Load()
}

func lockWord(o abi.Object) *atomic.Uint32 { return native.At[atomic.Uint32](o.Add(abi.LockOffset)) }

func (t *thread) owns(word uint32) bool { return int(word>>ownerShift) == t.id }

// owned returns the object of a QCall, or throws if this thread has not entered it.
func owned(c *vm.Call) abi.Object {
	o := c.Addr(0).Load()
	if !current(c).owns(lockWord(o).Load()) {
		c.Throw("System.Threading.SynchronizationLockException", "Object synchronization method was called from an unsynchronized block of code.")
	}
	return o
}

func enter(c *vm.Call, milliseconds int, interruptible bool) outcome {
	t, variable := current(c), c.Addr(0)
	word, mine := lockWord(variable.Load()), uint32(t.id)<<ownerShift
	if was := word.Load(); t.owns(was) {
		if was&depthMask == depthMask {
			t.deepen(c.Thread, variable.Load(), 1)
		} else {
			word.Add(depthUnit)
		}
		return satisfied
	}
	for look := range lockSpins {
		if word.Load() == 0 && word.CompareAndSwap(0, mine) {
			return satisfied
		} else if milliseconds == 0 {
			return timedOut
		}
		if t.queued.Load() > mostQueuedToSpin {
			break
		}
		spin(min(1<<look, longestPause))
	}
	t.contentions.Add(1)
	t.mu.Lock()
	defer t.mu.Unlock()
	w := &lockWaiter{thread: t, variable: variable}
	defer w.file()()
	// A waiter cannot tell whether it was the last, so it leaves the lock contended.
	return await(c.Thread, milliseconds, interruptible, func() bool {
		w.woken = false
		for word := lockWord(variable.Load()); ; {
			if was := word.Load(); was == 0 && word.CompareAndSwap(0, mine|contended) {
				return true
			} else if was != 0 && word.CompareAndSwap(was, was|contended) {
				return false
			}
		}
	})
}

// file lists w as waiting, and returns the function that undoes that.
func (w *lockWaiter) file() func() {
	hash := identityHash(w.variable.Load())
	w.locks[hash] = append(w.locks[hash], w)
	return func() {
		if w.locks[hash] = without(w.locks[hash], w); len(w.locks[hash]) == 0 {
			delete(w.locks, hash)
		}
	}
}

// wakeWaiters wakes the longest waiting, or all, of one kind of o's waiters.
func (s *scheduler) wakeWaiters(o abi.Object, forPulse, all bool) {
	for _, w := range s.locks[identityHash(o)] {
		if w.forPulse == forPulse && !w.woken && w.variable.Load() == o {
			w.woken = true
			if w.signal(); !all {
				return
			}
		}
	}
}

// deepen changes the count of entries that o's lock word has no room for. It
// reports false if that would make the count negative.
func (t *thread) deepen(host *vm.Thread, o abi.Object, change int) bool {
	for handle := range t.deepLocks {
		if handle.Load() == o {
			if t.deepLocks[handle] += change; t.deepLocks[handle] == 0 {
				delete(t.deepLocks, handle)
				host.Heap.FreeHandle(handle)
			}
			return true
		}
	}
	if change > 0 {
		if t.deepLocks == nil {
			t.deepLocks = map[native.Addr]int{}
		}
		t.deepLocks[host.NewHandle(heap.Strong, o)] = change
	}
	return change > 0
}

func exit(c *vm.Call) {
	t, o := current(c), owned(c)
	switch depth := lockWord(o).Load() & depthMask; {
	case depth == 0:
		t.locked(func() { t.unlock(o) })
	case depth != depthMask || !t.deepen(c.Thread, o, -1):
		lockWord(o).Add(^uint32(depthUnit - 1))
	}
}

// unlock leaves o however often it was entered, and returns the depth bits.
func (s *scheduler) unlock(o abi.Object) uint32 {
	was := lockWord(o).Swap(0)
	if was&contended != 0 {
		s.wakeWaiters(o, false, false)
	}
	return was & depthMask
}

func waitForPulse(c *vm.Call) {
	t, o := current(c), owned(c)
	var depth uint32
	var result outcome
	t.locked(func() {
		w := &lockWaiter{thread: t, variable: c.Addr(0), forPulse: true}
		defer w.file()()
		depth = t.unlock(o)
		result = await(c.Thread, c.Int(1), true, func() bool { return w.woken })
	})
	enter(c, forever, false)
	lockWord(c.Addr(0).Load()).Add(depth)
	c.ThrowIfAborted()
	c.ReturnBool(result.succeeded(c))
}

func pulse(c *vm.Call, all bool) {
	t, o := current(c), owned(c)
	t.locked(func() { t.wakeWaiters(o, true, all) })
}
