package amd64

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

func regOf(l abi.Location) isa.Reg { return isa.ClassOf(l.Kind).Reg(l.Reg) }

var handlerParams = []abi.Location{{Kind: abi.Ref, Reg: x64.IntArgRegs[0]}, {Kind: abi.I64, Reg: x64.IntArgRegs[1]}}

// enter defines the parameters of the method, or of a handler.
func (s *selector) enter(b *ir.Block) {
	locations := handlerParams
	if b == s.fn.Entry() {
		locations = s.fn.Call.Args
	}
	s.pos = b.Values[0].Pos
	s.pseudo(opEntry, abi.Void)
	s.define(b.Values, ir.Param, locations)
	for _, v := range b.Values {
		if v.Op != ir.Param || !s.isUsed(v) {
			continue
		}
		if l := locations[v.Int]; l.Reg == abi.OnStack && l.Memory == nil {
			s.emit(loadOps[v.Type], v.Type, operand{anchor: atFrame, disp: x64.FrameArgsOffset + l.Offset}, s.reg(v))
		}
	}
}

// define makes the latest instruction define those of values that have the
// operation op and arrive in registers.
func (s *selector) define(values []*ir.Value, op ir.Op, locations []abi.Location) {
	s.pending, s.vregs = s.pending[:0], s.vregs[:0]
	for _, v := range values {
		if v.Op != op || !s.isUsed(v) || locations[v.Int].Reg == abi.OnStack {
			continue
		}
		r := s.reg(v)
		if s.needsCleaning(v) {
			r = s.mir.NewVReg(abi.I32)
			s.pending, s.vregs = append(s.pending, v), append(s.vregs, r)
		}
		s.mir.AddOperand(mir.With(r, isa.DefFixed(regOf(locations[v.Int]))))
	}
	for i, v := range s.pending {
		s.emit(asm.Mov, abi.I32, register(s.vregs[i]), s.reg(v))
	}
}

// needsCleaning reports whether v would bring a dirty upper half into a phi.
func (s *selector) needsCleaning(v *ir.Value) bool {
	return v.Type == abi.I32 && s.notes[v.ID].feedsPhi && !hasCleanUpperHalf(v)
}

// useIn makes the latest instruction take those of args that travel in registers.
func (s *selector) useIn(locations []abi.Location, args []*ir.Value) {
	for i, l := range locations {
		if l.Reg != abi.OnStack {
			s.mir.AddOperand(mir.With(s.reg(args[i]), isa.UseFixed(regOf(l))))
		}
	}
}

// storeArguments puts the stack arguments of the call v from the address first on.
func (s *selector) storeArguments(v *ir.Value, first operand) {
	for i, l := range v.Callee().Call.Args {
		if l.Reg != abi.OnStack {
			continue
		}
		to := first
		to.disp += l.Offset
		if l.Memory != nil {
			s.emitTransfer(opMove, transfer{to, s.blockAddress(v.Args[i], l.Memory.Size), l.Memory.Size})
		} else {
			s.storeAt(to, l.Kind.Widened(), v.Args[i])
		}
	}
}

// pushArguments puts the stack arguments of the call v below the frame.
func (s *selector) pushArguments(v *ir.Value) {
	if bytes := v.Callee().Call.StackBytes; bytes != 0 {
		s.frame.outgoing = max(s.frame.outgoing, bytes)
		s.pseudo(opReserve, abi.Void).Imm = int64(bytes)
		s.storeArguments(v, operand{anchor: atStack})
	}
}

func (s *selector) emitCall(op isa.Opcode, v *ir.Value) *mir.Inst {
	callee := v.Callee()
	in := s.pseudo(op, abi.Void)
	in.Aux = s.remember(v)
	s.useIn(callee.Call.Args, v.Args)
	if callee.Dispatch == ir.Indirect {
		s.mir.AddOperand(mir.With(s.reg(v.Args[len(v.Args)-1]), isa.UseFixed(isa.Int.Reg(callTarget))))
	}
	return in
}

func (s *selector) call(v *ir.Value) {
	s.pushArguments(v)
	s.emitCall(opCall, v)
	n := 0
	for s.rest[n].Op == ir.Result || s.rest[n].Op == ir.Alias {
		n++
	}
	s.define(s.rest[:n], ir.Result, v.Callee().Call.Results)
}

// tailCall sets Imm to the number of bytes of arguments that wait below the
// frame. They can go straight over the method's own if they fit there, and
// nothing there is still to be read or scanned.
func (s *selector) tailCall(v *ir.Value) {
	call := v.Callee().Call
	spare := s.fn.Call.StackBytes - call.StackBytes
	if spare >= 0 && !s.frame.homesInArgs && !slices.ContainsFunc(call.Args, func(l abi.Location) bool { return l.Memory != nil }) {
		s.storeArguments(v, operand{anchor: atFrame, disp: x64.FrameArgsOffset + spare})
		s.emitCall(opTailCall, v)
		return
	}
	s.pushArguments(v)
	s.emitCall(opTailCall, v).Imm = int64(call.StackBytes)
}

func (s *selector) returnToCaller(v *ir.Value) {
	s.pseudo(opReturn, abi.Void)
	s.useIn(s.fn.Call.Results, v.Args)
}
