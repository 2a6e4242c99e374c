package corelib

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// generations are the spaces as .NET numbers them.
var generations = [...]heap.Space{heap.EdenSpace, heap.SurvivorSpace, heap.OldSpace, heap.LargeSpace, heap.PinnedSpace}

// memoryInfo mirrors GCMemoryInfoData.
type memoryInfo struct {
	highLoadBytes, availableBytes, loadBytes int
	heapBytes, fragmentedBytes               int
	committedBytes, promotedBytes            int
	pinnedObjects, pendingFinalizers         int
	index                                    int
	generation, pauseBasisPoints             int32
	compacted, concurrent                    bool
	generations                              [len(generations)]struct{ before, after generationSize }
	pauses                                   [2]int64
}

type generationSize struct{ bytes, fragmentedBytes int }

func sizeOf(u heap.Usage) generationSize { return generationSize{u.Bytes + u.FreeBytes, u.FreeBytes} }

// A keptInfo is the last answer for a GCKind. Generated code copies it, and then checks that its stamp has stayed.
type keptInfo struct {
	stamp atomic.Int64 // one more than the heap's count of reports, or 0 while it is not valid
	memoryInfo
}

type memoryInfos struct {
	mu     sync.Mutex
	once   sync.Once
	byKind *[4]keptInfo // in native memory
}

func memoryInfosOf(g *vm.Guest) *memoryInfos {
	all := vm.State[memoryInfos](g)
	all.once.Do(func() { all.byKind = vm.NewData[[4]keptInfo](g) })
	return all
}

func bindGCInfo(b *vm.Bindings) {
	const gc = "System.GC::"
	b.IL(gc+"GetMemoryInfo", emitMemoryInfo)
	b.Func(gc+"_CollectionCount", collectionCount)
	b.UninlinedIL(gc+"GetAllocatedBytesForCurrentThread", func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		code.Emit(`call $thread; ldc.i4 $allocated; add; ldind.i8; call $thread; ldc.i4 $limit; add; ldind.i8; sub
			call $thread; ldc.i4 $next; add; ldind.i8; add; ret`, ilgen.Named{
			"thread": g.ThreadBlockMethod(), "allocated": abi.ThreadAllocated, "limit": abi.ThreadAllocLimit, "next": abi.ThreadAllocNext,
		})
	})
	b.Func(gc+"_GetTotalPauseDuration", func(c *vm.Call) { c.ReturnInt(int(ticks(c.Heap.Stats().TotalPause))) })
	allocated := func(c *vm.Call) { c.ReturnInt(c.Heap.ExactStats().AllocatedBytes) }
	b.Func(gc+"GetTotalAllocatedBytesApproximate", allocated)
	b.Import("GCInterface_GetTotalAllocatedBytesPrecise", allocated)
	b.Import("GCInterface_GetTotalMemory", func(c *vm.Call) { c.ReturnInt(c.Heap.ExactStats().UsedBytes) })

	// The rest serve the System.Runtime event counters.
	b.Func(gc+"GetGenerationSize", func(c *vm.Call) { c.ReturnInt(sizeOf(c.Heap.Latest().After[generations[c.Int(0)]]).bytes) })
	b.Import("GCInterface_GetGenerationBudget", func(c *vm.Call) {
		switch stats := c.Heap.Stats(); generations[c.Int(0)] {
		case heap.EdenSpace:
			c.ReturnInt(stats.EdenBudget)
		case heap.OldSpace:
			c.ReturnInt(stats.OldBudget)
		}
	})
	b.Func(gc+"GetLastGCPercentTimeInGC", func(c *vm.Call) {
		if stats := c.Heap.Stats(); stats.LastInterval > 0 {
			c.ReturnInt(int(100 * stats.LastPause / stats.LastInterval))
		}
	})
}

func ticks(d time.Duration) int64 { return int64(d / 100) }

// collectionCount takes a young collection for one of generations 0 and 1.
func collectionCount(c *vm.Call) {
	switch stats, generation := c.Heap.Stats(), c.Int(0); {
	case c.Bool(1): // only the concurrent ones
		c.ReturnInt(stats.Cycles)
	case generation < heap.MaxGeneration:
		c.ReturnInt(stats.Collections)
	case generation == heap.MaxGeneration:
		c.ReturnInt(stats.FullCollections)
	}
}

func emitMemoryInfo(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
	all, known := memoryInfosOf(g), &g.Loader.Known
	first := &all.byKind[0]
	code.Locals(known.IntPtr, known.Int64)
	code.Emit(`ldsfld $all; ldarg.1; ldc.i4 $keptBytes; mul; add; dup; stloc.0; volatile.; ldind.i8; dup; stloc.1
		ldsfld $reports; volatile.; ldind.i8; ble slow
		ldarg.0; ldflda $data; ldloc.0; ldc.i4.8; add; ldc.i4 $infoBytes; cpblk
		ldloc.0; volatile.; ldind.i8; ldloc.1; bne.un slow
		ret
		slow: ldarg.0; ldarg.1; call $renew; ret`, ilgen.Named{
		"all": g.Address("MemoryInfos", native.AddrOf(first)), "reports": g.Address("Reports", g.HeapTables().Reports),
		"keptBytes": len(native.BytesOf(first)), "infoBytes": len(native.BytesOf(&first.memoryInfo)), "data": g.BoxedData(),
		"renew": g.NewFunc(m.Owner, "<RenewMemoryInfo>", m.Sig(), all.renew),
	})
}

func (all *memoryInfos) renew(c *vm.Call) {
	all.mu.Lock()
	defer all.mu.Unlock()
	kind, reports := c.Int(1), c.HeapTables().Reports.LoadAtomic()
	report := c.Heap.Latest()
	if kind != 0 {
		report = c.Heap.Last([...]heap.Kind{1: heap.Young, heap.Blocking, heap.Concurrent}[kind])
	}
	kept := &all.byKind[kind]
	// A cycle has the index of the young collection that began it.
	isSame := kept.stamp.Swap(0) != 0 && kept.index == report.Index && kept.concurrent == (report.Kind == heap.Concurrent)
	if !isSame {
		kept.memoryInfo = *describeCollection(c.Guest, report)
	}
	kept.stamp.Store(int64(reports) + 1)
	*native.At[memoryInfo](c.Object(0) + abi.FieldsOffset) = kept.memoryInfo
}

func (all *memoryInfos) forget() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for kind := range all.byKind {
		all.byKind[kind].stamp.Store(0)
	}
}

func describeCollection(g *vm.Guest, r heap.Report) *memoryInfo {
	terms := g.Budget().Terms()
	info := &memoryInfo{
		highLoadBytes: terms.Total * terms.HighMemoryPercent / 100, availableBytes: cmp.Or(terms.HardLimit, terms.Total),
		committedBytes: r.CommittedBytes, promotedBytes: r.PromotedBytes,
		pinnedObjects: r.PinnedObjects, pendingFinalizers: r.PendingFinalizers,
		index: r.Index, pauseBasisPoints: int32(10_000 * r.PausedShare), pauses: [...]int64{ticks(r.Pauses[0]), ticks(r.Pauses[1])},
	}
	if r.Index == 0 {
		return info
	}
	info.loadBytes, info.generation = g.Budget().Load(), heap.MaxGeneration
	if r.Kind == heap.Young {
		info.generation--
	}
	info.compacted, info.concurrent = r.Kind != heap.Concurrent, r.Kind == heap.Concurrent
	for i, space := range generations {
		sizes := &info.generations[i]
		sizes.before, sizes.after = sizeOf(r.Before[space]), sizeOf(r.After[space])
		info.heapBytes += sizes.after.bytes
		info.fragmentedBytes += sizes.after.fragmentedBytes
	}
	return info
}
