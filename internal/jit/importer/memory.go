package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// An address is a place in memory, and what is known of it.
type address struct {
	base    *ir.Value
	offset  int64
	flags   ir.Flags // for each access
	nonNull bool
	// noBarrier is set where the collector needs no word of a store: in a
	// thread's own memory, and in an object that is still young.
	noBarrier bool
	// align, if not 0, is all that base is known to be a multiple of. Only a device minds.
	align int32
}

func (a address) plus(offset int32) address {
	a.offset += int64(offset)
	return a
}

// at returns the place that the current instruction accesses through base.
func (im *emitter) at(base *ir.Value) address {
	a := address{base: base}
	if im.prefix.volatile {
		a.flags = ir.Volatile
	}
	if im.opts.Device {
		a = a.alignedTo(im.alignments[base]).alignedTo(int32(im.prefix.unaligned))
	}
	return a
}

func (im *emitter) slotAddress(s *ir.Slot) address { return address{base: im.f.SlotAddr(s, 0)} }

func (im *emitter) temporary(t *types.Type, note string) address {
	s := im.f.NewSlot(im.shapeOf(t))
	s.Declared, s.Note = t, note
	return im.slotAddress(s)
}

// save keeps v in a new slot.
func (im *emitter) save(v *ir.Value, note string) *ir.Slot {
	s := im.f.NewSlot(v.Type.Shape())
	s.Note = note
	im.storeScalar(im.slotAddress(s), v.Type, v)
	return s
}

func (im *emitter) restore(s *ir.Slot) *ir.Value {
	return im.loadScalar(im.slotAddress(s), s.Shape.Parts[0].Kind)
}

// access makes a memory operation on a, which checks for null if that is needed.
func (im *emitter) access(op ir.Op, t ir.Type, a address, kind abi.Kind, operands ...*ir.Value) *ir.Value {
	v := im.newValue(op, t, a.base)
	v.Args = append(v.Args, operands...)
	v.Mem, v.Int, v.Flags = kind, a.offset, a.flags|im.aligned(a)
	switch {
	case a.nonNull || knownNonNull(a.base):
	case a.offset+int64(kind.Size()) <= abi.NullPageBytes:
		v.Flags |= ir.Faults
	default:
		im.nullCheck(a.base)
	}
	return im.emit(v)
}

func (im *emitter) loadScalar(a address, kind abi.Kind) *ir.Value {
	return im.access(ir.Load, kind.Widened(), a, kind)
}

// loadConstant reads what never changes in an object or a method table.
func (im *emitter) loadConstant(base *ir.Value, offset int32, kind abi.Kind, flags ir.Flags) *ir.Value {
	return im.loadScalar(address{base: base, offset: int64(offset), flags: ir.Invariant | flags}, kind)
}

func (im *emitter) tableOf(object *ir.Value) *ir.Value {
	return im.loadConstant(object, 0, abi.I64, ir.NonNull)
}

func (im *emitter) lengthOf(object *ir.Value) *ir.Value {
	return im.loadConstant(object, abi.LengthOffset, abi.I32, ir.NonNegative)
}

func (im *emitter) storeScalar(a address, kind abi.Kind, v *ir.Value) {
	im.access(ir.Store, abi.Void, a, kind, v)
	if kind == abi.Ref && (!v.Op.Is(ir.Floats) || v.Op == ir.Symbol && im.collectible) {
		im.barrier(a)
	}
}

func (a address) needsBarrier() bool { return !a.noBarrier && a.base.Op != ir.SlotAddr }

func (im *emitter) barrier(a address) {
	if a.needsBarrier() {
		v := im.newValue(ir.Barrier, abi.Void, a.base)
		v.Int = a.offset
		if im.collectible {
			v.Flags |= ir.Volatile
		}
		im.emit(v)
	}
}

// addressValue returns a as one value, having checked its base for null.
func (im *emitter) addressValue(a address) *ir.Value {
	if !a.nonNull {
		im.nullCheck(a.base)
	}
	switch {
	case a.offset == 0:
		return im.noteAlignment(a.base, a)
	case a.base.Op == ir.SlotAddr:
		return im.f.SlotAddr(a.base.Slot(), a.base.Int+a.offset)
	}
	return im.noteAlignment(im.displace(ir.Add, a.base, im.int64(a.offset), ir.NonNull), a)
}

// load reads a value of type t.
func (im *emitter) load(a address, t *types.Type) operand {
	if kind := t.Scalar(); kind != abi.Void {
		v := im.loadScalar(a, kind)
		im.declare(v, t)
		return operand{v: v, kind: kind.Widened()}
	}
	shape := im.shapeOf(t)
	if a = a.alignedTo(shape.Align); shape.InMemory() {
		o := operand{v: im.addressValue(a), typ: t, borrowed: true}
		if a.flags&ir.Volatile != 0 {
			return im.copyAside(o, ir.Volatile)
		}
		im.borrows = true
		return o
	}
	if len(shape.Parts) == 0 && !a.nonNull {
		im.nullCheck(a.base)
	}
	parts := im.valueLists.take(len(shape.Parts))
	for i, part := range shape.Parts {
		parts[i] = im.loadScalar(a.plus(part.Offset), part.Kind)
		a.nonNull = true
	}
	return operand{typ: t, parts: parts}
}

// store writes o as a value of type t.
func (im *emitter) store(a address, t *types.Type, o operand) {
	if kind := t.Scalar(); kind != abi.Void {
		im.storeScalar(a, kind, im.convert(o, kind))
		return
	}
	o = im.coerce(o, t)
	shape := t.Shape()
	if a = a.alignedTo(shape.Align); len(shape.Traced) == 0 || t.IsByRefLike() {
		a.noBarrier = true
	}
	if shape.InMemory() {
		im.move(a, o.v, shape)
		return
	}
	if len(shape.Parts) == 0 && !a.nonNull {
		im.nullCheck(a.base)
	}
	for i, part := range shape.Parts {
		im.storeScalar(a.plus(part.Offset), part.Kind, o.parts[i])
		a.nonNull = true
	}
}

// maxInlineBarriers is the most references in a struct that get a barrier each.
const maxInlineBarriers = 6

func (im *emitter) move(a address, from *ir.Value, shape *abi.Shape) {
	to := im.addressValue(a)
	v := im.newValue(ir.Move, abi.Void, to, from)
	v.Aux, v.Flags = shape, a.flags&ir.Volatile|im.aligned(a.alignedTo(shape.Align).alignedTo(im.alignments[from]))
	im.emit(v)
	switch {
	case !a.needsBarrier():
	case len(shape.Traced) > maxInlineBarriers:
		im.helpers.callHelper(BarrierRange, to, im.int64(int64(shape.Size)))
	default:
		for _, word := range shape.Traced {
			im.barrier(address{base: to, offset: int64(word.Offset)})
		}
	}
}

// dropsPadding reports whether a value has bytes that none of its parts hold.
func dropsPadding(shape *abi.Shape) bool {
	covered := int32(0)
	for _, part := range shape.Parts {
		covered += part.Kind.Size()
	}
	return covered != shape.Size
}

// clear writes zeros over a value of the given shape.
func (im *emitter) clear(a address, shape *abi.Shape) {
	a = a.alignedTo(shape.Align)
	// Padding is cleared too where it can be seen: code compares structs as bytes.
	if shape.InMemory() || dropsPadding(shape) {
		v := im.newValue(ir.Zero, abi.Void, im.addressValue(a))
		v.Aux, v.Flags = shape, a.flags&ir.Volatile|im.aligned(a)
		im.emit(v)
		return
	}
	for _, part := range shape.Parts {
		im.storeScalar(a.plus(part.Offset), part.Kind, im.f.Const(part.Kind.Widened(), 0))
		a.nonNull = true
	}
}

func (im *emitter) loadIndirect(kind abi.Kind) {
	im.push(operand{v: im.loadScalar(im.at(im.popPointer()), kind), kind: kind.Widened()})
}

func (im *emitter) storeIndirect(kind abi.Kind) {
	v := im.popAs(kind)
	im.storeScalar(im.at(im.popPointer()), kind, v)
}

func (im *emitter) loadObject(t *types.Type) { im.push(im.load(im.at(im.popPointer()), t)) }

func (im *emitter) storeObject(t *types.Type) {
	o := im.pop()
	im.store(im.at(im.popPointer()), t, o)
}

func (im *emitter) copyObject(t *types.Type) {
	im.loadObject(t)
	im.storeObject(t)
}

// maxInlineBlock is the largest cpblk or initblk that is done without a call.
const maxInlineBlock = 64

func smallBlock(size *ir.Value) *abi.Shape {
	if size.Op != ir.Const || size.Int <= 0 || size.Int > maxInlineBlock {
		return nil
	}
	return &abi.Shape{Size: int32(size.Int), Align: 1}
}

func (im *Importer) copyBlock() {
	size, from, to := im.popSize(), im.popPointer(), im.popPointer()
	// Blocks may overlap in practice, which only a single access can bear.
	if kind := ir.IntegerOfSize(size.Int); size.Op == ir.Const && kind != abi.Void {
		im.storeScalar(im.at(to).alignedTo(1), kind, im.loadScalar(im.at(from).alignedTo(1), kind))
		return
	}
	im.nullCheckBlock(size, from, to)
	im.callHelper(MoveBytes, to, from, size)
}

func (im *Importer) initBlock() {
	size, value, to := im.popSize(), im.popAs(abi.I32), im.popPointer()
	if shape := smallBlock(size); shape != nil && value.IsConst(0) {
		im.clear(im.at(to), shape)
		return
	}
	im.nullCheckBlock(size, to)
	im.callHelper(FillBytes, to, value, size)
}

// nullCheckBlock checks the addresses of a block, unless the block is empty.
func (im *grapher) nullCheckBlock(size *ir.Value, addresses ...*ir.Value) {
	k := im.fork(abi.Void)
	im.skipIf(k, ir.Equal, size, im.int64(0), nil)
	for _, v := range addresses {
		im.nullCheck(v)
	}
	im.join(k, nil)
}

// maxFixedBlock is the largest localloc that becomes a part of the frame.
const maxFixedBlock = 512

func (im *grapher) allocateOnStack() {
	if im.current.handler != nil {
		im.fail("localloc is inside a handler")
	}
	size := im.popSize()
	if len(im.stack) != 0 {
		im.fail("localloc has more than its size on the stack")
	}
	if size.Op != ir.Const || size.Int <= 0 || size.Int > maxFixedBlock || im.mayRepeat() {
		im.pushValue(im.unary(ir.StackAlloc, abi.I64, size))
		return
	}
	s := im.f.NewSlot(&abi.Shape{Size: native.AlignUp(int32(size.Int), 16), Align: 16})
	s.Note, s.Exposed = "localloc", true
	if im.body.InitLocals {
		im.clear(im.slotAddress(s), s.Shape)
	}
	im.pushValue(im.f.SlotAddr(s, 0))
}

// mayRepeat reports whether the current block may run twice in one call. A
// handler that comes before its try can close a cycle with no backward branch.
func (im *grapher) mayRepeat() bool {
	return im.current.inLoop || slices.ContainsFunc(im.clauses, func(c clause) bool { return c.handler.start < c.try.start })
}
