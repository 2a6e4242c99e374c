package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
)

func (p *page) section(s section) {
	d := p.Diff(s.Pair)
	defer d.Release()
	p.heading(s.title)
	if s.summarize {
		p.sentences(d.Summary())
	}
	fence := "```"
	for p.markdown && (strings.Contains(d.Base.Text, fence) || strings.Contains(d.New.Text, fence)) {
		fence += fence
	}
	if p.markdown {
		p.WriteString(fence + "diff\n")
	}
	for _, h := range d.Hunks(p.Context) {
		rows := d.Rows[h.Start:h.End]
		p.style(cyan)
		fmt.Fprintf(p, "@@%s%s @@", place(d.Base, rows, false), place(d.New, rows, true))
		p.style(plain)
		if places := d.Sources(rows); places != nil {
			p.WriteString(" " + Printable(strings.Join(places, ", ")))
		}
		p.WriteByte('\n')
		if p.Width > 0 {
			p.sideBySide(d, rows)
		} else {
			p.unified(d, rows)
		}
	}
	if p.markdown {
		p.WriteString(fence + "\n")
	}
	p.WriteByte('\n')
}

// place says where one side of some rows starts in its file.
func place(b *read.Body, rows []compare.Row, isNew bool) string {
	for _, row := range rows {
		line := row.Base
		if isNew {
			line = row.New
		}
		if line >= 0 {
			return fmt.Sprintf(" %s:%d", Printable(b.File.Path), b.Line+line)
		}
	}
	return ""
}

// unified writes each run of changes as its old lines and then its new ones.
// The lines around them are the new side's.
func (p *page) unified(d *compare.Diff, rows []compare.Row) {
	isContext := func(row compare.Row) bool { return !row.Op.IsChange() && row.New >= 0 }
	for len(rows) > 0 {
		n := slices.IndexFunc(rows, isContext)
		if n < 0 {
			n = len(rows)
		} else if n == 0 {
			p.line(' ', "", d.New.Lines[rows[0].New].Text, nil)
			rows = rows[1:]
			continue
		}
		for _, row := range rows[:n] {
			if row.Op.IsChange() && row.Base >= 0 {
				words, _ := p.changedWords(d, row)
				p.line('-', red, d.Base.Lines[row.Base].Text, words)
			}
		}
		for _, row := range rows[:n] {
			if row.New >= 0 {
				_, words := p.changedWords(d, row)
				p.line('+', green, d.New.Lines[row.New].Text, words)
			}
		}
		rows = rows[n:]
	}
}

func (p *page) changedWords(d *compare.Diff, row compare.Row) (base, new []compare.Span) {
	if !p.Color {
		return nil, nil
	}
	return d.Words(row)
}

func (p *page) line(mark byte, color, text string, words []compare.Span) {
	p.style(color)
	p.WriteByte(mark)
	p.marked(text, words, func(s string) { p.WriteString(Printable(s)) })
	if color != "" {
		p.style(plain)
	}
	p.WriteByte('\n')
}

// marked writes text through put, with some words in reverse video.
func (p *page) marked(text string, words []compare.Span, put func(string)) {
	at := 0
	for _, w := range words {
		put(text[at:w.Start])
		p.style(reverse)
		put(text[w.Start:w.End])
		p.style(forward)
		at = w.End
	}
	put(text[at:])
}

func (p *page) sideBySide(d *compare.Diff, rows []compare.Row) {
	width := (p.Width - len(" | ")) / 2
	for _, row := range rows {
		base, new := p.changedWords(d, row)
		left, right := red, green
		if !row.Op.IsChange() {
			left, right = "", ""
		}
		used := p.cell(d.Base, row.Base, left, base, width)
		p.WriteString(strings.Repeat(" ", width-used))
		p.WriteString([...]string{compare.Equal: "   ", compare.Cosmetic: "   ", compare.Replace: " | ", compare.Delete: " < ", compare.Insert: " > "}[row.Op])
		p.cell(d.New, row.New, right, new, width)
		p.WriteByte('\n')
	}
}

// cell writes as much of a line as fits, and returns the columns that it took.
func (p *page) cell(b *read.Body, line int, color string, words []compare.Span, width int) (used int) {
	if line < 0 {
		return 0
	}
	const tab = 4
	p.style(color)
	p.marked(b.Lines[line].Text, words, func(s string) {
		for _, r := range Printable(s) {
			switch {
			case used == width:
				return
			case used == width-1:
				p.WriteRune('…')
			case r == '\t':
				n := min(tab-used%tab, width-1-used)
				p.WriteString("    "[:n])
				used += n - 1
			default:
				p.WriteRune(r)
			}
			used++
		}
	})
	p.style(plain)
	return used
}
