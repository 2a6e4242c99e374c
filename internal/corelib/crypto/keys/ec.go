package keys

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"math/big"
	"slices"

	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/vm"
)

// An ecKey is a curve, and then a key on it.
type ecKey struct {
	curve *pki.NamedCurve
	// explicit says that the program gave the curve by its numbers, and seed is the one that it gave.
	explicit bool
	seed     []byte

	public  *ecdsa.PublicKey
	private *ecdsa.PrivateKey
}

func (*ecKey) kind() (id, family int) { return 408, 3 }
func (k *ecKey) bits() int            { return k.curve.Curve().Params().BitSize }

// primeCurve is ECCurveType.PrimeShortWeierstrass.
const primeCurve = 1

func bindEC(b *vm.Bindings) {
	b.Import("CryptoNative_EcKeyCreateByOid", func(c *vm.Call) {
		if curve := pki.CurveByOID(c.Addr(0).CString()); curve != nil {
			c.Return(shim.Open(c, &ecKey{curve: curve}))
		}
	})
	b.Import("CryptoNative_EcKeyCreateByKeyParameters", importNamed)
	b.Import("CryptoNative_EcKeyCreateByExplicitParameters", importExplicit)
	b.Import("CryptoNative_EcKeyGenerateKey", shim.Succeeding(func(c *vm.Call) {
		k := shim.Get[*ecKey](c, 0)
		k.private = shim.Slowly(c, func() (*ecdsa.PrivateKey, error) { return ecdsa.GenerateKey(k.curve.Curve(), rand.Reader) })
		k.public = &k.private.PublicKey
	}))
	b.Import("CryptoNative_EcKeyUpRef", shim.Retain)
	b.Import("CryptoNative_EcKeyDestroy", shim.Destroy)
	b.Import("CryptoNative_EvpPkeySetEcKey", putKey)
	b.Import("CryptoNative_EvpPkeyGetEcKey", takeKey[*ecKey])
	b.Import("CryptoNative_EcKeyGetSize", shim.Succeeding(func(c *vm.Call) { shim.SetInt(c, 1, shim.Get[*ecKey](c, 0).bits()) }))
	b.Import("CryptoNative_EcKeyGetCurveName2", shim.Succeeding(func(c *vm.Call) {
		shim.SetInt(c, 1, 0)
		if k := shim.Get[*ecKey](c, 0); !k.explicit {
			shim.SetInt(c, 1, pki.NumberOfOID(k.curve.OID))
		}
	}))
	b.Import("CryptoNative_GetECKeyParameters", shim.Succeeding(func(c *vm.Call) { exportEC(c, 2) }))
	b.Import("CryptoNative_GetECCurveParameters", shim.Succeeding(exportExplicit))

	b.Import("CryptoNative_EcDsaSignHash", func(c *vm.Call) {
		key, hashed := secret(c, enveloped[*ecKey](c, 0).private), hashToSign(c)
		returnFilled(c, 4, shim.Slowly(c, func() ([]byte, error) { return ecdsa.SignASN1(rand.Reader, key, hashed) }))
	})
	b.Import("CryptoNative_EcDsaVerifyHash", func(c *vm.Call) {
		key, hashed, signature := enveloped[*ecKey](c, 0).point(c), hashToSign(c), shim.Span(c, 4)
		c.ReturnBool(shim.Slowly(c, func() (bool, error) { return ecdsa.VerifyASN1(key, hashed, signature), nil }))
	})
	b.Import("CryptoNative_EvpPKeyDeriveSecretAgreement", func(c *vm.Call) {
		own, peer := secret(c, enveloped[*ecKey](c, 0).private), enveloped[*ecKey](c, 2).point(c)
		returnFilled(c, 3, shim.Slowly(c, func() ([]byte, error) { return agree(own, peer) }))
	})
}

func (k *ecKey) point(c *vm.Call) *ecdsa.PublicKey {
	if k.public == nil {
		shim.Fail(c, "The key has a curve but no point.")
	}
	return k.public
}

// hashToSign turns an empty hash, which Go refuses, into another way to write zero.
func hashToSign(c *vm.Call) []byte {
	if c.Int(3) == 0 {
		return []byte{0}
	}
	return shim.Span(c, 2)
}

func importNamed(c *vm.Call) {
	const unknownCurve = -1
	c.Addr(0).Store(0)
	k := &ecKey{curve: pki.CurveByOID(c.Addr(1).CString())}
	if k.curve == nil {
		c.ReturnInt(unknownCurve)
		return
	}
	k.read(c, 2)
	c.Addr(0).Store(shim.Open(c, k))
	c.ReturnInt(1)
}

// coefficients returns a curve's p, a, b, the coordinates of its generator, its order and its cofactor.
func coefficients(curve *pki.NamedCurve) []*big.Int {
	p := curve.Curve().Params()
	return []*big.Int{p.P, new(big.Int).Sub(p.P, big.NewInt(3)), p.B, p.Gx, p.Gy, p.N, big.NewInt(1)}
}

func importExplicit(c *vm.Call) {
	const argKey, argCoefficients, argSeed = 1, 7, 21
	curve := pki.FindCurve(func(curve *pki.NamedCurve) bool {
		for i, n := range coefficients(curve) {
			if n.Cmp(number(c, argCoefficients+2*i)) != 0 {
				return false
			}
		}
		return c.Int(0) == primeCurve
	})
	if curve == nil {
		shim.Unsupported(c, "elliptic curves other than NIST P-224, P-256, P-384 and P-521")
	}
	k := &ecKey{curve: curve, explicit: true, seed: slices.Clone(shim.Span(c, argSeed))}
	k.read(c, argKey)
	c.Return(shim.Open(c, k))
}

// read takes the key from three spans, any of which may be empty: the point's coordinates and the private number.
func (k *ecKey) read(c *vm.Call, arg int) {
	var err error
	if c.Int(arg+1) > 0 {
		k.public, err = k.curve.Point(number(c, arg), number(c, arg+2))
		shim.Check(c, err)
	}
	if c.Int(arg+5) == 0 {
		return
	}
	d := number(c, arg+4)
	raw := d.FillBytes(make([]byte, max(k.curve.Bytes(), (d.BitLen()+7)/8)))
	k.private = shim.Slowly(c, func() (*ecdsa.PrivateKey, error) { return ecdsa.ParseRawPrivateKey(k.curve.Curve(), raw) })
	if k.public != nil && !k.public.Equal(&k.private.PublicKey) {
		shim.Fail(c, "The private key does not match the public key.")
	}
	k.public = &k.private.PublicKey
}

// exportEC stores the point's coordinates from arg on, and the private number if that is asked for.
func exportEC(c *vm.Call, arg int) {
	k := shim.Get[*ecKey](c, 0)
	point, err := k.point(c).Bytes()
	shim.Check(c, err)
	var d []byte
	if c.Bool(1) {
		d, err = secret(c, k.private).Bytes()
		shim.Check(c, err)
	}
	putNumber(c, arg, point[1:1+k.curve.Bytes()], shim.Open)
	putNumber(c, arg+2, point[1+k.curve.Bytes():], shim.Open)
	putNumber(c, arg+4, d, shim.Lend)
}

func exportExplicit(c *vm.Call) {
	const argKey, argCoefficients, argSeed = 3, 9, 23
	k := shim.Get[*ecKey](c, 0)
	shim.SetInt(c, 2, primeCurve)
	exportEC(c, argKey)
	for i, n := range coefficients(k.curve) {
		putNumber(c, argCoefficients+2*i, n.Bytes(), shim.Open)
	}
	seed := k.seed
	if !k.explicit {
		seed, _ = hex.DecodeString(k.curve.Seed)
	}
	putNumber(c, argSeed, seed, shim.Open)
}

// agree is Diffie-Hellman.
func agree(own *ecdsa.PrivateKey, peer *ecdsa.PublicKey) ([]byte, error) {
	if own.Curve != peer.Curve {
		return nil, errors.New("the keys are on different curves")
	}
	if own.Curve == elliptic.P224() {
		x, _ := own.ScalarMult(peer.X, peer.Y, own.D.Bytes()) //nolint:staticcheck // crypto/ecdh lacks this curve
		return x.FillBytes(make([]byte, 224/8)), nil
	}
	private, err := own.ECDH()
	if err != nil {
		return nil, err
	}
	public, err := peer.ECDH()
	if err != nil {
		return nil, err
	}
	return private.ECDH(public)
}
