package inprocess

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/vm"
)

const (
	exceptionClass = "System.Exception"
	// causeField is a word of an Exception for which ilk has no other use. The built-in core lacks it.
	causeField = "_xptrs"
	// maxInnerExceptions bounds a chain, which reflection can make endless.
	maxInnerExceptions = 100
	maxFramesShown     = 40
)

func (e *Engine) describe(t *vm.Thread, thrown abi.Object) *engine.Exception {
	x := e.describeChain(t, thrown, maxInnerExceptions)
	if e.maxMemory != 0 {
		e.releaseAll(e.handles.noteException(x, e.exceptionsKept()))
	}
	return x
}

// exceptionsKept returns how many exceptions may keep their objects. A host has not asked for those, and Go may
// not collect the ones that it drops before they have filled the guest's memory.
func (e *Engine) exceptionsKept() int {
	switch left := e.maxMemory - e.vm.MemoryInUse(); {
	case left < e.maxMemory/4:
		return 16
	case left < e.maxMemory/2:
		return 1000
	}
	return math.MaxInt
}

func (e *Engine) describeChain(t *vm.Thread, thrown abi.Object, inner int) *engine.Exception {
	t.Keep(&thrown)
	class := t.CoreType(exceptionClass)
	x := &engine.Exception{Type: t.TypeOf(thrown).FullName()}
	if t.TypeOf(thrown).CanCastTo(class) {
		// A property that throws is left empty.
		property := func(name string) (value abi.Object) {
			_ = t.Try(func() { value = t.InvokeVirtual(t.CoreMethod(exceptionClass, "get_"+name, 0), thrown) })
			return value
		}
		x.Message, x.StackTrace = vm.GoString(property("Message")), vm.GoString(property("StackTrace"))
		x.Frames = e.frames(t.StackTraceOf(thrown))
		if f := class.Field(causeField); f != nil {
			x.Cause = e.causes.Get(thrown, int(f.Offset()))
		}
		if cause := property("InnerException"); cause != 0 && inner > 0 {
			x.Inner = e.describeChain(t, cause, inner-1)
		}
	}
	x.Object = e.handles.add(t, thrown) // last, since the call may be given up in a property
	return x
}

// discard releases what an error holds.
func (e *Engine) discard(err error) {
	for x, _ := errors.AsType[*engine.Exception](err); x != nil; x = x.Inner {
		e.Release(x.Object)
	}
}

// isCancellation reports whether err is how a guest answers its token.
func isCancellation(err error) bool {
	x, ok := errors.AsType[*engine.Exception](err)
	return ok && (x.Type == "System.OperationCanceledException" || x.Type == "System.Threading.Tasks.TaskCanceledException")
}

// throw throws the error of a function of the host's.
func (e *Engine) throw(t *vm.Thread, err error) {
	if x, ok := err.(*engine.Exception); ok { //nolint:errorlint // an error that wraps one is the host's own
		if thrown, err := e.handles.target(x.Object); err == nil {
			t.ContinueTrace = true
			t.ThrowObject(thrown)
		}
		err = cmp.Or(x.Cause, err)
	}
	thrown := t.NewException("System.ApplicationException", fmt.Sprint(err)) // which survives a nil pointer's Error
	if f := t.CoreType(exceptionClass).Field(causeField); f != nil {
		thrown = e.causes.Add(t, thrown, int(f.Offset()), err)
	}
	t.ThrowObject(thrown)
}

func (e *Engine) frames(stack []vm.Frame) []engine.Frame {
	frames := make([]engine.Frame, len(stack))
	for i, f := range stack {
		frames[i].Method = f.Method.Owner.FullName() + "." + f.Method.Name
		if at, ok := e.sources.Position(f.Method, f.ILOffset); ok {
			frames[i].File, frames[i].Line = strings.Clone(at.File.Path), at.Line
		}
	}
	return frames
}

// formatFrames lists the innermost frames, each on a new line.
func formatFrames(frames []engine.Frame) string {
	var b strings.Builder
	for _, f := range frames[:min(len(frames), maxFramesShown)] {
		b.WriteString("\n   at " + f.Method)
		if f.File != "" {
			fmt.Fprintf(&b, " in %s:line %d", f.File, f.Line)
		}
	}
	return b.String()
}
