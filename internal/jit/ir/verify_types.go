package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
)

func suitsAux(v *Value) bool {
	switch v.Op {
	case New, NewArray, InitType, Countdown:
		s, _ := v.Aux.(*codeinfo.Symbol)
		return s != nil
	case Move, Zero:
		s, _ := v.Aux.(*abi.Shape)
		return s != nil
	case Call, TailCall:
		c, _ := v.Aux.(*Callee)
		return c != nil && c.Call != nil && (c.Dispatch != Direct || c.Cell != nil)
	case State:
		f, _ := v.Aux.(*Frame)
		return f != nil
	}
	return true
}

// alike reports whether a value of type a will do where one of kind b is wanted.
func alike(a Type, b abi.Kind) bool { return a == b.Widened() || IsWord(a) && IsWord(b) }

// takes reports whether the arguments of v are alike the kinds, one for one.
func takes(v *Value, kinds ...abi.Kind) bool {
	for i, k := range kinds {
		if !alike(v.Args[i].Type, k) || k == abi.Void {
			return false
		}
	}
	return true
}

func allAlike(values []*Value, t Type) bool {
	for _, v := range values {
		if !alike(v.Type, t) {
			return false
		}
	}
	return t != abi.Void
}

func (c *verifier) checkTypes(v *Value) error {
	ok := !v.Type.IsSmall()
	switch v.Op {
	case Param:
		ok = ok && c.suitsParam(v)
	case Result:
		results := v.Args[0].Callee().Call.Results
		ok = ok && v.Int >= 0 && v.Int < int64(len(results)) && alike(v.Type, results[v.Int].Kind)
	case Call, TailCall:
		return checkCall(v)
	case Return:
		return checkLocations(v.Args, c.f.Call.Results)
	case State:
		return checkState(v)
	case Countdown, Trap:
		ok = len(v.Args) == 0 || len(v.Args) == 1 && v.Args[0].Op == State
	case Check:
		ok = takes(v, v.Args[0].Type, v.Args[0].Type) && v.Int >= 0 && v.Int < int64(abi.FailureCount)
	case Vector:
		ok = v.Type.IsVector() && len(v.Args) == int(v.Type.Size()/abi.I64.Size()) &&
			!slices.ContainsFunc(v.Args, func(word *Value) bool { return word.Op != Const })
	case Machine:
		ok = ok && v.Type != abi.Void
	case Access, Hint:
		ok = ok && len(v.Args) > 0 && IsWord(v.Args[0].Type)
	case Alias, Intrinsic:
	default:
		ok = ok && (suitsArithmetic(v) || suitsConversion(v) || suitsEffect(v) || v.Op.isOnLanes() && suitsLanes(v))
	}
	if !ok {
		return fmt.Errorf("wrong types: it takes (%s)", join(v.Args, func(a *Value) string { return a.Type.String() }))
	}
	return nil
}

func (c *verifier) suitsParam(v *Value) bool {
	if c.handlers[v.Block] {
		return IsWord(v.Type) && (v.Int == 0 || v.Int == 1)
	}
	return v.Int >= 0 && v.Int < int64(len(c.f.Call.Args)) && alike(v.Type, c.f.Call.Args[v.Int].Kind)
}

func suitsArithmetic(v *Value) bool {
	t := v.Type
	switch v.Op {
	case Phi, Add, Sub, Mul, Div, Neg:
		return allAlike(v.Args, t)
	case Rem, DivU, RemU, MulHigh, MulHighU, And, Or, Xor, Not, ByteSwap,
		AddChecked, AddCheckedU, SubChecked, SubCheckedU, MulChecked, MulCheckedU:
		return IsInteger(t) && allAlike(v.Args, t)
	case PopCount, LeadingZeros, TrailingZeros:
		return IsInteger(t) && IsInteger(v.Args[0].Type)
	case Shl, Shr, ShrU, RotateLeft:
		return IsInteger(t) && takes(v, t, abi.I32)
	case Sqrt, Abs, Round, MulAdd, Minimum, Maximum:
		return t.IsFloat() && allAlike(v.Args, t)
	case Compare:
		return t == abi.I32 && allAlike(v.Args, v.Args[0].Type)
	case Select:
		return IsInteger(v.Args[0].Type) && takes(v, v.Args[0].Type, v.Args[0].Type, t, t)
	}
	return false
}

func suitsConversion(v *Value) bool {
	if len(v.Args) != 1 {
		return false
	}
	switch to, from := v.Type, v.Args[0].Type; v.Op {
	case Narrow:
		return to == abi.I32 && from == abi.I32 && v.Mem.IsSmall()
	case Extend, ExtendU:
		return to == abi.I64 && from == abi.I32
	case Truncate:
		return to == abi.I32 && IsWord(from)
	case IntToFloat, UintToFloat:
		return to.IsFloat() && IsInteger(from)
	case FloatToInt, FloatToUint:
		return IsInteger(to) && from.IsFloat()
	case FloatToFloat:
		return to.IsFloat() && from.IsFloat() && to != from
	case Bitcast:
		return to.Size() == from.Size() && to.IsFloat() != from.IsFloat()
	case Cast:
		return IsWord(to) && IsWord(from)
	}
	return false
}

func suitsEffect(v *Value) bool {
	const word = abi.I64
	void := v.Type == abi.Void
	switch v.Op {
	case Load:
		return !void && takes(v, word) && alike(v.Type, v.Mem)
	case Store:
		return void && takes(v, word, v.Mem)
	case Move, Zero:
		return void && allAlike(v.Args, word) && v.Int == 0
	case Barrier, NullCheck:
		return void && takes(v, word)
	case AtomicAdd, AtomicSwap, AtomicCompareSwap:
		return takes(v, word) && alike(v.Type, v.Mem) && allAlike(v.Args[1:], v.Type)
	case Thread, StackAlloc:
		return v.Type == word && allAlike(v.Args, word)
	case New, NewArray:
		return v.Type == abi.Ref && allAlike(v.Args, word)
	case Branch:
		return void && allAlike(v.Args, v.Args[0].Type)
	case Switch:
		return void && takes(v, abi.I32)
	case KeepAlive, Fence, InitType, Poll, Jump, Unreachable:
		return void
	}
	return false
}

func checkCall(v *Value) error {
	args, callee := v.Args, v.Callee()
	if callee.Dispatch != Direct && len(args) == 0 {
		return errors.New("has nothing to dispatch on")
	}
	if callee.Dispatch == Indirect {
		if !IsWord(args[len(args)-1].Type) {
			return errors.New("its target is not a word")
		}
		args = args[:len(args)-1]
	}
	return checkLocations(args, callee.Call.Args)
}

func checkLocations(values []*Value, locations []abi.Location) error {
	if len(values) != len(locations) {
		return fmt.Errorf("wants %d arguments", len(locations))
	}
	for i, l := range locations {
		if !alike(values[i].Type, l.Kind) {
			return fmt.Errorf("argument %d is %v, not %v", i, values[i].Type, l.Kind)
		}
	}
	return nil
}

func checkState(v *Value) error {
	pieces := v.Frame().Pieces
	if len(v.Args) != len(pieces) {
		return errors.New("wants an argument for each piece")
	}
	for i, piece := range pieces {
		if a := v.Args[i]; piece.Part.Kind == abi.Void && a.Op != SlotAddr || piece.Part.Kind != abi.Void && !alike(a.Type, piece.Part.Kind) {
			return fmt.Errorf("argument %d does not suit its piece", i)
		}
	}
	return nil
}
