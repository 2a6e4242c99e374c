package asm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/ilk/ilk/internal/abi"
)

func (r *row) sampleKinds() []abi.Kind {
	switch {
	case r.sized8:
		return []abi.Kind{abi.U8, abi.U16, abi.I32, abi.I64}
	case r.sizedL:
		return []abi.Kind{abi.V128, abi.V256}
	case r.long:
		return []abi.Kind{abi.V256}
	case r.sizedW:
		return []abi.Kind{abi.I32, abi.I64}
	}
	return []abi.Kind{abi.I64}
}

func (r *row) sampleImmediates(kind abi.Kind) []int64 {
	if r.imm == nil {
		return []int64{0}
	}
	// objdump spells the low predicates of a comparison as part of the mnemonic.
	if r.vex {
		return []int64{0x20, 0xB0}
	}
	return map[int32][]int64{
		1: {3, 31}, 2: {1, 128, 0x7FF0}, 4: {0, 127, 128, 0x12345678}, 8: {1, 0x123456789ABCDEF},
		-1: {5, -128}, -2: {-1, -129, 300}, -4: {-1, 127, 128, -128, -129, -0x80000000},
	}[r.immediateBytes(kind.Size())*min(int32(r.imm.bytes)*2-1, 1)]
}

func sampleOperands(op Op) (operands []Operand) {
	if op.HasForm(false) {
		for r := range Reg(16) {
			operands = append(operands, R(r))
		}
	}
	if !op.HasForm(true) {
		return operands
	}
	disps := []int32{0, 8, -128, 127, 128, -129, 0x12345678}
	for base := range Reg(16) {
		index := []Reg{RAX, RBP, R12, R13, RDI}[base%5]
		operands = append(operands, At(base, 0), At(base, disps[base%7]),
			At(base, 0).Indexed(index, uint8(base%4)), At(base, disps[(base+1)%7]).Indexed(R9, 3))
	}
	return append(operands, At(NoReg, 0x20001000), At(NoReg, 64).Indexed(R12, 2))
}

// samples varies every field of every row but the jumps.
func samples(yield func(Inst) bool) {
	n := 0
	for op := range Count() {
		r := &rows[op]
		if op == Jump || op == JumpIf {
			continue
		}
		for _, kind := range r.sampleKinds() {
			for _, rm := range sampleOperands(op) {
				for _, imm := range r.sampleImmediates(kind) {
					n++
					reg := Reg((n + n/16) % 16)
					in := Inst{Op: op, Kind: kind, Cond: Cond(n / 3 % 16), Reg: reg, V: Reg(n / 5 % 16), RM: rm, Imm: imm}
					if op.IsGather() && (rm.Index == NoReg || rm.Index == reg || rm.Index == in.V || reg == in.V) {
						continue
					}
					if !yield(in) {
						return
					}
				}
			}
		}
	}
}

func (in *Inst) text() string { return in.Mnemonic() + " " + strings.Join(in.Operands(nil), ", ") }

var (
	terms     = regexp.MustCompile(`-?[\w*]+`)
	spellings = strings.NewReplacer(
		"movabs", "mov", "ds:", "[", "ptr", "", "*1", "", "int 0x3", "int3", "data16 ", "",
		"cmovz ", "cmove ", "cmovnz ", "cmovne ", "cmovnb ", "cmovae ", "cmovnbe ", "cmova ", "cmovnl ", "cmovge ", "cmovnle ", "cmovg ",
		"setz ", "sete ", "setnz ", "setne ", "setnb ", "setae ", "setnbe ", "seta ", "setnl ", "setge ", "setnle ", "setg ",
	)
)

// canonical reduces the text of in to what every disassembler agrees on.
func canonical(in *Inst, text string) string {
	var words []string
	for operand := range strings.SplitSeq(spellings.Replace(strings.ToLower(text)), ",") {
		for _, term := range terms.FindAllString(operand, -1) {
			if a, b, scaled := strings.Cut(term, "*"); scaled {
				term = max(a, b) + "*" + min(a, b)
			}
			if n, ok := number(term); ok {
				if rows[in.Op].imm != nil && !strings.Contains(operand, "[") {
					n &= 1<<(8*in.Kind.Size()) - 1
				} else if n == 0 {
					continue
				}
				term = fmt.Sprint(n)
			}
			words = append(words, term)
		}
		words = append(words, ",")
	}
	if in.Op == Lea || in.Op == Call || in.Op == JumpIndirect || strings.HasPrefix(in.Mnemonic(), "prefetch") {
		words = slices.DeleteFunc(words, func(w string) bool { return strings.HasSuffix(w, "word") || w == "byte" })
	}
	return strings.Join(words, " ")
}

func number(text string) (int64, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	n, err := strconv.ParseUint(digits, 0, 64)
	if negative {
		n = -n
	}
	return int64(n), err == nil
}

func expectSame(t *testing.T, in *Inst, judged string) {
	t.Helper()
	if canonical(in, judged) != canonical(in, in.text()) {
		t.Fatalf("%q encodes %q as %x, which reads as %q", in.Op, in.text(), Append(nil, *in), judged)
	}
}

func TestLegacyEncodingsMatchX86asm(t *testing.T) {
	for in := range samples {
		if rows[in.Op].vex {
			continue
		}
		code := Append(nil, in)
		decoded, err := x86asm.Decode(code, 64)
		if err != nil || decoded.Len != len(code) {
			t.Fatalf("%q encodes as %x, of which %d bytes decode: %v", in.text(), code, decoded.Len, err)
		}
		// x86asm leaves the sign of a 32-bit displacement to its reader.
		for i, arg := range decoded.Args {
			if m, ok := arg.(x86asm.Mem); ok {
				m.Disp = int64(int32(m.Disp))
				decoded.Args[i] = m
			}
		}
		expectSame(t, &in, x86asm.IntelSyntax(decoded, 0, nil))
	}
}

func TestEveryEncodingMatchesObjdump(t *testing.T) {
	if help, err := exec.Command("objdump", "--help").Output(); err != nil || !strings.Contains(string(help), "i386:x86-64") {
		t.Skip("needs GNU objdump for x86-64")
	}
	insts := slices.Collect(samples)
	file := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(file, Append(nil, insts...), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn", file).Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		if _, text, ok := strings.Cut(line, ":\t"); ok {
			expectSame(t, &insts[0], text)
			insts = insts[1:]
		}
	}
	if len(insts) != 0 {
		t.Errorf("%d instructions were not read", len(insts))
	}
}
