package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// maxSplits bounds how many copies away a part of one slot becomes a part of another.
const maxSplits = 6

// promoter is the storage of promote.
type promoter struct {
	survey    survey
	variables []variable
	of        []int32       // by value ID: one more than the variable that it accesses or merges
	blocks    []phiPlaces   // by block ID
	exposed   [][]*ir.Block // by variable
	lastSeen  []*ir.Block
	work      []*ir.Block
	scopes    scopeStack
	log       []assignment
}

// A variable is a part on its way into SSA form.
type variable struct {
	*part
	current *ir.Value
	record  int // its index in the slot's Promoted
	// writeThrough keeps the slot up to date, for a handler to read.
	writeThrough bool
}

type assignment struct {
	variable *variable
	previous *ir.Value
}

// phiPlaces is what placing phis needs of a block. The stamps name the variable that they are true of.
type phiPlaces struct {
	frontier            []*ir.Block
	added               []*ir.Value // its new phis or, in a root, its loads
	assigns, live, done int32
}

// promote replaces parts of slots by values in pruned SSA form. A part stays in
// memory if the slot's address escapes, or something takes it in bulk.
func (o *Optimizer) promote() bool {
	p := &o.promoter
	changed := false
	p.survey.take(o.f)
	for i := 0; i < maxSplits && o.splitBulks(&p.survey); i++ {
		changed = true
		p.survey.take(o.f)
	}
	if p.chooseVariables(o.f); len(p.variables) == 0 {
		return changed
	}
	g := o.dominators()
	p.findFrontiers(o.f, g)
	exposed := p.findExposedReads(o.f)
	for i := range p.variables {
		p.placePhis(o.f, int32(i+1), exposed[i])
	}
	p.scopes, p.log = p.scopes[:0], p.log[:0]
	for _, b := range g.Preorder {
		for mark := p.scopes.enter(g, b, len(p.log)); len(p.log) > mark; {
			undone := pop(&p.log)
			undone.variable.current = undone.previous
		}
		o.rename(b)
	}
	return true
}

// startsInMemory reports whether a slot has a value on entry to the root b.
func startsInMemory(f *ir.Func, s *ir.Slot, b *ir.Block) bool {
	return len(b.Preds) == 0 && (b != f.Entry() || f.Inherited != 0 && s.Home != 0)
}

// isAsPromoted reports whether the part is read, but only where promotion would read it too.
func (p *part) isAsPromoted(f *ir.Func) (reloaded bool) {
	for _, a := range p.accesses {
		if a.v.Op == ir.Load {
			if reloaded = startsInMemory(f, p.slot, a.v.Block); !reloaded {
				break
			}
		}
	}
	return reloaded
}

func (p *promoter) chooseVariables(f *ir.Func) {
	p.variables, p.of = p.variables[:0], reuse.Zeroed(p.of, f.NumValues())
	for i := range p.survey.parts {
		part := &p.survey.parts[i]
		if part.inBulk || part.isAsPromoted(f) {
			continue
		}
		slot := part.slot
		record := slices.IndexFunc(slot.Promoted, func(r ir.Promoted) bool { return r.Part == part.Part })
		if record < 0 {
			record, slot.Promoted = len(slot.Promoted), append(slot.Promoted, ir.Promoted{Part: part.Part})
		}
		p.variables = append(p.variables, variable{part: part, record: record})
		for _, a := range part.accesses {
			p.of[a.v.ID] = int32(len(p.variables))
		}
	}
}

func (p *promoter) variableOf(v *ir.Value) *variable {
	if int(v.ID) >= len(p.of) || p.of[v.ID] == 0 {
		return nil
	}
	return &p.variables[p.of[v.ID]-1]
}

func (p *promoter) findFrontiers(f *ir.Func, g *ir.Graph) {
	p.blocks = slices.Grow(p.blocks[:0], f.NumBlocks())[:f.NumBlocks()]
	for _, b := range f.Blocks {
		places := &p.blocks[b.ID]
		*places = phiPlaces{frontier: places.frontier[:0], added: places.added[:0]}
	}
	for _, b := range f.Blocks {
		for _, runner := range b.Preds {
			for ; runner != g.Idom(b); runner = g.Idom(runner) {
				frontier := &p.blocks[runner.ID].frontier
				if n := len(*frontier); n > 0 && (*frontier)[n-1] == b {
					break
				}
				*frontier = append(*frontier, b)
			}
		}
	}
}

// findExposedReads lists, by variable, the blocks that read it before they assign it.
func (p *promoter) findExposedReads(f *ir.Func) [][]*ir.Block {
	p.exposed, p.lastSeen = slices.Grow(p.exposed[:0], len(p.variables))[:len(p.variables)], reuse.Zeroed(p.lastSeen, len(p.variables))
	exposed, lastSeen := p.exposed, p.lastSeen
	for i := range exposed {
		exposed[i] = exposed[i][:0]
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			i := p.of[v.ID] - 1
			if i < 0 || lastSeen[i] == b {
				continue
			}
			if lastSeen[i] = b; v.Op == ir.Load || v.Mem.Size() < p.variables[i].Kind.Size() {
				exposed[i] = append(exposed[i], b)
			}
		}
	}
	return exposed
}

// placePhis puts a phi wherever assignments meet and the variable is live.
func (p *promoter) placePhis(f *ir.Func, stamp int32, exposed []*ir.Block) {
	if len(exposed) == 0 {
		return
	}
	x := &p.variables[stamp-1]
	p.work = p.work[:0]
	for _, a := range x.accesses {
		if places := &p.blocks[a.v.Block.ID]; a.v.Op == ir.Store && places.assigns != stamp {
			places.assigns = stamp
			p.work = append(p.work, a.v.Block)
		}
	}
	p.markLive(f, stamp, exposed)
	for len(p.work) > 0 {
		for _, b := range p.blocks[pop(&p.work).ID].frontier {
			places := &p.blocks[b.ID]
			if places.live != stamp || places.done == stamp {
				continue
			}
			places.done = stamp
			phi := f.NewValue(ir.Phi, x.Kind.Widened())
			phi.Pos, phi.Args = b.Values[0].Pos, reuse.Zeroed(phi.Args, len(b.Preds))
			p.define(b, phi, stamp)
			if places.assigns != stamp {
				p.work = append(p.work, b)
			}
		}
	}
}

// markLive marks the blocks that a variable is live into. Each root among them counts as assigning it.
func (p *promoter) markLive(f *ir.Func, stamp int32, work []*ir.Block) {
	x := &p.variables[stamp-1]
	for _, b := range work {
		p.blocks[b.ID].live = stamp
	}
	for len(work) > 0 {
		b := pop(&work)
		if len(b.Preds) == 0 {
			p.work = append(p.work, b)
		}
		if startsInMemory(f, x.slot, b) {
			load := newLoad(f, f.SlotAddr(x.slot, 0), x.Part)
			load.Pos = b.Values[0].Pos
			p.define(b, load, stamp)
			x.writeThrough = x.writeThrough || b != f.Entry()
		}
		for _, pred := range b.Preds {
			if places := &p.blocks[pred.ID]; places.live != stamp && places.assigns != stamp {
				places.live = stamp
				work = append(work, pred)
			}
		}
	}
}

// define makes v the value that a variable has at the start of b.
func (p *promoter) define(b *ir.Block, v *ir.Value, stamp int32) {
	p.blocks[b.ID].added = append(p.blocks[b.ID].added, v)
	p.of = append(p.of, make([]int32, int(v.ID)+1-len(p.of))...)
	p.of[v.ID] = stamp
}

func (p *promoter) assign(x *variable, v *ir.Value) {
	p.log = append(p.log, assignment{x, x.current})
	if x.current = v; !v.Op.Is(ir.Floats) {
		record := &x.slot.Promoted[x.record]
		record.Values = append(record.Values, v)
	}
}

func (x *variable) value(f *ir.Func) *ir.Value {
	if x.current == nil {
		return f.Const(x.Kind.Widened(), 0)
	}
	return x.current
}

func (o *Optimizer) rename(b *ir.Block) {
	p := &o.promoter
	added := p.blocks[b.ID].added
	o.rebuild(b, func(v *ir.Value) {
		if v.Op == ir.Param {
			return
		}
		for _, first := range added {
			p.assign(p.variableOf(first), b.Append(first))
		}
		added = nil
		switch x := p.variableOf(v); {
		case x == nil:
		case v.Op == ir.Load:
			v.Replace(o.extract(x, v))
		default:
			if p.assign(x, o.insert(x, v)); !x.writeThrough {
				discard(v)
			}
		}
	})
	for _, succ := range b.Succs {
		if phis := p.blocks[succ.ID].added; len(phis) > 0 {
			o.giveArguments(phis, b, succ)
		}
	}
}

// giveArguments fills in the new phis of succ for the edges from b.
func (o *Optimizer) giveArguments(phis []*ir.Value, b, succ *ir.Block) {
	first := succ.PredIndex(b)
	if phis[0].Args[first] != nil {
		return
	}
	end := first + 1
	if len(b.Succs) > 2 || len(b.Succs) == 2 && b.Succs[0] == b.Succs[1] {
		first, end = 0, len(succ.Preds)
	}
	for i := first; i < end; i++ {
		if succ.Preds[i] == b {
			for _, phi := range phis {
				phi.Args[i] = o.promoter.variableOf(phi).value(o.f)
			}
		}
	}
}

// bitOffset returns where a load or store lies within the variable.
func (x *variable) bitOffset(v *ir.Value) int32 { return 8 * (int32(v.Args[0].Int+v.Int) - x.Offset) }

// extract returns what a load of the variable gives.
func (o *Optimizer) extract(x *variable, load *ir.Value) *ir.Value {
	v := x.value(o.f)
	if load.Mem.Size() < x.Kind.Size() {
		if v = o.shift(ir.ShrU, v, x.bitOffset(load)); x.Kind == abi.I64 {
			v = o.emit(ir.Truncate, abi.I32, v)
		}
	}
	if load.Mem != x.Kind {
		v = o.narrow(load.Mem, v)
	}
	return o.reinterpret(load.Type, v)
}

// insert returns what the variable holds after a store.
func (o *Optimizer) insert(x *variable, store *ir.Value) *ir.Value {
	size, t := store.Mem.Size(), x.Kind.Widened()
	if size == x.Kind.Size() {
		return o.narrow(x.Kind, o.reinterpret(t, store.Args[1]))
	}
	bits := o.narrow(ir.IntegerOfSize(size), o.reinterpret(abi.I32, store.Args[1]))
	if t == abi.I64 {
		bits = o.emit(ir.ExtendU, t, bits)
	}
	offset := x.bitOffset(store)
	others := o.emit(ir.And, t, x.value(o.f), o.f.Const(t, ^((1<<(8*size)-1)<<offset)))
	return o.emit(ir.Or, t, others, o.shift(ir.Shl, bits, offset))
}
