package regalloc

import (
	"fmt"

	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

// A step is the allocation of one instruction.
type step struct {
	ops   []mir.Operand
	first int32 // the index of ops[0] in Func.Operands

	fixedIn   isa.RegSet // set before the instruction, or written early
	destroyed isa.RegSet // clobbers and fixed results
	busy      isa.RegSet // read or written early
	kept      isa.RegSet // not available to a result

	hasTied, hasFlexible, hasEarly, hasLate bool
}

func (a *Allocator) scanInst(index int32) {
	in := &a.f.Insts[index]
	desc := a.f.Desc(in)
	if desc.Clobbers == 0 && !desc.Is(isa.Call|isa.Safepoint|isa.Copy) && a.scanPlain(in) {
		return
	}
	a.site, a.touched = index, a.touched[:0]
	s := step{ops: a.f.OperandsOf(in), first: in.Operands.Start, destroyed: desc.Clobbers}
	if desc.Is(isa.Call) {
		s.destroyed, a.calls = a.f.Target.Allocatable, a.calls[:len(a.calls)-1]
	}
	if desc.Is(isa.Commutative) {
		a.commute(&s)
	}
	a.survey(&s)
	if s.fixedIn|s.destroyed != 0 {
		a.clearFixed(&s)
	}
	a.loadUses(&s)
	if s.hasTied || s.hasEarly {
		a.placeEarlyDefs(&s)
	}
	if s.hasFlexible {
		a.placeFlexibleUses(&s)
	}
	a.moveTouched()

	a.killUses(&s, false)
	a.unbindAll(s.destroyed)
	a.placeDefs(&s, desc.Is(isa.Copy))
	if s.hasLate {
		a.placeLateUses(&s)
	}
	if desc.Is(isa.Safepoint) {
		a.recordSafepoint(index)
	}
	if s.hasLate {
		a.killUses(&s, true)
	}
	a.bindDefs(&s)
}

// scanPlain is the short way for most instructions: those whose inputs are in
// registers, with at most one result that can take any of the free ones.
func (a *Allocator) scanPlain(in *mir.Inst) bool {
	ops, next := a.f.OperandsOf(in), part(a.nextUse, in.Operands)
	var result *mir.Operand
	for i := range ops {
		op := &ops[i]
		v := &a.values[op.VReg]
		switch {
		case op.VReg == mir.None && op.Policy != isa.Fixed:
		case (op.Constraint == isa.UseReg || op.Constraint == isa.UseRegOrMem) && v.reg != noReg:
			op.Loc = mir.RegLoc(v.reg)
		case op.Constraint == isa.DefReg && result == nil && a.allocatable[v.class]&^a.occupied != 0:
			result = op
		default:
			return false
		}
	}
	for i := range ops {
		op := &ops[i]
		if a.values[op.VReg].next = next[i]; next[i] == dead && op != result {
			a.kill(op.VReg)
		}
	}
	if result != nil {
		v := &a.values[result.VReg]
		r := a.best(v, a.allocatable[v.class]&^a.occupied, noReg)
		result.Loc = mir.RegLoc(r)
		a.define(result.VReg, r)
	}
	return true
}

// commute puts first the input that is cheaper to overwrite, and second the one in memory.
func (a *Allocator) commute(s *step) {
	left, right, tied := -1, -1, mir.None
	for i, op := range s.ops {
		switch {
		case op.Policy == isa.Tied && (left < 0 || int(op.Arg) == left):
			tied = op.VReg
		case op.Mode.IsDef():
		case left < 0:
			left = i
		case right < 0:
			right = i
		}
	}
	if right < 0 || s.ops[left].VReg == mir.None || s.ops[right].VReg == mir.None {
		return
	}
	next := a.nextUse[s.first:]
	merit := func(i int) int {
		v := &a.values[s.ops[i].VReg]
		switch {
		case v.reg == noReg:
			return 1
		case tied == mir.None:
			return 2
		case next[i] != dead:
			return 0
		case a.shared(&a.values[tied], v.reg.Set()) != noReg || a.values[tied].hint == v.reg:
			return 3
		}
		return 2
	}
	if merit(right) > merit(left) {
		s.ops[left].VReg, s.ops[right].VReg = s.ops[right].VReg, s.ops[left].VReg
		next[left], next[right] = next[right], next[left]
	}
}

// survey notes what the instruction demands.
func (a *Allocator) survey(s *step) {
	for i := range s.ops {
		op := &s.ops[i]
		op.Loc = 0
		if op.VReg == mir.None && op.Policy != isa.Fixed {
			continue
		}
		v := &a.values[op.VReg]
		v.next = a.nextUse[int(s.first)+i]
		if op.Policy == isa.Fixed {
			r := isa.Reg(op.Arg)
			op.Loc = mir.RegLoc(r)
			if op.Mode != isa.Def {
				s.fixedIn |= r.Set()
			}
			if op.Mode.IsDef() {
				s.destroyed |= r.Set()
				s.kept |= r.Set()
			}
			continue
		}
		switch op.Mode {
		case isa.LateUse:
			v.lateAt, s.hasLate = a.at, true
			if op.Policy != isa.Anywhere {
				v.lateRegAt = a.at
			}
			fallthrough
		case isa.Use:
			v.readAt = a.at
			s.hasFlexible = s.hasFlexible || op.Policy != isa.InReg
		case isa.EarlyDef:
			s.hasEarly = true
		case isa.Def:
			s.hasTied = s.hasTied || op.Policy == isa.Tied
		}
	}
}

// survives reports whether v is needed once the instruction has read its inputs.
func (a *Allocator) survives(v *value) bool { return v.next != dead || v.lateAt == a.at }

// clearFixed copies the fixed inputs, and gets other values out of the
// registers that the instruction takes for itself.
func (a *Allocator) clearFixed(s *step) {
	var inPlace isa.RegSet
	for _, op := range s.ops {
		if op.VReg == mir.None || op.Policy != isa.Fixed || op.Mode.IsDef() {
			continue
		}
		v := &a.values[op.VReg]
		a.move(op.VReg, a.touch(op.VReg), op.Loc)
		if v.next == dead && v.readAt != a.at {
			a.unbind(v)
		} else if v.reg == op.Loc.Reg() {
			inPlace |= v.reg.Set()
		}
	}
	s.busy = s.fixedIn
	for regs := (s.fixedIn | s.destroyed) & a.occupied; regs != 0; regs = regs.Rest() {
		r := regs.First()
		v := &a.values[a.holder[r]]
		barred := s.fixedIn &^ (inPlace & r.Set())
		if a.survives(v) {
			barred |= s.destroyed
		}
		if !barred.Has(r) {
			continue
		}
		if free := a.allocatable[v.class] &^ a.occupied &^ barred; free != 0 && !v.constant {
			a.relocate(r, a.best(v, free, noReg))
		} else {
			a.evict(r)
		}
	}
}

func (s *step) isTiedTo(operand int) bool {
	if s.hasTied {
		for _, op := range s.ops {
			if op.Policy == isa.Tied && int(op.Arg) == operand {
				return true
			}
		}
	}
	return false
}

// loadUses gives registers to the inputs that must have one, tied ones aside.
func (a *Allocator) loadUses(s *step) {
	missing := false
	for i := range s.ops {
		op := &s.ops[i]
		if op.VReg == mir.None || op.Mode.IsDef() || op.Policy != isa.InReg || s.isTiedTo(i) {
			continue
		}
		if r := a.values[op.VReg].reg; r != noReg {
			s.read(op, r)
		} else {
			missing = true
		}
	}
	if !missing {
		return
	}
	// Late uses have fewer registers to choose from, so they go first.
	for _, mode := range [...]isa.Mode{isa.LateUse, isa.Use} {
		for i := range s.ops {
			op := &s.ops[i]
			if op.VReg != mir.None && op.Loc == 0 && op.Mode == mode && op.Policy == isa.InReg && !s.isTiedTo(i) {
				s.read(op, a.load(s, op.VReg))
			}
		}
	}
}

func (s *step) read(op *mir.Operand, r isa.Reg) {
	op.Loc = mir.RegLoc(r)
	s.busy |= r.Set()
	if op.Mode == isa.LateUse {
		s.kept |= r.Set()
	}
}

// load returns the register of an input, and brings it into one if need be.
func (a *Allocator) load(s *step, vreg mir.VReg) isa.Reg {
	v := &a.values[vreg]
	if v.reg != noReg {
		return v.reg
	}
	a.touch(vreg)
	barred := s.busy
	if v.lateRegAt == a.at || v.next != dead && a.allocatable[v.class]&^a.occupied&^barred&^s.destroyed != 0 {
		barred |= s.destroyed
	}
	r := v.origin
	if r == noReg || (a.occupied | barred).Has(r) {
		a.renewHint(vreg)
		r = a.pick(v, barred, noReg)
	}
	a.bind(vreg, r, true)
	return r
}

// renewHint aims a value that is being loaded at the register that its next use demands.
func (a *Allocator) renewHint(vreg mir.VReg) {
	v := &a.values[vreg]
	if v.next == dead || v.next >= a.block.end || v.next > a.calls[len(a.calls)-1] {
		return
	}
	for _, op := range a.f.OperandsOf(&a.f.Insts[a.site+v.next-a.at]) {
		if op.VReg == vreg && op.Policy == isa.Fixed {
			v.hint = isa.Reg(op.Arg)
		}
	}
}

// placeEarlyDefs chooses registers for the results that cannot wait for the
// inputs to die: tied and early ones.
func (a *Allocator) placeEarlyDefs(s *step) {
	var written isa.RegSet
	for i := range s.ops {
		if op := &s.ops[i]; op.Policy == isa.Tied {
			input := &s.ops[op.Arg]
			if input.VReg == mir.None || input.Constraint != isa.UseReg {
				panic(fmt.Sprintf("regalloc: v%d is tied to an operand that is no register input", op.VReg))
			}
			r := a.overwritable(s, &a.values[op.VReg], input.VReg, written)
			op.Loc, input.Loc = mir.RegLoc(r), mir.RegLoc(r)
			written |= r.Set()
			s.busy |= r.Set()
		}
	}
	for i := range s.ops {
		if op := &s.ops[i]; op.Mode == isa.EarlyDef && op.Policy != isa.Fixed && op.VReg != mir.None {
			r := a.pick(&a.values[op.VReg], s.busy|s.destroyed, noReg)
			op.Loc = mir.RegLoc(r)
			written |= r.Set()
			s.busy |= r.Set()
		}
	}
	s.kept |= written
}

// overwritable returns a register for result that will hold input.
func (a *Allocator) overwritable(s *step, result *value, input mir.VReg, written isa.RegSet) isa.Reg {
	v := &a.values[input]
	barred := s.busy | s.destroyed
	free := a.allocatable[v.class] &^ a.occupied &^ barred
	if r := v.reg; r != noReg && !(s.destroyed | s.fixedIn | written).Has(r) {
		wanted := a.shared(result, free|r.Set())
		if !a.survives(v) && (wanted == noReg || wanted == r || !a.f.Optimized) {
			return r
		}
		if wanted == r && free != 0 && !s.busy.Has(r) {
			// One move is needed anyway, and this way the result needs no other.
			a.relocate(r, a.best(v, free, noReg))
			a.move(input, a.touch(input), mir.RegLoc(r))
			return r
		}
	}
	from := a.touch(input)
	r := a.pick(result, barred, noReg)
	a.move(input, from, mir.RegLoc(r))
	return r
}

// placeFlexibleUses serves the inputs that can do without a register.
func (a *Allocator) placeFlexibleUses(s *step) {
	inMemory := false
	for i := range s.ops {
		op := &s.ops[i]
		if op.VReg == mir.None || op.Policy != isa.RegOrMem {
			continue
		}
		v := &a.values[op.VReg]
		if v.reg != noReg || v.constant || inMemory || a.worthLoading(s, v) {
			s.read(op, a.load(s, op.VReg))
		} else {
			a.placeWhereItIs(s, i)
			inMemory = true
		}
	}
	for i, op := range s.ops {
		if op.VReg != mir.None && op.Policy == isa.Anywhere && op.Mode == isa.Use {
			a.placeWhereItIs(s, i)
		}
	}
}

// worthLoading reports whether a register is free for v, and will save a later load.
func (a *Allocator) worthLoading(s *step, v *value) bool {
	return v.next != dead && v.next < a.block.end && v.next <= a.calls[len(a.calls)-1] &&
		a.allocatable[v.class]&^a.occupied&^s.busy&^s.destroyed != 0
}

func (a *Allocator) placeWhereItIs(s *step, i int) {
	op := &s.ops[i]
	op.Loc = a.locate(op.VReg, a.values[op.VReg].reg)
	if op.Loc.IsSlot() {
		a.inSlots = append(a.inSlots, s.first+int32(i))
	}
}

func (a *Allocator) killUses(s *step, late bool) {
	for _, op := range s.ops {
		if op.VReg == mir.None || op.Mode.IsDef() {
			continue
		}
		if v := &a.values[op.VReg]; v.next == dead && (late || v.lateAt != a.at) {
			a.kill(op.VReg)
		}
	}
}

func (a *Allocator) placeDefs(s *step, isCopy bool) {
	for i := range s.ops {
		op := &s.ops[i]
		if op.VReg == mir.None || op.Mode != isa.Def || op.Policy != isa.InReg {
			continue
		}
		source := noReg
		if isCopy && firstUse(s.ops).Loc.IsReg() {
			source = firstUse(s.ops).Loc.Reg()
		}
		r := a.pick(&a.values[op.VReg], s.kept, source)
		op.Loc = mir.RegLoc(r)
		s.kept |= r.Set()
	}
}

func (a *Allocator) placeLateUses(s *step) {
	for i, op := range s.ops {
		if op.VReg != mir.None && op.Policy == isa.Anywhere && op.Mode == isa.LateUse {
			a.placeWhereItIs(s, i)
		}
	}
}

func (a *Allocator) bindDefs(s *step) {
	for _, op := range s.ops {
		if op.VReg != mir.None && op.Mode.IsDef() {
			a.define(op.VReg, op.Loc.Reg())
		}
	}
}

// define starts the life of a value in r, or in its slot if that is noReg.
func (a *Allocator) define(vreg mir.VReg, r isa.Reg) {
	v := &a.values[vreg]
	if r != noReg || v.next != dead {
		a.result.homes[vreg] = a.locate(vreg, r)
	}
	if v.next == dead {
		return
	}
	a.becomeLive(vreg)
	if r == noReg {
		a.spill(vreg)
		return
	}
	a.bind(vreg, r, false)
	if v.feeds != mir.None && a.shared(v, v.class.Regs()&^noReg.Set()) == noReg {
		a.values[v.feeds].want = r
	}
}
