package asm

import (
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
)

func randomProgram(a *Assembler, random *rand.Rand) {
	a.Reset(true)
	var labels [12]Label
	for i := range labels {
		labels[i] = a.NewLabel()
	}
	for _, label := range labels {
		a.Bind(label)
		for range random.IntN(12) {
			switch target := labels[random.IntN(len(labels))]; random.IntN(6) {
			case 0:
				a.Emit(&Inst{Op: Jump, Target: target})
			case 1:
				a.Emit(&Inst{Op: JumpIf, Cond: Cond(random.IntN(16)), Target: target})
			case 2:
				a.Emit(&Inst{Op: CmpImm, Kind: abi.I32, RM: AtLabel(target), Imm: int64(random.IntN(256))})
			case 3:
				a.Align(16, 15)
			default:
				a.Emit(&Inst{Op: MovImm64, Reg: RAX})
			}
		}
	}
}

func TestLabelsAreReachedAfterRelaxation(t *testing.T) {
	var a Assembler
	random := rand.New(rand.NewPCG(1, 2))
	sizes := map[int32]int{}
	for range 300 {
		randomProgram(&a, random)
		code, _ := a.Finish()
		for _, in := range a.Trace {
			start, end := a.PC(in.Start), a.PC(in.End)
			if in.Align != 0 {
				expectPadding(t, code[start:end], end%in.Align)
				continue
			}
			decoded, err := x86asm.Decode(code[start:], 64)
			if err != nil || int32(decoded.Len) != end-start {
				t.Fatalf("%x is not one instruction: %v", code[start:end], err)
			}
			switch arg := decoded.Args[0].(type) {
			case x86asm.Rel:
				sizes[end-start]++
				if end+int32(arg) != a.LabelPC(in.Target) || in.Mnemonic() != x86asm.GNUSyntax(decoded, 0, nil)[:len(in.Mnemonic())] {
					t.Fatalf("%s at %d to %d reads as %v", in.Mnemonic(), start, a.LabelPC(in.Target), decoded)
				}
			case x86asm.Mem:
				if end+int32(arg.Disp) != a.LabelPC(in.RM.Label) {
					t.Fatalf("the operand at %d misses %d: %v", start, a.LabelPC(in.RM.Label), decoded)
				}
			}
		}
	}
	if sizes[2] == 0 || sizes[5] == 0 || sizes[6] == 0 {
		t.Errorf("some size of jump never came up: %v", sizes)
	}
}

func expectPadding(t *testing.T, padding []byte, misalignment int32) {
	t.Helper()
	if misalignment != 0 {
		t.Fatalf("padding ends %d bytes past a boundary", misalignment)
	}
	for len(padding) != 0 {
		decoded, err := x86asm.Decode(padding, 64)
		if err != nil || decoded.Op != x86asm.NOP {
			t.Fatalf("%x is no no-op: %v", padding, err)
		}
		padding = padding[decoded.Len:]
	}
}

func TestSymbolsAreRelocated(t *testing.T) {
	low, high := &codeinfo.Symbol{Addr: 0x10}, &codeinfo.Symbol{Addr: 0x7F0000001000}
	field := At(RAX, 4)
	field.Symbol = low
	var a Assembler
	end := a.NewLabel()
	a.Emit(&Inst{Op: Jump, Target: end})
	a.Emit(&Inst{Op: CmpImm, Kind: abi.I64, RM: field, Symbol: low})
	a.Emit(&Inst{Op: MovImm64, Reg: RAX, Imm: 8, Symbol: high})
	a.Bind(end)
	code, got := a.Finish()
	want := []codeinfo.Relocation{{PC: 5, Bytes: 4, Target: low, Addend: 4}, {PC: 9, Bytes: 4, Target: low}, {PC: 15, Bytes: 8, Target: high, Addend: 8}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if le := binary.LittleEndian; le.Uint32(code[5:]) != 0x14 || le.Uint32(code[9:]) != 0x10 || le.Uint64(code[15:]) != 0x7F0000001008 {
		t.Errorf("wrong addresses in %x", code)
	}
}
