package pki

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/crypto/cryptobyte/asn1"
)

var (
	usageNames = []string{
		"Digital Signature", "Non Repudiation", "Key Encipherment", "Data Encipherment", "Key Agreement",
		"Certificate Sign", "CRL Sign", "Encipher Only", "Decipher Only",
	}
	netscapeTypeNames = []string{"SSL Client", "SSL Server", "S/MIME", "Object Signing", "Unused", "SSL CA", "S/MIME CA", "Object Signing CA"}
)

// Format returns an extension as OpenSSL prints it, if it is a sound one of the usual kinds.
// Programs parse these texts, above all that of alternative names.
func (e *Extension) Format() (text string, ok bool) {
	const oidAuthorityAccess, oidNetscapeComment = "1.3.6.1.5.5.7.1.1", "2.16.840.1.113730.1.13"
	r := newReader(e.Value)
	var parts []string
	separator := ", "
	switch e.OID {
	case oidSubjectAltName, oidIssuerAltName:
		parts = r.sequence().generalNames().texts()
	case oidKeyUsage:
		parts = flagNames(r.flags(), usageNames)
	case oidNetscapeType:
		parts = flagNames(r.flags(), netscapeTypeNames)
	case oidExtendedKeyUsage:
		for _, purpose := range r.oids() {
			parts = append(parts, describeOID(purpose))
		}
	case oidBasicConstraints:
		parts = r.basicConstraints().texts()
	case oidSubjectKeyID:
		parts = []string{pairs(r.take(asn1.OCTET_STRING).body)}
	case oidNetscapeComment:
		parts = []string{string(r.take(asn1.IA5String).body)}
	case oidAuthorityKeyID:
		parts, separator = r.authorityID().texts(), "\n"
	case oidAuthorityAccess:
		separator = "\n"
		for all := r.sequence(); all.more(); {
			fields := all.sequence()
			parts = append(parts, describeOID(fields.oid())+" - "+fields.generalName().String())
		}
	case oidDistributionPoints:
		separator = "\n"
		for _, point := range r.distributionPoints() {
			r.require(!point.someReasons && point.issuer == nil)
			parts = append(parts, "Full Name:\n  "+strings.Join(point.names.texts(), "\n  "))
		}
	case oidPolicies:
		parts, separator = r.policyTexts(), "\n"
	}
	return strings.Join(parts, separator), r.ok() && parts != nil
}

func flagNames(set uint16, names []string) (list []string) {
	for i, name := range names {
		if set>>i&1 != 0 {
			list = append(list, name)
		}
	}
	return list
}

func pairs(data []byte) string { return strings.ReplaceAll(fmt.Sprintf("% X", data), " ", ":") }

func (b *basicConstraints) texts() []string {
	list := []string{strings.ToUpper(fmt.Sprint("CA:", b.authority))}
	if b.pathLength >= 0 {
		list = append(list, fmt.Sprint("pathlen:", b.pathLength))
	}
	return list
}

func (a authorityID) texts() (list []string) {
	if a.issuer == nil && a.serial == nil {
		return []string{pairs(a.keyID)}
	}
	if a.keyID != nil {
		list = append(list, "keyid:"+pairs(a.keyID))
	}
	list = append(list, a.issuer.texts()...)
	if serial := a.serial; serial != nil {
		if len(serial) > 1 && serial[0] == 0 {
			serial = serial[1:]
		}
		list = append(list, "serial:"+pairs(serial))
	}
	return list
}

// policyTexts fails on the rare notice that refers to a list of others.
func (r *reader) policyTexts() (list []string) {
	const oidPracticeStatement = "1.3.6.1.5.5.7.2.1"
	for all := r.sequence(); all.more(); {
		policy := all.sequence()
		list = append(list, "Policy: "+describeOID(policy.oid()))
		for qualifiers := r.over(policy.optional(asn1.SEQUENCE).body); qualifiers.more(); {
			qualifier := qualifiers.sequence()
			if qualifier.oid() == oidPracticeStatement {
				list = append(list, "  CPS: "+string(qualifier.take(asn1.IA5String).body))
				continue
			}
			notice, isText := qualifier.sequence().next().text()
			r.require(isText)
			list = append(list, "  User Notice:", "    Explicit Text: "+notice)
		}
	}
	return list
}

func (names generalNames) texts() (list []string) {
	for _, name := range names {
		list = append(list, name.String())
	}
	return list
}

func (n generalName) String() string {
	switch n.kind {
	case emailName:
		return "email:" + n.value
	case dnsName:
		return "DNS:" + n.value
	case uriName:
		return "URI:" + n.value
	case addressName:
		return "IP Address:" + addressText([]byte(n.value))
	case registeredName:
		return "Registered ID:" + describeOID(n.value)
	case directoryName:
		text := "DirName:"
		for _, a := range n.directory.attributes {
			text += "/" + cmp.Or(namesOf(a.oid).short, a.oid) + "=" + a.text()
		}
		return text
	case otherName:
		return "othername: " + strings.Replace(n.otherType, oidUPN, "UPN", 1) + "::" + n.value
	case x400Name:
		return "X400Name:<unsupported>"
	}
	return "EdiPartyName:<unsupported>"
}

func addressText(address []byte) string {
	switch len(address) {
	case 4:
		return netip.AddrFrom4([4]byte(address)).String()
	case 16:
		var groups []string
		for group := range slices.Chunk(address, 2) {
			groups = append(groups, fmt.Sprintf("%X", binary.BigEndian.Uint16(group)))
		}
		return strings.Join(groups, ":")
	}
	return fmt.Sprintf("<invalid length=%d>", len(address))
}
