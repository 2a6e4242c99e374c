package opt

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// numbering is a hash table of values, chained through their IDs.
type numbering struct {
	buckets []*ir.Value
	next    []*ir.Value // by value ID
}

// numberValues replaces each value by an equal one that dominates it. That goes
// for checks, type initializations and invariant loads as for arithmetic.
func (o *Optimizer) numberValues() (changed bool) {
	g, n := o.dominators(), &o.numbering
	n.buckets, n.next = reuse.Zeroed(n.buckets, o.f.NumValues()|1), reuse.Zeroed(n.next, o.f.NumValues())
	for _, b := range g.Preorder {
		for _, v := range b.Values {
			resolveArgs(v)
			if !isRepeatable(v) {
				continue
			}
			switch earlier := n.lookup(g, v); {
			case earlier == nil:
				continue
			case v.Type == abi.Void:
				discard(v)
			default:
				v.Replace(earlier)
			}
			changed = true
		}
	}
	return changed
}

// isRepeatable reports whether v, done again with the same arguments, gives the same and does nothing.
func isRepeatable(v *ir.Value) bool {
	switch v.Op {
	case ir.Check, ir.NullCheck, ir.InitType, ir.Phi:
		return true
	case ir.Load:
		return v.Flags&(ir.Invariant|ir.Volatile) == ir.Invariant
	}
	plain, _ := v.Op.Unchecked()
	return plain.Is(ir.Pure)
}

// lookup returns a value equal to v that dominates it, or else enters v.
func (n *numbering) lookup(g *ir.Graph, v *ir.Value) *ir.Value {
	bucket := &n.buckets[hashOf(v)%uint32(len(n.buckets))]
	// In preorder, a value that no longer dominates never will again, and such values are the newest.
	for *bucket != nil && !g.Dominates((*bucket).Block, v.Block) {
		*bucket = n.next[(*bucket).ID]
	}
	for w := *bucket; w != nil; w = n.next[w.ID] {
		if equal(v, w) {
			return w
		}
	}
	n.next[v.ID], *bucket = *bucket, v
	return nil
}

func hashOf(v *ir.Value) uint32 {
	const scramble = 0x9E3779B97F4A7C15
	h := uint64(v.Op) + uint64(v.Int)<<8
	switch v.Op {
	case ir.InitType:
		h += uint64(v.Symbol().Addr)
	case ir.Phi:
		h += uint64(v.Block.ID) << 8
	}
	for _, a := range v.Args {
		x := uint64(a.ID)
		switch a.Op {
		case ir.Const:
			x = uint64(a.Int)
		case ir.Symbol:
			x = uint64(a.Symbol().Addr) + uint64(a.Int)
		case ir.SlotAddr:
			x = uint64(a.Slot().ID) + uint64(a.Int)
		}
		// A sum, so that the order of commutative arguments does not matter.
		x = (x + 1) * scramble
		h += x ^ x>>29
	}
	return uint32(h * scramble >> 32)
}

func equal(v, w *ir.Value) bool {
	if v.Op != w.Op || v.Type != w.Type || v.Mem != w.Mem || v.Cond != w.Cond || v.Int != w.Int ||
		v.Op == ir.Phi && v.Block != w.Block || v.Op == ir.InitType && v.Symbol().Addr != w.Symbol().Addr {
		return false
	}
	if len(v.Args) == 2 && v.Op.Is(ir.Commutative) && ir.Same(v.Args[0], w.Args[1]) && ir.Same(v.Args[1], w.Args[0]) {
		return true
	}
	for i, a := range v.Args {
		if !ir.Same(a, w.Args[i]) {
			return false
		}
	}
	return true
}
