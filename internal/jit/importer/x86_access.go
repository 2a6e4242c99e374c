package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// x86Accesses has the hardware intrinsics that touch memory. All become plain
// loads and stores, which the optimizer understands: alignment is not checked,
// hints about the cache are dropped, and masks and gathers go lane by lane.
func x86Accesses() map[string]expansion {
	store := func(part func(x vector, v *ir.Value) *ir.Value) expansion {
		return func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			v := part(x, args[1])
			x.storeScalar(address{base: args[0]}, v.Type, v)
			return x.done()
		}
	}
	element := func(l lane, i int) expansion {
		return store(func(x vector, v *ir.Value) *ir.Value {
			if l.kind != abi.Void {
				x.lane = l
			}
			return vector{x.Importer, v.Type, x.lane}.element(v, i)
		})
	}
	return map[string]expansion{
		"LoadVector LoadAlignedVector LoadDquVector LoadAlignedVectorNonTemporal": func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			return x.loadScalar(address{base: args[0]}, x.kind)
		},
		"BroadcastVectorToVector": func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			half := x.loadScalar(address{base: args[0]}, abi.V128)
			return x.joinHalves(half, half)
		},
		"Store StoreAligned StoreAlignedNonTemporal StoreNonTemporal": store(func(_ vector, v *ir.Value) *ir.Value { return v }),

		"StoreScalar": element(lane{}, 0),
		"StoreLow":    element(lane{kind: abi.F64}, 0),
		"StoreHigh":   element(lane{kind: abi.F64}, 1),
		"MaskLoad":    vector.maskLoad,
		"MaskStore": func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			return x.maskStore(args[0], args[1], args[2])
		},
		"MaskMove": func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			return x.maskStore(args[2], args[1], args[0])
		},
		"GatherVector": func(x vector, m *types.Method, args []*ir.Value) *ir.Value {
			return x.gather(elementOf(m.Sig().Params[1]), nil, args[0], args[1], nil, args[2])
		},
		"GatherMaskVector": func(x vector, m *types.Method, args []*ir.Value) *ir.Value {
			return x.gather(elementOf(m.Sig().Params[2]), args[0], args[1], args[2], args[3], args[4])
		},

		"Prefetch0 Prefetch1 Prefetch2 PrefetchNonTemporal Pause": func(x vector, _ *types.Method, _ []*ir.Value) *ir.Value { return x.done() },
		"LoadFence StoreFence MemoryFence": func(x vector, _ *types.Method, _ []*ir.Value) *ir.Value {
			x.effect(ir.Fence)
			return x.done()
		},
	}
}

// A masking sends the accesses of the lanes that a mask leaves out to a vector in the frame.
type masking struct {
	vector
	signs *ir.Value
	spare *ir.Slot
}

func (x vector) maskedBy(mask, spare *ir.Value) masking {
	x = vector{x.Importer, mask.Type, x.lane.bits()}
	return masking{x, x.signs(mask), x.save(spare, "lanes that are masked out")}
}

func (k masking) address(i int, wanted *ir.Value) address {
	selected := k.binary(ir.And, k.signs, k.int32(1<<i))
	return address{base: k.choose(ir.NotEqual, selected, k.imm(0), wanted, k.f.SlotAddr(k.spare, int64(i)*int64(k.lane.size())))}
}

func (x vector) laneAddress(base *ir.Value, i int) *ir.Value {
	return x.displace(ir.Add, base, x.int64(int64(i)*int64(x.lane.size())), 0)
}

func (x vector) maskLoad(_ *types.Method, args []*ir.Value) *ir.Value {
	k := x.maskedBy(args[1], x.zero())
	elements := make([]*ir.Value, k.count())
	for i := range elements {
		elements[i] = k.loadScalar(k.address(i, k.laneAddress(args[0], i)), k.lane.kind)
	}
	return k.build(elements)
}

func (x vector) maskStore(to, mask, v *ir.Value) *ir.Value {
	k := x.maskedBy(mask, v)
	for i := range k.count() {
		k.storeScalar(k.address(i, k.laneAddress(to, i)), k.lane.kind, k.element(v, i))
	}
	return x.done()
}

// gather leaves a scale that is unknown or wrong to the method's IL, which sorts it out.
func (x vector) gather(indexLane lane, rest, base, indices, mask, scale *ir.Value) *ir.Value {
	if !scale.IsConst(1) && !scale.IsConst(2) && !scale.IsConst(4) && !scale.IsConst(8) {
		return nil
	}
	x, index := x.as(x.lane.bits()), vector{x.Importer, indices.Type, indexLane}
	var k masking
	if mask != nil {
		k = x.maskedBy(mask, rest)
	}
	elements := make([]*ir.Value, min(x.count(), index.count()))
	for i := range elements {
		at := address{base: x.displace(ir.Add, base, x.scale(x.widen(index.element(indices, i), false), int32(scale.Int)), 0)}
		if mask != nil {
			at = k.address(i, at.base)
		}
		elements[i] = x.loadScalar(at, x.lane.kind)
	}
	return x.build(elements)
}
