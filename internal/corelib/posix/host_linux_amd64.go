package posix

import (
	"math"
	"time"

	"golang.org/x/sys/unix"
)

// Yield offers the processor to another thread.
func Yield() { _, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// PhysicalMemory returns the machine's bytes of memory, and how many are unused.
func PhysicalMemory() (total, free int) {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only for a bad address
	return int(info.Totalram) * int(info.Unit), int(info.Freeram+info.Bufferram) * int(info.Unit)
}

// StackLimit returns the bytes that ulimit -s allows, or math.MaxInt for any number.
func StackLimit() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_STACK, &limit) // fails only for a bad address
	return int(min(limit.Cur, math.MaxInt))
}

func processorTime() (kernel, user time.Duration) {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return time.Duration(usage.Stime.Nano()), time.Duration(usage.Utime.Nano())
}

// kernelName returns the system's name, release and version.
func kernelName() []string {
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
