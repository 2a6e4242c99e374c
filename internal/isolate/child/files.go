package child

import (
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/isolate/protocol"
)

// files implements [posix.FileSystem].
type files struct{ conn *channel.Conn }

func (f files) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	_, fd, err := askForFile(f.conn, protocol.OpenFile, protocol.FileCall{Name: name, Flags: flag, Mode: perm})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (f files) Stat(name string) (fs.FileInfo, error)  { return f.stat(protocol.Stat, name) }
func (f files) Lstat(name string) (fs.FileInfo, error) { return f.stat(protocol.Lstat, name) }
func (f files) Readlink(name string) (string, error)   { return ask(f.conn, protocol.ReadLink, name) }

func (f files) stat(action protocol.Action, name string) (fs.FileInfo, error) {
	info, err := ask(f.conn, protocol.StatFile, protocol.FileCall{Action: action, Name: name})
	if err != nil {
		return nil, err
	}
	info.Name = path.Base(name)
	return fileInfo{info}, nil
}

func (f files) change(action protocol.Action, name string, c protocol.FileCall) error {
	c.Action, c.Name = action, name
	_, err := ask(f.conn, protocol.ChangeFile, c)
	return err
}

func (f files) Access(name string, mode uint32) error {
	return f.change(protocol.Access, name, protocol.FileCall{Flags: int(mode)})
}

func (f files) Mkdir(name string, perm fs.FileMode) error {
	return f.change(protocol.Mkdir, name, protocol.FileCall{Mode: perm})
}

func (f files) Rmdir(name string) error  { return f.change(protocol.Rmdir, name, protocol.FileCall{}) }
func (f files) Unlink(name string) error { return f.change(protocol.Unlink, name, protocol.FileCall{}) }

func (f files) Rename(from, to string) error {
	return f.change(protocol.Rename, to, protocol.FileCall{Other: from})
}

func (f files) Link(target, name string) error {
	return f.change(protocol.Link, name, protocol.FileCall{Other: target})
}

func (f files) Symlink(target, name string) error {
	return f.change(protocol.Symlink, name, protocol.FileCall{Other: target})
}

func (f files) Chmod(name string, mode fs.FileMode) error {
	return f.change(protocol.Chmod, name, protocol.FileCall{Mode: mode})
}

func (f files) Chtimes(name string, accessed, modified time.Time) error {
	return f.change(protocol.Chtimes, name, protocol.FileCall{Accessed: protocol.TimeOf(accessed), Modified: protocol.TimeOf(modified)})
}

// fileInfo implements [fs.FileInfo]. Its times are in Sys, which is where the runtime looks.
type fileInfo struct{ sent protocol.FileInfo }

func (i fileInfo) Name() string      { return i.sent.Name }
func (i fileInfo) Size() int64       { return i.sent.Size }
func (i fileInfo) Mode() fs.FileMode { return i.sent.Mode }
func (fileInfo) ModTime() time.Time  { return time.Time{} }
func (i fileInfo) IsDir() bool       { return i.sent.Mode.IsDir() }
func (i fileInfo) Sys() any          { return i.sent.Status }
