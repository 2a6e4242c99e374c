package vm

import (
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
)

// Limits bound what a runtime may use. Zero leaves the default. A guest that passes one is ended.
type Limits struct {
	// Memory covers the heap, stacks as far as they have grown, native allocations, and what the loader and the compiler keep.
	Memory int
	// Stack is the most bytes of stack that a thread has.
	Stack int
	// Threads bounds the threads that run at once, apart from those of the host's calls.
	Threads int
}

// stackStep is how much stack is charged at a time.
const stackStep = 128 << 10

// Charge counts memory outside the heap, or gives it back if bytes is negative.
// If that passes the limit whatever the heap holds, it ends the runtime and returns false.
// If a collection could make room, the check is made as a binding returns.
func (g *Guest) Charge(bytes int) bool {
	charged := int(g.charged.Add(int64(bytes)))
	withinShare := g.budget.Charge(bytes)
	switch {
	case bytes < 0:
		return true
	case !withinShare:
		g.Terminate(fmt.Errorf("%w that guests share, which is half of the machine's memory", ErrMemoryLimit))
	case !g.isPastMemoryLimit():
		return true
	case charged <= g.config.Limits.Memory:
		g.overdrawn.Store(true)
		return true
	default:
		g.Terminate(g.memoryLimitError())
	}
	return false
}

// settleCharges follows a binding, and leaves the check to a later one if a collection would miss the result.
func (c *Call) settleCharges() {
	isTraced := func(l abi.Location) bool { return l.Kind.IsTraced() }
	if c.layout.Buffer == nil && !slices.ContainsFunc(c.layout.Results, isTraced) && c.overdrawn.Swap(false) {
		c.CheckMemory()
	}
}

// CheckMemory ends the runtime if it is past its limit even after a full collection,
// until which old garbage and unused code count as live.
func (t *Thread) CheckMemory() {
	if t.isPastMemoryLimit() {
		t.Collect(heap.Blocking)
		if t.isPastMemoryLimit() {
			t.Abort(t.memoryLimitError())
		}
	}
}

// HasMemoryLimit reports whether what is charged matters.
func (g *Guest) HasMemoryLimit() bool { return g.config.Limits.Memory != 0 }

// MemoryInUse returns the bytes that count against the limit.
func (g *Guest) MemoryInUse() int {
	return int(g.charged.Load()) + g.units.Bytes() + g.heap.Stats().LiveBytes
}

func (g *Guest) isPastMemoryLimit() bool {
	return g.HasMemoryLimit() && g.MemoryInUse() > g.config.Limits.Memory
}

func (g *Guest) memoryLimitError() error {
	return fmt.Errorf("%w of %d bytes", ErrMemoryLimit, g.config.Limits.Memory)
}

// growStack follows a poll that found the stack pointer at or below the mark.
func (t *Thread) growStack(to native.Addr) {
	if to <= t.stackLimit {
		t.stackOverflow()
	}
	mark := max(t.stackLimit, to-stackStep)
	grown := int(t.stackMark - mark)
	t.whenResumed(func() { t.stackMark, t.block.StackLimit = mark, mark })
	t.Charge(grown)
	t.CheckMemory()
}

// TimeOut ends the runtime because its time is up. If every thread is waiting
// for another, the reason says so.
func (rt *Runtime) TimeOut(reason error) {
	if rt.Deadlocked() {
		reason = fmt.Errorf("%w: %w", reason, ErrDeadlock)
	}
	rt.Terminate(reason)
}
