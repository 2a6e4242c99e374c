package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	maxUnrolledTurns = 8
	// maxUnrolledCost bounds all the turns together.
	maxUnrolledCost = 96
	// maxKernelCost takes its place where that may let the loop around be vectorized, as with a window of 3 by 3 pixels.
	maxKernelCost = maxVectorCost - 40
	// unrollRounds is enough for one loop within another.
	unrollRounds = 2 * maxUnrolledTurns
)

// unrollLoops peels a turn from each small loop that is known to take only a few.
// Repeated, with folding in between, that leaves no loop.
func (o *Optimizer) unrollLoops() bool {
	var plans []duplication
	for _, loop := range o.loopNest().All {
		if loop.Height > 0 || loop.Header.Cold {
			continue
		}
		l := o.view(loop)
		cost, turns := 0, tooCostly
		for _, b := range loop.Blocks {
			if cost += copyCost(b); l.runsEveryTurn(b) {
				turns = min(turns, l.turnsAllowedBy(b))
			}
		}
		if turns <= maxUnrolledTurns && (turns*cost <= maxUnrolledCost || turns*cost <= maxKernelCost && mayBecomeKernel(loop.Outer)) {
			plans = append(plans, duplication{loop.Blocks, entriesOf(l.graph, loop.Header)})
		}
	}
	return o.duplicate(plans)
}

// mayBecomeKernel reports whether a loop is small, and holds only what a vectorized one may.
func mayBecomeKernel(loop *ir.Loop) bool {
	const maxBlocks = 64
	return loop != nil && len(loop.Blocks) <= maxBlocks && !slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool {
		return isHot(b) && slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return obstacle(v) != "" })
	})
}

// turnsAllowedBy counts the turns until b's branch leaves the loop, as far as maxUnrolledTurns and one more.
func (l *loopView) turnsAllowedBy(b *ir.Block) int {
	const many = maxUnrolledTurns + 1
	branch := b.Last()
	if branch.Op != ir.Branch || branch.Args[1].Op != ir.Const || branch.Args[0].Type.IsTraced() {
		return many
	}
	tested := branch.Args[0]
	start, step := l.counter(tested)
	if start == nil || start.Op != ir.Const {
		return many
	}
	now := ir.Value{Op: ir.Const, Type: tested.Type, Int: start.Int}
	if tested.Op == ir.Add {
		now.Int += tested.Args[1].Int
	}
	for turns := 1; turns < many; turns++ {
		if now.Type == abi.I32 {
			now.Int = int64(int32(now.Int))
		}
		if taken, _ := edgeTaken(branch, &now, branch.Args[1]); !l.nest.Contains(l.Loop, b.Succs[taken]) {
			return turns
		}
		now.Int += step
	}
	return many
}
