package opt

import (
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt/lanes"
)

// A round is the code that does one vector's worth of turns.
type round struct {
	*vectorLoop
	emitter *lanes.Emitter
	walks   map[*stream]lanes.Walk
}

// startInductions sets the lanes of the inductions for a round that starts at turn k.
func (l *vectorLoop) startInductions(k *ir.Value) {
	for _, phi := range l.plan.inductions() {
		l.vectors[phi].set(l.Builder, l.lanes.Sequence(l.inductionAfter(phi, k), l.guard.first(l.plan.gainOf(phi))))
	}
}

// inductions lists those whose lanes the rounds need.
func (p *vectorPlan) inductions() (phis []*ir.Value) {
	for _, n := range p.layout.Nodes {
		if n.Op == ir.Phi {
			phis = append(phis, n.Source)
		}
	}
	return phis
}

// buildRound does the turns from k on, but for so many as are done, if that is not nil.
// It does nothing that can be seen until all its loads are done, and no turn has stopped it.
func (l *vectorLoop) buildRound(k, done *ir.Value) {
	p, r := l.plan, round{l, l.lanes.Fork(), map[*stream]lanes.Walk{}}
	r.emitter.Vector, r.emitter.Done = r.leaf, done
	for _, s := range p.streams {
		r.walks[s] = l.walk(s, k)
	}
	r.stopWhereNeeded()
	for _, n := range p.layout.Nodes {
		if n.Op == ir.Load || n.Op == lanes.Previous {
			r.emitter.Value(n)
		}
	}
	for _, n := range p.previous {
		l.vectors[n.Source].set(l.Builder, r.emitter.Value(n.Args[0]))
	}
	for _, total := range p.reductions {
		partial := l.vectors[total.variable]
		partial.set(l.Builder, r.emitter.Accumulate(total.Reduction, partial.get(l.Builder)))
	}
	for _, s := range p.streams {
		for _, run := range s.runs(&p.layout) {
			r.store(r.walks[s], run)
		}
	}
	for _, phi := range p.inductions() {
		x, gain := l.lanes.LanesOf(phi.Type), l.guard.Binary(ir.Mul, l.guard.first(p.gainOf(phi)), l.Func.Const(phi.Type, int64(p.layout.Turns)))
		l.vectors[phi].set(l.Builder, x.Apply(ir.VecAdd, l.vectors[phi].get(l.Builder), x.Broadcast(gain)))
	}
}

// walk returns a stream at turn k. Its address is one that the loop itself would have, and so lies within its object.
func (l *vectorLoop) walk(s *stream, k *ir.Value) lanes.Walk {
	return lanes.Walk{Address: l.Displace(l.guard.first(s.address), l.Binary(ir.Mul, k, l.Int64(s.stride))), Stride: s.stride}
}

// stopWhereNeeded does each gather once the stops before it have passed.
func (r round) stopWhereNeeded() {
	turn := &r.plan.turn
	stop := turn.Truth(false)
	for _, n := range r.plan.stops {
		if n.Type == lanes.Mask {
			stop = turn.Or(stop, n)
			continue
		}
		r.stopIf(stop)
		stop = turn.Truth(false)
		r.emitter.Value(n)
	}
	r.stopIf(stop)
}

func (r round) stopIf(mask *lanes.Node) {
	if !mask.IsConst(0) {
		x, y := r.emitter.Any(mask)
		r.branch(condition{ir.NotEqual, x, y}, r.done, 1)
	}
}

func (r round) leaf(n *lanes.Node) *ir.Value {
	v := n.Source
	switch n.Op {
	case ir.Phi, lanes.Previous:
		return r.vectors[v].get(r.Builder)
	case ir.Load:
		s, field := r.plan.streamOf(v)
		return r.emitter.Load(n, r.walks[s], field, s.neighbours(field))
	}
	at, _ := indexingOf(v.Args[0])
	return r.emitter.Gather(r.guard.first(at.base), n.Args[0], at.scale, lanes.Field{Offset: v.Int, Kind: v.Mem})
}

// store goes by lane only if the turns disagree, since data tends to come in stretches.
func (r round) store(w lanes.Walk, run lanes.Run) {
	if run.Mask.IsConst(-1) {
		r.emitter.Store(w, run)
		return
	}
	chosen, next := r.emitter.Bits(run.Mask), r.newBlock()
	r.branch(condition{ir.Equal, chosen, r.Int32(0)}, next, 0)
	some := r.emitter.Fork()
	if run.Tiles(w.Stride) {
		for _, n := range run.Values {
			some.Value(n)
		}
		mixed := r.newBlock()
		r.branch(condition{ir.NotEqual, chosen, r.Int32(1<<some.Turns - 1)}, mixed, 0)
		some.Fork().Store(w, run)
		r.jump(next)
		r.at.Block = mixed
	}
	some.StoreWhere(w, run, chosen)
	r.jump(next)
	r.at.Block = next
}
