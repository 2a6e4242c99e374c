// Package pki reads and checks certificates, revocation lists and OCSP responses
// by the rules of OpenSSL 3, which are what .NET reports on Linux. crypto/x509
// cannot stand in: it refuses certificates that .NET loads, and its verifier
// tells only of a chain's first problem. Signatures are checked by Go's libraries.
package pki

import (
	"crypto/x509"
	"math/big"
	"time"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
)

// An element is one ASN.1 value.
type element struct {
	tag       asn1.Tag
	raw, body []byte
}

// A reader takes elements from the body of another. After a failure it gives
// zero values, so a parser checks only once, at its end.
type reader struct {
	rest   []byte
	failed *bool // shared with the readers inside and around
}

func newReader(data []byte) *reader { return &reader{data, new(bool)} }

// primitive and constructed return context-specific tags.
func primitive(number asn1.Tag) asn1.Tag   { return number.ContextSpecific() }
func constructed(number asn1.Tag) asn1.Tag { return number.ContextSpecific().Constructed() }

// maxIndefinite limits how deeply elements with no stated length nest.
const maxIndefinite = 32

// cut returns the first element of data. It also takes BER's indefinite lengths, which PKCS#7 files use.
func cut(data []byte, depth int) (e element, ok bool) {
	if len(data) >= 2 && data[1] == 0x80 && asn1.Tag(data[0]) == asn1.Tag(data[0]).Constructed() && depth < maxIndefinite {
		for end := 2; ; {
			inner, ok := cut(data[end:], depth+1)
			if !ok || inner.tag == 0 {
				return element{asn1.Tag(data[0]), data[:end+len(inner.raw)], data[2:end]}, ok
			}
			end += len(inner.raw)
		}
	}
	rest := cryptobyte.String(data)
	ok = rest.ReadAnyASN1((*cryptobyte.String)(&e.body), &e.tag)
	e.raw = data[:len(data)-len(rest)]
	return e, ok
}

func (r *reader) ok() bool   { return !*r.failed }
func (r *reader) more() bool { return r.ok() && len(r.rest) > 0 }

func (r *reader) require(condition bool) {
	if !condition {
		*r.failed = true
	}
}

func (r *reader) end() { r.require(len(r.rest) == 0) }

// at reports whether the next element has a tag.
func (r *reader) at(tag asn1.Tag) bool { return r.more() && asn1.Tag(r.rest[0]) == tag }

func (r *reader) next() element {
	e, ok := cut(r.rest, 0)
	r.require(ok)
	if !r.ok() {
		return element{}
	}
	r.rest = r.rest[len(e.raw):]
	return e
}

func (r *reader) take(tag asn1.Tag) element {
	r.require(r.at(tag))
	return r.next()
}

// optional is like take, but gives the zero element if another comes next.
func (r *reader) optional(tag asn1.Tag) element {
	if !r.at(tag) {
		return element{}
	}
	return r.next()
}

// over returns a reader of data whose failures are r's.
func (r *reader) over(data []byte) *reader   { return &reader{data, r.failed} }
func (r *reader) enter(tag asn1.Tag) *reader { return r.over(r.take(tag).body) }
func (r *reader) sequence() *reader          { return r.enter(asn1.SEQUENCE) }

func (r *reader) oid() string { return r.dotted(r.take(asn1.OBJECT_IDENTIFIER).body) }

func (r *reader) dotted(body []byte) string {
	// Printing an arc takes time that grows with the square of its size.
	const maxBytes = 586
	var id x509.OID
	r.require(len(body) <= maxBytes && id.UnmarshalBinary(body) == nil)
	return id.String()
}

// flag reads a boolean that is false by default.
func (r *reader) flag(tag asn1.Tag) bool {
	e := r.optional(tag)
	r.require(e.raw == nil || len(e.body) == 1)
	return len(e.body) == 1 && e.body[0] != 0
}

// magnitude reads an integer as unsigned, since old keys lack the leading zero.
func (r *reader) magnitude() *big.Int { return new(big.Int).SetBytes(r.take(asn1.INTEGER).body) }

// count reads an integer that must not be negative. A huge one is cut down.
func (r *reader) count(tag asn1.Tag) int {
	const huge = 1 << 22
	body := r.take(tag).body
	r.require(len(body) > 0 && body[0] < 0x80)
	n := 0
	for _, b := range body {
		n = min(n<<8|int(b), huge)
	}
	return n
}

// bits reads a bit string, and how many bits of its last byte are not part of it.
func (r *reader) bits() (data []byte, unused int) {
	body := r.take(asn1.BIT_STRING).body
	r.require(len(body) > 0 && body[0] < 8)
	if !r.ok() {
		return nil, 0
	}
	return body[1:], int(body[0])
}

// flags reads named bits. The one numbered 0 is the lowest of the result.
func (r *reader) flags() (set uint16) {
	bits, unused := r.bits()
	for i := range min(8*len(bits)-unused, 16) {
		set |= uint16(bits[i/8]>>(7-i%8)&1) << i
	}
	return set
}

// A Time is a date as it is written, and its value unless the form is not that of RFC 5280.
type Time struct {
	Text  string
	Value time.Time
	Valid bool
}

func (r *reader) atTime() bool { return r.at(asn1.UTCTime) || r.at(asn1.GeneralizedTime) }

func (r *reader) time() Time {
	const layout = "20060102150405Z"
	r.require(r.atTime())
	e := r.next()
	text, century := string(e.body), ""
	if e.tag == asn1.UTCTime {
		century = "19"
		if text < "50" {
			century = "20"
		}
	}
	value, err := time.Parse(layout, century+text)
	return Time{text, value, err == nil && len(century+text) == len(layout)}
}

// An Algorithm is an AlgorithmIdentifier. Parameters is nil if there are none.
type Algorithm struct {
	OID        string
	Parameters []byte
}

func (r *reader) algorithm() Algorithm {
	fields := r.sequence()
	a := Algorithm{OID: fields.oid()}
	if fields.more() {
		a.Parameters = fields.next().raw
	}
	fields.end()
	return a
}

// wrap encodes an element whose body is the parts.
func wrap(tag asn1.Tag, parts ...[]byte) []byte {
	var b cryptobyte.Builder
	b.AddASN1(tag, func(b *cryptobyte.Builder) {
		for _, part := range parts {
			b.AddBytes(part)
		}
	})
	return b.BytesOrPanic()
}

// encodeOID encodes one of this package's constants.
func encodeOID(dotted string) []byte {
	id, _ := x509.ParseOID(dotted)
	body, _ := id.MarshalBinary()
	return wrap(asn1.OBJECT_IDENTIFIER, body)
}

// ElementSize returns the size of the ASN.1 value at the start of data, or 0 if there is none.
func ElementSize(data []byte) int { return len(newReader(data).next().raw) }
