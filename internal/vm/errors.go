package vm

import (
	"errors"
	"fmt"
	"strings"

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
	t.Abort(&FatalError{kind, message + FormatFrames(t.CallStack())})
}

// FormatFrames lists frames, each on a new line. It counts a method that
// repeats, and leaves out the middle of a very long list.
func FormatFrames(frames []Frame) string {
	var lines []string
	for i := 0; i < len(frames); {
		first := i
		for i < len(frames) && frames[i].Method == frames[first].Method {
			i++
		}
		lines = append(lines, frames[first].Method.String())
		if i-first > 1 {
			lines[len(lines)-1] += fmt.Sprintf(" (%d times)", i-first)
		}
		if len(lines) == 40 && len(frames)-i > 20 {
			lines = append(lines, fmt.Sprintf("... (%d frames)", len(frames)-i-10))
			i = len(frames) - 10
		}
	}
	var b strings.Builder
	for _, line := range lines {
		b.WriteString("\n   at " + line)
	}
	return b.String()
}
