package amd64

import (
	"unsafe"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Context is the registers of a guest thread that has left native code, on its
// stack. Go sends the thread anywhere by editing them before it resumes.
type Context struct{ saved native.Context }

// ContextBelow places a context whose stack pointer is stack, clear of the return address that resuming pushes.
// Its other registers hold whatever lay there.
func ContextBelow(stack native.Addr) *Context {
	c := native.At[Context](stack - StackAlign - native.Addr(unsafe.Sizeof(Context{})))
	c.saved.Int[StackReg] = stack
	return c
}

// PC returns where the thread goes on. In place of a callee, that is the return address.
func (c *Context) PC() native.Addr { return c.saved.PC }

// Frame returns the frame pointer.
func (c *Context) Frame() native.Addr { return c.saved.Int[FrameReg] }

// Stack returns the stack pointer as it will be at PC, with any stack arguments still there.
func (c *Context) Stack() native.Addr { return c.saved.Int[StackReg] }

// Request returns what the thread left native code for.
func (c *Context) Request() abi.Request { return abi.Request(c.saved.Int[ScratchReg]) }

// Answer sets the result of a slow path.
func (c *Context) Answer(result native.Addr) { c.saved.Int[ScratchReg] = result }

// Argument returns the register of a call's nth integer or reference.
func (c *Context) Argument(n int) *native.Addr { return &c.saved.Int[IntArgRegs[n]] }

// ResultBuffer returns where a callee is to write a result in memory.
func (c *Context) ResultBuffer() native.Addr { return c.saved.Int[BufferReg] }

// Register returns an integer register that a stack map or frame state names.
func (c *Context) Register(r abi.Reg) *native.Addr { return &c.saved.Int[r] }

// Registers returns all the integer registers.
func (c *Context) Registers() []native.Addr { return c.saved.Int[:] }

// Vector returns the bytes of a vector register, lowest lane first.
func (c *Context) Vector(r abi.Reg) []byte { return native.BytesOf(&c.saved.Vec[r]) }

// Locate returns the first word of an argument or result.
func (c *Context) Locate(l *abi.Location) *native.Addr {
	switch {
	case l.Reg == abi.OnStack:
		return native.At[native.Addr](c.saved.Int[StackReg].Add(int(l.Offset)))
	case l.Kind.InVectorRegister():
		return native.At[native.Addr](native.AddrOf(&c.saved.Vec[l.Reg]))
	}
	return &c.saved.Int[l.Reg]
}

// PopArguments does what a callee must before it returns.
func (c *Context) PopArguments(call *abi.Call) { c.saved.Int[StackReg] += native.Addr(call.StackBytes) }

// CallFromGo makes the thread call code, and leave with abi.ServiceReturn when that returns.
func (c *Context) CallFromGo(code native.Addr) { c.saved.PC, c.saved.Int[ScratchReg] = 0, code }

// EnterCallee makes a thread that was about to return to PC call code from there instead.
func (c *Context) EnterCallee(code native.Addr) {
	c.saved.Int[StackReg] -= wordBytes
	c.saved.Int[StackReg].Store(c.saved.PC)
	c.saved.PC = code
}

// Jump makes the thread go on at pc, in a frame that is on its stack.
func (c *Context) Jump(pc, frame, stack native.Addr) {
	c.saved.PC, c.saved.Int[FrameReg], c.saved.Int[StackReg] = pc, frame, stack
}

// Narrow returns a value of a kind as generated code leaves it in a register: the upper half of a 32-bit one is zero.
func Narrow(kind abi.Kind, word native.Addr) native.Addr {
	if kind.Size() <= 4 {
		return native.Addr(uint32(word))
	}
	return word
}
