package cil

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/ilk/ilk/internal/metadata"
)

// An Inst is a decoded instruction. A prefix is an instruction of its own.
type Inst struct {
	Op     Opcode
	Offset int // where it starts
	Next   int // where the next instruction starts
	// Arg is the operand: an index, a sign-extended constant, the bits of a float of the operand's
	// own width, a token, the offset of a branch's target, or the number of a switch's targets.
	Arg int64
}

// Token returns the operand as a token.
func (in Inst) Token() metadata.Token { return metadata.Token(in.Arg) }

// Target returns the offset that a branch goes to.
func (in Inst) Target() int { return int(in.Arg) }

// Float returns the operand of ldc.r4 or ldc.r8.
func (in Inst) Float() float64 {
	if in.Op == LdcR4 {
		return float64(math.Float32frombits(uint32(in.Arg)))
	}
	return math.Float64frombits(uint64(in.Arg))
}

// SwitchTarget returns the offset that case i, below Arg, goes to. The code is what was given to Decode.
func (in Inst) SwitchTarget(code []byte, i int) int {
	return in.Next + int(int32(binary.LittleEndian.Uint32(code[in.Offset+5+4*i:])))
}

// Decode decodes the instruction at an offset of code. It checks that branch targets lie within
// code, but not that they start instructions.
func Decode(code []byte, offset int) (Inst, error) {
	if uint(offset) >= uint(len(code)) {
		return Inst{}, errorAt(offset, "control runs past the end of the method")
	}
	op, at := Opcode(code[offset]), offset+1
	if op == escape && at < len(code) {
		op, at = twoByteBase+Opcode(code[at]), at+1
	}
	if !op.Valid() {
		return Inst{}, errorAt(offset, fmt.Sprintf("unknown opcode % X", code[offset:at]))
	}
	kind := op.Operand()
	in := Inst{Op: op, Offset: offset, Next: at + kind.Size()}
	if in.Next > len(code) {
		return Inst{}, errorAt(offset, op.String()+" is truncated")
	}
	switch kind {
	case OperandNone:
		return in, nil
	case OperandInt8, OperandBranch8:
		in.Arg = int64(int8(code[at]))
	case OperandUint8, OperandArg8, OperandLocal8:
		in.Arg = int64(code[at])
	case OperandArg16, OperandLocal16:
		in.Arg = int64(binary.LittleEndian.Uint16(code[at:]))
	case OperandInt32, OperandBranch32:
		in.Arg = int64(int32(binary.LittleEndian.Uint32(code[at:])))
	case OperandInt64, OperandFloat64:
		in.Arg = int64(binary.LittleEndian.Uint64(code[at:]))
	default:
		in.Arg = int64(binary.LittleEndian.Uint32(code[at:]))
	}
	if kind == OperandSwitch {
		return decodeSwitch(code, in)
	}
	if kind.IsBranch() {
		if in.Arg += int64(in.Next); uint64(in.Arg) >= uint64(len(code)) {
			return Inst{}, errorAt(offset, op.String()+" jumps out of the method")
		}
	}
	return in, nil
}

func decodeSwitch(code []byte, in Inst) (Inst, error) {
	if in.Arg > int64(len(code)-in.Next)/4 {
		return Inst{}, errorAt(in.Offset, "switch is truncated")
	}
	in.Next += 4 * int(in.Arg)
	for i := range int(in.Arg) {
		if uint(in.SwitchTarget(code, i)) >= uint(len(code)) {
			return Inst{}, errorAt(in.Offset, "switch jumps out of the method")
		}
	}
	return in, nil
}

func errorAt(offset int, problem string) error { return fmt.Errorf("IL_%04x: %s", offset, problem) }

// Canonical returns in with a short or macro form replaced by the long one:
// ldarg.0 by ldarg 0, ldc.i4.m1 by ldc.i4 -1, br.s by br. Offset and Next do not change.
func (in Inst) Canonical() Inst {
	switch op := in.Op; {
	case op == LeaveS:
		in.Op = Leave
	case op < Ldarg0 || op > BltUnS:
	case op <= Ldarg3:
		in.Op, in.Arg = Ldarg, int64(op-Ldarg0)
	case op <= Ldloc3:
		in.Op, in.Arg = Ldloc, int64(op-Ldloc0)
	case op <= Stloc3:
		in.Op, in.Arg = Stloc, int64(op-Stloc0)
	case op <= StlocS:
		in.Op = op - LdargS + Ldarg
	case op >= LdcI4M1 && op <= LdcI48:
		in.Op, in.Arg = LdcI4, int64(op)-int64(LdcI40)
	case op == LdcI4S:
		in.Op = LdcI4
	case op >= BrS:
		in.Op = op - BrS + Br
	}
	return in
}
