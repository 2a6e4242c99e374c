package main

import (
	"cmp"
	"fmt"
	"log"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ilk/ilk/internal/collate/layout"
	"github.com/ilk/ilk/internal/locale/icudata"
)

// firstHan is the string that stands for the start of the Han script, after which CLDR leaves room for all of it.
const firstHan = "\uFDD1\u5B57"

// A parser reads the syntax of Unicode's Technical Standard 35, part 5, as far as CLDR uses it.
type parser struct {
	all  bundles
	root *root
	rest string
	out  []layout.Rule
}

// parseRules returns a tailoring as lines of the rules file, with its imports in place.
func parseRules(all bundles, root *root, locale, kind string) string {
	p := parser{all: all, root: root}
	p.include(locale, kind)
	for p.skip(""); p.rest != ""; p.skip("") {
		switch {
		case p.skip("&"):
			p.reset()
		case p.skip("["):
			p.option(p.bracketed())
		default:
			p.relation()
		}
	}
	var text strings.Builder
	for _, rule := range p.out {
		text.WriteString(rule.String())
	}
	return text.String()
}

func (p *parser) include(locale, kind string) {
	p.rest = p.all[locale]["collations"].(icudata.Table)[kind].(icudata.Table)["Sequence"].(string) + p.rest
}

// skip passes white space, and then token if that is next.
func (p *parser) skip(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeftFunc(p.rest, isSpace), token)
	return found
}

func isSpace(r rune) bool { return unicode.Is(unicode.Pattern_White_Space, r) }

// bracketed reads up to the end of a bracket that is open.
func (p *parser) bracketed() (inside string) {
	inside, p.rest, _ = strings.Cut(p.rest, "]")
	if strings.Contains(inside, "[") {
		p.skip("]")
	}
	return inside
}

func (p *parser) option(text string) {
	switch name, value, _ := strings.Cut(text, " "); name {
	case "import":
		locale, kind, _ := strings.Cut(value, "-u-co-")
		p.include(strings.Replace(locale, "und", "root", 1), cmp.Or(kind, "standard"))
	case "suppressContractions":
		p.out = append(p.out, layout.Rule{Op: layout.Suppress, Text: strings.TrimPrefix(value, "[")})
	}
}

func (p *parser) reset() {
	rule := layout.Rule{Op: layout.Reset, Level: layout.Identical}
	if p.skip("[before ") {
		rule.Level = layout.Level(p.bracketed()[0] - '0')
	}
	atElement := func(e layout.Element) { rule.Op, rule.Text = layout.ResetElement, fmt.Sprintf("%x", e) }
	switch {
	case p.skip("[last regular]"):
		rule.Text = firstHan
	case p.skip("[last primary ignorable]"):
		atElement(p.root.lastBefore(1 << 32))
	case p.skip("[last secondary ignorable]"):
		atElement(p.root.lastBefore(1 << 16))
	case p.skip("[last tertiary ignorable]"):
		atElement(0)
	default:
		rule.Text = p.text()
	}
	p.out = append(p.out, rule)
}

func (p *parser) relation() {
	// A difference at the fourth level is none, since no comparison goes that far.
	rule := layout.Rule{Op: layout.Relate, Level: layout.Identical}
	if !p.skip("=") {
		after := strings.TrimLeft(p.rest, "<")
		rule.Level, p.rest = layout.Level(len(p.rest)-len(after)), after
	}
	if p.skip("*") {
		rule.Op = layout.RelateEach
	}
	rule.Text = p.text()
	for p.skip("-") {
		last, _ := utf8.DecodeLastRuneInString(rule.Text)
		more := p.text()
		for end, _ := utf8.DecodeRuneInString(more); last+1 < end; last++ {
			rule.Text += string(last + 1)
		}
		rule.Text += more
	}
	if p.skip("|") {
		rule.Prefix, rule.Text = rule.Text, p.text()
	}
	if p.skip("/") {
		rule.Extension = p.text()
	}
	p.out = append(p.out, rule)
}

// text reads a string, in which ASCII's punctuation and white space must be quoted.
func (p *parser) text() string {
	var text strings.Builder
	p.skip("")
	for quoted := false; p.rest != ""; {
		r, size := utf8.DecodeRuneInString(p.rest)
		if strings.HasPrefix(p.rest, "''") {
			size++
		} else if r == '\'' {
			quoted, p.rest = !quoted, p.rest[1:]
			continue
		} else if !quoted && (isSpace(r) || r < unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r)) {
			break
		}
		text.WriteRune(r)
		p.rest = p.rest[size:]
	}
	if text.Len() == 0 || strings.ContainsAny(text.String(), "\t\n") {
		log.Fatalf("cannot read the rule before %.40q", p.rest)
	}
	return text.String()
}
