package pki

import (
	"errors"
	"strings"

	"golang.org/x/crypto/cryptobyte/asn1"
)

const (
	oidPKCS7      = "1.2.840.113549.1.7."
	oidData       = oidPKCS7 + "1"
	oidSignedData = oidPKCS7 + "2"
)

// A Bundle is a PKCS#7 message, seen as a carrier of certificates.
type Bundle struct {
	// IsSigned is false for the other kinds of message, which carry none.
	IsSigned     bool
	Certificates []*Certificate
}

// ParseBundle reads the message at the start of data.
func ParseBundle(data []byte) (*Bundle, error) {
	r := newReader(data).sequence()
	kind := r.oid()
	r.require(strings.HasPrefix(kind, oidPKCS7))
	b := &Bundle{IsSigned: kind == oidSignedData}
	if b.IsSigned {
		fields := r.enter(constructed(0)).sequence()
		fields.take(asn1.INTEGER)  // the version
		fields.take(asn1.SET)      // hash algorithms
		fields.take(asn1.SEQUENCE) // the content
		b.Certificates = r.over(fields.optional(constructed(0)).body).certificates()
		fields.optional(constructed(1)) // revocation lists
		fields.take(asn1.SET)           // signers
	}
	if !r.ok() {
		return nil, errors.New("the data is not a PKCS#7 message")
	}
	return b, nil
}

// Encode returns a signed message with no content and no signers.
func (b *Bundle) Encode() []byte {
	var certificates [][]byte
	for _, c := range b.Certificates {
		certificates = append(certificates, c.Raw)
	}
	return wrap(asn1.SEQUENCE, encodeOID(oidSignedData), wrap(constructed(0), wrap(asn1.SEQUENCE,
		wrap(asn1.INTEGER, []byte{1}), wrap(asn1.SET), wrap(asn1.SEQUENCE, encodeOID(oidData)),
		wrap(constructed(0), certificates...), wrap(asn1.SET))))
}
