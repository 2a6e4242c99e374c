package heap

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Tracing works from a stack of slots. The functions here push those whose
// objects are in regions with any of the given traits.

// everywhere is a range that leaves no slot out.
var everywhere = cursor{0, ^native.Addr(0)}

// hasSimpleRefs reports whether RefBits alone describes a type's objects.
func hasSimpleRefs(table *abi.MethodTable) bool {
	return table.Flags&abi.FlagHasComponentSize == 0 && table.RefWords <= 64
}

// sizeWith is abi.SizeOf for an object whose first word may have been overwritten.
func sizeWith(o abi.Object, table *abi.MethodTable) int {
	if table.Flags&abi.FlagHasComponentSize == 0 {
		return int(table.BaseSize)
	}
	return table.SizeFor(abi.Length(o))
}

// pushWords pushes those of the count words at base that refs selects. The first
// is pushed last, so that objects are copied in the order of the fields that lead
// to them. Shifting beats searching for bits, which some processors do slowly.
func pushWords(stack []native.Addr, traits uint8, base native.Addr, refs uint64, count uint32) []native.Addr {
	slot := base + native.Addr(count)*wordBytes
	for refs <<= -count % 64; refs != 0; refs <<= 1 {
		if slot -= wordBytes; int64(refs) < 0 && hasTrait(slot.Load(), traits) {
			stack = append(stack, slot)
		}
	}
	return stack
}

// pushSlots pushes the slots of o that lie within a range.
func pushSlots(stack []native.Addr, traits uint8, o abi.Object, table *abi.MethodTable, within cursor) []native.Addr {
	if table.Flags&abi.FlagHasRefs == 0 {
		return stack
	}
	if table.Flags&abi.FlagHasComponentSize == 0 {
		return pushValue(stack, traits, o, table, within)
	}
	stride := native.Addr(table.ComponentSize())
	first := o.Add(int(table.BaseSize) - abi.HeaderBytes)
	lo, hi := max(within.next, first), min(within.limit, first+stride*native.Addr(abi.Length(o)))
	if stride == wordBytes {
		for slot := hi - wordBytes; slot >= lo; slot -= wordBytes {
			if hasTrait(slot.Load(), traits) {
				stack = append(stack, slot)
			}
		}
		return stack
	}
	for element := lo - (lo-first)%stride; element < hi; element += stride {
		switch {
		case element < lo || element+stride > hi || table.RefWords > 64:
			stack = pushValue(stack, traits, element, table, cursor{lo, hi})
		case table.RefBits&(table.RefBits-1) != 0:
			stack = pushWords(stack, traits, element, table.RefBits, table.RefWords)
		default: // one reference, as in the entries of most dictionaries
			if slot := element + native.Addr(table.RefWords-1)*wordBytes; hasTrait(slot.Load(), traits) {
				stack = append(stack, slot)
			}
		}
	}
	return stack
}

// pushValue is pushSlots for the fields of one object or element.
func pushValue(stack []native.Addr, traits uint8, base native.Addr, table *abi.MethodTable, within cursor) []native.Addr {
	if table.RefWords <= 64 {
		return pushWords(stack, traits, base, clip(table.RefBits, base, within.next, within.limit), table.RefWords)
	}
	for _, refs := range native.Slice[uint64](table.RefMap, int(table.RefWords+63)/64) {
		stack = pushWords(stack, traits, base, clip(refs, base, within.next, within.limit), 64)
		base += 64 * wordBytes
	}
	return stack
}

// pushRange pushes the slots of all the recorded objects that lie within a part of one region.
func (l *layout) pushRange(stack []native.Addr, traits uint8, within cursor) []native.Addr {
	if o := l.straddler(within.next); o != 0 {
		stack = pushSlots(stack, traits, o, abi.TableOf(o), within)
	}
	for o := range l.starts.all(within.next, within.limit) {
		stack = pushSlots(stack, traits, o, abi.TableOf(o), within)
	}
	return stack
}

// moveObject copies an object and its header to a lower or a separate address.
func moveObject(to, from abi.Object, size int) {
	copy((to - abi.HeaderBytes).Bytes(size), (from - abi.HeaderBytes).Bytes(size))
}
