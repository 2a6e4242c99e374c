package opt

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/abi"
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
	stride, linear := p.step(address)
	switch {
	case p.cellOf(v) != nil && !p.isUniform(address):
		p.refuse(carried)
	case v.Op == ir.Load && p.isUniform(address):
		p.preamble, p.scattered = append(p.preamble, premise{v: v}), append(p.scattered, v)
	case linear && stride != 0 && max(stride, -stride) <= lanes.MaxStride && !v.Mem.IsTraced():
		p.keepFromWrapping(address)
		p.addToStream(v, stride)
	case v.Op == ir.Load:
		// It may not be done until the checks before it have passed.
		p.stops, p.scattered = append(p.stops, p.turn.node(v)), append(p.scattered, v)
	case p.cellOf(v) == nil:
		p.refuse("it writes elements at scattered places")
	}
}

func (p *vectorPlan) addToStream(v *ir.Value, stride int64) {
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

// plainWrites returns the fields that every turn writes, and their values.
func (s *stream) plainWrites() (fields []lanes.Field, values []*lanes.Node) {
	for _, w := range s.writes {
		if w.mask.IsConst(-1) {
			fields, values = append(fields, w.Field), append(values, w.value)
		}
	}
	return fields, values
}

func (p *vectorPlan) storeCost(s *stream) (cost int) {
	fields, _ := s.plainWrites()
	if len(fields) > 0 {
		cost = p.layout.StoreCost(s.stride, fields)
	}
	return cost + (len(s.writes)-len(fields))*p.layout.Turns
}

// goesBackward reports whether the loop's stores, or else its loads, go down through memory.
func (p *vectorPlan) goesBackward() bool {
	first := max(0, slices.IndexFunc(p.streams, func(s *stream) bool { return len(s.writes) > 0 }))
	return len(p.streams) > 0 && p.streams[first].stride < 0
}

// governs reports whether v is only done, and so may only be safe, if a decision has gone one way.
func (p *vectorPlan) governs(d decision, v *ir.Value) bool {
	if d.Op == ir.Check {
		return p.precedes(d.Value, v)
	}
	return slices.ContainsFunc(d.Block.Succs, func(succ *ir.Block) bool { return len(succ.Preds) == 1 && p.graph.Dominates(succ, v.Block) })
}

// isSpeculative reports whether the first turn may not come to v, for a reason that is not tested before the vector loop.
func (p *vectorPlan) isSpeculative(v *ir.Value) bool {
	return !p.runsEveryTurn(v.Block) || slices.ContainsFunc(p.decisions, func(d decision) bool { return p.governs(d, v) })
}

// checkAccesses makes sure that what is accessed for turns that would not have done so is there all the same.
func (p *vectorPlan) checkAccesses() {
	const reason = "it reads or writes under a condition that may be what keeps the access in range"
	mayStop := slices.ContainsFunc(p.stops, func(n *lanes.Node) bool { return n.Type == lanes.Mask })
	for _, s := range p.streams {
		for _, a := range s.accesses {
			if (mayStop || p.isSpeculative(a.v)) && !p.isElementAnyway(a.v) {
				p.refuse(reason)
			}
		}
	}
	for _, v := range p.scattered {
		switch uniform := p.isUniform(v.Args[0]); {
		case !uniform && (!mayStop || isElement(v)), uniform && !p.isSpeculative(v):
		case !uniform || !p.isThereAnyway(v):
			p.refuse(reason)
		}
	}
}

// isElement reports whether v accesses an element whose index has been checked.
func isElement(v *ir.Value) bool { return elementOf(v) != nil }

func elementOf(v *ir.Value) *ir.Value {
	address := v.Args[0]
	for address.Flags&ir.InRange == 0 && address.Op == ir.Add && address.Args[1].Op == ir.Const {
		address = address.Args[0]
	}
	if address.Op != ir.Add || address.Flags&ir.InRange == 0 {
		return nil
	}
	return address
}

// isElementAnyway reports whether an element is in range whichever way the decisions go. Its check is a premise,
// or it was proved: then either the decisions had no part in that, or its array gets a new one.
func (p *vectorPlan) isElementAnyway(v *ir.Value) bool {
	if !isElement(v) {
		return false
	}
	if p.owesNothingToDecisions(v) {
		return true
	}
	at, ok := indexingOf(elementOf(v))
	if !ok || at.base.Type != abi.Ref || !p.isLinear(at.index) || p.followsTestOfWords(v) {
		return false
	}
	// Unsafe code may read on from an element, as far as the decisions allow.
	if _, further := splitConst(v.Args[0]); v.Int+further+int64(v.Mem.Size()) > abi.ElementsOffset+at.scale || v.Int+further < abi.CharsOffset {
		return false
	}
	p.preamble = append(p.preamble, premise{at.base, condition{cond: ir.Below, x: at.index}})
	return true
}

// isThereAnyway reports whether a uniform load can be done, if its address is not null, whichever way the decisions go.
func (p *vectorPlan) isThereAnyway(v *ir.Value) bool {
	address := v.Args[0]
	switch {
	case address.Op.Is(ir.Floats):
		return true
	case address.Type == abi.Ref && v.Int == abi.LengthOffset && v.Flags&ir.Invariant != 0:
		return !p.followsTestOfWords(v)
	}
	isField := address.Type == abi.Ref || address.IsOutsideHeap() || address.Type == abi.ByRef && address.Op != ir.Add && !v.Type.IsTraced()
	return (isField || isElement(v)) && p.owesNothingToDecisions(v)
}

// followsTestOfWords reports whether a decision that governs v may be about an object's class.
func (p *vectorPlan) followsTestOfWords(v *ir.Value) bool {
	return slices.ContainsFunc(p.decisions, func(d decision) bool { return ir.IsWord(d.Args[0].Type) && p.governs(d, v) })
}

// owesNothingToDecisions reports whether those that govern an access are about data, and tell nothing of its index or length.
func (p *vectorPlan) owesNothingToDecisions(v *ir.Value) bool {
	return !slices.ContainsFunc(p.decisions, func(d decision) bool {
		x, y := d.Args[0], d.Args[1]
		if x.Type.IsFloat() || !p.governs(d, v) {
			return false
		}
		return p.isUniform(x) && p.isUniform(y) || p.bearsOn(x, v) || p.bearsOn(y, v)
	})
}

// bearsOn reports whether knowing more of x could bound the index of an access, or its length.
func (p *vectorPlan) bearsOn(x, access *ir.Value) bool {
	if x.Op == ir.Const || !p.isUniform(x) {
		return p.isLinear(x)
	}
	return x.Op == ir.Load && x.Int == abi.LengthOffset && x.Args[0] == placeOf(access).root || mentions(access.Args[0], x, maxLinearDepth) ||
		slices.ContainsFunc(p.preamble, func(s premise) bool {
			return s.y != nil && s.v.Op == ir.Branch && !p.isUniform(s.x) && mentions(s.y, x, maxLinearDepth)
		})
}

func mentions(v, x *ir.Value, depth int) bool {
	return v == x || depth > 0 && v.Op.Is(ir.Pure) && slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return mentions(a, x, depth-1) })
}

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
	return !slices.ContainsFunc(p.reductions, func(r reduction) bool { return r.Counts() }) &&
		!slices.ContainsFunc(p.streams, func(s *stream) bool {
			return slices.ContainsFunc(s.writes, func(w *write) bool {
				return slices.ContainsFunc(s.fields(ir.Load), func(f lanes.Field) bool { return s.meets(w.Field, f, -last, last) })
			})
		})
}
