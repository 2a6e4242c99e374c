package ilasm

import (
	"bytes"
	"math"

	md "github.com/ilk/ilk/internal/metadata"
)

// maxDataBytes bounds .data, any one array in an attribute, and what all of those leave out.
const maxDataBytes = 32 << 20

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
		p.data = append(p.data, bytes.Repeat(item, count)...)
	}
}
