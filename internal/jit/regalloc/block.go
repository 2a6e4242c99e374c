package regalloc

import (
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

func (a *Allocator) scanBlock(id mir.BlockID) {
	b, source := &a.blocks[id], &a.f.Blocks[id]
	a.block, a.at, a.spokenFor = b, b.start, b.fixed
	if b.preds.Len() > 0 {
		a.enter(b, source)
	}
	if loop := a.loopOf(b); loop != nil {
		for _, h := range part(a.saved, loop.entry) {
			a.spokenFor |= h.reg.Set()
		}
	}
	for i := source.Insts.Start; i < source.Insts.End; i++ {
		a.at++
		a.scanInst(i)
	}
	b.exit, b.scanned = a.save(), true
	a.unbindAll(a.occupied)
	a.traced = a.traced[:0]
}

// enter chooses the state that b starts with.
func (a *Allocator) enter(b *block, source *mir.Block) {
	for _, in := range part(a.liveIns, b.liveIn) {
		v := &a.values[in.vreg]
		v.next, v.liveAt = in.firstUse, b.start
		a.becomeLive(in.vreg)
	}
	for i := source.Phis.Start; i < source.Phis.End; i++ {
		a.values[a.f.Lists[i]].next = a.phiUse[i]
	}
	main := a.hottestPred(b)
	for _, h := range part(a.saved, a.blocks[main.from].exit) {
		if a.values[h.vreg].liveAt == b.start {
			a.bind(h.vreg, h.reg, h.clean)
		}
	}
	switch {
	case b.isHeader:
		a.enterLoop(b, source, main)
	case b.merges(source):
		a.keepCommon(b)
		a.placePhis(b, source, main)
	default:
		return
	}
	b.entry = a.save()
}

// merges reports whether the edges into b may need moves.
func (b *block) merges(source *mir.Block) bool { return b.preds.Len() > 1 || source.Phis.Len() > 0 }

func (a *Allocator) hottestPred(b *block) pred {
	hottest, weight := pred{}, float32(-1)
	for _, p := range part(a.preds, b.preds) {
		if from := &a.blocks[p.from]; from.scanned && a.edgeWeight(p, b) > weight {
			hottest, weight = p, a.edgeWeight(p, b)
		}
	}
	return hottest
}

// edgeWeight takes from a block's weight what its other edges are known to carry.
func (a *Allocator) edgeWeight(p pred, to *block) float32 {
	weight := a.blocks[p.from].weight
	if edges := a.f.Blocks[p.from].Edges; edges.Len() == 2 {
		other := &a.blocks[a.f.Edges[edges.Start+edges.End-1-p.edge].To]
		if other.preds.Len() == 1 {
			weight = max(weight-other.weight, weight/16)
		}
	}
	return min(weight, to.weight)
}

// keepCommon drops from registers what most paths into b would have to load for no near use.
func (a *Allocator) keepCommon(b *block) {
	if a.occupied == 0 {
		return
	}
	var held [isa.RegCount]float32
	var total float32
	for _, p := range part(a.preds, b.preds) {
		from := &a.blocks[p.from]
		if !from.scanned {
			continue
		}
		weight := a.edgeWeight(p, b)
		total += weight
		for _, h := range part(a.saved, from.exit) {
			r := a.values[h.vreg].reg
			held[r] += weight
			if !h.clean {
				a.clean &^= r.Set()
			}
		}
	}
	for regs := a.occupied; regs != 0; regs = regs.Rest() {
		r := regs.First()
		if v := &a.values[a.holder[r]]; held[r] <= total*0.6 && !b.usesSoon(v) {
			a.unbind(v)
		}
	}
}

// usesSoon reports whether b reads v before any call.
func (b *block) usesSoon(v *value) bool {
	return v.next < b.end && (b.firstCall == 0 || v.next <= b.firstCall)
}

// regAtExit returns the register in which p's block leaves vreg, or noReg.
func (a *Allocator) regAtExit(p pred, vreg mir.VReg) isa.Reg {
	for _, h := range part(a.saved, a.blocks[p.from].exit) {
		if h.vreg == vreg {
			return h.reg
		}
	}
	return noReg
}

// placePhis serves first the phis that can stay where the main edge brings them.
func (a *Allocator) placePhis(b *block, source *mir.Block, main pred) {
	args := a.f.List(a.f.Edges[main.edge].Args)
	rest := a.candidates[:0]
	for i, phi := range a.f.List(source.Phis) {
		v := &a.values[phi]
		if v.next == dead {
			continue
		}
		arrives := a.regAtExit(main, args[i])
		free := a.allocatable[v.class] &^ a.occupied
		switch {
		case free.Has(arrives):
			a.define(phi, a.best(v, free&(arrives.Set()|a.loopReg(v).Set()), arrives))
		case arrives == noReg && !a.values[args[i]].constant && !b.usesSoon(v):
			a.define(phi, noReg)
		default:
			rest = append(rest, candidate{vreg: phi})
		}
	}
	for _, c := range rest {
		v, r := &a.values[c.vreg], noReg
		if free := a.allocatable[v.class] &^ a.occupied; free != 0 {
			r = a.best(v, free, noReg)
		}
		a.define(c.vreg, r)
	}
	a.candidates = rest
}

// loopReg returns the register of the loop variable that v becomes, or noReg.
func (a *Allocator) loopReg(v *value) isa.Reg {
	for range maxPhiChain {
		if v = &a.values[v.feeds]; v.start != 0 && v.start < a.at {
			return v.want
		}
	}
	return noReg
}
