package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

const (
	// loopTurns is how often a loop is taken to run.
	loopTurns = 8
	// minShare is the least that a block that is not cold weighs, against its loop's header.
	minShare = 1.0 / 64
	// coldShare is what a cold block weighs, likewise.
	coldShare = 1.0 / 128
	maxWeight = 1 << 30
)

// layOut estimates the blocks' weights and orders them: each loop in one piece,
// a block after those that lead to it, and cold blocks last.
func (o *Optimizer) layOut() bool {
	o.spreadCold()
	o.weigh()
	o.order()
	return true
}

// estimatedWeights returns, by block ID, the weights that layOut would give now.
// The blocks keep their own, which the inliner goes by.
func (o *Optimizer) estimatedWeights() []float32 {
	if !o.weightsValid {
		o.weights, o.weightsValid = reuse.Zeroed(o.weights, o.f.NumBlocks()), true
		for _, b := range o.f.Blocks {
			o.weights[b.ID] = b.Weight
		}
		o.spreadCold()
		o.weigh()
		for _, b := range o.f.Blocks {
			o.weights[b.ID], b.Weight = b.Weight, o.weights[b.ID]
		}
	}
	return o.weights
}

func isHot(b *ir.Block) bool { return !b.Cold }

// spreadCold marks the blocks that lead only to a throw, or that only cold ones lead to.
func (o *Optimizer) spreadCold() {
	g, loops := o.dominators(), o.loopNest()
	for _, b := range g.Order {
		entered := slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return isHot(pred) && g.Index(pred) < g.Index(b) })
		b.Cold = b != o.f.Entry() && (b.Cold || !entered)
	}
	for _, b := range slices.Backward(g.Order) {
		if op := b.Last().Op; b != o.f.Entry() && op != ir.Return && op != ir.TailCall && loops.Of(b) == nil {
			b.Cold = b.Cold || !slices.ContainsFunc(b.Succs, isHot)
		}
	}
}

// weigh lets weight flow along the forward edges.
func (o *Optimizer) weigh() {
	g, loops := o.dominators(), o.loopNest()
	for _, b := range g.Order {
		b.Weight = 0
	}
	o.f.Entry().Weight = 1
	for _, b := range g.Order {
		loop := loops.Of(b)
		heads := loop != nil && loop.Header == b
		around, limit := loop, float32(1)
		if heads {
			around = loop.Outer
		}
		if around != nil {
			limit = around.Header.Weight
		}
		if b.Weight = min(max(b.Weight, limit*minShare), limit); b.Cold {
			b.Weight = limit * coldShare
		}
		if heads {
			b.Weight = min(b.Weight*loopTurns, maxWeight)
		}
		o.passWeightOn(b)
	}
}

func (o *Optimizer) passWeightOn(b *ir.Block) {
	g, loops := o.dominators(), o.loopNest()
	loop := loops.Of(b)
	leaves := func(succ *ir.Block) bool { return loop != nil && !loops.Contains(loop, succ) }
	var staying float32
	for _, succ := range b.Succs {
		if isHot(succ) && !leaves(succ) {
			staying++
		}
	}
	odds := oddsOf(b)
	for i, succ := range b.Succs {
		switch {
		case succ.Cold || g.Index(succ) <= g.Index(b):
		case leaves(succ):
			succ.Weight += b.Weight / loopTurns
		case odds != 0 && staying == 2 && i == 0:
			succ.Weight += b.Weight * odds
		case odds != 0 && staying == 2:
			succ.Weight += b.Weight * (1 - odds)
		default:
			succ.Weight += b.Weight / staying
		}
	}
}

// oddsOf returns the share of b's runs that a profile saw go to its first successor, or 0.
func oddsOf(b *ir.Block) float32 {
	if last := b.Last(); last.Op == ir.Branch {
		return float32(last.Int) / ir.Certain
	}
	return 0
}

// A placing is what order knows of a block.
type placing struct {
	source, waiting int
	placed          bool
}

// order sorts the hot blocks topologically. It finishes a loop before it goes on,
// and otherwise prefers the likelier successor, or the one that came first in the source.
func (o *Optimizer) order() {
	g, loops := o.dominators(), o.loopNest()
	o.placings = reuse.Zeroed(o.placings, o.f.NumBlocks())
	states := o.placings
	for i, b := range o.f.Blocks {
		states[b.ID].source = i
		for _, succ := range b.Succs {
			if isHot(b) && g.Index(succ) > g.Index(b) {
				states[succ.ID].waiting++
			}
		}
	}
	ready := map[*ir.Loop][]*ir.Block{nil: {o.f.Entry()}}
	sequence := make([]*ir.Block, 0, len(o.f.Blocks))
	var succs []*ir.Block
	for loop := (*ir.Loop)(nil); loop != nil || len(ready[nil]) > 0; {
		list := ready[loop]
		if len(list) == 0 {
			loop = loop.Outer
			continue
		}
		b := pop(&list)
		ready[loop], loop = list, loops.Of(b)
		sequence, states[b.ID].placed = append(sequence, b), true
		succs = append(succs[:0], b.Succs...)
		slices.SortFunc(succs, func(x, y *ir.Block) int { return states[y.ID].source - states[x.ID].source })
		if odds := oddsOf(b); odds != 0 && (odds > 0.5) == (succs[0] == b.Succs[0]) {
			slices.Reverse(succs)
		}
		for _, succ := range succs {
			if succ.Cold || g.Index(succ) <= g.Index(b) {
				continue
			}
			if states[succ.ID].waiting--; states[succ.ID].waiting == 0 {
				within := loops.Of(succ)
				if within != nil && within.Header == succ {
					within = within.Outer
				}
				ready[within] = append(ready[within], succ)
			}
		}
	}
	for _, b := range o.f.Blocks {
		if !states[b.ID].placed {
			sequence = append(sequence, b)
		}
	}
	copy(o.f.Blocks, sequence)
}
