// Package amd64 is what the runtime and the back end agree on for x86-64: the
// roles of registers, frames, saved contexts, thunks, and C's convention.
// Code that serves any processor reaches it through package target.
package amd64

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// The roles of the registers. No register survives a call.
const (
	StackReg   abi.Reg = 4  // rsp
	FrameReg   abi.Reg = 5  // rbp
	ScratchReg abi.Reg = 11 // r11: never allocated; carries requests and selectors
	ThreadReg  abi.Reg = 14 // r14: the native.Thread
	BufferReg  abi.Reg = 3  // rbx: where a result in memory goes
	// VectorScratchReg is never allocated, and no stub preserves it.
	VectorScratchReg abi.Reg = 15
)

var (
	// IntArgRegs are rdi, rsi, rdx, rcx, r8, r9, r10 and r12. That leaves rax
	// free for a call's target, and r13 for the dispatch stub.
	IntArgRegs = [...]abi.Reg{7, 6, 2, 1, 8, 9, 10, 12}
	// IntResultRegs are rax, rdx, rcx and rsi.
	IntResultRegs = [abi.MaxParts]abi.Reg{0, 2, 1, 6}
)

// Convention is how compiled methods call one another.
var Convention = abi.Convention{
	IntArgs: IntArgRegs[:], IntResults: IntResultRegs, VectorArgs: 8, Buffer: BufferReg, StackAlign: StackAlign,
}

// StackAlign divides the stack pointer at every call.
const StackAlign = 16

// Every compiled method has a frame pointer, and these lie above it.
const (
	FrameCallerOffset = 0
	FrameReturnOffset = 8
	FrameArgsOffset   = 16
)

const wordBytes = 8

// Caller returns the address to which a frame returns, and the frame pointer there.
func Caller(frame native.Addr) (pc, callerFrame native.Addr) {
	return (frame + FrameReturnOffset).Load(), (frame + FrameCallerOffset).Load()
}

// ProcessorArchitecture is X64 in the enum System.Runtime.InteropServices.Architecture.
const ProcessorArchitecture = 1
