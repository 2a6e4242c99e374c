package lanes

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// Previous returns the node for a variable that holds what n was on the turn before, and on the first turn an initial value.
func (g *Graph) Previous(variable, initial *ir.Value, n *Node) *Node {
	previous := g.Leaf(Previous, variable, n)
	if ir.IsInteger(n.Type) {
		previous.Range = n.Range.Union(ir.RangeOf(initial))
	}
	return previous
}

// shiftIn moves each turn's lane of now to the next turn. The first gets the last of the round before.
func (e *Emitter) shiftIn(x ir.Lanes, before, now *ir.Value) *ir.Value {
	across, by := before, e.forward()*int64(x.Lane.Size())
	switch {
	case x.Type == abi.V128:
	case e.Backward:
		across = x.Join(x.HalfOf(now, 1), x.HalfOf(before, 0))
	default:
		across = x.Join(x.HalfOf(before, 1), x.HalfOf(now, 0))
	}
	return x.Compose(func(i int64) ir.Origin {
		at := i%halfBytes - by
		if at < 0 || at >= halfBytes {
			return ir.Origin{Vector: across, Byte: at & (halfBytes - 1)}
		}
		return ir.Origin{Vector: now, Byte: at}
	})
}

// Last returns the variable of a Previous after a round, given the lanes of its argument.
func (e *Emitter) Last(previous *Node, v *ir.Value) *ir.Value {
	x := e.LanesOf(previous.Type)
	if x.Lane.IsSmall() && previous.fits(x.Lane.Size(), true) {
		x = x.As(signedOfSize[x.Lane.Size()])
	}
	return x.Element(v, int(e.TurnOf(e.Turns-1)))
}
