package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/jit/ir"
)

// maxDelayed is the most stores and barriers that wait along with an allocation.
const maxDelayed = 12

// delayAllocations makes an object only once its fields' values are ready, where
// those take calls to compute. It is then young as they are stored, and needs no barriers.
func (o *Optimizer) delayAllocations() (changed bool) {
	for _, b := range o.f.Blocks {
		// Inner objects go first, so that the outer one ends up after them.
		for i, v := range slices.Backward(b.Values) {
			changed = v.Op == ir.New && o.delay(b.Values[i:]) || changed
		}
	}
	return changed
}

// maxDelay is how many values an allocation may be moved past.
const maxDelay = 64

// delay moves the New that values begin with, and the stores to it, down to its
// last barrier that follows a safepoint but no other use.
func (o *Optimizer) delay(values []*ir.Value) bool {
	object := values[0]
	fills := func(v *ir.Value) bool {
		return (v.Op == ir.Store || v.Op == ir.Barrier) && v.Flags&ir.Volatile == 0 && v.Args[0] == object && !slices.Contains(v.Args[1:], object)
	}
	end, count, aged := 0, 0, false
	for i := 1; i < min(len(values), maxDelay) && count < maxDelayed; i++ {
		if v := values[i]; fills(v) {
			if count++; aged && v.Op == ir.Barrier {
				end = i + 1
			}
		} else if slices.Contains(v.Args, object) {
			break
		} else {
			aged = aged || v.Op.Is(ir.Safepoint)
		}
	}
	o.work = o.work[:0]
	others := values[:0]
	for _, v := range values[:end] {
		if v == object || fills(v) {
			o.work = append(o.work, v)
		} else {
			others = append(others, v)
		}
	}
	copy(values[len(others):], o.work)
	return end > 0
}
