package ir

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
)

type token struct {
	kind rune // as text/scanner has them
	text string
	pos  scanner.Position
}

// A syntaxError is the panic by which the parser gives up.
type syntaxError struct{ error }

// tokens is a cursor in the text form. The last token is the end of the text.
type tokens struct {
	list []token
	at   int
}

func (t *tokens) scan(text string) {
	var s scanner.Scanner
	s.Init(strings.NewReader(text + "\n"))
	s.Mode = scanner.ScanIdents | scanner.ScanFloats | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	s.Whitespace &^= 1 << '\n'
	s.Error = func(s *scanner.Scanner, message string) { failAt(token{pos: s.Pos()}, "%s", message) }
	for kind := rune(0); kind != scanner.EOF; {
		kind = s.Scan()
		next := token{kind, s.TokenText(), s.Position}
		if kind == '-' && s.Peek() == '>' {
			next.text += string(s.Next())
		}
		if kind != '\u00a0' {
			t.list = append(t.list, next)
		}
	}
}

func failAt(t token, format string, args ...any) {
	panic(syntaxError{fmt.Errorf("line %d, column %d: %s", t.pos.Line, t.pos.Column, fmt.Sprintf(format, args...))})
}

func (t *tokens) expected(what string) {
	failAt(t.peek(0), "expected %s, found %q", what, t.peek(0).text)
}

func (t *tokens) peek(ahead int) token { return t.list[min(t.at+ahead, len(t.list)-1)] }

func (t *tokens) next() token {
	t.at++
	return t.peek(-1)
}

func (t *tokens) accept(text string) bool {
	if t.peek(0).text != text {
		return false
	}
	t.at++
	return true
}

func (t *tokens) expect(text string) {
	if !t.accept(text) {
		t.expected(strconv.Quote(text))
	}
}

func (t *tokens) take(kind rune, what string) token {
	if t.peek(0).kind != kind {
		t.expected(what)
	}
	return t.next()
}

func (t *tokens) name() token { return t.take(scanner.Ident, "a name") }

// oneOf takes the next token if it is among words, and returns its index or -1.
func (t *tokens) oneOf(words []string) int {
	i := slices.Index(words, t.peek(0).text)
	if i >= 0 {
		t.at++
	}
	return i
}

// enumerated takes the next token if it names one of the first count values of T.
func enumerated[T interface {
	~uint8
	fmt.Stringer
}](t *tokens, count T) (value T, ok bool) {
	for value = range count {
		if t.accept(value.String()) {
			return value, true
		}
	}
	return 0, false
}

func (t *tokens) quoted() string {
	quoted := t.take(scanner.String, "a string")
	text, err := strconv.Unquote(quoted.text)
	if err != nil {
		failAt(quoted, "bad string %s", quoted.text)
	}
	return text
}

func (t *tokens) sign() string {
	if t.accept("-") {
		return "-"
	}
	t.accept("+")
	return ""
}

func (t *tokens) integer(lo, hi int64) int64 {
	sign, digits := t.sign(), t.take(scanner.Int, "an integer")
	n, err := strconv.ParseInt(sign+digits.text, 0, 64)
	if err != nil || n < lo || n > hi {
		failAt(digits, "%s%s is out of range", sign, digits.text)
	}
	return n
}

func (t *tokens) int64() int64 { return t.integer(math.MinInt64, math.MaxInt64) }

func (t *tokens) int32() int32 { return int32(t.integer(math.MinInt32, math.MaxInt32)) }

// float reads a number, and rounds it to 32 bits if an f follows or bits says so.
func (t *tokens) float(bits int) float64 {
	sign, digits := t.sign(), t.next()
	if t.peek(0).text == "f" {
		bits = 32
	}
	x, err := strconv.ParseFloat(sign+digits.text, bits)
	if err != nil || digits.kind == scanner.Ident {
		failAt(digits, "bad number %q", sign+digits.text)
	}
	return x
}

// each reads one or more items with commas between them.
func (t *tokens) each(item func()) {
	for item(); t.accept(","); {
		item()
	}
}

// enclosed reads any number of items between brackets.
func (t *tokens) enclosed(opening, closing string, item func()) {
	if t.expect(opening); !t.accept(closing) {
		t.each(item)
		t.expect(closing)
	}
}
