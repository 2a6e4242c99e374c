package posix

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

const (
	openNoFollow  = unix.O_NOFOLLOW
	openDirectory = unix.O_DIRECTORY
)

func workingDirectory() (string, error) { return unix.Getwd() }

func access(name string, mode uint32) error { return unix.Access(name, mode) }

func statusOf(info fs.FileInfo) fileStatus {
	s := info.Sys().(*syscall.Stat_t)
	at := func(t syscall.Timespec) timespec { return timespec{t.Sec, t.Nsec} }
	return fileStatus{
		mode: int32(s.Mode), user: s.Uid, group: s.Gid, size: s.Size,
		accessed: at(s.Atim), modified: at(s.Mtim), changed: at(s.Ctim),
		device: int64(s.Dev), specialDevice: int64(s.Rdev), inode: int64(s.Ino),
	}
}

func setTimes(name string, flags int, times ...time.Time) error {
	var specs []unix.Timespec
	for _, t := range times {
		specs = append(specs, unix.Timespec{Sec: t.Unix(), Nsec: int64(t.Nanosecond())})
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, name, specs, flags)
}

func setLinkTimes(name string, accessed, modified time.Time) error {
	return setTimes(name, unix.AT_SYMLINK_NOFOLLOW, accessed, modified)
}

func setFileTimes(f *os.File, times [2]timespec) error {
	return setTimes(pathOf(f), 0, times[0].time(), times[1].time())
}

func bindHostFiles(l library) {
	for name, f := range map[string]func(c *vm.Call, f *os.File) error{
		"FLock": func(c *vm.Call, f *os.File) error { return unix.Flock(int(f.Fd()), c.Int(1)) },
		"FAllocate": func(c *vm.Call, f *os.File) error {
			return unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, c.Int64(1), c.Int64(2))
		},
		"PosixFAdvise": func(c *vm.Call, f *os.File) error { return unix.Fadvise(int(f.Fd()), c.Int64(1), c.Int64(2), c.Int(3)) },
		"LockFileRegion": func(c *vm.Call, f *os.File) error {
			return unix.FcntlFlock(f.Fd(), unix.F_SETLK, &unix.Flock_t{Start: c.Int64(1), Len: c.Int64(2), Type: int16(c.Int(3))})
		},
	} {
		l.onFile(name, func(c *vm.Call, file *os.File) (int, error) { return 0, f(c, file) })
	}
	l.onChangingFile("FUTimens", func(c *vm.Call, f *os.File) error { return setFileTimes(f, *native.At[[2]timespec](c.Addr(1))) })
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
		err := unix.Fstatfs(int(p.fileOf(c.Int(0)).Fd()), &status)
		return int(status.Type), err
	})
}

func descriptorOf(f *os.File) int { return int(f.Fd()) }

// pathOf returns a name by which the system finds an open file.
func pathOf(f *os.File) string { return "/proc/self/fd/" + strconv.Itoa(descriptorOf(f)) }

func fileSystemOf(files FileSystem, name string) (status unix.Statfs_t, err error) {
	f, err := files.OpenFile(name, unix.O_PATH, 0)
	if err != nil {
		return status, err
	}
	defer f.Close()
	err = unix.Fstatfs(descriptorOf(f), &status)
	return status, err
}
