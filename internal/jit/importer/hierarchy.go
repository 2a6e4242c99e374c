package importer

import (
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// assumedTarget returns the only implementation of m among the classes loaded so
// far, or nil. It needs no guard if the receiver is older than the frame: a
// class that is loaded later stops new calls of the code, and the frames that
// are running never meet its instances here.
//
// Only m's own class is trusted, for Unsafe.As can pass off an object as any other.
func (im *Importer) assumedTarget(m *types.Method, this *ir.Value) (target *types.Method) {
	if !im.preexists(this) {
		return nil
	}
	err := attempt(func() {
		if target = im.opts.Assumptions.SoleImplementation(m); target != nil {
			target.Sig().Call()
		}
	})
	if err != nil {
		return nil
	}
	return target
}

func (im *Importer) preexists(v *ir.Value) bool {
	return v != nil && im.facts.of(v).preexists
}

// notePreexisting notes that v was an argument when the frame was made.
func (im *Importer) notePreexisting(v *ir.Value) {
	if im.opts.Assumptions != nil {
		im.fact(v).preexists = true
	}
}
