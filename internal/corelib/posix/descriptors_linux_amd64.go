package posix

import (
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

func closeDescriptor(fd int) error { return unix.Close(fd) }

func isOpen(fd int) bool {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	return err == nil
}

// onDescriptor is call for a function whose first argument is a descriptor.
func (l library) onDescriptor(name string, f func(c *vm.Call, d *description) (int, error)) {
	l.call(name, func(c *vm.Call, p *process) (int, error) {
		d := p.lookUp(c.Int(0))
		if d == nil {
			return 0, unix.EBADF
		}
		return uninterrupted(func() (int, error) { return f(c, d) })
	})
}

// onFile is onDescriptor for a function to which a mere stream is like a pipe. f gets the system's descriptor.
func (l library) onFile(name string, f func(c *vm.Call, fd int) (int, error)) {
	l.onDescriptor(name, func(c *vm.Call, d *description) (int, error) {
		if d.descriptor() == noDescriptor {
			return 0, unix.ESPIPE
		}
		return f(c, d.descriptor())
	})
}

// onChangingFile is onFile for a change that the system allows even to a file that was opened for reading.
func (l library) onChangingFile(name string, f func(c *vm.Call, d *description) error) {
	l.onDescriptor(name, func(c *vm.Call, d *description) (int, error) {
		switch {
		case d.descriptor() == noDescriptor:
			return 0, unix.ESPIPE
		case d.readOnly:
			return 0, unix.EROFS
		}
		return 0, f(c, d)
	})
}

func bindDescriptors(l library) {
	l.call("Close", func(c *vm.Call, p *process) (int, error) { return 0, p.close(c.Int(0)) })
	l.onDescriptor("Dup", func(c *vm.Call, d *description) (int, error) {
		if p := processOf(c); !p.System.Own {
			return p.add(d), nil
		}
		return unix.FcntlInt(uintptr(d.descriptor()), unix.F_DUPFD_CLOEXEC, 0)
	})
	l.onDescriptor("FcntlGetFD", func(c *vm.Call, d *description) (int, error) {
		if processOf(c).System.Own {
			return unix.FcntlInt(uintptr(d.descriptor()), unix.F_GETFD, 0)
		}
		return unix.FD_CLOEXEC * int(vm.Bool(!d.inheritable.Load())), nil
	})
	l.call("FcntlSetFD", func(c *vm.Call, p *process) (int, error) { return 0, p.setInheritable(c.Int(0), c.Int(1) == 0) })
	l.onDescriptor("FStat", func(c *vm.Call, d *description) (int, error) {
		status := syscall.Stat_t{Mode: unix.S_IFIFO | 0o600}
		if fd := d.descriptor(); fd != noDescriptor {
			if err := syscall.Fstat(fd, &status); err != nil {
				return 0, err
			}
		}
		*native.At[fileStatus](c.Addr(1)) = portableStatus(&status)
		return 0, nil
	})
	bindTransfers(l)
}

// setInheritable says whether children get a descriptor. The host's own children never do.
func (p *process) setInheritable(fd int, inheritable bool) error {
	if p.System.Own {
		_, err := unix.FcntlInt(uintptr(fd), unix.F_SETFD, unix.FD_CLOEXEC*int(vm.Bool(!inheritable)))
		return err
	}
	d := p.lookUp(fd)
	if d == nil {
		return unix.EBADF
	}
	d.inheritable.Store(inheritable)
	return nil
}

func bindTransfers(l library) {
	buffer := func(c *vm.Call) []byte { return c.Addr(1).Bytes(c.Int(2)) }
	l.call("Read", func(c *vm.Call, p *process) (int, error) { return p.read(c.Int(0), buffer(c)) })
	l.call("Write", func(c *vm.Call, p *process) (int, error) { return p.write(c.Int(0), buffer(c)) })
	for name, fd := range map[string]int{"Log": 1, "LogError": 2} {
		l.call(name, func(c *vm.Call, p *process) (int, error) { return 0, p.writeAll(fd, c.Addr(0).Bytes(c.Int(1))) })
	}
	l.onFile("LSeek", func(c *vm.Call, fd int) (int, error) {
		offset, err := unix.Seek(fd, c.Int64(1), c.Int(2))
		return int(offset), err
	})
	l.onFile("PRead", func(c *vm.Call, fd int) (int, error) { return unix.Pread(fd, buffer(c), c.Int64(3)) })
	l.onFile("PWrite", func(c *vm.Call, fd int) (int, error) { return unix.Pwrite(fd, buffer(c), c.Int64(3)) })
	for name, number := range map[string]uintptr{"PReadV": unix.SYS_PREADV, "PWriteV": unix.SYS_PWRITEV} {
		l.onFile(name, func(c *vm.Call, fd int) (int, error) {
			return systemCall(number, fd, c.Addr(1), native.Addr(min(c.Int(2), maxVectors)), c.Addr(3))
		})
	}
	l.onFile("CopyFile", copyFile)
}

// maxVectors is the most buffers that one system call takes. The library comes back with the rest.
const maxVectors = 1024

func (d *description) wouldWait() bool { return d.stalls && !d.nonBlocking.Load() }

// read gives up when the runtime ends.
func (p *process) read(fd int, buffer []byte) (int, error) {
	d := p.lookUp(fd)
	switch {
	case d != nil && d.file == nil && d.reader != nil:
		return p.readStream(d.reader, buffer)
	case d != nil && d.wouldWait() && len(buffer) > 0:
		if err := p.await(d.descriptor(), unix.POLLIN); err != nil {
			return 0, err
		}
	}
	return readOnce(d.descriptor(), buffer)
}

func readOnce(fd int, buffer []byte) (int, error) {
	return uninterrupted(func() (int, error) { return unix.Read(fd, buffer) })
}

// write may take only the start of data.
func (p *process) write(fd int, data []byte) (int, error) {
	const sureToFit = 4096 // in a pipe that has room at all
	d := p.lookUp(fd)
	switch {
	case d != nil && d.file == nil && d.writer != nil:
		return p.writeStream(d.writer, data)
	case d != nil && d.wouldWait() && len(data) > 0:
		if err := p.await(d.descriptor(), unix.POLLOUT); err != nil {
			return 0, err
		}
		data = data[:min(len(data), sureToFit)]
	}
	return uninterrupted(func() (int, error) { return unix.Write(d.descriptor(), data) })
}

func (p *process) writeAll(fd int, data []byte) error {
	for len(data) > 0 {
		n, err := p.write(fd, data)
		if err != nil {
			return err
		}
		data = data[n:]
	}
	return nil
}

// copyFile copies contents, times and permissions.
func copyFile(c *vm.Call, from int) (int, error) {
	p := processOf(c)
	to := p.lookUp(c.Int(1))
	var status syscall.Stat_t
	if err := syscall.Fstat(from, &status); err != nil {
		return 0, err
	}
	// Within a file system the kernel does it all, and shares blocks where it can. It refuses
	// other pairs of files, and copies nothing of those that have no size, as under /proc.
	const most = 1 << 30
	for copied := most; copied > 0; {
		copied, _ = unix.CopyFileRange(from, nil, to.descriptor(), nil, most, 0)
	}
	for buffer := make([]byte, 64<<10); ; {
		n, err := p.read(c.Int(0), buffer)
		if err == nil {
			err = p.writeAll(c.Int(1), buffer[:n])
		}
		if err != nil {
			return 0, err
		}
		if n == 0 {
			break
		}
	}
	times := p.memory.copyOut(native.BytesOf(&[...]syscall.Timespec{status.Atim, status.Mtim}))
	defer p.memory.deallocate(times)
	// Only the owner may set these, and a copy is good without them.
	_ = p.setFileTimes(to, times)
	_ = p.setFileMode(to, int(status.Mode&0o777))
	return 0, nil
}
