package opt

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// fuseNullChecks lets the access that follows a null check do its work, by faulting.
func (o *Optimizer) fuseNullChecks() (changed bool) {
	for _, b := range o.f.Blocks {
		var check *ir.Value
		for _, v := range b.Values {
			switch {
			case v.Op == ir.NullCheck:
				check = v
			case check == nil || maySpeculate(v):
			case (v.Op == ir.Load || v.Op == ir.Store) && v.Args[0] == check.Args[0] &&
				v.Int >= 0 && v.Int+int64(v.Mem.Size()) <= abi.NullPageBytes:
				v.Flags |= ir.Faults
				v.Pos = check.Pos
				discard(check)
				check, changed = nil, true
			default:
				check = nil
			}
		}
	}
	return changed
}
