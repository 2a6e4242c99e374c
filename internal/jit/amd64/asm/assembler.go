package asm

import (
	"encoding/binary"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/isa"
)

// Assembler turns instructions into bytes. It leaves gaps for jumps and
// padding, whose sizes Finish decides. The zero value is ready.
type Assembler struct {
	// Trace has every instruction, if Reset asked for that.
	Trace   []Traced
	tracing bool
	stopped bool // control does not pass the last instruction

	code        []byte // without the gaps
	gaps        []gap
	labels      []Mark // by Label, less one
	distances   []distance
	relocations []relocation
}

// Mark is a position in the code. PC gives its offset after Finish.
type Mark struct{ offset, gapsBefore int32 }

// Traced is an instruction and its extent, or padding if Align is nonzero.
type Traced struct {
	Inst
	Align      int32
	Start, End Mark
}

// A gap is a jump to target or, if align is nonzero, padding.
type gap struct {
	offset   int32
	target   Label
	total    int32 // the size of all gaps up to and including this one
	op       Op
	cond     Cond
	size     uint8
	align    uint8
	mostFill uint8
}

// A distance is a 32-bit field that holds to-from+addend. Without a label to
// count from, it counts from itself.
type distance struct {
	at       Mark
	to, from Label
	addend   int32
}

type relocation struct {
	at       Mark
	symbol   *codeinfo.Symbol
	addend   int32
	bytes    int8
	relative bool
}

// ShortJumpBytes is the size of a jump with an 8-bit displacement.
const ShortJumpBytes = 2

// Reset empties a and keeps its storage.
func (a *Assembler) Reset(trace bool) {
	*a = Assembler{
		Trace: a.Trace[:0], tracing: trace, code: a.code[:0], gaps: a.gaps[:0],
		labels: a.labels[:0], distances: a.distances[:0], relocations: a.relocations[:0],
	}
}

// Mark returns the position of the next instruction.
func (a *Assembler) Mark() Mark { return Mark{int32(len(a.code)), int32(len(a.gaps))} }

// Since returns about how many bytes have been emitted since m. Jumps count as halfway between short and long.
func (a *Assembler) Since(m Mark) int32 {
	return int32(len(a.code)) - m.offset + 2*ShortJumpBytes*(int32(len(a.gaps))-m.gapsBefore)
}

// NewLabel returns a label that must be bound before Finish if it is used.
// Labels are numbered from 1.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, Mark{offset: -1})
	return Label(len(a.labels))
}

// Bind places l at the next instruction.
func (a *Assembler) Bind(l Label) { a.labels[l-1], a.stopped = a.Mark(), false }

// FallsThrough reports whether control can reach the next instruction as things stand.
func (a *Assembler) FallsThrough() bool { return !a.stopped }

// MarkOf returns where l is bound.
func (a *Assembler) MarkOf(l Label) Mark { return a.labels[l-1] }

// Emit appends an instruction.
func (a *Assembler) Emit(in *Inst) {
	start := a.Mark()
	a.stopped = rows[in.Op].effects&isa.Terminator != 0 && !rows[in.Op].conditional
	if in.Target != 0 {
		a.gaps = append(a.gaps, gap{offset: start.offset, target: in.Target, op: in.Op, cond: in.Cond, size: ShortJumpBytes})
	} else {
		a.encode(in)
	}
	if a.tracing {
		a.Trace = append(a.Trace, Traced{Inst: *in, Start: start, End: a.Mark()})
	}
}

// Align pads with no-ops to a multiple of n, unless that takes more than most bytes.
func (a *Assembler) Align(n, most uint8) {
	start := a.Mark()
	a.gaps = append(a.gaps, gap{offset: start.offset, align: n, mostFill: most})
	if a.tracing {
		a.Trace = append(a.Trace, Traced{Align: int32(n), Start: start, End: a.Mark()})
	}
}

// Data appends the low bytes of n.
func (a *Assembler) Data(n uint64, bytes int32) { a.number(int64(n), nil, bytes) }

// TableEntry appends the 32-bit distance from table to target.
func (a *Assembler) TableEntry(table, target Label) { a.distance(target, table, 0) }

func (a *Assembler) distance(to, from Label, addend int32) {
	a.distances = append(a.distances, distance{a.Mark(), to, from, addend})
	a.code = append(a.code, 0, 0, 0, 0)
}

// PC returns the offset of m in the finished code.
func (a *Assembler) PC(m Mark) int32 {
	if m.gapsBefore == 0 {
		return m.offset
	}
	return m.offset + a.gaps[m.gapsBefore-1].total
}

// LabelPC returns the offset of l in the finished code.
func (a *Assembler) LabelPC(l Label) int32 {
	if a.labels[l-1].offset < 0 {
		panic("asm: a label is used but not bound")
	}
	return a.PC(a.labels[l-1])
}

// Finish returns the code, and the runtime addresses in it, in new storage.
func (a *Assembler) Finish() ([]byte, []codeinfo.Relocation) {
	for a.place(); a.lengthen(); {
		a.place()
	}
	out := make([]byte, 0, a.PC(a.Mark()))
	var copied int32
	for i := range a.gaps {
		g := &a.gaps[i]
		out = a.fill(append(out, a.code[copied:g.offset]...), g)
		copied = g.offset
	}
	out = append(out, a.code[copied:]...)
	for _, d := range a.distances {
		at := a.PC(d.at)
		from := at
		if d.from != 0 {
			from = a.LabelPC(d.from)
		}
		binary.LittleEndian.PutUint32(out[at:], uint32(a.LabelPC(d.to)-from+d.addend))
	}
	relocations := make([]codeinfo.Relocation, len(a.relocations))
	for i, r := range a.relocations {
		at := a.PC(r.at)
		relocations[i] = codeinfo.Relocation{PC: at, Bytes: r.bytes, Relative: r.relative, Target: r.symbol, Addend: r.addend}
		if r.relative {
			binary.LittleEndian.PutUint32(out[at:], binary.LittleEndian.Uint32(out[at:])-uint32(at+4))
		}
	}
	return out, relocations
}

// place sizes the padding for the jumps as they stand.
func (a *Assembler) place() {
	var total int32
	for i := range a.gaps {
		g := &a.gaps[i]
		if g.align != 0 {
			if g.size = uint8(-(g.offset + total)) & (g.align - 1); g.size > g.mostFill {
				g.size = 0
			}
		}
		total += int32(g.size)
		g.total = total
	}
}

// lengthen makes long the short jumps that do not reach, and reports whether
// there were any. No jump is ever shortened again, so that relaxation ends.
func (a *Assembler) lengthen() (changed bool) {
	for i := range a.gaps {
		g := &a.gaps[i]
		if g.align == 0 && g.size == ShortJumpBytes && !fitsInt8(int64(a.displacement(g))) {
			g.size, changed = 5+rows[g.op].opcodeMap, true
		}
	}
	return changed
}

func (a *Assembler) displacement(g *gap) int32 { return a.LabelPC(g.target) - (g.offset + g.total) }

func (a *Assembler) fill(out []byte, g *gap) []byte {
	if g.align != 0 {
		return appendNops(out, int(g.size))
	}
	r := &rows[g.op]
	var cond byte
	if r.conditional {
		cond = byte(g.cond)
	}
	if g.size == ShortJumpBytes {
		return append(out, r.shortOpcode+cond, byte(a.displacement(g)))
	}
	if r.opcodeMap == map0F {
		out = append(out, 0x0F)
	}
	return binary.LittleEndian.AppendUint32(append(out, r.opcode+cond), uint32(a.displacement(g)))
}

// nops has the no-op that Intel recommends for each length.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00",
	"\x66\x0F\x1F\x44\x00\x00", "\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00",
	"\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

func appendNops(out []byte, n int) []byte {
	for n > 0 {
		nop := nops[min(n, len(nops)-1)]
		out, n = append(out, nop...), n-len(nop)
	}
	return out
}

// Append appends to buf instructions that refer to no label.
func Append(buf []byte, insts ...Inst) []byte {
	a := Assembler{code: buf}
	for i := range insts {
		a.encode(&insts[i])
	}
	return a.code
}
