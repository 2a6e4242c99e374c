package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// loopCounting is what the loops of one baseline method share.
type loopCounting struct {
	asked   bool
	counter *codeinfo.Symbol
	frame   *ir.Frame
}

func (im *Importer) countCalls() {
	if im.opts.Optimize {
		return
	}
	if counter := im.rt.Counter(im.method, false); counter != nil {
		im.countdown(counter)
	}
}

func (im *Importer) countdown(counter *codeinfo.Symbol, state ...*ir.Value) {
	v := im.newValue(ir.Countdown, abi.Void, state...)
	v.Aux = counter
	im.block.Append(v)
}

// loopHead starts a block that is the target of a backward branch.
func (im *Importer) loopHead() {
	im.effect(ir.Poll)
	if im.opts.Optimize || len(im.stack) != 0 || im.current.handler != nil || im.hasLocalloc || im.monitor != nil {
		return
	}
	loops := &im.loops
	if !loops.asked {
		loops.asked, loops.counter = true, im.rt.Counter(im.method, true)
	}
	if loops.counter == nil {
		return
	}
	if loops.frame == nil {
		loops.frame = &ir.Frame{Pieces: make([]ir.Piece, len(im.vars))}
		for i := range im.vars {
			loops.frame.Pieces[i].Variable = int32(i)
		}
	}
	state := im.newValue(ir.State, abi.Void)
	state.Aux, state.Int, state.Args = loops.frame, int64(im.current.start), im.valueLists.take(len(im.vars))
	for i, v := range im.vars {
		state.Args[i] = im.f.SlotAddr(v.slot, 0)
	}
	im.countdown(loops.counter, im.block.Append(state))
}

// takeOver stands in for the prologue in code that goes on in a baseline frame.
func (im *Importer) takeOver(entry *Entry) {
	const leastFrameBytes = 16 // the running frame may be empty, but zero would mean that there is none
	im.f.Inherited = max(entry.FrameBytes, leastFrameBytes)
	im.makeVariables()
	for _, piece := range entry.State.Pieces {
		im.vars[piece.Variable].slot.Home = int32(piece.Value)
	}
	for offset := 0; offset < len(im.code); {
		in := im.decode(offset)
		if in.Op == cil.Ldloca || in.Op == cil.Ldarga {
			i := int(in.Arg)
			if in.Op == cil.Ldloca {
				i += im.numArgs
			}
			if i < len(im.vars) && im.mayKeepAddress(in.Next) {
				im.vars[i].slot.Exposed = true
			}
		}
		offset = in.Next
	}
	im.pos.ILOffset = entry.ILOffset
	im.link(im.end(ir.Jump), int(im.marks[entry.ILOffset].block))
}

// mayKeepAddress reports whether the address on top of the stack at offset may
// outlive the instruction that consumes it.
func (im *Importer) mayKeepAddress(offset int) (kept bool) {
	// The instruction may be one that never runs, with a token that does not load.
	var failure error
	defer func() { kept = kept || failure != nil }()
	defer types.Catch(&failure)

	for above := 0; offset < len(im.code) && !im.marks[offset].leads; {
		in := im.decode(offset)
		pops, pushes := int(in.Op.Info().Pops), int(in.Op.Info().Pushes)
		var callee *types.Method
		if in.Op == cil.Call || in.Op == cil.Callvirt {
			callee = im.methodAt(in)
			if pops, pushes = numParams(callee.Sig()), 1; callee.Sig().Result == im.loader.Known.Void {
				pushes = 0
			}
		}
		switch {
		case pops == cil.Varies:
			return true
		case pops <= above:
			above, offset = above-pops+pushes, in.Next
		case pops > above+1:
			return true
		case callee != nil:
			return !callee.Sig().HasThis || im.mayKeepThis(callee)
		default:
			return in.Op != cil.Ldfld && in.Op != cil.Stfld && in.Op != cil.Initobj
		}
	}
	return true
}

// mayKeepThis reports whether the signature of a struct's method leaves it a
// way to hand the struct's address back.
func (im *Importer) mayKeepThis(m *types.Method) bool {
	if owner := m.Owner; owner.Module == im.loader.Core && (owner.Name == "Span`1" || owner.Name == "ReadOnlySpan`1") {
		return false
	}
	holdsAddress := func(t *types.Type) bool {
		return t.Kind == types.ByRef || t.Kind == types.Pointer || t.IsByRefLike() ||
			t == im.loader.Known.IntPtr || t == im.loader.Known.UIntPtr
	}
	for _, t := range m.Sig().Params {
		if holdsAddress(t) {
			return true
		}
	}
	return holdsAddress(m.Sig().Result)
}
