package vm

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// Interop is the class library's part in calls between guest code and C. Only Adopt may run guest code.
type Interop interface {
	// Import returns the IL of a P/Invoke that calls C.
	Import(g *Guest, m *types.Method) *types.Body
	// ConvertFor returns IL for a P/Invoke that has a binding, or nil if it needs no marshalling.
	ConvertFor(g *Guest, m *types.Method) *types.Body
	// Caller is importer.Runtime's UnmanagedCaller.
	Caller(g *Guest, module *types.Module, sig *types.Signature) *types.Method
	// Callback returns the Code of the native.Callback for a method that is UnmanagedCallersOnly.
	Callback(g *Guest, m *types.Method) *types.Method
	// Adopt readies a thread through which one of C's calls in.
	Adopt(t *Thread)
}

// frameworkLibraries are those of .NET's native libraries whose functions are bindings.
var frameworkLibraries = []string{
	"QCall", "System.Native", "System.Globalization.Native", "System.IO.Compression.Native",
	"System.Net.Security.Native", "System.Security.Cryptography.Native.OpenSsl",
}

// IsFrameworkLibrary reports whether a name is that of a library which ilk stands in for.
func IsFrameworkLibrary(name string) bool {
	return slices.Contains(frameworkLibraries, strings.TrimSuffix(strings.TrimPrefix(name, "lib"), ".so"))
}

// CallsC reports whether the P/Invoke m is left to a native library.
func (g *Guest) CallsC(m *types.Method) bool {
	library, entryPoint := importOf(m)
	registered := g.config.Import != nil && g.config.Import(library, entryPoint, m) != nil
	return g.config.Bindings.Interop != nil && !registered && !IsFrameworkLibrary(library)
}

// marshallingBody returns the IL of a P/Invoke, or nil if its binding, or the lack of one, is all that there is to it.
func (g *Guest) marshallingBody(m *types.Method, binding *Binding) *types.Body {
	switch interop := g.config.Bindings.Interop; {
	case binding != nil:
		return interop.ConvertFor(g, m)
	case g.CallsC(m):
		return interop.Import(g, m)
	}
	return nil
}

// BoundAs returns the binding of the P/Invoke m as a method of another signature.
func (g *Guest) BoundAs(m *types.Method, sig *types.Signature) *types.Method {
	inner := g.NewStub(m.Owner, m.Name, sig, nil)
	g.method(inner).details().source.get(func() implementation { return g.implementationBy(g.config.Bindings.Find(g.Loader, m), inner) })
	return inner
}

// UnmanagedCaller returns the stub behind a calli in C's convention, or nil if the class library has none.
func (rt *Runtime) UnmanagedCaller(caller *types.Module, sig *types.Signature) *types.Method {
	if interop := rt.config.Bindings.Interop; interop != nil {
		return interop.Caller(rt.Guest, caller, sig)
	}
	return nil
}

// NativeCall returns the intrinsic through which IL calls C, on a thread that is
// tied. It takes the arguments and then the function. Result may be nil.
func (g *Guest) NativeCall(result *types.Type, params ...*types.Type) *types.Method {
	known := &g.Loader.Known
	sig := g.Loader.NewSignature(nil, result, append(slices.Clone(params), known.IntPtr)...)
	return g.NewStub(known.Object, importer.NativeCallName, sig, nil)
}

// SetLinker lets the guest load native libraries.
func (rt *Runtime) SetLinker(linker native.Linker) { rt.linker = linker }

// Linker returns nil unless the guest may load native libraries.
func (g *Guest) Linker() native.Linker { return g.linker }

// CallC calls a function of the C library as guest code would, so that it may wait, call back or crash.
func (t *Thread) CallC(name string, first, second native.Addr) native.Addr {
	if err := strays.admit(t.linker); err != nil {
		t.Abort(err)
	}
	word := t.Loader.Known.IntPtr
	caller := t.stub("<CallC>", nil, t.Loader.Known.Object, func(b *ilgen.Builder) *types.Signature {
		b.Emit("ldarg.0; ldarg.1; ldarg.2; call $; ret", t.NativeCall(word, word, word))
		return t.Loader.NewSignature(nil, word, word, word, word)
	})
	t.Tie()
	return t.Invoke(caller, first, second, t.linker.Function(name))
}

// Tie keeps t on the system's thread that it is on, since C keeps state there, such as errno.
func (t *Thread) Tie() {
	if t.block.Tied != 0 {
		return
	}
	runtime.LockOSThread()
	if t.linker != nil {
		t.block.ErrnoAt = t.linker.Call(t.linker.Function("__errno_location"))
	}
	t.whenResumed(func() { t.block.Tied = ^native.Addr(0) })
}

// untie gives a host's goroutine its freedom back. One that is the thread's
// own stays locked, so that the system's thread ends with it, and C hears of that.
func (t *Thread) untie() {
	if t.block.Tied != 0 && !t.ownsGoroutine {
		t.block.Tied, t.block.ErrnoAt = 0, native.AddrOf(&t.block.Errno)
		runtime.UnlockOSThread()
	}
}

// A nativeCaller is the guest frame that has called C.
type nativeCaller struct{ pc, frame native.Addr }

// nativeCaller has no frame unless the thread is parked in C. Another goroutine may ask.
func (t *Thread) nativeCaller() nativeCaller {
	frame := native.AddrOf(&t.block.NativeFrame).LoadAtomic()
	return nativeCaller{t.block.NativePC, frame}
}

// nativeFault ends the runtime after a signal in C.
func (t *Thread) nativeFault(ctx *target.Context) {
	signal, touched, pc := syscall.Signal(*ctx.Argument(0)), *ctx.Argument(1), *ctx.Argument(2)
	message := "Fatal error.\nNative code crashed: " + signal.String()
	switch {
	case signal == syscall.SIGSEGV && touched >= t.mapping && touched < t.mapping+guardBytes:
		message = "Stack overflow in native code"
	case signal == syscall.SIGSEGV || signal == syscall.SIGBUS:
		message += fmt.Sprintf(" at address %#x", touched)
	}
	ctx.Jump(t.stubs.Return, 0, ctx.Stack())
	if caller := t.nativeCaller(); caller.frame != 0 {
		ctx.Jump(caller.pc, caller.frame, ctx.Stack())
	}
	t.Fatal(ErrCrashed, message+t.describeNative(pc)+".")
}

// describeNative names the library that holds pc, and the function if that is exported.
func (t *Thread) describeNative(pc native.Addr) string {
	type dlInfo struct{ file, base, symbol, _ native.Addr }
	at := t.Data(4*8, 8)
	if t.linker == nil || int32(t.linker.Call(t.linker.Function("dladdr"), pc, at)) == 0 {
		return ""
	}
	info := native.At[dlInfo](at)
	if info.symbol == 0 {
		return fmt.Sprintf(", in %s+%#x", path.Base(info.file.CString()), pc-info.base)
	}
	return fmt.Sprintf(", in %s of %s", info.symbol.CString(), path.Base(info.file.CString()))
}
