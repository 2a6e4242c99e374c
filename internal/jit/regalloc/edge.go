package regalloc

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

// resolveEdges records the moves that turn each block's last state into the first of the next.
func (a *Allocator) resolveEdges() {
	for id := range a.blocks {
		b, source := &a.blocks[id], &a.f.Blocks[id]
		if !b.merges(source) {
			continue
		}
		for _, in := range part(a.liveIns, b.liveIn) {
			v := &a.values[in.vreg]
			v.liveAt, v.want = b.start, noReg
		}
		var dirty isa.RegSet
		for _, h := range part(a.saved, b.entry) {
			a.values[h.vreg].want = h.reg
			if !h.clean {
				dirty |= h.reg.Set()
			}
		}
		for _, p := range part(a.preds, b.preds) {
			a.resolveEdge(p, b, source, dirty)
		}
	}
}

// resolveEdge expects each live value's want to be its register at the start of b.
func (a *Allocator) resolveEdge(p pred, b *block, source *mir.Block, dirty isa.RegSet) {
	a.site = a.result.firstEdge + p.edge
	for _, h := range part(a.saved, a.blocks[p.from].exit) {
		a.bind(h.vreg, h.reg, h.clean)
		if v := &a.values[h.vreg]; v.liveAt == b.start && !h.clean && !dirty.Has(v.want) {
			a.store(h.vreg, mir.RegLoc(h.reg), a.edgeWeight(p, b))
		}
	}
	for _, h := range part(a.saved, b.entry) {
		if v := &a.values[h.vreg]; v.liveAt == b.start {
			a.move(h.vreg, a.locate(h.vreg, v.reg), mir.RegLoc(h.reg))
		}
	}
	args := a.f.List(a.f.Edges[p.edge].Args)
	for i, phi := range a.f.List(source.Phis) {
		home, r := a.result.homes[phi], a.values[args[i]].reg
		switch {
		case home.IsSlot() && r != noReg:
			a.storeToPhi(args[i], r, home)
		case home != 0:
			a.move(phi, a.locate(args[i], r), home)
		}
	}
	a.unbindAll(a.occupied)
}

// maxHoisted is how many moves are worth making in vain to save a jump.
const maxHoisted = 3

// hoistedEdge returns an edge of b whose moves had better go before its branch,
// where they need no detour, or -1. They must not disturb the other way out.
func (a *Allocator) hoistedEdge(id mir.BlockID) int32 {
	b, edges := &a.blocks[id], a.f.Blocks[id].Edges
	if edges.Len() != 2 || b.cold {
		return -1
	}
	for e := edges.Start; e < edges.End; e++ {
		moves, to := part(a.bySite, a.result.sites[a.result.firstEdge+e]), a.f.Edges[e].To
		if len(moves) == 0 || len(moves) > maxHoisted || to == id+1 || a.edgeWeight(pred{id, e}, &a.blocks[to]) < b.weight*0.4 {
			continue
		}
		needed := a.neededOn(b, a.f.Edges[edges.Start+edges.End-1-e])
		for _, op := range a.f.OperandsOf(&a.f.Insts[a.f.Blocks[id].Insts.End-1]) {
			if op.Loc.IsReg() {
				needed |= op.Loc.Reg().Set()
			}
		}
		if !slices.ContainsFunc(moves, func(m Move) bool { return !m.To.IsReg() || needed.Has(m.To.Reg()) }) {
			return e
		}
	}
	return -1
}

// neededOn returns the registers whose values go along an edge from b.
func (a *Allocator) neededOn(b *block, e mir.Edge) (regs isa.RegSet) {
	liveIns := part(a.liveIns, a.blocks[e.To].liveIn)
	for _, h := range part(a.saved, b.exit) {
		if slices.Contains(a.f.List(e.Args), h.vreg) || slices.ContainsFunc(liveIns, func(in liveIn) bool { return in.vreg == h.vreg }) {
			regs |= h.reg.Set()
		}
	}
	return regs
}
