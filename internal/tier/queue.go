package tier

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/link"
)

// compilers bounds the background compilations of all runtimes together. Guest
// threads need a free processor to leave native code quickly.
var compilers = sync.OnceValue(func() chan struct{} { return make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1)) })

// A Queue compiles in the background. Probes come first, since they are quick and the
// optimizer waits for their counts. Then comes the method that is running most while it waits.
type Queue struct {
	// WhileAlive runs f unless the runtime has ended, and else returns an error. Until f returns, the counters stay mapped.
	WhileAlive func(f func()) error

	probing sync.Mutex // held while probes are taken and compiled

	mu      sync.Mutex
	probes  []func()
	hot     []waiting
	workers int
}

type waiting struct {
	unit     *link.Unit
	heat     *Heat
	optimize func()
	since    time.Time
	work     int64 // as it stood then
}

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
func (q *Queue) Optimize(u *link.Unit, h *Heat, optimize func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.hot = append(q.hot, waiting{u, h, holding(u, optimize), time.Now(), h.work()})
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
		busy = busy && ended == nil
	}
}

// take returns the next job. If there is none, the worker that asked is dismissed.
func (q *Queue) take() (job func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	// One that dies just now has counters that are still mapped, and at worst it seems hot.
	q.hot = slices.DeleteFunc(q.hot, func(w waiting) bool { return w.unit.Dead() })
	switch {
	case len(q.probes) > 0:
		job = q.FinishProbes
	case len(q.hot) > 0:
		i := q.hottest()
		job = q.hot[i].optimize
		q.hot = slices.Delete(q.hot, i, i+1)
	default:
		q.workers--
	}
	return job
}

func (q *Queue) hottest() (best int) {
	now, bestRate := time.Now(), -1.0
	for i, w := range q.hot {
		if rate := float64(w.heat.work()-w.work) / float64(now.Sub(w.since)+time.Millisecond); rate > bestRate {
			best, bestRate = i, rate
		}
	}
	return best
}
