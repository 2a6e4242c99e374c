package heap

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Roots is whatever refers to objects from outside the heap, other than handles.
type Roots interface {
	// VisitRoots must not call the Heap's methods, except Contains. One pause may call it twice.
	VisitRoots(v *Visitor)
}

// A rootScope says which roots a visit is for.
type rootScope uint8

const (
	youngRoots rootScope = iota // those of condemned objects, which will be updated
	allRoots                    // the same, with everything condemned
	firstMarks                  // those of old objects, as a cycle starts
	laterMarks                  // the same, without the statics that the cycle knows already
)

// A Visitor is told of roots. A slot may be a Go variable or native memory, may
// be visited twice, and may hold null or an address outside the heap.
//
// Slots are updated after VisitRoots returns, so a temporary copy will not do.
type Visitor struct {
	heap   *Heap
	scope  rootScope
	traits uint8 // of the regions that matter
	roots  []root
	pins   []abi.Object
	seen   int
	units  Units // nil unless they are being traced
	// seenBeforeHandles is the part of seen that a larger eden would save. The handles to see grow with it.
	seenBeforeHandles int

	unwatched [][]native.Addr // the statics that a young collection has looked at, by region
	passed    [][]native.Addr // those that a cycle's later visit has not, for the judge
}

// A root is a slot that points into an object.
type root struct {
	slot   *native.Addr
	object abi.Object
	offset native.Addr
}

// Ref visits a slot that holds an object.
func (v *Visitor) Ref(slot *abi.Object) {
	o := *slot
	if v.heap.config.Verify {
		v.heap.verifyRoot(o)
	}
	if v.concerns(o) {
		v.roots = append(v.roots, root{slot, o, 0})
	}
}

// Refs is Ref for slots in native memory.
func (v *Visitor) Refs(slots []native.Addr) {
	for _, slot := range slots {
		v.Ref(native.At[abi.Object](slot))
	}
}

// Interior visits a slot that holds any address. It keeps alive the object that
// the address is in or just past, if there is one.
func (v *Visitor) Interior(slot *native.Addr) {
	if o := v.objectAt(*slot); o != 0 {
		v.roots = append(v.roots, root{slot, o, *slot - o})
	}
}

// Pin keeps alive, and in place, the object that addr is in or just past.
func (v *Visitor) Pin(addr native.Addr) {
	if o := v.objectAt(addr); o != 0 {
		v.pins = append(v.pins, o)
	}
}

func (v *Visitor) objectAt(addr native.Addr) abi.Object {
	if v.inUnit(addr) {
		v.units.Reach(addr)
	} else if v.concerns(addr) {
		return v.heap.objectAt(addr)
	}
	return 0
}

func (v *Visitor) concerns(addr native.Addr) bool {
	v.seen++
	return v.heap.Contains(addr) && hasTrait(addr, v.traits) || v.inUnit(addr)
}

// Statics visits all the roots in one region outside the heap, whose stores go through the
// write barrier. A young collection passes over them if it has seen no store that matters.
// They are lasting if their memory is never freed. The list may grow, but not change.
func (v *Visitor) Statics(slots []native.Addr, lasting bool) {
	h := v.heap
	switch {
	case v.scope == allRoots || v.scope != youngRoots && !lasting:
		v.Refs(slots)
	case v.scope == firstMarks:
		h.cycle.marking.addSlots(slots)
	case v.scope == laterMarks:
		v.passed = append(v.passed, slots)
	case hasTrait(slots[0], native.Watched) && (lasting || h.cycle.phase != evacuating):
		h.verifyWatched(slots)
	default:
		v.Refs(slots)
		v.unwatched = append(v.unwatched, slots)
		if lasting && h.cycle.phase == marking {
			h.cycle.marking.addSlots(slots)
		}
	}
}

// watchStatics follows a young collection. It leaves to the barrier the statics that the next need not see.
func (v *Visitor) watchStatics() {
	matters := func(slot native.Addr) bool { return hasTrait(slot.Load(), native.Young|native.Leaving) }
	for _, slots := range v.unwatched {
		if slices.ContainsFunc(slots, matters) {
			unwatch(slots[0])
		} else if coverOutside(slots[0]) {
			*traitsOf(slots[0]) |= native.Watched
		}
	}
	clear(v.unwatched)
	v.unwatched = v.unwatched[:0]
}

// visit lists the roots. Nothing may move until the list is complete, since any root may be a pin.
func (h *Heap) visit(roots Roots, scope rootScope) *Visitor {
	v := &h.visitor
	v.scope, v.traits = scope, condemned
	if scope >= firstMarks {
		v.traits = native.Old
	}
	clear(v.roots)
	v.roots, v.pins, v.seen, v.units, v.passed = v.roots[:0], v.pins[:0], 0, nil, nil
	roots.VisitRoots(v)
	return v
}

// objectsFrom returns the objects of the roots from the given one on.
func (v *Visitor) objectsFrom(first int) []abi.Object {
	objects := make([]abi.Object, 0, len(v.roots)-first)
	for _, r := range v.roots[first:] {
		objects = append(objects, r.object)
	}
	return objects
}
