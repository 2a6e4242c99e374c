package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt/lanes"
)

// An overlap is a stream that is written, and memory that a test must show to be clear of it: another stream, or a scattered load.
type overlap struct {
	written, other *stream
	load           *ir.Value
}

// maxOverlaps bounds those tests.
const maxOverlaps = 40

// checkOrder finds where it could matter that the vector loop does all the loads of its turns before any store.
func (p *vectorPlan) checkOrder() {
	for i, s := range p.streams {
		if len(s.writes) == 0 {
			continue
		}
		p.checkOrderWithin(s)
		for j, other := range p.streams {
			if i != j && (j > i || len(other.writes) == 0) {
				p.noteOverlap(s, other)
			}
		}
		for _, load := range p.scattered {
			p.noteOverlapWithLoad(s, load)
		}
	}
	p.findCellOverlaps()
	if len(p.overlaps) > maxOverlaps {
		p.refuse("too many of its arrays might overlap")
	}
}

func (p *vectorPlan) noteOverlap(written, other *stream) {
	if written.mayChangeAny(other) || other.mayChangeAny(written) {
		p.overlaps = append(p.overlaps, overlap{written: written, other: other})
	}
}

func (p *vectorPlan) noteOverlapWithLoad(written *stream, load *ir.Value) {
	if load.Flags&ir.Invariant == 0 && p.cellOf(load) == nil && written.mayChange(load) {
		p.overlaps = append(p.overlaps, overlap{written: written, load: load})
	}
}

func (s *stream) mayChangeAny(other *stream) bool {
	return slices.ContainsFunc(other.accesses, func(a touch) bool { return s.mayChange(a.v) })
}

// mayChange reports whether a store of s, on any turn, can change what an access of another address touches.
func (s *stream) mayChange(v *ir.Value) bool {
	return slices.ContainsFunc(s.accesses, func(a touch) bool {
		w := placeOf(a.v)
		return a.v.Op == ir.Store && w.mayChange(placeOf(v)) && (spaceOf(w.root) != inObject || !isMethodTable(v.Args[0]))
	})
}

func isMethodTable(v *ir.Value) bool { return v.Op == ir.Load && v.IsOutsideHeap() }

// meets reports whether field g, some turns later within the given range, overlaps f.
func (s *stream) meets(f, g lanes.Field, fromTurn, toTurn int) bool {
	for turn := fromTurn; turn <= toTurn; turn++ {
		if moved := int64(turn) * s.stride; f.Offset < g.End()+moved && g.Offset+moved < f.End() {
			return true
		}
	}
	return false
}

func (p *vectorPlan) checkOrderWithin(s *stream) {
	last := p.layout.Turns - 1
	for _, store := range s.accesses {
		for _, load := range s.accesses {
			if store.v.Op == ir.Store && load.v.Op == ir.Load &&
				(s.meets(store.Field, load.Field, 1, last) || p.mayFollow(load, store) && s.meets(store.Field, load.Field, 0, 0)) {
				p.refuse("a turn reads what was written just before")
			}
		}
	}
	for _, w := range s.writes {
		for _, other := range s.writes {
			if s.meets(w.Field, other.Field, 1, last) || w != other && s.meets(w.Field, other.Field, 0, 0) {
				p.refuse("it writes the same elements more than once")
			}
		}
	}
}

// mayFollow reports whether one turn can do a after b.
func (p *vectorPlan) mayFollow(a, b touch) bool {
	reached := []*ir.Block{b.v.Block}
	for _, block := range p.blocks[1:] {
		if slices.ContainsFunc(block.Preds, func(pred *ir.Block) bool { return slices.Contains(reached, pred) }) {
			reached = append(reached, block)
		}
	}
	return a.order > b.order && slices.Contains(reached, a.v.Block)
}

// canRepeat reports whether doing a turn again changes nothing, given that different streams keep apart.
func (p *vectorPlan) canRepeat() bool {
	last := p.layout.Turns - 1
	return len(p.previous) == 0 && !slices.ContainsFunc(p.reductions, func(r reduction) bool { return r.Counts() }) &&
		!slices.ContainsFunc(p.streams, func(s *stream) bool {
			return slices.ContainsFunc(s.writes, func(w *write) bool {
				return slices.ContainsFunc(s.fields(ir.Load), func(f lanes.Field) bool { return s.meets(w.Field, f, -last, last) })
			})
		})
}
