package heap

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Units is memory outside the heap whose owners die when nothing refers to it:
// no slot, no object's method table, and no code address that an object holds.
// Its methods are called only in a pause, after the visit that gave it to TraceUnits.
type Units interface {
	// Reach notes a reference to an address in a region that SetUnitRegion has named.
	Reach(at native.Addr)
	Reached(at native.Addr) bool
	// VisitReached shows v the roots of the owners reached since the last call, and reports whether there were any.
	VisitReached(v *Visitor) bool
	// Conclude says that the trace is complete. A pause that does not call it has proved nothing dead.
	Conclude()
}

// SetUnitRegion says whether a region outside the heap now holds the memory of units.
// Nothing there may be in use yet, or any more.
func SetUnitRegion(base native.Addr, holds bool) {
	if !coverOutside(base) {
		panic(native.ErrArenaFull)
	}
	if *traitsOf(base) = 0; holds {
		*traitsOf(base) = native.InUnit
	}
}

// CanTraceUnits reports whether the visit is for a collection that can tell which units are dead.
func (v *Visitor) CanTraceUnits() bool {
	return v.scope == allRoots || v.scope == firstMarks || v.scope == laterMarks && v.heap.cycle.marking.tracesUnits()
}

// TraceUnits makes such a collection do so. It must come before any root is visited.
func (v *Visitor) TraceUnits(units Units) { v.units = units }

// inUnit reports whether any word is an address in a unit that is being traced.
func (v *Visitor) inUnit(at native.Addr) bool { return v.units != nil && isInUnit(at) }

func isInUnit(at native.Addr) bool { return at>>addressBits == 0 && hasTrait(at, native.InUnit) }

// unitWordsOf calls f with the words that may refer to units from o, apart from its slots.
func unitWordsOf(o abi.Object, table *abi.MethodTable, f func(native.Addr)) {
	f(native.AddrOf(table))
	switch {
	case table.Flags&abi.FlagHoldsCode == 0:
	case table.Flags&abi.FlagHasComponentSize == 0:
		f((o + abi.DelegateCode).Load())
		f((o + abi.DelegateAux).Load())
	default:
		for _, code := range native.Slice[native.Addr](abi.Elements(o), abi.Length(o)) {
			f(code)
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
		t.keep(v.objectsFrom(kept)...)
		progress = true
	}
	return progress
}
