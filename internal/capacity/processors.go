package capacity

import (
	"runtime"
	"sync/atomic"
)

// spare counts the processors of Go's scheduler that stand for none of the machine's.
var spare atomic.Int32

// Processors returns how many threads can run at once.
func Processors() int { return max(runtime.GOMAXPROCS(0)-int(spare.Load()), 1) }

// Oversubscribe gives Go's scheduler more processors than the machine has, once. It is for a process that
// only runs a guest. A thread holds one while it is in guest code, so with none to spare a thread that
// wakes must wait for another to block, where the kernel would have let it run at once.
func Oversubscribe() {
	extra := max(Processors()/2, 2)
	if spare.CompareAndSwap(0, int32(extra)) {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + extra)
	}
}
