package crypto

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"hash"

	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/vm"
)

func bindHMAC(b *vm.Bindings) {
	b.Import("CryptoNative_HmacCreate", func(c *vm.Call) {
		c.Return(opaque.New(c.Thread, hmac.New(digestOf(c, 2).start, shim.Span(c, 0))))
	})
	b.Import("CryptoNative_HmacCopy", cloneHash)
	b.Import("CryptoNative_HmacDestroy", free[hash.Hash])
	b.Import("CryptoNative_HmacReset", shim.Succeeding(resetHash))
	b.Import("CryptoNative_HmacUpdate", shim.Succeeding(updateHash))
	b.Import("CryptoNative_HmacCurrent", shim.Succeeding(readHash))
	b.Import("CryptoNative_HmacFinal", shim.Succeeding(readHash))
	b.Import("CryptoNative_HmacOneShot", shim.Succeeding(func(c *vm.Call) {
		h := hmac.New(digestOf(c, 0).start, shim.Span(c, 1))
		absorb(c, h, 3)
		sum(c, h, 5)
	}))

	b.Import("CryptoNative_Pbkdf2", shim.Succeeding(derivePBKDF2))
	// Told that there are no native KDFs, the class library computes HKDF and
	// SP 800-108 itself, on the HMAC above.
	b.Import("CryptoNative_EvpKdfFetch", func(c *vm.Call) { shim.SetInt(c, 1, 0) })
}

func derivePBKDF2(c *vm.Call) {
	password, salt, iterations, d, out := shim.Span(c, 0), shim.Span(c, 2), c.Int(4), digestOf(c, 5), shim.Span(c, 6)
	copy(out, shim.Slowly(c, func() ([]byte, error) { return pbkdf2.Key(d.start, string(password), salt, iterations, len(out)) }))
}
