package regalloc

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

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

// maxLoopConstants bounds the constants that compete for a loop's registers.
const maxLoopConstants = 8

// keepConstants counts as live throughout an innermost loop the constants that
// most of its turns need in a register. Its header may then load them once.
func (a *Allocator) keepConstants(header *block) {
	f, blocks := a.f, a.loopBlocks(header)
	if slices.ContainsFunc(blocks[1:], func(id mir.BlockID) bool { return a.blocks[id].isHeader }) {
		return
	}
	kept := make([]mir.VReg, 0, maxLoopConstants)
	for _, id := range blocks {
		if a.blocks[id].weight < header.weight/2 {
			continue
		}
		for i := f.Blocks[id].Insts.Start; i < f.Blocks[id].Insts.End; i++ {
			if f.Desc(&f.Insts[i]).Is(isa.Call) {
				return
			}
			s := step{ops: f.OperandsOf(&f.Insts[i]), hasTied: true}
			for j, op := range s.ops {
				// One that is overwritten, or wanted in a certain register, would only be copied there.
				wanted := a.values[op.VReg].constant && (op.Policy == isa.InReg || op.Policy == isa.RegOrMem) && !s.isTiedTo(j)
				if wanted && len(kept) < maxLoopConstants && !slices.Contains(kept, op.VReg) {
					kept = append(kept, op.VReg)
				}
			}
		}
	}
	for _, id := range blocks {
		for _, vreg := range kept {
			a.blocks[id].liveIn.End++
			a.found = append(a.found, liveIn{vreg: vreg, block: id})
		}
	}
}

// enterLoop loads before a loop what it uses most, and spills what would be
// evicted inside it.
func (a *Allocator) enterLoop(b *block, source *mir.Block, main pred) {
	loop := a.summarize(b)
	candidates := a.rankForLoop(b, source, main, &loop)
	a.unbindAll(a.occupied)

	// Each value left out lowers the pressure everywhere in the loop, or nearly.
	// Constants, which are no part of it, get what is to spare, less one for the others of their kind.
	var room, spare [isa.ClassCount]int
	for _, c := range candidates {
		if v := &a.values[c.vreg]; !v.constant {
			room[v.class]++
		}
	}
	for c := range room {
		regs := a.allocatable[c].Len()
		spare[c] = regs - max(room[c], int(loop.pressure[c])) - (loop.fixed & a.allocatable[c]).Len() - 1
		room[c] = min(regs, room[c]-max(0, int(loop.pressure[c])-regs))
	}
	chosen := candidates[:0]
	for _, c := range candidates {
		v := &a.values[c.vreg]
		left := &room[v.class]
		if v.constant {
			left = &spare[v.class]
		}
		if c.worth >= 0 && *left > 0 {
			*left--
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
		if a.values[args[i]].liveAt == b.start {
			c.arrives = noReg // the register stays with its present value
		}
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
