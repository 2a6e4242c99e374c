package regalloc

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

type liveness struct {
	farUses  []farUse
	crossing []mir.VReg // the values that are used outside their own block
	found    []liveIn
	liveIns  []liveIn   // by block
	nextUse  []position // by operand: the value's next use after the instruction
	phiUse   []position // by index in Func.Lists: a phi's first use
	calls    []position // those that the scan has yet to pass, the nearest last
	uses     []use      // by value, then position; only in optimized code
}

// A farUse is a link in the list of blocks that use a value defined elsewhere.
type farUse struct {
	block mir.BlockID
	next  int32
}

type liveIn struct {
	vreg     mir.VReg
	block    mir.BlockID
	firstUse position
}

// A use is one that is better served from a register.
type use struct {
	at     position
	weight float32
	total  float64 // of the value's uses up to this one
}

// findLiveIns walks up from each use to the definition, so values that stay in
// their block cost nothing, and the rest only as much as they are live.
func (a *Allocator) findLiveIns() {
	a.farUses, a.crossing, a.found = a.farUses[:0], a.crossing[:0], a.found[:0]
	for _, id := range a.order {
		a.noteBlock(id)
	}
	for _, v := range a.crossing {
		a.spread(v)
	}
	for _, id := range a.order {
		if b := &a.blocks[id]; b.isHeader && !b.cold {
			a.keepConstants(b)
		}
	}
	var total int32
	for i := range a.blocks {
		total = reserve(&a.blocks[i].liveIn, total)
	}
	a.liveIns = reuse.Resized(a.liveIns, int(total))
	for _, in := range a.found {
		a.liveIns[extend(&a.blocks[in.block].liveIn)] = in
	}
}

func (a *Allocator) noteBlock(id mir.BlockID) {
	f, b := a.f, &a.f.Blocks[id]
	at := a.blocks[id].start
	for _, phi := range f.List(b.Phis) {
		a.noteDef(phi, id, at, b.Insts.Start)
	}
	for i := b.Insts.Start; i < b.Insts.End; i++ {
		at++
		for _, op := range f.OperandsOf(&f.Insts[i]) {
			switch {
			case op.VReg == mir.None:
			case op.Mode.IsDef():
				a.noteDef(op.VReg, id, at, i+1)
			default:
				a.noteUse(op.VReg, id, at)
			}
		}
	}
	for _, e := range f.EdgesOf(b) {
		if e.Args.Len() != f.Blocks[e.To].Phis.Len() {
			panic(fmt.Sprintf("regalloc: the edge from b%d does not match the phis of b%d", id, e.To))
		}
		for _, arg := range f.List(e.Args) {
			a.noteUse(arg, id, at+1)
		}
	}
}

func (a *Allocator) noteDef(vreg mir.VReg, b mir.BlockID, at position, firstInst int32) {
	v := &a.values[vreg]
	if v.start != 0 || v.constant {
		panic(fmt.Sprintf("regalloc: v%d is defined again in b%d", vreg, b))
	}
	v.block, v.start, v.end, v.firstInst = b, at, at, firstInst
}

func (a *Allocator) noteUse(vreg mir.VReg, b mir.BlockID, at position) {
	v := &a.values[vreg]
	v.end = at
	switch {
	case v.constant:
	case v.start == 0:
		panic(fmt.Sprintf("regalloc: v%d is used in b%d before it is defined", vreg, b))
	case v.block != b:
		if v.farUses == 0 {
			a.crossing = append(a.crossing, vreg)
		}
		a.farUses = append(a.farUses, farUse{b, v.farUses})
		v.farUses = int32(len(a.farUses))
	}
}

// spread finds the blocks that vreg is live into.
func (a *Allocator) spread(vreg mir.VReg) {
	v := &a.values[vreg]
	work := a.work[:0]
	for link := v.farUses; link != 0; link = a.farUses[link-1].next {
		work = append(work, a.farUses[link-1].block)
	}
	for len(work) > 0 {
		id := work[len(work)-1]
		work = work[:len(work)-1]
		b := &a.blocks[id]
		if b.marked == vreg || id == v.block {
			continue
		}
		if b.preds.Len() == 0 {
			panic(fmt.Sprintf("regalloc: v%d is not defined on a path from b%d", vreg, id))
		}
		b.marked = vreg
		b.liveIn.End++
		a.found = append(a.found, liveIn{vreg: vreg, block: id})
		for _, p := range part(a.preds, b.preds) {
			v.end = max(v.end, a.blocks[p.from].end)
			work = append(work, p.from)
		}
	}
	a.work = work
}

// findNextUses walks backward, and gathers hints and pressure on the way.
func (a *Allocator) findNextUses() {
	a.nextUse = reuse.Resized(a.nextUse, len(a.f.Operands))
	a.phiUse = reuse.Resized(a.phiUse, len(a.f.Lists))
	a.calls = append(a.calls[:0], math.MaxInt32)
	for _, id := range slices.Backward(a.order) {
		b, source := &a.blocks[id], &a.f.Blocks[id]
		walk := backwardWalk{block: b}
		a.walkEdges(&walk, source)
		walk.at = b.end
		for i := source.Insts.End - 1; i >= source.Insts.Start; i-- {
			walk.at--
			a.walkInst(&walk, &a.f.Insts[i])
		}
		for i := source.Phis.Start; i < source.Phis.End; i++ {
			a.phiUse[i] = walk.nextUse(&a.values[a.f.Lists[i]])
		}
		for i := b.liveIn.Start; i < b.liveIn.End; i++ {
			a.liveIns[i].firstUse = a.values[a.liveIns[i].vreg].next
		}
	}
}

type backwardWalk struct {
	*block
	at   position
	live [isa.ClassCount]int32
}

// nextUse ignores what the walks of later blocks left in v.
func (w *backwardWalk) nextUse(v *value) position {
	if v.next > w.end {
		return dead
	}
	return v.next
}

func (w *backwardWalk) use(v *value, at position) {
	if w.nextUse(v) == dead && !v.constant {
		w.live[v.class]++
		w.pressure[v.class] = max(w.pressure[v.class], w.live[v.class])
	}
	v.next = at
}

func (a *Allocator) walkEdges(w *backwardWalk, b *mir.Block) {
	for _, e := range a.f.EdgesOf(b) {
		to := &a.blocks[e.To]
		for _, in := range part(a.liveIns, to.liveIn) {
			w.use(&a.values[in.vreg], w.end)
		}
		phis := a.f.List(a.f.Blocks[e.To].Phis)
		for i, arg := range a.f.List(e.Args) {
			v := &a.values[arg]
			if v.constant {
				continue
			}
			w.use(v, w.end)
			if v.feeds == mir.None || to.weight > a.blocks[a.values[v.feeds].block].weight {
				v.feeds = phis[i]
			}
		}
	}
}

func (a *Allocator) walkInst(w *backwardWalk, in *mir.Inst) {
	ops, desc := a.f.OperandsOf(in), a.f.Desc(in)
	next := part(a.nextUse, in.Operands)
	fixed := desc.Clobbers
	for i, op := range ops {
		v := &a.values[op.VReg]
		next[i] = w.nextUse(v)
		if op.Policy == isa.Fixed {
			fixed |= isa.Reg(op.Arg).Set()
		}
		if !op.Mode.IsDef() || next[i] == dead {
			continue
		}
		w.live[v.class]--
		if w.firstCall != 0 && next[i] > w.firstCall {
			v.hint = noReg
		}
		if op.Policy == isa.Tied {
			a.passHints(v, ops[op.Arg].VReg, w)
			if desc.Is(isa.Commutative) {
				if other := &a.values[ops[len(ops)-1].VReg]; w.nextUse(other) == dead {
					other.hint = v.hint
				}
			}
		} else if desc.Is(isa.Copy) {
			a.passHints(v, firstUse(ops).VReg, w)
		}
	}
	for _, op := range ops {
		if op.VReg == mir.None || op.Mode.IsDef() {
			continue
		}
		v := &a.values[op.VReg]
		w.use(v, w.at)
		if op.Policy == isa.Fixed {
			v.hint = isa.Reg(op.Arg)
		}
	}
	if desc.Is(isa.Call) {
		w.firstCall, a.calls = w.at, append(a.calls, w.at)
	} else if w.preds.Len() > 0 {
		w.fixed |= fixed
	}
}

// passHints lets an input that dies aim for where its result should end up.
func (a *Allocator) passHints(result *value, input mir.VReg, w *backwardWalk) {
	if v := &a.values[input]; w.nextUse(v) == dead && v.class == result.class {
		v.hint = result.hint
		if result.feeds != mir.None {
			v.feeds = result.feeds
		}
	}
}

func firstUse(ops []mir.Operand) *mir.Operand {
	return &ops[slices.IndexFunc(ops, func(op mir.Operand) bool { return !op.Mode.IsDef() })]
}

// listUses records where the values that outlive a block are needed.
func (a *Allocator) listUses() {
	a.eachUse(func(v *value, _ position, _ float32) { v.uses.End++ })
	var total int32
	for i := range a.values {
		total = reserve(&a.values[i].uses, total)
	}
	a.uses = reuse.Resized(a.uses, int(total))
	a.eachUse(func(v *value, at position, weight float32) {
		u := use{at, weight, float64(weight)}
		if v.uses.Len() > 0 {
			u.total += a.uses[v.uses.End-1].total
		}
		a.uses[extend(&v.uses)] = u
	})
}

func (a *Allocator) eachUse(visit func(v *value, at position, weight float32)) {
	f := a.f
	for _, id := range a.order {
		b, source := &a.blocks[id], &f.Blocks[id]
		if source.Cold {
			continue
		}
		for i := range part(f.Insts, source.Insts) {
			for _, op := range f.OperandsOf(&f.Insts[int(source.Insts.Start)+i]) {
				if op.VReg != mir.None && !op.Mode.IsDef() && op.Policy != isa.Anywhere {
					visit(&a.values[op.VReg], b.start+1+position(i), b.weight)
				}
			}
		}
	}
}

// usesAfter returns the uses of v that come after at.
func (a *Allocator) usesAfter(v *value, at position) []use {
	uses := part(a.uses, v.uses)
	return uses[sort.Search(len(uses), func(i int) bool { return uses[i].at > at }):]
}

// weightBetween adds up the uses of v after from, as far as to.
func (a *Allocator) weightBetween(v *value, from, to position) float32 {
	uses := a.usesAfter(v, from)
	uses = uses[:len(uses)-len(a.usesAfter(v, to))]
	if len(uses) == 0 {
		return 0
	}
	return float32(uses[len(uses)-1].total-uses[0].total) + uses[0].weight
}
