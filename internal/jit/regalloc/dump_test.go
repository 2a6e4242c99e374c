package regalloc

import (
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

// Dump shows allocated code, with its moves and stack maps.
func Dump(f *mir.Func, r *Result) string {
	var out strings.Builder
	moves := func(list []Move) {
		for _, m := range list {
			fmt.Fprintf(&out, "       %s <- %s\n", m.To.Format(f.Target), m.From.Format(f.Target))
		}
	}
	for id, b := range f.Blocks {
		fmt.Fprintf(&out, "b%d:", id)
		for _, phi := range f.List(b.Phis) {
			fmt.Fprintf(&out, " v%d:%s", phi, r.Home(phi).Format(f.Target))
		}
		fmt.Fprintf(&out, " ; weight %g, cold %t\n", b.Weight, b.Cold)
		for i := b.Insts.Start; i < b.Insts.End; i++ {
			moves(r.MovesBefore(i))
			fmt.Fprintf(&out, "%4d %s\n", i, formatInst(f, r, i))
		}
		for e := b.Edges.Start; e < b.Edges.End; e++ {
			fmt.Fprintf(&out, "     to b%d %v\n", f.Edges[e].To, f.List(f.Edges[e].Args))
			moves(r.MovesOnEdge(e))
		}
	}
	return out.String()
}

func formatInst(f *mir.Func, r *Result, index int32) string {
	in := &f.Insts[index]
	text := f.Desc(in).Name
	for _, op := range f.OperandsOf(in) {
		if op.VReg != mir.None {
			mode := [...]string{isa.Use: "", isa.LateUse: "+", isa.Def: "=", isa.EarlyDef: "=&"}[op.Mode]
			text += fmt.Sprintf(" %sv%d:%s", mode, op.VReg, op.Loc.Format(f.Target))
		}
	}
	if f.Desc(in).Is(isa.Safepoint) {
		text += fmt.Sprintf(" ; %+v", r.StackMap(index))
	}
	return text
}
