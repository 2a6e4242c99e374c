package asm

import (
	"encoding/binary"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/native"
)

// The opcode maps, as VEX numbers them.
const (
	map0F = iota + 1
	map0F38
	map0F3A
)

// The bits of a REX prefix.
const (
	rexB = 1 << iota
	rexX
	rexR
	rexW
	rex = 0x40
)

// The parts of ModRM and SIB bytes.
const (
	modDisp8    = 0x40
	modDisp32   = 0x80
	modRegister = 0xC0
	rmSIB       = 4
	rmRelative  = 5
	sibNoIndex  = 4 << 3
	sibNoBase   = 5
)

// encode appends any instruction but a jump to a label.
func (a *Assembler) encode(in *Inst) {
	r, size := &rows[in.Op], in.Kind.Size()
	opcode, immBytes := r.opcode, r.immediateBytes(size)
	switch {
	case size == 1 && r.sized8:
		opcode--
	case r.shortOpcode != 0 && in.Symbol == nil && fitsInt8(in.Imm):
		opcode, immBytes = r.shortOpcode, 1
	case r.conditional:
		opcode += byte(in.Cond)
	case r.regInOpcode:
		opcode += byte(in.Reg & 7)
	}
	if r.vex {
		a.vexPrefix(r, in, size)
	} else {
		a.legacyPrefixes(r, in, size)
	}
	a.code = append(a.code, opcode)
	if r.rm != nil {
		reg := r.digit
		if reg == NoReg {
			reg = in.Reg
		}
		a.modRM(byte(reg&7)<<3, &in.RM, immBytes)
	}
	if immBytes != 0 {
		a.number(in.Imm, in.Symbol, immBytes)
	}
}

func (r *row) immediateBytes(size int32) int32 {
	switch {
	case r.imm == nil:
		return 0
	case r.imm.bytes != 0:
		return int32(r.imm.bytes)
	}
	return min(size, 4)
}

// extensions returns the REX bits that in needs.
func (r *row) extensions(in *Inst, size int32) (bits byte) {
	if r.wide || r.sizedW && size == 8 {
		bits = rexW
	}
	if r.rm == nil {
		if r.regInOpcode && in.Reg >= R8 {
			bits |= rexB
		}
		return bits
	}
	if r.digit == NoReg && in.Reg >= R8 {
		bits |= rexR
	}
	if in.RM.Base >= R8 {
		bits |= rexB
	}
	if in.RM.IsMemory && in.RM.Index >= R8 {
		bits |= rexX
	}
	return bits
}

// usesLowByte reports whether in names spl, bpl, sil or dil, which would be
// read as ah, ch, dh or bh without a REX prefix.
func (r *row) usesLowByte(in *Inst, size int32) bool {
	sized := r.sized8 && size == 1
	if sized && r.digit == NoReg && in.Reg >= RSP {
		return true
	}
	return r.rm != nil && (sized || r.rm.bytes == 1) && !in.RM.IsMemory && in.RM.Base >= RSP
}

func (a *Assembler) legacyPrefixes(r *row, in *Inst, size int32) {
	if r.lock {
		a.code = append(a.code, 0xF0)
	}
	if r.word || size == 2 && r.sizedW {
		a.code = append(a.code, 0x66)
	}
	if r.prefix != 0 {
		a.code = append(a.code, r.prefix)
	}
	if bits := r.extensions(in, size); bits != 0 || r.usesLowByte(in, size) {
		a.code = append(a.code, rex|bits)
	}
	if r.opcodeMap != 0 {
		a.code = append(a.code, 0x0F)
	}
	if r.opcodeMap == map0F38 {
		a.code = append(a.code, 0x38)
	}
}

func (a *Assembler) vexPrefix(r *row, in *Inst, size int32) {
	last := byte(0xF << 3)
	if r.hasV {
		last = byte(^in.V&0xF) << 3
	}
	if r.long || r.sizedL && size == 32 {
		last |= 4
	}
	switch r.prefix {
	case 0x66:
		last |= 1
	case 0xF3:
		last |= 2
	case 0xF2:
		last |= 3
	}
	bits := r.extensions(in, size)
	if bits&^rexR == 0 && r.opcodeMap == map0F {
		a.code = append(a.code, 0xC5, ^bits&rexR<<5|last)
	} else {
		a.code = append(a.code, 0xC4, ^bits<<5|r.opcodeMap, bits&rexW<<4|last)
	}
}

func (a *Assembler) modRM(reg byte, o *Operand, immBytes int32) {
	switch {
	case !o.IsMemory:
		a.code = append(a.code, modRegister|reg|byte(o.Base&7))
	case o.Label != 0:
		a.code = append(a.code, reg|rmRelative)
		a.distance(o.Label, 0, o.Disp-4-immBytes)
	case o.Base == NoReg && immBytes == 0 && o.isNearCode():
		a.code = append(a.code, reg|rmRelative)
		a.number(int64(o.Disp), o.Symbol, 4)
		a.relocations[len(a.relocations)-1].relative = true
	case o.Base == NoReg:
		a.code = append(a.code, reg|rmSIB, o.scaledIndex()|sibNoBase)
		a.number(int64(o.Disp), o.Symbol, 4)
	default:
		a.based(reg, o)
	}
}

// isNearCode reports whether o can be stated as a distance, which saves a byte. With an
// immediate that is not done, since Intel's processors would decode the instruction into more parts.
func (o *Operand) isNearCode() bool {
	return o.Index == NoReg && o.Symbol != nil && native.NearCode(o.Symbol.Addr.Add(int(o.Disp)))
}

func (a *Assembler) based(reg byte, o *Operand) {
	base := byte(o.Base & 7)
	var mod byte
	switch {
	case o.Symbol != nil || !fitsInt8(int64(o.Disp)):
		mod = modDisp32
	case o.Disp != 0 || base == rmRelative:
		mod = modDisp8
	}
	if o.Index != NoReg || base == rmSIB {
		a.code = append(a.code, mod|reg|rmSIB, o.scaledIndex()|base)
	} else {
		a.code = append(a.code, mod|reg|base)
	}
	switch mod {
	case modDisp8:
		a.code = append(a.code, byte(o.Disp))
	case modDisp32:
		a.number(int64(o.Disp), o.Symbol, 4)
	}
}

func (o *Operand) scaledIndex() byte {
	if o.Index == NoReg {
		return sibNoIndex
	}
	return o.Shift<<6 | byte(o.Index&7)<<3
}

// number appends the low bytes of n plus the address of symbol, if there is one.
func (a *Assembler) number(n int64, symbol *codeinfo.Symbol, bytes int32) {
	if symbol != nil {
		a.relocations = append(a.relocations, relocation{a.Mark(), symbol, int32(n), int8(bytes), false})
		n += int64(symbol.Addr)
	}
	end := len(a.code) + int(bytes)
	a.code = binary.LittleEndian.AppendUint64(a.code, uint64(n))[:end]
}
