package opt

import (
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// removeDeadCode deletes the values that no effect depends on. Writing a slot is
// an effect only if something that stays reads the slot or takes its address.
func (o *Optimizer) removeDeadCode() (changed bool) {
	// Slots are marked after values.
	slots := o.f.NumValues()
	live := reuse.Zeroed(o.marks, slots+len(o.f.Slots))
	o.marks, o.work = live, o.work[:0]
	mark := func(v *ir.Value) {
		if !live[v.ID] {
			live[v.ID] = true
			o.work = append(o.work, v)
		}
	}
	var writes map[*ir.Slot][]*ir.Value
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			if slot := privateSlotWritten(v); slot != nil {
				if writes == nil {
					writes = map[*ir.Slot][]*ir.Value{}
				}
				writes[slot] = append(writes[slot], v)
			} else if v.HasEffect() {
				mark(v)
			}
		}
	}
	for len(o.work) > 0 {
		for _, a := range pop(&o.work).Args {
			if a.Op != ir.SlotAddr {
				mark(a)
			} else if seen := &live[slots+int(a.Slot().ID)]; !*seen {
				*seen = true
				for _, write := range writes[a.Slot()] {
					mark(write)
				}
			}
		}
	}
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			if !live[v.ID] {
				discard(v)
				changed = true
			}
		}
	}
	return changed
}

// privateSlotWritten returns the slot that v writes, if that is all it does and nothing unseen uses the slot.
func privateSlotWritten(v *ir.Value) *ir.Slot {
	if !writesOnePlace(v) || v.Flags&(ir.Faults|ir.Volatile) != 0 {
		return nil
	}
	if a := v.Args[0]; a.Op == ir.SlotAddr && !a.Slot().Exposed {
		return a.Slot()
	}
	return nil
}
