package regalloc

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

// Check runs the allocated code symbolically, and reports the first operand or
// stack map that is wrong. It shares no analysis with the allocator.
//
// It tracks which values each location holds on every path. A safepoint is
// taken to move every object, so it spoils each reference that it does not report.
func Check(f *mir.Func, r *Result) error {
	c := checker{f: f, r: r, entries: make([]contents, len(f.Blocks))}
	if err := c.checkSlots(); err != nil {
		return err
	}
	c.findFilters()
	// What a block starts with only shrinks, so an error found early is a real one.
	queued := make([]bool, len(f.Blocks))
	queue := c.entryBlocks()
	for _, b := range queue {
		c.entries[b] = contents{}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		b := &f.Blocks[queue[0]]
		queued[queue[0]] = false
		state := maps.Clone(c.entries[queue[0]])
		for i := b.Insts.Start; i < b.Insts.End; i++ {
			if err := c.run(state, i, c.inFilter[queue[0]]); err != nil {
				return fmt.Errorf("regalloc: b%d, instruction %d (%s): %w", queue[0], i, f.Desc(&f.Insts[i]).Name, err)
			}
		}
		for e := b.Edges.Start; e < b.Edges.End; e++ {
			changed, err := c.follow(maps.Clone(state), e)
			to := f.Edges[e].To
			if err != nil {
				return fmt.Errorf("regalloc: edge from b%d to b%d: %w", queue[0], to, err)
			}
			if changed && !queued[to] {
				queued[to], queue = true, append(queue, to)
			}
		}
	}
	return nil
}

type checker struct {
	f       *mir.Func
	r       *Result
	entries []contents // nil for a block that has not been reached
	// filtered has the slots that filters write. They may run at any safepoint of other code.
	filtered map[mir.Loc]bool
	inFilter []bool // by block
}

// contents lists the names of the value in each location. The lists are shared, so never changed.
type contents map[mir.Loc][]mir.VReg

func (s contents) at(l mir.Loc) []mir.VReg {
	if l.IsConstant() {
		return []mir.VReg{l.Constant()}
	}
	return s[l]
}

func (s contents) forget(drop func(l mir.Loc, v mir.VReg) bool) {
	for l, names := range s {
		dropped := func(v mir.VReg) bool { return drop(l, v) }
		if !slices.ContainsFunc(names, dropped) {
			continue
		}
		if s[l] = slices.DeleteFunc(slices.Clone(names), dropped); len(s[l]) == 0 {
			delete(s, l)
		}
	}
}

func (c *checker) entryBlocks() (entries []mir.BlockID) {
	hasPred := make([]bool, len(c.f.Blocks))
	for _, e := range c.f.Edges {
		hasPred[e.To] = true
	}
	for b, has := range hasPred {
		if !has {
			entries = append(entries, mir.BlockID(b))
		}
	}
	return entries
}

func (c *checker) findFilters() {
	c.filtered, c.inFilter = map[mir.Loc]bool{}, make([]bool, len(c.f.Blocks))
	note := func(moves []Move) {
		for _, m := range moves {
			c.filtered[m.To] = m.To.IsSlot()
		}
	}
	var visit func(id mir.BlockID)
	visit = func(id mir.BlockID) {
		if c.inFilter[id] {
			return
		}
		c.inFilter[id] = true
		b := &c.f.Blocks[id]
		for i := b.Insts.Start; i < b.Insts.End; i++ {
			note(c.r.MovesBefore(i))
		}
		for e := b.Edges.Start; e < b.Edges.End; e++ {
			note(c.r.MovesOnEdge(e))
			visit(c.f.Edges[e].To)
		}
	}
	for id, b := range c.f.Blocks {
		if b.Filter {
			visit(mir.BlockID(id))
		}
	}
}

func (c *checker) name(l mir.Loc) string { return l.Format(c.f.Target) }

func (c *checker) applyMoves(state contents, moves []Move) error {
	for _, m := range moves {
		class := isa.ClassOf(m.Kind)
		names := slices.DeleteFunc(slices.Clone(state.at(m.From)), func(v mir.VReg) bool {
			return c.f.Values[v].Kind.Size() > m.Kind.Size()
		})
		switch {
		case !m.To.IsReg() && (!m.To.IsSlot() || !m.From.IsReg()),
			m.From.IsReg() && m.From.Reg().Class() != class, m.To.IsReg() && m.To.Reg().Class() != class:
			return fmt.Errorf("no instruction moves %v from %s to %s", m.Kind, c.name(m.From), c.name(m.To))
		case len(names) == 0:
			return fmt.Errorf("a move reads %s, which holds no %v", c.name(m.From), m.Kind)
		}
		state[m.To] = names
	}
	for _, r := range c.f.Target.Scratch {
		delete(state, mir.RegLoc(r))
	}
	return nil
}

// follow takes an edge, and reports whether that changed what its target starts with.
func (c *checker) follow(state contents, edge int32) (bool, error) {
	if err := c.applyMoves(state, c.r.MovesOnEdge(edge)); err != nil {
		return false, err
	}
	e := c.f.Edges[edge]
	phis, args := c.f.List(c.f.Blocks[e.To].Phis), c.f.List(e.Args)
	for l, names := range state {
		renamed := slices.DeleteFunc(slices.Clone(names), func(v mir.VReg) bool { return slices.Contains(phis, v) })
		for i, arg := range args {
			if slices.Contains(names, arg) {
				renamed = append(renamed, phis[i])
			}
		}
		state[l] = renamed
	}
	known := c.entries[e.To]
	if known == nil {
		c.entries[e.To] = state
		return true, nil
	}
	changed := false
	known.forget(func(l mir.Loc, v mir.VReg) bool {
		lost := !slices.Contains(state[l], v)
		changed = changed || lost
		return lost
	})
	return changed, nil
}

func (c *checker) run(state contents, index int32, inFilter bool) error {
	if err := c.applyMoves(state, c.r.MovesBefore(index)); err != nil {
		return err
	}
	in := &c.f.Insts[index]
	ops, desc := c.f.OperandsOf(in), c.f.Desc(in)
	if err := c.checkConstraints(ops, desc); err != nil {
		return err
	}
	for _, op := range ops {
		if op.Mode == isa.EarlyDef {
			delete(state, op.Loc)
		}
	}
	if err := c.checkUses(state, ops, isa.Use); err != nil {
		return err
	}
	if desc.Is(isa.Call) || desc.Clobbers != 0 {
		maps.DeleteFunc(state, func(l mir.Loc, _ []mir.VReg) bool {
			return l.IsReg() && (desc.Is(isa.Call) || desc.Clobbers.Has(l.Reg()))
		})
	}
	for _, op := range ops {
		if op.Mode == isa.Def && op.Policy == isa.Fixed {
			delete(state, mir.RegLoc(isa.Reg(op.Arg))) // even if nothing wants the result
		} else if op.Mode == isa.Def {
			delete(state, op.Loc)
		}
	}
	if desc.Is(isa.Safepoint) {
		state.forget(func(l mir.Loc, _ mir.VReg) bool { return !inFilter && c.filtered[l] })
		if err := c.collect(state, c.r.StackMap(index)); err != nil {
			return err
		}
	}
	if err := c.checkUses(state, ops, isa.LateUse); err != nil {
		return err
	}
	for _, op := range ops {
		if op.VReg != mir.None && op.Mode.IsDef() {
			if state[op.Loc] != nil {
				return fmt.Errorf("two results are in %s", c.name(op.Loc))
			}
			state[op.Loc] = []mir.VReg{op.VReg}
		}
	}
	return nil
}

func (c *checker) checkUses(state contents, ops []mir.Operand, mode isa.Mode) error {
	for _, op := range ops {
		if op.VReg != mir.None && op.Mode == mode && !slices.Contains(state.at(op.Loc), op.VReg) {
			return fmt.Errorf("v%d is not in %s", op.VReg, c.name(op.Loc))
		}
	}
	return nil
}

func (c *checker) checkConstraints(ops []mir.Operand, desc *isa.Desc) error {
	inMemory := 0
	for _, op := range ops {
		if op.VReg == mir.None {
			continue
		}
		regs := c.f.Target.Allocatable & isa.ClassOf(c.f.Values[op.VReg].Kind).Regs()
		ok := op.Loc.IsReg() && regs.Has(op.Loc.Reg())
		switch op.Policy {
		case isa.InReg:
			ok = ok && (op.Mode != isa.EarlyDef || !desc.Clobbers.Has(op.Loc.Reg()))
		case isa.Fixed:
			ok = op.Loc == mir.RegLoc(isa.Reg(op.Arg)) && op.Mode != isa.LateUse
		case isa.Tied:
			ok = ok && op.Loc == ops[op.Arg].Loc
		case isa.RegOrMem:
			if op.Loc.IsSlot() {
				inMemory++
				ok = inMemory == 1
			}
		case isa.Anywhere:
			ok = ok || op.Loc.IsSlot() || op.Loc.IsConstant()
		}
		if !ok {
			return fmt.Errorf("v%d may not be in %s", op.VReg, c.name(op.Loc))
		}
	}
	return nil
}

func (c *checker) collect(state contents, m StackMap) error {
	reported := map[mir.Loc]abi.Kind{}
	for kind, mask := range map[abi.Kind]uint32{abi.Ref: m.RefRegs, abi.ByRef: m.ByRefRegs} {
		for regs := isa.RegSet(mask); regs != 0; regs = regs.Rest() {
			reported[mir.RegLoc(regs.First())] = kind
		}
	}
	for _, root := range m.Slots {
		reported[mir.SlotLoc(root.Offset)] = root.Kind
	}
	if len(reported) != isa.RegSet(m.RefRegs).Len()+isa.RegSet(m.ByRefRegs).Len()+len(m.Slots) {
		return errors.New("the stack map names a location twice")
	}
	for l, kind := range reported {
		if !slices.ContainsFunc(state[l], func(v mir.VReg) bool { return c.f.Values[v].Kind == kind }) {
			return fmt.Errorf("the stack map names %s, which holds no %v", c.name(l), kind)
		}
	}
	state.forget(func(l mir.Loc, v mir.VReg) bool {
		value := c.f.Values[v]
		return value.Kind.IsTraced() && !value.Constant && !reported[l].IsTraced()
	})
	return nil
}

// checkSlots makes sure that slots lie apart within the spill area, which lets
// the rest take each for one location.
func (c *checker) checkSlots() error {
	owner := make([]mir.Loc, c.r.SpillBytes/wordBytes) // by word
	for _, m := range c.r.moves {
		if !m.To.IsSlot() {
			continue
		}
		start, size := m.To.Offset(), max(m.Kind.Size(), wordBytes)
		if start%size != 0 || start+size > c.r.SpillBytes {
			return fmt.Errorf("regalloc: %s is no place for %v", c.name(m.To), m.Kind)
		}
		for word := start / wordBytes; word < (start+size)/wordBytes; word++ {
			if owner[word] != 0 && owner[word] != m.To {
				return fmt.Errorf("regalloc: %s overlaps %s", c.name(m.To), c.name(owner[word]))
			}
			owner[word] = m.To
		}
	}
	return nil
}
