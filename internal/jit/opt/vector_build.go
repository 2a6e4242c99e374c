package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt/lanes"
)

const (
	// minMaskedTurns is the fewest that repay a last round in which the others are masked out.
	minMaskedTurns = 4
	// minAlignedRounds is the fewest that repay one more, which aligns the rest.
	minAlignedRounds = 16
)

// A vectorLoop is being built. It keeps its variables in slots, and leaves the phis to promotion.
//
//	guard:  k = 0
//	strip:  poll
//	body:   stop if any of the turns from k on must be left to the loop; do them; k += Turns; to body, or strip
//	        to strip again, for the very last turns, if doing some of them twice does no harm
//	        or else do the very last turns, with those that are done masked out
//	done:   work out the loop's variables after k turns; to the loop, or past it if none is left
type vectorLoop struct {
	ir.Builder
	at    ir.Appender
	plan  *vectorPlan
	guard vectorGuard
	// lanes serves outside the rounds, each of which has a fork of it.
	lanes lanes.Emitter

	done *ir.Block
	k    local
	// vectors has the lanes of the inductions, the partial results of the reductions, and what a round leaves the next.
	vectors map[*ir.Value]local
}

// A local is a variable, as the address of its slot.
type local struct{ address *ir.Value }

func newLocal(f *ir.Func, t ir.Type) local {
	return local{f.SlotAddr(f.NewSlot(t.Shape()), 0)}
}

func (x local) kind() abi.Kind                { return x.address.Slot().Shape.Parts[0].Kind }
func (x local) get(b ir.Builder) *ir.Value    { return b.Load(x.kind(), x.address, 0, 0) }
func (x local) set(b ir.Builder, v *ir.Value) { b.Store(x.kind(), x.address, 0, 0, v) }

func (o *Optimizer) buildVectorLoop(p *vectorPlan) {
	l := &vectorLoop{plan: p, at: ir.Appender{Func: o.f, Pos: p.pos}, lanes: p.layout, vectors: map[*ir.Value]local{}}
	l.Builder = ir.Builder{Func: o.f, Emitter: &l.at}
	l.lanes.Builder = l.Builder
	l.lanes.Scalar = func(n *lanes.Node) *ir.Value { return l.guard.first(n.Source) }
	if slices.ContainsFunc(p.streams, (*stream).writesUnderCondition) {
		l.lanes.Spare = o.f.NewSlot(&abi.Shape{Align: abi.I64.Size()})
		l.lanes.Spare.Exposed, l.lanes.Spare.Note = true, "lanes not to be stored"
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
		return v.other != nil && v.written.stride != 0 && v.other.root() == v.written.root()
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
		resumed[phi] = newLocal(l.Func, phi.Type)
		resumed[phi].set(g.Builder, g.first(phi))
	}
	g.testPremises(mayEnd)
	g.testMemory()

	start := l.newBlock()
	l.at.Block, l.done = start, l.newBlock()
	l.k = newLocal(l.Func, abi.I64)
	l.k.set(l.Builder, l.Int64(0))
	for _, r := range p.reductions {
		l.vectors[r.variable] = newLocal(l.Func, l.lanes.PartialLanes(r.Reduction).Type)
		l.vectors[r.variable].set(l.Builder, l.lanes.Begin(r.Reduction, g.first(r.variable)))
	}
	for _, n := range p.previous {
		x := l.lanes.LanesOf(n.Type)
		l.vectors[n.Source] = newLocal(l.Func, x.Type)
		l.vectors[n.Source].set(l.Builder, x.Broadcast(g.first(n.Source)))
	}
	for _, phi := range p.inductions() {
		l.vectors[phi] = newLocal(l.Func, l.lanes.LanesOf(phi.Type).Type)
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
	strip, body, length := l.newBlock(), l.newBlock(), newLocal(l.Func, abi.I64)
	aligned, full := p.streamToAlign(), l.Int64(stripTurns*turns)
	length.set(l.Builder, full)
	if aligned != nil {
		length.set(l.Builder, l.Int64(0))
	}
	l.jump(strip)

	l.at.Block = strip
	if i := slices.IndexFunc(p.blocks, func(b *ir.Block) bool { return firstPoll(b) != nil }); i >= 0 {
		strip.Region = p.blocks[i].Region
		l.Op(ir.Poll, abi.Void).Pos = firstPoll(p.blocks[i]).Pos
	}
	k := l.k.get(l.Builder)
	stop := l.Binary(ir.Add, k, length.get(l.Builder))
	stop = l.Choose(ir.Less, stop, lastStart, stop, lastStart)
	length.set(l.Builder, full)
	l.startInductions(k)
	l.jump(body)

	l.at.Block = body
	l.buildRound(l.k.get(l.Builder), nil)
	k = l.Binary(ir.Add, l.k.get(l.Builder), l.Int64(turns))
	l.k.set(l.Builder, k)
	l.branch(condition{ir.LessEqual, k, stop}, body, ir.Certain-1)
	if aligned != nil {
		l.align(aligned, condition{ir.LessEqual, k, lastStart}, strip)
	} else {
		l.branch(condition{ir.LessEqual, k, lastStart}, strip, 1)
	}
	switch {
	case p.canRepeat():
		l.branch(condition{ir.Equal, k, g.turns}, l.done, 0)
		l.repeatFrom(lastStart, strip, l.done)
	case turns > minMaskedTurns && !p.goesByLane() && len(p.previous) == 0:
		l.branch(condition{ir.Greater, k, l.Binary(ir.Sub, g.turns, l.Int64(minMaskedTurns))}, l.done, 0)
		l.startInductions(lastStart)
		l.buildRound(lastStart, l.Op(ir.Truncate, abi.I32, l.Binary(ir.Sub, k, lastStart)))
		l.k.set(l.Builder, g.turns)
		fallthrough
	default:
		l.jump(l.done)
	}
}

// repeatFrom starts a strip at turn k, or goes elsewhere if the streams are too near for turns to be done again.
func (l *vectorLoop) repeatFrom(k *ir.Value, strip, elsewhere *ir.Block) {
	for _, w := range l.guard.repeatable {
		c := w.test(l.Builder)
		l.branch(condition{c.cond.Negated(abi.I64), c.x, c.y}, elsewhere, 1)
	}
	l.k.set(l.Builder, k)
	l.jump(strip)
}

// streamToAlign returns a stream whose stores a long loop does well to keep within cache lines, or nil.
func (p *vectorPlan) streamToAlign() *stream {
	i := slices.IndexFunc(p.streams, func(s *stream) bool { return len(s.writes) > 0 })
	if i < 0 || p.likelyTurns() < minAlignedRounds*p.layout.Turns || !p.canRepeat() || p.goesByLane() {
		return nil
	}
	if s := p.streams[i]; s.stride > 0 && isPowerOfTwo(uint64(s.stride)) && s.stride*int64(p.layout.Turns) >= lanes.VectorBytes {
		return s
	}
	return nil
}

// align starts another strip if a condition holds, as many turns back as it takes for a stream's vectors to be aligned.
func (l *vectorLoop) align(s *stream, goesOn condition, strip *ir.Block) {
	back := l.newBlock()
	l.branch(goesOn, back, 1)
	rest := l.at.Block
	l.at.Block = back
	address := l.Binary(ir.Add, l.Op(ir.Cast, abi.I64, l.walk(s, l.Int64(0)).Address), l.Int64(s.writes[0].Offset))
	k := l.k.get(l.Builder)
	beyond := l.Binary(ir.And, l.Binary(ir.Add, address, l.Binary(ir.Mul, k, l.Int64(s.stride))), l.Int64(lanes.VectorBytes-1))
	l.repeatFrom(l.Binary(ir.Sub, k, l.Binary(ir.DivU, beyond, l.Int64(s.stride))), strip, strip)
	l.at.Block = rest
}

// inductionAfter returns a phi that gains the same on each turn, after k of them.
func (l *vectorLoop) inductionAfter(phi, k *ir.Value) *ir.Value {
	if phi.Type == abi.I32 {
		k = l.Op(ir.Truncate, abi.I32, k)
	}
	return l.Binary(ir.Add, l.guard.first(phi), l.Binary(ir.Mul, k, l.guard.first(l.plan.gainOf(phi))))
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
	for _, n := range p.previous {
		after[n.Source] = l.lanes.Last(n, l.vectors[n.Source].get(l.Builder))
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
