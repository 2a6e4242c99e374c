package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// maxDissolvedBytes is the largest object that is kept in the frame.
	maxDissolvedBytes = 256
	// maxDelayed is the most stores and barriers that wait along with an allocation.
	maxDelayed = 12
)

// isFieldAccess reports whether v uses its argument i only to reach a field of the New there.
func isFieldAccess(v *ir.Value, i int) bool {
	return i == 0 && (v.Op == ir.Load || v.Op == ir.Store || v.Op == ir.Barrier) && v.Flags&ir.Volatile == 0 &&
		v.Int >= abi.FieldsOffset && v.Int+int64(v.Mem.Size()) <= v.Args[0].Int-abi.HeaderBytes
}

// dissolveObjects gives a slot in place of each new object whose fields are all
// that is used of it. No phi carries such an object, so one at a time is alive.
func (o *Optimizer) dissolveObjects() (changed bool) {
	escapes := zeroed(o.marks, o.f.NumValues())
	o.marks, o.work = escapes, o.work[:0]
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			for i, a := range v.Args {
				if a.Op != ir.New {
					continue
				}
				if a.Int > maxDissolvedBytes || !isFieldAccess(v, i) {
					escapes[a.ID] = true
				} else if v.Op != ir.Barrier {
					o.work = append(o.work, v)
				}
			}
		}
	}
	accesses := slices.DeleteFunc(o.work, func(v *ir.Value) bool { return escapes[v.Args[0].ID] })
	slices.SortStableFunc(accesses, func(v, w *ir.Value) int { return int(v.Args[0].ID - w.Args[0].ID) })
	for len(accesses) > 0 {
		object, n := accesses[0].Args[0], 1
		for n < len(accesses) && accesses[n].Args[0] == object {
			n++
		}
		changed = o.dissolve(object, accesses[:n]) || changed
		accesses = accesses[n:]
	}
	return changed
}

func (o *Optimizer) dissolve(object *ir.Value, accesses []*ir.Value) bool {
	shape := &abi.Shape{Size: int32(object.Int), Align: abi.ObjectAlign}
	for _, v := range accesses {
		if word := (abi.Part{Offset: int32(v.Int), Kind: v.Mem}); v.Mem.IsTraced() && !slices.Contains(shape.Traced, word) {
			shape.Traced = append(shape.Traced, word)
		}
	}
	slices.SortFunc(shape.Traced, func(a, b abi.Part) int { return int(a.Offset - b.Offset) })
	for _, v := range accesses {
		at := abi.Part{Offset: int32(v.Int), Kind: v.Mem}
		traced := tracedWithin(shape, at.Offset, at.Offset+at.Kind.Size())
		if len(traced) > 1 || len(traced) == 1 && (traced[0] != at || at.Offset%abi.ObjectAlign != 0) {
			return false
		}
	}
	slot := o.f.NewSlot(shape)
	slot.Declared, slot.Note = object.Symbol().Of, "object that does not escape"
	address := o.f.SlotAddr(slot, 0)
	o.rebuild(object.Block, func(v *ir.Value) {
		if v == object {
			zero := o.f.NewValue(ir.Zero, abi.Void, address)
			zero.Aux = shape
			o.add(zero)
			v.Replace(address)
		} else if v.Op == ir.Barrier && v.Args[0] == address {
			discard(v)
		}
	})
	return true
}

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
		return v.Op != ir.Load && len(v.Args) > 0 && v.Args[0] == object && isFieldAccess(v, 0) && !slices.Contains(v.Args[1:], object)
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
