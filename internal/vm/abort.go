package vm

import (
	"slices"
	"time"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/native"
)

// An abort stops the action of ControlledExecution.Run. Until it is withdrawn, its thread is
// called to a poll again and again, and there throws ThreadAbortException unless it is in a handler or
// a type initializer. Leaving a catch has a poll of its own, which throws the exception again at once.

// abortInterval is how often the thread is called.
const abortInterval = time.Millisecond

// RequestAbort asks for t to be aborted. Any goroutine may call it.
func (t *Thread) RequestAbort() {
	if !t.aborting.Swap(true) {
		t.callToAbort()
	}
}

func (t *Thread) callToAbort() {
	w := &t.world
	w.mu.Lock()
	defer w.mu.Unlock()
	if t.aborting.Load() && !w.ended.Load() && slices.Contains(w.threads, t) {
		t.block.StackLimit, t.block.AbortLimit = everyPoll, everyPoll
		time.AfterFunc(abortInterval, t.callToAbort)
	}
}

// WithdrawAbort must be called by the thread itself.
func (t *Thread) WithdrawAbort() {
	t.whenResumed(func() {
		t.aborting.Store(false)
		t.block.StackLimit, t.block.AbortLimit = t.stackMark, 0
	})
}

// answerAbort ends a poll of a thread that is to be aborted.
func (t *Thread) answerAbort(pc native.Addr) {
	t.whenResumed(func() { t.block.StackLimit = t.stackMark })
	if native.IsGuestCode(pc) { // and not a callback's way in or out
		t.ThrowIfAborted()
	}
}

// ThrowIfAborted throws ThreadAbortException if the thread is to be aborted, and can be where it is.
func (t *Thread) ThrowIfAborted() {
	if t.aborting.Load() && t.makingExceptions == 0 && t.announcing == 0 && t.canAbort() {
		t.Throw("System.Threading.ThreadAbortException", "")
	}
}

func (t *Thread) canAbort() bool {
	for _, a := range slices.Backward(t.activations) {
		if a.filterFrame != 0 {
			return false
		}
		for f := range t.frames(a) {
			for call := range f.code.framesAt(f.address) {
				if t.defersAbort(call) {
					return false
				}
				if call.Method.Name == "Run" && call.Method.Owner.IsCore("System.Runtime", "ControlledExecution") {
					return true
				}
			}
			if t.calledByC(f) {
				return false
			}
		}
	}
	return false
}

func (g *Guest) defersAbort(f Frame) bool {
	body := g.Body(f.Method)
	return f.Method.Name == ".cctor" || body != nil && slices.ContainsFunc(body.Clauses, func(c cil.Clause) bool {
		return c.HandlerStart <= f.ILOffset && f.ILOffset < c.HandlerEnd
	})
}
