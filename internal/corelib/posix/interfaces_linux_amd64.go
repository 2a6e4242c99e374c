package posix

import (
	"cmp"
	"errors"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// bindNetworkInformation adds the parts of that namespace that package net has nothing for.
func bindNetworkInformation(l library) {
	l.status("CreateNetworkChangeListenerSocket", func(c *vm.Call, p *process) error {
		*native.At[int](c.Addr(0)) = -1
		socket, err := p.newSocket(unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_ROUTE)
		if err != nil {
			return err
		}
		const groups = unix.RTMGRP_LINK | unix.RTMGRP_IPV4_IFADDR | unix.RTMGRP_IPV6_IFADDR | unix.RTMGRP_IPV4_ROUTE | unix.RTMGRP_IPV6_ROUTE
		if err := unix.Bind(socket, &unix.SockaddrNetlink{Family: unix.AF_NETLINK, Groups: groups}); err != nil {
			return errors.Join(err, unix.Close(socket))
		}
		*native.At[int](c.Addr(0)) = p.adopt(socket, &description{stalls: true})
		return nil
	})
	l.plain("GetDomainName", func(c *vm.Call) {
		var names unix.Utsname
		if processOf(c).knowsMachine() {
			_ = unix.Uname(&names) // fails only for a bad address
		}
		putString(c.Addr(0), c.Int(1), unix.ByteSliceToString(names.Domainname[:]))
	})
	l.plain("ReadEvents", reportNetworkChanges)
}

// hardwareKind returns an interface's NetworkInterfaceType.
func hardwareKind(name string) uint16 {
	const unknown, ethernet, tokenRing, fddi, ppp, loopback, slip, atm, wireless, tunnel = 1, 6, 9, 15, 23, 24, 28, 37, 71, 131
	request, err := unix.NewIfreq(name)
	if err != nil {
		return unknown
	}
	fd, _ := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0) // any socket can be asked
	defer unix.Close(fd)
	if unix.IoctlIfreq(fd, unix.SIOCGIFHWADDR, request) != nil {
		return unknown
	}
	return cmp.Or(map[uint16]uint16{
		unix.ARPHRD_ETHER: ethernet, unix.ARPHRD_EETHER: ethernet, unix.ARPHRD_PRONET: tokenRing, unix.ARPHRD_FDDI: fddi,
		unix.ARPHRD_PPP: ppp, unix.ARPHRD_LOOPBACK: loopback, unix.ARPHRD_ATM: atm, unix.ARPHRD_TUNNEL: tunnel, unix.ARPHRD_TUNNEL6: tunnel,
		unix.ARPHRD_SLIP: slip, unix.ARPHRD_CSLIP: slip, unix.ARPHRD_SLIP6: slip, unix.ARPHRD_CSLIP6: slip,
		unix.ARPHRD_IEEE80211: wireless, unix.ARPHRD_IEEE80211_PRISM: wireless, unix.ARPHRD_IEEE80211_RADIOTAP: wireless,
	}[request.Uint16()], unknown)
}

func reportNetworkChanges(c *vm.Call) {
	const addressAdded, addressRemoved, availabilityChanged = 0, 1, 2
	buffer := make([]byte, 8192)
	var n int
	var err error
	if c.Blocking(func() { n, err = processOf(c).read(c.Int(0), buffer) }); err != nil {
		c.ReturnInt(portableError(int(errnoOf(err))))
		return
	}
	messages, _ := syscall.ParseNetlinkMessage(buffer[:n]) // the kernel's are well formed
	for _, message := range messages {
		change := native.Addr(availabilityChanged)
		switch message.Header.Type {
		case unix.RTM_NEWADDR:
			change = addressAdded
		case unix.RTM_DELADDR:
			change = addressRemoved
		}
		c.Invoke(c.MethodAt(c.Addr(1)), c.Addr(0), change)
	}
}
