package importer

import (
	"slices"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

func (im *Importer) loadString(in cil.Inst) {
	im.pushString(resolve(&im.reader, in.Token(), types.Resolver.String))
}

func (im *Importer) pushString(text []uint16) {
	if s := im.rt.StringLiteral(text); s.Kind == codeinfo.SymbolObject {
		im.pushValue(im.f.SymbolAddr(s))
	} else {
		im.push(im.load(im.at(im.f.SymbolAddr(s)), im.loader.Known.String))
	}
}

// allocate makes a zeroed object of class t, or a box for a value of type t.
func (im *Importer) allocate(t *types.Type) *ir.Value {
	v := im.newValue(ir.New, abi.Ref)
	v.Aux, v.Int, v.Flags = im.typeSymbol(t), int64(t.InstanceSize()), ir.NonNull
	if v = im.emit(v); t.HasFinalizer() && !t.IsValueType() {
		im.callHelper(RegisterFinalizer, v)
	}
	return v
}

func (im *Importer) newObject(ctor *types.Method) {
	t := ctor.Owner
	switch {
	case t.Kind == types.Vector || t.Kind == types.Array:
		if ctor.Name != ".ctor" {
			im.fail("%v is not a constructor", ctor)
		}
		im.newArrayObject(ctor)
	case ctor.IsStatic() || ctor.Sig().Result != im.loader.Known.Void:
		// Its name does not matter: old IL has constructors named after their class.
		im.fail("%v is not a constructor", ctor)
	case t == im.loader.Known.String:
		im.callDirect(coreMethod(t, "Ctor", ctor.Sig().Params...))
	case t.IsValueType():
		home := im.temporary(t, "new value")
		im.clear(home, t.Shape())
		im.construct(ctor, operand{v: home.base, typ: t, inSlot: true}, operand{v: home.base, kind: abi.ByRef})
	case im.pushStandInDelegate(t):
	case t.IsAbstract():
		im.throwNew("InvalidOperationException", "Instances of abstract classes cannot be created.")
	default:
		im.top(len(ctor.Sig().Params))
		object := scalar(im.allocate(t))
		im.construct(ctor, object, object)
	}
}

// construct calls a constructor whose other arguments are on the stack. The
// result goes below them, so that the stack is complete as soon as the call returns.
func (im *Importer) construct(ctor *types.Method, result, this operand) {
	n := len(im.top(len(ctor.Sig().Params)))
	im.stack = slices.Insert(im.stack, len(im.stack)-n, result, this)
	if im.callMethod(ctor, false); im.block != nil {
		im.push(im.settle(im.pop()))
	}
}

// throwNew throws an exception of a class in System, with its own message if none is given.
func (im *Importer) throwNew(name, message string) {
	t := im.loader.CoreType("System", name)
	im.stack, im.prefix = im.stack[:0], prefixes{}
	// No IL follows the constructor's call, so nothing could go on from a trap in it.
	defer func(was bool) { im.speculating = was }(im.speculating)
	im.speculating = false
	object := im.allocate(t)
	im.pushValue(object)
	if message == "" {
		im.callDirect(coreMethod(t, ".ctor"))
	} else {
		im.pushString(utf16.Encode([]rune(message)))
		im.callDirect(coreMethod(t, ".ctor", im.loader.Known.String))
	}
	im.throwBy(Throw, object)
}

// throwUnless is throwNew for when a comparison fails.
func (im *Importer) throwUnless(cond ir.Cond, a, b *ir.Value, name string) {
	k := im.fork(abi.Void)
	im.skipIf(k, cond, a, b, nil)
	stack, prefix := im.stack, im.prefix
	im.stack = nil
	im.throwNew(name, "")
	im.stack, im.prefix = stack, prefix
	im.join(k, nil)
}

// constructDelegate expands a delegate's constructor.
func (im *Importer) constructDelegate(ctor *types.Method) bool {
	target := symbolOf[*types.Method](im.top(3)[2].v, codeinfo.SymbolEntry)
	im.callDirect(im.rt.DelegateConstructor(ctor.Owner, target))
	return true
}

// typedReference returns the type of mkrefany's result and the offsets of its fields.
func (im *Importer) typedReference() (t *types.Type, value, handle int32) {
	t = im.loader.CoreType("System", "TypedReference")
	return t, coreField(t, "_value").Offset(), coreField(t, "_type").Offset()
}

func (im *Importer) makeTypedReference(of *types.Type) {
	t, value, handle := im.typedReference()
	// refanytype counts on the type having its object, so the code must name that: linking then makes it too.
	class := im.loadConstant(im.typeObject(of), coreField(im.loader.CoreType("System", "RuntimeType"), "m_handle").Offset(), abi.I64, ir.NonNull)
	home := im.temporary(t, "typed reference")
	im.storeScalar(home.plus(value), abi.ByRef, im.convert(scalar(im.popPointer()), abi.ByRef))
	im.storeScalar(home.plus(handle), abi.I64, class)
	im.push(im.load(home, t))
}

func (im *Importer) popTypedReference() (value, handle *ir.Value) {
	t, valueOffset, handleOffset := im.typedReference()
	home := im.homeOf(im.coerce(im.pop(), t))
	return im.loadScalar(home.plus(valueOffset), abi.ByRef), im.loadScalar(home.plus(handleOffset), abi.I64)
}

func (im *Importer) typedReferenceValue(of *types.Type) {
	value, handle := im.popTypedReference()
	im.throwUnless(ir.Equal, handle, im.handle(of), "InvalidCastException")
	im.pushAddress(value)
}

func (im *Importer) typedReferenceType() {
	_, handle := im.popTypedReference()
	k := im.fork(abi.Ref)
	im.skipIf(k, ir.Equal, handle, im.int64(0), im.null())
	described := im.loadScalar(address{base: handle, offset: int64(abi.TypeDescObject) - abi.TypeDescTag}, abi.I64)
	tag := im.binary(ir.And, handle, im.int64(abi.TypeDescTag))
	object := im.fork(abi.I64)
	im.skipIf(object, ir.NotEqual, tag, im.int64(0), described)
	auxiliary := im.loadConstant(handle, abi.TableAuxiliary, abi.I64, ir.NonNull)
	found := im.join(object, im.loadScalar(address{base: auxiliary, offset: int64(abi.AuxiliaryType)}, abi.I64))
	im.pushHandle("RuntimeTypeHandle", im.join(k, im.convertWord(found, abi.Ref)))
}
