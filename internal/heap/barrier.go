package heap

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// WriteRef stores v in slot, which may be anywhere, with the write barrier.
func (h *Heap) WriteRef(slot native.Addr, v abi.Object) {
	slot.Store(v)
	if !hasTrait(slot, native.Watched) {
		return
	}
	switch traits := *traitsOf(v) & h.watch.Wanted; {
	case traits == 0 || traits == native.Old && h.marks.has(v):
	case !hasTrait(slot, native.Carded):
		unwatch(slot)
	case traits == native.Young:
		h.youngCards.mark(slot)
	default:
		h.changedCards.mark(slot)
	}
}

// WroteRange is the write barrier for references that were copied to a range
// within one object, or outside the heap.
func (h *Heap) WroteRange(start native.Addr, bytes int) {
	switch {
	case bytes == 0:
	case !hasTrait(start, native.Carded):
		for base := regionBase(start); base < start.Add(bytes); base += regionBytes {
			unwatch(base)
		}
	default:
		h.youngCards.markRange(start, start.Add(bytes))
		if h.watch.Wanted != native.Young {
			h.changedCards.markRange(start, start.Add(bytes))
		}
	}
}

// unwatch has the next collection look at the statics in a region. Until then, stores to them need no record.
func unwatch(slot native.Addr) {
	if hasTrait(slot, native.Watched) {
		*traitsOf(slot) &^= native.Watched
	}
}

// want has the barrier record stores of what has any of the traits, and of young objects. The world must be stopped.
func (h *Heap) want(traits uint8) {
	if traits |= native.Young; traits != h.watch.Wanted {
		h.watch.Wanted = traits
		for t := range h.mutators {
			t.Watch = h.watch
		}
	}
}
