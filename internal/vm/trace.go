package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// An exception's stack trace is an array of function pointers, so that it keeps their code.
// They are return addresses, turned into methods only if someone asks. An array is never changed once it
// is stored, so ExceptionDispatchInfo can share it.

// earlierThrow, in place of an address, separates one throw's frames from the next's.
const earlierThrow = 1

// maxTrace bounds the addresses in one trace, lest rethrowing in a loop take quadratic time.
const maxTrace = 4096

func (g *Guest) traceOf(exception abi.Object) []native.Addr {
	return traceEntries((exception + g.exceptionLayout().trace).Load())
}

func traceEntries(array abi.Object) []native.Addr {
	if array == 0 {
		return nil
	}
	return native.Slice[native.Addr](abi.Elements(array), abi.Length(array))
}

func (g *Guest) traceClass() *types.Type {
	return g.traceArray.get(func() *types.Type { return g.Loader.FunctionPointer(g.Loader.NewSignature(nil, nil)).Vector() })
}

// StackTraceOf returns the frames that an Exception has passed through.
func (g *Guest) StackTraceOf(exception abi.Object) []Frame {
	return g.FramesOf((exception + g.exceptionLayout().trace).Load())
}

// FramesOf is StackTraceOf for the value of an Exception's _stackTrace.
func (g *Guest) FramesOf(trace abi.Object) (frames []Frame) {
	for _, pc := range traceEntries(trace) {
		if pc != earlierThrow {
			frames = g.codeAt(pc).appendFrames(frames, pc)
		} else if len(frames) > 0 {
			frames[len(frames)-1].EndsEarlierThrow = true
		}
	}
	return frames
}

// beginTrace readies an Exception for a new throw.
func (t *Thread) beginTrace(exception abi.Object) {
	layout := t.exceptionLayout()
	(exception + layout.traceText).Store(0)
	if t.ContinueTrace {
		t.trace = append(t.trace, earlierThrow)
	} else {
		(exception + layout.trace).Store(0)
	}
}

// recordTrace moves t.trace to the end of the exception's own. Short of memory, it drops it.
func (t *Thread) recordTrace(exception *abi.Object) {
	passed := t.trace
	t.trace = t.trace[:0]
	if len(passed) == 0 || !t.isException(*exception) {
		return
	}
	length := min(len(t.traceOf(*exception))+len(passed), maxTrace)
	array := t.tryAllocate(t.traceClass().Table(), length, 0)
	if array != 0 {
		entries := native.Slice[native.Addr](abi.Elements(array), length)
		copy(entries[copy(entries, t.traceOf(*exception)):], passed)
		t.heap.WriteRef(*exception+t.exceptionLayout().trace, array)
	}
}
