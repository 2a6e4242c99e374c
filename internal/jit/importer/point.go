package importer

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/types"
)

// A Point is a place from which other code can take over a frame: the head of
// a loop in baseline code, or a trap in optimized code. It is the Resume of a
// frame state. Few are ever reached, so it keeps its recipe packed.
type Point struct {
	// Reason says which guess a trap stands for. It is empty for a loop.
	Reason string

	bet    *profile.Site
	packed []byte
	names  *[]any // the shapes, methods and types that the method's points have by number
}

// PointOf returns the Point that a frame state was made for.
func PointOf(state *codeinfo.FrameState) *Point { return state.Resume.(*Point) }

// Refute keeps later compilations from making the guess that failed at p.
func (p *Point) Refute() { p.bet.Refute() }

// Instantiate makes the points of a template's baseline code, of which p is one, those of an instance.
func (p *Point) Instantiate(template, instance *types.Method) {
	if i := slices.Index(*p.names, any(template)); i >= 0 {
		(*p.names)[i] = instance
	}
}

// A recipe says how the arguments, locals and stacks of the inlined frames
// are made of a state's variables, which are plain cells.
type recipe struct {
	cells  []cell
	frames []pausedFrame // innermost first
}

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

// A packer makes the Points of one method.
type packer struct {
	names   *[]any
	numbers map[any]int
	bytes   []byte
}

func (p *packer) reset() {
	p.names = nil
	clear(p.numbers)
}

func (p *packer) pack(r *recipe) *Point {
	if p.numbers == nil {
		p.numbers = map[any]int{}
	}
	if p.names == nil {
		p.names = new([]any)
	}
	p.bytes = p.bytes[:0]
	p.put(len(r.cells), false)
	for _, c := range r.cells {
		p.put(p.number(c.shape)<<1|bit(c.pinned), c.exposed)
	}
	for _, frame := range r.frames {
		p.put(p.number(frame.method), frame.gone)
		p.put(frame.at, false)
		p.put(frame.next, false)
		p.putHeld(frame.vars)
		p.putHeld(frame.stack)
	}
	return &Point{packed: slices.Clone(p.bytes), names: p.names}
}

func (p *packer) putHeld(list []held) {
	p.put(len(list), false)
	for _, h := range list {
		detailed := h != held{cell: h.cell}
		p.put(int(h.cell), detailed)
		if detailed {
			p.put(int(h.offset), h.isAddress)
			p.put(int(h.kind), h.typ != nil)
		}
		if h.typ != nil {
			p.put(p.number(h.typ), false)
		}
	}
}

// put adds a number and a flag.
func (p *packer) put(n int, flag bool) { p.bytes = binary.AppendVarint(p.bytes, int64(n<<1|bit(flag))) }

func (p *packer) number(name any) int {
	n, known := p.numbers[name]
	if !known {
		n = len(*p.names)
		p.numbers[name], *p.names = n, append(*p.names, name)
	}
	return n
}

func bit(flag bool) int {
	if flag {
		return 1
	}
	return 0
}

// An unpacker reads what is left of a Point.
type unpacker Point

func (p *Point) recipe() *recipe {
	u, r := unpacker(*p), new(recipe)
	for range u.number() {
		n, exposed := u.get()
		r.cells = append(r.cells, cell{shape: (*u.names)[n>>1].(*abi.Shape), exposed: exposed, pinned: n&1 != 0})
	}
	for len(u.packed) > 0 {
		n, gone := u.get()
		r.frames = append(r.frames, pausedFrame{(*u.names)[n].(*types.Method), u.number(), u.number(), u.held(), u.held(), gone})
	}
	return r
}

func (u *unpacker) held() []held {
	list := make([]held, u.number())
	for i := range list {
		cell, detailed := u.get()
		list[i].cell = int32(cell)
		if !detailed {
			continue
		}
		offset, isAddress := u.get()
		kind, typed := u.get()
		list[i].offset, list[i].isAddress, list[i].kind = int32(offset), isAddress, abi.Kind(kind)
		if typed {
			list[i].typ = (*u.names)[u.number()].(*types.Type)
		}
	}
	return list
}

func (u *unpacker) get() (n int, flag bool) {
	both, size := binary.Varint(u.packed)
	u.packed = u.packed[size:]
	return int(both >> 1), both&1 != 0
}

func (u *unpacker) number() int {
	n, _ := u.get()
	return n
}

// Describe gives the reason, then each frame from the innermost with its live
// variables and stack, for listings. place says where a cell is.
func (p *Point) Describe(ilOffset int32, place func(cell int32) string) string {
	text := p.Reason
	for i, frame := range p.recipe().frames {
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
