package lanes

import (
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// VectorBytes is the size of the vectors that hold the widest values.
const VectorBytes = 32

// A Plan says how the values of several turns lie in vectors. A lane may hold only the low
// bytes of an I32. That is enough for a sum or a product, and for anything if they tell the value.
type Plan struct {
	Turns int
	// IntBytes is the size of an I32's lane.
	IntBytes int32
	// Nodes has all that are computed, each after its operands.
	Nodes []*Node
}

// Needs lists what a loop wants of its graph.
type Needs struct {
	// Nodes has masks, and values of which only so many bytes as Stored are wanted.
	Nodes      []*Node
	Stored     int32
	Reductions []*Reduction
}

// Plans lists those that suit. Only the last, which has the widest lanes, may take more than the given number of turns.
func (n Needs) Plans(maxTurns int) (plans []Plan) {
	for size := int32(1); ; size *= 2 {
		p := Plan{Turns: int(VectorBytes / size), IntBytes: size}
		roots, ok := slices.Clone(n.Nodes), n.Stored <= size && p.Turns <= maxTurns
		for _, r := range n.Reductions {
			inputs, suits := r.inputs(p)
			roots, ok = append(roots, inputs...), ok && suits
		}
		p.Nodes = p.needed(roots)
		if size == abi.I32.Size() {
			if slices.ContainsFunc(p.Nodes, func(n *Node) bool { return n.Type.Size() > size }) {
				p.Turns /= 2
			}
			return append(plans, p)
		}
		if ok && !slices.ContainsFunc(p.Nodes, func(n *Node) bool { return !n.worksIn(size) }) {
			plans = append(plans, p)
		}
	}
}

// needed lists what is computed for some nodes, each after its operands.
func (p Plan) needed(roots []*Node) (nodes []*Node) {
	seen := map[*Node]bool{nil: true}
	var visit func(*Node)
	visit = func(n *Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		operands := n.Args
		if s, ok := n.shortcutIn(p.IntBytes); ok {
			operands = [...]*Node{s.a, s.b, nil}
		}
		for _, a := range operands {
			visit(a)
		}
		nodes = append(nodes, n)
	}
	for _, root := range roots {
		visit(root)
	}
	return nodes
}

// fits reports whether the integer n is the extension of its low bytes.
func (n *Node) fits(size int32, signed bool) bool {
	if size >= n.Type.Size() {
		return signed || n.Range.Lo >= 0
	}
	return n.Range.Within(rangeOfSize(size, signed))
}

func rangeOfSize(size int32, signed bool) ir.Range {
	if signed {
		return ir.Range{Lo: -1 << (8*size - 1), Hi: 1<<(8*size-1) - 1}
	}
	return ir.Range{Hi: 1<<(8*size) - 1}
}

func (n *Node) bothFit(size int32, signed bool) bool {
	return n.Args[0].fits(size, signed) && n.Args[1].fits(size, signed)
}

// worksIn reports whether n's low bytes follow from as many of each argument's, for a size below that of an I32.
func (n *Node) worksIn(size int32) bool {
	if n.Type != abi.I32 && n.Type != Mask {
		return false
	}
	if _, ok := n.shortcutIn(size); ok {
		return true
	}
	switch a, b := n.Args[0], n.Args[1]; n.Op {
	case ir.Const, Uniform, ir.Phi, ir.Add, ir.Sub, ir.Neg, ir.And, ir.Or, ir.Xor, ir.Not, ir.Select, ir.Narrow, distance:
		return true
	case ir.Load:
		return n.Source.Mem.Size() <= size
	case Previous:
		return n.fits(size, true) || n.fits(size, false)
	case ir.Mul:
		return size > 1
	case ir.Shl:
		return b.Op == ir.Const
	case ir.Shr, ir.ShrU:
		return b.Op == ir.Const && (a.fits(size, false) || n.Op == ir.Shr && a.fits(size, true))
	case ir.Abs:
		return a.fits(size, true)
	case ir.Div:
		_, _, ok := reciprocal(uint64(b.Int), a.magnitude(), size)
		return size > 1 && (a.fits(size, false) || a.fits(size, true)) && (ok || isPowerOfTwo(b.Int)) && b.fits(size, true)
	case ir.Compare, ir.VecMin, ir.VecMax, ir.VecMinU, ir.VecMaxU:
		return n.bothFit(size, true) || n.bothFit(size, false)
	}
	return false
}

func (n *Node) magnitude() uint64 { return uint64(max(n.Range.Hi, -n.Range.Lo)) }

func isPowerOfTwo(n int64) bool { return bits.OnesCount64(uint64(n)) == 1 }

// reciprocal finds a factor of the given size, such that the high half of a number's product with it,
// shifted right, is the number divided by d. It does for numbers up to most, and always if that is below the top bit.
func reciprocal(d, most uint64, size int32) (factor uint64, shift int, ok bool) {
	for width := 8 * int(size); width+shift < 64; shift++ {
		power := uint64(1) << (width + shift)
		factor = (power + d - 1) / d
		if factor>>width != 0 {
			break
		}
		if (factor*d-power)*most < power {
			return factor, shift, true
		}
	}
	return 0, 0, false
}

// Cost counts the instructions that n takes for one turn alone, and for all of a plan's turns.
func (p Plan) Cost(n *Node) (scalar, vector int) {
	switch {
	case n.Op == ir.Const || n.Op == Uniform || n.Op == ir.Not:
		return 0, 0
	case n.Op == Gather && n.Source.Mem.IsSmall():
		return 2, 3 * p.Turns
	case n.Op == Gather:
		return 2, p.Turns + 1
	case n.Op == Previous:
		return 1, 3
	case n.Op == ir.Mul && n.Type == abi.I64:
		return 1, 4
	case n.Op == ir.Div && p.IntBytes < abi.I32.Size():
		return 4, 2
	case n.Op == ir.Div && n.Type == abi.I32, n.Op == ir.DivU, n.Op == ir.FloatToInt, n.Op == ir.Minimum, n.Op == ir.Maximum:
		return 4, 6
	}
	return 1, 1
}
