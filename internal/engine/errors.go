package engine

import (
	"errors"
	"time"

	"github.com/ilk/ilk/internal/plain"
)

// An engine's errors are these, the reasons of package vm, a context's, or mere text.

// ErrRunaway ends a runtime whose guest has outrun its [Patience].
var ErrRunaway = errors.New("the runtime was ended because guest code would not stop")

// Patience bounds the time that guest code may use.
type Patience struct {
	// Timeout, if it is not zero, bounds a call, apart from up to MaxCompiling that is spent
	// compiling. One that spent half of it running, and still runs, ends the runtime.
	// So does work that belongs to no call, once it has kept a processor busy for the
	// longer of Timeout and Grace.
	Timeout time.Duration
	// Grace is the time on a processor that a call may still use after it was let go.
	Grace time.Duration
}

const (
	// DefaultGrace stands for a Grace of zero.
	DefaultGrace = time.Second
	// MaxCompiling is the most that compiling adds to a call's Timeout.
	MaxCompiling = 10 * time.Second
)

// Exception is a managed exception that left a call. A function of the host's that
// returns one has its Object thrown again.
type Exception struct {
	Type, Message, StackTrace string
	Frames                    []Frame
	Inner                     *Exception
	// Object is a new handle, which whoever gets the error must release.
	Object plain.Handle
	// Cause is the very error, of a function of the host's, for which Object was thrown, or nil.
	Cause error
}

func (e *Exception) Error() string { return e.Type + ": " + e.Message }

// Frame is a call in a guest's stack. File and Line need a PDB.
type Frame struct {
	Method, File string
	Line         int
}
