package codecache

import (
	"os"

	"golang.org/x/sys/unix"
)

// Open returns a file that another process can Map but not change, or nil.
func (d Disk) Open(name string) *os.File {
	d.Read(name).Close() // that counts as a use
	fd, _, err := openPrivate(d.path(name), unix.O_RDONLY)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), name)
}

// Map returns the file behind a descriptor, which it closes.
func Map(fd int) File {
	defer unix.Close(fd)
	var info unix.Stat_t
	_ = unix.Fstat(fd, &info) // a size of zero cannot be mapped
	data, err := unix.Mmap(fd, 0, int(info.Size), unix.PROT_READ, unix.MAP_SHARED)
	return File{Data: data, mapped: err == nil}
}
