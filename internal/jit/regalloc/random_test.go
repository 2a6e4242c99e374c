package regalloc_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/regalloc"
)

// A generator makes random functions, irreducible ones included.
type generator struct {
	*rand.Rand
	f     *mir.Func
	avail []mir.VReg // the values whose definitions dominate the current point
}

var kinds = []abi.Kind{abi.I32, abi.I64, abi.Ref, abi.Ref, abi.ByRef, abi.F64, abi.V128, abi.V256}

func (g *generator) kind() abi.Kind { return kinds[g.IntN(len(kinds))] }

func (g *generator) value(k abi.Kind) mir.VReg {
	for try := 0; try < 20 && len(g.avail) > 0; try++ {
		reach := len(g.avail)
		if try < 3 {
			reach = min(reach, 4)
		}
		if v := g.avail[len(g.avail)-1-g.IntN(reach)]; g.f.Values[v].Kind == k {
			return v
		}
	}
	v := g.f.NewConstant(k, 0)
	if g.IntN(4) == 0 {
		g.avail = append(g.avail, v)
	}
	return v
}

func (g *generator) use(k abi.Kind, c isa.Constraint) mir.Operand { return mir.With(g.value(k), c) }
func (g *generator) def(k abi.Kind, c isa.Constraint) mir.Operand {
	return mir.With(g.f.NewVReg(k), c)
}

// fixed returns up to n operands in distinct registers.
func (g *generator) fixed(n int, operand func(abi.Kind, isa.Constraint) mir.Operand, in func(isa.Reg) isa.Constraint) (ops []mir.Operand) {
	for _, number := range g.Perm(4)[:g.IntN(n+1)] {
		k := g.kind()
		ops = append(ops, operand(k, in(isa.ClassOf(k).Reg(abi.Reg(number)))))
	}
	return ops
}

func (g *generator) state() (ops []mir.Operand) {
	for range g.IntN(3) * g.IntN(6) {
		ops = append(ops, g.use(g.kind(), isa.UseInState))
	}
	return ops
}

func (g *generator) inst() (isa.Opcode, []mir.Operand) {
	k := g.kind()
	late := isa.Constraint{Mode: isa.LateUse, Policy: isa.Policy(g.IntN(2)) * isa.RegOrMem}
	switch g.IntN(12) {
	case 0:
		target := []mir.Operand{g.use(abi.I64, isa.UseReg), g.use(k, isa.Constraint{Policy: isa.Anywhere})}
		return opCall, slices.Concat(g.fixed(4, g.use, isa.UseFixed), target[g.IntN(3):], g.state(), g.fixed(2, g.def, isa.DefFixed))
	case 1:
		return opSlowPath, append(g.state(), g.def(abi.Ref, isa.EarlyDefReg), g.use(k, late), g.use(g.kind(), isa.UseReg))
	case 2:
		return opSlowPath, append(g.state(), g.def(k, isa.DefReg))
	case 3:
		unwanted := mir.With(mir.None, isa.DefFixed(1))
		ops := []mir.Operand{g.def(abi.I64, isa.DefFixed(0)), g.use(abi.I64, isa.UseFixed(0)), g.use(abi.I64, late), unwanted}
		if g.IntN(2) == 0 {
			return opPlain, ops[g.IntN(2)*3:]
		}
		return opDivide, ops[:3]
	case 4:
		return opCopy, []mir.Operand{g.def(k, isa.DefReg), g.use(k, isa.UseReg)}
	case 5:
		return opPlain, []mir.Operand{g.def(abi.I32, isa.DefTied(1)), g.use(abi.I32, isa.UseReg), g.use(abi.I32, isa.UseFixed(2))}
	case 6:
		return opPlain, []mir.Operand{g.use(k, isa.UseRegOrMem), mir.Use(mir.None), g.use(k, isa.UseRegOrMem), g.def(k, isa.DefReg), g.def(k, isa.DefReg)}
	case 7:
		return opPlain, []mir.Operand{g.def(k, isa.DefTied(1)), g.use(k, isa.UseReg), g.use(k, late), g.use(k, isa.UseReg), g.def(k, isa.EarlyDefReg)}
	case 8:
		return opAdd, []mir.Operand{g.def(k, isa.DefReg), g.use(k, isa.UseReg), g.use(k, isa.UseRegOrMem)}
	case 9:
		return opPlain, []mir.Operand{g.def(k, isa.DefReg)}
	}
	return opAdd, []mir.Operand{g.def(k, isa.DefTied(1)), g.use(k, isa.UseReg), g.use(k, isa.UseRegOrMem)}
}

func (g *generator) emit(op isa.Opcode, ops []mir.Operand) {
	g.f.Emit(mir.Inst{Op: op}, ops...)
	for _, o := range ops {
		if o.Mode.IsDef() && o.VReg != mir.None {
			g.avail = append(g.avail, o.VReg)
		}
	}
}

// graph returns the successors and the dominators of n blocks, which the first reaches.
func (g *generator) graph(n int) (succs [][]int, doms []uint64) {
	succs, doms = make([][]int, n), make([]uint64, n)
	for b := 1; b < n; b++ {
		from := b - 1 - g.IntN(min(b, 3))
		succs[from], doms[b] = append(succs[from], b), 1<<n-1
		if from = g.IntN(n); g.IntN(2) == 0 {
			succs[from] = append(succs[from], b)
		}
	}
	doms[0] = 1
	for range n {
		for from, list := range succs {
			for _, to := range list {
				doms[to] &= doms[from] | 1<<to
			}
		}
	}
	return succs, doms
}

// region adds an entry and the blocks that it reaches.
func (g *generator) region(n int, filter bool) {
	f, first := g.f, mir.BlockID(len(g.f.Blocks))
	succs, doms := g.graph(n)
	phis, defined := make([][]mir.VReg, n), make([][]mir.VReg, n)
	for b := range n {
		f.NewBlock(float32(int(1)<<g.IntN(6)), g.IntN(6) == 0)
		for range min(b, 1) * g.IntN(3) * g.IntN(8) {
			phis[b] = append(phis[b], f.NewVReg(g.kind()))
		}
	}
	f.Blocks[first].Filter = filter
	for b := range n {
		g.avail = nil
		for d := range b {
			if doms[b]&(1<<d) != 0 {
				g.avail = append(g.avail, defined[d]...)
			}
		}
		inherited := len(g.avail)
		g.avail = append(g.avail, phis[b]...)
		f.Start(first+mir.BlockID(b), phis[b]...)
		if b == 0 {
			g.emit(opPlain, g.fixed(4, g.def, isa.DefFixed))
		}
		for range g.IntN(12) {
			g.emit(g.inst())
		}
		g.emit(opEnd, []mir.Operand{g.use(g.kind(), isa.UseReg), g.use(g.kind(), isa.UseRegOrMem)}[g.IntN(3):])
		for _, to := range succs[b] {
			var args []mir.VReg
			for _, phi := range phis[to] {
				args = append(args, g.value(f.Values[phi].Kind))
			}
			f.Link(first+mir.BlockID(to), args...)
		}
		defined[b] = g.avail[inherited:]
	}
}

func randomFunc(f *mir.Func, seed uint64) {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0)), f: f}
	f.Reset(machine(5+g.IntN(3)*g.IntN(5)), g.IntN(3) > 0)
	g.region(1+g.IntN(16), false)
	for range g.IntN(3) {
		g.region(1+g.IntN(4), g.IntN(2) == 0)
	}
}

func TestRandomFunctions(t *testing.T) {
	var a regalloc.Allocator
	var f mir.Func
	for seed := range uint64(1000) {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) {
			randomFunc(&f, seed)
			allocate(t, &a, &f)
		}) {
			break
		}
	}
}

func FuzzAllocate(f *testing.F) {
	f.Add(uint64(1 << 32))
	f.Fuzz(func(t *testing.T, seed uint64) {
		var fn mir.Func
		randomFunc(&fn, seed)
		allocate(t, new(regalloc.Allocator), &fn)
	})
}
