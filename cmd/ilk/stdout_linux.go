package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// keepStdout returns a standard output that the program cannot close. With alone, the program's own becomes standard error.
func keepStdout(alone bool) (*os.File, error) {
	kept, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
	if err == nil && alone {
		err = unix.Dup3(unix.Stderr, unix.Stdout, 0)
	}
	if err != nil {
		return nil, os.NewSyscallError("dup", err)
	}
	return os.NewFile(uintptr(kept), "standard output"), nil
}
