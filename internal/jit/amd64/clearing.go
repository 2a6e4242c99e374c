package amd64

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// An extent is a range of offsets from the frame pointer.
type extent struct{ start, end int32 }

func (x extent) holds(y extent) bool { return x.start <= y.start && y.end <= x.end }

// planClearing decides what the prolog zeroes: whatever the first block would zero before it has
// any other use for the slot, and the traced words that it does not set before anything can see them.
func (s *selector) planClearing() {
	fr := &s.frame
	var room [32]extent
	set := room[:0]
	if s.fn.Inherited == 0 {
		s.takeOverZeroing()
		set = fr.setAtOnce(s.fn.Entry(), set)
	}
	for _, root := range fr.roots {
		word := extent{root.Offset, root.Offset + wordBytes}
		if root.Offset < -s.fn.Inherited && !slices.ContainsFunc(set, func(x extent) bool { return x.holds(word) }) {
			fr.cleared = append(fr.cleared, word)
		}
	}
	slices.SortFunc(fr.cleared, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
}

func (s *selector) takeOverZeroing() {
	fr := &s.frame
	s.counts = reuse.Zeroed(s.counts, len(s.fn.Slots))
	mentions := s.counts
	for _, v := range s.fn.Entry().Values {
		if x, ok := fr.initializedBy(v); ok && v.WritesZeros() && x.end <= 0 && mentions[v.Args[0].Slot().ID] == 0 {
			fr.cleared, s.notes[v.ID].inProlog = append(fr.cleared, x), true
			continue
		}
		for _, arg := range v.Args {
			if a := arg.Resolved(); a.Op == ir.SlotAddr {
				mentions[a.Slot().ID]++
			}
		}
	}
}

// setAtOnce appends, as far as there is room, what b writes to slots before it does anything else.
func (fr *frame) setAtOnce(b *ir.Block, set []extent) []extent {
	for _, v := range b.Values {
		if !v.HasEffect() && !v.Op.Is(ir.Reads|ir.Safepoint) {
			continue
		}
		x, ok := fr.initializedBy(v)
		if !ok || len(set) == cap(set) {
			break
		}
		set = append(set, x)
	}
	return set
}

// initializedBy returns the part of a slot that v writes, if it does nothing else and reads no slot.
func (fr *frame) initializedBy(v *ir.Value) (extent, bool) {
	var offset, size int64
	switch {
	case v.Op == ir.Store:
		offset, size = v.Int, int64(v.Mem.Size())
	case v.Op == ir.Zero, v.Op == ir.Move && v.Args[1].Op == ir.Param && !v.MayThrow():
		size = int64(v.Shape().Size)
	default:
		return extent{}, false
	}
	to := v.Args[0]
	offset += to.Int
	if to.Op != ir.SlotAddr || offset < 0 || offset+size > int64(to.Slot().Shape.Size) {
		return extent{}, false
	}
	start := fr.offsets[to.Slot().ID] + int32(offset)
	return extent{start, start + int32(size)}, true
}

// clearFrame zeroes what was planned, and short gaps in that.
func (e *emitter) clearFrame() {
	const longestGap = 24
	haveZero := false
	for rest := e.frame.cleared; len(rest) != 0; {
		run := rest[0]
		for len(rest) != 0 && rest[0].start-run.end <= longestGap {
			run.end, rest = max(run.end, rest[0].end), rest[1:]
		}
		// Spare bytes cost nothing, and save an instruction for each odd piece.
		run = extent{run.start &^ (slotAlign - 1), (run.end + slotAlign - 1) &^ (slotAlign - 1)}
		if !haveZero && run.end-run.start >= abi.V128.Size() {
			e.clearVector(vectorScratch)
			haveZero = true
		}
		e.zero(inFrame(run.start), run.end-run.start)
	}
}
