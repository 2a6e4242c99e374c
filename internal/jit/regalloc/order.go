package regalloc

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

type graph struct {
	blocks []block
	preds  []pred
	order  []mir.BlockID // of the scan
	visits []visit
	work   []mir.BlockID
}

const (
	noBlock mir.BlockID = -1

	coldFactor = 1.0 / 1024
	minWeight  = 1e-9
)

type block struct {
	preds          mir.Range // of graph.preds
	weight         float32
	cold, inFilter bool
	start, end     position

	// The block's descendants in the depth-first search have the numbers from
	// its own up to lastDescendant.
	number, lastDescendant int32
	index                  int32 // in graph.order

	// Loops are known only in optimized code.
	isHeader bool
	outer    mir.BlockID // the header of the innermost loop around the block, itself aside
	size     int32       // how many blocks its loop has, or 1
	cursor   int32       // the index for the next block of its loop

	liveIn    mir.Range // of liveness.liveIns
	marked    mir.VReg  // the latest value found live into it
	pressure  [isa.ClassCount]int32
	firstCall position   // or 0
	fixed     isa.RegSet // what instructions other than calls demand

	scanned     bool
	entry, exit mir.Range // of scanner.saved
}

type pred struct {
	from mir.BlockID
	edge int32
}

type visit struct {
	block mir.BlockID
	left  int32 // how many of its edges are yet to be followed
}

// orderBlocks chooses a reverse postorder and numbers the positions.
func (a *Allocator) orderBlocks() {
	a.findPreds()
	a.order = a.order[:0]
	for b := range a.blocks {
		if a.blocks[b].preds.Len() == 0 {
			a.search(mir.BlockID(b))
		}
	}
	for b := 0; len(a.order) < len(a.blocks); b++ {
		if a.blocks[b].number == 0 {
			a.search(mir.BlockID(b)) // a cycle that nothing reaches
		}
	}
	if a.f.Optimized {
		a.findLoops()
		a.gatherLoops()
	}
	next := dead + 1
	for _, id := range a.order {
		b := &a.blocks[id]
		b.start = next
		b.end = next + position(a.f.Blocks[id].Insts.Len()) + 1
		next = b.end + 1
	}
}

func (a *Allocator) findPreds() {
	f := a.f
	a.blocks = reuse.Zeroed(a.blocks, len(f.Blocks))
	for _, e := range f.Edges {
		a.blocks[e.To].preds.End++
	}
	var total int32
	for i := range a.blocks {
		b := &a.blocks[i]
		total = reserve(&b.preds, total)
		b.outer, b.size, b.weight = noBlock, 1, max(f.Blocks[i].Weight, minWeight)
		if b.cold = f.Blocks[i].Cold; b.cold {
			b.weight *= coldFactor
		}
	}
	a.preds = reuse.Resized(a.preds, int(total))
	for i := range f.Blocks {
		for e := f.Blocks[i].Edges.Start; e < f.Blocks[i].Edges.End; e++ {
			a.preds[extend(&a.blocks[f.Edges[e].To].preds)] = pred{mir.BlockID(i), e}
		}
	}
}

// search appends the new blocks that root reaches to the order.
func (a *Allocator) search(root mir.BlockID) {
	first := len(a.order)
	count := int32(first)
	stack := a.visits[:0]
	push := func(id mir.BlockID) {
		count++
		a.blocks[id].number, a.blocks[id].inFilter = count, a.f.Blocks[root].Filter
		stack = append(stack, visit{id, int32(a.f.Blocks[id].Edges.Len())})
	}
	for push(root); len(stack) > 0; {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			a.blocks[top.block].lastDescendant = count
			a.order = append(a.order, top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		top.left--
		if to := a.f.Edges[a.f.Blocks[top.block].Edges.Start+top.left].To; a.blocks[to].number == 0 {
			push(to)
		}
	}
	a.visits = stack
	slices.Reverse(a.order[first:])
}

func (b *block) isAncestorOf(other *block) bool {
	return b.number <= other.number && other.number <= b.lastDescendant
}

// findLoops finds inner loops first. A loop is the descendants of its header
// that lead back to it, which gives irreducible ones a header too.
func (a *Allocator) findLoops() {
	for _, id := range slices.Backward(a.order) {
		header := &a.blocks[id]
		work := a.appendPreds(a.work[:0], header, header)
		header.isHeader = len(work) > 0
		for len(work) > 0 {
			member := work[len(work)-1]
			work = work[:len(work)-1]
			for a.blocks[member].outer != noBlock {
				member = a.blocks[member].outer
			}
			if member != id {
				a.blocks[member].outer = id
				header.size += a.blocks[member].size
				work = a.appendPreds(work, &a.blocks[member], header)
			}
		}
		a.work = work
	}
}

// appendPreds appends the predecessors of b that descend from header.
func (a *Allocator) appendPreds(work []mir.BlockID, b, header *block) []mir.BlockID {
	for _, p := range part(a.preds, b.preds) {
		if header.isAncestorOf(&a.blocks[p.from]) {
			work = append(work, p.from)
		}
	}
	return work
}

// gatherLoops makes each loop one run of the order.
func (a *Allocator) gatherLoops() {
	var top int32
	for _, id := range a.order {
		b, cursor := &a.blocks[id], &top
		if b.outer != noBlock {
			cursor = &a.blocks[b.outer].cursor
		}
		b.index, b.cursor = *cursor, *cursor+1
		*cursor += b.size
	}
	for id := range a.blocks {
		a.order[a.blocks[id].index] = mir.BlockID(id)
	}
}

func (a *Allocator) loopBlocks(header *block) []mir.BlockID {
	return a.order[header.index : header.index+header.size]
}

func (a *Allocator) loopEnd(header *block) position {
	return a.blocks[a.order[header.index+header.size-1]].end
}

// loopOf returns the header of the innermost loop that b is in, or nil.
func (a *Allocator) loopOf(b *block) *block {
	switch {
	case b.isHeader:
		return b
	case b.outer != noBlock:
		return &a.blocks[b.outer]
	}
	return nil
}
