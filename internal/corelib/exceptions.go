package corelib

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/corelib/reflection"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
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

// stackFrames fills a StackFrameHelper, for an exception or else for this thread.
func stackFrames(c *vm.Call) {
	var frames []vm.Frame
	if exception := c.Addr(2).Load(); exception != 0 {
		frames = c.StackTraceOf(exception)
	} else {
		frames = slices.DeleteFunc(c.CallStack(), func(f vm.Frame) bool { return f.Method.IsPInvoke() })
	}
	helper, known := c.Addr(0), &c.Loader.Known
	column := func(field string, element *types.Type) native.Addr {
		array := c.NewArray(element.Vector(), len(frames), 0)
		c.Heap.WriteRef(c.FieldOf(helper.Load(), field), array)
		return abi.Elements(array)
	}
	fill(column("rgMethodHandle", known.IntPtr), frames, func(f vm.Frame) int { return f.Method.ID })
	fill(column("rgiILOffset", known.Int32), frames, func(f vm.Frame) int32 { return int32(f.ILOffset) })
	fill(column("rgiLastFrameFromForeignExceptionStackTrace", known.Boolean), frames, func(f vm.Frame) bool { return f.EndsEarlierThrow })
	for _, field := range [...]string{"rgiOffset", "rgiMethodToken", "rgiLineNumber", "rgiColumnNumber"} {
		column(field, known.Int32)
	}
	column("rgFilename", known.String)
	setField(c.Runtime, helper.Load(), "iFrameCount", int32(len(frames)))
	if !c.Bool(1) || !slices.ContainsFunc(frames, func(f vm.Frame) bool { return hasSymbols(c, f.Method) }) {
		return
	}

	// The library finds the source lines of the frames that have a token.
	for field, element := range map[string]*types.Type{
		"rgAssembly": c.CoreType("System.Reflection.Assembly"), "rgAssemblyPath": known.String, "rgiIsFileLayout": known.Boolean,
		"rgLoadedPeAddress": known.IntPtr, "rgiLoadedPeSize": known.Int32, "rgInMemoryPdbAddress": known.IntPtr, "rgiInMemoryPdbSize": known.Int32,
	} {
		column(field, element)
	}
	cell := func(field string, offset int) native.Addr {
		return abi.Elements(c.FieldOf(helper.Load(), field).Load()).Add(offset)
	}
	locate := func(addresses, sizes string, i int, data []byte) {
		if len(data) > 0 {
			cell(addresses, 8*i).Store(native.AddrOfBytes(data))
			*native.At[int32](cell(sizes, 4*i)) = int32(len(data))
		}
	}
	for i, f := range frames {
		if module := f.Method.Owner.Module; hasSymbols(c, f.Method) {
			assembly := reflection.AssemblyObject(c, module)
			c.Heap.WriteRef(cell("rgAssembly", 8*i), assembly)
			if module.Image.Name != "" {
				cell("rgAssemblyPath", 8*i).Store(c.InternString(symbolsOwner(module)))
			}
			*native.At[bool](cell("rgiIsFileLayout", i)) = true
			locate("rgLoadedPeAddress", "rgiLoadedPeSize", i, module.Image.Data)
			locate("rgInMemoryPdbAddress", "rgiInMemoryPdbSize", i, reflection.GivenSymbols(c, module))
			*native.At[metadata.Token](cell("rgiMethodToken", 4*i)) = f.Method.Token
		}
	}
}

func symbolsOwner(module *types.Module) string {
	path, _ := filepath.Abs(module.Image.Name)
	return path
}

// hasSymbols reports whether m's assembly has a PDB. Asking the library
// would have it load and compile its metadata reader for every trace.
func hasSymbols(c *vm.Call, m *types.Method) bool {
	if m.Token == 0 {
		return false
	}
	module := m.Owner.Module
	if module.Image.HasEmbeddedPDB() || reflection.GivenSymbols(c, module) != nil {
		return true
	}
	files, path := posix.SystemOf(c.Runtime).Files, symbolsOwner(module)
	if files == nil {
		return false
	}
	_, err := files.Stat(strings.TrimSuffix(path, filepath.Ext(path)) + ".pdb")
	return err == nil
}

func fill[T any](elements native.Addr, frames []vm.Frame, value func(vm.Frame) T) {
	column := native.Slice[T](elements, len(frames))
	for i, f := range frames {
		column[i] = value(f)
	}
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
}

// FirstChance raises AppDomain.FirstChanceException.
func FirstChance(t *vm.Thread, thrown func() abi.Object) {
	s := vm.State[firstChance](t.Runtime)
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
