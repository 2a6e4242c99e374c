package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/native"
)

// Entry is the way into code that takes over a running frame at a Point.
type Entry struct {
	State *codeinfo.FrameState
	// Homes has a frame offset for each variable of the state. One that is whole
	// stays where it is. The others get room below the old frame, which whoever
	// enters the code must clear and fill with their pieces.
	Homes []int32
	// FrameBytes is the size of the old frame and that room.
	FrameBytes int32
}

// NewEntry lays out the variables of a state in a frame of the given size.
func NewEntry(state *codeinfo.FrameState, frameBytes int32) *Entry {
	const stackAlign = 16
	cells := PointOf(state).recipe().cells
	homes := make([]int32, len(cells))
	for _, piece := range state.Pieces {
		if piece.Part.Kind == abi.Void {
			homes[piece.Variable] = int32(piece.Value)
		}
	}
	for i, c := range cells {
		if homes[i] == 0 {
			frameBytes = native.AlignUp(frameBytes+max(c.shape.Size, 1), min(max(c.shape.Align, 8), stackAlign))
			homes[i] = -frameBytes
		}
	}
	// The frame may be empty, but zero would mean that there is none.
	return &Entry{State: state, Homes: homes, FrameBytes: native.AlignUp(max(frameBytes, 1), stackAlign)}
}

// A resumption is the work of importing from an Entry.
type resumption struct {
	*Entry
	*recipe
	slots []*ir.Slot // by cell, once made

	// These describe the frame that was imported last, to the one that it calls.
	caller  *activation
	outer   *ir.Region
	start   *ir.Block
	results []*ir.Value // Phis in start
}

// resume imports the rest of each paused frame. An inlined one stays inlined:
// its returns lead to the place after the call.
func (im *Importer) resume(entry *Entry) {
	f := im.f
	r := resumption{Entry: entry, recipe: PointOf(entry.State).recipe()}
	r.slots = make([]*ir.Slot, len(r.cells))
	f.Inherited = entry.FrameBytes
	first := f.NewBlock(nil)
	for depth := range slices.Backward(r.frames) {
		im.resumeFrame(&r, depth)
	}
	first.Append(f.NewValue(ir.Jump, abi.Void))
	first.Link(r.start)
	if len(r.frames) > 1 {
		// An inlined method may turn out never to return.
		f.RemoveUnreachable()
	}
}

func (im *Importer) resumeFrame(r *resumption, depth int) {
	f, frame := im.f, r.frames[depth]
	if depth == 0 {
		frame.next = int(r.State.ILOffset)
	}
	var s *site
	if r.caller != nil {
		s = &site{place: place{caller: r.caller, weight: 1}, tail: r.caller.gone}
		f.Scopes = append(f.Scopes, codeinfo.Scope{Method: frame.method, Parent: int32(len(f.Scopes) - 1), ILOffset: int32(r.caller.at), Tail: s.tail})
	}
	im.begin(frame.method, s)
	im.outer, im.pos = r.outer, ir.Pos{Scope: int32(len(f.Scopes) - 1), ILOffset: int32(frame.next)}
	im.readBody(frame.next)
	im.resumeVariables(r, frame)

	returnTo, results := r.start, r.results
	r.start = f.NewBlock(nil)
	im.enter(r.start)
	if depth > 0 {
		im.awaitCallee(r, frame, r.frames[depth-1])
	} else {
		im.resumeStack(r, frame)
	}
	im.link(im.end(ir.Jump), int(im.marks[frame.next].block))
	im.importBlocks()
	if s == nil {
		return
	}
	for _, ret := range s.returns {
		ret.block.Link(returnTo)
		for i, phi := range results {
			phi.Args = append(phi.Args, ret.results[i])
		}
	}
}

// awaitCallee sets up the stack as it is once an inlined callee has returned.
func (im *Importer) awaitCallee(r *resumption, frame, callee pausedFrame) {
	sig := callee.method.Sig()
	r.results = im.valueLists.take(len(sig.Call().Results))
	for i, at := range sig.Call().Results {
		r.results[i] = im.block.Append(im.newValue(ir.Phi, at.Kind.Widened()))
	}
	for _, h := range frame.stack {
		im.push(im.heldOperand(r, h))
	}
	im.pos.ILOffset = int32(frame.at)
	r.caller = im.pause(frame.next)
	r.caller.gone = frame.gone
	r.outer = im.regionOf(&im.blocks[slices.IndexFunc(im.blocks, func(b ilBlock) bool { return b.end > frame.at })])
	im.stack = im.stack[:0]
	im.resumeStack(r, frame)
	if sig.Call().Buffer == nil && sig.Result != im.loader.Known.Void {
		im.push(im.assemble(r.results, sig.Result))
	}
}

func (im *Importer) resumeStack(r *resumption, frame pausedFrame) {
	for _, h := range frame.stack {
		im.push(im.settle(im.heldOperand(r, h)))
	}
}

func (im *Importer) resumeVariables(r *resumption, frame pausedFrame) {
	im.makeVariables()
	for i, h := range frame.vars {
		switch v := &im.vars[i]; {
		case h.isAddress:
			v.value = im.heldOperand(r, h)
		case h.cell != dead:
			v.slot = im.cellSlot(r, h.cell, v.slot)
		case v.slot == nil:
			v.slot = im.f.NewSlot(im.shapeOf(v.typ))
		}
	}
	if im.opts.Optimize {
		// An inlined method may be in the middle of using any address that its callers took.
		inlined := len(r.frames) > 1
		for _, i := range im.addressesTaken(inlined) {
			im.vars[i].slot.Exposed = true
		}
	}
}

func (im *Importer) heldOperand(r *resumption, h held) operand {
	return operand{v: im.f.SlotAddr(im.cellSlot(r, h.cell, nil), int64(h.offset)), kind: h.kind, typ: h.typ, inSlot: !h.isAddress}
}

// cellSlot returns the slot that lies on a cell. If there is none yet it becomes s, or a new one.
func (im *Importer) cellSlot(r *resumption, i int32, s *ir.Slot) *ir.Slot {
	if r.slots[i] != nil {
		return r.slots[i]
	}
	c := r.cells[i]
	if s == nil {
		s = im.f.NewSlot(c.shape)
		s.Note = "inherited value"
	}
	s.Home, s.Exposed, s.Pinned = r.Homes[i], c.exposed, c.pinned
	r.slots[i] = s
	return s
}

// settle loads an operand that has been waiting in a slot.
func (im *Importer) settle(o operand) operand {
	switch {
	case !o.inSlot:
		return o
	case o.typ == nil:
		return operand{v: im.loadScalar(address{base: o.v}, o.kind), kind: o.kind}
	}
	o = im.load(address{base: o.v}, o.typ)
	o.borrowed = false
	return o
}
