package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
)

// nestLoops gives an inner loop a header of its own where it shares one with
// those around it, as it does in code that takes over a frame in that loop.
func (o *Optimizer) nestLoops() bool {
	if o.f.Inherited == 0 {
		return false
	}
	g, blocks := o.dominators(), len(o.f.Blocks)
	for _, loop := range o.loopNest().All {
		header, inner := loop.Header, o.view(loop).last
		others := slices.DeleteFunc(slices.Clone(header.Preds), func(pred *ir.Block) bool { return pred == inner })
		if len(others) != len(header.Preds)-1 || !slices.ContainsFunc(others, func(pred *ir.Block) bool { return g.Dominates(inner, pred) }) {
			continue
		}
		outer := o.addPreheader(header, others)
		if poll := firstPoll(header); poll != nil {
			outer.InsertBeforeLast(o.copyValue(poll))
		}
	}
	if len(o.f.Blocks) == blocks {
		return false
	}
	o.placeNewBlocks(blocks)
	o.graphChanged()
	return true
}
