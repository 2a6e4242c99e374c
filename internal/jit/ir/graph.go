package ir

import "slices"

// Graph is the order and dominance of a Func's blocks, as they were when it was
// computed. The entry, the handlers and the filters are all roots, so a block
// that two of them lead to has no dominator. The zero Graph is ready for Compute.
type Graph struct {
	// Order is the reachable blocks in reverse postorder.
	Order []*Block
	// Preorder has the same blocks, each followed by all that it dominates.
	Preorder []*Block

	nodes []graphNode // by block ID
	stack []*Block
	walks int32
}

type graphNode struct {
	idom      *Block
	index     int32 // in Order, plus one
	pre, size int32 // where its subtree of dominated blocks lies in Preorder
	next      int32 // scratch: the next successor to visit, then the next child's place
	walk      int32 // the last meet to pass by
	seen      bool
	placed    bool
}

// Compute analyzes f, reusing g's storage.
func (g *Graph) Compute(f *Func) {
	g.nodes = append(g.nodes[:0], make([]graphNode, f.numBlocks)...)
	g.Order, g.walks = g.Order[:0], 0
	for _, r := range slices.Backward(f.Regions) {
		g.postorder(r.Handler)
		g.postorder(r.Filter)
	}
	g.postorder(f.Entry())
	slices.Reverse(g.Order)
	for i, b := range g.Order {
		g.nodes[b.ID].index = int32(i + 1)
	}
	// Back edges change nothing where every cycle has a header, so one pass is usually enough.
	g.refineDominators()
	if g.numberTree(); !g.isReducible() {
		for g.refineDominators() {
		}
		g.numberTree()
	}
}

func (g *Graph) isReducible() bool {
	for i, b := range g.Order {
		for _, pred := range b.Preds {
			if g.Index(pred) >= i && !g.Dominates(b, pred) {
				return false
			}
		}
	}
	return true
}

func (g *Graph) postorder(root *Block) {
	if root == nil || g.nodes[root.ID].seen {
		return
	}
	g.nodes[root.ID].seen = true
	g.stack = append(g.stack[:0], root)
	for len(g.stack) > 0 {
		b := g.stack[len(g.stack)-1]
		node := &g.nodes[b.ID]
		if int(node.next) == len(b.Succs) {
			g.stack = g.stack[:len(g.stack)-1]
			g.Order = append(g.Order, b)
			continue
		}
		node.next++
		// The last successor goes first, so that Order has the first one first.
		if succ := b.Succs[len(b.Succs)-int(node.next)]; !g.nodes[succ.ID].seen {
			g.nodes[succ.ID].seen = true
			g.stack = append(g.stack, succ)
		}
	}
}

// refineDominators is one pass of Cooper, Harvey and Kennedy's iteration, with nil above the roots.
func (g *Graph) refineDominators() (changed bool) {
	for _, b := range g.Order {
		var idom *Block
		first := true
		g.walks++
		for _, pred := range b.Preds {
			switch {
			case !g.nodes[pred.ID].placed:
			case first:
				idom, first = pred, false
			default:
				idom = g.meet(idom, pred, g.walks)
			}
		}
		node := &g.nodes[b.ID]
		changed = changed || node.idom != idom
		node.placed, node.idom, node.size = true, idom, 0
	}
	return changed
}

// meet is CommonDominator for the predecessors of one block, which may be very
// many. It stops at what it has passed before in the same walk, since that lies below a.
func (g *Graph) meet(a, b *Block, walk int32) *Block {
	for a != nil && b != nil && a != b {
		switch x, y := &g.nodes[a.ID], &g.nodes[b.ID]; {
		case x.index > y.index:
			x.walk, a = walk, x.idom
		case y.walk == walk:
			return a
		default:
			y.walk, b = walk, y.idom
		}
	}
	if b == nil {
		return nil
	}
	return a
}

// CommonDominator returns the nearest block that dominates both a and b, or nil.
func (g *Graph) CommonDominator(a, b *Block) *Block {
	for a != b {
		switch {
		case a == nil || b == nil:
			return nil
		case g.nodes[a.ID].index > g.nodes[b.ID].index:
			a = g.nodes[a.ID].idom
		default:
			b = g.nodes[b.ID].idom
		}
	}
	return a
}

func (g *Graph) numberTree() {
	for _, b := range slices.Backward(g.Order) {
		node := &g.nodes[b.ID]
		if node.size++; node.idom != nil {
			g.nodes[node.idom.ID].size += node.size
		}
	}
	g.Preorder = append(g.Preorder[:0], g.Order...)
	var nextRoot int32
	for _, b := range g.Order {
		node, place := &g.nodes[b.ID], &nextRoot
		if node.idom != nil {
			place = &g.nodes[node.idom.ID].next
		}
		node.pre, node.next = *place, *place+1
		*place += node.size
		g.Preorder[node.pre] = b
	}
}

// Index returns b's place in Order, or -1 if b is unreachable or newer than g.
func (g *Graph) Index(b *Block) int {
	if int(b.ID) >= len(g.nodes) {
		return -1
	}
	return int(g.nodes[b.ID].index) - 1
}

// Idom returns b's immediate dominator, or nil.
func (g *Graph) Idom(b *Block) *Block { return g.nodes[b.ID].idom }

// Dominates reports whether every path to b goes through a, as it does if they are one block.
func (g *Graph) Dominates(a, b *Block) bool {
	return uint32(g.nodes[b.ID].pre-g.nodes[a.ID].pre) < uint32(g.nodes[a.ID].size)
}
