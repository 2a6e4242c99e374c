package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// A variable is an argument, a local, or the address of the result buffer.
type variable struct {
	typ  *types.Type
	slot *ir.Slot
	// value stands for an inlined call's argument that needs no slot.
	value operand
	// preexists marks a slot that only ever holds an object older than the frame.
	preexists bool
}

func numParams(sig *types.Signature) int {
	if sig.HasThis {
		return len(sig.Params) + 1
	}
	return len(sig.Params)
}

// paramType returns the type of parameter i, counting `this`.
func paramType(sig *types.Signature, i int) *types.Type {
	switch {
	case !sig.HasThis:
		return sig.Params[i]
	case i == 0:
		return sig.This
	}
	return sig.Params[i-1]
}

// receive pushes the arguments, given a value per location, and notes the result buffer.
func (im *framer) receive(values []*ir.Value) {
	call := im.sig.Call()
	for i, first := range call.First {
		t := paramType(im.sig, i)
		o := im.assemble(values[first:], t)
		if im.site == nil && !o.isStruct() {
			im.declare(o.v, t)
		}
		im.push(o)
	}
	if call.Buffer != nil {
		im.vars = append(im.vars, variable{typ: im.loader.Known.IntPtr, value: scalar(values[len(values)-1])})
	}
}

// makeVariables lists the variables, and gives a slot to each that needs one.
func (im *framer) makeVariables() {
	im.vars = im.vars[:0]
	for i := range im.numArgs {
		v := variable{typ: paramType(im.sig, i)}
		// A handler can reach an argument only in a slot.
		if im.site == nil || im.uses[i].stored || len(im.clauses) != 0 || im.shapeOf(v.typ).InMemory() {
			role := ir.Argument
			if i == 0 && im.sig.HasThis {
				role = ir.This
			}
			v.slot = im.variableSlot(v.typ, role, i, "inlined argument")
		}
		im.vars = append(im.vars, v)
	}
	for i, local := range im.body.Locals {
		if local.Type.IsGenericDefinition() {
			panic(local.Type.Uninstantiated())
		}
		s := im.variableSlot(local.Type, ir.Local, i, "inlined local")
		if local.Pinned && len(s.Shape.Traced) != 0 {
			s.Pinned, s.Exposed = true, true
		}
		im.vars = append(im.vars, variable{typ: local.Type, slot: s})
	}
	if im.sig.Call().Buffer != nil {
		v := variable{typ: im.loader.Known.IntPtr}
		if im.site == nil {
			v.slot = im.f.NewSlot(abi.I64.Shape())
			v.slot.Note = "result buffer"
		}
		im.vars = append(im.vars, v)
	}
}

func (im *framer) variableSlot(t *types.Type, role ir.Role, index int, inlinedNote string) *ir.Slot {
	s := im.f.NewSlot(im.shapeOf(t))
	if s.Declared = t; im.site == nil {
		s.Role, s.Index = role, int32(index)
	} else {
		s.Note = inlinedNote
	}
	return s
}

// prologue moves the arguments from the stack to their variables and leads to the first instruction.
func (im *Importer) prologue() {
	var buffer operand
	if len(im.vars) != 0 {
		buffer = im.vars[0].value
	}
	im.makeVariables()
	for i, o := range im.popMany(im.numArgs) {
		im.bind(&im.vars[i], o)
		im.vars[i].preexists = o.kind == abi.Ref && !im.uses[i].stored && im.preexists(o.v)
	}
	if buffer.v != nil {
		im.bind(&im.vars[len(im.vars)-1], buffer)
	}
	im.clearLocals()
	if im.site == nil {
		if im.hasFixedHomes() {
			im.fixArgumentHomes()
		}
		im.poll()
		im.countCalls()
	}
	im.initializeModule(im.method.Owner.Module)
	if im.initializesOnEntry() {
		im.runInitializer(im.method.Owner)
	}
	if im.method.IsSynchronized() {
		im.lockMonitor()
	}
	if im.blocks[0].handler != nil {
		im.fail("the method starts with a handler or filter")
	}
	im.link(im.end(ir.Jump), 0)
}

func (im *framer) bind(v *variable, o operand) {
	if v.slot == nil {
		v.value = o
		return
	}
	im.store(im.slotAddress(v.slot), v.typ, o)
}

func (im *framer) clearLocals() {
	for _, v := range im.vars[im.numArgs:][:len(im.body.Locals)] {
		shape := v.slot.Shape
		// The back end clears traced words, once per frame.
		needed := im.body.InitLocals && int32(len(shape.Traced))*8 != shape.Size
		if im.opts.Optimize && !shape.InMemory() || im.site != nil && len(shape.Traced) != 0 {
			needed = true
		}
		if needed {
			im.clear(im.slotAddress(v.slot), shape)
		}
	}
}

func (im *framer) hasFixedHomes() bool {
	return im.hasTail && slices.ContainsFunc(im.uses[:im.numArgs], func(u use) bool { return u.addressed })
}

// fixArgumentHomes puts each argument whose address is taken at a place that
// depends on the signature alone. Programs compare such addresses along a chain
// of tail calls to see that the stack does not grow.
func (im *framer) fixArgumentHomes() {
	var depth int32
	for i, v := range im.vars[:im.numArgs] {
		depth = native.AlignUp(depth+v.slot.Shape.Size, min(max(v.slot.Shape.Align, 8), 16))
		if im.uses[i].addressed {
			v.slot.Home = -depth
		}
	}
}

// variableAt returns the index of the argument or local that in names.
func (im *framer) variableAt(in cil.Inst) int {
	i := int(in.Arg)
	if in.Op >= cil.Ldloc {
		if i >= len(im.body.Locals) {
			im.fail("there is no local %d", i)
		}
		return im.numArgs + i
	}
	if i >= im.numArgs {
		im.fail("there is no argument %d", i)
	}
	return i
}

func (im *framer) variableAddress(i int) address {
	s := im.vars[i].slot
	if im.current != nil && im.current.inFilter {
		// A filter runs while the frame's code is stopped in the middle of a try.
		s.Exposed = true
	}
	return im.slotAddress(s)
}

func (im *framer) readVariable(i int) operand {
	v := &im.vars[i]
	if v.slot == nil {
		return v.value
	}
	o := im.load(im.variableAddress(i), v.typ)
	if v.preexists {
		im.notePreexisting(o.v)
	}
	return o
}

func (im *framer) resultBuffer() *ir.Value { return im.readVariable(len(im.vars) - 1).v }

func (im *Importer) ret() {
	im.requireOutsideClauses("ret")
	call, t := im.sig.Call(), im.sig.Result
	results := im.valueLists.take(len(call.Results))
	switch {
	case call.Buffer != nil:
		im.store(address{base: im.resultBuffer(), nonNull: true, noBarrier: true}, t, im.pop())
	case t != im.loader.Known.Void:
		im.flatten(results, im.pop(), t)
	}
	if len(im.stack) != 0 {
		im.fail("ret leaves %d values on the stack", len(im.stack))
	}
	if im.monitor != nil {
		im.unlockMonitor()
	}
	if im.site != nil {
		im.returnToSite(results)
		return
	}
	im.end(ir.Return).Last().Args = results
}
