package ir

import (
	"math"
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
)

// Range is the signed integers from Lo to Hi, both included.
type Range struct{ Lo, Hi int64 }

// FullRange returns all that an integer of kind k can be.
func FullRange(k abi.Kind) Range {
	switch k {
	case abi.I8:
		return Range{math.MinInt8, math.MaxInt8}
	case abi.U8:
		return Range{0, math.MaxUint8}
	case abi.I16:
		return Range{math.MinInt16, math.MaxInt16}
	case abi.U16:
		return Range{0, math.MaxUint16}
	case abi.I32:
		return Range{math.MinInt32, math.MaxInt32}
	}
	return Range{math.MinInt64, math.MaxInt64}
}

// Within reports whether r is a subset of s.
func (r Range) Within(s Range) bool { return r.Lo >= s.Lo && r.Hi <= s.Hi }

// Intersect returns what r and s have in common.
func (r Range) Intersect(s Range) Range { return Range{max(r.Lo, s.Lo), min(r.Hi, s.Hi)} }

// Union returns the least range that holds r and s.
func (r Range) Union(s Range) Range { return Range{min(r.Lo, s.Lo), max(r.Hi, s.Hi)} }

// RangeOf bounds the integer v by looking at it and a few of its arguments.
func RangeOf(v *Value) Range { return rangeOf(v, 2) }

func rangeOf(v *Value, depth int) Range {
	if depth == 0 || !HasDerivedRange(v.Op) {
		return OwnRange(v)
	}
	a := rangeOf(v.arg(0), depth-1)
	b := a
	if len(v.Args) > 1 {
		b = rangeOf(v.arg(1), depth-1)
	}
	return DerivedRange(v, a, b)
}

// OwnRange bounds the integer v without looking at its arguments.
func OwnRange(v *Value) Range {
	r := FullRange(v.Type)
	switch v.Op {
	case Const:
		return Range{v.Int, v.Int}
	case Compare:
		return Range{0, 1}
	case PopCount, LeadingZeros, TrailingZeros:
		return Range{0, width(v.Args[0].Type)}
	case Load, Narrow:
		r = FullRange(v.Mem)
	case Extend:
		r = FullRange(abi.I32)
	case ExtendU:
		r = Range{0, math.MaxUint32}
	}
	if v.Flags&NonNegative != 0 {
		r.Lo = 0
	}
	return r
}

// HasDerivedRange reports whether DerivedRange knows more of op than OwnRange does.
func HasDerivedRange(op Op) bool {
	switch op {
	case Add, Sub, Mul, And, Or, Xor, Shl, Shr, ShrU, Div, DivU, Rem, RemU, Extend, ExtendU, Truncate:
		return true
	}
	return false
}

// DerivedRange bounds the integer v, given the ranges of its arguments.
func DerivedRange(v *Value, a, b Range) Range {
	own := OwnRange(v)
	if r, ok := derive(v.Op, v.Type, a, b); ok && r.Within(FullRange(v.Type)) {
		return r.Intersect(own)
	}
	return own
}

// derive may return a range that is too wide for t, if the operation can wrap.
func derive(op Op, t Type, a, b Range) (r Range, ok bool) {
	count := b.Lo & (width(t) - 1)
	switch op {
	case Extend, Truncate:
		return a, true
	case ExtendU:
		return a, a.Lo >= 0
	case And:
		if a.Lo < 0 {
			a, b = b, a
		}
		if b.Lo >= 0 {
			a.Hi = min(a.Hi, b.Hi)
		}
		return Range{0, a.Hi}, a.Lo >= 0
	case Or, Xor:
		return Range{0, 1<<bits.Len64(uint64(a.Hi|b.Hi)) - 1}, a.Lo >= 0 && b.Lo >= 0
	case Shl:
		if b.Lo != b.Hi || count == 63 {
			return r, false
		}
		return exactRange(Mul, a, Range{1 << count, 1 << count})
	case Shr, ShrU:
		switch {
		case b.Lo != b.Hi:
			return Range{0, a.Hi}, a.Lo >= 0
		case op == Shr || a.Lo >= 0:
			return Range{a.Lo >> count, a.Hi >> count}, true
		}
		return Range{0, int64(unsigned(t, -1) >> count)}, count > 0
	case Div, DivU:
		return Range{0, a.Hi / max(b.Lo, 1)}, a.Lo >= 0 && b.Lo >= 0
	case Rem, RemU:
		if op == Rem && a.Lo < 0 {
			return Range{1 - b.Hi, b.Hi - 1}, b.Lo >= 0 && b.Hi > 0
		}
		return Range{0, b.Hi - 1}, b.Lo >= 0 && b.Hi > 0
	}
	return exactRange(op, a, b)
}

// exactRange bounds an Add, Sub or Mul, unless it could exceed 64 bits.
func exactRange(op Op, a, b Range) (r Range, ok bool) {
	switch op {
	case Add:
		r = Range{a.Lo + b.Lo, a.Hi + b.Hi}
		return r, (r.Lo < a.Lo) == (b.Lo < 0) && (r.Hi < a.Hi) == (b.Hi < 0)
	case Sub:
		r = Range{a.Lo - b.Hi, a.Hi - b.Lo}
		return r, (r.Lo > a.Lo) == (b.Hi < 0) && (r.Hi > a.Hi) == (b.Lo < 0)
	}
	r = Range{math.MaxInt64, math.MinInt64}
	for _, x := range [...]int64{a.Lo, a.Hi} {
		for _, y := range [...]int64{b.Lo, b.Hi} {
			if mulHigh(x, y) != x*y>>63 {
				return r, false
			}
			r = r.Union(Range{x * y, x * y})
		}
	}
	return r, true
}

// Outcomes returns which of Less, Equal and Greater a comparison of r with s can give.
func (r Range) Outcomes(s Range, unsigned bool) Cond {
	var possible Cond
	if r.Lo <= s.Hi && s.Lo <= r.Hi {
		possible = Equal
	}
	rLo, rHi := r.ordered(unsigned)
	sLo, sHi := s.ordered(unsigned)
	if rLo < sHi {
		possible |= Less
	}
	if rHi > sLo {
		possible |= Greater
	}
	return possible
}

// ordered returns the least and greatest of r, as numbers that sort in the order asked for.
func (r Range) ordered(unsigned bool) (lo, hi uint64) {
	switch {
	case !unsigned:
		return uint64(r.Lo) ^ 1<<63, uint64(r.Hi) ^ 1<<63
	case r.Lo < 0 && r.Hi >= 0:
		return 0, math.MaxUint64
	}
	return uint64(r.Lo), uint64(r.Hi)
}
