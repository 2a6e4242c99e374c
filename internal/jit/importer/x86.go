package importer

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// The files named x86*.go import vectors and hardware intrinsics as ir.Machine
// values. They are the only part of the importer that knows the target.

// A lane is the type of a vector's elements.
type lane struct {
	kind   abi.Kind // in memory
	signed bool     // for an integer
}

var lanesByElement = map[metadata.ElementType]lane{
	metadata.ElemI1: {abi.I8, true}, metadata.ElemU1: {abi.U8, false},
	metadata.ElemI2: {abi.I16, true}, metadata.ElemU2: {abi.U16, false},
	metadata.ElemI4: {abi.I32, true}, metadata.ElemU4: {abi.I32, false},
	metadata.ElemI8: {abi.I64, true}, metadata.ElemU8: {abi.I64, false},
	metadata.ElemI: {abi.I64, true}, metadata.ElemU: {abi.I64, false},
	metadata.ElemR4: {kind: abi.F32}, metadata.ElemR8: {kind: abi.F64},
}

// laneOf returns t as a lane, whose kind is Void if vectors cannot hold a t.
func laneOf(t *types.Type) lane {
	if t.IsEnum() {
		return lane{}
	}
	return lanesByElement[t.Element()]
}

func (l lane) size() int32    { return l.kind.Size() }
func (l lane) width() int64   { return 8 * int64(l.size()) }
func (l lane) isFloat() bool  { return l.kind.IsFloat() }
func (l lane) signBit() int64 { return math.MinInt64 >> (64 - l.width()) }

// bits is the unsigned integer lane of l's size.
func (l lane) bits() lane {
	return lane{kind: ir.IntegerOfSize(l.size())}
}

// suffix is how mnemonics name l.
func (l lane) suffix() string {
	switch l.kind {
	case abi.F32:
		return "ps"
	case abi.F64:
		return "pd"
	}
	return [...]string{1: "b", 2: "w", 4: "d", 8: "q"}[l.size()]
}

// bySign picks the part of a mnemonic that suits l.
func (l lane) bySign(signed, unsigned string) string {
	if l.signed {
		return signed
	}
	return unsigned
}

// vectorKindOf returns the kind of the one register that holds a t, or Void.
func vectorKindOf(t *types.Type) abi.Kind {
	if t.Kind != types.Struct || t.Shape() == nil {
		return abi.Void
	}
	if parts := t.Shape().Parts; len(parts) == 1 && parts[0].Kind.IsVector() {
		return parts[0].Kind
	}
	return abi.Void
}

// A vector emits operations on vectors of one kind and lane.
type vector struct {
	*Importer
	kind abi.Kind
	lane lane
}

func (x vector) count() int                 { return int(x.kind.Size() / x.lane.size()) }
func (x vector) as(l lane) vector           { return vector{x.Importer, x.kind, l} }
func (x vector) half() vector               { return vector{x.Importer, abi.V128, x.lane} }
func (x vector) zero() *ir.Value            { return x.f.Const(x.kind, 0) }
func (x vector) imm(n int) *ir.Value        { return x.int32(int64(n)) }
func (x vector) repeated(n int64) *ir.Value { return x.constant(func(int) int64 { return n }) }

// named emits the instruction that has a name, for a result of type t.
func (im *Importer) named(t ir.Type, name string, args ...*ir.Value) *ir.Value {
	op, ok := asm.Find(name)
	if !ok {
		panic("importer: no instruction " + name)
	}
	return im.machine(t, op, 0, args...)
}

func (im *Importer) machine(t ir.Type, op asm.Op, result int, args ...*ir.Value) *ir.Value {
	v := im.newValue(ir.Machine, t, args...)
	v.Int = op.Encode(result)
	return im.emit(v)
}

func (x vector) op(name string, args ...*ir.Value) *ir.Value {
	return x.named(x.kind, name, args...)
}

// lanewise emits the form of an operation for x's lane: vpaddw or vaddps for "add".
func (x vector) lanewise(operation string, args ...*ir.Value) *ir.Value {
	if x.lane.isFloat() {
		return x.op("v"+operation+x.lane.suffix(), args...)
	}
	return x.op("vp"+operation+x.lane.suffix(), args...)
}

// bitwise keeps floats among the instructions for floats, which pass values on sooner.
func (x vector) bitwise(operation string, a, b *ir.Value) *ir.Value {
	if x.lane.isFloat() {
		return x.op("v"+operation+"ps", a, b)
	}
	return x.op("vp"+operation, a, b)
}

// constant returns the vector whose lanes have the given bits.
func (x vector) constant(bitsOf func(i int) int64) *ir.Value {
	var words [4]int64
	for i := range x.count() {
		at := int64(i) * x.lane.width()
		words[at/64] |= int64(uint64(bitsOf(i))<<(64-x.lane.width())>>(64-x.lane.width())) << (at % 64)
	}
	if words == [4]int64{} {
		return x.zero()
	}
	v := x.newValue(ir.Vector, x.kind)
	for _, word := range words[:x.kind.Size()/8] {
		v.Args = append(v.Args, x.int64(word))
	}
	return x.emit(v)
}

// constantLane returns a lane of v, an ir.Vector or zero, without its sign.
func (x vector) constantLane(v *ir.Value, i int) uint64 {
	if v.Op == ir.Const {
		return 0
	}
	at := int64(i) * x.lane.width()
	return uint64(v.Args[at/64].Int>>(at%64)) << (64 - x.lane.width()) >> (64 - x.lane.width())
}

// view takes v's register as another type. What that adds is undefined.
func (im *Importer) view(t ir.Type, v *ir.Value) *ir.Value {
	if v.Type == t {
		return v
	}
	return im.named(t, "vmovaps.view", v)
}

// halfOf returns the lower or upper 128 bits of v.
func (im *Importer) halfOf(v *ir.Value, upper bool) *ir.Value {
	if upper {
		return im.named(abi.V128, "vextracti128", v, im.int32(1))
	}
	return im.view(abi.V128, v)
}

func (im *Importer) withHalf(v *ir.Value, index int, half *ir.Value) *ir.Value {
	return im.named(abi.V256, "vinserti128", v, half, im.int32(int64(index)))
}

func (im *Importer) joinHalves(lower, upper *ir.Value) *ir.Value {
	return im.withHalf(im.view(abi.V256, lower), 1, upper)
}

// inLowLane returns a V128 that starts with the scalar v. The rest is zero if v is an integer.
func (im *Importer) inLowLane(v *ir.Value) *ir.Value {
	switch {
	case v.Type.IsFloat():
		return im.view(abi.V128, v)
	case v.Type == abi.I32:
		return im.named(abi.V128, "vmovd", v)
	}
	return im.named(abi.V128, "vmovq", v)
}

func (x vector) broadcast(v *ir.Value) *ir.Value {
	if v.Op == ir.Const {
		return x.repeated(v.Int)
	}
	return x.op("vpbroadcast"+x.lane.bits().suffix(), x.inLowLane(v))
}

func (x vector) element(v *ir.Value, i int) *ir.Value {
	if perHalf := x.half().count(); x.kind == abi.V256 {
		return x.half().element(x.halfOf(v, i >= perHalf), i%perHalf)
	}
	kind := x.lane.kind.Widened()
	switch {
	case x.lane.isFloat() && i == 0:
		return x.view(kind, v)
	case x.lane.isFloat():
		return x.view(kind, x.lanewise("shuf", v, v, x.imm(i)))
	case i == 0 && !x.lane.kind.IsSmall():
		return x.named(kind, "vmov"+x.lane.suffix()+".to", v)
	}
	return x.narrow(x.named(kind, "vpextr"+x.lane.suffix(), v, x.imm(i)), x.lane.kind)
}

func (x vector) withElement(v *ir.Value, i int, element *ir.Value) *ir.Value {
	if perHalf := x.half().count(); x.kind == abi.V256 {
		return x.withHalf(v, i/perHalf, x.half().withElement(x.halfOf(v, i >= perHalf), i%perHalf, element))
	}
	switch {
	case x.lane.kind == abi.F32:
		return x.op("vinsertps", v, element, x.imm(i<<4))
	case x.lane.kind == abi.F64 && i == 0:
		return x.op("vmovsd.low", v, element)
	case x.lane.kind == abi.F64:
		return x.op("vmovlhps", v, element)
	}
	return x.op("vpinsr"+x.lane.suffix(), v, element, x.imm(i))
}

// build returns the vector that starts with the given elements and is zero after them.
func (x vector) build(elements []*ir.Value) *ir.Value {
	if perHalf := x.half().count(); x.kind == abi.V256 && !allConstant(elements) {
		if len(elements) <= perHalf {
			return x.op("vmovaps.widen", x.half().build(elements))
		}
		return x.joinHalves(x.half().build(elements[:perHalf]), x.half().build(elements[perHalf:]))
	}
	v := x.constant(func(i int) int64 {
		if i < len(elements) && elements[i].Op == ir.Const {
			return elements[i].Int
		}
		return 0
	})
	for i, element := range elements {
		if element.Op != ir.Const {
			v = x.withElement(v, i, element)
		}
	}
	return v
}

func allConstant(values []*ir.Value) bool {
	for _, v := range values {
		if v.Op != ir.Const {
			return false
		}
	}
	return true
}

// An expansion computes a method's result from the values of its arguments, a
// struct's parts in its place. Having emitted nothing, it may give nil to decline.
type expansion func(x vector, m *types.Method, args []*ir.Value) *ir.Value

// expand applies an expansion to the arguments on the stack.
func (x vector) expand(m *types.Method, compute expansion) bool {
	sig := m.Sig()
	operands := x.top(len(sig.Params))
	args, n := x.valueLists.take(len(sig.Call().Args)), 0
	for i, t := range sig.Params {
		n += x.flatten(args[n:], operands[i], t)
	}
	result := compute(x, m, args[:n])
	if result == nil {
		return false
	}
	x.popMany(len(operands))
	if sig.Result != x.loader.Known.Void {
		x.push(x.assemble(x.valueLists.clone([]*ir.Value{result}), sig.Result))
	}
	return true
}

// done is the result of an expansion that has none.
func (x vector) done() *ir.Value { return x.imm(0) }
