package ptx

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// A space is the state space that a word points into, or what else is known of it.
type space uint8

const (
	unseen     space = iota // the analysis has yet to come to it
	isNull                  // zero, which suits any space
	isNumber                // an offset, and no address
	inAnyspace              // a generic address, or a number
	inGlobal
	inShared
	inLocal
	// inParam is a struct among the parameters, which is only ever read, at constant offsets.
	inParam
)

// String returns the qualifier of an access.
func (s space) String() string {
	return [...]string{inGlobal: ".global", inShared: ".shared", inLocal: ".local", inParam: ".param"}[s]
}

// isSpecific reports whether such a word has a second register, with its address within the space.
func (s space) isSpecific() bool { return s == inGlobal || s == inShared || s == inLocal }

// A fact is what is known of an integer or an address.
type fact struct {
	space space
	// multiple is a power of two, up to widestAccess, that divides it.
	multiple int64
	// valid says that it needs no test for null.
	valid bool
}

// lowestBit returns the largest power of two, up to widestAccess, that divides n.
func lowestBit(n int64) int64 { n |= widestAccess; return n & -n }

func (a fact) join(b fact) fact {
	if a.space == unseen {
		return b
	} else if b.space == unseen {
		return a
	}
	joined := fact{inAnyspace, min(a.multiple, b.multiple), a.valid && b.valid}
	if a.space == b.space || b.space == isNull {
		joined.space = a.space
	} else if a.space == isNull {
		joined.space = b.space
	}
	return joined
}

// findFacts follows the addresses that kernel parameters, shared areas, tables
// and the frame give, through arithmetic and around loops.
func (s *selector) findFacts() {
	s.facts = make([]fact, s.f.NumValues())
	for changed := true; changed; {
		changed = false
		for _, b := range s.graph.Order {
			for _, v := range b.Values {
				if known := s.deduce(v); known != s.facts[v.ID] {
					s.facts[v.ID], changed = known, true
				}
			}
		}
	}
}

func (s *selector) factOf(v *ir.Value) fact {
	switch {
	case v.IsConst(0):
		return fact{isNull, widestAccess, false}
	case v.Op == ir.Const:
		return fact{isNumber, lowestBit(v.Int), false}
	case v.Op.Is(ir.Floats):
		of := s.memoryOf(v)
		return fact{of.space, lowestBit(int64(of.align) | v.Int), true}
	}
	return s.facts[v.ID]
}

func (s *selector) deduce(v *ir.Value) fact {
	arg := func(i int) fact { return s.factOf(v.Args[i]) }
	switch v.Op {
	case ir.Param:
		return s.deduceParam(v)
	case ir.Phi:
		// Starting from what it was keeps it from changing back and forth.
		known := s.facts[v.ID]
		for i := range v.Args {
			known = known.join(arg(i))
		}
		return known
	case ir.Select:
		return arg(2).join(arg(3))
	case ir.Cast:
		return arg(0)
	case ir.Add, ir.Sub:
		known := fact{inAnyspace, min(arg(0).multiple, arg(1).multiple), false}
		if base := s.baseOf(v); base != nil {
			known.space, known.valid = s.factOf(base).space, s.factOf(base).valid
		} else if isOffset(arg(0)) == isOffset(arg(1)) && (isOffset(arg(0)) || v.Op == ir.Sub) {
			known.space = isNumber
		}
		if known.space == isNull {
			known.space = isNumber
		}
		return known
	case ir.Mul:
		return fact{isNumber, lowestBit(arg(0).multiple * arg(1).multiple), false}
	case ir.Shl:
		if by := v.Args[1]; by.Op == ir.Const {
			return fact{isNumber, lowestBit(arg(0).multiple << (by.Int & int64(8*v.Type.Size()-1))), false}
		}
	case ir.Extend, ir.ExtendU:
		return fact{isNumber, arg(0).multiple, false}
	case ir.StackAlloc:
		return fact{inLocal, widestAccess, true}
	case ir.Load:
		if param, offset := withoutOffset(v.Args[0], v.Int); s.factOf(param).space == inParam && ir.IsWord(v.Type) {
			index, _ := s.paramOf(param)
			return s.deduceField(s.method.Sig().Arguments()[index], offset)
		}
		fallthrough
	case ir.Result, ir.Intrinsic, ir.AtomicAdd, ir.AtomicSwap, ir.AtomicCompareSwap, ir.And, ir.Or, ir.AddChecked, ir.AddCheckedU, ir.SubChecked, ir.SubCheckedU:
		if ir.IsWord(v.Type) {
			return fact{inAnyspace, 1, false}
		}
	}
	return fact{isNumber, 1, false}
}

func isOffset(known fact) bool { return known.space == isNull || known.space == isNumber }

// baseOf returns the argument of an Add or Sub that is the address, if the other is an offset from it.
func (s *selector) baseOf(v *ir.Value) *ir.Value {
	displaces := func(base, by *ir.Value) bool {
		if base.Type.IsTraced() && !by.Type.IsTraced() && !s.factOf(by).space.isSpecific() {
			return true
		}
		return !isOffset(s.factOf(base)) && isOffset(s.factOf(by))
	}
	switch a, b := v.Args[0], v.Args[1]; {
	case !ir.IsWord(v.Type):
	case displaces(a, b):
		return a
	case v.Op == ir.Add && displaces(b, a):
		return b
	}
	return nil
}

// withoutOffset moves the constants that are added to an address into its offset.
func withoutOffset(v *ir.Value, offset int64) (*ir.Value, int64) {
	const farthest = 1 << 30
	for v.Op == ir.Add && v.Args[1].Op == ir.Const && v.Args[1].Int > -farthest && v.Args[1].Int < farthest && max(offset, -offset) < farthest {
		v, offset = v.Args[0], offset+v.Args[1].Int
	}
	return v, offset
}

func (s *selector) deduceParam(v *ir.Value) fact {
	index, part := s.paramOf(v)
	t := s.method.Sig().Arguments()[index]
	switch {
	case t.Shape().InMemory():
		return fact{inParam, lowestBit(int64(t.Shape().Align)), true}
	case ir.IsWord(v.Type):
		return s.deduceField(t, int64(part.Offset))
	}
	return fact{isNumber, 1, false}
}

// deduceField describes the word at an offset in a parameter of type t. A host
// gives a kernel only addresses in global memory, of whole elements of a buffer.
func (s *selector) deduceField(t *types.Type, offset int64) fact {
	target, inSpan := pointee(t, offset)
	switch {
	case target == nil && s.isKernel():
		return fact{isNumber, 1, false}
	case target == nil || !s.isKernel():
		return fact{inAnyspace, 1, inSpan}
	case target.Shape() == nil:
		return fact{inGlobal, 1, false}
	}
	return fact{inGlobal, lowestBit(int64(target.Shape().Size)), inSpan}
}

// pointee returns what the word at an offset in a t points to, or nil if it is no pointer.
func pointee(t *types.Type, offset int64) (target *types.Type, inSpan bool) {
	if t.Kind == types.Pointer || t.Kind == types.ByRef {
		if offset == 0 {
			return t.Elem, false
		}
	} else if t.Kind == types.Struct && t.Scalar() == abi.Void {
		for _, f := range t.Fields() {
			if f.IsStatic() || offset < int64(f.Offset()) || offset >= int64(f.Offset()+f.Type().Shape().Size) {
				continue
			}
			target, inSpan = pointee(f.Type(), offset-int64(f.Offset()))
			return target, target != nil && (inSpan || t.IsSpan())
		}
	}
	return nil, false
}
