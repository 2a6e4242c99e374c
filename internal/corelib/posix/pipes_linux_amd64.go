package posix

import (
	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

func newPipe() (r, w int, err error) {
	var ends [2]int
	err = unix.Pipe2(ends[:], unix.O_CLOEXEC)
	return ends[0], ends[1], err
}

func bindPipes(l library) {
	l.call("Pipe", func(c *vm.Call, p *process) (int, error) {
		r, w, err := newPipe()
		if err != nil {
			return 0, err
		}
		for i, end := range [...]int{r, w} {
			fd := p.adopt(end, &description{stalls: true})
			native.At[[2]int32](c.Addr(0))[i] = int32(fd)
			_ = p.setInheritable(fd, c.Int(1) == 0) // fails only for a bad descriptor
		}
		return 0, nil
	})
	l.Constant("::"+prefix+"FcntlCanGetSetPipeSz", 1)
	l.onFile("FcntlGetPipeSz", func(_ *vm.Call, fd int) (int, error) { return unix.FcntlInt(uintptr(fd), unix.F_GETPIPE_SZ, 0) })
	l.onFile("FcntlSetPipeSz", func(c *vm.Call, fd int) (int, error) { return unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, c.Int(1)) })
	l.onDescriptor("FcntlSetIsNonBlocking", func(c *vm.Call, d *description) (int, error) {
		err := unix.SetNonblock(d.descriptor(), c.Bool(1))
		if err == nil {
			d.nonBlocking.Store(c.Bool(1))
		}
		return 0, err
	})
	l.onFile("FcntlGetIsNonBlocking", func(c *vm.Call, fd int) (int, error) {
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		*intAt(c, 1) = int32(vm.Bool(err == nil && flags&unix.O_NONBLOCK != 0))
		return 0, err
	})
	l.onFile("GetPeerID", func(c *vm.Call, fd int) (int, error) {
		peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
		if err == nil {
			*intAt(c, 1) = int32(peer.Uid)
		}
		return 0, err
	})
}
