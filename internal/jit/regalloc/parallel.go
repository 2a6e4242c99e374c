package regalloc

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// A sequencer turns moves that act at once into moves that act in turn.
type sequencer struct {
	scratch [isa.ClassCount]isa.Reg
	result  *Result
	places  []place            // the registers, then each word of the spill area
	spare   [slotSizes]mir.Loc // slots for breaking cycles, made when first needed
}

// A place is all zero between groups.
type place struct {
	readers int32
	writer  int32 // one more than the index of the move that is yet to write it
}

func (s *sequencer) reset(target *isa.Target, r *Result) {
	*s = sequencer{scratch: target.Scratch, result: r, places: reuse.Zeroed(s.places, isa.RegCount+int(r.SpillBytes/wordBytes))}
}

func (s *sequencer) place(l mir.Loc) *place {
	if l.IsReg() {
		return &s.places[l.Reg()]
	}
	return &s.places[isa.RegCount+int(l.Offset()/wordBytes)]
}

// sequence appends a group, whose destinations differ, to the result.
func (s *sequencer) sequence(group []Move) {
	if len(group) == 1 {
		s.emit(group[0])
		return
	}
	for i, m := range group {
		s.place(m.To).writer = int32(i + 1)
		if !m.From.IsConstant() {
			s.place(m.From).readers++
		}
	}
	for _, m := range group {
		s.drain(group, m.To)
	}
	// Only disjoint cycles are left.
	for _, m := range group {
		if s.place(m.To).writer == 0 {
			continue
		}
		parked := s.parkingFor(group, m.Kind)
		s.emit(Move{m.From, parked, m.Kind})
		s.place(m.To).writer = 0
		s.place(m.From).readers--
		s.drain(group, m.From)
		s.emit(Move{parked, m.To, m.Kind})
	}
}

// drain writes l if nothing needs its old content, then does likewise for the source.
func (s *sequencer) drain(group []Move, l mir.Loc) {
	for p := s.place(l); p.writer != 0 && p.readers == 0; {
		m := group[p.writer-1]
		p.writer = 0
		s.emit(m)
		if m.From.IsConstant() {
			return
		}
		p = s.place(m.From)
		p.readers--
	}
}

// parkingFor returns where a cycle can keep a value: the scratch register,
// unless a copy between slots may need that meanwhile.
func (s *sequencer) parkingFor(group []Move, k abi.Kind) mir.Loc {
	if !slices.ContainsFunc(group, func(m Move) bool { return m.From.IsSlot() && m.To.IsSlot() }) {
		return mir.RegLoc(s.scratch[isa.ClassOf(k)])
	}
	// No safepoint comes within a group, so a filter can share these too.
	size := slotSize(k)
	if s.spare[size] == 0 {
		bytes := int32(wordBytes) << size
		offset := (s.result.SpillBytes + bytes - 1) &^ (bytes - 1)
		s.spare[size], s.result.SpillBytes = mir.SlotLoc(offset), offset+bytes
	}
	return s.spare[size]
}

func (s *sequencer) emit(m Move) {
	if m.To.IsSlot() && !m.From.IsReg() {
		via := mir.RegLoc(s.scratch[isa.ClassOf(m.Kind)])
		s.result.moves = append(s.result.moves, Move{m.From, via, m.Kind})
		m.From = via
	}
	s.result.moves = append(s.result.moves, m)
}
