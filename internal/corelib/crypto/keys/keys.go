// Package keys gives the class library RSA, elliptic curves and DSA.
package keys

import (
	"crypto"
	"crypto/dsa" //nolint:staticcheck // .NET still has DSA
	"crypto/ecdsa"
	"crypto/rsa"
	"math/big"

	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// An envelope stands for an EVP_PKEY, which holds a key of any algorithm once one is put in.
type envelope struct{ key key }

// A key is an *rsaKey, an *ecKey or a *dsaKey.
type key interface {
	// kind returns the class library's EvpAlgorithmId and EvpAlgorithmFamilyId.
	kind() (id, family int)
	bits() int
}

// Bind adds the entry points for public keys.
func Bind(b *vm.Bindings) {
	b.Import("CryptoNative_EvpPkeyCreate", func(c *vm.Call) { c.Return(shim.Open(c, new(envelope))) })
	b.Import("CryptoNative_EvpPkeyDestroy", shim.Destroy)
	b.Import("CryptoNative_UpRefEvpPkey", shim.Retain)
	b.Import("CryptoNative_EvpPKeyBits", func(c *vm.Call) { c.ReturnInt(enveloped[key](c, 0).bits()) })
	b.Import("CryptoNative_EvpPKeyType", func(c *vm.Call) {
		id, _ := enveloped[key](c, 0).kind()
		c.ReturnInt(id)
	})
	b.Import("CryptoNative_EvpPKeyFamily", func(c *vm.Call) {
		_, family := enveloped[key](c, 0).kind()
		c.ReturnInt(family)
	})

	// Zero says that an algorithm is absent, and IsSupported then tells the program.
	b.Constant("::CryptoNative_EvpKemAvailable", 0)
	b.Constant("::CryptoNative_IsSignatureAlgorithmAvailable", 0)
	for _, loader := range [...]string{
		"CryptoNative_LoadPrivateKeyFromEngine", "CryptoNative_LoadPublicKeyFromEngine", "CryptoNative_LoadKeyFromProvider",
	} {
		b.Import(loader, func(c *vm.Call) { shim.Unsupported(c, "OpenSSL's engines and providers") })
	}

	bindRSA(b)
	bindEC(b)
	bindDSA(b)
}

// enveloped returns the key in the envelope that is an argument.
func enveloped[K key](c *vm.Call, arg int) K {
	k, ok := shim.Get[*envelope](c, arg).key.(K)
	if !ok {
		shim.Fail(c, "The key is not of the algorithm that the operation needs.")
	}
	return k
}

// putKey and takeKey move between an envelope and the handle of the key in it.
func putKey(c *vm.Call) {
	shim.Get[*envelope](c, 0).key = shim.Get[key](c, 1)
	c.ReturnBool(true)
}

func takeKey[K key](c *vm.Call) { c.Return(shim.Open(c, enveloped[K](c, 0))) }

// OpenPublic returns the handle of a key that package pki has read.
func OpenPublic(c *vm.Call, public crypto.PublicKey) native.Addr {
	var k key
	switch public := public.(type) {
	case *rsa.PublicKey:
		k = &rsaKey{public: public}
	case *ecdsa.PublicKey:
		k = &ecKey{curve: pki.FindCurve(func(c *pki.NamedCurve) bool { return c.Curve() == public.Curve }), public: public}
	case *dsa.PublicKey:
		k = &dsaKey{PublicKey: *public}
	default:
		shim.Unsupported(c, "keys of type %T", public)
	}
	return shim.Open(c, &envelope{k})
}

// Signer returns the private RSA or elliptic-curve key whose handle is an argument.
func Signer(c *vm.Call, arg int) crypto.Signer {
	if k, ok := enveloped[key](c, arg).(*ecKey); ok {
		return secret(c, k.private)
	}
	return secret(c, enveloped[*rsaKey](c, arg).private)
}

// secret returns the private part of a key, and throws if there is none.
func secret[T any](c *vm.Call, part *T) *T {
	if part == nil {
		shim.Fail(c, "Object contains only the public half of a key pair. A private key must also be provided.")
	}
	return part
}

// number reads the big-endian span at arg.
func number(c *vm.Call, arg int) *big.Int { return new(big.Int).SetBytes(shim.Span(c, arg)) }

// putNumber stores a number's handle through arg, and its size through the next. hold is shim.Open or shim.Lend.
func putNumber(c *vm.Call, arg int, value []byte, hold func(*vm.Call, any) native.Addr) {
	c.Addr(arg).Store(0)
	if value != nil {
		c.Addr(arg).Store(hold(c, shim.Bytes(value)))
	}
	shim.SetInt(c, arg+1, len(value))
}

// returnFilled copies data to the span at arg, and returns its length.
func returnFilled(c *vm.Call, arg int, data []byte) {
	if copy(shim.Span(c, arg), data) < len(data) {
		shim.Fail(c, "The destination is too short.")
	}
	c.ReturnInt(len(data))
}
