package posix

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

const familyPacket, familyCAN, unknownValue = 0x10000, 0x10001, -1

// families pairs the members of AddressFamily with Linux's.
var families = [...]struct{ portable, linux int }{
	{familyUnspecified, unix.AF_UNSPEC}, {familyUnix, unix.AF_UNIX}, {familyIPv4, unix.AF_INET}, {familyIPv6, unix.AF_INET6},
	{familyPacket, unix.AF_PACKET}, {familyCAN, unix.AF_CAN},
}

func linuxFamily(portable int) (int, error) {
	for _, family := range families {
		if family.portable == portable {
			return family.linux, nil
		}
	}
	return 0, unix.EAFNOSUPPORT
}

func portableFamily(linux int) int32 {
	for _, family := range families {
		if family.linux == linux {
			return int32(family.portable)
		}
	}
	return unknownValue
}

const (
	familyBytes     = 2
	maxAddressBytes = 128 // of sockaddr_storage
	unixPathBytes   = unix.SizeofSockaddrUnix - familyBytes
)

// bindAddresses adds the accessors of a sockaddr, which is in the system's own format.
func bindAddresses(l library) {
	l.plain("GetSocketAddressSizes", func(c *vm.Call) {
		*intAt(c, 0), *intAt(c, 1), *intAt(c, 2), *intAt(c, 3) = unix.SizeofSockaddrInet4, unix.SizeofSockaddrInet6, unix.SizeofSockaddrUnix, maxAddressBytes
	})
	l.plain("GetDomainSocketSizes", func(c *vm.Call) {
		*intAt(c, 0), *intAt(c, 1), *intAt(c, 2) = familyBytes, unixPathBytes, unix.SizeofSockaddrUnix
	})
	l.Constant("::"+prefix+"GetMaximumAddressSize", maxAddressBytes)

	onAddress(l, "GetAddressFamily", anyFamily, func(c *vm.Call, family *uint16) { *intAt(c, 2) = portableFamily(int(*family)) })
	onAddress(l, "SetAddressFamily", anyFamily, func(c *vm.Call, family *uint16) {
		if linux, err := linuxFamily(c.Int(2)); err != nil {
			*family = uint16(c.Int(2))
			c.ReturnInt(portableError(int(unix.EAFNOSUPPORT)))
		} else {
			*family = uint16(linux)
		}
	})
	// Both kinds of IP address have their port in the same place.
	onAddress(l, "GetPort", anyIP, func(c *vm.Call, a *unix.RawSockaddrInet4) {
		*native.At[uint16](c.Addr(2)) = bits.ReverseBytes16(a.Port)
	})
	onAddress(l, "SetPort", anyIP, func(c *vm.Call, a *unix.RawSockaddrInet4) { a.Port = bits.ReverseBytes16(uint16(c.Int(2))) })
	onAddress(l, "GetIPv4Address", unix.AF_INET, func(c *vm.Call, a *unix.RawSockaddrInet4) { *native.At[[4]byte](c.Addr(2)) = a.Addr })
	onAddress(l, "SetIPv4Address", unix.AF_INET, func(c *vm.Call, a *unix.RawSockaddrInet4) {
		binary.LittleEndian.PutUint32(a.Addr[:], uint32(c.Int(2)))
	})
	onAddress(l, "GetIPv6Address", unix.AF_INET6, func(c *vm.Call, a *unix.RawSockaddrInet6) {
		copy(c.Addr(2).Bytes(c.Int(3)), a.Addr[:])
		*intAt(c, 4) = int32(a.Scope_id)
	})
	onAddress(l, "SetIPv6Address", unix.AF_INET6, func(c *vm.Call, a *unix.RawSockaddrInet6) {
		copy(a.Addr[:], c.Addr(2).Bytes(c.Int(3)))
		a.Flowinfo, a.Scope_id = 0, uint32(c.Int(4))
	})
}

// What onAddress accepts besides one family.
const anyFamily, anyIP = -1, -2

// onAddress binds a function whose first arguments are a sockaddr of a family, and its size.
func onAddress[T any](l library, name string, family int, f func(c *vm.Call, address *T)) {
	l.plain(name, func(c *vm.Call) {
		if errno := checkAddress(c.Addr(0), c.Int(1), family); errno != 0 {
			c.ReturnInt(portableError(int(errno)))
			return
		}
		f(c, native.At[T](c.Addr(0)))
	})
}

func checkAddress(address native.Addr, size, wanted int) unix.Errno {
	if address == 0 || size < familyBytes {
		return unix.EFAULT
	}
	switch family := int(*native.At[uint16](address)); {
	case wanted == anyFamily:
	case wanted == anyIP && family != unix.AF_INET && family != unix.AF_INET6:
		return unix.EAFNOSUPPORT
	case wanted != anyIP && family != wanted:
		return unix.EINVAL
	case size < unix.SizeofSockaddrInet4 || family == unix.AF_INET6 && size < unix.SizeofSockaddrInet6:
		return unix.EFAULT
	}
	return 0
}

// withAddress calls f with a sockaddr as the system must be given it. The path of a
// Unix domain socket is a file's, which is to be created or not, in the guest's FileSystem.
func (p *process) withAddress(address native.Addr, size int, create bool, f func(address native.Addr, size int) error) error {
	if p.System.Own || address == 0 || size <= familyBytes || *native.At[uint16](address) != unix.AF_UNIX {
		return f(address, size)
	}
	given, _, _ := strings.Cut(string(address.Bytes(size)[familyBytes:]), "\x00")
	if given == "" { // an abstract name
		return f(address, size)
	}
	files, name := p.System.Files, p.absolute(given)
	if files == nil {
		return unix.EACCES
	}
	var anchor *os.File
	var base string
	var err error
	if create {
		anchor, base, err = placeFor(files, name)
	} else {
		anchor, err = files.OpenFile(name, unix.O_PATH, 0)
	}
	if errors.Is(err, unix.EEXIST) {
		return unix.EADDRINUSE
	} else if err != nil {
		return err
	}
	defer anchor.Close()
	name = path.Join(pathOf(descriptorOf(anchor)), base)
	if len(name) > unixPathBytes {
		return unix.ENAMETOOLONG
	}
	translated := p.memory.copyOut(append([]byte{unix.AF_UNIX, 0}, name...))
	defer p.memory.deallocate(translated)
	return f(translated, familyBytes+len(name))
}
