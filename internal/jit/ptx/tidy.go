package ptx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/jit/isa"
)

const (
	leaves    = isa.Call | isa.Branch | isa.Return | isa.Terminator
	necessary = isa.MayStore | isa.SideEffects | leaves
)

// removeDeadCode deletes what no effect depends on. Selection leaves much: it
// computes each address both as a generic one and within its state space.
func (c *code) removeDeadCode() {
	writers := make([][]*inst, c.regs+1)
	live := map[*inst]bool{}
	var work []*inst
	keep := func(in *inst) {
		if !live[in] {
			live[in], work = true, append(work, in)
		}
	}
	for _, in := range c.insts {
		for i, o := range in.operands {
			if in.Operands[i].Mode.IsDef() {
				writers[o.n] = append(writers[o.n], in)
			}
		}
		if in.Is(necessary) {
			keep(in)
		}
	}
	for len(work) > 0 {
		in := work[0]
		work = work[1:]
		for _, r := range in.uses() {
			if writers[r.n] == nil {
				panic(in.Name + " reads a register that nothing writes")
			}
			for _, writer := range writers[r.n] {
				keep(writer)
			}
		}
	}
	c.insts = slices.DeleteFunc(c.insts, func(in *inst) bool { return !live[in] })
}

func (in *inst) uses() (regs []reg) {
	if in.guard.n != 0 {
		regs = append(regs, in.guard)
	}
	for i, o := range in.operands {
		if o.n != 0 && !in.Operands[i].Mode.IsDef() {
			regs = append(regs, o.reg)
		}
	}
	return regs
}

const (
	widestAccess = 16
	// mergeWindow is how many instructions apart two accesses may be and still become one.
	mergeWindow = 32
)

// mergeAccesses turns loads of neighbouring words into one vector load, and stores likewise.
func (c *code) mergeAccesses() {
	for i, in := range c.insts {
		if in == nil || in.align == 0 || in.guard.n != 0 || in.Is(isa.SideEffects) {
			continue
		}
		_, value := in.access()
		size := int64(classes[value.class].bits / 8)
		for n := min(in.align, widestAccess) / size; n > 1; n /= 2 {
			if c.merge(i, int(n), size) {
				break
			}
		}
	}
	c.insts = slices.DeleteFunc(c.insts, func(in *inst) bool { return in == nil })
}

// access returns the operands of a scalar load or store.
func (in *inst) access() (address, value operand) {
	if in.Is(isa.MayLoad) {
		return in.operands[1], in.operands[0]
	}
	return in.operands[0], in.operands[1]
}

// merge makes one access of the n that start at the address of instruction first, if there are so many.
func (c *code) merge(first, n int, size int64) bool {
	lead := c.insts[first]
	dot := strings.LastIndexByte(lead.Name, '.')
	wide := instructions().byName[fmt.Sprintf("%s.v%d%s", lead.Name[:dot], n, lead.Name[dot:])]
	if wide == nil {
		return false
	}
	start, _ := lead.access()
	members, lanes := []int{}, make([]operand, n)
	for i := first; len(members) < n; i++ {
		if i == min(len(c.insts), first+mergeWindow) {
			return false
		}
		in := c.insts[i]
		if in == nil {
			continue
		}
		if in.row == lead.row && in.guard.n == 0 {
			address, value := in.access()
			distance := address.offset - start.offset
			if lane := distance / size; address.reg == start.reg && address.text == start.text &&
				distance%size == 0 && lane >= 0 && lane < int64(n) && lanes[lane].n == 0 {
				members, lanes[lane] = append(members, i), value
				continue
			}
		}
		if in.Is(necessary) || in.Is(isa.MayLoad) && lead.Is(isa.MayStore) {
			return false
		}
	}
	for _, i := range members {
		c.insts[i] = nil
	}
	// Loads move up to the first, and stores down to the last.
	if lead.Is(isa.MayStore) {
		first = members[n-1]
	}
	c.insts[first] = &inst{row: wide, operands: append(lanes, start)}
	return true
}
