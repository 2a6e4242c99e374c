package inprocess

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/marshal"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A task is one that a call is waiting for. The thread that completes it converts its
// result, so that no crowd of calls needs threads at once.
type task struct {
	engine  *Engine
	pending marshal.Pending
	// object is also the number by which the continuation finds the task.
	object   plain.Handle
	out      *plain.Message // the caller's, which only its goroutine may touch
	result   plain.Message
	outcome  outcome
	finished chan struct{}
}

// awaited lists the tasks. Whoever removes one has settled whether its call gets the result.
type awaited struct {
	tasks     sync.Map // plain.Handle to *task
	binding   sync.Once
	continues *types.Method
}

// await has the guest report the end of a task.
func (e *Engine) await(t *vm.Thread, pending marshal.Pending, out *plain.Message) *task {
	a, object := &e.awaited, pending.Task
	a.binding.Do(func() {
		owner := t.Loader.Known.Object
		a.continues = t.NewFunc(owner, "<Awaited>", t.Loader.NewSignature(owner, nil), e.finishTask)
	})
	var number, action abi.Object
	t.Keep(&object, &number, &action)
	number = t.New(t.Loader.Known.IntPtr)
	action = t.New(t.CoreType("System.Action"))
	t.BindDelegate(action, number, a.continues)

	k := &task{engine: e, pending: pending, object: e.handles.add(t, object), out: out, finished: make(chan struct{})}
	(number + abi.FieldsOffset).Store(native.Addr(k.object))
	a.tasks.Store(k.object, k)
	const onCapturedContext, flowContext = 0, 1
	defer t.StayPut()() // or nobody would be left to remove the task
	t.Invoke(t.CoreMethod("System.Threading.Tasks.Task", "SetContinuationForAwait", 3), object, action, onCapturedContext, flowContext)
	return k
}

func (e *Engine) finishTask(c *vm.Call) {
	number := plain.Handle((c.Object(0) + abi.FieldsOffset).Load())
	found, awaited := e.awaited.tasks.Load(number)
	object, err := e.handles.target(number)
	if !awaited || err != nil {
		return
	}
	k := found.(*task)
	k.outcome = e.try(c.Thread, func(t *vm.Thread) (*task, error) { return nil, k.pending.Finish(t, object, &k.result) })
	if k.settle() {
		close(k.finished)
		return
	}
	e.discard(k.outcome.err)
	e.releaseAll(k.result.Handles)
}

// settle reports whether it is the first to be called.
func (k *task) settle() bool {
	_, first := k.engine.awaited.tasks.LoadAndDelete(k.object)
	k.engine.Release(k.object)
	return first
}

// wait gives the call its result, unless await gives up.
func (k *task) wait(await func(finished <-chan struct{}) bool) outcome {
	if !await(k.finished) && k.settle() {
		return outcome{}
	}
	<-k.finished
	k.out.Data, k.out.Handles = append(k.out.Data, k.result.Data...), append(k.out.Handles, k.result.Handles...)
	return k.outcome
}
