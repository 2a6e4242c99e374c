package link

import (
	"slices"

	"github.com/ilk/ilk/internal/native"
)

// trace is what a full collection knows of the units so far.
type trace struct {
	traces             int
	tracing, concluded bool
	waiting            []*Unit // reached, with roots that nobody has seen yet
}

// Collect runs a collection, with the world stopped. Only within collect may
// the methods in this file be called, and no others. Units that a complete trace has not reached then die.
func (s *Set) Collect(collect func()) {
	var died []*Unit
	s.locked(func() {
		collect()
		if s.concluded {
			died = s.endTrace()
		}
		s.trace = trace{traces: s.traces}
	})
	for _, u := range died {
		for _, f := range u.onDeath {
			f()
		}
	}
}

func (s *Set) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// LastingRoots returns the roots of the permanent unit, by region.
func (s *Set) LastingRoots() [][]native.Addr { return s.lastingRoots.byRegion }

// Roots returns the slots that hold the references of a collectible unit.
func (u *Unit) Roots() []native.Addr { return u.roots }

// LiveRoots returns the roots of all collectible units, by region, for a collection that does not trace them.
func (s *Set) LiveRoots() [][]native.Addr { return s.liveRoots.byRegion }

// AnyCollectible reports whether a trace could find anything dead.
func (s *Set) AnyCollectible() bool { return len(s.live) > 0 }

// BeginTrace takes every unit for unreachable, apart from those that are pinned or kept for good.
func (s *Set) BeginTrace() {
	s.traces++
	s.tracing = true
	s.reachKept(s.Permanent)
	for _, u := range s.live {
		if u.pins > 0 {
			s.reach(u)
		}
	}
}

// Conclude says that the trace is complete.
func (s *Set) Conclude() { s.concluded = true }

// Reach notes a reference to an address, which may be anything.
func (s *Set) Reach(at native.Addr) {
	if u := s.ownerOf(at); u != nil {
		s.reach(u)
	}
}

// ReachUnit is Reach for any address of u's. It does nothing unless a trace has begun.
func (s *Set) ReachUnit(u *Unit) {
	if s.tracing && u.Collectible() {
		s.reach(u)
	}
}

// Reached reports whether what is at an address is sure to outlast the collection.
func (s *Set) Reached(at native.Addr) bool {
	u := s.ownerOf(at)
	return u == nil || u.reachedIn == s.traces || u.Dead()
}

// NextReached returns a reached unit whose roots are yet to be traced, or nil.
func (s *Set) NextReached() *Unit {
	last := len(s.waiting) - 1
	if last < 0 {
		return nil
	}
	u := s.waiting[last]
	s.waiting = slices.Delete(s.waiting, last, last+1)
	s.reachKept(u)
	return u
}

func (s *Set) ownerOf(at native.Addr) *Unit {
	if u := s.dataPool.ownerOf(at); u != nil {
		return u
	}
	return s.codePool.ownerOf(at)
}

// reach passes over a dead unit, whose roots are stale.
func (s *Set) reach(u *Unit) {
	if u.reachedIn != s.traces && !u.Dead() {
		u.reachedIn, s.waiting = s.traces, append(s.waiting, u)
	}
}

func (s *Set) reachKept(u *Unit) {
	for kept := range u.keeps {
		s.reach(kept)
	}
}

func (s *Set) endTrace() (died []*Unit) {
	s.growth.Store(0)
	s.live = slices.DeleteFunc(s.live, func(u *Unit) bool {
		if u.reachedIn != s.traces {
			u.state.Store(dead)
			died = append(died, u)
		}
		return u.Dead()
	})
	if died != nil {
		s.dead, s.liveRoots = append(s.dead, died), rootIndex{}
		for _, u := range s.live {
			s.liveRoots.add(u.roots...)
		}
	}
	return died
}
