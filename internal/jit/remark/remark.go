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
	var wanted []*ir.Value
	var hottest float32
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			x.noteUses(v)
			if !b.Cold && mayHaveRemark(v) {
				wanted, x.weights[v.Pos] = append(wanted, v), max(x.weights[v.Pos], b.Weight)
			}
		}
		if !b.Cold {
			hottest, x.weights[b.Last().Pos] = max(hottest, b.Weight), max(x.weights[b.Last().Pos], b.Weight)
		}
	}
	for _, v := range wanted {
		switch v.Op {
		case ir.Call, ir.TailCall:
			x.call(v)
		case ir.New, ir.NewArray:
			x.allocation(v)
		case ir.Check:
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
