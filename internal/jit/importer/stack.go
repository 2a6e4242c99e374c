package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/intrinsic"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// An operand is an entry of the evaluation stack.
type operand struct {
	// v is a scalar's value, or the address of a struct that has no Parts.
	v     *ir.Value
	parts []*ir.Value
	typ   *types.Type // of a struct; nil for a scalar
	class *types.Type // what a cast has shown an object to be, or nil
	// kind is a scalar's type as IL sees it. It can differ from v's: the address
	// of a local is a ByRef to IL, but nothing that the collector traces.
	kind abi.Kind
	// borrowed marks a struct that still lies where it was loaded from. It is
	// copied only if something may be written while it is on the stack.
	borrowed bool
	// inSlot marks any value that waits in the slot at v for a call to return.
	inSlot bool
}

func scalar(v *ir.Value) operand { return operand{v: v, kind: v.Type} }

func (o operand) isStruct() bool { return o.typ != nil }

var kindNames = [abi.KindCount]string{
	abi.I32: "int32", abi.I64: "int64 or native int", abi.F32: "float32", abi.F64: "float64",
	abi.Ref: "an object", abi.ByRef: "a managed pointer",
}

func (o operand) String() string {
	if o.isStruct() {
		return o.typ.String()
	}
	return kindNames[o.kind]
}

func (im *emitter) push(o operand)          { im.stack = append(im.stack, o) }
func (im *emitter) pushValue(v *ir.Value)   { im.push(scalar(v)) }
func (im *emitter) pushAddress(v *ir.Value) { im.push(operand{v: v, kind: abi.ByRef}) }

func (im *emitter) pushBool(b bool) {
	var bit int64
	if b {
		bit = 1
	}
	im.pushValue(im.int32(bit))
}

// top returns the topmost n operands, deepest first, and leaves them there.
func (im *emitter) top(n int) []operand {
	if n > len(im.stack) {
		im.fail("the stack has %d values where %d are needed", len(im.stack), n)
	}
	return im.stack[len(im.stack)-n:]
}

// popMany pops n operands. The result is good until the next push.
func (im *emitter) popMany(n int) []operand {
	popped := im.top(n)
	im.stack = im.stack[:len(im.stack)-n]
	return popped
}

func (im *emitter) pop() operand { return im.popMany(1)[0] }

// popAs pops a scalar, converted as for storing it as the given kind.
func (im *emitter) popAs(kind abi.Kind) *ir.Value { return im.convert(im.pop(), kind) }

// popIndex pops an int32 or a native int, as it is.
func (im *emitter) popIndex() *ir.Value {
	o := im.pop()
	if o.kind != abi.I32 && o.kind != abi.I64 {
		im.fail("found %v where an integer is needed", o)
	}
	return o.v
}

// popSize pops an unsigned number of bytes, as an I64.
func (im *emitter) popSize() *ir.Value { return im.widen(im.popIndex(), true) }

// popPointer pops an address of any sort.
func (im *emitter) popPointer() *ir.Value { return im.pointer(im.pop()) }

func (im *emitter) pointer(o operand) *ir.Value {
	if wordRank[o.kind] == 0 {
		im.fail("found %v where an address is needed", o)
	}
	return im.widen(o.v, false)
}

// popObject pops what an instruction is about to treat as an object.
func (im *emitter) popObject() *ir.Value {
	o := im.pop()
	if wordRank[o.kind] < wordRank[abi.I64] {
		im.fail("found %v where an object is needed", o)
	}
	return im.convert(o, abi.Ref)
}

// widen extends an I32 to I64, and leaves any other value alone.
func (im *emitter) widen(v *ir.Value, unsigned bool) *ir.Value {
	switch {
	case v.Type != abi.I32:
		return v
	case unsigned:
		return im.unary(ir.ExtendU, abi.I64, v)
	}
	return im.unary(ir.Extend, abi.I64, v)
}

// convert makes the conversions that IL leaves implicit. A small kind is
// treated as I32: the store truncates, or else narrow does.
func (im *emitter) convert(o operand, kind abi.Kind) *ir.Value {
	if len(o.parts) == 1 {
		o = scalar(o.parts[0])
	}
	v, want := o.v, kind.Widened()
	switch {
	case o.isStruct():
	case v.Type == want:
		return v
	case v.Type.IsFloat() && want.IsFloat():
		return im.unary(ir.FloatToFloat, want, v)
	case wordRank[v.Type] != 0 && wordRank[want] != 0:
		return im.convertWord(v, want)
	}
	im.fail("found %v where %s is needed", o, kindNames[want])
	return nil
}

func (im *emitter) convertWord(v *ir.Value, want abi.Kind) *ir.Value {
	if v.IsConst(0) {
		return im.f.Const(want, 0)
	}
	if want == abi.I32 {
		return im.unary(ir.Truncate, want, im.convertWord(v, abi.I64))
	}
	v = im.widen(v, false)
	// An object will do as an address, and what floats is never in the heap.
	if v.Type == want || want == abi.ByRef && (v.Type == abi.Ref || v.Op.Is(ir.Floats)) {
		return v
	}
	return im.unary(ir.Cast, want, v)
}

// narrow cuts an I32 down to a small kind.
func (im *emitter) narrow(v *ir.Value, kind abi.Kind) *ir.Value {
	if !kind.IsSmall() || v.Op == ir.Compare || v.Op == ir.Load && v.Mem == kind {
		return v
	}
	n := im.newValue(ir.Narrow, abi.I32, v)
	n.Mem = kind
	return im.emit(n)
}

// coerce converts o to a value of type t.
func (im *emitter) coerce(o operand, t *types.Type) operand {
	if kind := t.Scalar(); kind != abi.Void {
		return operand{v: im.narrow(im.convert(o, kind), kind), kind: kind.Widened()}
	}
	if o.typ == t {
		return o
	}
	shape := im.shapeOf(t)
	switch {
	case o.isStruct() && o.typ.Shape().Size == shape.Size:
		return im.reinterpret(o, o.typ, t)
	case !o.isStruct() && len(shape.Parts) == 1 && !shape.Parts[0].Kind.InVectorRegister() && shape.Size == o.kind.Size():
		parts := im.valueLists.take(1)
		parts[0] = im.convert(o, shape.Parts[0].Kind)
		return operand{typ: t, parts: parts}
	}
	im.fail("found %v where %v is needed", o, t)
	return operand{}
}

// reinterpret views the bytes of o, of type from, as a value of type to.
func (im *emitter) reinterpret(o operand, from, to *types.Type) operand {
	if kind := intrinsic.VectorType(from); kind != abi.Void && kind == intrinsic.VectorType(to) {
		return operand{typ: to, parts: o.parts}
	}
	home := im.temporary(from, "reinterpreted value")
	if shape := from.Shape(); !shape.InMemory() && dropsPadding(shape) {
		im.clear(home, shape)
	}
	im.store(home, from, o)
	return im.load(home, to)
}

// flatten writes the locations that o travels in, as a t, and returns how many they are.
func (im *emitter) flatten(to []*ir.Value, o operand, t *types.Type) int {
	if o = im.coerce(o, t); o.v == nil {
		return copy(to, o.parts)
	}
	to[0] = o.v
	return 1
}

// assemble is the inverse of flatten. It keeps values.
func (im *emitter) assemble(values []*ir.Value, t *types.Type) operand {
	if kind := t.Scalar(); kind != abi.Void {
		return operand{v: im.retyped(values[0], kind), kind: kind.Widened()}
	}
	if shape := im.shapeOf(t); !shape.InMemory() {
		return operand{typ: t, parts: values[:len(shape.Parts)]}
	}
	im.borrows = true
	return operand{v: values[0], typ: t, borrowed: true}
}

// ownStack copies every borrowed struct on the stack.
func (im *emitter) ownStack() {
	if !im.borrows {
		return
	}
	im.borrows = false
	for i := range im.stack {
		im.stack[i] = im.own(im.stack[i])
	}
}

func (im *emitter) own(o operand) operand {
	if !o.borrowed {
		return o
	}
	return im.copyAside(o, 0)
}

// copyAside copies a struct that is in memory to a slot of its own.
func (im *emitter) copyAside(o operand, flags ir.Flags) operand {
	home := im.temporary(o.typ, "value on the stack")
	move := im.newValue(ir.Move, abi.Void, home.base, o.v)
	move.Aux, move.Flags = o.typ.Shape(), flags|im.aligned(im.homeOf(o))
	im.block.Append(move)
	return operand{v: home.base, typ: o.typ}
}

// homeOf returns memory that holds the struct o, to be read from.
func (im *emitter) homeOf(o operand) address {
	if o.v != nil {
		return address{base: o.v, nonNull: true, align: o.typ.Shape().Align}.alignedTo(im.alignments[o.v])
	}
	home := im.temporary(o.typ, "spilled value")
	im.store(home, o.typ, o)
	return home
}
