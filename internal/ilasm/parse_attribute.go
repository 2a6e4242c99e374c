package ilasm

import (
	"math"
	"strings"

	md "github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
)

// custom reads what follows .custom.
func (p *parser) custom() {
	if !p.accept("(") {
		*p.attributeOwner = append(*p.attributeOwner, p.attribute())
		return
	}
	owner := p.typeOrMember()
	p.expect(")")
	p.ownedAttributes = append(p.ownedAttributes, ownedAttribute{owner, p.attribute()})
}

func (p *parser) attribute() attribute {
	a := attribute{constructor: p.methodRef()}
	if a.constructor.typeArgs != nil {
		fail(a.constructor.pos, "an attribute's constructor cannot be generic")
	}
	a.constructor.sig.conv |= md.CallHasThis
	switch {
	case !p.accept("="):
	case p.at("{"):
		a.value = p.verbalAttribute()
	case p.tok.kind == tokString:
		a.value = []byte(p.text())
	default:
		a.value = p.hexBytes()
	}
	return a
}

// verbalAttribute reads "{ int32(1) property bool Name = bool(true) }".
func (p *parser) verbalAttribute() []byte {
	fixed, named, count := []byte{1, 0}, []byte(nil), 0
	p.block(func() {
		kind := md.SerialField
		if p.accept("property") {
			kind = md.SerialProperty
		} else if !p.accept("field") {
			if count > 0 {
				p.expected(`"field" or "property"`)
			}
			fixed = p.argument(fixed, false)
			return
		}
		if count++; count > math.MaxUint16 {
			fail(p.tok.pos, "an attribute has too many named arguments")
		}
		start := len(named) + 1
		named = p.namedArgumentType(append(named, byte(kind)))
		boxed := md.ElementType(named[start]) == md.SerialBoxed
		named = appendCounted(named, p.dottedName().name)
		p.expect("=")
		named = p.argument(named, boxed && !p.at("object"))
	})
	return append(le.AppendUint16(fixed, uint16(count)), named...)
}

func appendCounted(b []byte, s string) []byte {
	return append(write.AppendUint(b, uint32(len(s))), s...)
}

func (p *parser) argumentType() md.ElementType {
	switch {
	case p.accept("type"):
		return md.SerialType
	case p.accept("object"):
		return md.SerialBoxed
	case p.accept("string"):
		return md.ElemString
	}
	return p.scalarType("an attribute's argument such as int32(1)")
}

func (p *parser) namedArgumentType(out []byte) []byte {
	var element []byte
	if p.accept("enum") {
		element = appendCounted([]byte{byte(md.SerialEnum)}, p.reflectionName())
	} else {
		element = []byte{byte(p.argumentType())}
	}
	if p.accept("[") {
		p.expect("]")
		out = append(out, byte(md.ElemSZArray))
	}
	return append(out, element...)
}

// argument reads "type(value)" or "type[count](value...)". A tagged one is preceded by its type.
func (p *parser) argument(out []byte, tagged bool) []byte {
	if p.accept("bytearray") {
		return append(out, p.hexBytes()...)
	}
	elem := p.argumentType()
	count, isArray := uint32(1), p.at("[")
	if tagged && isArray {
		out = append(out, byte(md.ElemSZArray))
	}
	if tagged {
		out = append(out, byte(elem))
	}
	if isArray {
		count = p.bracketed(maxDataBytes / 8)
		out = le.AppendUint32(out, count)
	}
	p.enter()
	p.expect("(")
	for ; count > 0 && (!isArray || !p.at(")") || elem.FixedSize() == 0); count-- {
		out = p.argumentValue(out, elem)
	}
	zeros := int(count) * elem.FixedSize() // for the numbers that were left out
	if p.impliedBytes += zeros; p.impliedBytes > maxDataBytes {
		fail(p.tok.pos, "the attributes leave out more than %d MiB of array elements", maxDataBytes>>20)
	}
	p.expect(")")
	p.leave()
	return append(out, make([]byte, zeros)...)
}

func (p *parser) argumentValue(out []byte, elem md.ElementType) []byte {
	switch {
	case elem == md.SerialBoxed:
		return p.argument(out, true)
	case elem.FixedSize() != 0:
		return p.scalar(out, elem)
	case p.accept("nullref"):
		return append(out, byte(md.SerialNull))
	case elem == md.SerialType:
		return appendCounted(out, p.reflectionName())
	case p.tok.kind == tokQuoted:
		out = appendCounted(out, unquote(p.tok.text))
		p.next()
		return out
	}
	return appendCounted(out, p.text())
}

// reflectionName reads a class's name, or "class 'text'", and spells it as Type.GetType does.
func (p *parser) reflectionName() string {
	if p.accept("class") {
		return p.simpleName().name
	}
	name, spelled := p.className(), ""
	for ; name.enclosing != nil; name = name.enclosing {
		spelled = "+" + escapeReflectionName(name.name) + spelled
	}
	if spelled = escapeReflectionName(name.name) + spelled; name.kind != scopeAssembly {
		return spelled
	}
	for _, extern := range p.externs {
		if extern.alias == name.scope {
			return spelled + ", " + extern.name
		}
	}
	return spelled + ", " + name.scope
}

func escapeReflectionName(name string) string {
	var escaped strings.Builder
	for _, r := range name {
		if strings.ContainsRune(`,+&*[]\`, r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
