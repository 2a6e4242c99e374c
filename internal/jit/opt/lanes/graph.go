// Package lanes is the vectorizer's arithmetic. A Graph holds what one turn of a
// loop computes, with no branches. Plan picks the narrowest lanes in which that
// comes out the same, and an Emitter does it for several turns at once.
package lanes

import (
	"math"
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// Operations that only a Node has.
const (
	// Uniform is a value of the loop that is the same on every turn.
	Uniform = ir.VecBroadcast
	// Gather is a load at the index that is its argument.
	Gather = ir.VecCompose
	// Previous is what its argument was on the turn before.
	Previous = ir.VecJoin
	// distance is the greater of two integers less the other.
	distance = ir.VecSumDistances
)

// Mask is the Type of a truth.
const Mask = abi.Void

// A Node is a value of one turn. Its operation is the IR's for scalars, but for these:
// a Compare gives a Mask, a Select takes one, Abs takes integers too, and VecMin and its kin choose between two scalars.
type Node struct {
	shape
	// Range bounds an integer.
	Range ir.Range
}

type shape struct {
	Op   ir.Op
	Type ir.Type
	Mem  abi.Kind
	Cond ir.Cond
	Int  int64
	Args [3]*Node
	// Source is the loop's own value, for a Uniform, Load, Gather, Previous or Phi.
	Source *ir.Value
}

// A Graph makes nodes, each only once, and simplifies them. The zero Graph is ready.
type Graph struct{ nodes map[shape]*Node }

func (g *Graph) intern(s shape) *Node {
	n := g.nodes[s]
	if n == nil {
		if g.nodes == nil {
			g.nodes = map[shape]*Node{}
		}
		n = &Node{s, s.bounds()}
		g.nodes[s] = n
	}
	return n
}

func (g *Graph) make(op ir.Op, t ir.Type, args ...*Node) *Node {
	s := shape{Op: op, Type: t}
	copy(s.Args[:], args)
	return g.intern(s)
}

// Const returns the constant with the given bits.
func (g *Graph) Const(t ir.Type, bits int64) *Node {
	if t == abi.I32 {
		bits = int64(int32(bits))
	}
	return g.intern(shape{Op: ir.Const, Type: t, Int: bits})
}

// Truth returns a constant mask.
func (g *Graph) Truth(holds bool) *Node {
	if holds {
		return g.Const(Mask, -1)
	}
	return g.Const(Mask, 0)
}

// Leaf returns a node that the loop supplies: a Uniform, Load or Phi, or with its argument a Gather or Previous.
func (g *Graph) Leaf(op ir.Op, source *ir.Value, argument *Node) *Node {
	if source.Op == ir.Const {
		return g.Const(source.Type, source.Int)
	}
	return g.intern(shape{Op: op, Type: source.Type, Source: source, Args: [3]*Node{argument}})
}

// IsConst reports whether n is the constant with the given bits.
func (n *Node) IsConst(bits int64) bool { return n.Op == ir.Const && n.Int == bits }

// Walk visits n and all that it depends on, but for the nodes in seen, to which it adds them.
func (n *Node) Walk(seen map[*Node]bool, visit func(*Node)) {
	if n == nil || seen[n] {
		return
	}
	seen[n] = true
	for _, a := range n.Args {
		a.Walk(seen, visit)
	}
	visit(n)
}

func (s *shape) bounds() ir.Range {
	full := ir.FullRange(s.Type)
	switch {
	case !ir.IsInteger(s.Type):
		return full
	case s.Op == ir.Const:
		return ir.Range{Lo: s.Int, Hi: s.Int}
	case s.Source != nil:
		return ir.RangeOf(s.Source)
	case s.Op == ir.Select:
		return s.Args[1].Range.Union(s.Args[2].Range)
	case s.Op == ir.Narrow:
		return ir.FullRange(s.Mem)
	case !ir.IsInteger(s.Args[0].Type):
		return full
	}
	a, b := s.Args[0].Range, s.Args[0].Range
	if s.Args[1] != nil {
		b = s.Args[1].Range
	}
	return s.derive(a, b)
}

func (s *shape) derive(a, b ir.Range) ir.Range {
	derived := func(op ir.Op, a, b ir.Range) ir.Range { return ir.DerivedRange(&ir.Value{Op: op, Type: s.Type}, a, b) }
	full := ir.FullRange(s.Type)
	switch r := full; {
	case s.Op == ir.VecMin:
		return ir.Range{Lo: min(a.Lo, b.Lo), Hi: min(a.Hi, b.Hi)}
	case s.Op == ir.VecMax:
		return ir.Range{Lo: max(a.Lo, b.Lo), Hi: max(a.Hi, b.Hi)}
	case s.Op == ir.VecMinU || s.Op == ir.VecMaxU:
		return a.Union(b)
	case s.Op == ir.Neg:
		return derived(ir.Sub, ir.Range{}, a)
	case s.Op == ir.Abs && a.Lo > full.Lo:
		return ir.Range{Hi: max(a.Hi, -a.Lo)}
	case s.Op == distance:
		r = derived(ir.Sub, a, b)
		return ir.Range{Hi: max(r.Hi, -r.Lo)}
	case s.Op == ir.Div && b.Lo == b.Hi && b.Lo > 0:
		return ir.Range{Lo: a.Lo / b.Lo, Hi: a.Hi / b.Lo}
	case s.Op == ir.Mul && s.Args[0] == s.Args[1]:
		if r = derived(ir.Mul, a, a); r != full {
			r.Lo = max(r.Lo, 0)
		}
		return r
	case ir.HasDerivedRange(s.Op):
		return derived(s.Op, a, b)
	}
	return full
}

// Apply returns what the IR's operation v makes of other arguments, or nil if vectors have no good way to do it.
func (g *Graph) Apply(op ir.Op, v *ir.Value, args []*Node) *Node {
	a, t := args[0], v.Type
	switch op {
	case ir.Mul:
		return g.multiply(a, args[1])
	case ir.Add, ir.Sub, ir.Neg, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr, ir.ShrU, ir.ByteSwap,
		ir.Sqrt, ir.Abs, ir.MulAdd, ir.Minimum, ir.Maximum, ir.FloatToFloat, ir.Bitcast, ir.Extend, ir.Truncate:
		return g.make(op, t, args...)
	case ir.Not:
		return g.make(ir.Xor, t, a, g.Const(t, -1))
	case ir.RotateLeft:
		back := g.make(ir.Neg, abi.I32, args[1])
		if args[1].Op == ir.Const {
			back = g.Const(abi.I32, -args[1].Int)
		}
		return g.make(ir.Or, t, g.make(ir.Shl, t, a, args[1]), g.make(ir.ShrU, t, a, back))
	case ir.ExtendU:
		if a.Range.Lo >= 0 {
			op = ir.Extend
		}
		return g.make(op, t, a)
	case ir.Round:
		return g.intern(shape{Op: op, Type: t, Int: v.Int, Args: [3]*Node{a}})
	case ir.Narrow:
		if a.Range.Within(ir.FullRange(v.Mem)) {
			return a
		}
		return g.intern(shape{Op: op, Type: t, Mem: v.Mem, Args: [3]*Node{a}})
	case ir.Div, ir.DivU, ir.Rem, ir.RemU:
		return g.divide(op, a, args[1])
	case ir.IntToFloat, ir.UintToFloat:
		return g.toFloat(op == ir.IntToFloat, t, a)
	case ir.FloatToInt:
		if t == abi.I32 {
			return g.make(op, t, a)
		}
	case ir.Compare:
		return g.Select(g.Compare(v.Cond, a, args[1]), g.Const(t, 1), g.Const(t, 0))
	case ir.Select:
		return g.Select(g.Compare(v.Cond, a, args[1]), args[2], args[3])
	}
	return nil
}

func (g *Graph) multiply(a, b *Node) *Node {
	if shift, ok := g.logarithm(b); ok {
		return g.make(ir.Shl, a.Type, a, shift)
	}
	return g.make(ir.Mul, a.Type, a, b)
}

// logarithm matches an integer against a constant power of two.
func (g *Graph) logarithm(n *Node) (shift *Node, ok bool) {
	if n.Op != ir.Const || n.Type.IsFloat() || !isPowerOfTwo(n.Int) {
		return nil, false
	}
	return g.Const(abi.I32, int64(bits.TrailingZeros64(uint64(n.Int)))), true
}

func (g *Graph) toFloat(signed bool, t ir.Type, a *Node) *Node {
	if !signed && a.Range.Lo < 0 && a.Type == abi.I32 {
		// Each half converts exactly, so only their sum is rounded.
		high := g.toFloat(true, t, g.make(ir.ShrU, abi.I32, a, g.Const(abi.I32, 16)))
		low := g.toFloat(true, t, g.make(ir.And, abi.I32, a, g.Const(abi.I32, math.MaxUint16)))
		return g.make(ir.Add, t, g.make(ir.Mul, t, high, g.Const(t, floatBits(t, 1<<16))), low)
	}
	if !signed && a.Range.Lo < 0 || !a.Range.Within(ir.FullRange(abi.I32)) {
		return nil
	}
	if a.Op == ir.Extend {
		a = a.Args[0]
	} else if a.Type == abi.I64 {
		a = g.make(ir.Truncate, abi.I32, a)
	}
	return g.make(ir.IntToFloat, t, a)
}

func floatBits(t ir.Type, x float64) int64 {
	if t == abi.F32 {
		return int64(math.Float32bits(float32(x)))
	}
	return int64(math.Float64bits(x))
}

// divide leaves as a Div only that of floats, or by a positive constant. A DivU is left of what may have its top bit set.
func (g *Graph) divide(op ir.Op, a, b *Node) *Node {
	unsigned, byConstant := op == ir.DivU || op == ir.RemU, b.Op == ir.Const && b.Int > 1
	shift, byPower := g.logarithm(b)
	byPower = byPower && byConstant
	var quotient *Node
	switch {
	case a.Type.IsFloat():
		return g.make(op, a.Type, a, b)
	case byPower && (unsigned || a.Range.Lo >= 0):
		if op == ir.Rem || op == ir.RemU {
			return g.make(ir.And, a.Type, a, g.Const(a.Type, b.Int-1))
		}
		return g.make(ir.ShrU, a.Type, a, shift)
	case a.Type != abi.I32:
		return nil
	case !unsigned || a.Range.Lo >= 0 && b.Range.Lo >= 0:
		quotient = g.make(ir.Div, abi.I32, a, b)
		if !byConstant { // a double is precise enough to truncate to the right integer
			quotient = g.make(ir.VecToIntUnchecked, abi.I32, g.make(ir.Div, abi.F64, g.toFloat(true, abi.F64, a), g.toFloat(true, abi.F64, b)))
		}
	case !byConstant:
		return nil
	default:
		if _, _, ok := reciprocal(uint64(b.Int), math.MaxUint32, abi.I32.Size()); !ok {
			return nil
		}
		quotient = g.make(ir.DivU, abi.I32, a, b)
	}
	if op == ir.Div || op == ir.DivU {
		return quotient
	}
	remainder := g.make(ir.Sub, abi.I32, a, g.multiply(quotient, b))
	if byConstant {
		remainder.Range = ir.DerivedRange(&ir.Value{Op: op, Type: abi.I32}, a.Range, b.Range)
	}
	return remainder
}

// Overflows returns the mask of where a signed Add or Sub of a and b does.
func (g *Graph) Overflows(op ir.Op, a, b *Node) *Node {
	t := a.Type
	result := g.make(op, t, a, b)
	other := g.make(ir.Xor, t, b, result)
	if op == ir.Sub {
		other = g.make(ir.Xor, t, a, b)
	}
	return g.Compare(ir.Less, g.make(ir.And, t, g.make(ir.Xor, t, a, result), other), g.Const(t, 0))
}
