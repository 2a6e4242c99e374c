package vm

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// A site is what the code records for one return address.
type site struct {
	address   native.Addr
	code      *compiled
	safepoint *codeinfo.Safepoint // or nil
	clause    int32               // the innermost that protects it
}

// siteCache spares a thread's walks most searches: a stack holds few distinct return addresses.
type siteCache struct {
	sites  []site // a power of two of them, which grows with use, since most threads only wait
	misses int
}

func (c *siteCache) placeFor(address native.Addr) *site {
	const least, most, missesPerSite = 16, 256, 32
	if n := len(c.sites); c.misses >= n*missesPerSite && n < most {
		*c = siteCache{sites: make([]site, max(2*n, least))}
	}
	return &c.sites[int(address^address>>8)&(len(c.sites)-1)]
}

func (t *Thread) siteAt(address native.Addr) site {
	s := t.sites.placeFor(address)
	if s.address != address {
		t.sites.misses++
		code := t.codeAt(address)
		pc := int32(address - code.start)
		*s = site{address, code, code.SafepointAt(pc), code.SpanAt(pc).Clause}
	}
	return *s
}

// A frame is a running method, stopped at a return address.
type frame struct {
	site
	pointer native.Addr
}

// frames walks an activation from its innermost frame outward.
func (t *Thread) frames(a *activation) iter.Seq[frame] {
	return t.framesFrom(a.registers.PC(), a.registers.Frame(), a.filterFrame)
}

// framesFrom walks as far as the frame last, or to Go. It steps over C's frames, by the link that a callback leaves.
func (t *Thread) framesFrom(pc, pointer, last native.Addr) iter.Seq[frame] {
	return func(yield func(frame) bool) {
		for pc != t.stubs.Return && (!native.IsGuestCode(pc) || yield(frame{t.siteAt(pc), pointer})) && pointer != last {
			pc, pointer = target.Caller(pointer)
		}
	}
}

// calledByC reports whether f is a callback's, and C has frames just outside it.
func (t *Thread) calledByC(f frame) bool {
	foreign := func(pc native.Addr) bool { return pc != t.stubs.Return && !native.IsGuestCode(pc) }
	pc, callerFrame := target.Caller(f.pointer)
	return foreign(pc) && foreign(native.CallbackReturn(callerFrame))
}

// Frame is a call in a stack trace. Inlined calls have frames too.
type Frame struct {
	Method   *types.Method
	ILOffset int
	// NativeOffset is that of the return address, in the code that the method was compiled or inlined into.
	NativeOffset int
	// EndsEarlierThrow marks the last frame before the exception was thrown again from elsewhere.
	EndsEarlierThrow bool
}

// CallStack lists the thread's calls, innermost first.
func (t *Thread) CallStack() []Frame {
	const usualDepth = 32
	return slices.AppendSeq(make([]Frame, 0, usualDepth), t.calls)
}

func (t *Thread) calls(yield func(Frame) bool) {
	var inlined []Frame
	for _, a := range slices.Backward(t.activations) {
		if a.finished {
			continue
		}
		for f := range t.frames(a) {
			inlined = f.code.appendFrames(inlined[:0], f.address)
			for _, frame := range inlined {
				if !yield(frame) {
					return
				}
			}
		}
	}
}

// FramesAt returns the methods whose code is just before pc, innermost first,
// the runtime's own stubs among them.
func (rt *Runtime) FramesAt(pc native.Addr) []Frame {
	code := rt.codeAt(pc)
	if code == nil {
		return nil
	}
	return slices.Collect(code.framesAt(pc))
}

// appendFrames adds the frames that a stack trace shows.
func (c *compiled) appendFrames(frames []Frame, pc native.Addr) []Frame {
	for f := range c.framesAt(pc) {
		if !f.Method.Hidden {
			frames = append(frames, f)
		}
	}
	return frames
}

func (c *compiled) framesAt(pc native.Addr) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		span := c.SpanAt(int32(pc - c.start))
		for id, offset, gone := span.Scope, span.ILOffset, false; id >= 0; {
			scope := &c.Scopes[id]
			if !gone && !yield(Frame{Method: scope.Method.(*types.Method), ILOffset: int(offset), NativeOffset: int(pc - c.start)}) {
				return
			}
			id, offset, gone = scope.Parent, scope.ILOffset, scope.Tail
		}
	}
}

// FormatFrames lists frames, each on a new line. It counts a method that
// repeats, and leaves out the middle of a very long list.
func FormatFrames(frames []Frame) string { return formatFrames(slices.Values(frames)) }

// formatFrames keeps no list, since that of a stack that has overflowed would take several times the stack's memory.
func formatFrames(frames iter.Seq[Frame]) string {
	const head, tail = 40, 10
	left := 0
	for range frames {
		left++
	}
	var b strings.Builder
	var last *types.Method
	lines, times := 0, 0
	finishLine := func() {
		if times > 1 {
			fmt.Fprintf(&b, " (%d times)", times)
		}
		times = 0
	}
	for f := range frames {
		left--
		switch {
		case times > 0 && f.Method == last:
			times++
		case lines == head && left >= 2*tail:
			finishLine()
			fmt.Fprintf(&b, "\n   at ... (%d frames)", left+1-tail)
			lines, last = lines+1, nil
		case last != nil || lines == 0 || left < tail:
			finishLine()
			b.WriteString("\n   at " + f.Method.String())
			lines, last, times = lines+1, f.Method, 1
		}
	}
	finishLine()
	return b.String()
}
