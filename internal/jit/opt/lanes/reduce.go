package lanes

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A Reduction is a variable into which each turn folds a term, in a way that does not depend on their order.
type Reduction struct {
	Op   ir.Op
	Type ir.Type
	Term *Node
	// Narrowed is the small kind that the variable is cut to, or Void.
	Narrowed abi.Kind
	// Ambiguous is the mask of the terms whose order would matter.
	Ambiguous *Node
}

// Reduce matches next, the value of a variable for the next turn, against a Reduction. It returns nil if that is none.
func (g *Graph) Reduce(variable, next *Node) *Reduction {
	m := matcher{Graph: g, variable: variable, depends: map[*Node]bool{}}
	next.Walk(map[*Node]bool{}, func(n *Node) {
		m.depends[n] = n == variable || m.depends[n.Args[0]] || m.depends[n.Args[1]] || m.depends[n.Args[2]]
	})
	r := &Reduction{Type: variable.Type, Ambiguous: g.Truth(false)}
	if next.Op == ir.Narrow {
		r.Narrowed, next = next.Mem, next.Args[0]
	}
	term, ok := m.term(next)
	r.Op, r.Term = m.op, term
	if !ok || term == nil || r.Narrowed != abi.Void && !r.Counts() {
		return nil
	}
	switch t := r.Type; {
	case r.Op == ir.Minimum || r.Op == ir.Maximum:
		r.Ambiguous = g.Compare(ir.Unordered, term, term)
	case t.IsFloat() && term.Op != ir.Abs:
		bits := ir.IntegerOfSize(t.Size())
		r.Ambiguous = g.Compare(ir.Equal, g.make(ir.Bitcast, bits, term), g.Const(bits, ir.FullRange(bits).Lo)) // -0
	}
	return r
}

// Counts reports whether a term that came twice would change the result.
func (r *Reduction) Counts() bool { return r.Op == ir.Add || r.Op == ir.Xor }

type matcher struct {
	*Graph
	variable *Node
	depends  map[*Node]bool // on the variable
	op       ir.Op
	steps    int
}

// maxMatchSteps bounds the paths through a variable's choices that are followed.
const maxMatchSteps = 200

// term returns what n folds into the variable, which is nil for nothing.
func (m *matcher) term(n *Node) (term *Node, ok bool) {
	m.steps++
	switch {
	case n == m.variable:
		return nil, true
	case !m.depends[n] || m.steps > maxMatchSteps:
		return nil, false
	case n.Op == ir.Select:
		yes, yesOK := m.term(n.Args[1])
		no, noOK := m.term(n.Args[2])
		if !yesOK || !noOK || m.depends[n.Args[0]] {
			return nil, false
		}
		return m.Select(n.Args[0], m.orIdentity(yes), m.orIdentity(no)), true
	}
	op, rest, term := m.split(n)
	if op == ir.Invalid || m.op != ir.Invalid && m.op != op || m.depends[term] {
		return nil, false
	}
	m.op = op
	earlier, ok := m.term(rest)
	switch {
	case !ok || earlier != nil && n.Type.IsFloat():
		return nil, false
	case earlier == nil:
		return term, true
	}
	return m.make(op, n.Type, earlier, term), true
}

// split writes n as rest op term.
func (m *matcher) split(n *Node) (op ir.Op, rest, term *Node) {
	op, rest, term = n.Op, n.Args[0], n.Args[1]
	switch isFloat := n.Type.IsFloat(); {
	case isFloat && (op == ir.VecMin || op == ir.VecMax): // only this way round does a NaN change nothing
		return op, term, rest
	case op == ir.Minimum || op == ir.Maximum:
	case isFloat:
		return ir.Invalid, nil, nil
	case op == ir.Sub:
		return ir.Add, rest, m.make(ir.Neg, n.Type, term)
	case op != ir.Add && op != ir.And && op != ir.Or && op != ir.Xor && lanewise[op] != op || term == nil:
		return ir.Invalid, nil, nil
	}
	if m.depends[term] {
		return op, term, rest
	}
	return op, rest, term
}

func (m *matcher) orIdentity(term *Node) *Node {
	if term != nil {
		return term
	}
	return m.Const(m.variable.Type, identity(m.op, m.variable.Type))
}

// identity returns the bits of the lane that op leaves any other as it is with.
func identity(op ir.Op, lane abi.Kind) int64 {
	lowers, top := op == ir.VecMin || op == ir.Minimum, int64(math.MinInt64)>>(64-8*lane.Size())
	switch {
	case lane.IsFloat() && lowers:
		return floatBits(lane, math.Inf(1))
	case lane.IsFloat():
		return floatBits(lane, math.Inf(-1))
	case lowers:
		return ^top
	case op == ir.VecMax:
		return top
	case op == ir.And || op == ir.VecAnd || op == ir.VecMinU:
		return -1
	}
	return 0
}

// addend returns the term of a sum before it is extended to 64 bits, and whether that is with its sign.
func (r *Reduction) addend() (term *Node, signed bool) {
	if r.Term.Op == ir.Extend || r.Term.Op == ir.ExtendU {
		return r.Term.Args[0], r.Term.Op == ir.Extend
	}
	return r.Term, true
}

// inputs returns the nodes that r needs under a plan, and whether that suits them.
func (r *Reduction) inputs(p Plan) (nodes []*Node, ok bool) {
	size := p.IntBytes
	if r.Op != ir.Add {
		return []*Node{r.Term}, r.Term.fits(size, true) || r.Term.fits(size, false)
	}
	term, signed := r.addend()
	if r.pairsProducts(p) || size == 1 && term.Op == distance {
		return term.Args[:2], true
	}
	return []*Node{term}, term.fits(size, false) || size > 1 && signed && term.fits(size, true)
}

// pairsProducts reports whether r adds up products of 16-bit numbers, and the sum of two cannot wrap to any harm.
func (r *Reduction) pairsProducts(p Plan) bool {
	term, signed := r.addend()
	return p.IntBytes == 2 && term.Op == ir.Mul && term.Type == abi.I32 && term.bothFit(2, true) &&
		(r.Type == abi.I32 || term.Range.Lo >= 0 || signed && term.magnitude() < 1<<30)
}

// PartialLanes returns the builder for the vector that holds r's partial results.
func (e *Emitter) PartialLanes(r *Reduction) ir.Lanes {
	x := e.LanesOf(r.Type)
	if r.Op == ir.Add && r.Type == abi.I32 {
		return x.As(abi.I32)
	}
	return x
}

// operation returns what folds two vectors of r's partial results, and the kind that their lanes extend as.
func (e *Emitter) operation(r *Reduction) (ir.Op, abi.Kind) {
	op, lane := lanewise[r.Op], e.PartialLanes(r).Lane
	switch {
	case !lane.IsSmall():
	case r.Term.fits(lane.Size(), true):
		lane = signedOfSize[lane.Size()]
	case withoutSign[op] != ir.Invalid:
		op = withoutSign[op]
	}
	return op, lane
}

// Begin returns r's partial results before any turn, given the variable.
func (e *Emitter) Begin(r *Reduction, initial *ir.Value) *ir.Value {
	x := e.PartialLanes(r)
	if r.Type.IsFloat() {
		return x.Broadcast(initial)
	}
	op, _ := e.operation(r)
	return x.Repeated(identity(op, x.Lane))
}

// Accumulate folds the turns' terms into r's partial results.
func (e *Emitter) Accumulate(r *Reduction, partial *ir.Value) *ir.Value {
	x, term := e.PartialLanes(r), r.Term
	switch op, _ := e.operation(r); {
	case op == ir.VecMinimum || op == ir.VecMaximum:
		return e.unlessDone(x.Apply(op, partial, e.Value(term)), partial)
	case op != ir.VecAdd:
		return e.unlessDone(x.Apply(op, e.Value(term), partial), partial)
	case term.Op == ir.Select && term.Args[1].IsConst(1) && term.Args[2].IsConst(0) && x == e.LanesOf(r.Type):
		return x.Apply(ir.VecSub, partial, e.unlessDone(e.Mask(term.Args[0], x.Lane.Size()), x.Zero()))
	}
	return x.Apply(ir.VecAdd, partial, e.addends(r))
}

// addends returns lanes as wide as r's variable, that add up to what its terms do.
func (e *Emitter) addends(r *Reduction) *ir.Value {
	term, signed := r.addend()
	x, ints := e.LanesOf(term.Type), e.LanesOf(abi.I32).As(abi.I32)
	fresh := func(n *Node) *ir.Value { return e.unlessDone(e.Value(n), x.Zero()) }
	var v *ir.Value
	switch {
	case x.Lane.Size() == 1 && term.Op == distance:
		return x.Apply(ir.VecSumDistances, fresh(term.Args[0]), fresh(term.Args[1]))
	case x.Lane.Size() == 1:
		return x.Apply(ir.VecSumDistances, fresh(term), x.Zero())
	case r.pairsProducts(e.Plan):
		v = x.Apply(ir.VecMulAddPairs, fresh(term.Args[0]), fresh(term.Args[1]))
	case x.Lane.Size() > 2:
		v = fresh(term)
	case term.fits(2, true):
		v = x.Apply(ir.VecMulAddPairs, fresh(term), x.Repeated(1))
	default:
		v = ints.Apply(ir.VecAdd, narrow(ints, fresh(term), abi.U16), ints.Apply(ir.VecShrU, fresh(term), e.Int32(16)))
	}
	if term.Type == r.Type {
		return v
	}
	longs, extend := e.PartialLanes(r), ir.VecExtend
	if !signed || term.Range.Lo >= 0 {
		extend = ir.VecExtendU
		if v.Type == longs.Type {
			return longs.Apply(ir.VecAdd, longs.Apply(ir.VecAnd, v, longs.Repeated(math.MaxUint32)), longs.Apply(ir.VecShrU, v, e.Int32(32)))
		}
	}
	widened := func(half int) *ir.Value {
		return ints.Giving(longs.Type, extend, int64(abi.I64.Size()), ints.HalfOf(v, half))
	}
	if v.Type != longs.Type {
		return widened(0)
	}
	return longs.Apply(ir.VecAdd, widened(0), widened(1))
}

// Finish returns the variable after one turn or more, given what it was before them.
func (e *Emitter) Finish(r *Reduction, initial, partial *ir.Value) *ir.Value {
	op, lane := e.operation(r)
	x := e.Lanes(abi.V128, lane)
	if partial.Type == abi.V256 {
		partial = x.Apply(op, x.HalfOf(partial, 0), x.HalfOf(partial, 1))
	}
	for apart := x.Count() / 2; apart > 0; apart /= 2 {
		partial = x.Apply(op, partial, x.Apply(ir.VecShuffle, partial, x.Constant(func(i int) int64 { return int64(i ^ apart) })))
	}
	result := x.Element(partial, 0)
	cond, chooses := map[ir.Op]ir.Cond{ir.VecMin: ir.Less, ir.VecMax: ir.Greater, ir.VecMinU: ir.Below, ir.VecMaxU: ir.Above}[r.Op]
	switch {
	case r.Type.IsFloat():
		return result
	case chooses:
		return e.Choose(cond, result, initial, result, initial)
	}
	return e.Narrow(r.Narrowed, e.Binary(r.Op, initial, result))
}
