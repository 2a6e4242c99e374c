package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A foreach or a using leaves its object in a slot, from which a handler disposes of it unless
// it is null. Where that does nothing for the object's class, null will do, and the object need not escape.

const (
	// maxCleanupSteps bounds the tests of a class that a handler is followed through.
	maxCleanupSteps = 8
	// maxSearches bounds the objects for which a pass looks through the whole function.
	maxSearches = 32
)

// hideFromCleanups stores null in place of the new objects that handlers would ignore.
func (o *Optimizer) hideFromCleanups() (changed bool) {
	if len(o.f.Regions) == 0 {
		return false
	}
	searches := 0
	for _, b := range o.f.Blocks {
		for _, v := range b.Values {
			if v.Op != ir.Store || v.Args[1].Op != ir.New || v.Args[0].Op != ir.SlotAddr || searches == maxSearches {
				continue
			}
			searches++
			if o.cleanupsIgnore(v, v.Args[1]) {
				v.Args[1], changed = o.f.Const(abi.Ref, 0), true
			}
		}
	}
	return changed
}

// cleanupsIgnore reports whether store writes a slot whose readers all treat an object of the given one's class as they treat null.
func (o *Optimizer) cleanupsIgnore(store, object *ir.Value) bool {
	slot := privateSlotWritten(store)
	if slot == nil || slot.Shape.Size != abi.Ref.Size() || store.Mem != abi.Ref {
		return false
	}
	read := false
	for user, arg := range o.usesOf(func(a *ir.Value) bool { return a.Op == ir.SlotAddr && a.Slot() == slot }) {
		switch {
		case user.Op == ir.Store && arg == 0:
		case user.Op == ir.Load && user.Mem == abi.Ref && o.isAsNull(user, object):
			read = true
		default:
			return false
		}
	}
	return read
}

// usesOf yields each value that has a matching argument, and the index of that.
func (o *Optimizer) usesOf(matches func(*ir.Value) bool) func(yield func(*ir.Value, int) bool) {
	return func(yield func(*ir.Value, int) bool) {
		for _, b := range o.f.Blocks {
			for _, v := range b.Values {
				for i, a := range v.Args {
					if matches(a) && !yield(v, i) {
						return
					}
				}
			}
		}
	}
}

// isAsNull reports whether load is tested for null at once, and the other path, if the load has object's
// class, does nothing on its way to where null leads. All other uses must lie on that other path.
func (o *Optimizer) isAsNull(load, object *ir.Value) bool {
	test := load.Block.Last()
	if test.Op != ir.Branch || test.Args[0] != load || !test.Args[1].IsConst(0) || !isEquality(test.Cond) {
		return false
	}
	ifNull, otherwise := load.Block.Succs[0], load.Block.Succs[1]
	if test.Cond&ir.Equal == 0 {
		ifNull, otherwise = otherwise, ifNull
	}
	if len(otherwise.Preds) != 1 || len(ifNull.Phis()) > 0 || !o.idlesTo(otherwise, ifNull, load, object) {
		return false
	}
	for user := range o.usesOf(func(a *ir.Value) bool { return a == load }) {
		if user != test && !o.dominators().Dominates(otherwise, user.Block) {
			return false
		}
	}
	return true
}

// idlesTo reports whether control goes from b to end with no effect, if load has object's class.
func (o *Optimizer) idlesTo(b, end *ir.Block, load, object *ir.Value) bool {
	isTable := func(v *ir.Value) bool { return v.Op == ir.Load && v.Args[0] == load && v.Int == 0 && v.Mem == abi.I64 }
	matters := func(v *ir.Value) bool { return v.HasEffect() && !isTable(v) }
	for range maxCleanupSteps {
		last := b.Last()
		if last.Op != ir.Branch || !isTable(last.Args[0]) || slices.ContainsFunc(b.Values[:len(b.Values)-1], matters) {
			return false
		}
		taken, known := edgeTaken(last, o.f.SymbolAddr(object.Symbol()), last.Args[1])
		if !known {
			return false
		}
		b = b.Succs[taken]
		if b == end {
			return true
		}
	}
	return false
}
