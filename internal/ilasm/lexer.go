package ilasm

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

type tokenKind uint8

const (
	tokEOF       tokenKind = iota
	tokWord                // a keyword, an opcode or a name, dots included
	tokDirective           // a word that starts with a dot
	tokPunct
	tokInt
	tokFloat
	tokQuoted // 'name'
	tokString // "text"
)

// token is one lexical unit. Quoted tokens keep their quotes in text, so that
// comparing text alone tells a keyword or punctuation mark from a quoted name.
type token struct {
	text string
	pos  position
	kind tokenKind
}

func (t token) String() string {
	const longest = 40
	switch {
	case t.kind == tokEOF:
		return "the end of the file"
	case len(t.text) > longest:
		return strconv.Quote(strings.ToValidUTF8(t.text[:longest], "") + "...")
	case t.kind == tokQuoted || t.kind == tokString:
		return strings.Join(strings.Fields(t.text), " ")
	}
	return strconv.Quote(t.text)
}

// Classes of bytes, as bits.
const (
	classSpace = 1 << iota
	classLetter
	classDigit
	classPunct
)

var byteClass = func() (classes [256]uint8) {
	for class, members := range map[uint8]string{
		classSpace:  " \t\r\n\f\v\x1a;", // ILAsm lets a semicolon end anything
		classLetter: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$@`?",
		classDigit:  "0123456789",
		classPunct:  "{}()[]<>,=*&+-!/:.",
	} {
		for i := range len(members) {
			classes[members[i]] = class
		}
	}
	return classes
}()

// lexer holds the current token and reads the next on demand. Copying a lexer
// saves its place.
type lexer struct {
	tok token
	src string // the file, or the text of the macro being expanded
	off int    // just past tok
	preprocessor
}

// here is the source position of an offset in src.
func (l *lexer) here(off int) position {
	if l.expansion != nil {
		return l.expansion.use
	}
	return position(off)
}

// peek returns the token after the current one.
func (l *lexer) peek() token {
	ahead := *l
	ahead.next()
	return ahead.tok
}

// next advances to the following token.
func (l *lexer) next() {
	l.scan()
	for (l.active || l.tok.kind == tokDirective) && l.preprocess() {
		l.scan()
	}
}

// scan reads one token without preprocessing.
func (l *lexer) scan() {
	l.skipSpace()
	src, start := l.src, l.off
	if start == len(src) {
		l.tok = token{pos: l.here(start)}
		return
	}
	kind, end := tokPunct, start+1
	c, after := src[start], l.byteAt(start+1)
	switch class := byteClass[c]; {
	case class == classLetter:
		kind, end = tokWord, l.wordEnd(start)
	case class == classDigit, (c == '-' || c == '.') && byteClass[after] == classDigit:
		kind, end = l.numberEnd(start)
	case (c == '.' || c == '#') && byteClass[after] == classLetter:
		kind, end = tokDirective, l.wordEnd(start+1)
	case c == ':' && after == ':':
		end++
	case c == '.' && strings.HasPrefix(src[start:], "..."):
		end += 2
	case class == classPunct:
	case c == '\'':
		kind, end = tokQuoted, l.quoteEnd(start)
	case c == '"':
		kind, end = tokString, l.quoteEnd(start)
	default:
		if kind, end = tokWord, l.wordEnd(start); end == start || c == '#' {
			l.failAtCharacter(start)
		}
	}
	l.tok, l.off = token{src[start:end], l.here(start), kind}, end
}

func (l *lexer) byteAt(off int) byte {
	if off < len(l.src) {
		return l.src[off]
	}
	return 0
}

func (l *lexer) failAtCharacter(off int) {
	r, size := utf8.DecodeRuneInString(l.src[off:])
	if r == 0 || r == utf8.RuneError && size == 1 {
		fail(l.here(off), "byte 0x%02X is not UTF-8 text", l.src[off])
	}
	fail(l.here(off), "unexpected character %#U", r)
}

// isWideSpace reports the invisible characters that editors and web pages leave in text.
func isWideSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B'
}

// skipSpace moves past white space and comments.
func (l *lexer) skipSpace() {
	src, i := l.src, l.off
	for i < len(src) {
		c := src[i]
		if byteClass[c] == classSpace {
			i++
		} else if c == '/' && l.byteAt(i+1) == '/' {
			i = lineEnd(src, i)
		} else if c == '/' && l.byteAt(i+1) == '*' {
			length := strings.Index(src[i+2:], "*/")
			if length < 0 {
				fail(l.here(i), "comment is not closed")
			}
			i += length + len("/**/")
		} else if c < utf8.RuneSelf {
			break
		} else if r, size := utf8.DecodeRuneInString(src[i:]); isWideSpace(r) {
			i += size
		} else {
			break
		}
	}
	l.off = i
}

func lineEnd(src string, i int) int {
	for i < len(src) && src[i] != '\n' && src[i] != '\r' {
		i++
	}
	return i
}

func (l *lexer) wordEnd(i int) int {
	src := l.src
	for i < len(src) {
		c := src[i]
		if byteClass[c]&(classLetter|classDigit) != 0 || c == '#' || c == '.' && l.byteAt(i+1) != '.' {
			i++
			continue
		}
		if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(src[i:])
		if !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.Pc) {
			break
		}
		i += size
	}
	return i
}

func (l *lexer) digitsEnd(i int) int {
	for byteClass[l.byteAt(i)] == classDigit {
		i++
	}
	return i
}

func (l *lexer) numberEnd(i int) (tokenKind, int) {
	if l.src[i] == '-' {
		i++
	}
	if l.src[i] == '0' && l.byteAt(i+1)|0x20 == 'x' && hexValue(l.byteAt(i+2)) >= 0 {
		for i += 2; hexValue(l.byteAt(i)) >= 0; {
			i++
		}
		return tokInt, i
	}
	kind, i := tokInt, l.digitsEnd(i)
	if l.byteAt(i) == '.' && l.byteAt(i+1) != '.' {
		kind, i = tokFloat, l.digitsEnd(i+1)
	}
	if l.byteAt(i)|0x20 == 'e' {
		digits := i + 1
		if c := l.byteAt(digits); c == '+' || c == '-' {
			digits++
		}
		if end := l.digitsEnd(digits); end > digits {
			return tokFloat, end
		}
	}
	return kind, i
}

func hexValue(c byte) int {
	switch {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= c|0x20 && c|0x20 <= 'f':
		return int(c|0x20-'a') + 10
	}
	return -1
}

func (l *lexer) quoteEnd(start int) int {
	src := l.src
	for i := start + 1; i < len(src) && src[i] != '\n' && src[i] != '\r'; i++ {
		switch c := src[i]; {
		case c == src[start]:
			return i + 1
		case c == '\\' && l.byteAt(i+1) == '\r' && l.byteAt(i+2) == '\n':
			i += 2
		case c == '\\' && l.byteAt(i+1) < utf8.RuneSelf:
			i++
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(src[i:])
			if r == utf8.RuneError && size == 1 {
				l.failAtCharacter(i)
			}
			i += size - 1
		}
	}
	fail(l.here(start), "quoted text is not closed on its line")
	return 0
}

// unquote returns the value of a tokQuoted or tokString.
func unquote(quoted string) string {
	const letters, controls = "abfnrtv", "\a\b\f\n\r\t\v"
	s := quoted[1 : len(quoted)-1]
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	var out []byte
	for {
		plain, rest, escaped := strings.Cut(s, `\`)
		out = append(out, plain...)
		if !escaped {
			return string(out)
		}
		s = rest[1:]
		if octal, err := strconv.ParseUint(rest[:min(3, len(rest))], 8, 8); err == nil && len(rest) >= 3 {
			out, s = append(out, byte(octal)), rest[3:]
		} else if i := strings.IndexByte(letters, rest[0]); i >= 0 {
			out = append(out, controls[i])
		} else if rest[0] == '0' {
			out = append(out, 0)
		} else if rest[0] == '\r' || rest[0] == '\n' {
			s = strings.TrimLeftFunc(s, isWideSpace)
		} else {
			out = append(out, rest[0])
		}
	}
}

// hexBytes reads "( 01 A2 ... )".
func (l *lexer) hexBytes() []byte {
	if l.tok.text != "(" {
		fail(l.tok.pos, `expected "(", found %v`, l.tok)
	}
	return l.hexBytesUntil(')')
}

// hexBytesUntil reads bytes from after the current token, an opening bracket, through the closing one.
func (l *lexer) hexBytesUntil(closing byte) []byte {
	out := []byte{}
	for l.skipSpace(); l.byteAt(l.off) != closing; l.skipSpace() {
		value := hexValue(l.byteAt(l.off))
		if value < 0 {
			l.scan()
			fail(l.tok.pos, `expected a hexadecimal byte or "%c", found %v`, closing, l.tok)
		}
		l.off++
		if low := hexValue(l.byteAt(l.off)); low >= 0 {
			value = value<<4 | low
			l.off++
		}
		out = append(out, byte(value))
	}
	l.off++
	l.next()
	return out
}
