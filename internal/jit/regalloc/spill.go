package regalloc

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// spiller keeps what the scan leaves undecided, since slots are laid out after it.
type spiller struct {
	pending   []pendingMove
	bySite    []Move
	inSlots   []int32   // the operands that are in a slot
	liveRefs  []holding // at each safepoint
	spilled   []mir.VReg
	byEnd     []mir.VReg
	slots     []slot
	freeSlots [slotSizes][]int32
}

type pendingMove struct {
	site     int32
	from, to mir.Loc
	kind     abi.Kind
	// stored is set on a store that is needless if it is to this value's own
	// slot, and the value is there already: it is clean, or stored at its definition.
	stored mir.VReg
	clean  bool
}

// Slots have 8, 16 or 32 bytes.
const (
	wordBytes = 8
	slotSizes = 3
)

type slot struct {
	size     uint8 // the slot has wordBytes<<size bytes
	inFilter bool
	offset   int32
}

func slotSize(k abi.Kind) uint8 { return uint8(k.Size() / (2 * wordBytes)) }

func (s *spiller) reset() {
	s.pending, s.inSlots, s.liveRefs = s.pending[:0], s.inSlots[:0], s.liveRefs[:0]
	s.spilled, s.slots = s.spilled[:0], s.slots[:0]
	for i := range s.freeSlots {
		s.freeSlots[i] = s.freeSlots[i][:0]
	}
}

// ownSlot stands for the slot of vreg until settle gives its place.
func ownSlot(vreg mir.VReg) mir.Loc { return mir.SlotLoc(int32(vreg)) }

func (a *Allocator) settle(l mir.Loc) mir.Loc {
	if !l.IsSlot() {
		return l
	}
	return mir.SlotLoc(a.slots[a.values[l.Offset()].slot-1].offset)
}

func (a *Allocator) move(vreg mir.VReg, from, to mir.Loc) {
	if from != to {
		a.pending = append(a.pending, pendingMove{site: a.site, from: from, to: to, kind: a.f.Values[vreg].Kind})
	}
}

func (a *Allocator) spill(vreg mir.VReg) {
	if v := &a.values[vreg]; !v.spilled {
		v.spilled = true
		a.spilled = append(a.spilled, vreg)
	}
}

// storeSizeWeight charges each store for its bytes, as a fraction of one run of the method.
const storeSizeWeight = 0.06

func (a *Allocator) store(vreg mir.VReg, from mir.Loc, weight float32) {
	a.spill(vreg)
	a.values[vreg].storeWeight += weight + storeSizeWeight
	a.pending = append(a.pending, pendingMove{a.site, from, ownSlot(vreg), a.f.Values[vreg].Kind, vreg, false})
}

// storeToPhi records a store to the slot of a phi, which arg may turn out to share.
func (a *Allocator) storeToPhi(arg mir.VReg, r isa.Reg, phi mir.Loc) {
	a.pending = append(a.pending, pendingMove{a.site, mir.RegLoc(r), phi, a.f.Values[arg].Kind, arg, a.clean.Has(r)})
}

// placeStores stores a value once, at its definition, unless that runs more
// often than all the places where it leaves a register.
func (a *Allocator) placeStores() {
	for _, vreg := range a.spilled {
		v, home := &a.values[vreg], a.result.homes[vreg]
		v.storedAtDef = home.IsSlot() || a.blocks[v.block].weight <= v.storeWeight
		if v.storedAtDef {
			a.site = v.firstInst
			a.move(vreg, home, ownSlot(vreg))
		}
	}
}

// assignSlots lets webs share a slot if one ends before the other starts.
func (a *Allocator) assignSlots() {
	if len(a.spilled) == 0 {
		return
	}
	a.byEnd = slices.DeleteFunc(append(a.byEnd[:0], a.spilled...), func(vreg mir.VReg) bool { return a.values[vreg].web != mir.None })
	slices.SortFunc(a.spilled, func(x, y mir.VReg) int { return cmp.Compare(a.values[x].start, a.values[y].start) })
	slices.SortFunc(a.byEnd, func(x, y mir.VReg) int { return cmp.Compare(a.values[x].end, a.values[y].end) })
	ended := a.byEnd
	for _, vreg := range a.spilled {
		v := &a.values[vreg]
		if v.web != mir.None {
			continue
		}
		for ; a.values[ended[0]].end < v.start; ended = ended[1:] {
			if index := a.values[ended[0]].slot; !a.slots[index-1].inFilter {
				free := &a.freeSlots[a.slots[index-1].size]
				*free = append(*free, index)
			}
		}
		v.slot = a.findSlot(v, slotSize(a.f.Values[vreg].Kind))
	}
	for size := slotSizes - 1; size >= 0; size-- {
		for i := range a.slots {
			if s := &a.slots[i]; int(s.size) == size {
				s.offset = a.result.SpillBytes
				a.result.SpillBytes += wordBytes << size
			}
		}
	}
	for _, vreg := range a.spilled {
		a.values[vreg].slot = a.values[a.webOf(vreg)].slot
		a.result.homes[vreg] = a.settle(a.result.homes[vreg])
	}
	for _, i := range a.inSlots {
		a.f.Operands[i].Loc = a.settle(a.f.Operands[i].Loc)
	}
}

func (a *Allocator) findSlot(v *value, size uint8) int32 {
	inFilter := a.blocks[v.block].inFilter
	if free := a.freeSlots[size]; len(free) > 0 && !inFilter {
		a.freeSlots[size] = free[:len(free)-1]
		return free[len(free)-1]
	}
	a.slots = append(a.slots, slot{size: size, inFilter: inFilter})
	return int32(len(a.slots))
}

// writeMoves groups the moves by site, and puts each group in a safe order.
func (a *Allocator) writeMoves() {
	if len(a.pending) == 0 {
		return
	}
	r := &a.result
	kept := a.pending[:0]
	for _, m := range a.pending {
		if v := &a.values[m.stored]; v.spilled && (m.clean || v.storedAtDef) && v.slot == a.values[m.to.Offset()].slot {
			continue
		}
		if m.from, m.to = a.settle(m.from), a.settle(m.to); m.from != m.to {
			r.sites[m.site].End++
			kept = append(kept, m)
		}
	}
	var total int32
	for i := range r.sites {
		total = reserve(&r.sites[i], total)
	}
	a.bySite = reuse.Resized(a.bySite, len(kept))
	for _, m := range kept {
		a.bySite[extend(&r.sites[m.site])] = Move{m.from, m.to, m.kind}
	}
	a.sequencer.reset(a.f.Target, r)
	for id := range a.f.Blocks {
		b, hoisted := &a.f.Blocks[id], int32(-1)
		if a.f.Optimized {
			hoisted = a.hoistedEdge(mir.BlockID(id))
		}
		for i := b.Insts.Start; i < b.Insts.End; i++ {
			a.sequenceSite(i)
		}
		if hoisted >= 0 {
			last, start := &r.sites[b.Insts.End-1], len(r.moves)
			a.sequenceSite(r.firstEdge + hoisted)
			*last, r.sites[r.firstEdge+hoisted] = rangeFrom(start-last.Len(), r.moves), mir.Range{}
		}
		for e := b.Edges.Start; e < b.Edges.End; e++ {
			a.sequenceSite(r.firstEdge + e)
		}
	}
}

// sequenceSite turns a site's range of bySite into one of the result's moves.
func (a *Allocator) sequenceSite(index int32) {
	site, start := &a.result.sites[index], len(a.result.moves)
	if site.Len() > 0 {
		a.sequencer.sequence(part(a.bySite, *site))
	}
	*site = rangeFrom(start, a.result.moves)
}

func (a *Allocator) recordSafepoint(inst int32) {
	start := len(a.liveRefs)
	for _, vreg := range a.traced {
		r := a.values[vreg].reg
		a.liveRefs = append(a.liveRefs, holding{vreg, r, r == noReg || a.clean.Has(r)})
	}
	a.result.mapOf[inst] = int32(len(a.result.maps))
	a.result.maps = append(a.result.maps, stackMap{roots: rangeFrom(start, a.liveRefs)})
}

// writeStackMaps reports every copy that may be read again: a reference in a
// register is in its slot too, once it has been stored.
func (a *Allocator) writeStackMaps() {
	r := &a.result
	for i := range r.maps {
		m, start := &r.maps[i], len(r.roots)
		for _, h := range part(a.liveRefs, m.roots) {
			kind := a.f.Values[h.vreg].Kind
			switch {
			case h.reg == noReg:
			case kind == abi.Ref:
				m.refRegs |= 1 << h.reg.Number()
			default:
				m.byRefRegs |= 1 << h.reg.Number()
			}
			if h.clean || a.values[h.vreg].storedAtDef {
				r.roots = append(r.roots, Root{a.settle(ownSlot(h.vreg)).Offset(), kind})
			}
		}
		m.roots = rangeFrom(start, r.roots)
	}
}
