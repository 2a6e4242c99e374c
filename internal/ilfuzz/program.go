// Package ilfuzz tests the compiler with random programs. Generate writes a program whose behaviour is fully
// defined, a Judge runs it in several ways and compares what they print, and Shrink cuts a failing program down.
package ilfuzz

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
)

// A Program is IL text, kept as trees so that it can be shrunk.
type Program struct {
	decls       []*decl
	usesVectors bool
}

// A decl is a class or a member. It is printed only if printed text mentions its name.
type decl struct {
	name  string
	owner *decl // the class it is a member of, or nil
	text  *node // for a class, the header
	class bool
}

// A node is a piece of text: strings and other nodes.
type node struct {
	parts []any
	// sort is empty for a node that must stay. Nodes of one sort have the same effect on the stack.
	sort string
	// least is the simplest text of that sort.
	least string
}

const statementSort = "statement"

// seq joins strings, numbers, types and nodes.
func seq(parts ...any) *node {
	for i, part := range parts {
		switch part.(type) {
		case *node, string:
		default:
			parts[i] = fmt.Sprint(part)
		}
	}
	return &node{parts: parts}
}

// optional is a line that a program is valid without.
func optional(parts ...any) *node {
	n := seq(append(parts, "\n")...)
	n.sort = statementSort
	return n
}

func (n *node) add(parts ...any) { n.parts = append(n.parts, seq(parts...).parts...) }

func (n *node) write(b *strings.Builder) {
	for _, part := range n.parts {
		switch part := part.(type) {
		case *node:
			part.write(b)
		case string:
			if part != "" {
				b.WriteString(part)
				b.WriteByte(' ')
			}
		}
	}
}

func (n *node) String() string {
	var b strings.Builder
	n.write(&b)
	return b.String()
}

// declaredNames yields the names that text mentions: letters, an underscore, and any digits.
// A regular expression would take longer than the compiler does.
func declaredNames(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			at := strings.IndexByte(text, '_')
			if at < 0 {
				return
			}
			start, rest := len(strings.TrimRightFunc(text[:at], unicode.IsLetter)), strings.TrimLeftFunc(text[at+1:], unicode.IsDigit)
			if !yield(text[start : len(text)-len(rest)]) {
				return
			}
			text = rest
		}
	}
}

func firstDeclaredName(text string) string {
	for name := range declaredNames(text) {
		return name
	}
	return ""
}

// used returns the text of the declarations that the entry point needs.
func (p *Program) used() map[*decl]string {
	texts, mentioned := map[*decl]string{}, map[string]bool{"Main_": true}
	for grew := true; grew; {
		grew = false
		for _, d := range p.decls {
			if texts[d] != "" || !mentioned[d.name] || d.owner != nil && texts[d.owner] == "" {
				continue
			}
			texts[d], grew = d.text.String(), true
			for name := range declaredNames(texts[d]) {
				mentioned[name] = true
			}
		}
	}
	return texts
}

// Text returns the program's source. Run with any argument, it stops after a short first round, which suits the stress modes.
func (p *Program) Text() string {
	texts := p.used()
	var b strings.Builder
	b.WriteString(".assembly extern mscorlib {}\n.assembly fuzz {}\n")
	if p.usesVectors {
		b.WriteString(".assembly extern " + strings.Trim(intrinsics, "[]") + " {}\n")
	}
	for _, d := range p.decls {
		if texts[d] == "" || d.owner != nil {
			continue
		}
		b.WriteString(texts[d])
		if d.class {
			b.WriteString("{\n")
			for _, member := range p.decls {
				if member.owner == d && texts[member] != "" {
					b.WriteString(" " + texts[member] + "\n")
				}
			}
			b.WriteString("}")
		}
		b.WriteString("\n")
	}
	return strings.ReplaceAll(b.String(), " \n", "\n")
}
