package posix

import (
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
)

// The parts of a robust mutex's lock word.
const hasWaiters, ownerDied, ownerBits = 1 << 31, 1 << 30, 1<<30 - 1

// The keeper is a sleeping thread in whose name this process owns its shared mutexes, since
// goroutines have no thread of their own. When it dies, with the process, the kernel goes
// through its robust list and marks each mutex as abandoned.
type keeper struct {
	mu   sync.Mutex
	id   uint32
	list robustList
	held []*mutexRecord
}

// robustList is the kernel's robust_list_head.
type robustList struct {
	first   native.Addr
	toWord  int         // from an entry to its lock word
	pending native.Addr // an entry that is being locked or unlocked
}

// processKeeper is static, so its list never moves.
var processKeeper keeper

var theKeeper = sync.OnceValue(func() *keeper {
	k, started := &processKeeper, make(chan struct{})
	var sample mutexRecord
	k.list.first, k.list.toWord = native.AddrOf(&k.list), int(native.AddrOf(&sample.word)-native.AddrOf(&sample.next))
	go func() {
		runtime.LockOSThread()
		k.id = uint32(unix.Gettid())
		_, _, _ = unix.RawSyscall(unix.SYS_SET_ROBUST_LIST, uintptr(k.list.first), uintptr(len(native.BytesOf(&k.list))), 0)
		close(started)
		select {}
	}()
	<-started
	return k
})

// do runs f on the keeper's behalf. It fails if f faults, because a file was cut short.
func (k *keeper) do(f func(*keeper)) (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		k.list.pending = 0
		if recover() != nil {
			err = unix.EFAULT
		}
	}()
	f(k)
	return nil
}

// tryLock returns the word as it leaves it. One who has waited may have been woken in place of others, and so must wake them in turn.
func (k *keeper) tryLock(r *mutexRecord, waited bool) (word uint32, locked, abandoned bool) {
	k.list.pending = native.AddrOf(&r.next)
	for {
		found := r.word.Load()
		word, locked = found, found&ownerBits == 0
		if locked {
			word = k.id | found&hasWaiters
		}
		if waited || !locked {
			word |= hasWaiters
		}
		if !r.word.CompareAndSwap(found, word) {
			continue
		}
		if locked {
			abandoned, r.abandoned = r.abandoned || found&ownerDied != 0, false
			r.next, k.list.first, k.held = k.list.first, k.list.pending, append(k.held, r)
		}
		return word, locked, abandoned
	}
}

func (k *keeper) unlock(r *mutexRecord, abandon bool) {
	i := slices.Index(k.held, r)
	if i < 0 {
		return
	}
	k.list.pending, k.held = native.AddrOf(&r.next), slices.Delete(k.held, i, i+1)
	// The list runs from the newest. Its links are in files that others can write, so none is read.
	link, older := &k.list.first, native.AddrOf(&k.list)
	if i < len(k.held) {
		link = &k.held[i].next
	}
	if i > 0 {
		older = native.AddrOf(&k.held[i-1].next)
	}
	*link, r.abandoned = older, abandon
	if !r.word.CompareAndSwap(k.id, 0) {
		// One call clears the word and wakes every waiter.
		const setToZero, everyone = 0, 1<<31 - 1
		futex(&r.word, futexWakeOp, everyone, 0, setToZero)
	}
}

const futexWait, futexWake, futexWakeOp = 0, 1, 5

// futex returns nothing, since a caller looks at the word again whatever happens.
func futex(word *atomic.Uint32, operation, value, second, third native.Addr) {
	at := uintptr(native.AddrOf(word))
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, at, uintptr(operation), uintptr(value), uintptr(second), at, uintptr(third))
}
