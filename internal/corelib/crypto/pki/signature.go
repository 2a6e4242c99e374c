package pki

import (
	"bytes"
	"crypto"
	"crypto/dsa" //nolint:staticcheck // .NET still has DSA
	"crypto/ecdsa"
	"crypto/ed25519"
	_ "crypto/md5" // these register the hashes
	"crypto/rsa"
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"errors"
	"math/big"
	"slices"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// ErrBadSignature says that a key did not make a signature.
var ErrBadSignature = errors.New("the signature is wrong")

// A scheme is a signature algorithm, or with no keyOID a hash.
type scheme struct {
	oid, keyOID string
	hash        crypto.Hash
}

const oidSHA1 = "1.3.14.3.2.26"

var schemes = []scheme{
	{"1.2.840.113549.1.1.11", oidRSA, crypto.SHA256},
	{"1.2.840.113549.1.1.12", oidRSA, crypto.SHA384},
	{"1.2.840.113549.1.1.13", oidRSA, crypto.SHA512},
	{"1.2.840.113549.1.1.14", oidRSA, crypto.SHA224},
	{"1.2.840.113549.1.1.5", oidRSA, crypto.SHA1},
	{"1.3.14.3.2.29", oidRSA, crypto.SHA1},
	{"1.2.840.113549.1.1.4", oidRSA, crypto.MD5},
	{"1.2.840.113549.1.1.3", oidRSA, 0}, // MD4 and MD2 are never right
	{"1.2.840.113549.1.1.2", oidRSA, 0},
	{"2.16.840.1.101.3.4.3.14", oidRSA, crypto.SHA3_256},
	{"2.16.840.1.101.3.4.3.15", oidRSA, crypto.SHA3_384},
	{"2.16.840.1.101.3.4.3.16", oidRSA, crypto.SHA3_512},
	{oidPSS, oidRSA, 0},
	{oidPSS, oidPSS, 0},
	{"1.2.840.10045.4.1", oidEC, crypto.SHA1},
	{"1.2.840.10045.4.3.1", oidEC, crypto.SHA224},
	{"1.2.840.10045.4.3.2", oidEC, crypto.SHA256},
	{"1.2.840.10045.4.3.3", oidEC, crypto.SHA384},
	{"1.2.840.10045.4.3.4", oidEC, crypto.SHA512},
	{"2.16.840.1.101.3.4.3.10", oidEC, crypto.SHA3_256},
	{"2.16.840.1.101.3.4.3.11", oidEC, crypto.SHA3_384},
	{"2.16.840.1.101.3.4.3.12", oidEC, crypto.SHA3_512},
	{"1.2.840.10040.4.3", oidDSA, crypto.SHA1},
	{"2.16.840.1.101.3.4.3.1", oidDSA, crypto.SHA224},
	{"2.16.840.1.101.3.4.3.2", oidDSA, crypto.SHA256},
	{oidEd25519, oidEd25519, 0},
	{"1.3.101.113", "1.3.101.113", 0},
	{oidSHA1, "", crypto.SHA1},
	{"2.16.840.1.101.3.4.2.1", "", crypto.SHA256},
	{"2.16.840.1.101.3.4.2.2", "", crypto.SHA384},
	{"2.16.840.1.101.3.4.2.3", "", crypto.SHA512},
	{"2.16.840.1.101.3.4.2.4", "", crypto.SHA224},
}

func findScheme(oid, keyOID string) (scheme, bool) {
	i := slices.IndexFunc(schemes, func(s scheme) bool { return s.oid == oid && s.keyOID == keyOID })
	if i < 0 {
		return scheme{}, false
	}
	return schemes[i], true
}

func digest(hash crypto.Hash, data []byte) []byte {
	h := hash.New()
	h.Write(data)
	return h.Sum(nil)
}

// Signed is the envelope of a certificate, a revocation list or an OCSP response.
type Signed struct {
	Raw       []byte
	Algorithm Algorithm

	message, signature []byte
	// inconsistent says that the message names another algorithm, or that the signature is not whole bytes.
	inconsistent bool
}

// signed returns an envelope, and readers of its message and of what follows its signature.
func (r *reader) signed() (s Signed, message, rest *reader) {
	whole := r.take(asn1.SEQUENCE)
	rest = r.over(whole.body)
	inner := rest.take(asn1.SEQUENCE)
	algorithm := rest.algorithm()
	signature, unused := rest.bits()
	s = Signed{whole.raw, algorithm, inner.raw, signature, unused != 0}
	return s, r.over(inner.body), rest
}

// Footprint estimates the size in memory, with all that is parsed.
func (s *Signed) Footprint() int { return 3 * len(s.Raw) }

// restate takes note of the algorithm that the message itself names.
func (s *Signed) restate(a Algorithm) {
	s.inconsistent = s.inconsistent || a.OID != s.Algorithm.OID || !bytes.Equal(a.Parameters, s.Algorithm.Parameters)
}

func (s *Signed) suits(signer KeyInfo) bool {
	_, ok := findScheme(s.Algorithm.OID, signer.Algorithm.OID)
	return ok
}

// verify returns nil, ErrBadSignature, or an error that names what is unsupported.
func (s *Signed) verify(signer KeyInfo) error {
	scheme, ok := findScheme(s.Algorithm.OID, signer.Algorithm.OID)
	if !ok || s.inconsistent {
		return ErrBadSignature
	}
	key, err := signer.Key()
	if errors.Is(err, errors.ErrUnsupported) {
		return err
	} else if err != nil {
		return ErrBadSignature
	}
	var pss *rsa.PSSOptions
	if scheme.oid == oidPSS {
		pss, err = parsePSS(s.Algorithm.Parameters)
		if err != nil {
			return err
		}
		scheme.hash = pss.Hash
	}
	switch key := key.(type) {
	case ed25519.PublicKey:
		ok = ed25519.Verify(key, s.message, s.signature)
	case *ecdsa.PublicKey:
		ok = ecdsa.VerifyASN1(key, digest(scheme.hash, s.message), s.signature)
	case *dsa.PublicKey:
		ok = VerifyDSA(key, digest(scheme.hash, s.message), s.signature)
	case *rsa.PublicKey:
		if scheme.hash != 0 {
			return VerifyRSA(key, scheme.hash, pss, digest(scheme.hash, s.message), s.signature)
		}
		ok = false
	}
	if !ok {
		return ErrBadSignature
	}
	return nil
}

func parsePSS(parameters []byte) (*rsa.PSSOptions, error) {
	const oidMGF1 = "1.2.840.113549.1.1.8"
	r := newReader(parameters).sequence()
	hashOID, maskHashOID, saltLength := oidSHA1, oidSHA1, 20
	if r.at(constructed(0)) {
		hashOID = r.enter(constructed(0)).algorithm().OID
	}
	if r.at(constructed(1)) {
		mask := r.enter(constructed(1)).algorithm()
		r.require(mask.OID == oidMGF1)
		maskHashOID = r.over(mask.Parameters).algorithm().OID
	}
	if r.at(constructed(2)) {
		saltLength = r.enter(constructed(2)).count(asn1.INTEGER)
	}
	r.require(!r.more() || r.enter(constructed(3)).count(asn1.INTEGER) == 1)
	hash, ok := findScheme(hashOID, "")
	if !ok || !r.ok() {
		return nil, ErrBadSignature
	}
	if maskHashOID != hashOID {
		return nil, unsupported("RSA-PSS with a second hash for its mask")
	}
	return &rsa.PSSOptions{Hash: hash.hash, SaltLength: saltLength}, nil
}

// VerifyRSA checks a signature, which has PKCS#1 padding if pss is nil.
func VerifyRSA(key *rsa.PublicKey, hash crypto.Hash, pss *rsa.PSSOptions, hashed, signature []byte) error {
	var err error
	switch {
	case len(hashed) != hash.Size():
		return ErrBadSignature
	case pss != nil:
		err = rsa.VerifyPSS(key, hash, hashed, signature, pss)
	default:
		err = rsa.VerifyPKCS1v15(key, hash, hashed, signature)
	}
	if errors.Is(err, rsa.ErrVerification) {
		return ErrBadSignature
	}
	return RSAError(err)
}

// RSAError tells a wrong message from a key that crypto/rsa declines to use, as it does small ones by default.
func RSAError(err error) error {
	if err == nil || errors.Is(err, rsa.ErrMessageTooLong) || errors.Is(err, rsa.ErrDecryption) {
		return err
	}
	return unsupported("this RSA key: %v", err)
}

// DSADigest returns the part of a hash that DSA signs.
func DSADigest(key *dsa.PublicKey, hashed []byte) []byte {
	return hashed[:min(len(hashed), key.Q.BitLen()/8)]
}

// VerifyDSA checks a signature in DER.
func VerifyDSA(key *dsa.PublicKey, hashed, signature []byte) bool {
	const maxModulusBits, maxOrderBits = 10000, 256
	fields := newReader(signature).sequence()
	r, s := fields.magnitude(), fields.magnitude()
	return bytes.Equal(signature, EncodeDSASignature(r, s)) && key.P.BitLen() <= maxModulusBits && key.Q.BitLen() <= maxOrderBits &&
		dsa.Verify(key, DSADigest(key, hashed), r, s)
}

// EncodeDSASignature returns a signature in DER.
func EncodeDSASignature(r, s *big.Int) []byte {
	integer := func(n *big.Int) []byte { return wrap(asn1.INTEGER, n.FillBytes(make([]byte, n.BitLen()/8+1))) }
	return wrap(asn1.SEQUENCE, integer(r), integer(s))
}
