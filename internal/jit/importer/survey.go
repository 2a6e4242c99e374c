package importer

import (
	"iter"
	"slices"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/jit/reuse"
	"github.com/ilk/ilk/internal/types"
)

// A survey is what one pass over a body learns before any of it is imported.
type survey struct {
	marks []mark // by IL offset, with one more for the end
	uses  []use  // by variable

	hasLoop, hasLocalloc, hasTail, hasJmp, hasRethrow bool
}

// A mark describes one IL offset.
type mark struct {
	block int32 // the index of the block that starts here
	preds int32 // how many edges lead here
	// loopEnd is the end of the last instruction that branches back to here.
	loopEnd      int32
	starts       bool // an instruction, with its prefixes
	leads        bool // a block
	fallenInto   bool
	branchedFrom int32 // the offset of a branch to here, for messages
}

// A use says what the IL does to a variable besides reading it.
type use struct{ stored, addressed bool }

func (im *reader) surveyCode() {
	im.marks = reuse.Zeroed(im.marks, len(im.code)+1)
	im.uses = reuse.Zeroed(im.uses, im.numArgs+len(im.body.Locals))
	if len(im.code) == 0 {
		im.fail("the method is empty")
	}
	flow := cil.FlowNext
	for offset := 0; offset < len(im.code); {
		in := im.decode(offset)
		at := &im.marks[offset]
		at.starts, at.fallenInto = flow != cil.FlowPrefix, flow.FallsThrough()
		at.leads = at.leads || flow.EndsBlock()
		switch in.Op {
		case cil.Starg, cil.Ldarga:
			im.noteUse(in.Arg, in.Op == cil.Ldarga)
		case cil.Ldloca:
			im.noteUse(in.Arg+int64(im.numArgs), true)
		case cil.Localloc:
			im.hasLocalloc = true
		case cil.Tail:
			im.hasTail = true
		case cil.Jmp:
			im.hasJmp = true
		case cil.Rethrow:
			im.hasRethrow = true
		case cil.Switch:
			for i := range int(in.Arg) {
				im.noteBranch(in, in.SwitchTarget(im.code, i))
			}
		default:
			if in.Op.Operand().IsBranch() {
				im.noteBranch(in, in.Target())
			}
		}
		offset, flow = in.Next, in.Op.Flow()
	}
	im.marks[0].leads, im.marks[len(im.code)].starts = true, true
}

func (im *reader) noteUse(variable int64, addressed bool) {
	if variable < int64(len(im.uses)) {
		u := &im.uses[variable]
		u.stored, u.addressed = true, u.addressed || addressed
	}
}

func (im *reader) noteBranch(in cil.Inst, target int) {
	at := &im.marks[target]
	at.preds++
	at.leads, at.branchedFrom = true, int32(in.Offset)
	if target <= in.Offset {
		at.loopEnd, im.hasLoop = int32(in.Next), true
	}
}

// NeedsOptimizer reports whether body has a loop that baseline code could not
// leave once it is hot, because the method allocates on the stack.
func NeedsOptimizer(body *types.Body) bool {
	code := body.Code
	// Nearly every method is settled by not having the opcode's last byte at all.
	if !slices.Contains(code, byte(cil.Localloc&0xFF)) {
		return false
	}
	var loops, allocates bool
	for in := range instructions(code) {
		allocates = allocates || in.Op == cil.Localloc
		loops = loops || in.Op.Operand().IsBranch() && in.Target() <= in.Offset
	}
	return loops && allocates && !TooLarge(body)
}

// instructions yields the canonical form of each instruction, as far as the first that is invalid.
func instructions(code []byte) iter.Seq[cil.Inst] {
	return func(yield func(cil.Inst) bool) {
		for offset := 0; offset < len(code); {
			in, err := cil.Decode(code, offset)
			if err != nil || !yield(in.Canonical()) {
				return
			}
			offset = in.Next
		}
	}
}
