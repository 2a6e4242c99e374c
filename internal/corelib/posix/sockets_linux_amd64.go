package posix

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

func (osNetwork) Socket(family, kind, protocol int) (int, error) {
	return unix.Socket(family, kind|unix.SOCK_CLOEXEC, protocol)
}

// onSocket is status for a function whose first argument is a socket. f gets the system's descriptor.
func (l library) onSocket(name string, f func(c *vm.Call, fd int) error) {
	l.plain(name, socketFunc(f))
}

func socketFunc(f func(c *vm.Call, fd int) error) vm.Func {
	return statusFunc(func(c *vm.Call, p *process) error {
		switch d := p.lookUp(c.Int(0)); {
		case d == nil:
			return unix.EBADF
		case d.descriptor() == noDescriptor:
			return unix.ENOTSOCK
		default:
			return f(c, d.descriptor())
		}
	})
}

// systemCall makes a system call whose pointers are all to guest memory. Its count is 0 if it fails.
func systemCall(number uintptr, fd int, args ...native.Addr) (int, error) {
	var a [5]native.Addr
	copy(a[:], args)
	return uninterrupted(func() (int, error) {
		return countOf(unix.Syscall6(number, uintptr(fd), uintptr(a[0]), uintptr(a[1]), uintptr(a[2]), uintptr(a[3]), uintptr(a[4])))
	})
}

func countOf(result, _ uintptr, errno unix.Errno) (int, error) {
	if errno != 0 {
		return 0, errno
	}
	return int(result), nil
}

func bindSockets(l library) {
	l.status("Socket", createSocket)
	l.onSocket("Accept", func(c *vm.Call, fd int) error {
		*native.At[int](c.Addr(3)) = -1
		accepted, err := systemCall(unix.SYS_ACCEPT4, fd, c.Addr(1), c.Addr(2), unix.SOCK_CLOEXEC)
		if err == nil {
			capacity.NoteServing()
			*native.At[int](c.Addr(3)) = processOf(c).adopt(accepted, &description{socket: true})
		}
		return err
	})
	l.onSocket("Bind", func(c *vm.Call, fd int) error {
		if c.Int(1) == unix.IPPROTO_TCP {
			// As on Windows, a port in TIME_WAIT is free.
			_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
		}
		return callWithAddress(c, unix.SYS_BIND, fd, 2)
	})
	l.onSocket("Connect", func(c *vm.Call, fd int) error { return callWithAddress(c, unix.SYS_CONNECT, fd, 1) })
	l.onSocket("Connectx", func(c *vm.Call, fd int) error {
		// The library sends the data afterwards, and with fast open that is what starts the connection.
		if on, _ := unix.GetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_FASTOPEN); on > 0 {
			_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_FASTOPEN_CONNECT, 1)
		}
		*intAt(c, 6) = 0
		return callWithAddress(c, unix.SYS_CONNECT, fd, 1)
	})
	l.onSocket("Disconnect", func(c *vm.Call, fd int) error {
		memory := &processOf(c).memory
		nowhere := memory.copyOut(make([]byte, unix.SizeofSockaddrInet4))
		defer memory.deallocate(nowhere)
		if _, err := systemCall(unix.SYS_CONNECT, fd, nowhere, unix.SizeofSockaddrInet4); err == nil {
			return nil
		}
		return unix.Shutdown(fd, unix.SHUT_RDWR) // only IP can connect to nowhere
	})
	l.onSocket("Listen", func(c *vm.Call, fd int) error { return unix.Listen(fd, c.Int(1)) })
	l.onSocket("Shutdown", func(c *vm.Call, fd int) error { return unix.Shutdown(fd, c.Int(1)) })
	name := func(number uintptr) func(*vm.Call, int) error {
		return func(c *vm.Call, fd int) error {
			_, err := systemCall(number, fd, c.Addr(1), c.Addr(2))
			return err
		}
	}
	l.onSocket("GetSockName", name(unix.SYS_GETSOCKNAME))
	l.onSocket("GetPeerName", name(unix.SYS_GETPEERNAME))
	query := func(request native.Addr) func(*vm.Call, int) error {
		return func(c *vm.Call, fd int) error {
			*intAt(c, 1) = 0
			_, err := systemCall(unix.SYS_IOCTL, fd, request, c.Addr(1))
			return err
		}
	}
	l.onSocket("GetBytesAvailable", query(unix.SIOCINQ))
	l.onSocket("GetAtOutOfBandMark", query(unix.SIOCATMARK))
	l.onSocket("GetSocketType", describeSocket)
}

// callWithAddress makes a system call with the sockaddr at an argument, whose size is the next.
func callWithAddress(c *vm.Call, number uintptr, fd, arg int) error {
	return processOf(c).withAddress(c.Addr(arg), c.Int(arg+1), number == unix.SYS_BIND, func(address native.Addr, size int) error {
		_, err := systemCall(number, fd, address, native.Addr(size))
		return err
	})
}

func createSocket(c *vm.Call, p *process) error {
	*native.At[int](c.Addr(3)) = -1
	family, err := linuxFamily(c.Int(0))
	if err != nil {
		return err
	}
	kind := c.Int(1) // SocketType has Linux's numbers
	if kind < unix.SOCK_STREAM || kind > unix.SOCK_SEQPACKET {
		return unix.EPROTOTYPE
	}
	protocol, err := linuxProtocol(family, c.Int(2))
	if err != nil {
		return err
	}
	socket, err := p.newSocket(family, kind, protocol)
	if err == nil {
		*native.At[int](c.Addr(3)) = p.adopt(socket, &description{socket: true})
	}
	return err
}

func (p *process) newSocket(family, kind, protocol int) (int, error) {
	if p.System.Network == nil {
		return 0, unix.EACCES
	}
	if _, err := p.endSignal(); err != nil {
		return 0, err
	}
	return p.System.Network.Socket(family, kind, protocol)
}

// The members of ProtocolType that the library allows for IPv6, the first ipv4Protocols of them for IPv4 too.
var ipProtocols = [...]int{
	unix.IPPROTO_ICMP, unix.IPPROTO_IGMP, unix.IPPROTO_TCP, unix.IPPROTO_UDP, unix.IPPROTO_RAW,
	unix.IPPROTO_ICMPV6, unix.IPPROTO_ROUTING, unix.IPPROTO_FRAGMENT, unix.IPPROTO_NONE, unix.IPPROTO_DSTOPTS,
}

const ipv4Protocols = 5

func linuxProtocol(family, protocol int) (int, error) {
	switch {
	case family == unix.AF_INET6 && protocol == unix.IPPROTO_ICMP:
		return unix.IPPROTO_ICMPV6, nil
	case family == unix.AF_CAN && protocol == unix.IPPROTO_RAW:
		return unix.CAN_RAW, nil
	case protocol == 0, family == unix.AF_PACKET,
		family == unix.AF_INET && slices.Contains(ipProtocols[:ipv4Protocols], protocol),
		family == unix.AF_INET6 && slices.Contains(ipProtocols[:], protocol):
		return protocol, nil
	}
	return 0, unix.EPROTONOSUPPORT
}

// describeSocket serves a Socket that is made from a handle, which may be a pipe's.
func describeSocket(c *vm.Call, fd int) error {
	option := func(name int) int {
		value, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, name)
		if err != nil {
			return unknownValue
		}
		return value
	}
	family, protocol := option(unix.SO_DOMAIN), option(unix.SO_PROTOCOL)
	if family == unix.AF_CAN && protocol == unix.CAN_RAW {
		protocol = unix.IPPROTO_RAW
	} else if _, err := linuxProtocol(family, protocol); errors.Is(err, unix.EPROTONOSUPPORT) {
		protocol = unknownValue
	}
	*intAt(c, 1), *intAt(c, 2), *intAt(c, 3) = portableFamily(family), int32(option(unix.SO_TYPE)), int32(protocol)
	*intAt(c, 4) = int32(max(option(unix.SO_ACCEPTCONN), 0))
	return nil
}
