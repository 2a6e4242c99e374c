package asm

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/isa"
)

// Field says where in an instruction an operand is encoded.
type Field uint8

// The fields.
const (
	FieldImplicit Field = iota // nowhere: the opcode implies the register
	FieldReg                   // ModRM.reg, or the opcode's low bits; Inst.Reg
	FieldV                     // VEX.vvvv; Inst.V
	FieldRM                    // ModRM.rm; Inst.RM
	FieldInImm                 // the upper half of an immediate byte
	FieldImm                   // Inst.Imm
	FieldTarget                // Inst.Target
)

// An operandKind is a name in a line's syntax.
type operandKind struct {
	name     string
	field    Field
	class    isa.Class
	bytes    uint8 // 0 if it follows Inst.Kind
	halvings uint8 // of the size of Inst.Kind
	is       operandTraits
	fixed    Reg // for FieldImplicit
}

type operandTraits uint16

const (
	read operandTraits = 1 << iota
	written
	mayBeRegister
	mayBeMemory
	addressOnly // memory is not touched
	inOpcode
	hidden
	vectorIndex // the index of the address is a vector
	shortIndex  // of 128 bits, whatever Inst.Kind is

	regOrMem = mayBeRegister | mayBeMemory
)

var operandKinds = [...]operandKind{
	{name: "r", field: FieldReg},
	{name: "r/m", field: FieldRM, is: regOrMem},
	{name: "x", field: FieldReg, class: isa.Vector},
	{name: "xv", field: FieldV, class: isa.Vector},
	{name: "m", field: FieldRM, is: mayBeMemory},
	{name: "imm", field: FieldImm},
	{name: "rv", field: FieldV},
	{name: "r64", field: FieldReg, bytes: 8},
	{name: "o", field: FieldReg, is: inOpcode},
	{name: "o32", field: FieldReg, bytes: 4, is: inOpcode},
	{name: "o64", field: FieldReg, bytes: 8, is: inOpcode},
	{name: "r/m8", field: FieldRM, bytes: 1, is: regOrMem},
	{name: "r/m16", field: FieldRM, bytes: 2, is: regOrMem},
	{name: "r/m32", field: FieldRM, bytes: 4, is: regOrMem},
	{name: "r/m64", field: FieldRM, bytes: 8, is: regOrMem},
	{name: "x/m", field: FieldRM, class: isa.Vector, is: regOrMem},
	{name: "x/m32", field: FieldRM, class: isa.Vector, bytes: 4, is: regOrMem},
	{name: "x/m64", field: FieldRM, class: isa.Vector, bytes: 8, is: regOrMem},
	{name: "x128", field: FieldReg, class: isa.Vector, bytes: 16},
	{name: "xi", field: FieldInImm, class: isa.Vector},
	{name: "x/m8", field: FieldRM, class: isa.Vector, bytes: 1, is: regOrMem},
	{name: "x/m16", field: FieldRM, class: isa.Vector, bytes: 2, is: regOrMem},
	{name: "x/m128", field: FieldRM, class: isa.Vector, bytes: 16, is: regOrMem},
	{name: "x/half", field: FieldRM, class: isa.Vector, halvings: 1, is: regOrMem},
	{name: "x/quarter", field: FieldRM, class: isa.Vector, halvings: 2, is: regOrMem},
	{name: "x/eighth", field: FieldRM, class: isa.Vector, halvings: 3, is: regOrMem},
	{name: "xr", field: FieldRM, class: isa.Vector, is: mayBeRegister},
	{name: "xr32", field: FieldRM, class: isa.Vector, bytes: 4, is: mayBeRegister},
	{name: "xr64", field: FieldRM, class: isa.Vector, bytes: 8, is: mayBeRegister},
	{name: "xr128", field: FieldRM, class: isa.Vector, bytes: 16, is: mayBeRegister},
	{name: "rr32", field: FieldRM, bytes: 4, is: mayBeRegister},
	{name: "rr64", field: FieldRM, bytes: 8, is: mayBeRegister},
	{name: "r32", field: FieldReg, bytes: 4},
	{name: "xv128", field: FieldV, class: isa.Vector, bytes: 16},
	{name: "m32[x]", field: FieldRM, bytes: 4, is: mayBeMemory | vectorIndex},
	{name: "m64[x]", field: FieldRM, bytes: 8, is: mayBeMemory | vectorIndex},
	{name: "m64[x128]", field: FieldRM, bytes: 8, is: mayBeMemory | vectorIndex | shortIndex},
	{name: "m8", field: FieldRM, bytes: 1, is: mayBeMemory},
	{name: "m32", field: FieldRM, bytes: 4, is: mayBeMemory},
	{name: "m64", field: FieldRM, bytes: 8, is: mayBeMemory},
	{name: "addr", field: FieldRM, is: mayBeMemory | addressOnly},
	{name: "imm8", field: FieldImm, bytes: 1},
	{name: "imm16", field: FieldImm, bytes: 2},
	{name: "imm32", field: FieldImm, bytes: 4},
	{name: "imm64", field: FieldImm, bytes: 8},
	{name: "rel", field: FieldTarget},
	{name: "cl", bytes: 1, fixed: RCX},
	{name: "<rax>", is: hidden, fixed: RAX},
	{name: "<rdx>", is: hidden, fixed: RDX},
	{name: "<rbx>", is: hidden, fixed: RBX},
	{name: "<rcx>", is: hidden, fixed: RCX},
	{name: "<rdi>", is: hidden, fixed: RDI},
	{name: "<rsp>", is: hidden, fixed: RSP},
	{name: "<rbp>", is: hidden, fixed: RBP},
}

// A row is a line of the table, ready for use.
type row struct {
	*line
	name, mnemonic, inputs string
	operands               []operandKind

	prefix, opcodeMap, opcode, shortOpcode byte
	digit                                  Reg // ModRM.reg, or NoReg if an operand is there

	vex, lock, word, wide, long bool
	sizedW, sizedL, sized8      bool // what follows the operand size
	conditional                 bool
	regInOpcode, hasV           bool
	rm, imm                     *operandKind
}

var rows = parseTable()

func parseTable() []row {
	count := len(table)
	for i := range families {
		count += strings.Count(families[i].members, "=")
	}
	rows := make([]row, 0, count)
	operands := make([]operandKind, 0, 3*(len(table)+len(families)))
	parse := func(l *line, list string) row {
		start := len(operands)
		for name := range strings.FieldsSeq(list) {
			operands = append(operands, parseOperand(name))
		}
		r := row{line: l}
		r.setOperands(operands[start:])
		r.parseEncoding(l.encoding)
		return r
	}
	for i := range table {
		name, list, _ := strings.Cut(table[i].syntax, " ")
		rows = append(rows, parse(&table[i], list).named(name))
	}
	for i := range families {
		r := parse(&families[i].line, families[i].syntax)
		for member := range strings.FieldsSeq(families[i].members) {
			name, opcode, _ := strings.Cut(member, "=")
			r.parseByte(opcode)
			rows = append(rows, r.named(name))
		}
	}
	return rows
}

func (r row) named(name string) row {
	r.name = name
	r.mnemonic, _, _ = strings.Cut(name, ".")
	r.mnemonic, r.conditional = strings.CutSuffix(r.mnemonic, "cc")
	return r
}

func parseOperand(name string) operandKind {
	access := read
	switch name[0] {
	case '=':
		access, name = written, name[1:]
	case '+':
		access, name = read|written, name[1:]
	}
	for i := range operandKinds {
		if operandKinds[i].name == name {
			kind := operandKinds[i]
			kind.is |= access
			return kind
		}
	}
	panic("asm: unknown operand " + name)
}

func (r *row) setOperands(operands []operandKind) {
	r.operands = operands
	r.inputs = r.letters(read)
	for i := range operands {
		switch o := &operands[i]; o.field {
		case FieldRM:
			r.rm = o
		case FieldImm:
			r.imm = o
		case FieldInImm:
			r.imm = &operandKind{bytes: 1}
		case FieldV:
			r.hasV = true
		case FieldReg:
			r.regInOpcode = o.is&inOpcode != 0
		}
	}
}

func (r *row) parseEncoding(encoding string) {
	r.digit, r.sizedW = NoReg, true
	for word := range strings.FieldsSeq(encoding) {
		switch word {
		case "VEX":
			r.vex, r.sizedW = true, false
		case "LOCK":
			r.lock = true
		case "W":
			r.sizedW = true
		case "W1":
			r.wide = true
		case "L1":
			r.long = true
		case "WORD":
			r.word = true
		case "L":
			r.sizedL = true
		case "byte":
			r.sized8 = true
		case "fixed":
			r.sizedW = false
		case "0F":
			r.opcodeMap = map0F
		case "0F38":
			r.opcodeMap = map0F38
		case "0F3A":
			r.opcodeMap = map0F3A
		case "/r":
		default:
			r.parseByte(word)
		}
	}
}

func (r *row) parseByte(word string) {
	if word[0] == '/' {
		r.digit = Reg(word[1] - '0')
		return
	}
	digits, short := strings.CutPrefix(word, "short:")
	n, err := strconv.ParseUint(digits, 16, 8)
	switch {
	case err != nil:
		panic("asm: unknown encoding " + word)
	case short:
		r.shortOpcode = byte(n)
	case r.opcodeMap == 0 && (n == 0x66 || n == 0xF2 || n == 0xF3):
		r.prefix = byte(n)
	default:
		r.opcode = byte(n)
	}
}

func (op Op) String() string { return rows[op].name }

// Count bounds every Op.
func Count() Op { return Op(len(rows)) }

var byName = sync.OnceValue(func() map[string]Op {
	ops := make(map[string]Op, len(rows))
	for op := Count(); op > 0; op-- {
		ops[rows[op-1].name] = op - 1
	}
	return ops
})

// Find returns the first form that has a name.
func Find(name string) (Op, bool) {
	op, ok := byName()[name]
	return op, ok
}

// Encode returns the Int of an ir.Machine that is the given result of op.
func (op Op) Encode(result int) int64 { return int64(op) | int64(result)<<16 }

// Decode is the inverse of Encode.
func Decode(n int64) (op Op, result int) { return Op(n), int(n >> 16) }

// EncodeAccess returns the Int of an ir.Access or ir.Hint that is op, at an offset from its address.
func (op Op) EncodeAccess(offset int32) int64 { return op.Encode(int(offset)) }

// DecodeAccess is the inverse of EncodeAccess.
func DecodeAccess(n int64) (op Op, offset int32) { return Op(n), int32(n >> 16) }

// IsGather reports whether op reads at an address for each lane.
func (op Op) IsGather() bool { return rows[op].rm != nil && rows[op].rm.is&vectorIndex != 0 }

// Inputs has a letter for each input of op: x for a vector register, r for an
// integer register and i for an immediate.
func (op Op) Inputs() string { return rows[op].inputs }

// Results is like Inputs. It is empty if op only sets flags.
func (op Op) Results() string { return rows[op].letters(written) }

func (r *row) letters(access operandTraits) string {
	letters := make([]byte, 0, 8)
	for _, o := range r.operands {
		switch {
		case o.is&access == 0:
		case o.field == FieldImm:
			letters = append(letters, 'i')
		default:
			letters = append(letters, "rx"[o.class])
		}
	}
	return string(letters)
}

// SizedByVector reports whether Inst.Kind is that of op's longest vector, and
// not that of its integer operands.
func (op Op) SizedByVector() bool { return rows[op].sizedL || rows[op].long }

// BytesRead returns how much of its r/m operand op reads.
func (op Op) BytesRead(kind abi.Kind) int32 { return rows[op].rm.size(kind) }

func (o *operandKind) size(kind abi.Kind) int32 {
	if o.bytes != 0 {
		return int32(o.bytes)
	}
	return kind.Size() >> o.halvings
}

// Encoding returns the encoding of op as the table states it.
func (op Op) Encoding() string {
	if op < OpCount {
		return rows[op].encoding
	}
	return fmt.Sprintf("%s %02X", rows[op].encoding, rows[op].opcode)
}

// HasForm reports whether op's r/m operand can be memory, or else a register.
// A row with no such operand has only a register form.
func (op Op) HasForm(memory bool) bool {
	rm := rows[op].rm
	if memory {
		return rm != nil && rm.is&mayBeMemory != 0
	}
	return rm == nil || rm.is&mayBeRegister != 0
}

// Describe returns one form of op as the rest of the compiler sees it, and the
// field of each of its operands. An operand that is both read and written
// becomes a result and then the use that it is tied to.
func (op Op) Describe(memory bool) (isa.Desc, []Field) {
	r := &rows[op]
	d := isa.Desc{Name: r.mnemonic, Effects: op.effects(memory), Cost: op.Cost(memory)}
	if r.conditional {
		d.Name += "cc"
	}
	d.Operands = make([]isa.Operand, 0, len(r.operands)+1)
	fields := make([]Field, 0, len(r.operands)+1)
	for i := range r.operands {
		o := &r.operands[i]
		if o.field == FieldImplicit {
			if reg := isa.Int.Reg(o.fixed); o.fixed == RSP || o.fixed == RBP {
				d.ImplicitUses |= reg.Set()
				continue
			} else if o.is&written != 0 {
				d.Clobbers |= reg.Set()
			}
		}
		d.Operands = o.describe(d.Operands, memory)
		for len(fields) < len(d.Operands) {
			fields = append(fields, o.field)
		}
	}
	return d, fields
}

func (o *operandKind) describe(list []isa.Operand, memory bool) []isa.Operand {
	d := isa.Operand{Name: strings.Trim(o.name, "<>"), Class: o.class, Bits: uint16(o.bytes) * 8}
	switch {
	case o.field == FieldImm:
		d.Form = isa.Immediate
	case o.field == FieldTarget:
		d.Form = isa.Label
	case o.field == FieldRM && memory:
		d.Form = isa.Memory
	case o.field == FieldImplicit && o.is&written != 0:
		d.Constraint = isa.DefFixed(isa.Int.Reg(o.fixed))
	case o.field == FieldImplicit:
		d.Constraint = isa.UseFixed(isa.Int.Reg(o.fixed))
	case o.is&(read|written) == read|written:
		result := d
		result.Constraint = isa.DefTied(len(list) + 1)
		list = append(list, result)
	case o.is&written != 0:
		d.Constraint = isa.DefReg
	case o.is&mayBeMemory != 0:
		d.Constraint = isa.UseRegOrMem
	}
	return append(list, d)
}

func (op Op) effects(memory bool) isa.Effects {
	effects := rows[op].effects
	if memory {
		effects = effects&^(isa.Commutative|isa.Copy) | rows[op].rm.memoryEffects()
	}
	return effects
}

func (o *operandKind) memoryEffects() (effects isa.Effects) {
	if o.is&(read|addressOnly) == read {
		effects |= isa.MayLoad
	}
	if o.is&written != 0 {
		effects |= isa.MayStore
	}
	return effects
}

// Cost returns what op takes with its r/m operand in memory, or in a register.
func (op Op) Cost(memory bool) isa.Cost {
	cost := rows[op].cost
	if !memory {
		return cost
	}
	add := func(access isa.Cost) {
		cost = isa.Cost{Latency: cost.Latency + access.Latency, Throughput: max(cost.Throughput, access.Throughput)}
	}
	effects := rows[op].rm.memoryEffects()
	if effects&isa.MayLoad != 0 {
		add(loadCost)
	}
	if effects&isa.MayStore != 0 {
		add(storeCost)
	}
	return cost
}
