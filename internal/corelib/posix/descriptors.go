package posix

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// A description is what one or more descriptors refer to.
type description struct {
	reader io.Reader
	writer io.Writer
	file   *os.File // nil for a stream that is only Go's
	owned  bool     // the standard streams stay open for the host
	users  int

	stalls      bool // a transfer may wait on another party for ever
	socket      bool
	readOnly    bool // its mode and times cannot be changed either
	nonBlocking atomic.Bool
	inheritable atomic.Bool

	listing *listing // if it was opened as a directory
}

func inputStream(r io.Reader) *description {
	file, _ := r.(*os.File)
	return &description{reader: cmp.Or[io.Reader](r, strings.NewReader("")), file: file, users: 1, stalls: file != nil}
}

func outputStream(w io.Writer, writing *sync.Mutex) *description {
	if file, ok := w.(*os.File); ok {
		return &description{writer: file, file: file, users: 1}
	}
	if w == nil {
		w = io.Discard
	}
	return &description{writer: serialWriter{w, writing}, users: 1}
}

// serialWriter lets guest threads share writers that are not made for it. Both
// standard streams may be the same one, so a runtime has one lock.
type serialWriter struct {
	io.Writer
	writing *sync.Mutex
}

func (w serialWriter) Write(data []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.Writer.Write(data)
}

func openedFile(f *os.File) *description {
	return &description{reader: f, writer: f, file: f, owned: true}
}

func openedPipe(f *os.File, inheritable bool) *description {
	d := openedFile(f)
	d.stalls = true
	d.inheritable.Store(inheritable)
	return d
}

// add returns the lowest free descriptor, which now refers to d.
func (p *process) add(d *description) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	d.users++
	if fd := slices.Index(p.descriptors, nil); fd >= 0 {
		p.descriptors[fd] = d
		return fd
	}
	p.descriptors = append(p.descriptors, d)
	return len(p.descriptors) - 1
}

func (p *process) lookUp(fd int) *description {
	p.mu.Lock()
	defer p.mu.Unlock()
	if uint(fd) >= uint(len(p.descriptors)) {
		return nil
	}
	return p.descriptors[fd]
}

// fileOf returns the system's file behind a descriptor, or nil.
func (p *process) fileOf(fd int) *os.File {
	if d := p.lookUp(fd); d != nil {
		return d.file
	}
	return nil
}

// remove frees a descriptor, and returns what it referred to and whether it was the last that did.
func (p *process) remove(fd int) (d *description, last bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if uint(fd) >= uint(len(p.descriptors)) || p.descriptors[fd] == nil {
		return nil, false
	}
	d, p.descriptors[fd] = p.descriptors[fd], nil
	d.users--
	return d, d.users == 0
}

// close holds no lock while the file closes, since a socket may linger.
func (p *process) close(fd int) error {
	d, last := p.remove(fd)
	if d == nil {
		return syscall.EBADF
	}
	if !last || !d.owned {
		return nil
	}
	if d.listing != nil {
		p.memory.deallocate(d.listing.name)
	}
	return d.file.Close()
}

// onDescriptor is call for a function whose first argument is a descriptor.
func (l library) onDescriptor(name string, f func(c *vm.Call, d *description) (int, error)) {
	l.call(name, func(c *vm.Call, p *process) (int, error) {
		d := p.lookUp(c.Int(0))
		if d == nil {
			return 0, syscall.EBADF
		}
		return f(c, d)
	})
}

// onFile is onDescriptor for a function to which a mere stream is like a pipe.
func (l library) onFile(name string, f func(c *vm.Call, file *os.File) (int, error)) {
	l.onDescriptor(name, func(c *vm.Call, d *description) (int, error) {
		if d.file == nil {
			return 0, syscall.ESPIPE
		}
		return f(c, d.file)
	})
}

// onChangingFile is onFile for a change that the system allows even to a file that was opened for reading.
func (l library) onChangingFile(name string, f func(c *vm.Call, file *os.File) error) {
	l.onDescriptor(name, func(c *vm.Call, d *description) (int, error) {
		switch {
		case d.file == nil:
			return 0, syscall.ESPIPE
		case d.readOnly:
			return 0, syscall.EROFS
		}
		return 0, f(c, d.file)
	})
}

func bindDescriptors(l library) {
	l.call("Close", func(c *vm.Call, p *process) (int, error) { return 0, p.close(c.Int(0)) })
	l.onDescriptor("Dup", func(c *vm.Call, d *description) (int, error) { return processOf(c).add(d), nil })
	l.call("Read", func(c *vm.Call, p *process) (int, error) { return p.read(c.Int(0), c.Addr(1).Bytes(c.Int(2))) })
	l.call("Write", func(c *vm.Call, p *process) (int, error) { return p.write(c.Int(0), c.Addr(1).Bytes(c.Int(2))) })
	const closeOnExec = 1
	l.onDescriptor("FcntlGetFD", func(_ *vm.Call, d *description) (int, error) {
		return closeOnExec * int(vm.Bool(!d.inheritable.Load())), nil
	})
	l.onDescriptor("FcntlSetFD", func(c *vm.Call, d *description) (int, error) {
		d.inheritable.Store(c.Int(1) == 0)
		return 0, nil
	})
	l.onDescriptor("FStat", func(c *vm.Call, d *description) (int, error) {
		const pipe = 0o010600
		if d.file == nil {
			*native.At[fileStatus](c.Addr(1)) = fileStatus{mode: pipe}
			return 0, nil
		}
		info, err := d.file.Stat()
		return putStatus(c.Addr(1), info, err)
	})
	for name, fd := range map[string]int{"Log": 1, "LogError": 2} {
		l.call(name, func(c *vm.Call, p *process) (int, error) { return p.write(fd, c.Addr(0).Bytes(c.Int(1))) })
	}

	l.onFile("LSeek", func(c *vm.Call, f *os.File) (int, error) {
		offset, err := f.Seek(c.Int64(1), c.Int(2))
		return int(offset), err
	})
	l.onFile("PRead", func(c *vm.Call, f *os.File) (int, error) {
		return untilEnd(f.ReadAt(c.Addr(1).Bytes(c.Int(2)), c.Int64(3)))
	})
	l.onFile("PWrite", func(c *vm.Call, f *os.File) (int, error) { return f.WriteAt(c.Addr(1).Bytes(c.Int(2)), c.Int64(3)) })
	l.onFile("PReadV", func(c *vm.Call, f *os.File) (int, error) { return untilEnd(eachVector(c, f.ReadAt)) })
	l.onFile("PWriteV", func(c *vm.Call, f *os.File) (int, error) { return eachVector(c, f.WriteAt) })
	l.onFile("FTruncate", func(c *vm.Call, f *os.File) (int, error) { return 0, f.Truncate(c.Int64(1)) })
	l.onFile("FSync", func(_ *vm.Call, f *os.File) (int, error) { return 0, f.Sync() })
	l.onChangingFile("FChMod", func(c *vm.Call, f *os.File) error { return f.Chmod(fileMode(c.Int(1))) })
	l.onFile("CopyFile", copyFile)
}

func (d *description) read(buffer []byte) (int, error) {
	if d == nil || d.reader == nil {
		return 0, syscall.EBADF
	}
	return untilEnd(io.ReadAtLeast(d.reader, buffer, min(len(buffer), 1)))
}

// read is description.read that gives up when the runtime ends.
func (p *process) read(fd int, buffer []byte) (int, error) {
	d := p.lookUp(fd)
	if d.wouldWait() && len(buffer) > 0 {
		if err := p.await(d.file, pollRead); err != nil {
			return 0, err
		}
	}
	return d.read(buffer)
}

// write may take only the start of data.
func (p *process) write(fd int, data []byte) (int, error) {
	const sureToFit = 4096 // in a pipe that has room at all
	d := p.lookUp(fd)
	switch {
	case d == nil || d.writer == nil:
		return 0, syscall.EBADF
	case d.file == nil:
		return d.writer.Write(data)
	case d.wouldWait() && len(data) > 0:
		if err := p.await(d.file, pollWrite); err != nil {
			return 0, err
		}
		data = data[:min(len(data), sureToFit)]
	}
	return writeOnce(d.file, data)
}

// The events of poll, which the library numbers as Linux does.
const pollRead, pollWrite = 1, 4

func (d *description) wouldWait() bool { return d != nil && d.stalls && !d.nonBlocking.Load() }

// untilEnd makes the end of a file a short count and no error.
func untilEnd(n int, err error) (int, error) {
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

func eachVector(c *vm.Call, transfer func([]byte, int64) (int, error)) (total int, err error) {
	type vector struct {
		start native.Addr
		size  int
	}
	for _, v := range native.Slice[vector](c.Addr(1), c.Int(2)) {
		n, err := transfer(v.start.Bytes(v.size), c.Int64(3)+int64(total))
		if total += n; err != nil {
			return total, err
		}
	}
	return total, nil
}

// copyFile copies contents, times and permissions.
func copyFile(c *vm.Call, from *os.File) (int, error) {
	to := processOf(c).fileOf(c.Int(1))
	if to == nil {
		return 0, syscall.EBADF
	}
	info, err := from.Stat()
	if err == nil {
		_, err = io.Copy(to, from)
	}
	if err != nil {
		return 0, err
	}
	status := statusOf(info)
	// Only the owner may set these, and a copy is good without them.
	_ = setFileTimes(to, [2]timespec{status.accessed, status.modified})
	_ = to.Chmod(info.Mode().Perm())
	return 0, nil
}
