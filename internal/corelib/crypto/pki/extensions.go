package pki

import (
	"bytes"
	"slices"

	"golang.org/x/crypto/cryptobyte/asn1"
)

const (
	oidSubjectKeyID       = "2.5.29.14"
	oidKeyUsage           = "2.5.29.15"
	oidSubjectAltName     = "2.5.29.17"
	oidIssuerAltName      = "2.5.29.18"
	oidBasicConstraints   = "2.5.29.19"
	oidNameConstraints    = "2.5.29.30"
	oidDistributionPoints = "2.5.29.31"
	oidPolicies           = "2.5.29.32"
	oidPolicyMappings     = "2.5.29.33"
	oidAuthorityKeyID     = "2.5.29.35"
	oidPolicyConstraints  = "2.5.29.36"
	oidExtendedKeyUsage   = "2.5.29.37"
	oidInhibitAnyPolicy   = "2.5.29.54"
	oidOCSPNoCheck        = "1.3.6.1.5.5.7.48.1.5"
	oidNetscapeType       = "2.16.840.1.113730.1.1"
)

// understood lists the extensions that may be critical. The class library checks policies and extended usages.
var understood = []string{
	oidKeyUsage, oidSubjectAltName, oidBasicConstraints, oidNameConstraints, oidDistributionPoints, oidPolicies,
	oidPolicyMappings, oidPolicyConstraints, oidExtendedKeyUsage, oidInhibitAnyPolicy, oidOCSPNoCheck, oidNetscapeType,
}

const usageCertificates, usageCRLs = 1 << 5, 1 << 6

// traits is what a certificate's extensions say about its place in a chain.
type traits struct {
	// malformed says that one of these is unreadable or repeated. The certificate then links to no other.
	malformed       bool
	unknownCritical bool

	basic               *basicConstraints
	usage               uint16 // 0 if any
	netscapeType        uint16
	purposes            []string
	keyID               []byte
	authority           authorityID
	altNames            generalNames
	permitted, excluded []subtree
	distributionPoints  []distributionPoint
}

func traitsOf(extensions []*Extension) (t traits) {
	var seen []string
	for _, e := range extensions {
		t.unknownCritical = t.unknownCritical || e.Critical && !slices.Contains(understood, e.OID)
		if r := newReader(e.Value); !t.malformed && t.read(e.OID, r) {
			t.malformed = !r.ok() || slices.Contains(seen, e.OID)
			seen = append(seen, e.OID)
		}
	}
	return t
}

// read takes in an extension, and reports whether it is one of those that matter here.
func (t *traits) read(oid string, r *reader) bool {
	switch oid {
	case oidBasicConstraints:
		t.basic = r.basicConstraints()
	case oidKeyUsage:
		t.usage = r.flags()
		r.require(t.usage != 0)
	case oidNetscapeType:
		t.netscapeType = r.flags()
	case oidExtendedKeyUsage:
		t.purposes = r.oids()
	case oidSubjectKeyID:
		t.keyID = r.take(asn1.OCTET_STRING).body
	case oidAuthorityKeyID:
		t.authority = r.authorityID()
	case oidSubjectAltName:
		t.altNames = r.sequence().generalNames()
	case oidNameConstraints:
		fields := r.sequence()
		t.permitted, t.excluded = fields.subtrees(0), fields.subtrees(1)
		fields.end()
	case oidDistributionPoints:
		t.distributionPoints = r.distributionPoints()
	default:
		return false
	}
	return true
}

func (t *traits) allows(usage uint16) bool { return t.usage == 0 || t.usage&usage != 0 }

func (t *traits) claimsAuthority() bool { return t.basic != nil && t.basic.authority }

func (r *reader) oids() (list []string) {
	for all := r.sequence(); all.more(); {
		list = append(list, all.oid())
	}
	return list
}

type basicConstraints struct {
	authority  bool
	pathLength int // -1 if any
}

func (r *reader) basicConstraints() *basicConstraints {
	fields := r.sequence()
	b := &basicConstraints{fields.flag(asn1.BOOLEAN), -1}
	if fields.more() {
		b.pathLength = fields.count(asn1.INTEGER)
	}
	fields.end()
	return b
}

// An authorityID picks a signer among those with its name. Each part may be missing.
type authorityID struct {
	keyID  []byte
	issuer generalNames // the signer's own issuer
	serial []byte
}

func (r *reader) authorityID() authorityID {
	fields := r.sequence()
	defer fields.end()
	return authorityID{
		fields.optional(primitive(0)).body, r.over(fields.optional(constructed(1)).body).generalNames(), fields.optional(primitive(2)).body,
	}
}

func (a authorityID) fits(signer *Certificate) bool {
	issuers := a.issuer.values(directoryName)
	return (a.keyID == nil || signer.keyID == nil || bytes.Equal(a.keyID, signer.keyID)) &&
		(a.serial == nil || bytes.Equal(wrap(asn1.INTEGER, a.serial), signer.Serial)) &&
		(issuers == nil || issuers[0] == signer.Issuer.canonical)
}

// A distributionPoint says where a revocation list is, or which certificates one covers.
type distributionPoint struct {
	names       generalNames
	someReasons bool
	issuer      generalNames
}

func (r *reader) distributionPoints() (list []distributionPoint) {
	for all := r.sequence(); all.more(); {
		fields := all.sequence()
		point := distributionPoint{
			fields.pointName(), fields.optional(primitive(1)).raw != nil, r.over(fields.optional(constructed(2)).body).generalNames(),
		}
		fields.end()
		r.require(point.names != nil || point.issuer != nil)
		list = append(list, point)
	}
	return list
}

// pointName gives a name that is relative to the issuer as one of no kind, which matches only its like.
func (r *reader) pointName() generalNames {
	if !r.at(constructed(0)) {
		return nil
	}
	choice := r.enter(constructed(0))
	if choice.at(constructed(1)) {
		return generalNames{{kind: registeredName + 1, value: string(choice.next().body)}}
	}
	return choice.enter(constructed(0)).generalNames()
}
