// Package shim holds the conventions of the class library's OpenSSL shim, which
// hashes, keys, certificates and TLS share: arguments, errors, handles and buffers.
package shim

import (
	"errors"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Library starts the name of a binding for a method of the cryptography assembly.
const Library = "[System.Security.Cryptography]"

// Bind adds the entry points that belong to no algorithm.
func Bind(b *vm.Bindings) {
	b.Constant("::CryptoNative_OpenSslAvailable", 1)
	b.Constant("::CryptoNative_EnsureOpenSslInitialized", 0)
	// The version picks the numbering of a chain's problems.
	b.Constant("::CryptoNative_OpenSslVersionNumber", 0x3000_0000)
	bindErrors(b)
	bindStrings(b)
	bindBuffers(b)
}

// Succeeding makes f return 1, which is OpenSSL's success.
func Succeeding(f vm.Func) vm.Func {
	return func(c *vm.Call) {
		f(c)
		c.ReturnInt(1)
	}
}

// Fail throws a CryptographicException.
func Fail(c *vm.Call, format string, args ...any) {
	c.Throw("System.Security.Cryptography.CryptographicException", format, args...)
}

// Unsupported throws a PlatformNotSupportedException that names a feature.
func Unsupported(c *vm.Call, format string, args ...any) {
	c.Throw("System.PlatformNotSupportedException", "ilk does not support "+format+".", args...)
}

// Check throws err, if there is one.
func Check(c *vm.Call, err error) {
	if errors.Is(err, errors.ErrUnsupported) {
		Unsupported(c, "%v", err)
	}
	if err != nil {
		Fail(c, "%v", err)
	}
}

// Span views the pinned buffer given by a pointer argument and the length after it.
func Span(c *vm.Call, arg int) []byte { return c.Addr(arg).Bytes(c.Int(arg + 1)) }

// SetInt stores through an int* argument.
func SetInt(c *vm.Call, arg, value int) { *native.At[int32](c.Addr(arg)) = int32(value) }

// bulkBytes is how much data is worth letting the collector run meanwhile.
const bulkBytes = 32 << 10

// Work runs f, which processes size bytes of pinned buffers and does not throw.
func Work(c *vm.Call, size int, f func()) {
	if size < bulkBytes {
		f()
	} else {
		c.Blocking(f)
	}
}

// Slowly returns f's result or throws its error, and lets the collector run meanwhile.
func Slowly[T any](c *vm.Call, f func() (T, error)) T {
	var result T
	var err error
	c.Blocking(func() { result, err = f() })
	Check(c, err)
	return result
}

// BindEncoder binds the two entry points that give the size of an encoding and then its bytes.
func BindEncoder(b *vm.Bindings, sizeEntryPoint, entryPoint string, encode func(c *vm.Call) []byte) {
	b.Import(sizeEntryPoint, func(c *vm.Call) { c.ReturnInt(len(encode(c))) })
	b.Import(entryPoint, func(c *vm.Call) { ReturnCopied(c, 1, encode(c)) })
}

// ReturnCopied stores data through a pointer argument that has room for it, and returns its length.
func ReturnCopied(c *vm.Call, arg int, data []byte) {
	c.ReturnInt(copy(c.Addr(arg).Bytes(len(data)), data))
}

// ReturnSized fills the span after the first argument and returns 1, or else returns minus the size that it needs.
func ReturnSized(c *vm.Call, data []byte) {
	if out := Span(c, 1); c.Addr(1) != 0 && len(out) >= len(data) {
		copy(out, data)
		c.ReturnInt(1)
	} else {
		c.ReturnInt(-len(data))
	}
}
