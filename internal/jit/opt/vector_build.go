package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt/lanes"
)

// A vectorLoop is being built. It keeps its variables in slots, and leaves the phis to promotion.
//
//	guard:  k = 0
//	strip:  poll
//	body:   stop if any of the turns from k on must be left to the loop; do them; k += Turns; to body, or strip
//	        to strip again, for the very last turns, if doing some of them twice does no harm
//	done:   work out the loop's variables after k turns; to the loop, or past it if none is left
type vectorLoop struct {
	ir.Builder
	at    ir.Appender
	plan  *vectorPlan
	guard vectorGuard
	lanes lanes.Emitter

	done *ir.Block
	k    local
	// vectors has the lanes of the inductions, and the partial results of the reductions.
	vectors map[*ir.Value]local
	// spare is where the lanes of a vector can be had by a variable index.
	spare *ir.Slot
}

// A local is a variable, as the address of its slot.
type local struct{ address *ir.Value }

func (l *vectorLoop) newLocal(t ir.Type) local {
	return local{l.Func.SlotAddr(l.Func.NewSlot(t.Shape()), 0)}
}

func (x local) kind() abi.Kind                { return x.address.Slot().Shape.Parts[0].Kind }
func (x local) get(b ir.Builder) *ir.Value    { return b.Load(x.kind(), x.address, 0, 0) }
func (x local) set(b ir.Builder, v *ir.Value) { b.Store(x.kind(), x.address, 0, 0, v) }

func (o *Optimizer) buildVectorLoop(p *vectorPlan) {
	l := &vectorLoop{plan: p, at: ir.Appender{Func: o.f, Pos: p.pos}, lanes: p.layout, vectors: map[*ir.Value]local{}}
	l.Builder = ir.Builder{Func: o.f, Emitter: &l.at}
	l.lanes.Builder, l.lanes.Vector = l.Builder, l.leaf
	l.lanes.Scalar = func(n *lanes.Node) *ir.Value { return l.guard.first(n.Source) }
	if slices.ContainsFunc(p.streams, func(s *stream) bool {
		return slices.ContainsFunc(s.writes, func(w *write) bool { return l.goesByLane(s, w) })
	}) {
		l.spare = o.f.NewSlot(abi.V256.Shape())
		l.spare.Exposed, l.spare.Note = true, "lanes to store"
	}
	mayEnd, firstHome := o.canSkipLoop(p), len(o.f.Slots)
	o.copyApart([]duplication{{blocks: p.Blocks}}, func(*copier) {
		tests := guard{preheader: o.enter(&p.simpleLoop)}
		tests.failed = o.f.SplitEdge(tests.block, 0)
		l.guard = vectorGuard{Builder: ir.Builder{Func: o.f, Emitter: tests.preheader}, plan: p, tests: tests, firsts: map[*ir.Value]*ir.Value{}}
		l.build(mayEnd, firstHome)
	})
	// Accesses to one array are likely to be too close every time, and then the loop should be made fast as any other is.
	sameArray := func(v overlap) bool {
		return v.other != nil && v.written.stride != 0 && placeOf(v.other.accesses[0].v).root == placeOf(v.written.accesses[0].v).root
	}
	if p.last.Last().Op == ir.Branch && !slices.ContainsFunc(p.overlaps, sameArray) {
		p.expectFewTurns()
	}
}

// exit returns where the loop's last test leads out, or nil.
func (p *vectorPlan) exit() *ir.Block {
	if i := slices.IndexFunc(p.last.Succs, func(succ *ir.Block) bool { return !p.nest.Contains(p.Loop, succ) }); i >= 0 {
		return p.last.Succs[i]
	}
	return nil
}

// canSkipLoop reports whether all that is used after the loop's last test can be known without its taking a turn.
func (o *Optimizer) canSkipLoop(p *vectorPlan) bool {
	exit := p.exit()
	if exit == nil {
		return false
	}
	unknown := func(v *ir.Value) bool { return !p.isInvariant(v) && !p.knowsLast(v) }
	reached, work := map[*ir.Block]bool{p.last: true}, []*ir.Block{p.last}
	for len(work) > 0 {
		b := pop(&work)
		for _, succ := range b.Succs {
			if p.nest.Contains(p.Loop, succ) {
				continue
			}
			for _, v := range succ.Values {
				if v.Op == ir.Phi && unknown(v.Args[succ.PredIndex(b)]) || v.Op != ir.Phi && !reached[succ] && slices.ContainsFunc(v.Args, unknown) {
					return false
				}
			}
			if !reached[succ] {
				reached[succ], work = true, append(work, succ)
			}
		}
	}
	return true
}

// feeds returns the phi of the header that v is the next value of, or nil.
func (p *vectorPlan) feeds(v *ir.Value) *ir.Value {
	phis := p.Header.Phis()
	if i := slices.IndexFunc(phis, func(phi *ir.Value) bool { return phi.Args[p.back] == v }); i >= 0 {
		return phis[i]
	}
	return nil
}

// knowsLast reports whether the vector loop can tell what v was on the last turn.
func (p *vectorPlan) knowsLast(v *ir.Value) bool {
	return p.feeds(v) != nil || p.covers(v.Block) && (p.isUniform(v) || v.Type == abi.I32 && p.isLinear(v))
}

func (l *vectorLoop) newBlock() *ir.Block { return l.Func.NewBlock(l.plan.Header.Region) }

func (l *vectorLoop) jump(to *ir.Block) {
	l.Op(ir.Jump, abi.Void)
	l.at.Block.Link(to)
}

// branch goes to a block if a condition holds, and else on in a new one.
func (l *vectorLoop) branch(c condition, to *ir.Block, odds int64) {
	l.Test(ir.Branch, abi.Void, c.cond, c.x, c.y).Int = odds
	from, next := l.at.Block, l.newBlock()
	from.Link(to)
	from.Link(next)
	l.at.Block = next
}

func (l *vectorLoop) build(mayEnd bool, firstHome int) {
	p, g := l.plan, &l.guard
	resumed := map[*ir.Value]local{}
	for _, phi := range p.Header.Phis() {
		resumed[phi] = l.newLocal(phi.Type)
		resumed[phi].set(g.Builder, g.first(phi))
	}
	g.testPremises(mayEnd)
	g.testMemory()

	start := l.newBlock()
	l.at.Block, l.done = start, l.newBlock()
	l.k = l.newLocal(abi.I64)
	l.k.set(l.Builder, l.Int64(0))
	for _, r := range p.reductions {
		l.vectors[r.variable] = l.newLocal(l.lanes.PartialLanes(r.Reduction).Type)
		l.vectors[r.variable].set(l.Builder, l.lanes.Begin(r.Reduction, g.first(r.variable)))
	}
	l.buildStrips()

	l.at.Block = l.done
	after := l.variablesAfter()
	l.storeCells(after)
	if g.ending != nil {
		past := l.newBlock()
		l.branch(condition{ir.Equal, l.k.get(l.Builder), g.ending}, past, 0)
		rest := l.at.Block
		l.at.Block = past
		l.skipLoop(after, firstHome)
		l.at.Block = rest
	}
	// The tests share a block without phis, so that they need no moves of their own.
	joined := l.Func.SplitEdge(g.tests.failed, 0)
	join := ir.Builder{Func: l.Func, Emitter: &preheader{simpleLoop: &p.simpleLoop, f: l.Func, block: joined}}
	for _, phi := range p.Header.Phis() {
		resumed[phi].set(l.Builder, after[phi])
		phi.Args[p.entry] = resumed[phi].get(join)
	}
	l.jump(joined)
	g.tests.block.Redirect(0, start)
}

func (l *vectorLoop) buildStrips() {
	p, g := l.plan, &l.guard
	turns := int64(p.layout.Turns)
	lastStart := l.Binary(ir.Sub, g.turns, l.Int64(turns))
	strip, body := l.newBlock(), l.newBlock()
	l.jump(strip)

	l.at.Block = strip
	if i := slices.IndexFunc(p.blocks, func(b *ir.Block) bool { return firstPoll(b) != nil }); i >= 0 {
		strip.Region = p.blocks[i].Region
		l.Op(ir.Poll, abi.Void).Pos = firstPoll(p.blocks[i]).Pos
	}
	k := l.k.get(l.Builder)
	full := l.Binary(ir.Add, k, l.Int64(stripTurns*turns))
	stop := l.Choose(ir.Less, full, lastStart, full, lastStart)
	var inductions []*ir.Value
	for _, n := range p.nodes {
		if phi := n.Source; n.Op == ir.Phi {
			inductions, l.vectors[phi] = append(inductions, phi), l.newLocal(l.lanes.LanesOf(phi.Type).Type)
			l.vectors[phi].set(l.Builder, l.lanes.Sequence(l.inductionAfter(phi, k), g.first(p.gainOf(phi))))
		}
	}
	l.jump(body)

	l.at.Block = body
	l.buildTurns()
	for _, phi := range inductions {
		x, gain := l.lanes.LanesOf(phi.Type), g.Binary(ir.Mul, g.first(p.gainOf(phi)), l.Func.Const(phi.Type, turns))
		l.vectors[phi].set(l.Builder, x.Apply(ir.VecAdd, l.vectors[phi].get(l.Builder), x.Broadcast(gain)))
	}
	k = l.Binary(ir.Add, l.k.get(l.Builder), l.Int64(turns))
	l.k.set(l.Builder, k)
	l.branch(condition{ir.LessEqual, k, stop}, body, ir.Certain-1)
	l.branch(condition{ir.LessEqual, k, lastStart}, strip, 1)
	if !p.canRepeat() {
		l.jump(l.done)
		return
	}
	l.branch(condition{ir.Equal, k, g.turns}, l.done, 0)
	for _, w := range g.repeatable {
		c := w.test(l.Builder)
		l.branch(condition{c.cond.Negated(abi.I64), c.x, c.y}, l.done, 1)
	}
	l.k.set(l.Builder, lastStart)
	l.jump(strip)
}

// inductionAfter returns a phi that gains the same on each turn, after k of them.
func (l *vectorLoop) inductionAfter(phi, k *ir.Value) *ir.Value {
	if phi.Type == abi.I32 {
		k = l.Op(ir.Truncate, abi.I32, k)
	}
	return l.Binary(ir.Add, l.guard.first(phi), l.Binary(ir.Mul, k, l.guard.first(l.plan.gainOf(phi))))
}

// buildTurns does nothing that can be seen until all its loads are done, and no turn has stopped it.
func (l *vectorLoop) buildTurns() {
	p := l.plan
	stop := p.turn.Truth(false)
	for _, n := range p.stops {
		if n.Type == lanes.Mask {
			stop = p.turn.Or(stop, n)
			continue
		}
		l.stopIf(stop)
		stop = p.turn.Truth(false)
		l.lanes.Value(n)
	}
	l.stopIf(stop)
	for _, n := range p.nodes {
		if n.Op == ir.Load {
			l.lanes.Value(n)
		}
	}
	for _, r := range p.reductions {
		l.vectors[r.variable].set(l.Builder, l.lanes.Accumulate(r.Reduction, l.vectors[r.variable].get(l.Builder)))
	}
	for _, s := range p.streams {
		if fields, values := s.plainWrites(); len(fields) > 0 {
			l.lanes.Store(l.walk(s), fields, values)
		}
		for _, w := range s.writes {
			if w.mask.Op != ir.Const {
				l.storeWhere(s, w)
			}
		}
	}
}

func (l *vectorLoop) stopIf(mask *lanes.Node) {
	if !mask.IsConst(0) {
		x, y := l.lanes.Any(mask)
		l.branch(condition{ir.NotEqual, x, y}, l.done, 1)
	}
}

// walk returns a stream at turn k. Its address is one that the loop itself would have, and so lies within its object.
func (l *vectorLoop) walk(s *stream) lanes.Walk {
	moved := l.Binary(ir.Mul, l.k.get(l.Builder), l.Int64(s.stride))
	return lanes.Walk{Address: l.Displace(l.guard.first(s.address), moved), Stride: s.stride}
}

func (l *vectorLoop) leaf(n *lanes.Node) *ir.Value {
	v := n.Source
	switch n.Op {
	case ir.Phi:
		return l.vectors[v].get(l.Builder)
	case ir.Load:
		s, field := l.plan.streamOf(v)
		return l.lanes.Load(l.walk(s), field, s.neighbours(field))
	}
	at, _ := indexingOf(v.Args[0])
	x := l.lanes.LanesOf(v.Type)
	return x.Giving(x.Type, ir.VecGather, v.Int, l.guard.first(at.base), l.lanes.Value(n.Args[0]), l.Int32(at.scale))
}

// goesByLane reports whether no instruction can do a write that only some turns make.
func (l *vectorLoop) goesByLane(s *stream, w *write) bool {
	return w.mask.Op != ir.Const && (w.Kind.IsSmall() || !l.lanes.IsContiguous(s.stride, w.Field))
}

// storeWhere writes nothing for the other turns, not even what is there: another thread may own it.
func (l *vectorLoop) storeWhere(s *stream, w *write) {
	x, walk := l.lanes.LanesOf(w.value.Type), l.walk(s)
	value, mask, firstLane := l.lanes.Value(w.value), l.lanes.Mask(w.mask, x.Lane.Size()), l.lanes.TurnOf(0)*s.stride
	bits, next := x.Signs(mask), l.newBlock()
	l.branch(condition{ir.Equal, bits, l.Int32(0)}, next, 0)
	if !l.goesByLane(s, w) {
		x.Giving(abi.Void, ir.VecStoreIf, w.Offset+firstLane, walk.Address, mask, value)
	} else {
		left, each, spare := l.newLocal(abi.I32), l.newBlock(), l.Func.SlotAddr(l.spare, 0)
		left.set(l.Builder, bits)
		l.Store(value.Type, spare, 0, 0, value)
		l.jump(each)

		l.at.Block = each
		bits = left.get(l.Builder)
		lane := l.Op(ir.ExtendU, abi.I64, l.Op(ir.TrailingZeros, abi.I32, bits))
		element := l.Load(w.Kind, l.Displace(spare, l.Binary(ir.Mul, lane, l.Int64(int64(x.Lane.Size())))), 0, 0)
		moved := l.Binary(ir.Mul, lane, l.Int64(l.lanes.TurnOf(1)*s.stride-firstLane))
		l.Store(w.Kind, l.Displace(walk.Address, l.Binary(ir.Add, moved, l.Int64(firstLane))), w.Offset, 0, element)
		bits = l.Binary(ir.And, bits, l.Binary(ir.Sub, bits, l.Int32(1)))
		left.set(l.Builder, bits)
		l.branch(condition{ir.NotEqual, bits, l.Int32(0)}, each, 0)
	}
	l.jump(next)
	l.at.Block = next
}

// variablesAfter returns what each phi of the header is after k turns.
func (l *vectorLoop) variablesAfter() map[*ir.Value]*ir.Value {
	p, g, k := l.plan, &l.guard, l.k.get(l.Builder)
	after := map[*ir.Value]*ir.Value{}
	for _, r := range p.reductions {
		after[r.variable] = l.lanes.Finish(r.Reduction, g.first(r.variable), l.vectors[r.variable].get(l.Builder))
		if len(p.stops) > 0 && !r.Type.IsFloat() {
			after[r.variable] = l.Choose(ir.Equal, k, l.Int64(0), g.first(r.variable), after[r.variable])
		}
	}
	for _, phi := range p.Header.Phis() {
		if p.isUniform(phi) {
			after[phi] = g.first(phi)
		} else if after[phi] == nil {
			after[phi] = l.inductionAfter(phi, k)
		}
	}
	for _, b := range p.blocks {
		for _, v := range b.Values {
			if v.Op == ir.KeepAlive {
				l.Op(ir.KeepAlive, abi.Void, g.first(v.Args[0]))
			}
		}
	}
	return after
}

// skipLoop leaves as the loop's last test does, with the values of the last turn. Those that are used
// elsewhere go there through the slots from firstHome on.
func (l *vectorLoop) skipLoop(after map[*ir.Value]*ir.Value, firstHome int) {
	p, g, exit := l.plan, &l.guard, l.plan.exit()
	last := func(v *ir.Value) *ir.Value {
		if p.isInvariant(v) || p.isUniform(v) {
			return g.first(v)
		}
		if phi := p.feeds(v); phi != nil {
			return after[phi]
		}
		step, _ := p.step(v)
		turn := l.Op(ir.Truncate, abi.I32, l.Binary(ir.Sub, g.ending, l.Int64(1)))
		return l.Binary(ir.Add, g.first(v), l.Binary(ir.Mul, turn, l.Int32(step)))
	}
	for _, b := range p.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.Store && v.Args[0].Op == ir.SlotAddr && int(v.Args[0].Slot().ID) >= firstHome && p.knowsLast(v.Args[1]) {
				local{v.Args[0]}.set(l.Builder, last(v.Args[1]))
			}
		}
	}
	for _, phi := range exit.Phis() {
		phi.Args = append(phi.Args, last(phi.Args[exit.PredIndex(p.last)]))
	}
	l.jump(exit)
}
