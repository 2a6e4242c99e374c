package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// removeYoungBarriers drops the barriers of the object that was made at the latest
// safepoint. No pass that adds or moves a safepoint may run after it.
func (o *Optimizer) removeYoungBarriers() (changed bool) {
	// atEnd is by block ID, and still nil for the source of a back edge.
	atEnd := reuse.Zeroed(o.work, o.f.NumBlocks())
	o.work = atEnd[:0]
	for _, b := range o.dominators().Order {
		var young *ir.Value
		if len(b.Preds) > 0 {
			young = atEnd[b.Preds[0].ID]
		}
		if slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return atEnd[pred.ID] != young }) {
			young = nil
		}
		for _, v := range b.Values {
			switch {
			case isBornYoung(v):
				young = v
			case v.Op.Is(ir.Safepoint):
				young = nil
			case v.Op == ir.Barrier && placeOf(v).root == young:
				discard(v)
				changed = true
			}
		}
		atEnd[b.ID] = young
	}
	return changed
}

func isBornYoung(v *ir.Value) bool {
	if v.Op != ir.NewArray {
		return v.Op == ir.New && v.Int < abi.LargeObjectBytes
	}
	length := v.Args[0]
	return length.Op == ir.Const && uint64(length.Int) < abi.LargeObjectBytes &&
		abi.MinObjectBytes+abi.ObjectAlign+length.Int*v.Int < abi.LargeObjectBytes
}
