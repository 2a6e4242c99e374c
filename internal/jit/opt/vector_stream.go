package opt

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt/lanes"
)

// A stream is the accesses whose addresses move by one stride, and lie a constant apart.
type stream struct {
	address *ir.Value // that of the first, which the offsets count from
	sum
	stride   int64
	accesses []touch  // in order
	writes   []*write // by offset
}

// A touch is a load or a store of a stream.
type touch struct {
	lanes.Field
	v *ir.Value
	// order is its place among all the loop's.
	order int
}

// A write is all the stores of a turn to one field.
type write struct {
	lanes.Field
	value, mask *lanes.Node
	blocks      []*ir.Block
}

func (p *vectorPlan) noteAccess(v *ir.Value) {
	address := v.Args[0]
	switch {
	case p.cellOf(v) != nil && !p.isUniform(address):
		p.refuse(carried)
	case v.Op == ir.Load && p.isUniform(address):
		p.preamble, p.scattered = append(p.preamble, premise{v: v}), append(p.scattered, v)
	case p.isStreamed(v):
		p.keepFromWrapping(address)
		p.addToStream(v)
	case v.Op == ir.Load:
		// It may not be done until the checks before it have passed.
		p.stops, p.scattered = append(p.stops, p.turn.node(v)), append(p.scattered, v)
	case p.cellOf(v) == nil:
		p.refuse("it writes elements at scattered places")
	}
}

// isStreamed reports whether an access belongs in a stream.
func (p *vectorPlan) isStreamed(v *ir.Value) bool {
	stride, linear := p.step(v.Args[0])
	return linear && stride != 0 && max(stride, -stride) <= lanes.MaxStride && !v.Mem.IsTraced()
}

func (p *vectorPlan) addToStream(v *ir.Value) {
	stride, _ := p.step(v.Args[0])
	at, order := p.sumOf(v.Args[0]), 0
	var s *stream
	for _, other := range p.streams {
		order += len(other.accesses)
		if other.stride == stride && sameTerms(other.terms, at.terms) && max(at.constant-other.constant, other.constant-at.constant) <= maxStep {
			s = other
		}
	}
	if s == nil {
		s = &stream{address: v.Args[0], sum: at, stride: stride}
		p.streams = append(p.streams, s)
	}
	field := lanes.Field{Offset: at.constant - s.constant + v.Int, Kind: v.Mem}
	s.accesses = append(s.accesses, touch{field, v, order})
	if v.Op == ir.Store {
		p.addWrite(s, field, v)
	}
}

func (p *vectorPlan) addWrite(s *stream, field lanes.Field, store *ir.Value) {
	value, always := p.turn.node(store.Args[1]), p.turn.Truth(true)
	i := slices.IndexFunc(s.writes, func(w *write) bool {
		return w.Offset == field.Offset && w.End() == field.End() && w.value.Type == value.Type
	})
	w := &write{Field: field, value: value}
	if i >= 0 {
		w = s.writes[i]
		w.value = p.turn.Select(p.turn.reaching([]*ir.Block{store.Block}, always), value, w.value)
	} else {
		s.writes = append(s.writes, w)
		slices.SortFunc(s.writes, func(a, b *write) int { return cmp.Compare(a.Offset, b.Offset) })
	}
	w.blocks = append(w.blocks, store.Block)
	w.mask = p.turn.reaching(w.blocks, always)
}

func (p *vectorPlan) streamOf(v *ir.Value) (*stream, lanes.Field) {
	for _, s := range p.streams {
		if i := slices.IndexFunc(s.accesses, func(a touch) bool { return a.v == v }); i >= 0 {
			return s, s.accesses[i].Field
		}
	}
	return nil, lanes.Field{}
}

// root returns the address that s indexes, which may be an object's.
func (s *stream) root() *ir.Value { return placeOf(s.accesses[0].v).root }

// fields lists those of a stream's loads, or of its stores.
func (s *stream) fields(op ir.Op) (fields []lanes.Field) {
	for _, a := range s.accesses {
		if a.v.Op == op {
			fields = append(fields, a.Field)
		}
	}
	return fields
}

// neighbours returns the loaded fields that share a stride with f.
func (s *stream) neighbours(f lanes.Field) []lanes.Field {
	loads, stride := s.fields(ir.Load), max(s.stride, -s.stride)
	start, _ := lanes.Extent(loads)
	return slices.DeleteFunc(loads, func(g lanes.Field) bool { return (g.Offset-start)/stride != (f.Offset-start)/stride })
}

// runs groups the writes of a stream.
func (s *stream) runs(layout *lanes.Emitter) (runs []lanes.Run) {
	for _, w := range s.writes {
		if !w.mask.IsConst(0) {
			runs = layout.AddToRuns(runs, w.Field, w.value, w.mask)
		}
	}
	return runs
}

func (s *stream) writesUnderCondition() bool {
	return slices.ContainsFunc(s.writes, func(w *write) bool { return w.mask.Op != ir.Const })
}

// goesByLane reports whether the loop gathers, or may have to store for one turn at a time.
func (p *vectorPlan) goesByLane() bool {
	return slices.ContainsFunc(p.layout.Nodes, func(n *lanes.Node) bool { return n.Op == lanes.Gather }) ||
		slices.ContainsFunc(p.streams, func(s *stream) bool {
			return slices.ContainsFunc(s.runs(&p.layout), func(r lanes.Run) bool { return r.GoesByLane(s.stride) })
		})
}

// goesBackward reports whether the loop's stores, or else its loads, go down through memory.
func (p *vectorPlan) goesBackward() bool {
	first := max(0, slices.IndexFunc(p.streams, func(s *stream) bool { return len(s.writes) > 0 }))
	return len(p.streams) > 0 && p.streams[first].stride < 0
}
