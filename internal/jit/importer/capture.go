package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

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
func (im *framer) resumable() bool {
	if im.current == nil || im.current.handler != nil || im.hasLocalloc || im.monitor != nil {
		return false
	}
	return im.site == nil || im.site.caller != nil
}

// pause describes the unit as it is now, about to go on at an IL offset.
func (im *framer) pause(next int) *activation {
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

// A capturer builds a Point and its frame state, in storage that it reuses.
type capturer struct {
	f *ir.Func
	recipe
	packer packer
	slots  []*ir.Slot // by cell; nil for one that is made of values
	held   []held
	pieces []ir.Piece
	args   []*ir.Value
	// addresses has, by slot ID, a value that all states share.
	addresses []*ir.Value
}

// reset starts on a function.
func (c *capturer) reset(f *ir.Func) {
	c.f, c.addresses = f, c.addresses[:0]
	c.packer.reset()
}

// capture returns a State, in no block yet, for going on at an IL offset with
// the present stack. That must hold nothing borrowed.
func (im *framer) capture(next int) *ir.Value {
	c := &im.capturer
	c.cells, c.frames, c.slots, c.held, c.pieces, c.args = c.cells[:0], c.frames[:0], c.slots[:0], c.held[:0], c.pieces[:0], c.args[:0]
	for a := im.pause(next); a != nil; a = a.caller {
		first := len(c.held)
		for _, o := range a.stack {
			c.held = append(c.held, c.holdOperand(o))
		}
		for i, v := range a.vars {
			c.held = append(c.held, c.holdVariable(v, a.live.has(i)))
		}
		all := c.held[first:]
		c.frames = append(c.frames, pausedFrame{a.method, a.at, a.next, all[len(a.stack):], all[:len(a.stack)], a.gone})
	}
	state := im.newValue(ir.State, abi.Void)
	state.Aux = &ir.Frame{Pieces: slices.Clone(c.pieces), Resume: c.packer.pack(&c.recipe)}
	state.Int, state.Args = int64(next), im.valueLists.clone(c.args)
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
		c.cells[h.cell].exposed = true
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
	c.pieces, c.args = append(c.pieces, ir.Piece{Variable: i}), append(c.args, c.addressOf(s))
	return i
}

func (c *capturer) addressOf(s *ir.Slot) *ir.Value {
	for len(c.addresses) <= int(s.ID) {
		c.addresses = append(c.addresses, nil)
	}
	// The ID may have been that of a slot in a callee that was not inlined after all.
	if a := c.addresses[s.ID]; a == nil || a.Slot() != s {
		c.addresses[s.ID] = c.f.SlotAddr(s, 0)
	}
	return c.addresses[s.ID]
}

func (c *capturer) valueCell(shape *abi.Shape, parts ...*ir.Value) int32 {
	i := c.add(cell{shape: shape}, nil)
	for j, v := range parts {
		c.pieces, c.args = append(c.pieces, ir.Piece{Variable: i, Part: shape.Parts[j]}), append(c.args, v.Resolved())
	}
	return i
}

func (c *capturer) add(cell cell, s *ir.Slot) int32 {
	c.cells, c.slots = append(c.cells, cell), append(c.slots, s)
	return int32(len(c.slots) - 1)
}
