package ilasm

import (
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
)

// A phrase is one or two words that stand for a code.
type phrase struct {
	words string
	code  uint32
}

// A phrase comes before any that it starts with.
var nativeTypes = []phrase{
	{"void", 0x01}, {"bool", 0x02}, {"int8", 0x03}, {"uint8", 0x04}, {"int16", 0x05}, {"uint16", 0x06},
	{"int32", 0x07}, {"uint32", 0x08}, {"int64", 0x09}, {"uint64", 0x0A}, {"float32", 0x0B}, {"float64", 0x0C},
	{"unsigned int8", 0x04}, {"unsigned int16", 0x06}, {"unsigned int32", 0x08}, {"unsigned int64", 0x0A},
	{"syschar", 0x0D}, {"variant bool", 0x25}, {"variant", 0x0E}, {"currency", 0x0F}, {"decimal", 0x11},
	{"date", 0x12}, {"bstr", 0x13}, {"lpstr", 0x14}, {"lpwstr", 0x15}, {"lptstr", 0x16}, {"objectref", 0x18},
	{"struct", 0x1B}, {"int", 0x1F}, {"uint", 0x20}, {"unsigned int", 0x20}, {"nested struct", 0x21},
	{"byvalstr", 0x22}, {"ansi bstr", 0x23}, {"tbstr", 0x24}, {"method", 0x26}, {"as any", 0x28},
	{"lpstruct", 0x2B}, {"error", 0x2D}, {"iinspectable", 0x2E}, {"hstring", 0x2F}, {"lputf8str", 0x30},
	{"fixed sysstring", metadata.NativeFixedString}, {"fixed array", metadata.NativeFixedArray}, {"safearray", metadata.NativeSafeArray},
	{"iunknown", metadata.NativeIUnknown}, {"idispatch", metadata.NativeIDispatch}, {"interface", metadata.NativeInterface},
	{"custom", metadata.NativeCustom},
}

// variantTypes are COM's VARENUM.
var variantTypes = []phrase{
	{"null", 1}, {"int16", 2}, {"int32", 3}, {"float32", 4}, {"float64", 5}, {"currency", 6}, {"date", 7},
	{"bstr", 8}, {"idispatch", 9}, {"error", 10}, {"bool", 11}, {"variant", 12}, {"iunknown", 13},
	{"decimal", 14}, {"int8", 16}, {"uint8", 17}, {"uint16", 18}, {"uint32", 19}, {"int64", 20}, {"uint64", 21},
	{"unsigned int8", 17}, {"unsigned int16", 18}, {"unsigned int32", 19}, {"unsigned int64", 21},
	{"int", 22}, {"uint", 23}, {"unsigned int", 23}, {"void", 24}, {"hresult", 25}, {"*", 26}, {"safearray", 27},
	{"carray", 28}, {"userdefined", 29}, {"lpstr", 30}, {"lpwstr", 31}, {"record", 36}, {"filetime", 64},
	{"blob", 65}, {"stream", 66}, {"storage", 67}, {"streamed_object", 68}, {"stored_object", 69},
	{"blob_object", 70}, {"cf", 71}, {"clsid", 72},
}

// acceptPhrase reads one of the phrases and returns its code, or returns 0.
func (p *parser) acceptPhrase(phrases []phrase) uint32 {
	for _, ph := range phrases {
		first, second, two := strings.Cut(ph.words, " ")
		if p.at(first) && (!two || p.peek().text == second) {
			if p.next(); two {
				p.next()
			}
			return ph.code
		}
	}
	return 0
}

// marshal reads "marshal(native type)" or "marshal({ bytes })", or returns nil if neither is next.
func (p *parser) marshal() (descriptor []byte) {
	if !p.acceptCall("marshal") {
		return nil
	}
	if p.at("{") {
		descriptor = p.hexBytesUntil('}')
	} else {
		descriptor = p.nativeType()
	}
	if !p.accept(")") {
		p.expected(`a native type or ")"`)
	}
	return descriptor
}

func (p *parser) nativeType() []byte {
	p.enter()
	defer p.leave()
	out := []byte{}
	if code := p.acceptPhrase(nativeTypes); code != 0 {
		out = p.nativeArguments(append(out, byte(code)), code)
	}
	for range maxDepth {
		if p.accept("*") {
			out = append([]byte{metadata.NativePointer}, out...)
		} else if p.accept("[") {
			out = p.nativeArray(out)
		} else {
			return out
		}
	}
	failTooDeep(p.tok.pos)
	return nil
}

func (p *parser) nativeArguments(out []byte, code uint32) []byte {
	switch code {
	case metadata.NativeFixedString:
		return write.AppendUint(out, p.bracketed(write.MaxUint))
	case metadata.NativeFixedArray:
		out = write.AppendUint(out, p.bracketed(write.MaxUint))
		return append(out, p.nativeType()...)
	case metadata.NativeIUnknown, metadata.NativeIDispatch, metadata.NativeInterface:
		if p.accept("(") {
			p.expect("iidparam")
			p.expect("=")
			out = write.AppendUint(out, uint32(p.integerIn(0, write.MaxUint)))
			p.expect(")")
		}
	case metadata.NativeSafeArray:
		if out = write.AppendUint(out, p.variantType()); p.accept(",") {
			out = appendCounted(out, p.text())
		}
	case metadata.NativeCustom:
		var texts []string
		pos := p.tok.pos
		p.expect("(")
		p.list(")", func() { texts = append(texts, p.text()) })
		if len(texts) == 2 {
			out = append(out, 0, 0) // no GUID and no native type name
		} else if len(texts) != 4 {
			fail(pos, "a custom marshaler takes 2 or 4 strings")
		}
		for _, text := range texts {
			out = appendCounted(out, text)
		}
	}
	return out
}

func (p *parser) variantType() uint32 {
	const vector, array, byRef = 0x1000, 0x2000, 0x4000
	for code := p.acceptPhrase(variantTypes); ; {
		switch {
		case p.accept("vector"):
			code |= vector
		case p.accept("&"):
			code |= byRef
		case p.accept("["):
			p.expect("]")
			code |= array
		default:
			return code
		}
	}
}

// nativeArray reads the rest of "[]", "[count]", "[+parameter]" or "[count+parameter]".
func (p *parser) nativeArray(element []byte) []byte {
	if len(element) == 0 {
		element = []byte{metadata.NativeUnspecified}
	}
	out := append([]byte{metadata.NativeArray}, element...)
	var count, parameter, hasParameter uint32
	hasCount := p.tok.kind == tokInt
	if hasCount {
		count = uint32(p.integerIn(0, write.MaxUint))
	}
	if p.accept("+") {
		parameter, hasParameter = uint32(p.integerIn(0, write.MaxUint)), 1
	}
	p.expect("]")
	if hasCount || hasParameter != 0 {
		out = write.AppendUint(out, parameter)
	}
	if hasCount {
		out = write.AppendUint(write.AppendUint(out, count), hasParameter)
	}
	return out
}
