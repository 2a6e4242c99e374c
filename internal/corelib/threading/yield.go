package threading

import (
	"runtime"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/vm"
)

// yield offers the processor to another thread. The kernel knows nothing of one that waits in Go's
// queue. But going through that queue wakes an idle thread of Go's, so it is done only if one may.
func yield(c *vm.Call) {
	queued := &current(c).queued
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
