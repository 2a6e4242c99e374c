package remark

import (
	"slices"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
)

func (x *finder) rangeCheck(check *ir.Value) {
	loop := x.loops.Of(check.Block)
	if !x.hasFastCopy(check, loop) {
		x.add(codeinfo.RangeCheckLeft, check, "", x.whyChecked(check, loop))
	}
}

// hasFastCopy reports whether another loop does the work without the check, which is then left only for the odd turns.
func (x *finder) hasFastCopy(check *ir.Value, own *ir.Loop) bool {
	var ends []ir.Pos
	if own != nil && own.Height == 0 {
		ends = x.tests(own)
	}
	if slices.ContainsFunc(x.f.VectorLoops, func(l ir.VectorLoop) bool { return slices.Contains(ends, l.Pos) }) {
		return true
	}
	return slices.ContainsFunc(x.loops.All, func(other *ir.Loop) bool {
		if other == own || other.Height > 0 || other.Header.Cold {
			return false
		}
		isCopy := slices.ContainsFunc(x.tests(other), func(pos ir.Pos) bool { return slices.Contains(ends, pos) }) ||
			has(other, func(v *ir.Value) bool {
				return v.Pos == check.Pos && (v.Op == ir.Load || v.Op == ir.Store || v.Op == ir.Add)
			})
		return isCopy && !has(other, func(v *ir.Value) bool { return v.Pos == check.Pos && isRangeCheck(v) })
	})
}

func has(loop *ir.Loop, is func(*ir.Value) bool) bool {
	return slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return !b.Cold && slices.ContainsFunc(b.Values, is) })
}

// tests returns the positions of the branches that may leave a loop.
func (x *finder) tests(loop *ir.Loop) (list []ir.Pos) {
	for _, b := range loop.Blocks {
		if slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !x.loops.Contains(loop, succ) }) {
			list = append(list, b.Last().Pos)
		}
	}
	return list
}

func (x *finder) whyChecked(check *ir.Value, loop *ir.Loop) string {
	index, length := check.Args[0].Resolved(), check.Args[1].Resolved()
	if check.Cond == ir.Above {
		index, length = length, index
	}
	varies := func(v *ir.Value) bool { return v.Block != nil && x.loops.Contains(loop, v.Block) }
	comesFrom := func(ops ...ir.Op) bool {
		return dependsOn(index, varies, func(v *ir.Value) bool { return slices.Contains(ops, v.Op) && v.Flags&ir.Invariant == 0 })
	}
	switch {
	case loop == nil:
		return "nothing before it shows that the index is below the length"
	case comesFrom(ir.Load):
		return "the index is read from memory, so it could be anything"
	case comesFrom(ir.Result):
		return "the index comes from a call, so it could be anything"
	case varies(length):
		return "the loop may change which array or span it is, so the length is read on each turn"
	case comesFrom(ir.And, ir.Or, ir.Xor, ir.Shr, ir.ShrU, ir.Rem, ir.RemU, ir.Div, ir.DivU, ir.MulHigh, ir.MulHighU, ir.Select, ir.FloatToInt):
		return "the index does not move in equal steps, and nothing shows that it is below the length"
	case loop.Height > 0:
		return "the loop's test does not show that the index is in range, and only an innermost loop can test that once, beforehand"
	case has(loop, func(v *ir.Value) bool { return v.Op == ir.Call }):
		return "the loop's test does not show that the index is in range, and a loop that makes calls does not test that once, beforehand"
	}
	return "the loop's test does not show that the index is in range, and the loop is too short, large or irregular to test that once, beforehand"
}

// dependsOn reports whether one of the nearest values that v is computed from, within a region, passes a test.
func dependsOn(v *ir.Value, within, is func(*ir.Value) bool) bool {
	const most = 24
	for met, i := []*ir.Value{v}, 0; i < min(len(met), most); i++ {
		if !within(met[i]) {
			continue
		}
		if is(met[i]) {
			return true
		}
		for _, arg := range met[i].Args {
			if !slices.Contains(met, arg.Resolved()) {
				met = append(met, arg.Resolved())
			}
		}
	}
	return false
}
