package read

import (
	"strconv"
	"strings"
)

// TokenKind says what a token is.
type TokenKind uint8

// The kinds of token.
const (
	Punctuation TokenKind = iota
	Word
	Mnemonic
	Keyword // such as "qword" and "ptr"
	Number
	Symbol // the name of a method, helper, type or field
	Comment
	Register
	Label    // of a block or of data
	Slot     // a place in the frame: the "rbp-0x10" of "[rbp-0x10]"
	Address  // a number that may change from run to run: see [Body.IsAddress]
	Variable // such as V07
)

// Token is Text[Start:End] of a line.
type Token struct {
	Start, End int32
	Kind       TokenKind
	Reg        Reg   // a Register, or the base of a Slot
	Width      uint8 // of a Register, in bytes
	Offset     int32 // of a Slot
}

// Tokens appends the tokens of a line's code to list. Blanks, and what is outside
// [Line.Code], are in no token. Plain text is split into words and punctuation.
func (b *Body) Tokens(list []Token, line int) []Token {
	l := &b.Lines[line]
	s := scanner{Body: b, line: l, text: l.Text[:l.End], at: int(l.Start), list: list}
	switch l.Kind {
	case PlainLine:
		s.words()
	case CommentLine:
		s.comment()
	case InstructionLine:
		s.emit(Mnemonic, wordEnd(s.text, s.at))
		s.operands()
	case LocalLine:
		s.local()
	case LabelLine, DataLine:
		s.operands()
	}
	return s.list
}

// Callee returns the name of what a line calls, or "" if it is not a call or
// names nothing.
func (b *Body) Callee(line int) string {
	l := &b.Lines[line]
	if l.Flow != Call && l.Flow != Tail && l.Flow != Jump {
		return ""
	}
	// Most calls are "call [Name]", which needs no tokens.
	if operand := strings.TrimLeft(l.Code()[len(l.Mnemonic()):], " "); b.Format != C2 && strings.HasPrefix(operand, "[") {
		if end := identifierEnd(operand, 1); end > 1 && end < len(operand) && (operand[end] == '.' || operand[end] == ':') {
			return operand[1:symbolEnd(operand, 1)]
		}
	}
	for _, t := range b.Tokens(make([]Token, 0, 6), line) {
		if t.Kind == Symbol {
			return l.Text[t.Start:t.End]
		}
	}
	return ""
}

type scanner struct {
	*Body
	line *Line
	text string
	at   int
	list []Token
}

func (s *scanner) emit(kind TokenKind, end int) {
	s.list = append(s.list, Token{Start: int32(s.at), End: int32(end), Kind: kind})
	s.at = end
}

func (s *scanner) push(t Token) {
	t.Start, s.at = int32(s.at), int(t.End)
	s.list = append(s.list, t)
}

func (s *scanner) more() bool {
	s.at = skipBlanks(s.text, s.at)
	return s.at < len(s.text)
}

func identifierEnd(s string, at int) int {
	for at < len(s) && isWord(s[at]) {
		at++
	}
	return at
}

func (s *scanner) words() {
	for s.more() {
		if end := identifierEnd(s.text, s.at); end > s.at {
			s.emit(Word, end)
		} else {
			s.emit(Punctuation, s.at+1)
		}
	}
}

func (s *scanner) operands() {
	for s.more() {
		c := s.text[s.at]
		switch {
		case s.startsComment(c):
			s.comment()
		case s.Format == C2 && s.line.Flow == Call:
			if strings.HasPrefix(s.text[s.at:], "wrapper for:") {
				s.emit(Keyword, s.at+len("wrapper for:"))
			} else {
				s.emit(Symbol, len(strings.TrimRight(s.text[:find(s.text, "#", s.at+1)], " \t")))
			}
		case isWord(c), c == '<' && s.Format != C2:
			s.operand()
		default:
			s.emit(Punctuation, s.at+1)
		}
	}
}

func (s *scanner) startsComment(c byte) bool {
	if s.Format != C2 {
		return c == ';'
	}
	// A constant is written #12, and an array's type ends with a semicolon.
	rest := s.text[s.at+1:]
	return c == '!' || c == '#' && (rest == "" || !isDigit(rest[0]) && rest[0] != '-')
}

func (s *scanner) operand() {
	end := identifierEnd(s.text, s.at)
	word := s.text[s.at:end]
	if s.Format != C2 && isKeyword(word) && (end == len(s.text) || isBlank(s.text[end])) {
		s.emit(Keyword, end)
		return
	}
	if t, ok := s.name(s.at, end, true); ok {
		s.push(t)
		return
	}
	switch {
	case isDigit(s.text[s.at]):
		s.emit(Number, end)
	case s.Format == C2:
		s.emit(Word, end)
	default:
		s.emit(Symbol, symbolEnd(s.text, s.at))
	}
}

func isKeyword(word string) bool {
	switch word {
	case "ptr", "byte", "word", "dword", "qword", "gword", "bword", "xmmword", "ymmword", "zmmword", "SHORT", "reloc", "db", "dw", "dd", "dq":
		return true
	}
	return false
}

// symbolEnd finds the end of a name, whose own brackets may hold anything.
func symbolEnd(text string, start int) int {
	depth := 0
	for at := start; at < len(text); at++ {
		if text[at]-'a' < 26 {
			continue
		}
		switch text[at] {
		case '[', '(', '{':
			depth++
		case ']', ')', '}':
			if depth--; depth < 0 {
				return at
			}
		case ' ', '\t', ',':
			if depth == 0 {
				return at
			}
		}
	}
	return len(text)
}

// name reads the word text[start:end] as something that could be renamed.
func (s *scanner) name(start, end int, machine bool) (Token, bool) {
	word, t := s.text[start:end], Token{End: int32(end)}
	switch {
	case s.Format == C2 && len(word) > 1 && (word[0] == 'B' || word[0] == 'N') && all(word[1:], isDigit),
		s.Format != C2 && len(word) > 3 && (isCodeLabel(word) || isDataLabel(word)):
		t.Kind = Label
		return t, true
	case s.line.Kind == LocalLine && len(word) > 2 && word[0] == 'V' && all(word[1:], isDigit):
		t.Kind = Variable
		return t, true
	case !machine:
		return t, false
	case strings.HasPrefix(word, "0x"):
		t.Kind = Address
		return t, word == s.cookie || s.mayBeAddress(start, end)
	case end < len(s.text) && (s.text[end] == ':' || s.text[end] == '/' || s.text[end] == '.' && s.Format != C2):
		return t, false // the start of a longer name
	}
	var ok bool
	if t.Reg, t.Width, ok = register(word); !ok {
		return t, false
	}
	t.Kind = Register
	if t.Reg == RSP || t.Reg == RBP && s.FramePointer {
		s.slot(&t, start)
	}
	return t, true
}

// slot widens a frame register to take in its offset, if it has one and no index.
func (s *scanner) slot(t *Token, start int) {
	at := skipBlanks(s.text, int(t.End))
	if at == len(s.text) {
		return
	}
	switch sign := s.text[at]; sign {
	case ']':
		if start > 0 && s.text[start-1] == '[' {
			t.Kind = Slot
		}
	case '+', '-':
		if at = skipBlanks(s.text, at+1); at < len(s.text) && s.text[at] == '#' {
			at++
		}
		end := identifierEnd(s.text, at)
		if at == end || !isDigit(s.text[at]) || end < len(s.text) && s.text[end] == '*' {
			return
		}
		digits, base := s.text[at:end], 10
		if hex, ok := strings.CutPrefix(digits, "0x"); ok {
			digits, base = hex, 16
		} else if hex, ok := strings.CutSuffix(digits, "H"); ok {
			digits, base = hex, 16
		}
		if n, err := strconv.ParseInt(digits, base, 30); err == nil {
			if t.Kind, t.End, t.Offset = Slot, int32(end), int32(n); sign == '-' {
				t.Offset = -t.Offset
			}
		}
	}
}

// comment reads the rest of the line. RyuJIT's comments quote strings, so only
// labels are names there; the others' also say where values are.
func (s *scanner) comment() {
	machine := s.Format != RyuJIT && s.line.Block >= 0
	if machine || s.line.Kind == DataLine || s.line.Kind == LocalLine {
		for at := s.at; at < len(s.text); at++ {
			if s.text[at] == '"' && machine {
				at = find(s.text, `"`, at+1)
				continue
			}
			end := identifierEnd(s.text, at)
			if end == at {
				continue
			}
			if t, ok := s.name(at, end, machine); ok {
				if at > s.at {
					s.emit(Comment, at)
				}
				s.push(t)
				end = s.at
			}
			at = end - 1
		}
	}
	if s.at < len(s.text) {
		s.emit(Comment, len(s.text))
	}
}

// local reads a variable's type and home, and then its notes as a comment.
func (s *scanner) local() {
	for s.more() {
		c, end := s.text[s.at], identifierEnd(s.text, s.at)
		t, isName := s.name(s.at, end, true)
		switch {
		case isName:
			s.push(t)
		case c == '"' || c == '<':
			s.comment()
		case end > s.at:
			s.emit(Word, end)
		default:
			s.emit(Punctuation, s.at+1)
		}
	}
}

// Words splits text, from an offset on, into words and punctuation.
func Words(text string, from int) []Token {
	s := scanner{text: text, at: from}
	s.words()
	return s.list
}
