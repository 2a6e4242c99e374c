package posix

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// fileStatus mirrors Interop.Sys.FileStatus.
type fileStatus struct {
	_                              int32 // flags, of which the only one says that there is a time of birth. .NET gives none on Linux
	mode                           int32
	user, group                    uint32
	size                           int64
	accessed, modified, changed, _ timespec
	device, specialDevice, inode   int64
	_                              uint32 // BSD's flags
}

type timespec struct{ seconds, nanoseconds int64 }

func (t timespec) time() time.Time { return time.Unix(t.seconds, t.nanoseconds) }

func putStatus(out native.Addr, info fs.FileInfo, err error) (int, error) {
	if err == nil {
		*native.At[fileStatus](out) = statusOf(info)
	}
	return 0, err
}

func fileMode(mode int) fs.FileMode {
	result := fs.FileMode(mode).Perm()
	for i, flag := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&(0o1000<<i) != 0 {
			result |= flag
		}
	}
	return result
}

// A pathFunc is a function whose first argument is a path.
type pathFunc func(c *vm.Call, files FileSystem, name string) (int, error)

func (l library) onPath(name string, f pathFunc) { l.onPathOr(name, -1, f) }

func (l library) onPathOr(name string, failure int, f pathFunc) {
	l.callOr(name, failure, func(c *vm.Call, p *process) (int, error) {
		if p.System.Files == nil {
			return 0, syscall.EACCES
		}
		return f(c, p.System.Files, p.absolute(c.Addr(0).CString()))
	})
}

func bindPaths(l library) {
	second := func(c *vm.Call) string { return processOf(c).absolute(c.Addr(1).CString()) }
	for name, f := range map[string]func(c *vm.Call, files FileSystem, name string) error{
		"Access":  func(c *vm.Call, f FileSystem, name string) error { return f.Access(name, uint32(c.Int(1))) },
		"ChMod":   func(c *vm.Call, f FileSystem, name string) error { return f.Chmod(name, fileMode(c.Int(1))) },
		"MkDir":   func(c *vm.Call, f FileSystem, name string) error { return f.Mkdir(name, fileMode(c.Int(1))) },
		"RmDir":   func(_ *vm.Call, f FileSystem, name string) error { return f.Rmdir(name) },
		"Unlink":  func(_ *vm.Call, f FileSystem, name string) error { return f.Unlink(name) },
		"Rename":  func(c *vm.Call, f FileSystem, name string) error { return f.Rename(name, second(c)) },
		"Link":    func(c *vm.Call, f FileSystem, name string) error { return f.Link(name, second(c)) },
		"SymLink": func(c *vm.Call, f FileSystem, _ string) error { return f.Symlink(c.Addr(0).CString(), second(c)) },
		"UTimensat": func(c *vm.Call, f FileSystem, name string) error {
			times := native.At[[2]timespec](c.Addr(1))
			return f.Chtimes(name, times[0].time(), times[1].time())
		},
	} {
		l.onPath(name, func(c *vm.Call, files FileSystem, name string) (int, error) { return 0, f(c, files, name) })
	}
	for name, stat := range map[string]func(FileSystem, string) (fs.FileInfo, error){"Stat": FileSystem.Stat, "LStat": FileSystem.Lstat} {
		l.onPath(name, func(c *vm.Call, files FileSystem, name string) (int, error) {
			info, err := stat(files, name)
			return putStatus(c.Addr(1), info, err)
		})
	}
	l.onPath("ReadLink", func(c *vm.Call, files FileSystem, name string) (int, error) {
		target, err := files.Readlink(name)
		return copy(c.Addr(1).Bytes(c.Int(2)), target), err
	})
	l.onPath("Open", func(c *vm.Call, _ FileSystem, name string) (int, error) {
		const closeOnExec = 0x10
		return processOf(c).open(name, openFlags(c.Int(1)), c.Int(2), c.Int(1)&closeOnExec == 0)
	})
	l.onPath("MksTemps", func(c *vm.Call, _ FileSystem, _ string) (int, error) {
		return makeTemporary(c, c.Int(1), func(name string) (int, error) {
			return processOf(c).open(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600, false)
		})
	})
	l.onPathOr("MkdTemp", 0, func(c *vm.Call, files FileSystem, _ string) (int, error) {
		return makeTemporary(c, 0, func(name string) (int, error) { return int(c.Addr(0)), files.Mkdir(name, 0o700) })
	})
	l.onPathOr("RealPath", 0, func(c *vm.Call, files FileSystem, name string) (int, error) {
		p := processOf(c)
		_, err := files.Stat(name)
		if err == nil && !path.IsAbs(name) {
			var dir string
			dir, err = p.workingDirectory()
			name = dir + "/" + name
		}
		if err != nil {
			return 0, err
		}
		return int(p.memory.copyString(ResolveLinks(files, name))), nil
	})
	// Only BSD's file systems have a flag for hiding.
	l.Constant("::"+prefix+"LChflagsCanSetHiddenFlag", 0)
	l.Constant("::"+prefix+"CanGetHiddenFlag", 0)
}

func openFlags(portable int) int {
	flags := [...]int{os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_RDWR}[portable&3]
	for i, flag := range [...]int{os.O_CREATE, os.O_EXCL, os.O_TRUNC, os.O_SYNC, openNoFollow} {
		if portable&(0x20<<i) != 0 {
			flags |= flag
		}
	}
	return flags
}

// makeTemporary fills in the XXXXXX that precedes a template's suffix until create finds the name free.
func makeTemporary(c *vm.Call, suffix int, create func(name string) (int, error)) (int, error) {
	const blanks, letters = "XXXXXX", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	template := c.Addr(0).CString()
	if !strings.HasSuffix(template[:max(len(template)-suffix, 0)], blanks) {
		return 0, syscall.EINVAL
	}
	for unique := c.Addr(0).Add(len(template) - suffix - len(blanks)).Bytes(len(blanks)); ; {
		for i := range unique {
			unique[i] = letters[rand.IntN(len(letters))]
		}
		if result, err := create(processOf(c).absolute(c.Addr(0).CString())); !errors.Is(err, fs.ErrExist) {
			return result, err
		}
	}
}
