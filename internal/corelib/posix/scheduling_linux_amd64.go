package posix

import (
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

func kill(pid int, signal syscall.Signal) error { return unix.Kill(pid, signal) }

func runAs(user, group uint32, groups []uint32) *syscall.SysProcAttr {
	// Only root may set groups, and others can start a child only as themselves.
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: group, Groups: groups, NoSetGroups: os.Geteuid() != 0}}
}

// bindScheduling adds what Process needs and does not find under /proc.
func bindScheduling(l library) {
	onProcess := func(name string, arg int, changes bool, f func(c *vm.Call, pid int) (int, error)) {
		l.call(name, func(c *vm.Call, p *process) (int, error) {
			pid := c.Int(arg)
			if changes || pid != os.Getpid() {
				if err := p.control(pid); err != nil {
					return 0, err
				}
			}
			return f(c, pid)
		})
	}
	onProcess("GetPriority", 1, false, func(_ *vm.Call, pid int) (int, error) {
		const bias = 20 // keeps the system call's result positive
		priority, err := unix.Getpriority(unix.PRIO_PROCESS, pid)
		return bias - priority, err
	})
	onProcess("SetPriority", 1, true, func(c *vm.Call, pid int) (int, error) {
		return 0, forMainThread(pid, func(thread int) error { return unix.Setpriority(unix.PRIO_PROCESS, thread, c.Int(2)) })
	})
	onProcess("SchedGetAffinity", 0, false, func(c *vm.Call, pid int) (int, error) {
		var set unix.CPUSet
		err := unix.SchedGetaffinity(pid, &set)
		c.Addr(1).Store(native.Addr(set[0]))
		return 0, err
	})
	onProcess("SchedSetAffinity", 0, true, func(c *vm.Call, pid int) (int, error) {
		var set unix.CPUSet
		for cpu := range 64 {
			if c.Addr(1).Load()>>cpu&1 != 0 {
				set.Set(cpu)
			}
		}
		return 0, forMainThread(pid, func(thread int) error { return unix.SchedSetaffinity(thread, &set) })
	})
	l.plain("GetBootTimeTicks", func(c *vm.Call) {
		const unixEpochTicks = 621355968000000000
		var since unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &since) // Linux has always had it
		c.ReturnInt(unixEpochTicks + int(time.Now().UnixNano()-since.Nano())/100)
	})
}

// forMainThread changes the thread that runs a process's Main, and that its later threads
// and children take after. In this process that can be any.
func forMainThread(pid int, change func(thread int) error) error {
	if err := change(pid); err != nil || pid != os.Getpid() {
		return err
	}
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		if id, err := strconv.Atoi(thread.Name()); err == nil {
			_ = change(id) // it may have ended
		}
	}
	return nil
}
