package posix

import (
	"errors"
	"os"
	"sync/atomic"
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
	const longestSleep = 100 * time.Millisecond // between looks at whether the runtime has ended
	memory, deadline := &m.process.memory, time.Now().Add(timeout)
	for waited := false; ; waited = true {
		var seen uint32
		err = theKeeper().do(func(k *keeper) { seen, locked, abandoned = k.tryLock(m.record(), waited) })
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
