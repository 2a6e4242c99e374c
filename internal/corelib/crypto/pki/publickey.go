package pki

import (
	"cmp"
	"crypto"
	"crypto/dsa" //nolint:staticcheck // .NET still has DSA
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"errors"
	"fmt"
	"math/big"

	"golang.org/x/crypto/cryptobyte/asn1"
)

const (
	oidRSA     = "1.2.840.113549.1.1.1"
	oidPSS     = "1.2.840.113549.1.1.10"
	oidEC      = "1.2.840.10045.2.1"
	oidDSA     = "1.2.840.10040.4.1"
	oidEd25519 = "1.3.101.112"
)

// unsupportedError names what .NET can do and Go cannot.
type unsupportedError string

func (e unsupportedError) Error() string        { return string(e) }
func (e unsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }

func unsupported(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf(format, args...))
}

var errBadKey = errors.New("the public key is malformed")

// KeyInfo is a SubjectPublicKeyInfo.
type KeyInfo struct {
	Raw       []byte
	Algorithm Algorithm
	Bits      []byte
}

func (r *reader) keyInfo() KeyInfo {
	e := r.take(asn1.SEQUENCE)
	fields := r.over(e.body)
	info := KeyInfo{Raw: e.raw, Algorithm: fields.algorithm()}
	info.Bits, _ = fields.bits()
	fields.end()
	return info
}

// ParsePublicKey reads a SubjectPublicKeyInfo.
func ParsePublicKey(data []byte) (crypto.PublicKey, error) {
	r := newReader(data)
	info := r.keyInfo()
	if !r.ok() {
		return nil, errBadKey
	}
	return info.Key()
}

// Key returns the key as one of the types of Go's crypto packages.
func (k KeyInfo) Key() (crypto.PublicKey, error) {
	switch k.Algorithm.OID {
	case oidRSA, oidPSS:
		return k.rsaKey()
	case oidEC:
		return k.ecKey()
	case oidDSA:
		return k.dsaKey()
	case oidEd25519:
		if len(k.Bits) != ed25519.PublicKeySize {
			return nil, errBadKey
		}
		return ed25519.PublicKey(k.Bits), nil
	}
	return nil, unsupported("keys of the algorithm %s", describeOID(k.Algorithm.OID))
}

func (k KeyInfo) rsaKey() (*rsa.PublicKey, error) {
	r := newReader(k.Bits).sequence()
	modulus, exponent := r.magnitude(), r.magnitude()
	r.end()
	if !r.ok() {
		return nil, errBadKey
	}
	return NewRSAKey(modulus, exponent)
}

// NewRSAKey checks the two numbers of a public key.
func NewRSAKey(modulus, exponent *big.Int) (*rsa.PublicKey, error) {
	const maxModulusBits = 16384
	if modulus.Bit(0) == 0 || modulus.BitLen() > maxModulusBits || exponent.Bit(0) == 0 || exponent.BitLen() < 2 {
		return nil, errBadKey
	}
	if exponent.BitLen() > 31 {
		return nil, unsupported("RSA exponents of more than 31 bits")
	}
	return &rsa.PublicKey{N: modulus, E: int(exponent.Int64())}, nil
}

func (k KeyInfo) dsaKey() (*dsa.PublicKey, error) {
	r := newReader(k.Algorithm.Parameters).sequence()
	key := &dsa.PublicKey{Parameters: dsa.Parameters{P: r.magnitude(), Q: r.magnitude(), G: r.magnitude()}, Y: r.over(k.Bits).magnitude()}
	if !r.ok() {
		return nil, errBadKey
	}
	return key, nil
}

func (k KeyInfo) ecKey() (*ecdsa.PublicKey, error) {
	r := newReader(k.Algorithm.Parameters)
	if r.at(asn1.SEQUENCE) {
		return nil, unsupported("certificates that spell out their elliptic curve")
	}
	id := r.oid()
	if !r.ok() {
		return nil, errBadKey
	}
	curve := CurveByOID(id)
	if curve == nil {
		return nil, unsupported("the elliptic curve %s", describeOID(id))
	}
	if x, y := elliptic.UnmarshalCompressed(curve.Curve(), k.Bits); x != nil {
		return curve.Point(x, y)
	}
	return ecdsa.ParseUncompressedPublicKey(curve.Curve(), k.Bits)
}

// A NamedCurve is one of the elliptic curves that Go has.
type NamedCurve struct {
	OID   string
	Curve func() elliptic.Curve
	Seed  string // in hexadecimal, from FIPS 186
}

// Curves lists the curves, the commonest first.
var Curves = []NamedCurve{
	{"1.2.840.10045.3.1.7", elliptic.P256, "c49d360886e704936a6678e1139d26b7819f7e90"},
	{"1.3.132.0.34", elliptic.P384, "a335926aa319a27a1d00896a6773a4827acdac73"},
	{"1.3.132.0.35", elliptic.P521, "d09e8800291cb85396cc6717393284aaa0da64ba"},
	{"1.3.132.0.33", elliptic.P224, "bd71344799d5c7fcdc45b59fa3b9ab8f6a948bc5"},
}

// FindCurve returns the first curve that matches, or nil.
func FindCurve(matches func(*NamedCurve) bool) *NamedCurve {
	for i := range Curves {
		if matches(&Curves[i]) {
			return &Curves[i]
		}
	}
	return nil
}

// CurveByOID returns the curve with an identifier or a name, or nil.
func CurveByOID(id string) *NamedCurve {
	id = cmp.Or(OIDOfName(id), id)
	return FindCurve(func(c *NamedCurve) bool { return c.OID == id })
}

// Bytes returns the size of a coordinate or a private key.
func (c *NamedCurve) Bytes() int { return (c.Curve().Params().BitSize + 7) / 8 }

// Point returns the public key with two coordinates.
func (c *NamedCurve) Point(x, y *big.Int) (*ecdsa.PublicKey, error) {
	const uncompressed = 4
	size := c.Bytes()
	if max(x.BitLen(), y.BitLen()) > 8*size {
		return nil, errBadKey
	}
	encoded := make([]byte, 1+2*size)
	encoded[0] = uncompressed
	x.FillBytes(encoded[1 : 1+size])
	y.FillBytes(encoded[1+size:])
	return ecdsa.ParseUncompressedPublicKey(c.Curve(), encoded)
}
