// Package lower turns the IR's portable operations on vectors, and the few on
// scalars that take several vector instructions, into ir.Machine values for x86-64-v3.
package lower

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
)

// Func lowers all of f, and reports whether there was anything to do. What it replaces stays as an Alias.
func Func(f *ir.Func) (changed bool) {
	if !f.NeedsLowering {
		return false
	}
	at := &ir.Appender{Func: f}
	var taken []*ir.Value
	for _, b := range f.Blocks {
		taken = append(taken[:0], b.Values...)
		at.Block, b.Values = b, b.Values[:0]
		for _, v := range taken {
			if rule := rules[v.Op]; rule != nil {
				for i, a := range v.Args {
					v.Args[i] = a.Resolved()
				}
				at.Pos, changed = v.Pos, true
				result := rule(vector{ir.Builder{Func: f, Emitter: at}.Lanes(typeOf(v), v.Mem)}, v)
				if v.Type == abi.Void {
					continue
				}
				v.Replace(result)
			}
			b.Append(v)
		}
	}
	f.NeedsLowering = false
	return changed
}

// typeOf returns the type of the vectors that v works on: of its result, if that is one.
func typeOf(v *ir.Value) ir.Type {
	if v.Type.IsVector() {
		return v.Type
	}
	return v.Args[len(v.Args)-1].Type
}

// A rule emits the instructions for v, and returns its result.
type rule func(x vector, v *ir.Value) *ir.Value

var rules = [ir.OpCount]rule{
	ir.VecAdd: named("add"), ir.VecSub: named("sub"), ir.VecDiv: named("div"), ir.VecSqrt: named("sqrt"), ir.VecMulAdd: named("fmadd213"),
	ir.VecAddSat: named("adds"), ir.VecAddSatU: named("addus"), ir.VecSubSat: named("subs"), ir.VecSubSatU: named("subus"),
	ir.VecAverageU: named("avg"),
	ir.VecMul:      binary(vector.multiply), ir.VecMulHigh: vector.multiplyHigh, ir.VecMulHighU: vector.multiplyHigh,
	ir.VecNeg: unary(vector.negate), ir.VecAbs: unary(vector.abs), ir.VecRound: vector.round,
	ir.VecAnd: binary(vector.and), ir.VecOr: binary(vector.or), ir.VecXor: binary(vector.xor), ir.VecAndNot: binary(vector.andNot),
	ir.VecShl: vector.shift, ir.VecShr: vector.shift, ir.VecShrU: vector.shift,
	ir.VecMin: vector.extreme, ir.VecMax: vector.extreme, ir.VecMinU: vector.extreme, ir.VecMaxU: vector.extreme,
	ir.VecMinimum: func(x vector, v *ir.Value) *ir.Value { return x.ieeeExtreme("min", v.Args[0], v.Args[1]) },
	ir.VecMaximum: func(x vector, v *ir.Value) *ir.Value { return x.ieeeExtreme("max", v.Args[0], v.Args[1]) },
	ir.Minimum:    scalarExtreme("min"), ir.Maximum: scalarExtreme("max"),

	ir.VecCompare: func(x vector, v *ir.Value) *ir.Value { return x.compare(v.Cond, v.Args[0], v.Args[1]) },
	ir.VecSelect:  func(x vector, v *ir.Value) *ir.Value { return x.blend(v.Args[0], v.Args[1], v.Args[2]) },
	ir.VecSigns:   unary(vector.signs), ir.VecSame: binary(vector.same), ir.VecSum: unary(vector.sum),
	ir.VecMulAddPairs: instruction("vpmaddwd"), ir.VecSumDistances: instruction("vpsadbw"),

	ir.VecBroadcast: unary(vector.broadcast), ir.VecView: unary(vector.viewOf), ir.VecJoin: binary(vector.join),
	ir.VecUpperHalf: unary(vector.upperHalf), ir.VecShuffle: binary(vector.shuffle), ir.VecCompose: vector.compose,
	ir.VecElement: func(x vector, v *ir.Value) *ir.Value { return x.element(v.Args[0], int(v.Int)) },
	ir.VecWithElement: func(x vector, v *ir.Value) *ir.Value {
		return x.withElement(v.Args[0], int(v.Int), v.Args[1])
	},

	ir.VecExtend: vector.extend, ir.VecExtendU: vector.extend, ir.VecTruncate: vector.truncate, ir.VecNarrow: binary(vector.narrow),
	ir.VecToFloat: unary(vector.toFloat), ir.VecToInt: unary(vector.toInt), ir.VecToIntUnchecked: unary(vector.toIntUnchecked),
	ir.VecFloatToFloat: unary(vector.floatToFloat), ir.VecSaturate: vector.saturate, ir.VecSaturateU: vector.saturate,

	ir.VecStoreIf: func(x vector, v *ir.Value) *ir.Value {
		return Access(x.Builder, abi.Void, "vpmaskmov"+Suffix(x.Bits().Lane)+".to", v.Int, v.Args...)
	},
}

func named(operation string) rule {
	return func(x vector, v *ir.Value) *ir.Value { return x.lanewise(operation, v.Args...) }
}

func instruction(name string) rule {
	return func(x vector, v *ir.Value) *ir.Value { return x.op(name, v.Args...) }
}

func unary(lower func(x vector, a *ir.Value) *ir.Value) rule {
	return func(x vector, v *ir.Value) *ir.Value { return lower(x, v.Args[0]) }
}

func binary(lower func(x vector, a, b *ir.Value) *ir.Value) rule {
	return func(x vector, v *ir.Value) *ir.Value { return lower(x, v.Args[0], v.Args[1]) }
}

func find(name string) asm.Op {
	op, ok := asm.Find(name)
	if !ok {
		panic("lower: no instruction " + name)
	}
	return op
}

// Named emits the instruction that has a name, for a result of type t.
func Named(b ir.Builder, t ir.Type, name string, args ...*ir.Value) *ir.Value {
	return b.OpWith(ir.Machine, t, find(name).Encode(0), args...)
}

// Access is Named for an instruction that touches memory at its first argument plus offset.
func Access(b ir.Builder, t ir.Type, name string, offset int64, args ...*ir.Value) *ir.Value {
	return b.OpWith(ir.Access, t, find(name).EncodeAccess(int32(offset)), args...)
}

// Hint is Access for an instruction that only says what memory will be needed.
func Hint(b ir.Builder, name string, args ...*ir.Value) *ir.Value {
	return b.OpWith(ir.Hint, abi.Void, find(name).EncodeAccess(0), args...)
}

// isNamed reports whether v is the result of the instruction that has a name.
func isNamed(v *ir.Value, name string) bool {
	return v.Op == ir.Machine && v.Int == find(name).Encode(0)
}

// Suffix is how mnemonics name a lane.
func Suffix(lane abi.Kind) string {
	switch lane {
	case abi.F32:
		return "ps"
	case abi.F64:
		return "pd"
	}
	return [...]string{1: "b", 2: "w", 4: "d", 8: "q"}[lane.Size()]
}

// A vector emits instructions for vectors of one type and lane.
type vector struct{ ir.Lanes }

func (x vector) as(lane abi.Kind) vector { return vector{x.As(lane)} }
func (x vector) half() vector            { return vector{x.Half()} }
func (x vector) imm(n int) *ir.Value     { return x.Int32(int64(n)) }

func (x vector) op(name string, args ...*ir.Value) *ir.Value {
	return Named(x.Builder, x.Type, name, args...)
}

// lanewise emits the form of an operation for x's lane: vpaddw or vaddps for "add".
func (x vector) lanewise(operation string, args ...*ir.Value) *ir.Value {
	if x.Lane.IsFloat() {
		return x.op("v"+operation+Suffix(x.Lane), args...)
	}
	return x.op("vp"+operation+Suffix(x.Lane), args...)
}
