package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

func isOverridable(m *types.Method) bool {
	return m.IsVirtual() && (m.Owner.IsInterface() || m.IsAbstract() || !m.IsFinal() && !m.Owner.IsSealed())
}

// declaredTarget returns the only override that the receiver's class allows, or
// nil. It cannot be left to InlineCalls, for a variable's type goes with its slot.
func (im *Importer) declaredTarget(m *types.Method, this operand) *types.Method {
	if !im.opts.Optimize {
		return nil
	}
	class, exact := im.classOf(this.v)
	if !exact && this.class != nil {
		class = this.class
	}
	if class == nil || class.IsValueType() {
		return nil
	}
	var target *types.Method
	if attempt(func() { target = im.settledTarget(m, class, exact) }) != nil {
		return nil
	}
	return target
}

// devirtualize makes a call direct if the class of its receiver, or the hierarchy, settles the target.
func (im *Importer) devirtualize(call *ir.Value) bool {
	callee, this := call.Callee(), call.Args[0]
	m, _ := callee.Method.(*types.Method)
	class, exact := im.classOf(this)
	var target *types.Method
	if m != nil && (class == nil || attempt(func() { target = im.settledTarget(m, class, exact) }) != nil || target == nil) {
		target = im.assumedTarget(m, this)
	}
	if target == nil {
		callee.Note = "virtual"
		return false
	}
	// The new values go just before the call.
	b := call.Block
	at := slices.Index(b.Values, call)
	rest := im.valueLists.clone(b.Values[at:])
	b.Values, im.block, im.pos, im.stack = b.Values[:at], b, call.Pos, im.stack[:0]
	if target.Owner.IsValueType() {
		call.Args[0] = im.addressValue(address{base: this, offset: abi.FieldsOffset})
	} else {
		im.nullCheck(this)
	}
	b.Values = append(b.Values, rest...)
	*callee = ir.Callee{Method: target, Call: target.Sig().Call(), Cell: im.rt.Cell(target)}
	return true
}

// makeDirect turns a call through a method's entry point into a call of the method.
func (im *Importer) makeDirect(call *ir.Value) bool {
	last := len(call.Args) - 1
	target, callee := symbolOf[*types.Method](call.Args[last], codeinfo.SymbolEntry), call.Callee()
	var layout *abi.Call
	if target == nil || callee.Native || attempt(func() { layout = target.Sig().Call() }) != nil || !sameLayout(layout, callee.Call) {
		return false
	}
	*callee, call.Args = ir.Callee{Method: target, Call: layout, Cell: im.rt.Cell(target)}, call.Args[:last]
	return true
}

func sameLayout(a, b *abi.Call) bool {
	return a.Buffer == b.Buffer && slices.Equal(a.Args, b.Args) && slices.Equal(a.Results, b.Results)
}

func (im *Importer) settledTarget(m *types.Method, class *types.Type, exact bool) *types.Method {
	if class.IsInterface() || !class.CanCastTo(m.Owner) {
		return nil
	}
	exact = exact || class.IsExact()
	if !exact && (m.Owner.IsInterface() || class.Kind != types.Class || class.HasVariance()) {
		return nil
	}
	target := class.Resolve(m)
	if target == nil || target.IsAbstract() {
		return nil
	}
	// Final closes only the method's own slot, not another that it fills by an explicit override.
	if !exact && !class.IsSealed() && (!target.IsFinal() || target.Slot() != m.Slot()) {
		return nil
	}
	target.Sig().Call()
	return target
}

// assumedTarget returns the only implementation of m among the classes loaded so
// far, or nil. It needs no guard if the receiver is older than the frame: a
// class that is loaded later stops new calls of the code, and the frames that
// are running never meet its instances here.
//
// Only m's own class is trusted, for Unsafe.As can pass off an object as any other.
func (im *Importer) assumedTarget(m *types.Method, this *ir.Value) (target *types.Method) {
	if !im.preexists(this) {
		return nil
	}
	err := attempt(func() {
		if target = im.opts.Assumptions.SoleImplementation(m); target != nil {
			target.Sig().Call()
		}
	})
	if err != nil {
		return nil
	}
	return target
}

func (im *framer) preexists(v *ir.Value) bool {
	return v != nil && im.facts.of(v).preexists
}

// notePreexisting notes that v was an argument when the frame was made.
func (im *framer) notePreexisting(v *ir.Value) {
	if im.opts.Assumptions != nil {
		im.fact(v).preexists = true
	}
}
