package ilasm

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
)

var le = binary.LittleEndian

// maxDepth bounds the nesting of types, classes, namespaces, scopes and attribute values.
const maxDepth = 500

// A parser reads declarations into a module by recursive descent.
type parser struct {
	lexer
	*module

	namespace string  // with its final dot
	class     *class  // <Module> outside any class
	method    *method // nil outside any method
	code      codeBuilder
	aliases   map[string]alias
	depth     int

	// attributeOwner is where the next .custom goes.
	attributeOwner *[]attribute
	// impliedBytes counts the zeros that fill up the arrays of attributes, which take next to no text.
	impliedBytes int
	// typeStack holds the lists of types being read.
	typeStack []*typeExpr
}

// An alias is what a .typedef names. One field is set.
type alias struct {
	typ       *typeExpr
	member    *memberRef
	attribute *attribute
}

func parse(src string) *module {
	m := &module{names: map[nameKey]*typeName{}, dataLabels: map[string]uint32{}}
	p := &parser{lexer: lexer{src: src}, module: m, attributeOwner: &m.attributes}
	p.class = p.declareClass(nameKey{name: "<Module>"}, 0)
	if p.next(); p.tok.kind == tokEOF {
		fail(p.tok.pos, "the file has no declarations")
	}
	for p.tok.kind != tokEOF {
		p.topLevel()
	}
	return m
}

func (p *parser) at(text string) bool { return p.tok.text == text }

func (p *parser) accept(text string) bool {
	if p.tok.text != text {
		return false
	}
	p.next()
	return true
}

// acceptCall reads a word and an opening parenthesis, if both are next.
func (p *parser) acceptCall(word string) bool {
	if !p.at(word) || p.peek().text != "(" {
		return false
	}
	p.next()
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(strconv.Quote(text))
	}
}

func (p *parser) expected(what string) { fail(p.tok.pos, "expected %s, found %v", what, p.tok) }

func (p *parser) enter() {
	if p.depth++; p.depth > maxDepth {
		failTooDeep(p.tok.pos)
	}
}

func (p *parser) leave() { p.depth-- }

func failTooDeep(pos position) { fail(pos, "nesting is deeper than %d levels", maxDepth) }

// block reads "{ item... }".
func (p *parser) block(item func()) {
	open := p.tok.pos
	p.enter()
	p.expect("{")
	for !p.accept("}") {
		if p.tok.kind == tokEOF {
			fail(open, `this "{" is never closed`)
		}
		item()
	}
	p.leave()
}

// list reads items that are separated by commas, through the closing mark.
func (p *parser) list(closing string, item func()) {
	if p.accept(closing) {
		return
	}
	for item(); !p.accept(closing); item() {
		if !p.accept(",") {
			p.expected(`"," or "` + closing + `"`)
		}
	}
}

// skipBrackets drops everything from an opening bracket through its partner.
func (p *parser) skipBrackets(opening, closing string) {
	open := p.tok.pos
	p.expect(opening)
	for depth := 1; depth > 0; p.next() {
		switch p.tok.text {
		case opening:
			depth++
		case closing:
			depth--
		case "":
			fail(open, "this %q is never closed", opening)
		}
	}
}

func (p *parser) atName() bool { return p.tok.kind == tokWord || p.tok.kind == tokQuoted }

// simpleName reads one word or quoted name.
func (p *parser) simpleName() ident {
	id := ident{p.tok.text, p.tok.pos}
	if p.tok.kind == tokQuoted {
		id.name = nameValue(unquote(id.name), id.pos)
	} else if p.tok.kind != tokWord {
		p.expected("a name")
	}
	p.next()
	return id
}

func nameValue(name string, pos position) string {
	if strings.IndexByte(name, 0) >= 0 {
		fail(pos, "a name cannot hold a zero character")
	}
	return name
}

// dottedName reads a name whose parts may be quoted one by one, as in System.'value'.Kind.
func (p *parser) dottedName() ident {
	last := p.tok
	id := p.simpleName()
	for {
		touching := int(p.tok.pos) == int(last.pos)+len(last.text)
		afterDot := strings.HasSuffix(last.text, ".")
		last = p.tok
		switch {
		case afterDot && p.atName():
			id.name += p.simpleName().name
		case last.kind == tokDirective && touching, p.at("."):
			id.name += last.text
			p.next()
		default:
			return id
		}
	}
}

// integer reads a number of up to 64 bits, signed or not. A leading zero means octal.
func (p *parser) integer() int64 {
	if p.tok.kind != tokInt {
		p.expected("an integer")
	}
	digits, negative := strings.CutPrefix(p.tok.text, "-")
	magnitude, err := strconv.ParseUint(digits, 0, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		fail(p.tok.pos, "%v starts with 0, but is not an octal number", p.tok)
	} else if err != nil {
		fail(p.tok.pos, "%v does not fit in 64 bits", p.tok)
	}
	p.next()
	if negative {
		return -int64(magnitude)
	}
	return int64(magnitude)
}

func (p *parser) integerIn(low, high int64) int64 {
	tok := p.tok
	v := p.integer()
	if v < low || v > high {
		fail(tok.pos, "%s is out of range: expected %d to %d", tok.text, low, high)
	}
	return v
}

// word32 reads an integer that fits in 32 bits, signed or not.
func (p *parser) word32() uint32 { return uint32(p.integerIn(math.MinInt32, math.MaxUint32)) }

// bracketed reads "[n]".
func (p *parser) bracketed(high int64) uint32 {
	p.expect("[")
	n := p.integerIn(0, high)
	p.expect("]")
	return uint32(n)
}

// floatBits reads a real number and returns it in the IEEE format of 32 or 64 bits.
// An integer stands for its value, but inside float32() or float64() for the bits themselves.
func (p *parser) floatBits(width int) uint64 {
	var v float64
	switch {
	case p.tok.kind == tokFloat:
		v, _ = strconv.ParseFloat(p.tok.text, width) // one too large becomes an infinity
		p.next()
	case p.tok.kind == tokInt && strings.ContainsAny(p.tok.text, "xX"):
		v = float64(p.integer())
	case p.tok.kind == tokInt:
		v, _ = strconv.ParseFloat(p.tok.text, width)
		p.next()
	case p.acceptCall("float32"):
		bits := p.floatLiteral(32)
		if p.expect(")"); width == 32 {
			return bits
		}
		v = float64(math.Float32frombits(uint32(bits)))
	case p.acceptCall("float64"):
		bits := p.floatLiteral(64)
		if p.expect(")"); width == 64 {
			return bits
		}
		v = math.Float64frombits(bits)
	default:
		p.expected("a number")
	}
	if width == 32 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

// floatLiteral reads what is inside float32() or float64().
func (p *parser) floatLiteral(width int) uint64 {
	if p.tok.kind == tokInt && width == 32 {
		return uint64(p.word32())
	} else if p.tok.kind == tokInt {
		return uint64(p.integer())
	}
	p.enter()
	defer p.leave()
	return p.floatBits(width)
}

// text reads a string, or several joined by plus signs.
func (p *parser) text() string {
	var joined strings.Builder
	for {
		if p.tok.kind != tokString {
			p.expected("a string")
		}
		joined.WriteString(unquote(p.tok.text))
		if p.next(); !p.accept("+") {
			return joined.String()
		}
	}
}

// textName reads a string that becomes a name in the metadata.
func (p *parser) textName() string {
	pos := p.tok.pos
	return nameValue(p.text(), pos)
}

func encodeUTF16(s string) []byte {
	out, _ := binary.Append(nil, le, utf16.Encode([]rune(s))) // fails only for another type
	return out
}

// appendSized appends the low size bytes of v.
func appendSized(b []byte, v uint64, size int) []byte {
	return le.AppendUint64(b, v)[:len(b)+size]
}
