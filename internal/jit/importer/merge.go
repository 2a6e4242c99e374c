package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// An edge is a stack on its way to a block that is not imported yet.
type edge struct {
	from  *ir.Block
	stack []operand
	next  int32
}

// A widening records that a late edge brought a wider kind than a join had
// settled on. The body is then imported again.
type widening struct {
	scope        int32
	start, depth int
	kind         abi.Kind
}

// carryStack takes the stack along the newest edge to a block.
func (im *grapher) carryStack(from *ir.Block, to *ilBlock) {
	if to.imported {
		im.requireDepth(to, len(to.entry), len(im.stack))
		for depth, want := range to.entry {
			if kind := im.mergedKind(want, im.stack[depth]); kind != want.kind {
				im.widened = append(im.widened, widening{im.pos.Scope, to.start, depth, kind})
			}
		}
		im.feedEntry(to, from, im.stack, len(to.block.Preds)-1)
		return
	}
	if to.firstEdge != 0 {
		if im.requireDepth(to, len(im.edges[to.firstEdge-1].stack), len(im.stack)); len(im.stack) == 0 {
			return
		}
	}
	im.edges = append(im.edges, edge{from: from, stack: im.stacks.clone(im.stack)})
	newest := int32(len(im.edges))
	if to.firstEdge == 0 {
		to.firstEdge = newest
	} else {
		im.edges[to.lastEdge-1].next = newest
	}
	to.lastEdge = newest
}

func (im *grapher) requireDepth(b *ilBlock, before, now int) {
	if before != now {
		im.fail("paths reach IL_%04x with %d and with %d values on the stack", b.start, before, now)
	}
}

// mergeEdges sets up the stack on entry to b, with Phis if several paths may bring one.
func (im *grapher) mergeEdges(b *ilBlock) {
	b.imported = true
	first := &im.edges[b.firstEdge-1]
	im.stack = im.stack[:0]
	if len(first.stack) == 0 {
		return
	}
	arrived := int32(len(b.block.Preds))
	inOrder := !im.hasLoop && len(im.clauses) == 0
	complete := inOrder || arrived >= b.preds && !b.loopHead
	b.entry = first.stack
	if arrived > 1 || !complete {
		b.entry = im.stacks.take(len(first.stack))
		for depth := range b.entry {
			b.entry[depth] = im.mergeOperand(b, depth, complete)
		}
		for e, i := b.firstEdge, 0; e != 0; e, i = im.edges[e-1].next, i+1 {
			im.feedEntry(b, im.edges[e-1].from, im.edges[e-1].stack, i)
		}
		im.dropTrivialPhis(b, complete)
	}
	im.stack = append(im.stack, b.entry...)
}

// mergeOperand makes the operand that stands for all that arrive at a depth.
func (im *grapher) mergeOperand(b *ilBlock, depth int, complete bool) operand {
	merged := im.edges[b.firstEdge-1].stack[depth]
	merged.class = nil
	for e := b.firstEdge; e != 0; e = im.edges[e-1].next {
		merged.kind = im.mergedKind(merged, im.edges[e-1].stack[depth])
	}
	for _, w := range im.widened {
		if !complete && w.scope == im.pos.Scope && w.start == b.start && w.depth == depth {
			merged.kind = im.mergedKind(merged, operand{kind: w.kind})
		}
	}
	phi := func(t ir.Type) *ir.Value { return b.block.Append(im.newValue(ir.Phi, t)) }
	switch {
	case !merged.isStruct():
		merged.v = phi(merged.kind)
	case merged.typ.Shape().InMemory():
		merged.v = im.temporary(merged.typ, "value at a join").base
	default:
		merged.parts = im.valueLists.take(len(merged.parts))
		for i, part := range merged.typ.Shape().Parts {
			merged.parts[i] = phi(part.Kind.Widened())
		}
	}
	return merged
}

// wordRank orders the integer and address kinds: a join takes the highest.
var wordRank = [abi.KindCount]int8{abi.I32: 1, abi.I64: 2, abi.Ref: 3, abi.ByRef: 4}

func (im *grapher) mergedKind(a, b operand) abi.Kind {
	switch {
	case a.isStruct() || b.isStruct():
		if a.isStruct() && b.isStruct() && a.typ.Shape().Size == b.typ.Shape().Size {
			return abi.Void
		}
	case a.kind.IsFloat() && b.kind.IsFloat():
		return max(a.kind, b.kind)
	case wordRank[a.kind] != 0 && wordRank[b.kind] != 0:
		if wordRank[a.kind] < wordRank[b.kind] {
			return b.kind
		}
		return a.kind
	}
	im.fail("paths join with %v and with %v on the stack", a, b)
	return abi.Void
}

// feedEntry gives the entry operands of b what its predecessor number pred brings.
func (im *grapher) feedEntry(b *ilBlock, from *ir.Block, stack []operand, pred int) {
	if len(stack) == 0 {
		return
	}
	if earlier := slices.Index(b.block.Preds, from); earlier < pred {
		for _, phi := range b.block.Values {
			if phi.Op == ir.Phi {
				phi.Args = append(phi.Args, phi.Args[earlier])
			}
		}
		return
	}
	// Conversions go just before the predecessor's terminator.
	resume, last := im.block, from.Last()
	from.Values, im.block = from.Values[:len(from.Values)-1], from
	for depth, want := range b.entry {
		switch o := stack[depth]; {
		case !want.isStruct():
			want.v.Args = append(want.v.Args, im.convert(o, want.kind))
		case want.typ.Shape().InMemory():
			im.store(address{base: want.v}, want.typ, o)
		default:
			for i, part := range im.coerce(o, want.typ).parts {
				want.parts[i].Args = append(want.parts[i].Args, part)
			}
		}
	}
	from.Append(last)
	im.block = resume
}

// dropTrivialPhis lets a scalar that every path brings unchanged stay visible,
// such as the address of a struct whose constructor's argument is conditional.
func (im *grapher) dropTrivialPhis(b *ilBlock, complete bool) {
	if !complete {
		return
	}
	for i, o := range b.entry {
		if o.isStruct() {
			continue
		}
		if only := o.v.Args[0]; !slices.ContainsFunc(o.v.Args, func(v *ir.Value) bool { return v != only }) {
			b.block.Values = slices.DeleteFunc(b.block.Values, func(v *ir.Value) bool { return v == o.v })
			b.entry[i].v = only
		}
	}
}
