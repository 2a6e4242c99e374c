package view

import (
	"cmp"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
)

// shortestFold is the fewest rows between two changes that are worth hiding.
const shortestFold = 3

// detail is one pair of listings, ready to draw.
type detail struct {
	Same bool `json:"same"`
	// Summaries has what changed, and what would have with the sides exchanged.
	Summaries [2][]string `json:"summaries"`
	// Sides has null for a listing that is missing.
	Sides [2]*body `json:"sides"`
	// Rows has the base's line, the new side's line and the compare.Op of each row.
	Rows [][3]int `json:"rows,omitempty"`
	// Hunks has the ranges of rows that are not folded at first.
	Hunks [][2]int `json:"hunks,omitempty"`
}

type body struct {
	FirstLine int       `json:"firstLine"`
	Lines     [][]piece `json:"lines"`
	Symbols   []symbol  `json:"symbols"`
	Graph     *graph    `json:"graph,omitempty"`
}

// piece is a part of a line that is drawn in one way.
type piece struct {
	Text    string `json:"t"`
	Class   string `json:"c,omitempty"`
	Symbol  int    `json:"s,omitempty"`
	Changed bool   `json:"x,omitempty"`
}

// classes names the style of each kind of token.
var classes = [...]string{
	read.Mnemonic: "mnemonic", read.Keyword: "keyword", read.Number: "number", read.Address: "number",
	read.Symbol: "name", read.Comment: "comment", read.Register: "register",
	read.Label: "label", read.Slot: "local", read.Variable: "local",
}

// details describes each pair of listings of a method.
func (c *comparison) details(method int) []detail {
	m := c.Methods[method]
	list := make([]detail, len(m.Pairs))
	for i, p := range m.Pairs {
		list[i] = c.detail(m, p)
	}
	return list
}

func (c *comparison) detail(m *compare.Method, p compare.Pair) detail {
	d := c.Diff(p)
	out := detail{Same: p.Same}
	bodies := [2]*read.Body{d.Base, d.New}
	words := [2]map[int][]compare.Span{{}, {}}
	changedBlocks := [2]map[int]bool{{}, {}}
	paired := p.Base != nil && p.New != nil
	for _, row := range d.Rows {
		if c.report.Single {
			row.Op = compare.Equal
		}
		out.Rows = append(out.Rows, [3]int{row.Base, row.New, int(row.Op)})
		if row.Op == compare.Replace {
			words[0][row.Base], words[1][row.New] = d.Words(row)
		}
		for s, line := range [2]int{row.Base, row.New} {
			if paired && line >= 0 && row.Op.IsChange() {
				changedBlocks[s][int(bodies[s].Lines[line].Block)] = true
			}
		}
	}
	for _, h := range d.Hunks(c.opts.Context) {
		if n := len(out.Hunks) - 1; n >= 0 && h.Start-out.Hunks[n][1] < shortestFold {
			out.Hunks[n][1] = h.End
		} else {
			out.Hunks = append(out.Hunks, [2]int{h.Start, h.End})
		}
	}
	for s := 0; s < len(out.Summaries) && !c.report.Single; s++ {
		out.Summaries[s] = d.Summary()
		d.Swap()
	}
	for s, l := range listingsOf(p) {
		if l != nil {
			names := newSymbols(bodies[s], func(name string) int { return c.callee(name, m.Tier) })
			out.Sides[s] = newBody(bodies[s], names, words[s])
			out.Sides[s].Graph = newGraph(bodies[s], changedBlocks[s])
		}
	}
	return out
}

// callee returns the method with a name, in the caller's tier if it has that, or -1.
func (c *comparison) callee(name, tier string) int {
	found := -1
	for _, found = range c.named[name] {
		if c.Methods[found].Tier == tier {
			break
		}
	}
	return found
}

func newBody(b *read.Body, names *symbols, words map[int][]compare.Span) *body {
	out := &body{FirstLine: b.Line, Lines: make([][]piece, len(b.Lines))}
	var tokens []read.Token
	for i := range b.Lines {
		l := &b.Lines[i]
		cut := cutter{text: l.Text, changed: words[i], pieces: []piece{}}
		if b.Format != read.Text {
			if t, ok := variableOf(l); ok {
				cut.upTo(int(t.Start), "comment", 0)
				cut.upTo(int(t.End), classes[t.Kind], names.of(i, t))
			}
			cut.upTo(int(l.Start), "comment", 0)
			tokens = b.Tokens(tokens[:0], i)
			for _, t := range tokens {
				cut.upTo(int(t.Start), "", 0)
				cut.upTo(int(t.End), classes[t.Kind], names.of(i, t))
			}
			cut.upTo(len(l.Text), "comment", 0)
		}
		cut.upTo(len(l.Text), "", 0)
		out.Lines[i] = cut.pieces
	}
	out.Symbols = names.list
	return out
}

// cutter cuts a line into pieces, at the ends of both tokens and changed words.
type cutter struct {
	text    string
	changed []compare.Span
	pieces  []piece
	at      int
	start   int // of the last piece
}

func (c *cutter) upTo(limit int, class string, symbol int) {
	for c.at < limit {
		for len(c.changed) > 0 && c.changed[0].End <= c.at {
			c.changed = c.changed[1:]
		}
		p, end := piece{Class: class, Symbol: symbol}, limit
		if len(c.changed) > 0 {
			span := c.changed[0]
			if p.Changed = span.Start <= c.at; p.Changed {
				end = min(limit, span.End)
			} else {
				end = min(limit, span.Start)
			}
		}
		if n := len(c.pieces) - 1; n >= 0 && cmp.Or(symbol, c.pieces[n].Symbol) == 0 && c.pieces[n].Class == class && c.pieces[n].Changed == p.Changed {
			c.pieces[n].Text = c.text[c.start:end]
		} else {
			p.Text, c.start = c.text[c.at:end], c.at
			c.pieces = append(c.pieces, p)
		}
		c.at = end
	}
}
