package confine

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// maxDescriptors also bounds what the kernel holds in pipes and sockets.
const maxDescriptors = 1024

// Seal leaves every thread of a confined process only the calls that the filter lists.
func Seal(grants Grants) error {
	err := errors.Join(lower(unix.RLIMIT_CORE, 0), lower(unix.RLIMIT_MEMLOCK, 0), lower(unix.RLIMIT_NOFILE, maxDescriptors))
	if err != nil {
		return fmt.Errorf("the kernel refuses setrlimit: %w", err)
	}
	program, err := bpf.Assemble(filterFor(os.Getpid(), grants))
	if err != nil {
		return err
	}
	// Limits on speculation would slow the guest, and protect only the guest.
	const flags = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: (*unix.SockFilter)(unsafe.Pointer(&program[0]))}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return fmt.Errorf("the kernel refuses seccomp: %w", errno)
	}
	return nil
}

func lower(resource int, to uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return err
	}
	to = min(to, limit.Max)
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: to, Max: to})
}
