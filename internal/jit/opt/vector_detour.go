package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// maxDetourOdds is how often a path may be taken, if each time costs a new start of the vector loop.
	maxDetourOdds = 0.01
	maxDetours    = 3
)

// separateDetours makes a way out of each rare path that keeps a loop from being vectorized, such as that for a new
// maximum and its index. The path gets its own copy of the rest of the turn, and comes back through a new loop around this one.
func (o *Optimizer) separateDetours(header *ir.Block) (changed bool) {
	l := o.view(o.loopNest().Of(header))
	detours := l.detours()
	cost := 0
	for _, b := range l.Blocks {
		cost += copyCost(b)
	}
	if len(detours) == 0 || len(detours) > maxDetours || cost > maxVectorCost || planVectors(l, detours).refusal != "" {
		return false
	}
	if !slices.ContainsFunc(detours, func(b *ir.Block) bool { return b.Cold }) && planVectors(l, nil).refusal == "" {
		return false
	}
	for _, start := range detours {
		l = o.view(o.loopNest().Of(header))
		join, latch := l.joinAfter(start), l.last
		if join == nil {
			continue
		}
		var plan duplication
		for _, b := range l.Blocks {
			if l.graph.Dominates(join, b) {
				plan.blocks = append(plan.blocks, b)
			} else if l.graph.Dominates(start, b) && slices.Contains(b.Succs, join) {
				plan.from = append(plan.from, b)
			}
		}
		if len(plan.from) > 0 && o.duplicate([]duplication{plan}) {
			o.addPreheader(header, slices.DeleteFunc(slices.Clone(header.Preds), func(pred *ir.Block) bool { return pred == latch }))
			o.placeNewBlocks(len(o.f.Blocks) - 1)
			o.graphChanged()
			o.sweep()
			changed = true
		}
	}
	return changed
}

// detours lists the blocks at which the loop's rare paths start.
func (l *loopView) detours() (starts []*ir.Block) {
	for _, b := range l.Blocks[1:] {
		if len(b.Preds) != 1 || l.runsEveryTurn(b) || slices.ContainsFunc(starts, func(start *ir.Block) bool { return l.graph.Dominates(start, b) }) {
			continue
		}
		from := b.Preds[0]
		odds := oddsOf(from)
		if odds != 0 && from.Succs[0] != b {
			odds = 1 - odds
		}
		if b.Cold || odds != 0 && odds <= maxDetourOdds {
			starts = append(starts, b)
		}
	}
	return starts
}

// joinAfter returns the first block after b that every turn runs, or nil.
func (l *loopView) joinAfter(b *ir.Block) *ir.Block {
	i := slices.IndexFunc(l.Blocks, func(join *ir.Block) bool { return l.graph.Index(join) > l.graph.Index(b) && l.runsEveryTurn(join) })
	if i < 0 {
		return nil
	}
	return l.Blocks[i]
}

// usual returns what v is on a turn that takes no detour, which is v unless it is a phi that only they change.
func (m *motions) usual(v *ir.Value) *ir.Value {
	if len(m.detours) == 0 || v.Op != ir.Phi || v.Block == m.Header || m.isInvariant(v) {
		return v
	}
	var only *ir.Value
	for i, a := range v.Args {
		if slices.ContainsFunc(m.detours, func(start *ir.Block) bool { return m.graph.Dominates(start, v.Block.Preds[i]) }) {
			continue
		}
		if only != nil && only != a {
			return v
		}
		only = a
	}
	if only == nil {
		return v
	}
	return m.usual(only)
}
