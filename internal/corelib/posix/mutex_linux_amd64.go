package posix

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
)

// mutexRecord is the start of a mutex's file: CoreCLR's header, a robust pthread
// mutex as glibc lays it out, and CoreCLR's note of the owner.
type mutexRecord struct {
	kind, version uint8
	_             [6]byte

	word       atomic.Uint32 // the owning thread's id, and the bits below
	_          [3]int32
	attributes int32
	_          [3]int32
	next       native.Addr // in the owning thread's robust list

	process, thread int64 // all ones while it is free
	abandoned       bool
}

const (
	mutexKind, mutexVersion = 0, 1
	sharedRobustRecursive   = 0x91

	hasWaiters, ownerDied, ownerBits = 1 << 31, 1 << 30, 1<<30 - 1
)

func sessionID() int {
	id, _ := unix.Getsid(0) // fails only for another process
	return id
}

// lockExclusively waits for a flock, but not for long once the runtime has ended.
func (p *process) lockExclusively(f *os.File) error {
	const retry, triesAfterEnd = time.Millisecond, 100
	for tries := 0; ; {
		err := unix.Flock(descriptorOf(f), unix.LOCK_EX|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) || tries == triesAfterEnd {
			return err
		}
		if p.hasEnded() {
			tries++
		}
		time.Sleep(retry)
	}
}

// unlockAndClose does not leave the flock to a child that has yet to exec.
func unlockAndClose(f *os.File) {
	_ = unix.Flock(descriptorOf(f), unix.LOCK_UN)
	closeAll(f)
}

func isLastUser(f *os.File) bool {
	return unix.Flock(descriptorOf(f), unix.LOCK_EX|unix.LOCK_NB) == nil
}

func (m *SharedMutex) record() *mutexRecord { return native.At[mutexRecord](m.page) }

func (m *SharedMutex) mapFile(created, locked bool) error {
	if created {
		fresh := mutexRecord{version: mutexVersion, attributes: sharedRobustRecursive, process: 1<<32 - 1, thread: -1}
		if _, err := m.file.Write(native.BytesOf(&fresh)); err != nil {
			return err
		}
		if err := m.file.Truncate(native.PageBytes); err != nil {
			return err
		}
	}
	info, err := m.file.Stat()
	if err == nil {
		err = errors.Join(m.checkOwner(m.path, info), unix.Flock(descriptorOf(m.file), unix.LOCK_SH|unix.LOCK_NB))
	}
	if err != nil {
		return err
	}
	var found mutexRecord
	_, err = m.file.ReadAt(native.BytesOf(&found), 0)
	if err != nil || found.kind != mutexKind || found.version != mutexVersion || found.attributes != sharedRobustRecursive {
		return ErrNotMutex
	}
	page, err := unix.MmapPtr(descriptorOf(m.file), 0, nil, native.PageBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	m.page = native.Addr(page)
	if locked {
		_, _, err = m.Lock(0)
	}
	return err
}

func (m *SharedMutex) unmap() {
	if m.page != 0 {
		native.Unmap(m.page, native.PageBytes)
	}
	closeAll(m.file)
}

// Lock waits for other processes and runtimes, for ever if timeout is negative. Its caller must
// keep the runtime's own threads apart.
func (m *SharedMutex) Lock(timeout time.Duration) (locked, abandoned bool, err error) {
	const futexWait, longestSleep = 0, 100 * time.Millisecond // between looks at whether the runtime has ended
	memory, deadline := &m.process.memory, time.Now().Add(timeout)
	for {
		var seen uint32
		err = theKeeper().do(func(k *keeper) { seen, locked, abandoned = k.tryLock(m.record()) })
		sleep := longestSleep
		if timeout >= 0 {
			sleep = min(sleep, time.Until(deadline))
		}
		if err != nil || locked || sleep <= 0 || m.process.hasEnded() {
			return locked, abandoned, err
		}
		limit := memory.copyOut(native.BytesOf(new(unix.NsecToTimespec(int64(sleep)))))
		futex(&m.record().word, futexWait, native.Addr(seen), limit, 0)
		memory.deallocate(limit)
	}
}

// Unlock releases the lock if it is held.
func (m *SharedMutex) Unlock(abandon bool) {
	_ = theKeeper().do(func(k *keeper) { k.unlock(m.record(), abandon) }) // nobody can wait on a file that was cut short
}

// futex returns nothing, since a caller looks at the word again whatever happens.
func futex(word *atomic.Uint32, operation, value, second, third native.Addr) {
	at := uintptr(native.AddrOf(word))
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, at, uintptr(operation), uintptr(value), uintptr(second), at, uintptr(third))
}

// The keeper is the system's thread that owns every shared mutex of this process, since
// goroutines have no thread of their own. When it dies, with the process, the kernel goes
// through its robust list and marks each mutex as abandoned.
type keeper struct {
	work chan func()
	id   uint32
	list *robustList
	held []*mutexRecord
}

// robustList is the kernel's robust_list_head.
type robustList struct {
	first   native.Addr
	toWord  int         // from an entry to its lock word
	pending native.Addr // an entry that is being locked or unlocked
}

var theKeeper = sync.OnceValue(func() *keeper {
	k := &keeper{work: make(chan func()), list: &keptMutexes}
	go k.serve()
	return k
})

// keptMutexes is static, so it never moves.
var keptMutexes robustList

func (k *keeper) serve() {
	runtime.LockOSThread()
	debug.SetPanicOnFault(true)
	var sample mutexRecord
	head := native.AddrOf(k.list)
	k.id, k.list.first, k.list.toWord = uint32(unix.Gettid()), head, int(native.AddrOf(&sample.word)-native.AddrOf(&sample.next))
	_, _, _ = unix.RawSyscall(unix.SYS_SET_ROBUST_LIST, uintptr(head), uintptr(len(native.BytesOf(k.list))), 0)
	for f := range k.work {
		f()
	}
}

// do runs f on the keeper's thread. It fails if f faults, because a file was cut short.
func (k *keeper) do(f func(*keeper)) error {
	done := make(chan error)
	k.work <- func() {
		err := error(syscall.EFAULT)
		defer func() {
			_ = recover()
			k.list.pending = 0
			done <- err
		}()
		f(k)
		err = nil
	}
	return <-done
}

// tryLock returns the word as it leaves it. It always claims that there are waiters,
// so that neither it nor glibc ever releases the mutex without waking one.
func (k *keeper) tryLock(r *mutexRecord) (word uint32, locked, abandoned bool) {
	k.list.pending = native.AddrOf(&r.next)
	for {
		found := r.word.Load()
		word, locked = found|hasWaiters, found&ownerBits == 0
		if locked {
			word = k.id | hasWaiters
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
	link, older := &k.list.first, native.AddrOf(k.list)
	if i < len(k.held) {
		link = &k.held[i].next
	}
	if i > 0 {
		older = native.AddrOf(&k.held[i-1].next)
	}
	*link, r.abandoned = older, abandon
	// One call clears the word and wakes every waiter.
	const futexWakeOp, setToZero, everyone = 5, 0, 1<<31 - 1
	futex(&r.word, futexWakeOp, everyone, 0, setToZero)
}
