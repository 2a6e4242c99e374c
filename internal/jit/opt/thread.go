package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// maxThreadCost is the most that is copied for one edge.
	maxThreadCost = 5
	// maxThreadEdges bounds the edges into and out of a block that is copied.
	maxThreadEdges = 32
)

// threadJumps gives a predecessor its own copy of a small block whose branch it
// decides, such as the test of an inlined method's result or of a finally's
// selector. Folding then takes the branch.
func (o *Optimizer) threadJumps() bool {
	g := o.dominators()
	var plans []duplication
	for i, b := range g.Order {
		if b.Values[0].Op != ir.Phi || max(len(b.Preds), len(b.Succs)) > maxThreadEdges || isCycleHead(g, b) || copyCost(b) > maxThreadCost {
			continue
		}
		for edge, pred := range b.Preds {
			if b.PredIndex(pred) == edge && decides(g, b, edge) {
				plans = append(plans, duplication{g.Order[i : i+1], []*ir.Block{pred}})
			}
		}
	}
	return o.duplicate(plans)
}

// decides reports whether coming by b.Preds[edge] settles, or at least simplifies, the branch that follows.
func decides(g *ir.Graph, b *ir.Block, edge int) bool {
	tester := b
	if b.Last().Op == ir.Jump && copyCost(b) == 0 {
		if tester = b.Succs[0]; isCycleHead(g, tester) || copyCost(tester) > maxThreadCost {
			return false
		}
	}
	last := tester.Last()
	if last.Op != ir.Branch && last.Op != ir.Switch {
		return false
	}
	onEdge := func(v *ir.Value) *ir.Value {
		if v.Op == ir.Phi && v.Block == tester && tester != b {
			v = v.Args[tester.PredIndex(b)]
		}
		if v.Op == ir.Phi && v.Block == b {
			return v.Args[edge]
		}
		return v
	}
	x, y := onEdge(last.Args[0]), onEdge(last.Args[len(last.Args)-1])
	if _, known := edgeTaken(last, x, y); known {
		return true
	}
	return x.Op == ir.Compare && y.Op == ir.Const && !slices.Contains(last.Args, x)
}
