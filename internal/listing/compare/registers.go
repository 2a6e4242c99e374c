package compare

import (
	"math/bits"

	"github.com/ilk/ilk/internal/listing/read"
)

// An allocator may put two values in one register in the base and in two on the
// new side. So what gets a name is not the register but the web: the writes and
// reads that control flow connects.

// run is instructions that are entered only at the first and left only at the last.
type run struct {
	// The names in each register on entry and on leaving, plus one, or 0 if not asked for yet.
	entry, exit [read.RegCount]int32
	preds       []int32
}

type webs struct {
	*side
	*convention
	// home has the name of what the caller left in each register that must be restored.
	home    [read.RegCount]int32
	pending []place // entries whose predecessors are yet to be asked
}

type place struct {
	run int32
	reg read.Reg
}

func (s *side) nameRegisters(c *convention) {
	w := &webs{side: s, convention: c}
	first := len(s.names)
	for r := range read.RegCount {
		w.home[r] = s.newName(uint64(r))
	}
	if s.Format == read.C2 {
		w.nameWholeRegisters()
		return
	}
	w.walk()
	for len(w.pending) > 0 {
		p := w.pending[len(w.pending)-1]
		w.pending = w.pending[:len(w.pending)-1]
		id, preds := w.runs[p.run].entry[p.reg]-1, w.runs[p.run].preds
		for _, pred := range preds {
			s.join(id, w.current(pred, p.reg))
		}
		if len(preds) == 0 || p.run == 0 {
			if c.saved.has(p.reg) {
				s.join(id, w.home[p.reg])
			} else {
				s.pin(id)
			}
		}
	}
	// A value that nothing seems to read may be meant for a helper with rules of its own.
	for id := first; id < len(s.names); id++ {
		if n := &s.names[id]; !n.read && n.parent == int32(id) && !c.saved.has(read.Reg(n.spelling)) {
			n.pinned = true
		}
	}
}

// nameWholeRegisters is for C2, whose mnemonics do not say what they overwrite.
func (w *webs) nameWholeRegisters() {
	fixed := setOf(w.arguments...) | w.vectorArgs | w.results | w.reserved
	for _, line := range w.lines {
		words, text := w.wordsOf(line), w.Lines[line].Text
		for i := range words {
			t := &words[i]
			if t.Kind != read.Register {
				continue
			}
			if t.name = w.home[t.Reg]; fixed.has(t.Reg) {
				w.pin(t.name)
			}
			if int(t.End) < len(text) && text[t.End] == '.' { // a pair of registers, as in EBP.hi
				w.pin(t.name)
				w.pin(w.home[t.Reg^2])
			}
		}
	}
}

func (w *webs) walk() {
	type edge struct{ from, block int32 }
	var edges []edge
	first, open := make([]int32, len(w.Blocks)), false
	w.runs = w.runs[:0]
	begin := func() {
		if w.runs = append(w.runs, run{}); open {
			w.runs[len(w.runs)-1].preds = []int32{int32(len(w.runs) - 2)}
		}
		open = true
	}
	ended := true
	for _, line := range w.lines {
		l := &w.Lines[line]
		if l.Kind == read.LabelLine {
			begin()
			first[l.Block], ended = int32(len(w.runs)-1), false
		} else if l.Kind == read.CommentLine && len(w.runs) > 0 {
			w.readAll(w.wordsOf(line))
		} else if l.Kind == read.InstructionLine {
			if ended {
				begin()
			}
			w.instruction(line)
			at := int32(len(w.runs) - 1)
			if l.Target >= 0 {
				edges = append(edges, edge{at, l.Target})
			} else if l.Flow == read.Switch {
				for _, c := range w.Cases {
					edges = append(edges, edge{at, int32(c)})
				}
			}
			open, ended = l.Flow.FallsThrough(), l.Flow > read.Call
		}
	}
	for _, e := range edges {
		to := &w.runs[first[e.block]]
		to.preds = append(to.preds, e.from)
	}
}

// current returns the name of what a register holds at the end of a run, so far.
func (w *webs) current(at int32, r read.Reg) int32 {
	run := &w.runs[at]
	if run.exit[r] == 0 {
		run.entry[r] = w.newName(uint64(r)) + 1
		run.exit[r] = run.entry[r]
		w.pending = append(w.pending, place{at, r})
	}
	return run.exit[r] - 1
}

func (w *webs) use(r read.Reg) int32 {
	id := w.current(int32(len(w.runs)-1), r)
	w.names[id].read = true
	return id
}

func (w *webs) define(r read.Reg) int32 {
	id := w.newName(uint64(r))
	w.runs[len(w.runs)-1].exit[r] = id + 1
	return id
}

func (w *webs) readAll(words []word) {
	for i := range words {
		if t := &words[i]; t.Kind == read.Register && !w.reserved.has(t.Reg) {
			t.name = w.use(t.Reg)
		}
	}
}

func (s regs) each(do func(read.Reg)) {
	for ; s != 0; s &= s - 1 {
		do(read.Reg(bits.TrailingZeros64(uint64(s))))
	}
}

func (w *webs) instruction(line int32) {
	l, words := &w.Lines[line], w.wordsOf(line)
	mnemonic, words := l.Text[words[0].Start:words[0].End], words[1:]
	operands, masked, alike := min(len(words), 1), false, true
	for i := range words {
		switch t := &words[i]; {
		case t.Kind == read.Register:
			alike = alike && t.Reg == words[0].Reg
		case t.Kind == read.Punctuation && l.Text[t.Start] == ',':
			operands++
		case t.Kind != read.Comment:
			masked, alike = masked || l.Text[t.Start] == '{', false
		}
	}
	toRegister := len(words) > 0 && words[0].Kind == read.Register && !w.reserved.has(words[0].Reg)
	switch {
	case toRegister && alike && isXor(mnemonic):
		id := w.define(words[0].Reg)
		for i := range words {
			if words[i].Kind == read.Register {
				words[i].name = id
			}
		}
	case toRegister && !masked && overwrites(mnemonic, operands):
		w.readAll(words[1:])
		words[0].name = w.define(words[0].Reg)
	default:
		w.readAll(words)
	}

	fixed := implicit(mnemonic, operands)
	switch l.Flow {
	case read.Call, read.Tail:
		fixed = w.passed(w.Format, w.Callee(int(line)))
	case read.Return:
		fixed = w.returned(w.Name)
	}
	fixed.each(func(r read.Reg) { w.pin(w.use(r)) })
	switch l.Flow {
	case read.Call:
		// The other registers flow on, since some helpers keep them.
		(fixed | w.results).each(func(r read.Reg) { w.pin(w.define(r)) })
	case read.Return, read.Tail:
		(w.saved &^ w.reserved).each(func(r read.Reg) { w.join(w.home[r], w.use(r)) })
	}
}

func isXor(mnemonic string) bool {
	switch mnemonic {
	case "xor", "xorps", "pxor", "vxorps", "vxorpd", "vpxor":
		return true
	}
	return false
}
