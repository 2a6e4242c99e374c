package x86

import (
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/lower"
	"github.com/ilk/ilk/internal/jit/ir"
)

// accesses has the methods that touch memory. Aligned and non-temporal ones
// become plain loads and stores, which the optimizer understands.
func accesses() map[string]expansion {
	store := func(part func(x call, v *ir.Value) *ir.Value) expansion {
		return func(x call, args []*ir.Value) *ir.Value {
			v := part(x, args[1])
			x.Store(v.Type, args[0], 0, ir.Faults, v)
			return x.done()
		}
	}
	word := func(i int) expansion {
		return store(func(x call, v *ir.Value) *ir.Value { return x.As(abi.F64).Element(v, i) })
	}
	prefetch := func(name string) expansion {
		return func(x call, args []*ir.Value) *ir.Value { return lower.Hint(x.Builder, name, args...) }
	}
	return map[string]expansion{
		"LoadVector LoadAlignedVector LoadDquVector LoadAlignedVectorNonTemporal": func(x call, args []*ir.Value) *ir.Value {
			return x.Load(x.Type, args[0], 0, ir.Faults)
		},
		"BroadcastVectorToVector": func(x call, args []*ir.Value) *ir.Value {
			half := x.Load(abi.V128, args[0], 0, ir.Faults)
			return x.Join(half, half)
		},
		"Store StoreAligned StoreAlignedNonTemporal StoreNonTemporal": store(func(_ call, v *ir.Value) *ir.Value { return v }),

		"StoreScalar": store(func(x call, v *ir.Value) *ir.Value { return x.Element(v, 0) }),
		"StoreLow":    word(0),
		"StoreHigh":   word(1),
		"MaskLoad": func(x call, args []*ir.Value) *ir.Value {
			return lower.Access(x.Builder, x.Type, "vpmaskmov"+lower.Suffix(x.Bits().Lane), 0, args...)
		},
		"MaskStore": func(x call, args []*ir.Value) *ir.Value { return x.Giving(abi.Void, ir.VecStoreIf, 0, args...) },
		"MaskMove": func(x call, args []*ir.Value) *ir.Value {
			return lower.Access(x.Builder, abi.Void, "vmaskmovdqu", 0, args[2], args[0], args[1])
		},
		"GatherVector": func(x call, args []*ir.Value) *ir.Value { return x.gather(1, args[0], args[1], args[2]) },
		"GatherMaskVector": func(x call, args []*ir.Value) *ir.Value {
			return x.gather(2, args[1], args[2], args[4], args[3], args[0])
		},

		"Prefetch0": prefetch("prefetcht0"), "Prefetch1": prefetch("prefetcht1"), "Prefetch2": prefetch("prefetcht2"),
		"PrefetchNonTemporal": prefetch("prefetchnta"),
		"Pause":               func(x call, _ []*ir.Value) *ir.Value { return x.done() },
		"LoadFence StoreFence MemoryFence": func(x call, _ []*ir.Value) *ir.Value {
			x.Op(ir.Fence, abi.Void)
			return x.done()
		},
	}
}

// gather leaves a scale that is unknown or wrong to the method's IL, which sorts it out.
func (x call) gather(indexParam int, base, indices, scale *ir.Value, maskAndRest ...*ir.Value) *ir.Value {
	if scale.Op != ir.Const || scale.Int > 8 || bits.OnesCount64(uint64(scale.Int)) != 1 {
		return nil
	}
	name := "vpgather" + lower.Suffix(elementOf(x.call.Method.Sig().Params[indexParam]).Kind) + lower.Suffix(x.Bits().Lane)
	return lower.Access(x.Builder, x.Type, name, 0, append([]*ir.Value{base, indices, scale}, maskAndRest...)...)
}
