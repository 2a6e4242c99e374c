package ir

import "slices"

// Loop is a natural loop: a header and the blocks that can return to it, all of which it dominates.
type Loop struct {
	Header *Block
	Outer  *Loop
	Depth  int // 1 for an outermost loop
	// Blocks is in reverse postorder, and includes those of inner loops.
	Blocks []*Block
	// HasInner tells whether another loop lies within this one.
	HasInner bool
}

// Loops is the nest of a Func's natural loops. The zero Loops is ready for Compute.
type Loops struct {
	// All has every loop before the one that it lies in.
	All []*Loop
	// Irreducible tells whether some cycle is no natural loop.
	Irreducible bool

	innermost []*Loop // by block ID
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
			l.collect(g, &Loop{Header: header})
		}
	}
	for _, loop := range slices.Backward(l.All) {
		if loop.Depth = 1; loop.Outer != nil {
			loop.Depth += loop.Outer.Depth
		}
	}
	for _, b := range g.Order {
		for loop := l.innermost[b.ID]; loop != nil; loop = loop.Outer {
			loop.Blocks = append(loop.Blocks, b)
		}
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
			l.work = append(l.work, b.Preds...)
		default:
			inner.Outer, loop.HasInner = loop, true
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
	for inner != nil && inner.Depth > loop.Depth {
		inner = inner.Outer
	}
	return inner == loop
}
