// Package certs gives the class library X.509 certificates, their stores, chains
// and revocation. The library itself does PKCS#12, policies and downloads.
package certs

import (
	"github.com/ilk/ilk/internal/corelib/crypto/keys"
	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/vm"
)

// Bind adds the entry points for certificates.
func Bind(b *vm.Bindings) {
	bindFormats(b)
	bindFields(b)
	bindExtensions(b)
	bindOIDs(b)
	bindStacks(b)
	bindStores(b)
	bindChains(b)
	bindOCSP(b)
}

func certificateOf(c *vm.Call) *pki.Certificate { return shim.Get[*pki.Certificate](c, 0) }

// lending binds a function that returns a part of its first argument.
func lending[T, Part any](part func(T) Part) vm.Func {
	return func(c *vm.Call) { c.Return(shim.Lend(c, part(shim.Get[T](c, 0)))) }
}

func bindFields(b *vm.Bindings) {
	type certificate = *pki.Certificate
	b.Import("CryptoNative_X509UpRef", func(c *vm.Call) {
		if c.Addr(0) != 0 {
			c.Return(shim.Open(c, certificateOf(c)))
		}
	})
	b.Import("CryptoNative_X509Destroy", shim.Destroy)
	// The class library calls this only to have OpenSSL decode the extensions before threads share them.
	b.Constant("::CryptoNative_X509CheckPurpose", 1)
	shim.BindEncoder(b, "CryptoNative_GetX509DerSize", "CryptoNative_EncodeX509", func(c *vm.Call) []byte { return certificateOf(c).Raw })
	shim.BindEncoder(b, "CryptoNative_GetX509SubjectPublicKeyInfoDerSize", "CryptoNative_EncodeX509SubjectPublicKeyInfo",
		func(c *vm.Call) []byte { return certificateOf(c).Key.Raw })
	b.Import("CryptoNative_GetX509Thumbprint", func(c *vm.Call) { shim.ReturnSized(c, certificateOf(c).Thumbprint()) })
	b.Import("CryptoNative_GetX509Version", func(c *vm.Call) { c.ReturnInt(certificateOf(c).Version) })
	b.Import("CryptoNative_X509GetSerialNumber", lending(func(x certificate) shim.Bytes { return shim.Bytes(x.Serial) }))
	b.Import("CryptoNative_X509GetIssuerName", lending(func(x certificate) shim.Bytes { return shim.Bytes(x.Issuer.Raw) }))
	b.Import("CryptoNative_X509GetSubjectName", lending(func(x certificate) shim.Bytes { return shim.Bytes(x.Subject.Raw) }))
	b.Import("CryptoNative_GetX509NotBefore", lending(func(x certificate) shim.Bytes { return shim.Bytes(x.NotBefore.Text) }))
	b.Import("CryptoNative_GetX509NotAfter", lending(func(x certificate) shim.Bytes { return shim.Bytes(x.NotAfter.Text) }))
	b.Import("CryptoNative_GetX509SignatureAlgorithm", lending(func(x certificate) shim.OID { return shim.OID(x.Algorithm.OID) }))
	b.Import("CryptoNative_GetX509PublicKeyAlgorithm", lending(func(x certificate) shim.OID { return shim.OID(x.Key.Algorithm.OID) }))
	b.Import("CryptoNative_GetX509PublicKeyBytes", lending(func(x certificate) shim.Bytes { return shim.Bytes(x.Key.Bits) }))
	b.Import("CryptoNative_GetX509PublicKeyParameterBytes", func(c *vm.Call) {
		const absent = 2
		c.ReturnInt(absent)
		if parameters := certificateOf(c).Key.Algorithm.Parameters; parameters != nil {
			shim.ReturnSized(c, parameters)
		}
	})
	b.Import("CryptoNative_GetX509EvpPublicKey", func(c *vm.Call) {
		key, err := certificateOf(c).Key.Key()
		shim.Check(c, err)
		c.Return(keys.OpenPublic(c, key))
	})

	b.Import("CryptoNative_X509IssuerNameHash", func(c *vm.Call) { c.ReturnInt(int(certificateOf(c).Issuer.Hash())) })
	b.Import("CryptoNative_GetX509NameInfo", func(c *vm.Call) {
		c.Return(shim.Open(c, shim.NewBuffer([]byte(certificateOf(c).NameOf(pki.NameType(c.Int(1)), c.Bool(2))))))
	})
	b.Import("CryptoNative_CheckX509Hostname", func(c *vm.Call) { c.ReturnBool(certificateOf(c).MatchesHost(string(shim.Span(c, 1)))) })
	b.Import("CryptoNative_CheckX509IpAddress", func(c *vm.Call) {
		c.ReturnBool(certificateOf(c).MatchesAddress(shim.Span(c, 1), string(shim.Span(c, 3))))
	})
}
