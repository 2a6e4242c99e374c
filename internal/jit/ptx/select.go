package ptx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/native"
)

// A selector turns the IR of one function into instructions.
type selector struct {
	*function
	module *compilation
	f      *ir.Func
	graph  ir.Graph
	facts  []fact // by value ID

	registers map[role][]operand
	slots     map[*ir.Slot]*variable
	// nonNull has the blocks in which an address has been tested.
	nonNull map[*ir.Value][]*ir.Block
	floor   operand // the lowest address that the stack may reach, if it is guarded
	faults  []int   // the sites that the function has, as indexes of the module's
	labels  int
}

// A role is a use of registers for a value.
type role struct {
	value *ir.Value
	// specific is the value as an address within its state space. Otherwise an address is generic.
	specific bool
	// incoming is what a phi is about to become. Its own registers may be needed until then.
	incoming bool
}

func (c *compilation) selectInstructions() {
	s := &selector{
		function: c.current, module: c, f: &c.f,
		registers: map[role][]operand{}, slots: map[*ir.Slot]*variable{}, nonNull: map[*ir.Value][]*ir.Block{},
	}
	s.graph.Compute(s.f)
	s.keepResultInFrame()
	s.findFacts()
	s.prologue()
	for i, b := range s.f.Blocks {
		if i > 0 {
			s.label(blockLabel(b))
		}
		for _, v := range b.Values[:len(b.Values)-1] {
			s.selectValue(v)
		}
		var next *ir.Block
		if i+1 < len(s.f.Blocks) {
			next = s.f.Blocks[i+1]
		}
		s.selectTerminator(b, next)
	}
	s.reportFaults()
}

func blockLabel(b *ir.Block) string { return "$B" + strconv.Itoa(int(b.ID)) }

func (s *selector) newLabel() string {
	s.labels++
	return "$L" + strconv.Itoa(s.labels)
}

// regsFor returns one register, or for a vector one for each of its words.
func (s *selector) regsFor(r role) []operand {
	if s.registers[r] == nil {
		s.registers[r] = s.newRegs(r.value.Type)
	}
	return s.registers[r]
}

func (s *selector) newRegs(t ir.Type) []operand {
	regs := make([]operand, max(t.Size()/8, 1))
	for i := range regs {
		regs[i] = s.newReg(classOf(t))
	}
	return regs
}

// words returns the operands that hold v.
func (s *selector) words(v *ir.Value) []operand {
	switch v.Op {
	case ir.Const:
		return slices.Repeat([]operand{constant(classOf(v.Type), v.Int)}, int(max(v.Type.Size()/8, 1)))
	case ir.Symbol, ir.SlotAddr:
		start := s.compute("AddressOf", named(s.memoryOf(v).name))
		return []operand{s.plus(s.compute("cvta"+s.memoryOf(v).space.String()+".u64", start), v.Int)}
	}
	return s.regsFor(role{value: v})
}

// of returns the operand that holds a scalar.
func (s *selector) of(v *ir.Value) operand { return s.words(v)[0] }

// specific returns an address within its state space.
func (s *selector) specific(v *ir.Value) operand {
	switch {
	case v.Op == ir.Symbol || v.Op == ir.SlotAddr:
		return s.plus(s.compute("AddressOf", named(s.memoryOf(v).name)), v.Int)
	case s.factOf(v).space == isNull:
		return number(0)
	}
	return s.regsFor(role{value: v, specific: true})[0]
}

func (s *selector) plus(address operand, offset int64) operand {
	if offset == 0 {
		return address
	}
	return s.compute("add.s64", address, constant(b64, offset))
}

// memoryOf returns the variable that a Symbol or a SlotAddr is in.
func (s *selector) memoryOf(v *ir.Value) *variable {
	if v.Op == ir.Symbol {
		of := s.module.variableOf(v)
		if !slices.Contains(s.variables, of) {
			s.variables = append(s.variables, of)
		}
		return of
	}
	if s.slots[v.Slot()] == nil {
		s.slots[v.Slot()] = s.newLocal(int(v.Slot().Shape.Size))
	}
	return s.slots[v.Slot()]
}

func (s *selector) newLocal(size int) *variable {
	v := &variable{name: "$local" + strconv.Itoa(len(s.locals)), space: inLocal, size: size, align: 8}
	if size >= widestAccess {
		v.align = widestAccess
	}
	s.locals, s.localBytes = append(s.locals, v), s.localBytes+native.AlignUp(size, widestAccess)
	return v
}

func (s *selector) selectValue(v *ir.Value) {
	switch v.Op {
	case ir.Result, ir.Barrier, ir.KeepAlive, ir.Poll:
	case ir.Param:
		s.selectParam(v)
	case ir.Phi:
		s.eachPhiRegister(v, func(r role, i int) {
			s.move(s.regsFor(r)[i], s.regsFor(role{v, r.specific, true})[i])
		})
	case ir.Call:
		s.selectCall(v)
	case ir.Check:
		s.faultIf(s.compare(v.Cond.Negated(v.Args[0].Type), v.Args[0], v.Args[1]), abi.Failure(v.Int).Exception(), v.Pos)
	case ir.Machine, ir.Intrinsic:
		s.selectRow(v, instructions().rows[v.Int])
	case ir.Load, ir.Store, ir.Move, ir.Zero, ir.NullCheck, ir.StackAlloc, ir.Fence, ir.AtomicAdd, ir.AtomicSwap, ir.AtomicCompareSwap:
		s.selectMemory(v)
	default:
		s.selectArithmetic(v)
		if s.factOf(v).space.isSpecific() {
			s.selectSpecific(v)
		}
	}
}

// selectSpecific repeats, within a state space, the arithmetic that gives the address v.
func (s *selector) selectSpecific(v *ir.Value) {
	switch result := s.specific(v); v.Op {
	case ir.Cast:
		s.move(result, s.specific(v.Args[0]))
	case ir.Select:
		s.emit("selp.b64", result, s.specific(v.Args[2]), s.specific(v.Args[3]), s.compare(v.Cond, v.Args[0], v.Args[1]))
	default:
		base, offset := s.baseOf(v), v.Args[1]
		if base == offset {
			offset = v.Args[0]
		}
		s.emit(v.Op.String()+".s64", result, s.specific(base), s.of(offset))
	}
}

// selectRow emits an instruction that a method of Ilk.Gpu stands for.
func (s *selector) selectRow(v *ir.Value, r *row) {
	switch {
	case r.Name == "Fault":
		s.emit("bra", s.faultLabel(fmt.Sprint(v.Aux), v.Pos))
	case strings.HasPrefix(r.Name, "atom."):
		s.checkNull(v.Args[0], v)
		s.atomic(v, strings.TrimPrefix(r.Name, "atom."))
	default:
		var operands []operand
		if v.Type != abi.Void {
			operands = append(operands, s.of(v))
		}
		for _, a := range v.Args {
			operands = append(operands, s.of(a))
		}
		s.emit(r.Name, operands...)
	}
}
