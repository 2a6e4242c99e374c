package importer

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

func (im *Importer) newArray(element *types.Type) {
	v := im.newValue(ir.NewArray, abi.Ref, im.widen(im.popIndex(), false))
	v.Aux, v.Int, v.Flags = im.typeSymbol(element.Vector()), int64(im.shapeOf(element).Size), ir.NonNull
	im.pushValue(im.emit(v))
}

// newArrayObject is newobj for an array type.
func (im *Importer) newArrayObject(ctor *types.Method) {
	t, count := ctor.Owner, len(ctor.Sig().Params)
	if t.Kind == types.Vector && count == 1 {
		im.newArray(t.Elem)
		return
	}
	s := im.f.NewSlot(&abi.Shape{Size: 4 * int32(count), Align: 4})
	s.Note, s.Exposed = "array dimensions", true
	dimensions := im.slotAddress(s)
	for i := int32(count) - 1; i >= 0; i-- {
		im.storeScalar(dimensions.plus(4*i), abi.I32, im.popAs(abi.I32))
	}
	array := im.callHelper(NewMultiArray, im.handle(t), im.int32(int64(count)), dimensions.base)
	array.Flags |= ir.NonNull
	im.declare(array, t)
	im.pushValue(array)
}

func (im *Importer) loadLength() {
	length := im.lengthOf(im.popObject())
	if im.peek(im.next).Op != cil.ConvI4 {
		length = im.widen(length, true)
	}
	im.pushValue(length)
}

// checkIndex checks an index of either width against a length, and returns it as an I64.
func (im *emitter) checkIndex(index, length *ir.Value) *ir.Value {
	if index.Type != abi.I32 {
		length = im.widen(length, true)
	}
	im.check(ir.Below, index, length, abi.FailIndex)
	return im.widen(index, true)
}

// element returns the place of an element, where the first lies at base+offset.
func (im *emitter) element(base, index *ir.Value, offset int64, size int32) address {
	if index.Op == ir.Const && uint64(index.Int) < math.MaxInt32/2/uint64(max(size, 1)) {
		return address{base: base, offset: offset + index.Int*int64(size), nonNull: true}
	}
	return address{base: im.displace(ir.Add, base, im.scale(index, size), ir.NonNull|ir.InRange), offset: offset, nonNull: true}
}

// popElement pops a vector and an index, and returns the element's place.
func (im *emitter) popElement(size int32) address {
	index, array := im.popIndex(), im.popObject()
	return im.element(array, im.checkIndex(index, im.lengthOf(array)), abi.ElementsOffset, size)
}

func (im *Importer) loadScalarElement(kind abi.Kind) {
	array := im.top(2)[0].v
	v := im.loadScalar(im.popElement(kind.Size()), kind)
	if kind == abi.Ref {
		im.declare(v, im.elementClass(array))
	}
	im.pushValue(v)
}

func (im *Importer) storeScalarElement(kind abi.Kind) {
	v := im.popAs(kind)
	array := im.top(2)[0].v
	place := im.popElement(kind.Size())
	if kind == abi.Ref {
		im.checkStore(array, v)
	}
	im.storeScalar(place, kind, v)
}

func (im *Importer) storeElement(t *types.Type) {
	if kind := t.Scalar(); kind != abi.Void {
		im.storeScalarElement(kind)
		return
	}
	o := im.pop()
	im.store(im.popElement(t.Shape().Size), t, o)
}

func (im *Importer) loadElementAddress(t *types.Type) {
	array := im.top(2)[0].v
	place := im.popElement(t.Shape().Size)
	im.checkElementType(array, t)
	im.pushAddress(im.addressValue(place))
}

// elementClass returns the declared type of an array's elements, or nil.
func (im *emitter) elementClass(array *ir.Value) *types.Type {
	if class, _ := im.classOf(array); class != nil && (class.Kind == types.Vector || class.Kind == types.Array) {
		return class.Elem
	}
	return nil
}

func (im *emitter) elementHandle(array *ir.Value) *ir.Value {
	return im.loadConstant(im.tableOf(array), abi.TableElement, abi.I64, ir.NonNull)
}

// checkElementType guards a writable address of an element, since arrays are covariant.
func (im *emitter) checkElementType(array *ir.Value, t *types.Type) {
	if t.Scalar() == abi.Ref && !im.prefix.readonly && (!t.IsExact() || im.elementClass(array) != t) {
		im.check(ir.Equal, im.elementHandle(array), im.handle(t), abi.FailArrayType)
	}
}

// checkStore throws unless the array can hold the object.
func (im *Importer) checkStore(array, object *ir.Value) {
	if object.IsConst(0) || im.surelyHolds(array, object) {
		return
	}
	if !im.opts.Optimize {
		im.callHelper(CheckStore, array, object)
		return
	}
	k := im.fork(abi.Void)
	object = im.skipIfNull(k, object)
	element := im.elementHandle(array)
	im.skipIf(k, ir.Equal, im.tableOfNonNull(object), element, nil)
	im.skipIf(k, ir.Equal, element, im.handle(im.loader.Known.Object), nil)
	im.callHelper(CheckStore, array, object)
	im.join(k, nil)
}

func (im *emitter) surelyHolds(array, object *ir.Value) bool {
	arrayClass, exact := im.classOf(array)
	element := im.elementClass(array)
	if element == nil {
		return false
	}
	if exact && element == im.loader.Known.Object {
		return true
	}
	class, _ := im.classOf(object)
	return class != nil && (exact || arrayClass.IsExact()) && class.CanCastTo(element)
}

// arrayMethod expands Get, Set or Address of an array type.
func (im *Importer) arrayMethod(m *types.Method) bool {
	t := m.Owner.Elem
	var stored operand
	if m.Name == "Set" {
		stored = im.pop()
	}
	rank := max(m.Owner.Rank, 1)
	array := im.top(rank + 1)[0].v
	place := im.popArrayElement(m.Owner, rank)
	switch m.Name {
	case "Get":
		im.push(im.load(place, t))
	case "Address":
		im.checkElementType(array, t)
		im.pushAddress(im.addressValue(place))
	default:
		if t.Scalar() == abi.Ref {
			stored = scalar(im.convert(stored, abi.Ref))
			im.checkStore(array, stored.v)
		}
		im.store(place, t, stored)
	}
	return true
}

func (im *emitter) popArrayElement(t *types.Type, rank int) address {
	size := im.shapeOf(t.Elem).Size
	if t.Kind == types.Vector {
		return im.popElement(size)
	}
	indexes := im.valueLists.take(rank)
	for i := rank - 1; i >= 0; i-- {
		indexes[i] = im.popAs(abi.I32)
	}
	array := im.popObject()
	if rank == 1 {
		return im.elementOfRankOne(array, indexes[0], size)
	}
	var flat *ir.Value
	for i, index := range indexes {
		length := im.loadConstant(array, abi.ElementsOffset+4*int32(i), abi.I32, ir.NonNegative)
		lower := im.loadConstant(array, abi.ElementsOffset+4*int32(rank+i), abi.I32, 0)
		if index = im.checkIndex(im.binary(ir.Sub, index, lower), length); i > 0 {
			index = im.binary(ir.Add, im.binary(ir.Mul, flat, im.widen(length, true)), index)
		}
		flat = index
	}
	return im.element(array, flat, abi.ElementsOffset+8*int64(rank), size)
}

// elementOfRankOne indexes a T[*], which may turn out to be a vector.
func (im *emitter) elementOfRankOne(array, index *ir.Value, size int32) address {
	// The bounds take no room in a vector, and eight bytes otherwise.
	baseSize := im.loadConstant(im.tableOf(array), abi.TableBaseSize, abi.I32, ir.NonNegative)
	bounds := im.widen(im.binary(ir.Sub, baseSize, im.int32(abi.HeaderBytes+abi.ElementsOffset)), true)
	// For a vector, this reads the zero that follows its length.
	lower := im.loadConstant(im.displace(ir.Add, array, bounds, ir.NonNull), abi.LengthOffset+4, abi.I32, 0)
	index = im.checkIndex(im.binary(ir.Sub, index, lower), im.lengthOf(array))
	return im.element(im.displace(ir.Add, array, bounds, ir.NonNull), index, abi.ElementsOffset, size)
}
