package capacity

import (
	"cmp"
	"math"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// A Budget is the memory that one runtime may have. It is safe for concurrent use.
type Budget struct {
	machine *Machine
	shares  bool // with the process's other guests
	initial Limits

	heap, other atomic.Int64 // the bytes that it holds

	mu    sync.Mutex
	terms Terms
	left  reading
}

// Terms are what a budget comes to.
type Terms struct {
	Settings
	Total     int // the memory of the machine, or of the container
	HardLimit int // of the heap, or 0
}

// A reading is how large a heap the container had room for, and when.
type reading struct {
	limit, committed int
	at               time.Time
}

// ForProgram returns the budget of a runtime that has the process to itself.
func (m *Machine) ForProgram(settings Settings) *Budget {
	b := &Budget{machine: m, initial: settings.Limits}
	b.terms = b.termsFor(settings)
	return b
}

// ForGuest returns the budget of an embedded runtime. All such share half of the memory.
func (m *Machine) ForGuest() *Budget {
	b := &Budget{machine: m, shares: true}
	b.terms = b.termsFor(Settings{})
	return b
}

// IsShared reports whether the budget is ForGuest.
func (b *Budget) IsShared() bool { return b.shares }

func (b *Budget) share() int { return b.machine.container.Load().bytes / 2 }

func (b *Budget) termsFor(s Settings) Terms {
	const usualHighPercent = 90
	c := b.machine.container.Load()
	s.HighMemoryPercent, s.ConserveMemory = min(cmp.Or(s.HighMemoryPercent, usualHighPercent), 99), min(s.ConserveMemory, 9)
	t := Terms{Settings: s, Total: cmp.Or(s.TotalPhysicalMemory, c.bytes)}
	t.HardLimit = s.hardLimit(t.Total, c.folder != "" || s.TotalPhysicalMemory != 0)
	if most := max(b.share()/4*3, leastHeapBytes); b.shares { // one guest that runs away leaves some for the rest
		t.HardLimit = min(cmp.Or(t.HardLimit, most), most)
	}
	return t
}

// Terms returns the terms in force.
func (b *Budget) Terms() Terms {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.terms
}

// Refresh reads the container's limit again, and puts changes in place of the limits that the program started with.
// It keeps the old terms, and returns false, if the new ones come to less than the heap needs.
func (b *Budget) Refresh(changes Limits, needed int) bool {
	b.machine.findContainer()
	b.mu.Lock()
	defer b.mu.Unlock()
	settings := b.terms.Settings
	settings.Limits = b.initial.with(changes)
	terms := b.termsFor(settings)
	if terms.HardLimit != 0 && terms.HardLimit < needed {
		return false
	}
	b.terms, b.left = terms, reading{}
	return true
}

// Load returns how many bytes of Terms.Total are in use, by this process or any other.
func (b *Budget) Load() int {
	if t := b.Terms(); t.TotalPhysicalMemory != 0 { // no one else has any of it
		return min(b.held()+goHeapBytes(), t.Total)
	}
	return b.machine.load()
}

// HeapLimit notes how many bytes the heap has committed, and returns how many it may.
func (b *Budget) HeapLimit(committed int) int {
	b.count(committed - int(b.heap.Swap(int64(committed))))
	b.mu.Lock()
	defer b.mu.Unlock()
	hard := cmp.Or(b.terms.HardLimit, math.MaxInt)
	limit := b.leftInContainer(committed)
	if b.shares {
		limit = min(limit, committed+b.spare(hard))
	}
	return min(max(limit, leastHeapBytes), hard)
}

// leftInContainer is the limit at which the heap fails just before the kernel would kill for memory.
func (b *Budget) leftInContainer(committed int) int {
	const lasts, steps = 100 * time.Millisecond, 16
	c, last := b.machine.container.Load(), b.left
	if c.folder == "" || committed < leastHeapBytes/2 {
		return math.MaxInt
	}
	if committed-last.committed > max(last.limit-last.committed, 0)/steps || time.Since(last.at) > lasts {
		// Pages that are committed but untouched hide others' use, which is at least Go's heap. That may double before it is collected.
		live, margin := goHeapBytes(), c.bytes/32+4<<20
		others := max(b.machine.unreclaimable(c)-committed, live)
		b.left = reading{c.bytes - others - live - margin, committed, time.Now()}
	}
	return b.left.limit
}

func goHeapBytes() int {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return int(live[0].Value.Uint64())
}

// Charge counts memory outside the heap, or gives it back if bytes is negative. It
// returns false if a guest has thereby taken the whole of what the guests share.
func (b *Budget) Charge(bytes int) bool {
	b.other.Add(int64(bytes))
	b.count(bytes)
	return !b.shares || b.held() <= max(b.share(), 2*leastHeapBytes)
}

// Affords reports whether the runtime may take so many more bytes outside the heap.
func (b *Budget) Affords(bytes int) bool {
	return !b.shares || bytes <= max(b.spare(b.Terms().HardLimit), leastHeapBytes-int(b.other.Load()))
}

// Close gives back all that the runtime held.
func (b *Budget) Close() { b.count(-int(b.heap.Swap(0) + b.other.Swap(0))) }

func (b *Budget) held() int { return int(b.heap.Load() + b.other.Load()) }

// spare returns how much more a guest may take, given its own limit.
func (b *Budget) spare(limit int) int {
	return min(limit-b.held(), b.share()-int(b.machine.shared.Load()))
}

func (b *Budget) count(bytes int) {
	if b.shares {
		b.machine.shared.Add(int64(bytes))
	}
}
