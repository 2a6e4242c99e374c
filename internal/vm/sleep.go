package vm

import (
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/heap"
)

// sleep spares collections the walk of a stack whose thread has long been blocked.
// They still read its slots, to which another thread may have a pointer.
type sleep struct {
	state int
	slots []codeinfo.Root // from the top of the stack
}

const (
	awake  = iota
	dozing // blocked since the last collection
	drowsy // blocked through one
	asleep // the slots are listed
)

// visitAsleep visits the frames of a thread that is asleep, and reports whether it is.
func (t *Thread) visitAsleep(v *heap.Visitor) bool {
	switch s := &t.sleep; s.state {
	case dozing:
		s.state = drowsy
	case drowsy:
		if s.state = awake; t.listSlots() {
			s.state = asleep
		}
	}
	if t.sleep.state == asleep {
		visitSlots(v, t.stackTop(), t.sleep.slots)
	}
	return t.sleep.state == asleep
}

// listSlots gives up on a stack that is very deep, or has references in registers.
func (t *Thread) listSlots() bool {
	const mostBytes = 1 << 20
	slots := t.sleep.slots[:0]
	for _, a := range t.activations {
		for f := range t.framesFrom(a.registers.PC(), a.registers.Frame(), a.filterFrame) {
			depth, first := t.stackTop()-f.pointer, len(slots)
			slots = append(slots, f.code.Roots...)
			if p := f.safepoint; depth > mostBytes || p != nil && p.RefRegs|p.ByRefRegs != 0 {
				return false
			} else if p != nil {
				slots = append(slots, f.code.Live[p.LiveStart:p.LiveEnd]...)
			}
			for i := first; i < len(slots); i++ {
				slots[i].Offset -= int32(depth)
			}
		}
	}
	t.sleep.slots = slots
	return true
}
