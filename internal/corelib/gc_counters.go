package corelib

import (
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/vm"
)

// bindGCCounters serves the System.Runtime event counters. Sizes are those after the last
// collection, when eden is empty. Large and pinned objects count as old, not as heaps of their own.
func bindGCCounters(b *vm.Bindings) {
	const eden, survivors, old = 0, 1, 2
	b.Func("System.GC::GetGenerationSize", func(c *vm.Call) {
		switch after := c.Heap.Latest().After; c.Int(0) {
		case survivors:
			c.ReturnInt(after[heap.SurvivorSpace].Bytes)
		case old:
			c.ReturnInt(after[heap.OldSpace].Bytes + after[heap.LargeSpace].Bytes + after[heap.PinnedSpace].Bytes)
		}
	})
	b.Import("GCInterface_GetGenerationBudget", func(c *vm.Call) {
		switch stats := c.Heap.Stats(); c.Int(0) {
		case eden:
			c.ReturnInt(stats.EdenBudget)
		case old:
			c.ReturnInt(stats.OldBudget)
		}
	})
	b.Func("System.GC::GetLastGCPercentTimeInGC", func(c *vm.Call) {
		if stats := c.Heap.Stats(); stats.LastInterval > 0 {
			c.ReturnInt(int(100 * stats.LastPause / stats.LastInterval))
		}
	})
}
