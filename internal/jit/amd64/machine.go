package amd64

import (
	"math"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

// machine selects the instruction that v names. The arguments are its inputs in
// the order of its row. If it only sets flags, one more is the condition to test.
func (s *selector) machine(v *ir.Value) {
	op, wanted := asm.Decode(v.Int)
	opcode := registerOpcodes[op]
	desc, fields := &s.mir.Target.Descs[opcode], forms[opcode].fields
	args, result := v.Args, 0
	if desc.Is(isa.Commutative) && s.isInMemory(args[0]) && !s.isInMemory(args[1]) {
		args[0], args[1] = args[1], args[0]
	}
	var rm operand
	var imm *ir.Value
	regs := make([]mir.VReg, 0, 8)
	for i, o := range desc.Operands {
		switch {
		case o.Mode.IsDef():
			if regs = append(regs, mir.None); result == wanted {
				regs[len(regs)-1] = s.reg(v)
			}
			result++
			continue
		case o.Form == isa.Immediate:
			imm = args[0]
		case o.Policy == isa.RegOrMem && (!strings.HasSuffix(op.Inputs(), "i") || args[len(args)-1].Op == ir.Const):
			rm = s.source(args[0])
		case fields[i] == asm.FieldRM:
			rm = register(s.reg(args[0]))
		default:
			regs = append(regs, s.reg(args[0]))
		}
		args = args[1:]
	}
	switch in := s.emit(op, machineKind(op, v), rm, regs...); {
	case result == 0:
		s.pseudo(opSetIf, abi.I32, mir.Def(s.reg(v))).Cond = uint8(args[0].Int)
	case imm == nil:
	case imm.Op == ir.Const:
		in.Imm = imm.Int & math.MaxUint8
	default:
		in.Op, in.Aux = opEachImmediate, int32(opcode)
		s.mir.AddOperand(mir.Use(s.reg(imm)))
		s.mir.AddOperand(mir.With(s.mir.NewVReg(abi.I64), isa.EarlyDefReg))
	}
}

func (s *selector) isInMemory(v *ir.Value) bool { return s.canFold(v) || s.isNearbyVector(v) }

// isNearbyVector reports whether v is a constant vector that is not worth a register.
func (s *selector) isNearbyVector(v *ir.Value) bool { return v.Op == ir.Vector && s.isPrivate(v) }

// machineKind returns the kind that sizes the operands of v's instruction.
func machineKind(op asm.Op, v *ir.Value) abi.Kind {
	kind, vector := abi.I32, op.SizedByVector()
	consider := func(k abi.Kind) {
		if k.InVectorRegister() == vector && k.Size() > kind.Size() {
			kind = untraced(k)
		}
	}
	consider(v.Type)
	for _, arg := range v.Args {
		consider(arg.Type)
	}
	if vector {
		return max(kind, abi.V128)
	}
	return kind
}

func (s *selector) vectorLiteral(v *ir.Value) operand {
	l := literal{bytes: v.Type.Size()}
	for i, word := range v.Args {
		l.words[i] = uint64(word.Int)
	}
	return operand{anchor: atLiteral, ref: s.addLiteral(l)}
}

func (s *selector) vector(v *ir.Value) { s.emit(asm.Vmovups, v.Type, s.vectorLiteral(v), s.reg(v)) }

// flagsOf returns the condition under which v is not zero, if the flags still say.
func (s *selector) flagsOf(v *ir.Value) (condition, bool) {
	if v.Op != ir.Machine || !s.isPrivate(v) {
		return never, false
	}
	last := &s.mir.Insts[len(s.mir.Insts)-1]
	if last.Op != opSetIf || s.mir.OperandsOf(last)[0].VReg != s.reg(v) {
		return never, false
	}
	s.absorbed = true
	return condition(last.Cond), true
}

// eachImmediate emits an instruction whose immediate is not known, once for
// every value, and jumps to the right one.
func (e *emitter) eachImmediate(in instruction) {
	last := len(in.operands) - 1
	one := *in.Inst
	one.Op = isa.Opcode(in.Aux)
	first, done := len(e.targets), e.asm.NewLabel()
	for range math.MaxUint8 + 1 {
		e.targets = append(e.targets, e.asm.NewLabel())
	}
	e.op(asm.Movzx8, abi.I32, in.reg(last), asm.R(in.reg(last-1)))
	e.jumpThroughTable(first, in.reg(last))
	weight := e.blockWeight(e.block)
	for imm, label := range e.targets[first:] {
		e.startBlock(label, weight/(math.MaxUint8+1))
		one.Imm = int64(imm)
		e.machine(instruction{&one, in.index, in.operands}, e.mir.Desc(&one))
		e.jump(done)
	}
	e.startBlock(done, weight)
}
