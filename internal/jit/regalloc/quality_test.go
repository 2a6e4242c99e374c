package regalloc_test

import (
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/regalloc"
)

type builder struct{ *mir.Func }

func newBuilder(regs int, optimized bool) builder {
	f := new(mir.Func)
	f.Reset(machine(regs), optimized)
	return builder{f}
}

func (b builder) def(k abi.Kind) mir.VReg {
	v := b.NewVReg(k)
	b.Emit(mir.Inst{Op: opPlain}, mir.Def(v))
	return v
}

func (b builder) add(x, y mir.VReg) mir.VReg {
	v := b.NewVReg(b.Values[x].Kind)
	b.Emit(mir.Inst{Op: opAdd}, mir.With(v, isa.DefTied(1)), mir.Use(x), mir.With(y, isa.UseRegOrMem))
	return v
}

func (b builder) use(values ...mir.VReg) {
	for _, v := range values {
		b.Emit(mir.Inst{Op: opPlain}, mir.Use(v))
	}
}

func (b builder) op(op isa.Opcode, operands ...mir.Operand) int32 {
	b.Emit(mir.Inst{Op: op}, operands...)
	return int32(len(b.Insts) - 1)
}

const loopWeight = 100

// loop builds a sum over some values while others wait for the loop's end.
// If between is set, it emits code in the middle of each turn.
func (b builder) loop(summed, waiting int, between func()) {
	entry, head, exit := b.NewBlock(1, false), b.NewBlock(loopWeight, false), b.NewBlock(1, false)
	b.Start(entry)
	var values []mir.VReg
	for range summed + waiting {
		values = append(values, b.def(abi.I64))
	}
	b.op(opEnd)
	b.Link(head, b.NewConstant(abi.I64, 0))
	sum := b.NewVReg(abi.I64)
	b.Start(head, sum)
	if between != nil {
		between()
	}
	for _, v := range values[:summed] {
		sum = b.add(v, sum)
	}
	b.op(opEnd)
	b.Link(head, sum)
	b.Link(exit)
	b.Start(exit)
	b.use(append(values, sum)...)
	b.op(opEnd)
}

// traffic counts the moves and memory operands that run on every turn of a loop.
type traffic struct{ copies, loads, stores, operands int }

func hotTraffic(f *mir.Func, r *regalloc.Result) (t traffic) {
	count := func(moves []regalloc.Move) {
		for _, m := range moves {
			switch {
			case m.To.IsSlot():
				t.stores++
			case m.From.IsSlot():
				t.loads++
			default:
				t.copies++
			}
		}
	}
	hot := func(b mir.Block) bool { return b.Weight == loopWeight && !b.Cold }
	for _, b := range f.Blocks {
		for i := b.Insts.Start; i < b.Insts.End && hot(b); i++ {
			count(r.MovesBefore(i))
			for _, op := range f.OperandsOf(&f.Insts[i]) {
				if op.Loc.IsSlot() {
					t.operands++
				}
			}
		}
		for e := b.Edges.Start; e < b.Edges.End && hot(b); e++ {
			if hot(f.Blocks[f.Edges[e].To]) {
				count(r.MovesOnEdge(e))
			}
		}
	}
	return t
}

func TestLoopTraffic(t *testing.T) {
	coldCall := func(b builder) {
		slow, rest := b.NewBlock(loopWeight, true), b.NewBlock(loopWeight, false)
		b.op(opEnd)
		b.Link(slow)
		b.Link(rest)
		b.Start(slow)
		b.op(opCall)
		b.op(opEnd)
		b.Link(rest)
		b.Start(rest)
	}
	for _, c := range []struct {
		name            string
		summed, waiting int
		between         func(builder)
		want            traffic
	}{
		{"everything fits", 7, 0, func(builder) {}, traffic{}},
		{"unused values make way", 7, 20, func(builder) {}, traffic{}},
		{"the excess is read from memory", 10, 3, func(builder) {}, traffic{operands: 3}},
		{"a cold call", 6, 1, coldCall, traffic{}},
		{"a slow path", 6, 1, func(b builder) { b.op(opSlowPath) }, traffic{}},
		{"a clobbered register", 6, 0, func(b builder) { b.op(opDivide) }, traffic{}},
		{"a hot call", 3, 3, func(b builder) { b.op(opCall) }, traffic{loads: 1, stores: 1, operands: 3}},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBuilder(8, true)
			b.loop(c.summed, c.waiting, func() { c.between(b) })
			r := allocate(t, new(regalloc.Allocator), b.Func)
			if got := hotTraffic(b.Func, r); got != c.want {
				t.Errorf("got %+v, want %+v\n%s", got, c.want, regalloc.Dump(b.Func, r))
			}
		})
	}
}

// A value is carried through a loop in memory, and replaced on some turns.
func TestPhisShareASlot(t *testing.T) {
	b := newBuilder(8, true)
	entry, head, replace, join := b.NewBlock(1, false), b.NewBlock(loopWeight, false), b.NewBlock(1, false), b.NewBlock(loopWeight, false)
	exit, carried, merged := b.NewBlock(1, false), b.NewVReg(abi.I64), b.NewVReg(abi.I64)
	b.Start(entry)
	first := b.def(abi.I64)
	b.op(opEnd)
	b.Link(head, first)
	b.Start(head, carried)
	b.op(opCall)
	b.op(opEnd)
	b.Link(replace)
	b.Link(join, carried)
	b.Start(replace)
	other := b.def(abi.I64)
	b.op(opEnd)
	b.Link(join, other)
	b.Start(join, merged)
	b.op(opCall)
	b.op(opEnd)
	b.Link(head, merged)
	b.Link(exit)
	b.Start(exit)
	b.use(merged)
	b.op(opEnd)
	r := allocate(t, new(regalloc.Allocator), b.Func)
	if got := hotTraffic(b.Func, r); got != (traffic{}) || r.SpillBytes != 8 {
		t.Errorf("got %+v\n%s", got, regalloc.Dump(b.Func, r))
	}
}

func TestArgumentsAreComputedInPlace(t *testing.T) {
	b := newBuilder(8, false)
	b.Start(b.NewBlock(1, false))
	x, y := b.def(abi.I64), b.def(abi.I64)
	b.op(opCall, mir.With(b.add(x, y), isa.UseFixed(5)), mir.With(y, isa.UseFixed(3)))
	r := allocate(t, new(regalloc.Allocator), b.Func)
	for i := range b.Insts {
		if len(r.MovesBefore(int32(i))) > 0 {
			t.Fatal(regalloc.Dump(b.Func, r))
		}
	}
}

func TestBackEdgeNeedsNoDetour(t *testing.T) {
	b := newBuilder(8, true)
	entry, head, exit := b.NewBlock(1, false), b.NewBlock(loopWeight, false), b.NewBlock(1, false)
	b.Start(entry)
	b.op(opEnd)
	b.Link(head, b.NewConstant(abi.I64, 0))
	old := b.NewVReg(abi.I64)
	b.Start(head, old)
	next := b.def(abi.I64)
	b.use(old)
	branch := b.op(opEnd)
	b.Link(head, next)
	b.Link(exit)
	b.Start(exit)
	b.use(next)
	r := allocate(t, new(regalloc.Allocator), b.Func)
	if len(r.MovesBefore(branch)) != 1 || len(r.MovesOnEdge(b.Blocks[head].Edges.Start)) != 0 {
		t.Error(regalloc.Dump(b.Func, r))
	}
}

func TestSlotsAreReused(t *testing.T) {
	b := newBuilder(8, false)
	b.Start(b.NewBlock(1, false))
	for range 50 {
		values := []mir.VReg{b.def(abi.I32), b.def(abi.V256), b.def(abi.V128)}
		b.op(opCall)
		b.use(values...)
	}
	if r := allocate(t, new(regalloc.Allocator), b.Func); r.SpillBytes != 8+32+16 {
		t.Errorf("the spill area has %d bytes", r.SpillBytes)
	}
}

// reloaded has a reference that is in a register and in its slot at a slow path.
func reloaded() (f *mir.Func, slowPath int32) {
	b := newBuilder(8, false)
	b.Start(b.NewBlock(1, false))
	object, unused := b.def(abi.Ref), b.def(abi.ByRef)
	b.op(opCall)
	b.use(object, unused)
	slowPath = b.op(opSlowPath)
	b.op(opCall)
	b.use(object)
	return b.Func, slowPath
}

func TestStackMapHasEveryLiveCopy(t *testing.T) {
	f, slowPath := reloaded()
	m := allocate(t, new(regalloc.Allocator), f).StackMap(slowPath)
	if isa.RegSet(m.RefRegs).Len() != 1 || m.ByRefRegs != 0 || len(m.Slots) != 1 || m.Slots[0].Kind != abi.Ref {
		t.Errorf("got %+v", m)
	}
}

func TestCheckFindsFaults(t *testing.T) {
	for name, spoil := range map[string]func(f *mir.Func, r *regalloc.Result, slowPath int32){
		"a wrong operand": func(f *mir.Func, _ *regalloc.Result, _ int32) { f.Operands[2].Loc = mir.RegLoc(7) },
		"a wrong reload": func(_ *mir.Func, r *regalloc.Result, _ int32) {
			r.MovesBefore(3)[0].From ^= mir.SlotLoc(8) ^ mir.SlotLoc(0)
		},
		"a wrong root kind":  func(_ *mir.Func, r *regalloc.Result, i int32) { r.StackMap(i).Slots[0].Kind = abi.ByRef },
		"an unreported copy": func(_ *mir.Func, r *regalloc.Result, i int32) { r.StackMap(i).Slots[0] = r.StackMap(2).Slots[1] },
		"a lost register":    func(f *mir.Func, _ *regalloc.Result, _ int32) { f.Insts[1].Op = opCall },
	} {
		f, slowPath := reloaded()
		r := allocate(t, new(regalloc.Allocator), f)
		if spoil(f, r, slowPath); regalloc.Check(f, r) == nil {
			t.Errorf("%s went unnoticed:\n%s", name, regalloc.Dump(f, r))
		}
	}
}

// chain builds small loops in a row, of twelve instructions each, with a few values that span them all.
func chain(blocks int, optimized bool) *mir.Func {
	b := newBuilder(13, optimized)
	b.Start(b.NewBlock(1, false))
	shared := []mir.VReg{b.def(abi.Ref), b.def(abi.I64), b.def(abi.I64)}
	for range blocks {
		next := b.NewBlock(8, false)
		b.Link(next)
		b.Start(next)
		for range 3 {
			b.use(b.add(b.def(abi.I64), shared[1]))
		}
		b.op(opCall, mir.With(shared[0], isa.UseFixed(7)), mir.With(b.def(abi.Ref), isa.UseFixed(6)))
		b.op(opEnd, mir.Use(shared[2]))
		b.Link(next)
	}
	return b.Func
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for seed := range uint64(20) {
		var a regalloc.Allocator
		var f mir.Func
		randomFunc(&f, seed)
		a.Run(&f)
		if n := testing.AllocsPerRun(3, func() { a.Run(&f) }); n != 0 {
			t.Errorf("seed %d: %v allocations", seed, n)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for name, f := range map[string]*mir.Func{"baseline": chain(5, false), "optimized": chain(5, true), "huge": chain(10000, true)} {
		b.Run(name, func(b *testing.B) {
			var a regalloc.Allocator
			for b.Loop() {
				a.Run(f)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(f.Insts)), "ns/inst")
		})
	}
}

func TestConstantsStayInSpareRegisters(t *testing.T) {
	const regs, constants = 8, 2
	for _, c := range []struct {
		name   string
		summed int
		want   traffic
	}{
		{"registers to spare", 1, traffic{}},
		{"none to spare", regs - 2, traffic{copies: constants}},
	} {
		b := newBuilder(regs, true)
		b.loop(c.summed, 0, func() {
			for i := range int32(constants) {
				b.use(b.NewConstant(abi.I64, i))
			}
		})
		r := new(regalloc.Allocator).Run(b.Func)
		if err := regalloc.Check(b.Func, r); err != nil {
			t.Fatal(err)
		}
		// The sum moves from register to register, in the same way with constants as without.
		plain := newBuilder(regs, true)
		plain.loop(c.summed, 0, nil)
		c.want.copies += hotTraffic(plain.Func, new(regalloc.Allocator).Run(plain.Func)).copies
		if got := hotTraffic(b.Func, r); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}
