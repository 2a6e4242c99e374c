package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// popOwner pops what holds f, if the instruction takes such an operand. ldfld
// and its kin may name a static field, and then ignore theirs.
func (im *Importer) popOwner(f *types.Field, hasOwner bool) operand {
	if hasOwner {
		return im.pop()
	}
	if !f.IsStatic() {
		im.fail("%v is not static", f)
	}
	return operand{}
}

func (im *Importer) fieldAddress(f *types.Field, owner operand) address {
	switch {
	case f.IsStatic():
		return im.staticAddress(f)
	case owner.isStruct():
		if !f.Owner.IsValueType() || f.Offset()+im.shapeOf(f.Type()).Size > owner.typ.Shape().Size {
			im.fail("%v has no field %v", owner, f)
		}
		return im.homeOf(owner).plus(f.Offset())
	}
	a := im.at(im.pointer(owner)).plus(f.Offset())
	if owner.kind == abi.Ref && f.Owner.IsValueType() {
		im.fail("found an object where the address of %v is needed", f.Owner)
	}
	a.noBarrier = f.Owner.IsValueType() && f.Owner.IsByRefLike()
	if im.opts.Device && f.Owner.IsValueType() {
		a = a.alignedTo(im.shapeOf(f.Owner).Align)
	}
	return a
}

func (im *Importer) loadField(f *types.Field, hasOwner bool) {
	owner := im.popOwner(f, hasOwner)
	switch {
	case im.pushStandInStatic(f):
	case f.IsStatic():
		im.push(im.loadStatic(f))
	case owner.parts != nil && im.pushFieldParts(owner, f):
	default:
		im.push(im.load(im.fieldAddress(f, owner), f.Type()))
	}
}

// pushFieldParts pushes a field that is made of whole parts of its owner, if f is one.
func (im *Importer) pushFieldParts(owner operand, f *types.Field) bool {
	shape := im.shapeOf(f.Type())
	if shape.InMemory() || f.Owner != owner.typ {
		return false
	}
	parts := im.valueLists.take(len(shape.Parts))
	for i, part := range shape.Parts {
		part.Offset += f.Offset()
		found := slices.Index(owner.typ.Shape().Parts, part)
		if found < 0 {
			return false
		}
		parts[i] = owner.parts[found]
	}
	im.push(im.assemble(parts, f.Type()))
	return true
}

func (im *Importer) loadFieldAddress(f *types.Field, hasOwner bool) {
	owner := im.popOwner(f, hasOwner)
	if im.pushStandInStatic(f) {
		home := im.temporary(f.Type(), "copy of a static")
		im.store(home, f.Type(), im.settle(im.pop()))
		im.pushAddress(home.base)
		return
	}
	v := im.addressValue(im.fieldAddress(f, im.own(owner)))
	if owner.kind == abi.I64 && !f.IsStatic() {
		im.pushValue(v)
		return
	}
	im.pushAddress(v)
}

func (im *Importer) storeField(f *types.Field, hasOwner bool) {
	if d := im.device(); d != nil && f.IsStatic() && d.CachesDelegate(f) {
		im.pop()
		im.popOwner(f, hasOwner)
		return
	}
	if f.IsStatic() {
		// The value is still on the stack, so it is safe from what the initializer writes.
		a := im.staticAddress(f)
		o := im.pop()
		im.popOwner(f, hasOwner)
		im.store(a, f.Type(), o)
		return
	}
	o := im.pop()
	owner := im.popOwner(f, hasOwner)
	if owner.isStruct() {
		im.fail("found %v where its address is needed", owner)
	}
	im.store(im.fieldAddress(f, owner), f.Type(), o)
}

func (im *Importer) staticAddress(f *types.Field) address {
	if f.Token != 0 { // no initializer knows of a field that the runtime has made
		im.initialize(f.Owner)
	}
	if !f.IsThreadStatic() {
		return im.at(im.f.SymbolAddr(im.rt.Static(f)))
	}
	thread, offset := im.emit(im.newValue(ir.Thread, abi.I64)), im.rt.ThreadStatic(f)
	a := im.at(thread).plus(offset)
	if !im.opts.Optimize {
		a = im.at(im.binary(ir.Add, thread, im.f.SymbolAddr(&codeinfo.Symbol{Kind: codeinfo.SymbolThreadStatic, Addr: native.Addr(offset), Of: f})))
	}
	a.nonNull, a.noBarrier = true, true
	return a
}

func (im *Importer) loadStatic(f *types.Field) operand {
	t := f.Type()
	settled := im.opts.Optimize && im.isSettled(f)
	a := im.staticAddress(f)
	if settled {
		if o, ok := im.readSettled(im.rt.Static(f).Addr, t); ok {
			return o
		}
	}
	o := im.load(a, t)
	if im.opts.Optimize && o.kind == abi.Ref {
		im.noteDefaultComparer(o.v, f)
	}
	return o
}

// isSettled reports whether a static has the value that it will keep. The runtime
// sets String.Empty, and the read-only fields that it makes, before any code names them.
func (im *Importer) isSettled(f *types.Field) bool {
	if !f.IsInitOnly() || f.IsThreadStatic() {
		return false
	}
	return f.Token == 0 || im.rt.Initialized(f.Owner) && (f.Owner.Initializer() != nil || f.Owner == im.loader.Known.String)
}

// readSettled turns the present value of a read-only static into constants.
func (im *Importer) readSettled(at native.Addr, t *types.Type) (operand, bool) {
	shape := im.shapeOf(t)
	if shape.InMemory() {
		return operand{}, false
	}
	parts := im.valueLists.take(len(shape.Parts))
	for i, part := range shape.Parts {
		if parts[i] = im.readScalar(at.Add(int(part.Offset)), part.Kind); parts[i] == nil {
			return operand{}, false
		}
	}
	return im.assemble(parts, t), true
}

// readScalar returns what lies at an address as a constant, or nil if it cannot be one.
func (im *Importer) readScalar(at native.Addr, kind abi.Kind) *ir.Value {
	var bits int64
	switch kind {
	case abi.I8:
		bits = int64(*native.At[int8](at))
	case abi.U8:
		bits = int64(*native.At[uint8](at))
	case abi.I16:
		bits = int64(*native.At[int16](at))
	case abi.U16:
		bits = int64(*native.At[uint16](at))
	case abi.I32, abi.F32:
		bits = int64(*native.At[uint32](at))
	case abi.I64, abi.F64:
		bits = *native.At[int64](at)
	case abi.Ref:
		return im.frozenObject(at.Load())
	case abi.V128, abi.V256:
		return im.builder().Lanes(kind, abi.I64).Constant(func(i int) int64 { return *native.At[int64](at.Add(8 * i)) })
	default:
		return nil
	}
	return im.f.Const(kind.Widened(), bits)
}

func (im *Importer) frozenObject(object native.Addr) *ir.Value {
	if object == 0 {
		return im.null()
	}
	class := im.rt.FrozenClass(object)
	if class == nil {
		return nil
	}
	name := codeinfo.Name("a frozen " + class.String())
	return im.f.SymbolAddr(&codeinfo.Symbol{Kind: codeinfo.SymbolObject, Addr: object, Of: name})
}

// initializesOnEntry reports whether calling the method is what runs its type's initializer.
func (im *Importer) initializesOnEntry() bool {
	m := im.method
	return (m.IsStatic() || m.IsConstructor() || m.Owner.IsValueType() || m.Owner.IsInterface()) &&
		!m.Owner.BeforeFieldInit() && m != m.Owner.Initializer()
}

// initialize makes sure that t's statics are ready.
func (im *Importer) initialize(t *types.Type) {
	if t == im.method.Owner && (im.method == t.Initializer() || im.initializesOnEntry()) {
		return
	}
	im.initializeModule(t.Module)
	im.runInitializer(t)
}

// initializeModule comes before any use of a module's code or statics.
func (im *Importer) initializeModule(m *types.Module) {
	if m != im.loader.Core {
		im.runInitializer(m.GlobalType())
	}
}

func (im *Importer) runInitializer(t *types.Type) {
	// Baseline code may be kept for another runtime, where other initializers have run.
	if t == im.initialized || t.Initializer() == nil || im.opts.Optimize && im.rt.Initialized(t) {
		return
	}
	v := im.newValue(ir.InitType, abi.Void)
	v.Aux = im.typeSymbol(t)
	im.emit(v)
	im.initialized = t
}
