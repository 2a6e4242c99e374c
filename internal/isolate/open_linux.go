package isolate

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/isolate/protocol"
)

const openPath = unix.O_PATH

// openGranted never waits, and opens nothing in a /proc, where "self" would be the host.
func openGranted(files posix.FileSystem, c protocol.FileCall) (*os.File, error) {
	const usual = unix.O_ACCMODE | unix.O_CREAT | unix.O_EXCL | unix.O_TRUNC | unix.O_APPEND | unix.O_SYNC | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_PATH
	file, err := files.OpenFile(c.Name, c.Flags&usual|unix.O_NONBLOCK|unix.O_NOCTTY, c.Mode)
	if err != nil {
		return nil, err
	}
	var system unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &system) != nil || system.Type == unix.PROC_SUPER_MAGIC {
		file.Close()
		return nil, unix.EACCES
	}
	return file, nil
}
