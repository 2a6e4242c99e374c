package posix

import (
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// bindMappings adds what memory-mapped files need.
func bindMappings(l library) {
	l.callOr("MMap", 0, mapFile)
	l.call("MUnmap", func(c *vm.Call, p *process) (int, error) {
		if !p.memory.unmap(c.Addr(0)) {
			return 0, syscall.EINVAL
		}
		return 0, nil
	})
	l.call("MSync", func(c *vm.Call, _ *process) (int, error) {
		return 0, unix.Msync(c.Addr(0).Bytes(int(c.Int64(1))), unix.MS_SYNC)
	})
	l.call("MAdvise", func(c *vm.Call, _ *process) (int, error) {
		return 0, unix.Madvise(c.Addr(0).Bytes(int(c.Int64(1))), unix.MADV_DONTFORK) // the only advice there is
	})
	l.Constant("::"+prefix+"IsMemfdSupported", 1)
	l.call("MemfdCreate", func(c *vm.Call, p *process) (int, error) {
		fd, err := unix.MemfdCreate(c.Addr(0).CString(), unix.MFD_CLOEXEC)
		if err != nil {
			return 0, err
		}
		return p.adopt(fd, new(description)), nil
	})
}

func mapFile(c *vm.Call, p *process) (int, error) {
	const anonymous = 0x10
	size, protection, flags := int(c.Int64(1)), c.Int(2), c.Int(3)&(unix.MAP_SHARED|unix.MAP_PRIVATE)
	if c.Int(3)&anonymous != 0 {
		flags |= unix.MAP_ANONYMOUS
	}
	m := mapping{size: size}
	if c.HasMemoryLimit() || flags != unix.MAP_SHARED { // otherwise its pages can go back to the file
		m.charged = size
	}
	if !c.Budget().Affords(m.charged) {
		return 0, unix.ENOMEM
	}
	at, err := unix.MmapPtr(p.systemDescriptor(c.Int(4)), c.Int64(5), nil, uintptr(size), protection, flags)
	if err != nil {
		return 0, err
	}
	p.memory.mu.Lock()
	defer p.memory.mu.Unlock()
	if !p.memory.own(native.Addr(at), m) {
		return 0, unix.ENOMEM
	}
	return int(native.Addr(at)), nil
}
