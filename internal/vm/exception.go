package vm

import (
	"errors"
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// Exception is a thrown object on its way through Go code. Object is a root for
// as long as if it had been given to Keep.
type Exception struct {
	Object abi.Object
	// tracing says whether the object's stack trace belongs to this throw.
	tracing tracing
}

func (e *Exception) Error() string { return "a guest exception" }

// Try runs f and returns the exception that it throws, if any.
func (t *Thread) Try(f func()) *Exception { return t.asException(catch(f)) }

// asException makes an exception of what catch returned.
func (t *Thread) asException(caught error) *Exception {
	switch thrown := caught.(type) { //nolint:errorlint // a panic value is never wrapped
	case nil:
		return nil
	case *Exception:
		return thrown
	default:
		return t.Try(func() { t.ThrowError(thrown) })
	}
}

// catch returns the panics that stand for guest exceptions.
func catch(f func()) (thrown error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Exception, *types.Error, *metadata.FormatError:
			thrown = r.(error)
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// Throw throws a new exception of a core library class, such as
// "System.ArgumentException". An empty format leaves the class's own message.
func (t *Thread) Throw(class, format string, args ...any) {
	t.ThrowObject(t.NewException(class, fmt.Sprintf(format, args...)))
}

// ThrowObject throws exception, with a new stack trace.
func (t *Thread) ThrowObject(exception abi.Object) {
	e := &Exception{Object: exception}
	t.Keep(&e.Object)
	panic(e)
}

// ThrowError throws the exception that stands for an error of loading or compiling.
func (t *Thread) ThrowError(err error) {
	failed, ok := errors.AsType[*types.Error](err)
	if damaged, isDamage := errors.AsType[*metadata.FormatError](err); isDamage {
		failed, ok = &types.Error{Kind: types.BadImage, Message: damaged.Error()}, true
	}
	if !ok {
		t.Abort(err)
	}
	namespace, name := failed.Kind.Exception()
	if t.Loader.Core.FindType(namespace, name) == nil {
		t.Abort(err)
	}
	exception := t.NewException(namespace+"."+name, failed.Message)
	for _, field := range []string{"_className", "<FileName>k__BackingField"} {
		if f := t.TypeOf(exception).Field(field); f != nil && failed.Name != "" {
			exception.Add(int(f.Offset())).Store(t.FrozenString(failed.Name))
		}
	}
	if failed.Kind == types.FileNotFound || failed.Kind == types.BadImage {
		t.badFile = exception
	}
	t.ThrowObject(exception)
}

// maxNestedFailures bounds how often making an exception can itself fail.
const maxNestedFailures = 16

// NewException makes an exception as Throw does.
func (t *Thread) NewException(class, message string) abi.Object {
	if t.makingExceptions++; t.makingExceptions > maxNestedFailures {
		t.Fatal(ErrCrashed, fmt.Sprintf("Fatal error.\nCannot create an exception. %s: %s", class, message))
	}
	defer func() { t.makingExceptions-- }()
	exception := t.Construct(t.constructors.get(class, func() *types.Method { return t.CoreMethod(class, ".ctor", 0) }))
	if message != "" {
		t.Keep(&exception)
		text := t.NewString(message)
		t.heap.WriteRef(exception+t.exceptionLayout().message, text)
	}
	return exception
}

type exceptionLayout struct {
	class                     *types.Type
	message, trace, traceText native.Addr
}

func (g *Guest) exceptionLayout() exceptionLayout {
	return g.exception.get(func() exceptionLayout {
		class := g.CoreType("System.Exception")
		offset := func(name string) native.Addr { return native.Addr(class.Field(name).Offset()) }
		return exceptionLayout{class, offset("_message"), offset("_stackTrace"), offset("_stackTraceString")}
	})
}

func (g *Guest) isException(o abi.Object) bool {
	const depth = 1 // Exception derives from Object
	return abi.TableOf(o).Ancestors[depth] == g.exceptionLayout().class.Handle()
}

// Describe gives an exception's type, message and stack trace without running guest code.
func (g *Guest) Describe(exception abi.Object) string {
	text := g.TypeOf(exception).FullName()
	if !g.isException(exception) {
		return text
	}
	if message := (exception + g.exceptionLayout().message).Load(); message != 0 {
		text += ": " + GoString(message)
	}
	return text + FormatFrames(g.StackTraceOf(exception))
}

// wrap returns a thrown object that is no Exception inside one.
func (t *Thread) wrap(thrown abi.Object) abi.Object {
	if t.isException(thrown) {
		return thrown
	}
	return t.Construct(t.CoreMethod("System.Runtime.CompilerServices.RuntimeWrappedException", ".ctor", 1), thrown)
}

func (t *Thread) unhandled(thrown abi.Object) {
	t.Keep(&thrown)
	var reason error
	if t.config.Unhandled == nil || t.Try(func() { reason = t.config.Unhandled(t, t.wrap(thrown)) }) != nil {
		reason = &FatalError{ErrCrashed, "Unhandled exception. " + t.Describe(thrown)}
	}
	if thrown == t.badFile {
		// The fault is in the installation, not the program, and a stack trace would bury it.
		reason = errors.New(GoString((thrown + t.exceptionLayout().message).Load()))
	}
	t.Abort(reason)
}
