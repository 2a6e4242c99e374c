package posix

import (
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// osFiles is the process's own FileSystem.
type osFiles struct{}

func (osFiles) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}

func (osFiles) Stat(name string) (fs.FileInfo, error)     { return os.Stat(name) }
func (osFiles) Lstat(name string) (fs.FileInfo, error)    { return os.Lstat(name) }
func (osFiles) Access(name string, mode uint32) error     { return access(name, mode) }
func (osFiles) Mkdir(name string, perm fs.FileMode) error { return os.Mkdir(name, perm) }
func (osFiles) Rmdir(name string) error                   { return syscall.Rmdir(name) }
func (osFiles) Unlink(name string) error                  { return syscall.Unlink(name) }
func (osFiles) Rename(from, to string) error              { return syscall.Rename(from, to) }
func (osFiles) Link(target, name string) error            { return os.Link(target, name) }
func (osFiles) Symlink(target, name string) error         { return os.Symlink(target, name) }
func (osFiles) Readlink(name string) (string, error)      { return os.Readlink(name) }
func (osFiles) Chmod(name string, mode fs.FileMode) error { return os.Chmod(name, mode) }

func (osFiles) Chtimes(name string, accessed, modified time.Time) error {
	return setLinkTimes(name, accessed, modified)
}

// readFile gives "" for a file that the guest cannot read.
func (p *process) readFile(name string) string {
	if p.System.Files == nil {
		return ""
	}
	f, err := p.System.Files.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(f)
	return string(data)
}
