package opt

import (
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// maxAheadCost is the largest loop that is run ahead, and maxAheadLoops counts those of a method.
	maxAheadCost  = 64
	maxAheadLoops = 4
	// maxPairedCost is the largest loop that waits for its floats long enough to do a second vector meanwhile.
	maxPairedCost = 24
	// maxForecast bounds the operations that give the inputs for another turn of the outer loop.
	maxForecast = 24
)

// runAhead vectorizes across the turns of an outer loop, where the inner one only computes, and each of its own turns
// needs the last. A batch has a lane for each of the next few runs of the inner loop, whose inputs are forecast.
// A run that finds its own inputs there takes from the batch the state before its last turn, and the loop does that one.
// So a wrong forecast costs only time, and the batch never goes on for longer than the present run would have.
func (o *Optimizer) runAhead() (changed bool) {
	var headers []*ir.Block
	for _, loop := range o.loopNest().All {
		if o.opts.Lower != nil && loop.Height == 0 && loop.Outer != nil && isHot(loop.Header) && onlyComputes(loop) {
			headers = append(headers, loop.Header)
		}
	}
	for _, header := range headers[:min(len(headers), maxAheadLoops)] {
		if p := o.planAhead(o.loopNest().Of(header)); p != nil {
			o.f.Remarks = slices.DeleteFunc(o.f.Remarks, func(r codeinfo.Remark) bool {
				return r.Kind == codeinfo.NotVectorized && ir.Pos{Scope: r.Scope, ILOffset: r.ILOffset} == p.pos
			})
			o.f.VectorLoops = append(o.f.VectorLoops, ir.VectorLoop{Pos: p.outer.position(), Turns: p.runs()})
			o.buildBatch(p)
			changed = true
		}
	}
	return changed
}

func onlyComputes(loop *ir.Loop) bool {
	cost := 0
	return !slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool {
		cost += copyCost(b)
		return cost > maxAheadCost || slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return !suitsBatch(v) })
	})
}

// integerForms is vectorForms for integers.
var integerForms = [ir.OpCount]ir.Op{
	ir.Add: ir.VecAdd, ir.Sub: ir.VecSub, ir.Mul: ir.VecMul, ir.Neg: ir.VecNeg, ir.And: ir.VecAnd, ir.Or: ir.VecOr, ir.Xor: ir.VecXor,
	ir.Shl: ir.VecShl, ir.Shr: ir.VecShr, ir.ShrU: ir.VecShrU,
}

func vectorFormOf(v *ir.Value) ir.Op {
	if v.Type.IsFloat() {
		return vectorForms[v.Op]
	}
	return integerForms[v.Op]
}

func suitsBatch(v *ir.Value) bool {
	isOther := func(a *ir.Value) bool { return !isNumber(a) && !a.Type.IsFloat() }
	if v.Type != abi.Void && isOther(v) || slices.ContainsFunc(v.Args, isOther) {
		return false
	}
	switch v.Op {
	case ir.Phi, ir.Poll, ir.Jump, ir.Branch, ir.Check, ir.Compare, ir.Select, ir.Extend, ir.ExtendU:
		return true
	case ir.IntToFloat:
		return v.Args[0].Type == abi.I32
	case ir.Div, ir.Rem:
		d := v.Args[1]
		return v.Type.IsFloat() || d.Op == ir.Const && d.Int > 1 && bits.OnesCount64(uint64(d.Int)) == 1
	}
	return vectorFormOf(v) != ir.Invalid
}

// An aheadPlan is what is known of an inner loop that may be run ahead.
type aheadPlan struct {
	simpleLoop
	pos   ir.Pos
	outer simpleLoop
	// inputs has what the loop takes from outside, constants apart.
	inputs []*ir.Value
	// forecast has the values of the outer loop that the inputs are computed from, or are.
	forecast []*ir.Value
	sources  map[*ir.Value]*ir.Value // of the phis among them

	laneBytes int32
	vectors   int
}

func (p *aheadPlan) runs() int { return p.vectors * int(abi.V256.Size()/p.laneBytes) }

func (o *Optimizer) planAhead(loop *ir.Loop) *aheadPlan {
	p := &aheadPlan{simpleLoop: newSimpleLoop(o.view(loop)), outer: simpleLoop{loopView: o.view(loop.Outer), back: -1}, laneBytes: 4, vectors: 1}
	// In code that takes over a frame, loops may share a header. The first way back is that of the innermost.
	around := loop.Outer.Header
	for i, pred := range around.Preds {
		if p.graph.Dominates(around, pred) && (p.outer.back < 0 || p.graph.Index(pred) < p.graph.Index(around.Preds[p.outer.back])) {
			p.outer.back = i
		}
	}
	if len(p.Header.Preds) != 2 || p.graph.Idom(around) == nil || p.outer.usualTurns() < minVersionTurns {
		return nil
	}
	// A cycle with several ways in is no loop of the nest, and a batch takes each block once a turn.
	if slices.ContainsFunc(p.Blocks[1:], func(b *ir.Block) bool { return isCycleHead(p.graph, b) }) {
		return nil
	}
	p.pos, p.sources = p.position(), map[*ir.Value]*ir.Value{}
	p.survey()
	if slices.ContainsFunc(p.inputs, func(v *ir.Value) bool { return !p.foresees(v) }) || len(p.sources) == 0 {
		return nil
	}
	return p
}

func isPhi(v *ir.Value) bool { return v.Op == ir.Phi }

// survey finds the inputs, and the shape of the batch.
func (p *aheadPlan) survey() {
	cost := 0
	for _, b := range p.Blocks {
		cost += copyCost(b)
		for _, v := range b.Values {
			for _, a := range v.Args {
				p.laneBytes = max(p.laneBytes, a.Type.Size(), v.Type.Size())
				if a.Op != ir.Const && p.isInvariant(a) && !slices.Contains(p.inputs, a) {
					p.inputs = append(p.inputs, a)
				}
			}
		}
	}
	if cost <= maxPairedCost && slices.ContainsFunc(p.Header.Phis(), func(phi *ir.Value) bool { return phi.Type.IsFloat() }) {
		p.vectors = 2
	}
}

// foresees reports whether v can be computed, before the inner loop, for later turns of the outer one.
func (p *aheadPlan) foresees(v *ir.Value) bool {
	switch {
	case p.isSteady(v) || slices.Contains(p.forecast, v):
		return true
	case len(p.forecast) == maxForecast || p.nest.Of(v.Block) == p.Loop:
		return false
	}
	p.forecast = append(p.forecast, v)
	switch v.Op {
	case ir.Phi:
		p.sources[v] = p.sourceOf(v)
		return p.sources[v] != nil && p.foresees(p.sources[v])
	case ir.Div, ir.DivU, ir.Rem, ir.RemU:
		if d := v.Args[1]; !v.Type.IsFloat() && (d.Op != ir.Const || d.Int <= 0) {
			return false
		}
	default:
		if !maySpeculate(v) {
			return false
		}
	}
	return !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !p.foresees(a) })
}

// sourceOf returns the argument that a phi takes on the way from one run of the inner loop to the next, or nil.
func (p *aheadPlan) sourceOf(phi *ir.Value) *ir.Value {
	if phi.Block == p.outer.Header {
		return phi.Args[p.outer.back]
	}
	for i, pred := range phi.Block.Preds {
		if p.graph.Index(pred) < p.graph.Index(phi.Block) && p.graph.Dominates(p.Header, pred) {
			return phi.Args[i]
		}
	}
	return nil
}

// isSteady reports whether v is at hand before the inner loop, and likely to be the same the next time.
func (p *aheadPlan) isSteady(v *ir.Value) bool {
	if p.outer.isInvariant(v) {
		return true
	}
	return v.Op == ir.Load && p.graph.Dominates(v.Block, p.Header) && p.isSteady(v.Args[0]) && !slices.ContainsFunc(p.outer.writes.places, placeOf(v).same)
}
