package ilk

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/vm"
)

// The reasons for which a runtime ends, for errors.Is. Besides these, it ends
// with an [*ExitError], or with the error of a context that is done during a call.
var (
	ErrClosed        = vm.ErrClosed
	ErrFailFast      = vm.ErrFailFast
	ErrStackOverflow = vm.ErrStackOverflow
	ErrMemoryLimit   = vm.ErrMemoryLimit
	ErrThreadLimit   = vm.ErrThreadLimit
	// ErrCrashed is an access violation, or an exception that left Main or a thread of the guest's own.
	ErrCrashed = vm.ErrCrashed
	// ErrDeadlock comes with context.DeadlineExceeded if every thread was then waiting for another.
	ErrDeadlock = vm.ErrDeadlock
)

// ExitError ends a runtime whose guest called Environment.Exit, or whose Main returned.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return (*vm.ExitError)(e).Error() }

func publicError(err error) error {
	if exit, ok := errors.AsType[*vm.ExitError](err); ok {
		return (*ExitError)(exit)
	}
	return err
}

// Exception is a managed exception that left a call. The runtime goes on.
type Exception struct {
	// Type is the class's full name, such as "System.ArgumentException".
	Type, Message, StackTrace string
	Inner                     *Exception

	object *Object
}

func (e *Exception) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %s", e.Type, e.Message), ": ")
}

// Unwrap returns the inner exception, if there is one.
func (e *Exception) Unwrap() error {
	if e.Inner == nil {
		return nil
	}
	return e.Inner
}

// maxInnerExceptions bounds a chain, which reflection can make endless.
const maxInnerExceptions = 100

func (rt *Runtime) exception(t *vm.Thread, thrown abi.Object, depth int) *Exception {
	t.Keep(&thrown)
	class := t.CoreType("System.Exception")
	e := &Exception{Type: t.TypeOf(thrown).FullName(), object: rt.newObject(t, thrown)}
	if !t.TypeOf(thrown).CanCastTo(class) {
		return e
	}
	// A property that throws is left empty.
	property := func(name string) (value abi.Object) {
		_ = t.Try(func() { value = t.InvokeVirtual(t.CoreMethod("System.Exception", "get_"+name, 0), thrown) })
		return value
	}
	e.Message, e.StackTrace = vm.GoString(property("Message")), vm.GoString(property("StackTrace"))
	if inner := property("InnerException"); inner != 0 && depth < maxInnerExceptions {
		e.Inner = rt.exception(t, inner, depth+1)
	}
	return e
}
