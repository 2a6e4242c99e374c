package amd64

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// An extent is a range of offsets from the frame pointer.
type extent struct{ start, end int32 }

func (x extent) overlaps(y extent) bool { return x.start < y.end && y.start < x.end }
func (x extent) holds(y extent) bool    { return x.start <= y.start && y.end <= x.end }

// planClearing decides what the prolog zeroes: whatever the method would begin by zeroing, and
// the traced words that it does not set before anything can see them.
func (s *selector) planClearing() {
	fr := &s.frame
	var room [32]extent
	written := room[:0]
	for _, v := range s.fn.Entry().Values {
		if s.fn.Inherited != 0 || len(written) == len(room) {
			break
		}
		if !v.HasEffect() && !v.Op.Is(ir.Reads) && v.Op != ir.New {
			continue
		}
		x, ok := fr.initializedBy(v)
		if !ok {
			break
		}
		zeroes := v.Op == ir.Zero || v.Op == ir.Store && v.Args[1].IsConst(0)
		if zeroes && x.end <= 0 && !slices.ContainsFunc(written, x.overlaps) {
			fr.cleared, s.notes[v.ID].inProlog = append(fr.cleared, x), true
		} else {
			written = append(written, x)
		}
	}
	for _, root := range fr.roots {
		word := extent{root.Offset, root.Offset + wordBytes}
		if root.Offset < -s.fn.Inherited && !slices.ContainsFunc(written, func(x extent) bool { return x.holds(word) }) {
			fr.cleared = append(fr.cleared, word)
		}
	}
	slices.SortFunc(fr.cleared, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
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
