package tier

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/link"
)

// compilers bounds the background compilations of all runtimes together. Guest
// threads need a free processor to leave native code quickly.
var compilers = sync.OnceValue(func() chan struct{} { return make(chan struct{}, max(1, capacity.Processors()-1)) })

// A Queue compiles in the background. Probes come first, since they are quick and the
// optimizer waits for their counts. Then comes the method that is running most while it waits.
type Queue struct {
	// WhileAlive runs f unless the runtime has ended, and else returns an error. Until f returns, the counters stay mapped.
	WhileAlive func(f func()) error

	probing sync.Mutex // held while probes are taken and compiled

	mu      sync.Mutex
	probes  []func()
	hot     []waiting
	ranked  int // how many of the first may be taken before all are ranked again
	workers int
	start   startMeter
}

type waiting struct {
	unit     *link.Unit
	heat     *Heat
	optimize func()
	since    time.Time
	work     int64 // as it stood then
	rate     float64
	limits   Thresholds
}

const (
	// methodsPerJob bounds how many methods are ranked for each that is taken, so that a long queue costs no more than a short one.
	methodsPerJob = 16
	// While backlog others wait, a method gets a draft unless it has urgentRate calls and turns in a nanosecond.
	backlog    = 2
	urgentRate = 30000 / float64(time.Millisecond)
	// window is about how far back a method's rate looks.
	window = 100 * time.Millisecond
)

// AddProbes queues the compilation of baseline code that fills in a profile.
func (q *Queue) AddProbes(u *link.Unit, compile func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.probes = append(q.probes, holding(u, compile))
	q.hire()
}

// FinishProbes does not return until every method that is due for probes has them.
func (q *Queue) FinishProbes() {
	q.probing.Lock()
	defer q.probing.Unlock()
	q.mu.Lock()
	due := q.probes
	q.probes = nil
	q.mu.Unlock()
	for _, compile := range due {
		compile()
	}
}

// Optimize queues a hot method.
func (q *Queue) Optimize(u *link.Unit, h *Heat, limits Thresholds, optimize func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.hot = append(q.hot, waiting{unit: u, heat: h, optimize: holding(u, optimize), since: time.Now(), work: h.work(), limits: limits})
	q.hire()
}

// holding makes a job keep its method's unit from being freed meanwhile, and do nothing if that is dead.
func holding(u *link.Unit, job func()) func() {
	return func() {
		if u.Hold() {
			defer u.Release()
			job()
		}
	}
}

func (q *Queue) hire() {
	if q.workers < cap(compilers()) {
		q.workers++
		go q.work()
	}
}

func (q *Queue) work() {
	for busy := true; busy; {
		compilers() <- struct{}{}
		ended := q.WhileAlive(func() {
			job := q.take()
			busy = job != nil
			if busy {
				job()
			}
		})
		<-compilers()
		busy = ended == nil && (busy || q.linger())
	}
}

// linger waits a little for more work, and dismisses the worker if none comes.
// A guest thread would otherwise pay for waking a processor at most jobs of a start.
func (q *Queue) linger() (busy bool) {
	time.Sleep(time.Millisecond)
	q.mu.Lock()
	defer q.mu.Unlock()
	busy = len(q.probes)+len(q.hot) > 0
	if !busy {
		q.workers--
	}
	return busy
}

// take returns the next job, or nil.
func (q *Queue) take() (job func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.probes) > 0 {
		return q.FinishProbes
	}
	if q.ranked == 0 {
		q.rank()
	}
	if len(q.hot) == 0 || q.hot[0].rate < q.start.leastRate(time.Now()) {
		q.ranked = 0
		return nil
	}
	first := q.hot[0]
	first.heat.hurried.Store(len(q.hot) > backlog && first.rate < urgentRate)
	q.hot[0] = waiting{}
	q.hot, q.ranked = q.hot[1:], q.ranked-1
	return first.optimize
}

// rank puts the hottest first. A method that has stopped running, as one does whose callers
// have inlined it, leaves the queue, and must become hot again.
func (q *Queue) rank() {
	now, kept := time.Now(), q.hot[:0]
	for _, w := range q.hot {
		// One that dies just now has counters that are still mapped, and at worst it seems hot.
		if w.unit.Dead() {
			continue
		}
		if w.measure(now) {
			kept = append(kept, w)
		} else {
			w.heat.CountAgain(w.limits)
		}
	}
	clear(q.hot[len(kept):])
	slices.SortFunc(kept, func(a, b waiting) int { return cmp.Compare(b.rate, a.rate) })
	q.hot, q.ranked = kept, (len(kept)+methodsPerJob-1)/methodsPerJob
}

// measure brings the rate up to date, and reports whether the method has run lately.
func (w *waiting) measure(now time.Time) bool {
	work, elapsed := w.heat.work(), now.Sub(w.since)
	w.rate = float64(max(work-w.work, 0)) / float64(elapsed+time.Millisecond)
	if w.heat.drafted.Load() {
		w.rate /= draftPatience
	}
	if elapsed < window {
		return true
	}
	// What it did long ago counts for ever less.
	w.work, w.since = work-(work-w.work)/2, now.Add(-elapsed/2)
	return w.rate > 0
}
