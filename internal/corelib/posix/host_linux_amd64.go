package posix

import (
	"time"

	"golang.org/x/sys/unix"
)

// Yield offers the processor to another thread.
func Yield() { _, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

func processorTime() (kernel, user time.Duration) {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return time.Duration(usage.Stime.Nano()), time.Duration(usage.Utime.Nano())
}

func askKernelName() []string {
	var u unix.Utsname
	_ = unix.Uname(&u)
	return []string{unix.ByteSliceToString(u.Sysname[:]), unix.ByteSliceToString(u.Release[:]), unix.ByteSliceToString(u.Version[:])}
}

// bindHost adds the areas that are Linux's throughout.
func bindHost(l library) {
	for _, bind := range [...]func(library){
		bindDescriptors, bindHostFiles, bindMappings, bindTerminal, bindWaits, bindPipes,
		bindAddresses, bindSockets, bindMessages, bindOptions, bindScheduling, bindNodes, bindNetworkInformation,
	} {
		bind(l)
	}
}
