package corelib

import (
	"sync"

	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/vm"
)

// gcModes is what a program has asked of the collector.
type gcModes struct {
	mu sync.Mutex
	// These are less one, which is the default of both. Only a latency of batchLatency has an effect.
	latency, compaction int
	compactionSetAt     int // as a count of full collections
	// regionSince is the count of collections at the start of a no-GC region, which the next one ends, or else 0.
	regionSince int
}

// The library's numbers for how a request went.
const (
	regionSucceeded         = 0
	regionNotEnoughMemory   = 1
	regionAlreadyInProgress = 3
	regionNotInProgress     = 1
	regionRefusesCallback   = 2
	regionForbidsMode       = 1
	regionLatency           = 4 // GCLatencyMode.NoGCRegion
	batchLatency            = 0
	lowLatency              = 2 // the one other mode that needs no concurrency
)

func bindGCModes(b *vm.Bindings) {
	const settings = "System.Runtime.GCSettings::"
	bind := func(name string, f func(m *gcModes, c *vm.Call) int) {
		b.Func(name, func(c *vm.Call) {
			m := vm.State[gcModes](c.Guest)
			// The lock is held during a collection. Blocking panics, with it taken, if the runtime ends.
			defer m.mu.Unlock()
			c.Blocking(m.mu.Lock)
			c.ReturnInt(f(m, c))
		})
	}
	b.Constant(settings+"get_IsServerGC", 0)
	bind(settings+"GetGCLatencyMode", func(m *gcModes, c *vm.Call) int {
		if m.inRegion(c) {
			return regionLatency
		}
		if latency := m.latency + 1; latency == lowLatency || !c.Budget().Terms().NotConcurrent {
			return latency
		}
		return batchLatency
	})
	bind(settings+"SetGCLatencyMode", func(m *gcModes, c *vm.Call) int {
		if m.inRegion(c) {
			return regionForbidsMode
		}
		m.latency = c.Int(0) - 1
		c.Heap.SetConcurrent(c.Int(0) != batchLatency && !c.Budget().Terms().NotConcurrent)
		return 0
	})
	bind(settings+"GetLOHCompactionMode", func(m *gcModes, c *vm.Call) int {
		if c.Heap.Stats().FullCollections != m.compactionSetAt {
			m.compaction = 0
		}
		return m.compaction + 1
	})
	bind(settings+"SetLOHCompactionMode", func(m *gcModes, c *vm.Call) int {
		m.compaction, m.compactionSetAt = c.Int(0)-1, c.Heap.Stats().FullCollections
		return 0
	})
	bind("::GCInterface_StartNoGCRegion", (*gcModes).startRegion)
	bind("::GCInterface_EndNoGCRegion", (*gcModes).endRegion)
	bind("::GCInterface_EnableNoGCRegionCallback", func(m *gcModes, c *vm.Call) int {
		if m.inRegion(c) {
			return regionRefusesCallback
		}
		return regionNotInProgress
	})
}

func (m *gcModes) inRegion(c *vm.Call) bool {
	return m.regionSince != 0 && m.regionSince == c.Heap.Stats().Collections
}

func (m *gcModes) startRegion(c *vm.Call) int {
	if m.inRegion(c) {
		return regionAlreadyInProgress
	}
	if disallowsBlocking := c.Bool(3); disallowsBlocking {
		c.Collect(heap.Young)
	} else {
		c.Collect(heap.Blocking)
	}
	collections, ok := c.Heap.Postpone(int(c.Int64(0)))
	if !ok {
		return regionNotEnoughMemory
	}
	m.regionSince = collections
	return regionSucceeded
}

func (m *gcModes) endRegion(c *vm.Call) int {
	if !m.inRegion(c) {
		return regionNotInProgress
	}
	m.regionSince = 0
	c.Heap.Postpone(0)
	return regionSucceeded
}
