package native

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

// The assembly finds a guest thread from its stack pointer, in a table with a
// word for each span of addresses: the page number of the Thread, above the
// number of pages in its stack. Each 4 GiB that has had a stack has a table.
const (
	addressBits    = 47
	stackTableBits = 32
	stackSpanBits  = 20
	stackPageBits  = 28
	pageShift      = 12
)

type stackTable [1 << (stackTableBits - stackSpanBits)]Addr

var (
	stackTables [1 << (addressBits - stackTableBits)]Addr // of those in madeTables, or 0
	madeTables  sync.Map                                  // index to *stackTable
	// strayCallback is a C function that serves a *CallbackFrame that is on no guest's stack.
	strayCallback Addr //nolint:unused // read in assembly
)

// CallbackRoutine returns the address of the routine through which C calls a Callback.
func CallbackRoutine() Addr

func onForeignFault() //nolint:unused // only assembly names it

func foreignFaultHandler() Addr

// AddStack makes it known that the bytes below t are its stack. No other stack may come within a mebibyte.
func AddStack(t *Thread, bytes int) {
	markStack(t, bytes, AddrOf(t)>>pageShift<<stackPageBits|Addr(bytes>>pageShift))
}

// RemoveStack undoes AddStack.
func RemoveStack(t *Thread, bytes int) { markStack(t, bytes, 0) }

// The kernel orders the writes for one address, by unmapping and mapping it, which the race detector cannot see.
//
//go:norace
func markStack(t *Thread, bytes int, word Addr) {
	for span := AddrOf(t).Add(-bytes) >> stackSpanBits; span <= (AddrOf(t)-1)>>stackSpanBits; span++ {
		table := stackTableAt(int(span) / len(stackTable{}))
		table[int(span)%len(table)] = word
	}
}

func stackTableAt(index int) *stackTable {
	found, ok := madeTables.Load(index)
	if !ok {
		found, _ = madeTables.LoadOrStore(index, new(stackTable))
	}
	table := found.(*stackTable)
	AddrOf(&stackTables[index]).Publish(AddrOf(table))
	return table
}

// AdmitC readies the process, after Prepare, for guests that load libraries.
// Their callbacks from threads that run no guest go to serve. Call it once.
func AdmitC(linker Linker, serve func(*CallbackFrame)) error {
	strayCallback = linker.Export(func(frame Addr) { serve(At[CallbackFrame](frame)) })
	// These signals may have no handler yet, so they borrow the flags of one that has.
	var action, previous sigaction
	err := rtSigaction(unix.SIGBUS, nil, &action)
	action.handler = foreignFaultHandler()
	for _, signal := range [...]unix.Signal{unix.SIGABRT, unix.SIGFPE, unix.SIGILL} {
		err = errors.Join(err, rtSigaction(signal, nil, &previous))
		previousHandlers[signal] = previous.handler
		err = errors.Join(err, rtSigaction(signal, &action, nil))
	}
	return err
}

// IsGuestCode reports whether pc is in code that the compiler made.
func IsGuestCode(pc Addr) bool { return pc >= guestCodeStart && pc < guestCodeEnd }

// FenceAllThreads has the effect of a memory fence on each of the process's
// threads, so that they need none of their own.
func FenceAllThreads() {
	const expedited = 1 << 3
	if hasMembarrier() {
		_, _, _ = unix.Syscall(unix.SYS_MEMBARRIER, expedited, 0, 0)
		return
	}
	// Taking away a page that is in use makes the kernel interrupt every processor that may have it.
	if page, err := Map(PageBytes); err == nil {
		page.Store(1)
		Unmap(page, PageBytes)
	}
}

var hasMembarrier = sync.OnceValue(func() bool {
	const registerExpedited = 1 << 4
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, registerExpedited, 0, 0)
	return errno == 0
})
