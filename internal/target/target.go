// Package target is the processor that ilk compiles for, as the rest of the
// runtime sees it. No register has a name here.
//
// The choice is made when ilk is built, and not behind an interface, since every
// crossing into Go edits a Context. Another processor supplies these same names from a
// package beside amd64, with its back end in package codegen and its assembly in package native.
package target

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	cpu "github.com/ilk/ilk/internal/target/amd64"
)

type (
	// CValue is what C's convention must know of a type.
	CValue = cpu.CValue
	// CPlacer places the arguments of a call to or from C.
	CPlacer = cpu.CPlacer
)

const (
	// StackAlign divides the stack pointer at every call.
	StackAlign = cpu.StackAlign
	// FrameLinkBytes is how much Caller reads above a frame pointer.
	FrameLinkBytes = cpu.FrameArgsOffset
	// ThunkAlign is the alignment of a thunk, and the most that a request's takes.
	ThunkAlign = cpu.ThunkAlign
	// ProcessorArchitecture is the value of RuntimeInformation.OSArchitecture.
	ProcessorArchitecture = cpu.ProcessorArchitecture
)

// Extensions names the optional instructions that this machine has, on which compiled code may depend.
func Extensions() string { return cpu.Extensions() }

// NewCall assigns locations to a signature. A nil result stands for void. The Call may be shared, and must not be changed.
func NewCall(params []*abi.Shape, result *abi.Shape) *abi.Call {
	return cpu.Convention.NewCall(params, result)
}

// AlignStack rounds an address down to one that the stack pointer may have at a call.
func AlignStack(a native.Addr) native.Addr { return a &^ (StackAlign - 1) }

// Caller returns the address to which a frame returns, and the frame pointer there.
func Caller(frame native.Addr) (pc, callerFrame native.Addr) { return cpu.Caller(frame) }

// Narrow returns a value of a kind as generated code leaves it in a register.
func Narrow(kind abi.Kind, word native.Addr) native.Addr { return cpu.Narrow(kind, word) }

// AppendRequest appends a thunk that stands in for a callee and leaves for Go with r.
func AppendRequest(code []byte, r abi.Request) []byte { return cpu.AppendRequest(code, r) }

// AppendJumpThrough appends a thunk that jumps to the address held in cell.
func AppendJumpThrough(code []byte, cell native.Addr) []byte {
	return cpu.AppendJumpThrough(code, cell)
}

// AppendCallback appends a C function that calls the native.Callback at an address.
func AppendCallback(code []byte, callback native.Addr) []byte {
	return cpu.AppendCallback(code, callback)
}

// CScalar describes a number or pointer to C's convention.
func CScalar(size int, float bool) CValue { return cpu.CScalar(size, float) }

// CallbackArguments returns the offset at which a native.CallbackFrame has an area's arguments, or for the stack their address.
func CallbackArguments(a abi.Area) int { return cpu.CallbackArguments[a] }

// CallbackResults returns the offset at which a native.CallbackFrame has an area's result registers.
func CallbackResults(a abi.Area) int { return cpu.CallbackResults[a] }
