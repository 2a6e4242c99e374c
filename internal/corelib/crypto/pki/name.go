package pki

import (
	"bytes"
	"crypto"
	"encoding/binary"
	"slices"
	"strings"

	"golang.org/x/crypto/cryptobyte/asn1"
)

const (
	oidCommonName = "2.5.4.3"
	oidEmail      = "1.2.840.113549.1.9.1"
	oidUPN        = "1.3.6.1.4.1.311.20.2.3"
)

// A Name is a distinguished name.
type Name struct {
	Raw        []byte
	attributes []attribute
	// canonical is the same for names that differ only in their types of string, in case or in spacing.
	canonical string
}

type attribute struct {
	oid   string
	value element
}

func (r *reader) name() Name {
	whole := r.take(asn1.SEQUENCE)
	name := Name{Raw: whole.raw}
	var canonical []byte
	for sets := r.over(whole.body); sets.more(); {
		var members [][]byte
		for set := sets.enter(asn1.SET); set.more(); {
			fields := set.sequence()
			id, value := fields.take(asn1.OBJECT_IDENTIFIER), fields.next()
			fields.end()
			name.attributes = append(name.attributes, attribute{r.dotted(id.body), value})
			members = append(members, wrap(asn1.SEQUENCE, id.raw, canonicalValue(value)))
		}
		slices.SortFunc(members, bytes.Compare)
		canonical = append(canonical, wrap(asn1.SET, members...)...)
	}
	name.canonical = string(canonical)
	return name
}

func canonicalValue(value element) []byte {
	text, ok := value.text()
	if !ok {
		return value.raw
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || '\t' <= r && r <= '\r' })
	return wrap(asn1.UTF8String, []byte(lower(strings.Join(words, " "))))
}

// lower changes the case of ASCII letters only.
func lower(text string) string {
	result := []byte(text)
	for i, b := range result {
		if 'A' <= b && b <= 'Z' {
			result[i] += 'a' - 'A'
		}
	}
	return string(result)
}

// text returns a string in UTF-8. Anything else comes back as its bytes.
func (e element) text() (text string, isText bool) {
	const visibleString, universalString, bmpString = 26, 28, 30
	var width int
	switch e.tag {
	case asn1.PrintableString, asn1.T61String, asn1.IA5String, visibleString:
		width = 1
	case bmpString:
		width = 2
	case universalString:
		width = 4
	default:
		return string(e.body), e.tag == asn1.UTF8String
	}
	var runes []rune
	for unit := range slices.Chunk(e.body, width) {
		var r rune
		for _, b := range unit {
			r = r<<8 | rune(b)
		}
		runes = append(runes, r)
	}
	return string(runes), true
}

func (a attribute) text() string {
	text, _ := a.value.text()
	return text
}

// values returns the text of each attribute of a type.
func (n Name) values(oid string) (list []string) {
	for _, a := range n.attributes {
		if a.oid == oid {
			list = append(list, a.text())
		}
	}
	return list
}

func (n Name) equals(other Name) bool { return n.canonical == other.canonical }

// Hash returns the number after which OpenSSL names files.
func (n Name) Hash() uint32 {
	return binary.LittleEndian.Uint32(digest(crypto.SHA1, []byte(n.canonical)))
}

// A nameKind is the number of a GeneralName's tag.
type nameKind uint8

const (
	otherName nameKind = iota
	emailName
	dnsName
	x400Name
	directoryName
	partyName
	uriName
	addressName
	registeredName
)

// A generalName has as its value a text, an address, a dotted identifier, or a directory name's canonical form.
type generalName struct {
	kind      nameKind
	value     string
	directory Name
	otherType string
}

func (r *reader) generalName() generalName {
	e := r.next()
	name := generalName{kind: nameKind(e.tag & 0x1F), value: string(e.body)}
	switch e.tag {
	case constructed(asn1.Tag(otherName)):
		fields := r.over(e.body)
		name.otherType = fields.oid()
		name.value, _ = fields.enter(constructed(0)).next().text()
	case constructed(asn1.Tag(directoryName)):
		name.directory = r.over(e.body).name()
		name.value = name.directory.canonical
	case primitive(asn1.Tag(registeredName)):
		name.value = r.dotted(e.body)
	case primitive(asn1.Tag(emailName)), primitive(asn1.Tag(dnsName)), primitive(asn1.Tag(uriName)), primitive(asn1.Tag(addressName)),
		constructed(asn1.Tag(x400Name)), constructed(asn1.Tag(partyName)):
	default:
		r.require(false)
	}
	return name
}

type generalNames []generalName

// generalNames reads all that is left.
func (r *reader) generalNames() (names generalNames) {
	for r.more() {
		names = append(names, r.generalName())
	}
	return names
}

func (names generalNames) values(kind nameKind) (list []string) {
	for _, name := range names {
		if name.kind == kind {
			list = append(list, name.value)
		}
	}
	return list
}
