package posix

import (
	"errors"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/vm"
)

// bindNodes adds what FileSystem has no method for: watching files, and making special ones.
func bindNodes(l library) {
	l.call("INotifyInit", func(_ *vm.Call, p *process) (int, error) {
		fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
		if err != nil {
			return 0, err
		}
		return p.adopt(fd, &description{stalls: true}), nil
	})
	l.onFile("INotifyAddWatch", addWatch)
	l.onFile("INotifyRemoveWatch", func(c *vm.Call, fd int) (int, error) {
		return unix.InotifyRmWatch(fd, uint32(c.Int(1)))
	})

	l.onPath("MkFifo", func(c *vm.Call, files FileSystem, name string) (int, error) {
		return 0, makeNode(files, name, unix.S_IFIFO|uint32(c.Int(1)), 0)
	})
	l.onPath("MkNod", func(c *vm.Call, files FileSystem, name string) (int, error) {
		return 0, makeNode(files, name, uint32(c.Int(1)), unix.Mkdev(uint32(c.Int(2)), uint32(c.Int(3))))
	})
	l.plain("GetDeviceIdentifiers", func(c *vm.Call) {
		*intAt(c, 1), *intAt(c, 2) = int32(unix.Major(uint64(c.Addr(0)))), int32(unix.Minor(uint64(c.Addr(0))))
	})
}

// addWatch watches whatever the FileSystem opens for the name.
func addWatch(c *vm.Call, watcher int) (int, error) {
	p, mask, flags := processOf(c), uint32(c.Int(2)), unix.O_PATH
	if p.System.Own {
		return unix.InotifyAddWatch(watcher, c.Addr(1).CString(), mask)
	}
	if p.System.Files == nil {
		return 0, unix.EACCES
	}
	if mask&unix.IN_DONT_FOLLOW != 0 {
		flags |= unix.O_NOFOLLOW
	}
	f, err := p.System.Files.OpenFile(p.absolute(c.Addr(1).CString()), flags, 0)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return unix.InotifyAddWatch(watcher, pathOf(descriptorOf(f)), mask&^unix.IN_DONT_FOLLOW)
}

// placeFor opens the directory in which a special file is to be made. It first
// has the FileSystem create a plain one, to learn that the guest may.
func placeFor(files FileSystem, name string) (dir *os.File, base string, err error) {
	trial, err := files.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0)
	if err == nil {
		err = errors.Join(trial.Close(), files.Unlink(name))
	}
	if err != nil {
		return nil, "", err
	}
	parent, base := path.Split(name)
	dir, err = files.OpenFile(parent+".", unix.O_PATH|unix.O_DIRECTORY, 0)
	return dir, base, err
}

func makeNode(files FileSystem, name string, mode uint32, device uint64) error {
	dir, base, err := placeFor(files, name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return unix.Mknodat(descriptorOf(dir), base, mode, int(device))
}
