package opt

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// An access is a use of some bytes of a slot.
type access struct {
	v                  *ir.Value
	slot, offset, size int32
	kind               abi.Kind // Void for a Move, Zero or State, which take the bytes in bulk
}

func (a access) end() int32 { return a.offset + a.size }

// A part is a range of a slot that one value can hold, and that no load or
// store crosses the edge of.
type part struct {
	slot *ir.Slot
	abi.Part
	accesses []access
	inBulk   bool // something takes it as memory
}

func (p *part) end() int32 { return p.Offset + p.Kind.Size() }

// A survey finds the parts of the slots whose addresses do not escape.
type survey struct {
	slots          []slotUse // by slot ID
	scalars, spare []access
	bulks          []access
	parts          []part
}

type slotUse struct {
	escapes, hasFields bool
	accesses           int // how many there are and then, once they are sorted, where they end
	first, end         int // its range of survey.parts
}

func (s *survey) partsOf(slot int32) []part { return s.parts[s.slots[slot].first:s.slots[slot].end] }

// overlapping returns the parts that have a byte in common with a.
func (s *survey) overlapping(a access) []part {
	parts := s.partsOf(a.slot)
	first, _ := slices.BinarySearchFunc(parts, a.offset+1, func(p part, offset int32) int { return cmp.Compare(p.end(), offset) })
	end, _ := slices.BinarySearchFunc(parts, a.end(), func(p part, offset int32) int { return cmp.Compare(p.Offset, offset) })
	return parts[first:max(first, end)]
}

func (s *survey) take(f *ir.Func) {
	s.slots, s.scalars, s.bulks, s.parts = reuse.Zeroed(s.slots, len(f.Slots)), s.scalars[:0], s.bulks[:0], s.parts[:0]
	for _, slot := range f.Slots {
		s.slots[slot.ID].escapes = slot.Exposed
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, a := range v.Args {
				if a.Op == ir.SlotAddr {
					s.note(v, i)
				}
			}
		}
	}
	s.bulks = slices.DeleteFunc(s.bulks, func(a access) bool { return s.slots[a.slot].escapes })
	s.sortScalars()
	for rest := s.scalars; len(rest) > 0; {
		n, end := 1, rest[0].end()
		for ; n < len(rest) && rest[n].slot == rest[0].slot && rest[n].offset < end; n++ {
			end = max(end, rest[n].end())
		}
		s.addPart(f.Slots[rest[0].slot], rest[:n], end)
		rest = rest[n:]
	}
	for _, a := range s.bulks {
		parts := s.overlapping(a)
		for i := range parts {
			parts[i].inBulk = true
		}
	}
}

// sortScalars orders the accesses by slot and offset, and drops those to slots that escape.
func (s *survey) sortScalars() {
	total := 0
	for i := range s.slots {
		if use := &s.slots[i]; !use.escapes {
			use.accesses, total = total, total+use.accesses
		}
	}
	found := s.scalars
	s.scalars, s.spare = slices.Grow(s.spare[:0], total)[:total], found
	for _, a := range found {
		if use := &s.slots[a.slot]; !use.escapes {
			s.scalars[use.accesses] = a
			use.accesses++
		}
	}
	start := 0
	for _, use := range s.slots {
		if use.escapes {
			continue
		}
		if use.hasFields {
			slices.SortFunc(s.scalars[start:use.accesses], func(a, b access) int { return int(a.offset - b.offset) })
		}
		start = use.accesses
	}
}

// note records how v uses the slot whose address is its argument i.
func (s *survey) note(v *ir.Value, i int) {
	slot, offset := v.Args[i].Slot(), v.Args[i].Int
	a := access{v: v, slot: slot.ID, size: -1}
	switch {
	case v.Flags&ir.Volatile != 0:
	case v.Op == ir.Load, v.Op == ir.Store && i == 0:
		a.kind, a.size, offset = v.Mem, v.Mem.Size(), offset+v.Int
	case v.Op == ir.Move, v.Op == ir.Zero:
		a.size = v.Shape().Size
	case v.Op == ir.State && v.Frame().Pieces[i].Part.Kind == abi.Void:
		a.size = slot.Shape.Size
	}
	switch a.offset = int32(offset); {
	case a.size < 0 || offset < 0 || offset+int64(a.size) > int64(slot.Shape.Size):
		s.slots[slot.ID].escapes = true
	case a.kind == abi.Void:
		s.bulks = append(s.bulks, a)
	default:
		use := &s.slots[slot.ID]
		s.scalars, use.accesses, use.hasFields = append(s.scalars, a), use.accesses+1, use.hasFields || offset != 0
	}
}

// addPart makes a part for accesses that overlap one another, if a value can hold them all.
func (s *survey) addPart(slot *ir.Slot, accesses []access, end int32) {
	start := accesses[0].offset
	kind := kindToHold(slot.Shape, accesses, start, end)
	if kind == abi.Void {
		return
	}
	use := &s.slots[slot.ID]
	if use.first == use.end {
		use.first = len(s.parts)
	}
	s.parts = append(s.parts, part{slot: slot, Part: abi.Part{Offset: start, Kind: kind}, accesses: accesses})
	use.end = len(s.parts)
}

func kindToHold(shape *abi.Shape, accesses []access, start, end int32) abi.Kind {
	uniform := !slices.ContainsFunc(accesses, func(a access) bool { return a.size != end-start })
	if traced := tracedWithin(shape, start, end); len(traced) > 0 {
		if uniform && traced[0].Offset == start && traced[0].Kind.Size() == end-start {
			return traced[0].Kind
		}
		return abi.Void
	}
	if !uniform {
		return ir.IntegerOfSize(end - start)
	}
	kind := accesses[max(0, slices.IndexFunc(accesses, func(a access) bool { return a.v.Op == ir.Load }))].kind
	if kind.IsTraced() {
		return abi.I64
	}
	return kind
}

// tracedWithin returns the traced words that have a byte in the range.
func tracedWithin(shape *abi.Shape, start, end int32) []abi.Part {
	byOffset := func(p abi.Part, offset int32) int { return cmp.Compare(p.Offset, offset) }
	first, _ := slices.BinarySearchFunc(shape.Traced, start-abi.Ref.Size()+1, byOffset)
	last, _ := slices.BinarySearchFunc(shape.Traced, end, byOffset)
	return shape.Traced[first:last]
}
