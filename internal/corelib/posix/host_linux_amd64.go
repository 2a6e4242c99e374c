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

// Yield offers the processor to another thread.
func Yield() { _, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// PhysicalMemory returns the machine's bytes of memory, and how many are unused.
func PhysicalMemory() (total, free int) {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only for a bad address
	return int(info.Totalram) * int(info.Unit), int(info.Freeram+info.Bufferram) * int(info.Unit)
}

func processorTime() (kernel, user time.Duration) {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return time.Duration(usage.Stime.Nano()), time.Duration(usage.Utime.Nano())
}

// kernelName returns the system's name, release and version.
func kernelName() []string {
	var u unix.Utsname
	_ = unix.Uname(&u)
	return []string{unix.ByteSliceToString(u.Sysname[:]), unix.ByteSliceToString(u.Release[:]), unix.ByteSliceToString(u.Version[:])}
}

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
	return setTimes("/proc/self/fd/"+strconv.Itoa(int(f.Fd())), 0, times[0].time(), times[1].time())
}

// bindHost adds the areas that are Linux's throughout.
func bindHost(l library) {
	for _, bind := range [...]func(library){
		bindWaits, bindPipes, bindAddresses, bindSockets, bindMessages, bindOptions, bindScheduling, bindNodes, bindNetworkInformation,
	} {
		bind(l)
	}
}

func bindHostFiles(l library) {
	for name, f := range map[string]func(c *vm.Call, f *os.File) error{
		"FLock":    func(c *vm.Call, f *os.File) error { return unix.Flock(int(f.Fd()), c.Int(1)) },
		"FUTimens": func(c *vm.Call, f *os.File) error { return setFileTimes(f, *native.At[[2]timespec](c.Addr(1))) },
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
	l.onPath("GetSpaceInfoForMountPoint", func(c *vm.Call, files FileSystem, name string) (int, error) {
		f, err := files.OpenFile(name, unix.O_PATH, 0)
		if err != nil {
			return 0, err
		}
		defer f.Close()
		var s unix.Statfs_t
		err = unix.Fstatfs(int(f.Fd()), &s)
		*native.At[[3]uint64](c.Addr(1)) = [...]uint64{s.Bavail * uint64(s.Bsize), s.Bfree * uint64(s.Bsize), s.Blocks * uint64(s.Bsize)}
		return 0, err
	})
	bindMappings(l)
	l.callOr("GetFileSystemType", 0, func(c *vm.Call, p *process) (int, error) {
		var status unix.Statfs_t
		err := unix.Fstatfs(int(p.fileOf(c.Int(0)).Fd()), &status)
		return int(status.Type), err
	})
}

// A nil file's descriptor is invalid, so these need no case for one.

func termios(f *os.File) (*unix.Termios, error) {
	return unix.IoctlGetTermios(int(f.Fd()), unix.TCGETS)
}

func isTerminal(f *os.File) bool {
	_, err := termios(f)
	return err == nil
}

func hasInput(f *os.File) bool {
	n, _ := unix.Poll([]unix.PollFd{{Fd: int32(f.Fd()), Events: unix.POLLIN}}, 0)
	return n > 0
}

// readKeys returns what undoes it, or nil if f is no terminal.
func readKeys(f *os.File, minChars, deciseconds uint8, breakIsInput bool) func() {
	saved, err := termios(f)
	if err != nil {
		return nil
	}
	keys := *saved
	keys.Iflag &^= unix.IXON | unix.IXOFF | unix.ICRNL | unix.INLCR | unix.IGNCR
	keys.Lflag &^= unix.ECHO | unix.ICANON | unix.IEXTEN
	if keys.Lflag |= unix.ISIG; breakIsInput {
		keys.Lflag &^= unix.ISIG
	}
	keys.Cc[unix.VMIN], keys.Cc[unix.VTIME] = minChars, deciseconds
	_ = unix.IoctlSetTermios(int(f.Fd()), unix.TCSETS, &keys) // reading works either way
	return func() { _ = unix.IoctlSetTermios(int(f.Fd()), unix.TCSETS, saved) }
}

func bindHostTerminal(l library) {
	l.onFile("GetWindowSize", func(c *vm.Call, f *os.File) (int, error) {
		size, err := unix.IoctlGetWinsize(int(f.Fd()), unix.TIOCGWINSZ)
		*native.At[unix.Winsize](c.Addr(1)) = *size
		return 0, err
	})
	// The library numbers the control characters as Linux does.
	l.plain("GetControlCharacters", func(c *vm.Call) {
		settings, _ := termios(processOf(c).fileOf(0)) // all disabled, if there is no terminal
		values := c.Addr(1).Bytes(c.Int(2))
		for i, name := range native.Slice[int32](c.Addr(0), len(values)) {
			values[i] = settings.Cc[name]
		}
		*native.At[byte](c.Addr(3)) = 0
	})
}
