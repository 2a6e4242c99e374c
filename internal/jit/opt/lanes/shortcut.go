package lanes

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A shortcut computes a node from two others in small lanes, which what lies between them would not fit.
type shortcut struct {
	op   ir.Op
	a, b *Node
	// roundsDown is for an average.
	roundsDown bool
}

// shortcutIn matches n against a saturating sum or difference, or an average, in lanes of so many bytes.
func (n *Node) shortcutIn(size int32) (s shortcut, ok bool) {
	switch {
	case n.Type != abi.I32 || size == abi.I32.Size():
		return s, false
	case n.Op == ir.Shr || n.Op == ir.ShrU:
		return n.average(size)
	case n.Op != ir.VecMin && n.Op != ir.VecMax:
		return s, false
	}
	for _, signed := range [...]bool{true, false} {
		switch free := n.unclamped(size, signed); {
		case free == nil || free.Op != ir.Add && free.Op != ir.Sub || !free.bothFit(size, signed):
		case free.Op == ir.Add:
			return shortcut{op: withSign(ir.VecAddSat, signed), a: free.Args[0], b: free.Args[1]}, true
		default:
			return shortcut{op: withSign(ir.VecSubSat, signed), a: free.Args[0], b: free.Args[1]}, true
		}
	}
	return s, false
}

func (n *Node) average(size int32) (s shortcut, ok bool) {
	sum := n.Args[0]
	if !n.Args[1].IsConst(1) || sum.Op != ir.Add || sum.fits(size, false) {
		return s, false
	}
	roundsUp := sum.Args[1].IsConst(1) && sum.Args[0].Op == ir.Add
	if roundsUp {
		sum = sum.Args[0]
	}
	return shortcut{ir.VecAverageU, sum.Args[0], sum.Args[1], !roundsUp}, sum.bothFit(size, false)
}

// unclamped returns a node that gives n when it is held to the range of a small integer, or nil if n may lie outside that.
func (n *Node) unclamped(size int32, signed bool) *Node {
	if !n.fits(size, signed) {
		return nil
	}
	bounds := rangeOfSize(size, signed)
	for n.Op == ir.VecMin || n.Op == ir.VecMax {
		bound := bounds.Hi
		if n.Op == ir.VecMax {
			bound = bounds.Lo
		}
		switch {
		case n.Args[0].IsConst(bound):
			n = n.Args[1]
		case n.Args[1].IsConst(bound):
			n = n.Args[0]
		default:
			return n
		}
	}
	return n
}

func (e *Emitter) takeShortcut(x ir.Lanes, s shortcut) *ir.Value {
	a, b := e.Value(s.a), e.Value(s.b)
	v := x.Apply(s.op, a, b)
	if s.roundsDown {
		return x.Apply(ir.VecSub, v, x.Apply(ir.VecAnd, x.Apply(ir.VecXor, a, b), x.Repeated(1)))
	}
	return v
}
