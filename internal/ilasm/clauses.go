package ilasm

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/cil"
)

type codeSpan struct{ start, end int }

// A tryBlock is the clauses that protect one span.
type tryBlock struct {
	clauses []clause
	last    int         // where the last of them was written
	inner   []*tryBlock // directly inside the span, a handler or a filter
	listed  bool
}

// A region is a span that belongs to a tryBlock.
type region struct {
	codeSpan
	handler bool
	block   *tryBlock
}

// orderClauses keeps clauses in the order written, except that inner ones precede
// outer ones and that the handlers of one span stay together.
func orderClauses(written []clause) []clause {
	if len(written) < 2 {
		return written
	}
	ordered := make([]clause, 0, len(written))
	var list func(blocks []*tryBlock)
	list = func(blocks []*tryBlock) {
		slices.SortFunc(blocks, func(a, b *tryBlock) int { return a.last - b.last })
		for _, b := range blocks {
			if !b.listed {
				b.listed = true
				list(b.inner)
				ordered = append(ordered, b.clauses...)
			}
		}
	}
	blocks, regions := groupClauses(written)
	nest(regions)
	list(blocks)
	return ordered
}

func groupClauses(written []clause) (blocks []*tryBlock, regions []region) {
	bySpan := map[codeSpan]*tryBlock{}
	for i, c := range written {
		try, handler := codeSpan{c.TryStart, c.TryEnd}, codeSpan{c.HandlerStart, c.HandlerEnd}
		b := bySpan[try]
		if b == nil {
			b = new(tryBlock)
			bySpan[try], blocks, regions = b, append(blocks, b), append(regions, region{try, false, b})
		}
		if c.Kind == cil.ClauseFilter {
			handler.start = c.FilterStart
		}
		b.clauses, b.last, regions = append(b.clauses, c), i, append(regions, region{handler, true, b})
	}
	return blocks, regions
}

// nest enters each block in the one that has the smallest region around it.
func nest(regions []region) {
	rank := map[bool]int{true: 0, false: 1} // a handler encloses a try of the same span
	slices.SortStableFunc(regions, func(a, b region) int {
		return cmp.Or(a.start-b.start, b.end-a.end, rank[a.handler]-rank[b.handler])
	})
	var open []region
	for _, r := range regions {
		for len(open) > 0 && open[len(open)-1].end < r.end {
			open = open[:len(open)-1]
		}
		if len(open) > 0 && !r.handler {
			outer := open[len(open)-1].block
			outer.inner = append(outer.inner, r.block)
		}
		open = append(open, r)
	}
}
