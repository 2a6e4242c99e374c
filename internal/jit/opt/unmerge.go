package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// maxUnmergedValues is the most code that is copied to keep an object out of a phi.
const maxUnmergedValues = 300

// unmergeObject finds a new object that escapes only by meeting another at a phi, as a list's enumerator meets
// the shared one of empty lists. It gives that path its own copy of the code in which the phi is live.
func (o *Optimizer) unmergeObject() bool {
	searches := 0
	for _, b := range o.f.Blocks {
		for _, phi := range b.Phis() {
			for edge, object := range phi.Args {
				if object.Op != ir.New || object.Block.Cold || searches == maxSearches {
					continue
				}
				// The inliner would not know that the copy of a call is in a filter.
				if g := o.dominators(); isCycleHead(g, b) || !g.Dominates(o.f.Entry(), b) {
					continue
				}
				searches++
				if blocks := o.confinedTo(phi, object); blocks != nil {
					return o.duplicate([]duplication{{blocks, []*ir.Block{b.Preds[edge]}}})
				}
			}
		}
	}
	return false
}

// confinedTo returns the blocks in which phi is live, its own first. It returns nil if
// they are too many, or if the object would escape on a usual path even with no phi.
func (o *Optimizer) confinedTo(phi, object *ir.Value) []*ir.Block {
	if _, _, small := fieldsOf(object); !small {
		return nil
	}
	isObject := func(a *ir.Value) bool { return a == phi || a == object }
	isField := func(a *ir.Value) bool {
		return a.Op == ir.Add && a.Type == abi.ByRef && isObject(a.Args[0]) && a.Args[1].Op == ir.Const
	}
	var work []*ir.Block
	for user, arg := range o.usesOf(func(a *ir.Value) bool { return isObject(a) || isField(a) }) {
		if user == phi || isField(user) {
			continue
		}
		use := objectUse{user: user, arg: arg}
		if isHot(use.block()) && !o.keepsObject(user, arg, object) {
			return nil
		}
		if a := user.Args[arg]; a == phi || a != object && a.Args[0] == phi {
			work = append(work, use.block())
		}
	}
	blocks, size := []*ir.Block{phi.Block}, len(phi.Block.Values)
	for len(work) > 0 && size <= maxUnmergedValues {
		if b := pop(&work); !slices.Contains(blocks, b) {
			blocks, size, work = append(blocks, b), size+len(b.Values), append(work, b.Preds...)
		}
	}
	if size > maxUnmergedValues {
		return nil
	}
	return blocks
}

// keepsObject reports whether an argument can be a new object, or a field of it, that does not escape.
func (o *Optimizer) keepsObject(user *ir.Value, arg int, object *ir.Value) bool {
	switch user.Op {
	case ir.Load, ir.Barrier, ir.Move, ir.Zero, ir.NullCheck:
		return user.Flags&ir.Volatile == 0
	case ir.Store:
		if arg == 0 {
			return user.Flags&ir.Volatile == 0
		}
		return o.cleanupsIgnore(user, object)
	case ir.Branch:
		return user.Args[1].IsConst(0)
	}
	return false
}
