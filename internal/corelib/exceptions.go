package corelib

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

func bindExceptions(b *vm.Bindings) {
	// The runtime's own exceptions are frozen, and shared by every thread that throws them.
	b.Func("System.Exception::IsImmutableAgileException", func(c *vm.Call) { c.ReturnBool(!c.Heap.Contains(c.Object(0))) })
	b.Func("System.Exception::PrepareForForeignExceptionRaise", func(c *vm.Call) { c.ContinueTrace = true })
	b.Import("ExceptionNative_GetFrozenStackTrace", func(c *vm.Call) {
		c.Addr(1).Store(c.FieldOf(c.Addr(0).Load(), "_stackTrace").Load())
	})
	b.Import("ExceptionNative_GetMethodFromStackTrace", func(c *vm.Call) {
		if frames := c.FramesOf(c.Addr(0).Load()); len(frames) > 0 {
			c.Addr(1).Store(c.MethodObject(frames[0].Method).Addr)
		}
	})
	b.Func("System.Exception::GetExceptionCount", func(c *vm.Call) { c.ReturnInt(int(vm.State[firstChance](c.Guest).count.Load())) })
	b.Import("StackTrace_GetStackFramesInternal", stackFrames)
	b.Import("MarshalNative_GetExceptionForHR", exceptionForHResult)

	message := func(entryPoint string, text func(code int) string) {
		b.Import(entryPoint, func(c *vm.Call) { c.Addr(1).Store(c.NewString(text(c.Int(0)))) })
	}
	message("ExceptionNative_GetMessageFromNativeResources", func(kind int) string { return nativeMessages[kind] })
	message("GetTypeLoadExceptionMessage", func(int) string { return "Could not load type '{0}' from assembly '{1}'." })
}

// nativeMessages is indexed by Exception.ExceptionMessageKind.
var nativeMessages = [...]string{
	1: "Thread was being aborted.",
	2: "Thread was interrupted from a waiting state.",
	3: "Insufficient memory to continue the execution of the program.",
}

// Unhandled raises AppDomain.UnhandledException and returns .NET's report of the exception.
func Unhandled(t *vm.Thread, exception abi.Object) error {
	t.Keep(&exception)
	t.Invoke(t.CoreMethod("System.AppContext", "OnUnhandledException", 1), exception)
	return &vm.FatalError{Kind: vm.ErrCrashed, Report: "Unhandled exception. " + toString(t, exception)}
}

type firstChance struct {
	once     sync.Once
	handlers native.Addr // the static field
	count    atomic.Uint32
}

// FirstChance raises AppDomain.FirstChanceException.
func FirstChance(t *vm.Thread, thrown func() abi.Object) {
	s := vm.State[firstChance](t.Guest)
	s.count.Add(1)
	s.once.Do(func() { s.handlers = t.Static(t.CoreType("System.AppContext").Field("FirstChanceException")).Addr })
	handlers := s.handlers.Load()
	if handlers == 0 {
		return
	}
	t.Keep(&handlers)
	args := t.Construct(t.CoreMethod("System.Runtime.ExceptionServices.FirstChanceExceptionEventArgs", ".ctor", 1), thrown())
	t.Keep(&args)
	domain := t.Invoke(t.CoreMethod("System.AppDomain", "get_CurrentDomain", 0))
	t.Invoke(vm.InvokeMethod(t.TypeOf(handlers)), handlers, domain, args)
}

func toString(t *vm.Thread, o abi.Object) string {
	return vm.GoString(t.InvokeVirtual(t.Loader.Known.Object.Method("ToString", 0), o))
}
