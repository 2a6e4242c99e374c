package native

import (
	"bytes"
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

const readWrite = unix.PROT_READ | unix.PROT_WRITE

func mmap(hint Addr, size, prot, flags, fd int) (Addr, error) {
	p, err := unix.MmapPtr(fd, 0, pointer(hint), uintptr(size), prot, flags)
	if err != nil {
		return 0, fmt.Errorf("cannot map %d bytes: %w", size, err)
	}
	return Addr(p), nil
}

// Map reserves zeroed, writable memory. A page costs nothing until it is touched.
func Map(size int) (Addr, error) { return mapAt(0, size) }

func mapAt(hint Addr, size int) (Addr, error) {
	return mmap(hint, size, readWrite, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE, -1)
}

// MapStack is Map for a thread's stack, which ulimit -d does not cover, and of which little is used.
func MapStack(size int) (Addr, error) {
	flags := unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
	if limitOf(unix.RLIMIT_DATA) != math.MaxInt {
		flags |= unix.MAP_GROWSDOWN // by which the kernel knows a stack
	}
	a, err := mmap(0, size, readWrite, flags, -1)
	if err == nil {
		_ = unix.Madvise(a.Bytes(size), unix.MADV_NOHUGEPAGE)
	}
	return a, err
}

// MapTable reserves zeros that are read-only, and so do not count as data, until Commit.
func MapTable(size int) (Addr, error) {
	return mmap(0, size, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE, -1)
}

// Commit makes writable the pages of a table that hold a range.
func Commit(a Addr, size int) error {
	start := a &^ (PageBytes - 1)
	return unix.Mprotect(start.Bytes(int(a-start)+size), readWrite)
}

// Unmap releases a mapping, or whole pages of one.
func Unmap(a Addr, size int) { _ = unix.MunmapPtr(pointer(a), uintptr(size)) }

// Discard gives pages back to the system; those of Map read as zero afterwards.
func Discard(a Addr, size int) { _ = unix.Madvise(a.Bytes(size), unix.MADV_DONTNEED) }

// PreferHugePages advises that the range will be used densely.
func PreferHugePages(a Addr, size int) { _ = unix.Madvise(a.Bytes(size), unix.MADV_HUGEPAGE) }

// Guard makes pages fault on any access.
func Guard(a Addr, size int) error { return unix.Mprotect(a.Bytes(size), unix.PROT_NONE) }

// MapFile maps a private, copy-on-write view of a file. UnmapFile releases it.
func MapFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return MapOpenFile(f)
}

// MapOpenFile is MapFile for one that is open.
func MapOpenFile(f *os.File) ([]byte, error) {
	info, err := f.Stat()
	if err != nil || info.Size() == 0 {
		return nil, err
	}
	a, err := mmap(0, int(info.Size()), readWrite, unix.MAP_PRIVATE, int(f.Fd()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	return a.Bytes(int(info.Size())), nil
}

// UnmapFile releases the result of MapFile.
func UnmapFile(data []byte) { Unmap(AddrOfBytes(data), len(data)) }

// mapCode maps the same memory twice, so that no page is both writable and executable.
func mapCode(hint Addr, size int) (executable, writable Addr, err error) {
	if unforked, err = Map(PageBytes); err != nil {
		return 0, 0, err
	}
	_ = unix.Madvise(unforked.Bytes(PageBytes), unix.MADV_WIPEONFORK) // an old kernel leaves forks unnoticed
	return mapCodeAt(hint, 0, size, 0, nil)
}

var newCodeFile = func() (int, error) { return unix.MemfdCreate("ilk-code", unix.MFD_CLOEXEC) }

// KeepCodeIn gives an empty file in memory to a process that may not make one. It must come before Prepare.
func KeepCodeIn(fd int) { newCodeFile = func() (int, error) { return fd, nil } }

func mapCodeAt(executable, writable Addr, size, flags int, contents []byte) (_, _ Addr, err error) {
	if size > limitOf(unix.RLIMIT_FSIZE) {
		return mapCodeWithoutFile(executable, writable, size, flags, contents)
	}
	fd, err := newCodeFile()
	if err != nil {
		return 0, 0, fmt.Errorf("cannot create code memory: %w", err)
	}
	defer unix.Close(fd)
	if err := unix.Ftruncate(fd, int64(size)); err != nil {
		return 0, 0, fmt.Errorf("cannot size code memory: %w", err)
	}
	if writable, err = mmap(writable, size, readWrite, unix.MAP_SHARED|flags, fd); err != nil {
		return 0, 0, err
	}
	copy(writable.Bytes(size), contents)
	unforked.Store(1)
	executable, err = mmap(executable, size, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_SHARED|flags, fd)
	return executable, writable, err
}

// mapCodeWithoutFile is for a process that ulimit -f denies a file so large. Moving no bytes of a shared mapping makes a second view.
func mapCodeWithoutFile(executable, writable Addr, size, flags int, contents []byte) (_, _ Addr, err error) {
	contents = bytes.Clone(contents) // the new mapping may replace them
	executable, err = mmap(executable, size, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_SHARED|unix.MAP_ANON|unix.MAP_NORESERVE|flags, -1)
	if err != nil {
		return 0, 0, err
	}
	moving := unix.MREMAP_MAYMOVE
	if writable != 0 {
		moving |= unix.MREMAP_FIXED
	}
	view, err := unix.MremapPtr(pointer(executable), 0, pointer(writable), uintptr(size), moving)
	if err == nil {
		err = Commit(Addr(view), size)
	}
	if err != nil {
		return 0, 0, fmt.Errorf("cannot create code memory: %w", err)
	}
	copy(Addr(view).Bytes(size), contents)
	unforked.Store(1)
	return executable, Addr(view), nil
}

// unforked is a page that reads as zero in a process that native code has forked.
var unforked Addr

// leaveParent gives such a process code memory of its own, so that what it compiles does not overwrite its parent's.
func (s *space) leaveParent() {
	if s.writable == s.start || unforked.Load() != 0 {
		return
	}
	if _, _, err := mapCodeAt(s.start, s.writable, int(s.end-s.start), unix.MAP_FIXED, s.start.Bytes(int(s.next-s.start))); err != nil {
		panic(err)
	}
}
