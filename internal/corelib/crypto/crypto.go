// Package crypto stands in for the class library's OpenSSL shim, with Go's
// standard library: hashes, MACs, key derivation, symmetric ciphers and random
// numbers. Asymmetric algorithms, certificates and TLS are not bound.
package crypto

import (
	"crypto/rand"

	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Bind adds the CryptoNative_ entry points.
func Bind(b *vm.Bindings) {
	b.Constant("::CryptoNative_OpenSslAvailable", 1)
	b.Constant("::CryptoNative_EnsureOpenSslInitialized", 0)
	b.Ignore("::CryptoNative_RegisterLegacyAlgorithms")
	b.Import("CryptoNative_GetRandomBytes", succeeding(func(c *vm.Call) {
		out := span(c, 0)
		work(c, len(out), func() { rand.Read(out) })
	}))

	// Failures are thrown where they happen, so the error queue is always empty.
	b.Constant("::CryptoNative_ErrClearError", 0)
	b.Constant("::CryptoNative_ErrPeekLastError", 0)
	b.Import("CryptoNative_ErrGetExceptionError", func(c *vm.Call) { setInt(c, 0, 0) })

	// Zero says that an algorithm is absent, and IsSupported then tells the program.
	for _, probe := range [...]string{
		"::CryptoNative_EvpChaCha20Poly1305", "::CryptoNative_EvpRC2Cbc", "::CryptoNative_EvpRC2Ecb",
		"::CryptoNative_EvpKemAvailable", "::CryptoNative_IsSignatureAlgorithmAvailable",
	} {
		b.Constant(probe, 0)
	}
	b.Constant("[System.Security.Cryptography]System.Security.Cryptography.AesCcm::get_IsSupported", 0)

	bindHashes(b)
	bindXOFs(b)
	bindHMAC(b)
	bindKMAC(b)
	bindCiphers(b)
}

// succeeding makes f return 1, which is OpenSSL's success.
func succeeding(f vm.Func) vm.Func {
	return func(c *vm.Call) {
		f(c)
		c.ReturnInt(1)
	}
}

func fail(c *vm.Call, format string, args ...any) {
	c.Throw("System.Security.Cryptography.CryptographicException", format, args...)
}

func check(c *vm.Call, err error) {
	if err != nil {
		fail(c, "%v", err)
	}
}

// span views the pinned buffer given by a pointer argument and the length after it.
func span(c *vm.Call, arg int) []byte { return c.Addr(arg).Bytes(c.Int(arg + 1)) }

// setInt stores through an int* argument.
func setInt(c *vm.Call, arg, value int) { *native.At[int32](c.Addr(arg)) = int32(value) }

// stateOf returns the value whose handle is the first argument.
func stateOf[T any](c *vm.Call) T { return opaque.Get[T](c.Thread, c.Addr(0)) }

// free frees the handle that is the first argument.
func free[T any](c *vm.Call) { opaque.Free[T](c.Thread, c.Addr(0)) }

// bulkBytes is how much data is worth letting the collector run meanwhile.
const bulkBytes = 32 << 10

// work runs f, which processes size bytes of pinned buffers and does not throw.
func work(c *vm.Call, size int, f func()) {
	if size < bulkBytes {
		f()
	} else {
		c.Blocking(f)
	}
}

// algorithmOf returns the entry of a list that an argument names. Its handle is one more than its index.
func algorithmOf[T any](c *vm.Call, arg int, list []T) *T {
	index := c.Addr(arg) - 1
	if index >= native.Addr(len(list)) {
		fail(c, "0x%X is not the handle of an algorithm.", c.Addr(arg))
	}
	return &list[index]
}
