package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// A duplication gives some predecessors of blocks[0] a copy of the blocks. Only
// the first has edges from outside, and in the copy an edge back to it leads to
// the original.
type duplication struct {
	blocks, from []*ir.Block
}

// duplicate carries out plans whose sets of blocks are the same or disjoint.
func (o *Optimizer) duplicate(plans []duplication) bool {
	plans = slices.DeleteFunc(plans, func(plan duplication) bool { return slices.ContainsFunc(plan.blocks, hasConvergent) })
	return o.copyApart(plans, func(c *copier) {
		sequence := slices.Clone(o.f.Blocks)
		followers := map[*ir.Block][]*ir.Block{}
		for _, plan := range plans {
			first := len(o.f.Blocks)
			c.copyBlocks(plan)
			followers[plan.from[0]] = append(followers[plan.from[0]], o.f.Blocks[first:]...)
		}
		o.f.Blocks = o.f.Blocks[:0]
		for _, b := range sequence {
			o.f.Blocks = append(append(o.f.Blocks, b), followers[b]...)
		}
	})
}

// copyApart lets work copy the plans' sets of blocks. Values that are used beyond
// their set go through temporary slots, so that promotion finds the phis that they then need.
func (o *Optimizer) copyApart(plans []duplication, work func(*copier)) bool {
	if len(plans) == 0 {
		return false
	}
	slots := len(o.f.Slots)
	o.demoteEscaping(plans)
	o.copies, o.twins = reuse.Zeroed(o.copies, o.f.NumValues()), reuse.Zeroed(o.twins, o.f.NumBlocks())
	work(&copier{Optimizer: o, values: o.copies, blocks: o.twins})
	o.f.RemoveUnreachable()
	if o.graphChanged(); len(o.f.Slots) > slots {
		o.promote()
		o.f.Slots = o.f.Slots[:slots]
	}
	return true
}

// hasConvergent reports whether b holds an operation that must not be copied.
func hasConvergent(b *ir.Block) bool {
	return slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Flags&ir.Convergent != 0 })
}

// A copier knows, by ID, the copies that it made for the latest plan.
type copier struct {
	*Optimizer
	values []*ir.Value
	blocks []*ir.Block
	latest []*ir.Block
}

// of returns the copy of v, or v if it has none.
func (c *copier) of(v *ir.Value) *ir.Value {
	if int(v.ID) < len(c.values) && c.values[v.ID] != nil {
		return c.values[v.ID]
	}
	return v
}

func (o *Optimizer) demoteEscaping(plans []duplication) {
	f := o.f
	o.twins = reuse.Zeroed(o.twins, f.NumBlocks())
	set := o.twins // the first block of each one's set
	for _, plan := range plans {
		for _, b := range plan.blocks {
			set[b.ID] = plan.blocks[0]
		}
	}
	homes := map[*ir.Value]*ir.Value{}
	type addition struct {
		block *ir.Block
		v     *ir.Value
	}
	var atEnd []addition
	escapes := func(a *ir.Value, user *ir.Block) bool {
		return !a.Op.Is(ir.Floats) && set[a.Block.ID] != nil && set[a.Block.ID] != set[user.ID]
	}
	reload := func(a *ir.Value) *ir.Value {
		whole := a.Type.Shape().Parts[0]
		if homes[a] == nil {
			homes[a] = f.SlotAddr(f.NewSlot(a.Type.Shape()), 0)
			atEnd = append(atEnd, addition{a.Block, newStore(f, homes[a], whole, a)})
		}
		return newLoad(f, homes[a], whole)
	}
	for _, b := range f.Blocks {
		o.rebuild(b, func(v *ir.Value) {
			for i, a := range v.Args {
				if v.Op != ir.Phi && escapes(a, b) {
					v.Args[i] = o.add(reload(a))
				} else if v.Op == ir.Phi && escapes(a, b.Preds[i]) {
					v.Args[i] = reload(a)
					atEnd = append(atEnd, addition{b.Preds[i], v.Args[i]})
				}
			}
		})
	}
	for _, add := range atEnd {
		add.block.InsertBeforeLast(add.v).Pos = add.block.Last().Pos
	}
}

// copyBlocks carries out one plan.
func (c *copier) copyBlocks(plan duplication) {
	for _, b := range c.latest {
		c.blocks[b.ID] = nil
		for _, v := range b.Values {
			c.values[v.ID] = nil
		}
	}
	c.latest = plan.blocks
	head := plan.blocks[0]
	for _, b := range plan.blocks {
		twin := c.f.NewBlock(b.Region)
		twin.Cold, c.blocks[b.ID] = b.Cold, twin
		for _, v := range b.Values {
			c.values[v.ID] = twin.Append(c.copyValue(v))
		}
	}
	for _, b := range plan.blocks {
		twin := c.blocks[b.ID]
		for _, v := range twin.Values {
			for i, a := range v.Args {
				v.Args[i] = c.of(a)
			}
		}
		for i := 0; b != head && i < len(b.Preds); i++ {
			twin.Preds = append(twin.Preds, c.blocks[b.Preds[i].ID])
		}
		for _, succ := range b.Succs {
			if succ != head && int(succ.ID) < len(c.blocks) && c.blocks[succ.ID] != nil {
				twin.Succs = append(twin.Succs, c.blocks[succ.ID])
				continue
			}
			for _, phi := range succ.Phis() {
				phi.Args = append(phi.Args, c.of(phi.Args[succ.PredIndex(b)]))
			}
			twin.Link(succ)
		}
	}
	divert(plan.from, head, c.blocks[head.ID])
}

// divert leads the edges from some blocks to b into target, which has no others and a phi for each of b's.
func divert(from []*ir.Block, b, target *ir.Block) {
	for _, phi := range target.Phis() {
		phi.SetArgs()
	}
	for _, pred := range from {
		for edge, succ := range pred.Succs {
			if succ != b {
				continue
			}
			for i, phi := range target.Phis() {
				phi.Args = append(phi.Args, b.Values[i].Args[b.PredIndex(pred)])
			}
			pred.Redirect(edge, target)
		}
	}
}

func (o *Optimizer) copyValue(v *ir.Value) *ir.Value {
	c := o.f.NewValue(v.Op, v.Type, v.Args...)
	c.Mem, c.Cond, c.Flags, c.Pos, c.Int, c.Aux = v.Mem, v.Cond, v.Flags, v.Pos, v.Int, v.Aux
	if callee, ok := v.Aux.(*ir.Callee); ok {
		own := *callee // the inliner changes it, when it learns the target of that one call
		c.Aux = &own
	}
	return c
}

// tooCostly is the cost of what is not to be copied.
const tooCostly = 1 << 20

// copyCost counts the instructions that a copy of b would add.
func copyCost(b *ir.Block) (cost int) {
	const callCost = 6
	for _, v := range b.Values {
		switch v.Op {
		case ir.Phi, ir.Result, ir.Jump:
		case ir.State, ir.Param:
			return tooCostly
		case ir.Call, ir.New, ir.NewArray:
			cost += callCost
		default:
			cost++
		}
	}
	return cost
}

// entriesOf returns the blocks outside a loop that lead into it.
func entriesOf(g *ir.Graph, header *ir.Block) (entries []*ir.Block) {
	for _, pred := range header.Preds {
		if !g.Dominates(header, pred) && !slices.Contains(entries, pred) {
			entries = append(entries, pred)
		}
	}
	return entries
}
