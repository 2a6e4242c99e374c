package threading

import "github.com/ilk/ilk/internal/vm"

// finalizer is the state of the thread that runs finalizers, which starts when first needed.
type finalizer struct {
	thread          *thread
	requested, done int // passes over the queue
	changed         condition
}

func bindFinalizer(b *vm.Bindings) {
	b.UninlinedIL("::GCInterface_GetNextFinalizableObject", vm.EmitNextFinalizable)
	b.Import("GCInterface_WaitForPendingFinalizers", func(c *vm.Call) {
		t := current(c)
		f := &t.finalizer
		t.mu.Lock()
		defer t.mu.Unlock()
		if t == f.thread || f.done == f.requested && c.Heap.PendingFinalizers() == 0 {
			return
		}
		pass := t.requestPass(c.Guest)
		f.changed.await(c.Thread, forever, false, func() bool { return f.done >= pass })
	})
}

func (s *scheduler) watchFinalizable(g *vm.Guest) {
	for {
		select {
		case <-g.Finalizable():
			s.locked(func() { s.requestPass(g) })
		case <-g.Done():
			return
		}
	}
}

// requestPass needs the lock held. It returns the number of the pass.
func (s *scheduler) requestPass(g *vm.Guest) int {
	f := &s.finalizer
	if f.requested++; f.requested == 1 {
		go s.startBackground(g, s.runFinalizers)
	}
	f.changed.broadcast()
	return f.requested
}

func (s *scheduler) runFinalizers(host *vm.Thread) {
	f, run := &s.finalizer, host.CoreMethod("System.GC", "RunFinalizers", 0)
	for pass := 0; ; host.InvokeOutermost(run) {
		s.locked(func() {
			f.thread, f.done = host.Local.(*thread), pass
			f.changed.broadcast()
			f.changed.await(host, forever, false, func() bool { return f.requested > pass })
			pass = f.requested
		})
	}
}
