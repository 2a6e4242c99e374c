package vm

import (
	"cmp"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/heap"
)

// goRoomBytes is kept free under ulimit, since Go ends the process when it cannot grow its heap, which it does 64 MiB at a time, or start a thread.
const goRoomBytes = 96 << 20

// Budget returns the memory that the runtime may have.
func (g *Guest) Budget() *capacity.Budget { return g.budget }

// UseSettings gives the runtime, before it starts, the memory that .NET would give a program with those settings.
func (rt *Runtime) UseSettings(settings capacity.Settings) {
	rt.budget = capacity.This().ForProgram(settings)
}

// newHeap reserves addresses for the most that the heap may come to hold, or for as much as there is room for.
func (rt *Runtime) newHeap() error {
	config := rt.config.Heap
	if rt.budget == nil && rt.HasMemoryLimit() {
		rt.UseSettings(capacity.Settings{Limits: capacity.Limits{Bytes: rt.config.Limits.Memory}})
	} else if rt.budget == nil {
		rt.budget = capacity.This().ForGuest()
	}
	terms := rt.budget.Terms()
	wanted := cmp.Or(terms.HardLimit, max(terms.Total, heap.DefaultMaxBytes))
	config.MaxBytes = cmp.Or(rt.config.Limits.Memory, min(max(wanted, heap.LeastMaxBytes), heap.MostMaxBytes))
	config.FinalizerOf, config.Pause, config.Failed = rt.finalizerOf, rt.pauseForHeap, rt.endOn
	rt.units.OnRegion(heap.SetUnitRegion)
	h, err := heap.New(config)
	if err == nil {
		rt.heap, rt.Heap = h, h
	}
	return err
}
