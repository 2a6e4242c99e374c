package pki

import (
	"bytes"
	"crypto"
	"errors"
	"slices"
	"sync/atomic"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// A Certificate is an X.509 certificate. Threads can share one.
type Certificate struct {
	Signed
	Version             int    // 0 for version 1
	Serial              []byte // with its tag and length
	Issuer, Subject     Name
	NotBefore, NotAfter Time
	Key                 KeyInfo
	Extensions          []*Extension
	// Staple is the OCSP response that a server sent with it.
	Staple []byte

	traits
	// signer is a key that is known to have signed it. The class library verifies a chain several times.
	signer atomic.Pointer[[]byte]
}

// An Extension belongs to a certificate or a revocation list.
type Extension struct {
	OID      string
	Critical bool
	Value    []byte
}

// ParseCertificate reads the certificate at the start of data, of which it keeps a copy.
func ParseCertificate(data []byte) (*Certificate, error) {
	c, r := new(Certificate), newReader(slices.Clone(data[:ElementSize(data)]))
	var fields, rest *reader
	c.Signed, fields, rest = r.signed()
	rest.end()
	if fields.at(constructed(0)) {
		c.Version = fields.enter(constructed(0)).count(asn1.INTEGER)
	}
	c.Serial = fields.take(asn1.INTEGER).raw
	c.restate(fields.algorithm())
	c.Issuer = fields.name()
	validity := fields.sequence()
	c.NotBefore, c.NotAfter = validity.time(), validity.time()
	validity.end()
	c.Subject, c.Key = fields.name(), fields.keyInfo()
	fields.optional(primitive(1)) // the unique identifiers
	fields.optional(primitive(2))
	if fields.at(constructed(3)) {
		c.Extensions = fields.enter(constructed(3)).extensions()
	}
	fields.end()
	if !r.ok() {
		return nil, errors.New("the data is not a certificate")
	}
	c.traits = traitsOf(c.Extensions)
	return c, nil
}

func (r *reader) extensions() (list []*Extension) {
	for all := r.sequence(); all.more(); {
		fields := all.sequence()
		list = append(list, &Extension{fields.oid(), fields.flag(asn1.BOOLEAN), fields.take(asn1.OCTET_STRING).body})
		fields.end()
	}
	return list
}

// certificates reads all that is left.
func (r *reader) certificates() (list []*Certificate) {
	for r.more() {
		c, err := ParseCertificate(r.next().raw)
		r.require(err == nil)
		list = append(list, c)
	}
	return list
}

// Extension returns the first extension of a type, or nil.
func (c *Certificate) Extension(oid string) *Extension {
	for _, e := range c.Extensions {
		if e.OID == oid {
			return e
		}
	}
	return nil
}

// Thumbprint returns the SHA-1 hash.
func (c *Certificate) Thumbprint() []byte { return digest(crypto.SHA1, c.Raw) }

func (c *Certificate) equals(other *Certificate) bool { return bytes.Equal(c.Raw, other.Raw) }

func (c *Certificate) selfIssued() bool { return c.Subject.equals(c.Issuer) }

// issuedBy reports whether names, identifiers and algorithms fit. It checks no signature.
func (c *Certificate) issuedBy(issuer *Certificate) bool {
	return c.Issuer.equals(issuer.Subject) && !c.malformed && !issuer.malformed && c.authority.fits(issuer) && c.suits(issuer.Key)
}

func (c *Certificate) selfSigned() bool { return c.issuedBy(c) }

func (c *Certificate) checkSignature(issuer *Certificate) error {
	if known := c.signer.Load(); known != nil && bytes.Equal(*known, issuer.Key.Raw) {
		return nil
	}
	err := c.verify(issuer.Key)
	if err == nil {
		c.signer.Store(new(issuer.Key.Raw))
	}
	return err
}
