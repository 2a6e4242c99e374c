package heap

import (
	"slices"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// A phase is how far a cycle has come.
type phase uint8

const (
	resting phase = iota
	// marking starts and ends in pauses. The barrier records the slots that get unmarked
	// objects, and whatever becomes old meanwhile is taken for live.
	marking
	// forgetting drops the dead from the table of starts, so that no scan of a card can meet them.
	forgetting
	// sweeping then frees their space.
	sweeping
	// evacuating has each young collection empty some of the candidates.
	evacuating
	trimming
)

func (p phase) allowsAnother() bool { return p == resting || p >= evacuating }

// leastFinishTime is how long a pause may always try to finish marking for.
const leastFinishTime = 2 * time.Millisecond

// A cycle is a collection of old objects that goes on while the program runs.
// Its phase changes under both of the heap's locks, and so either is enough to read it.
type cycle struct {
	phase   phase
	marking *trace
	survey  survey
	sweep   sweepPlace
	born    []abi.Object  // fixed objects that are new since the last pause
	swept   chan struct{} // closed once its memory is free

	caughtUp     bool // the background has done all that it can before the next pause
	swamped      bool // the changes last taken filled whole regions
	failures     int  // to finish marking
	grownAtStart int
	tracedUnits  bool
	work         time.Duration
	oldAtEnd     int // of marking
	report       Report
}

func (c *cycle) end() {
	if !c.phase.allowsAnother() {
		close(c.swept)
	}
	*c = cycle{}
}

// notePause follows a pause before which the cycle was in the given phase.
func (c *cycle) notePause(was phase, pause Report) {
	switch {
	case was != marking && c.phase == marking:
		c.report = pause
		c.report.Kind = Concurrent
	case was == marking && c.phase == forgetting:
		c.report.Pauses[1], c.report.PendingFinalizers = pause.Pauses[0], pause.PendingFinalizers
	}
}

// stepCycle makes a young collection, and does the part of a cycle that needs the world stopped.
func (h *Heap) stepCycle(roots Roots, start bool, report *Report) {
	c, began, grown := &h.cycle, time.Now(), h.grown
	if start && c.phase.allowsAnother() {
		h.abandonCycle()
	}
	if c.phase != resting {
		h.takeChanges()
	}
	var leaving []*candidate
	if c.phase == evacuating {
		leaving = h.stepEvacuation()
	}
	promoted, work := h.collectYoung(roots, leaving)
	report.PinnedObjects, report.PromotedBytes = len(h.visitor.pins), max(h.grown-grown, 0)+h.bytesIn[SurvivorSpace]
	h.resizeEden(work, h.grown-grown, time.Since(began))
	if c.phase == marking || len(h.evacuation.waiting) > 0 {
		c.marking.addRuns(promoted, true)
	}

	switch {
	case c.phase == resting && start:
		h.startMarking(roots)
	case c.phase == marking && c.caughtUp:
		h.tryToFinishMarking(roots, max(time.Since(began)/2, leastFinishTime)<<(c.failures/2))
	}
	c.caughtUp = false
	if c.phase != marking {
		h.want(h.evacuation.traits())
	}
}

// takeChanges gives the cycle what the program has changed. Block copies can make such work
// faster than markers do it, so after those the changes wait in their cards until marking has caught up.
func (h *Heap) takeChanges() {
	c := &h.cycle
	if c.phase == marking && c.swamped && !c.caughtUp {
		return
	}
	slots, handles := h.changedCards.take(nil, h.start, h.usedEnd()), h.changedCards.take(nil, h.handleSpace, h.handles.end)
	if c.phase != marking && len(h.evacuation.waiting) == 0 {
		return
	}
	c.swamped = wholeRegions(slots) >= leastToRefine
	c.marking.addRuns(slots, false)
	c.survey.runs = append(c.survey.runs, handles...)
	// All stores to these have gone through the barrier, so they need no scan.
	m := c.marking.crew.workers[0]
	for _, o := range c.born {
		if m.setMarks(o, abi.SizeOf(o)) {
			m.meetUnitsOf(o, abi.TableOf(o))
		}
	}
	c.born = c.born[:0]
}

func wholeRegions(runs []cursor) (count int) {
	for _, run := range runs {
		count += run.bytes() / regionBytes
	}
	return count
}

func (h *Heap) startMarking(roots Roots) {
	h.changedCards.take(nil, h.start, h.usedEnd())
	h.changedCards.take(nil, h.handleSpace, h.handles.end)
	h.chooseCandidates()
	h.cycle = cycle{phase: marking, marking: h.newTrace(native.Old), swept: make(chan struct{}), grownAtStart: h.grown}
	h.cycle.survey = survey{runs: []cursor{{h.handleSpace, h.handles.end}}, unsorted: h.finalizers.old}
	h.finalizers.old, h.oldIsDue = nil, false
	h.markRoots(roots, firstMarks)
	h.want(h.cycle.marking.traits | h.evacuation.traits())
}

// markRoots has the cycle mark what the roots, and the young objects, refer to.
func (h *Heap) markRoots(roots Roots, scope rootScope) {
	t, v := h.cycle.marking, h.visit(roots, scope)
	if v.units != nil {
		t.traits |= native.InUnit
		for at := range t.unitWords {
			v.units.Reach(at)
		}
	}
	// A young object's address may be in an old region by the time that a marker gets to it.
	objects := slices.DeleteFunc(slices.Concat(v.objectsFrom(0), v.pins, h.finalizers.ready), isYoung)
	m := t.crew.workers[0]
	for _, base := range h.young {
		for o := range h.starts.all(base, h.regionOf(base).top) {
			m.meetUnitsOf(o, abi.TableOf(o))
			// The slots will have moved by the time that a marker gets to them.
			for _, slot := range pushSlots(m.stack, t.traits, o, abi.TableOf(o), everywhere) {
				objects = append(objects, slot.Load())
			}
		}
	}
	t.addObjects(objects)
	for _, worker := range t.crew.workers {
		unfinished := worker.unfinished
		worker.unfinished = nil
		for _, o := range unfinished {
			m.meetUnitsOf(o, abi.TableOf(o))
		}
	}
}

// tryToFinishMarking leaves the rest to the background if it takes too long.
func (h *Heap) tryToFinishMarking(roots Roots, patience time.Duration) {
	c := &h.cycle
	t, s := c.marking, &c.survey
	h.markRoots(roots, laterMarks)
	t.deadline = time.Now().Add(patience)
	defer t.resume()
	h.surveyAll()
	t.keep()
	h.involve(slices.Values(s.handles))
	for revived := true; revived; {
		if h.keepImplied(t); t.crew.halted.Load() {
			c.failures++
			return
		}
		h.handles.clearDead(t, Weak)
		s.doubtful, revived = h.queueDead(t, s.doubtful)
	}
	h.handles.clearDead(t, WeakTrackResurrection, Dependent)
	if h.config.Verify || h.config.Restless {
		h.judge()
	}
	if units := h.visitor.units; units != nil {
		units.Conclude()
		c.tracedUnits = true
	}
	for _, o := range s.doubtful {
		h.fileOld(o)
	}
	h.epoch++
	h.oldGaps, h.fixed = gapList{}, [2]fixedSpace{}
	c.phase, c.survey, c.oldAtEnd, t.traits = forgetting, survey{}, h.oldBytes(), native.Leaving
	c.report.PromotedBytes = t.markedBytes()
	h.resizeOld(t.markedBytes(), h.oldBytes(), h.grown-c.grownAtStart)
}

// resume undoes a halt.
func (t *trace) resume() {
	t.deadline, t.inBackground = time.Time{}, false
	t.crew.halted.Store(false)
}

// abandonCycle ends any cycle at once, and frees nothing more. It must not be forgetting.
func (h *Heap) abandonCycle() {
	c := &h.cycle
	if !c.phase.allowsAnother() {
		clear(h.marks.cards(h.start, h.usedEnd()))
	}
	h.finalizers.old = append(append(h.finalizers.old, c.survey.doubtful...), c.survey.unsorted...)
	h.dropCandidates()
	c.end()
	h.want(0)
}

// IsCollecting reports whether a cycle has yet to free what it can, so that asking for another would add nothing.
func (h *Heap) IsCollecting() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.cycle.phase.allowsAnother()
}

// KnowsDeadObjects reports whether the collector may yet read the method tables of objects that it has found dead.
func (h *Heap) KnowsDeadObjects() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.cycle.phase == forgetting
}
