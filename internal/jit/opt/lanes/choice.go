package lanes

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// Compare returns the mask of a cond b. Of integers, only Equal and Greater are left, with or without a sign.
func (g *Graph) Compare(cond ir.Cond, a, b *Node) *Node {
	if !a.Type.IsFloat() {
		if holds, known := cond.Given(a.Range.Outcomes(b.Range, cond&ir.Unsigned != 0)); known {
			return g.Truth(holds)
		}
		if order := cond &^ ir.Unsigned; order == ir.Equal || order == ir.NotEqual || a.Range.Lo >= 0 && b.Range.Lo >= 0 {
			cond = order
		}
		if (cond == ir.Equal || cond == ir.NotEqual) && b.IsConst(0) {
			a = g.zeroWith(a)
		}
	}
	switch order := cond &^ ir.Unsigned; {
	case a.Type.IsFloat() && cond&ir.Unordered != 0, !a.Type.IsFloat() && order&(order-1) != 0:
		return g.Not(g.Compare(cond.Negated(a.Type), a, b))
	case order&ir.NotEqual == ir.Less:
		cond, a, b = cond.Swapped(), b, a
	}
	return g.intern(shape{Op: ir.Compare, Type: Mask, Cond: cond, Args: [3]*Node{a, b}})
}

// zeroWith returns a node that is zero just when n is: the low bits of a number, for its remainder by a power of two.
func (g *Graph) zeroWith(n *Node) *Node {
	if n.Op != ir.Sub || n.Args[1].Op != ir.Shl {
		return n
	}
	x, quotient, shift := n.Args[0], n.Args[1].Args[0], n.Args[1].Args[1]
	if quotient.Op != ir.Div || quotient.Args[0] != x {
		return n
	}
	if exact, _ := g.logarithm(quotient.Args[1]); exact != shift {
		return n
	}
	return g.make(ir.And, x.Type, x, g.Const(x.Type, quotient.Args[1].Int-1))
}

// Not returns the opposite mask.
func (g *Graph) Not(m *Node) *Node {
	switch m.Op {
	case ir.Const:
		return g.Truth(m.Int == 0)
	case ir.Not:
		return m.Args[0]
	}
	return g.make(ir.Not, Mask, m)
}

// Or returns the mask of where either is set.
func (g *Graph) Or(a, b *Node) *Node { return g.Not(g.and(g.Not(a), g.Not(b))) }

// and leaves a Not only as its second argument.
func (g *Graph) and(a, b *Node) *Node {
	switch {
	case a == b || a.IsConst(0) || b.IsConst(-1):
		return a
	case b.IsConst(0) || a.IsConst(-1):
		return b
	case a == g.Not(b):
		return g.Truth(false)
	case a.Op == ir.Not && b.Op == ir.Not:
		return g.Not(g.make(ir.Or, Mask, a.Args[0], b.Args[0]))
	case a.Op == ir.Not:
		a, b = b, a
	}
	// Math.Abs throws if both a number and its opposite are negative.
	if x, y := a.negative(), b.negative(); x != nil && y != nil && y.Op == ir.Neg && y.Args[0] == x {
		return g.Compare(ir.Equal, x, g.Const(x.Type, ir.FullRange(x.Type).Lo))
	}
	return g.make(ir.And, Mask, a, b)
}

// negative matches a mask against x < 0 for an integer.
func (m *Node) negative() (x *Node) {
	if m.Op == ir.Compare && m.Cond == ir.Greater && m.Args[0].IsConst(0) && !m.Args[1].Type.IsFloat() {
		return m.Args[1]
	}
	return nil
}

// Select returns yes where a mask is set, and no elsewhere. They may be masks too.
func (g *Graph) Select(m, yes, no *Node) *Node {
	switch {
	case yes == no || m.IsConst(-1):
		return yes
	case m.IsConst(0):
		return no
	case m.Op == ir.Not:
		return g.Select(m.Args[0], no, yes)
	case yes.Type == Mask && yes.IsConst(-1):
		return g.Or(m, no)
	case yes.Type == Mask && no.IsConst(-1):
		return g.Or(g.Not(m), yes)
	case yes.Type == Mask:
		return g.Or(g.and(m, yes), g.and(g.Not(m), no))
	}
	if m.Op == ir.Compare && m.Cond&^ir.Unsigned == ir.Greater {
		if n := g.recognize(m.Cond, m.Args[0], m.Args[1], yes, no); n != nil {
			return n
		}
	}
	if x, y := g.unextended(yes), g.unextended(no); x != nil && y != nil {
		return g.make(ir.Extend, abi.I64, g.Select(m, x, y))
	}
	return g.make(ir.Select, yes.Type, m, yes, no)
}

// unextended returns the I32 of which n is the signed extension, or nil.
func (g *Graph) unextended(n *Node) *Node {
	switch {
	case n.Op == ir.Extend:
		return n.Args[0]
	case n.Op == ir.Const && n.Type == abi.I64 && n.Range.Within(ir.FullRange(abi.I32)):
		return g.Const(abi.I32, n.Int)
	}
	return nil
}

// recognize returns a > b ? yes : no as a minimum, a maximum or an absolute value, or nil.
func (g *Graph) recognize(cond ir.Cond, a, b, yes, no *Node) *Node {
	least, most := ir.VecMin, ir.VecMax
	if cond == ir.Above {
		least, most = ir.VecMinU, ir.VecMaxU
	} else if a.Type == yes.Type {
		if n := g.recognizeAbs(a, b, yes, no); n != nil {
			return n
		}
		for _, arm := range [...]*Node{yes, no} {
			a, b = standIn(a, b, arm, -1), standIn(b, a, arm, 1)
		}
	}
	switch {
	case yes == a && no == b:
		return g.make(most, a.Type, a, b)
	case yes == b && no == a:
		return g.make(least, a.Type, b, a)
	}
	return nil
}

// standIn returns arm if that will do for x in a comparison with other that picks a minimum or a maximum, and else x.
// It may be the next constant, or x already held to a bound that lies beyond other, as in Math.Clamp.
func standIn(x, other, arm *Node, next int64) *Node {
	if x.Op == ir.Const {
		if arm.Op == ir.Const && x.Type == abi.I32 && arm.Int == x.Int+next && other.Op != ir.Const {
			return arm
		}
		return x
	}
	if arm.Op != ir.VecMin && arm.Op != ir.VecMax {
		return x
	}
	bound, held := arm.Args[0], arm.Args[1]
	if !x.Type.IsFloat() && bound == x {
		bound, held = held, bound
	}
	if held == x && (arm.Op == ir.VecMin && isBelow(other, bound) || arm.Op == ir.VecMax && isBelow(bound, other)) {
		return arm
	}
	return x
}

func isBelow(a, b *Node) bool {
	if !a.Type.IsFloat() {
		return a.Range.Hi < b.Range.Lo
	}
	x, y := ir.Value{Op: a.Op, Type: a.Type, Int: a.Int}, ir.Value{Op: b.Op, Type: b.Type, Int: b.Int}
	holds, _ := ir.Decide(ir.Less, &x, &y)
	return holds
}

func (g *Graph) recognizeAbs(a, b, yes, no *Node) *Node {
	isDifference := func(n, x, y *Node) bool { return n.Op == ir.Sub && n.Args[0] == x && n.Args[1] == y }
	var x *Node
	switch {
	case a.Type.IsFloat():
		return nil
	case a.IsConst(0) && no == b && yes.Op == ir.Neg && yes.Args[0] == b:
		x = b
	case (b.IsConst(0) || b.IsConst(-1)) && yes == a && no.Op == ir.Neg && no.Args[0] == a:
		x = a
	case isDifference(yes, a, b) && isDifference(no, b, a) && yes.fits(2, true):
		x = yes
	default:
		return nil
	}
	if x.Op == ir.Sub && x.fits(2, true) && x.Args[0].fits(1, false) && x.Args[1].fits(1, false) {
		return g.make(distance, x.Type, x.Args[0], x.Args[1])
	}
	return g.make(ir.Abs, x.Type, x)
}
