package ir

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/reuse"
)

// Phis returns the values at the start of b that are phis.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == Phi {
		n++
	}
	return b.Values[:n]
}

// manyEdges is the most predecessors that a block keeps in order and searches from the first.
const manyEdges = 64

// PredIndex returns the index of an edge from pred, or -1. Unless b has very many, it is the first.
func (b *Block) PredIndex(pred *Block) int {
	n := len(b.Preds)
	if n <= manyEdges {
		return slices.Index(b.Preds, pred)
	}
	// Passes go through blocks in some order, so the edge is near the last one, or else among the newest.
	at := min(int(b.lastFound), n-1)
	for d := range n {
		if b.Preds[n-1-d] == pred {
			return n - 1 - d
		}
		for _, i := range [...]int{at + d, at - d} {
			if i >= 0 && i < n && b.Preds[i] == pred {
				b.lastFound = int32(i)
				return i
			}
		}
	}
	return -1
}

// RemoveEdge deletes b's edge to Succs[i], and the phi arguments that went with
// it. The caller sees to b's terminator.
func (b *Block) RemoveEdge(i int) {
	succ := b.Succs[i]
	b.Succs = slices.Delete(b.Succs, i, i+1)
	succ.removePred(succ.PredIndex(b))
}

func (b *Block) removePred(i int) {
	b.Preds = withoutEdge(b.Preds, i)
	for _, v := range b.Values {
		if v.Op == Phi {
			v.Args = withoutEdge(v.Args, i)
		} else if v.Op != Alias {
			break
		}
	}
}

func withoutEdge[T any](s []T, i int) []T {
	if last := len(s) - 1; last >= manyEdges {
		s[i], i = s[last], last
	}
	return slices.Delete(s, i, i+1)
}

// Redirect makes b's edge Succs[i] lead to target, as the last of its Preds.
// The caller appends an argument to each of target's phis.
func (b *Block) Redirect(i int, target *Block) {
	b.Succs[i].removePred(b.Succs[i].PredIndex(b))
	b.Succs[i] = target
	target.Preds = append(target.Preds, b)
}

// JumpTo turns b's terminator into a Jump along Succs[taken], and removes the other edges.
func (b *Block) JumpTo(taken int) {
	for i := len(b.Succs) - 1; i >= 0; i-- {
		if i != taken {
			b.RemoveEdge(i)
		}
	}
	last := b.Last()
	last.Op, last.Cond, last.Int = Jump, 0, 0
	last.SetArgs()
}

// InsertBeforeLast adds v just before b's terminator.
func (b *Block) InsertBeforeLast(v *Value) *Value {
	v.Block = b
	b.Values = slices.Insert(b.Values, len(b.Values)-1, v)
	return v
}

// SplitEdge puts a new block, last in the layout, on b's edge Succs[i].
func (f *Func) SplitEdge(b *Block, i int) *Block {
	succ := b.Succs[i]
	mid := f.NewBlock(succ.Region)
	mid.Weight, mid.Cold = min(b.Weight, succ.Weight), b.Cold || succ.Cold
	mid.Append(f.NewValue(Jump, 0)).Pos = b.Last().Pos
	mid.Preds, mid.Succs = append(mid.Preds, b), append(mid.Succs, succ)
	b.Succs[i], succ.Preds[succ.PredIndex(b)] = mid, mid
	return mid
}

// RemoveUnreachable deletes the blocks that cannot run, and the regions that
// protect none that can. It reports whether there were any.
func (f *Func) RemoveUnreachable() bool {
	f.reached = reuse.Zeroed(f.reached, f.NumBlocks())
	reached, work := f.reached, f.work[:0]
	var live map[*Region]bool
	if len(f.Regions) > 0 {
		live = make(map[*Region]bool, len(f.Regions))
	}
	reach := func(b *Block) {
		if b != nil && !reached[b.ID] {
			reached[b.ID] = true
			work = append(work, b)
		}
	}
	count := 0
	for reach(f.Entry()); len(work) > 0; count++ {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, succ := range b.Succs {
			reach(succ)
		}
		for r := b.Region; r != nil && !live[r]; r = r.Outer {
			live[r] = true
			reach(r.Handler)
			reach(r.Filter)
		}
	}
	f.work = work
	if count == len(f.Blocks) && len(live) == len(f.Regions) {
		return false
	}
	f.Regions = slices.DeleteFunc(f.Regions, func(r *Region) bool { return !live[r] })
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *Block) bool {
		if reached[b.ID] {
			return false
		}
		for _, succ := range b.Succs {
			if reached[succ.ID] {
				succ.removePred(succ.PredIndex(b))
			}
		}
		for _, v := range b.Values {
			v.Block = nil
		}
		return true
	})
	return true
}
