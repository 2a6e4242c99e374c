// Package crypto stands in for the symmetric part of the class library's OpenSSL
// shim, with Go's libraries: hashes, MACs, key derivation, ciphers and random
// numbers. The packages below it add public keys, certificates and TLS.
package crypto

import (
	"crypto/rand"

	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Bind adds the CryptoNative_ entry points.
func Bind(b *vm.Bindings) {
	b.Ignore("::CryptoNative_RegisterLegacyAlgorithms")
	b.Import("CryptoNative_GetRandomBytes", shim.Succeeding(func(c *vm.Call) {
		out := shim.Span(c, 0)
		shim.Work(c, len(out), func() { rand.Read(out) })
	}))
	bindHashes(b)
	bindXOFs(b)
	bindHMAC(b)
	bindKMAC(b)
	bindCiphers(b)
}

// stateOf returns the value whose handle is the first argument.
func stateOf[T any](c *vm.Call) T { return opaque.Get[T](c.Thread, c.Addr(0)) }

// free frees the handle that is the first argument.
func free[T any](c *vm.Call) { opaque.Free[T](c.Thread, c.Addr(0)) }

// algorithmOf returns the entry of a list that an argument names. Its handle is one more than its index.
func algorithmOf[T any](c *vm.Call, arg int, list []T) *T {
	index := c.Addr(arg) - 1
	if index >= native.Addr(len(list)) {
		shim.Fail(c, "0x%X is not the handle of an algorithm.", c.Addr(arg))
	}
	return &list[index]
}
