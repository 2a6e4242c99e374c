package amd64

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
)

// The machine converts only signed integers, and answers the least one for
// whatever is out of range. These make the other conversions from that.

func (e *emitter) inputKind(in instruction) abi.Kind { return e.mir.Values[in.operands[1].VReg].Kind }

func (e *emitter) truncate(to abi.Kind, result asm.Reg, from abi.Kind, x asm.Reg) {
	e.op(byPrecision(from, asm.Vcvttss2si, asm.Vcvttsd2si), to, result, asm.R(x))
}

func (e *emitter) floatToInt(in instruction) {
	e.truncate(in.Kind, in.reg(0), e.inputKind(in), in.reg(1))
	// Only the least integer overflows when 1 is taken from it.
	e.opImm(asm.CmpImm, in.Kind, asm.R(in.reg(0)), 1)
	e.asm.Bind(e.slowIf(asm.Overflow, in, (*emitter).saturate))
}

func (e *emitter) saturate(in instruction, back asm.Label) {
	from, result := e.inputKind(in), in.reg(0)
	e.op(asm.Xor, abi.I32, scratch, asm.R(scratch))
	e.clearVector(vectorScratch)
	e.op(byPrecision(from, asm.Vucomiss, asm.Vucomisd), from, in.reg(1), asm.R(vectorScratch))
	e.opCond(asm.Cmov, asm.Parity, in.Kind, result, asm.R(scratch))
	e.jumpIf(asm.BelowEqual, back)
	e.opRM(asm.Not, in.Kind, asm.R(result))
}

func (e *emitter) floatToUint(in instruction) {
	from, result := e.inputKind(in), in.reg(0)
	// The maximum is its second operand if the first is NaN.
	e.clearVector(vectorScratch)
	e.opV(byPrecision(from, asm.Vmaxss, asm.Vmaxsd), from, vectorScratch, in.reg(1), asm.R(vectorScratch))
	e.truncate(abi.I64, result, from, vectorScratch)
	if in.Kind == abi.I32 {
		e.loadNumber(scratch, math.MaxUint32)
		e.op(asm.Cmp, abi.I64, result, asm.R(scratch))
		e.opCond(asm.Cmov, asm.Above, abi.I32, result, asm.R(scratch))
		return
	}
	e.op(asm.Test, abi.I64, result, asm.R(result))
	e.asm.Bind(e.slowIf(asm.Sign, in, (*emitter).convertUpperHalf))
}

// convertUpperHalf adds to the top bit, which the result has, the part of the
// input above it. If that is out of range too, every bit is set.
func (e *emitter) convertUpperHalf(in instruction, _ asm.Label) {
	from, result := e.inputKind(in), in.reg(0)
	half := math.Float64bits(1 << 63)
	if from == abi.F32 {
		half = uint64(math.Float32bits(1 << 63))
	}
	e.opV(byPrecision(from, asm.Vsubss, asm.Vsubsd), from, vectorScratch, in.reg(1), e.literal(half, from.Size()))
	e.truncate(abi.I64, scratch, from, vectorScratch)
	e.op(asm.Or, abi.I64, result, asm.R(scratch))
	e.opImm(asm.SarImm, abi.I64, asm.R(scratch), 63)
	e.op(asm.Or, abi.I64, result, asm.R(scratch))
}

func (e *emitter) uintToFloat(in instruction) {
	result, n := in.reg(0), in.reg(1)
	e.clearVector(result)
	e.opV(byPrecision(in.Kind, asm.Vcvtsi2ss, asm.Vcvtsi2sd), abi.I64, result, result, asm.R(n))
	e.op(asm.Test, abi.I64, n, asm.R(n))
	e.asm.Bind(e.slowIf(asm.Sign, in, (*emitter).convertByHalves))
}

// convertByHalves converts half the input, with its lowest bit kept for the
// sake of rounding, and doubles that.
func (e *emitter) convertByHalves(in instruction, _ asm.Label) {
	result, n := in.reg(0), in.reg(1)
	e.op(asm.Lea, abi.I32, scratch, asm.At(n, 0).Indexed(n, 0))
	e.opImm(asm.AndImm, abi.I32, asm.R(scratch), 2)
	e.op(asm.Or, abi.I64, scratch, asm.R(n))
	e.opImm(asm.ShrImm, abi.I64, asm.R(scratch), 1)
	e.opV(byPrecision(in.Kind, asm.Vcvtsi2ss, asm.Vcvtsi2sd), abi.I64, result, result, asm.R(scratch))
	e.opV(byPrecision(in.Kind, asm.Vaddss, asm.Vaddsd), in.Kind, result, result, asm.R(result))
}
