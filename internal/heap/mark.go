package heap

import (
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	// slotsInFlight is how many objects are loaded at once, so that their cache misses overlap.
	slotsInFlight = 16
	// A marker looks at the clock and its fellows after so many slots.
	slotsPerLook = 2048
	// pieceBytes is how much of a large object is scanned at a time.
	pieceBytes = 32 << 10
)

// A trace sets the marks of what is reachable in the regions with some traits.
// A cycle's goes on while the program runs, and a blocking collection's does not.
type trace struct {
	*Heap
	crew crew[marker]
	// traits is Old or condemned, with InUnit if units are traced. Once a cycle has
	// marked it is Leaving, and slots are only remembered.
	traits uint8

	// These describe one shift.
	size         int
	shared       bool
	recruited    bool
	deadline     time.Time // or zero
	inBackground bool

	unitWords map[native.Addr]struct{} // that the markers have met
}

// A marker is one worker of a trace.
type marker struct {
	*trace
	stack       []native.Addr
	sinceLook   int
	looks       int // in this shift
	markedBytes int
	leaving     []native.Addr // slots to remember
	metUnits    []native.Addr
	recentUnits [64]native.Addr
	unfinished  []abi.Object // delegates that have no code yet
	far         [slotsInFlight]abi.Object
	touched     native.Addr
	_           [64]byte // keeps workers off each other's cache lines
}

func (h *Heap) newTrace(traits uint8) *trace {
	t := &trace{Heap: h, traits: traits, unitWords: map[native.Addr]struct{}{}}
	t.crew.workers = []*marker{{trace: t}}
	return t
}

func (t *trace) tracesUnits() bool { return t.traits&native.InUnit != 0 }

// run works with up to size markers until there is nothing to do, and then reports true, or until it is halted.
func (t *trace) run(size int) bool {
	t.size, t.shared, t.recruited, t.crew.workers[0].looks = size, false, false, 0
	done := t.crew.run()
	for _, m := range t.crew.workers {
		m.flushLeaving()
	}
	return done
}

// addObjects adds the work of marking objects, which must stay where they are.
func (t *trace) addObjects(objects []abi.Object) {
	addChunks(&t.crew, objects, rootsPerJob, func(m *marker, objects []abi.Object) {
		for _, o := range objects {
			m.reach(o)
		}
		m.sinceLook += len(objects)
		m.drain()
	})
}

// addSlots adds the work of marking whatever the slots hold by then.
func (t *trace) addSlots(slots []native.Addr) {
	addChunks(&t.crew, slots, slotsPerLook, func(m *marker, slots []native.Addr) {
		m.stack = append(m.stack, slots...)
		m.drain()
	})
}

// addRuns adds the work of tracing from the objects in some parts of regions.
// Those that are new get marks; of the others, only the marked ones matter.
func (t *trace) addRuns(runs []cursor, areNew bool) {
	addChunks(&t.crew, runs, rootsPerJob, func(m *marker, runs []cursor) {
		for i, run := range runs {
			if m.crew.halted.Load() {
				m.addRuns(runs[i:], areNew)
				break
			}
			m.scanRun(run, areNew)
			m.sinceLook += run.bytes() / bytesPerWork
			if len(m.stack) >= slotsInFlight || m.sinceLook >= slotsPerLook {
				m.drain()
			}
		}
		m.drain()
	})
}

func (m *marker) scanRun(run cursor, areNew bool) {
	if m.traits == native.Leaving {
		m.stack = m.pushRange(m.stack, m.traits, run)
		return
	}
	rescan := func(o abi.Object) {
		if o != 0 && m.marks.has(o) {
			m.stack = pushSlots(m.stack, m.traits, o, abi.TableOf(o), run)
			m.meetUnitsOf(o, abi.TableOf(o))
		}
	}
	if !areNew {
		rescan(m.straddler(run.next))
	}
	for o := range m.starts.all(run.next, run.limit) {
		if areNew {
			m.mark(o)
		} else {
			rescan(o)
		}
	}
}

// reach marks whatever a reference leads to, if that is part of the trace.
func (m *marker) reach(o abi.Object) {
	switch traits := *traitsOf(o) & m.traits; {
	case traits == native.InUnit:
		m.meetUnit(o)
	case traits&(native.Old|condemned) != 0 && m.Contains(o):
		m.mark(o)
	}
}

// drain marks all that the stacked slots reach, or leaves them as a job if the crew is halted.
func (m *marker) drain() {
	for {
		if m.sinceLook >= slotsPerLook {
			m.look()
		}
		if len(m.stack) == 0 {
			return
		}
		far, touched := m.markNear(), m.touched
		for _, o := range far {
			touched += o.Load()
		}
		m.touched = touched
		for _, o := range far {
			m.mark(o)
		}
	}
}

// markNear marks depth first for as long as objects lie near the slots that lead to them,
// and so are likely in the cache. It returns those that it has found elsewhere.
func (m *marker) markNear() (far []abi.Object) {
	const nearBytes, plain = 1 << 20, abi.FlagHasComponentSize | abi.FlagCollectible | abi.FlagHoldsCode
	stack, far, count := m.stack, m.far[:0], m.sinceLook
	for ; len(stack) > 0 && len(far) < slotsInFlight && count < slotsPerLook; count++ {
		slot := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		o := slot.Load()
		traits := *traitsOf(o)
		if traits&native.Leaving != 0 {
			m.leaving = append(m.leaving, slot)
		}
		if traits &= m.traits; traits == native.InUnit {
			m.meetUnit(o)
		}
		if traits&(native.Old|condemned) == 0 || !m.Contains(o) || m.marks.has(o) {
			continue
		}
		if o-slot+nearBytes >= 2*nearBytes {
			far = append(far, o)
			continue
		}
		table, bit := abi.TableOf(o), wordInCard(o)
		words := uint(table.BaseSize) / wordBytes
		if table.Flags&plain != 0 || bit+words >= 64 {
			m.stack = stack
			m.mark(o)
			stack = m.stack
			continue
		}
		// Two markers may both get here, which costs only a second scan.
		m.marks.add(o, (1<<(words%64)-1)<<bit, m.shared)
		m.markedBytes += int(table.BaseSize)
		// This is pushWords, which the compiler will not inline.
		field := o + native.Addr(table.RefWords)*wordBytes
		for refs := table.RefBits << (-table.RefWords % 64); refs != 0; refs <<= 1 {
			if field -= wordBytes; int64(refs) < 0 && hasTrait(field.Load(), m.traits) {
				stack = append(stack, field)
			}
		}
	}
	m.stack, m.sinceLook = stack, count
	return far
}

func (m *marker) look() {
	m.sinceLook = 0
	m.flushLeaving()
	if m.looks++; !m.recruited && m.looks*slotsPerLook >= m.workToShare() {
		m.recruited, m.shared = true, m.size > 1
		m.crew.recruit(m.size, func() *marker { return &marker{trace: m.trace} })
	}
	if m.inBackground {
		runtime.Gosched()
	}
	if m.inBackground && m.background.isWanted() || !m.deadline.IsZero() && time.Now().After(m.deadline) {
		m.crew.halted.Store(true)
	}
	var given []native.Addr
	if m.crew.halted.Load() {
		m.stack, given = m.stack[:0], slices.Clone(m.stack)
	} else if m.crew.hungry.Load() {
		m.stack, given = spare(m.stack)
	}
	m.addSlots(given)
}

func (m *marker) flushLeaving() {
	if len(m.leaving) > 0 {
		m.evacuation.remember(m.leaving)
		m.leaving = m.leaving[:0]
	}
}

// mark pushes the slots of o unless it was marked before.
func (m *marker) mark(o abi.Object) {
	table := abi.TableOf(o)
	size := sizeWith(o, table)
	if !m.setMarks(o, size) {
		return
	}
	if table.Flags&(abi.FlagCollectible|abi.FlagHoldsCode) != 0 {
		m.meetUnitsOf(o, table)
	}
	switch {
	case table.Flags&abi.FlagHasRefs == 0:
	case hasSimpleRefs(table):
		m.stack = pushWords(m.stack, m.traits, o, table.RefBits, table.RefWords)
	case size <= pieceBytes:
		m.stack = pushSlots(m.stack, m.traits, o, table, everywhere)
	default:
		m.addPieces(o, cursor{o, o.Add(size)})
	}
}

// setMarks reports whether o lacked them.
func (m *marker) setMarks(o abi.Object, size int) bool {
	card, first, words := m.marks.card(o), uint64(1)<<wordInCard(o), uint(size)/wordBytes
	if size >= fixedObjectBytes {
		words = 1
	}
	set := first<<words - first
	for {
		was := *card
		if was&first != 0 {
			return false
		}
		if !m.shared {
			*card = was | set
			break
		}
		if atomic.CompareAndSwapUint64(card, was, was|set) {
			break
		}
	}
	end := o.Add(int(words) * wordBytes)
	for next := o&^(cardBytes-1) + cardBytes; next < end; next += cardBytes {
		m.marks.add(next, clip(^uint64(0), next, o, end), m.shared)
	}
	m.markedBytes += size
	return true
}

// addPieces has a part of a large object scanned bit by bit, which keeps stacks small and lets markers share it.
func (t *trace) addPieces(o abi.Object, rest cursor) {
	t.crew.add(func(m *marker) {
		piece := cursor{rest.next, min(rest.next+pieceBytes, rest.limit)}
		if piece.limit < rest.limit {
			m.addPieces(o, cursor{piece.limit, rest.limit})
		}
		m.stack = pushSlots(m.stack, m.traits, o, abi.TableOf(o), piece)
		m.sinceLook += pieceBytes / bytesPerWork
		m.drain()
	})
}

func (m *marker) meetUnitsOf(o abi.Object, table *abi.MethodTable) {
	if !m.tracesUnits() || table.Flags&(abi.FlagCollectible|abi.FlagHoldsCode) == 0 {
		return
	}
	// A delegate's code is stored with no barrier, once.
	if table.Flags&(abi.FlagHoldsCode|abi.FlagHasComponentSize) == abi.FlagHoldsCode &&
		(o+abi.DelegateCode).Load() == 0 && !hasTrait(o, native.Young) {
		m.unfinished = append(m.unfinished, o)
	}
	unitWordsOf(o, table, m.meetUnit)
}

func (m *marker) meetUnit(at native.Addr) {
	if recent := &m.recentUnits[at/16%native.Addr(len(m.recentUnits))]; *recent != at && isInUnit(at) {
		*recent, m.metUnits = at, append(m.metUnits, at)
	}
}

// reportUnits passes on what the markers have met since it was last called.
func (t *trace) reportUnits(units Units) {
	for _, m := range t.crew.workers {
		for _, at := range m.metUnits {
			t.unitWords[at] = struct{}{}
			units.Reach(at)
		}
		m.metUnits = m.metUnits[:0]
	}
}

// isDead is for the end of marking, with the world stopped.
func (t *trace) isDead(o abi.Object) bool {
	if t.visitor.inUnit(o) {
		return !t.visitor.units.Reached(o)
	}
	return t.isUnmarked(o)
}

func (t *trace) isUnmarked(o abi.Object) bool {
	return t.Contains(o) && hasTrait(o, t.traits) && !t.marks.has(o)
}

// keep also does any other work that is waiting, for as long as the deadline allows.
func (t *trace) keep(objects ...abi.Object) {
	t.addObjects(objects)
	if t.run(usableWorkers()); t.visitor.units != nil {
		t.reportUnits(t.visitor.units)
	}
}

func (t *trace) markedBytes() (total int) {
	for _, m := range t.crew.workers {
		total += m.markedBytes
	}
	return total
}
