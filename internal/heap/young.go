package heap

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	// maxPinnedAge is how many collections a region that pins crowd stays young for.
	// Most pins are brief, and then the next collection frees the region.
	maxPinnedAge = 2
	// Copying or scanning this many bytes takes about as long as tracing one object.
	bytesPerWork = 256
	// rootsPerJob also serves for slots, and for runs of cards.
	rootsPerJob = 256
)

// A scavenge is a young collection.
type scavenge struct {
	*Heap
	crew       crew[copier]
	shared     bool // helpers have been at work
	recruited  bool // in this shift
	workBefore int  // the leader's, when the shift began
	spaceLock  sync.Mutex
	// survivorRoom is how many more regions may stay young. Beyond that so much
	// is surviving that it had better be promoted than copied twice.
	survivorRoom atomic.Int32

	pinned   []pinnedObject
	dirty    []cursor
	promoted []cursor // the runs of objects that are new among the old
}

// A pinnedObject is forwarded to itself for the length of the collection.
type pinnedObject struct {
	object abi.Object
	table  *abi.MethodTable
}

// collectYoung also empties some old regions, if it is given any. It returns the runs of objects that it has made or left old.
func (h *Heap) collectYoung(roots Roots, leaving []*candidate) (promoted []cursor, work int) {
	s := &h.scavenge
	if s.Heap == nil {
		s.Heap, s.crew.workers = h, []*copier{{scavenge: s}}
	}
	s.shared, s.pinned, s.promoted = false, s.pinned[:0], nil
	s.survivorRoom.Store(int32(max(h.edenBudget/4/regionBytes, 1)))
	from := s.condemn(leaving)
	h.gatherRoots(roots, youngRoots)

	s.pin(h.visitor.pins)
	s.dirty = slices.DeleteFunc(h.youngCards.take(s.dirty[:0], h.start, h.usedEnd()), func(run cursor) bool { return isCondemned(run.next) })
	addChunks(&s.crew, s.dirty, rootsPerJob, (*copier).scanCards)
	for _, c := range leaving {
		addChunks(&s.crew, c.takeIncoming(), rootsPerJob, (*copier).trace)
	}
	h.traceRoots(s)
	h.updateRoots(s)

	work = s.account()
	s.sweep(from)
	h.visitor.watchStatics()
	return s.promoted, work + h.visitor.seenBeforeHandles
}

func (s *scavenge) condemn(leaving []*candidate) (from []native.Addr) {
	from, s.young = s.young, make([]native.Addr, 0, len(s.young))
	for _, base := range from {
		*traitsOf(base) = condemned
		if s.regionOf(base).space == EdenSpace {
			*traitsOf(base) = condemned | fresh
		}
	}
	s.bytesIn[EdenSpace], s.bytesIn[SurvivorSpace] = 0, 0
	for _, c := range leaving {
		from, *traitsOf(c.base) = append(from, c.base), condemned
		s.bytesIn[OldSpace] -= s.regionOf(c.base).live
		s.grown -= s.regionOf(c.base).live
	}
	return from
}

func (s *scavenge) pin(objects []abi.Object) {
	for _, o := range objects {
		if s.isDead(o) {
			s.pinned = append(s.pinned, pinnedObject{o, abi.TableOf(o)})
			o.Store(o | forwarded)
		}
	}
	addChunks(&s.crew, s.pinned, rootsPerJob, func(c *copier, pinned []pinnedObject) {
		for _, p := range pinned {
			c.drain(pushSlots(c.stack, condemned, p.object, p.table, everywhere))
		}
	})
}

func (s *scavenge) isDead(o abi.Object) bool { return isCondemned(o) && o.Load()&forwarded == 0 }

func (s *scavenge) destination(o abi.Object) abi.Object { return o.Load() - forwarded }

func (s *scavenge) keep(objects ...abi.Object) {
	addChunks(&s.crew, objects, rootsPerJob, (*copier).keep)
	s.recruited, s.workBefore = false, s.crew.workers[0].work()
	s.crew.run()
}

func (s *scavenge) recruit() {
	if s.recruited = true; usableWorkers() > 1 {
		s.shared = true
		s.crew.recruit(usableWorkers(), func() *copier { return &copier{scavenge: s} })
	}
}

// workToShare returns how many objects a worker traces alone.
func (h *Heap) workToShare() int {
	if h.config.Restless {
		return 1
	}
	return 16 << 10
}

// account adds the copies to their regions, and returns the work that they took.
func (s *scavenge) account() (work int) {
	for _, c := range s.crew.workers {
		c.endRun(0)
		c.endRun(1)
	}
	if s.shared {
		inParallel(s.crew.workers, (*copier).recordCopies)
	}
	for _, c := range s.crew.workers {
		bytes := 0
		for _, run := range c.filled {
			r := s.regionOf(run.next)
			r.top = max(r.top, run.limit)
			s.bytesIn[r.space] += run.bytes()
			bytes += run.bytes()
			if r.space == OldSpace {
				s.notePromoted(r, run)
			}
		}
		work += c.work() + bytes/bytesPerWork
		s.oldGaps.absorb(&c.gaps)
		c.filled, c.objects, c.scanned = c.filled[:0], 0, 0
	}
	return work
}

func (s *scavenge) notePromoted(r *region, run cursor) {
	r.live += run.bytes()
	s.grown += run.bytes()
	if s.cycle.phase != resting {
		s.promoted = append(s.promoted, run)
	}
}

// sweep frees the condemned regions. One with pins is left with only those objects.
func (s *scavenge) sweep(from []native.Addr) {
	kept := from[:0]
	for _, base := range from {
		if !s.regionOf(base).pinned {
			s.releaseRegion(base)
			continue
		}
		s.forgetObjects(base)
		kept = append(kept, base)
	}
	for _, p := range s.pinned {
		p.object.Store(native.AddrOf(p.table))
		s.starts.set(p.object)
	}
	for _, base := range kept {
		s.reuseAroundPins(base)
	}
}

// reuseAroundPins gives the rest of a region back to eden, which goes on until pins
// crowd it. Then it becomes old, so that young collections need not see them all.
func (s *scavenge) reuseAroundPins(base native.Addr) {
	var gaps []cursor
	pinned, usable, free := 0, 0, wholeRegion(base)
	addGap := func(gap cursor) {
		if gaps = append(gaps, gap); gap.fits(minEdenGapBytes) {
			usable += gap.bytes()
		}
	}
	for o := range s.starts.all(base, free.limit) {
		addGap(cursor{free.next, o})
		free.next = o.Add(abi.SizeOf(o))
		pinned += abi.SizeOf(o)
	}
	addGap(free)

	r := s.regionOf(base)
	r.pinned, r.stale, r.recorded, r.age = false, true, true, min(r.age+1, maxPinnedAge+1)
	space, list, least := EdenSpace, &s.eden.gaps, minEdenGapBytes
	if r.space == OldSpace || r.age > maxPinnedAge && usable < regionBytes/2 {
		space, list, least = OldSpace, &s.oldGaps, minOldGapBytes
	}
	s.setSpace(base, space)
	s.bytesIn[space] += pinned
	for _, gap := range gaps {
		if list.add(gap, least); s.poisons() {
			poisonGap(cursor{gap.next, min(gap.limit, r.top)})
		}
	}
	if space == EdenSpace {
		s.young = append(s.young, base)
		return
	}
	// Nothing may ever be promoted into the gaps, so they too count as growth.
	s.grown += regionBytes - pinned
	r.live, r.heldUntil = 0, s.epoch+pinnedEpochs
	for o := range s.starts.all(base, free.limit) {
		s.notePromoted(r, cursor{o, o.Add(abi.SizeOf(o))})
		if abi.TableOf(o).Flags&abi.FlagHasRefs != 0 {
			s.youngCards.markRange(o, o.Add(abi.SizeOf(o)))
		}
	}
}
