package regalloc

import (
	"cmp"
	"slices"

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

// A candidate is a value that is live at the start of a loop.
type candidate struct {
	vreg    mir.VReg
	arrives isa.Reg // where the main edge brings it
	clean   bool
	isPhi   bool
	worth   float32
}

// A loopSummary covers the paths through a loop that are not rare.
type loopSummary struct {
	pressure   [isa.ClassCount]int32
	fixed      isa.RegSet
	callWeight float32  // how often the registers are lost
	safeUntil  position // the first call that most turns make, or the loop's end
}

func (a *Allocator) summarize(header *block) loopSummary {
	s := loopSummary{safeUntil: a.loopEnd(header)}
	for _, id := range a.loopBlocks(header) {
		b := &a.blocks[id]
		if b.cold && b != header {
			continue
		}
		if b.firstCall != 0 {
			s.callWeight += b.weight
			if b.weight > header.weight/2 {
				s.safeUntil = min(s.safeUntil, b.firstCall)
			}
		}
		if b.weight >= header.weight/4 {
			s.fixed |= b.fixed
			for c := range s.pressure {
				s.pressure[c] = max(s.pressure[c], b.pressure[c])
			}
		}
	}
	s.callWeight = min(s.callWeight, header.weight)
	return s
}

// enterLoop loads before a loop what it uses most, and spills what would be
// evicted inside it.
func (a *Allocator) enterLoop(b *block, source *mir.Block, main pred) {
	loop := a.summarize(b)
	candidates := a.rankForLoop(b, source, main, &loop)
	a.unbindAll(a.occupied)

	// Each value left out lowers the pressure everywhere in the loop, or nearly.
	var room [isa.ClassCount]int
	for _, c := range candidates {
		room[a.values[c.vreg].class]++
	}
	for c := range room {
		regs := a.allocatable[c].Len()
		room[c] = min(regs, room[c]-max(0, int(loop.pressure[c])-regs))
	}
	chosen := candidates[:0]
	for _, c := range candidates {
		if class := a.values[c.vreg].class; c.worth >= 0 && room[class] > 0 {
			room[class]--
			chosen = append(chosen, c)
		} else if c.isPhi {
			a.define(c.vreg, noReg)
		}
	}

	a.spokenFor |= loop.fixed
	rest := chosen[:0]
	for _, c := range chosen {
		if c.arrives != noReg && !(a.occupied | loop.fixed).Has(c.arrives) {
			a.seat(c, c.arrives)
		} else {
			rest = append(rest, c)
		}
	}
	for _, c := range rest {
		v := &a.values[c.vreg]
		free := a.allocatable[v.class] &^ a.occupied
		if free&^loop.fixed != 0 {
			free &^= loop.fixed
		}
		a.seat(c, a.best(v, free, c.arrives))
	}
}

func (a *Allocator) seat(c candidate, r isa.Reg) {
	a.values[c.vreg].want = r
	if c.isPhi {
		a.define(c.vreg, r)
	} else {
		a.bind(c.vreg, r, c.clean)
	}
}

// rankForLoop lists the live values, best first. One that a register would not
// help has a negative worth.
func (a *Allocator) rankForLoop(b *block, source *mir.Block, main pred, loop *loopSummary) []candidate {
	list := a.candidates[:0]
	args := a.f.List(a.f.Edges[main.edge].Args)
	for i, phi := range a.f.List(source.Phis) {
		v := &a.values[phi]
		if v.next == dead {
			continue
		}
		c := candidate{vreg: phi, arrives: a.regAtExit(main, args[i]), isPhi: true}
		c.worth = 2 * a.weightBetween(v, b.start, loop.safeUntil) // it would be stored as well as loaded
		if c.worth == 0 && loop.callWeight > b.weight/4 {
			c.worth = -1
		}
		list = append(list, c)
	}
	for _, in := range part(a.liveIns, b.liveIn) {
		v := &a.values[in.vreg]
		c := candidate{vreg: in.vreg, arrives: v.reg, clean: v.reg == noReg || a.clean.Has(v.reg)}
		c.worth = a.weightBetween(v, b.start, loop.safeUntil)
		staysFree := v.reg != noReg && loop.callWeight == 0
		if min(c.worth, b.weight) <= loop.callWeight && !staysFree {
			c.worth = -1
		}
		list = append(list, c)
	}
	slices.SortStableFunc(list, func(x, y candidate) int { return cmp.Compare(y.worth, x.worth) })
	a.candidates = list
	return list
}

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
		if home := a.result.homes[phi]; home != 0 {
			a.move(phi, a.locate(args[i], a.values[args[i]].reg), home)
		}
	}
	a.unbindAll(a.occupied)
}
