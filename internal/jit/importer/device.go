package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// On a device, a call hides which memory its pointers refer to, so nearly
// everything is inlined: the most IL that is tried, and the most that it may come to.
const (
	deviceBytes = 2000
	deviceCost  = 600
)

// A Device is the Runtime that Options.Device needs. It has stand-ins for some objects and statics.
type Device interface {
	Runtime
	// Delegate returns what stands for a delegate of a method and no object, or nil.
	Delegate(of *types.Type, target *types.Method) *codeinfo.Symbol
	// Invoker returns the static method that takes such a stand-in and its arguments, and makes the call.
	Invoker(of *types.Type) *types.Method
	// CachesDelegate reports whether a static only saves making a delegate again, and so may always be null.
	CachesDelegate(f *types.Field) bool
	// Initializer returns a method that gives the value of a read-only static, or nil.
	Initializer(f *types.Field) *types.Method
}

// device returns the runtime if the code is for a device, and else nil.
func (im *reader) device() Device {
	if !im.opts.Device {
		return nil
	}
	return im.rt.(Device)
}

// pushStandInDelegate does newobj of a delegate, if the code is for a device that has a stand-in.
func (im *Importer) pushStandInDelegate(t *types.Type) bool {
	if im.device() == nil || !t.IsDelegate() {
		return false
	}
	object, target := im.top(2)[0].v, symbolOf[*types.Method](im.top(2)[1].v, codeinfo.SymbolEntry)
	if object == nil || !object.IsConst(0) || target == nil {
		return false
	}
	standIn := im.device().Delegate(t, target)
	if standIn != nil {
		im.popMany(2)
		v := im.f.SymbolAddr(standIn)
		v.Type = abi.Ref
		im.pushValue(v)
	}
	return standIn != nil
}

// pushStandInStatic pushes the value of a static, if the code is for a device that can do without the field.
func (im *Importer) pushStandInStatic(f *types.Field) bool {
	switch d := im.device(); {
	case d == nil || !f.IsStatic():
		return false
	case d.CachesDelegate(f):
		im.pushValue(im.null())
	case d.Initializer(f) != nil:
		im.callDirect(d.Initializer(f))
	default:
		return false
	}
	return true
}

func (im *emitter) poll() {
	if !im.opts.Device {
		im.effect(ir.Poll)
	}
}

// intrinsic is intrinsicFor, as it is on a device too. There, vectors are left to the class library's own loops.
func (im *reader) intrinsic(m *types.Method) expander {
	expand := intrinsicFor(m)
	switch {
	case expand == nil || !im.opts.Device:
	case m.Name == "Invoke" && m.Owner.IsDelegate():
		return always(func(im *Importer) { im.callDirect(im.device().Invoker(m.Owner)) })
	case m.Name == "get_IsHardwareAccelerated":
		return constant(false)
	case m.Owner.Namespace == hardware, m.Owner.IsCore("System.Numerics", "Vector"), m.Owner.Name == "Vector`1":
		return nil
	case m.Owner.Namespace == "System" && (m.Name == "Min" || m.Name == "Max"):
		return nil
	}
	return expand
}

// unaligned adapts an access for an address that may be any.
func unaligned(access expander) expander {
	return func(im *Importer, m *types.Method) bool {
		im.prefix.unaligned = 1
		return access(im, m)
	}
}

// alignedTo weakens what is known of a's alignment to n bytes, unless n is 0.
func (a address) alignedTo(n int32) address {
	if a.align == 0 || n != 0 && n < a.align {
		a.align = n
	}
	return a
}

// aligned returns the flag for an access at a.
func (im *emitter) aligned(a address) ir.Flags {
	if !im.opts.Device {
		return 0
	}
	return ir.Aligned(int64(a.align), a.offset)
}

// noteAlignment returns v, which is a as one value. What is accessed through
// it may be less aligned than its type asks, as in a packed struct.
func (im *emitter) noteAlignment(v *ir.Value, a address) *ir.Value {
	if flag := im.aligned(a); flag != 0 {
		if im.alignments == nil {
			im.alignments = map[*ir.Value]int32{}
		}
		im.alignments[v] = int32(flag.Alignment())
	}
	return v
}

// realigned copies a struct that lies in a packed one, since a callee takes it to be aligned.
func (im *emitter) realigned(o operand) operand {
	if o.borrowed && im.alignments[o.v] != 0 && im.alignments[o.v] < min(o.typ.Shape().Align, 8) {
		return im.own(o)
	}
	return o
}
