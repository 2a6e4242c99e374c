package posix

import (
	"errors"
	"math"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// The library's options are Winsock's. Only the level of the socket itself differs from Linux's.
const (
	levelSocket = 0xFFFF

	optionReuseAddress, optionExclusiveAddress = 4, ^4
	optionDontFragment                         = 14
)

// An option pairs a member of SocketOptionName with Linux's.
type option struct{ portable, linux int }

var (
	socketOptions = []option{
		{0x1, unix.SO_DEBUG}, {0x2, unix.SO_ACCEPTCONN}, {0x8, unix.SO_KEEPALIVE}, {0x10, unix.SO_DONTROUTE},
		{0x20, unix.SO_BROADCAST}, {0x80, unix.SO_LINGER}, {0x100, unix.SO_OOBINLINE},
		{0x1001, unix.SO_SNDBUF}, {0x1002, unix.SO_RCVBUF}, {0x1003, unix.SO_SNDLOWAT}, {0x1004, unix.SO_RCVLOWAT},
		{0x1005, unix.SO_SNDTIMEO}, {0x1006, unix.SO_RCVTIMEO}, {0x1007, unix.SO_ERROR}, {0x1008, unix.SO_TYPE},
		{optionReuseAddress, unix.SO_REUSEPORT}, {optionExclusiveAddress, unix.SO_REUSEPORT},
	}
	ipv4Options = []option{
		{1, unix.IP_OPTIONS}, {2, unix.IP_HDRINCL}, {3, unix.IP_TOS}, {4, unix.IP_TTL},
		{9, unix.IP_MULTICAST_IF}, {10, unix.IP_MULTICAST_TTL}, {11, unix.IP_MULTICAST_LOOP},
		{12, unix.IP_ADD_MEMBERSHIP}, {13, unix.IP_DROP_MEMBERSHIP}, {optionDontFragment, unix.IP_MTU_DISCOVER},
		{15, unix.IP_ADD_SOURCE_MEMBERSHIP}, {16, unix.IP_DROP_SOURCE_MEMBERSHIP},
		{17, unix.IP_BLOCK_SOURCE}, {18, unix.IP_UNBLOCK_SOURCE}, {19, unix.IP_PKTINFO},
	}
	ipv6Options = []option{
		{4, unix.IPV6_UNICAST_HOPS}, {9, unix.IPV6_MULTICAST_IF}, {10, unix.IPV6_MULTICAST_HOPS}, {11, unix.IPV6_MULTICAST_LOOP},
		{19, unix.IPV6_RECVPKTINFO}, {21, unix.IPV6_HOPLIMIT}, {27, unix.IPV6_V6ONLY},
	}
	tcpOptions = []option{
		{1, unix.TCP_NODELAY}, {3, unix.TCP_KEEPIDLE}, {15, unix.TCP_FASTOPEN}, {16, unix.TCP_KEEPCNT}, {17, unix.TCP_KEEPINTVL},
	}
)

func linuxOption(level, name int) (linuxLevel, linuxName int, err error) {
	var options []option
	switch level {
	case levelSocket:
		level, options = unix.SOL_SOCKET, socketOptions
	case unix.IPPROTO_IP:
		options = ipv4Options
	case unix.IPPROTO_IPV6:
		options = ipv6Options
	case unix.IPPROTO_TCP:
		options = tcpOptions
	}
	for _, o := range options {
		if o.portable == name {
			return level, o.linux, nil
		}
	}
	return 0, 0, unix.ENOTSUP
}

func bindOptions(l library) {
	l.onSocket("GetSockOpt", getOption)
	l.onSocket("SetSockOpt", setOption)
	l.onSocket("GetRawSockOpt", func(c *vm.Call, fd int) error { return rawOption(c, unix.SYS_GETSOCKOPT, fd, c.Int(1), c.Int(2)) })
	l.onSocket("SetRawSockOpt", func(c *vm.Call, fd int) error { return rawOption(c, unix.SYS_SETSOCKOPT, fd, c.Int(1), c.Int(2)) })
	l.onSocket("GetSocketErrorOption", func(c *vm.Call, fd int) error {
		errno, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ERROR)
		*intAt(c, 1) = int32(portableError(errno))
		return err
	})
	timeout := func(name int) func(*vm.Call, int) error {
		return func(c *vm.Call, fd int) error {
			if c.Int(1) < 0 {
				return unix.EINVAL
			}
			limit := unix.NsecToTimeval(int64(c.Int(1)) * int64(time.Millisecond))
			return unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, name, &limit)
		}
	}
	l.onSocket("SetReceiveTimeout", timeout(unix.SO_RCVTIMEO))
	l.onSocket("SetSendTimeout", timeout(unix.SO_SNDTIMEO))
	l.onSocket("GetLingerOption", func(c *vm.Call, fd int) error {
		linger, err := unix.GetsockoptLinger(fd, unix.SOL_SOCKET, unix.SO_LINGER)
		*native.At[unix.Linger](c.Addr(1)) = *linger
		return err
	})
	l.onSocket("SetLingerOption", func(c *vm.Call, fd int) error {
		linger := native.At[unix.Linger](c.Addr(1))
		if linger.Onoff != 0 && uint32(linger.Linger) > math.MaxUint16 {
			return unix.EINVAL
		}
		return unix.SetsockoptLinger(fd, unix.SOL_SOCKET, unix.SO_LINGER, linger)
	})
	bindMulticast(l)
}

func bindMulticast(l library) {
	// These go by the library's MulticastOption.
	ipv4 := [...]int{unix.IP_ADD_MEMBERSHIP, unix.IP_DROP_MEMBERSHIP, unix.IP_MULTICAST_IF}
	ipv6 := [...]int{unix.IPV6_ADD_MEMBERSHIP, unix.IPV6_DROP_MEMBERSHIP, unix.IPV6_MULTICAST_IF}
	l.onSocket("GetIPv4MulticastOption", func(c *vm.Call, fd int) error {
		request, err := unix.GetsockoptIPMreqn(fd, unix.IPPROTO_IP, ipv4[c.Int(1)])
		*native.At[unix.IPMreqn](c.Addr(2)) = *request
		return err
	})
	l.onSocket("SetIPv4MulticastOption", func(c *vm.Call, fd int) error {
		return unix.SetsockoptIPMreqn(fd, unix.IPPROTO_IP, ipv4[c.Int(1)], native.At[unix.IPMreqn](c.Addr(2)))
	})
	l.onSocket("GetIPv6MulticastOption", func(c *vm.Call, fd int) error {
		request, err := unix.GetsockoptIPv6Mreq(fd, unix.IPPROTO_IPV6, ipv6[c.Int(1)])
		*native.At[packetInfo](c.Addr(2)) = packetInfo{ipAddress{bytes: request.Multiaddr, isIPv6: 1}, int32(request.Interface)}
		return err
	})
	l.onSocket("SetIPv6MulticastOption", func(c *vm.Call, fd int) error {
		group := native.At[packetInfo](c.Addr(2))
		return unix.SetsockoptIPv6Mreq(fd, unix.IPPROTO_IPV6, ipv6[c.Int(1)], &unix.IPv6Mreq{Multiaddr: group.address.bytes, Interface: uint32(group.interfaceIndex)})
	})
}

// rawOption passes on the call's value and its size.
func rawOption(c *vm.Call, number uintptr, fd, level, name int) error {
	_, err := systemCall(number, fd, native.Addr(level), native.Addr(name), c.Addr(3), c.Addr(4))
	return err
}

func getOption(c *vm.Call, fd int) error {
	level, name, err := linuxOption(c.Int(1), c.Int(2))
	if err == nil {
		err = rawOption(c, unix.SYS_GETSOCKOPT, fd, level, name)
	}
	if err != nil || *intAt(c, 4) == 0 {
		return err
	}
	// These values are small, so their first byte is all of them.
	switch value := native.At[byte](c.Addr(3)); {
	case level == unix.SOL_SOCKET && c.Int(2) == optionExclusiveAddress:
		*value ^= 1
	case level == unix.IPPROTO_IP && c.Int(2) == optionDontFragment:
		*value = byte(vm.Bool(*value == unix.IP_PMTUDISC_DO))
	}
	return nil
}

func setOption(c *vm.Call, fd int) error {
	level, name, err := linuxOption(c.Int(1), c.Int(2))
	if err != nil {
		return err
	}
	value := c.Addr(3).Bytes(c.Int(4))
	on := int(vm.Bool(slices.ContainsFunc(value, func(b byte) bool { return b != 0 })))
	switch {
	case level == unix.SOL_SOCKET && name == unix.SO_REUSEPORT:
		if len(value) != 4 {
			return unix.EINVAL
		}
		if c.Int(2) == optionExclusiveAddress {
			on ^= 1
		}
		// With both, the address can be shared with a program that sets either.
		return errors.Join(unix.SetsockoptInt(fd, level, unix.SO_REUSEPORT, on), unix.SetsockoptInt(fd, level, unix.SO_REUSEADDR, on))
	case level == unix.IPPROTO_IP && name == unix.IP_MTU_DISCOVER:
		return unix.SetsockoptInt(fd, level, name, on*unix.IP_PMTUDISC_DO)
	}
	return rawOption(c, unix.SYS_SETSOCKOPT, fd, level, name)
}
