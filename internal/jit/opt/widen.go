package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// widenIndexes spares a loop the extensions of its counters. Indexes that differ
// by a constant share one, and the difference goes into the address. A counter
// that may be negative is kept in 64 bits.
func (o *Optimizer) widenIndexes() (changed bool) {
	for _, l := range o.simpleLoops() {
		changed = o.widenCounter(&l) || changed
		changed = o.shareExtensions(&l) || changed
	}
	return changed
}

// splitConst writes v as x plus a constant.
func splitConst(v *ir.Value) (x *ir.Value, c int64) {
	if v = v.Resolved(); v.Op == ir.Add && v.Args[1].Op == ir.Const {
		return v.Args[0].Resolved(), v.Args[1].Int
	}
	return v, 0
}

func (o *Optimizer) widenCounter(l *simpleLoop) bool {
	c, ok := l.count()
	if !ok || c.counter.Flags&ir.Exact == 0 || c.step.Op != ir.Const {
		return false
	}
	var extensions []*ir.Value
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			if v.Op != ir.Extend || !l.runsEveryTurn(b) {
				continue
			}
			if x, by := splitConst(v.Args[0]); x == c.counter && by >= min(0, c.step.Int) && by <= max(0, c.step.Int) {
				extensions = append(extensions, v)
			}
		}
	}
	if len(extensions) == 0 {
		return false
	}
	p := o.enter(l)
	wide, next := p.newInduction(abi.I64, p.extend(p.first(c.counter)), p.extend(c.step))
	for _, v := range extensions {
		_, by := splitConst(v.Args[0])
		v.Op, v.Flags = ir.Add, 0
		v.SetArgs(wide, o.f.Const(abi.I64, by))
	}
	test := l.last.Last()
	at := slices.Index(test.Args, c.next)
	test.Args[at], test.Args[1-at] = next, p.extend(c.limit)
	narrow := o.f.NewValue(ir.Truncate, abi.I32, wide)
	narrow.Block, narrow.Pos = l.Header, wide.Pos
	l.Header.Values = slices.Insert(l.Header.Values, len(l.Header.Phis()), narrow)
	c.counter.Replace(narrow)
	return true
}

// An index is the extension of a sum of one or two values and a constant.
type index struct {
	wide     *ir.Value
	terms    [2]*ir.Value
	constant int64
}

func indexOf(wide *ir.Value) index {
	x, c := splitConst(wide.Args[0])
	if x.Op != ir.Add {
		return index{wide, [2]*ir.Value{x}, c}
	}
	y, d := splitConst(x.Args[0])
	z, e := splitConst(x.Args[1])
	return index{wide, [2]*ir.Value{y, z}, c + d + e}
}

// maxSharedIndexes bounds the extensions of one loop that later ones are held against.
const maxSharedIndexes = 16

func (o *Optimizer) shareExtensions(l *simpleLoop) (changed bool) {
	var seen []index
	for _, b := range l.Blocks {
		o.rebuild(b, func(v *ir.Value) {
			if !keepsValue(v) {
				changed = o.distribute(v) || changed
				return
			}
			in := indexOf(v)
			earlier := slices.IndexFunc(seen, func(e index) bool { return e.terms == in.terms && l.graph.Dominates(e.wide.Block, b) })
			switch x := in.terms[0]; {
			case in.terms[1] == nil && in.constant != 0 && x.Flags&ir.NonNegative != 0:
				v.Replace(o.withConst(ir.Add, o.emit(ir.ExtendU, abi.I64, x), in.constant))
			case earlier >= 0:
				v.Replace(o.withConst(ir.Add, seen[earlier].wide, int64(int32(in.constant-seen[earlier].constant))))
			case len(seen) < maxSharedIndexes:
				seen = append(seen, in)
			}
			changed = changed || v.Op == ir.Alias
		})
	}
	return changed
}

// distribute turns (x+c)*size into x*size + c*size, whose constant an address can take in.
func (o *Optimizer) distribute(v *ir.Value) bool {
	size := factorOf(v)
	if size == 1 || v.Type != abi.I64 {
		return false
	}
	x, c := splitConst(v.Args[0])
	if c == 0 || c != int64(int16(c)) || x.Type != abi.I64 {
		return false
	}
	v.Replace(o.withConst(ir.Add, o.emit(v.Op, v.Type, x, v.Args[1]), c*size))
	return true
}
