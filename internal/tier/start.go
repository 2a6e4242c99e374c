package tier

import (
	"sync/atomic"
	"time"
)

const (
	// A program is starting while it calls so many new methods in each period, but for no longer than longestStart.
	startMethods = 30
	startPeriod  = 10 * time.Millisecond
	longestStart = time.Second
	// startRate is the calls and turns in a nanosecond that make a method worth optimizing even then.
	startRate = 500 / float64(time.Millisecond)
)

// A startMeter tells whether a program is still starting. Most of what grows hot
// then is soon done with, and optimizing it would only slow the rest.
type startMeter struct {
	firstCalls atomic.Int64

	began, checked time.Time
	counted        int64 // the first calls, as they stood when last checked
	starting       bool
}

// CountFirstCall notes that a method is getting its first code, and returns how many have.
func (q *Queue) CountFirstCall() int { return int(q.start.firstCalls.Add(1)) }

// leastRate returns how hot a method must be to be optimized now.
func (s *startMeter) leastRate(now time.Time) float64 {
	if s.began.IsZero() {
		s.began, s.checked = now, now.Add(-startPeriod)
	}
	if periods := int64(now.Sub(s.checked) / startPeriod); periods > 0 {
		count := s.firstCalls.Load()
		s.starting = count-s.counted >= startMethods*periods && now.Sub(s.began) < longestStart
		s.counted, s.checked = count, now
	}
	if s.starting {
		return startRate
	}
	return 0
}
