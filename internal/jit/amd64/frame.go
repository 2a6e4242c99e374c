package amd64

import (
	"cmp"
	"math"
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
	uses    []int32         // by slot
	offsets []int32         // by slot; zero if it has no room
	roots   []codeinfo.Root // by rising offset
	cleared []extent        // by the prolog; by rising offset
	waiting []*ir.Slot

	bytes       int32
	spillArea   int32 // the offset of its low end
	savedStack  int32
	outgoing    int32 // the most that any call's arguments take
	allocates   bool  // on the stack
	homesInArgs bool  // a slot lies among the stack arguments
	rests       bool  // between calls, the stack pointer is at the spill area
}

func (fr *frame) reset(f *ir.Func) {
	*fr = frame{
		uses: reuse.Zeroed(fr.uses, len(f.Slots)), offsets: reuse.Zeroed(fr.offsets, len(f.Slots)),
		roots: fr.roots[:0], cleared: fr.cleared[:0], waiting: fr.waiting,
	}
}

// slotAlign is the least alignment of a slot.
const slotAlign = 4

// layOut gives room to the slots. Those that need clearing go side by side.
func (fr *frame) layOut(f *ir.Func) {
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
	near, far := fr.divide(f)
	fr.placeAll(near, false)
	fr.placeAll(near, true)
	fr.placeAll(far, true)
	fr.placeAll(far, false)
	slices.Reverse(fr.roots)
	slices.SortFunc(fr.roots, func(a, b codeinfo.Root) int { return cmp.Compare(a.Offset, b.Offset) })
}

// divide returns the slots that need room: those that one byte of offset is to reach, and the rest.
// The first are the ones that are named most often for their size.
func (fr *frame) divide(f *ir.Func) (near, far []*ir.Slot) {
	fr.waiting = fr.waiting[:0]
	room, wanted := int64(-math.MinInt8-fr.bytes), int64(0)
	size := func(s *ir.Slot) int64 { return int64(max(s.Shape.Size, slotAlign)) }
	for i, slot := range f.Slots {
		if fr.uses[i] != 0 && fr.offsets[i] == 0 {
			fr.waiting, wanted = append(fr.waiting, slot), wanted+size(slot)
		}
	}
	if wanted <= room {
		return fr.waiting, nil
	}
	slices.SortFunc(fr.waiting, func(a, b *ir.Slot) int {
		return cmp.Or(cmp.Compare(int64(fr.uses[b.ID])*size(a), int64(fr.uses[a.ID])*size(b)), cmp.Compare(a.ID, b.ID))
	})
	n := 0
	for i, slot := range fr.waiting {
		if size(slot) <= room {
			fr.waiting[n], fr.waiting[i] = slot, fr.waiting[n]
			n, room = n+1, room-size(slot)
		}
	}
	return fr.waiting[:n], fr.waiting[n:]
}

// placeAll places those of slots that hold references, or the others.
func (fr *frame) placeAll(slots []*ir.Slot, traced bool) {
	least := int32(slotAlign)
	if traced {
		least = wordBytes
	}
	for _, slot := range slots {
		if (len(slot.Shape.Traced) != 0) == traced {
			fr.place(slot, fr.grow(max(slot.Shape.Size, 1), min(max(slot.Shape.Align, least), stackAlign)))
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
