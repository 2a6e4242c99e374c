package pki

import (
	"slices"
	"strings"
)

// MatchesHost reports whether a certificate is for a host name in ASCII. Its
// common names count only if it has no other DNS name.
func (c *Certificate) MatchesHost(host string) bool {
	patterns := c.altNames.values(dnsName)
	if patterns == nil {
		patterns = c.Subject.values(oidCommonName)
	}
	host = lower(host)
	label, domain, _ := strings.Cut(host, ".")
	wild := (label == "*" || isSpeltWith(label, "-")) && isDomain(domain, "-")
	return label != "" && !strings.Contains(host, "\x00") && slices.ContainsFunc(patterns, func(pattern string) bool {
		return lower(pattern) == host || wild && lower(pattern) == "*."+domain
	})
}

// isDomain reports whether a name has two labels or more, of letters, digits and some other characters.
func isDomain(name, others string) bool {
	labels := strings.Split(name, ".")
	return len(labels) > 1 && !slices.ContainsFunc(labels, func(label string) bool {
		return label == "" || strings.Trim(label, "-") != label || !isSpeltWith(label, others)
	})
}

func isSpeltWith(label, others string) bool {
	return strings.Trim(lower(label), "abcdefghijklmnopqrstuvwxyz0123456789"+others) == ""
}

// MatchesAddress reports whether a certificate has an IP address, or a common name that spells it.
func (c *Certificate) MatchesAddress(address []byte, spelling string) bool {
	return slices.Contains(c.altNames.values(addressName), string(address)) ||
		slices.ContainsFunc(c.Subject.values(oidCommonName), func(name string) bool { return lower(name) == lower(spelling) })
}

// A NameType is the class library's X509NameType.
type NameType int

const (
	simpleNameType NameType = iota
	emailNameType
	principalNameType
	dnsNameType
	alternativeDNSNameType
	urlNameType
)

// NameOf returns the best name of a type for the subject or the issuer, or "".
func (c *Certificate) NameOf(kind NameType, ofIssuer bool) string {
	name, extension := c.Subject, c.Extension(oidSubjectAltName)
	if ofIssuer {
		name, extension = c.Issuer, c.Extension(oidIssuerAltName)
	}
	var others generalNames
	if extension != nil {
		r := newReader(extension.Value)
		others = r.sequence().generalNames()
		if !r.ok() {
			others = nil
		}
	}
	var choices []string
	switch kind {
	case simpleNameType:
		choices = slices.Concat(name.lastFirst(oidCommonName), name.fallbacks(), others.values(emailName))
	case emailNameType:
		choices = slices.Concat(others.values(emailName), name.lastFirst(oidEmail))
	case principalNameType:
		choices = slices.DeleteFunc(others, func(n generalName) bool { return n.otherType != oidUPN }).values(otherName)
	case dnsNameType:
		choices = slices.Concat(others.values(dnsName), name.lastFirst(oidCommonName))
	case alternativeDNSNameType:
		choices = others.values(dnsName)
	case urlNameType:
		choices = others.values(uriName)
	}
	return append(choices, "")[0]
}

func (n Name) lastFirst(oid string) []string {
	values := n.values(oid)
	slices.Reverse(values)
	return values
}

// fallbacks returns what can stand for a common name. As on .NET, that is nothing
// unless there is some attribute besides the three that are preferred.
func (n Name) fallbacks() []string {
	const oidOrganization, oidUnit = "2.5.4.10", "2.5.4.11"
	for _, a := range slices.Backward(n.attributes) {
		if a.oid != oidUnit && a.oid != oidOrganization && a.oid != oidEmail {
			return slices.Concat(n.values(oidUnit), n.values(oidOrganization), n.values(oidEmail), []string{a.text()})
		}
	}
	return nil
}
