package ilfuzz

import (
	"fmt"
	"math"
)

var (
	edgeIntegers = []int64{-1, -2, 7, 10, 31, 32, 63, 64, 127, 128, -128, 255, 256, 1000, 32767, 32768, -32768, 65535, 65536,
		math.MaxInt32, math.MaxInt32 - 1, math.MinInt32, math.MinInt32 + 1, math.MaxUint32, 1 << 31, 1 << 32, math.MaxInt64, math.MinInt64}
	edgeFloats = []float64{0, math.Copysign(0, -1), 1, -1, 2, 0.5, -0.75, 0.1, 255.5, 1 << 31, -1<<31 - 1, 1 << 32, 1 << 63, 1 << 64,
		1e30, 1e-30, math.Inf(1), math.Inf(-1), math.NaN()}
)

func (g *generator) constant(t *typ) string {
	if t.kind == float {
		f := float64(g.IntN(2000)-1000) / 7
		if g.chance(40) {
			f = pick(g, edgeFloats)
		}
		if t == r4 {
			return fmt.Sprintf("ldc.r4 float32(0x%08x)", math.Float32bits(float32(f)))
		}
		return fmt.Sprintf("ldc.r8 float64(0x%016x)", math.Float64bits(f))
	}
	n := pick(g, []int64{g.Int64N(4), g.Int64N(12) - 2, pick(g, edgeIntegers), pick(g, edgeIntegers), int64(g.Uint64()) >> g.IntN(64), 1 << g.IntN(64)})
	if g.chance(50) {
		n = pick(g, g.favourites) + pick(g, []int64{0, 0, 0, 1, -1})
	}
	if t == i4 {
		n = int64(int32(n))
	}
	return fmt.Sprint("ldc.", t.load, " ", n)
}

// arithmetic computes a number of a type that the stack can hold.
func (m *method) arithmetic(t *typ, depth int) *node {
	if m.chance(20) {
		return m.conversion(t, depth)
	}
	left := m.expr(t, depth-1)
	right := func() *node {
		if m.chance(35) {
			return value(t, m.constant(t))
		}
		return m.expr(t, depth-1)
	}
	if t.kind == float {
		if m.chance(15) {
			return seq(left, m.oneOf("neg", "dup mul", "conv.r8 call float64 [mscorlib]System.Math::Sqrt(float64) conv."+t.load,
				"conv.r8 call float64 [mscorlib]System.Math::Abs(float64) conv."+t.load))
		}
		if m.risky() {
			return seq(left, "ckfinite")
		}
		return seq(left, right(), m.oneOf("add", "sub", "mul", "div"))
	}
	if m.risky() {
		return seq(left, right(), m.oneOf("div", "rem", "div.un", "rem.un", "add.ovf", "sub.ovf", "mul.ovf", "add.ovf.un", "sub.ovf.un", "mul.ovf.un"))
	}
	switch m.IntN(14) {
	case 0:
		return seq(left, m.oneOf("neg", "not", "dup add", "dup mul", "dup xor"))
	case 1:
		return seq(left, m.expr(i4, depth-1), "ldc.i4", 8*t.size-1, "and", m.oneOf("shl", "shr", "shr.un"))
	case 2, 3:
		return seq(left, "ldc.i4", m.IntN(8*t.size), m.oneOf("shl", "shr", "shr.un"))
	case 4:
		return seq(left, "ldc."+t.load, pick(m, []int{2, 3, 4, 5, 7, 10, 16, 641, -2, -3, -8, math.MaxInt32, math.MinInt32}), m.oneOf("div", "rem", "div.un", "rem.un"))
	case 5:
		return seq(left, right(), "ldc."+t.load, "255 and ldc."+t.load, "1 add", m.oneOf("div", "rem", "div.un", "rem.un"))
	case 6:
		narrow := m.oneOf("conv.i1", "conv.u1", "conv.i2") + " conv." + t.load
		return seq(left, narrow, right(), narrow, m.oneOf("add.ovf", "sub.ovf", "mul.ovf"))
	case 7:
		return seq(left, right(), "call", t, "[mscorlib]System.Math::"+m.oneOf("Min", "Max")+typeList([]*typ{t, t}))
	}
	return seq(left, right(), m.oneOf("add", "add", "sub", "mul", "and", "or", "xor"))
}

func (m *method) conversion(t *typ, depth int) *node {
	from := pick(m, []*typ{i4, i8, pick(m, m.numbers), pick(m, m.numbers), pick(m, numbers)}).widened()
	operand, finish := m.expr(from, depth-1), "conv."+t.load
	switch {
	case t.kind == float && from.kind == integer && m.chance(30):
		// Going through float64 would round twice, so only what it holds exactly goes on to float32.
		if t == r4 {
			return seq(operand, "conv.u4 conv.r.un", finish)
		}
		return seq(operand, "conv.r.un", finish)
	case t.kind == float:
		return seq(operand, finish)
	case m.risky():
		return seq(operand, "conv.ovf."+m.oneOf("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "i", "u")+m.oneOf("", ".un"), finish)
	case m.chance(30):
		return seq(operand, m.expr(from, depth-1), m.oneOf("ceq", "clt", "cgt", "clt.un", "cgt.un"), finish)
	case from.kind == float:
		return seq(operand, "conv."+m.oneOf("i4", "u4", "i8", "u8"), finish)
	}
	return seq(operand, "conv."+m.oneOf("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "i", "u"), finish)
}
