package threading

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/vm"
)

// A crowd knows when a runtime has more threads to run than the machine has processors.
// Some then wait in Go's queue, of which the kernel knows nothing.
type crowd struct {
	queued     atomic.Int32 // threads that have been signalled or have yielded, and do not run yet
	waiting    int          // threads that are blocked; guarded by the scheduler's lock
	processors int
	makeRoom   func()
}

func (c *crowd) init(g *vm.Guest) {
	c.processors = capacity.Processors()
	c.makeRoom = sync.OnceFunc(func() {
		if posix.OwnsProcess(g) {
			capacity.Oversubscribe()
		}
	})
}

// join counts a thread that has been signalled, in a runtime of so many.
func (c *crowd) join(threads int) {
	c.queued.Add(1)
	if threads-c.waiting > c.processors {
		c.makeRoom()
	}
}

// yield offers the processor to another thread. Going through Go's
// queue wakes an idle thread of Go's, so it is done only if one may wait there.
func yield(c *vm.Call) {
	queued := &current(c).crowd.queued
	c.Blocking(func() {
		if queued.Load() == 0 {
			posix.Yield()
			return
		}
		queued.Add(1)
		runtime.Gosched()
		queued.Add(-1)
	})
}
