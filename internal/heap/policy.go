package heap

import (
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/native"
)

const (
	minEdenBytes = 4 << 20
	// Eden may grow to the size of the live data, within these bounds.
	smallEdenBytes = 12 << 20
	maxEdenBytes   = 32 << 20
	// pauseGoal is how long a young collection may take before eden shrinks.
	pauseGoal = 12 * time.Millisecond
	// Eden does not grow while young collections take less than one part in this many of the time.
	cheapShare = 50
	// slowCopy is the most that copying a small object takes. A pause that is longer was interrupted.
	slowCopy = 40 * time.Nanosecond
	// restlessEdenBytes gives each of a restless heap's cycles several pauses.
	restlessEdenBytes = 512 << 10

	// The old generation may always grow by this much between its collections: the
	// first figure while next to nothing is live, which makes them cheap.
	leastOldGrowth, usualOldGrowth = 5 << 20, 10 << 20
	// smallOldBytes takes no longer to compact than a young collection may take.
	smallOldBytes = 16 << 20

	// Under stress, a blocking collection follows this many young ones, and one more
	// for each stressBytesPerYoung of old objects, which bounds its share of the time.
	stressYoungRun      = 16
	stressBytesPerYoung = 1 << 10

	reserveRegions = 4 // see OpenReserve

	// leastBackoff is what a thread must owe a late cycle before it stops for that long.
	leastBackoff = time.Millisecond
	wholeShare   = 256
)

// policy decides when to collect, and how much.
type policy struct {
	edenBytes, edenBudget, edenCeiling int
	edenOpened                         time.Time
	promotedShare                      int // of eden, in the last young collection, out of wholeShare

	// grown is what has become old since marking last ended. The next should end by the time
	// that reaches allowance, and so starts at trigger.
	grown, allowance, trigger int
	plainBytes                int // in large objects that have no references

	oldIsDue, blockingIsDue bool
	reserveIsOpen           bool
	isLate                  atomic.Bool // the cycle is
	refinement              refinement
	youngRun                int // collections since the last blocking one
	postponedUntil          int // no collection is due before so many bytes have ever been allocated
}

func newPolicy(config Config) policy {
	ceiling := min(maxEdenBytes, config.MaxBytes/8)
	if config.Restless {
		ceiling = min(ceiling, restlessEdenBytes)
	}
	return policy{
		edenBudget: min(minEdenBytes, ceiling), edenCeiling: ceiling, edenOpened: time.Now(),
		allowance: leastOldGrowth, trigger: leastOldGrowth,
	}
}

// limit returns the most bytes that regions may take now. Its source learns what they do take.
func (h *Heap) limit() int {
	if h.config.Limit == nil {
		return h.config.MaxBytes
	}
	return min(h.config.MaxBytes, h.config.Limit(h.committedRegions*regionBytes))
}

// reportCommitted tells the limit's source that regions have gone back to the system, so that others may have the memory.
func (h *Heap) reportCommitted() { h.limit() }

// room returns how many more regions may be taken.
func (h *Heap) room() int {
	regions := h.limit() / regionBytes
	if h.config.KeepsReserve && !h.reserveIsOpen {
		regions -= min(reserveRegions, regions/16)
	}
	return regions - h.usedRegions
}

// OpenReserve follows an allocation that has failed for good. It lets the program have a little more, with
// which to handle that. The reserve is set aside again by a collection that finds room.
func (h *Heap) OpenReserve() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reserveIsOpen = true
}

func (h *Heap) hasRoomFor(regions int) bool { return regions <= h.room() }

// makeRoom is hasRoomFor, but gives back free regions that would be over the limit if others were taken.
func (h *Heap) makeRoom(regions int) bool {
	spare := h.room() - regions
	if spare >= 0 {
		h.trim(spare, h.committedRegions)
	}
	return spare >= 0
}

// canCopy reports whether a young collection is sure of space for the objects of so many regions.
func (h *Heap) canCopy(regions int) bool {
	return h.hasRoomFor(regions+1) && h.freeRegions() >= 2*(regions+maxWorkers)
}

func (h *Heap) isSmall() bool {
	return h.oldBytes()-h.plainBytes+h.plainBytes/64 <= smallOldBytes && !h.config.Restless
}

// choose returns the kind of collection to make, given the least that is asked for.
func (h *Heap) choose(least Kind) Kind {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.youngRun++
	due := least == Concurrent || h.cycle.phase.allowsAnother() && (h.oldIsDue || h.grown > h.trigger) ||
		h.cycle.phase == resting && (h.idle.looking || h.config.Restless)
	stressed := h.config.Stress && !h.config.Restless
	switch {
	case least == Blocking || h.blockingIsDue || !h.canCopy(len(h.young)): // compaction needs no free regions
	case stressed && h.youngRun > stressYoungRun+h.oldBytes()/stressBytesPerYoung:
	case !due:
		return Young
	case !stressed && !h.config.NotConcurrent && (!h.isSmall() || !h.cycle.phase.allowsAnother()):
		return Concurrent
	}
	return Blocking
}

// SetConcurrent changes Config.NotConcurrent.
func (h *Heap) SetConcurrent(on bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.config.NotConcurrent = !on
}

// resizeEden follows a young collection whose work came to copying so many small objects. A small
// eden stays in the cache, and is quickly collected; a large one gives objects time to die.
func (h *Heap) resizeEden(work, promoted int, took time.Duration) {
	if h.edenBytes < h.edenBudget/2 { // collected on request, which says little
		return
	}
	h.promotedShare = min(max(promoted, 0)*wholeShare/h.edenBytes, wholeShare)
	floor, ceiling := min(minEdenBytes, h.edenCeiling), min(max(h.objectBytes(), smallEdenBytes), h.edenCeiling, h.limit()/8)
	// While nearly everything survives, more time would let nothing die.
	inVain := h.promotedShare > wholeShare*3/4
	cheap := min(took, time.Duration(work)*slowCopy) < time.Since(h.edenOpened)/cheapShare
	switch {
	case !h.isSmall() && (took > pauseGoal || inVain && took > pauseGoal/2):
		h.edenBudget = h.edenBudget * 3 / 4
	case work > h.edenBudget>>10 && !cheap && (h.isSmall() || took < pauseGoal/2 && !inVain):
		h.edenBudget *= 2
	case work < h.edenBudget>>14:
		h.edenBudget -= h.edenBudget / 8
	}
	h.edenBudget = max(min(h.edenBudget, ceiling), min(floor, ceiling), regionBytes/2)
}

// resizeOld follows the marking of so many old bytes, out of all that there were, some of which had been added meanwhile.
func (h *Heap) resizeOld(marked, before, added int) {
	live := max(marked-added, 0)
	growth := live * 3 / 4
	if marked > before*7/8 {
		growth *= 2 // the program is building something, and collecting is no use yet
	}
	if tenths := h.config.Conserve; tenths > 0 {
		growth = min(growth, live*(10-tenths)/tenths)
	}
	growth = max(growth, min(leastOldGrowth+live/2, usualOldGrowth))
	h.allowance = max(min(growth, (h.limit()-marked-2*h.edenBudget)/2), regionBytes)
	h.trigger = max(h.allowance-added, h.allowance/2)
	h.reserveIsOpen = h.reserveIsOpen && !h.hasRoomFor(2*reserveRegions)
	h.grown, h.oldIsDue, h.blockingIsDue = 0, false, false
}

// charge makes a thread that adds old objects wait, the longer the later the cycle is.
func (h *Heap) charge(m *mutator, oldBytes int) {
	over := h.grown - h.allowance
	if over <= 0 || m == nil || h.cycle.phase.allowsAnother() {
		return
	}
	// Marking takes about a nanosecond for each live byte.
	const steepness = 8
	h.isLate.Store(true)
	m.owed += time.Duration(float64(oldBytes) * steepness * float64(over) / float64(h.allowance))
}

// Backoff returns what t, which is the calling thread, must wait for before it allocates
// again, so that the collector keeps up. That is usually nil. Collections may go on meanwhile.
func (h *Heap) Backoff(t *native.Thread) (wait func(done <-chan struct{})) {
	h.mu.Lock()
	defer h.mu.Unlock()
	m := h.mutators[t]
	if m == nil || m.owed < leastBackoff {
		return nil
	}
	owed, swept := m.owed, h.cycle.swept
	if m.owed = 0; swept == nil {
		owed = 0
	}
	return func(done <-chan struct{}) {
		select {
		case <-time.After(owed):
		case <-swept:
		case <-done:
		}
	}
}

// IsPostponed reports whether the program has asked for no collections just now.
func (h *Heap) IsPostponed() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.postponedUntil != 0
}

// Postpone lets so many bytes be allocated before the next collection is due, if
// there is room for them. It also returns the number of collections so far.
func (h *Heap) Postpone(bytes int) (collections int, fits bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// An object of a third of a region may leave nearly as much unused.
	fits = bytes <= h.config.MaxBytes && h.hasRoomFor(2*bytes/regionBytes+len(h.mutators))
	if h.postponedUntil = 0; fits && bytes > 0 {
		h.postponedUntil = h.allocated + bytes + len(h.mutators)*maxStepBytes
	}
	return h.totals.Collections, fits
}
