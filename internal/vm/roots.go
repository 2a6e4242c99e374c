package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
)

// A root is a word that a service has asked the collector to keep up to date, or else a unit.
type root struct {
	slot   *native.Addr
	kind   abi.Kind
	pinned bool
	unit   *link.Unit
}

// Keep makes variables roots until the guest is resumed, or Scoped returns.
func (t *Thread) Keep(variables ...*abi.Object) {
	for _, v := range variables {
		t.kept = append(t.kept, root{slot: v, kind: abi.Ref})
	}
}

// KeepByRef is Keep for an address that may be inside an object.
func (t *Thread) KeepByRef(variable *native.Addr) {
	t.kept = append(t.kept, root{slot: variable, kind: abi.ByRef})
}

// Pin keeps the object that holds an address from moving, for as long as Keep would.
func (t *Thread) Pin(at native.Addr) { t.kept = append(t.kept, root{slot: &at, pinned: true}) }

// Scoped runs f and then forgets the roots that it made. A loop needs that.
func (t *Thread) Scoped(f func()) {
	kept := len(t.kept)
	f()
	t.kept = t.kept[:kept]
}

// roots shows the collector everything that the runtime refers to.
type roots Guest

func (r *roots) VisitRoots(v *heap.Visitor) {
	tracesUnits := v.CanTraceUnits() && r.units.AnyCollectible()
	if tracesUnits {
		r.units.BeginTrace()
		v.TraceUnits(unitTrace{r.units, r})
	} else {
		for _, slots := range r.units.LiveRoots() {
			v.Statics(slots, false)
		}
	}
	for _, slots := range r.units.LastingRoots() {
		v.Statics(slots, true)
	}
	r.statics.mu.Lock()
	defer r.statics.mu.Unlock()
	for u := range r.statics.threadRoots {
		if !u.Collectible() || !tracesUnits && !u.Dead() {
			r.visitThreadStatics(v, u)
		}
	}
	for _, t := range r.world.threads {
		t.visitRoots(v)
	}
}

func (r *roots) visitThreadStatics(v *heap.Visitor, u *link.Unit) {
	for _, offset := range r.statics.threadRoots[u] {
		for _, t := range r.world.threads {
			v.Ref(native.At[abi.Object](t.stackTop().Add(int(offset))))
		}
	}
}

// unitTrace is the collectible units as a collection of old objects sees them.
type unitTrace struct {
	*link.Set
	roots *roots
}

func (t unitTrace) VisitReached(v *heap.Visitor) (found bool) {
	t.roots.statics.mu.Lock()
	defer t.roots.statics.mu.Unlock()
	for u := t.NextReached(); u != nil; u = t.NextReached() {
		v.Refs(u.Roots())
		t.roots.visitThreadStatics(v, u)
		found = true
	}
	return found
}

func (t *Thread) visitRoots(v *heap.Visitor) {
	v.Ref(&t.Managed)
	v.Ref(&t.badFile)
	for _, r := range t.kept {
		t.units.ReachUnit(r.unit)
		r.visit(v)
	}
	for _, pc := range t.trace {
		v.Pin(pc)
	}
	for _, run := range t.ValueRoots {
		for i := range run.Count {
			v.Interior(native.At[native.Addr](run.Start.Add(8 * i)))
		}
	}
	listed := !v.CanTraceUnits() && t.visitAsleep(v)
	for i, a := range t.activations {
		if i == len(t.activations)-1 && t.caught.frame != 0 {
			t.visitFrames(v, t.caught.pc, t.caught.frame, a.filterFrame, nil)
			break
		}
		if a.args != nil {
			visitArgs(v, a.registers, a.args)
		} else if v.CanTraceUnits() {
			visitCodePointers(v, a.registers)
		}
		if !listed {
			t.visitFrames(v, a.registers.PC(), a.registers.Frame(), a.filterFrame, a.registers)
		}
	}
}

func (t *Thread) visitFrames(v *heap.Visitor, pc, pointer, last native.Addr, registers *target.Context) {
	for f := range t.framesFrom(pc, pointer, last) {
		t.units.ReachUnit(f.code.method.Unit)
		visitFrame(v, f, registers)
		if f.code.tier == jit.Optimized && f.safepoint != nil {
			t.config.JIT.Stats.CountStackMap()
		}
	}
}

func (r root) visit(v *heap.Visitor) {
	switch {
	case r.pinned:
		v.Pin(*r.slot)
	case r.kind == abi.Ref:
		v.Ref(r.slot)
	case r.kind == abi.ByRef:
		v.Interior(r.slot)
	}
}

// visitCodePointers covers a frame that has stopped to poll or allocate. It may have
// taken the code from a delegate and dropped the delegate, and no stack map lists such a word.
func visitCodePointers(v *heap.Visitor, ctx *target.Context) {
	service, stack, frame := ctx.Request().Service(), ctx.Stack(), ctx.Frame()
	if service != abi.ServicePoll && service != abi.ServiceNew && service != abi.ServiceNewArray || stack > frame {
		return
	}
	for _, words := range [...][]native.Addr{ctx.Registers(), native.Slice[native.Addr](stack, int(frame-stack)/8)} {
		for _, word := range words {
			if native.IsGuestCode(word) {
				v.Pin(word)
			}
		}
	}
}

func visitArgs(v *heap.Visitor, ctx *target.Context, layout *abi.Call) {
	for i := range layout.Args {
		l := &layout.Args[i]
		slot := ctx.Locate(l)
		if l.Memory == nil {
			root{slot: slot, kind: l.Kind}.visit(v)
			continue
		}
		for _, part := range l.Memory.Traced {
			partRoot(native.AddrOf(slot), part).visit(v)
		}
	}
}

func partRoot(base native.Addr, part abi.Part) root {
	return root{slot: native.At[native.Addr](base.Add(int(part.Offset))), kind: part.Kind}
}

// visitFrame reports one frame. Only the innermost can have roots in registers.
func visitFrame(v *heap.Visitor, f frame, ctx *target.Context) {
	visitSlots(v, f.pointer, f.code.Roots)
	safepoint := f.safepoint
	if safepoint == nil {
		return
	}
	visitSlots(v, f.pointer, f.code.Live[safepoint.LiveStart:safepoint.LiveEnd])
	for reg := abi.Reg(0); (safepoint.RefRegs|safepoint.ByRefRegs)>>reg != 0; reg++ {
		if safepoint.RefRegs>>reg&1 != 0 {
			v.Ref(ctx.Register(reg))
		} else if safepoint.ByRefRegs>>reg&1 != 0 {
			v.Interior(ctx.Register(reg))
		}
	}
}

func visitSlots(v *heap.Visitor, framePointer native.Addr, slots []codeinfo.Root) {
	for _, s := range slots {
		root{slot: native.At[native.Addr](framePointer.Add(int(s.Offset))), kind: s.Kind, pinned: s.Pinned}.visit(v)
	}
}
