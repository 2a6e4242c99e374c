package lanes

import (
	"maps"
	"math"
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// An Emitter computes nodes for a plan's turns.
type Emitter struct {
	Plan
	ir.Builder
	// Backward puts the last turn in the first lane, which suits a loop that goes down through memory.
	Backward bool
	// Scalar gives the value of a Uniform, and Vector the lanes of a Load, a Phi or a Gather.
	// For a Previous, it gives those that its argument had in the round before.
	Scalar func(*Node) *ir.Value
	Vector func(*Node) *ir.Value
	// Spare is an exposed slot, for what must not be stored where it belongs. It grows as needed.
	Spare *ir.Slot
	// Done, if set, is an I32: so many of the turns have been done before, and must not count again. No run may go by lane.
	Done *ir.Value

	made map[any]*ir.Value
}

// A mask is computed for each size of lane that needs it.
type sized struct {
	*Node
	bytes int32
}

// LanesOf returns the builder for values of a type.
func (e *Emitter) LanesOf(t ir.Type) ir.Lanes {
	if t == abi.I32 {
		t = ir.IntegerOfSize(e.IntBytes)
	}
	return e.Lanes(ir.VectorOfSize(int32(e.Turns)*t.Size()), t)
}

// TurnOf returns the turn that a lane holds, counted from the first of them.
func (e *Emitter) TurnOf(lane int) int64 {
	if e.Backward {
		lane = e.Turns - 1 - lane
	}
	return int64(lane)
}

func (e *Emitter) once(key any, compute func() *ir.Value) *ir.Value {
	if e.made == nil {
		e.made = map[any]*ir.Value{}
	}
	if e.made[key] == nil {
		e.made[key] = compute()
	}
	return e.made[key]
}

// Fork returns an Emitter for code that not all which follows will have run.
func (e *Emitter) Fork() *Emitter {
	fork := *e
	fork.made = maps.Clone(e.made)
	return &fork
}

// doneMask is set in the bytes whose turns are Done.
func (e *Emitter) doneMask(t ir.Type, turnOf func(i int64) int64) *ir.Value {
	x := e.Lanes(t, abi.I8)
	return x.Mask(ir.Greater, x.Broadcast(e.Done), x.Constant(func(i int) int64 { return turnOf(int64(i)) }))
}

// unlessDone returns lanes that are v's for the turns that are not Done, and other's for the rest.
func (e *Emitter) unlessDone(v, other *ir.Value) *ir.Value {
	if e.Done == nil {
		return v
	}
	done := e.doneMask(v.Type, func(i int64) int64 { return e.TurnOf(int(i) * e.Turns / int(v.Type.Size())) })
	if other.Op == ir.Const {
		return e.Lanes(v.Type, abi.U8).Apply(ir.VecAndNot, v, done)
	}
	return e.Lanes(v.Type, abi.U8).Apply(ir.VecSelect, done, other, v)
}

// Value returns the lanes of n, which is no mask.
func (e *Emitter) Value(n *Node) *ir.Value {
	return e.once(sized{Node: n}, func() *ir.Value { return e.compute(e.LanesOf(n.Type), n) })
}

var lanewise = [ir.OpCount]ir.Op{
	ir.Add: ir.VecAdd, ir.Sub: ir.VecSub, ir.Mul: ir.VecMul, ir.Div: ir.VecDiv, ir.Neg: ir.VecNeg, ir.Abs: ir.VecAbs,
	ir.And: ir.VecAnd, ir.Or: ir.VecOr, ir.Xor: ir.VecXor, ir.Shl: ir.VecShl, ir.Shr: ir.VecShr, ir.ShrU: ir.VecShrU,
	ir.Sqrt: ir.VecSqrt, ir.Round: ir.VecRound, ir.MulAdd: ir.VecMulAdd, ir.Minimum: ir.VecMinimum, ir.Maximum: ir.VecMaximum,
	ir.VecMin: ir.VecMin, ir.VecMax: ir.VecMax, ir.VecMinU: ir.VecMinU, ir.VecMaxU: ir.VecMaxU,
	ir.Extend: ir.VecExtend, ir.ExtendU: ir.VecExtendU, ir.Truncate: ir.VecTruncate, ir.FloatToFloat: ir.VecFloatToFloat,
	ir.IntToFloat: ir.VecToFloat, ir.FloatToInt: ir.VecToInt, ir.VecToIntUnchecked: ir.VecToIntUnchecked,
}

var withoutSign = map[ir.Op]ir.Op{
	ir.VecMin: ir.VecMinU, ir.VecMax: ir.VecMaxU, ir.VecAddSat: ir.VecAddSatU, ir.VecSubSat: ir.VecSubSatU, ir.VecSaturate: ir.VecSaturateU,
}

func withSign(op ir.Op, signed bool) ir.Op {
	if signed {
		return op
	}
	return withoutSign[op]
}

func (e *Emitter) compute(x ir.Lanes, n *Node) *ir.Value {
	if s, ok := n.shortcutIn(e.IntBytes); ok {
		return e.takeShortcut(x, s)
	}
	a, b, op := n.Args[0], n.Args[1], lanewise[n.Op]
	switch n.Op {
	case ir.Const:
		return x.Repeated(n.Int)
	case Uniform:
		return x.Broadcast(e.Scalar(n))
	case ir.Load, ir.Phi, Gather:
		return e.Vector(n)
	case Previous:
		return e.shiftIn(x, e.Vector(n), e.Value(a))
	case ir.Bitcast:
		return e.Value(a)
	case ir.Select:
		return e.choose(x, n)
	case ir.ByteSwap:
		return e.compose(x, func(i int64) ir.Origin {
			return ir.Origin{Vector: e.Value(a), Byte: i%halfBytes ^ int64(x.Lane.Size()-1)}
		})
	case ir.Narrow:
		return narrow(x, e.Value(a), n.Mem)
	case ir.Shl, ir.Shr, ir.ShrU:
		return e.shift(x, n)
	case distance:
		return x.Apply(ir.VecSub, x.Apply(ir.VecMaxU, e.Value(a), e.Value(b)), x.Apply(ir.VecMinU, e.Value(a), e.Value(b)))
	case ir.Extend, ir.ExtendU, ir.Truncate:
		return x.As(a.Type).Giving(x.Type, op, int64(x.Lane.Size()), e.Value(a))
	case ir.FloatToFloat, ir.FloatToInt, ir.VecToIntUnchecked:
		return x.As(a.Type).Apply(op, e.Value(a))
	case ir.DivU:
		return divideUnsigned(x, e.Value(a), b.Int, math.MaxUint32)
	case ir.Div:
		if n.Type == abi.I32 {
			return e.divide(x, a, b.Int)
		}
	case ir.VecMin, ir.VecMax:
		if !n.Type.IsFloat() && !n.bothFit(x.Lane.Size(), true) {
			op = withoutSign[op]
		}
	}
	var args []*ir.Value
	for _, arg := range n.Args[:ir.Ops[op].Args] {
		args = append(args, e.Value(arg))
	}
	return x.Giving(x.Type, op, n.Int, args...)
}

func (e *Emitter) choose(x ir.Lanes, n *Node) *ir.Value {
	mask, yes, no := e.Mask(n.Args[0], x.Lane.Size()), n.Args[1], n.Args[2]
	isAllOnes := yes.Op == ir.Const && !n.Type.IsFloat() && ^yes.Int<<(64-x.Width()) == 0
	switch {
	case no.IsConst(0) && isAllOnes:
		return mask
	case no.IsConst(0):
		return x.Apply(ir.VecAnd, mask, e.Value(yes))
	case yes.IsConst(0):
		return x.Apply(ir.VecAndNot, e.Value(no), mask)
	case isAllOnes:
		return x.Apply(ir.VecOr, mask, e.Value(no))
	}
	return x.Apply(ir.VecSelect, mask, e.Value(yes), e.Value(no))
}

func narrow(x ir.Lanes, v *ir.Value, kind abi.Kind) *ir.Value {
	spare := x.Width() - 8*int64(kind.Size())
	switch {
	case spare <= 0:
		return v
	case isSigned(kind):
		return x.Apply(ir.VecShr, x.Apply(ir.VecShl, v, x.Int32(spare)), x.Int32(spare))
	}
	return x.Apply(ir.VecAnd, v, x.Repeated(ir.FullRange(kind).Hi))
}

var signedOfSize = [...]abi.Kind{1: abi.I8, 2: abi.I16}

func isSigned(small abi.Kind) bool { return small == abi.I8 || small == abi.I16 }

func (e *Emitter) shift(x ir.Lanes, n *Node) *ir.Value {
	a, by, op := n.Args[0], n.Args[1], lanewise[n.Op]
	if op == ir.VecShr && a.Range.Lo >= 0 {
		op = ir.VecShrU
	}
	switch count := by.Int & (8*int64(n.Type.Size()) - 1); {
	case by.Op == Uniform:
		return x.Apply(op, e.Value(a), e.Scalar(by))
	case by.Op != ir.Const && n.Type == abi.I64:
		return x.Apply(op, e.Value(a), x.As(abi.I32).Giving(x.Type, ir.VecExtendU, int64(abi.I64.Size()), e.Value(by)))
	case by.Op != ir.Const:
		return x.Apply(op, e.Value(a), e.Value(by))
	case count >= x.Width() && op != ir.VecShr:
		return x.Zero()
	default:
		return x.Apply(op, e.Value(a), x.Int32(min(count, x.Width()-1)))
	}
}

// divide divides the magnitude of a by d, and gives that its sign.
func (e *Emitter) divide(x ir.Lanes, a *Node, d int64) *ir.Value {
	v := e.Value(a)
	if a.Range.Lo >= 0 {
		return divideUnsigned(x, v, d, a.magnitude())
	}
	if shift := int64(bits.TrailingZeros64(uint64(d))); isPowerOfTwo(d) { // a negative number gains d-1
		sign := v
		if shift > 1 {
			sign = x.Apply(ir.VecShr, v, x.Int32(x.Width()-1))
		}
		return x.Apply(ir.VecShr, x.Apply(ir.VecAdd, v, x.Apply(ir.VecShrU, sign, x.Int32(x.Width()-shift))), x.Int32(shift))
	}
	quotient, sign := divideUnsigned(x, x.Apply(ir.VecAbs, v), d, a.magnitude()), x.Apply(ir.VecShr, v, x.Int32(x.Width()-1))
	return x.Apply(ir.VecSub, x.Apply(ir.VecXor, quotient, sign), sign)
}

func divideUnsigned(x ir.Lanes, v *ir.Value, d int64, most uint64) *ir.Value {
	shift := bits.TrailingZeros64(uint64(d))
	if !isPowerOfTwo(d) {
		var factor uint64
		factor, shift, _ = reciprocal(uint64(d), most, x.Lane.Size())
		v = x.Apply(ir.VecMulHighU, v, x.Repeated(int64(factor)))
	}
	if shift == 0 {
		return v
	}
	return x.Apply(ir.VecShrU, v, x.Int32(int64(shift)))
}

// Mask returns m in lanes of the given size, which is that of some type's.
func (e *Emitter) Mask(m *Node, size int32) *ir.Value {
	x := e.Lanes(ir.VectorOfSize(int32(e.Turns)*size), ir.IntegerOfSize(size))
	return e.once(sized{m, size}, func() *ir.Value {
		switch a, b := m.Args[0], m.Args[1]; {
		case m.Op == ir.Const:
			return x.Repeated(m.Int)
		case m.Op == ir.Compare:
			return e.compare(x, m)
		case m.Op == ir.Not:
			return x.Apply(ir.VecXor, e.Mask(a, size), x.Repeated(-1))
		case m.Op == ir.And && b.Op == ir.Not:
			return x.Apply(ir.VecAndNot, e.Mask(a, size), e.Mask(b.Args[0], size))
		default:
			return x.Apply(lanewise[m.Op], e.Mask(a, size), e.Mask(b, size))
		}
	})
}

func (e *Emitter) compare(x ir.Lanes, m *Node) *ir.Value {
	a, b, cond := m.Args[0], m.Args[1], m.Cond
	operands := e.LanesOf(a.Type)
	switch size, wanted := operands.Lane.Size(), x.Lane.Size(); {
	case size < wanted:
		return operands.Bits().Giving(x.Type, ir.VecExtend, int64(wanted), e.Mask(m, size))
	case size > wanted:
		return operands.Bits().Giving(x.Type, ir.VecTruncate, int64(wanted), e.Mask(m, size))
	case !a.Type.IsFloat() && !m.bothFit(size, true):
		cond |= ir.Unsigned
	}
	return operands.Mask(cond, e.Value(a), e.Value(b))
}

// ownLanes returns the lanes in which a mask is first computed.
func (e *Emitter) ownLanes(m *Node) ir.Lanes {
	for m.Type == Mask && m.Op != ir.Const {
		m = m.Args[0]
	}
	if m.Type == Mask {
		return e.LanesOf(abi.I32)
	}
	return e.LanesOf(m.Type)
}

// Bits returns an I32 with a bit for each lane of a mask.
func (e *Emitter) Bits(m *Node) *ir.Value {
	x := e.ownLanes(m)
	return x.Signs(e.Mask(m, x.Lane.Size()))
}

// Any returns two numbers that differ if a mask is set in any lane.
func (e *Emitter) Any(m *Node) (a, b *ir.Value) {
	x, none := e.ownLanes(m), int64(0)
	if m.Op == ir.Not {
		m, none = m.Args[0], 1<<x.Type.Size()-1
	}
	return x.As(abi.U8).Signs(e.Mask(m, x.Lane.Size())), e.Int32(none)
}

// Sequence returns the lanes of a value that is first on the first turn, and gains step on each.
func (e *Emitter) Sequence(first, step *ir.Value) *ir.Value {
	x := e.LanesOf(first.Type)
	gains := x.Constant(func(i int) int64 { return e.TurnOf(i) * step.Int })
	if step.Op != ir.Const {
		gains = x.Apply(ir.VecMul, x.Constant(e.TurnOf), x.Broadcast(step))
	}
	return x.Apply(ir.VecAdd, x.Broadcast(first), gains)
}
