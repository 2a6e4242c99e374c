package heap

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Tracing works from a stack of the slots that refer to condemned objects. It
// lies in the heap's work space and cannot overflow; top is its first free word.

// everywhere, as the end of a range, leaves no slot out.
const everywhere = ^native.Addr(0)

// pushRoot starts a stack with a slot that holds o.
func (l *layout) pushRoot(o abi.Object) (top native.Addr) {
	l.rootSlot.Store(o)
	l.workSpace.Store(l.rootSlot)
	return l.workSpace + wordBytes
}

// hasSimpleRefs reports whether RefBits alone describes a type's objects.
func hasSimpleRefs(table *abi.MethodTable) bool {
	return table.Flags&abi.FlagHasComponentSize == 0 && table.RefWords <= 64
}

// pushWords pushes those of the count words at base that refs selects. The first
// is pushed last, so that objects are copied in the order of the fields that lead
// to them. Shifting beats searching for bits, which some processors do slowly.
func pushWords(top, base native.Addr, refs uint64, count uint32) native.Addr {
	slot := base + native.Addr(count)*wordBytes
	for refs <<= -count % 64; refs != 0; refs <<= 1 {
		if slot -= wordBytes; int64(refs) < 0 && isCondemned(slot.Load()) {
			top.Store(slot)
			top += wordBytes
		}
	}
	return top
}

// pushSlots pushes the slots of o that lie from lo up to hi.
func pushSlots(top native.Addr, o abi.Object, table *abi.MethodTable, lo, hi native.Addr) native.Addr {
	if table.Flags&abi.FlagHasRefs == 0 {
		return top
	}
	if table.Flags&abi.FlagHasComponentSize == 0 {
		return pushValue(top, o, table, lo, hi)
	}
	stride := native.Addr(table.ComponentSize())
	first := o.Add(int(table.BaseSize) - abi.HeaderBytes)
	lo, hi = max(lo, first), min(hi, first+stride*native.Addr(abi.Length(o)))
	if stride == wordBytes {
		for slot := hi - wordBytes; slot >= lo; slot -= wordBytes {
			if isCondemned(slot.Load()) {
				top.Store(slot)
				top += wordBytes
			}
		}
		return top
	}
	for element := lo - (lo-first)%stride; element < hi; element += stride {
		if element >= lo && element+stride <= hi && table.RefWords <= 64 {
			top = pushWords(top, element, table.RefBits, table.RefWords)
		} else {
			top = pushValue(top, element, table, lo, hi)
		}
	}
	return top
}

// pushValue is pushSlots for the fields of one object or element.
func pushValue(top, base native.Addr, table *abi.MethodTable, lo, hi native.Addr) native.Addr {
	if table.RefWords <= 64 {
		return pushWords(top, base, clip(table.RefBits, base, lo, hi), table.RefWords)
	}
	for _, refs := range native.Slice[uint64](table.RefMap, int(table.RefWords+63)/64) {
		top = pushWords(top, base, clip(refs, base, lo, hi), 64)
		base += 64 * wordBytes
	}
	return top
}

// clip drops the bits of the words at base that are not from lo up to hi.
func clip(refs uint64, base, lo, hi native.Addr) uint64 {
	if hi <= base {
		return 0
	}
	if lo > base {
		refs &^= 1<<((lo-base)/wordBytes) - 1
	}
	return refs & (1<<((hi-base)/wordBytes) - 1)
}

// moveObject copies an object and its header to a lower or a separate address.
func moveObject(to, from abi.Object, size int) {
	copy((to - abi.HeaderBytes).Bytes(size), (from - abi.HeaderBytes).Bytes(size))
}
