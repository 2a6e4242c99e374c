package vm

import (
	"cmp"
	"errors"
	"sync/atomic"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
)

// Under ulimit this much is kept free, since Go ends the process when it cannot start a thread
// or grow its heap. It takes addresses for that 64 MiB at a time.
const goAddressBytes, goDataBytes = 96 << 20, 16 << 20

var errNoRoomForHeap = errors.New("ulimit -v or -d leaves no room for another heap")

var openHeaps atomic.Int32

// Budget returns the memory that the runtime may have.
func (g *Guest) Budget() *capacity.Budget { return g.budget }

// UseSettings gives the runtime, before it starts, the memory that .NET would give a program with those settings.
func (rt *Runtime) UseSettings(settings capacity.Settings) {
	if rt.HasMemoryLimit() {
		settings.Limits = capacity.Limits{Bytes: rt.config.Limits.Memory}
	}
	rt.budget = capacity.This().ForProgram(settings)
}

func (rt *Runtime) newHeap() (err error) {
	if rt.budget == nil && rt.HasMemoryLimit() {
		rt.UseSettings(capacity.Settings{})
	} else if rt.budget == nil {
		rt.budget = capacity.This().ForGuest()
	}
	config, terms := rt.config.Heap, rt.budget.Terms()
	if config.AddressBytes, err = addressesForHeap(rt.budget.IsShared()); err != nil {
		return err
	}
	most := terms.HardLimit
	if !rt.budget.IsShared() { // the program may raise its limit
		most = min(max(most, terms.Total, heap.DefaultMaxBytes), heap.MostMaxBytes)
	}
	config.MaxBytes, config.Limit = cmp.Or(rt.config.Limits.Memory, most), rt.budget.HeapLimit
	config.NotConcurrent, config.Conserve = terms.NotConcurrent, terms.ConserveMemory
	config.KeepsReserve = !rt.HasMemoryLimit() // at which no handler runs
	config.FinalizerOf, config.Pause, config.Failed = rt.finalizerOf, rt.pauseForHeap, rt.endOn
	rt.units.OnRegion(heap.SetUnitRegion)
	h, err := heap.New(config)
	if err == nil {
		rt.heap, rt.Heap = h, h
		openHeaps.Add(1)
	}
	return err
}

// addressesForHeap leaves room for stacks, assemblies and Go's heap, and a guest leaves it for other guests too.
func addressesForHeap(isGuest bool) (int, error) {
	const least, forFirstHeap = 16 << 20, 8 << 40 // a million heaps then fit in the 128 TiB that there are
	if err := heap.Prepare(); err != nil {
		return 0, err
	}
	addresses, data := native.Room()
	fifths := 3
	if isGuest {
		fifths = 1
	}
	room := min(addresses-goAddressBytes, data-goDataBytes)
	if room < least {
		return 0, errNoRoomForHeap
	}
	return max(min(room/5*fifths, forFirstHeap/int(1+openHeaps.Load())), least), nil
}

func (g *Guest) closeHeap() {
	g.heap.Close()
	g.budget.Close()
	openHeaps.Add(-1)
}
