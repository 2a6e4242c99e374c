package ilasm

import (
	"math"
	"strings"

	md "github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
)

// maxDataBytes bounds .data, and any one array in an attribute.
const maxDataBytes = 256 << 20

// scalar reads the value of a primitive of fixed size. As in other assemblers,
// an integer of up to 32 bits wraps to fit a smaller type.
func (p *parser) scalar(out []byte, elem md.ElementType) []byte {
	var bits uint64
	size := elem.FixedSize()
	switch {
	case elem == md.ElemBoolean:
		if p.accept("true") {
			bits = 1
		} else if !p.accept("false") {
			p.expected("true or false")
		}
	case elem == md.ElemR4, elem == md.ElemR8:
		bits = p.floatLiteral(8 * size)
	case size == 8:
		bits = uint64(p.integer())
	default:
		bits = uint64(p.word32())
	}
	return appendSized(out, bits, size)
}

// scalarType reads a primitive of fixed size.
func (p *parser) scalarType(what string) md.ElementType {
	tok := p.tok
	elem := p.primitive()
	if elem.FixedSize() == 0 {
		fail(tok.pos, "expected %s, found %v", what, tok)
	}
	return elem
}

// initializer reads "= value", if it is next.
func (p *parser) initializer() *constant {
	switch {
	case !p.accept("="):
		return nil
	case p.accept("nullref"):
		return &constant{md.ElemClass, make([]byte, 4)}
	case p.tok.kind == tokString, p.at("bytearray"):
		return &constant{md.ElemString, p.stringLiteral()}
	}
	c := &constant{elem: p.scalarType("a constant such as int32(1)")}
	p.expect("(")
	c.value = p.scalar(nil, c.elem)
	p.expect(")")
	return c
}

// stringLiteral reads a string, or the bytes of one, and returns it in UTF-16.
func (p *parser) stringLiteral() []byte {
	var raw []byte
	switch {
	case p.accept("bytearray"):
		raw = p.hexBytes()
	case p.acceptCall("ansi"):
		raw = append([]byte(p.text()), 0)
		p.expect(")")
	default:
		return encodeUTF16(p.text())
	}
	return append(raw, make([]byte, len(raw)%2)...)
}

// dataDecl reads what follows .data. Items lie end to end, with no padding: programs rely on it.
func (p *parser) dataDecl() {
	if (p.at("cil") || p.at("tls")) && p.peek().text != "=" {
		p.next()
	}
	if p.atName() && p.peek().text == "=" {
		label := p.simpleName()
		if _, ok := p.dataLabels[label.name]; ok {
			fail(label.pos, "duplicate data label %s", label.name)
		}
		p.next()
		p.dataLabels[label.name] = uint32(len(p.data))
	}
	if p.accept("{") {
		p.list("}", p.dataItem)
	} else {
		p.dataItem()
	}
}

func (p *parser) dataItem() {
	switch {
	case p.accept("bytearray"):
		p.data = append(p.data, p.hexBytes()...)
	case p.accept("&"):
		p.expect("(")
		p.dataPointers = append(p.dataPointers, dataPointer{uint32(len(p.data)), p.simpleName()})
		p.data = le.AppendUint32(p.data, 0)
		p.expect(")")
	case (p.at("char") || p.at("wchar")) && p.peek().text == "*":
		p.next()
		p.next()
		p.expect("(")
		p.data = append(append(p.data, encodeUTF16(p.text())...), 0, 0)
		p.expect(")")
	default:
		pos := p.tok.pos
		elem := p.scalarType("a data item such as int32(1) or bytearray(01)")
		item, count := make([]byte, elem.FixedSize()), 1
		if p.accept("(") {
			item = p.scalar(nil, elem)
			p.expect(")")
		}
		if p.at("[") {
			count = int(p.bracketed(math.MaxInt32))
		}
		if count > (maxDataBytes-len(p.data))/len(item) {
			fail(pos, "the data is larger than %d MiB", maxDataBytes>>20)
		}
		for range count {
			p.data = append(p.data, item...)
		}
	}
}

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

// Codes that only the value of an attribute uses (ECMA-335 II.23.3).
const (
	serialType     md.ElementType = 0x50
	serialBoxed    md.ElementType = 0x51
	serialField    md.ElementType = 0x53
	serialProperty md.ElementType = 0x54
	serialEnum     md.ElementType = 0x55
	serialNull                    = 0xFF
)

// verbalAttribute reads "{ int32(1) property bool Name = bool(true) }".
func (p *parser) verbalAttribute() []byte {
	fixed, named, count := []byte{1, 0}, []byte(nil), 0
	p.block(func() {
		kind := serialField
		if p.accept("property") {
			kind = serialProperty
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
		boxed := md.ElementType(named[start]) == serialBoxed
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
		return serialType
	case p.accept("object"):
		return serialBoxed
	case p.accept("string"):
		return md.ElemString
	}
	return p.scalarType("an attribute's argument such as int32(1)")
}

func (p *parser) namedArgumentType(out []byte) []byte {
	var element []byte
	if p.accept("enum") {
		element = appendCounted([]byte{byte(serialEnum)}, p.reflectionName())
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
	p.expect(")")
	p.leave()
	return append(out, make([]byte, int(count)*elem.FixedSize())...) // numbers left out are zero
}

func (p *parser) argumentValue(out []byte, elem md.ElementType) []byte {
	switch {
	case elem == serialBoxed:
		return p.argument(out, true)
	case elem.FixedSize() != 0:
		return p.scalar(out, elem)
	case p.accept("nullref"):
		return append(out, serialNull)
	case elem == serialType:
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
