package amd64

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/backend"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

// needsNullTest reports whether v checks for null, but would not be sure to fault.
func needsNullTest(v *ir.Value) bool {
	return v.Flags&ir.Faults != 0 && (v.Int < 0 || v.Int >= abi.NullPageBytes)
}

// accessed returns the address that the load, store or atomic v touches.
func (s *selector) accessed(v *ir.Value) operand {
	if needsNullTest(v) {
		s.throwIfNull(v.Args[0])
	}
	return s.address(v.Args[0], v.Int)
}

func (s *selector) throwIfNull(v *ir.Value) {
	s.testZero(v, v.Type)
	s.throwIf(condition(asm.Equal), abi.FailNull)
}

// nullCheck touches an object, but tests any other address, which need not be readable.
func (s *selector) nullCheck(v *ir.Value) {
	if a := v.Args[0]; a.Type == abi.Ref {
		s.emit(asm.CmpTo, abi.I32, operand{anchor: unanchored, base: s.reg(a)}, s.reg(a))
	} else {
		s.throwIfNull(a)
	}
}

func (s *selector) load(v *ir.Value) {
	s.emit(loadOps[v.Mem], v.Mem.Widened(), s.accessed(v), s.reg(v))
	n := &s.notes[v.ID]
	n.inst, n.writes, n.effects = int32(len(s.mir.Insts)), s.writes, s.effects
	if v.HasEffect() {
		n.effects++
	}
}

func (s *selector) store(v *ir.Value) { s.storeAt(s.accessed(v), v.Mem, v.Args[1]) }

func (s *selector) storeAt(to operand, kind abi.Kind, v *ir.Value) {
	for v.Op == ir.Narrow && v.Mem.Size() >= kind.Size() || v.Op == ir.Truncate {
		v, s.absorbed = v.Args[0], true
	}
	switch size := kind.Size(); {
	case v.Op == ir.Const && size <= 4:
		unused := 64 - 8*size
		s.emit(asm.MovImm, kind, to).Imm = v.Int << unused >> unused
	case isImmediate(v) && size == wordBytes:
		s.setImmediate(s.emit(asm.MovImm, kind, to), v)
	default:
		s.emit(storeOps[kind], kind, to, s.reg(v))
	}
}

// A transfer is the copying or clearing of a block of memory.
type transfer struct {
	to, from operand
	bytes    int32
}

// unrolledBytes is the size above which a transfer is a loop.
const unrolledBytes = 256

func (s *selector) blockAddress(v *ir.Value, bytes int32) operand {
	// A loop needs the index for itself, and no displacement may overflow.
	a := s.address(v, 0)
	if a.index != mir.None && bytes > unrolledBytes || a.disp > backend.MaxFrameBytes || a.anchor == atSymbol && bytes > unrolledBytes {
		return operand{anchor: unanchored, base: s.reg(v)}
	}
	return a
}

func (s *selector) emitTransfer(op isa.Opcode, t transfer) {
	s.transfers = append(s.transfers, t)
	in := s.pseudo(op, abi.Void, mir.Use(t.to.base), mir.Use(t.to.index), mir.Use(t.from.base), mir.Use(t.from.index))
	in.Aux = int32(len(s.transfers) - 1)
}

func (s *selector) move(v *ir.Value) {
	bytes := v.Shape().Size
	s.emitTransfer(opMove, transfer{s.blockAddress(v.Args[0], bytes), s.blockAddress(v.Args[1], bytes), bytes})
}

func (s *selector) zero(v *ir.Value) {
	bytes := v.Shape().Size
	s.emitTransfer(opZero, transfer{to: s.blockAddress(v.Args[0], bytes), bytes: bytes})
}

func (s *selector) barrier(v *ir.Value) {
	if slot := s.address(v.Args[0], v.Int); slot.anchor != atFrame {
		s.addAddress(s.pseudo(opBarrier, abi.Void), slot)
	}
}

func (s *selector) atomic(v *ir.Value) {
	at, operand := s.accessed(v), s.reg(v.Args[1])
	old := s.reg(v)
	adjusted := v.Mem.IsSmall() || s.needsCleaning(v)
	if adjusted {
		old = s.mir.NewVReg(abi.I32)
	}
	switch v.Op {
	case ir.AtomicAdd:
		s.emit(asm.LockXadd, v.Mem, at, old, operand)
	case ir.AtomicSwap:
		s.emit(asm.Xchg, v.Mem, at, old, operand)
	default:
		s.emit(asm.LockCmpxchg, v.Mem, at, old, operand, s.reg(v.Args[2]))
	}
	if adjusted {
		s.emit(loadOps[v.Mem], abi.I32, register(old), s.reg(v))
	}
}

func (s *selector) stackAlloc(v *ir.Value) {
	s.pseudo(opStackAlloc, abi.I64, mir.Def(s.reg(v)), mir.Use(s.reg(v.Args[0])))
}

func (s *selector) keepAlive(v *ir.Value) {
	s.pseudo(opKeepAlive, abi.Void, mir.With(s.reg(v.Args[0]), isa.UseInState))
}

func (s *selector) newObject(v *ir.Value) {
	s.pseudo(opNew, abi.Ref, mir.Def(s.reg(v))).Aux = s.remember(v)
}

// newArray leaves a constant length for the emitter to find in v.
func (s *selector) newArray(v *ir.Value) {
	length := mir.None
	if v.Args[0].Op != ir.Const {
		length = s.reg(v.Args[0])
	}
	s.pseudo(opNewArray, abi.Ref, mir.With(s.reg(v), isa.EarlyDefReg), mir.Use(length)).Aux = s.remember(v)
}

var pseudoFor = [ir.OpCount]isa.Opcode{
	ir.Fence: opFence, ir.InitType: opInitType, ir.Poll: opPoll, ir.Countdown: opCountdown, ir.Trap: opTrap,
}

// plain selects an operation that needs no register.
func (s *selector) plain(v *ir.Value) { s.pseudo(pseudoFor[v.Op], abi.Void).Aux = s.remember(v) }

// withState gives an instruction an operand for each piece of its frame state, unless they are those of the loops.
func (s *selector) withState(v *ir.Value) {
	s.plain(v)
	if state := stateOf(v); state != nil && state.Frame() != s.loopFrame {
		for _, piece := range state.Args {
			s.mir.AddOperand(mir.With(s.reg(piece), isa.UseInState))
		}
	}
}

func stateOf(v *ir.Value) *ir.Value {
	if len(v.Args) == 0 {
		return nil
	}
	return v.Args[0]
}
