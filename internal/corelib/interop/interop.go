// Package interop implements the parts of System.Runtime.InteropServices that
// need no native code: C layouts of structures, and function pointers for delegates.
package interop

import (
	"sync"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const marshalClass = "System.Runtime.InteropServices.Marshal"

type state struct {
	structures sync.Map // *types.Type to *structure
	stubs      sync.Map // *structure to the address of its stub

	mu        sync.Mutex
	callbacks []callback
}

// Bind adds the bindings of Marshal and NativeLibrary.
func Bind(b *vm.Bindings) {
	b.Import("MarshalNative_SizeOfHelper", func(c *vm.Call) {
		if t := typeArg(c, 0); t.Kind == types.Pointer || t.Kind == types.FuncPtr {
			c.ReturnInt(int(t.Shape().Size))
		} else {
			c.ReturnInt(measured(c, t).size)
		}
	})
	b.Import("MarshalNative_OffsetOf", func(c *vm.Call) {
		field := c.Loader.FieldByID(c.Int(0))
		for _, m := range measured(c, field.Owner).members {
			if m.field == field {
				c.ReturnInt(m.offset)
			}
		}
	})
	b.Import("MarshalNative_TryGetStructMarshalStub", func(c *vm.Call) {
		if class := c.Loader.TypeOf(c.Addr(0)); hasLayout(class) {
			s := structureOf(c.Thread, class)
			c.Addr(1).Store(stubFor(c, s))
			c.Addr(2).Store(native.Addr(s.size))
			c.ReturnBool(true)
		}
	})
	b.Import("MarshalNative_GetFunctionPointerForDelegateInternal", func(c *vm.Call) { c.Return(pointerFor(c.Thread, c.Addr(0).Load())) })
	b.Import("MarshalNative_GetDelegateForFunctionPointerInternal", func(c *vm.Call) {
		c.Addr(2).Store(delegateFor(c.Thread, c.Addr(0), typeArg(c, 1)))
	})
	b.Constant(marshalClass+"::GetExceptionPointers", 0) // only Windows has any

	b.Ignore("::MarshalNative_Prelink") // an import is bound, or fails, when it is called

	load := func(throwOnError int) vm.Func {
		return func(c *vm.Call) {
			if c.Bool(throwOnError) {
				c.Throw("System.DllNotFoundException", "Unable to load shared library '%s': ilk does not load native libraries.", c.Addr(0).WideString())
			}
		}
	}
	b.Import("NativeLibrary_LoadFromPath", load(1))
	b.Import("NativeLibrary_LoadByName", load(4))
}

// typeArg reads a QCallTypeHandle.
func typeArg(c *vm.Call, arg int) *types.Type { return c.Loader.TypeOf(c.Part(arg, 1)) }

// measured is structureOf with the exception that SizeOf and OffsetOf throw.
func measured(c *vm.Call, t *types.Type) (s *structure) {
	if !hasLayout(t) || c.Try(func() { s = structureOf(c.Thread, t) }) != nil {
		c.Throw("System.ArgumentException",
			"Type '%s' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.", t.FullName())
	}
	return s
}

// stubFor returns the function that the library calls to convert s, or 0 if copying the bytes will do.
func stubFor(c *vm.Call, s *structure) native.Addr {
	if s.blittable {
		return 0
	}
	stubs := &vm.State[state](c.Runtime).stubs
	stub, ok := stubs.Load(s)
	if !ok {
		known := &c.Loader.Known
		sig := c.Loader.NewSignature(nil, nil, known.Byte.ByRef(), known.IntPtr, known.Int32, known.Object.ByRef())
		convert := c.NewFunc(c.CoreType(marshalClass), "<Convert>", sig, func(c *vm.Call) {
			s.convert(c.Thread, operation(c.Int(2)), c.Addr(0), c.Addr(1))
		})
		stub, _ = stubs.LoadOrStore(s, c.Entry(convert).Addr)
	}
	return stub.(native.Addr)
}
