package regalloc

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/jit/mir"
)

// A web is spilled values that phis connect, and of which no two are live at once.
// They share a slot, so the edges between them need no copy in memory.
type webs struct {
	links     []link
	stretches []stretch
}

// A link is a spilled phi and a spilled argument of it.
type link struct {
	phi, arg mir.VReg
	weight   float32
}

// A stretch is the positions, both included, at which a slot holds something within one block.
type stretch struct {
	from, to position
	next     int32 // one more than the index of the web's next, by position
}

// joinWebs takes the busiest links first. A web then stands in a.spilled as its first value, which is made to span it all.
func (a *Allocator) joinWebs() {
	a.findLinks()
	if len(a.links) == 0 {
		return
	}
	a.findStretches()
	slices.SortStableFunc(a.links, func(x, y link) int { return cmp.Compare(y.weight, x.weight) })
	fuel := maxWebSteps * len(a.stretches)
	for _, l := range a.links {
		first, second := a.webOf(l.phi), a.webOf(l.arg)
		if a.values[first].start > a.values[second].start {
			first, second = second, first
		}
		v, w := &a.values[first], &a.values[second]
		if first != second && a.areApart(v.stretches, w.stretches, &fuel) {
			v.stretches, v.end, w.web = a.merged(v.stretches, w.stretches), max(v.end, w.end), first
		}
	}
}

// maxWebSteps bounds how often a stretch is looked at, on average.
const maxWebSteps = 32

func (a *Allocator) webOf(vreg mir.VReg) mir.VReg {
	for v := &a.values[vreg]; v.web != mir.None; v = &a.values[vreg] {
		vreg = v.web
		v.web = cmp.Or(a.values[vreg].web, vreg)
	}
	return vreg
}

func (a *Allocator) findLinks() {
	a.links = a.links[:0]
	for id := range a.blocks {
		b := &a.blocks[id]
		for i, phi := range a.f.List(a.f.Blocks[id].Phis) {
			if !a.values[phi].spilled {
				continue
			}
			for _, p := range part(a.preds, b.preds) {
				arg := a.f.List(a.f.Edges[p.edge].Args)[i]
				if a.values[arg].spilled && slotSize(a.f.Values[arg].Kind) == slotSize(a.f.Values[phi].Kind) {
					a.links = append(a.links, link{phi, arg, a.edgeWeight(p, b)})
					a.values[phi].linked, a.values[arg].linked = true, true
				}
			}
		}
	}
}

// findStretches walks backward, so that each list ends up in order.
func (a *Allocator) findStretches() {
	a.stretches = a.stretches[:0]
	for _, id := range slices.Backward(a.order) {
		b, source := &a.blocks[id], &a.f.Blocks[id]
		for _, e := range a.f.EdgesOf(source) {
			for _, in := range part(a.liveIns, a.blocks[e.To].liveIn) {
				a.stretchTo(in.vreg, b, b.end)
			}
			for _, arg := range a.f.List(e.Args) {
				a.stretchTo(arg, b, b.end)
			}
		}
		for i, in := range slices.Backward(part(a.f.Insts, source.Insts)) {
			for _, op := range a.f.OperandsOf(&in) {
				if !op.Mode.IsDef() {
					a.stretchTo(op.VReg, b, b.start+1+position(i))
				}
			}
		}
	}
}

// stretchTo notes a use, if it is the value's last in b. A result is stored only after its instruction.
func (a *Allocator) stretchTo(vreg mir.VReg, b *block, at position) {
	v := &a.values[vreg]
	if !v.linked || v.stretches != 0 && a.stretches[v.stretches-1].from <= b.end {
		return
	}
	from := b.start
	if v.start > b.start {
		from = v.start + 1
	}
	a.stretches = append(a.stretches, stretch{from, at, v.stretches})
	v.stretches = int32(len(a.stretches))
}

func (a *Allocator) areApart(x, y int32, fuel *int) bool {
	for ; x != 0 && y != 0; *fuel-- {
		switch s, t := &a.stretches[x-1], &a.stretches[y-1]; {
		case *fuel < 0:
			return false
		case s.to < t.from:
			x = s.next
		case t.to < s.from:
			y = t.next
		default:
			return false
		}
	}
	return true
}

// merged makes one list of two.
func (a *Allocator) merged(x, y int32) (head int32) {
	tail := &head
	for x != 0 && y != 0 {
		if a.stretches[y-1].from < a.stretches[x-1].from {
			x, y = y, x
		}
		*tail, tail = x, &a.stretches[x-1].next
		x = *tail
	}
	*tail = max(x, y)
	return head
}
