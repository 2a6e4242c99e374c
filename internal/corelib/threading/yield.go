package threading

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// yield offers the processor to another thread. The kernel knows nothing of one that waits in Go's queues, nor Go of one that waits in the kernel's.
func yield(c *vm.Call) {
	queued := current(c).queued
	c.Blocking(func() {
		if queued.Load() == 0 {
			posix.Yield()
			return
		}
		queued.Add(1)
		native.YieldProcessor()
		queued.Add(-1)
	})
}

type queueLength struct {
	once  sync.Once
	count *atomic.Int32
}

// queuedThreads returns the count, which compiled code can read, of threads that have been signalled or have yielded, and do not run yet.
func queuedThreads(g *vm.Guest) *atomic.Int32 {
	q := vm.State[queueLength](g)
	q.once.Do(func() { q.count = vm.NewData[atomic.Int32](g) })
	return q.count
}
