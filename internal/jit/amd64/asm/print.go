package asm

import (
	"fmt"
	"strconv"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/isa"
)

var (
	condNames = [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}

	// The first eight registers have names of their own; the others take a suffix.
	lowRegNames = [...][8]string{
		1: {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
		2: {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
		4: {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
		8: {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"},
	}
	highRegSuffixes = [...]string{1: "b", 2: "w", 4: "d", 8: ""}

	sizeNames = [...]string{1: "byte ", 2: "word", 4: "dword", 8: "qword", 16: "xmmword", 32: "ymmword"}
)

func (c Cond) String() string { return condNames[c] }

// RegName returns the name of the low bytes of a register.
func RegName(class isa.Class, r Reg, bytes int32) string {
	switch {
	case class == isa.Vector && bytes == 32:
		return "ymm" + strconv.Itoa(int(r))
	case class == isa.Vector:
		return "xmm" + strconv.Itoa(int(r))
	case r < R8:
		return lowRegNames[bytes][r]
	}
	return "r" + strconv.Itoa(int(r)) + highRegSuffixes[bytes]
}

// Mnemonic returns the name of in, with any prefix and condition.
func (in *Inst) Mnemonic() string {
	switch r := &rows[in.Op]; {
	case r.lock:
		return "lock " + r.mnemonic
	case r.conditional:
		return r.mnemonic + in.Cond.String()
	default:
		return r.mnemonic
	}
}

// Operands returns the text of each operand of in, in Intel's order and with
// RyuJIT's spelling: "gword" for a reference and "bword" for a byref.
func (in *Inst) Operands(labelName func(Label) string) []string {
	var texts []string
	for i := range rows[in.Op].operands {
		if o := &rows[in.Op].operands[i]; o.is&hidden == 0 {
			texts = append(texts, in.operand(o, labelName))
		}
	}
	return texts
}

func (in *Inst) operand(o *operandKind, labelName func(Label) string) string {
	bytes := o.size(in.Kind)
	switch o.field {
	case FieldImplicit:
		return RegName(o.class, o.fixed, bytes)
	case FieldReg:
		return RegName(o.class, in.Reg, bytes)
	case FieldV:
		return RegName(o.class, in.V, bytes)
	case FieldInImm:
		return RegName(o.class, Reg(in.Imm>>4&0xF), bytes)
	case FieldImm:
		return immediate(in.Imm + addressOf(in.Symbol))
	case FieldTarget:
		return labelName(in.Target)
	}
	address := func(labelName func(Label) string) string { return in.RM.address(in.indexName(o), labelName) }
	switch {
	case !in.RM.IsMemory:
		return RegName(o.class, in.RM.Base, bytes)
	case o.bytes == 0 && in.Kind == abi.Ref:
		return "gword ptr " + address(labelName)
	case o.bytes == 0 && in.Kind == abi.ByRef:
		return "bword ptr " + address(labelName)
	case o.is&addressOnly != 0 || rows[in.Op].effects&(isa.Call|isa.Branch) != 0:
		return address(labelName)
	default:
		return sizeNames[bytes] + " ptr " + address(labelName)
	}
}

// indexName names the index of in's address, if it has one.
func (in *Inst) indexName(o *operandKind) string {
	switch {
	case in.RM.Index == NoReg:
		return ""
	case o.is&shortIndex != 0:
		return RegName(isa.Vector, in.RM.Index, abi.V128.Size())
	case o.is&vectorIndex != 0:
		return RegName(isa.Vector, in.RM.Index, in.Kind.Size())
	}
	return RegName(isa.Int, in.RM.Index, 8)
}

func addressOf(s *codeinfo.Symbol) int64 {
	if s == nil {
		return 0
	}
	return int64(s.Addr)
}

func immediate(n int64) string {
	const decimalLimit = 1000
	switch {
	case n > -decimalLimit && n < decimalLimit:
		return strconv.FormatInt(n, 10)
	case n < 0 && FitsInt32(n):
		return fmt.Sprintf("-0x%X", -n)
	}
	return fmt.Sprintf("0x%X", uint64(n))
}

func (o Operand) address(index string, labelName func(Label) string) string {
	var text string
	switch {
	case o.Label != 0:
		text = "reloc " + labelName(o.Label)
	case o.Base != NoReg:
		text = RegName(isa.Int, o.Base, 8)
	}
	if o.Index != NoReg {
		if text != "" {
			text += "+"
		}
		if o.Shift != 0 {
			text += strconv.Itoa(1<<o.Shift) + "*"
		}
		text += index
	}
	switch disp := int64(o.Disp) + addressOf(o.Symbol); {
	case disp < 0:
		text += fmt.Sprintf("-0x%02X", -disp)
	case text == "":
		text = fmt.Sprintf("0x%04X", disp)
	case disp > 0:
		text += fmt.Sprintf("+0x%02X", disp)
	}
	return "[" + text + "]"
}
