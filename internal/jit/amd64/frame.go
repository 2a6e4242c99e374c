package amd64

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/backend"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
	"github.com/ilk/ilk/internal/native"
)

// A frame has, from the frame pointer down: what is inherited or has a home,
// the other slots, the spill area, and a call's stack arguments while it lasts.
type frame struct {
	used    []bool          // by slot
	offsets []int32         // by slot; zero if it has no room
	roots   []codeinfo.Root // by rising offset

	bytes       int32
	spillArea   int32 // the offset of its low end
	savedStack  int32
	outgoing    int32 // the most that any call's arguments take
	allocates   bool  // on the stack
	homesInArgs bool  // a slot lies among the stack arguments
	rests       bool  // between calls, the stack pointer is at the spill area
}

func (fr *frame) reset(f *ir.Func) {
	*fr = frame{used: reuse.Zeroed(fr.used, len(f.Slots)), offsets: reuse.Zeroed(fr.offsets, len(f.Slots)), roots: fr.roots[:0]}
}

// layOut gives room to the slots. Those that need clearing go side by side,
// and large ones last, so that most offsets fit in a byte.
func (fr *frame) layOut(f *ir.Func) {
	const smallSlotBytes = 64
	fr.bytes = f.Inherited
	for _, slot := range f.Slots {
		if slot.Home != 0 {
			fr.place(slot, slot.Home)
			fr.bytes = max(fr.bytes, -slot.Home)
			fr.homesInArgs = fr.homesInArgs || slot.Home > 0
		}
	}
	if fr.allocates {
		fr.savedStack = fr.grow(wordBytes, wordBytes)
	}
	fr.placeAll(f, func(s *ir.Slot) bool { return s.Shape.Size <= smallSlotBytes && len(s.Shape.Traced) == 0 })
	fr.placeAll(f, func(s *ir.Slot) bool { return s.Shape.Size <= smallSlotBytes })
	fr.placeAll(f, func(*ir.Slot) bool { return true })
	slices.Reverse(fr.roots)
	slices.SortFunc(fr.roots, func(a, b codeinfo.Root) int { return cmp.Compare(a.Offset, b.Offset) })
}

func (fr *frame) placeAll(f *ir.Func, wanted func(*ir.Slot) bool) {
	for i, slot := range f.Slots {
		if fr.used[i] && fr.offsets[i] == 0 && wanted(slot) {
			align := min(max(slot.Shape.Align, 4), stackAlign)
			if len(slot.Shape.Traced) != 0 {
				align = max(align, wordBytes)
			}
			fr.place(slot, fr.grow(max(slot.Shape.Size, 1), align))
		}
	}
}

func (fr *frame) place(slot *ir.Slot, offset int32) {
	fr.offsets[slot.ID] = offset
	for _, part := range slices.Backward(slot.Shape.Traced) {
		fr.roots = append(fr.roots, codeinfo.Root{Offset: offset + part.Offset, Kind: part.Kind, Pinned: slot.Pinned})
	}
}

// grow adds room at the low end and returns its offset.
func (fr *frame) grow(size, align int32) int32 {
	if size > backend.MaxFrameBytes-fr.bytes {
		refuse("%w", backend.ErrFrameSize)
	}
	fr.bytes = native.AlignUp(fr.bytes+size, align)
	return -fr.bytes
}

func (fr *frame) addSpillArea(f *ir.Func, size int32) {
	fr.spillArea = fr.grow(size, stackAlign)
	fr.rests = !fr.allocates && !slices.ContainsFunc(f.Regions, func(r *ir.Region) bool { return r.Filter != nil })
}
