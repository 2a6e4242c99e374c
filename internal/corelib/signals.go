package corelib

import (
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/corelib/threading"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Signals that package syscall lacks on some platforms.
const sigContinue, sigResize = syscall.Signal(18), syscall.Signal(28)

var (
	// linuxSignals has the numbers of PosixSignal's members, which count down from -1.
	linuxSignals = [...]syscall.Signal{1, 2, 3, 15, 17, 18, 28, 21, 22, 20}
	// Once caught, these do nothing more: SIGCHLD, the three that stop a process, SIGURG and SIGWINCH.
	harmlessSignals = [...]syscall.Signal{17, 20, 21, 22, 23, 28}
)

// signals passes the process's signals to the class library. A runtime
// that does not own its process may listen, but none come.
type signals struct {
	mu       sync.Mutex
	arrivals chan os.Signal // nil until one is caught
	uses     [posix.LastSignal + 1]signalUse

	handler    native.Addr // PosixSignalRegistration's
	invalidate native.Addr // makes Console forget the window's size and the cursor's position
}

// A signalUse is a set of reasons for catching a signal.
type signalUse uint8

const (
	registered signalUse = 1 << iota
	invalidatesConsole
	changesTerminal
)

func signalsOf(t *vm.Thread) *signals { return vm.State[signals](t.Guest) }

func bindSignals(b *vm.Bindings) {
	b.Import("SystemNative_GetPlatformSignalNumber", func(c *vm.Call) {
		if n := c.Int(0); n < 0 && -n <= len(linuxSignals) {
			c.ReturnInt(int(linuxSignals[-n-1]))
		} else if n > 0 && n <= posix.LastSignal {
			c.ReturnInt(n)
		}
	})
	b.Import("SystemNative_SetPosixSignalHandler", func(c *vm.Call) { signalsOf(c.Thread).handler = c.Addr(0) })
	b.Import("SystemNative_EnablePosixSignalHandling", func(c *vm.Call) {
		const kill, stop = 9, 19
		if c.Int(0) == kill || c.Int(0) == stop {
			c.SetErrno(int32(syscall.EINVAL))
			return
		}
		signalsOf(c.Thread).catch(c.Thread, registered, syscall.Signal(c.Int(0)))
		c.ReturnBool(true)
	})
	b.Import("SystemNative_DisablePosixSignalHandling", func(c *vm.Call) { signalsOf(c.Thread).unregister(syscall.Signal(c.Int(0))) })
	b.Import("SystemNative_HandleNonCanceledPosixSignal", func(c *vm.Call) { takeDefaultAction(c.Thread, syscall.Signal(c.Int(0))) })
	b.Import("SystemNative_InitializeTerminalAndSignalHandling", func(c *vm.Call) {
		if posix.HasTerminal(c.Guest) {
			signalsOf(c.Thread).catch(c.Thread, changesTerminal, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, sigContinue)
		}
		c.ReturnBool(true)
	})
	b.Import("SystemNative_SetTerminalInvalidationHandler", func(c *vm.Call) {
		s := signalsOf(c.Thread)
		s.invalidate = c.Addr(0)
		s.catch(c.Thread, invalidatesConsole, posix.SignalChild, sigContinue, sigResize)
	})
	// SIGCHLD plays no part here, since it would speak of the host's children too.
	b.Import("SystemNative_RegisterForSigChld", func(c *vm.Call) {
		const reapAll, configureConsole = 0, 1
		handler := c.Addr(0)
		serveEvents(c.Thread, posix.ChildExits(c.Guest), func(t *vm.Thread, _ struct{}) {
			t.Invoke(t.MethodAt(handler), reapAll, configureConsole)
		})
	})
}

func (s *signals) catch(t *vm.Thread, use signalUse, numbers ...syscall.Signal) {
	if !posix.OwnsProcess(t.Guest) {
		return
	}
	s.mu.Lock()
	first := s.arrivals == nil
	if first {
		s.arrivals = make(chan os.Signal, 4*posix.LastSignal)
	}
	for _, number := range numbers {
		s.uses[number] |= use
		posix.Catch(number, s.arrivals)
	}
	s.mu.Unlock()
	if first {
		serveEvents(t, s.arrivals, s.deliver)
	}
}

func (s *signals) unregister(number syscall.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.uses[number] == registered {
		posix.Release(number)
	}
	s.uses[number] &^= registered
}

func (s *signals) deliver(t *vm.Thread, arrived os.Signal) {
	number := arrived.(syscall.Signal)
	s.mu.Lock()
	use := s.uses[number]
	s.mu.Unlock()
	if use&invalidatesConsole != 0 {
		t.Invoke(t.MethodAt(s.invalidate))
	}
	portable := int(number)
	if i := slices.Index(linuxSignals[:], number); i >= 0 {
		portable = -i - 1
	}
	if use&registered == 0 || t.Invoke(t.MethodAt(s.handler), native.Addr(number), native.Addr(portable)) == 0 {
		takeDefaultAction(t, number)
	}
}

// takeDefaultAction follows a signal that was caught and that no handler canceled.
func takeDefaultAction(t *vm.Thread, number syscall.Signal) {
	t.Blocking(func() {
		switch {
		case !posix.OwnsProcess(t.Guest):
		case number == sigContinue:
			posix.RetakeTerminal(t.Guest)
		case !slices.Contains(harmlessSignals[:], number):
			posix.DieOf(number, func() { posix.RestoreTerminal(t.Guest) })
		}
	})
}

// serveEvents starts a thread that handles each event, until the runtime ends.
func serveEvents[T any](t *vm.Thread, events <-chan T, handle func(*vm.Thread, T)) {
	threading.StartBackground(t, func(t *vm.Thread) {
		for {
			var event T
			t.Blocking(func() {
				select {
				case event = <-events:
				case <-t.Done():
				}
			})
			handle(t, event)
		}
	})
}
