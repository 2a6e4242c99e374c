package pki

import (
	"slices"
	"strings"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// A subtree is the names under a base. RFC 5280 forbids bounds on their distance from it.
type subtree struct {
	base    generalName
	bounded bool
}

func (r *reader) subtrees(number asn1.Tag) (list []subtree) {
	for all := r.over(r.optional(constructed(number)).body); all.more(); {
		fields := all.sequence()
		tree := subtree{base: fields.generalName()}
		tree.bounded = fields.at(primitive(0)) && fields.count(primitive(0)) != 0
		tree.bounded = fields.optional(primitive(1)).raw != nil || tree.bounded
		fields.end()
		list = append(list, tree)
	}
	return list
}

// checkNames holds each certificate against the name constraints of all above it.
func (c *Chain) checkNames() {
	for depth, cert := range slices.Backward(c.Certificates) {
		if depth > 0 && cert.selfIssued() {
			continue
		}
		for _, authority := range c.Certificates[depth+1:] {
			if authority.permitted != nil || authority.excluded != nil {
				c.report(authority.constrain(cert.constrainedNames(depth == 0)), depth)
			}
		}
	}
}

// constrainedNames includes the common names of a leaf, where a client could take them for those of hosts.
func (c *Certificate) constrainedNames(isLeaf bool) (names generalNames) {
	if c.Subject.attributes != nil {
		names = append(names, generalName{kind: directoryName, value: c.Subject.canonical})
	}
	for _, address := range c.Subject.values(oidEmail) {
		names = append(names, generalName{kind: emailName, value: address})
	}
	names = append(names, c.altNames...)
	if isLeaf && c.altNames.values(dnsName) == nil {
		for _, name := range c.Subject.values(oidCommonName) {
			if host := strings.TrimRight(name, "\x00"); isDomain(host, "-_") {
				names = append(names, generalName{kind: dnsName, value: host})
			}
		}
	}
	return names
}

// constrain returns the problem with the first name that an authority does not allow.
func (t *traits) constrain(names generalNames) Code {
	const maxComparisons = 1 << 20
	if len(names)*(len(t.permitted)+len(t.excluded)) > maxComparisons {
		return unknownConstraint
	}
	for _, name := range names {
		applies, within, code := searchSubtrees(t.permitted, name)
		if code != NoProblem {
			return code
		}
		if applies && !within {
			return nameNotPermitted
		}
		_, within, code = searchSubtrees(t.excluded, name)
		if code != NoProblem {
			return code
		}
		if within {
			return nameExcluded
		}
	}
	return NoProblem
}

// searchSubtrees reports whether any of the trees is for a name's kind, and whether any holds the name.
func searchSubtrees(trees []subtree, name generalName) (applies, within bool, code Code) {
	for _, tree := range trees {
		if tree.base.kind != name.kind || tree.base.otherType != name.otherType {
			continue
		}
		if tree.bounded {
			return true, false, boundedSubtree
		}
		applies = true
		if !within {
			within, code = isWithin(name, tree.base.value)
		}
		if code != NoProblem {
			break
		}
	}
	return applies, within, code
}

func isWithin(name generalName, base string) (bool, Code) {
	switch name.kind {
	case directoryName:
		return strings.HasPrefix(name.value, base), NoProblem
	case dnsName:
		return base == "" || lower(name.value) == lower(base) || hostIsWithin(name.value, "."+strings.TrimPrefix(base, ".")), NoProblem
	case emailName:
		return emailIsWithin(name.value, base)
	case uriName:
		return uriIsWithin(name.value, base)
	case addressName:
		return addressIsWithin(name.value, base)
	}
	return false, unknownConstraint
}

// hostIsWithin takes a base that starts with a dot for all the hosts under it, and any other for one.
func hostIsWithin(host, base string) bool {
	if strings.HasPrefix(base, ".") {
		return len(host) > len(base) && strings.HasSuffix(lower(host), lower(base))
	}
	return lower(host) == lower(base)
}

func emailIsWithin(address, base string) (bool, Code) {
	at, baseAt := strings.LastIndexByte(address, '@'), strings.LastIndexByte(base, '@')
	if at < 0 {
		return false, badNameSyntax
	}
	return (baseAt <= 0 || address[:at] == base[:baseAt]) && hostIsWithin(address[at+1:], base[baseAt+1:]), NoProblem
}

func uriIsWithin(uri, base string) (bool, Code) {
	_, rest, _ := strings.Cut(uri, ":")
	rest, hasHost := strings.CutPrefix(rest, "//")
	host, _, hasPort := strings.Cut(rest, ":")
	if !hasPort {
		host, _, _ = strings.Cut(rest, "/")
	}
	if !hasHost || host == "" {
		return false, badNameSyntax
	}
	return hostIsWithin(host, base), NoProblem
}

// addressIsWithin takes a base that is an address and then a mask.
func addressIsWithin(address, base string) (bool, Code) {
	if len(address) != 4 && len(address) != 16 || len(base) != 8 && len(base) != 32 {
		return false, badNameSyntax
	}
	if len(base) != 2*len(address) {
		return false, NoProblem
	}
	for i := range len(address) {
		if (address[i]^base[i])&base[len(address)+i] != 0 {
			return false, NoProblem
		}
	}
	return true, NoProblem
}
