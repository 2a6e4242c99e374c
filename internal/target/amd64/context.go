package amd64

import (
	"unsafe"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Context is a saved set of registers. Its methods are described with target.Context.
type Context struct{ saved native.Context }

const vectorBytes = native.Addr(unsafe.Sizeof(native.Context{}.Vec[0]))

// ContextBelow keeps clear of the return address that resuming pushes.
func ContextBelow(stack native.Addr) *Context {
	c := native.At[Context](stack - StackAlign - native.Addr(unsafe.Sizeof(Context{})))
	c.saved.Int[StackReg] = stack
	return c
}

func (c *Context) PC() native.Addr { return c.saved.PC }

func (c *Context) Frame() native.Addr { return c.saved.Int[FrameReg] }

func (c *Context) Stack() native.Addr { return c.saved.Int[StackReg] }

func (c *Context) Request() abi.Request { return abi.Request(c.saved.Int[ScratchReg]) }

func (c *Context) Answer(result native.Addr) { c.saved.Int[ScratchReg] = result }

func (c *Context) Argument(n int) *native.Addr { return &c.saved.Int[IntArgRegs[n]] }

func (c *Context) ResultBuffer() native.Addr { return c.saved.Int[BufferReg] }

func (c *Context) Register(r abi.Reg) *native.Addr { return &c.saved.Int[r] }

func (c *Context) Registers() []native.Addr { return c.saved.Int[:] }

func (c *Context) Vector(r abi.Reg) []byte { return native.BytesOf(&c.saved.Vec[r]) }

func (c *Context) Locate(l *abi.Location) *native.Addr {
	// Every crossing comes here for each argument, so this stays small enough to inline.
	at := native.Addr(unsafe.Pointer(&c.saved.Vec)) + native.Addr(l.Reg)*vectorBytes
	if l.Reg == abi.OnStack {
		at = c.saved.Int[StackReg] + native.Addr(l.Offset)
	} else if !l.Kind.InVectorRegister() {
		return &c.saved.Int[l.Reg]
	}
	return native.At[native.Addr](at)
}

func (c *Context) PopArguments(call *abi.Call) { c.saved.Int[StackReg] += native.Addr(call.StackBytes) }

func (c *Context) CallFromGo(code native.Addr) { c.saved.PC, c.saved.Int[ScratchReg] = 0, code }

func (c *Context) EnterCallee(code native.Addr) {
	c.saved.Int[StackReg] -= wordBytes
	c.saved.Int[StackReg].Store(c.saved.PC)
	c.saved.PC = code
}

func (c *Context) Jump(pc, frame, stack native.Addr) {
	c.saved.PC, c.saved.Int[FrameReg], c.saved.Int[StackReg] = pc, frame, stack
}

// Narrow returns a value of a kind as generated code leaves it in a register: the upper half of a 32-bit one is zero.
func Narrow(kind abi.Kind, word native.Addr) native.Addr {
	if kind <= abi.I32 || kind == abi.F32 {
		return native.Addr(uint32(word))
	}
	return word
}
