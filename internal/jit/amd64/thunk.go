package amd64

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/native"
)

// AppendRequest appends position-independent code that stands in for a callee
// and leaves for Go with the request r.
func AppendRequest(buf []byte, r abi.Request) []byte {
	return asm.Append(buf, loadRequest(r), asm.Inst{Op: asm.JumpIndirect, RM: inThread(abi.ThreadExit)})
}

// AppendJumpThrough appends position-independent code that jumps to the
// address that is stored at cell. It may destroy the scratch register.
func AppendJumpThrough(buf []byte, cell native.Addr) []byte {
	if asm.FitsInt32(int64(cell)) {
		return asm.Append(buf, asm.Inst{Op: asm.JumpIndirect, RM: asm.At(asm.NoReg, int32(cell))})
	}
	return asm.Append(buf,
		asm.Inst{Op: asm.MovImm64, Reg: scratch, Imm: int64(cell)},
		asm.Inst{Op: asm.JumpIndirect, RM: asm.At(scratch, 0)})
}

// AppendCallback appends position-independent code through which C calls the native.Callback at an address.
func AppendCallback(buf []byte, callback native.Addr) []byte {
	return asm.Append(buf,
		asm.Inst{Op: asm.MovImm64, Reg: asm.R10, Imm: int64(callback)},
		asm.Inst{Op: asm.JumpIndirect, RM: asm.At(asm.R10, 0)})
}

func loadRequest(r abi.Request) asm.Inst {
	return asm.Inst{Op: asm.MovImm32, Reg: scratch, Imm: int64(r)}
}
