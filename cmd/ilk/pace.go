package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/native"
)

// Go's own heap, which holds metadata and the compilers' storage, may grow
// between collections by as much as is live, and by at least leastHeadroom.
// Much of what loading and compiling allocate stays alive, so start-up gains
// nothing by collecting, but a large heap that tripled would be mostly garbage.
// A server gets only leastHeadroom while up to cheapLive is live, which costs it about 0.1 s in all.
const (
	leastHeadroom = 8 << 20
	cheapLive     = 28 << 20
	smallGoal     = 8 << 20
	largeGoal     = 32 << 20
)

// A start has proved to be a large one by the methods that it has called. It gets huge pages and half of largeGoal first, and then all.
const (
	hugePageMethods  = 1200
	largeGoalMethods = 4000
)

// The heap is quiet once it has taken less than quietBytes in a period, which is longer than compilers stay idle.
const (
	quietPeriod = 3 * time.Second
	quietBytes  = 512 << 10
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
	const goalAt100 = 4 << 20 // Go's least goal, which it scales by the percentage
	live := metric("/gc/heap/live:bytes") + 1
	percent := 100 * headroom(live, pacing.leastGoal, capacity.IsServing()) / live
	debug.SetGCPercent(min(percent, 100*pacing.leastGoal/goalAt100))
}

func headroom(live, leastGoal int, serving bool) int {
	room := live
	if serving {
		room = min(room, leastHeadroom+2*(live-cheapLive))
	}
	return max(room, leastHeadroom, leastGoal-live)
}

func metric(name string) int {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// shrinkWhenQuiet gives back the headroom and the compilers' storage each time that a burst
// of loading and compiling is over. Go would keep both for minutes, since it has no cause to collect.
func shrinkWhenQuiet() {
	const allocatedBytes = "/gc/heap/allocs:bytes"
	heap := quietHeap{shrunk: metric(allocatedBytes)}
	for range time.Tick(quietPeriod) {
		if heap.shouldShrink(metric(allocatedBytes)) {
			debug.FreeOSMemory()
		}
	}
}

// A quietHeap has how much had ever been allocated at the last look, and when the heap last shrank.
type quietHeap struct{ seen, shrunk int }

func (h *quietHeap) shouldShrink(allocated int) bool {
	due := allocated-h.seen < quietBytes && allocated-h.shrunk > largeGoal/2
	h.seen = allocated
	if due {
		h.shrunk = allocated
	}
	return due
}

func paceStart(methods int) {
	switch methods {
	case hugePageMethods:
		go pace(func() {
			pacing.leastGoal = max(pacing.leastGoal, largeGoal/2)
			growIntoHugePages()
			go shrinkWhenQuiet()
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
