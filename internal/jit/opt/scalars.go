package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// maxScalarSteps bounds the operations on vectors that are looked through for one lane.
const maxScalarSteps = 40

// vectorForms has the operation that does on lanes of floats what another does on a float.
var vectorForms = [ir.OpCount]ir.Op{
	ir.Add: ir.VecAdd, ir.Sub: ir.VecSub, ir.Mul: ir.VecMul, ir.Div: ir.VecDiv, ir.Neg: ir.VecNeg, ir.Abs: ir.VecAbs,
	ir.Sqrt: ir.VecSqrt, ir.Round: ir.VecRound, ir.MulAdd: ir.VecMulAdd, ir.Minimum: ir.VecMinimum, ir.Maximum: ir.VecMaximum,
}

// scalarForm is the inverse of vectorForms.
func scalarForm(op ir.Op) (scalar ir.Op, ok bool) {
	i := slices.Index(vectorForms[:], op)
	return ir.Op(i), i >= 0
}

// useScalars computes apart the lanes of a vector that is made of up to three floats and then taken
// apart again. Each operator of Vector2 and Vector3 does that, and spends more on it than on its arithmetic.
func (o *Optimizer) useScalars() (changed bool) {
	if !o.f.NeedsLowering {
		return false
	}
	for _, b := range o.dominators().Order {
		o.rebuild(b, func(v *ir.Value) {
			steps := maxScalarSteps
			if v.Op != ir.VecElement && v.Op != ir.VecSum || v.Mem != abi.F32 || !isMadeOfScalars(v.Args[0], &steps) {
				return
			}
			changed = true
			if v.Op == ir.VecElement {
				v.Replace(o.laneOf(v.Args[0], v.Int))
				return
			}
			pair := func(i int64) *ir.Value {
				return o.emit(ir.Add, abi.F32, o.laneOf(v.Args[0], i), o.laneOf(v.Args[0], i+1))
			}
			v.Replace(o.emit(ir.Add, abi.F32, pair(0), pair(2)))
		})
	}
	return changed
}

func isMadeOfScalars(v *ir.Value, steps *int) bool {
	const lastLane = 3
	*steps--
	switch {
	case v.Type != abi.V128 || *steps < 0:
		return false
	case v.IsConstVector():
		return true
	case v.Mem != abi.F32:
		return false
	case v.Op == ir.VecBroadcast:
		return true
	case v.Op == ir.VecWithElement:
		return v.Int < lastLane && isMadeOfScalars(v.Args[0], steps)
	case v.Op == ir.VecShuffle:
		return v.Args[1].IsConstVector() && isMadeOfScalars(v.Args[0], steps)
	}
	_, lanewise := scalarForm(v.Op)
	return lanewise && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !isMadeOfScalars(a, steps) })
}

// laneOf computes lane i of a vector that isMadeOfScalars.
func (o *Optimizer) laneOf(v *ir.Value, i int64) *ir.Value {
	floats := ir.Lanes{Type: abi.V128, Lane: abi.F32}
	switch {
	case v.IsConstVector():
		return o.f.Const(abi.F32, int64(floats.ConstantLane(v, int(i))))
	case v.Op == ir.VecBroadcast:
		return v.Args[0]
	case v.Op == ir.VecWithElement && v.Int == i:
		return v.Args[1]
	case v.Op == ir.VecWithElement:
		return o.laneOf(v.Args[0], i)
	case v.Op == ir.VecShuffle:
		if from := floats.ConstantLane(v.Args[1], int(i)); from < uint64(floats.Count()) {
			return o.laneOf(v.Args[0], int64(from))
		}
		return o.f.Const(abi.F32, 0)
	}
	op, _ := scalarForm(v.Op)
	scalar := o.f.NewValue(op, abi.F32)
	scalar.Int = v.Int
	for _, a := range v.Args {
		scalar.Args = append(scalar.Args, o.laneOf(a, i))
	}
	return o.add(scalar)
}
