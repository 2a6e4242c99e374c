package sim

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strings"
)

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (d *decoder) unary(to, from typ, compute func(uint64) uint64) func(*thread) {
	result, a := d.sink(to), d.source(from)
	return func(t *thread) { result(t, compute(a(t))) }
}

func (d *decoder) binary(to, left, right typ, compute func(a, b uint64) uint64) func(*thread) {
	result, a, b := d.sink(to), d.source(left), d.source(right)
	return func(t *thread) { result(t, compute(a(t), b(t))) }
}

func (d *decoder) ternary(t, last typ, compute func(a, b, c uint64) uint64) func(*thread) {
	result, a, b, c := d.sink(t), d.source(t), d.source(t), d.source(last)
	return func(t *thread) { result(t, compute(a(t), b(t), c(t))) }
}

func (d *decoder) arithmetic() func(*thread) {
	switch d.name {
	case "add", "sub", "mul", "div", "rem", "min", "max":
		return d.ordinary()
	case "and", "or", "xor":
		t := d.typ(untyped)
		return d.binary(t, t, t, binary(d.name, t))
	case "shl":
		t := d.typ(untyped)
		return d.binary(t, t, u32, func(a, by uint64) uint64 { return a << by })
	case "shr":
		t := d.typ(integers)
		if t.kind == 's' {
			return d.binary(t, t, u32, func(a, by uint64) uint64 { return uint64(int64(t.extend(a)) >> by) })
		}
		return d.binary(t, t, u32, func(a, by uint64) uint64 { return a >> by })
	case "neg", "abs", "sqrt", "fma":
		return d.signsAndRoots()
	case "setp":
		return d.compare()
	case "selp":
		return d.ternary(d.typ(scalars), predicate, func(a, b, p uint64) uint64 { return a*p + b*(1-p) })
	case "cvt":
		return d.convert()
	}
	return d.bitwise()
}

// ordinary insists on .rn for floats: without it, the driver may fuse operations.
func (d *decoder) ordinary() func(*thread) {
	name, choices := d.name, integers
	if d.optional("rn") != "" {
		choices = floats
	} else if name == "mul" {
		name = d.required("lo hi wide")
	}
	t := d.typ(choices)
	if name == "wide" && t.bits == 32 {
		return d.binary(typ{t.kind, 64}, t, t, func(a, b uint64) uint64 { return t.extend(a) * t.extend(b) })
	}
	return d.binary(t, t, t, binary(name, t))
}

// binary returns an operation that atom may do as well.
func binary(name string, t typ) func(a, b uint64) uint64 {
	if t.kind == 'f' {
		// A float64 has so many more bits that rounding its result again is right for a float32.
		compute := map[string]func(x, y float64) float64{
			"add": func(x, y float64) float64 { return x + y }, "sub": func(x, y float64) float64 { return x - y },
			"mul": func(x, y float64) float64 { return x * y }, "div": func(x, y float64) float64 { return x / y },
		}[name]
		if compute != nil {
			return func(a, b uint64) uint64 { return t.round(compute(t.float(a), t.float(b))) }
		}
	}
	switch name {
	case "add":
		return func(a, b uint64) uint64 { return a + b }
	case "sub":
		return func(a, b uint64) uint64 { return a - b }
	case "lo":
		return func(a, b uint64) uint64 { return a * b }
	case "and":
		return func(a, b uint64) uint64 { return a & b }
	case "or":
		return func(a, b uint64) uint64 { return a | b }
	case "xor":
		return func(a, b uint64) uint64 { return a ^ b }
	}
	return func(a, b uint64) uint64 { return low64(exactly(name, t, t.integer(a), t.integer(b))) }
}

func exactly(name string, t typ, x, y *big.Int) *big.Int {
	switch {
	case t.kind == 'f':
	case name == "hi":
		return x.Rsh(x.Mul(x, y), uint(t.bits))
	case name == "min" || name == "max":
		if x.Cmp(y) < 0 == (name == "min") {
			return x
		}
		return y
	case y.Sign() == 0:
		failf("what division by zero gives is not specified")
	case name == "div":
		return x.Quo(x, y)
	case name == "rem":
		return x.Rem(x, y)
	}
	failf("there is no %s of %c%d", name, t.kind, t.bits)
	return nil
}

func (t typ) integer(bits uint64) *big.Int {
	if t.kind == 's' {
		return big.NewInt(int64(t.extend(bits)))
	}
	return new(big.Int).SetUint64(bits)
}

func low64(n *big.Int) uint64 { return n.And(n, u64.integer(math.MaxUint64)).Uint64() }

func (t typ) float(bits uint64) float64 {
	if t.bits == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// round returns the bits of the t that is nearest to x. A NaN loses its sign and its payload.
func (t typ) round(x float64) uint64 {
	switch {
	case math.IsNaN(x):
		return t.mask() >> 1
	case t.bits == 32:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// flushed turns a subnormal float32 into zero.
func flushed(bits uint64) uint64 {
	if bits&0x7F800000 == 0 {
		return bits & 0x80000000
	}
	return bits
}

func (d *decoder) signsAndRoots() func(*thread) {
	choices := floats
	switch d.name {
	case "neg":
		choices += " s32 s64"
	case "sqrt", "fma":
		d.required("rn")
	}
	t := d.typ(choices)
	switch {
	case d.name == "fma":
		return d.ternary(t, t, func(a, b, c uint64) uint64 { return t.round(fused(t, t.float(a), t.float(b), t.float(c))) })
	case t.kind != 'f':
		return d.unary(t, t, func(a uint64) uint64 { return -a })
	}
	compute := map[string]func(float64) float64{"neg": func(x float64) float64 { return -x }, "abs": math.Abs, "sqrt": math.Sqrt}[d.name]
	return d.unary(t, t, func(a uint64) uint64 { return t.round(compute(t.float(a))) })
}

// fused returns x*y + z so that rounding it to a t rounds only once.
func fused(t typ, x, y, z float64) float64 {
	sum := math.FMA(x, y, z)
	if t.bits == 64 || sum == 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
		return sum
	}
	const enough = 600 // bits, for any such sum of float32s
	exact := new(big.Float).SetPrec(enough).Add(big.NewFloat(x*y), big.NewFloat(z))
	rounded, _ := exact.Float32()
	return float64(rounded)
}

func (d *decoder) compare() func(*thread) {
	name := d.required("eq ne lt le gt ge equ neu ltu leu gtu geu num nan")
	choices := floats
	if len(name) == 2 {
		choices += " " + integers
	}
	t := d.typ(choices)
	// The outcomes are less, equal and greater.
	holds := map[string][3]bool{
		"eq": {1: true}, "ne": {true, false, true}, "lt": {true}, "le": {true, true}, "gt": {2: true}, "ge": {false, true, true},
		"nu": {true, true, true},
	}[name[:2]]
	unordered := strings.HasSuffix(name, "u") || name == "nan"
	return d.binary(predicate, t, t, func(a, b uint64) uint64 {
		switch x, y := t.float(a), t.float(b); {
		case t.kind == 's':
			return bit(holds[1+cmp.Compare(int64(t.extend(a)), int64(t.extend(b)))])
		case t.kind == 'u':
			return bit(holds[1+cmp.Compare(a, b)])
		case math.IsNaN(x) || math.IsNaN(y):
			return bit(unordered)
		default:
			return bit(holds[1+cmp.Compare(x, y)])
		}
	})
}

func (d *decoder) convert() func(*thread) {
	const all = integers + " " + floats + " " + small
	rounding := d.optional("rn rni rzi rmi rpi")
	to, from := d.typ(all), d.typ(all)
	whole := map[string]func(float64) float64{"rni": math.RoundToEven, "rzi": math.Trunc, "rmi": math.Floor, "rpi": math.Ceil}[rounding]
	var compute func(uint64) uint64
	switch {
	case from.kind != 'f' && to.kind != 'f' && rounding == "":
		compute = from.extend
	case from.kind != 'f' && to.kind == 'f' && rounding == "rn":
		compute = func(a uint64) uint64 {
			const mantissa32, mantissa64 = 24, 53
			x, _ := new(big.Float).SetPrec(map[int]uint{32: mantissa32, 64: mantissa64}[to.bits]).SetInt(from.integer(a)).Float64()
			return to.round(x)
		}
	case from.kind == 'f' && to.kind != 'f' && whole != nil:
		compute = func(a uint64) uint64 { return saturate(whole(from.float(a)), to, from) }
	case from.kind == 'f' && to == from && whole != nil:
		compute = func(a uint64) uint64 { return to.round(whole(from.float(a))) }
	case from.kind == 'f' && to.kind == 'f' && (to.bits > from.bits && rounding == "" || to.bits < from.bits && rounding == "rn"):
		compute = func(a uint64) uint64 { return to.round(from.float(a)) }
	default:
		failf("the conversion has the wrong rounding")
	}
	d.lenient = true
	return d.unary(to, from, compute)
}

func saturate(x float64, to, from typ) uint64 {
	top := uint64(1) << (to.bits - 1)
	switch {
	case math.IsNaN(x):
		return top * bit(from.bits == 64 || to.bits == 64)
	case to.kind == 'u' && x >= 2*float64(top):
		return to.mask()
	case to.kind == 'u':
		return uint64(max(x, 0))
	case x >= float64(top):
		return top - 1
	}
	return uint64(int64(max(x, -float64(top))))
}

func (d *decoder) bitwise() func(*thread) {
	if d.name == "shf" {
		d.required("l")
		d.required("wrap")
		return d.ternary(d.typ("b32"), u32, func(a, b, by uint64) uint64 { return (b<<32 | a) << (by & 31) >> 32 })
	}
	switch t := d.typ(untyped); d.name {
	case "not":
		return d.unary(t, t, func(a uint64) uint64 { return ^a })
	case "brev":
		return d.unary(t, t, func(a uint64) uint64 { return bits.Reverse64(a) >> (64 - t.bits) })
	case "popc":
		return d.unary(u32, t, func(a uint64) uint64 { return uint64(bits.OnesCount64(a)) })
	case "clz":
		return d.unary(u32, t, func(a uint64) uint64 { return uint64(t.bits - bits.Len64(a)) })
	case "prmt":
		return d.ternary(t, t, permute)
	}
	failf("unknown instruction %s", d.name)
	return nil
}

// permute picks four of eight bytes. The top bit of a selector spreads its byte's sign.
func permute(a, b, selectors uint64) (result uint64) {
	for i := range 4 {
		selector := selectors >> (4 * i)
		picked := int8((b<<32 | a) >> (selector & 7 * 8))
		if selector&8 != 0 {
			picked >>= 7
		}
		result |= uint64(uint8(picked)) << (8 * i)
	}
	return result
}
