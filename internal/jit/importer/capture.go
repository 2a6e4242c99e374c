package importer

import (
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/types"
)

// A Point is a place from which other code can take over a frame: the head of
// a loop in baseline code, or a trap in optimized code. It is the Resume of a
// frame state. The state's variables are plain cells, and the Point says how
// the arguments, locals and stacks of the inlined frames are made of them.
type Point struct {
	// Reason says which guess a trap stands for. It is empty for a loop.
	Reason string

	bet    *profile.Site
	cells  []cell
	frames []pausedFrame // innermost first
}

// Describe gives the reason, then each frame from the innermost with its live
// variables and stack, for listings. place says where a cell is.
func (p *Point) Describe(ilOffset int32, place func(cell int32) string) string {
	text := p.Reason
	for i, frame := range p.frames {
		if i > 0 {
			ilOffset = int32(frame.at)
		}
		text += fmt.Sprintf(" | %s:%s IL_%04x", frame.method.Owner.Name, frame.method.Name, ilOffset)
		args := numParams(frame.method.Sig())
		for j, h := range slices.Concat(frame.vars, frame.stack) {
			name := fmt.Sprint("arg", j)
			if j >= len(frame.vars) {
				name = fmt.Sprint("stack", j-len(frame.vars))
			} else if j >= args {
				name = fmt.Sprint("loc", j-args)
			}
			if h.isAddress {
				text += " " + name + "=&" + place(h.cell)
			} else if h.cell != dead {
				text += " " + name + "=" + place(h.cell)
			}
		}
	}
	return text
}

// Refute keeps later compilations from making the guess that failed at p.
func (p *Point) Refute() { p.bet.Refute() }

type cell struct {
	shape           *abi.Shape
	exposed, pinned bool
}

type pausedFrame struct {
	method *types.Method
	// at is the call that a caller is in, and next where it goes on. The
	// innermost frame goes on at the state's own offset.
	at, next    int
	vars, stack []held
	gone        bool // as in activation
}

// held says how to make a variable or an operand.
type held struct {
	cell int32 // or dead
	// isAddress makes it the address of the cell, plus offset. Saying so here,
	// and not in the IR, leaves the optimizer free to promote the slot.
	isAddress bool
	offset    int32
	kind      abi.Kind
	typ       *types.Type // of a struct
}

const dead = -1

// An activation is a method in the middle of being imported: the unit's own,
// or one that waits for an inlined call to return.
type activation struct {
	caller   *activation
	method   *types.Method
	at, next int
	vars     []variable
	live     variableSet
	stack    []operand
	gone     bool // its call is a tail call, so the callee's must be too
}

// resumable reports whether a Point can be made in the current block.
func (im *Importer) resumable() bool {
	if im.current == nil || im.current.handler != nil || im.hasLocalloc || im.monitor != nil {
		return false
	}
	return im.site == nil || im.site.caller != nil
}

// pause describes the unit as it is now, about to go on at an IL offset.
func (im *Importer) pause(next int) *activation {
	if im.pausedVars == nil {
		im.pausedVars = im.variableLists.clone(im.vars)
	}
	a := &im.activations.take(1)[0]
	*a = activation{
		method: im.method, at: int(im.pos.ILOffset), next: next,
		vars: im.pausedVars, live: im.liveAt(next), stack: im.stacks.clone(im.stack),
	}
	if im.site != nil {
		a.caller = im.site.caller
	}
	return a
}

// A capturer builds a Point and its frame state.
type capturer struct {
	f      *ir.Func
	point  *Point
	slots  []*ir.Slot // by cell; nil for one that is made of values
	pieces []ir.Piece
	args   []*ir.Value
}

// capture returns a State, in no block yet, for going on at an IL offset with
// the present stack. That must hold nothing borrowed.
func (im *Importer) capture(next int) *ir.Value {
	n := len(im.vars) + len(im.stack)
	c := capturer{
		f: im.f, point: &Point{cells: make([]cell, 0, n)},
		slots: make([]*ir.Slot, 0, n), pieces: make([]ir.Piece, 0, n), args: im.valueLists.take(n)[:0],
	}
	for a := im.pause(next); a != nil; a = a.caller {
		all := make([]held, 0, len(a.stack)+len(a.vars))
		for _, o := range a.stack {
			all = append(all, c.holdOperand(o))
		}
		for i, v := range a.vars {
			all = append(all, c.holdVariable(v, a.live.has(i)))
		}
		c.point.frames = append(c.point.frames, pausedFrame{a.method, a.at, a.next, all[len(a.stack):], all[:len(a.stack)], a.gone})
	}
	state := im.newValue(ir.State, abi.Void)
	state.Aux, state.Int, state.Args = &ir.Frame{Pieces: c.pieces, Resume: c.point}, int64(next), c.args
	return state
}

func (c *capturer) holdVariable(v variable, live bool) held {
	switch {
	case v.slot == nil && live:
		return c.holdOperand(v.value)
	case v.slot != nil && (live || slices.Contains(c.slots, v.slot)):
		return held{cell: c.slotCell(v.slot)}
	}
	return held{cell: dead}
}

func (c *capturer) holdOperand(o operand) held {
	h := held{kind: o.kind, typ: o.typ}
	if o.v == nil {
		h.cell = c.valueCell(o.typ.Shape(), o.parts...)
		return h
	}
	switch v := o.v.Resolved(); {
	case o.inSlot || o.isStruct():
		h.cell = c.slotCell(v.Slot())
	case v.Op == ir.SlotAddr:
		h.cell, h.isAddress, h.offset = c.slotCell(v.Slot()), true, int32(v.Int)
		c.point.cells[h.cell].exposed = true
	default:
		h.cell = c.valueCell(o.kind.Shape(), v)
	}
	return h
}

func (c *capturer) slotCell(s *ir.Slot) int32 {
	if i := slices.Index(c.slots, s); i >= 0 {
		return int32(i)
	}
	i := c.add(cell{shape: s.Shape, exposed: s.Exposed, pinned: s.Pinned}, s)
	c.pieces, c.args = append(c.pieces, ir.Piece{Variable: i}), append(c.args, c.f.SlotAddr(s, 0))
	return i
}

func (c *capturer) valueCell(shape *abi.Shape, parts ...*ir.Value) int32 {
	i := c.add(cell{shape: shape}, nil)
	for j, v := range parts {
		c.pieces, c.args = append(c.pieces, ir.Piece{Variable: i, Part: shape.Parts[j]}), append(c.args, v.Resolved())
	}
	return i
}

func (c *capturer) add(cell cell, s *ir.Slot) int32 {
	c.point.cells, c.slots = append(c.point.cells, cell), append(c.slots, s)
	return int32(len(c.slots) - 1)
}

// PointOf returns the Point that a frame state was made for.
func PointOf(state *codeinfo.FrameState) *Point { return state.Resume.(*Point) }
