package threading

import "github.com/ilk/ilk/internal/vm"

// AdoptVisitor makes t, through which one of C's threads calls in, a background thread that ends when t is discarded.
func AdoptVisitor(t *vm.Thread) {
	AdoptHost(t)
	self := t.Local.(*thread)
	t.OnEnd(func() {
		self.locked(func() {
			self.finish()
			if t.Managed == 0 { // or else that object's finalizer does this
				self.freeIDs = append(self.freeIDs, self.id)
			}
		})
	})
}
