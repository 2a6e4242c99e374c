package posix

import (
	"net"
	"net/netip"
	"strconv"
	"strings"
	"syscall"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Interface is a network interface with its unicast addresses.
type Interface struct {
	net.Interface
	Addresses []netip.Prefix
}

func (osNetwork) Interfaces() ([]Interface, error) {
	faces, err := net.Interfaces()
	all := make([]Interface, len(faces))
	for i, face := range faces {
		all[i].Interface = face
		addresses, _ := face.Addrs() // it may have gone since
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				all[i].Addresses = append(all[i].Addresses, prefix)
			}
		}
	}
	return all, err
}

// interfaceInfo mirrors Interop.Sys.NetworkInterfaceInfo.
type interfaceInfo struct {
	name                 [16]byte
	speed                int64
	index, mtu           int32
	kind                 uint16
	state, addressLength uint8
	address              [8]byte
	multicast            bool
}

// addressInfo mirrors Interop.Sys.IpAddressInfo.
type addressInfo struct {
	index                int32
	bytes                [16]byte
	length, prefixLength uint8
}

const interfaceInfoBytes, addressInfoBytes = 48, 24

func bindInterfaces(l library) {
	l.call("InterfaceNameToIndex", func(c *vm.Call, p *process) (int, error) { return p.interfaceIndex(c.Addr(0).CString()), nil })
	l.call("GetNetworkInterfaces", listInterfaces)
	l.plain("EnumerateInterfaceAddresses", enumerateAddresses)
	l.plain("MapTcpState", func(c *vm.Call) {
		// TcpState for each of Linux's, which run from ESTABLISHED to CLOSING.
		states := [...]int{1: 5, 3, 4, 6, 7, 11, 1, 8, 10, 2, 9}
		if uint(c.Int(0)) < uint(len(states)) {
			c.ReturnInt(states[c.Int(0)])
		}
	})
}

func (p *process) interfaces() ([]Interface, error) {
	if p.System.Network == nil {
		return nil, syscall.EACCES
	}
	return p.System.Network.Interfaces()
}

// interfaceIndex returns 0 for an unknown name.
func (p *process) interfaceIndex(name string) int {
	interfaces, _ := p.interfaces()
	for _, face := range interfaces {
		if face.Name == name {
			return face.Index
		}
	}
	return 0
}

// listInterfaces puts both of its lists in one block, as the library frees only the first.
func listInterfaces(c *vm.Call, p *process) (int, error) {
	interfaces, err := p.interfaces()
	if err != nil {
		return 0, err
	}
	var addresses []addressInfo
	for _, face := range interfaces {
		for _, prefix := range face.Addresses {
			addresses = append(addresses, describeAddress(face.Index, prefix))
		}
	}
	block := p.memory.allocate(native.Addr(len(interfaces)*interfaceInfoBytes+len(addresses)*addressInfoBytes), minAlign)
	for i, face := range interfaces {
		native.Slice[interfaceInfo](block, len(interfaces))[i] = p.describeInterface(face.Interface)
	}
	second := block.Add(len(interfaces) * interfaceInfoBytes)
	*intAt(c, 0), *intAt(c, 2) = int32(len(interfaces)), int32(copy(native.Slice[addressInfo](second, len(addresses)), addresses))
	c.Addr(1).Store(block)
	c.Addr(3).Store(second)
	return 0, nil
}

func describeAddress(index int, prefix netip.Prefix) addressInfo {
	info := addressInfo{index: int32(index), prefixLength: uint8(prefix.Bits())}
	info.length = uint8(copy(info.bytes[:], prefix.Addr().AsSlice()))
	return info
}

func (p *process) describeInterface(face net.Interface) interfaceInfo {
	const up, down = 1, 2
	info := interfaceInfo{
		speed: -1, index: int32(face.Index), mtu: int32(face.MTU), kind: hardwareKind(face.Name), state: down,
		multicast: face.Flags&net.FlagMulticast != 0,
	}
	copy(info.name[:len(info.name)-1], face.Name)
	info.addressLength = uint8(copy(info.address[:], face.HardwareAddr))
	if face.Flags&net.FlagRunning != 0 {
		info.state = up
	}
	if face.Flags&net.FlagLoopback != 0 {
		info.addressLength = 6 // Go leaves out an address of zeros
	}
	if megabits, _ := strconv.Atoi(strings.TrimSpace(p.readFile("/sys/class/net/" + face.Name + "/speed"))); megabits > 0 {
		info.speed = int64(megabits) * 1e6
	}
	return info
}

// enumerateAddresses calls back for each IP address. On Linux the library never asks for hardware addresses.
func enumerateAddresses(c *vm.Call) {
	p := processOf(c)
	var interfaces []Interface
	var err error
	if c.Blocking(func() { interfaces, err = p.interfaces() }); err != nil {
		c.SetErrno(errnoOf(err))
		c.ReturnInt(-1)
		return
	}
	const nameBytes = 16
	info := p.memory.allocate(addressInfoBytes+nameBytes+4, minAlign)
	defer p.memory.deallocate(info)
	name, scope := info+addressInfoBytes, info+addressInfoBytes+nameBytes
	for _, face := range interfaces {
		putString(name, nameBytes, face.Name)
		for _, prefix := range face.Addresses {
			*native.At[addressInfo](info) = describeAddress(face.Index, prefix)
			*native.At[int32](scope) = int32(face.Index) * int32(vm.Bool(prefix.Addr().IsLinkLocalUnicast()))
			if prefix.Addr().Is4() && c.Addr(1) != 0 {
				c.Invoke(c.MethodAt(c.Addr(1)), c.Addr(0), name, info)
			} else if prefix.Addr().Is6() && c.Addr(2) != 0 {
				c.Invoke(c.MethodAt(c.Addr(2)), c.Addr(0), name, info, scope)
			}
		}
	}
}
