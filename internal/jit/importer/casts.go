package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// boxedAs returns the class of a boxed t.
func boxedAs(t *types.Type) *types.Type {
	if inner := t.NullableOf(); inner != nil {
		return inner
	}
	return t
}

func nullableLayout(t *types.Type) (hasValue, value int32) {
	return coreField(t, "hasValue").Offset(), coreField(t, "value").Offset()
}

func (im *Importer) requireBoxable(t *types.Type) {
	if t.Scalar() != abi.Ref && !t.IsValueType() {
		im.fail("no object has the type %v", t)
	}
}

func (im *Importer) boxInstruction(t *types.Type) {
	if t.Kind == types.Pointer || t.Kind == types.FuncPtr {
		t = im.loader.Known.UIntPtr
	}
	im.requireBoxable(t)
	if !t.IsValueType() {
		im.pushValue(im.popObject())
		return
	}
	if o := im.coerce(im.pop(), t); !im.avoidBox(o, t) {
		im.pushValue(im.box(o, t))
	}
}

// avoidBox imports a box together with the instructions that merely test or
// undo it, if such follow. Generic code is full of them, and must work even for
// types that cannot be boxed.
func (im *Importer) avoidBox(o operand, t *types.Type) bool {
	next := im.peek(im.next)
	if t.IsByRefLike() && (next.Op == cil.Pop || next.Op == cil.Ldnull) { // which .NET does not look past
		return false
	}
	for ; next.Op == cil.Isinst; next = im.peek(im.next) {
		class := boxedAs(im.typeAt(next))
		passes, known := decideClass(boxedAs(t), class)
		if !known {
			return false
		}
		im.next = next.Next
		if !passes {
			im.pushValue(im.null())
			return true
		}
	}
	switch next.Op {
	case cil.UnboxAny:
		if to := im.typeAt(next); to != t && (!to.IsValueType() || to.Underlying() != t.Underlying()) {
			return false
		}
		im.next = next.Next
		im.push(o)
		return true
	case cil.Ldnull:
		switch im.peek(next.Next).Op {
		case cil.Ceq, cil.CgtUn, cil.Beq, cil.BneUn:
		default:
			return false
		}
	case cil.Brtrue, cil.Brfalse, cil.Pop:
	default:
		return false
	}
	// Only whether the box is null matters, so a number can stand for it.
	present := im.int32(1)
	if t.NullableOf() != nil {
		im.push(o)
		im.loadField(coreField(t, "hasValue"), true)
		present = im.pop().v
	}
	im.pushValue(present)
	return true
}

// box returns o as an object. It throws, ending the block, if t is byref-like.
func (im *Importer) box(o operand, t *types.Type) *ir.Value {
	if t.IsByRefLike() {
		im.requireInstance()
		im.throwNew("InvalidProgramException", "A value of the byref-like type "+t.String()+" cannot be boxed.")
		return im.null()
	}
	if inner := t.NullableOf(); inner != nil {
		hasValue, value := nullableLayout(t)
		home := im.homeOf(o)
		k := im.fork(abi.Ref)
		im.skipIf(k, ir.Equal, im.loadScalar(home.plus(hasValue), abi.U8), im.int32(0), im.null())
		return im.join(k, im.box(im.load(home.plus(value), inner), inner))
	}
	object := im.allocate(t)
	young := t.InstanceSize() < abi.LargeObjectBytes
	im.store(address{base: object, offset: abi.FieldsOffset, noBarrier: young}, t, o)
	return object
}

// unbox returns the place of the t in a box. For a Nullable that is a copy.
func (im *Importer) unbox(object *ir.Value, t *types.Type) address {
	if !t.IsValueType() {
		im.fail("%v is not a value type", t)
	}
	if inner := t.NullableOf(); inner != nil {
		hasValue, value := nullableLayout(t)
		home := im.temporary(t, "unboxed nullable")
		im.clear(home, t.Shape())
		k := im.fork(abi.Void)
		im.skipIf(k, ir.Equal, object, im.null(), nil)
		if inner.IsEnum() || inner.IsPrimitive() {
			// A Nullable does not take an enum for its underlying type, or the reverse.
			im.castClass(object, inner)
		}
		im.store(home.plus(value), inner, im.load(im.unbox(object, inner), inner))
		im.storeScalar(home.plus(hasValue), abi.U8, im.int32(1))
		im.join(k, nil)
		return home
	}
	if !im.opts.Optimize {
		return address{base: im.callHelper(Unbox, object, im.handle(t)), nonNull: true}
	}
	if class, exact := im.classOf(object); !exact || class != t {
		table := im.tableOf(object)
		k := im.fork(abi.Void)
		im.skipIf(k, ir.Equal, table, im.handle(t), nil)
		im.block.Cold = true
		im.callHelper(Unbox, object, im.handle(t))
		im.join(k, nil)
	}
	return address{base: object, offset: abi.FieldsOffset, nonNull: true}
}

func (im *Importer) unboxAny(t *types.Type) {
	object := im.popObject()
	if t.Kind == types.Pointer || t.Kind == types.FuncPtr {
		t = im.loader.Known.UIntPtr
	}
	if t.IsValueType() {
		im.push(im.load(im.unbox(object, t), t))
		return
	}
	im.pushCast(object, t)
}

func (im *Importer) pushCast(object *ir.Value, t *types.Type) {
	im.push(operand{v: im.castClass(object, t), kind: abi.Ref, class: t})
}

// decideCast reports whether the object, unless null, is known to be a t or known not to be.
func (im *Importer) decideCast(object *ir.Value, t *types.Type) (passes, known bool) {
	if object.IsConst(0) || t == im.loader.Known.Object {
		return true, true
	}
	if class, exact := im.classOf(object); exact && !class.AnswersCastsTo(t) {
		return decideClass(class, t)
	}
	return false, false
}

// decideClass reports whether a class can be cast to t. A template may not know.
func decideClass(class, t *types.Type) (passes, known bool) {
	passes = class.CanCastTo(t)
	return passes, passes || !class.MayCastTo(t)
}

// expandCast makes the unit, if it is a cast helper, out of its answer. The
// optimizer may have found the object's class since the call was imported.
func (im *Importer) expandCast() bool {
	m := im.method
	if !m.Hidden || m != im.rt.Helper(IsInstance) && m != im.rt.Helper(CastClass) {
		return false
	}
	object, t := im.stack[0].v, symbolOf[*types.Type](im.stack[1].v, codeinfo.SymbolType)
	if t == nil {
		return false
	}
	passes, known := im.decideCast(object, t)
	if !passes {
		if object = im.null(); !known || m != im.rt.Helper(IsInstance) {
			return false
		}
	}
	im.stack = append(im.stack[:0], scalar(object))
	im.ret()
	return true
}

// skipIfNull goes to the end of k, with null, if the object is null.
func (im *Importer) skipIfNull(k fork, object *ir.Value) *ir.Value {
	if !knownNonNull(object) {
		im.skipIf(k, ir.Equal, object, im.null(), im.null())
	}
	return object
}

// tableOfNonNull is tableOf for an object that a branch has shown not to be null.
func (im *Importer) tableOfNonNull(object *ir.Value) *ir.Value {
	return im.loadScalar(address{base: object, flags: ir.Invariant | ir.NonNull, nonNull: true}, abi.I64)
}

// hasQuickTest reports whether one comparison tells if an object is a t.
func hasQuickTest(t *types.Type) bool {
	return t.IsExact() || t.IsValueType() || t.Kind == types.Class && !t.IsStandIn() && !t.HasVariance() && t.Depth() < abi.AncestorDepth
}

// skipIfInstance goes to the end of k with the object if a comparison finds it
// to be a t. It reports whether the test is conclusive when it fails, too.
func (im *Importer) skipIfInstance(k fork, object *ir.Value, t *types.Type) (conclusive bool) {
	if t.IsInterface() {
		return false
	}
	table := im.tableOfNonNull(object)
	if conclusive = hasQuickTest(t); conclusive && !t.IsExact() && !t.IsValueType() {
		table = im.loadConstant(table, abi.TableAncestors+8*int32(t.Depth()), abi.I64, 0)
	}
	im.skipIf(k, ir.Equal, table, im.handle(t), object)
	return conclusive
}

func (im *Importer) isInstance(object *ir.Value, t *types.Type) *ir.Value {
	im.requireBoxable(t)
	t = boxedAs(t)
	switch passes, known := im.decideCast(object, t); {
	case passes:
		return object
	case known:
		return im.null()
	case !im.opts.Optimize || t.IsInterface() && im.counts() == nil:
		im.countClass(object, t)
		return im.callHelper(IsInstance, object, im.handle(t))
	}
	k := im.fork(abi.Ref)
	im.declare(k.phi, t)
	if im.skipIfInstance(k, im.skipIfNull(k, object), t) {
		return im.join(k, im.null())
	}
	im.skipIfGuessed(k, object, t, false)
	return im.join(k, im.callHelper(IsInstance, object, im.handle(t)))
}

func (im *Importer) castClass(object *ir.Value, t *types.Type) *ir.Value {
	im.requireBoxable(t)
	t = boxedAs(t)
	switch passes, _ := im.decideCast(object, t); {
	case passes:
		return object
	case !im.opts.Optimize:
		im.countClass(object, t)
		return im.callHelper(CastClass, object, im.handle(t))
	case t.IsInterface() && im.counts() == nil:
		im.callHelper(CastClass, object, im.handle(t))
		return object
	}
	k := im.fork(abi.Void)
	if im.skipIfInstance(k, im.skipIfNull(k, object), t) {
		im.throwBy(ThrowCast, object, im.handle(t))
	} else {
		im.skipIfGuessed(k, object, t, true)
		im.callHelper(CastClass, object, im.handle(t))
	}
	im.join(k, nil)
	return object
}
