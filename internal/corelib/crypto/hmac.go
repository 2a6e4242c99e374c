package crypto

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"hash"

	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/vm"
)

func bindHMAC(b *vm.Bindings) {
	b.Import("CryptoNative_HmacCreate", func(c *vm.Call) {
		c.Return(opaque.New(c.Thread, hmac.New(digestOf(c, 2).start, span(c, 0))))
	})
	b.Import("CryptoNative_HmacCopy", cloneHash)
	b.Import("CryptoNative_HmacDestroy", free[hash.Hash])
	b.Import("CryptoNative_HmacReset", succeeding(resetHash))
	b.Import("CryptoNative_HmacUpdate", succeeding(updateHash))
	b.Import("CryptoNative_HmacCurrent", succeeding(readHash))
	b.Import("CryptoNative_HmacFinal", succeeding(readHash))
	b.Import("CryptoNative_HmacOneShot", succeeding(func(c *vm.Call) {
		h := hmac.New(digestOf(c, 0).start, span(c, 1))
		absorb(c, h, 3)
		sum(c, h, 5)
	}))

	b.Import("CryptoNative_Pbkdf2", succeeding(derivePBKDF2))
	// Told that there are no native KDFs, the class library computes HKDF and
	// SP 800-108 itself, on the HMAC above.
	b.Import("CryptoNative_EvpKdfFetch", func(c *vm.Call) { setInt(c, 1, 0) })
}

func derivePBKDF2(c *vm.Call) {
	password, salt, iterations, d, out := span(c, 0), span(c, 2), c.Int(4), digestOf(c, 5), span(c, 6)
	var key []byte
	var err error
	c.Blocking(func() { key, err = pbkdf2.Key(d.start, string(password), salt, iterations, len(out)) })
	check(c, err)
	copy(out, key)
}
