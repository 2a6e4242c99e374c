package amd64

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// A detour makes the moves of an edge that a branch takes.
type detour struct {
	label  asm.Label
	edge   int32
	weight float32
}

type jumpTable struct {
	label   asm.Label
	entries mir.Range // of emitter.targets
}

// The blocks have the first labels.
func blockLabel(b mir.BlockID) asm.Label { return asm.Label(b + 1) }

// planBlocks finds the blocks that need no code, and those to align.
func (e *emitter) planBlocks() {
	blocks := e.mir.Blocks
	e.destination, e.loopHead = reuse.Zeroed(e.destination, len(blocks)), reuse.Zeroed(e.loopHead, len(blocks))
	for b := range mir.BlockID(len(blocks)) {
		e.asm.NewLabel()
		e.destination[b] = e.pastEmptyBlocks(b)
	}
	if !e.fn.Optimized {
		return
	}
	for b := range mir.BlockID(len(blocks)) {
		for _, edge := range e.mir.EdgesOf(&blocks[b]) {
			if head := e.destination[edge.To]; head <= b && e.destination[b] == b && !blocks[b].Cold && !blocks[head].Cold {
				e.loopHead[head] = blocks[head].Weight > blocks[0].Weight
			}
		}
	}
}

func (e *emitter) pastEmptyBlocks(start mir.BlockID) mir.BlockID {
	const longestChain = 8 // a longer one may be a cycle
	b := start
	for range longestChain {
		block := &e.mir.Blocks[b]
		if first := block.Insts.Start; e.mir.Insts[first].Op != opJump || len(e.allocation.MovesBefore(first)) != 0 || e.hasMoves(block.Edges.Start) {
			return b
		}
		b = e.mir.Edges[block.Edges.Start].To
	}
	return start
}

func (e *emitter) hasMoves(edge int32) bool { return len(e.allocation.MovesOnEdge(edge)) != 0 }

func (e *emitter) destinationOf(edge int32) mir.BlockID { return e.destination[e.mir.Edges[edge].To] }

func (e *emitter) blockWeight(b mir.BlockID) float32 {
	if e.mir.Blocks[b].Cold {
		return 0
	}
	return e.mir.Blocks[b].Weight
}

// weightOf estimates how often an edge of the current block is taken.
func (e *emitter) weightOf(edge int32) float32 {
	return min(e.blockWeight(e.mir.Edges[edge].To), e.mir.Blocks[e.block].Weight)
}

func (e *emitter) firstEdge() int32 { return e.mir.Blocks[e.block].Edges.Start }

// follow takes an edge from here.
func (e *emitter) follow(edge int32) {
	e.moves(e.allocation.MovesOnEdge(edge), false)
	if to := e.destinationOf(edge); to != e.next {
		e.jump(blockLabel(to))
	}
}

// labelOf returns where to jump to take an edge.
func (e *emitter) labelOf(edge int32) asm.Label {
	if !e.hasMoves(edge) {
		return blockLabel(e.destinationOf(edge))
	}
	e.detours = append(e.detours, detour{e.asm.NewLabel(), edge, e.weightOf(edge)})
	return e.detours[len(e.detours)-1].label
}

func (e *emitter) jump(to asm.Label) { e.asm.Emit(&asm.Inst{Op: asm.Jump, Target: to}) }

func (e *emitter) jumpIf(cond asm.Cond, to asm.Label) {
	e.asm.Emit(&asm.Inst{Op: asm.JumpIf, Cond: cond, Target: to})
}

func (e *emitter) jumpWhen(c condition, to asm.Label) {
	switch c {
	case never:
	case always:
		e.jump(to)
	case unorderedOrNotEqual:
		e.jumpIf(asm.NotEqual, to)
		e.jumpIf(asm.Parity, to)
	case orderedEqual:
		unordered := e.asm.NewLabel()
		e.jumpIf(asm.Parity, unordered)
		e.jumpIf(asm.Equal, to)
		e.asm.Bind(unordered)
	default:
		e.jumpIf(asm.Cond(c), to)
	}
}

func (e *emitter) jumpOn(instruction) { e.follow(e.firstEdge()) }

func (e *emitter) branch(in instruction) {
	c, taken, inline := condition(in.Cond), e.firstEdge(), e.firstEdge()+1
	if e.inlineCost(taken, inline) < e.inlineCost(inline, taken) {
		c, taken, inline = c.negated(), inline, taken
	}
	e.jumpWhen(c, e.labelOf(taken))
	e.follow(inline)
}

// inlineCost estimates the jumps that are taken if a branch falls through to
// the edge inline and jumps for the edge taken.
func (e *emitter) inlineCost(inline, taken int32) float32 {
	// A jump that is never taken still takes room.
	const room = 1.0 / 1024
	cost := e.weightOf(taken)
	if e.hasMoves(taken) {
		cost += e.weightOf(taken) + room
	}
	if e.destinationOf(inline) != e.next {
		// Where the choice is free, the busier edge gets the one branch it needs.
		cost += e.weightOf(inline)*(1+room) + room
	}
	return cost
}

func (e *emitter) switchOn(in instruction) {
	offset, index := in.reg(0), in.reg(1)
	cases, edges := e.cases[in.Aux:][:in.Imm], e.mir.Blocks[e.block].Edges
	// Each edge gets one label, however many cases take it.
	first := len(e.targets)
	for edge := edges.Start; edge < edges.End; edge++ {
		e.targets = append(e.targets, e.labelOf(edge))
	}
	labels, last := e.targets[first:], len(cases)-1
	const mostComparisons = 2
	if last <= mostComparisons {
		for i, edge := range cases[:last] {
			e.opImm(asm.CmpImm, abi.I32, asm.R(index), int64(i))
			e.jumpIf(asm.Equal, labels[edge])
		}
		e.follow(edges.Start + cases[last])
		return
	}
	entries := len(e.targets)
	for _, edge := range cases[:last] {
		e.targets = append(e.targets, labels[edge])
	}
	e.opImm(asm.CmpImm, abi.I32, asm.R(index), int64(last))
	e.jumpIf(asm.AboveEqual, labels[cases[last]])
	e.op(asm.Mov, abi.I32, offset, asm.R(index))
	e.jumpThroughTable(entries, offset)
}

// jumpThroughTable makes a table of the targets from first on, and jumps to the
// one whose index is in offset.
func (e *emitter) jumpThroughTable(first int, offset asm.Reg) {
	table := jumpTable{e.asm.NewLabel(), mir.Range{Start: int32(first), End: int32(len(e.targets))}}
	e.tables = append(e.tables, table)
	e.op(asm.Lea, abi.I64, scratch, asm.AtLabel(table.label))
	e.op(asm.Movsxd, abi.I64, offset, asm.At(scratch, 0).Indexed(offset, 2))
	e.op(asm.Add, abi.I64, offset, asm.R(scratch))
	e.opRM(asm.JumpIndirect, abi.I64, asm.R(offset))
}

func (e *emitter) setIf(in instruction) {
	r := in.reg(0)
	set := func(cond asm.Cond, r asm.Reg) { e.opCond(asm.Set, cond, abi.U8, 0, asm.R(r)) }
	switch c := condition(in.Cond); c {
	case always:
		e.loadNumber(r, 1)
		return
	case never:
		e.loadNumber(r, 0)
		return
	case orderedEqual:
		set(asm.Equal, r)
		set(asm.NoParity, scratch)
		e.op(asm.And, abi.U8, r, asm.R(scratch))
	case unorderedOrNotEqual:
		set(asm.NotEqual, r)
		set(asm.Parity, scratch)
		e.op(asm.Or, abi.U8, r, asm.R(scratch))
	default:
		set(asm.Cond(c), r)
	}
	e.op(asm.Movzx8, abi.I32, r, asm.R(r))
}

// placedLiterals yields the literals, largest first to keep them aligned.
func (e *emitter) placedLiterals(yield func(literal) bool) {
	for _, bytes := range [...]int32{32, 16, 8, 4} {
		for i, l := range e.literals {
			if l.bytes == bytes && !yield(literal{l.words, l.bytes, e.literalLabel(int32(i))}) {
				return
			}
		}
	}
}

// data emits the literals and the jump tables.
func (e *emitter) data() {
	if len(e.literals)+len(e.tables) == 0 {
		return
	}
	align := uint8(abi.V128.Size())
	if slices.ContainsFunc(e.literals, func(l literal) bool { return l.bytes == abi.V256.Size() }) {
		align = codeinfo.Align
	}
	e.asm.Align(align, align)
	for l := range e.placedLiterals {
		e.asm.Bind(l.label)
		for _, word := range l.words[:max(l.bytes/wordBytes, 1)] {
			e.asm.Data(word, min(l.bytes, wordBytes))
		}
	}
	for _, table := range e.tables {
		e.asm.Bind(table.label)
		for _, target := range e.targets[table.entries.Start:table.entries.End] {
			e.asm.TableEntry(table.label, target)
		}
	}
}
