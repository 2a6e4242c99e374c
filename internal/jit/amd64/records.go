package amd64

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/mir"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

// records gathers the tables of a codeinfo.Code. Their PCs are known only once
// the jumps have their sizes, so marks stand beside them until then.
type records struct {
	spans          []codeinfo.Span
	spanMarks      []asm.Mark
	safepoints     []codeinfo.Safepoint
	safepointMarks []asm.Mark
	live           []codeinfo.Root
	states         []codeinfo.FrameState
	pieces         []codeinfo.Piece // of all the states, in order
	// loopStates index the states that have the loops' pieces instead.
	loopStates []int
	loopPieces []codeinfo.Piece
}

func (r *records) reset() {
	*r = records{
		r.spans[:0], r.spanMarks[:0], r.safepoints[:0], r.safepointMarks[:0], r.live[:0], r.states[:0], r.pieces[:0], r.loopStates[:0], nil,
	}
}

func (r *records) addSpan(at asm.Mark, span codeinfo.Span) {
	if n := len(r.spans); n != 0 && r.spanMarks[n-1] == at {
		r.spans[n-1] = span
	} else if n == 0 || r.spans[n-1] != span {
		r.spans, r.spanMarks = append(r.spans, span), append(r.spanMarks, at)
	}
}

// span attributes the code from here on to in.
func (e *emitter) span(in instruction) {
	e.records.addSpan(e.asm.Mark(), codeinfo.Span{Clause: e.clause, Scope: in.Scope, ILOffset: in.ILOffset})
}

// safepoint records the stack map of in, whose call was just emitted.
func (e *emitter) safepoint(in instruction, state *ir.Value) {
	r, m := &e.records, e.allocation.StackMap(in.index)
	if state == nil && len(m.Slots) == 0 && m.RefRegs|m.ByRefRegs == 0 {
		return
	}
	point := codeinfo.Safepoint{LiveStart: int32(len(r.live)), RefRegs: m.RefRegs, ByRefRegs: m.ByRefRegs}
	for _, root := range m.Slots {
		r.live = append(r.live, codeinfo.Root{Offset: e.frame.spillArea + root.Offset, Kind: root.Kind})
	}
	point.LiveEnd = int32(len(r.live))
	if state != nil {
		point.State = e.frameState(state, in.operands)
	}
	r.safepoints, r.safepointMarks = append(r.safepoints, point), append(r.safepointMarks, e.asm.Mark())
}

// frameState records a state and returns one more than its index.
func (e *emitter) frameState(state *ir.Value, operands []mir.Operand) int32 {
	r, pieces := &e.records, state.Frame().Pieces
	out := codeinfo.FrameState{Scope: state.Pos.Scope, ILOffset: int32(state.Int), Resume: state.Frame().Resume}
	if state.Frame() == e.loopFrame {
		r.loopStates, pieces = append(r.loopStates, len(r.states)), nil
		if r.loopPieces == nil {
			r.loopPieces = e.slotPieces(state)
		}
	}
	start := len(r.pieces)
	for i, p := range pieces {
		where, value := e.locate(operands[i].Loc)
		if p.Part.Kind == abi.Void {
			where = codeinfo.InFrame
		}
		r.pieces = append(r.pieces, codeinfo.Piece{Variable: p.Variable, Part: p.Part, Where: where, Value: value})
	}
	out.Pieces = r.pieces[start:]
	r.states = append(r.states, out)
	return int32(len(r.states))
}

// slotPieces locates a state that holds only whole slots.
func (e *emitter) slotPieces(state *ir.Value) []codeinfo.Piece {
	pieces := make([]codeinfo.Piece, len(state.Args))
	for i, p := range state.Frame().Pieces {
		home := e.frame.offsets[state.Args[i].Slot().ID]
		pieces[i] = codeinfo.Piece{Variable: p.Variable, Where: codeinfo.InFrame, Value: int64(home) + state.Args[i].Int}
	}
	return pieces
}

func (e *emitter) locate(l mir.Loc) (codeinfo.Where, int64) {
	switch {
	case l.IsReg():
		return codeinfo.InRegister, int64(l.Reg().Number())
	case l.IsSlot():
		return codeinfo.InFrame, int64(e.frame.spillArea + l.Offset())
	}
	switch c := e.constantAt(l); c.anchor {
	case atFrame:
		return codeinfo.FrameAddress, c.bits
	case atThread:
		return codeinfo.InRegister, int64(x64.ThreadReg)
	case atSymbol:
		return codeinfo.IsConstant, int64(e.values[c.ref].Symbol().Addr) + c.bits
	default:
		return codeinfo.IsConstant, c.bits
	}
}

// owned copies s, and refers to none of its storage even if it is empty.
func owned[T any](s []T) []T { return append([]T(nil), s...) }

func (e *emitter) finish() *codeinfo.Code {
	r := &e.records
	code := &codeinfo.Code{
		FrameBytes: e.frame.bytes, SavedStack: e.frame.savedStack, Roots: owned(e.frame.roots),
		Safepoints: owned(r.safepoints), Live: owned(r.live), States: owned(r.states),
		Spans: owned(r.spans), Scopes: owned(e.fn.Scopes),
	}
	code.Bytes, code.Relocations = e.asm.Finish()
	for i, mark := range r.spanMarks {
		code.Spans[i].PC = e.asm.PC(mark)
	}
	for b := mir.BlockID(0); e.exactSpans && int(b) < len(e.mir.Blocks); b++ {
		if b == 0 || e.destination[b] == b {
			code.Blocks = append(code.Blocks, e.asm.LabelPC(blockLabel(b)))
		}
	}
	for i, mark := range r.safepointMarks {
		code.Safepoints[i].PC = e.asm.PC(mark)
	}
	pieces := owned(r.pieces)
	for i := range code.States {
		n := len(code.States[i].Pieces)
		code.States[i].Pieces, pieces = slices.Clip(pieces[:n]), pieces[n:]
	}
	for _, i := range r.loopStates {
		code.States[i].Pieces = r.loopPieces
	}
	code.Clauses = make([]codeinfo.Clause, len(e.fn.Regions))
	for i, region := range e.fn.Regions {
		code.Clauses[i] = e.clauseFor(region)
	}
	return code
}

func (e *emitter) clauseFor(r *ir.Region) codeinfo.Clause {
	clause := codeinfo.Clause{Kind: r.Kind, Outer: e.clauseOf(r.Outer), Handler: e.entryPC(r.Handler)}
	if r.Class != nil {
		clause.Class = r.Class.Addr
	}
	if r.Filter != nil {
		clause.Filter = e.entryPC(r.Filter)
	}
	return clause
}

func (e *emitter) entryPC(b *ir.Block) int32 { return e.asm.LabelPC(blockLabel(e.blockOf[b.ID])) }
