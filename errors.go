package ilk

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/vm"
)

// The reasons for which a runtime ends, for errors.Is. Besides these, it ends with an [*ExitError].
var (
	ErrClosed        = vm.ErrClosed
	ErrFailFast      = vm.ErrFailFast
	ErrStackOverflow = vm.ErrStackOverflow
	ErrMemoryLimit   = vm.ErrMemoryLimit
	ErrThreadLimit   = vm.ErrThreadLimit
	// ErrCrashed is an access violation, or an exception that left Main or a thread of the guest's own.
	ErrCrashed = vm.ErrCrashed
	// ErrRunaway is guest code that ran past [Config.Timeout] or [Config.Grace]. The error's text has its stack.
	ErrRunaway = engine.ErrRunaway
)

// ErrDeadlock comes with a call's context.DeadlineExceeded if every thread was then waiting for another.
var ErrDeadlock = vm.ErrDeadlock

// ExitError ends a runtime whose guest called Environment.Exit, or whose Main returned.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return (*vm.ExitError)(e).Error() }

// Exception is a managed exception that left a call. The runtime goes on.
type Exception struct {
	// Type is the class's full name, such as "System.ArgumentException".
	Type, Message, StackTrace string
	// Frames lists the calls that it passed through, innermost first.
	Frames []Frame
	Inner  *Exception
	// Object is the exception itself, from which other properties can be read.
	// Older ones are released while the guest is short of memory.
	Object *Object

	cause error // the Go error for which it was thrown
}

// Frame is a call in the guest's stack.
type Frame struct {
	// Method is like "Namespace.Type.Method".
	Method string
	// File is empty, and Line is 0, unless the assembly has a PDB.
	File string
	Line int
}

func (e *Exception) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %s", e.Type, e.Message), ": ")
}

// Unwrap returns the inner exception, or the Go function's error for which this one was thrown, or nil.
func (e *Exception) Unwrap() error {
	if e.Inner == nil {
		return e.cause
	}
	return e.Inner
}

// publicError converts an error of the engine's.
func (rt *Runtime) publicError(err error) error {
	if err == nil {
		return nil
	}
	if thrown, ok := errors.AsType[*engine.Exception](err); ok {
		return rt.exception(thrown)
	}
	if exit, ok := errors.AsType[*vm.ExitError](err); ok {
		return (*ExitError)(exit)
	}
	return err
}

func (rt *Runtime) exception(thrown *engine.Exception) *Exception {
	if thrown == nil {
		return nil
	}
	e := &Exception{
		Type: thrown.Type, Message: thrown.Message, StackTrace: thrown.StackTrace,
		Inner: rt.exception(thrown.Inner), Object: rt.newObject(thrown.Object), cause: thrown.Cause,
	}
	for _, f := range thrown.Frames {
		e.Frames = append(e.Frames, Frame(f))
	}
	return e
}

// guestError converts a Go function's error, so that an exception of this runtime's is thrown again as itself.
func (rt *Runtime) guestError(err error) error {
	if e, ok := errors.AsType[*Exception](err); ok && e != nil && e.Object != nil {
		if handle, unusable := e.Object.handleIn(rt); unusable == nil {
			return &engine.Exception{Object: handle, Cause: e} // which keeps Go from collecting the handle
		}
	}
	return err
}
