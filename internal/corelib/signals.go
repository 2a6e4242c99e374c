package corelib

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/corelib/threading"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// linuxSignals has the numbers of PosixSignal's members, which count down from -1.
var linuxSignals = [...]int{1, 2, 3, 15, 17, 18, 28, 21, 22, 20}

// Left alone, these signals do not end a process: SIGCHLD, SIGCONT, the three of job control, SIGURG and SIGWINCH.
var harmlessSignals = [...]int{17, 18, 20, 21, 22, 23, 28}

// signals passes the process's signals to PosixSignalRegistration.
type signals struct {
	mu      sync.Mutex
	caught  map[int]chan os.Signal // each has its own, since Stop takes a channel
	handler native.Addr
}

func bindSignals(b *vm.Bindings) {
	of := func(c *vm.Call) *signals { return vm.State[signals](c.Runtime) }
	b.Import("SystemNative_GetPlatformSignalNumber", func(c *vm.Call) {
		const highest = 64
		if n := c.Int(0); n < 0 && -n <= len(linuxSignals) {
			c.ReturnInt(linuxSignals[-n-1])
		} else if n > 0 && n <= highest {
			c.ReturnInt(n)
		}
	})
	b.Import("SystemNative_SetPosixSignalHandler", func(c *vm.Call) { of(c).handler = c.Addr(0) })
	b.Import("SystemNative_EnablePosixSignalHandling", func(c *vm.Call) {
		const kill, stop = 9, 19
		if c.Int(0) == kill || c.Int(0) == stop {
			c.Block.Errno = int32(syscall.EINVAL)
			return
		}
		// A guest that is not granted signals may listen, but none come.
		if posix.SystemOf(c.Runtime).Signals {
			of(c).catch(c.Thread, c.Int(0))
		}
		c.ReturnBool(true)
	})
	b.Import("SystemNative_DisablePosixSignalHandling", func(c *vm.Call) { of(c).release(c.Int(0)) })
	bindTerminalSignals(b)
	b.Import("SystemNative_RegisterForSigChld", func(c *vm.Call) { reportChildren(c.Thread, c.Addr(0)) })
	b.Import("SystemNative_HandleNonCanceledPosixSignal", func(c *vm.Call) { takeDefaultAction(c.Thread, c.Int(0)) })
}

func (s *signals) catch(t *vm.Thread, number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.caught[number] != nil {
		return
	}
	if s.caught == nil {
		s.caught = map[int]chan os.Signal{}
	}
	arrivals := make(chan os.Signal, 1)
	s.caught[number] = arrivals
	signal.Notify(arrivals, syscall.Signal(number))
	threading.StartBackground(t, func(t *vm.Thread) {
		defer signal.Stop(arrivals)
		for s.deliver(t, number, arrivals) {
		}
	})
}

// deliver waits for one signal, and reports false if no more will come.
func (s *signals) deliver(t *vm.Thread, number int, arrivals <-chan os.Signal) (open bool) {
	t.Blocking(func() {
		select {
		case _, open = <-arrivals:
		case <-t.Done():
		}
	})
	portable := number
	if i := slices.Index(linuxSignals[:], number); i >= 0 {
		portable = -i - 1
	}
	if open && t.Invoke(t.MethodAt(s.handler), native.Addr(number), native.Addr(portable)) == 0 {
		takeDefaultAction(t, number)
	}
	return open
}

func (s *signals) release(number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if arrivals := s.caught[number]; arrivals != nil {
		signal.Stop(arrivals)
		close(arrivals)
		delete(s.caught, number)
	}
}

// reportChildren calls handler whenever children of the guest's have exited.
// SIGCHLD plays no part, since it would speak of the host's children too.
func reportChildren(t *vm.Thread, handler native.Addr) {
	const reapAll, configureConsole = 0, 1
	callOnEach(t, posix.ChildExits(t.Runtime), handler, reapAll, configureConsole)
}

// callOnEach starts a thread that calls handler for each event, until the runtime ends.
func callOnEach[T any](t *vm.Thread, events <-chan T, handler native.Addr, args ...native.Addr) {
	threading.StartBackground(t, func(t *vm.Thread) {
		for {
			t.Blocking(func() {
				select {
				case <-events:
				case <-t.Done():
				}
			})
			t.Invoke(t.MethodAt(handler), args...)
		}
	})
}

func (s *signals) catches(number int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.caught[number] != nil
}

// takeDefaultAction ends the program with the code that a shell reports for a killed one.
func takeDefaultAction(t *vm.Thread, number int) {
	if !slices.Contains(harmlessSignals[:], number) {
		t.Abort(&vm.ExitError{Code: 128 + number})
	}
}
