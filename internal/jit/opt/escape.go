package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// MaxDissolvedBytes is the largest object that is kept in the frame.
	MaxDissolvedBytes = 256
	// maxLiveBlocks bounds how far an object that escapes is followed.
	maxLiveBlocks = 200
	// maxRebuilds is the most places at which one object may be made in the end,
	// and maxRebuildShare the part of its allocations that they may add up to.
	maxRebuilds     = 16
	maxRebuildShare = 0.7
)

// An objectUse is an argument that is a new object, or the address of a field of one.
type objectUse struct {
	user, object *ir.Value
	arg          int
	offset       int64
}

// block returns where the use takes place.
func (u objectUse) block() *ir.Block {
	if u.user.Op == ir.Phi {
		return u.user.Block.Preds[u.arg]
	}
	return u.user.Block
}

// fieldsOf returns where the fields or elements of a small new object lie.
func fieldsOf(v *ir.Value) (start, end int64, ok bool) {
	switch {
	case v.Op == ir.New:
		start, end = abi.FieldsOffset, v.Int-abi.HeaderBytes
	case v.Op == ir.NewArray && v.Flags&ir.Text == 0 && v.Args[0].Op == ir.Const && uint64(v.Args[0].Int) <= MaxDissolvedBytes:
		start, end = abi.ElementsOffset, abi.ElementsOffset+v.Args[0].Int*v.Int
	default:
		return 0, 0, false
	}
	return start, end, end <= MaxDissolvedBytes
}

// pointee matches a against a small new object plus a constant.
func pointee(a *ir.Value) (object *ir.Value, offset int64) {
	if a.Op == ir.Add && a.Type == abi.ByRef && a.Args[1].Op == ir.Const {
		a, offset = a.Args[0], a.Args[1].Int
	}
	if _, _, ok := fieldsOf(a); !ok || offset < 0 || offset > MaxDissolvedBytes {
		return nil, 0
	}
	return a, offset
}

// field returns what u reads or writes of the object. The shape is nil if the object escapes by u.
func (u objectUse) field() (offset int32, shape *abi.Shape) {
	v := u.user
	switch {
	case v.Flags&ir.Volatile != 0:
	case v.Op == ir.Move || v.Op == ir.Zero:
		shape = v.Shape()
	case u.arg != 0:
	case v.Op == ir.Load || v.Op == ir.Store:
		shape = v.Mem.Shape()
	case v.Op == ir.Barrier:
		shape = abi.Ref.Shape()
	}
	start, end, _ := fieldsOf(u.object)
	if at := u.offset + v.Int; shape != nil && at >= start && at+int64(shape.Size) <= end {
		return int32(at), shape
	}
	return 0, nil
}

// dissolveObjects is partial escape analysis. What it cannot dissolve yet, it tries to prepare for its next round.
func (o *Optimizer) dissolveObjects() bool {
	if !slices.ContainsFunc(o.f.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, isAllocation) }) {
		return false
	}
	hidden := o.hideFromCleanups()
	return o.keepInSlots() || hidden || o.unmergeObject()
}

// keepInSlots keeps the fields of a new object in a slot, for promotion to find, and makes
// the object only on the way to where it escapes, if that is rare enough. Passing
// through a phi counts as escaping, so one slot serves however often the allocation runs.
func (o *Optimizer) keepInSlots() bool {
	var uses []objectUse
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			for i, a := range v.Args {
				if object, offset := pointee(a); object != nil {
					if derived, _ := pointee(v); derived != object {
						uses = append(uses, objectUse{v, object, i, offset})
					}
				}
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b objectUse) int { return int(a.object.ID - b.object.ID) })
	var plans []*dissolution
	for len(uses) > 0 {
		n := 1
		for n < len(uses) && uses[n].object == uses[0].object {
			n++
		}
		if plan := o.planDissolution(uses[:n]); plan != nil {
			plans = append(plans, plan)
		}
		uses = uses[n:]
	}
	// Every plan was made for the graph as it is, so edges are split only after all uses have been changed.
	added := insertions{}
	for _, plan := range plans {
		o.redirectUses(plan, added)
	}
	added.apply()
	detours := map[edge]*ir.Block{}
	for _, plan := range plans {
		o.rebuildOnEntries(plan, detours)
	}
	return len(plans) > 0
}

type edge struct{ from, to *ir.Block }

// A dissolution is the plan for one object.
type dissolution struct {
	object *ir.Value
	uses   []objectUse
	shape  *abi.Shape
	// real has the blocks in which the object exists, and entries the edges into them.
	real    map[*ir.Block]bool
	entries []edge

	// Once it is under way, these are the allocation, and the addresses of the slots for the fields and the reference.
	allocation, fields, reference *ir.Value
	written                       []writtenField
}

type writtenField struct {
	offset int32
	shape  *abi.Shape
	kind   abi.Kind // Void if it is written by a Move
}

func (o *Optimizer) planDissolution(uses []objectUse) *dissolution {
	object := uses[0].object
	var escapes []*ir.Block
	for _, u := range uses {
		if _, shape := u.field(); shape == nil {
			if u.block() == object.Block || object.Block.Cold {
				return nil
			}
			escapes = append(escapes, u.block())
		}
	}
	d := &dissolution{object: object, uses: uses}
	if len(escapes) > 0 && (!d.findReal(escapes) || !o.isRarelyReal(d)) || !d.findShape() {
		return nil
	}
	return d
}

// findReal finds the blocks that follow an escape and lead to a use.
func (d *dissolution) findReal(escapes []*ir.Block) bool {
	live := map[*ir.Block]bool{d.object.Block: false}
	var work []*ir.Block
	for _, u := range d.uses {
		work = append(work, u.block())
	}
	for len(work) > 0 {
		b := pop(&work)
		if _, seen := live[b]; !seen {
			live[b], work = true, append(work, b.Preds...)
		}
		if len(live) > maxLiveBlocks {
			return false
		}
	}
	d.real = map[*ir.Block]bool{}
	var found []*ir.Block
	for work = escapes; len(work) > 0; {
		if b := pop(&work); live[b] && !d.real[b] {
			d.real[b], found, work = true, append(found, b), append(work, b.Succs...)
		}
	}
	for _, b := range found {
		for _, pred := range b.Preds {
			if !d.real[pred] {
				if slices.Contains(d.entries, edge{pred, b}) {
					return false
				}
				d.entries = append(d.entries, edge{pred, b})
			}
		}
	}
	return len(d.entries) <= maxRebuilds
}

func (o *Optimizer) isRarelyReal(d *dissolution) bool {
	weights := o.estimatedWeights()
	var total float32
	for _, e := range d.entries {
		total += min(weights[e.from.ID], weights[e.to.ID])
	}
	return total <= maxRebuildShare*weights[d.object.Block.ID]
}

// findShape works out which words are references from how they are used, and
// reports whether all the uses agree.
func (d *dissolution) findShape() bool {
	_, end, _ := fieldsOf(d.object)
	d.shape = &abi.Shape{Size: int32(end), Align: abi.ObjectAlign}
	var accesses []writtenField
	for _, u := range d.uses {
		offset, shape := u.field()
		if d.real[u.block()] || u.user.Op == ir.Barrier {
			continue
		}
		field := writtenField{offset, shape, u.user.Mem}
		accesses = append(accesses, field)
		if u.arg == 0 && (u.user.Op == ir.Store || u.user.Op == ir.Move) && !slices.Contains(d.written, field) {
			d.written = append(d.written, field)
		}
		for _, word := range shape.Traced {
			if word.Offset += offset; !slices.Contains(d.shape.Traced, word) {
				d.shape.Traced = append(d.shape.Traced, word)
			}
		}
	}
	slices.SortFunc(d.shape.Traced, func(a, b abi.Part) int { return int(a.Offset - b.Offset) })
	return !slices.ContainsFunc(accesses, func(a writtenField) bool {
		return len(tracedWithin(d.shape, a.offset, a.offset+a.shape.Size)) != len(a.shape.Traced)
	}) && !slices.ContainsFunc(d.shape.Traced, func(word abi.Part) bool { return word.Offset%abi.ObjectAlign != 0 })
}

// insertions holds the values that are to go before others.
type insertions map[*ir.Value][]*ir.Value

func (in insertions) before(user, v *ir.Value) *ir.Value {
	v.Pos, in[user] = user.Pos, append(in[user], v)
	return v
}

// apply rewrites each block once, however many values it gains.
func (in insertions) apply() {
	for user := range in {
		b := user.Block
		old := b.Values
		b.Values = make([]*ir.Value, 0, len(old)+len(in[user]))
		for _, v := range old {
			for _, added := range in[v] {
				b.Append(added)
			}
			delete(in, v)
			b.Append(v)
		}
	}
}

var wholeRef = abi.Part{Kind: abi.Ref}

// redirectUses leads each use to the slot or, where the object exists, to the object.
func (o *Optimizer) redirectUses(d *dissolution, added insertions) {
	f, object := o.f, d.object
	slot := f.NewSlot(d.shape)
	slot.Declared, slot.Note = object.Symbol().Of, "fields of an object"
	d.allocation, d.fields = o.copyValue(object), f.SlotAddr(slot, 0)
	if len(d.entries) > 0 {
		d.reference = f.SlotAddr(f.NewSlot(abi.Ref.Shape()), 0)
		d.reference.Slot().Note = "object that has escaped"
	}
	for _, u := range d.uses {
		if !d.real[u.block()] {
			u.user.Args[u.arg] = f.SlotAddr(slot, u.offset)
			continue
		}
		next := u.user
		if next.Op == ir.Phi {
			next = u.block().Last()
			if first := slices.Index(u.user.Block.Preds, u.block()); first != u.arg {
				u.user.Args[u.arg] = u.user.Args[first]
				continue
			}
		}
		v := added.before(next, newLoad(f, d.reference, wholeRef))
		if u.offset != 0 {
			v = added.before(next, f.NewValue(ir.Add, abi.ByRef, v, f.Const(abi.I64, u.offset)))
		}
		u.user.Args[u.arg] = v
	}
	zero := f.NewValue(ir.Zero, abi.Void, d.fields)
	zero.Aux = d.shape
	added.before(object, zero)
	object.Replace(d.fields)
}

// rebuildOnEntries makes the object from the slot. It is young meanwhile, and needs no barriers.
func (o *Optimizer) rebuildOnEntries(d *dissolution, detours map[edge]*ir.Block) {
	for _, e := range d.entries {
		if detours[e] == nil {
			detours[e] = o.f.SplitEdge(e.from, slices.Index(e.from.Succs, e.to))
			o.graphChanged()
		}
		o.rebuild(detours[e], func(v *ir.Value) {
			if v.Op != ir.Jump {
				return
			}
			o.pos = d.allocation.Pos
			object := o.add(o.copyValue(d.allocation))
			for _, field := range d.written {
				from := o.f.SlotAddr(d.fields.Slot(), int64(field.offset))
				if field.kind != abi.Void {
					o.add(newStore(o.f, object, abi.Part{Offset: field.offset, Kind: field.kind}, o.add(newLoad(o.f, from, abi.Part{Kind: field.kind}))))
					continue
				}
				move := o.f.NewValue(ir.Move, abi.Void, o.emit(ir.Add, abi.ByRef, object, o.f.Const(abi.I64, int64(field.offset))), from)
				move.Aux = field.shape
				o.add(move)
			}
			o.add(newStore(o.f, d.reference, wholeRef, object))
		})
	}
}
