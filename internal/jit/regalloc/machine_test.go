package regalloc_test

import (
	"fmt"
	"testing"

	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/regalloc"
)

const (
	opPlain isa.Opcode = iota
	opAdd
	opCopy
	opDivide
	opCall
	opSlowPath
	opEnd
)

// machine makes a target with the given number of registers in each class.
func machine(regs int) *isa.Target {
	t := &isa.Target{Descs: []isa.Desc{
		opPlain:    {Name: "plain"},
		opAdd:      {Name: "add", Effects: isa.Commutative},
		opCopy:     {Name: "copy", Effects: isa.Copy},
		opDivide:   {Name: "divide", Clobbers: isa.Reg(1).Set()},
		opCall:     {Name: "call", Effects: isa.Call | isa.Safepoint},
		opSlowPath: {Name: "slow", Effects: isa.Safepoint},
		opEnd:      {Name: "end", Effects: isa.Terminator},
	}}
	for c := range isa.ClassCount {
		t.Allocatable |= (1<<regs - 1) << c.Reg(0)
		t.Scratch[c] = c.Reg(0) + isa.Reg(regs)
	}
	for r := range t.RegNames {
		t.RegNames[r] = fmt.Sprintf("%c%d", "rx"[isa.Reg(r).Class()], isa.Reg(r).Number())
	}
	return t
}

func allocate(t *testing.T, a *regalloc.Allocator, f *mir.Func) *regalloc.Result {
	t.Helper()
	r := a.Run(f)
	if err := regalloc.Check(f, r); err != nil {
		t.Fatalf("%v\n%s", err, regalloc.Dump(f, r))
	}
	return r
}
