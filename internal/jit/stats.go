package jit

import (
	"maps"
	"sync"
	"time"
)

// Stats adds up what compilations cost. It is safe for concurrent use, and a
// nil *Stats counts nothing.
type Stats struct {
	mu     sync.Mutex
	totals Totals
}

// Totals is what a Stats has counted.
type Totals struct {
	Tiers map[string]TierTotals
	// Phases has the time of the optimizing tier's passes, importer and back end.
	Phases map[string]time.Duration
	// Deoptimizations counts the times that optimized code was given up, by reason.
	Deoptimizations map[string]int
	// StackMaps counts the optimized frames in which a stack map showed a collection something.
	StackMaps int
	// VectorLoops counts the loops that were vectorized.
	VectorLoops int
}

// TierTotals describes one tier's compilations.
type TierTotals struct {
	Methods, CodeBytes int
	Time               time.Duration
}

// NewStats returns an empty Stats.
func NewStats() *Stats {
	return &Stats{totals: Totals{Tiers: map[string]TierTotals{}, Phases: map[string]time.Duration{}, Deoptimizations: map[string]int{}}}
}

// Totals returns a copy of the counts so far.
func (s *Stats) Totals() Totals {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Totals{maps.Clone(s.totals.Tiers), maps.Clone(s.totals.Phases), maps.Clone(s.totals.Deoptimizations), s.totals.StackMaps, s.totals.VectorLoops}
}

// CountDeoptimization records that optimized code was given up.
func (s *Stats) CountDeoptimization(reason string) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.totals.Deoptimizations[reason]++
	}
}

// CountStackMap records that a collection has read an optimized frame.
func (s *Stats) CountStackMap() {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.totals.StackMaps++
	}
}

// Now returns the time, if anything is counted.
func (s *Stats) Now() (now time.Time) {
	if s != nil {
		now = time.Now()
	}
	return now
}

// CountLinked records that code was linked, and not compiled: from a cache, or from a template that this run has compiled.
func (s *Stats) CountLinked(fresh bool, codeBytes int, began time.Time) {
	tier := "baseline-cached"
	if fresh {
		tier = "baseline-shared"
	}
	if s != nil {
		s.countCompilation(tier, codeBytes, time.Since(began), nil)
	}
}

func (s *Stats) countVectorLoops(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.totals.VectorLoops += n
}

func (s *Stats) countCompilation(tier string, codeBytes int, took time.Duration, phases stopwatch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sum := s.totals.Tiers[tier]
	s.totals.Tiers[tier] = TierTotals{sum.Methods + 1, sum.CodeBytes + codeBytes, sum.Time + took}
	for phase, took := range phases {
		s.totals.Phases[phase] += took
	}
}

// A stopwatch has the time of each phase of one compilation. A nil one measures nothing.
type stopwatch map[string]time.Duration

func (w stopwatch) time(phase string, run func()) {
	if w != nil {
		defer func(start time.Time) { w[phase] += time.Since(start) }(time.Now())
	}
	run()
}
