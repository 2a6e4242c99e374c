package importer

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/jit/ir"
)

// An ilBlock is a basic block of IL.
type ilBlock struct {
	start, end int
	position   int32 // orders the blocks of the result
	preds      int32 // how many edges the IL has to it
	// shift is added to a target's index: the copy of a finally stays among its own blocks.
	shift            int32
	loopHead, inLoop bool
	try, handler     *clause // the innermost of each, or nil
	inFilter         bool

	block    *ir.Block // nil until the block is reached
	imported bool
	weight   float32 // what has arrived so far
	// firstEdge and lastEdge are one more than indexes in unit.edges. They hold
	// the stacks that arrive before the block is imported.
	firstEdge, lastEdge int32
	entry               []operand // the stack on entry, once imported
}

// layout puts the unit's blocks in IL order, whatever order they are made in.
type layout struct {
	first    int   // the index in Func.Blocks of the unit's first block
	firstID  int32 // and its ID
	position int32
	entered  int64
	keys     []int64 // by block ID, from firstID
}

func (im *grapher) makeBlocks() {
	loopEnd := 0
	for offset := range im.code {
		at := &im.marks[offset]
		if !at.leads {
			continue
		}
		if !at.starts {
			im.pos.ILOffset = at.branchedFrom
			im.fail("IL_%04x is not the start of an instruction", offset)
		}
		if n := len(im.blocks); n > 0 {
			im.blocks[n-1].end = offset
		}
		at.block, loopEnd = int32(len(im.blocks)), max(loopEnd, int(at.loopEnd))
		b := ilBlock{
			start: offset, end: len(im.code), position: 2 * int32(offset+1), preds: at.preds,
			loopHead: at.loopEnd != 0, inLoop: offset < loopEnd,
		}
		if at.fallenInto {
			b.preds++
		}
		im.placeInClauses(&b)
		im.blocks = append(im.blocks, b)
	}
	im.copyFinallyBlocks()
}

// importBlocks imports what is reachable, lowest offset first, so that a join
// has usually met all its predecessors by the time it is imported.
func (im *Importer) importBlocks() {
	for more := true; more; more = im.continueLeaves() {
		for im.pending < len(im.reached) {
			im.pending++
			im.importBlock(&im.blocks[im.reached[im.pending-1]])
		}
	}
	im.endFinallyExits()
	keys, firstID := im.layout.keys, im.layout.firstID
	slices.SortFunc(im.f.Blocks[im.layout.first:], func(a, b *ir.Block) int {
		return cmp.Compare(keys[a.ID-firstID], keys[b.ID-firstID])
	})
}

// enter makes b the block that values go to.
func (im *grapher) enter(b *ir.Block) {
	l := &im.layout
	for int(b.ID-l.firstID) >= len(l.keys) {
		l.keys = append(l.keys, 0)
	}
	l.entered++
	l.keys[b.ID-l.firstID] = int64(l.position)<<32 | l.entered
	im.block = b
}

// end finishes the current block with a terminator, and returns the block.
func (im *grapher) end(op ir.Op, args ...*ir.Value) *ir.Block {
	return im.endWith(im.newValue(op, abi.Void, args...))
}

func (im *grapher) endWith(v *ir.Value) *ir.Block {
	im.ownStack()
	b := im.block
	b.Append(v)
	im.block = nil
	return b
}

// target returns the index of the block that the current one reaches at offset.
func (im *grapher) target(offset int, leaving bool) int {
	if offset >= len(im.code) {
		im.fail("control runs past the end of the method")
	}
	if len(im.clauses) > 0 {
		im.checkTransfer(im.current.start, offset, leaving)
	}
	return int(im.marks[offset].block + im.current.shift)
}

// link adds an edge that carries the stack from a finished block to an IL block.
func (im *grapher) link(from *ir.Block, index int) { im.linkWeighted(from, index, from.Weight, false) }

// linkWeighted is link for an edge of a known weight. A block is cold if only unseen edges lead to it.
func (im *grapher) linkWeighted(from *ir.Block, index int, weight float32, unseen bool) {
	to := &im.blocks[index]
	if to.block == nil {
		region := im.regionOf(to)
		to.block = im.f.NewBlock(region)
		to.block.Cold = true
		at, _ := slices.BinarySearch(im.reached[im.pending:], index)
		im.reached = slices.Insert(im.reached, im.pending+at, index)
	}
	if !unseen && !im.runsForExceptions(to) && !endsInThrow(to.block) {
		to.block.Cold = false
	}
	to.weight += weight
	from.Link(to.block)
	im.carryStack(from, to)
}

func endsInThrow(b *ir.Block) bool { return len(b.Values) != 0 && b.Last().Op == ir.Unreachable }

func (im *grapher) jump(offset int) {
	index := im.target(offset, false)
	im.link(im.end(ir.Jump), index)
}

// branch goes to offset if a cond b, and otherwise to the next instruction.
func (im *framer) branch(cond ir.Cond, a, b *ir.Value, offset int) {
	v := im.newValue(ir.Branch, abi.Void, a, b)
	v.Cond = cond
	im.f.Fold(v)
	holds, known := ir.Decide(v.Cond, v.Args[0], v.Args[1])
	switch {
	case known && holds || offset == im.next:
		im.jump(offset)
	case known:
		im.jump(im.next)
	default:
		taken, other := im.target(offset, false), im.target(im.next, false)
		if im.probing() {
			im.countEdge(im.profile.Edges(im.next, 2), im.compare(v.Cond, v.Args[0], v.Args[1]))
		}
		im.linkBranch(im.endWith(v), taken, other)
	}
}

func (im *framer) branchOnZero(cond ir.Cond, offset int) {
	o := im.pop()
	if o.isStruct() || o.kind.IsFloat() {
		im.fail("%v is neither true nor false", o)
	}
	im.branch(cond, o.v, im.f.Const(o.v.Type, 0), offset)
}

func (im *framer) switchOn(in cil.Inst) {
	v, cases := im.popIndex(), int(in.Arg)
	switch {
	case v.Op == ir.Const && uint64(v.Int) < uint64(cases):
		im.jump(in.SwitchTarget(im.code, int(v.Int)))
		return
	case v.Op == ir.Const || cases == 0:
		im.jump(im.next)
		return
	case v.Type != abi.I32:
		v = im.choose(ir.Below, v, im.int64(in.Arg), im.unary(ir.Truncate, abi.I32, v), im.int32(in.Arg))
	}
	targets := make([]int, 0, cases+1)
	for i := range cases {
		targets = append(targets, im.target(in.SwitchTarget(im.code, i), false))
	}
	targets = append(targets, im.target(im.next, false))
	if im.probing() {
		im.countEdge(im.profile.Edges(im.next, len(targets)), im.choose(ir.Below, v, im.int32(in.Arg), v, im.int32(in.Arg)))
	}
	im.linkSwitch(im.end(ir.Switch, v), v, targets)
}

// A fork is control flow within one instruction: paths leave it one after
// another, each with its value if it has one, and meet at its end.
type fork struct {
	end *ir.Block
	phi *ir.Value
}

func (im *grapher) newBlock() *ir.Block {
	b := im.f.NewBlock(im.block.Region)
	b.Cold, b.Weight = im.block.Cold, im.block.Weight
	return b
}

// fork starts paths that give a value of type t, which may be Void.
func (im *grapher) fork(t ir.Type) fork {
	im.ownStack()
	k := fork{end: im.newBlock()}
	if t != abi.Void {
		k.phi = k.end.Append(im.newValue(ir.Phi, t))
	}
	return k
}

func (k fork) arrive(from *ir.Block, result *ir.Value) {
	from.Link(k.end)
	if k.phi != nil {
		k.phi.Args = append(k.phi.Args, result)
	}
}

// skipIf goes to the end of k with result if a cond b.
func (im *grapher) skipIf(k fork, cond ir.Cond, a, b, result *ir.Value) {
	rest := im.newBlock()
	from := im.end(ir.Branch, a, b)
	from.Last().Cond = cond
	k.arrive(from, result)
	from.Link(rest)
	im.enter(rest)
}

// join ends the last path of k, unless it has thrown, and returns the value of them all.
func (im *grapher) join(k fork, result *ir.Value) *ir.Value {
	if im.block != nil {
		k.arrive(im.end(ir.Jump), result)
	}
	im.enter(k.end)
	im.initialized = nil
	return k.phi
}
