package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/ilk/ilk/internal/native"
)

// Go's own heap, which holds metadata and the compilers' storage, may grow
// between collections by as much as is live, and by at least leastHeadroom.
// Much of what loading and compiling allocate stays alive, so start-up gains
// nothing by collecting, but a large heap that tripled would be mostly garbage.
const (
	leastPercent  = 100
	leastHeadroom = 8 << 20
	smallGoal     = 8 << 20
	largeGoal     = 32 << 20
)

// A start has proved to be a large one by the methods that it has called. It gets huge pages and half of largeGoal first, and then all.
const (
	hugePageMethods  = 1200
	largeGoalMethods = 4000
)

// pacing is how Go's collector is set. A leastGoal of 0 leaves it to GOGC.
var pacing struct {
	sync.Mutex
	leastGoal int
}

func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		pacing.leastGoal = smallGoal
		paceEachCycle(struct{}{})
	}
}

func paceEachCycle(struct{}) {
	pace(func() {})
	runtime.AddCleanup(new(*int), paceEachCycle, struct{}{})
}

// pace sets Go's collector for its next cycle, after a change.
func pace(change func()) {
	pacing.Lock()
	defer pacing.Unlock()
	if pacing.leastGoal == 0 {
		return
	}
	change()
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int(sample[0].Value.Uint64()) + 1
	const goalAt100 = 4 << 20 // Go's least goal, which it scales by the percentage
	percent := 100 * max(leastHeadroom, pacing.leastGoal-live) / live
	debug.SetGCPercent(min(max(percent, leastPercent), 100*pacing.leastGoal/goalAt100))
}

func paceStart(methods int) {
	switch methods {
	case hugePageMethods:
		go pace(func() {
			pacing.leastGoal = max(pacing.leastGoal, largeGoal/2)
			growIntoHugePages()
		})
	case largeGoalMethods:
		go pace(func() { pacing.leastGoal = largeGoal })
	}
}

// growIntoHugePages saves the page faults of a growing heap, which are a tenth of a start. Go maps each
// part of its heap anew, which drops any advice. So this has it map a block, advises that, and frees it.
func growIntoHugePages() {
	if addresses, data := native.Room(); min(addresses, data) < 16*largeGoal {
		return
	}
	debug.SetGCPercent(-1)
	native.PreferHugePages(native.AddrOfBytes(make([]byte, largeGoal)), largeGoal)
	runtime.GC()
}
