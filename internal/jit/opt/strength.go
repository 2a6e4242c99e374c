package opt

import (
	"math"
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// reduceStrength divides by a constant with a multiplication, as Granlund and
// Montgomery describe, and multiplies by 3, 5 or 9 with a shift and an addition.
func (o *Optimizer) reduceStrength() (changed bool) {
	for _, reduce := range [...]func(*ir.Value) bool{o.reduceParityTest, o.reduceOperation} {
		for _, b := range o.f.Blocks {
			o.rebuild(b, func(v *ir.Value) {
				if len(v.Args) >= 2 && v.Args[1].Op == ir.Const && reduce(v) {
					changed = true
				}
			})
		}
	}
	return changed
}

func isPowerOfTwo(n uint64) bool { return bits.OnesCount64(n) == 1 }

// reduceParityTest masks where a remainder's sign does not matter.
func (o *Optimizer) reduceParityTest(v *ir.Value) bool {
	rem := v.Args[0]
	if !v.Op.HasCond() || !isEquality(v.Cond) || v.Args[1].Int != 0 || rem.Op != ir.Rem || rem.Args[0].Type != rem.Type {
		return false
	}
	if d := rem.Args[1]; d.Op == ir.Const && isPowerOfTwo(uint64(d.Int)) {
		v.Args[0] = o.withConst(ir.And, rem.Args[0], d.Int-1)
	}
	return v.Args[0] != rem
}

func (o *Optimizer) reduceOperation(v *ir.Value) bool {
	x, n := v.Args[0], v.Args[1].Int
	if v.Type != abi.I32 && v.Type != abi.I64 || x.Type != v.Type || n >= -1 && n <= 1 || n == ir.FullRange(v.Type).Lo {
		return false
	}
	var quotient *ir.Value
	switch {
	case v.Op == ir.Mul && (n == 3 || n == 5 || n == 9):
		v.Replace(o.emit(ir.Add, v.Type, x, o.shift(ir.Shl, x, int32(bits.TrailingZeros64(uint64(n-1))))))
		return true
	case v.Op == ir.Div || v.Op == ir.Rem:
		if quotient = o.divideSigned(x, uint64(max(n, -n))); n < 0 {
			quotient = o.emit(ir.Neg, v.Type, quotient)
		}
	case v.Op != ir.DivU && v.Op != ir.RemU || isPowerOfTwo(uint64(n)):
		return false
	case v.Type == abi.I32:
		quotient = o.divideUnsigned32(x, uint64(uint32(n)))
	default:
		quotient = o.divideUnsigned64(x, uint64(n))
	}
	if v.Op == ir.Rem || v.Op == ir.RemU {
		v.Replace(o.emit(ir.Sub, v.Type, x, o.withConst(ir.Mul, quotient, n)))
	} else {
		v.Replace(quotient)
	}
	return true
}

// reciprocal returns 2**power/d rounded up, which must fit, and whether it divides
// every number of the given width exactly.
func reciprocal(d uint64, power, width int32) (m uint64, exact bool) {
	var high, low uint64
	if power < 64 {
		low = 1 << power
	} else {
		high = 1 << (power - 64)
	}
	m, remainder := bits.Div64(high, low, d)
	return m + 1, d-remainder <= 1<<(power-width)
}

// log2Up returns the least n for which 2**n is at least d.
func log2Up(d uint64) int32 { return int32(bits.Len64(d - 1)) }

func (o *Optimizer) divideSigned(x *ir.Value, d uint64) *ir.Value {
	t, log := x.Type, log2Up(d)
	width := 8 * t.Size()
	sign := o.shift(ir.Shr, x, width-1)
	if isPowerOfTwo(d) {
		// A negative number needs d-1 added, to round toward zero.
		if d == 2 {
			sign = x
		}
		return o.shift(ir.Shr, o.emit(ir.Add, t, x, o.shift(ir.ShrU, sign, width-log)), log)
	}
	power := width - 1 + log
	m, _ := reciprocal(d, power, width-1)
	if smaller, exact := reciprocal(d, power-1, width-1); exact {
		m, power = smaller, power-1
	}
	var floor *ir.Value
	if t == abi.I32 {
		product := o.withConst(ir.Mul, o.emit(ir.Extend, abi.I64, x), int64(m))
		floor = o.emit(ir.Truncate, t, o.shift(ir.Shr, product, power))
	} else {
		high := o.withConst(ir.MulHigh, x, int64(m))
		if m > math.MaxInt64 {
			high = o.emit(ir.Add, t, high, x)
		}
		floor = o.shift(ir.Shr, high, power-64)
	}
	return o.emit(ir.Sub, t, floor, sign)
}

func (o *Optimizer) divideUnsigned32(x *ir.Value, d uint64) *ir.Value {
	wide, power := o.emit(ir.ExtendU, abi.I64, x), 31+log2Up(d)
	if m, exact := reciprocal(d, power, 32); exact || ir.RangeOf(x).Lo >= 0 {
		return o.emit(ir.Truncate, abi.I32, o.shift(ir.ShrU, o.withConst(ir.Mul, wide, int64(m)), power))
	}
	return o.emit(ir.Truncate, abi.I32, o.withConst(ir.MulHighU, wide, int64(math.MaxUint64/d+1)))
}

func (o *Optimizer) divideUnsigned64(x *ir.Value, d uint64) *ir.Value {
	log := log2Up(d)
	if m, exact := reciprocal(d, 63+log, 64); exact || ir.RangeOf(x).Lo >= 0 {
		return o.shift(ir.ShrU, o.withConst(ir.MulHighU, x, int64(m)), log-1)
	}
	// The reciprocal has 65 bits. Averaging with x puts the top one back.
	m, _ := bits.Div64(1<<log-d, 0, d)
	high := o.withConst(ir.MulHighU, x, int64(m+1))
	half := o.shift(ir.ShrU, o.emit(ir.Sub, abi.I64, x, high), 1)
	return o.shift(ir.ShrU, o.emit(ir.Add, abi.I64, half, high), log-1)
}
