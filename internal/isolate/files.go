package isolate

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/isolate/protocol"
)

// serveFiles does all that takes a path. Landlock alone would let a guest look at any file's status, and change its mode and times.
func serveFiles(conn *channel.Conn, files posix.FileSystem) {
	protocol.OpenFile.HandleWithFile(conn, func(c protocol.FileCall) (protocol.Answer[protocol.None], *os.File) {
		file, err := openGranted(files, c)
		return protocol.AnswerWith(protocol.None{}, err), file
	})
	protocol.StatFile.Handle(conn, func(c protocol.FileCall) protocol.Answer[protocol.FileInfo] {
		stat := files.Stat
		if c.Action == protocol.Lstat {
			stat = files.Lstat
		}
		info, err := outsideProc(files, c.Name, stat)
		if err != nil {
			return protocol.AnswerWith(protocol.FileInfo{}, err)
		}
		sent := infoOf(info)
		sent.Status, _ = info.Sys().(*protocol.Status)
		return protocol.AnswerWith(sent, nil)
	})
	protocol.ReadLink.Handle(conn, func(name string) protocol.Answer[string] {
		return protocol.AnswerWith(outsideProc(files, name, files.Readlink))
	})
	protocol.ChangeFile.Handle(conn, func(c protocol.FileCall) protocol.Answer[protocol.None] {
		return protocol.AnswerWith(protocol.None{}, change(files, c))
	})
}

// outsideProc asks nothing about a name in a /proc, whose links tell what the host has open.
func outsideProc[T any](files posix.FileSystem, name string, ask func(string) (T, error)) (none T, _ error) {
	file, err := openGranted(files, protocol.FileCall{Name: name, Flags: openPath})
	if err != nil {
		return none, err
	}
	file.Close()
	return ask(name)
}

// infoOf leaves out the name, which for the top of a directory would be the host's.
func infoOf(info fs.FileInfo) protocol.FileInfo {
	return protocol.FileInfo{Entry: protocol.Entry{Mode: info.Mode()}, Size: info.Size()}
}

func change(files posix.FileSystem, c protocol.FileCall) error {
	switch c.Action {
	case protocol.Access:
		return files.Access(c.Name, uint32(c.Flags))
	case protocol.Mkdir:
		return files.Mkdir(c.Name, c.Mode)
	case protocol.Rmdir:
		return files.Rmdir(c.Name)
	case protocol.Unlink:
		return files.Unlink(c.Name)
	case protocol.Rename:
		return files.Rename(c.Other, c.Name)
	case protocol.Link:
		return files.Link(c.Other, c.Name)
	case protocol.Symlink:
		return files.Symlink(c.Other, c.Name)
	case protocol.Chmod:
		return files.Chmod(c.Name, c.Mode)
	case protocol.Chtimes:
		return files.Chtimes(c.Name, c.Accessed.Time(), c.Modified.Time())
	}
	return syscall.EINVAL
}
