// Package cil describes the CIL instruction set and decodes method bodies.
package cil

import (
	"fmt"
	"sync"
)

// An Opcode identifies an instruction. A one-byte opcode is its own value, and the two-byte
// opcode FE xx is 0x100+xx, which keeps the values dense enough to index a table.
type Opcode uint16

const (
	escape      = 0xFE
	twoByteBase = 0x100
)

// Info describes an opcode.
type Info struct {
	Name         string // as in IL text; a prefix's ends with a dot
	Operand      OperandKind
	Flow         Flow
	Pops, Pushes int8 // stack entries, or Varies
}

// Varies is the stack effect of an instruction that depends on a signature.
const Varies = -1

// An OperandKind says what follows an opcode.
type OperandKind uint8

// The kinds of operand.
const (
	OperandNone OperandKind = iota
	OperandInt8
	OperandUint8
	OperandInt32
	OperandInt64
	OperandFloat32
	OperandFloat64
	OperandArg8
	OperandArg16
	OperandLocal8
	OperandLocal16
	OperandBranch8
	OperandBranch32
	OperandSwitch
	OperandMethod
	OperandField
	OperandType
	OperandToken // a method, field or type
	OperandString
	OperandSignature
)

var operandSizes = [...]uint8{
	OperandInt8: 1, OperandUint8: 1, OperandArg8: 1, OperandLocal8: 1, OperandBranch8: 1,
	OperandArg16: 2, OperandLocal16: 2,
	OperandInt32: 4, OperandFloat32: 4, OperandBranch32: 4, OperandSwitch: 4,
	OperandMethod: 4, OperandField: 4, OperandType: 4, OperandToken: 4, OperandString: 4, OperandSignature: 4,
	OperandInt64: 8, OperandFloat64: 8,
}

// Size returns the operand's bytes. For a switch that is the count alone, without the targets.
func (k OperandKind) Size() int { return int(operandSizes[k]) }

// IsBranch reports whether the operand is a single branch target.
func (k OperandKind) IsBranch() bool { return k == OperandBranch8 || k == OperandBranch32 }

// IsToken reports whether the operand is a metadata token.
func (k OperandKind) IsToken() bool { return k >= OperandMethod }

// Flow says where control goes after an instruction.
type Flow uint8

// The kinds of control flow.
const (
	FlowNext       Flow = iota
	FlowCall            // call, calli, callvirt, newobj
	FlowPrefix          // modifies the next instruction
	FlowCondBranch      // to a target or the next instruction; includes switch
	FlowBranch          // br, leave
	FlowReturn          // ret, jmp, endfinally, endfilter
	FlowThrow           // throw, rethrow
)

// FallsThrough reports whether control can reach the next instruction.
func (f Flow) FallsThrough() bool { return f < FlowBranch }

// EndsBlock reports whether the instruction is the last of its basic block.
func (f Flow) EndsBlock() bool { return f >= FlowCondBranch }

// Valid reports whether op is an assigned opcode.
func (op Opcode) Valid() bool { return op < NumOpcodes && infos[op].Name != "" }

// Info returns the description of op, which must be below NumOpcodes. It must not be modified.
func (op Opcode) Info() *Info { return &infos[op] }

// Operand returns the kind of op's operand.
func (op Opcode) Operand() OperandKind { return infos[op].Operand }

// Flow returns where control goes after op.
func (op Opcode) Flow() Flow { return infos[op].Flow }

// String returns op's name in IL text.
func (op Opcode) String() string {
	if !op.Valid() {
		return fmt.Sprintf("opcode(0x%X)", uint16(op))
	}
	return infos[op].Name
}

// Size returns the bytes that op takes, without its operand.
func (op Opcode) Size() int {
	if op >= twoByteBase {
		return 2
	}
	return 1
}

// Append appends op's encoding, without its operand, to code.
func (op Opcode) Append(code []byte) []byte {
	if op >= twoByteBase {
		code = append(code, escape)
	}
	return append(code, byte(op))
}

var byName = sync.OnceValue(func() map[string]Opcode {
	names := make(map[string]Opcode, NumOpcodes)
	for op := range Opcode(NumOpcodes) {
		if op.Valid() {
			names[infos[op].Name] = op
		}
	}
	for alias, op := range map[string]Opcode{
		"brnull": Brfalse, "brnull.s": BrfalseS, "brzero": Brfalse, "brzero.s": BrfalseS,
		"brinst": Brtrue, "brinst.s": BrtrueS, "endfault": Endfinally, "ldc.i4.M1": LdcI4M1,
		"ldind.u8": LdindI8, "ldelem.u8": LdelemI8, "ldelem.any": Ldelem, "stelem.any": Stelem,
	} {
		names[alias] = op
	}
	return names
})

// ByName returns the opcode with a name in IL text, or with an alias such as brnull.
func ByName(name string) (Opcode, bool) {
	op, ok := byName()[name]
	return op, ok
}
