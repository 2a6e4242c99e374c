package posix

import (
	"io"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
)

// A description is what a descriptor refers to.
//
// A runtime that owns its process shares the system's table with native code, and
// keeps a description only for what Go reads on its behalf. Any other may use only
// the descriptors that it has descriptions for.
type description struct {
	file   *os.File // if Go holds the system's descriptor
	raw    int      // otherwise the descriptor itself, or noDescriptor for a mere stream
	reader io.Reader
	writer io.Writer

	borrowed bool // the standard streams stay open for the host
	users    int

	stalls      bool // a transfer may wait on another party for ever
	socket      bool
	readOnly    bool // its mode and times cannot be changed either
	nonBlocking atomic.Bool
	inheritable atomic.Bool

	listing *listing // if it was opened as a directory
}

const (
	noDescriptor = -1
	// firstAlias starts the numbers of what has none of its own. The system's never get so high.
	firstAlias = 1 << 30
)

// descriptor returns the system's, or noDescriptor.
func (d *description) descriptor() int {
	switch {
	case d == nil:
		return noDescriptor
	case d.file != nil:
		return descriptorOf(d.file)
	}
	return d.raw
}

func descriptorOf(f *os.File) int { return int(f.Fd()) }

// pathOf returns a name by which the system finds an open file.
func pathOf(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// add returns the guest's descriptor for d. That is the system's own, so native code can be handed it.
func (p *process) add(d *description) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	fd := d.descriptor()
	if fd < 0 || d.borrowed || !p.System.Own && p.descriptors[fd] != nil {
		fd = firstAlias
		for p.descriptors[fd] != nil {
			fd++
		}
	}
	d.users++
	p.descriptors[fd] = d
	return fd
}

// adopt is add for a descriptor that the system has just made.
func (p *process) adopt(fd int, d *description) int {
	if p.System.Own {
		return fd
	}
	d.file = os.NewFile(uintptr(fd), "")
	return p.add(d)
}

func (p *process) lookUp(fd int) *description {
	p.mu.Lock()
	defer p.mu.Unlock()
	if d := p.descriptors[fd]; d != nil || !p.System.Own || fd < 0 {
		return d
	}
	return &description{raw: fd}
}

// systemDescriptor returns the system's descriptor behind one of the guest's, or noDescriptor.
func (p *process) systemDescriptor(fd int) int { return p.lookUp(fd).descriptor() }

// remove frees a descriptor, and returns what it referred to and whether it was the last that did.
func (p *process) remove(fd int) (d *description, last bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	d = p.descriptors[fd]
	if d == nil {
		return nil, false
	}
	delete(p.descriptors, fd)
	d.users--
	return d, d.users == 0
}

// close holds no lock while the file closes, since a socket may linger.
func (p *process) close(fd int) error {
	d, last := p.remove(fd)
	switch {
	case d == nil && p.System.Own:
		return closeDescriptor(fd)
	case d == nil:
		return syscall.EBADF
	case !last || d.borrowed:
		return nil
	case d.listing != nil:
		p.memory.deallocate(d.listing.name)
	}
	return d.file.Close()
}
