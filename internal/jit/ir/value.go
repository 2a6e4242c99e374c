package ir

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
)

// Type is the machine type of a value. No value has a small kind.
type Type = abi.Kind

// Value is an instruction and its result.
type Value struct {
	ID    int32 // dense within the Func
	Op    Op
	Type  Type     // Void if there is no result
	Mem   abi.Kind // the kind in memory, for an access or Narrow; a lane's
	Cond  Cond
	Flags Flags
	Pos   Pos
	Int   int64
	Aux   any
	Args  []*Value
	Block *Block // nil if the operation floats

	inlineArgs [3]*Value
}

// Flags qualify a value.
type Flags uint16

// The flags.
const (
	// Faults marks an access that is also the null check of its address (for a
	// Move, of both). On a Virtual or Selector call it is implied.
	Faults Flags = 1 << iota
	// Volatile marks an access that is neither removed nor reordered with others.
	Volatile
	// Invariant marks a Load that gives the same for the same address as long
	// as the object lives: a method table pointer, a length.
	Invariant
	// NonNull marks a word that is known not to be zero.
	NonNull
	// NonNegative marks an integer that is known to be so, such as a length.
	NonNegative
	// Text marks a NewArray that makes a string, which has less before its elements.
	Text
	// Exact marks an ExtendU of what is not negative, or a Phi that counts and can take its step without wrapping.
	Exact
	// Convergent marks an operation that a group of threads does together, or a
	// call that may lead to one. They must meet at one instruction, so it is never copied.
	Convergent
	// For a target that minds, one of these marks an access whose addresses are
	// only known to be multiples of so many bytes. With none, an access is aligned to its size.
	Aligned1
	Aligned2
	Aligned4
	Aligned8
	// InRange marks an Add that gives the address of an element whose index has been checked.
	InRange
)

// Alignment returns the number of bytes that f names, or 0.
func (f Flags) Alignment() int64 { return int64(f / Aligned1 & 15) }

// Aligned returns the flag for an address that lies offset bytes from a multiple
// of alignment, which is a power of two. An alignment of 0 gives no flag.
func Aligned(alignment, offset int64) Flags {
	if alignment == 0 {
		return 0
	}
	bits := alignment | offset | 8
	return Aligned1 * Flags(bits&-bits)
}

// Pos is the IL instruction that a value came from.
type Pos struct {
	Scope    int32 // an index in Func.Scopes
	ILOffset int32
}

// SetArgs replaces the arguments.
func (v *Value) SetArgs(args ...*Value) { v.Args = append(v.inlineArgs[:0], args...) }

// Replace makes v an Alias of w.
func (v *Value) Replace(w *Value) {
	v.Op, v.Flags, v.Aux, v.Int = Alias, 0, nil, 0
	v.SetArgs(w)
}

// Resolved looks through aliases, and halves their chain for the next time.
func (v *Value) Resolved() *Value {
	for v.Op == Alias {
		if next := v.Args[0]; next.Op == Alias {
			v.Args[0] = next.Args[0]
		}
		v = v.Args[0]
	}
	return v
}

// HasEffect reports whether v must stay even if nothing uses its result.
func (v *Value) HasEffect() bool { return v.Op.Is(Effect) || v.Flags&(Faults|Volatile) != 0 }

// MayThrow reports whether control can go from v to a handler.
func (v *Value) MayThrow() bool { return v.Op.Is(Throws) || v.Flags&Faults != 0 }

// WritesZeros reports whether v is a Zero, or a Store of no bits that are set.
func (v *Value) WritesZeros() bool { return v.Op == Zero || v.Op == Store && v.Args[1].IsConst(0) }

// IsConst reports whether v is the constant with the given bits.
func (v *Value) IsConst(bits int64) bool { return v.Op == Const && v.Int == bits }

// Slot returns the slot of a SlotAddr.
func (v *Value) Slot() *Slot { return v.Aux.(*Slot) }

// Symbol returns the symbol of a Symbol, New, NewArray, InitType or Countdown.
func (v *Value) Symbol() *codeinfo.Symbol { return v.Aux.(*codeinfo.Symbol) }

// Shape returns what a Move or Zero covers.
func (v *Value) Shape() *abi.Shape { return v.Aux.(*abi.Shape) }

// Callee returns what a Call or TailCall calls.
func (v *Value) Callee() *Callee { return v.Aux.(*Callee) }

// Frame returns the layout of a State's arguments.
func (v *Value) Frame() *Frame { return v.Aux.(*Frame) }

// Dispatch says how a call finds its target.
type Dispatch uint8

// The ways to dispatch. Virtual and Selector go by the first argument, and throw if it is null.
const (
	Direct   Dispatch = iota // through Callee.Cell
	Indirect                 // to the last argument
	Virtual                  // through slot Callee.Slot of the receiver's Virtuals
	Selector                 // through Callee.Selector in the receiver's Dispatch table
)

// Callee describes the target of a call.
type Callee struct {
	Method   codeinfo.Method // nil if Indirect
	Call     *abi.Call
	Dispatch Dispatch
	// Native makes an Indirect call one to C, which pops nothing, and during which collections go on.
	Native   bool
	Cell     *codeinfo.Symbol
	Slot     int32
	Selector abi.Request
	// Note says, for listings, why the call was not inlined.
	Note string
}

// Frame says what the arguments of a State are: one per piece. The variables of
// all inlined frames are in one list; the innermost method is that of the value's Pos.
type Frame struct {
	Pieces []Piece
	// Resume is what the importer needs to go on from the state.
	Resume any
}

// Piece names a variable, or a part of one, as codeinfo.Piece does. If
// Part.Kind is Void it is the whole variable and its argument is the SlotAddr
// of its home; that is no escape, and promotion replaces it by the parts.
type Piece struct {
	Variable int32
	Part     abi.Part
}
