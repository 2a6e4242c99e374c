package amd64

import (
	"encoding/binary"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Thunks run at any address. The back end's tests hold these encodings against its assembler.

// ThunkAlign is the alignment of a thunk, and the most that a request's takes.
const ThunkAlign = 16

// AppendRequest appends code that stands in for a callee and leaves for Go with the request r.
func AppendRequest(code []byte, r abi.Request) []byte {
	code = binary.LittleEndian.AppendUint32(append(code, 0x41, 0xBB), uint32(r)) // mov r11d, r
	return append(code, 0x41, 0xFF, 0x66, byte(int8(abi.ThreadExit)))            // jmp [r14+exit]
}

// AppendJumpThrough appends code that jumps to the address that is stored at
// cell. It may destroy the scratch register.
func AppendJumpThrough(code []byte, cell native.Addr) []byte {
	if cell < 1<<31 {
		return binary.LittleEndian.AppendUint32(append(code, 0xFF, 0x24, 0x25), uint32(cell)) // jmp [cell]
	}
	code = binary.LittleEndian.AppendUint64(append(code, 0x49, 0xBB), uint64(cell)) // mov r11, cell
	return append(code, 0x41, 0xFF, 0x23)                                           // jmp [r11]
}

// AppendCallback appends a C function that calls the native.Callback at an address.
func AppendCallback(code []byte, callback native.Addr) []byte {
	code = binary.LittleEndian.AppendUint64(append(code, 0x49, 0xBA), uint64(callback)) // mov r10, callback
	return append(code, 0x41, 0xFF, 0x22)                                               // jmp [r10]
}
