package posix

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// InheritedFiles returns the descriptors above 2 that this process was started
// with, for System.Inherited. It takes them over, so call it once.
func InheritedFiles() map[int]*os.File {
	listing, err := os.Open("/proc/self/fd")
	if err != nil {
		return nil
	}
	defer listing.Close()
	names, _ := listing.Readdirnames(0)
	files := map[int]*os.File{}
	for _, name := range names {
		// All that Go opens is to close on exec.
		fd, _ := strconv.Atoi(name)
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags == 0 {
			unix.CloseOnExec(fd)
			files[fd] = os.NewFile(uintptr(fd), name)
		}
	}
	return files
}

// newPipe is os.Pipe without Go's poller, since whether a pipe blocks is the guest's choice.
func newPipe() (r, w *os.File, err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(ends[0]), "|0"), os.NewFile(uintptr(ends[1]), "|1"), nil
}

// writeOnce differs from File.Write in that a broken pipe as standard output does not end the process.
func writeOnce(f *os.File, data []byte) (int, error) {
	return uninterrupted(func() (int, error) { return unix.Write(descriptorOf(f), data) })
}

func bindPipes(l library) {
	l.call("Pipe", func(c *vm.Call, p *process) (int, error) {
		r, w, err := newPipe()
		if inheritable := c.Int(1) == 0; err == nil {
			*native.At[[2]int32](c.Addr(0)) = [...]int32{int32(p.add(openedPipe(r, inheritable))), int32(p.add(openedPipe(w, inheritable)))}
		}
		return 0, err
	})
	l.Constant("::"+prefix+"FcntlCanGetSetPipeSz", 1)
	l.onFile("FcntlGetPipeSz", func(_ *vm.Call, f *os.File) (int, error) { return unix.FcntlInt(f.Fd(), unix.F_GETPIPE_SZ, 0) })
	l.onFile("FcntlSetPipeSz", func(c *vm.Call, f *os.File) (int, error) { return unix.FcntlInt(f.Fd(), unix.F_SETPIPE_SZ, c.Int(1)) })
	l.onDescriptor("FcntlSetIsNonBlocking", func(c *vm.Call, d *description) (int, error) {
		err := unix.SetNonblock(descriptorOf(d.file), c.Bool(1))
		if err == nil {
			d.nonBlocking.Store(c.Bool(1))
		}
		return 0, err
	})
	l.onFile("FcntlGetIsNonBlocking", func(c *vm.Call, f *os.File) (int, error) {
		flags, err := unix.FcntlInt(f.Fd(), unix.F_GETFL, 0)
		*intAt(c, 1) = int32(vm.Bool(err == nil && flags&unix.O_NONBLOCK != 0))
		return 0, err
	})
	l.onFile("GetPeerID", func(c *vm.Call, f *os.File) (int, error) {
		peer, err := unix.GetsockoptUcred(descriptorOf(f), unix.SOL_SOCKET, unix.SO_PEERCRED)
		if err == nil {
			*intAt(c, 1) = int32(peer.Uid)
		}
		return 0, err
	})
}
