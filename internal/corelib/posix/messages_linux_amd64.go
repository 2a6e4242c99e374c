package posix

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// messageHeader mirrors Interop.Sys.MessageHeader.
type messageHeader struct {
	address, vectors, control                    native.Addr
	addressSize, vectorCount, controlSize, flags int32
}

// msghdr is the system's, with addresses that Go's collector does not take for its own.
type msghdr struct {
	address     native.Addr
	addressSize int32
	vectors     native.Addr
	vectorCount int
	control     native.Addr
	controlSize int
	flags       int32
}

func (m *msghdr) transfer(number uintptr, fd, flags int) (int, error) {
	return uninterrupted(func() (int, error) {
		return countOf(unix.Syscall(number, uintptr(fd), uintptr(unsafe.Pointer(m)), uintptr(flags)))
	})
}

// packetInfo mirrors Interop.Sys.IPPacketInformation and IPv6MulticastOption.
type packetInfo struct {
	address        ipAddress
	interfaceIndex int32
}

// messageFlags has Linux's flag for each bit of SocketFlags.
var messageFlags = [...]int{unix.MSG_OOB, unix.MSG_PEEK, unix.MSG_DONTROUTE, 8: unix.MSG_TRUNC, unix.MSG_CTRUNC, 12: unix.MSG_DONTWAIT, unix.MSG_ERRQUEUE}

func linuxFlags(portable int) (int, error) {
	flags := expandFlags(messageFlags[:], portable)
	if portableFlags(messageFlags[:], flags) != portable {
		return 0, unix.ENOTSUP
	}
	return flags, nil
}

// bindMessages adds sending and receiving.
func bindMessages(l library) {
	l.IL("::"+prefix+"Receive", transfer{unix.SYS_RECVFROM, 0}.write)
	l.IL("::"+prefix+"Send", transfer{unix.SYS_SENDTO, unix.MSG_NOSIGNAL}.write)
	l.onSocket("ReceiveMessage", receiveMessage)
	l.onSocket("SendMessage", sendMessage)
	l.onSocket("ReceiveSocketError", receiveError)
	l.onSocket("SendFile", func(c *vm.Call, fd int) error {
		offset, file := c.Int64(2), processOf(c).systemDescriptor(c.Int(1))
		n, err := uninterrupted(func() (int, error) { return unix.Sendfile(fd, file, &offset, int(c.Int64(3))) })
		*native.At[int](c.Addr(4)) = max(n, 0)
		return err
	})
	l.Constant("::"+prefix+"PlatformSupportsDualModeIPv4PacketInfo", 1)
	l.plain("GetControlMessageBufferSize", func(c *vm.Call) {
		c.ReturnInt(int(vm.Bool(c.Bool(0)))*unix.CmsgSpace(unix.SizeofInet4Pktinfo) + int(vm.Bool(c.Bool(1)))*unix.CmsgSpace(unix.SizeofInet6Pktinfo))
	})
	l.plain("TryGetIPPacketInformation", findPacketInfo)
}

func (h *messageHeader) forSystem(fd int) msghdr {
	m := msghdr{h.address, h.addressSize, h.vectors, int(h.vectorCount), h.control, int(h.controlSize), 0}
	// A stream can take the rest in another call.
	if m.vectorCount > maxVectors {
		if kind, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TYPE); kind == unix.SOCK_STREAM {
			m.vectorCount = maxVectors
		}
	}
	return m
}

func receiveMessage(c *vm.Call, fd int) error {
	h, count := native.At[messageHeader](c.Addr(1)), native.At[int](c.Addr(3))
	flags, err := linuxFlags(c.Int(2))
	if err != nil {
		return err
	}
	m := h.forSystem(fd)
	*count, err = m.transfer(unix.SYS_RECVMSG, fd, flags)
	h.addressSize, h.controlSize = min(h.addressSize, m.addressSize), int32(m.controlSize)
	h.flags = int32(portableFlags(messageFlags[:], int(m.flags)&^(unix.MSG_PEEK|unix.MSG_ERRQUEUE)))
	return err
}

func sendMessage(c *vm.Call, fd int) error {
	m, count := native.At[messageHeader](c.Addr(1)).forSystem(fd), native.At[int](c.Addr(3))
	flags, err := linuxFlags(c.Int(2))
	if err != nil {
		return err
	}
	*count = 0
	return processOf(c).withAddress(m.address, int(m.addressSize), false, func(address native.Addr, size int) (err error) {
		m.address, m.addressSize = address, int32(size)
		*count, err = m.transfer(unix.SYS_SENDMSG, fd, flags|unix.MSG_NOSIGNAL)
		return err
	})
}

// controlData returns the data of the first control message of a kind, or nil.
func controlData(control []byte, level, kind int32) []byte {
	for len(control) >= unix.SizeofCmsghdr {
		header, data, rest, err := unix.ParseOneSocketControlMessage(control)
		if err != nil {
			break
		}
		if header.Level == level && header.Type == kind {
			return data
		}
		control = rest
	}
	return nil
}

func findPacketInfo(c *vm.Call) {
	h, out := native.At[messageHeader](c.Addr(0)), native.At[packetInfo](c.Addr(2))
	control := h.control.Bytes(int(h.controlSize))
	if c.Bool(1) {
		if data := controlData(control, unix.IPPROTO_IP, unix.IP_PKTINFO); len(data) >= unix.SizeofInet4Pktinfo {
			info := native.At[unix.Inet4Pktinfo](native.AddrOfBytes(data))
			*out = packetInfo{interfaceIndex: info.Ifindex}
			copy(out.address.bytes[:], info.Addr[:])
			c.ReturnBool(true)
		}
	} else if data := controlData(control, unix.IPPROTO_IPV6, unix.IPV6_PKTINFO); len(data) >= unix.SizeofInet6Pktinfo {
		info := native.At[unix.Inet6Pktinfo](native.AddrOfBytes(data))
		*out = packetInfo{ipAddress{bytes: info.Addr, isIPv6: 1}, int32(info.Ifindex)}
		c.ReturnBool(true)
	}
}

// receiveError tells Ping the address of the router that sent an ICMP error.
func receiveError(c *vm.Call, fd int) error {
	const errorBytes, originOffset = 16, 4 // of sock_extended_err, which the address follows
	h := native.At[messageHeader](c.Addr(1))
	address := h.address.Bytes(int(h.addressSize))
	control := make([]byte, unix.CmsgSpace(errorBytes+maxAddressBytes))
	_, n, _, _, err := unix.Recvmsg(fd, make([]byte, 1), control, unix.MSG_DONTWAIT|unix.MSG_ERRQUEUE)
	h.addressSize = 0
	if data := controlData(control[:n], unix.IPPROTO_IP, unix.IP_RECVERR); len(data) > errorBytes && data[originOffset] == unix.SO_EE_ORIGIN_ICMP {
		h.addressSize = int32(copy(address, data[errorBytes:]))
	}
	return err
}
