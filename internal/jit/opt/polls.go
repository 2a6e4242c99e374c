package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// maxUnpolledCost is the largest loop that may go without a poll.
	maxUnpolledCost = 100
	// maxUnpolledTurns bounds the turns of such a loop.
	maxUnpolledTurns = 1 << 16
)

// removePolls drops the polls that nothing would wait long for: all but one on
// each turn of a loop, those of a small loop that counts up to a modest
// number, and the one on entry to a method that cannot recurse.
func (o *Optimizer) removePolls() (changed bool) {
	loops, entry := o.loopNest(), o.f.Entry()
	// Otherwise a poll may serve a cycle that is no natural loop.
	onlyLoops := !loops.Irreducible && len(o.f.Regions) == 0
	kept := map[*ir.Loop]*ir.Value{} // a poll on each turn, outside the inner loops
	needless := map[*ir.Loop]bool{nil: onlyLoops}
	for _, loop := range slices.Backward(loops.All) {
		l := o.view(loop)
		if loop.Height == 0 && !loops.Irreducible && (loop.Outer == nil || kept[loop.Outer] != nil) && l.isShort() {
			needless[loop] = true
			continue
		}
		for _, b := range loop.Blocks {
			if loops.Of(b) == loop && l.runsEveryTurn(b) {
				kept[loop] = firstPoll(b)
			}
			if kept[loop] != nil {
				break
			}
		}
		needless[loop] = onlyLoops && kept[loop] != nil
	}
	if o.isLeaf() {
		changed = removePollsOf(entry, nil)
	}
	kept[nil] = firstPoll(entry)
	for _, b := range o.f.Blocks {
		if loop := loops.Of(b); needless[loop] {
			changed = removePollsOf(b, kept[loop]) || changed
		}
	}
	return changed
}

func firstPoll(b *ir.Block) *ir.Value {
	if i := slices.IndexFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Poll }); i >= 0 {
		return b.Values[i]
	}
	return nil
}

func removePollsOf(b *ir.Block, except *ir.Value) (changed bool) {
	for _, v := range b.Values {
		if v.Op == ir.Poll && v != except {
			discard(v)
			changed = true
		}
	}
	return changed
}

// isLeaf reports whether the method can return, and calls nothing that can.
// What it does call cannot pass this test, and so checks the stack.
func (o *Optimizer) isLeaf() (returns bool) {
	for _, b := range o.f.Blocks {
		for i, v := range b.Values {
			if v.Op == ir.TailCall || v.Op == ir.Call && b.Values[i+1].Op != ir.Unreachable {
				return false
			}
			returns = returns || v.Op == ir.Return
		}
	}
	return returns
}

func (l *loopView) isShort() bool {
	cost, counted := 0, false
	for _, b := range l.Blocks {
		cost += copyCost(b)
		for _, v := range b.Values {
			if v.Op == ir.Call && isHot(b) {
				return false
			}
			counted = counted || l.runsEveryTurn(b) && l.limitsTurns(v)
		}
	}
	return counted && cost <= maxUnpolledCost
}

// limitsTurns reports whether v ends the loop once a counter has run through a short range.
func (l *loopView) limitsTurns(v *ir.Value) bool {
	stays := v.Cond
	switch {
	case v.Op == ir.Check && abi.Failure(v.Int) == abi.FailIndex:
		start, _ := l.counter(v.Args[0])
		return start != nil && v.Cond == ir.Below && l.isModest(v.Args[1])
	case v.Op != ir.Branch || v.Args[0].Type != abi.I32 || !exits(l.nest, l.Loop, v.Block):
		return false
	case !l.nest.Contains(l.Loop, v.Block.Succs[0]):
		stays = stays.Negated(abi.I32)
	}
	counter, limit := v.Args[0], v.Args[1]
	if l.isInvariant(counter) {
		counter, limit, stays = limit, counter, stays.Swapped()
	}
	switch start, step := l.counter(counter); {
	case start == nil:
		return false
	case step > 0:
		return stays&ir.Greater == 0 && max(ir.RangeOf(start).Lo, ir.RangeOf(counter).Lo) >= -maxUnpolledTurns && l.isModest(limit)
	default:
		return stays&(ir.Less|ir.Unsigned) == 0 && limit.Op == ir.Const && max(limit.Int, -limit.Int) <= maxUnpolledTurns && l.isModest(start)
	}
}

// isModest reports whether v stays the same, and is no more than a small number.
func (l *loopView) isModest(v *ir.Value) bool {
	return l.isInvariant(v) && ir.RangeOf(v).Within(ir.Range{Lo: 0, Hi: maxUnpolledTurns})
}

// maxCounterStep keeps a counter from stepping over its limit and wrapping around.
const maxCounterStep = 32

// counter matches v against a phi of the header, or that plus a constant, which
// moves by a small step on the loop's one back edge. If it does not, start is nil.
func (l *loopView) counter(v *ir.Value) (start *ir.Value, step int64) {
	if v.Op == ir.Add && v.Args[1].Op == ir.Const {
		v = v.Args[0]
	}
	if v.Op != ir.Phi || v.Block != l.Header || len(v.Args) != 2 {
		return nil, 0
	}
	start, next := v.Args[0], v.Args[1]
	if l.graph.Dominates(l.Header, l.Header.Preds[0]) {
		start, next = next, start
	}
	if next.Op != ir.Add || next.Args[0] != v || next.Args[1].Op != ir.Const {
		return nil, 0
	}
	if step = next.Args[1].Int; step == 0 || step < -maxCounterStep || step > maxCounterStep {
		return nil, 0
	}
	return start, step
}
