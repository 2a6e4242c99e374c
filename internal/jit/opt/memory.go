package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// maxContents is how many places are remembered at once.
const maxContents = 24

// content says what a place holds.
type content struct {
	place
	value  *ir.Value
	stored bool // so its upper bits are yet to be dropped, if the place is small
}

// memoryState is what is known at one point.
type memoryState struct {
	contents []content
}

// forwarder is the storage of forwardMemory.
type forwarder struct {
	memoryState
	atEnd []memoryState // by block ID
	arena []content
}

// forwardMemory replaces a load by what was last stored or loaded there, and
// removes the barriers for stores of what is not in the heap.
func (o *Optimizer) forwardMemory() (changed bool) {
	g, m := o.dominators(), &o.forwarder
	m.atEnd, m.arena = reuse.Zeroed(m.atEnd, o.f.NumBlocks()), m.arena[:0]
	for _, b := range g.Order {
		m.enter(g, o.loopNest(), b)
		o.rebuild(b, func(v *ir.Value) {
			switch {
			case v.Op == ir.Load && v.Flags&(ir.Volatile|ir.Invariant) == 0:
				changed = o.forwardLoad(v) || changed
			case v.Op == ir.Barrier && m.isNeedless(v):
				discard(v)
				changed = true
			default:
				m.apply(v)
			}
		})
		m.arena = append(m.arena, m.contents...)
		m.atEnd[b.ID] = memoryState{m.arena[len(m.arena)-len(m.contents):]}
	}
	return changed
}

// enter keeps what holds on all the edges into b.
func (m *forwarder) enter(g *ir.Graph, loops *ir.Loops, b *ir.Block) {
	m.contents = m.contents[:0]
	first, loopsBack := true, false
	for _, pred := range b.Preds {
		switch theirs := m.atEnd[pred.ID]; {
		case g.Dominates(b, pred):
			loopsBack = true
		case first:
			m.contents, first = append(m.contents, theirs.contents...), false
		default:
			m.contents = slices.DeleteFunc(m.contents, func(c content) bool { return !slices.Contains(theirs.contents, c) })
		}
	}
	if loopsBack && len(m.contents) > 0 {
		writes := writesOf(loops.Of(b))
		m.contents = slices.DeleteFunc(m.contents, func(c content) bool { return writes.mayChange(c.place) })
	}
}

func (m *memoryState) lookup(p place) *content {
	for i := range m.contents {
		if m.contents[i].same(p) {
			return &m.contents[i]
		}
	}
	return nil
}

func (m *memoryState) remember(c content) {
	if len(m.contents) == maxContents {
		m.contents = slices.Delete(m.contents, 0, 1)
	}
	m.contents = append(m.contents, c)
}

func (o *Optimizer) forwardLoad(v *ir.Value) bool {
	p := placeOf(v)
	switch known := o.forwarder.lookup(p); {
	case known == nil:
		o.forwarder.remember(content{place: p, value: v})
	case !known.value.StandsFor(v.Type):
	case known.stored:
		v.Replace(o.narrow(v.Mem, known.value))
	default:
		v.Replace(known.value)
	}
	return v.Op == ir.Alias
}

func (m *memoryState) apply(v *ir.Value) {
	switch {
	case invalidatesAll(v):
		m.contents = m.contents[:0]
	case writesOnePlace(v):
		p := placeOf(v)
		m.contents = slices.DeleteFunc(m.contents, func(c content) bool { return p.mayChange(c.place) })
		if v.Op == ir.Store {
			m.remember(content{p, v.Args[1], true})
		}
	}
}

// isNeedless reports whether a barrier is for a store of what is not in the heap.
// A volatile one is also for objects that can be unloaded.
func (m *memoryState) isNeedless(barrier *ir.Value) bool {
	p := placeOf(barrier)
	p.kind = abi.Ref
	known := m.lookup(p)
	return known != nil && known.stored && known.value.Op.Is(ir.Floats) && (known.value.Op == ir.Const || barrier.Flags&ir.Volatile == 0)
}
