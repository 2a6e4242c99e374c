package confine

import (
	"slices"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// harmless calls act only on the process itself, or on a descriptor as far as it was opened for that.
var harmless = []uint32{
	unix.SYS_FUTEX, unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ, unix.SYS_MEMBARRIER, unix.SYS_SCHED_YIELD, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,
	unix.SYS_BRK, unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_MSYNC,
	unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK, unix.SYS_RESTART_SYSCALL,
	unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_CLOCK_GETTIME, unix.SYS_GETTIMEOFDAY, unix.SYS_SETITIMER,
	unix.SYS_GETPID, unix.SYS_GETTID, unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID,
	unix.SYS_GETRANDOM, unix.SYS_GETRUSAGE, unix.SYS_GETRLIMIT, unix.SYS_SYSINFO,
	unix.SYS_READ, unix.SYS_PREAD64, unix.SYS_PREADV, unix.SYS_WRITE, unix.SYS_PWRITE64, unix.SYS_PWRITEV, unix.SYS_RECVMSG,
	unix.SYS_LSEEK, unix.SYS_CLOSE, unix.SYS_FSTAT, unix.SYS_FSTATFS, unix.SYS_GETDENTS64,
	unix.SYS_FTRUNCATE, unix.SYS_FALLOCATE, unix.SYS_FSYNC, unix.SYS_COPY_FILE_RANGE,
	unix.SYS_PIPE2, unix.SYS_EVENTFD2, unix.SYS_POLL, unix.SYS_PPOLL,
	unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_WAIT, unix.SYS_EPOLL_PWAIT,
}

// socketCalls use sockets that the parent has made.
var socketCalls = []uint32{
	unix.SYS_LISTEN, unix.SYS_ACCEPT4, unix.SYS_SHUTDOWN, unix.SYS_RECVFROM, unix.SYS_SENDFILE,
	unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME, unix.SYS_GETSOCKOPT, unix.SYS_SETSOCKOPT,
}

// A rule allows a call if all of its conditions hold.
type rule struct {
	call uint32
	when []condition
}

// A condition is about the low half of an argument, which is all that the kernel reads of those here.
type condition struct {
	argument, mask uint32
	test           bpf.JumpTest
	value          uint32
}

const allBits = 1<<32 - 1

func is(argument, value uint32) condition { return bits(argument, allBits, value) }

func bits(argument, mask, value uint32) condition {
	return condition{argument, mask, bpf.JumpEqual, value}
}

func allow(call uint32, when ...condition) rule { return rule{call, when} }

func allowEach(call, argument uint32, values ...uint32) (rules []rule) {
	for _, value := range values {
		rules = append(rules, allow(call, is(argument, value)))
	}
	return rules
}

func rulesFor(pid uint32, grants Grants) []rule {
	const (
		thread = unix.CLONE_VM | unix.CLONE_FS | unix.CLONE_FILES | unix.CLONE_SIGHAND | unix.CLONE_THREAD | unix.CLONE_SYSVSEM
		setUp  = unix.CLONE_SETTLS | unix.CLONE_PARENT_SETTID | unix.CLONE_CHILD_CLEARTID
	)
	rules := slices.Concat(
		[]rule{
			// Shared memory with no file, and reserved huge pages, would escape the parent's count.
			allow(unix.SYS_MMAP, bits(3, unix.MAP_SHARED|unix.MAP_HUGETLB, 0)),
			allow(unix.SYS_MMAP, bits(3, unix.MAP_ANONYMOUS|unix.MAP_HUGETLB, 0)),
			allow(unix.SYS_CLONE, bits(0, allBits&^setUp, thread)),
			allow(unix.SYS_TGKILL, is(0, pid)),
			allow(unix.SYS_SCHED_GETAFFINITY, is(0, 0)),
			allow(unix.SYS_PRLIMIT64, is(0, 0)),
			allow(unix.SYS_FCNTL, is(1, unix.F_SETFL), bits(2, unix.O_ASYNC, 0)), // that has a terminal send signals
			allow(unix.SYS_IOCTL, is(1, unix.TIOCINQ)),
		},
		allowEach(unix.SYS_MADVISE, 2, unix.MADV_DONTNEED, unix.MADV_FREE, unix.MADV_HUGEPAGE, unix.MADV_NOHUGEPAGE, unix.MADV_POPULATE_READ, unix.MADV_POPULATE_WRITE),
		allowEach(unix.SYS_FCNTL, 1, unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_GETPIPE_SZ),
	)
	if grants.Locks {
		rules = append(rules, allow(unix.SYS_FLOCK), allow(unix.SYS_FCNTL, is(1, unix.F_SETLK)))
	}
	if grants.Network {
		// The sockets to the parent would take paths, and descriptors whose closing can make it wait.
		// No call that is allowed gives them other numbers.
		notParents := condition{0, allBits, bpf.JumpGreaterOrEqual, FirstSocket + Sockets}
		for _, call := range []uint32{unix.SYS_BIND, unix.SYS_CONNECT, unix.SYS_SENDTO, unix.SYS_SENDMSG} {
			rules = append(rules, allow(call, notParents))
		}
		rules = append(rules, allow(unix.SYS_IOCTL, is(1, unix.SIOCATMARK)))
	}
	return rules
}

// Where a filter finds the facts of a call.
const numberOffset, architectureOffset, argumentsOffset = 0, 4, 16

func load(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }

var allowed = bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}

func refused(reason unix.Errno) bpf.Instruction {
	return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(reason)}
}

// filterFor returns a program that refuses any other call with an error, which the class library can throw.
func filterFor(pid int, grants Grants) []bpf.Instruction {
	program := []bpf.Instruction{
		load(architectureOffset),
		bpf.JumpIf{Val: unix.AUDIT_ARCH_X86_64, SkipTrue: 1},
		bpf.RetConstant{Val: unix.SECCOMP_RET_KILL_PROCESS},
		load(numberOffset),
		// A filter cannot read the flags of clone3. The C library falls back on clone if it seems missing.
		bpf.JumpIf{Val: unix.SYS_CLONE3, SkipFalse: 1},
		refused(unix.ENOSYS),
	}
	always := harmless
	if grants.Network {
		always = slices.Concat(harmless, socketCalls)
	}
	for _, call := range always {
		program = append(program, bpf.JumpIf{Val: call, SkipFalse: 1}, allowed)
	}
	for _, r := range rulesFor(uint32(pid), grants) {
		program = append(program, r.instructions()...)
	}
	return append(program, refused(unix.EPERM))
}

// instructions need the call's number loaded, and leave it so for the next rule.
func (r rule) instructions() []bpf.Instruction {
	body := []bpf.Instruction{allowed, load(numberOffset)}
	for _, c := range r.when {
		body = slices.Insert(body, 0,
			load(argumentsOffset+8*c.argument),
			bpf.Instruction(bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: c.mask}),
			bpf.Instruction(bpf.JumpIf{Cond: c.test, Val: c.value, SkipFalse: uint8(len(body) - 1)}))
	}
	return slices.Insert(body, 0, bpf.Instruction(bpf.JumpIf{Val: r.call, SkipFalse: uint8(len(body))}))
}
