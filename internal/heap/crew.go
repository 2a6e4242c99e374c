package heap

import (
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/native"
)

// maxWorkers bounds a crew. Beyond this, memory is the limit.
const maxWorkers = 8

func usableWorkers() int { return min(capacity.Processors(), maxWorkers) }

// A crew runs jobs, which may add more. Its leader starts alone, and recruits
// helpers once there has been enough work to pay for waking them. Each worker has a W.
type crew[W any] struct {
	workers []*W // the leader's comes first
	// halted tells jobs to put back what is left of them. hungry is set while a worker has nothing to do.
	halted, hungry atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	jobs    []func(*W)
	busy    int
	helpers int // in this shift
	shift   int // a helper that wakes up late finds that its own is over
	failure any // a helper's panic
}

func (c *crew[W]) add(job func(*W)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.jobs = append(c.jobs, job)
	if c.hungry.Load() {
		c.hungry.Store(false)
		c.changed.Broadcast()
	}
}

// addChunks adds a job for every so many items, such that the first are done first.
func addChunks[W, T any](c *crew[W], items []T, size int, job func(*W, []T)) {
	for end := len(items); end > 0; end -= size {
		chunk := items[max(end-size, 0):end]
		c.add(func(w *W) { job(w, chunk) })
	}
}

// spare splits a stack for a hungry worker. The slots at its bottom tend to lead to the most work.
func spare(stack []native.Addr) (kept, given []native.Addr) {
	given = slices.Clone(stack[:len(stack)/2])
	return stack[:copy(stack, stack[len(given):])], given
}

// run is a shift, led by the caller. It reports whether all jobs are done, as they are unless it was halted.
func (c *crew[W]) run() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed.L = &c.mu
	c.work(c.workers[0], c.shift)
	for c.busy > 0 {
		c.changed.Wait()
	}
	c.shift, c.helpers = c.shift+1, 0
	c.hungry.Store(false)
	c.changed.Broadcast()
	if c.failure != nil {
		panic(c.failure)
	}
	return len(c.jobs) == 0
}

// recruit, which only the leader's job may call, brings the shift up to size.
func (c *crew[W]) recruit(size int, newWorker func() *W) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; c.helpers+1 < size; c.helpers++ {
		if len(c.workers) == c.helpers+1 {
			c.workers = append(c.workers, newWorker())
		}
		w, shift := c.workers[c.helpers+1], c.shift
		go func() {
			debug.SetPanicOnFault(true)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.work(w, shift)
		}()
	}
}

// work needs the lock held.
func (c *crew[W]) work(w *W, shift int) {
	for c.shift == shift && !c.halted.Load() && len(c.jobs)+c.busy > 0 {
		last := len(c.jobs) - 1
		if last < 0 {
			c.hungry.Store(true)
			c.changed.Wait()
			continue
		}
		job := c.jobs[last]
		c.jobs[last], c.jobs = nil, c.jobs[:last]
		c.do(job, w)
	}
}

func (c *crew[W]) do(job func(*W), w *W) {
	c.busy++
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		if r := recover(); r != nil {
			c.failure = r
			c.halted.Store(true)
		}
		if c.busy--; c.busy == 0 {
			c.changed.Broadcast()
		}
	}()
	job(w)
}

// inParallel calls f for each item, on as many cores as there are.
func inParallel[T any](items []T, f func(T)) {
	type nothing struct{}
	c := &crew[nothing]{workers: []*nothing{nil}}
	addChunks(c, items, 1, func(_ *nothing, one []T) { f(one[0]) })
	c.add(func(*nothing) { c.recruit(min(usableWorkers(), len(items)), func() *nothing { return nil }) })
	c.run()
}
