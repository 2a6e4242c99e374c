// Package isa describes machine instructions as table rows, which the register
// allocator, the encoder, the printer and the cost model all read.
package isa

import (
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
)

// Class is a register file.
type Class uint8

// The classes.
const (
	Int Class = iota
	Vector
	ClassCount
)

// ClassOf returns the file that holds values of kind k.
func ClassOf(k abi.Kind) Class {
	if k.InVectorRegister() {
		return Vector
	}
	return Int
}

// Reg names a register of any class.
type Reg uint8

// ClassSize is the most registers that a class can have.
const ClassSize = 32

// RegCount bounds every Reg.
const RegCount = ClassSize * int(ClassCount)

// Reg returns the register of c that has the hardware number n.
func (c Class) Reg(n abi.Reg) Reg { return Reg(c)*ClassSize + Reg(n) }

// Regs returns the set of every register that c could have.
func (c Class) Regs() RegSet { return (1<<ClassSize - 1) << (c * ClassSize) }

// Class returns r's file.
func (r Reg) Class() Class { return Class(r / ClassSize) }

// Number returns r's hardware number within its file.
func (r Reg) Number() abi.Reg { return abi.Reg(r % ClassSize) }

// Set returns the set of r alone.
func (r Reg) Set() RegSet { return 1 << (r & 63) }

// RegSet has a bit for each Reg.
type RegSet uint64

// Has reports whether r is in s.
func (s RegSet) Has(r Reg) bool { return s&r.Set() != 0 }

// First returns the lowest register of s, which must not be empty.
func (s RegSet) First() Reg { return Reg(bits.TrailingZeros64(uint64(s))) }

// Rest returns s without its first register.
func (s RegSet) Rest() RegSet { return s & (s - 1) }

// Len counts the registers in s.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// Mode says when an instruction touches an operand. An instruction reads its
// uses, then destroys its clobbers and perhaps collects, then writes its results.
type Mode uint8

// The modes.
const (
	// Use is read first, so a result or a clobber may share its register.
	Use Mode = iota
	// LateUse is still needed at the end. It shares no register with a result or
	// a clobber, and a safepoint reports it.
	LateUse
	// Def is written last.
	Def
	// EarlyDef may be written at any time, so it shares no register with a use
	// or a clobber. One that nothing reads is a temporary. The instruction's own
	// safepoint does not report it.
	EarlyDef
)

// IsDef reports whether m writes its operand.
func (m Mode) IsDef() bool { return m >= Def }

// Policy says where an operand may be.
type Policy uint8

// The policies.
const (
	// InReg is any register of the value's class.
	InReg Policy = iota
	// Fixed is the register Constraint.Arg. A LateUse cannot be Fixed.
	Fixed
	// Tied is for a Def that overwrites an input: it is in the register of the
	// operand whose index is Constraint.Arg, an InReg Use. That input is copied
	// first if it is needed later.
	Tied
	// RegOrMem is for a use that can be read from a spill slot. At most one such
	// operand of an instruction will be.
	RegOrMem
	// Anywhere is for a use that takes the value wherever it is: in a register,
	// in a spill slot, or as a constant.
	Anywhere
)

// Constraint is what an instruction asks of the allocator for one operand. The
// zero value is a use in a register.
type Constraint struct {
	Mode   Mode
	Policy Policy
	Arg    uint8
}

// The constraints that take no argument.
var (
	UseReg      = Constraint{Mode: Use}
	UseRegOrMem = Constraint{Mode: Use, Policy: RegOrMem}
	DefReg      = Constraint{Mode: Def}
	EarlyDefReg = Constraint{Mode: EarlyDef}
	// UseInState suits the operands of a frame state, and KeepAlive.
	UseInState = Constraint{Mode: LateUse, Policy: Anywhere}
)

// UseFixed asks for an input in r.
func UseFixed(r Reg) Constraint { return Constraint{Use, Fixed, uint8(r)} }

// DefFixed says that a result appears in r.
func DefFixed(r Reg) Constraint { return Constraint{Def, Fixed, uint8(r)} }

// DefTied says that a result overwrites the operand with the given index.
func DefTied(operand int) Constraint { return Constraint{Def, Tied, uint8(operand)} }

// Form says what sort of thing an operand is.
type Form uint8

// The forms.
const (
	Register  Form = iota
	Memory         // an address, whose registers are uses
	Immediate      // a number
	Label          // a place in the code
)

// Operand describes one explicit operand of a row.
type Operand struct {
	Name       string
	Form       Form
	Class      Class
	Bits       uint16
	Constraint // of a Register
}

// Effects are the facts about an instruction that its operands do not show.
type Effects uint16

// The effects.
const (
	MayLoad Effects = 1 << iota
	MayStore
	ReadsFlags
	WritesFlags
	// Commutative lets the allocator exchange the values of the first two uses.
	Commutative
	// Copy gives its one result the bits of its one use, so sharing a register
	// may save the instruction.
	Copy
	// Call destroys every register.
	Call
	// Safepoint needs a stack map. Without Call it is a slow path, which keeps
	// the registers. It has no Tied result.
	Safepoint
	Branch
	Return
	Terminator
	SideEffects
	// Pseudo stands for any number of machine instructions.
	Pseudo
	// Convergent is done by a group of threads together, so it is never copied or moved.
	Convergent
)

// Cost is what an instruction takes, in cycles.
type Cost struct {
	Latency    float32
	Throughput float32 // reciprocal
}

// Opcode is the index of a row in its target's table.
type Opcode uint16

// Desc is one row. The target keeps the encoding beside it, by the same Opcode.
type Desc struct {
	Name     string
	Operands []Operand
	// ImplicitUses are read without being named. They are never allocatable:
	// an input in such a register is a Fixed operand.
	ImplicitUses RegSet
	Clobbers     RegSet
	Effects      Effects
	Cost         Cost
}

// Is reports whether d has any of the effects.
func (d *Desc) Is(e Effects) bool { return d.Effects&e != 0 }

// Target is a machine as the register allocator sees it.
type Target struct {
	Name  string
	Descs []Desc // by Opcode
	// Allocatable has every register that may hold a value, Fixed ones too.
	// Lower ones are taken first.
	Allocatable RegSet
	// Scratch has a register of each class that is not allocatable. Moves
	// between instructions may destroy them.
	Scratch  [ClassCount]Reg
	RegNames [RegCount]string
}
