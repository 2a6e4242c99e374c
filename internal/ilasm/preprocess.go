package ilasm

import "maps"

// maxExpandedBytes bounds the text that macros may produce in one file.
const maxExpandedBytes = 64 << 20

// preprocessor is the lexer's state for #define and #ifdef. What it points to
// is never changed in place, so a saved lexer stays valid.
type preprocessor struct {
	active     bool // a directive has been seen
	macros     map[string]string
	expansion  *expansion
	conditions int // open #ifdef blocks
	expanded   int
}

// expansion is a macro being read, and where to go on after it.
type expansion struct {
	name  string
	use   position
	src   string
	off   int
	outer *expansion
}

// preprocess acts on the current token and reports whether it consumed it.
func (l *lexer) preprocess() bool {
	switch tok := l.tok; {
	case tok.kind == tokWord:
		text, defined := l.macros[tok.text]
		if defined {
			l.expand(text)
		}
		return defined
	case tok.kind == tokEOF && l.expansion != nil:
		l.src, l.off, l.expansion = l.expansion.src, l.expansion.off, l.expansion.outer
		return true
	case tok.kind == tokEOF && l.conditions > 0:
		fail(tok.pos, "#endif is missing")
	case tok.kind == tokDirective && tok.text[0] == '#' && tok.text != "#line":
		l.active = true
		l.runDirective(tok)
		return true
	}
	return false
}

func (l *lexer) expand(text string) {
	for e := l.expansion; e != nil; e = e.outer {
		if e.name == l.tok.text {
			fail(l.tok.pos, "macro %s expands to itself", e.name)
		}
	}
	if l.expanded += len(text) + 1; l.expanded > maxExpandedBytes {
		fail(l.tok.pos, "macros expand to more than %d MiB", maxExpandedBytes>>20)
	}
	l.expansion = &expansion{l.tok.text, l.tok.pos, l.src, l.off, l.expansion}
	l.src, l.off = text, 0
}

func (l *lexer) runDirective(directive token) {
	switch directive.text {
	case "#define":
		name, text := l.macroName(), ""
		if l.skipSpace(); l.byteAt(l.off) == '"' {
			l.scan()
			text = unquote(l.tok.text)
		}
		macros := map[string]string{}
		maps.Copy(macros, l.macros)
		macros[name], l.macros = text, macros
	case "#undef":
		l.macros = maps.Clone(l.macros)
		delete(l.macros, l.macroName())
	case "#ifdef", "#ifndef":
		l.conditions++
		if _, defined := l.macros[l.macroName()]; defined != (directive.text == "#ifdef") {
			l.skipBranch(directive)
		}
	case "#else", "#endif":
		if l.conditions == 0 {
			fail(directive.pos, "%s without #ifdef", directive.text)
		}
		if directive.text == "#else" {
			l.skipBranch(directive)
		} else {
			l.conditions--
		}
	default:
		fail(directive.pos, "%s is not supported", directive.text)
	}
}

func (l *lexer) macroName() string {
	if l.scan(); l.tok.kind != tokWord {
		fail(l.tok.pos, "expected a macro name, found %v", l.tok)
	}
	return l.tok.text
}

// skipBranch moves past the #else or #endif that matches the directive.
func (l *lexer) skipBranch(directive token) {
	for depth := 0; ; {
		switch l.scan(); l.tok.text {
		case "":
			fail(directive.pos, "%s has no #endif", directive.text)
		case "#ifdef", "#ifndef":
			depth++
		case "#else":
			if depth == 0 {
				return
			}
		case "#endif":
			if depth--; depth < 0 {
				l.conditions--
				return
			}
		}
	}
}
