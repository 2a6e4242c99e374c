package regalloc

import (
	"fmt"

	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

// scanner is the state of the machine at one point of the scan. A live value
// is in one register or else in its slot.
type scanner struct {
	block *block
	at    position
	site  int32 // where moves are being recorded: an index in Result.sites

	holder   [isa.RegCount]mir.VReg
	occupied isa.RegSet
	clean    isa.RegSet // those whose value is in its slot too
	// spokenFor are best left to others: the loop's header or an instruction needs them.
	spokenFor isa.RegSet
	traced    []mir.VReg // the live references
	touched   []mir.VReg // what changed registers for this instruction

	saved      []holding
	candidates []candidate
}

// A holding is a value, with its register if it has one.
type holding struct {
	vreg  mir.VReg
	reg   isa.Reg
	clean bool
}

func (s *scanner) reset() {
	s.occupied, s.clean = 0, 0
	s.saved, s.traced, s.touched = s.saved[:0], s.traced[:0], s.touched[:0]
}

func (a *Allocator) bind(vreg mir.VReg, r isa.Reg, clean bool) {
	a.values[vreg].reg, a.holder[r] = r, vreg
	a.occupied |= r.Set()
	if clean {
		a.clean |= r.Set()
	}
}

func (a *Allocator) unbind(v *value) {
	a.occupied &^= v.reg.Set()
	a.clean &^= v.reg.Set()
	v.reg = noReg
}

func (a *Allocator) unbindAll(regs isa.RegSet) {
	for regs &= a.occupied; regs != 0; regs = regs.Rest() {
		a.unbind(&a.values[a.holder[regs.First()]])
	}
}

func (a *Allocator) save() mir.Range {
	start := len(a.saved)
	for regs := a.occupied; regs != 0; regs = regs.Rest() {
		r := regs.First()
		a.saved = append(a.saved, holding{a.holder[r], r, a.clean.Has(r)})
	}
	return rangeFrom(start, a.saved)
}

// becomeLive starts tracking a value whose next use is set.
func (a *Allocator) becomeLive(vreg mir.VReg) {
	if v := &a.values[vreg]; v.traced {
		v.tracedAt = int32(len(a.traced))
		a.traced = append(a.traced, vreg)
	}
}

// kill forgets a value after its last use. Doing so twice is harmless.
func (a *Allocator) kill(vreg mir.VReg) {
	v := &a.values[vreg]
	a.unbind(v)
	if last := len(a.traced) - 1; v.traced && int(v.tracedAt) <= last && a.traced[v.tracedAt] == vreg {
		moved := a.traced[last]
		a.traced[v.tracedAt], a.values[moved].tracedAt = moved, v.tracedAt
		a.traced = a.traced[:last]
	}
}

// locate returns where a value is when it has the register r, which may be noReg.
func (a *Allocator) locate(vreg mir.VReg, r isa.Reg) mir.Loc {
	switch {
	case r != noReg:
		return mir.RegLoc(r)
	case a.values[vreg].constant:
		return mir.ConstantLoc(vreg)
	}
	return ownSlot(vreg)
}

// touch must come before a value changes registers. All the moves before an
// instruction act at once, so each reads its value from where touch found it.
func (a *Allocator) touch(vreg mir.VReg) mir.Loc {
	v := &a.values[vreg]
	if v.touchedAt != a.at {
		v.touchedAt, v.origin = a.at, v.reg
		a.touched = append(a.touched, vreg)
	}
	return a.locate(vreg, v.origin)
}

// moveTouched records the moves that bring values to their new registers.
func (a *Allocator) moveTouched() {
	for _, vreg := range a.touched {
		if v := &a.values[vreg]; v.reg != noReg {
			a.move(vreg, a.locate(vreg, v.origin), mir.RegLoc(v.reg))
		}
	}
}

// evict leaves the value in r only in its slot.
func (a *Allocator) evict(r isa.Reg) {
	vreg := a.holder[r]
	from := a.touch(vreg)
	if !a.clean.Has(r) {
		a.store(vreg, from, a.block.weight)
	}
	a.unbind(&a.values[vreg])
}

// relocate moves the value in one register to a free one.
func (a *Allocator) relocate(from, to isa.Reg) {
	vreg, clean := a.holder[from], a.clean.Has(from)
	a.touch(vreg)
	a.unbind(&a.values[vreg])
	a.bind(vreg, to, clean)
}

// maxPhiChain bounds the search for a register through phis that feed phis.
const maxPhiChain = 4

// shared returns the register in regs that would spare v a move on an edge, or noReg.
func (a *Allocator) shared(v *value, regs isa.RegSet) isa.Reg {
	for range maxPhiChain {
		if regs.Has(v.want) {
			return v.want
		}
		if v.feeds == mir.None {
			break
		}
		v = &a.values[v.feeds]
	}
	return noReg
}

// best chooses among free registers, of which there is at least one. Failing a
// reason for another, it takes second.
func (a *Allocator) best(v *value, free isa.RegSet, second isa.Reg) isa.Reg {
	if r := a.shared(v, free); r != noReg {
		return r
	}
	switch {
	case free.Has(v.hint):
		return v.hint
	case free.Has(second):
		return second
	case v.feeds != mir.None && free.Has(a.values[v.feeds].hint):
		return a.values[v.feeds].hint
	case free&^a.spokenFor != 0:
		return (free &^ a.spokenFor).First()
	}
	return free.First()
}

// pick returns an empty register for v outside barred, evicting if it must.
func (a *Allocator) pick(v *value, barred isa.RegSet, second isa.Reg) isa.Reg {
	allowed := a.allocatable[v.class] &^ barred
	if free := allowed &^ a.occupied; free != 0 {
		return a.best(v, free, second)
	}
	if allowed == 0 {
		panic(fmt.Sprintf("regalloc: instruction %d needs more registers than there are", a.site))
	}
	victim, farthest := noReg, float32(-1)
	for ; allowed != 0; allowed = allowed.Rest() {
		r := allowed.First()
		distance := a.distance(a.holder[r])
		if a.clean.Has(r) {
			distance *= 2 // it costs no store
		}
		if distance > farthest {
			victim, farthest = r, distance
		}
	}
	a.evict(victim)
	return victim
}

// beyondLoop is farther than any use in the current loop.
const beyondLoop = 1 << 20

// distance estimates how many instructions run before vreg must be in a register.
func (a *Allocator) distance(vreg mir.VReg) float32 {
	v := &a.values[vreg]
	switch {
	case v.next == dead:
		return 4 * beyondLoop // only a frame state still wants it
	case !a.f.Optimized, a.block.cold && v.next < a.block.end:
		return float32(v.next - a.at)
	}
	distance := float32(2 * beyondLoop)
	loop := a.loopOf(a.block)
	if uses := a.usesAfter(v, a.at); len(uses) > 0 {
		distance = float32(uses[0].at-a.at) * max(1, a.block.weight/uses[0].weight)
		if loop != nil && uses[0].at > a.loopEnd(loop) {
			distance += beyondLoop
		}
	}
	if loop != nil && a.expectedAt(loop, vreg) {
		distance = min(distance, float32(a.loopEnd(loop)-a.at))
	}
	return distance
}

// expectedAt reports whether the next turn of a loop starts with vreg in a register.
func (a *Allocator) expectedAt(header *block, vreg mir.VReg) bool {
	v := &a.values[vreg]
	for _, h := range part(a.saved, header.entry) {
		if h.vreg == v.feeds || h.vreg == vreg && v.start < header.start {
			return true
		}
	}
	return false
}
