package ilasm

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/cil"
)

// A clauseOrder keeps clauses in the order written, except that inner ones
// precede outer ones and that the handlers of one .try stay together.
type clauseOrder struct {
	tries   []*tryDirective
	blocks  map[codeSpan]*tryBlock
	regions []region
}

type codeSpan struct{ start, end int }

// A tryDirective is one .try with its handlers.
type tryDirective struct {
	block   *tryBlock
	clauses []clause
	inner   []*tryDirective // directly inside a handler or a filter
	place   int             // of the last clause, among those written
}

// A tryBlock is a span of code with all that protects it.
type tryBlock struct {
	tries []*tryDirective
	inner []*tryDirective // directly inside the span
}

// A region is a span that can enclose others.
type region struct {
	codeSpan
	kind  int
	inner *[]*tryDirective
}

// Of two regions with one span, the first kind encloses the second.
const (
	handlerRegion = iota
	tryRegion
)

func (o *clauseOrder) add(c clause, continued bool) {
	try, handler := codeSpan{c.TryStart, c.TryEnd}, codeSpan{c.HandlerStart, c.HandlerEnd}
	if c.Kind == cil.ClauseFilter {
		handler.start = c.FilterStart
	}
	if o.blocks == nil {
		o.blocks = map[codeSpan]*tryBlock{}
	}
	b := o.blocks[try]
	if b == nil {
		b = new(tryBlock)
		o.blocks[try], o.regions = b, append(o.regions, region{try, tryRegion, &b.inner})
	}
	if !continued {
		fresh := &tryDirective{block: b}
		b.tries, o.tries = append(b.tries, fresh), append(o.tries, fresh)
	}
	d := b.tries[len(b.tries)-1]
	d.clauses, d.place = append(d.clauses, c), len(o.regions)
	o.regions = append(o.regions, region{handler, handlerRegion, &d.inner})
}

func (o *clauseOrder) clauses() []clause {
	o.nest()
	return appendInnerFirst(nil, o.tries)
}

// nest enters each .try in the smallest region around it.
func (o *clauseOrder) nest() {
	slices.SortStableFunc(o.regions, func(a, b region) int { return cmp.Or(a.start-b.start, b.end-a.end, a.kind-b.kind) })
	var open []region
	for _, r := range o.regions {
		for len(open) > 0 && open[len(open)-1].end < r.end {
			open = open[:len(open)-1]
		}
		if len(open) > 0 && r.kind == tryRegion {
			inner := open[len(open)-1].inner
			*inner = append(*inner, o.blocks[r.codeSpan].tries...)
		}
		open = append(open, r)
	}
}

// appendInnerFirst takes what it lists, so it lists nothing twice, even if invalid regions enclose one another.
func appendInnerFirst(list []clause, tries []*tryDirective) []clause {
	slices.SortFunc(tries, func(a, b *tryDirective) int { return a.place - b.place })
	for _, d := range tries {
		own, inner := d.clauses, slices.Concat(d.block.inner, d.inner)
		d.clauses, d.block.inner, d.inner = nil, nil, nil
		list = append(appendInnerFirst(list, inner), own...)
	}
	return list
}
