package heap

import (
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// A judge is a second mark, made with the world stopped when a cycle has finished its own.
// It shares no code or table with that, and panics if it reaches anything that the cycle has missed.
type judge struct {
	*Heap
	seen []uint64 // a bit for each word
	work []abi.Object
}

func (h *Heap) judge() {
	j := &judge{Heap: h, seen: make([]uint64, (h.usedEnd()-h.start)/cardBytes)}
	v := &h.visitor
	for _, o := range slices.Concat(v.objectsFrom(0), v.pins, h.finalizers.ready) {
		j.reach(o, 0)
	}
	for _, slot := range slices.Concat(v.passed...) {
		j.reach(slot.Load(), slot)
	}
	for _, base := range h.young {
		for o := range h.starts.all(base, base+regionBytes) {
			j.reach(o, 0)
		}
	}
	// Dead handles have been cleared, so whatever any handle still holds must be alive.
	for slot := h.handleSpace; slot < h.handles.end; slot += wordBytes {
		j.reach(slot.Load(), slot)
	}
	for len(j.work) > 0 {
		o := j.work[len(j.work)-1]
		j.work = j.work[:len(j.work)-1]
		unitWordsOf(o, abi.TableOf(o), func(at native.Addr) { j.checkUnit(at, o) })
		for slot := range plainSlots(o) {
			j.reach(slot.Load(), slot)
		}
	}
}

func (j *judge) reach(o abi.Object, from native.Addr) {
	if !j.Contains(o) {
		j.checkUnit(o, from)
		return
	}
	word := (o - j.start) / wordBytes
	switch {
	case !j.isReference(o):
		j.fail("is not an object", o, from)
	case hasTrait(o, native.Old) && !j.marks.has(o):
		j.fail("is not marked", o, from)
	case j.seen[word/64]>>(word%64)&1 == 0:
		j.seen[word/64] |= 1 << (word % 64)
		j.work = append(j.work, o)
	}
}

func (j *judge) checkUnit(at, from native.Addr) {
	if j.visitor.inUnit(at) && !j.visitor.units.Reached(at) {
		j.fail("is in a unit that was not reached", at, from)
	}
}

func (j *judge) fail(problem string, o abi.Object, from native.Addr) {
	panic(fmt.Errorf("wrong marks in collection %d: %#x, which is reachable through %#x, %s", j.totals.Collections+1, o, from, problem))
}
