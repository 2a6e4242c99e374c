package corelib

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/vm"
)

// Signals that package syscall lacks on some platforms.
const sigChild, sigContinue, sigResize = syscall.Signal(17), syscall.Signal(18), syscall.Signal(28)

// terminalGuard is done once the signals that bear on the terminal are watched.
type terminalGuard struct{ sync.Once }

func bindTerminalSignals(b *vm.Bindings) {
	b.Import("SystemNative_InitializeTerminalAndSignalHandling", func(c *vm.Call) {
		if rt := c.Runtime; posix.SystemOf(rt).Signals && posix.HasTerminal(rt) {
			vm.State[terminalGuard](rt).Do(func() {
				// Those that the process was started without, as under nohup, stay ignored.
				wanted := slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM}, signal.Ignored)
				arrivals := make(chan os.Signal, len(wanted)+1)
				signal.Notify(arrivals, append(wanted, sigContinue)...)
				go guardTerminal(rt, arrivals)
			})
		}
		c.ReturnBool(true)
	})
	// The handler makes Console forget the window's size and the cursor's position.
	b.Import("SystemNative_SetTerminalInvalidationHandler", func(c *vm.Call) {
		if posix.SystemOf(c.Runtime).Signals {
			arrivals := make(chan os.Signal, 1)
			signal.Notify(arrivals, sigChild, sigContinue, sigResize)
			c.OnClose(func() { signal.Stop(arrivals) })
			callOnEach(c.Thread, arrivals, c.Addr(0))
		}
	})
}

// guardTerminal restores the terminal before a signal that the guest does not catch ends the process.
func guardTerminal(rt *vm.Runtime, arrivals chan os.Signal) {
	defer signal.Stop(arrivals)
	for {
		select {
		case <-rt.Done():
			return
		case arrived := <-arrivals:
			if arrived == sigContinue {
				posix.RetakeTerminal(rt)
			} else if !vm.State[signals](rt).catches(int(arrived.(syscall.Signal))) {
				posix.RestoreTerminal(rt)
				signal.Stop(arrivals)
				self, _ := os.FindProcess(os.Getpid()) // neither can fail for this process
				_ = self.Signal(arrived)
				return
			}
		}
	}
}
