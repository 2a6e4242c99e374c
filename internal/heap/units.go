package heap

import (
	"iter"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Units is memory outside the heap whose owners die when nothing refers to it:
// no slot, no object's method table, and no code address that an object holds.
type Units interface {
	// Regions yields the regions that hold that memory, and nothing else.
	Regions() iter.Seq[native.Addr]
	// Reach notes a reference to an address in those.
	Reach(at native.Addr)
	Reached(at native.Addr) bool
	// VisitReached shows v the roots of the owners reached since the last call, and reports whether there were any.
	VisitReached(v *Visitor) bool
}

// Full reports whether the collection is a full one.
func (v *Visitor) Full() bool { return v.full }

// TraceUnits makes a full collection cover units. It must come before any root is visited.
// Their regions count as condemned until all is marked, so other references cost no more.
func (v *Visitor) TraceUnits(units Units) {
	v.units = units
	for base := range units.Regions() {
		*generationOf(base) = condemned
	}
}

func (v *Visitor) endUnits() {
	if v.units == nil {
		return
	}
	for base := range v.units.Regions() {
		*generationOf(base) = native.NotHeap
	}
	v.units = nil
}

// inUnit reports whether any word is an address in a unit that is being traced.
func (v *Visitor) inUnit(at native.Addr) bool {
	return v.units != nil && at>>addressBits == 0 && !v.heap.Contains(at) && isCondemned(at)
}

func (v *Visitor) reachUnit(at native.Addr) {
	if v.inUnit(at) {
		v.units.Reach(at)
	}
}

// reachUnitsOf follows the references that o has apart from its slots.
func (v *Visitor) reachUnitsOf(o abi.Object, table *abi.MethodTable) {
	if v.units == nil {
		return
	}
	v.reachUnit(native.AddrOf(table))
	switch {
	case table.Flags&abi.FlagHoldsCode == 0:
	case table.Flags&abi.FlagHasComponentSize == 0:
		v.reachUnit((o + abi.DelegateCode).Load())
		v.reachUnit((o + abi.DelegateAux).Load())
	default:
		for _, code := range native.Slice[native.Addr](abi.Elements(o), abi.Length(o)) {
			v.reachUnit(code)
		}
	}
}

// keepImplied keeps what survivors keep alive other than through their slots.
func (h *Heap) keepImplied(t tracer) {
	h.handles.keepDependents(t)
	for h.visitor.keepUnitRoots(t) {
		h.handles.keepDependents(t)
	}
}

// keepUnitRoots keeps the roots of reached units, until that reaches no more. It reports whether there were any.
func (v *Visitor) keepUnitRoots(t tracer) (progress bool) {
	for kept := len(v.roots); v.units != nil && v.units.VisitReached(v); kept = len(v.roots) {
		for _, r := range v.roots[kept:] {
			t.keep(r.object)
		}
		progress = true
	}
	return progress
}
