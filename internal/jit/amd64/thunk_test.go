package amd64_test

import (
	"bytes"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

func TestThunksAreWhatTheAssemblerMakes(t *testing.T) {
	const near, far = 1<<31 - 8, 1 << 31
	jump := func(base abi.Reg, offset int32) asm.Inst {
		return asm.Inst{Op: asm.JumpIndirect, RM: asm.At(base, offset)}
	}
	request := abi.ServiceCompile.With(0xFEDCBA)
	for name, test := range map[string]struct {
		got  []byte
		want []asm.Inst
	}{
		"request":   {x64.AppendRequest(nil, request), []asm.Inst{{Op: asm.MovImm32, Reg: x64.ScratchReg, Imm: int64(request)}, jump(x64.ThreadReg, abi.ThreadExit)}},
		"near cell": {x64.AppendJumpThrough(nil, near), []asm.Inst{jump(asm.NoReg, near)}},
		"far cell":  {x64.AppendJumpThrough(nil, far), []asm.Inst{{Op: asm.MovImm64, Reg: x64.ScratchReg, Imm: far}, jump(x64.ScratchReg, 0)}},
		"callback":  {x64.AppendCallback(nil, far), []asm.Inst{{Op: asm.MovImm64, Reg: asm.R10, Imm: far}, jump(asm.R10, 0)}},
	} {
		want := asm.Append(nil, test.want...)
		if !bytes.Equal(test.got, want) || len(want) > x64.ThunkAlign {
			t.Errorf("%s: got % x, want % x", name, test.got, want)
		}
	}
}
