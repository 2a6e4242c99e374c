package posix

import (
	"encoding/binary"
	"log/syslog"
	"os"
	"os/signal"
	"path"
	"slices"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
)

// Go's runtime must go on handling these: faults, preemption, the two by which
// threads are told of a change of user, and the one that leaves zombies to wait for.
var (
	faultSignals   = []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE}
	runtimeSignals = slices.Concat(faultSignals, []unix.Signal{unix.SIGURG, 32, 33, unix.SIGCHLD})
)

// goHandler is the disposition by which a signal reaches package os/signal.
func goHandler() native.Disposition { return native.DispositionOf(unix.SIGURG) }

// restoreSignals gives signals the effects that they had before Go's runtime started.
func restoreSignals(ignoredAtStart map[syscall.Signal]bool, goDumps bool) {
	handler := goHandler()
	for number := unix.Signal(1); number <= LastSignal; number++ {
		switch ignored, known := ignoredAtStart[number]; {
		case slices.Contains(runtimeSignals, number) || native.DispositionOf(number) != handler:
		case goDumps && (number == unix.SIGTRAP || number == unix.SIGILL):
		case ignored || number == unix.SIGPIPE: // as .NET does
			signal.Ignore(number) // or Go would reset it for children
			native.SetDisposition(number, native.Ignore)
		case !known && number != unix.SIGPROF && os.Getpid() != 1:
			// Go's handler gives a signal that it has let go of the effect that it had at the start.
			signal.Ignore(number)
			if native.DispositionOf(number) == native.Ignore {
				native.SetDisposition(number, handler)
				break
			}
			fallthrough
		default:
			native.SetDisposition(number, native.DefaultAction)
		}
	}
	// Only those that another process sends arrive here.
	sent := make(chan os.Signal, 1)
	for _, number := range faultSignals {
		signal.Notify(sent, number)
	}
	go func() {
		for arrived := range sent {
			if number := arrived.(unix.Signal); !ignoredAtStart[number] {
				DieOf(number, func() {})
			}
		}
	}()
}

// terminationWasIgnored is set while SIGTERM is caught though it was ignored. Of that signal alone .NET tells handlers even so.
var terminationWasIgnored atomic.Bool

// ignoreAgain reports whether a signal that was caught had been ignored before.
func ignoreAgain(number syscall.Signal) bool {
	was := number == unix.SIGTERM && terminationWasIgnored.Swap(false)
	if was {
		signal.Ignore(number)
	}
	return was
}

// Catch sends a signal to arrivals, unless it is ignored. It is for a runtime that owns its process.
func Catch(number syscall.Signal, arrivals chan<- os.Signal) {
	if native.DispositionOf(number) == native.Ignore {
		if number != unix.SIGTERM {
			return
		}
		terminationWasIgnored.Store(true)
	}
	signal.Notify(arrivals, number)
	if native.DispositionOf(number) == native.DefaultAction {
		native.SetDisposition(number, goHandler())
	}
}

// Release gives a signal that was caught its default effect again.
func Release(number syscall.Signal) {
	if !slices.Contains(runtimeSignals, number) && !ignoreAgain(number) && native.DispositionOf(number) == goHandler() {
		native.SetDisposition(number, native.DefaultAction)
	}
}

// DieOf calls first and has a signal end the process. No signal ends process 1.
func DieOf(number syscall.Signal, first func()) {
	if !ignoreAgain(number) && native.DispositionOf(number) != native.Ignore && os.Getpid() != 1 {
		first()
		native.SetDisposition(number, native.DefaultAction)
		_ = unix.Kill(os.Getpid(), number) // a process may always signal itself
	}
}

// exitedChild returns a child that waits to be reaped, or 0.
func exitedChild() int {
	const pidOffset = 16 // which Siginfo has as padding
	var info unix.Siginfo
	_ = unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) // there may be no child
	return int(binary.LittleEndian.Uint32(native.BytesOf(&info)[pidOffset:]))
}

func reapOrphan(pid int) { _, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil) }

func setEffectiveUser(id int) error { return syscall.Seteuid(id) }

// logToSystem drops the text if nothing listens.
func logToSystem(priority int, text string) {
	if log, err := syslog.New(syslog.LOG_USER|syslog.Priority(priority), path.Base(os.Args[0])); err == nil {
		_, _ = log.Write([]byte(text))
		_ = log.Close()
	}
}
