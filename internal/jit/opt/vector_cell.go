package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt/lanes"
)

// A cell is a variable of the loop that lies in memory: a field or an element that each turn adds to, or the
// copy of a local that a handler may read. The vector loop stores it once, at its end.
type cell struct {
	load, store *ir.Value // load is nil for a copy
	// stream stands for it in tests of overlap.
	*stream
}

// findCells comes before anything is taken to be uniform, since a cell's load is not.
func (p *vectorPlan) findCells() {
	var loads, stores []*ir.Value
	for _, b := range p.blocks {
		for _, v := range b.Values {
			switch v.Op {
			case ir.Load:
				loads = append(loads, v)
			case ir.Store:
				stores = append(stores, v)
			}
		}
	}
	trial := motions{simpleLoop: p.simpleLoop, detours: p.detours}
	for _, store := range stores {
		if !trial.isUniform(store.Args[0]) {
			continue
		}
		c := cell{store: store, stream: &stream{address: store.Args[0]}}
		c.accesses = []touch{{Field: lanes.Field{Offset: store.Int, Kind: store.Mem}, v: store}}
		if i := slices.IndexFunc(loads, func(v *ir.Value) bool { return placeOf(v).same(placeOf(store)) }); i >= 0 {
			c.load = loads[i]
			p.setVarying(c.load)
		}
		p.cells = append(p.cells, c)
		if !p.isWellKept(c) {
			p.refuse("each turn writes to the same field or element")
		}
	}
}

func (p *vectorPlan) isWellKept(c cell) bool {
	switch {
	case c.load == nil:
		return p.runsEveryTurn(c.store.Block) && p.feeds(c.store.Args[1]) != nil && c.store.Flags&ir.Faults == 0 && c.address.Op.Is(ir.Floats)
	case c.store.Mem != abi.I32 && c.store.Mem != abi.I64:
		return false
	}
	return p.precedes(c.load, c.store)
}

// precedes reports whether a is done before b, on any turn that does b.
func (p *vectorPlan) precedes(a, b *ir.Value) bool {
	if a.Block == b.Block {
		return slices.Index(a.Block.Values, a) < slices.Index(a.Block.Values, b)
	}
	return p.graph.Dominates(a.Block, b.Block)
}

// cellOf returns the cell that v loads or stores, or nil.
func (p *vectorPlan) cellOf(v *ir.Value) *cell {
	if i := slices.IndexFunc(p.cells, func(c cell) bool { return c.load == v || c.store == v }); i >= 0 {
		return &p.cells[i]
	}
	return nil
}

// nextOf returns what a cell holds after a turn.
func (p *vectorPlan) nextOf(c cell) *lanes.Node {
	stores := p.turn.reaching([]*ir.Block{c.store.Block}, p.turn.Truth(true))
	return p.turn.Select(stores, p.turn.node(c.store.Args[1]), p.turn.node(c.load))
}

// findCellOverlaps lists what must be tested to lie apart from each cell.
func (p *vectorPlan) findCellOverlaps() {
	for i, c := range p.cells {
		for _, s := range p.streams {
			p.noteOverlap(c.stream, s)
		}
		for _, other := range p.cells[:i] {
			p.noteOverlap(c.stream, other.stream)
		}
		for _, load := range p.scattered {
			p.noteOverlapWithLoad(c.stream, load)
		}
	}
}

// storeCells writes none that the loop itself would have left alone.
func (l *vectorLoop) storeCells(after map[*ir.Value]*ir.Value) {
	for _, c := range l.plan.cells {
		value, unchanged := after[l.plan.feeds(c.store.Args[1])], condition{ir.Equal, l.k.get(l.Builder), l.Int64(0)}
		if c.load != nil {
			value, unchanged = after[c.load], condition{ir.Equal, after[c.load], l.guard.first(c.load)}
		}
		next := l.newBlock()
		l.branch(unchanged, next, 0)
		l.Store(c.store.Mem, l.guard.first(c.address), c.store.Int, 0, value)
		l.jump(next)
		l.at.Block = next
	}
}
