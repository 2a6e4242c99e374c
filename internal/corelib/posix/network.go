package posix

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Network makes sockets and answers questions about hosts. Its Lookup methods are those of net.Resolver.
type Network interface {
	// Socket takes the arguments of the system call, and returns a descriptor that blocks, and closes on exec.
	Socket(family, kind, protocol int) (int, error)
	Interfaces() ([]Interface, error)
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	LookupCNAME(ctx context.Context, host string) (string, error)
	LookupAddr(ctx context.Context, address string) ([]string, error)
}

// osNetwork is the process's own Network.
type osNetwork struct{ *net.Resolver }

// OSNetwork grants all that this process can reach.
func OSNetwork() Network { return osNetwork{net.DefaultResolver} }

// Members of AddressFamily. All but the last have Linux's numbers.
const familyUnspecified, familyUnix, familyIPv4, familyIPv6 = 0, 1, 2, 23

// The library's codes for a failed lookup.
const lookupAgain, lookupFailed, lookupBadFamily, lookupNoName = 1, 3, 4, 5

// ipAddress mirrors Interop.Sys.IPAddress.
type ipAddress struct {
	bytes         [16]byte
	isIPv6, scope uint32
}

// hostEntry mirrors Interop.Sys.HostEntry.
type hostEntry struct {
	name, _, addresses native.Addr
	count              int32
}

func bindNames(l library) {
	lookup := func(name string, f func(ctx context.Context, c *vm.Call, p *process) int) {
		l.call(name, func(c *vm.Call, p *process) (int, error) {
			if p.System.Network == nil {
				return lookupFailed, nil
			}
			ctx, cancel := p.context()
			defer cancel()
			return f(ctx, c, p), nil
		})
	}
	lookup("GetHostEntryForName", addressesOfName)
	lookup("GetNameInfo", nameOfAddress)
	l.plain("FreeHostEntry", func(c *vm.Call) {
		entry, memory := native.At[hostEntry](c.Addr(0)), &processOf(c).memory
		memory.deallocate(entry.name)
		memory.deallocate(entry.addresses)
		*entry = hostEntry{}
	})
}

// context returns one that is canceled when the runtime ends.
func (p *process) context() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		select {
		case <-p.done:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

func lookupError(err error) int {
	if failure, ok := errors.AsType[*net.DNSError](err); ok && !failure.IsNotFound {
		return lookupAgain
	}
	return lookupNoName
}

func addressesOfName(ctx context.Context, c *vm.Call, p *process) int {
	host, network := c.Addr(0).CString(), p.System.Network
	kind, ok := map[int]string{familyUnspecified: "ip", familyIPv4: "ip4", familyIPv6: "ip6"}[c.Int(1)]
	if !ok {
		return lookupBadFamily
	}
	canonical := make(chan string, 1)
	go func() {
		name, err := network.LookupCNAME(ctx, host)
		if err != nil {
			name = host
		}
		canonical <- strings.TrimSuffix(name, ".")
	}()
	found, err := network.LookupNetIP(ctx, kind, host)
	if err != nil {
		return lookupError(err)
	}
	if own, _ := hostName(); strings.EqualFold(host, own) {
		found = append(found, p.ownAddresses(kind)...)
	}
	const addressBytes = 24
	list := p.memory.allocate(native.Addr(addressBytes*len(found)), minAlign)
	for i, address := range found {
		*native.At[ipAddress](list.Add(addressBytes * i)) = p.portableAddress(address.Unmap())
	}
	*native.At[hostEntry](c.Addr(2)) = hostEntry{name: p.memory.copyString(<-canonical), addresses: list, count: int32(len(found))}
	return 0
}

func (p *process) portableAddress(address netip.Addr) ipAddress {
	out := ipAddress{isIPv6: uint32(vm.Bool(address.Is6()))}
	copy(out.bytes[:], address.AsSlice())
	if address.Zone() != "" {
		out.scope = uint32(p.interfaceIndex(address.Zone()))
	}
	return out
}

// ownAddresses lists those of the interfaces that are up. Loopback counts only in a family that has no other.
func (p *process) ownAddresses(kind string) (all []netip.Addr) {
	interfaces, _ := p.interfaces() // the resolver's answer stands without them
	for _, face := range interfaces {
		for _, prefix := range face.Addresses {
			address := prefix.Addr()
			if address.IsLinkLocalUnicast() {
				address = address.WithZone(face.Name)
			}
			if face.Flags&net.FlagUp != 0 && (kind == "ip" || address.Is4() == (kind == "ip4")) {
				all = append(all, address)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(a netip.Addr) bool {
		return a.IsLoopback() && slices.ContainsFunc(all, func(b netip.Addr) bool { return !b.IsLoopback() && a.Is4() == b.Is4() })
	})
}

// nameOfAddress is getnameinfo as the library calls it: with a name required, and no service.
func nameOfAddress(ctx context.Context, c *vm.Call, p *process) int {
	address, _ := netip.AddrFromSlice(c.Addr(0).Bytes(c.Int(1)))
	names, err := p.System.Network.LookupAddr(ctx, address.String())
	if len(names) == 0 {
		return lookupError(err)
	}
	putString(c.Addr(3), c.Int(4), strings.TrimSuffix(names[0], "."))
	return 0
}
