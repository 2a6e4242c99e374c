package inprocess

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/vm"
)

// Stats implements engine.Engine.
func (e *Engine) Stats() (stats engine.Stats) {
	_ = e.vm.WhileAlive(func() { // or else they are zero
		heap, compiled := e.vm.Heap.Stats(), e.vm.Compiled()
		stats = engine.Stats{
			Memory: int64(e.vm.MemoryInUse()), HeapBytes: int64(heap.UsedBytes), AllocatedBytes: int64(heap.AllocatedBytes),
			Collections: heap.Collections, TotalPause: heap.TotalPause, MaxPause: heap.MaxPause,
			CPU:             time.Duration(e.watchdog.running.Load()),
			CompiledMethods: int(compiled.Methods), Compiling: compiled.Time,
			Threads: e.vm.Threads(),
		}
	})
	return stats
}

// maxProfileDepth bounds the frames of a sample, of which the innermost are kept.
const maxProfileDepth = 128

// profiles has those that are being taken.
type profiles struct {
	mu     sync.Mutex
	active map[*profile]bool
}

// A profile has its samples by the text of their stacks.
type profile map[string]engine.Sample

// Profile implements engine.Engine.
func (e *Engine) Profile(ctx context.Context) ([]engine.Sample, error) {
	if err := e.vm.Err(); err != nil {
		return nil, err
	}
	p := profile{}
	e.profiles.change(func(active map[*profile]bool) { active[&p] = true })
	select {
	case <-ctx.Done():
	case <-e.vm.Done():
	}
	e.profiles.change(func(active map[*profile]bool) { delete(active, &p) })
	return slices.Collect(maps.Values(p)), nil
}

func (ps *profiles) change(f func(map[*profile]bool)) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.active == nil {
		ps.active = map[*profile]bool{}
	}
	f(ps.active)
}

func (ps *profiles) record(e *Engine, t *vm.Thread, taken vm.Sample) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if len(ps.active) == 0 {
		return
	}
	stack := t.CallStack()
	frames := e.frames(stack[:min(len(stack), maxProfileDepth)])
	key := fmt.Sprint(frames)
	for p := range ps.active {
		sample := (*p)[key]
		(*p)[key] = engine.Sample{Stack: frames, Count: sample.Count + 1, Time: sample.Time + taken.CPU}
	}
}
