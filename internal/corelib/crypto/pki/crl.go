package pki

import (
	"errors"
	"slices"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// A CRL is a certificate revocation list.
type CRL struct {
	Signed
	// NextUpdate has no Text if the list names none.
	NextUpdate Time

	issuer     Name
	thisUpdate Time
	revoked    map[string]bool // by serial number
	authority  authorityID
	scope      crlScope
	// partial says that the list is a delta, is indirect or is only for some reasons. None such is used.
	partial         bool
	unknownCritical bool
}

// crlScope is an issuing distribution point.
type crlScope struct {
	names                                      generalNames
	onlyUsers, onlyAuthorities, onlyAttributes bool
}

// ParseCRL reads the list at the start of data, of which it keeps a copy.
func ParseCRL(data []byte) (*CRL, error) {
	l, r := &CRL{revoked: map[string]bool{}}, newReader(slices.Clone(data[:ElementSize(data)]))
	var fields, rest *reader
	l.Signed, fields, rest = r.signed()
	rest.end()
	fields.optional(asn1.INTEGER) // the version
	l.restate(fields.algorithm())
	l.issuer, l.thisUpdate = fields.name(), fields.time()
	if fields.atTime() {
		l.NextUpdate = fields.time()
	}
	for entries := r.over(fields.optional(asn1.SEQUENCE).body); entries.more(); {
		l.readEntry(entries.sequence())
	}
	if fields.more() {
		for _, e := range fields.enter(constructed(0)).extensions() {
			l.readExtension(e, r.over(e.Value))
		}
	}
	fields.end()
	if !r.ok() {
		return nil, errors.New("the data is not a certificate revocation list")
	}
	return l, nil
}

func (l *CRL) readEntry(fields *reader) {
	const oidReason, oidCertificateIssuer, removeFromCRL = "2.5.29.21", "2.5.29.29", 8
	serial, revoked := fields.take(asn1.INTEGER).raw, true
	fields.time()
	if fields.more() {
		for _, e := range fields.extensions() {
			if e.OID == oidReason {
				revoked = fields.over(e.Value).count(asn1.ENUM) != removeFromCRL
			}
			l.unknownCritical = l.unknownCritical || e.Critical && e.OID != oidCertificateIssuer
		}
	}
	if revoked {
		l.revoked[string(serial)] = true
	}
}

func (l *CRL) readExtension(e *Extension, r *reader) {
	const oidDelta, oidScope = "2.5.29.27", "2.5.29.28"
	switch e.OID {
	case oidAuthorityKeyID:
		l.authority = r.authorityID()
	case oidDelta:
		l.partial = true
	case oidScope:
		fields := r.sequence()
		l.scope = crlScope{names: fields.pointName(), onlyUsers: fields.flag(primitive(1)), onlyAuthorities: fields.flag(primitive(2))}
		someReasons, indirect := fields.optional(primitive(3)).raw != nil, fields.flag(primitive(4))
		l.scope.onlyAttributes = fields.flag(primitive(5))
		l.partial = l.partial || someReasons || indirect
		fields.end()
	default:
		l.unknownCritical = l.unknownCritical || e.Critical
	}
}

// covers reports whether a certificate would be on the list, whatever the reason for revoking it.
func (l *CRL) covers(c *Certificate) bool {
	if l.scope.onlyAttributes || l.scope.onlyUsers && c.claimsAuthority() || l.scope.onlyAuthorities && !c.claimsAuthority() {
		return false
	}
	inScope := func(name generalName) bool { return slices.Contains(l.scope.names.values(name.kind), name.value) }
	for _, point := range c.distributionPoints {
		if point.issuer != nil && !slices.Contains(point.issuer.values(directoryName), l.issuer.canonical) {
			continue
		}
		if l.scope.names == nil || point.names == nil || slices.ContainsFunc(point.names, inScope) {
			return !point.someReasons
		}
	}
	return l.scope.names == nil
}

func (l *CRL) datesIn(t *Trust) (early, late Code) {
	if l.NextUpdate.Text != "" {
		late = l.NextUpdate.mustBeAhead(t.At, crlExpired, badNextUpdate)
	}
	return l.thisUpdate.mustBePast(t.At, crlNotYetValid, badLastUpdate), late
}

// rank is higher for a list that is a better judge of a certificate.
func (l *CRL) rank(c *Certificate, t *Trust) (rank int) {
	early, late := l.datesIn(t)
	for _, virtue := range [...]bool{!l.unknownCritical, l.covers(c), early == NoProblem && late == NoProblem} {
		rank *= 2
		if virtue {
			rank++
		}
	}
	return rank
}

// findCRL returns the best and then newest list from the issuer of the certificate at a depth, or nil.
func (c *Chain) findCRL(depth int) (best *CRL) {
	cert, bestRank := c.Certificates[depth], -1
	for _, l := range c.trust.CRLs {
		if l.partial || !l.issuer.equals(cert.Issuer) || !l.authority.fits(c.IssuerAt(depth)) {
			continue
		}
		if rank := l.rank(cert, c.trust); rank > bestRank || rank == bestRank && l.thisUpdate.Value.After(best.thisUpdate.Value) {
			best, bestRank = l, rank
		}
	}
	return best
}

func (c *Chain) checkRevocation(depth int) {
	cert, issuer, l := c.Certificates[depth], c.IssuerAt(depth), c.findCRL(depth)
	if l == nil {
		c.report(RevocationUnknown, depth)
		return
	}
	if !issuer.allows(usageCRLs) {
		c.report(cannotSignCRL, depth)
	}
	early, late := l.datesIn(c.trust)
	c.report(early, depth)
	c.report(late, depth)
	if l.verify(issuer.Key) != nil {
		c.report(badCRLSignature, depth)
	}
	if l.unknownCritical {
		c.report(unknownCriticalInCRL, depth)
	}
	if l.revoked[string(cert.Serial)] {
		c.report(Revoked, depth)
	}
	if !l.covers(cert) {
		c.report(RevocationUnknown, depth)
	}
}
