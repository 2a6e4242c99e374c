package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// maxSelects is the most values that one branch is traded for.
	maxSelects = 2
	// maxArmValues is the most that an arm may compute for nothing.
	maxArmValues = 2
	// A branch that goes one way less often than this is cheaper than waiting for its condition.
	predictableOdds = 0.05
)

// convertBranches replaces a branch that only chooses between integers by Selects.
func (o *Optimizer) convertBranches() (changed bool) {
	for _, b := range o.f.Blocks {
		if last := b.Last(); last.Op == ir.Branch && ir.IsInteger(last.Args[0].Type) && isHot(b) && o.convertBranch(b) {
			changed = true
		}
	}
	if changed {
		o.removeUnreachable()
		o.graphChanged()
	}
	return changed
}

// armOf follows b's edge through at most one cheap block, to where it joins others.
func armOf(b *ir.Block, edge int) (end, join *ir.Block) {
	arm := b.Succs[edge]
	if len(arm.Preds) > 1 {
		return b, arm
	}
	body := arm.Values[:len(arm.Values)-1]
	if arm.Cold || arm.Last().Op != ir.Jump || len(body) > maxArmValues || slices.ContainsFunc(body, isCostly) {
		return nil, nil
	}
	return arm, arm.Succs[0]
}

func isCostly(v *ir.Value) bool { return !maySpeculate(v) || !ir.IsInteger(v.Type) || v.Op == ir.Mul }

func (o *Optimizer) convertBranch(b *ir.Block) bool {
	if odds := oddsOf(b); odds != 0 && min(odds, 1-odds) < predictableOdds {
		return false
	}
	yes, join := armOf(b, 0)
	no, otherJoin := armOf(b, 1)
	if join == nil || join != otherJoin || yes == no {
		return false
	}
	ifYes, ifNo := join.PredIndex(yes), join.PredIndex(no)
	var chosen []*ir.Value
	for _, phi := range join.Phis() {
		if !ir.Same(phi.Args[ifYes], phi.Args[ifNo]) {
			if chosen = append(chosen, phi); len(chosen) > maxSelects || !ir.IsInteger(phi.Type) {
				return false
			}
		}
	}
	for _, arm := range [...]*ir.Block{yes, no} {
		if arm != b {
			for _, v := range arm.Values[:len(arm.Values)-1] {
				speculate(v, b)
			}
			arm.Values = append(arm.Values[:0], arm.Last())
		}
	}
	branch := b.Last()
	for _, phi := range chosen {
		v := o.f.NewValue(ir.Select, phi.Type, branch.Args[0], branch.Args[1], phi.Args[ifYes], phi.Args[ifNo])
		v.Cond, v.Pos = branch.Cond, branch.Pos
		phi.Args[ifYes], phi.Args[ifNo] = b.InsertBeforeLast(v), v
	}
	b.JumpTo(0)
	return true
}
