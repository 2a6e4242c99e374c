package heap

import "github.com/ilk/ilk/internal/abi"

// MostFinalizations is how many times an object's finalizer can be due at once.
const MostFinalizations = queued - 1 - Suppressed

// TakeFinalizable moves objects from the queue to batch, each once for every run of its finalizer that
// is due, and returns how many it stored. The caller must keep them alive. They count as registered
// again, so a finalizer can still suppress another: generated code takes one off as it runs each.
func (h *Heap) TakeFinalizable(batch []abi.Object) (count int) {
	t := &h.finalizers
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.ready) > 0 {
		o := t.ready[0]
		r := h.registrationOf(o)
		runs := int(*r&^queued - Suppressed)
		if count+runs > len(batch) {
			break
		}
		t.ready, t.aged, t.young = t.ready[1:], max(t.aged-1, 0), append(t.young, o)
		*r &^= queued
		for range runs {
			batch[count] = o
			count++
		}
	}
	return count
}
