package channel

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Pair returns the parent's end of a channel, and the sockets that the child is to inherit.
func Pair(limits Limits) (c *Conn, inherited [sockets]*os.File, err error) {
	var own [sockets]socket
	for i := range sockets {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			for made := range i {
				own[made].shut()
				inherited[made].Close()
			}
			return nil, inherited, fmt.Errorf("socketpair: %w", err)
		}
		// Any kernel drops files that nobody asks for. Since Linux 6.16 it need not even take them.
		_ = unix.SetsockoptInt(pair[0], unix.SOL_SOCKET, unix.SO_PASSRIGHTS, 0)
		// An idle child then takes up none of the parent's threads.
		own[i], inherited[i] = newSocket(pair[0], i != parentsLane), os.NewFile(uintptr(pair[1]), "socket")
	}
	return newConn(parentsLane, own, limits), inherited, nil
}

// Inherit returns the child's end, given the first of its descriptors.
func Inherit(first int) *Conn {
	var own [sockets]socket
	for i := range sockets {
		own[i] = &receivingSocket{unixSocket: newSocket(first+i, i == sharedSocket)}
	}
	return newConn(childsLane, own, unlimited)
}

type unixSocket struct {
	*os.File
	raw syscall.RawConn
}

// newSocket returns one that waits in Go's poller, or else in the kernel, which answers sooner.
func newSocket(fd int, polled bool) unixSocket {
	_ = unix.SetNonblock(fd, polled) // like the next, it fails only for a bad descriptor
	file := os.NewFile(uintptr(fd), "socket")
	raw, _ := file.SyscallConn()
	return unixSocket{file, raw}
}

func (s unixSocket) send(data []byte, file *os.File) (err error) {
	sent := 0
	if file != nil {
		rights := unix.UnixRights(int(file.Fd()))
		closed := s.raw.Write(func(fd uintptr) bool {
			for err = unix.EINTR; errors.Is(err, unix.EINTR); {
				sent, err = unix.SendmsgN(int(fd), data, rights, nil, unix.MSG_NOSIGNAL)
			}
			return !errors.Is(err, unix.EAGAIN)
		})
		if closed != nil {
			return closed
		}
	}
	if err == nil && sent < len(data) {
		_, err = s.Write(data[sent:])
	}
	return err
}

func (unixSocket) received() int { return NoFile }

func (s unixSocket) shut() {
	_ = s.raw.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_RDWR) })
	s.Close()
}

// A receivingSocket is the child's.
type receivingSocket struct {
	unixSocket
	control [32]byte
	files   []int
}

func (s *receivingSocket) Read(buffer []byte) (n int, err error) {
	var controlBytes, flags int
	_ = s.raw.Read(func(fd uintptr) bool { // once it is closed, nothing is read
		for err = unix.EINTR; err == unix.EINTR; {
			n, controlBytes, flags, _, err = unix.Recvmsg(int(fd), buffer, s.control[:], unix.MSG_CMSG_CLOEXEC)
		}
		return err != unix.EAGAIN
	})
	if n <= 0 {
		return 0, io.EOF
	}
	if controlBytes > 0 || flags&unix.MSG_CTRUNC != 0 {
		s.files = append(s.files, fileIn(s.control[:controlBytes]))
	}
	return n, nil
}

func fileIn(control []byte) int {
	messages, _ := unix.ParseSocketControlMessage(control)
	for _, message := range messages {
		if fds, _ := unix.ParseUnixRights(&message); len(fds) > 0 {
			return fds[0]
		}
	}
	return LostFile
}

func (s *receivingSocket) received() int {
	file := s.files[0]
	s.files = s.files[1:]
	return file
}
