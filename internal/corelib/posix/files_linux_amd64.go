package posix

import (
	"errors"
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

const (
	openNoFollow  = unix.O_NOFOLLOW
	openDirectory = unix.O_DIRECTORY
	openPath      = unix.O_PATH
)

func access(name string, mode uint32) error { return unix.Access(name, mode) }

func statusOf(info fs.FileInfo) fileStatus { return portableStatus(info.Sys().(*syscall.Stat_t)) }

func portableStatus(s *syscall.Stat_t) fileStatus {
	at := func(t syscall.Timespec) timespec { return timespec{t.Sec, t.Nsec} }
	return fileStatus{
		mode: int32(s.Mode), user: s.Uid, group: s.Gid, size: s.Size,
		accessed: at(s.Atim), modified: at(s.Mtim), changed: at(s.Ctim),
		device: int64(s.Dev), specialDevice: int64(s.Rdev), inode: int64(s.Ino),
	}
}

func setLinkTimes(name string, accessed, modified time.Time) error {
	spec := func(t time.Time) unix.Timespec { return unix.Timespec{Sec: t.Unix(), Nsec: int64(t.Nanosecond())} }
	return unix.UtimesNanoAt(unix.AT_FDCWD, name, []unix.Timespec{spec(accessed), spec(modified)}, unix.AT_SYMLINK_NOFOLLOW)
}

func (p *process) setFileMode(d *description, mode int) error {
	if confined {
		return p.byName(d, func(files FileSystem, name string) error { return files.Chmod(name, fileMode(mode)) })
	}
	return unix.Fchmod(d.descriptor(), uint32(mode))
}

// setFileTimes takes the address of two timespecs, outside Go's memory.
func (p *process) setFileTimes(d *description, times native.Addr) error {
	if confined {
		to := native.At[[2]timespec](times)
		return p.byName(d, func(files FileSystem, name string) error { return files.Chtimes(name, to[0].time(), to[1].time()) })
	}
	_, err := systemCall(unix.SYS_UTIMENSAT, d.descriptor(), 0, times)
	return err
}

// open returns the guest's descriptor for a file.
func (p *process) open(name string, flags, mode int, inheritable bool) (fd int, err error) {
	if p.System.Own {
		fd, err = uninterrupted(func() (int, error) { return unix.Open(name, flags|unix.O_CLOEXEC, uint32(mode)) })
	} else {
		fd, err = p.openGranted(name, flags, fileMode(mode))
	}
	if err == nil && inheritable {
		err = p.setInheritable(fd, true)
	}
	return fd, err
}

// openGranted never blocks in the system, as opening a FIFO would until it has another end.
func (p *process) openGranted(name string, flags int, mode fs.FileMode) (int, error) {
	const retry = 5 * time.Millisecond
	files := p.System.Files
	isFIFO := func() bool {
		info, err := files.Stat(name)
		return err == nil && info.Mode().Type() == fs.ModeNamedPipe
	}
	f, err := files.OpenFile(name, flags|unix.O_NONBLOCK, mode)
	for errors.Is(err, unix.ENXIO) && isFIFO() && !p.hasEnded() {
		time.Sleep(retry)
		f, err = files.OpenFile(name, flags|unix.O_NONBLOCK, mode)
	}
	if err != nil {
		return 0, err
	}
	d := &description{file: f, stalls: canStall(f), readOnly: isReadOnly(files, name)}
	_ = unix.SetNonblock(descriptorOf(f), false) // fails only for a bad descriptor
	return p.add(d), nil
}

func bindHostFiles(l library) {
	for name, f := range map[string]func(c *vm.Call, fd int) error{
		"FTruncate": func(c *vm.Call, fd int) error { return unix.Ftruncate(fd, c.Int64(1)) },
		"FSync":     func(_ *vm.Call, fd int) error { return unix.Fsync(fd) },
		"FLock":     func(c *vm.Call, fd int) error { return unix.Flock(fd, c.Int(1)) },
		"FAllocate": func(c *vm.Call, fd int) error {
			return unix.Fallocate(fd, unix.FALLOC_FL_KEEP_SIZE, c.Int64(1), c.Int64(2))
		},
		"PosixFAdvise": func(c *vm.Call, fd int) error { return unix.Fadvise(fd, c.Int64(1), c.Int64(2), c.Int(3)) },
		"LockFileRegion": func(c *vm.Call, fd int) error {
			return unix.FcntlFlock(uintptr(fd), unix.F_SETLK, &unix.Flock_t{Start: c.Int64(1), Len: c.Int64(2), Type: int16(c.Int(3))})
		},
	} {
		l.onFile(name, func(c *vm.Call, fd int) (int, error) { return 0, f(c, fd) })
	}
	l.onChangingFile("FChMod", func(c *vm.Call, d *description) error { return processOf(c).setFileMode(d, c.Int(1)) })
	l.onChangingFile("FUTimens", func(c *vm.Call, d *description) error { return processOf(c).setFileTimes(d, c.Addr(1)) })
	l.onPath("GetSpaceInfoForMountPoint", func(c *vm.Call, files FileSystem, name string) (int, error) {
		s, err := fileSystemOf(files, name)
		*native.At[[3]uint64](c.Addr(1)) = [...]uint64{s.Bavail * uint64(s.Bsize), s.Bfree * uint64(s.Bsize), s.Blocks * uint64(s.Bsize)}
		return 0, err
	})
	l.onPath("GetFileSystemTypeNameForMountPoint", func(c *vm.Call, files FileSystem, name string) (int, error) {
		s, err := fileSystemOf(files, name)
		*native.At[int64](c.Addr(3)) = s.Type // the library has the names
		return 0, err
	})
	l.callOr("GetFileSystemType", 0, func(c *vm.Call, p *process) (int, error) {
		var status unix.Statfs_t
		err := unix.Fstatfs(p.systemDescriptor(c.Int(0)), &status)
		return int(status.Type), err
	})
}

func fileSystemOf(files FileSystem, name string) (status unix.Statfs_t, err error) {
	f, err := files.OpenFile(name, unix.O_PATH, 0)
	if err != nil {
		return status, err
	}
	defer f.Close()
	err = unix.Fstatfs(descriptorOf(f), &status)
	return status, err
}
