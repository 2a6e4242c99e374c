package opt

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// joinZeros puts back together the clearing of structs, which promotion has taken apart.
func (o *Optimizer) joinZeros() bool {
	changed := o.zeroFromBlankSlots()
	var group zeroGroup
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			group.visit(v)
		}
		if len(group.joined) != 0 {
			o.rebuild(b, func(v *ir.Value) { o.emitJoined(v, group.joined[v]) })
			clear(group.joined)
			changed = true
		}
	}
	return changed
}

// zeroFromBlankSlots turns into a Zero each Move from a slot that never holds anything else.
// Such a slot is what is left of a promoted struct: its padding.
func (o *Optimizer) zeroFromBlankSlots() (changed bool) {
	filled, moves := reuse.Zeroed(o.marks, len(o.f.Slots)), o.work[:0]
	for _, slot := range o.f.Slots {
		filled[slot.ID] = slot.Exposed || slot.Home != 0
	}
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			fromSlot := v.Op == ir.Move && v.Args[1].Op == ir.SlotAddr
			if fromSlot {
				moves = append(moves, v)
			}
			for i, a := range v.Args {
				if a.Op == ir.SlotAddr && !fromSlot && v.Op != ir.Load && (i != 0 || !v.WritesZeros()) {
					filled[a.Slot().ID] = true
				}
			}
		}
	}
	// Giving up on a long chain of copies keeps the time linear.
	for round, spreading := 0, true; spreading; round++ {
		if round > maxSplits {
			return false
		}
		spreading = false
		for _, v := range moves {
			if to := v.Args[0]; to.Op == ir.SlotAddr && !filled[to.Slot().ID] && filled[v.Args[1].Slot().ID] {
				filled[to.Slot().ID], spreading = true, true
			}
		}
	}
	for _, v := range moves {
		if !filled[v.Args[1].Slot().ID] {
			v.Op, v.Args, changed = ir.Zero, v.Args[:1], true
		}
	}
	o.marks, o.work = filled, moves
	return changed
}

// A zeroGroup gathers writes to one base with nothing between them that could see their order.
type zeroGroup struct {
	zeros, others []unreadWrite
	joined        map[*ir.Value]place // by the first of the writes that each takes the place of
}

func (g *zeroGroup) visit(v *ir.Value) {
	if v.Op == ir.Barrier || !v.HasEffect() && !v.Op.Is(ir.Reads|ir.Safepoint) {
		return
	}
	if v.Op != ir.Store && v.Op != ir.Zero || v.Flags&(ir.Faults|ir.Volatile) != 0 {
		g.finish()
		return
	}
	w := unreadWrite{placeOf(v), v}
	overlaps := func(other unreadWrite) bool {
		return w.offset < other.offset+other.size && other.offset < w.offset+w.size
	}
	if len(g.zeros) != 0 && (!sameBase(g.zeros[0].base, w.base) || len(g.zeros)+len(g.others) == maxPieces || slices.ContainsFunc(g.others, overlaps)) {
		g.finish()
	}
	if v.WritesZeros() {
		g.zeros = append(g.zeros, w)
	} else if len(g.zeros) != 0 {
		g.others = append(g.others, w)
	}
}

// finish joins neighbours. A word keeps its alignment within the whole, so that it is still written at once.
func (g *zeroGroup) finish() {
	if len(g.zeros) > 1 {
		sorted := slices.SortedFunc(slices.Values(g.zeros), func(a, b unreadWrite) int { return cmp.Compare(a.offset, b.offset) })
		for len(sorted) > 1 {
			whole, n, apart := sorted[0].place, 1, storesFor(sorted[0].size)
			for ; n < len(sorted) && sorted[n].offset == whole.offset+whole.size && whole.size%alignmentOf(sorted[n].v) == 0; n++ {
				whole.size, apart = whole.size+sorted[n].size, apart+storesFor(sorted[n].size)
			}
			if storesFor(whole.size) < apart {
				g.join(sorted[:n], whole)
			}
			sorted = sorted[n:]
		}
	}
	g.zeros, g.others = g.zeros[:0], g.others[:0]
}

func (g *zeroGroup) join(parts []unreadWrite, whole place) {
	first := g.zeros[slices.IndexFunc(g.zeros, func(w unreadWrite) bool { return slices.Contains(parts, w) })].v
	for _, w := range parts {
		if w.v != first {
			discard(w.v)
		}
	}
	if g.joined == nil {
		g.joined = map[*ir.Value]place{}
	}
	g.joined[first] = whole
}

func storesFor(bytes int64) int {
	widest := int64(abi.V256.Size())
	return int(bytes/widest) + bits.OnesCount64(uint64(bytes%widest))
}

func alignmentOf(v *ir.Value) int64 {
	align := v.Mem.Size()
	if v.Op == ir.Zero {
		align = v.Shape().Align
	}
	return int64(min(max(align, 1), abi.I64.Size()))
}

// emitJoined replaces v by a Zero of whole, unless that is empty.
func (o *Optimizer) emitJoined(v *ir.Value, whole place) {
	if whole.size == 0 {
		return
	}
	offset, t := whole.offset, abi.I64
	if whole.base.Op == ir.SlotAddr || whole.base.Op == ir.Symbol {
		offset -= whole.base.Int
	}
	if whole.base.Type.IsTraced() {
		t = abi.ByRef
	}
	zero := o.f.NewValue(ir.Zero, abi.Void, o.emit(ir.Add, t, whole.base, o.f.Const(abi.I64, offset)))
	zero.Aux = &abi.Shape{Size: int32(whole.size), Align: 1}
	o.add(zero)
	discard(v)
}
