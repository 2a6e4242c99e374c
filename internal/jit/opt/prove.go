package opt

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// prover is the storage of prove.
type prover struct {
	facts
	graph  *ir.Graph
	scopes scopeStack
	// merges has what this walk has seen on the edges into each phi, and earlier what the last one did.
	merges, earlier []merge
	mergeOf         []int32 // by the ID of a phi
	changed         bool
}

// A merge sums up a phi's arguments, each as it is known on its edge.
type merge struct {
	entries, backs int32 // how many forward and back edges were seen
	entry, back    ir.Range
	mayBeNull      bool // on a forward edge
	// irregular is set if some back edge brings other than the phi plus a step.
	irregular bool
	// steps bounds those steps, and stepped the phi as they are taken.
	steps, stepped ir.Range
}

// prove removes the checks, null checks and branches whose outcome follows from
// those that dominate them and from how loops count, and picks cheaper
// operations for what is known not to be negative. The first walk over a loop
// learns how its phis change, and the second makes use of that.
func (o *Optimizer) prove() bool {
	p := &o.prover
	p.graph, p.changed = o.dominators(), false
	values, phis := o.f.NumValues(), p.numberPhis(o.f)
	p.merges = reuse.Zeroed(p.merges, phis)
	for range 1 + min(1, len(o.loopNest().All)) {
		p.earlier, p.merges = p.merges, reuse.Zeroed(p.earlier, phis)
		p.reset(values)
		p.scopes = p.scopes[:0]
		for _, b := range p.graph.Preorder {
			p.undo(p.scopes.enter(p.graph, b, len(p.log)))
			p.visitBlock(o.f, b)
		}
	}
	return p.changed
}

func (p *prover) numberPhis(f *ir.Func) (count int) {
	p.mergeOf = reuse.Zeroed(p.mergeOf, f.NumValues())
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			p.mergeOf[phi.ID] = int32(count)
			count++
		}
	}
	return count
}

func (p *prover) visitBlock(f *ir.Func, b *ir.Block) {
	if len(b.Preds) == 1 {
		p.learnEdge(f, b.Preds[0], b)
	}
	for _, v := range b.Values {
		switch resolveArgs(v); {
		case isGone(v):
		case v.Op == ir.Phi:
			p.definePhi(v)
		default:
			if p.visit(f, v); ir.IsInteger(v.Type) && !isGone(v) {
				p.known[v.ID] = knowledge{Range: p.initialRange(v), defined: true}
			}
		}
	}
	for _, succ := range b.Succs {
		if len(succ.Preds) > 1 && succ.Values[0].Op == ir.Phi {
			mark := len(p.log)
			p.learnEdge(f, b, succ)
			p.noteArguments(b, succ)
			p.undo(mark)
		}
	}
}

func (p *prover) initialRange(v *ir.Value) ir.Range {
	switch {
	case v.Op == ir.Load && v.Int == abi.LengthOffset && v.Args[0].Type == abi.Ref && v.Flags&(ir.Invariant|ir.NonNegative) == ir.Invariant|ir.NonNegative:
		return ir.Range{Lo: 0, Hi: abi.MaxArrayLength}
	case v.Op == ir.Select:
		return p.rangeOf(v.Args[2]).Union(p.rangeOf(v.Args[3]))
	}
	return p.rangeOf(v)
}

func (p *prover) learnEdge(f *ir.Func, from, to *ir.Block) {
	last := from.Last()
	switch {
	case last.Op == ir.Branch && from.Succs[0] != to:
		p.learn(last.Cond.Negated(last.Args[0].Type), last.Args[0], last.Args[1])
	case last.Op == ir.Branch && from.Succs[1] != to:
		p.learn(last.Cond, last.Args[0], last.Args[1])
	case last.Op == ir.Switch && from.Succs[len(from.Succs)-1] != to:
		p.learn(ir.Below, last.Args[0], f.Const(abi.I32, int64(len(from.Succs)-1)))
	}
}

func (p *prover) visit(f *ir.Func, v *ir.Value) {
	switch plain, _ := v.Op.Unchecked(); {
	case v.Op.HasCond():
		p.visitComparison(f, v)
	case v.Op == ir.NullCheck:
		a := v.Args[0]
		if p.isNonNull(a) {
			discard(v)
			p.changed = true
		}
		p.learnNonNull(a)
	case v.Flags&ir.Faults != 0 && v.Op != ir.Call && v.Op != ir.TailCall:
		if p.isNonNull(v.Args[0]) && (v.Op != ir.Move || p.isNonNull(v.Args[1])) {
			v.Flags &^= ir.Faults
			p.changed = true
		}
		p.learnNonNull(v.Args[0])
	case v.Op == ir.Call && (v.Callee().Dispatch == ir.Virtual || v.Callee().Dispatch == ir.Selector):
		p.learnNonNull(v.Args[0])
	case plain != v.Op:
		if ir.CannotOverflow(v.Op, v.Type, p.rangeOf(v.Args[0]), p.rangeOf(v.Args[1])) {
			v.Op, p.changed = plain, true
		}
	case v.Op == ir.Narrow:
		if p.rangeOf(v.Args[0]).Within(ir.FullRange(v.Mem)) {
			v.Replace(v.Args[0])
			p.changed = true
		}
	case v.Op == ir.ExtendU:
		if p.rangeOf(v.Args[0]).Lo >= 0 {
			v.Flags |= ir.Exact
		}
	default:
		p.dropSign(v)
	}
}

// dropSign uses the unsigned form of an operation on what is not negative.
func (p *prover) dropSign(v *ir.Value) {
	var unsigned ir.Op
	switch {
	case v.Op == ir.Extend:
		unsigned = ir.ExtendU
	case v.Op == ir.Div && !v.Type.IsFloat():
		unsigned = ir.DivU
	case v.Op == ir.Rem:
		unsigned = ir.RemU
	default:
		return
	}
	if p.isNonNegative(v.Args[0]) && p.isNonNegative(v.Args[len(v.Args)-1]) {
		if v.Op, p.changed = unsigned, true; unsigned == ir.ExtendU {
			v.Flags |= ir.Exact
		}
	}
}

func (p *prover) visitComparison(f *ir.Func, v *ir.Value) {
	cond, a, b := v.Cond, v.Args[0], v.Args[1]
	if a.Op == ir.Const && b.Op == ir.Const {
		return
	}
	holds, known := p.decide(cond, a, b)
	if v.Op == ir.Check {
		if p.learn(cond, a, b); !holds {
			return
		}
	}
	if known {
		// What is left for folding to do is plain.
		v.Cond, v.Args[0], v.Args[1] = ir.NotEqual, f.Const(abi.I32, 0), f.Const(abi.I32, 0)
		if p.changed = true; holds {
			v.Cond = ir.Equal
		}
	}
}

// noteArguments adds what the edge from pred brings to the merges of b's phis.
func (p *prover) noteArguments(pred, b *ir.Block) {
	edge, back := b.PredIndex(pred), p.graph.Index(pred) >= p.graph.Index(b)
	include := func(r *ir.Range, seen int32, s ir.Range) {
		if seen > 0 {
			s = r.Union(s)
		}
		*r = s
	}
	for _, phi := range b.Phis() {
		if !ir.IsInteger(phi.Type) {
			continue
		}
		m, a := &p.merges[p.mergeOf[phi.ID]], phi.Args[edge].Resolved()
		if !back {
			include(&m.entry, m.entries, p.rangeOf(a))
			m.mayBeNull = m.mayBeNull || !p.isNonNull(a)
			m.entries++
			continue
		}
		x, by, ok := p.step(a)
		m.irregular = m.irregular || a != phi && (!ok || x != phi) || !p.graph.Dominates(b, pred)
		if a == phi {
			by = ir.Range{}
		}
		include(&m.back, m.backs, p.rangeOf(a))
		include(&m.steps, m.backs, by)
		include(&m.stepped, m.backs, p.rangeOf(phi))
		m.backs++
	}
}

func (p *prover) definePhi(phi *ir.Value) {
	m, last := &p.merges[p.mergeOf[phi.ID]], &p.earlier[p.mergeOf[phi.ID]]
	phi.Flags &^= ir.Exact // its step may have changed since
	if m.entries == 0 || int(m.entries+last.backs) != len(phi.Args) {
		return
	}
	now := knowledge{Range: m.entry, defined: true, nonNull: last.backs == 0 && !m.mayBeNull}
	if last.backs > 0 {
		now.Range = now.Union(last.back)
	}
	p.known[phi.ID] = now
	if last.backs > 0 && !last.irregular && !phi.Type.IsTraced() {
		p.defineCounter(phi, m, last)
	}
	if own := ir.OwnRange(phi); p.known[phi.ID].Lo >= 0 && own.Lo < 0 && !phi.Type.IsTraced() {
		phi.Flags |= ir.NonNegative
		p.changed = true
	} else {
		p.known[phi.ID].Range = p.known[phi.ID].Intersect(own)
	}
}

// defineCounter bounds a phi that only rises, or only falls, by where it starts.
func (p *prover) defineCounter(phi *ir.Value, m, last *merge) {
	now := &p.known[phi.ID]
	var cond ir.Cond
	switch stepped := last.stepped.Intersect(now.Range); {
	case last.steps.Lo >= 0 && cannotWrapUp(phi.Type, stepped, last.steps):
		cond, now.Lo = ir.GreaterEqual, m.entry.Lo
	case last.steps.Hi <= 0 && last.steps.Lo > math.MinInt64 && cannotWrapDown(phi.Type, stepped, last.steps):
		cond, now.Hi = ir.LessEqual, m.entry.Hi
	default:
		return
	}
	if cannotWrapUp(phi.Type, now.Range, last.steps) && cannotWrapDown(phi.Type, now.Range, last.steps) {
		phi.Flags |= ir.Exact
	}
	for i, pred := range phi.Block.Preds {
		if m.entries == 1 && !p.graph.Dominates(phi.Block, pred) {
			p.relate(cond, phi, phi.Args[i])
		}
	}
}
