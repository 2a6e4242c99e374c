package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go's own heap, which holds metadata and the compilers' storage, may grow
// between collections by as much as is live, and by at least leastHeadroom.
// Much of what loading and compiling allocate stays alive, so start-up gains
// nothing by collecting, but a large heap that tripled would be mostly garbage.
const (
	leastPercent  = 100
	leastHeadroom = 8 << 20
	mostPercent   = 200 // puts the first collection at 8 MiB
)

func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		pace(mostPercent)
	}
}

// pace sets Go's collector, and does so again after its next cycle.
func pace(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*int), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		pace(min(max(int(100*leastHeadroom/(live[0].Value.Uint64()+1)), leastPercent), mostPercent))
	}, struct{}{})
}
