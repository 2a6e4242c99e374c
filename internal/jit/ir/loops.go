package ir

import "slices"

// Loop is a natural loop: a header and the blocks that can return to it, all of which it dominates.
type Loop struct {
	Header *Block
	Outer  *Loop
	Depth  int // 1 for an outermost loop
	// Blocks is in reverse postorder, and includes those of inner loops.
	Blocks []*Block
	// Height is how many loops lie one within another inside this one.
	Height int

	start, end int32 // of Blocks, in Loops.members; end is first their number
}

// Loops is the nest of a Func's natural loops. The zero Loops is ready for Compute.
type Loops struct {
	// All has every loop before the one that it lies in.
	All []*Loop
	// Irreducible tells whether some cycle is no natural loop.
	Irreducible bool

	innermost []*Loop  // by block ID
	members   []*Block // each loop in one piece
	work      []*Block
}

// Compute finds the loops of the Func that g describes.
func (l *Loops) Compute(g *Graph) {
	l.All, l.Irreducible = l.All[:0], false
	l.innermost = append(l.innermost[:0], make([]*Loop, len(g.nodes))...)
	for _, header := range slices.Backward(g.Order) {
		for _, pred := range header.Preds {
			switch {
			case g.Index(pred) < g.Index(header):
			case g.Dominates(header, pred):
				l.work = append(l.work, pred)
			default:
				l.Irreducible = true
			}
		}
		if len(l.work) > 0 {
			l.collect(g, &Loop{Header: header, end: 1})
		}
	}
	for _, loop := range slices.Backward(l.All) {
		if loop.Depth = 1; loop.Outer != nil {
			loop.Depth += loop.Outer.Depth
		}
	}
	l.listBlocks(g)
}

// listBlocks gives each loop a range of the members, within that of its outer loop.
func (l *Loops) listBlocks(g *Graph) {
	l.members = slices.Grow(l.members[:0], len(g.Order))[:len(g.Order)]
	var outermost int32
	for _, b := range g.Order {
		loop := l.innermost[b.ID]
		if loop == nil {
			continue
		}
		if loop.Header == b {
			size, next := loop.end, &outermost
			if loop.Outer != nil {
				next = &loop.Outer.end
			}
			loop.start, loop.end, *next = *next, *next, *next+size
			loop.Blocks = l.members[loop.start:*next:*next]
		}
		l.members[loop.end] = b
		loop.end++
	}
}

// collect walks back from the ends of loop's back edges to its header.
func (l *Loops) collect(g *Graph, loop *Loop) {
	l.All = append(l.All, loop)
	l.innermost[loop.Header.ID] = loop
	for len(l.work) > 0 {
		b := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		inner := l.innermost[b.ID]
		for inner != nil && inner.Outer != nil {
			inner = inner.Outer
		}
		switch {
		case inner == loop || g.Index(b) < 0:
		case inner == nil:
			l.innermost[b.ID] = loop
			loop.end++
			l.work = append(l.work, b.Preds...)
		default:
			inner.Outer, loop.Height, loop.end = loop, max(loop.Height, inner.Height+1), loop.end+inner.end
			l.work = append(l.work, inner.Header.Preds...)
		}
	}
}

// Of returns the innermost loop that holds b, or nil.
func (l *Loops) Of(b *Block) *Loop {
	if int(b.ID) >= len(l.innermost) {
		return nil
	}
	return l.innermost[b.ID]
}

// Contains reports whether b lies in loop or in one within it.
func (l *Loops) Contains(loop *Loop, b *Block) bool {
	inner := l.Of(b)
	return inner == loop || inner != nil && loop != nil && inner.start > loop.start && inner.start < loop.end
}
