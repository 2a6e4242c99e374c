package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt/lanes"
)

// A turnGraph turns the values of a loop into nodes, and its branches into choices between them.
type turnGraph struct {
	lanes.Graph
	*vectorPlan
	made  map[*ir.Value]*lanes.Node
	fresh map[*ir.Value]bool
}

// node returns v as a node. If it cannot be one, the plan is refused and the node is of no use.
func (t *turnGraph) node(v *ir.Value) *lanes.Node {
	if t.made[v] == nil {
		n := t.translate(v)
		if n == nil {
			t.refuse(withoutVectorForm(v))
			n = t.Leaf(lanes.Uniform, v, nil)
		}
		t.made[v] = n
	}
	return t.made[v]
}

func withoutVectorForm(v *ir.Value) string {
	switch {
	case v.Type.IsTraced() || v.Op == ir.Cast:
		return "it works on references"
	case v.Op == ir.Load:
		return "it reads elements at scattered places"
	}
	return "vectors have no quick way to do its " + v.Op.String() + " of " + v.Type.String()
}

func (t *turnGraph) translate(v *ir.Value) *lanes.Node {
	switch {
	case v.Type.IsTraced():
		return nil
	case t.isUniform(v):
		return t.Leaf(lanes.Uniform, v, nil)
	case v.Op == ir.Phi && v.Block == t.Header && t.gainOf(v) == nil && t.isFresh(v):
		return t.Previous(v, v.Args[t.entry], t.node(v.Args[t.back]))
	case v.Op == ir.Phi && v.Block == t.Header, t.cellOf(v) != nil:
		return t.Leaf(ir.Phi, v, nil)
	case v.Op == ir.Phi:
		return t.merged(v)
	case v.Op == ir.Load:
		return t.loaded(v)
	}
	args := make([]*lanes.Node, len(v.Args))
	for i, a := range v.Args {
		args[i] = t.node(a)
	}
	if t.refusal != "" || len(args) == 0 {
		return nil
	}
	plain, _ := v.Op.Unchecked()
	return t.Apply(plain, v, args)
}

// isFresh reports whether v follows, with no branch, from what the last few turns load from streams.
func (t *turnGraph) isFresh(v *ir.Value) bool {
	if t.isUniform(v) || t.isLinear(v) {
		return true
	}
	fresh, known := t.fresh[v]
	if known {
		return fresh
	}
	t.fresh[v] = false // for a phi that depends on itself
	switch v.Op {
	case ir.Phi:
		fresh = v.Block == t.Header && (t.gainOf(v) != nil || t.isFresh(v.Args[t.back]))
	case ir.Load:
		fresh = t.isStreamed(v)
	default:
		fresh = v.Op.Is(ir.Pure) && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !t.isFresh(a) })
	}
	t.fresh[v] = fresh
	return fresh
}

func (t *turnGraph) loaded(v *ir.Value) *lanes.Node {
	if t.isStreamed(v) {
		return t.Leaf(ir.Load, v, nil)
	}
	at, ok := indexingOf(v.Args[0])
	if !ok || !t.isUniform(at.base) || !t.runsEveryTurn(v.Block) {
		return nil
	}
	return t.Leaf(lanes.Gather, v, t.node(at.index))
}

// overflows returns the mask of where the checked operation v throws.
func (t *turnGraph) overflows(v *ir.Value) *lanes.Node {
	a, b := t.node(v.Args[0]), t.node(v.Args[1])
	switch plain, signed := v.Op.Unchecked(); {
	case ir.CannotOverflow(v.Op, v.Type, a.Range, b.Range):
	case signed && plain != ir.Mul:
		return t.Overflows(plain, a, b)
	default:
		t.refuse("it checks for overflow")
	}
	return t.Truth(false)
}

// merged returns a phi as a choice between its arguments.
func (t *turnGraph) merged(phi *ir.Value) *lanes.Node {
	join := phi.Block
	return t.follow(t.graph.Idom(join), func(from, to *ir.Block) (*lanes.Node, bool) {
		if to == join {
			return t.node(phi.Args[join.PredIndex(from)]), true
		}
		return nil, to == t.Header || t.graph.Index(to) > t.graph.Index(join)
	})
}

// reaching returns the mask that is the given one on a turn that reaches one of some blocks, and clear on others.
func (t *turnGraph) reaching(blocks []*ir.Block, mask *lanes.Node) *lanes.Node {
	if mask.IsConst(0) || slices.ContainsFunc(blocks, t.runsEveryTurn) {
		return mask
	}
	found := t.follow(t.Header, func(_, to *ir.Block) (*lanes.Node, bool) {
		if slices.Contains(blocks, to) {
			return mask, true
		}
		return t.Truth(false), to == t.Header
	})
	if found == nil {
		return t.Truth(false)
	}
	return found
}

// follow chooses, by the branches on the way from a block, between what arrive gives for the edges at which it stops.
// Nil is for a path that does not matter, as none does that leaves the loop.
func (t *turnGraph) follow(start *ir.Block, arrive func(from, to *ir.Block) (n *lanes.Node, stop bool)) *lanes.Node {
	found := map[*ir.Block]*lanes.Node{}
	var walk func(*ir.Block) *lanes.Node
	walk = func(b *ir.Block) *lanes.Node {
		if n, seen := found[b]; seen {
			return n
		}
		var arms [2]*lanes.Node
		for i, succ := range b.Succs {
			if !t.covers(succ) {
				continue
			}
			var stop bool
			arms[i], stop = arrive(b, succ)
			if !stop {
				arms[i] = walk(succ)
			}
		}
		found[b] = t.between(b.Last(), arms[0], arms[1])
		return found[b]
	}
	return walk(start)
}

func (t *turnGraph) between(branch *ir.Value, yes, no *lanes.Node) *lanes.Node {
	switch {
	case no == nil || yes == no:
		return yes
	case yes == nil:
		return no
	}
	x, y := branch.Args[0], branch.Args[1]
	if x.Type != abi.I32 && !x.Type.IsFloat() && (x.Type.IsTraced() || y.Type.IsTraced()) {
		t.refuse("it works on references")
		return yes
	}
	return t.Select(t.Compare(branch.Cond, t.node(x), t.node(y)), yes, no)
}
