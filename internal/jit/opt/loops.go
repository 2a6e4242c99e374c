package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// maxInvertCost is the largest loop test that is copied.
	maxInvertCost = 16
	// maxPeelCost is the largest loop that is copied, and peelBudget bounds them all together.
	maxPeelCost = 120
	peelBudget  = 1000
)

// invertLoops moves the test at the top of a loop to its bottom, by giving the entry a copy.
func (o *Optimizer) invertLoops() bool {
	g, loops := o.dominators(), o.loopNest()
	var plans []duplication
	for _, loop := range loops.All {
		header := loop.Header
		testsLast := slices.ContainsFunc(header.Preds, func(pred *ir.Block) bool {
			return g.Dominates(header, pred) && exits(loops, loop, pred)
		})
		if isHot(header) && header.Last().Op == ir.Branch && exits(loops, loop, header) && !testsLast && copyCost(header) <= maxInvertCost {
			plans = append(plans, duplication{loop.Blocks[:1], entriesOf(g, header)})
		}
	}
	return o.duplicate(plans)
}

// exits reports whether b has a way out of the loop other than by a throw. A trap may be
// the ordinary way out of a loop that had not ended when it was compiled.
func exits(loops *ir.Loops, loop *ir.Loop, b *ir.Block) bool {
	return slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool {
		return !loops.Contains(loop, succ) && (isHot(succ) || succ.Last().Op == ir.Trap)
	})
}

// A loopView answers questions about one loop.
type loopView struct {
	*ir.Loop
	graph *ir.Graph
	nest  *ir.Loops
	// last is the last block that every turn runs.
	last   *ir.Block
	writes writeSet
}

func (o *Optimizer) view(loop *ir.Loop) loopView {
	l := loopView{Loop: loop, graph: o.dominators(), nest: o.loopNest(), writes: writesOf(loop)}
	for _, pred := range loop.Header.Preds {
		switch {
		case !l.graph.Dominates(loop.Header, pred):
		case l.last == nil:
			l.last = pred
		default:
			l.last = l.graph.CommonDominator(l.last, pred)
		}
	}
	return l
}

func (l *loopView) runsEveryTurn(b *ir.Block) bool { return l.graph.Dominates(b, l.last) }

func (l *loopView) isInvariant(v *ir.Value) bool {
	return v.Op.Is(ir.Floats) || !l.nest.Contains(l.Loop, v.Block)
}

// repeats reports whether v does the same on every turn.
func (l *loopView) repeats(v *ir.Value) bool {
	if v.Op == ir.Phi || slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !l.isInvariant(a) }) {
		return false
	}
	return isRepeatable(v) || v.Op == ir.Load && v.Flags&ir.Volatile == 0 && !l.writes.mayChange(placeOf(v))
}

// makesCalls reports whether the loop calls as a rule. No register survives
// that, so what is kept for the next turn is kept in memory.
func (l *loopView) makesCalls() bool {
	return slices.ContainsFunc(l.Blocks, func(b *ir.Block) bool {
		return l.runsEveryTurn(b) && slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Call })
	})
}

// peelLoops runs the first turn of a small loop apart, if it does something that
// need not be done again but cannot be hoisted: a load or a check that follows an
// effect or an exit. The passes that remove redundancy then drop it from the loop.
func (o *Optimizer) peelLoops() bool {
	var plans []duplication
	budget := peelBudget
	for _, loop := range o.loopNest().All {
		if loop.Height > 0 || loop.Header.Cold {
			continue
		}
		cost := 0
		for _, b := range loop.Blocks {
			cost += copyCost(b)
		}
		if cost > min(maxPeelCost, budget) {
			continue
		}
		if l := o.view(loop); !l.makesCalls() && l.gainsByPeeling() {
			plans = append(plans, duplication{loop.Blocks, entriesOf(l.graph, loop.Header)})
			budget -= cost
		}
	}
	return o.duplicate(plans)
}

func (l *loopView) gainsByPeeling() bool {
	return slices.ContainsFunc(l.Blocks, func(b *ir.Block) bool {
		return l.runsEveryTurn(b) && slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return !maySpeculate(v) && v.Op != ir.Add && l.repeats(v) })
	})
}

// maySpeculate reports whether v can be computed where it was not going to be.
// An address cannot: the collector needs it to lie within its object.
func maySpeculate(v *ir.Value) bool {
	return v.Op.Is(ir.Pure) && (!v.Op.Is(ir.Guarded) || v.Type.InVectorRegister()) && !v.Type.IsTraced()
}

// speculate moves v to the end of b. Its flags may have held only where it was.
func speculate(v *ir.Value, b *ir.Block) {
	v.Flags = 0
	b.InsertBeforeLast(v)
}

// hoist moves before each loop the arithmetic that every turn repeats, and the
// loads and checks that it repeats before anything else can be seen to happen.
func (o *Optimizer) hoist() bool {
	changed := o.addPreheaders()
	for _, loop := range o.loopNest().All {
		if l := o.view(loop); loop.Height <= maxLoopHeight && isHot(loop.Header) && !l.makesCalls() {
			changed = l.hoistInto(l.graph.Idom(loop.Header)) || changed
		}
	}
	return changed
}

// addPreheaders gives each loop a block in its header's region that does nothing but enter it.
func (o *Optimizer) addPreheaders() bool {
	g, loops := o.dominators(), o.loopNest()
	for _, loop := range loops.All {
		o.addPreheader(loop.Header, entriesOf(g, loop.Header))
	}
	if len(loops.All) == 0 {
		return false
	}
	o.placeNewBlocks(len(o.f.Blocks) - len(loops.All))
	o.graphChanged()
	return true
}

// addPreheader leads the edges from some blocks into header through a new block.
func (o *Optimizer) addPreheader(header *ir.Block, from []*ir.Block) *ir.Block {
	pre := o.f.NewBlock(header.Region)
	pre.Cold = header.Cold
	for _, phi := range header.Phis() {
		pre.Append(o.copyValue(phi)).Flags &^= ir.Exact
	}
	pre.Append(o.f.NewValue(ir.Jump, abi.Void)).Pos = header.Values[0].Pos
	divert(from, header, pre)
	for i, phi := range pre.Phis() {
		if only := soleArgument(phi); only != nil {
			discard(phi)
			phi = only
		}
		header.Values[i].Args = append(header.Values[i].Args, phi)
	}
	pre.Link(header)
	pre.Values = slices.DeleteFunc(pre.Values, isGone)
	return pre
}

// placeNewBlocks moves each block from index first on to just before its successor.
func (o *Optimizer) placeNewBlocks(first int) {
	before := map[*ir.Block]*ir.Block{}
	for _, b := range o.f.Blocks[first:] {
		before[b.Succs[0]] = b
	}
	sequence := slices.Clone(o.f.Blocks[:first])
	o.f.Blocks = o.f.Blocks[:0]
	for _, b := range sequence {
		if pre := before[b]; pre != nil {
			o.f.Blocks = append(o.f.Blocks, pre)
		}
		o.f.Blocks = append(o.f.Blocks, b)
	}
}

func (l *loopView) hoistInto(pre *ir.Block) (changed bool) {
	for _, b := range l.Blocks {
		if !l.runsEveryTurn(b) {
			continue
		}
		first := b == l.Header // nothing that stays has been seen to happen yet
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			switch {
			case v.Op == ir.InitType || !l.repeats(v):
			case maySpeculate(v):
				speculate(v, pre)
				changed = true
			case first:
				pre.InsertBeforeLast(v)
				changed = true
			}
			if v.Block == b && v.Op != ir.Poll && v.Op != ir.KeepAlive && (v.HasEffect() || v.MayThrow()) {
				first = false
			}
			return v.Block != b
		})
	}
	return changed
}
