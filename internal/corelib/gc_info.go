package corelib

import (
	"cmp"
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

// memoryInfos keeps the last answer for each GCKind, since the memory load takes a file to read.
type memoryInfos [4]atomic.Pointer[memoryInfo]

func bindGCInfo(b *vm.Bindings) {
	const gc = "System.GC::"
	b.IL(gc+"GetMemoryInfo", func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
		code.Emit("ldarg.0; ldarg.1; call $; ret", g.NewFunc(m.Owner, "<GetMemoryInfo>", m.Sig(), vm.State[memoryInfos](g).get))
	})
	b.Func(gc+"_CollectionCount", collectionCount)
	b.Func(gc+"GetAllocatedBytesForCurrentThread", func(c *vm.Call) { c.ReturnInt(c.AllocatedBytes()) })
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

func (all *memoryInfos) get(c *vm.Call) {
	var report heap.Report
	kind := c.Int(1)
	if kind == 0 {
		report = c.Heap.Latest()
	} else {
		report = c.Heap.Last([...]heap.Kind{1: heap.Young, heap.Blocking, heap.Concurrent}[kind])
	}
	info := all[kind].Load()
	// A cycle has the index of the young collection that began it.
	if info == nil || info.index != report.Index || info.concurrent != (report.Kind == heap.Concurrent) {
		info = describeCollection(c.Guest, report)
		all[kind].Store(info)
	}
	*native.At[memoryInfo](c.Object(0) + abi.FieldsOffset) = *info
}

func (all *memoryInfos) forget() {
	for kind := range all {
		all[kind].Store(nil)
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
