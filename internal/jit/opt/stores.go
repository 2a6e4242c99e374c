package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
)

// maxUnread is how many writes are watched at once.
const maxUnread = 16

type unreadWrite struct {
	place
	v *ir.Value
}

// removeDeadStores deletes a write that its block overwrites before anything
// could see it, and a write to the frame just before the method returns.
func (o *Optimizer) removeDeadStores() (changed bool) {
	unread := make([]unreadWrite, 0, maxUnread)
	forget := func(match func(unreadWrite) bool) { unread = slices.DeleteFunc(unread, match) }
	for _, b := range o.f.Blocks {
		unread = unread[:0]
		for _, v := range b.Values {
			switch {
			case v.MayThrow() || v.Op.Is(ir.Safepoint) || invalidatesAll(v):
				unread = unread[:0]
			case len(unread) > 0 && (v.Op == ir.Load || v.Op == ir.Move):
				read := placeAt(v, len(v.Args)-1)
				forget(func(w unreadWrite) bool { return w.mayChange(read) })
			case v.Op == ir.Return:
				for _, w := range unread {
					if privateSlotWritten(w.v) != nil {
						discard(w.v)
						changed = true
					}
				}
			}
			if !writesOnePlace(v) || v.Flags&(ir.Faults|ir.Volatile) != 0 {
				continue
			}
			p := placeOf(v)
			forget(func(w unreadWrite) bool {
				if sameBase(w.base, p.base) && p.offset <= w.offset && w.offset+w.size <= p.offset+p.size {
					discard(w.v)
					changed = true
				}
				return isGone(w.v)
			})
			if len(unread) < maxUnread {
				unread = append(unread, unreadWrite{p, v})
			}
		}
	}
	return changed
}
