package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt/lanes"
)

// governs reports whether v is only done, and so may only be safe, if a decision has gone one way.
func (p *vectorPlan) governs(d decision, v *ir.Value) bool {
	if d.Op == ir.Check {
		return p.precedes(d.Value, v)
	}
	return slices.ContainsFunc(d.Block.Succs, func(succ *ir.Block) bool { return len(succ.Preds) == 1 && p.graph.Dominates(succ, v.Block) })
}

// isSpeculative reports whether the first turn may not come to v, for a reason that is not tested before the vector loop.
func (p *vectorPlan) isSpeculative(v *ir.Value) bool {
	return !p.runsEveryTurn(v.Block) || slices.ContainsFunc(p.decisions, func(d decision) bool { return p.governs(d, v) })
}

// mayStop reports whether what a turn finds can leave it to the loop itself.
func (p *vectorPlan) mayStop() bool {
	return slices.ContainsFunc(p.stops, func(n *lanes.Node) bool { return n.Type == lanes.Mask })
}

// checkAccesses makes sure that what is accessed for turns that would not have done so is there all the same.
func (p *vectorPlan) checkAccesses() {
	const reason = "it reads or writes under a condition that may be what keeps the access in range"
	mayStop := p.mayStop()
	for _, s := range p.streams {
		for _, a := range s.accesses {
			if (mayStop || p.isSpeculative(a.v)) && !p.isElementAnyway(a.v) {
				p.refuse(reason)
			}
		}
	}
	for _, v := range p.scattered {
		switch uniform := p.isUniform(v.Args[0]); {
		case !uniform && (!mayStop || isElement(v)), uniform && !p.isSpeculative(v):
		case !uniform || !p.isThereAnyway(v):
			p.refuse(reason)
		}
	}
}

// isElement reports whether v accesses an element whose index has been checked.
func isElement(v *ir.Value) bool { return elementOf(v) != nil }

func elementOf(v *ir.Value) *ir.Value {
	address := v.Args[0]
	for address.Flags&ir.InRange == 0 && address.Op == ir.Add && address.Args[1].Op == ir.Const {
		address = address.Args[0]
	}
	if address.Op != ir.Add || address.Flags&ir.InRange == 0 {
		return nil
	}
	return address
}

// isElementAnyway reports whether an element is in range whichever way the decisions go. Its check is a premise,
// or it was proved: then either the decisions had no part in that, or its array gets a new one.
func (p *vectorPlan) isElementAnyway(v *ir.Value) bool {
	if !isElement(v) {
		return false
	}
	if p.owesNothingToDecisions(v) {
		return true
	}
	at, ok := indexingOf(elementOf(v))
	if !ok || at.base.Type != abi.Ref || !p.isLinear(at.index) || p.followsTestOfWords(v) {
		return false
	}
	// Unsafe code may read on from an element, as far as the decisions allow.
	if _, further := splitConst(v.Args[0]); v.Int+further+int64(v.Mem.Size()) > abi.ElementsOffset+at.scale || v.Int+further < abi.CharsOffset {
		return false
	}
	p.preamble = append(p.preamble, premise{at.base, condition{cond: ir.Below, x: at.index}})
	return true
}

// isThereAnyway reports whether a uniform load can be done, if its address is not null, whichever way the decisions go.
func (p *vectorPlan) isThereAnyway(v *ir.Value) bool {
	address := v.Args[0]
	switch {
	case address.Op.Is(ir.Floats):
		return true
	case address.Type == abi.Ref && v.Int == abi.LengthOffset && v.Flags&ir.Invariant != 0:
		return !p.followsTestOfWords(v)
	}
	isField := address.Type == abi.Ref || address.IsOutsideHeap() || address.Type == abi.ByRef && address.Op != ir.Add && !v.Type.IsTraced()
	return (isField || isElement(v)) && p.owesNothingToDecisions(v)
}

// followsTestOfWords reports whether a decision that governs v may be about an object's class.
func (p *vectorPlan) followsTestOfWords(v *ir.Value) bool {
	return slices.ContainsFunc(p.decisions, func(d decision) bool { return ir.IsWord(d.Args[0].Type) && p.governs(d, v) })
}

// owesNothingToDecisions reports whether those that govern an access are about data, and tell nothing of its index or length.
func (p *vectorPlan) owesNothingToDecisions(v *ir.Value) bool {
	return !slices.ContainsFunc(p.decisions, func(d decision) bool {
		x, y := d.Args[0], d.Args[1]
		if x.Type.IsFloat() || !p.governs(d, v) {
			return false
		}
		return p.isUniform(x) && p.isUniform(y) || p.bearsOn(x, v) || p.bearsOn(y, v)
	})
}

// bearsOn reports whether knowing more of x could bound the index of an access, or its length.
func (p *vectorPlan) bearsOn(x, access *ir.Value) bool {
	if x.Op == ir.Const || !p.isUniform(x) {
		return p.isLinear(x)
	}
	return x.Op == ir.Load && x.Int == abi.LengthOffset && x.Args[0] == placeOf(access).root || mentions(access.Args[0], x, maxLinearDepth) ||
		slices.ContainsFunc(p.preamble, func(s premise) bool {
			return s.y != nil && s.v.Op == ir.Branch && !p.isUniform(s.x) && mentions(s.y, x, maxLinearDepth)
		})
}

func mentions(v, x *ir.Value, depth int) bool {
	return v == x || depth > 0 && v.Op.Is(ir.Pure) && slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return mentions(a, x, depth-1) })
}
