package keys

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"math/big"
	"slices"

	symmetric "github.com/ilk/ilk/internal/corelib/crypto"
	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/vm"
)

type rsaKey struct {
	public  *rsa.PublicKey
	private *rsa.PrivateKey
}

func (*rsaKey) kind() (id, family int) { return 6, 1 }
func (k *rsaKey) bits() int            { return k.public.N.BitLen() }

// The class library encodes and decodes the keys of other algorithms itself.
func bindRSA(b *vm.Bindings) {
	b.Import("CryptoNative_RsaGenerateKey", func(c *vm.Call) {
		bits := c.Int(0)
		returnRSA(c, func() (*rsa.PrivateKey, error) {
			key, err := rsa.GenerateKey(rand.Reader, bits)
			return key, pki.RSAError(err)
		})
	})
	b.Import("CryptoNative_EvpPKeyCreateRsa", func(c *vm.Call) { shim.Unsupported(c, "keys that OpenSSL has made") })
	b.Import("CryptoNative_DecodePkcs8PrivateKey", func(c *vm.Call) {
		data := shim.Span(c, 0)
		returnRSA(c, func() (*rsa.PrivateKey, error) { return parsePrivateRSA(data) })
	})
	b.Import("CryptoNative_DecodeSubjectPublicKeyInfo", func(c *vm.Call) {
		public, err := pki.ParsePublicKey(slices.Clone(shim.Span(c, 0)))
		shim.Check(c, err)
		c.Return(OpenPublic(c, public))
	})
	shim.BindEncoder(b, "CryptoNative_GetSubjectPublicKeyInfoSize", "CryptoNative_EncodeSubjectPublicKeyInfo", func(c *vm.Call) []byte {
		data, err := x509.MarshalPKIXPublicKey(enveloped[*rsaKey](c, 0).public)
		shim.Check(c, err)
		return data
	})
	b.Import("CryptoNative_GetPkcs8PrivateKeySize", shim.Succeeding(func(c *vm.Call) { shim.SetInt(c, 1, len(encodePrivateRSA(c))) }))
	b.Import("CryptoNative_EncodePkcs8PrivateKey", func(c *vm.Call) { shim.ReturnCopied(c, 1, encodePrivateRSA(c)) })
	b.Import("CryptoNative_RsaEncrypt", encryptRSA)
	b.Import("CryptoNative_RsaDecrypt", decryptRSA)
	b.Import("CryptoNative_RsaSignHash", signRSA)
	b.Import("CryptoNative_RsaVerifyHash", verifyRSA)
}

func returnRSA(c *vm.Call, obtain func() (*rsa.PrivateKey, error)) {
	private := shim.Slowly(c, obtain)
	c.Return(shim.Open(c, &envelope{&rsaKey{&private.PublicKey, private}}))
}

// parsePrivateRSA reads PKCS#8. It looks at the public numbers first, so as to name those that Go does not support.
func parsePrivateRSA(data []byte) (*rsa.PrivateKey, error) {
	var info struct {
		Version   int
		Algorithm pkix.AlgorithmIdentifier
		Key       []byte
	}
	var start struct {
		Version           int
		Modulus, Exponent *big.Int
	}
	if _, err := asn1.Unmarshal(data, &info); err != nil {
		return nil, err
	}
	if _, err := asn1.Unmarshal(info.Key, &start); err != nil {
		return nil, err
	}
	if _, err := pki.NewRSAKey(start.Modulus, start.Exponent); err != nil {
		return nil, err
	}
	return x509.ParsePKCS1PrivateKey(info.Key)
}

func encodePrivateRSA(c *vm.Call) []byte {
	data, err := x509.MarshalPKCS8PrivateKey(secret(c, enveloped[*rsaKey](c, 0).private))
	shim.Check(c, err)
	return data
}

// returnRSAResult runs f, and fills the last two arguments with its result.
func returnRSAResult(c *vm.Call, f func() ([]byte, error)) {
	returnFilled(c, 6, shim.Slowly(c, func() ([]byte, error) {
		result, err := f()
		return result, pki.RSAError(err)
	}))
}

// oaepHash returns 0 for PKCS#1 padding.
func oaepHash(c *vm.Call) crypto.Hash {
	if !c.Bool(4) {
		return 0
	}
	return symmetric.HashOf(c, 5)
}

func encryptRSA(c *vm.Call) {
	key, message, hash := enveloped[*rsaKey](c, 0).public, shim.Span(c, 2), oaepHash(c)
	returnRSAResult(c, func() ([]byte, error) {
		if hash == 0 {
			return rsa.EncryptPKCS1v15(rand.Reader, key, message) //nolint:staticcheck // the program chose it
		}
		return rsa.EncryptOAEP(hash.New(), rand.Reader, key, message, nil)
	})
}

func decryptRSA(c *vm.Call) {
	key, message, hash := secret(c, enveloped[*rsaKey](c, 0).private), shim.Span(c, 2), oaepHash(c)
	returnRSAResult(c, func() ([]byte, error) {
		if hash == 0 {
			return rsa.DecryptPKCS1v15(nil, key, message) //nolint:staticcheck // the program chose it
		}
		return rsa.DecryptOAEP(hash.New(), nil, key, message, nil)
	})
}

// signaturePadding returns nil for PKCS#1 padding.
func signaturePadding(c *vm.Call) *rsa.PSSOptions {
	if !c.Bool(2) {
		return nil
	}
	return &rsa.PSSOptions{SaltLength: rsa.PSSSaltLengthEqualsHash}
}

func signRSA(c *vm.Call) {
	key, pss, hash, hashed := secret(c, enveloped[*rsaKey](c, 0).private), signaturePadding(c), symmetric.HashOf(c, 3), shim.Span(c, 4)
	if len(hashed) != hash.Size() {
		shim.Fail(c, "A hash of %d bytes is not one of %v.", len(hashed), hash)
	}
	returnRSAResult(c, func() ([]byte, error) {
		if pss == nil {
			return rsa.SignPKCS1v15(nil, key, hash, hashed)
		}
		return rsa.SignPSS(rand.Reader, key, hash, hashed, pss)
	})
}

func verifyRSA(c *vm.Call) {
	key, pss, hash := enveloped[*rsaKey](c, 0).public, signaturePadding(c), symmetric.HashOf(c, 3)
	hashed, signature := shim.Span(c, 4), shim.Span(c, 6)
	c.ReturnBool(shim.Slowly(c, func() (bool, error) {
		err := pki.VerifyRSA(key, hash, pss, hashed, signature)
		if errors.Is(err, pki.ErrBadSignature) {
			return false, nil
		}
		return true, err
	}))
}
