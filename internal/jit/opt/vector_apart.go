package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt/lanes"
)

// A window is the open range that a distance must lie outside of.
type window struct {
	distance  *ir.Value
	low, high int64
}

func (w window) test(b ir.Builder) condition {
	return condition{ir.AboveEqual, b.Binary(ir.Sub, w.distance, b.Int64(w.low+1)), b.Int64(w.high - w.low - 1)}
}

// testMemory tests that each stream is there, and that none which is written comes near other memory that the loop uses.
func (g *vectorGuard) testMemory() {
	for _, s := range g.plan.streams {
		if slices.ContainsFunc(s.accesses, func(a touch) bool { return a.v.Flags&ir.Faults != 0 }) {
			g.requireNonNull(g.first(s.address))
		}
	}
	for _, v := range g.plan.scattered {
		if at, _ := indexingOf(v.Args[0]); !g.plan.isUniform(v.Args[0]) && v.Flags&ir.Faults != 0 {
			g.requireNonNull(g.first(at.base))
		}
	}
	for _, o := range g.plan.overlaps {
		if o.load != nil {
			g.testLoad(o.written, o.load)
		}
	}
	for _, o := range g.plan.overlaps {
		switch {
		case o.load != nil || slices.Contains(g.distinct, [2]*ir.Value{o.written.root(), o.other.root()}):
		case o.written.stride == o.other.stride && o.other.stride != 0:
			g.testDistance(o.written, o.other)
		default:
			g.requireApart(g.reach(o.written), g.reach(o.other))
		}
	}
}

func (s *stream) allFields() []lanes.Field { return append(s.fields(ir.Load), s.fields(ir.Store)...) }

// testDistance takes two streams that keep in step. A load may come from where its own turn, or a later one, will store.
func (g *vectorGuard) testDistance(written, other *stream) {
	last := int64(g.plan.layout.Turns - 1)
	distance := g.Binary(ir.Sub, g.number(g.first(written.address)), g.number(g.first(other.address)))
	within := func(stored []lanes.Field, fromTurn int64) window {
		start, end := lanes.Extent(stored)
		otherStart, otherEnd := lanes.Extent(other.allFields())
		a, b := fromTurn*other.stride, last*other.stride
		return window{distance, min(a, b) + otherStart - end, max(a, b) + otherEnd - start}
	}
	if len(other.writes) > 0 {
		g.require(within(written.allFields(), -last).test(g.Builder))
		return
	}
	fromTurn := int64(1)
	for _, store := range written.accesses {
		if store.v.Op == ir.Store && slices.ContainsFunc(other.accesses, func(load touch) bool { return g.plan.mayFollow(load, store) }) {
			fromTurn = 0
		}
	}
	g.require(within(written.fields(ir.Store), fromTurn).test(g.Builder))
	g.repeatable = append(g.repeatable, within(written.fields(ir.Store), -last))
}

// A span is so many bytes from an address, as a number.
type span struct{ start, bytes *ir.Value }

// reach returns the memory that a stream touches on all the turns.
func (g *vectorGuard) reach(s *stream) span {
	start, end := lanes.Extent(s.allFields())
	moved := g.Binary(ir.Mul, g.Binary(ir.Sub, g.turns, g.Int64(1)), g.Int64(max(s.stride, -s.stride)))
	first := g.Binary(ir.Add, g.number(g.first(s.address)), g.Int64(start))
	if s.stride < 0 {
		first = g.Binary(ir.Sub, first, moved)
	}
	return span{first, g.Binary(ir.Add, moved, g.Int64(end-start))}
}

func (g *vectorGuard) requireApart(a, b span) {
	gap := g.Binary(ir.Sub, g.Binary(ir.Add, a.start, a.bytes), b.start)
	g.require(condition{ir.AboveEqual, g.Binary(ir.Sub, gap, g.Int64(1)), g.Binary(ir.Sub, g.Binary(ir.Add, a.bytes, b.bytes), g.Int64(1))})
}

// testLoad tests that a stream does not write what a scattered load reads.
func (g *vectorGuard) testLoad(written *stream, load *ir.Value) {
	p, address := g.plan, load.Args[0]
	object, other := written.root(), placeOf(load).root
	if object.Type == abi.Ref && other.Type == abi.Ref && object != other && (address == other || !p.isUniform(load)) {
		g.require(condition{ir.NotEqual, g.first(object), g.first(other)})
		g.distinct = append(g.distinct, [2]*ir.Value{object, other})
		return
	}
	bytes := g.Int64(int64(load.Mem.Size()))
	if at, _ := indexingOf(address); !p.isUniform(load) {
		address, bytes = at.base, g.Binary(ir.Add, bytes, g.Binary(ir.Mul, g.greatest(at.index, load), g.Int64(at.scale)))
	}
	g.requireApart(g.reach(written), span{g.Binary(ir.Add, g.number(g.first(address)), g.Int64(load.Int)), bytes})
}

// greatest bounds the index of a gather. Where several checks have passed, any one will do.
func (g *vectorGuard) greatest(index, gather *ir.Value) *ir.Value {
	p := g.plan
	for _, d := range p.decisions {
		if d.Op == ir.Check && d.Cond == ir.Below && d.Args[0] == index && p.isUniform(d.Args[1]) && p.governs(d, gather) {
			return g.Op(ir.ExtendU, abi.I64, g.first(d.Args[1]))
		}
	}
	return g.Int64(max(p.turn.node(index).Range.Hi, 0))
}
