// Package remark says, in the words of one who writes C#, what keeps optimized
// code slow. It reads the IR that the passes have left, so they pay nothing for it.
package remark

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/ir"
)

type finder struct {
	f     *ir.Func
	rt    importer.Runtime
	loops ir.Loops
	users map[*ir.Value][]*ir.Value
	// weights has how often the code from each position runs, for each time that the hottest block does.
	weights map[ir.Pos]float32
	found   []codeinfo.Remark
}

// Find returns the remarks on f's code, the hottest first, but for the code that is known to run rarely.
func Find(f *ir.Func, rt importer.Runtime) []codeinfo.Remark {
	x := &finder{f: f, rt: rt, users: map[*ir.Value][]*ir.Value{}, weights: map[ir.Pos]float32{}}
	var graph ir.Graph
	graph.Compute(f)
	x.loops.Compute(&graph)
	var hottest float32
	var values []*ir.Value
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			x.noteUses(v)
			if !b.Cold && (mayHaveRemark(v) || v == b.Last()) {
				values, x.weights[v.Pos], hottest = append(values, v), max(x.weights[v.Pos], b.Weight), max(hottest, b.Weight)
			}
		}
	}
	// Of the copies of a check, the one in the innermost loop matters. Others are of turns that were peeled off.
	slices.SortStableFunc(values, func(a, b *ir.Value) int { return x.depth(b) - x.depth(a) })
	judged := map[ir.Pos]bool{}
	for _, v := range values {
		switch {
		case v.Op == ir.Call || v.Op == ir.TailCall:
			x.call(v)
		case v.Op == ir.New || v.Op == ir.NewArray:
			x.allocation(v)
		case isRangeCheck(v) && !judged[v.Pos]:
			judged[v.Pos] = true
			x.rangeCheck(v)
		}
	}
	x.found = append(x.found, f.Remarks...)
	for i := range x.found {
		r := &x.found[i]
		r.Weight = x.weights[ir.Pos{Scope: r.Scope, ILOffset: r.ILOffset}] / max(hottest, 1)
	}
	slices.SortStableFunc(x.found, func(a, b codeinfo.Remark) int { return cmp.Compare(b.Weight, a.Weight) })
	return x.found
}

func (x *finder) depth(v *ir.Value) int {
	if loop := x.loops.Of(v.Block); loop != nil {
		return loop.Depth
	}
	return 0
}

func mayHaveRemark(v *ir.Value) bool {
	return v.Op == ir.Call || v.Op == ir.TailCall || v.Op == ir.New || v.Op == ir.NewArray || isRangeCheck(v)
}

func isRangeCheck(v *ir.Value) bool { return v.Op == ir.Check && abi.Failure(v.Int) == abi.FailIndex }

// noteUses records v as a user of the new objects that it is given, or the addresses within them.
func (x *finder) noteUses(v *ir.Value) {
	for _, arg := range v.Args {
		if object := objectOf(arg); object != nil && objectOf(v) != object {
			x.users[object] = append(x.users[object], v)
		}
	}
}

func (x *finder) add(kind codeinfo.RemarkKind, v *ir.Value, subject, reason string) {
	x.found = append(x.found, codeinfo.Remark{Kind: kind, Scope: v.Pos.Scope, ILOffset: v.Pos.ILOffset, Subject: subject, Reason: reason})
}
