package keys

import (
	"crypto/dsa" //nolint:staticcheck // .NET still has DSA
	"crypto/rand"
	"math/big"

	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/vm"
)

// A dsaKey has no X if it is public.
type dsaKey dsa.PrivateKey

func (*dsaKey) kind() (id, family int) { return 116, 2 }
func (k *dsaKey) bits() int            { return k.P.BitLen() }

func bindDSA(b *vm.Bindings) {
	keyOf := func(c *vm.Call) *dsaKey { return shim.Get[*dsaKey](c, 0) }
	b.Import("CryptoNative_DsaGenerateKey", shim.Succeeding(generateDSA))
	b.Import("CryptoNative_DsaKeyCreateByExplicitParameters", shim.Succeeding(func(c *vm.Call) {
		k := &dsaKey{}
		k.P, k.Q, k.G, k.Y = number(c, 1), number(c, 3), number(c, 5), number(c, 7)
		if c.Int(10) > 0 {
			k.X = number(c, 9)
		}
		c.Addr(0).Store(shim.Open(c, k))
	}))
	b.Import("CryptoNative_GetDsaParameters", shim.Succeeding(func(c *vm.Call) {
		k := keyOf(c)
		for i, n := range [...]*big.Int{k.P, k.Q, k.G, k.Y, k.X} {
			var value []byte
			if n != nil {
				value = n.Bytes()
			}
			putNumber(c, 1+2*i, value, shim.Lend)
		}
	}))
	b.Import("CryptoNative_DsaUpRef", shim.Retain)
	b.Import("CryptoNative_DsaDestroy", shim.Destroy)
	b.Import("CryptoNative_EvpPkeySetDsa", putKey)
	b.Import("CryptoNative_EvpPkeyGetDsa", takeKey[*dsaKey])
	b.Import("CryptoNative_DsaSizeP", func(c *vm.Call) { c.ReturnInt(len(keyOf(c).P.Bytes())) })
	b.Import("CryptoNative_DsaSizeQ", func(c *vm.Call) { c.ReturnInt(len(keyOf(c).Q.Bytes())) })
	b.Import("CryptoNative_DsaSizeSignature", func(c *vm.Call) { c.ReturnInt(len(pki.EncodeDSASignature(keyOf(c).Q, keyOf(c).Q))) })
	b.Import("CryptoNative_DsaSign", shim.Succeeding(signDSA))
	b.Import("CryptoNative_DsaVerify", func(c *vm.Call) {
		k, hashed, signature := keyOf(c), shim.Span(c, 1), shim.Span(c, 3)
		c.ReturnBool(shim.Slowly(c, func() (bool, error) { return pki.VerifyDSA(&k.PublicKey, hashed, signature), nil }))
	})
}

func generateDSA(c *vm.Call) {
	sizes, ok := map[int]dsa.ParameterSizes{1024: dsa.L1024N160, 2048: dsa.L2048N256, 3072: dsa.L3072N256}[c.Int(1)]
	if !ok {
		shim.Unsupported(c, "making DSA keys of %d bits, only of 1024, 2048 or 3072", c.Int(1))
	}
	k := shim.Slowly(c, func() (*dsaKey, error) {
		key := new(dsa.PrivateKey)
		if err := dsa.GenerateParameters(&key.Parameters, rand.Reader, sizes); err != nil {
			return nil, err
		}
		return (*dsaKey)(key), dsa.GenerateKey(key, rand.Reader)
	})
	c.Addr(0).Store(shim.Open(c, k))
}

func signDSA(c *vm.Call) {
	k := shim.Get[*dsaKey](c, 0)
	secret(c, k.X)
	hashed := pki.DSADigest(&k.PublicKey, shim.Span(c, 1))
	signature := shim.Slowly(c, func() ([]byte, error) {
		r, s, err := dsa.Sign(rand.Reader, (*dsa.PrivateKey)(k), hashed)
		if err != nil {
			return nil, err
		}
		return pki.EncodeDSASignature(r, s), nil
	})
	shim.SetInt(c, 4, copy(c.Addr(3).Bytes(len(signature)), signature))
}
