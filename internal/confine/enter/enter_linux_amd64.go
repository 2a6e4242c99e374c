package enter

import (
	"syscall"
	"unsafe"
)

// Package syscall is older than these.
const (
	sysSeccomp, sysCloseRange, sysLandlockRestrictSelf = 317, 436, 446

	setNoNewPrivileges = 38
	closeOnExec        = 4
	capabilitiesV3     = 0x2008_0522
	setFilter          = 1
	keepSpeculating    = 4
	allow, refuse      = 0x7fff_0000, 0x0005_0000 | uint32(syscall.EPERM)
)

// noSockets keeps the program's own initializers from fetching anything. The list of what is allowed comes after them.
var noSockets = [...]syscall.SockFilter{
	{Code: syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS},
	{Code: syscall.BPF_JMP | syscall.BPF_JEQ, K: syscall.SYS_SOCKET, Jf: 1},
	{Code: syscall.BPF_RET, K: refuse},
	{Code: syscall.BPF_RET, K: allow},
}

// Initializers run on the main thread, locked to it.
func init() {
	stage, _ := syscall.Getenv(Variable)
	if stage != Entering {
		return
	}
	header, none := [2]uint32{capabilitiesV3}, [6]uint32{}
	filter := syscall.SockFprog{Len: uint16(len(noSockets)), Filter: &noSockets[0]}

	must("no_new_privs")(syscall.RawSyscall6(syscall.SYS_PRCTL, setNoNewPrivileges, 1, 0, 0, 0, 0))
	must("capset")(syscall.RawSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0))
	must("Landlock")(syscall.RawSyscall(sysLandlockRestrictSelf, Ruleset, 0, 0))
	must("seccomp")(syscall.RawSyscall(sysSeccomp, setFilter, keepSpeculating, uintptr(unsafe.Pointer(&filter))))
	must("close_range")(syscall.RawSyscall(sysCloseRange, Ruleset, 1<<32-1, closeOnExec))
	_ = syscall.Setenv(Variable, Entered) // fails only for a bad name
	fail("execve", syscall.Exec(Executable, []string{Name}, syscall.Environ()))
}

func must(step string) func(_, _ uintptr, err syscall.Errno) {
	return func(_, _ uintptr, err syscall.Errno) {
		if err != 0 {
			fail(step, err)
		}
	}
}

func fail(step string, err error) {
	_, _ = syscall.Write(syscall.Stderr, []byte("the kernel refuses "+step+": "+err.Error()))
	syscall.Exit(ExitStatus)
}
