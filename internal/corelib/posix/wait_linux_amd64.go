package posix

import (
	"errors"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// socketEvent mirrors Interop.Sys.SocketEvent.
type socketEvent struct {
	low, high int32 // of the library's own word
	events, _ int32
}

const socketEventBytes = 16

// epollEvents has epoll's flag for each bit of the library's.
var epollEvents = [...]int{unix.EPOLLIN, unix.EPOLLOUT, unix.EPOLLRDHUP, unix.EPOLLHUP, unix.EPOLLERR}

// expandFlags turns the library's bits into the system's, which table lists by position.
func expandFlags(table []int, portable int) (flags int) {
	for bit, flag := range table {
		flags |= flag * (portable >> bit & 1)
	}
	return flags
}

// portableFlags is the inverse of expandFlags.
func portableFlags(table []int, flags int) (portable int) {
	for bit, flag := range table {
		if flags&flag != 0 {
			portable |= 1 << bit
		}
	}
	return portable
}

// uninterrupted repeats a system call that a signal cuts short.
func uninterrupted(f func() (int, error)) (int, error) {
	for {
		if n, err := f(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

func bindWaits(l library) {
	l.status("Poll", pollDescriptors)
	l.status("CreateSocketEventPort", createPort)
	l.status("CloseSocketEventPort", func(c *vm.Call, p *process) error { return p.close(c.Int(0)) })
	l.status("TryChangeSocketEventRegistration", changeRegistration)
	wait := statusFunc(waitForEvents)
	l.plain("WaitForSocketEvents", func(c *vm.Call) {
		wait(c)
		if p := processOf(c); p.System.Own {
			p.poller.invite(c, c.Int(0))
		}
	})
	l.status("CreateSocketEventBuffer", func(c *vm.Call, p *process) error {
		if c.Addr(1).Store(p.memory.allocate(native.Addr(c.Int(0)*socketEventBytes), minAlign)); c.Addr(1).Load() == 0 {
			return unix.ENOMEM
		}
		return nil
	})
	l.plain("FreeSocketEventBuffer", func(c *vm.Call) { processOf(c).memory.deallocate(c.Addr(0)) })
}

// endSignal returns a descriptor that becomes readable when the runtime ends.
// The guest's sockets are shut down then, which wakes whatever is blocked on one.
func (p *process) endSignal() (int32, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended == nil {
		fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
		if err != nil {
			return 0, err
		}
		p.ended = os.NewFile(uintptr(fd), "end of runtime")
		go p.wakeAtEnd()
	}
	return int32(p.ended.Fd()), nil
}

func (p *process) wakeAtEnd() {
	<-p.done
	p.mu.Lock()
	defer p.mu.Unlock()
	// Either fails only where there is nobody to wake.
	_, _ = p.ended.Write([]byte{0: 1, 7: 0})
	for _, d := range p.descriptors {
		if d.socket {
			_ = unix.Shutdown(d.descriptor(), unix.SHUT_RDWR)
		}
	}
}

// poll is the system call, but fails when the runtime ends.
func (p *process) poll(fds []unix.PollFd, milliseconds int) error {
	ended, err := p.endSignal()
	if err != nil {
		return err
	}
	all := append(slices.Clip(fds), unix.PollFd{Fd: ended, Events: unix.POLLIN})
	deadline := time.Now().Add(time.Duration(milliseconds) * time.Millisecond)
	_, err = uninterrupted(func() (int, error) {
		if milliseconds > 0 {
			milliseconds = int(max(time.Until(deadline)+time.Millisecond-1, 0).Milliseconds())
		}
		return unix.Poll(all, milliseconds)
	})
	if all[copy(fds, all)].Revents != 0 {
		return unix.ECANCELED
	}
	return err
}

func (p *process) await(fd int, events int16) error {
	return p.poll([]unix.PollFd{{Fd: int32(fd), Events: events}}, -1)
}

func pollDescriptors(c *vm.Call, p *process) error {
	asked, timeout := native.Slice[unix.PollFd](c.Addr(0), c.Int(1)), c.Int(2)
	fds := make([]unix.PollFd, len(asked))
	for i := range asked {
		fds[i], asked[i].Revents = unix.PollFd{Fd: -1, Events: asked[i].Events}, 0
		switch d := p.lookUp(int(asked[i].Fd)); {
		case asked[i].Fd < 0:
		case d == nil:
			asked[i].Revents, timeout = unix.POLLNVAL, 0
		case d.descriptor() == noDescriptor: // a mere stream is always ready, like a file
			asked[i].Revents, timeout = asked[i].Events&(unix.POLLIN|unix.POLLOUT), 0
		default:
			fds[i].Fd = int32(d.descriptor())
		}
	}
	err := p.poll(fds, timeout)
	triggered := intAt(c, 3)
	*triggered = 0
	for i := range asked {
		if asked[i].Revents |= fds[i].Revents; asked[i].Revents != 0 {
			*triggered++
		}
	}
	return err
}

// createPort makes an epoll. In a host's process Go's poller watches it in turn, so that waiting takes no thread.
// A runtime that owns its process has the kernel wake it directly, which is sooner.
func createPort(c *vm.Call, p *process) error {
	*native.At[int](c.Addr(0)) = -1
	ended, err := p.endSignal()
	if err != nil {
		return err
	}
	if p.System.Own {
		capacity.Oversubscribe() // or the thread that waits here would queue behind a busy pool's
	}
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return err
	}
	err = errors.Join(unix.SetNonblock(fd, !p.System.Own), unix.EpollCtl(fd, unix.EPOLL_CTL_ADD, int(ended), &unix.EpollEvent{Events: unix.EPOLLIN}))
	port := os.NewFile(uintptr(fd), "event port")
	if err != nil {
		return errors.Join(err, port.Close())
	}
	*native.At[int](c.Addr(0)) = p.add(&description{file: port})
	return nil
}

func changeRegistration(c *vm.Call, p *process) error {
	operation := unix.EPOLL_CTL_MOD
	switch current, wanted := c.Int(2), c.Int(3); {
	case current == wanted:
		return nil
	case current == 0:
		operation = unix.EPOLL_CTL_ADD
	case wanted == 0:
		operation = unix.EPOLL_CTL_DEL
	}
	event := unix.EpollEvent{Events: uint32(expandFlags(epollEvents[:], c.Int(3))) | unix.EPOLLET, Fd: int32(c.Addr(4)), Pad: int32(c.Addr(4) >> 32)}
	return unix.EpollCtl(p.systemDescriptor(c.Int(0)), operation, p.systemDescriptor(c.Int(1)), &event)
}

// waitForEvents may return the runtime's end as an event, but no guest code runs after that.
func waitForEvents(c *vm.Call, p *process) error {
	if p.poller.standBy(c.Int(0)) {
		*intAt(c, 2) = 0
		return nil
	}
	d := p.lookUp(c.Int(0))
	if d == nil {
		return unix.EBADF
	}
	port, err := d.file.SyscallConn()
	if err != nil {
		return err
	}
	count, n := intAt(c, 2), 0
	raw := native.Slice[unix.EpollEvent](c.Addr(1), int(*count))
	timeout := 0
	if p.System.Own {
		timeout = -1
	}
	waitErr := port.Read(func(fd uintptr) bool {
		n, err = uninterrupted(func() (int, error) { return unix.EpollWait(int(fd), raw, timeout) })
		return n != 0
	})
	*count = int32(max(n, 0))
	widenEvents(c.Addr(1), int(*count))
	return errors.Join(waitErr, err)
}

// widenEvents turns the system's events into the library's, in place. They are smaller, so it starts with the last.
func widenEvents(buffer native.Addr, n int) {
	for i, event := range slices.Backward(native.Slice[unix.EpollEvent](buffer, n)) {
		// A hang-up may be spurious. Trying to read and write finds out.
		if event.Events&unix.EPOLLHUP != 0 {
			event.Events = event.Events&^unix.EPOLLHUP | unix.EPOLLIN | unix.EPOLLOUT
		}
		native.Slice[socketEvent](buffer, n)[i] = socketEvent{low: event.Fd, high: event.Pad, events: int32(portableFlags(epollEvents[:], int(event.Events)))}
	}
}
