package render

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// page is a part of a report, in either text or Markdown.
type page struct {
	report
	bytes.Buffer
}

// The terminal's styles.
const (
	bold    = "\x1b[1m"
	red     = "\x1b[31m"
	green   = "\x1b[32m"
	cyan    = "\x1b[36m"
	reverse = "\x1b[7m"
	forward = "\x1b[27m"
	plain   = "\x1b[m"
)

func (p *page) style(style string) {
	if p.Color {
		p.WriteString(style)
	}
}

// Printable replaces the control characters that would drive a terminal.
func Printable(s string) string {
	for i := range len(s) {
		if c := s[i]; c-' ' >= 0x7F-' ' && c != '\t' {
			return strings.Map(func(r rune) rune {
				if unicode.IsControl(r) && r != '\t' {
					return utf8.RuneError
				}
				return r
			}, s)
		}
	}
	return s
}

// words writes text that may come from a listing, so that it stays text.
func (p *page) words(s string) {
	if s = Printable(s); !p.markdown {
		p.WriteString(s)
		return
	}
	for i := range len(s) {
		if strings.IndexByte("\\`*_[]<>|&~$#@", s[i]) >= 0 {
			p.WriteByte('\\')
		}
		p.WriteByte(s[i])
	}
}

func (p *page) paragraph(s string) {
	for line := range strings.SplitSeq(s, "\n") {
		p.words(line)
		p.WriteByte('\n')
	}
	p.WriteByte('\n')
}

func (p *page) heading(s string) {
	if p.markdown {
		p.WriteString("#### ")
	}
	p.style(bold)
	p.words(s)
	p.style(plain)
	p.WriteByte('\n')
	if p.markdown {
		p.WriteByte('\n')
	}
}

func (p *page) sentences(list []string) {
	for _, s := range list {
		if p.markdown {
			p.WriteString("* ")
		} else {
			p.WriteString("  ")
		}
		p.words(s)
		p.WriteByte('\n')
	}
	if len(list) > 0 {
		p.WriteByte('\n')
	}
}

// table writes rows of numbers that end with a name. The first row has the titles.
func (p *page) table(rows [][]string) {
	last := len(rows[0]) - 1
	widths := make([]int, last)
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], len(row[i]))
		}
	}
	for n, row := range rows {
		between := "  "
		if p.markdown {
			between = "| "
		}
		for i, cell := range row[:last] {
			p.WriteString(between + strings.Repeat(" ", widths[i]-len(cell)) + cell + " ")
		}
		p.WriteString(between)
		p.words(row[last])
		if p.markdown {
			p.WriteString(" |")
			if n == 0 {
				p.WriteString("\n" + strings.Repeat("|--:", last) + "|---|")
			}
		}
		p.WriteByte('\n')
	}
	p.WriteByte('\n')
}
