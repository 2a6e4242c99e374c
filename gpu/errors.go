package gpu

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/jit/ptx"
)

// The errors that errors.Is can tell.
var (
	// ErrUnavailable means that there is no driver, or no such card. The message says which.
	ErrUnavailable = errors.New("no GPU is available")
	// ErrClosed means that a device, kernel or buffer was used after its Close.
	ErrClosed = errors.New("use after Close")
)

// Fault is a thread's failed check, such as an index out of range, or its throw.
// The launch leaves its buffers partly written, and the device goes on.
type Fault struct {
	// Exception is the class's full name, such as "System.IndexOutOfRangeException".
	Exception string
	// Method and ILOffset give the innermost place that is outside the class library.
	Method   string
	ILOffset int
	// Block and Thread are the indices of the thread. If several fail, a card reports any one.
	Block, Thread Dim
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%s at IL_%04x in %s, in thread %v of block %v", f.Exception, f.ILOffset, f.Method, f.Thread.array(), f.Block.array())
}

// detach copies what an error takes from a kernel's assembly, which may be unmapped before the error is read.
func detach(err error) error {
	if f, ok := errors.AsType[*ptx.Fault](err); ok {
		place := f.Trace.User()
		return &Fault{
			Exception: strings.Clone(f.Exception), Method: place.Method.String(), ILOffset: place.ILOffset,
			Block: dimOf(f.Block), Thread: dimOf(f.Thread),
		}
	}
	if err == nil {
		return nil
	}
	return errors.New(strings.Clone(err.Error()))
}
