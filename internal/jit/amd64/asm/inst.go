// Package asm describes x86-64 instructions as table rows, and encodes and
// prints instructions by reading those rows.
package asm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
)

// Reg is a register's hardware number. The row says in which file.
type Reg = abi.Reg

// The integer registers.
const (
	RAX Reg = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15

	// NoReg is the missing base or index of an address.
	NoReg Reg = -1
)

// Cond is a condition code.
type Cond uint8

// The condition codes, by their encoding.
const (
	Overflow Cond = iota
	NoOverflow
	Below
	AboveEqual
	Equal
	NotEqual
	BelowEqual
	Above
	Sign
	NoSign
	Parity
	NoParity
	Less
	GreaterEqual
	LessEqual
	Greater
)

// Negated holds exactly when c does not.
func (c Cond) Negated() Cond { return c ^ 1 }

// Label names a place in the code. Zero is none.
type Label int32

// Operand is a register or an address.
type Operand struct {
	IsMemory    bool
	Base, Index Reg   // a register operand is in Base
	Shift       uint8 // the index is scaled by 1<<Shift
	Disp        int32
	// Label makes the address that of a place in the code.
	Label Label
	// Symbol's address, which must fit in 31 bits, is added to Disp.
	Symbol *codeinfo.Symbol
}

// R is the register r as an operand.
func R(r Reg) Operand { return Operand{Base: r} }

// At is the address base+disp.
func At(base Reg, disp int32) Operand {
	return Operand{IsMemory: true, Base: base, Index: NoReg, Disp: disp}
}

// AtLabel is the address of l, relative to the instruction pointer.
func AtLabel(l Label) Operand { return Operand{IsMemory: true, Base: NoReg, Index: NoReg, Label: l} }

// Indexed returns the address o plus index<<shift.
func (o Operand) Indexed(index Reg, shift uint8) Operand {
	o.Index, o.Shift = index, shift
	return o
}

// Plus returns the address n bytes on from o.
func (o Operand) Plus(n int32) Operand {
	o.Disp += n
	return o
}

// Inst is one machine instruction. Its row says which of the fields count.
type Inst struct {
	Op Op
	// Kind gives the size of every operand whose size the row leaves open.
	Kind   abi.Kind
	Cond   Cond
	Reg, V Reg // the operands in the fields FieldReg and FieldV
	Target Label
	RM     Operand
	Imm    int64
	// Symbol's address is added to Imm.
	Symbol *codeinfo.Symbol
}

// FitsInt32 reports whether n can be an immediate or a displacement.
func FitsInt32(n int64) bool { return n == int64(int32(n)) }

func fitsInt8(n int64) bool { return n == int64(int8(n)) }
