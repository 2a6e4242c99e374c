package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// A CallSite is a call instruction.
type CallSite struct {
	Caller, Callee *types.Method
	ILOffset       int
}

func (im *Importer) callInstruction(m *types.Method, virtual bool) {
	if im.opts.Redirect != nil {
		m = im.opts.Redirect(CallSite{im.method, m, int(im.pos.ILOffset)})
	}
	if virtual && m.IsStatic() {
		im.fail("callvirt names the static method %v", m)
	}
	im.checkArguments(m)
	switch t := im.prefix.constrained; {
	case t == nil:
	case m.IsStatic():
		m = im.resolveStatic(t, m)
	default:
		if m, virtual = im.constrainThis(t, m); im.block == nil {
			return
		}
	}
	if m.IsAbstract() && !virtual {
		im.failAs(types.BadImage, "call names the abstract method %v", m)
	}
	im.callMethod(m, virtual)
}

// checkArguments refuses the mix-ups that .NET does, such as a forgotten box. The runtime's own IL may make them.
func (im *Importer) checkArguments(callee *types.Method) {
	if m := im.method; m.Hidden || m.IsPInvoke() || m.Owner.Module == im.loader.Core || im.opts.Entry != nil {
		return
	}
	params := callee.Sig().Params
	for i, o := range im.top(len(params)) {
		want := params[i].Scalar().Widened()
		if want != abi.Void && o.isStruct() || want == abi.Ref && o.kind == abi.I32 || want == abi.I32 && o.kind == abi.Ref {
			im.fail("found %v where %s is needed", o, kindNames[want])
		}
	}
}

func (im *Importer) resolveStatic(t *types.Type, m *types.Method) *types.Method {
	if !m.IsVirtual() {
		return m
	}
	target := t.Resolve(m)
	if target == nil {
		im.fail("%v does not implement %v", t, m)
	}
	requireAlike(t, m, target)
	return target
}

// requireAlike keeps a template from calling what only some of its instances would.
func requireAlike(t *types.Type, decl, target *types.Method) {
	if decl.IsVirtual() && !t.ResolvesAlike(decl, target) {
		panic(types.NoTemplate("a constrained call goes by one"))
	}
}

// constrainThis turns the address of a t into what m's implementation takes as `this`.
func (im *Importer) constrainThis(t *types.Type, m *types.Method) (target *types.Method, virtual bool) {
	depth := len(im.stack) - len(im.top(numParams(m.Sig())))
	this := address{base: im.pointer(im.stack[depth])}
	if !t.IsValueType() {
		object := im.load(this, t)
		im.stack[depth] = object
		return m, true
	}
	// An ambiguous implementation is for the call on the box to report, when it runs.
	if target = m; m.IsVirtual() && attempt(func() { target = t.Resolve(m) }) != nil {
		target = nil
	}
	requireAlike(t, m, target)
	switch {
	case target == nil:
	case target.Owner == t:
		return target, false
	case t.IsEnum() && target.Name == "GetHashCode":
		// An enum hashes as its underlying type, which needs no box.
		if hash := t.Underlying().Method("GetHashCode", 0); hash != nil {
			return hash, false
		}
	}
	object := im.box(im.load(this, t), t)
	if im.block != nil {
		im.stack[depth] = scalar(object)
	}
	return m, true
}

// callMethod calls m with the arguments on the stack.
func (im *Importer) callMethod(m *types.Method, virtual bool) {
	sig := m.Sig()
	im.requireFixedArity(sig)
	args := im.top(numParams(sig))
	// The expansions for Type stand for RuntimeType's overrides.
	exempt := !virtual && m.IsVirtual() && m.Owner.IsCore("System", "Type")
	if expand := im.intrinsic(m); expand != nil && !exempt && expand(im, m) {
		return
	}
	if im.site != nil && m.Flags&metadata.MethodRequireSecObject != 0 {
		im.site.refusal = "calls a method that looks at its caller"
	}
	if virtual && isOverridable(m) {
		target := im.declaredTarget(m, args[0])
		if target == nil {
			target = im.assumedTarget(m, args[0].v)
		}
		if target == nil {
			im.callVirtual(m)
			return
		}
		m = target
	}
	if virtual {
		im.nullCheck(im.pointer(args[0]))
	}
	im.callDirect(m)
	if im.opts.Optimize && im.block != nil && im.onlyThrows(m) {
		im.endCold()
	}
}

func (im *Importer) virtualCallee(m *types.Method) ir.Callee {
	if m.Owner.IsInterface() || len(m.Args) != 0 || m.Slot() >= abi.LazyVirtuals {
		return ir.Callee{Method: m, Dispatch: ir.Selector, Selector: im.rt.Selector(m)}
	}
	return ir.Callee{Method: m, Dispatch: ir.Virtual, Slot: int32(m.Slot())}
}

func (im *Importer) callDirect(m *types.Method) {
	im.call(ir.Callee{Method: m, Cell: im.rt.Cell(m)}, m.Sig(), nil)
}

func (im *Importer) callIndirect(in cil.Inst) {
	sig := resolve(&im.reader, in.Token(), types.Resolver.Signature)
	im.requireFixedArity(sig)
	if !im.callUnmanaged(sig) {
		im.call(ir.Callee{Dispatch: ir.Indirect}, sig, im.convert(scalar(im.popPointer()), abi.I64))
	}
}

// call pops the arguments and pushes the result. An indirect callee is at code.
func (im *Importer) call(callee ir.Callee, sig *types.Signature, code *ir.Value) {
	callee.Call = sig.Call()
	locations := len(callee.Call.Args)
	args := im.valueLists.take(locations + 1)[:locations]
	for i, o := range im.popMany(numParams(sig)) {
		im.flatten(args[callee.Call.First[i]:], im.realigned(o), paramType(sig, i))
	}
	if code != nil {
		args = append(args, code)
	}
	if im.prefix.tail && im.canTailCall(sig) && !im.mayPassBlock(sig, args) {
		if callee.Call.Buffer != nil {
			args[locations-1] = im.resultBuffer()
		}
		im.endWithTailCall(callee, sig, args)
		return
	}
	if callee.Call.Buffer != nil {
		buffer := im.temporary(sig.Result, "result of a call").base
		args[locations-1] = buffer
		im.push(operand{v: buffer, typ: sig.Result})
	}
	call, results := im.emitCall(callee, args)
	if im.speculating && im.resumable() && im.next < len(im.code) {
		im.fact(call).caller = im.pause(im.next)
	}
	if callee.Call.Buffer == nil && sig.Result != im.loader.Known.Void {
		o := im.assemble(results, sig.Result)
		im.declare(o.v, sig.Result)
		im.push(o)
	}
}

func (im *Importer) endWithTailCall(callee ir.Callee, sig *types.Signature, args []*ir.Value) {
	call := im.newCall(ir.TailCall, callee, args)
	if im.opts.Optimize {
		im.noteCall(call)
		// A frame that is taken over inside the callee goes on at the ret, which must accept the result.
		own, theirs := im.sig.Result, sig.Result
		if im.speculating && im.resumable() && (own == theirs || own.Scalar() != abi.Void && theirs.Scalar() != abi.Void) {
			caller := im.pause(im.next)
			im.fact(call).caller, caller.gone = caller, true
		}
	}
	if im.site != nil {
		im.site.jumps = true
	}
	im.endWith(call)
}

// canTailCall reports whether a callee's result can be handed on untouched.
func (im *Importer) canTailCall(sig *types.Signature) bool {
	im.requireOutsideClauses("a tail call")
	if len(im.stack) != 0 {
		im.fail("a tail call leaves %d values on the stack", len(im.stack))
	}
	if im.monitor != nil || im.site != nil && !im.site.tail || im.opts.Device {
		return false
	}
	own, theirs := im.sig.Result.Shape(), sig.Result.Shape()
	if own == nil || theirs == nil {
		return own == theirs
	}
	if kind := im.sig.Result.Scalar(); kind == abi.I32 && sig.Result.Scalar().IsSmall() {
		return true
	}
	return own.Size == theirs.Size && slices.Equal(own.Parts, theirs.Parts) && slices.Equal(own.Traced, theirs.Traced)
}

func (im *Importer) newCall(op ir.Op, callee ir.Callee, args []*ir.Value) *ir.Value {
	kept := &im.callees.take(1)[0]
	*kept = callee
	v := im.newValue(op, abi.Void)
	v.Aux, v.Args = kept, args
	return v
}

// emitCall adds a call and its results.
func (im *Importer) emitCall(callee ir.Callee, args []*ir.Value) (v *ir.Value, results []*ir.Value) {
	im.ownStack()
	v = im.block.Append(im.newCall(ir.Call, callee, args))
	if im.opts.Optimize {
		im.noteCall(v)
	}
	results = im.valueLists.take(len(callee.Call.Results))
	for i, at := range callee.Call.Results {
		results[i] = im.block.Append(im.newValue(ir.Result, at.Kind.Widened(), v))
		results[i].Int = int64(i)
	}
	return v, results
}

// callHelper returns the helper's result, or nil if it has none.
func (im *Importer) callHelper(h Helper, args ...*ir.Value) *ir.Value {
	m := im.rt.Helper(h)
	callee := ir.Callee{Method: m, Call: m.Sig().Call(), Cell: im.rt.Cell(m)}
	if _, results := im.emitCall(callee, im.valueLists.clone(args)); len(results) != 0 {
		return results[0]
	}
	return nil
}

// throwBy ends the block with a helper that does not return.
func (im *Importer) throwBy(h Helper, args ...*ir.Value) {
	im.callHelper(h, args...)
	im.endCold()
}

// neverReturns is the note of a call that an Unreachable follows.
const neverReturns = "never returns"

// endCold ends the block after a call that does not return.
func (im *Importer) endCold() {
	for _, v := range slices.Backward(im.block.Values) {
		if v.Op == ir.Call {
			v.Callee().Note = neverReturns
			break
		}
	}
	im.end(ir.Unreachable).Cold = true
}

// jumpToMethod is jmp: a tail call with the method's own arguments.
func (im *Importer) jumpToMethod(m *types.Method) {
	im.requireOutsideClauses("jmp")
	if len(im.stack) != 0 || numParams(m.Sig()) != im.numArgs {
		im.fail("jmp needs an empty stack and a method of the same signature")
	}
	for i := range im.numArgs {
		im.push(im.readVariable(i))
	}
	defer func(was bool) { im.speculating = was }(im.speculating)
	im.prefix.tail, im.speculating = true, false
	if im.callDirect(m); im.block != nil {
		im.ret()
	}
}

func (im *Importer) loadFunction(m *types.Method) {
	if t := im.prefix.constrained; t != nil {
		m = im.resolveStatic(t, m)
	}
	if m.IsAbstract() {
		im.failAs(types.BadImage, "ldftn names the abstract method %v", m)
	}
	im.pushValue(im.f.SymbolAddr(im.rt.Entry(m)))
}

func (im *Importer) loadVirtualFunction(m *types.Method) {
	if m.IsStatic() {
		im.fail("ldvirtftn names the static method %v", m)
	}
	object := im.popObject()
	im.nullCheck(object)
	if !m.IsVirtual() {
		im.loadFunction(m)
		return
	}
	selector := im.f.SymbolAddr(&codeinfo.Symbol{Kind: codeinfo.SymbolSelector, Addr: native.Addr(im.rt.Selector(m)), Of: m})
	im.pushValue(im.callHelper(VirtualEntry, object, im.convertWord(selector, abi.I32)))
}
