package pki

import (
	"errors"
	"slices"
	"time"
)

// Trust is what a chain is held against.
type Trust struct {
	// Roots count only if they are self-signed. The others among them can still link to one that is.
	Roots []*Certificate
	At    time.Time

	CRLs []*CRL
	// RevocationDepth is how many certificates, from the leaf up, need a revocation list.
	RevocationDepth int
}

// A Chain leads from a leaf towards a root, as far as that is possible.
type Chain struct {
	Certificates []*Certificate
	// Problems is in OpenSSL's order: one with the way to a root comes first.
	Problems []Problem
	// Unsupported is set if a signature could not be checked. That is also among the problems.
	Unsupported error

	trust *Trust
}

// maxChain is the length at which OpenSSL gives up.
const maxChain = 102

// Verify builds the chain of a leaf, with the help of some certificates that are not trusted, and finds all its problems.
func (t *Trust) Verify(leaf *Certificate, helpers []*Certificate) *Chain {
	c := &Chain{Certificates: []*Certificate{leaf}, trust: t}
	c.report(c.build(helpers), c.top())
	c.checkRoles()
	for depth := range min(t.RevocationDepth, len(c.Certificates)) {
		c.checkRevocation(depth)
	}
	c.checkSignatures()
	c.checkNames()
	return c
}

func (c *Chain) top() int { return len(c.Certificates) - 1 }

// IssuerAt returns the certificate above the one at a depth, or for the last that itself.
func (c *Chain) IssuerAt(depth int) *Certificate { return c.Certificates[min(depth+1, c.top())] }

func (c *Chain) report(code Code, depth int) {
	if code != NoProblem {
		c.Problems = append(c.Problems, Problem{code, depth})
	}
}

// build prefers a trusted issuer at each step, and never goes back.
func (c *Chain) build(helpers []*Certificate) Code {
	for len(c.Certificates) < maxChain {
		last := c.Certificates[c.top()]
		if last.selfSigned() {
			return c.judgeRoot(last)
		}
		issuer := c.findIssuer(last, c.trust.Roots)
		if issuer == nil {
			issuer = c.findIssuer(last, helpers)
		}
		if issuer == nil {
			return noIssuer
		}
		c.Certificates = append(c.Certificates, issuer)
	}
	return chainTooLong
}

func (c *Chain) judgeRoot(root *Certificate) Code {
	switch {
	case slices.ContainsFunc(c.trust.Roots, root.equals):
		return NoProblem
	case c.top() == 0:
		return selfSignedLeaf
	}
	return untrustedRoot
}

// findIssuer returns the first candidate that is in date, or else the last to expire.
func (c *Chain) findIssuer(subject *Certificate, candidates []*Certificate) (best *Certificate) {
	for _, candidate := range candidates {
		if !subject.issuedBy(candidate) || slices.ContainsFunc(c.Certificates, candidate.equals) {
			continue
		}
		if early, late := candidate.datesAt(c.trust.At); early == NoProblem && late == NoProblem {
			return candidate
		}
		if best == nil || candidate.NotAfter.Value.After(best.NotAfter.Value) {
			best = candidate
		}
	}
	return best
}

func (c *Certificate) datesAt(now time.Time) (early, late Code) {
	return c.NotBefore.mustBePast(now, notYetValid, badNotBefore), c.NotAfter.mustBeAhead(now, expired, badNotAfter)
}

func (t Time) mustBePast(now time.Time, ifNot, ifMalformed Code) Code {
	return t.judge(!t.Value.After(now), ifNot, ifMalformed)
}

func (t Time) mustBeAhead(now time.Time, ifNot, ifMalformed Code) Code {
	return t.judge(t.Value.After(now), ifNot, ifMalformed)
}

func (t Time) judge(holds bool, ifNot, ifMalformed Code) Code {
	switch {
	case !t.Valid:
		return ifMalformed
	case !holds:
		return ifNot
	}
	return NoProblem
}

// checkRoles checks that each issuer is an authority with the right to those below it.
func (c *Chain) checkRoles() {
	authoritiesBelow := 0
	for depth, cert := range c.Certificates {
		if cert.unknownCritical {
			c.report(unknownCritical, depth)
		}
		if depth == 0 {
			continue
		}
		if !cert.allows(usageCertificates) || !cert.claimsAuthority() && (depth < c.top() || !cert.isOldAuthority()) {
			c.report(notAnAuthority, depth)
		}
		if cert.basic != nil && cert.basic.pathLength >= 0 && authoritiesBelow > cert.basic.pathLength {
			c.report(pathTooLong, depth)
		}
		if !cert.selfIssued() {
			authoritiesBelow++
		}
	}
}

// isOldAuthority reports whether a certificate with no basic constraints can end a chain.
func (c *Certificate) isOldAuthority() bool {
	const netscapeAuthorities = 1<<5 | 1<<6 | 1<<7
	return c.basic == nil && (c.Version == 0 && c.selfSigned() || c.usage != 0 || c.netscapeType&netscapeAuthorities != 0)
}

// checkSignatures goes down from the top, and checks dates on the way. An authority whose issuer is missing has neither checked.
func (c *Chain) checkSignatures() {
	for depth, cert := range slices.Backward(c.Certificates) {
		switch {
		case depth < c.top() || cert.selfSigned():
			c.checkSignature(depth)
		case depth == 0:
			c.report(unverifiableLeaf, depth)
		default:
			continue
		}
		early, late := cert.datesAt(c.trust.At)
		c.report(early, depth)
		c.report(late, depth)
	}
}

func (c *Chain) checkSignature(depth int) {
	cert, issuer := c.Certificates[depth], c.IssuerAt(depth)
	if !issuer.allows(usageCertificates) && (cert != issuer || cert.claimsAuthority()) {
		c.report(cannotSignCertificate, min(depth+1, c.top()))
	}
	err := cert.checkSignature(issuer)
	if err != nil {
		c.report(badSignature, depth)
	}
	if errors.Is(err, errors.ErrUnsupported) && cert != issuer {
		c.Unsupported = err
	}
}
