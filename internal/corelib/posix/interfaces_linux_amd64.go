package posix

import (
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
		if err := unix.Bind(descriptorOf(socket), &unix.SockaddrNetlink{Family: unix.AF_NETLINK, Groups: groups}); err != nil {
			return errors.Join(err, socket.Close())
		}
		*native.At[int](c.Addr(0)) = p.add(openedPipe(socket, false))
		return nil
	})
	l.plain("GetDomainName", func(c *vm.Call) {
		var names unix.Utsname
		_ = unix.Uname(&names) // fails only for a bad address
		putString(c.Addr(0), c.Int(1), unix.ByteSliceToString(names.Domainname[:]))
	})
	l.plain("ReadEvents", reportNetworkChanges)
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
