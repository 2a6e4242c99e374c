package vm

import (
	"errors"
	"fmt"

	"github.com/ilk/ilk/internal/native"
)

// The kinds of reason for which a runtime ends.
var (
	ErrClosed        = errors.New("the runtime is closed")
	ErrCrashed       = errors.New("the program crashed")
	ErrFailFast      = errors.New("the program called FailFast")
	ErrStackOverflow = errors.New("stack overflow")
	ErrMemoryLimit   = errors.New("the program passed its memory limit")
	ErrThreadLimit   = errors.New("the program passed its thread limit")
	ErrDeadlock      = errors.New("deadlock: every thread was waiting for another")
)

// ExitError ends a runtime whose program has finished.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return fmt.Sprintf("the program exited with code %d", e.Code) }

// FatalError ends a runtime where .NET would abort the process: an unhandled
// exception, a stack overflow, FailFast.
type FatalError struct {
	Kind error
	// Report is what .NET would write to standard error.
	Report string
}

func (e *FatalError) Error() string { return e.Report }

func (e *FatalError) Unwrap() error { return e.Kind }

// InternalError ends a runtime that has met a fault in ilk itself.
type InternalError struct {
	Cause   error
	GoStack []byte
}

func (e *InternalError) Error() string { return "internal error: " + e.Cause.Error() }

func (e *InternalError) Unwrap() error { return e.Cause }

func accessViolation(at native.Addr) *FatalError {
	return &FatalError{ErrCrashed, fmt.Sprintf("Fatal error.\nSystem.AccessViolationException: "+
		"Attempted to read or write protected memory, at address %#x.", at)}
}

// Fatal ends the runtime with a report of the message and of this thread's calls.
func (t *Thread) Fatal(kind error, message string) {
	t.Abort(&FatalError{kind, message + formatFrames(t.calls)})
}
