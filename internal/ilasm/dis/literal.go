package dis

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/metadata"
)

func hexBytes(b []byte) string { return fmt.Sprintf("% X", b) }

// quote returns s between delimiters. Bytes outside ASCII are kept as they are.
func quote(s string, delimiter byte) string {
	b := append(make([]byte, 0, len(s)+2), delimiter)
	for i := range len(s) {
		switch c := s[i]; {
		case c == delimiter || c == '\\':
			b = append(b, '\\', c)
		case c == '\n':
			b = append(b, `\n`...)
		case c == '\r':
			b = append(b, `\r`...)
		case c == '\t':
			b = append(b, `\t`...)
		case c < ' ' || c == 0x7F:
			b = fmt.Appendf(b, `\%03o`, c)
		default:
			b = append(b, c)
		}
	}
	return string(append(b, delimiter))
}

// stringLiteral returns s in quotes if that is exact and readable, and otherwise as bytes.
func stringLiteral(s metadata.UTF16) string {
	runes := utf16.Decode(s.Units()) // a lone surrogate becomes unicode.ReplacementChar
	unreadable := func(r rune) bool {
		return r == 0 || r == unicode.ReplacementChar || r > unicode.MaxASCII && !unicode.IsPrint(r)
	}
	if len(s)%2 != 0 || slices.ContainsFunc(runes, unreadable) {
		return "bytearray (" + hexBytes(s) + ")"
	}
	return quote(string(runes), '"')
}

// decimalFloat returns a float of the given width in decimal, if that gives back the same bits.
func decimalFloat(bits uint64, width int) (string, bool) {
	f := math.Float64frombits(bits)
	if width == 32 {
		f = float64(math.Float32frombits(uint32(bits)))
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return "", false
	}
	text := strconv.FormatFloat(f, 'g', -1, width)
	if width == 32 {
		// Assemblers read a float64 and then narrow it, and so round twice.
		if wide, _ := strconv.ParseFloat(text, 64); float64(float32(wide)) != f {
			text = strconv.FormatFloat(f, 'g', -1, 64)
		}
	}
	if mantissa, _, _ := strings.Cut(text, "e"); !strings.Contains(mantissa, ".") {
		text = mantissa + ".0" + text[len(mantissa):] // an integer would be taken for the bits
	}
	return text, true
}

func floatOperand(bits uint64, width int) string {
	if text, ok := decimalFloat(bits, width); ok {
		return text
	}
	return "(" + hexBytes(binary.LittleEndian.AppendUint64(nil, bits)[:width/8]) + ")"
}

// initializer returns " = " and the constant of a field, parameter or property, if it has one.
func (p *printer) initializer(parent metadata.Token) string {
	c, ok := p.img.ConstantOf(parent)
	if !ok {
		return ""
	}
	var padded [8]byte
	width := 8 * copy(padded[:c.Type.FixedSize()], c.Value)
	bits := binary.LittleEndian.Uint64(padded[:])
	var value string
	switch c.Type {
	case metadata.ElemClass:
		return " = nullref"
	case metadata.ElemString:
		return " = " + stringLiteral(c.Value)
	case metadata.ElemBoolean:
		value = strconv.FormatBool(bits != 0)
	case metadata.ElemChar:
		value = fmt.Sprintf("0x%04X", bits)
	case metadata.ElemI1, metadata.ElemI2, metadata.ElemI4, metadata.ElemI8:
		value = strconv.FormatInt(int64(bits<<(64-width))>>(64-width), 10)
	case metadata.ElemU1, metadata.ElemU2, metadata.ElemU4, metadata.ElemU8:
		value = fmt.Sprintf("0x%X", bits)
	case metadata.ElemR4, metadata.ElemR8:
		if value, ok = decimalFloat(bits, width); !ok {
			value = fmt.Sprintf("0x%X", bits)
		}
	default:
		p.img.Failf("a constant has the unexpected type 0x%02X", uint8(c.Type))
	}
	return " = " + primitives[c.Type] + "(" + value + ")"
}

// nativeTypes names the marshalling descriptors that are one byte long.
var nativeTypes = [...]string{
	0x02: "bool", 0x03: "int8", 0x04: "unsigned int8", 0x05: "int16", 0x06: "unsigned int16",
	0x07: "int32", 0x08: "unsigned int32", 0x09: "int64", 0x0A: "unsigned int64", 0x0B: "float32", 0x0C: "float64",
	0x0F: "currency", 0x13: "bstr", 0x14: "lpstr", 0x15: "lpwstr", 0x16: "lptstr", 0x19: "iunknown",
	0x1A: "idispatch", 0x1B: "struct", 0x1C: "interface", 0x1F: "int", 0x20: "unsigned int",
	0x25: "variant bool", 0x26: "method", 0x28: "as any", 0x2B: "lpstruct", 0x2D: "error",
}

// marshal returns the marshal clause of a field or parameter, if it has one.
// Compound descriptors are given as bytes, since their spelled forms drop optional parts.
func (p *printer) marshal(parent metadata.Token) string {
	b, ok := p.img.FieldMarshal(parent)
	switch {
	case !ok:
		return ""
	case len(b) == 1 && int(b[0]) < len(nativeTypes) && nativeTypes[b[0]] != "":
		return "marshal(" + nativeTypes[b[0]] + ")"
	}
	return "marshal({" + hexBytes(b) + "})"
}
