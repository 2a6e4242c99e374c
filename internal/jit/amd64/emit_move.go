package amd64

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/mir"
	"github.com/ilk/ilk/internal/jit/regalloc"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

func (e *emitter) moves(moves []regalloc.Move, keepFlags bool) {
	for _, m := range moves {
		switch {
		case m.To.IsSlot():
			e.op(storeOps[m.Kind], m.Kind, m.From.Reg().Number(), e.place(m.To))
		case m.From.IsConstant():
			e.materialize(m.To.Reg().Number(), m.Kind, e.constantAt(m.From), keepFlags)
		case m.From.IsReg() && m.Kind.InVectorRegister():
			e.op(asm.Vmovaps, m.Kind, m.To.Reg().Number(), e.place(m.From))
		default:
			e.op(loadOps[m.Kind], m.Kind, m.To.Reg().Number(), e.place(m.From))
		}
	}
}

func (e *emitter) constantAt(l mir.Loc) constant { return e.constants[e.mir.Values[l.Constant()].Aux] }

func (e *emitter) materialize(r asm.Reg, kind abi.Kind, c constant, keepFlags bool) {
	switch {
	case c.anchor == atSymbol:
		e.loadSymbol(r, e.values[c.ref].Symbol(), c.bits)
	case c.anchor == atThread:
		e.op(asm.Mov, abi.I64, r, asm.R(x64.ThreadReg))
	case c.anchor == atFrame && asm.FitsInt32(c.bits):
		e.op(asm.Lea, abi.I64, r, e.local(int32(c.bits)))
	case c.anchor == atFrame:
		e.loadNumber(r, c.bits)
		e.op(asm.Lea, abi.I64, r, inFrame(0).Indexed(r, 0))
	case kind.InVectorRegister() && c.bits == 0:
		e.clearVector(r)
	case kind.InVectorRegister():
		e.op(loadOps[kind], kind, r, e.literal(uint64(c.bits), kind.Size()))
	case c.bits == 0 && !keepFlags:
		e.op(asm.Xor, abi.I32, r, asm.R(r))
	case kind == abi.I32:
		e.asm.Emit(&asm.Inst{Op: asm.MovImm32, Reg: r, Imm: c.bits})
	default:
		e.loadNumber(r, c.bits)
	}
}

// clearVector takes any register from itself. One of the first eight makes the shorter instruction.
func (e *emitter) clearVector(r asm.Reg) { e.opV(asm.Vxorps, abi.V128, r, r%8, asm.R(r%8)) }

// loadNumber sets all 64 bits of r, and keeps the flags.
func (e *emitter) loadNumber(r asm.Reg, n int64) {
	switch {
	case n >= 0 && n <= math.MaxUint32:
		e.asm.Emit(&asm.Inst{Op: asm.MovImm32, Reg: r, Imm: n})
	case asm.FitsInt32(n):
		e.opImm(asm.MovImm, abi.I64, asm.R(r), n)
	default:
		e.asm.Emit(&asm.Inst{Op: asm.MovImm64, Reg: r, Imm: n})
	}
}

// isLow reports whether the address of s plus offset fits in 31 bits.
func isLow(s *codeinfo.Symbol, offset int64) bool {
	return uint64(int64(s.Addr)+offset) <= math.MaxInt32
}

func (e *emitter) loadSymbol(r asm.Reg, s *codeinfo.Symbol, offset int64) {
	op := asm.MovImm64
	if isLow(s, offset) {
		op = asm.MovImm32
	}
	e.asm.Emit(&asm.Inst{Op: op, Reg: r, Imm: offset, Symbol: s})
}

// atSymbol returns the address of s plus offset, by way of the register
// spare if it is too high to be stated.
func (e *emitter) atSymbol(s *codeinfo.Symbol, offset int32, spare asm.Reg) asm.Operand {
	if !isLow(s, int64(offset)) {
		e.loadSymbol(spare, s, 0)
		return asm.At(spare, offset)
	}
	m := asm.At(asm.NoReg, offset)
	m.Symbol = s
	return m
}

// storeSymbol stores the address of s. It may destroy the scratch register.
func (e *emitter) storeSymbol(to asm.Operand, s *codeinfo.Symbol) {
	if isLow(s, 0) {
		e.asm.Emit(&asm.Inst{Op: asm.MovImm, Kind: abi.I64, RM: to, Symbol: s})
	} else {
		e.loadSymbol(scratch, s, 0)
		e.op(asm.MovTo, abi.I64, scratch, to)
	}
}

func (e *emitter) literal(bits uint64, bytes int32) asm.Operand {
	return asm.AtLabel(e.literalLabel(e.literalIndex(bits, bytes)))
}

func (e *emitter) literalLabel(index int32) asm.Label {
	l := &e.literals[index]
	if l.label == 0 {
		l.label = e.asm.NewLabel()
	}
	return l.label
}

// widen zero-extends a value whose register needs no clearing.
func (e *emitter) widen(in instruction) {
	if from := in.operands[1].Loc; from != in.operands[0].Loc {
		e.op(asm.Mov, abi.I32, in.reg(0), e.place(from))
	}
}

// pieceKinds are the units of a transfer. Taking the largest first keeps every
// aligned word whole, and makes the first access the one at offset zero.
var pieceKinds = [...]abi.Kind{abi.V256, abi.V128, abi.I64, abi.I32, abi.U16, abi.U8}

func scratchFor(k abi.Kind) asm.Reg {
	if k.InVectorRegister() {
		return vectorScratch
	}
	return scratch
}

// inPieces covers the given number of bytes, by calling each to emit the access
// to a piece at index+offset. Outside a loop there is no index.
func (e *emitter) inPieces(bytes int32, each func(kind abi.Kind, index asm.Reg, offset int32)) {
	var done int32
	if step := abi.V256.Size(); bytes > unrolledBytes {
		done = bytes &^ (2*step - 1)
		loop := e.asm.NewLabel()
		e.op(asm.Xor, abi.I32, scratch, asm.R(scratch))
		e.asm.Bind(loop)
		each(abi.V256, scratch, 0)
		each(abi.V256, scratch, step)
		e.opImm(asm.AddImm, abi.I32, asm.R(scratch), int64(2*step))
		e.opImm(asm.CmpImm, abi.I32, asm.R(scratch), int64(done))
		e.jumpIf(asm.Below, loop)
	}
	for _, kind := range pieceKinds {
		for ; bytes-done >= kind.Size(); done += kind.Size() {
			each(kind, asm.NoReg, done)
		}
	}
}

func piece(m asm.Operand, index asm.Reg, offset int32) asm.Operand {
	if index != asm.NoReg {
		m = m.Indexed(index, 0)
	}
	return m.Plus(offset)
}

func (e *emitter) moveBlock(in instruction) {
	t := &e.transfers[in.Aux]
	to, from := e.memory(t.to, in.operands), e.memory(t.from, in.operands[2:])
	e.inPieces(t.bytes, func(kind abi.Kind, index asm.Reg, offset int32) {
		e.op(loadOps[kind], kind.Widened(), scratchFor(kind), piece(from, index, offset))
		e.op(storeOps[kind], kind, scratchFor(kind), piece(to, index, offset))
	})
}

func (e *emitter) zeroBlock(in instruction) {
	t := &e.transfers[in.Aux]
	if t.bytes >= abi.V128.Size() {
		e.clearVector(vectorScratch)
	}
	e.zero(e.memory(t.to, in.operands), t.bytes)
}

// zero clears memory. The vector scratch register must be zero if a vector fits.
func (e *emitter) zero(to asm.Operand, bytes int32) {
	e.inPieces(bytes, func(kind abi.Kind, index asm.Reg, offset int32) {
		switch at := piece(to, index, offset); {
		case kind.InVectorRegister():
			e.op(asm.VmovupsTo, kind, vectorScratch, at)
		case kind == abi.I64 && bytes >= abi.V128.Size():
			e.op(asm.VmovsdTo, abi.F64, vectorScratch, at)
		default:
			e.opImm(asm.MovImm, kind, at, 0)
		}
	})
}
