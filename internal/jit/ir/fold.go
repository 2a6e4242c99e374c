package ir

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
)

// Fold simplifies v, whose arguments are resolved and which need not be in a
// block yet. It returns v, perhaps changed in place, or an existing or floating
// value to use in its stead, or nil if v has no result and no effect after all.
// It never adds a value to a block and never changes an edge.
//
// The stand-in for a word may be another kind of word, if the collector cannot
// tell the difference: a Ref for a ByRef, or a floating value for any.
func (f *Func) Fold(v *Value) *Value {
	fold := folders[v.Op]
	if fold == nil {
		return v
	}
	if v.Op.Is(Commutative) && rank(v.Args[0]) > rank(v.Args[1]) {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
	return fold(f, v)
}

// A folder has the contract of Fold. One that changes v in place makes it
// simpler, or its arguments older, so folding again always ends.
type folder func(*Func, *Value) *Value

var folders [OpCount]folder

func init() {
	set := func(fold folder, ops ...Op) {
		for _, op := range ops {
			folders[op] = fold
		}
	}
	set((*Func).foldBinary, Add, Sub, Mul, Div, Rem, DivU, RemU, MulHigh, MulHighU, And, Or, Xor, Shl, Shr, ShrU, RotateLeft)
	set((*Func).foldUnary, Neg, Not, ByteSwap, PopCount, LeadingZeros, TrailingZeros, Sqrt, Abs, Round)
	set((*Func).foldChecked, AddChecked, AddCheckedU, SubChecked, SubCheckedU, MulChecked, MulCheckedU)
	set((*Func).foldMulAdd, MulAdd)
	set((*Func).foldExtreme, Minimum, Maximum)
	set((*Func).foldNarrow, Narrow)
	set((*Func).foldExtend, Extend, ExtendU)
	set((*Func).foldTruncate, Truncate)
	set((*Func).foldConversion, IntToFloat, UintToFloat, FloatToInt, FloatToUint, FloatToFloat, Bitcast)
	set((*Func).foldCast, Cast)
	set((*Func).foldComparison, Compare, Select, Check, Branch)
	set((*Func).foldLoad, Load)
	set((*Func).foldStore, Store)
	set((*Func).foldBlockAccess, Move, Zero, AtomicAdd, AtomicSwap, AtomicCompareSwap)
	set((*Func).foldBarrier, Barrier)
	set((*Func).foldNullCheck, NullCheck)
	set((*Func).foldKeepAlive, KeepAlive)
	set((*Func).foldState, State)
}

// rank orders operands: constants go last, and other floating values next to last.
func rank(v *Value) int {
	switch v.Op {
	case Const:
		return 2
	case Symbol, SlotAddr:
		return 1
	}
	return 0
}

// arg returns an argument of a value that may itself not have been resolved yet.
func (v *Value) arg(i int) *Value { return v.Args[i].Resolved() }

// become turns v into another operation and folds that.
func (f *Func) become(v *Value, op Op, args ...*Value) *Value {
	v.Op = op
	v.SetArgs(args...)
	return f.Fold(v)
}

// StandsFor reports whether v can be used in place of an equal value of type t.
func (v *Value) StandsFor(t Type) bool {
	return v.Type == t || v.Type == abi.Ref && t == abi.ByRef || v.Op.Is(Floats) && IsWord(t) && IsWord(v.Type)
}

// IsWord reports whether t is I64, Ref or ByRef.
func IsWord(t Type) bool { return t == abi.I64 || t.IsTraced() }

// IsInteger reports whether t is I32 or a word.
func IsInteger(t Type) bool { return t == abi.I32 || IsWord(t) }

// IntegerOfSize returns the integer kind that has so many bytes, unsigned if it is small, or Void.
func IntegerOfSize[N int32 | int64](bytes N) abi.Kind {
	for _, kind := range [...]abi.Kind{abi.U8, abi.U16, abi.I32, abi.I64} {
		if N(kind.Size()) == bytes {
			return kind
		}
	}
	return abi.Void
}

// Same reports whether a and b are one value, or floating values that are equal.
func Same(a, b *Value) bool {
	if a == b {
		return true
	}
	if a.Op != b.Op || a.Int != b.Int {
		return false
	}
	switch a.Op {
	case Const:
		return a.Type == b.Type || IsWord(a.Type) && IsWord(b.Type)
	case Symbol:
		return a.Symbol().Addr == b.Symbol().Addr
	case SlotAddr:
		return a.Aux == b.Aux
	}
	return false
}

// maxDepth bounds how far the questions about a value look into its arguments.
const maxDepth = 4

// IsNonNull reports whether the word v is known not to be zero.
func (v *Value) IsNonNull() bool {
	for range maxDepth {
		switch v.Op {
		case Symbol, SlotAddr, Thread, New, NewArray:
			return true
		case Add, Cast:
			if v.Flags&NonNull != 0 || v.Op == Add && v.Type == abi.I64 && v.arg(0).Op != Thread {
				return v.Flags&NonNull != 0
			}
			if v.Op == Add && !isSmallOffset(v.arg(1)) && v.arg(0).Type != abi.Ref {
				return false
			}
			v = v.arg(0)
		default:
			return v.Flags&NonNull != 0
		}
	}
	return false
}

func isSmallOffset(v *Value) bool { return v.Op == Const && v.Int >= 0 && v.Int <= math.MaxInt32 }

// IsOutsideHeap reports whether the address v is known not to point into the heap.
func (v *Value) IsOutsideHeap() bool {
	for range maxDepth {
		switch v.Op {
		case Symbol, SlotAddr, Thread, StackAlloc:
			return true
		case Load:
			return v.Flags&Invariant != 0 && v.Int == 0 && v.Type == abi.I64 && v.arg(0).Type == abi.Ref // a method table
		case Add:
			if b := v.arg(1); b.Op == SlotAddr || b.Op == Symbol {
				return !v.arg(0).Type.IsTraced()
			} else if b.Type.IsTraced() {
				return false
			}
			v = v.arg(0)
		default:
			return false
		}
	}
	return false
}

func fitsInt32(n int64) bool { return n == int64(int32(n)) }

// foldAddress moves a constant from v's address into its offset, and drops a
// null check that cannot fail.
func foldAddress(v *Value) {
	a := v.Args[0]
	if v.Flags&Faults != 0 && a.IsNonNull() {
		v.Flags &^= Faults
	}
	if a.Op != Add || a.arg(1).Op != Const || !a.arg(0).StandsFor(a.Type) {
		return
	}
	step := a.arg(1).Int
	offset := v.Int + step
	if !fitsInt32(step) || !fitsInt32(offset) || !fitsInt32(offset+int64(abi.V256.Size())) {
		return
	}
	// Only a fault checks the sum and its base alike.
	if v.Flags&Faults == 0 || step >= 0 && offset >= 0 && offset+int64(v.Mem.Size()) <= abi.NullPageBytes {
		v.Args[0], v.Int = a.arg(0), offset
	}
}

func (f *Func) foldLoad(v *Value) *Value {
	foldAddress(v)
	object := v.Args[0]
	if object.Op != New && object.Op != NewArray || v.Flags&Volatile != 0 {
		return v
	}
	switch {
	case v.Int == 0 && v.Mem == abi.I64:
		return f.SymbolAddr(object.Symbol())
	case object.Op != NewArray || v.Int != abi.LengthOffset:
	case v.Mem == abi.I64 && object.Flags&Text == 0:
		return object.arg(0)
	case v.Mem == abi.I32:
		v.Mem, v.Int, v.Flags = abi.Void, 0, NonNegative
		return f.become(v, Truncate, object.arg(0))
	}
	return v
}

func (f *Func) foldStore(v *Value) *Value {
	foldAddress(v)
	if b := v.Args[1]; b.Op == Narrow && b.Mem.Size() >= v.Mem.Size() {
		v.Args[1] = b.arg(0)
	}
	return v
}

func (f *Func) foldBlockAccess(v *Value) *Value {
	if v.Args[0].IsNonNull() && (v.Op != Move || v.Args[1].IsNonNull()) {
		v.Flags &^= Faults
	}
	if v.Op == Move && v.Flags&(Faults|Volatile) == 0 && Same(v.Args[0], v.Args[1]) {
		return nil
	}
	return v
}

func (f *Func) foldBarrier(v *Value) *Value {
	if foldAddress(v); v.Args[0].isThreadsOwn() {
		return nil
	}
	return v
}

// isThreadsOwn reports whether the address v is known to be in a frame or a thread's block.
func (v *Value) isThreadsOwn() bool {
	if !v.IsOutsideHeap() {
		return false
	}
	for v.Op == Add && v.arg(1).Op != SlotAddr && v.arg(1).Op != Symbol {
		v = v.arg(0)
	}
	if v.Op == Add {
		return v.arg(1).Op == SlotAddr || v.arg(0).Op == Thread
	}
	return v.Op != Symbol
}

func (f *Func) foldNullCheck(v *Value) *Value {
	if v.Args[0].IsNonNull() {
		return nil
	}
	return v
}

func (f *Func) foldKeepAlive(v *Value) *Value {
	if op := v.Args[0].Op; op == Const || op == Symbol {
		return nil
	}
	return v
}

// foldState names a float as one, where the state would take its bits.
func (f *Func) foldState(v *Value) *Value {
	for i, a := range v.Args {
		if part := &v.Frame().Pieces[i].Part; a.Op == Bitcast && part.Kind == a.Type {
			v.Args[i], part.Kind = a.arg(0), a.arg(0).Type
		}
	}
	return v
}

func (f *Func) foldCast(v *Value) *Value {
	a := v.Args[0]
	switch {
	case a.IsConst(0):
		return f.Const(v.Type, 0)
	case a.StandsFor(v.Type):
		return a
	case a.Type == abi.I64 && v.Type == abi.ByRef && a.IsOutsideHeap():
		return a
	}
	return v
}
