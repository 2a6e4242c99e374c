package vm

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
)

// Guest code runs on the goroutine that has claimed a SharedThread, which is the cheapest way.
// But a goroutine cannot return while a service is waiting above it. So before the first service
// that may take long, a poll among them, the outermost activation moves to another goroutine. Its whole
// state is then on the guest's stack. The claimant only waits for it, and may give that up.

// An Escort speaks for the goroutine that has claimed a SharedThread.
type Escort interface {
	// MayLeave reports whether it could ever give up. If not, the guest stays on its goroutine.
	MayLeave() bool
	// Await waits for a value from finished, or returns false to give up.
	Await(finished <-chan struct{}) bool
	// Inherit is called once the guest code that was given up is over. It has the claim.
	Inherit()
}

// abandoned is the panic that unwinds a claimant which has given up. Nothing on its way may touch the thread.
type abandoned struct{}

// A mover is the goroutine to which a thread's activations move. It is kept, so that moving allocates nothing.
type mover struct {
	jobs     chan job
	finished chan struct{}
	settled  atomic.Bool // by the mover or the claimant, whichever is done first
	exited   bool        // a service has ended the goroutine
	survived bool
}

type job struct {
	escort Escort
	step   func(*Thread, *activation)
}

// Brief says that the function that c calls seldom waits, so that later calls need not move the thread.
func (c *Call) Brief() {
	if m := c.bound.all()[c.registers.Request().Payload()]; !m.brief.Load() {
		m.brief.Store(true)
	}
}

// mayMove reports whether the innermost activation is one that can move, and has a reason to.
func (t *Thread) mayMove() bool {
	return t.escort != nil && len(t.activations) == 1 && t.makingExceptions == 0 && t.escort.MayLeave()
}

func (t *Thread) mayTakeLong(request abi.Request) bool {
	switch request.Service() {
	case abi.ServiceNew, abi.ServiceNewArray:
		return false
	case abi.ServiceBinding:
		return !t.bound.all()[request.Payload()].brief.Load()
	}
	return true
}

// StayPut keeps guest code on this goroutine until undo is called, for Go code that must not be unwound.
func (t *Thread) StayPut() (undo func()) {
	escort := t.escort
	t.escort = nil
	return func() { t.escort = escort }
}

// move has the mover take a step with the outermost activation, and waits for as long as the escort will.
func (t *Thread) move(step func(*Thread, *activation)) {
	if t.mover == nil {
		t.mover = &mover{jobs: make(chan job, 1), finished: make(chan struct{}, 1)}
		go t.mover.work(t)
	}
	m, escort := t.mover, t.escort
	t.escort = nil
	m.settled.Store(false)
	m.jobs <- job{escort, step}
	if !escort.Await(m.finished) {
		if !m.settled.Swap(true) {
			panic(abandoned{})
		}
		<-m.finished
	}
	t.escort = escort
	if m.exited {
		runtime.Goexit()
	} else if !m.survived {
		panic(terminated{})
	}
}

func (m *mover) work(t *Thread) {
	debug.SetPanicOnFault(true)
	for job := range m.jobs {
		m.do(t, job)
	}
}

func (m *mover) do(t *Thread, job job) {
	defer func() {
		t.untie()
		if !m.settled.Swap(true) {
			m.finished <- struct{}{}
			return
		}
		t.activations, t.kept = t.activations[:0], t.kept[:0]
		job.escort.Inherit()
	}()
	m.exited = true
	m.survived = t.survives(job.step)
	m.exited = false
}

func (t *Thread) survives(step func(*Thread, *activation)) bool {
	defer func() { t.endOn(recover()) }()
	step(t, t.top())
	return true
}

func (m *mover) dismiss() {
	if m != nil {
		close(m.jobs)
	}
}
