package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// maxFoldRounds bounds how often folding goes on from what it found on a back edge.
const maxFoldRounds = 8

// fold simplifies values, takes the branches that are decided, and tidies the
// graph: no block is left unreachable, empty, or split from its only predecessor.
func (o *Optimizer) fold() (changed bool) {
	for range maxFoldRounds {
		folded, again := o.foldValues()
		if folded {
			o.removeUnreachable()
			o.sweep()
		}
		tidied, more := o.tidyBlocks()
		if changed = changed || folded || tidied; !again && !more {
			break
		}
	}
	return changed
}

func (o *Optimizer) removeUnreachable() bool {
	removed := o.f.RemoveUnreachable()
	if removed {
		o.graphChanged()
	}
	return removed
}

// foldValues also reports whether it did what an earlier value could gain by.
func (o *Optimizer) foldValues() (changed, again bool) {
	g := o.dominators()
	reached := reuse.Zeroed(o.marks, o.f.NumBlocks())
	o.marks = reached
	for _, b := range g.Order {
		reached[b.ID] = len(b.Preds) == 0
	}
	cyclic := false
	for _, b := range g.Order {
		if !reached[b.ID] {
			// Values here may come to depend on themselves, so they are left alone.
			for len(b.Preds) == 0 && len(b.Succs) > 0 {
				b.RemoveEdge(len(b.Succs) - 1)
			}
			again = again || len(b.Preds) > 0
			continue
		}
		cyclic = cyclic || isCycleHead(g, b)
		for _, v := range b.Values {
			if o.foldValue(v) {
				changed, again = true, again || cyclic && v.Op == ir.Alias
			}
		}
		if taken, ok := decidedEdge(b); ok {
			b.JumpTo(taken)
			o.graphChanged()
			changed, again = true, again || cyclic
		}
		for _, succ := range b.Succs {
			reached[succ.ID] = true
		}
	}
	return changed, again
}

func (o *Optimizer) foldValue(v *ir.Value) (changed bool) {
	resolveArgs(v)
	if v.Op == ir.Phi {
		only := soleArgument(v)
		if only != nil {
			v.Replace(only)
		}
		return only != nil
	}
	if v.Op == ir.Narrow && mergesOnly(v.Args[0], ir.FullRange(v.Mem), maxPhiDepth) {
		v.Replace(v.Args[0])
		return true
	}
	op, flags, first, last := v.Op, v.Flags, (*ir.Value)(nil), (*ir.Value)(nil)
	if len(v.Args) > 0 {
		first, last = v.Args[0], v.Args[len(v.Args)-1]
	}
	switch folded := o.f.Fold(v); folded {
	case v:
		return v.Op != op || v.Flags != flags || first != nil && (v.Args[0] != first || v.Args[len(v.Args)-1] != last)
	case nil:
		discard(v)
	default:
		v.Replace(folded)
	}
	return true
}

// These bound how far mergesOnly looks.
const (
	maxPhiDepth = 2
	maxPhiWidth = 16
)

// mergesOnly reports whether v is a phi of values within r. Fold cannot tell,
// since it also sees phis that are still being built.
func mergesOnly(v *ir.Value, r ir.Range, depth int) bool {
	return v.Op == ir.Phi && depth > 0 && len(v.Args) <= maxPhiWidth && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool {
		a = a.Resolved()
		return !ir.RangeOf(a).Within(r) && !mergesOnly(a, r, depth-1)
	})
}

// soleArgument returns the one value, other than itself, that a phi can be, or nil.
func soleArgument(phi *ir.Value) (only *ir.Value) {
	for _, a := range phi.Args {
		switch {
		case a == phi:
		case only == nil:
			only = a
		case !ir.Same(a, only):
			return nil
		}
	}
	return only
}

// decidedEdge returns the edge that b's Branch or Switch is sure to take.
func decidedEdge(b *ir.Block) (taken int, ok bool) {
	last := b.Last()
	switch {
	case last.Op != ir.Branch && last.Op != ir.Switch:
		return 0, false
	case !slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return succ != b.Succs[0] }):
		return 0, true
	}
	return edgeTaken(last, last.Args[0], last.Args[len(last.Args)-1])
}

// edgeTaken decides a Branch for the operands x and y, or a Switch for x.
func edgeTaken(last, x, y *ir.Value) (taken int, ok bool) {
	if last.Op == ir.Switch {
		return int(min(uint32(x.Int), uint32(len(last.Block.Succs)-1))), x.Op == ir.Const
	}
	holds, known := ir.Decide(last.Cond, x, y)
	if holds {
		return 0, known
	}
	return 1, known
}

// tidyBlocks also reports whether it may have left more to fold.
func (o *Optimizer) tidyBlocks() (changed, again bool) {
	for _, r := range o.f.Regions {
		r.Outer = firstUseful(r.Outer)
	}
	for _, b := range o.f.Blocks {
		region := firstUseful(b.Region)
		if region != nil && !mayThrow(b) {
			region = nil
		}
		b.Region, changed = region, changed || region != b.Region
	}
	if len(o.f.Regions) > 0 && o.removeUnreachable() {
		changed, again = true, true
	}
	changed = o.absorbSuccessors() || changed
	for _, b := range o.f.Blocks {
		if len(b.Values) == 1 && len(b.Succs) == 1 {
			bypassed, doubled := bypass(b)
			changed, again = changed || bypassed, again || doubled
		}
	}
	if changed {
		o.removeUnreachable()
		o.graphChanged()
	}
	return changed, again
}

// mergeBlocks joins the chains that inlining leaves, which are most of a new function's blocks.
func (o *Optimizer) mergeBlocks() bool { return o.absorbSuccessors() && o.removeUnreachable() }

func (o *Optimizer) absorbSuccessors() (changed bool) {
	for _, b := range o.f.Blocks {
		for len(b.Succs) == 1 && absorbSuccessor(b) {
			changed = true
		}
	}
	return changed
}

// firstUseful returns r or the nearest region outside it that is more than an
// empty finally, whose handler only hands the exception and its token on.
func firstUseful(r *ir.Region) *ir.Region {
	for ; r != nil && r.Kind == codeinfo.Finally; r = r.Outer {
		v := r.Handler.Values
		if len(v) != 4 || v[0].Op != ir.Param || v[1].Op != ir.Param || v[2].Op != ir.Call || v[3].Op != ir.Unreachable || !slices.Equal(v[2].Args, v[:2]) {
			break
		}
	}
	return r
}

// absorbSuccessor moves the code of b's one successor into b, if nothing else leads there.
func absorbSuccessor(b *ir.Block) bool {
	next := b.Succs[0]
	if len(next.Preds) != 1 || next == b || b.Last().Op != ir.Jump || next.Values[0].Op == ir.Phi {
		return false
	}
	if next.Region != b.Region && mayThrow(next) {
		if b.Region != nil || mayThrow(b) {
			return false
		}
		b.Region = next.Region
	}
	pop(&b.Values).Block = nil
	for _, v := range next.Values {
		b.Append(v)
	}
	b.Cold = b.Cold || next.Cold
	b.Succs = append(b.Succs[:0], next.Succs...)
	for _, succ := range b.Succs {
		succ.Preds[succ.PredIndex(next)] = b
	}
	next.Values, next.Preds, next.Succs = next.Values[:0], next.Preds[:0], next.Succs[:0]
	return true
}

// maxBypassedCases is the largest Switch whose edges are searched, once for each empty block.
const maxBypassedCases = 256

// bypass leads the edges into the empty block b on to its successor. It also
// reports whether some block now has two edges there.
func bypass(b *ir.Block) (changed, doubled bool) {
	target := b.Succs[0]
	if target == b || b.Last().Op != ir.Jump {
		return false, false
	}
	phis := target.Phis()
	if len(phis) > 0 && len(b.Preds) > 1 && !slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return len(pred.Succs) == 1 }) {
		return false, false // each of those branches would need a block for its moves
	}
	via := target.PredIndex(b)
	for i := len(b.Preds) - 1; i >= 0; i-- {
		pred := b.Preds[i]
		if len(pred.Succs) > maxBypassedCases {
			continue
		}
		if slices.Contains(pred.Succs, target) {
			direct := target.PredIndex(pred)
			if slices.ContainsFunc(phis, func(phi *ir.Value) bool { return !ir.Same(phi.Args[direct], phi.Args[via]) }) {
				continue
			}
			doubled = true
		}
		pred.Redirect(slices.Index(pred.Succs, b), target)
		for _, phi := range phis {
			phi.Args = append(phi.Args, phi.Args[via])
		}
		changed = true
	}
	return changed, doubled
}
