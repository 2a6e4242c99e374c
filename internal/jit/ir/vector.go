package ir

import (
	"math"
	"slices"

	"github.com/ilk/ilk/internal/abi"
)

// NeedsLowering reports whether the target must turn op into its own instructions before it selects any.
func (op Op) NeedsLowering() bool { return op.isOnLanes() || op == Minimum || op == Maximum }

func (op Op) isOnLanes() bool { return op >= VecAdd && op <= VecStoreIf }

// Lanes builds operations on vectors of one type, whose lanes are of one kind.
type Lanes struct {
	Builder
	Type Type
	Lane abi.Kind
}

// Lanes returns a builder for vectors of type t.
func (b Builder) Lanes(t Type, lane abi.Kind) Lanes { return Lanes{b, t, lane} }

// VectorOfSize returns the smallest type of vector that has so many bytes.
func VectorOfSize(bytes int32) Type {
	if bytes > abi.V128.Size() {
		return abi.V256
	}
	return abi.V128
}

// Count returns the number of lanes.
func (x Lanes) Count() int { return int(x.Type.Size() / x.Lane.Size()) }

// Width returns the number of bits in a lane.
func (x Lanes) Width() int64 { return width(x.Lane) }

// SignBit returns the lane that has only its top bit set.
func (x Lanes) SignBit() int64 { return math.MinInt64 >> (64 - x.Width()) }

// As views the vectors as lanes of another kind.
func (x Lanes) As(lane abi.Kind) Lanes { return Lanes{x.Builder, x.Type, lane} }

// Bits views the vectors as integers of the same size.
func (x Lanes) Bits() Lanes { return x.As(IntegerOfSize(x.Lane.Size())) }

// Half is x for vectors of 128 bits.
func (x Lanes) Half() Lanes { return Lanes{x.Builder, abi.V128, x.Lane} }

// Giving emits a portable operation that has a result of type t, and an Int.
func (x Lanes) Giving(t Type, op Op, n int64, args ...*Value) *Value {
	v := x.Func.NewValue(op, t, args...)
	v.Mem, v.Int = x.Lane, n
	return x.Emit(v)
}

// Apply emits a portable operation whose result is one of x's vectors.
func (x Lanes) Apply(op Op, args ...*Value) *Value { return x.Giving(x.Type, op, 0, args...) }

// Mask gives all ones in each lane where a cond b, and zero in the others.
func (x Lanes) Mask(cond Cond, a, b *Value) *Value {
	v := x.Func.NewValue(VecCompare, x.Type, a, b)
	v.Mem, v.Cond = x.Lane, cond
	return x.Emit(v)
}

// Zero returns the vector that has no bit set.
func (x Lanes) Zero() *Value { return x.Func.Const(x.Type, 0) }

// Repeated returns the vector that has the given bits in every lane.
func (x Lanes) Repeated(bits int64) *Value { return x.Constant(func(int) int64 { return bits }) }

// Constant returns the vector whose lanes have the given bits.
func (x Lanes) Constant(bitsOf func(i int) int64) *Value {
	var words [4]int64
	for i := range x.Count() {
		at := int64(i) * x.Width()
		words[at/64] |= int64(x.laneBits(bitsOf(i))) << (at % 64)
	}
	if words == [4]int64{} {
		return x.Zero()
	}
	v := x.Func.NewValue(Vector, x.Type)
	for _, word := range words[:x.Type.Size()/8] {
		v.Args = append(v.Args, x.Int64(word))
	}
	return x.Emit(v)
}

func (x Lanes) laneBits(n int64) uint64 { return uint64(n) << (64 - x.Width()) >> (64 - x.Width()) }

// IsConstVector reports whether the vector v is known.
func (v *Value) IsConstVector() bool { return v.Op == Vector || v.Op == Const }

// ConstantLane returns a lane of a vector that is known, without its sign.
func (x Lanes) ConstantLane(v *Value, i int) uint64 {
	if v.Op == Const {
		return 0
	}
	at := int64(i) * x.Width()
	return x.laneBits(v.Args[at/64].Int >> (at % 64))
}

// Broadcast returns the vector that has the scalar v in every lane.
func (x Lanes) Broadcast(v *Value) *Value {
	if v.Op == Const {
		return x.Repeated(v.Int)
	}
	return x.Apply(VecBroadcast, v)
}

// Element returns lane i of v, which is of any type of vector.
func (x Lanes) Element(v *Value, i int) *Value {
	return x.Giving(x.Lane.Widened(), VecElement, int64(i), v)
}

// WithElement returns v with another lane i.
func (x Lanes) WithElement(v *Value, i int, element *Value) *Value {
	return x.Giving(x.Type, VecWithElement, int64(i), v, element)
}

// Signs returns the top bit of each lane of v.
func (x Lanes) Signs(v *Value) *Value { return x.Giving(abi.I32, VecSigns, 0, v) }

// View returns a vector that starts with v, a scalar or a vector. What that adds is undefined.
func (x Lanes) View(v *Value) *Value {
	if v.Type == x.Type {
		return v
	}
	return x.Apply(VecView, v)
}

// HalfOf returns the first or the second 128 bits of v.
func (x Lanes) HalfOf(v *Value, index int) *Value {
	if index == 0 {
		return x.Half().View(v)
	}
	return x.Half().Apply(VecUpperHalf, v)
}

// Join returns the vector of two halves.
func (x Lanes) Join(lower, upper *Value) *Value { return x.Giving(abi.V256, VecJoin, 0, lower, upper) }

// Build returns the vector that starts with the given elements and is zero after them.
func (x Lanes) Build(elements []*Value) *Value {
	half := x.Half()
	if x.Type == abi.V256 && slices.ContainsFunc(elements, func(v *Value) bool { return v.Op != Const }) {
		split := min(half.Count(), len(elements))
		return x.Join(half.Build(elements[:split]), half.Build(elements[split:]))
	}
	v := x.Constant(func(i int) int64 {
		if i < len(elements) && elements[i].Op == Const {
			return elements[i].Int
		}
		return 0
	})
	for i, element := range elements {
		if element.Op != Const {
			v = x.WithElement(v, i, element)
		}
	}
	return v
}

// An Origin is where a byte of a vector comes from: a byte of the same half of another. With no Vector, it is zero.
type Origin struct {
	Vector *Value
	Byte   int64
}

// Compose returns the vector whose bytes have the given origins. Two constant
// vectors record those: the number of each byte's argument or zero, and its place there.
func (x Lanes) Compose(originOf func(i int64) Origin) *Value {
	bytes := x.As(abi.U8)
	args, origins := make([]*Value, 2), make([]Origin, bytes.Count())
	for i := range origins {
		origins[i] = originOf(int64(i))
		if !slices.Contains(args, origins[i].Vector) {
			args = append(args, origins[i].Vector)
		}
	}
	if len(args) == 2 {
		return x.Zero()
	}
	which := bytes.Constant(func(i int) int64 { return int64(slices.Index(args, origins[i].Vector)) })
	args[0], args[1] = which, bytes.Constant(func(i int) int64 { return origins[i].Byte })
	return bytes.Apply(VecCompose, args...)
}

// OriginsOf returns those of the bytes of a VecCompose, and the vectors that they name.
func OriginsOf(v *Value) (origins []Origin, sources []*Value) {
	bytes := Lanes{Type: v.Type, Lane: abi.U8}
	origins = make([]Origin, bytes.Count())
	for i := range origins {
		if which := bytes.ConstantLane(v.Args[0], i); which != 0 {
			origins[i] = Origin{v.Args[which], int64(bytes.ConstantLane(v.Args[1], i))}
		}
	}
	return origins, v.Args[2:]
}

// suitsLanes is the verifier's test of a portable operation.
func suitsLanes(v *Value) bool {
	t, first := v.Type, v.Args[0].Type
	if v.Mem == abi.Void || v.Mem.IsVector() || v.Mem.IsTraced() {
		return false
	}
	switch v.Op {
	case VecBroadcast:
		return t.IsVector() && takes(v, v.Mem)
	case VecView:
		return t.IsVector() && t != first
	case VecElement, VecSum:
		return first.IsVector() && alike(t, v.Mem) && v.Int >= 0 && v.Int < int64(first.Size()/v.Mem.Size())
	case VecWithElement:
		return t.IsVector() && takes(v, t, v.Mem) && v.Int >= 0 && v.Int < int64(t.Size()/v.Mem.Size())
	case VecSigns, VecSame:
		return t == abi.I32 && first.IsVector() && allAlike(v.Args, first)
	case VecUpperHalf:
		return t == abi.V128 && first == abi.V256
	case VecJoin:
		return t == abi.V256 && allAlike(v.Args, abi.V128)
	case VecShl, VecShr, VecShrU:
		return t.IsVector() && (takes(v, t, abi.I32) || takes(v, t, t) && !v.Mem.IsSmall())
	case VecExtend, VecExtendU, VecTruncate, VecSaturate, VecSaturateU, VecToFloat, VecToInt, VecToIntUnchecked, VecFloatToFloat:
		return t.IsVector() && first.IsVector()
	case VecStoreIf:
		return t == abi.Void && IsWord(first) && v.Args[1].Type.IsVector() && v.Args[1].Type == v.Args[2].Type
	}
	return t.IsVector() && allAlike(v.Args, t)
}
