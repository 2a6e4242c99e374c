package heap

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// surveyStep is how many handles or registered objects one job looks at.
const surveyStep = 1024

// A survey goes through the handles and the objects that are registered for finalization while
// the program runs. It leaves to the pause that ends marking only those that may be dead.
type survey struct {
	runs               []cursor // of handles that it has yet to see
	handles, again     []native.Addr
	doubtful, unsorted []abi.Object
	progress           bool // it has marked something, which may settle others' doubts
}

func (s *survey) isPending() bool { return len(s.runs)+len(s.again)+len(s.unsorted) > 0 }

// repeat starts another round with the doubtful, and reports whether that could change anything.
func (s *survey) repeat() bool {
	if !s.progress {
		return false
	}
	*s = survey{again: s.handles, unsorted: s.doubtful}
	return true
}

// step is a job, of which only one runs at a time.
func (s *survey) step(m *marker) {
	switch {
	case len(s.runs) > 0:
		run := &s.runs[len(s.runs)-1]
		for end := min(run.limit, run.next+surveyStep*handleBytes); run.next < end; run.next += handleBytes {
			s.seeHandle(m, run.next, true)
		}
		if run.next == run.limit {
			s.runs = s.runs[:len(s.runs)-1]
		}
	case len(s.again) > 0:
		n := min(len(s.again), surveyStep)
		for _, handle := range s.again[:n] {
			s.seeHandle(m, handle, false)
		}
		s.again = s.again[n:]
	default:
		n := min(len(s.unsorted), surveyStep)
		for _, o := range s.unsorted[:n] {
			if m.isUnmarked(o) {
				s.doubtful = append(s.doubtful, o)
			} else {
				m.fileOld(o)
			}
		}
		s.unsorted = s.unsorted[n:]
	}
	m.sinceLook += surveyStep / 4
	m.drain()
}

// seeHandle may find a handle in any state, since threads make and free them meanwhile.
// The barrier brings it here again if that matters.
func (s *survey) seeHandle(m *marker, handle native.Addr, isFirst bool) {
	kind, target, value := *m.kindOf(handle)-1, handle.Load(), (handle + DependentOffset).Load()
	if isFirst && hasTrait(target, native.Leaving) {
		m.leaving = append(m.leaving, handle)
	}
	if isFirst && hasTrait(value, native.Leaving) {
		m.leaving = append(m.leaving, handle+DependentOffset)
	}
	switch {
	case m.traits == native.Leaving || kind >= handleKindCount:
	case kind == Strong || kind == PinnedHandle:
		s.keep(m, target)
	case m.isUnmarked(target) || m.tracesUnits() && isInUnit(target) || target == 0 && value != 0:
		s.handles = append(s.handles, handle)
	default:
		s.keep(m, value)
	}
}

// keep marks at once, so that a chain of dependent handles takes few rounds.
func (s *survey) keep(m *marker, o abi.Object) {
	s.progress = s.progress || m.isUnmarked(o)
	m.reach(o)
	m.drain()
}

// surveyAll finishes the round, unless the trace is halted.
func (h *Heap) surveyAll() {
	t, s := h.cycle.marking, &h.cycle.survey
	for t.run(h.markers()) && !t.crew.halted.Load() && s.isPending() {
		t.crew.add(s.step)
	}
}
