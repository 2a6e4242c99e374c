package amd64

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/listing"
)

// An origin says where an instruction came from.
type origin struct {
	ir.Pos
	checksNull bool
}

// A describer is a frame state's Resume that can name the state's variables.
type describer interface {
	Describe(ilOffset int32, place func(variable int32) string) string
}

// explain adds to an instruction's comment the edges into its block, if it is the first, and last the IL that it came from.
func (l *lister) explain(t *asm.Traced, out *listing.Instruction) {
	note := func(text string) { out.Comment = strings.TrimPrefix(out.Comment+"; "+text, "; ") }
	if from := l.predecessors[l.names[t.Start]]; len(from) > 0 {
		note("from " + strings.Join(from, " "))
	}
	o, ok := l.annotations.origins[t.Start]
	if o.checksNull {
		note("implicit null check")
	}
	if !ok || l.last != nil && o.Pos == *l.last {
		return
	}
	place := fmt.Sprintf("IL_%04x", o.ILOffset)
	if o.Scope != 0 {
		place = fmt.Sprintf("INL%02d %s", o.Scope, place)
	}
	note(place)
	l.last, out.Origin = &o.Pos, l.originOf(o.Scope, o.ILOffset)
}

func (l *lister) originOf(scope, ilOffset int32) *listing.Origin {
	if len(l.fn.Scopes) == 0 { // IR that was written by hand
		return nil
	}
	s := &l.fn.Scopes[scope]
	origin := &listing.Origin{Method: s.Method, ILOffset: int(ilOffset)}
	if scope > 0 {
		origin.Caller = l.originOf(s.Parent, s.ILOffset)
	}
	return origin
}

// findEdges lists each block's predecessors, unless the only one is the block before.
func (l *lister) findEdges() {
	l.predecessors = map[string][]string{}
	link := func(from, to string) {
		group := listing.ShortLabel(from)
		if !slices.Contains(l.predecessors[to], group) {
			l.predecessors[to] = append(l.predecessors[to], group)
		}
	}
	block, fallsInto := "", map[string]string{}
	for i, t := range l.asm.Trace {
		if name, starts := l.names[t.Start]; starts {
			if i > 0 && !slices.Contains([]string{"jmp", "ret", "int3"}, l.asm.Trace[i-1].Mnemonic()) {
				fallsInto[name] = block
			}
			block = name
		}
		if t.Target != 0 {
			link(block, l.nameOf(t.Target))
		}
	}
	for to, from := range fallsInto {
		if len(l.predecessors[to]) > 0 {
			link(from, to)
			slices.Sort(l.predecessors[to])
		}
	}
}

// describeTrap gives the reason and the frame state of the trap that returns to pc.
func (l *lister) describeTrap(pc int32) string {
	state := l.code.States[l.code.SafepointAt(pc).State-1]
	resume, ok := state.Resume.(describer)
	if !ok {
		return "trap"
	}
	return "trap: " + resume.Describe(state.ILOffset, func(variable int32) string {
		var places []string
		for _, p := range state.Pieces {
			if p.Variable == variable {
				places = append(places, l.placeOf(p))
			}
		}
		return strings.Join(places, "+")
	})
}

func (l *lister) placeOf(p codeinfo.Piece) string {
	switch p.Where {
	case codeinfo.InRegister:
		if p.Part.Kind.InVectorRegister() {
			return fmt.Sprint("xmm", p.Value)
		}
		return l.mir.Target.RegNames[p.Value]
	case codeinfo.InFrame:
		return listing.FrameAddress("rbp", int32(p.Value))
	case codeinfo.FrameAddress:
		return "&" + listing.FrameAddress("rbp", int32(p.Value))
	}
	return fmt.Sprint(p.Value)
}
