package heap

import (
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// verify panics if any object, reachable or not, overlaps another, refers to
// something that is no object, or has missed the write barrier.
func (h *Heap) verify(when string) {
	if !h.config.Verify {
		return
	}
	for i := range h.regions {
		if err := h.verifyRegion(h.regionStart(i)); err != nil {
			panic(fmt.Errorf("corrupt heap %s collection %d: %w", when, h.stats.Collections+1, err))
		}
	}
	for slot := h.handleSpace; slot < h.handles.end; slot += wordBytes {
		if problem := h.slotProblem(slot); problem != "" {
			panic(fmt.Errorf("corrupt heap %s collection %d: handle %#x has the reference %#x, which %s",
				when, h.stats.Collections+1, slot, slot.Load(), problem))
		}
	}
}

func (h *Heap) verifyRegion(base native.Addr) error {
	r := h.regionOf(base)
	if got := *generationOf(base); got != r.kind.generation() {
		return fmt.Errorf("region %#x of kind %d is in generation %d", base, r.kind, got)
	}
	if r.kind == hugeRegion && regionBase(r.owner) == base {
		return h.verifyObject(r.owner)
	}
	if r.kind == edenRegion {
		h.recordEden(r, r.top)
	}
	free := base
	for o := range h.recorded(base, base+regionBytes) {
		end := o.Add(abi.SizeOf(o))
		if o < free || end > r.top || r.kind == freeRegion {
			return fmt.Errorf("object %#x to %#x is outside the space from %#x to %#x", o, end, free, r.top)
		}
		if err := h.verifyObject(o); err != nil {
			return err
		}
		free = end
	}
	return nil
}

// verifyObject reads the layout in the plainest way, as a check on pushSlots.
func (h *Heap) verifyObject(o abi.Object) error {
	table := abi.TableOf(o)
	if table.Flags&abi.FlagHasRefs == 0 {
		return nil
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
			if refs[i/64]>>(i%64)&1 == 0 {
				continue
			}
			slot := value.Add(i * wordBytes)
			if problem := h.slotProblem(slot); problem != "" {
				return fmt.Errorf("object %#x of type %d has at offset %d the reference %#x, which %s",
					o, table.ID, slot-o, slot.Load(), problem)
			}
		}
		value = value.Add(table.ComponentSize())
	}
	return nil
}

func (h *Heap) slotProblem(slot native.Addr) string {
	switch o := slot.Load(); {
	case !h.isReference(o):
		return "is not an object"
	case h.isOld(slot) && *generationOf(o) == native.Young && *h.cardOf(slot) == 0:
		return "is young and missed the write barrier"
	}
	return ""
}

func (h *Heap) isReference(o abi.Object) bool {
	if !h.Contains(o) {
		return o>>addressBits == 0 && o%abi.ObjectAlign == 0
	}
	return h.objectAt(o) == o
}

func (h *Heap) verifyRoot(o abi.Object) {
	if !h.isReference(o) {
		panic(fmt.Errorf("corrupt root in collection %d: %#x is not an object", h.stats.Collections+1, o))
	}
}
