package opt

import (
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A batchTurn is a turn of the loop for one vector of runs.
type batchTurn struct {
	*batch
	index  int
	masks  ir.Lanes
	state  map[*ir.Value]local // by phi
	values map[*ir.Value]*ir.Value

	all     *ir.Value // the mask of every lane
	active  *ir.Value // that of the runs that had not stopped before this turn
	stopped *ir.Value // and of those among them for which it is the last
}

func (b *batch) newTurn(index int) *batchTurn {
	masks := b.Lanes(abi.V256, ir.IntegerOfSize(b.laneBytes))
	return &batchTurn{
		batch: b, index: index, masks: masks, all: masks.Repeated(-1), state: map[*ir.Value]local{}, values: map[*ir.Value]*ir.Value{},
	}
}

func (t *batchTurn) vector(v *ir.Value) *ir.Value {
	switch {
	case v.Op == ir.Const:
		return t.masks.As(v.Type).Broadcast(v)
	case t.values[v] == nil:
		t.values[v] = t.loadVector(t.given[v], t.index)
	}
	return t.values[v]
}

// prepare loads the inputs and the state.
func (t *batchTurn) prepare() {
	t.active = t.loadVector(t.going, t.index)
	for _, v := range t.inputs {
		t.vector(v)
	}
	for _, phi := range t.Header.Phis() {
		t.state[phi] = newLocal(t.Func, abi.V256)
		t.state[phi].set(t.Builder, t.loadVector(t.now[phi], t.index))
	}
}

// run takes every path through the loop. A run that has stopped goes on computing
// what is never used, since a mask on the way to the next state would make each turn wait longer.
func (t *batchTurn) run() (stopped *ir.Value) {
	taken := map[edge]*ir.Value{}
	stopped = t.masks.Zero()
	for _, b := range t.Blocks {
		reached := t.reaching(b, taken)
		for _, v := range b.Values[:len(b.Values)-1] {
			switch {
			case v.Op == ir.Poll:
			case v.Op == ir.Check:
				stopped = t.either(stopped, t.both(reached, t.holds(v, false)))
			case isPhi(v) && b == t.Header:
				t.values[v] = t.state[v].get(t.Builder)
			case isPhi(v):
				t.values[v] = t.merge(v, taken)
			default:
				t.values[v] = t.compute(v)
			}
		}
		for i, succ := range b.Succs {
			mask := reached
			if len(b.Succs) == 2 && b.Succs[0] != b.Succs[1] {
				mask = t.both(reached, t.holds(b.Last(), i == 0))
			}
			taken[edge{b, succ}] = mask
			if !t.nest.Contains(t.Loop, succ) {
				stopped = t.either(stopped, mask)
			}
		}
	}
	for _, phi := range t.Header.Phis() {
		t.state[phi].set(t.Builder, t.vector(phi.Args[t.back]))
	}
	t.stopped = t.both(t.active, stopped)
	return t.stopped
}

// keep notes the runs that have stopped, and puts the state back in its rows.
func (t *batchTurn) keep() {
	for _, phi := range t.Header.Phis() {
		t.storeVector(t.kept[phi], t.index, t.masks.Apply(ir.VecSelect, t.stopped, t.values[phi], t.loadVector(t.kept[phi], t.index)))
		t.storeVector(t.now[phi], t.index, t.state[phi].get(t.Builder))
	}
	t.storeVector(t.going, t.index, t.masks.Apply(ir.VecAndNot, t.active, t.stopped))
}

func (t *batchTurn) reaching(b *ir.Block, taken map[edge]*ir.Value) *ir.Value {
	if t.runsEveryTurn(b) {
		return t.all
	}
	mask := t.masks.Zero()
	for _, pred := range b.Preds {
		mask = t.either(mask, taken[edge{pred, b}])
	}
	return mask
}

func (t *batchTurn) either(a, b *ir.Value) *ir.Value {
	if a.IsConst(0) {
		return b
	}
	return t.masks.Apply(ir.VecOr, a, b)
}

func (t *batchTurn) both(a, b *ir.Value) *ir.Value {
	if a == t.all {
		return b
	}
	return t.masks.Apply(ir.VecAnd, a, b)
}

// holds returns the mask of the runs in which v's comparison has the given outcome.
func (t *batchTurn) holds(v *ir.Value, outcome bool) *ir.Value {
	cond, operands := v.Cond, v.Args[0].Type
	if !outcome {
		cond = cond.Negated(operands)
	}
	return t.masks.As(operands).Mask(cond, t.vector(v.Args[0]), t.vector(v.Args[1]))
}

func (t *batchTurn) merge(phi *ir.Value, taken map[edge]*ir.Value) *ir.Value {
	v := t.vector(phi.Args[0])
	for i, pred := range phi.Block.Preds[1:] {
		v = t.masks.As(phi.Type).Apply(ir.VecSelect, taken[edge{pred, phi.Block}], t.vector(phi.Args[i+1]), v)
	}
	return v
}

func (t *batchTurn) compute(v *ir.Value) *ir.Value {
	x, a := t.masks.As(v.Type), t.vector(v.Args[0])
	switch {
	case v.Op == ir.Compare:
		return x.Apply(ir.VecAnd, t.holds(v, true), x.Repeated(1))
	case v.Op == ir.Select:
		return x.Apply(ir.VecSelect, t.holds(v, true), t.vector(v.Args[2]), t.vector(v.Args[3]))
	case v.Op == ir.ExtendU:
		return x.Apply(ir.VecShrU, a, t.Int32(32))
	case v.Op == ir.Extend:
		return x.Apply(ir.VecShr, a, t.Int32(32))
	case v.Op == ir.IntToFloat && v.Type == abi.F64:
		return x.Apply(ir.VecToFloat, x.As(abi.I64).Giving(abi.V128, ir.VecTruncate, int64(abi.I32.Size()), a))
	case v.Op == ir.IntToFloat:
		return x.Apply(ir.VecToFloat, a)
	case (v.Op == ir.Div || v.Op == ir.Rem) && !v.Type.IsFloat():
		return divideLanes(x, v.Op, a, v.Args[1].Int)
	case (v.Op == ir.Shl || v.Op == ir.Shr || v.Op == ir.ShrU) && v.Args[1].Op == ir.Const:
		return x.Apply(vectorFormOf(v), a, v.Args[1])
	}
	args := []*ir.Value{a}
	for _, other := range v.Args[1:] {
		args = append(args, t.vector(other))
	}
	return x.Giving(abi.V256, vectorFormOf(v), v.Int, args...)
}

// divideLanes does a signed Div or Rem by a power of two. A negative number needs d-1 added, to round toward zero.
func divideLanes(x ir.Lanes, op ir.Op, a *ir.Value, d int64) *ir.Value {
	biased := x.Apply(ir.VecAdd, a, x.Apply(ir.VecAnd, x.Mask(ir.Less, a, x.Zero()), x.Repeated(d-1)))
	if op == ir.Rem {
		return x.Apply(ir.VecSub, a, x.Apply(ir.VecAnd, biased, x.Repeated(-d)))
	}
	return x.Apply(ir.VecShr, biased, x.Int32(int64(bits.TrailingZeros64(uint64(d)))))
}
