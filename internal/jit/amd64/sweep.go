package amd64

import (
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// sweep leaves marked as removable only the instructions whose results are unused.
func (s *selector) sweep() {
	m := &s.mir
	reads := reuse.Zeroed(s.counts, len(m.Values))
	s.counts = reads
	for _, o := range m.Operands {
		if !o.Mode.IsDef() {
			reads[o.VReg]++
		}
	}
	for _, v := range m.Lists {
		reads[v]++
	}
	for i := len(m.Insts) - 1; i >= 0; i-- {
		in := &m.Insts[i]
		if in.Flags&removable == 0 {
			continue
		}
		if operands := m.OperandsOf(in); !resultsUnread(operands, reads) {
			in.Flags &^= removable
		} else {
			for _, o := range operands {
				reads[o.VReg]--
			}
		}
	}
}

// findRepeatedLoads sets apart each load that would happen twice, and so could see two values:
// one that was folded into a user, which a later value then looked through.
func (s *selector) findRepeatedLoads() (found bool) {
	stays := func(inst int) bool { return s.mir.Insts[inst].Flags&removable == 0 }
	for _, f := range s.folds {
		if !stays(f.inst) {
			continue
		}
		if n := &s.notes[f.load.ID]; n.folded || stays(int(n.inst-1)) {
			s.apart, found = append(s.apart, f.load), true
		} else {
			n.folded = true
		}
	}
	return found
}

func resultsUnread(operands []mir.Operand, reads []int32) (unread bool) {
	for _, o := range operands {
		if o.Mode.IsDef() && o.VReg != mir.None {
			if reads[o.VReg] != 0 {
				return false
			}
			unread = true
		}
	}
	return unread
}

// compact deletes the instructions that are still marked removable.
func (s *selector) compact() {
	m := &s.mir
	var insts, operands int32
	for b := range m.Blocks {
		old := m.Blocks[b].Insts
		m.Blocks[b].Insts.Start = insts
		for i := old.Start; i < old.End; i++ {
			if in := &m.Insts[i]; in.Flags&removable == 0 {
				n := int32(copy(m.Operands[operands:], m.OperandsOf(in)))
				in.Operands = mir.Range{Start: operands, End: operands + n}
				m.Insts[insts] = *in
				insts, operands = insts+1, operands+n
			}
		}
		m.Blocks[b].Insts.End = insts
	}
	m.Insts, m.Operands = m.Insts[:insts], m.Operands[:operands]
}
