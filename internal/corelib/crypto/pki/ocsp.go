package pki

import (
	"bytes"
	"crypto"
	"slices"
	"time"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// An OCSPQuery asks whether a certificate is revoked.
type OCSPQuery struct {
	Subject, Issuer *Certificate
}

// id returns the fields of a CertID after its algorithm, which is SHA-1 since responders know no other.
func (q OCSPQuery) id() []byte {
	return slices.Concat(
		wrap(asn1.OCTET_STRING, digest(crypto.SHA1, q.Subject.Issuer.Raw)),
		wrap(asn1.OCTET_STRING, digest(crypto.SHA1, q.Issuer.Key.Bits)),
		q.Subject.Serial)
}

// Request returns the message to send, which has no nonce.
func (q OCSPQuery) Request() []byte {
	message := wrap(asn1.SEQUENCE, wrap(asn1.SEQUENCE, encodeOID(oidSHA1), wrap(asn1.NULL)), q.id())
	for range 4 { // a request, in a list, in what could be signed, in an envelope
		message = wrap(asn1.SEQUENCE, message)
	}
	return message
}

// An OCSPAnswer is NoProblem, Revoked, or a Code that says why it is not known which.
type OCSPAnswer struct {
	Code Code
	// KeepUntil is zero unless the response is fit to be used again.
	KeepUntil time.Time
}

type ocspResponse struct {
	Signed
	responder element
	statuses  *reader
	enclosed  []*Certificate
}

func parseOCSP(data []byte) (response ocspResponse, ok bool) {
	const oidBasicResponse, successful = "1.3.6.1.5.5.7.48.1.1", 0
	r := newReader(data).sequence()
	r.require(r.count(asn1.ENUM) == successful)
	typed := r.enter(constructed(0)).sequence()
	r.require(typed.oid() == oidBasicResponse)
	var fields, rest *reader
	response.Signed, fields, rest = typed.enter(asn1.OCTET_STRING).signed()
	if rest.more() {
		response.enclosed = rest.enter(constructed(0)).sequence().certificates()
	}
	fields.optional(constructed(0)) // the version
	response.responder = fields.next()
	fields.time()
	response.statuses = fields.sequence()
	return response, r.ok()
}

// names reports whether a certificate is that of the responder.
func (o *ocspResponse) names(c *Certificate) bool {
	r := newReader(o.responder.body)
	if o.responder.tag == constructed(1) {
		return r.name().equals(c.Subject) && r.ok()
	}
	return bytes.Equal(r.take(asn1.OCTET_STRING).body, digest(crypto.SHA1, c.Key.Bits))
}

// isAuthentic reports whether one of the authorities signed the response, or a responder that the issuer appointed.
func (o *ocspResponse) isAuthentic(issuer *Certificate, authorities []*Certificate, trust Trust) bool {
	const oidSigningOCSP = "1.3.6.1.5.5.7.3.9"
	if i := slices.IndexFunc(authorities, o.names); i >= 0 {
		return o.verify(authorities[i].Key) == nil
	}
	i := slices.IndexFunc(o.enclosed, o.names)
	if i < 0 || o.verify(o.enclosed[i].Key) != nil {
		return false
	}
	chain := trust.Verify(o.enclosed[i], slices.Concat(authorities, o.enclosed))
	appointer := chain.IssuerAt(0)
	return chain.Problems == nil && slices.Contains(o.enclosed[i].purposes, oidSigningOCSP) &&
		appointer.Subject.equals(issuer.Subject) && bytes.Equal(appointer.Key.Bits, issuer.Key.Bits)
}

// Judge reads a response. The authorities are the certificates above the leaf of the subject's chain.
func (q OCSPQuery) Judge(data []byte, authorities, roots []*Certificate, now time.Time) OCSPAnswer {
	response, ok := parseOCSP(data)
	if ok && response.isAuthentic(q.Issuer, authorities, Trust{Roots: roots, At: now}) {
		for wanted := q.id(); response.statuses.more(); {
			fields := response.statuses.sequence()
			if id := fields.sequence(); id.algorithm().OID == oidSHA1 && bytes.Equal(id.rest, wanted) {
				return fields.ocspAnswer(now)
			}
		}
	}
	return OCSPAnswer{Code: RevocationUnknown}
}

func (r *reader) ocspAnswer(now time.Time) OCSPAnswer {
	// The CA/Browser Forum has responders renew an answer within this time.
	const maxAge = 4 * 24 * time.Hour
	status, thisUpdate := r.next().tag, r.time()
	var nextUpdate Time
	if r.at(constructed(0)) {
		nextUpdate = r.enter(constructed(0)).time()
	}
	current := nextUpdate.Valid && nextUpdate.Value.After(now)
	var answer OCSPAnswer
	switch {
	case r.ok() && status == constructed(1):
		answer.Code = Revoked // even if the response is stale
	case r.ok() && nextUpdate.Text != "" && !current:
		answer.Code = crlExpired
	case !r.ok() || status != primitive(0):
		return OCSPAnswer{Code: RevocationUnknown}
	}
	if current && now.Sub(thisUpdate.Value) < maxAge {
		answer.KeepUntil = nextUpdate.Value
	}
	return answer
}
