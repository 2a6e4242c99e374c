package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
)

// maxLoopVariables is how many integers and addresses a loop may keep before another would be spilled.
const maxLoopVariables = 11

// reduceProducts gives a multiple of a counter, such as k*n+j or the offset of a
// struct in its array, a variable of its own that only needs adding to. That is
// always a number, so no address is ever outside its object.
func (o *Optimizer) reduceProducts() (changed bool) {
	for _, l := range o.simpleLoops() {
		products := l.products()
		if len(products) == 0 {
			continue
		}
		room := maxLoopVariables - l.variables()
		if room <= 0 {
			continue
		}
		p := o.enter(&l)
		for _, v := range products[:min(room, len(products))] {
			phi, _ := p.newInduction(v.Type, p.first(v), p.stride(v))
			v.Replace(phi)
		}
		changed = true
	}
	return changed
}

// products lists the largest linear values that take a multiplication and more, on every turn.
func (l *simpleLoop) products() (found []*ir.Value) {
	for _, b := range l.Blocks {
		for _, user := range b.Values {
			if l.isLinear(user, maxLinearDepth) {
				continue
			}
			for _, v := range user.Args {
				// An address takes these in for nothing.
				for v.Op == ir.ExtendU || (v.Op == ir.Add || v.Op == ir.Shl) && v.Args[1].Op == ir.Const {
					v = v.Args[0]
				}
				if len(found) == maxLoopVariables || l.isInvariant(v) || !l.runsEveryTurn(v.Block) || !l.isLinear(v, maxLinearDepth) {
					continue
				}
				if steps, multiplies := l.work(v); multiplies && steps > 1 && !slices.Contains(found, v) {
					found = append(found, v)
				}
			}
		}
	}
	return found
}

// work counts the operations that each turn spends on a linear value.
func (l *simpleLoop) work(v *ir.Value) (steps int, multiplies bool) {
	if v.Op == ir.Phi || l.isInvariant(v) {
		return 0, false
	}
	for _, a := range v.Args {
		n, m := l.work(a)
		steps, multiplies = steps+n, multiplies || m
	}
	return steps + 1, multiplies || v.Op == ir.Mul
}

// variables counts the integers and addresses that the loop keeps from turn to turn, as far as maxLoopVariables.
func (l *simpleLoop) variables() int {
	var kept []*ir.Value
	for _, b := range l.Blocks {
		for _, v := range b.Values[len(b.Phis()):] {
			for _, a := range v.Args {
				lasts := !a.Op.Is(ir.Floats) && (l.isInvariant(a) || a.Op == ir.Phi && a.Block == l.Header)
				if lasts && isHot(b) && ir.IsInteger(a.Type) && len(kept) < maxLoopVariables && !slices.Contains(kept, a) {
					kept = append(kept, a)
				}
			}
		}
	}
	return len(kept)
}
