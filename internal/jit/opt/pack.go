package opt

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// maxPackedBlock is the longest block that is looked at, and maxPackDepth bounds the operations between a store and its loads.
	maxPackedBlock = 400
	maxPackDepth   = 12
	// maxPackedLoop is the most blocks that the loop may have.
	maxPackedLoop = 64
	// minPackGain is how many instructions a block must lose.
	minPackGain = 3
)

// packFloats does in the lanes of one vector what a loop's block does alike for neighbouring floats, such as the
// x and y of a point. It starts from their stores. Each lane has the operations that its float had, in the same order.
func (o *Optimizer) packFloats() (changed bool) {
	if o.opts.Lower == nil {
		return false
	}
	for _, b := range o.f.Blocks {
		if !slices.ContainsFunc(b.Values, isFloatStore) || b.Cold || len(b.Values) > maxPackedBlock || o.loopNest().Of(b) == nil {
			continue
		}
		p := packer{block: b, index: map[*ir.Value]int{}, packOf: map[*ir.Value]*pack{}}
		for i, v := range b.Values {
			p.index[v] = i
		}
		p.packStores()
		if len(p.packs) > 0 && p.gain(o.loopNest()) >= minPackGain && !p.reorders() && !o.mayStall(&p) {
			o.emitPacks(&p)
			o.sweep()
			changed = true
		}
	}
	return changed
}

func isFloatStore(v *ir.Value) bool { return v.Op == ir.Store && v.Mem.IsFloat() }

// A pack is values that become the lanes of a vector.
type pack struct {
	lanes []*ir.Value
	// at is the index in the block at which it is computed, or -1 if it is only put together from its lanes.
	at        int
	args      []*pack
	invariant bool
	vector    *ir.Value
}

func (k *pack) isBroadcast() bool {
	return !slices.ContainsFunc(k.lanes, func(v *ir.Value) bool { return !ir.Same(v, k.lanes[0]) })
}

// A packer finds the packs of one block.
type packer struct {
	block  *ir.Block
	index  map[*ir.Value]int
	packs  []*pack
	packOf map[*ir.Value]*pack // that computes it
	// stays has the lanes that are needed before their pack is ready.
	stays map[*ir.Value]bool
}

func (p *packer) packStores() {
	stores := slices.DeleteFunc(slices.Clone(p.block.Values), func(v *ir.Value) bool { return !isFloatStore(v) })
	slices.SortStableFunc(stores, func(a, b *ir.Value) int { return cmp.Compare(placeOf(a).offset, placeOf(b).offset) })
	for _, first := range stores {
		lanes := []*ir.Value{first}
		for _, v := range stores {
			if len(lanes) < 4 && p.packOf[v] == nil && follows(v, lanes[len(lanes)-1]) {
				lanes = append(lanes, v)
			}
		}
		lanes = lanes[:len(lanes)&^1]
		if p.packOf[first] == nil && len(lanes)*int(first.Mem.Size()) >= int(abi.V128.Size()) && p.mayJoin(lanes) {
			k := p.add(lanes, p.lastOf(lanes))
			k.args = []*pack{p.packFor(argumentsOf(lanes, 1), 0)}
		}
	}
}

// follows reports whether the access v is of the float that comes after that of w.
func follows(v, w *ir.Value) bool {
	next := placeOf(w)
	next.offset += next.size
	return placeOf(v).same(next)
}

func argumentsOf(lanes []*ir.Value, i int) (args []*ir.Value) {
	for _, v := range lanes {
		args = append(args, v.Args[i])
	}
	return args
}

func (p *packer) byIndex(a, b *ir.Value) int    { return p.index[a] - p.index[b] }
func (p *packer) firstOf(lanes []*ir.Value) int { return p.index[slices.MinFunc(lanes, p.byIndex)] }
func (p *packer) lastOf(lanes []*ir.Value) int  { return p.index[slices.MaxFunc(lanes, p.byIndex)] }

// mayJoin reports whether loads can all be done at the first of them, or stores at the last.
// A struct in the frame is left alone, since it has probably just been written by its fields.
func (p *packer) mayJoin(lanes []*ir.Value) bool {
	between := p.block.Values[p.firstOf(lanes) : p.lastOf(lanes)+1]
	first := between[0]
	for _, v := range between {
		switch checksNull := v != first && v.Flags&ir.Faults != 0; {
		case v.Op.Is(ir.Pure):
		case v.Op != ir.Load && v.Op != ir.Store, v.Flags&ir.Volatile != 0:
			return false
		case slices.Contains(lanes, v):
			if checksNull {
				return false
			}
		case first.Op == ir.Store && (checksNull || first.Flags&ir.Faults != 0):
			return false
		case slices.ContainsFunc(lanes, func(lane *ir.Value) bool { return p.mustNotPass(lane, v) }):
			return false
		}
	}
	return spaceOf(placeOf(first).root) != inFrame
}

// mustNotPass reports whether a lane would move past an access, among its own, that it depends on.
func (p *packer) mustNotPass(lane, access *ir.Value) bool {
	passes := p.index[lane] < p.index[access]
	if lane.Op == ir.Load {
		passes = !passes && access.Op == ir.Store
	}
	return passes && placeOf(access).mayChange(placeOf(lane))
}

func (p *packer) add(lanes []*ir.Value, at int) *pack {
	k := &pack{lanes: lanes, at: at}
	p.packs = append(p.packs, k)
	for _, v := range lanes {
		if at >= 0 {
			p.packOf[v] = k
		}
	}
	return k
}

func (p *packer) packFor(lanes []*ir.Value, depth int) *pack {
	if i := slices.IndexFunc(p.packs, func(k *pack) bool { return slices.EqualFunc(k.lanes, lanes, ir.Same) }); i >= 0 {
		return p.packs[i]
	}
	first := lanes[0]
	for i, v := range lanes {
		isNew := v.Block == p.block && p.packOf[v] == nil && !slices.Contains(lanes[:i], v)
		if !isNew || depth == maxPackDepth || i > 0 && !matches(v, lanes[i-1]) {
			return p.add(lanes, -1)
		}
	}
	switch {
	case first.Op == ir.Load && p.mayJoin(lanes):
		return p.add(lanes, p.firstOf(lanes))
	case vectorForms[first.Op] == ir.Invalid:
		return p.add(lanes, -1)
	}
	for i, v := range lanes[1:] {
		if v.Op.Is(ir.Commutative) && likeness(v.Args[1], v.Args[0], lanes[i]) > likeness(v.Args[0], v.Args[1], lanes[i]) {
			v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
		}
	}
	k := p.add(lanes, p.lastOf(lanes))
	for i := range first.Args {
		k.args = append(k.args, p.packFor(argumentsOf(lanes, i), depth+1))
	}
	return k
}

// matches reports whether v could be the lane after w.
func matches(v, w *ir.Value) bool {
	if v.Op == ir.Load && w.Op == ir.Load {
		return follows(v, w)
	}
	return v.Op == w.Op && v.Int == w.Int
}

// likeness counts which of x and y would go well in the lanes after the first two arguments of w.
func likeness(x, y, w *ir.Value) (n int) {
	for i, v := range [...]*ir.Value{x, y} {
		if ir.Same(v, w.Args[i]) || matches(v, w.Args[i]) {
			n++
		}
	}
	return n
}

// gain works out which lanes stay, and returns how many instructions the packs save.
func (p *packer) gain(loops *ir.Loops) (gain int) {
	neededAt := map[*ir.Value]int{} // the first use that is not as a lane
	need := func(values []*ir.Value, at int) {
		for _, v := range values {
			if earlier, ok := neededAt[v]; !ok || at < earlier {
				neededAt[v] = at
			}
		}
	}
	for _, k := range p.packs {
		for _, arg := range k.args {
			if arg.at < 0 {
				need(arg.lanes, k.at)
			}
		}
		k.invariant = p.isInvariant(k, loops)
		switch {
		case k.invariant:
		case k.at >= 0 || k.isBroadcast():
			gain--
		default:
			gain -= len(k.lanes)
		}
	}
	p.stays = map[*ir.Value]bool{}
	for i, v := range slices.Backward(p.block.Values[len(p.block.Phis()):]) {
		k := p.packOf[v]
		switch at, needed := neededAt[v]; {
		case k == nil || needed && at <= k.at:
			p.stays[v] = true
			need(v.Args, i+len(p.block.Phis()))
		case !needed || v == k.lanes[0]:
			gain++
		}
	}
	return gain
}

func (p *packer) isInvariant(k *pack, loops *ir.Loops) bool {
	return !slices.ContainsFunc(k.lanes, func(v *ir.Value) bool { return v.Op != ir.Const && loops.Contains(loops.Of(p.block), v.Block) })
}

// reorders reports whether a load and a store that both move would change places, though they may overlap.
func (p *packer) reorders() bool {
	return slices.ContainsFunc(p.block.Values, func(store *ir.Value) bool {
		return p.packOf[store] != nil && store.Op == ir.Store && p.hasPackedLoad(func(load *ir.Value) bool {
			return p.index[store] < p.index[load] && p.packOf[load].at < p.packOf[store].at && placeOf(store).mayChange(placeOf(load))
		})
	})
}

func (p *packer) hasPackedLoad(matches func(*ir.Value) bool) bool {
	return slices.ContainsFunc(p.packs, func(k *pack) bool {
		return k.at >= 0 && k.lanes[0].Op == ir.Load && slices.ContainsFunc(k.lanes, matches)
	})
}

// mayStall reports whether the loop often stores a lone float, or calls what may, where a vector is then loaded.
// The processor cannot hand such a store to the load, which waits for the cache.
func (o *Optimizer) mayStall(p *packer) bool {
	const rareShare = 1.0 / 8
	weights, blocks := o.estimatedWeights(), o.loopNest().Of(p.block).Blocks
	return len(blocks) > maxPackedLoop || slices.ContainsFunc(blocks, func(b *ir.Block) bool {
		return weights[b.ID] >= rareShare*weights[p.block.ID] && slices.ContainsFunc(b.Values, func(v *ir.Value) bool {
			return v.Op == ir.Call || isFloatStore(v) && p.packOf[v] == nil && p.hasPackedLoad(func(load *ir.Value) bool {
				return placeOf(load).offset == placeOf(v).offset && placeOf(v).mayChange(placeOf(load))
			})
		})
	})
}

func (o *Optimizer) emitPacks(p *packer) {
	o.rebuild(p.block, func(v *ir.Value) {
		k := p.packOf[v]
		if k == nil || k.at != p.index[v] {
			return
		}
		x := o.lanesOf(k, p.block, v.Pos)
		for _, arg := range k.args {
			if arg.vector == nil {
				o.putTogether(p, arg, v.Pos)
			}
		}
		emitPack(x, k)
		for i, lane := range k.lanes {
			switch {
			case lane.Op == ir.Store:
				discard(lane)
			case !p.stays[lane]:
				lane.Replace(x.Element(k.vector, i))
			}
		}
	})
}

// lanesOf returns a builder of k's vectors that appends to b.
func (o *Optimizer) lanesOf(k *pack, b *ir.Block, pos ir.Pos) ir.Lanes {
	lane := cmp.Or(k.lanes[0].Type, k.lanes[0].Mem)
	at := ir.Builder{Func: o.f, Emitter: &ir.Appender{Func: o.f, Block: b, Pos: pos}}
	return at.Lanes(ir.VectorOfSize(int32(len(k.lanes))*lane.Size()), lane)
}

func emitPack(x ir.Lanes, k *pack) {
	first := k.lanes[0]
	var flags ir.Flags
	for _, v := range k.lanes {
		flags |= v.Flags & ir.Faults
	}
	switch first.Op {
	case ir.Load:
		k.vector = x.Load(x.Type, first.Args[0].Resolved(), first.Int, flags)
	case ir.Store:
		x.Store(x.Type, first.Args[0].Resolved(), first.Int, flags, k.args[0].vector)
	default:
		var args []*ir.Value
		for _, arg := range k.args {
			args = append(args, arg.vector)
		}
		k.vector = x.Giving(x.Type, vectorForms[first.Op], first.Int, args...)
	}
}

// putTogether makes a vector of its lanes, before the loop if it can.
func (o *Optimizer) putTogether(p *packer, k *pack, pos ir.Pos) {
	b := p.block
	if before := o.dominators().Idom(o.loopNest().Of(b).Header); before != nil && k.invariant {
		b = before
		defer b.Append(pop(&b.Values))
	}
	x := o.lanesOf(k, b, pos)
	k.vector = x.Broadcast(k.lanes[0].Resolved())
	for i, v := range k.lanes {
		if !ir.Same(v, k.lanes[0]) {
			k.vector = x.WithElement(k.vector, i, v.Resolved())
		}
	}
}
