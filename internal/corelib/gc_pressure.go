package corelib

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A gauge is the memory that objects hold outside the heap, by the program's own account. Generated code keeps it.
type gauge struct {
	bytes     atomic.Int64
	floor     atomic.Int64 // the least that it has been since the last full collection
	allowance atomic.Int64 // how far it may rise above that with no call to Go
}

// pressure decides when the gauge calls for a full collection.
type pressure struct {
	once sync.Once
	*gauge

	mu      sync.Mutex
	fulls   int // the count of full collections at which floor was set
	highest int64
}

func pressureOf(g *vm.Guest) *pressure {
	p := vm.State[pressure](g)
	p.once.Do(func() { p.gauge = vm.NewData[gauge](g) })
	return p
}

func bindPressure(b *vm.Bindings) {
	bind := func(entryPoint, il string) {
		b.IL("::"+entryPoint, func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
			p, i64 := pressureOf(g), g.Loader.Known.Int64
			code.Locals(i64)
			code.Emit(il, ilgen.Named{
				"bytes": g.Address("Pressure", native.AddrOf(&p.bytes)), "floor": g.Address("PressureFloor", native.AddrOf(&p.floor)),
				"allowance": g.Address("PressureAllowance", native.AddrOf(&p.allowance)),
				"add":       g.CoreType("System.Threading.Interlocked").FindMethod("Add", i64.ByRef(), i64),
				"rose":      g.NewFunc(m.Owner, "<PressureRose>", m.Sig(), pressureRose),
			})
		})
	}
	bind("GCInterface_AddMemoryPressure", `ldsfld $bytes; ldarg.0; call $add; ldsfld $floor; ldind.i8; sub; ldsfld $allowance; ldind.i8; ble done
		ldarg.0; call $rose
		done: ret`)
	bind("GCInterface_RemoveMemoryPressure", `ldsfld $bytes; ldarg.0; neg; call $add; dup; stloc.0; ldsfld $floor; ldind.i8; bge done
		ldsfld $floor; ldloc.0; stind.i8
		done: ret`)
}

func pressureRose(c *vm.Call) {
	if stats := c.Heap.Stats(); pressureOf(c.Guest).isDue(c.Int64(0), int64(stats.LiveBytes), stats.FullCollections) {
		c.Collect(heap.Concurrent)
	}
}

// isDue lets the pressure grow in proportion to what a collection costs, and to what the last one left.
func (p *pressure) isDue(added, live int64, fulls int) bool {
	const leastAllowance = 4 << 20
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.bytes.Load()
	if fulls > p.fulls {
		p.fulls = fulls
		p.floor.Store(now - added)
	}
	allowance := max(leastAllowance, live/2, p.floor.Load()/4)
	p.allowance.Store(allowance)
	growth := now - p.floor.Load()
	if now <= p.highest { // what was just added is in use, and there has been room for it before
		growth -= added
	}
	if growth <= allowance {
		return false
	}
	p.fulls, p.highest = fulls+1, max(p.highest, now)
	p.floor.Store(now)
	return true
}
