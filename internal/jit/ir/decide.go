package ir

import "github.com/ilk/ilk/internal/abi"

// AnyOrder is every outcome of comparing two integers.
const AnyOrder = Less | Equal | Greater

// Decide reports whether the outcome of a cond b is known, and if so what it is.
func Decide(cond Cond, a, b *Value) (holds, known bool) {
	if a.Type.IsFloat() {
		return cond.Given(floatOutcomes(a, b))
	}
	return cond.Given(Outcomes(a, b, cond&Unsigned != 0))
}

// Given reports whether c is decided by the outcomes that are possible, and how.
func (c Cond) Given(possible Cond) (holds, known bool) {
	holds = possible&^c == 0
	return holds, holds || possible&c == 0
}

func floatOutcomes(a, b *Value) Cond {
	if a.Op != Const || b.Op != Const {
		return AnyOrder | Unordered
	}
	switch x, y := a.Float(), b.Float(); {
	case x < y:
		return Less
	case x == y:
		return Equal
	case x > y:
		return Greater
	}
	return Unordered
}

// Outcomes returns which of Less, Equal and Greater comparing two integers can give.
func Outcomes(a, b *Value, unsigned bool) Cond {
	if Same(a, b) {
		return Equal
	}
	possible := RangeOf(a).Outcomes(RangeOf(b), unsigned)
	if a.Type != abi.I32 && differ(a, b) || a.Op == Or && b.IsConst(0) && (isNeverZero(a.arg(0)) || isNeverZero(a.arg(1))) {
		possible &^= Equal
	}
	return possible
}

func isNeverZero(v *Value) bool { return !(Range{}).Within(RangeOf(v)) }

// differ reports whether two words are known not to be equal.
func differ(a, b *Value) bool {
	switch {
	case b.IsConst(0):
		return a.IsNonNull()
	case a.IsConst(0):
		return b.IsNonNull()
	case a.Op == Symbol && b.Op == Symbol:
		return !a.Symbol().IsVague() && !b.Symbol().IsVague() && a.Symbol().Addr.Add(int(a.Int)) != b.Symbol().Addr.Add(int(b.Int))
	case a.Op == SlotAddr && b.Op == SlotAddr:
		return a.Aux == b.Aux && a.Int != b.Int
	}
	return false
}

// foldComparison folds the operations that begin with a Cond b.
func (f *Func) foldComparison(v *Value) *Value {
	f.simplifyCondition(v)
	if v.Op == Branch {
		return v
	}
	holds, known := Decide(v.Cond, v.Args[0], v.Args[1])
	switch {
	case v.Op == Select:
		return f.foldSelect(v, holds, known)
	case v.Op == Check && holds:
		return nil
	case v.Op == Compare && holds:
		return f.Const(abi.I32, 1)
	case v.Op == Compare && known:
		return f.Const(abi.I32, 0)
	case v.Op == Compare && v.Cond == NotEqual && v.Args[0].Type == abi.I32 && v.Args[1].IsConst(0):
		if RangeOf(v.Args[0]).Within(Range{0, 1}) {
			return v.Args[0]
		}
	}
	return v
}

func (f *Func) foldSelect(v *Value, holds, known bool) *Value {
	yes, no := v.Args[2], v.Args[3]
	switch {
	case holds || Same(yes, no):
		return either(yes, v)
	case known:
		return either(no, v)
	case v.Type != abi.I32:
	case yes.IsConst(0) && no.IsConst(1):
		v.Cond = v.Cond.Negated(abi.I32)
		fallthrough
	case yes.IsConst(1) && no.IsConst(0):
		return f.become(v, Compare, v.Args[0], v.Args[1])
	}
	return v
}

// simplifyCondition rewrites v's Cond and first two arguments.
func (f *Func) simplifyCondition(v *Value) {
	for range maxDepth {
		a, b, cond := v.Args[0], v.Args[1], v.Cond
		if rank(a) > rank(b) {
			a, b, cond = b, a, cond.Swapped()
		}
		if !a.Type.IsFloat() {
			cond = plainCond(cond, b)
		}
		v.Args[0], v.Args[1], v.Cond = a, b, cond
		if !f.lookThrough(v, a, b) {
			return
		}
	}
}

// plainCond returns the simplest condition that, against the integer b, means the same as c.
func plainCond(c Cond, b *Value) Cond {
	switch {
	case c == Equal|Unsigned, c == BelowEqual && b.IsConst(0):
		return Equal
	case c == NotEqual|Unsigned, c == Above && b.IsConst(0):
		return NotEqual
	}
	return c
}

// lookThrough makes v compare what a and b were made from, if it can.
func (f *Func) lookThrough(v, a, b *Value) bool {
	equality := v.Cond == Equal || v.Cond == NotEqual
	switch a.Op {
	case Compare:
		operands := a.Args[0].Type
		if !equality || b.Op != Const || b.Int&^1 != 0 || operands.IsFloat() && (v.Op == Select || v.Op == Check) {
			return false
		}
		if (v.Cond == Equal) == (b.Int == 1) {
			v.Cond = a.Cond
		} else {
			v.Cond = a.Cond.Negated(operands)
		}
		v.Args[0], v.Args[1] = a.arg(0), a.arg(1)
	case Extend, ExtendU:
		switch {
		case b.Op == a.Op:
			v.Args[1] = b.arg(0)
		case b.Op == Const && (a.Op == Extend && fitsInt32(b.Int) || a.Op == ExtendU && b.Int>>32 == 0):
			v.Args[1] = f.Const(abi.I32, b.Int)
		default:
			return false
		}
		if v.Args[0] = a.arg(0); a.Op == ExtendU && !equality {
			v.Cond |= Unsigned
		}
	default:
		return false
	}
	return true
}
