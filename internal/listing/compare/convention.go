package compare

import (
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/listing/read"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

// regs has a bit for each register.
type regs uint64

func setOf(list ...read.Reg) (set regs) {
	for _, r := range list {
		set |= 1 << r
	}
	return set
}

func vectors(n int) regs { return (1<<n - 1) << read.XMM0 }

func (s regs) has(r read.Reg) bool { return s>>r&1 != 0 }

// convention says which registers mean something that instructions do not show.
type convention struct {
	arguments  []read.Reg // the general ones, in order
	vectorArgs regs
	results    regs
	saved      regs // by the callee
	reserved   regs
}

func conventionOf(b *read.Body) *convention {
	c := &convention{vectorArgs: vectors(8), results: setOf(read.RAX, read.RDX) | vectors(2), reserved: setOf(read.RSP)}
	if b.FramePointer {
		c.reserved |= setOf(read.RBP)
	}
	preserved := setOf(read.RBX, read.RBP, read.R12, read.R13, read.R14, read.R15)
	switch {
	case b.Format == read.C2:
		c.arguments = []read.Reg{read.RCX, read.RDX}
		if strings.Contains(b.Text, "rsp") {
			c.arguments = []read.Reg{read.RSI, read.RDX, read.RCX, read.R8, read.R9, read.RDI}
			c.reserved |= setOf(read.R12, read.R15)
		}
	case strings.Contains(b.Machine, "ARM"):
		return nil
	case b.Format == read.Ilk:
		for _, r := range x64.IntArgRegs {
			c.arguments = append(c.arguments, read.Reg(r))
		}
		for _, r := range x64.IntResultRegs {
			c.results |= setOf(read.Reg(r))
		}
		c.results |= vectors(abi.MaxParts)
		c.reserved |= setOf(read.R11, read.R14)
	case strings.Contains(b.Machine, "X86"):
		c.arguments, c.saved = []read.Reg{read.RCX, read.RDX}, preserved|setOf(read.RSI, read.RDI)
	case strings.Contains(b.Machine, "Windows"):
		c.arguments, c.vectorArgs = []read.Reg{read.RCX, read.RDX, read.R8, read.R9}, vectors(4)
		c.saved = preserved | setOf(read.RSI, read.RDI) | vectors(16)&^vectors(6)
	default:
		c.arguments, c.saved = []read.Reg{read.RDI, read.RSI, read.RDX, read.RCX, read.R8, read.R9}, preserved
	}
	return c
}

// passed returns the registers that a call may read: all that could hold an
// argument, unless the callee's name has a signature that needs fewer.
func (c *convention) passed(format read.Format, callee string) regs {
	open, end := strings.IndexByte(callee, '('), strings.LastIndexByte(callee, ')')
	if format != read.RyuJIT || open < 0 || end < open {
		if strings.Contains(callee, "ASSIGN_BYREF") {
			return setOf(read.RSI, read.RDI)
		}
		return setOf(c.arguments...) | c.vectorArgs
	}
	words, set := 0, regs(0)
	for parameter := range strings.SplitSeq(callee[open+1:end], ",") {
		if isInteger(parameter) {
			words++
		} else if parameter != "" {
			words, set = words+2, c.vectorArgs
		}
	}
	result, instance := strings.CutSuffix(callee[end+1:], ":this")
	for _, hidden := range []bool{instance, result != "" && !isInteger(result[1:]), strings.Contains(callee, "__Canon")} {
		if hidden {
			words++
		}
	}
	return set | setOf(c.arguments[:min(words, len(c.arguments))]...)
}

// returned returns the registers that may hold the result of the named method.
func (c *convention) returned(method string) regs {
	end := strings.LastIndexByte(method, ')')
	if end < 0 {
		return c.results
	}
	switch result := strings.TrimPrefix(strings.TrimSuffix(method[end+1:], ":this"), ":"); {
	case result == "":
		return 0
	case result == "float", result == "double":
		return vectors(1)
	case isInteger(result) && !strings.HasSuffix(result, "long"): // a long takes two on x86
		return setOf(read.RAX)
	}
	return c.results
}

func isInteger(typ string) bool {
	switch typ {
	case "bool", "char", "byte", "sbyte", "ubyte", "short", "ushort", "int", "uint", "long", "ulong", "nint", "nuint",
		"byref", "ptr", "System.String", "System.Object", "System.__Canon":
		return true
	}
	return strings.HasSuffix(typ, "[]")
}

// implicit returns the registers that an instruction uses without a choice.
func implicit(mnemonic string, operands int) regs {
	switch mnemonic {
	case "imul":
		if operands > 1 {
			return 0
		}
		fallthrough
	case "mul", "div", "idiv", "cwd", "cdq", "cqo":
		return setOf(read.RAX, read.RDX)
	case "cbw", "cwde", "cdqe", "cmpxchg", "lock":
		return setOf(read.RAX)
	case "mulx":
		return setOf(read.RDX)
	case "cpuid", "cmpxchg8b", "cmpxchg16b":
		return setOf(read.RAX, read.RBX, read.RCX, read.RDX)
	case "rep", "movsb", "movsq", "stosb", "stosd", "stosq":
		return setOf(read.RAX, read.RCX, read.RSI, read.RDI)
	case "movsd":
		if operands == 0 {
			return setOf(read.RSI, read.RDI)
		}
	}
	return 0
}

// overwrites reports whether an instruction sets its first operand without
// reading it. It is safe to say no: that only joins two values under one name.
func overwrites(mnemonic string, operands int) bool {
	has := func(prefix string) bool { return strings.HasPrefix(mnemonic, prefix) }
	switch mnemonic {
	case "mov", "lea", "pop", "movzx", "movsx", "movsxd", "movaps", "movups", "movd", "movq", "popcnt", "lzcnt", "tzcnt",
		"andn", "shlx", "shrx", "sarx", "rorx", "bzhi", "bextr", "blsr", "blsi", "blsmsk", "pdep", "pext":
		return true
	case "imul":
		return operands == 3
	}
	if has("v") {
		merges := has("vf") || has("vpternlog") || has("vpermi2") || has("vpermt2") || has("vpdp") || strings.Contains(mnemonic, "gather")
		return !merges && !strings.Contains(mnemonic, "test") && !strings.Contains(mnemonic, "comis")
	}
	return has("set") || has("cvtt") || has("kmov")
}
