package codecache

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// openPrivate opens a plain file that only this user can write. It follows no link and waits for no pipe.
func openPrivate(path string, flags int) (fd int, info unix.Stat_t, err error) {
	fd, err = unix.Open(path, flags|unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0o600)
	if err == unix.ELOOP || err == unix.ENXIO || err == unix.EACCES {
		return 0, info, errForeign
	} else if err != nil {
		return 0, info, err
	}
	if unix.Fstat(fd, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG || info.Mode&0o022 != 0 || int(info.Uid) != os.Geteuid() {
		unix.Close(fd)
		return 0, info, errForeign
	}
	return fd, info, nil
}

func mapPrivate(path string) (file File, modified time.Time) {
	fd, info, err := openPrivate(path, unix.O_RDONLY)
	if err != nil {
		return file, modified
	}
	defer unix.Close(fd)
	data, err := unix.Mmap(fd, 0, int(info.Size), unix.PROT_READ, unix.MAP_SHARED)
	return File{data, err == nil}, time.Unix(info.Mtim.Unix())
}

// Close unmaps the file.
func (f File) Close() {
	if f.mapped {
		_ = unix.Munmap(f.Data)
	}
}

// shed gives back the pages that have been read. They are mapped again on demand.
func (f File) shed() {
	if f.mapped {
		_ = unix.Madvise(f.Data, unix.MADV_DONTNEED)
	}
}

// appendPrivate makes one write, so that those of several processes do not mix.
func appendPrivate(path string, data []byte) error {
	fd, info, err := openPrivate(path, unix.O_WRONLY|unix.O_APPEND|unix.O_CREAT)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var limit unix.Rlimit // passing it would raise a signal that ends the program
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) != nil || uint64(info.Size)+uint64(len(data)) > limit.Cur {
		return unix.EFBIG
	}
	if n, err := unix.Write(fd, data); err != nil || n < len(data) {
		return unix.ENOSPC
	}
	return nil
}
