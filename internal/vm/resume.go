package vm

import (
	"slices"
	"sync"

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
	entry *importer.Entry

	mu   sync.Mutex
	code *compiled
}

// stopped returns the innermost frame's code and the frame state at which it is, or nil.
func (t *Thread) stopped(ctx *target.Context) (*compiled, *codeinfo.FrameState) {
	code := t.codeAt(ctx.PC())
	if safepoint := code.SafepointAt(int32(ctx.PC() - code.start)); safepoint != nil && safepoint.State != 0 {
		if states := t.statesOf(code); states != nil {
			return code, &states[safepoint.State-1]
		}
	}
	return code, nil
}

// deoptimize serves a trap. The frame goes on in baseline code, and so do later
// calls, until they have made the method hot again.
func (t *Thread) deoptimize(a *activation) {
	code, state := t.stopped(a.registers)
	point, m := importer.PointOf(state), code.method
	point.Refute()
	if !code.refuted.Swap(true) {
		if stats := t.config.JIT.Stats; stats != nil {
			stats.CountDeoptimization(point.Reason)
		}
		if !point.Expected() {
			t.runtime.observation.guessFailed(a.registers.PC(), point.Reason)
		}
		m.heat.Setback(point.Expected())
		m.install(native.Addr(m.baseline.Load()))
		m.heat.CountAgain(t.runtime.thresholds())
	}
	if !t.replaceFrame(a, jit.Baseline) {
		t.Fatal(ErrCrashed, "Fatal error.\nThe code for "+m.String()+" could not be deoptimized.")
	}
}

// replaceFrame hands the innermost frame, which is at a frame state, to code of
// the given tier. It reports whether that code could be compiled.
func (t *Thread) replaceFrame(a *activation, tier jit.Tier) bool {
	from, state := t.stopped(a.registers)
	if state == nil {
		return false
	}
	c := from.continuations.get(int32(a.registers.PC()-from.start), func() *continuation {
		return &continuation{entry: importer.NewEntry(state, from.FrameBytes)}
	})
	var to *compiled
	t.Blocking(func() { to = t.runtime.continuationCode(c, from, tier) })
	if to == nil {
		return false
	}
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

func (rt *Runtime) continuationCode(c *continuation, from *compiled, tier jit.Tier) *compiled {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.code != nil && !c.code.refuted.Load() {
		return c.code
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
