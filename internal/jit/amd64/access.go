package amd64

import (
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/jit/mir"
)

// access selects the instruction that an Access or a Hint names. After the address, the arguments are its registers in the order of its row.
func (s *selector) access(v *ir.Value) {
	op, offset := asm.DecodeAccess(v.Int)
	switch {
	case op.IsGather():
		s.gather(v, op, offset)
	case !op.HasForm(true): // the address is in a fixed register
		s.emit(op, abi.V128, register(s.reg(v.Args[2])), s.reg(v.Args[1]), s.reg(v.Args[0]))
	default:
		var regs []mir.VReg
		if v.Type != abi.Void {
			regs = append(regs, s.reg(v))
		}
		for _, arg := range v.Args[1:] {
			regs = append(regs, s.reg(arg))
		}
		s.emit(op, machineKind(op, v), s.address(v.Args[0], int64(offset)), regs...)
	}
}

// gather takes a base, indices and a scale, and perhaps a mask and the lanes for where that is clear.
func (s *selector) gather(v *ir.Value, op asm.Op, offset int32) {
	mask, rest := mir.None, mir.None
	if len(v.Args) > 3 {
		mask, rest = s.reg(v.Args[3]), s.reg(v.Args[4])
	}
	in := s.pseudo(opGather, machineKind(op, v),
		mir.With(s.reg(v), isa.EarlyDefReg), mir.Use(s.reg(v.Args[0])), mir.Use(s.reg(v.Args[1])), mir.Use(mask), mir.Use(rest))
	in.Aux, in.Disp, in.Scale = int32(op), offset, uint8(bits.TrailingZeros64(uint64(v.Args[2].Int)))
}

// gather copies the mask, which the instruction clears.
func (e *emitter) gather(in instruction) {
	result, base, indices := in.reg(0), in.reg(1), in.reg(2)
	if in.operands[3].VReg == mir.None {
		equal, _ := asm.Find("vpcmpeqd")
		e.opV(equal, in.Kind, vectorScratch, indices, asm.R(indices))
		e.opV(asm.Vxorps, abi.V128, result, result, asm.R(result))
	} else {
		e.op(asm.Vmovaps, in.Kind, vectorScratch, asm.R(in.reg(3)))
		e.op(asm.Vmovaps, in.Kind, result, asm.R(in.reg(4)))
	}
	e.opV(asm.Op(in.Aux), in.Kind, result, vectorScratch, asm.At(base, in.Disp).Indexed(indices, in.Scale))
}
