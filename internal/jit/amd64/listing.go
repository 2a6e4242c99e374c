package amd64

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/describe"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/listing"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

// annotations are what a listing needs beyond the instructions, by the position
// of the one that they apply to. The maps are nil unless a listing is wanted.
type annotations struct {
	weights  map[asm.Mark]float32 // where a block starts
	callees  map[asm.Mark]*ir.Callee
	failures map[asm.Mark]abi.Failure
	traps    map[asm.Mark]bool // at their return addresses
	origins  map[asm.Mark]origin
	body     asm.Mark
}

func newAnnotations(wanted bool) annotations {
	if !wanted {
		return annotations{}
	}
	return annotations{
		weights: map[asm.Mark]float32{}, callees: map[asm.Mark]*ir.Callee{},
		failures: map[asm.Mark]abi.Failure{}, traps: map[asm.Mark]bool{}, origins: map[asm.Mark]origin{},
	}
}

func annotate[T any](e *emitter, notes map[asm.Mark]T, note T) {
	if notes != nil {
		notes[e.asm.Mark()] = note
	}
}

// A lister fills in a listing from the code that was emitted.
type lister struct {
	*emitter
	method *listing.Method
	code   *codeinfo.Code
	names  map[asm.Mark]string // of the blocks and data

	predecessors map[string][]string
	last         *ir.Pos // that a comment has named
}

func (c *Compiler) list(m *listing.Method, code *codeinfo.Code) {
	l := lister{emitter: &c.emitter, method: m, code: code, names: map[asm.Mark]string{}}
	m.FrameBytes, m.AllocatedBytes = int(code.FrameBytes), len(code.Bytes)
	m.PrologBytes = int(l.asm.PC(l.annotations.body))
	l.nameBlocks()
	l.findEdges()
	l.listData()
	l.listInstructions()
	describe.Method(m, l.fn, describe.Machine{
		Name: "X64 with AVX2 - Unix", FramePointer: "rbp",
		Slot:  func(s *ir.Slot) int32 { return l.frame.offsets[s.ID] },
		Value: func(v *ir.Value) string { return l.homeOf(c.selector.notes[v.ID].vreg) },
	})
}

func (l *lister) homeOf(v mir.VReg) string {
	switch home := l.allocation.Home(v); {
	case home.IsReg():
		return l.mir.Target.RegNames[home.Reg()]
	case home.IsSlot():
		return listing.FrameAddress("rbp", l.frame.spillArea+home.Offset())
	}
	return ""
}

// nameBlocks starts a block wherever the weight is set or a jump leads.
func (l *lister) nameBlocks() {
	jumpedTo := map[asm.Mark]bool{}
	for _, t := range l.asm.Trace {
		if t.Target != 0 {
			jumpedTo[l.asm.MarkOf(t.Target)] = true
		}
	}
	m, weight := l.method, float32(0)
	for _, t := range l.asm.Trace {
		w, weighed := l.annotations.weights[t.Start]
		if weighed {
			weight = w
		}
		if weighed || jumpedTo[t.Start] {
			l.names[t.Start] = m.Label(len(m.Blocks))
			m.Blocks = append(m.Blocks, listing.Block{Label: l.names[t.Start], Weight: float64(weight)})
		}
	}
}

func (l *lister) nameOf(label asm.Label) string { return l.names[l.asm.MarkOf(label)] }

func (l *lister) listData() {
	var first int32
	add := func(label asm.Label, data listing.Data) {
		if len(l.method.Data) == 0 {
			first = l.asm.LabelPC(label)
		}
		data.Label = listing.DataLabel(int(l.asm.LabelPC(label) - first))
		l.names[l.asm.MarkOf(label)] = "@" + data.Label
		l.method.Data = append(l.method.Data, data)
	}
	for literal := range l.placedLiterals {
		add(literal.label, literal.listed())
	}
	for _, table := range l.tables {
		data := listing.Data{Directive: "dd", Comment: "jump table"}
		for _, target := range l.targets[table.entries.Start:table.entries.End] {
			data.Rows = append(data.Rows, l.nameOf(target))
		}
		add(table.label, data)
	}
}

func (l literal) listed() listing.Data {
	switch l.bytes {
	case abi.F32.Size():
		return listing.Data{Directive: "dd", Rows: []string{fmt.Sprintf("%08Xh", l.words[0])}, Comment: fmt.Sprint(math.Float32frombits(uint32(l.words[0])))}
	case abi.F64.Size():
		return listing.Data{Directive: "dq", Rows: []string{fmt.Sprintf("%016Xh", l.words[0])}, Comment: fmt.Sprint(math.Float64frombits(l.words[0]))}
	}
	data := listing.Data{Directive: "dq"}
	for pair := range slices.Chunk(l.words[:l.bytes/wordBytes], 2) {
		data.Rows = append(data.Rows, fmt.Sprintf("%016Xh, %016Xh", pair[0], pair[1]))
	}
	return data
}

func (l *lister) listInstructions() {
	trace, block := l.asm.Trace, -1
	if len(l.method.Data) != 0 {
		trace = trace[:len(trace)-1] // the padding before the data
	}
	for i := range trace {
		t := &trace[i]
		if _, starts := l.names[t.Start]; starts {
			block++
		}
		b := &l.method.Blocks[block]
		b.Instructions = append(b.Instructions, l.instruction(t))
	}
}

func (l *lister) instruction(t *asm.Traced) listing.Instruction {
	bytes := l.code.Bytes[l.asm.PC(t.Start):l.asm.PC(t.End)]
	if t.Align != 0 {
		group := listing.ShortLabel(l.names[t.End])
		return listing.Instruction{Mnemonic: "align", Operands: fmt.Sprintf("[%d bytes for %s]", len(bytes), group), Bytes: bytes}
	}
	out := listing.Instruction{
		Mnemonic: t.Mnemonic(), Operands: strings.Join(t.Operands(l.nameOf), ", "), Bytes: bytes, Cost: perfScore(&t.Inst),
	}
	if t.Target != 0 && len(bytes) == asm.ShortJumpBytes {
		out.Operands = "SHORT " + out.Operands
	}
	if callee := l.annotations.callees[t.Start]; callee != nil {
		nameCallee(&out, callee)
	} else if l.annotations.traps[t.End] {
		out.Comment = l.describeTrap(l.asm.PC(t.End))
	} else if failure, ok := l.annotations.failures[t.Start]; ok {
		out.Comment = "throw " + failure.String()
	} else {
		out.Comment = commentOn(&t.Inst)
	}
	l.explain(t, &out)
	return out
}

// perfScore charges an instruction its throughput, and half of any latency
// beyond a cycle, on the view that other work hides the rest.
func perfScore(in *asm.Inst) float64 {
	cost := in.Op.Cost(in.RM.IsMemory)
	return float64(max(cost.Throughput, (cost.Latency-1)/2))
}

func nameCallee(out *listing.Instruction, callee *ir.Callee) {
	switch out.Comment = callee.Note; {
	case callee.Method == nil:
	case callee.Dispatch == ir.Direct:
		out.Operands = "[" + callee.Method.String() + "]"
	default:
		out.Operands += callee.Method.String()
	}
}

var threadFields = map[int32]string{
	abi.ThreadStackLimit: "stack limit", abi.ThreadStackFloor: "stack floor", abi.ThreadBarrier: "write barrier",
	abi.ThreadAllocNext: "next object", abi.ThreadAllocLimit: "allocation limit", abi.ThreadGenerations: "generations",
	abi.ThreadNativeFrame: "parked frame", abi.ThreadNativePC: "parked address", abi.ThreadAbortLimit: "abort limit",
	abi.ThreadAnyBarrier: "write barrier", abi.ThreadPoll: "poll", abi.ThreadNew: "allocate", abi.ThreadNewArray: "allocate array",
	abi.ThreadInitType: "initialize type", abi.ThreadHot: "tier up", abi.ThreadTrap: "deoptimize",
}

func commentOn(in *asm.Inst) string {
	var names []string
	if in.RM.IsMemory && in.RM.Base == x64.ThreadReg && threadFields[in.RM.Disp] != "" {
		names = append(names, threadFields[in.RM.Disp])
	}
	// A diff hides the address itself, so the comment has all that it is made of.
	name := func(s *codeinfo.Symbol, offset int64) {
		if s == nil || s.Of == nil {
			return
		}
		text := s.Kind.String() + " " + s.Of.String()
		if offset != 0 {
			text += fmt.Sprintf(" %+d", offset)
		}
		names = append(names, text)
	}
	name(in.RM.Symbol, int64(in.RM.Disp))
	name(in.Symbol, in.Imm)
	return strings.Join(names, ", ")
}
