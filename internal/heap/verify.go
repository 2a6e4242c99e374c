package heap

import (
	"fmt"
	"iter"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// verify panics if any object, reachable or not, overlaps another, refers to
// something that is no object, or has missed the write barrier.
func (h *Heap) verify(when string) {
	if !h.config.Verify {
		return
	}
	if err := h.verifyAll(); err != nil {
		panic(fmt.Errorf("corrupt heap %s collection %d: %w", when, h.totals.Collections+1, err))
	}
}

func (h *Heap) verifyAll() error {
	for i := range h.regions {
		h.recordEden(&h.regions[i], 0, everywhere.limit)
	}
	for i := range h.regions {
		if err := h.verifyRegion(h.regionStart(i)); err != nil {
			return err
		}
	}
	for slot := h.handleSpace; slot < h.handles.end; slot += wordBytes {
		if problem := h.slotProblem(slot); problem != "" {
			return fmt.Errorf("handle %#x has the reference %#x, which %s", slot, slot.Load(), problem)
		}
	}
	return nil
}

func (h *Heap) verifyRegion(base native.Addr) error {
	r := h.regionOf(base)
	if got := *traitsOf(base) &^ native.Leaving; got != r.space.traits() {
		return fmt.Errorf("region %#x of space %d has the traits %#x", base, r.space, got)
	}
	free := base + abi.HeaderBytes
	if owner := *h.ownerOf(base); owner != 0 {
		free = owner.Add(abi.SizeOf(owner))
	}
	for o := range h.starts.all(base, base+regionBytes) {
		end := o.Add(abi.SizeOf(o))
		if o < free || end > r.top && !r.space.isFixed() || r.space == freeSpace {
			return fmt.Errorf("object %#x to %#x is outside the space from %#x to %#x", o, end, free, r.top)
		}
		if free = end; h.cycle.phase == forgetting && h.isUnswept(base) && !h.marks.has(o) {
			continue
		}
		for slot := range plainSlots(o) {
			if problem := h.slotProblem(slot); problem != "" {
				return fmt.Errorf("object %#x of type %d has at offset %d the reference %#x, which %s",
					o, abi.TableOf(o).ID, slot-o, slot.Load(), problem)
			}
		}
	}
	return nil
}

// plainSlots reads an object's layout in the plainest way, as a check on pushSlots.
func plainSlots(o abi.Object) iter.Seq[native.Addr] {
	return func(yield func(native.Addr) bool) {
		table := abi.TableOf(o)
		if table.Flags&abi.FlagHasRefs == 0 {
			return
		}
		value, count := o, 1
		if table.Flags&abi.FlagHasComponentSize != 0 {
			value, count = abi.Elements(o), abi.Length(o)
		}
		refs := []uint64{table.RefBits}
		if table.RefWords > 64 {
			refs = native.Slice[uint64](table.RefMap, int(table.RefWords+63)/64)
		}
		for range count {
			for i := range int(table.RefWords) {
				if refs[i/64]>>(i%64)&1 != 0 && !yield(value.Add(i*wordBytes)) {
					return
				}
			}
			value = value.Add(table.ComponentSize())
		}
	}
}

func (h *Heap) slotProblem(slot native.Addr) string {
	switch o := slot.Load(); {
	case !h.isReference(o):
		return "is not an object"
	case hasTrait(slot, native.Carded) && hasTrait(o, native.Young) && *h.youngCards.cardOf(slot) == 0:
		return "is young and missed the write barrier"
	}
	return ""
}

func (h *Heap) isReference(o abi.Object) bool {
	if !h.Contains(o) {
		return o>>addressBits == 0 && o%abi.ObjectAlign == 0
	}
	return o%abi.ObjectAlign == 0 && h.starts.has(o)
}

func (h *Heap) verifyRoot(o abi.Object) {
	if !h.isReference(o) {
		panic(fmt.Errorf("corrupt root in collection %d: %#x is not an object", h.totals.Collections+1, o))
	}
}

// verifyWatched checks statics that a young collection passes over.
func (h *Heap) verifyWatched(slots []native.Addr) {
	if !h.config.Verify && !h.config.Restless {
		return
	}
	for _, slot := range slots {
		if isCondemned(slot.Load()) {
			panic(fmt.Errorf("corrupt root in collection %d: the static %#x missed the write barrier", h.totals.Collections+1, slot))
		}
	}
}
