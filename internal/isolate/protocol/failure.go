package protocol

import (
	"context"
	"errors"
	"io/fs"

	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// sentinels are the errors that keep their identity.
var sentinels = [...]error{
	vm.ErrClosed, vm.ErrCrashed, vm.ErrFailFast, vm.ErrStackOverflow, vm.ErrMemoryLimit, vm.ErrThreadLimit, vm.ErrDeadlock,
	engine.ErrRunaway, context.Canceled, context.DeadlineExceeded, fs.ErrNotExist, fs.ErrPermission,
}

// Failure is an error.
type Failure struct {
	Text string
	// Is has a bit for each of the sentinels.
	Is        uint16
	Exit      *vm.ExitError
	Fatal     bool
	Exception *Exception
	// Number is that under which the host keeps the error, if it is the host's.
	Number uint64
}

// Exception is an engine's, with a number for its cause.
type Exception struct {
	Type, Message, StackTrace string
	Frames                    []engine.Frame
	Inner                     *Exception
	Object                    plain.Handle
	Cause                     uint64
}

// Error stands for one of the other process's.
type Error struct {
	Number uint64

	text  string
	wraps []error
}

func (e *Error) Error() string   { return e.text }
func (e *Error) Unwrap() []error { return e.wraps }

// FailureOf returns nil for no error.
func FailureOf(err error) *Failure {
	if err == nil {
		return nil
	}
	f := &Failure{Text: err.Error()}
	for i, sentinel := range sentinels {
		if errors.Is(err, sentinel) {
			f.Is |= 1 << i
		}
	}
	f.Exit, _ = errors.AsType[*vm.ExitError](err)
	_, f.Fatal = errors.AsType[*vm.FatalError](err)
	thrown, _ := errors.AsType[*engine.Exception](err)
	f.Exception = exceptionOf(thrown)
	return f
}

func exceptionOf(e *engine.Exception) *Exception {
	if e == nil {
		return nil
	}
	sent := &Exception{e.Type, e.Message, e.StackTrace, e.Frames, exceptionOf(e.Inner), e.Object, 0}
	if cause, ok := errors.AsType[*Error](e.Cause); ok {
		sent.Cause = cause.Number
	}
	return sent
}

// Proxy returns an error with the same text, that is the same sentinels.
func (f *Failure) Proxy() *Error {
	e := &Error{Number: f.Number, text: f.Text}
	for i, sentinel := range sentinels {
		if f.Is>>i&1 != 0 {
			e.wraps = append(e.wraps, sentinel)
		}
	}
	return e
}

// Err returns an engine's error again. Causes gives the host's error with a number, or nil.
func (f *Failure) Err(causes func(uint64) error) error {
	if f == nil {
		return nil
	}
	switch e := f.Proxy(); {
	case f.Exception != nil:
		return f.Exception.exception(causes)
	case f.Exit != nil:
		return f.Exit
	case f.Fatal:
		return &vm.FatalError{Kind: e, Report: f.Text}
	case len(e.wraps) == 1 && e.wraps[0].Error() == f.Text:
		return e.wraps[0]
	default:
		return e
	}
}

func (e *Exception) exception(causes func(uint64) error) *engine.Exception {
	if e == nil {
		return nil
	}
	return &engine.Exception{
		Type: e.Type, Message: e.Message, StackTrace: e.StackTrace, Frames: e.Frames,
		Inner: e.Inner.exception(causes), Object: e.Object, Cause: causes(e.Cause),
	}
}
