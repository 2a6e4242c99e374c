package amd64_test

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

var (
	edgeInts = []int64{
		0, 1, -1, 2, 3, 5, 8, 9, 31, 32, 65, 127, 128, -128, 255, 0xFFFF, math.MaxInt32, math.MinInt32,
		math.MaxUint32, 1<<53 + 1, math.MaxInt64, math.MinInt64, math.MinInt64 + 1<<10 + 1,
	}
	edgeFloats = []float64{
		0, math.Copysign(0, -1), 1, -1, -0.5, 2.5, 3.5, 1 << 31, -(1 << 31) - 1, 1 << 32, 1 << 63, -(1 << 63),
		3 << 62, 1 << 64, math.Inf(1), math.Inf(-1), math.NaN(),
	}
	intKinds   = []abi.Kind{abi.I32, abi.I64}
	floatKinds = []abi.Kind{abi.F32, abi.F64}
)

// A word is the bits of a value of some kind.
type word struct {
	kind abi.Kind
	bits uint64
}

func (w word) width() int { return 8 * int(w.kind.Size()) }
func (w word) signed() int64 {
	return int64(w.bits) << (64 - w.width()) >> (64 - w.width())
}

func (w word) float() float64 {
	if w.kind == abi.F32 {
		return float64(math.Float32frombits(uint32(w.bits)))
	}
	return math.Float64frombits(w.bits)
}

func (w word) exact(unsigned bool) *big.Int {
	if unsigned {
		return new(big.Int).SetUint64(w.bits)
	}
	return big.NewInt(w.signed())
}

func floatBits(kind abi.Kind, x float64) uint64 {
	if kind == abi.F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func edges(kind abi.Kind) (words []word) {
	if kind.IsFloat() {
		for _, x := range edgeFloats {
			words = append(words, word{kind, floatBits(kind, x)})
		}
		return words
	}
	for _, n := range edgeInts {
		if w := (word{kind, lowBits(kind, uint64(n))}); !slices.Contains(words, w) {
			words = append(words, w)
		}
	}
	return words
}

type outcome uint8

const (
	returns outcome = iota
	overflows
	undefined
)

// An operation is tried on the edge values of its arguments. The first two
// come from registers, from memory and as constants, in every combination.
type operation struct {
	ir.Value
	args []abi.Kind
	want func(w []word) (uint64, outcome)
	// finish, if set, makes the rest of the method from the value.
	finish func(f *ir.Func, b *ir.Block, v *ir.Value)
}

type source uint8

const (
	fromRegister source = iota
	fromMemory
	fromConstant
	sourceCount
)

func (o *operation) build(sources [2]source, words []word) *ir.Func {
	f := new(ir.Func)
	var params []*abi.Shape
	for _, kind := range o.args {
		params = append(params, kind.Shape())
	}
	result := o.Type
	if result == abi.Void {
		result = abi.I32
	}
	f.Call = x64.Convention.NewCall(params, result.Shape())
	b := f.NewBlock(nil)
	args := make([]*ir.Value, len(o.args))
	for i, kind := range o.args {
		args[i] = b.Append(f.NewValue(ir.Param, kind))
		args[i].Int = int64(i)
	}
	slots := make([]*ir.Value, len(args))
	for i, kind := range o.args {
		slots[i] = f.SlotAddr(f.NewSlot(kind.Shape()), 0)
		b.Append(f.NewValue(ir.Store, abi.Void, slots[i], args[i])).Mem = kind
	}
	for i, kind := range o.args[:min(len(o.args), 2)] {
		switch sources[i] {
		case fromMemory:
			args[i] = b.Append(f.NewValue(ir.Load, kind, slots[i]))
			args[i].Mem = kind
		case fromConstant:
			args[i] = f.Const(kind, int64(words[i].bits))
		}
	}
	v := b.Append(f.NewValue(o.Op, o.Type, args...))
	v.Int, v.Mem, v.Cond = o.Int, o.Mem, o.Cond
	if o.finish != nil {
		o.finish(f, b, v)
	} else {
		b.Append(f.NewValue(ir.Return, abi.Void, v))
	}
	return f
}

// inputs pairs every edge value of the first argument with every one of the second.
func (o *operation) inputs() (all [][]word) {
	seconds := []word{{}}
	if len(o.args) > 1 {
		seconds = edges(o.args[1])
	}
	for _, a := range edges(o.args[0]) {
		for _, b := range seconds {
			words := []word{a, b}
			for i := 2; i < len(o.args); i++ {
				others := edges(o.args[i])
				words = append(words, others[(len(all)+i)%len(others)])
			}
			all = append(all, words)
		}
	}
	return all
}

func (m *machine) try(o operation) {
	m.Helper()
	inputs := o.inputs()
	for n := range sourceCount * sourceCount {
		sources := [2]source{n % sourceCount, n / sourceCount}
		if sources[1] != fromRegister && len(o.args) == 1 || sources == [2]source{fromConstant, fromConstant} {
			continue
		}
		compiled := map[word]*method{}
		for _, words := range inputs {
			var key word
			if i := slices.Index(sources[:], fromConstant); i >= 0 {
				key = words[i]
			}
			if compiled[key] == nil {
				compiled[key] = m.compile(o.build(sources, words))
			}
			m.check(&o, compiled[key], words)
		}
	}
}

func (m *machine) check(o *operation, compiled *method, words []word) {
	want, outcome := o.want(words)
	if outcome == undefined {
		return
	}
	args := make([]uint64, len(words))
	for i, w := range words {
		args[i] = w.bits
	}
	x := m.start(compiled, args...)
	if outcome == overflows {
		m.expectRequest(x, throwing(abi.FailOverflow))
		return
	}
	kind := compiled.call.Results[0].Kind
	got, expected := word{kind, m.result(x)}, word{kind, lowBits(kind, want)}
	if got != expected && (!kind.IsFloat() || !math.IsNaN(got.float()) || !math.IsNaN(expected.float())) {
		m.Fatalf("%v.%v of %#x gives %#x, want %#x\n%v", o.Op, o.Cond, args, got.bits, expected.bits, compiled.listing)
	}
}

func total(op ir.Op, result abi.Kind, want func(a, b word) uint64, args ...abi.Kind) operation {
	return operation{Value: ir.Value{Op: op, Type: result}, args: args, want: func(w []word) (uint64, outcome) { return want(w[0], w[1]), returns }}
}

func TestIntegerOperations(t *testing.T) {
	high := func(unsigned bool) func(a, b word) uint64 {
		return func(a, b word) uint64 {
			product := new(big.Int).Mul(a.exact(unsigned), b.exact(unsigned))
			return product.And(product.Rsh(product, uint(a.width())), new(big.Int).SetUint64(math.MaxUint64)).Uint64()
		}
	}
	binary := map[ir.Op]func(a, b word) uint64{
		ir.Add: func(a, b word) uint64 { return a.bits + b.bits },
		ir.Sub: func(a, b word) uint64 { return a.bits - b.bits },
		ir.Mul: func(a, b word) uint64 { return a.bits * b.bits },
		ir.And: func(a, b word) uint64 { return a.bits & b.bits },
		ir.Or:  func(a, b word) uint64 { return a.bits | b.bits },
		ir.Xor: func(a, b word) uint64 { return a.bits ^ b.bits },

		ir.MulHigh: high(false), ir.MulHighU: high(true),
	}
	shifts := map[ir.Op]func(a word, n int) uint64{
		ir.Shl:        func(a word, n int) uint64 { return a.bits << n },
		ir.Shr:        func(a word, n int) uint64 { return uint64(a.signed() >> n) },
		ir.ShrU:       func(a word, n int) uint64 { return a.bits >> n },
		ir.RotateLeft: func(a word, n int) uint64 { return a.bits<<n | a.bits>>(a.width()-n) },
	}
	unary := map[ir.Op]func(a, _ word) uint64{
		ir.Neg:           func(a, _ word) uint64 { return -a.bits },
		ir.Not:           func(a, _ word) uint64 { return ^a.bits },
		ir.ByteSwap:      func(a, _ word) uint64 { return bits.ReverseBytes64(a.bits) >> (64 - a.width()) },
		ir.PopCount:      func(a, _ word) uint64 { return uint64(bits.OnesCount64(a.bits)) },
		ir.LeadingZeros:  func(a, _ word) uint64 { return uint64(a.width() - bits.Len64(a.bits)) },
		ir.TrailingZeros: func(a, _ word) uint64 { return uint64(min(bits.TrailingZeros64(a.bits), a.width())) },
	}
	m := newMachine(t)
	for _, k := range intKinds {
		for op, want := range binary {
			m.try(total(op, k, want, k, k))
		}
		for op, want := range shifts {
			m.try(total(op, k, func(a, b word) uint64 { return want(a, int(b.bits)%a.width()) }, k, abi.I32))
		}
		for op, want := range unary {
			m.try(total(op, k, want, k))
		}
	}
}

func TestOperationsThatMayNotFit(t *testing.T) {
	m := newMachine(t)
	for _, test := range []struct {
		signed, unsigned ir.Op
		exact            func(z, a, b *big.Int) *big.Int
	}{
		{ir.AddChecked, ir.AddCheckedU, (*big.Int).Add}, {ir.SubChecked, ir.SubCheckedU, (*big.Int).Sub},
		{ir.MulChecked, ir.MulCheckedU, (*big.Int).Mul}, {ir.Div, ir.DivU, (*big.Int).Quo}, {ir.Rem, ir.RemU, (*big.Int).Rem},
	} {
		for _, op := range []ir.Op{test.signed, test.unsigned} {
			unsigned := op == test.unsigned
			want := func(w []word) (uint64, outcome) {
				a, b := w[0], w[1]
				if op.Is(ir.Guarded) && (b.bits == 0 || !unsigned && b.signed() == -1 && a.bits == 1<<(a.width()-1)) {
					return 0, undefined
				}
				z := test.exact(new(big.Int), a.exact(unsigned), b.exact(unsigned))
				wrapped := word{a.kind, lowBits(a.kind, uint64(z.Int64()))}
				if wrapped.exact(unsigned).Cmp(z) != 0 {
					return 0, overflows
				}
				return wrapped.bits, returns
			}
			for _, k := range intKinds {
				m.try(operation{Value: ir.Value{Op: op, Type: k}, args: []abi.Kind{k, k}, want: want})
			}
		}
	}
}

func TestFloatOperations(t *testing.T) {
	m := newMachine(t)
	for _, k := range floatKinds {
		try := func(v ir.Value, want func(a, b, c float64) float64) {
			v.Type = k
			m.try(operation{Value: v, args: slices.Repeat([]abi.Kind{k}, int(ir.Ops[v.Op].Args)), want: func(w []word) (uint64, outcome) {
				return floatBits(k, want(w[0].float(), w[1].float(), w[len(w)-1].float())), returns
			}})
		}
		try(ir.Value{Op: ir.Add}, func(a, b, _ float64) float64 { return a + b })
		try(ir.Value{Op: ir.Sub}, func(a, b, _ float64) float64 { return a - b })
		try(ir.Value{Op: ir.Mul}, func(a, b, _ float64) float64 { return a * b })
		try(ir.Value{Op: ir.Div}, func(a, b, _ float64) float64 { return a / b })
		try(ir.Value{Op: ir.Neg}, func(a, _, _ float64) float64 { return -a })
		try(ir.Value{Op: ir.Abs}, func(a, _, _ float64) float64 { return math.Abs(a) })
		try(ir.Value{Op: ir.Sqrt}, func(a, _, _ float64) float64 { return math.Sqrt(a) })
		try(ir.Value{Op: ir.MulAdd}, math.FMA)
		for mode, round := range map[ir.Rounding]func(float64) float64{
			ir.ToEven: math.RoundToEven, ir.Down: math.Floor, ir.Up: math.Ceil, ir.TowardZero: math.Trunc,
		} {
			try(ir.Value{Op: ir.Round, Int: int64(mode)}, func(a, _, _ float64) float64 { return round(a) })
		}
	}
}

func saturated(x float64, to abi.Kind, unsigned bool) uint64 {
	switch width := 8 * int(to.Size()); {
	case math.IsNaN(x) || unsigned && x < 0:
		return 0
	case unsigned && x >= math.Ldexp(1, width):
		return math.MaxUint64
	case unsigned:
		return uint64(x)
	case x >= math.Ldexp(1, width-1):
		return 1<<(width-1) - 1
	case x <= -math.Ldexp(1, width-1):
		return 1 << (width - 1)
	}
	return uint64(int64(x))
}

func rounded(n *big.Int, to abi.Kind) uint64 {
	exact := new(big.Float).SetInt(n)
	if to == abi.F32 {
		x, _ := exact.Float32()
		return uint64(math.Float32bits(x))
	}
	x, _ := exact.Float64()
	return math.Float64bits(x)
}

func TestConversions(t *testing.T) {
	m := newMachine(t)
	same := func(a, _ word) uint64 { return a.bits }
	for i, f := range floatKinds {
		for _, n := range intKinds {
			m.try(total(ir.FloatToInt, n, func(a, _ word) uint64 { return saturated(a.float(), n, false) }, f))
			m.try(total(ir.FloatToUint, n, func(a, _ word) uint64 { return saturated(a.float(), n, true) }, f))
			m.try(total(ir.IntToFloat, f, func(a, _ word) uint64 { return rounded(a.exact(false), f) }, n))
			m.try(total(ir.UintToFloat, f, func(a, _ word) uint64 { return rounded(a.exact(true), f) }, n))
		}
		m.try(total(ir.FloatToFloat, f, func(a, _ word) uint64 { return floatBits(f, a.float()) }, floatKinds[1-i]))
		m.try(total(ir.Bitcast, f, same, intKinds[i]))
		m.try(total(ir.Bitcast, intKinds[i], same, f))
	}
	m.try(total(ir.Extend, abi.I64, func(a, _ word) uint64 { return uint64(a.signed()) }, abi.I32))
	m.try(total(ir.ExtendU, abi.I64, same, abi.I32))
	m.try(total(ir.Truncate, abi.I32, same, abi.I64))
	m.try(total(ir.Cast, abi.ByRef, same, abi.I64))
	for _, small := range smallKinds {
		narrow := total(ir.Narrow, abi.I32, func(a, _ word) uint64 { return widened(small, a.bits) }, abi.I32)
		narrow.Mem = small
		m.try(narrow)
	}
}

var smallKinds = []abi.Kind{abi.I8, abi.U8, abi.I16, abi.U16}

// widened is the value in a register of bits that are in memory as kind.
func widened(kind abi.Kind, bits uint64) uint64 {
	if kind == abi.I8 || kind == abi.I16 {
		bits = uint64(word{kind, bits}.signed())
		return lowBits(abi.I32, bits)
	}
	return lowBits(kind, bits)
}

func holds(cond ir.Cond, a, b word) bool {
	if !a.kind.IsFloat() {
		unsigned := cond&ir.Unsigned != 0
		return cond&(ir.Less<<(a.exact(unsigned).Cmp(b.exact(unsigned))+1)) != 0
	}
	switch x, y := a.float(), b.float(); {
	case x < y:
		return cond&ir.Less != 0
	case x == y:
		return cond&ir.Equal != 0
	case x > y:
		return cond&ir.Greater != 0
	}
	return cond&ir.Unordered != 0
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func TestComparisons(t *testing.T) {
	returnOne := func(f *ir.Func, b *ir.Block, _ *ir.Value) {
		b.Append(f.NewValue(ir.Return, abi.Void, f.Const(abi.I32, 1)))
	}
	// Either successor may be the one that follows.
	branches := func(f *ir.Func, b *ir.Block, v *ir.Value) {
		succs := []*ir.Block{f.NewBlock(nil), f.NewBlock(nil)}
		if v.Cond&ir.Less != 0 {
			slices.Reverse(succs)
		}
		for i, succ := range succs {
			b.Link(succ)
			succ.Append(f.NewValue(ir.Return, abi.Void, f.Const(abi.I32, int64(1-i))))
		}
	}
	for _, k := range []abi.Kind{abi.I32, abi.I64, abi.F32, abi.F64} {
		t.Run(fmt.Sprint(k), func(t *testing.T) {
			m := newMachine(t)
			for cond := range ir.Cond(16) {
				decide := func(w []word) (uint64, outcome) { return truth(holds(cond, w[0], w[1])), returns }
				m.try(operation{Value: ir.Value{Op: ir.Compare, Type: abi.I32, Cond: cond}, args: []abi.Kind{k, k}, want: decide})
				m.try(operation{ir.Value{Op: ir.Branch, Cond: cond}, []abi.Kind{k, k}, decide, branches})
				m.try(operation{ir.Value{Op: ir.Check, Cond: cond, Int: int64(abi.FailOverflow)}, []abi.Kind{k, k},
					func(w []word) (uint64, outcome) { return 1, outcome(truth(!holds(cond, w[0], w[1]))) }, returnOne})
				if !k.IsFloat() {
					result := []abi.Kind{abi.I32, abi.I64, abi.F64}[cond%3]
					m.try(operation{Value: ir.Value{Op: ir.Select, Type: result, Cond: cond}, args: []abi.Kind{k, k, result, result},
						want: func(w []word) (uint64, outcome) { return w[3-truth(holds(cond, w[0], w[1]))].bits, returns }})
				}
			}
		})
	}
}
