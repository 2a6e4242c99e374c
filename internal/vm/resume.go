package vm

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
)

// A continuation takes over frames that have stopped at one safepoint. That is
// how a hot loop gets into optimized code, and how a trap gets out of it.
type continuation struct {
	from   *compiled
	offset int32

	mu    sync.Mutex
	entry *importer.Entry
	code  *compiled

	// putOff counts the times that a frame has gone on while the code was made in the background, which then sets prepared.
	putOff   atomic.Int32
	prepared atomic.Bool
}

// maxPutOff is for when the queue never comes to a continuation.
const maxPutOff = 64

// continuationAt returns that of the innermost frame.
func (t *Thread) continuationAt(ctx *target.Context) *continuation {
	from := t.codeAt(ctx.PC())
	offset := int32(ctx.PC() - from.start)
	return from.continuations.get(offset, func() *continuation { return &continuation{from: from, offset: offset} })
}

// stateOf returns the frame state at which c takes over, or nil. It may have to compile.
func (rt *Runtime) stateOf(c *continuation) *codeinfo.FrameState {
	if safepoint := c.from.SafepointAt(c.offset); safepoint != nil && safepoint.State != 0 {
		if states := rt.statesOf(c.from); states != nil {
			return &states[safepoint.State-1]
		}
	}
	return nil
}

// deoptimize serves a trap. The frame goes on in baseline code. Later calls still get the
// optimized code while that is rare, as it is for errors or for the end of a connection.
func (t *Thread) deoptimize(a *activation) {
	c := t.continuationAt(a.registers)
	var state *codeinfo.FrameState
	t.Blocking(func() { state = t.runtime.stateOf(c) })
	code, point, m := c.from, importer.PointOf(state), c.from.method
	point.Refute()
	times := code.trapped.Add(1)
	if times == 1 {
		if stats := t.config.JIT.Stats; stats != nil {
			stats.CountDeoptimization(point.Reason)
		}
		if !point.Expected() {
			t.runtime.observation.guessFailed(a.registers.PC(), point.Reason)
		}
	}
	if point.Expected() || code.start != m.code() || times > code.kibibytes*t.runtime.thresholds().TrapsPerKiB {
		t.runtime.giveUp(code, point.Expected())
	}
	if !t.replaceFrame(a, jit.Baseline) {
		t.Fatal(ErrCrashed, "Fatal error.\nThe code for "+m.String()+" could not be deoptimized.")
	}
}

// giveUp sends calls to baseline code, until they have made the method hot again.
func (rt *Runtime) giveUp(code *compiled, expected bool) {
	if m := code.method; !code.refuted.Swap(true) {
		m.heat.Setback(expected)
		m.install(native.Addr(m.baseline.Load()))
		m.heat.Demoted(rt.thresholds())
	}
}

// giveUpIfTrapped is for a method whose baseline code loops for long. If traps lead there, even few cost much.
func (rt *Runtime) giveUpIfTrapped(m *method) {
	if code := rt.codeMap.Find(m.code() + 1).code; code != nil && code.trapped.Load() > 0 {
		rt.giveUp(code, false)
	}
}

// prepareFrame has the optimized code for the innermost frame made in the background. It reports whether that is still under way.
func (t *Thread) prepareFrame(a *activation) bool {
	c := t.continuationAt(a.registers)
	if c.prepared.Load() {
		return false
	}
	rt, m, times := t.runtime, c.from.method, c.putOff.Add(1)
	if times == 1 {
		rt.queue.Optimize(m.Unit, &m.heat, rt.thresholds(), func() {
			rt.continuationCode(c, jit.Optimized)
			c.prepared.Store(true)
		})
	}
	return times <= maxPutOff
}

// replaceFrame hands the innermost frame, which is at a frame state, to code of
// the given tier. It reports whether that code could be compiled.
func (t *Thread) replaceFrame(a *activation, tier jit.Tier) bool {
	c := t.continuationAt(a.registers)
	var to *compiled
	t.Blocking(func() { to = t.runtime.continuationCode(c, tier) })
	if to == nil {
		return false
	}
	from, state := c.from, t.runtime.stateOf(c)
	// The registers were saved just where the variables are about to go.
	old := *a.registers
	frame := old.Frame()
	bottom := frame.Add(-int(c.entry.FrameBytes))
	clear(bottom.Bytes(int(c.entry.FrameBytes - from.FrameBytes)))
	for _, piece := range state.Pieces {
		if piece.Part.Kind != abi.Void {
			home := frame.Add(int(c.entry.Homes[piece.Variable] + piece.Part.Offset))
			readPiece(home.Bytes(int(piece.Part.Kind.Size())), piece, &old)
		}
	}
	a.registers = target.ContextBelow(bottom)
	*a.registers = old
	a.registers.Jump(to.start, frame, bottom)
	return true
}

func (rt *Runtime) continuationCode(c *continuation, tier jit.Tier) *compiled {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.code != nil && !c.code.refuted.Load() {
		return c.code
	}
	from, state := c.from, rt.stateOf(c)
	if state == nil {
		return nil
	}
	if c.entry == nil {
		c.entry = importer.NewEntry(state, from.FrameBytes)
	}
	if c.code = rt.recompile(from.method, tier, c.entry); c.code == nil {
		return nil
	}
	// A slot that the state does not name may still be reached by its address.
	own := c.code.Roots
	for _, root := range from.Roots {
		if !slices.ContainsFunc(own, func(r codeinfo.Root) bool { return r.Offset == root.Offset }) {
			c.code.Roots = append(c.code.Roots, root)
		}
	}
	return c.code
}

// readPiece copies the bytes of a piece from where a stopped frame has them.
func readPiece(to []byte, piece codeinfo.Piece, ctx *target.Context) {
	frame := ctx.Frame()
	var word native.Addr
	switch {
	case piece.Where == codeinfo.InFrame:
		copy(to, frame.Add(int(piece.Value)).Bytes(len(to)))
		return
	case piece.Where == codeinfo.FrameAddress:
		word = frame.Add(int(piece.Value))
	case piece.Where == codeinfo.IsConstant:
		word = native.Addr(piece.Value)
	case piece.Part.Kind.InVectorRegister():
		copy(to, ctx.Vector(abi.Reg(piece.Value)))
		return
	default:
		word = *ctx.Register(abi.Reg(piece.Value))
	}
	clear(to[copy(to, native.BytesOf(&word)):])
}
