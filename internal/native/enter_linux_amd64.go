package native

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// The signal handler reads these.
var (
	guestCodeStart, guestCodeEnd Addr
	previousHandlers             [32]Addr
)

//go:noescape
func resume(t *Thread)

//go:noescape
func stubAddresses(s *Stubs) (handler Addr)

//go:noescape
func slowStubAddresses(s *Stubs)

// CoroutineRoutines returns the addresses of the routines that Coroutine describes.
func CoroutineRoutines() (enter, suspend Addr)

// Goroutine returns a nonzero number that no other running goroutine has.
func Goroutine() uintptr

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

//go:linkname goyield runtime.goyield
func goyield()

// YieldProcessor is runtime.Gosched for a goroutine that stays in its own processor's queue, which takes no lock and wakes no thread.
func YieldProcessor() { goyield() }

// Resume runs guest code from t.Context until it next exits. To Go's scheduler
// and collector that is a system call, so neither waits for the guest.
//
//go:nosplit
//go:norace
func Resume(t *Thread) {
	orderWithGuests()
	entersyscall()
	errno := (*int32)(pointer(t.ErrnoAt))
	if errno == nil {
		errno = &t.Errno
	}
	*errno = t.Errno
	resume(t)
	t.Errno = *errno
	exitsyscall()
	orderWithGuests()
}

// Supported says why guest code cannot run on this machine, if it cannot.
func Supported() error {
	if x := &cpu.X86; !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasFMA {
		return errors.New("running programs is unsupported on this processor: it needs x86-64-v3 (AVX2, BMI2 and FMA)")
	}
	return nil
}

// Prepare readies the process to run guest code.
func Prepare() (*Stubs, error) { return prepare() }

var prepare = sync.OnceValues(func() (*Stubs, error) {
	if err := Supported(); err != nil {
		return nil, err
	}
	code, err := codeSpace()
	if err != nil {
		return nil, err
	}
	guestCodeStart, guestCodeEnd = code.start, code.end
	stubs := new(Stubs)
	handler := stubAddresses(stubs)
	slowStubAddresses(stubs)
	return stubs, errors.Join(intercept(unix.SIGSEGV, handler), intercept(unix.SIGBUS, handler))
})

type sigaction struct {
	handler               Addr
	flags, restorer, mask uint64
}

// intercept puts handler in front of Go's, with Go's own flags and mask.
func intercept(signal unix.Signal, handler Addr) error {
	var action sigaction
	if err := rtSigaction(signal, nil, &action); err != nil {
		return err
	}
	previousHandlers[signal], action.handler = action.handler, handler
	return rtSigaction(signal, &action, nil)
}

func rtSigaction(signal unix.Signal, set, old *sigaction) error {
	const maskBytes = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), maskBytes, 0, 0)
	if errno != 0 {
		return fmt.Errorf("cannot handle %v: %w", signal, errno)
	}
	return nil
}
